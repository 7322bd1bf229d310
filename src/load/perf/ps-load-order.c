/* Puts the rows in time order. A file is a sequence of long ordered runs, one for each time that
 * a CPU's buffer was emptied, so they are merged and not sorted. Each period of time is merged
 * apart. */

#include "ps-load-private.h"

#include "ps-sort.h"

#define ROWS_PER_TASK (1 << 17)
#define MAX_PERIODS 256

typedef struct
{
  guint64 time;
  guint32 row, end;
} Run;

static inline gboolean
run_before (const Run *a, const Run *b)
{
  return a->time != b->time ? a->time < b->time : a->row < b->row;
}

static inline void
sift_down (Run *heap, gsize n, gsize at)
{
  Run run = heap[at];

  for (gsize child = 2 * at + 1; child < n; at = child, child = 2 * at + 1)
    {
      child += child + 1 < n && run_before (&heap[child + 1], &heap[child]);
      if (!run_before (&heap[child], &run))
        break;
      heap[at] = heap[child];
    }

  heap[at] = run;
}

static GArray *
find_runs (const PsSamples *samples)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (Run));

  for (guint32 row = 0; row < samples->n;)
    {
      Run run = { .row = row++ };

      if (samples->event[run.row] == PS_NO_EVENT)
        continue;

      while (row < samples->n && samples->event[row] != PS_NO_EVENT &&
             samples->time[row] >= samples->time[row - 1])
        row++;

      run.time = samples->time[run.row];
      run.end = row;
      g_array_append_val (runs, run);
    }

  return runs;
}

static int
compare_runs (gconstpointer a, gconstpointer b)
{
  return run_before (b, a) - run_before (a, b);
}

static void
sift_up (Run *heap, gsize at)
{
  Run run = heap[at];

  for (; at > 0 && run_before (&run, &heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = run;
}

/* A run joins the heap only when its time has come, which keeps the heap as small as the number of
 * CPUs. The heap grows in the part of the array that has been taken. */
static void
merge_runs (const PsSamples *samples, GArray *runs, guint32 *order)
{
  Run *heap = (Run *) (gpointer) runs->data;
  gsize n_heap = 0, next = 0;
  guint32 n = 0;

  g_array_sort (runs, compare_runs);

  while (n_heap > 0 || next < runs->len)
    {
      if (next < runs->len && (n_heap == 0 || run_before (&heap[next], &heap[0])))
        {
          heap[n_heap] = heap[next++];
          sift_up (heap, n_heap++);
        }

      order[n++] = heap[0].row++;
      if (heap[0].row < heap[0].end)
        heap[0].time = samples->time[heap[0].row];
      else
        heap[0] = heap[--n_heap];
      sift_down (heap, n_heap, 0);
    }
}

typedef struct
{
  const PsLoad *load;
  const GArray *runs;
  guint32 *order;
  guint n_periods;
  PsKeyed starts[MAX_PERIODS]; /* the keys are times; the first is not used */
} Merge;

/* The first row of @run in period @index or later. */
static guint32
find_period (const Merge *merge, const Run *run, guint index)
{
  PsSamples rows = { run->end - run->row, merge->load->profile->samples.time + run->row };

  if (index == 0 || index == merge->n_periods)
    return index == 0 ? run->row : run->end;
  return run->row + ps_samples_find_time (&rows, merge->starts[index].key);
}

static void
merge_period (guint index, guint worker, gpointer data)
{
  const Merge *merge = data;
  const PsSamples *samples = &merge->load->profile->samples;
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (Run));
  guint32 n_earlier = 0;

  if (ps_progress_cancelled (&merge->load->progress, NULL))
    return;

  for (guint i = 0; i < merge->runs->len; i++)
    {
      const Run *run = &g_array_index (merge->runs, Run, i);
      Run piece = { 0, find_period (merge, run, index), find_period (merge, run, index + 1) };

      n_earlier += piece.row - run->row;
      if (piece.row < piece.end)
        {
          piece.time = samples->time[piece.row];
          g_array_append_val (pieces, piece);
        }
    }

  merge_runs (samples, pieces, merge->order + n_earlier);
}

/* Fills @order with the rows that hold samples, and returns how many those are. */
static guint32
find_order (const PsLoad *self, const GArray *runs, guint32 *order)
{
  const PsSamples *samples = &self->profile->samples;
  Merge merge = { self, runs, order };
  guint32 n = 0;

  for (guint i = 0; i < runs->len; i++)
    n += g_array_index (runs, Run, i).end - g_array_index (runs, Run, i).row;

  /* Every period looks at every run, which must not outweigh the rows. */
  merge.n_periods =
      CLAMP (n / MAX (ROWS_PER_TASK, runs->len * G_GUINT64_CONSTANT (8)), 1, MAX_PERIODS);
  for (guint i = 1; i < merge.n_periods; i++)
    {
      guint32 row = (guint64) samples->n * i / merge.n_periods;

      merge.starts[i].key = samples->event[row] != PS_NO_EVENT ? samples->time[row] : 0;
    }
  ps_sort_keyed (merge.starts, merge.n_periods);

  ps_parallel_for (merge.n_periods, merge_period, &merge);
  return n;
}

typedef struct
{
  const guint32 *order;
  guint32 n, n_slots;
  gsize width;
  void *from, *to;
} Gathering;

#define GATHER_AS(Type)                                                                            \
  for (guint32 i = first; i < end; i++)                                                            \
  ((Type *) self.to)[i] = ((const Type *) self.from)[self.order[i]]

static void
gather_block (guint index, guint worker, gpointer data)
{
  const Gathering self = *(Gathering *) data;
  guint32 first = index * ROWS_PER_TASK, end = first + MIN (ROWS_PER_TASK, self.n - first);

  if (self.width == 8)
    GATHER_AS (guint64);
  else if (self.width == 4)
    GATHER_AS (guint32);
  else if (self.width == 2)
    GATHER_AS (guint16);
  else
    GATHER_AS (guint8);
}

static void
copy_block_back (guint index, guint worker, gpointer data)
{
  const Gathering *self = data;
  gsize first = (gsize) index * ROWS_PER_TASK;

  memcpy ((char *) self->from + first * self->width, (char *) self->to + first * self->width,
          MIN (ROWS_PER_TASK, self->n - first) * self->width);
}

static void
gather (const PsLoad *load, Gathering *self, void *column, gsize width)
{
  guint n_blocks = (self->n + ROWS_PER_TASK - 1) / ROWS_PER_TASK;

  if (column == NULL || self->n == 0 || ps_progress_cancelled (&load->progress, NULL))
    return;

  /* Periods, events and CPUs are often the same in all rows. A slot with no sample was never
   * written, so then there is no telling. */
  if (self->n == self->n_slots &&
      memcmp (column, (char *) column + width, (self->n_slots - 1) * width) == 0)
    return;

  self->from = column;
  self->width = width;
  ps_parallel_for (n_blocks, gather_block, self);
  ps_parallel_for (n_blocks, copy_block_back, self);
}

#define GATHER(column) gather (self, &gathering, column, sizeof *(column))

void
ps_load_order_samples (PsLoad *self)
{
  PsSamples *samples = &self->profile->samples;
  g_autoptr (GArray) runs = find_runs (samples);
  g_autofree guint32 *order = ps_new_large (samples->n, sizeof *order);
  Gathering gathering = { order, find_order (self, runs, order), samples->n };

  if (self->counters != NULL && !ps_progress_cancelled (&self->progress, NULL))
    gathering.n = ps_load_weigh_counters (self, order, gathering.n);
  g_clear_pointer (&self->counters, g_free);

  if (gathering.n == samples->n && runs->len <= 1)
    return;

  gathering.to = ps_new_large (gathering.n, sizeof (guint64));
  samples->n = gathering.n;
  GATHER (samples->time);
  GATHER (samples->period);
  GATHER (samples->position);
  GATHER (samples->weight);
  GATHER (samples->data_src);
  GATHER (samples->thread);
  GATHER (samples->stack);
  GATHER (samples->path);
  GATHER (samples->first_branch);
  GATHER (samples->cpu);
  GATHER (samples->event);
  GATHER (samples->n_branches);
  GATHER (samples->stack_end);
  g_free (gathering.to);
}
