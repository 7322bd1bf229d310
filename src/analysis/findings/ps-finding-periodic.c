/* A rare stack that takes over a thread at regular intervals. Lengths are on the thread's own
 * clock, which stands still while it waits for a CPU, so that a busy machine neither makes nor
 * hides one. */

#include "config.h"

#include "ps-findings-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-parallel.h"
#include "ps-sort.h"

#define LEAST_LENGTH (10 * MILLISECOND)
#define LEAST_STALLS 4
#define LEAST_SAMPLES 3 /* in a stall that never blocks */
#define LEAST_STALL_SHARE 0.01
#define AHEAD 8 /* rows, between asking for memory and using it */

/* Samples do not show where a frame ends. A stall is told from a part of every frame in that the
 * thread goes round its loop several times between two, or else in being far shorter than the work
 * between them. */
#define LEAST_TURNS 6
#define MOST_SHARE 0.4
#define MOST_SHARE_WITHOUT_TURNS 0.1

/* One thread's time in a function and its callees, from wherever it was called. */
typedef struct
{
  guint64 entered, left; /* the latest visit, on the thread's clock */
  guint64 entered_at;    /* on the recording's */
  guint64 inside, total; /* of that visit, which may have small holes; and of all */
  guint32 first_sample, last_sample;
  guint32 path;    /* by which that visit began */
  guint32 depth;   /* how often it is on the stack now */
  guint32 n_turns; /* how often the thread went from one callee to another */
  gboolean seen;
} Visits;

typedef struct
{
  guint32 function, path;
  guint64 time, time_at, length;
} Stall;

/* The stalls of one thread in one function. */
typedef struct
{
  guint32 thread, function, path, n;
  guint64 length, interval;
} Series;

/* What one worker needs to go through a thread. */
typedef struct
{
  const PsSearch *search;
  const PsStackTable *paths;
  Visits *visits;
  GArray *seen, *stalls;
  guint32 thread, n_samples;
  guint64 clock, running, now, first, hole;
} Walk;

static guint32
get_function (const Walk *self, guint32 path)
{
  return PS_PATH_FUNCTION (self->paths->nodes[path].item);
}

static void
end_visit (Walk *self, guint32 function)
{
  Visits *visits = &self->visits[function];
  Stall stall = { function, visits->path, visits->entered, visits->entered_at, visits->inside };

  if (visits->inside >= LEAST_LENGTH &&
      visits->inside >= (visits->left - visits->entered) / 5 * 4 &&
      visits->last_sample - visits->first_sample >= LEAST_SAMPLES &&
      function >= PS_N_FIXED_FUNCTIONS)
    g_array_append_val (self->stalls, stall);
  visits->inside = 0;
}

/* While the thread is in a function, `left` is when it last came in. */
static void
enter (Walk *self, guint32 path, guint64 time, gboolean after_gap)
{
  guint32 function = get_function (self, path);
  Visits *visits = &self->visits[function];

  if (visits->depth++ > 0)
    return;
  if (!visits->seen)
    g_array_append_val (self->seen, function);

  /* One stack that was not unwound does not end a stall. */
  if (!visits->seen || after_gap || self->clock - visits->left > self->hole)
    {
      end_visit (self, function);
      visits->path = path;
      visits->entered = self->clock;
      visits->entered_at = time;
      visits->first_sample = self->n_samples;
    }
  visits->seen = TRUE;
  visits->left = self->clock;
}

static void
leave (Walk *self, guint32 path)
{
  Visits *visits = &self->visits[get_function (self, path)];

  if (--visits->depth > 0)
    return;

  visits->inside += self->clock - visits->left;
  visits->total += self->clock - visits->left;
  visits->left = self->clock;
  visits->last_sample = self->n_samples;
}

static void
move (Walk *self, guint32 from, guint32 to, guint64 time, gboolean after_gap)
{
  gboolean moves = from != to;

  while (from != to)
    if (from > to)
      {
        leave (self, from);
        from = self->paths->nodes[from].parent;
      }
    else
      {
        enter (self, to, time, after_gap);
        to = self->paths->nodes[to].parent;
      }

  if (moves && from != PS_STACK_ROOT)
    self->visits[get_function (self, from)].n_turns++;
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

/* The usual time from one to the next, or zero when they are not regular. */
static guint64
find_interval (const Stall *stalls, guint n, gboolean own_clock, gboolean must_be_regular)
{
  g_autofree guint64 *gaps = g_new (guint64, n - 1);
  guint64 median;
  guint n_near = 0;

  for (guint i = 1; i < n; i++)
    gaps[i - 1] =
        own_clock ? stalls[i].time - stalls[i - 1].time : stalls[i].time_at - stalls[i - 1].time_at;
  ps_sort (gaps, n - 1, sizeof *gaps, compare_times, NULL);
  median = gaps[(n - 1) / 2];

  for (guint i = 0; i < n - 1; i++)
    n_near += fabs ((double) gaps[i] - (double) median) <= 0.2 * (double) median;
  return !must_be_regular || n_near >= 0.8 * (n - 1) ? median : 0;
}

static gboolean
is_periodic (const Walk *self, const Stall *stalls, guint n, guint64 length)
{
  const Visits *visits = &self->visits[stalls->function];
  double share = (double) visits->total / (double) self->clock;
  guint64 n_turns = 0;

  if (n < LEAST_STALLS || share > MOST_SHARE || length < visits->total / 3 * 2 ||
      stalls[n - 1].time - stalls[0].time < self->clock / 3 ||
      (find_interval (stalls, n, TRUE, TRUE) == 0 && find_interval (stalls, n, FALSE, TRUE) == 0))
    return FALSE;

  for (guint32 path = self->paths->nodes[stalls->path].parent; path != PS_STACK_ROOT;
       path = self->paths->nodes[path].parent)
    n_turns = MAX (n_turns, self->visits[get_function (self, path)].n_turns);
  return n_turns >= (guint64) LEAST_TURNS * n ||
         (share <= MOST_SHARE_WITHOUT_TURNS && self->running > (self->now - self->first) / 2);
}

/* Threads that stop together, as for a garbage collector, are one finding. */
static void
drop_twin (PsSearch *search, const PsFinding *fresh)
{
  for (guint i = 0; i + 1 < search->findings->len; i++)
    {
      const PsFinding *known = &g_array_index (search->findings, PsFinding, i);

      if (g_str_equal (known->kind, fresh->kind) && known->function == fresh->function)
        {
          g_array_remove_index (search->findings,
                                known->share < fresh->share ? i : search->findings->len - 1);
          return;
        }
    }
}

static void
report (PsSearch *search, const Series *series)
{
  const PsStackTable *paths = search->wall->paths;
  const PsThread *thread = &search->profile->threads[series->thread];
  guint32 top = series->function, n = series->n,
          path = ps_search_descend (paths, search->wall->totals, series->path, 0.7);
  guint64 length = series->length;
  g_autofree char *each = ps_format_duration (length / n);
  g_autofree char *interval = ps_format_duration (series->interval);
  g_autofree char *total = ps_format_duration (length);
  g_autofree char *name = NULL;
  PsFinding *finding;

  finding =
      ps_search_add (search, "periodic", (double) length / (double) search->elapsed, search->wall);
  ps_search_blame (search, finding, paths, path);
  if (ps_function_is_own (&search->profile->functions[top]) || finding->function == PS_NONE)
    finding->function = top;
  name = ps_format_short_name (search->profile->functions[finding->function].name, MAX_NAME_LENGTH);

  /* Translators: a duration, a function, a thread and another duration */
  finding->title = g_strdup_printf (_ ("Every %s, “%s” holds up the thread “%s” for %s"), interval,
                                    name, thread->comm, each);
  finding->detail = g_strdup_printf (
      /* Translators: %s is a duration. */
      ngettext (
          "It happened %u time, for %s in all. Spread that work out, or move it to another thread.",
          "It happened %u times, for %s in all. Spread that work out, or move it to another "
          "thread.",
          n),
      n, total);
  ps_query_spec_remove_filters (finding->spec, PS_FILTER_TID);
  ps_query_spec_add_number (finding->spec, PS_FILTER_TID, thread->tid);
  ps_query_spec_add_transform (finding->spec, PS_TRANSFORM_FOCUS,
                               search->profile->functions[finding->function].name);
  drop_twin (search, finding);
}

static int
compare_stalls (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const Stall *) a)->function, ((const Stall *) b)->function);
}

/* A caller that is a series too stands for its callees. */
static gboolean
has_periodic_caller (const Walk *self, const PsIdMap *periodic, const Series *series)
{
  for (guint32 path = series->path; path != PS_STACK_ROOT; path = self->paths->nodes[path].parent)
    if (get_function (self, path) != series->function &&
        ps_id_map_get (periodic, get_function (self, path)) != PS_NONE)
      return TRUE;
  return FALSE;
}

/* Returns the thread's Series. */
static GArray *
judge_thread (Walk *self)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Series));
  GArray *outermost = g_array_new (FALSE, FALSE, sizeof (Series));
  g_auto (PsIdMap) periodic = { 0 };
  const Stall *stalls;

  for (guint i = 0; i < self->seen->len; i++)
    end_visit (self, g_array_index (self->seen, guint32, i));
  ps_sort (self->stalls->data, self->stalls->len, sizeof (Stall), compare_stalls, NULL);
  stalls = (Stall *) (gpointer) self->stalls->data;

  for (guint end = 0; end < self->stalls->len;)
    {
      const Stall *first = stalls + end;
      Series series = { self->thread, first->function, first->path };

      for (; end < self->stalls->len && stalls[end].function == first->function; end++, series.n++)
        series.length += stalls[end].length;

      if ((double) series.length >= LEAST_STALL_SHARE * (double) self->search->elapsed &&
          is_periodic (self, first, series.n, series.length))
        {
          series.interval = find_interval (first, series.n, FALSE, FALSE);
          g_array_append_val (found, series);
          ps_id_map_set (&periodic, series.function, 0);
        }
    }

  for (guint i = 0; i < found->len; i++)
    {
      const Series *series = &g_array_index (found, Series, i);

      if (!has_periodic_caller (self, &periodic, series))
        g_array_append_vals (outermost, series, 1);
    }

  for (guint i = 0; i < self->seen->len; i++)
    self->visits[g_array_index (self->seen, guint32, i)] = (Visits){ 0 };
  g_array_set_size (self->seen, 0);
  g_array_set_size (self->stalls, 0);
  return outermost;
}

/* A row that the query's filters drop is time in no path. */
static GArray *
walk_thread (Walk *self, const guint32 *rows, guint32 n)
{
  const PsSelection *threads = self->search->threads, *wall = self->search->wall;
  gboolean knows_waits = threads->samples == &threads->profile->wall_clock;
  guint32 at = PS_STACK_ROOT;

  self->clock = self->running = self->n_samples = self->hole = self->now = 0;
  for (guint32 i = 0; i < n; i++)
    {
      guint32 row = rows[i], path = wall->path_map[wall->samples->path[row]];
      gboolean after_gap;
      PsRowSpan span;

      if (n - i > 2 * AHEAD)
        {
          guint32 far = wall->samples->path[rows[i + 2 * AHEAD]];
          guint32 near = wall->path_map[wall->samples->path[rows[i + AHEAD]]];

          __builtin_prefetch (&wall->path_map[far]);
          __builtin_prefetch (&wall->profile->paths.nodes[far]);
          __builtin_prefetch (&self->paths->nodes[near != PS_NONE ? near : PS_STACK_ROOT]);
        }
      if (!ps_row_get_span (threads, row, &span) || span.state == PS_ROW_READY)
        continue;

      self->first = self->now == 0 ? span.from : self->first;
      after_gap = !knows_waits && self->now > 0 && span.from > self->now + LEAST_LENGTH * 2;
      if (after_gap)
        {
          move (self, at, PS_STACK_ROOT, span.from, FALSE);
          at = PS_STACK_ROOT;
        }
      path = path != PS_NONE && ps_selection_keeps (wall, row) ? path : PS_STACK_ROOT;
      move (self, at, path, span.from, after_gap);

      at = path;
      self->thread = threads->samples->thread[row];
      self->now = span.to;
      self->clock += span.to - span.from;
      self->n_samples += span.state == PS_ROW_BLOCKED ? LEAST_SAMPLES : 1;
      if (span.state == PS_ROW_RUNNING)
        {
          self->running += span.to - span.from;
          self->hole = (span.to - span.from) * 3 / 2;
        }
    }

  move (self, at, PS_STACK_ROOT, self->now, FALSE);
  return judge_thread (self);
}

/* A lane has the rows of one thread id, in time order. */
typedef struct
{
  const PsSearch *search;
  guint32 *rows, *starts;
  GArray **found;
  Walk *walks[PS_MAX_WORKERS];
} Lanes;

/* A counting sort. Returns the number of lanes. */
static guint32
fill_lanes (Lanes *self)
{
  const PsSelection *threads = self->search->threads;
  const PsProfile *profile = threads->profile;
  g_autofree guint32 *lane_of = g_new (guint32, profile->n_threads);
  g_auto (PsIdMap) lanes = { 0 };
  guint32 n = 0;

  for (guint32 i = 0; i < profile->n_threads; i++)
    n += (lane_of[i] = ps_id_map_intern (&lanes, (guint32) profile->threads[i].tid, n)) == n;

  self->starts = g_new0 (guint32, n + 2);
  for (guint32 row = threads->first_row; row < threads->end_row; row++)
    self->starts[lane_of[threads->samples->thread[row]] + 2]++;
  for (guint32 i = 2; i < n + 2; i++)
    self->starts[i] += self->starts[i - 1];

  self->rows = ps_new_large (self->starts[n + 1], sizeof *self->rows);
  for (guint32 row = threads->first_row; row < threads->end_row; row++)
    self->rows[self->starts[lane_of[threads->samples->thread[row]] + 1]++] = row;
  return n;
}

static void
walk_lane (guint lane, guint worker, gpointer data)
{
  Lanes *self = data;
  const PsSearch *search = self->search;
  Walk **walk = &self->walks[worker];

  if (g_cancellable_is_cancelled (search->cancellable))
    return;

  if (*walk == NULL)
    *walk = g_memdup2 (&(Walk){ search, search->wall->paths,
                                g_new0 (Visits, search->profile->n_functions),
                                g_array_new (FALSE, FALSE, sizeof (guint32)),
                                g_array_new (FALSE, FALSE, sizeof (Stall)) },
                       sizeof (Walk));
  self->found[lane] = walk_thread (*walk, self->rows + self->starts[lane],
                                   self->starts[lane + 1] - self->starts[lane]);
}

static void
walk_free (Walk *self)
{
  g_free (self->visits);
  g_array_unref (self->seen);
  g_array_unref (self->stalls);
  g_free (self);
}

void
ps_find_periodic (PsSearch *self)
{
  Lanes lanes = { self };
  guint32 n;

  if (self->elapsed == 0 || !(self->profile->has & PS_HAS_STACKS))
    return;

  n = fill_lanes (&lanes);
  lanes.found = g_new0 (GArray *, n);
  ps_parallel_for (n, walk_lane, &lanes);

  for (guint32 lane = 0; lane < n; lane++)
    {
      g_autoptr (GArray) found = lanes.found[lane];

      for (guint i = 0; found != NULL && i < found->len; i++)
        report (self, &g_array_index (found, Series, i));
    }

  for (guint i = 0; i < PS_MAX_WORKERS; i++)
    g_clear_pointer (&lanes.walks[i], walk_free);
  g_free (lanes.found);
  g_free (lanes.rows);
  g_free (lanes.starts);
}
