#include "config.h"

#include "ps-waits.h"

#include <glib/gi18n.h>

#include "ps-causes.h"
#include "ps-key-table.h"
#include "ps-needs.h"
#include "ps-sort.h"

/* What the wakers did meanwhile is looked up at this many moments, evenly spread over a place's
 * time. To follow them throughout would repeat their work for every thread that waited. */
#define N_PROBES 200

static const struct
{
  const char *key, *label;
} reasons[PS_N_WAIT_REASONS] = {
  [PS_WAIT_OTHER] = { "other", NC_ ("wait", "Other") },
  [PS_WAIT_LOCK] = { "lock", NC_ ("wait", "Lock") },
  [PS_WAIT_CONDITION] = { "condition", NC_ ("wait", "Condition") },
  [PS_WAIT_JOIN] = { "join", NC_ ("wait", "Join") },
  [PS_WAIT_CHILD] = { "child", NC_ ("wait", "Child") },
  [PS_WAIT_PIPE] = { "pipe", NC_ ("wait", "Pipe") },
  [PS_WAIT_SOCKET] = { "socket", NC_ ("wait", "Socket") },
  [PS_WAIT_POLL] = { "poll", NC_ ("wait", "Poll") },
  [PS_WAIT_DISK] = { "disk", NC_ ("wait", "Disk") },
  [PS_WAIT_SLEEP] = { "sleep", NC_ ("wait", "Sleep") },
  [PS_WAIT_CPU] = { "cpu", NC_ ("wait", "CPU") },
};

/* As much of a wait as the query keeps. */
typedef struct
{
  guint32 wait, place;
  guint64 start, length, ready;
  gboolean idle;
} Part;

/* Finds the key with the most weight. */
typedef struct
{
  PsKeyTable keys;
  GArray *weights;
  guint64 most;
} Vote;

const char *
ps_wait_reason_get_key (PsWaitReason reason)
{
  return reasons[reason].key;
}

const char *
ps_wait_reason_get_label (PsWaitReason reason)
{
  return g_dpgettext2 (GETTEXT_PACKAGE, "wait", reasons[reason].label);
}

/* Returns whether @key leads now. */
static gboolean
vote (Vote *self, PsKey key, guint64 weight)
{
  guint32 id = ps_key_table_intern (&self->keys, key);
  guint64 sum;

  if (self->weights == NULL)
    self->weights = g_array_new (FALSE, TRUE, sizeof (guint64));
  g_array_set_size (self->weights, self->keys.n);
  sum = g_array_index (self->weights, guint64, id) += weight;
  self->most = MAX (self->most, sum);
  return sum == self->most;
}

static void
vote_clear (Vote *self)
{
  ps_key_table_clear (&self->keys);
  g_clear_pointer (&self->weights, g_array_unref);
}

static guint32
strip_leaf (const PsStackTable *table, guint32 node, gboolean is_wait)
{
  return is_wait ? table->nodes[node].parent : node;
}

static void
find_waker (const PsProfile *profile, const Part *parts, guint n, PsWaitPlace *place)
{
  Vote wakers = { 0 };

  for (const Part *part = parts; part < parts + n; part++)
    {
      const PsWait *wait = &profile->waits[part->wait];
      gboolean has_stack = wait->waker_row != PS_NONE;
      guint32 path = has_stack ? profile->samples.path[wait->waker_row] : PS_STACK_ROOT;
      const char *comm = wait->waker != PS_NONE ? profile->tasks[wait->waker].comm : NULL;

      if (!vote (&wakers, (PsKey){ (guintptr) comm, path, wait->ended }, part->length))
        continue;

      place->ended = wait->ended;
      place->waker = wait->waker;
      place->waker_path = path;
      place->waker_stack = has_stack ? profile->samples.stack[wait->waker_row] : PS_STACK_ROOT;
    }

  place->waker_function = ps_path_find_caller (profile, place->waker_path);
  place->waker_total = wakers.most;
  vote_clear (&wakers);
}

/* Moves @calls up to @path, so a later question must be about one of its callers. */
static guint
count_under (const PsProfile *profile, guint32 *calls, guint32 path)
{
  guint n = 0;

  for (guint i = 0; i < N_PROBES; i++)
    {
      while (calls[i] > path)
        calls[i] = profile->paths.nodes[calls[i]].parent;
      n += calls[i] == path;
    }

  return n;
}

static void
find_meanwhile (const PsCauses *causes, const Part *parts, PsWaitPlace *place)
{
  const PsProfile *profile = causes->profile;
  guint32 calls[N_PROBES], n_under, n_known = 0;
  guint64 passed = 0;
  Vote votes = { 0 };

  for (guint i = 0; i < N_PROBES; i++)
    {
      guint64 at = (guint64) ((long double) place->total * (2 * i + 1) / (2 * N_PROBES));
      guint32 row;

      while (at >= passed + parts->length)
        passed += parts++->length;

      row = ps_causes_find_row (causes, parts->wait, parts->start + at - passed);
      calls[i] = row != PS_NONE
                     ? ps_path_find_call (profile, &profile->paths, profile->wall_clock.path[row])
                     : PS_STACK_ROOT;
      n_known += calls[i] != PS_STACK_ROOT;
      if (calls[i] != PS_STACK_ROOT && vote (&votes, (PsKey){ calls[i] }, 1))
        place->meanwhile_path = calls[i];
    }

  vote_clear (&votes);
  if (place->meanwhile_path == PS_STACK_ROOT)
    return;

  /* Work that is spread over several functions is known by their caller. */
  while ((n_under = count_under (profile, calls, place->meanwhile_path)) * 2 < n_known)
    {
      guint32 caller = profile->paths.nodes[place->meanwhile_path].parent;

      if (caller == PS_STACK_ROOT ||
          !ps_function_is_own (
              &profile->functions[PS_PATH_FUNCTION (profile->paths.nodes[caller].item)]))
        break;
      place->meanwhile_path = caller;
    }

  place->meanwhile_function = PS_PATH_FUNCTION (profile->paths.nodes[place->meanwhile_path].item);
  place->meanwhile_total = (guint64) ((long double) place->total * n_under / N_PROBES);
}

/* @parts come by task. */
static PsWaitPlace
describe_place (const PsCauses *causes, const Part *parts, guint n)
{
  const PsProfile *profile = causes->profile;
  const PsSamples *rows = &profile->wall_clock;
  const PsWait *wait = &profile->waits[parts->wait];
  PsWaitPlace place = { .reason = wait->reason, .lock = wait->lock, .count = n };
  guint64 idle = 0;
  gboolean has_leaf;
  guint32 row;

  for (const Part *part = parts; part < parts + n; part++)
    {
      wait = &profile->waits[part->wait];
      place.total += part->length;
      place.ready += part->ready;
      idle += part->idle ? part->length : 0;
      place.n_tasks += part == parts || wait->task != profile->waits[part[-1].wait].task;
      place.lock = wait->lock == place.lock ? place.lock : PS_NONE;
      if (part == parts || part->length > place.longest)
        {
          place.longest = part->length;
          place.longest_wait = part->wait;
        }
    }

  row = ps_wait_get_row (&profile->waits[place.longest_wait]);
  has_leaf = ps_function_is_wait (profile->stacks.nodes[rows->stack[row]].item);
  place.thread = rows->thread[row];
  place.stack = strip_leaf (&profile->stacks, rows->stack[row], has_leaf);
  place.path = strip_leaf (&profile->paths, rows->path[row], has_leaf);
  place.function = ps_path_find_caller (profile, place.path);
  place.idle = idle > place.total / 2;

  find_waker (profile, parts, n, &place);
  if (place.total > 0 && place.reason != PS_WAIT_CPU)
    find_meanwhile (causes, parts, &place);
  return place;
}

PsWaitPlace
ps_wait_describe (const PsProfile *profile, guint32 wait)
{
  const PsWait *it = &profile->waits[wait];
  guint64 woken = it->reason == PS_WAIT_CPU ? it->end : it->woken;
  g_auto (PsCauses) causes = { 0 };

  ps_causes_init (&causes, profile);
  return describe_place (&causes, &(Part){ wait, 0, it->start, woken - it->start, it->end - woken },
                         1);
}

static guint64
get_kept_time (const PsSelection *wall, guint32 row)
{
  return row != PS_NONE && ps_selection_keeps (wall, row) ? wall->periods[row] : 0;
}

/* A thread can be preempted anywhere, so those places are known by the function alone. */
static PsKey
get_place_key (const PsProfile *profile, const PsWait *wait)
{
  guint32 row = ps_wait_get_row (wait);
  guint32 path = profile->paths.nodes[profile->wall_clock.path[row]].parent;
  gboolean named = wait->lock != PS_NONE && profile->locks[wait->lock].name != NULL;

  return (PsKey){ (guintptr) profile->threads[profile->wall_clock.thread[row]].comm,
                  named ? (guintptr) profile->locks[wait->lock].name : 0,
                  wait->reason == PS_WAIT_CPU ? ps_path_find_caller (profile, path) : path,
                  wait->reason };
}

/* The parts come place by place. */
static Part *
list_parts (const PsSelection *wall, guint32 *n_parts, guint32 *n_places)
{
  const PsProfile *profile = wall->profile;
  g_autofree guint8 *idle = ps_mark_idle_waits (profile);
  g_autofree Part *parts = g_new (Part, profile->n_waits);
  g_autofree PsKeyed *order = g_new (PsKeyed, profile->n_waits);
  g_auto (PsKeyTable) places = { 0 };
  guint32 n = 0;
  Part *sorted;

  for (guint32 i = 0; i < profile->n_waits; i++)
    {
      const PsWait *wait = &profile->waits[i];
      guint64 blocked = get_kept_time (wall, wait->blocked_row);
      guint64 ready = get_kept_time (wall, wait->ready_row);
      gboolean preempted = wait->reason == PS_WAIT_CPU;

      if (blocked + ready == 0 ||
          profile->wall_clock.stack[ps_wait_get_row (wait)] == profile->lost_stack)
        continue;

      parts[n] = (Part){ i,
                         ps_key_table_intern (&places, get_place_key (profile, wait)),
                         MAX (wait->start, wall->time_start),
                         preempted ? ready : blocked,
                         preempted ? 0 : ready,
                         idle[i] && wall->spans == NULL };
      order[n] = (PsKeyed){ parts[n].place, n };
      n++;
    }

  ps_sort_keyed (order, n);
  sorted = g_new (Part, n);
  for (guint32 i = 0; i < n; i++)
    sorted[i] = parts[order[i].id];

  *n_parts = n;
  *n_places = places.n;
  return sorted;
}

static int
compare_places (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsWaitPlace *a = first, *b = second;

  return a->idle != b->idle ? PS_COMPARE (a->idle, b->idle) : PS_COMPARE (b->total, a->total);
}

static PsSelection *
select_wall_clock (PsSelection *selection, GCancellable *cancellable, GError **error)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);
  g_autofree char *command = NULL;

  if (selection->profile->n_waits == 0)
    {
      command = ps_need_spell_command (selection->profile, PS_NEED_WAKEUPS);
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("The recording does not show when threads waited. Record it with: %s"),
                   command);
      return NULL;
    }

  ps_query_spec_set_event (spec, PS_EVENT_WALL_CLOCK);
  spec->by_weight = spec->elapsed = FALSE;
  spec->path_of = 0;
  spec->idle = TRUE;
  return ps_selection_new_after (selection, spec, cancellable, error);
}

PsWaits *
ps_waits_new (PsSelection *selection, GCancellable *cancellable, GError **error)
{
  g_autoptr (PsSelection) wall = select_wall_clock (selection, cancellable, error);
  g_autoptr (PsWaits) self = NULL;
  g_auto (PsCauses) causes = { 0 };
  g_autofree Part *parts = NULL;
  guint32 n_parts;

  if (wall == NULL)
    return NULL;

  self = g_new0 (PsWaits, 1);
  self->selection = ps_selection_ref (selection);
  parts = list_parts (wall, &n_parts, &self->n_places);
  self->places = g_new (PsWaitPlace, self->n_places);
  ps_causes_init (&causes, selection->profile);

  for (guint32 first = 0, end = 0; first < n_parts; first = end)
    {
      PsWaitPlace *place = &self->places[parts[first].place];

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;

      while (end < n_parts && parts[end].place == parts[first].place)
        end++;
      *place = describe_place (&causes, parts + first, end - first);
      self->ready += place->ready;
      *(place->reason == PS_WAIT_CPU ? &self->ready
        : place->idle                ? &self->idle
                                     : &self->blocked) += place->total;
    }

  ps_sort (self->places, self->n_places, sizeof (PsWaitPlace), compare_places, NULL);
  return g_steal_pointer (&self);
}

void
ps_waits_free (PsWaits *self)
{
  ps_selection_unref (self->selection);
  g_free (self->places);
  g_free (self);
}
