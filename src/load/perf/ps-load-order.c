/* Puts the rows in time order. A file is a sequence of long ordered runs, one for each time that
 * a CPU's buffer was emptied, so they are merged and not sorted. Each period of time is merged
 * apart. */

#include "ps-load-private.h"

#include "ps-sort.h"

#define ROWS_PER_TASK (1 << 17)
#define ROWS_PER_BLOCK 4096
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
replace_first (Run *heap, gsize n, Run run)
{
  gsize at = 0;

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
      Run first;

      if (next < runs->len && (n_heap == 0 || run_before (&heap[next], &heap[0])))
        {
          heap[n_heap] = heap[next++];
          sift_up (heap, n_heap++);
        }

      first = heap[0];
      order[n++] = first.row++;
      if (first.row < first.end)
        first.time = samples->time[first.row];
      else
        first = heap[--n_heap];
      replace_first (heap, n_heap, first);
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
  char *values;
  gsize width;
} Column;

/* A column is gathered into a ring of blocks, and each is copied back as soon as nothing needs the
 * rows that it overwrites. Rows seldom move further than perf's buffers are long. */
typedef struct
{
  const PsLoad *load;
  const guint32 *order;
  guint32 n, n_slots, ring_blocks;
  const Column *columns;
  guint n_columns, n_rings;
} Gathering;

#define GATHER_AS(Type)                                                                            \
  for (guint32 i = 0; i < n; i++)                                                                  \
  ((Type *) to)[i] = ((const Type *) (gpointer) column.values)[order[i]]

static void
gather_block (Column column, const guint32 *order, guint32 n, void *to)
{
  if (column.width == 8)
    GATHER_AS (guint64);
  else if (column.width == 4)
    GATHER_AS (guint32);
  else if (column.width == 2)
    GATHER_AS (guint16);
  else
    GATHER_AS (guint8);
}

static void
gather_column (const Gathering *self, Column column, char *ring)
{
  gsize reach = (gsize) self->ring_blocks * ROWS_PER_BLOCK, width = column.width;

  /* Periods, events and CPUs are often the same in all rows. A slot with no sample was never
   * written, so then there is no telling. */
  if (self->n == self->n_slots &&
      memcmp (column.values, column.values + width, (self->n - 1) * width) == 0)
    return;

  for (gsize row = 0; row < self->n + reach; row += ROWS_PER_BLOCK)
    {
      char *block = ring + row % reach * width;

      if (row >= reach)
        memcpy (column.values + (row - reach) * width, block,
                MIN (ROWS_PER_BLOCK, self->n + reach - row) * width);
      if (row < self->n)
        gather_block (column, self->order + row, MIN (ROWS_PER_BLOCK, self->n - row), block);
    }
}

static void
gather_columns (guint index, guint worker, gpointer data)
{
  const Gathering *self = data;
  g_autofree char *ring = ps_new_large (self->ring_blocks, ROWS_PER_BLOCK * sizeof (guint64));

  for (guint i = index; i < self->n_columns; i += self->n_rings)
    if (self->columns[i].values != NULL && !ps_progress_cancelled (&self->load->progress, NULL))
      gather_column (self, self->columns[i], ring);
}

#define COLUMN(name)                                                                               \
  {                                                                                                \
    (char *) samples->name, sizeof *samples->name                                                  \
  }

static void
gather (const PsLoad *load, const guint32 *order, guint32 n)
{
  const PsSamples *samples = &load->profile->samples;
  const Column columns[] = {
    COLUMN (time),   COLUMN (position),   COLUMN (stack),    COLUMN (thread),
    COLUMN (period), COLUMN (stack_end),  COLUMN (cpu),      COLUMN (event),
    COLUMN (weight), COLUMN (n_branches), COLUMN (data_src), COLUMN (first_branch),
  };
  Gathering self = { load, order, n, samples->n, 0, columns, G_N_ELEMENTS (columns) };
  gint32 furthest = 0;

  for (guint32 row = 0; row < n; row++)
    furthest = MAX (furthest, (gint32) (row - order[row]));

  /* Several rings are used only while they are small beside the columns. */
  self.ring_blocks = furthest / ROWS_PER_BLOCK + 2;
  self.n_rings = CLAMP (n / ROWS_PER_BLOCK / self.ring_blocks / 4, 1, self.n_columns);
  ps_parallel_for (self.n_rings, gather_columns, &self);
}

void
ps_load_order_samples (PsLoad *self)
{
  PsSamples *samples = &self->profile->samples;
  g_autoptr (GArray) runs = find_runs (samples);
  guint32 *order = samples->path; /* which is filled last */
  guint32 n = find_order (self, runs, order);

  if (self->counters != NULL && !ps_progress_cancelled (&self->progress, NULL))
    n = ps_load_weigh_counters (self, order, n);
  g_clear_pointer (&self->counters, g_free);

  if (n > 0 && (n < samples->n || runs->len > 1) && !ps_progress_cancelled (&self->progress, NULL))
    gather (self, order, n);
  samples->n = n;
}
