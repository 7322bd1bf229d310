/* From pprof's sample types and samples to events and rows.
 *
 * Each of pprof's samples is a sum. Where the type "samples" says of how many, it becomes that many
 * rows, which share its other values evenly. Otherwise it is one row, and there are no counts. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-attr-table.h"
#include "ps-pprof-private.h"

/* Rows that counts may add. A few bytes can claim any number. */
#define MAX_COUNTED_ROWS (1 << 23)
#define MAX_LABELS_LENGTH 65536

static const struct
{
  const char *name;
  PsUnit unit;
  guint64 scale;
} units[] = {
  { "nanoseconds", PS_UNIT_NANOSECONDS, 1 },
  { "ns", PS_UNIT_NANOSECONDS, 1 },
  { "microseconds", PS_UNIT_NANOSECONDS, 1000 },
  { "us", PS_UNIT_NANOSECONDS, 1000 },
  { "milliseconds", PS_UNIT_NANOSECONDS, 1000000 },
  { "ms", PS_UNIT_NANOSECONDS, 1000000 },
  { "seconds", PS_UNIT_NANOSECONDS, 1000000000 },
  { "bytes", PS_UNIT_BYTES, 1 },
  { "kilobytes", PS_UNIT_BYTES, 1 << 10 },
  { "megabytes", PS_UNIT_BYTES, 1 << 20 },
  { "millionths", PS_UNIT_MILLIONTHS, 1 },
  { "objects", PS_UNIT_OBJECTS, 1 },
  { "cycles", PS_UNIT_CYCLES, 1 },
  { "instructions", PS_UNIT_INSTRUCTIONS, 1 },
};

typedef struct
{
  PsPprof *pprof;
  PsProfile *profile;
  guint64 *scales; /* for each type; zero for one that is left out */
  guint32 counts;  /* the type that counts samples, or PS_NONE */
  PsContents has;
} Reader;

static gboolean
is_count (const char *unit)
{
  return *unit == '\0' || g_str_equal (unit, "count");
}

/* A count's name can tell what it is of, as "alloc_objects" does. Any other unit that is not one of
 * ours stays in the event's name. */
static void
describe_event (Reader *self, guint32 index)
{
  const Ps__Pb__Type *type = self->pprof->message->types[index];
  const char *name = ps_pprof_string (self->pprof, type->name);
  const char *unit = ps_pprof_string (self->pprof, type->unit);
  g_autofree char *with_unit = g_strdup_printf ("%s (%s)", name, unit);
  PsEvent *event = &self->profile->events[index];

  *event = (PsEvent){ .unit = PS_UNIT_COUNTS, .whole = index, .leader = index };
  self->scales[index] = 1;
  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (is_count (unit) ? units[i].unit > PS_UNIT_NANOSECONDS &&
                              g_str_has_suffix (name, units[i].name) && units[i].scale == 1
                        : g_ascii_strcasecmp (unit, units[i].name) == 0)
      {
        event->unit = units[i].unit;
        self->scales[index] = units[i].scale;
      }

  if (event->unit == PS_UNIT_NANOSECONDS && g_str_equal (name, "cpu"))
    event->kind = PS_EVENT_KIND_CPU_TIME;
  if (is_count (unit) && self->counts == PS_NONE &&
      (g_str_equal (name, "samples") || g_str_equal (name, "sample")))
    self->counts = index;

  if (event->unit == PS_UNIT_COUNTS && !is_count (unit))
    name = with_unit;
  event->name = event->recorded_name = event->identity =
      ps_interner_text (self->pprof->interner, *name != '\0' ? name : PS_UNKNOWN_NAME, -1);
}

/* With none named, it is the last. */
static void
choose_default (Reader *self)
{
  const Ps__Pb__Profile *message = self->pprof->message;
  const char *name = ps_pprof_string (self->pprof, message->default_type);
  guint32 index = 0;

  while (index + 1 < message->n_types &&
         !g_str_equal (ps_pprof_string (self->pprof, message->types[index]->name), name))
    index++;
  self->profile->events[index].is_default = TRUE;
}

/* A difference of two profiles has negative values, which no cost can be. */
static void
check_values (Reader *self)
{
  const Ps__Pb__Profile *message = self->pprof->message;
  guint64 n_rows = 0;

  for (gsize i = 0; i < message->n_samples; i++)
    {
      const Ps__Pb__Sample *sample = message->samples[i];

      if ((self->pprof->broken |= sample->n_values != message->n_types))
        return;

      for (gsize type = 0; type < message->n_types; type++)
        {
          gint64 count = self->counts != PS_NONE ? sample->values[self->counts] : 0;

          if (sample->values[type] < 0)
            self->scales[type] = 0;
          if (sample->values[type] != 0 &&
              (count <= 0 || (n_rows += MIN (count, G_MAXINT32) - 1) > MAX_COUNTED_ROWS))
            self->counts = PS_NONE;
        }
    }
}

static gboolean
warn_of_negatives (Reader *self, GError **error)
{
  PsProfile *profile = self->profile;
  guint32 n_left_out = 0;

  for (guint32 i = 0; i < profile->n_events; i++)
    if (self->scales[i] == 0)
      {
        n_left_out++;
        g_ptr_array_add (profile->info->warnings,
                         g_strdup_printf (_ ("“%s” has negative values, and is left out."),
                                          profile->events[i].name));
      }

  if (n_left_out == profile->n_events)
    g_set_error_literal (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                         _ ("The pprof profile has negative values, as a difference of two has. "
                            "Open those two, and compare them here."));
  return n_left_out < profile->n_events;
}

static gboolean
parse_id (const Ps__Pb__Label *label, const char *text, gint32 *id)
{
  gint64 number = label->number;

  if ((*text != '\0' && !g_ascii_string_to_signed (text, 10, -1, G_MAXINT32, &number, NULL)) ||
      number < -1 || number > G_MAXINT32)
    return FALSE;

  *id = (gint32) number;
  return TRUE;
}

/* Whether @label is one by which profilers tell threads. */
static gboolean
describe_thread (Reader *self, const Ps__Pb__Label *label, PsThread *thread)
{
  static const char *const names[] = { "comm",        "thread",      "thread_name",
                                       "thread name", "thread.name", NULL };
  static const char *const tids[] = {
    "tid", "thread", "thread_id", "thread id", "thread.id", NULL
  };
  const char *key = ps_pprof_string (self->pprof, label->key);
  const char *text = ps_pprof_string (self->pprof, label->text);

  if (g_str_equal (key, "pid"))
    return parse_id (label, text, &thread->pid);
  if (g_strv_contains (tids, key) && parse_id (label, text, &thread->tid))
    return TRUE;

  if (*text != '\0' && g_strv_contains (names, key))
    thread->comm = ps_interner_text (self->pprof->interner, text, -1);
  else if (*text != '\0' && g_str_equal (key, "cgroup"))
    thread->cgroup = ps_interner_text (self->pprof->interner, text, -1);
  else
    return FALSE;
  return TRUE;
}

static int
compare_texts (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static guint32
make_thread (Reader *self, const Ps__Pb__Sample *sample)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();
  PsThread thread = { -1, -1 };
  gsize length = 0;

  for (gsize i = 0; i < sample->n_labels && length < MAX_LABELS_LENGTH; i++)
    if (!describe_thread (self, sample->labels[i], &thread))
      {
        const Ps__Pb__Label *label = sample->labels[i];
        const char *key = ps_pprof_string (self->pprof, label->key);
        g_autofree char *text =
            label->text != 0
                ? g_strdup_printf ("%.1024s=%.4096s", key,
                                   ps_pprof_string (self->pprof, label->text))
                : g_strdup_printf ("%.1024s=%" G_GINT64_FORMAT, key, (gint64) label->number);

        length += strlen (text);
        g_ptr_array_add (labels, (gpointer) ps_interner_text (self->pprof->interner, text, -1));
      }

  if (labels->len > 0)
    {
      g_autofree char *lines = NULL;

      g_ptr_array_sort (labels, compare_texts);
      g_ptr_array_add (labels, NULL);
      lines = g_strjoinv ("\n", (char **) labels->pdata);
      thread.labels = ps_interner_keep (self->pprof->interner, lines);
    }

  self->has |= (thread.labels != NULL ? PS_HAS_LABELS : 0) |
               (thread.cgroup != NULL ? PS_HAS_CGROUPS : 0) |
               (thread.comm != NULL || thread.tid >= 0 || thread.pid >= 0 ? PS_HAS_THREADS : 0);
  return ps_interner_thread (self->pprof->interner, thread);
}

static guint32
find_stack (Reader *self, const Ps__Pb__Sample *sample)
{
  PsStackTable *stacks = &self->profile->stacks;
  guint32 stack = PS_STACK_ROOT;

  for (gsize i = sample->n_locations; i-- > 0;)
    {
      guint32 site = ps_id_map_get (&self->pprof->sites, sample->locations[i]);

      self->pprof->broken |= site == PS_NONE;
      stack = ps_stack_table_push (stacks, stack, site != PS_NONE ? site : PS_FUNCTION_UNKNOWN);
    }

  return stack != PS_STACK_ROOT ? stack : ps_stack_table_push (stacks, stack, PS_FUNCTION_UNKNOWN);
}

static gboolean
add_sample (Reader *self, const Ps__Pb__Sample *sample, GError **error)
{
  guint64 count = self->counts != PS_NONE ? sample->values[self->counts] : 1;
  PsRow row = { .cpu = -1, .stack_end = PS_STACK_END_CHAIN };

  if (sample->n_locations > PS_MAX_INTERNED_DEPTH)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT, _ ("A stack is over the limit of %u frames"),
                   PS_MAX_INTERNED_DEPTH);
      return FALSE;
    }

  row.thread = make_thread (self, sample);
  row.stack = find_stack (self, sample);
  for (gsize type = 0; type < sample->n_values; type++)
    {
      guint64 value;

      if (!g_uint64_checked_mul (&value, sample->values[type], self->scales[type]))
        {
          g_set_error_literal (
              error, PS_ERROR, PS_ERROR_LIMIT,
              _ ("The costs add up to more than 64 bits hold, which is over the limit"));
          return FALSE;
        }

      row.event = type;
      for (guint64 i = 0; value > 0 && i < count; i++)
        {
          row.period = value / count + (i < value % count);
          if (!ps_interner_add_row (self->pprof->interner, row, error))
            return FALSE;
        }
    }

  return TRUE;
}

gboolean
ps_pprof_read_samples (PsPprof *pprof, GError **error)
{
  const Ps__Pb__Profile *message = pprof->message;
  PsProfile *profile = pprof->builder->profile;
  g_autofree guint64 *scales = g_new (guint64, message->n_types);
  Reader self = { pprof, profile, scales, PS_NONE, PS_HAS_USER_CODE | PS_HAS_KERNEL_CODE };

  if (message->n_types > PS_MAX_ATTRS)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("The profile is over the limit of %u events"), PS_MAX_ATTRS);
      return FALSE;
    }

  profile->n_events = message->n_types;
  profile->events = g_new (PsEvent, profile->n_events);
  for (guint32 i = 0; i < profile->n_events; i++)
    describe_event (&self, i);
  choose_default (&self);
  check_values (&self);
  if (!pprof->broken && !warn_of_negatives (&self, error))
    return FALSE;

  for (gsize i = 0; i < message->n_samples && !pprof->broken; i++)
    if ((i % 4096 == 0 && ps_progress_cancelled (&pprof->builder->progress, error)) ||
        !add_sample (&self, message->samples[i], error))
      return FALSE;

  if (self.counts != PS_NONE)
    profile->events[self.counts].unit = PS_UNIT_SAMPLES;
  for (guint32 i = 0; i < profile->n_events; i++)
    profile->events[i].has = self.has | (self.counts == PS_NONE ? PS_HAS_SUMS : 0);
  return TRUE;
}
