#include "config.h"

#include <glib/gi18n.h>

#include "ps-attr-table.h"
#include "ps-merge-private.h"
#include "ps-sort.h"

#define MILLION 1000000

/* What only the records hold. */
#define IN_RECORDS (PS_HAS_PAYLOADS | PS_HAS_REGISTERS | PS_HAS_DATA_ADDRESSES)
/* What an event has only if all of its samples do. */
#define IN_ALL (PS_HAS_EVERY_BRANCH | PS_HAS_SIDES)

/* A profile, and what its indexes have become. */
typedef struct
{
  const PsProfile *profile;
  guint32 *events, *threads, *stacks;
  guint32 first_branch;
} Part;

typedef struct
{
  PsProfile *profile;
  PsInterner *interner;
  Part *parts;
  guint n_parts;
  gboolean keeps_times;
  PsProfile *const *profiles;
} Merge;

/* Each machine counts time from its own start. */
static gboolean
share_clock (PsProfile *const *profiles, guint n)
{
  const char *host = NULL;

  for (guint i = 0; i < n; i++)
    {
      const PsProfile *profile = profiles[i];

      if (profile->samples.n == 0)
        continue;
      if (!(profile->has & PS_HAS_TIMES) || (host != NULL && profile->info->hostname != NULL &&
                                             !g_str_equal (host, profile->info->hostname)))
        return FALSE;
      if (profile->info->hostname != NULL)
        host = profile->info->hostname;
    }

  return TRUE;
}

/* An event that a file has twice stays two. The kind of core is on the first line. */
static char *
make_event_key (const PsEvent *event, GHashTable *seen)
{
  char *key =
      g_strdup_printf ("%s\n%u %u %s", event->core != NULL ? event->core : "",
                       event->unit == PS_UNIT_MILLIONTHS ? PS_UNIT_COUNTS : event->unit,
                       event->has & (PS_HAS_USER_CODE | PS_HAS_KERNEL_CODE), event->identity);
  guint earlier = GPOINTER_TO_UINT (g_hash_table_lookup (seen, key));

  g_hash_table_replace (seen, key, GUINT_TO_POINTER (earlier + 1));
  return g_strdup_printf ("%s %u", key, earlier);
}

/* Beside those of a hybrid CPU, the cores of a plain one are one more kind. */
static void
join_whole (GArray *events, GHashTable *wholes, const char *key)
{
  PsEvent *event = &g_array_index (events, PsEvent, events->len - 1), *first;
  const char *rest = strchr (key, '\n');

  if (!g_hash_table_contains (wholes, rest))
    g_hash_table_insert (wholes, g_strdup (rest), GUINT_TO_POINTER (events->len - 1));

  event->whole = GPOINTER_TO_UINT (g_hash_table_lookup (wholes, rest));
  first = &g_array_index (events, PsEvent, event->whole);
  if (first != event)
    {
      first->core = first->core != NULL ? first->core : "cpu";
      event->core = event->core != NULL ? event->core : "cpu";
    }
}

static PsEvent
copy_event (Merge *self, PsEvent event)
{
  const char **texts[] = { &event.name, &event.recorded_name, &event.identity, &event.core,
                           &event.encoding.pmu };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    *texts[i] = ps_interner_keep (self->interner, *texts[i]);

  event.total = (PsCost){ 0 };
  event.most_period = 0;
  event.leader = PS_NONE;
  return event;
}

static void
join_event (PsEvent *event, const PsEvent *other)
{
  event->has = ((event->has | other->has) & ~IN_ALL) | (event->has & other->has);
  if (other->unit == PS_UNIT_MILLIONTHS)
    event->unit = other->unit;
  if (event->skid != other->skid)
    event->skid = PS_SKID_UNKNOWN;
  if (event->period != other->period || event->frequency != other->frequency)
    event->period = event->frequency = 0;
  if (other->counted > 0 && (event->counted == 0 || other->counted < event->counted))
    event->counted = other->counted;
  event->overwritten |= other->overwritten;
  event->skips_switches |= other->skips_switches;
}

static void
add_events_of (Merge *self, Part *part, GArray *events, GHashTable *indexes, GHashTable *wholes)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const PsProfile *from = part->profile;

  part->events = g_new (guint32, from->n_events);
  for (guint32 i = 0; i < from->n_events; i++)
    {
      char *key = make_event_key (&from->events[i], seen);
      gpointer known;

      if (!g_hash_table_lookup_extended (indexes, key, NULL, &known))
        {
          PsEvent event = copy_event (self, from->events[i]);

          event.is_default &= part == self->parts;
          known = GUINT_TO_POINTER (events->len);
          g_array_append_val (events, event);
          join_whole (events, wholes, key);
        }

      g_hash_table_replace (indexes, key, known);
      part->events[i] = GPOINTER_TO_UINT (known);
      join_event (&g_array_index (events, PsEvent, part->events[i]), &from->events[i]);
    }

  for (guint32 i = 0; i < from->n_events; i++)
    {
      PsEvent *event = &g_array_index (events, PsEvent, part->events[i]);
      guint32 leader = part->events[from->events[i].leader];

      if (event->leader == PS_NONE)
        event->leader = leader;
    }
}

static void
add_events (Merge *self)
{
  g_autoptr (GHashTable) indexes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) wholes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GArray *events = g_array_new (FALSE, FALSE, sizeof (PsEvent));
  PsProfile *profile = self->profile;

  for (guint i = 0; i < self->n_parts; i++)
    add_events_of (self, &self->parts[i], events, indexes, wholes);

  profile->n_events = events->len;
  profile->events = (PsEvent *) (gpointer) g_array_free (events, FALSE);
  for (PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    {
      event->has &= ~(IN_RECORDS | (self->keeps_times ? 0 : PS_HAS_TIMES) |
                      (profile->n_events == 2 ? 0 : PS_HAS_SIDES));
      event->has |= PS_HAS_FILES;
    }
}

static void
add_threads (Merge *self, Part *part)
{
  const PsProfile *from = part->profile;
  const char *file = ps_interner_text (self->interner, from->path, -1);

  part->threads = g_new (guint32, from->n_threads);
  for (guint32 i = 0; i < from->n_threads; i++)
    {
      PsThread thread = from->threads[i];
      const char **texts[] = { &thread.comm, &thread.process, &thread.cgroup, &thread.labels,
                               &thread.file };

      for (guint k = 0; k < G_N_ELEMENTS (texts); k++)
        *texts[k] = ps_interner_keep (self->interner, *texts[k]);
      if (thread.file == NULL)
        thread.file = file;
      part->threads[i] = ps_interner_thread (self->interner, thread);
    }
}

static void
add_branches (Merge *self, Part *part, const guint32 *sites)
{
  PsProfile *profile = self->profile;

  part->first_branch = profile->n_branches;
  profile->branches = g_renew (PsBranch, profile->branches,
                               (gsize) profile->n_branches + part->profile->n_branches);
  for (guint32 i = 0; i < part->profile->n_branches; i++)
    {
      PsBranch branch = part->profile->branches[i];

      branch.from = sites[branch.from];
      branch.to = sites[branch.to];
      profile->branches[profile->n_branches++] = branch;
    }
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

G_STATIC_ASSERT (G_STRUCT_OFFSET (PsLoss, time) == 0 && G_STRUCT_OFFSET (PsSwitch, time) == 0);

static void
add_moments (Merge *self)
{
  g_autoptr (GArray) losses = g_array_new (FALSE, FALSE, sizeof (PsLoss));
  g_autoptr (GArray) switches = g_array_new (FALSE, FALSE, sizeof (PsSwitch));
  PsProfile *profile = self->profile;

  for (const Part *part = self->parts; part < self->parts + self->n_parts; part++)
    {
      g_array_append_vals (losses, part->profile->losses, part->profile->n_losses);
      g_array_append_vals (switches, part->profile->switches, part->profile->n_switches);
    }

  ps_sort (losses->data, losses->len, sizeof (PsLoss), compare_times, NULL);
  ps_sort (switches->data, switches->len, sizeof (PsSwitch), compare_times, NULL);
  profile->n_losses = losses->len;
  profile->losses = g_array_steal (losses, NULL);
  profile->n_switches = switches->len;
  profile->switches = g_array_steal (switches, NULL);
}

static const PsSamples *
table_of (const Part *part, gboolean wall_clock)
{
  return wall_clock ? &part->profile->wall_clock : &part->profile->samples;
}

/* The rows by time. An id counts through the rows of all parts. */
static GArray *
order_rows (const Merge *self, gboolean wall_clock)
{
  GArray *order = g_array_new (FALSE, FALSE, sizeof (PsKeyed));
  guint32 id = 0;

  for (const Part *part = self->parts; part < self->parts + self->n_parts; part++)
    {
      const PsSamples *from = table_of (part, wall_clock);

      for (guint32 row = 0; row < from->n; row++, id++)
        g_array_append_vals (order, &((PsKeyed){ self->keeps_times ? from->time[row] : 0, id }), 1);
    }

  if (order->len > 0)
    ps_sort_keyed (&g_array_index (order, PsKeyed, 0), order->len);
  return order;
}

static void
allocate_optional_columns (PsSamples *to, const PsSamples *from)
{
  if (from->weight != NULL && to->weight == NULL)
    to->weight = g_new0 (guint64, to->n);
  if (from->data_src != NULL && to->data_src == NULL)
    to->data_src = g_new0 (guint64, to->n);
  if (from->first_branch != NULL && to->first_branch == NULL)
    {
      to->first_branch = g_new0 (guint32, to->n);
      to->n_branches = g_new0 (guint16, to->n);
    }
}

static void
copy_row (const Merge *self,
          const Part *part,
          const PsSamples *from,
          guint32 row,
          PsSamples *to,
          guint32 at)
{
  guint32 event = part->events[from->event[row]];
  gboolean scales =
      self->profile->events[event].unit != part->profile->events[from->event[row]].unit;

  to->time[at] = self->keeps_times ? from->time[row] : 0;
  to->period[at] = from->period[row] * (scales ? MILLION : 1);
  to->position[at] = at;
  to->thread[at] = part->threads[from->thread[row]];
  to->stack[at] = part->stacks[from->stack[row]];
  to->cpu[at] = from->cpu[row];
  to->event[at] = event;
  to->stack_end[at] = from->stack_end[row];

  if (from->weight != NULL)
    to->weight[at] = from->weight[row];
  if (from->data_src != NULL)
    to->data_src[at] = from->data_src[row];
  if (from->first_branch != NULL)
    {
      to->first_branch[at] = part->first_branch + from->first_branch[row];
      to->n_branches[at] = from->n_branches[row];
    }
}

static void
add_rows (const Merge *self, gboolean wall_clock, PsSamples *to)
{
  g_autoptr (GArray) order = order_rows (self, wall_clock);
  g_autofree guint32 *places = g_new (guint32, order->len);
  guint32 id = 0;

  for (guint32 at = 0; at < order->len; at++)
    places[g_array_index (order, PsKeyed, at).id] = at;

  ps_samples_allocate (to, order->len);
  for (const Part *part = self->parts; part < self->parts + self->n_parts; part++)
    {
      const PsSamples *from = table_of (part, wall_clock);

      allocate_optional_columns (to, from);
      for (guint32 row = 0; row < from->n; row++, id++)
        copy_row (self, part, from, row, to, places[id]);
    }

  if (!wall_clock)
    self->profile->data = ps_merge_data (self->interner, self->profiles, self->n_parts, places);
}

static gboolean
check_limits (const Merge *self, GError **error)
{
  guint64 n_rows = 0, n_stacks = 0, n_branches = 0;
  long double sum = 0;

  for (const Part *part = self->parts; part < self->parts + self->n_parts; part++)
    {
      const PsProfile *from = part->profile;

      n_rows += MAX (from->samples.n, from->wall_clock.n);
      n_stacks += from->stacks.n;
      n_branches += from->n_branches;
      for (guint32 i = 0; i < from->n_events; i++)
        sum += (long double) from->events[i].total.period *
               (self->profile->events[part->events[i]].unit != from->events[i].unit ? MILLION : 1);
    }

  if (self->profile->n_events <= PS_MAX_ATTRS && n_rows <= PS_MAX_INTERNED_ROWS &&
      n_stacks <= PS_MAX_INTERNED_STACKS && n_branches < G_MAXUINT32 && sum <= G_MAXUINT64)
    return TRUE;

  g_set_error (
      error, PS_ERROR, PS_ERROR_LIMIT,
      _ ("Together the files are over a limit: %u samples, %u events, or costs that add up "
         "in 64 bits"),
      PS_MAX_INTERNED_ROWS, PS_MAX_ATTRS);
  return FALSE;
}

/* Wall-clock time of only some of the files would pass for that of all. */
static gboolean
all_have_waits (PsProfile *const *profiles, guint n)
{
  for (guint i = 0; i < n; i++)
    if (profiles[i]->samples.n > 0 && profiles[i]->wall_clock.n == 0)
      return FALSE;
  return TRUE;
}

gboolean
ps_merge_profiles (PsProfileBuilder *builder, PsProfile *const *profiles, guint n, GError **error)
{
  g_autoptr (PsInterner) interner = ps_interner_new (builder);
  g_autoptr (PsMergedCode) code = ps_merged_code_new (interner, profiles, n);
  g_autofree Part *parts = g_new0 (Part, n);
  PsProfile *profile = builder->profile;
  Merge self = { profile, interner, parts, n, share_clock (profiles, n), profiles };
  gboolean fits;

  for (guint i = 0; i < n; i++)
    parts[i].profile = profiles[i];
  add_events (&self);

  if ((fits = check_limits (&self, error)))
    {
      for (guint i = 0; i < n; i++)
        {
          g_autofree guint32 *sites = ps_merged_code_add (code, profiles[i]);

          parts[i].stacks =
              ps_stack_table_add_table (&profile->stacks, &profiles[i]->stacks, sites);
          add_threads (&self, &parts[i]);
          add_branches (&self, &parts[i], sites);
        }

      add_rows (&self, FALSE, &profile->samples);
      if (all_have_waits (profiles, n))
        add_rows (&self, TRUE, &profile->wall_clock);
      if (self.keeps_times)
        add_moments (&self);
      ps_merge_facts (profile, profiles, n);
      ps_interner_finish (interner);
    }

  for (guint i = 0; i < n; i++)
    {
      g_free (parts[i].events);
      g_free (parts[i].threads);
      g_free (parts[i].stacks);
    }
  return fits;
}
