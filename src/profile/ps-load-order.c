/* Puts the rows in time order. A file is a sequence of long ordered runs, one for each time that
 * a CPU's buffer was emptied, so they are merged and not sorted. */

#include "ps-load-private.h"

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
static guint32
merge_runs (const PsSamples *samples, GArray *runs, guint32 *order, const PsProgress *progress)
{
  Run *heap = (Run *) (gpointer) runs->data;
  gsize n_heap = 0, next = 0;
  guint32 n = 0;

  g_array_sort (runs, compare_runs);

  while (n_heap > 0 || next < runs->len)
    {
      if (n % 65536 == 0 && ps_progress_cancelled (progress, NULL))
        break;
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

  return n;
}

/* A counter's reading becomes its change since the last one. As in perf, no change is no sample. */
static guint32
weigh_counters (PsLoad *self, guint32 *order, guint32 n)
{
  guint64 *periods = self->profile->samples.period;
  g_autoptr (GArray) readings = g_array_new (FALSE, TRUE, sizeof (guint64));
  g_auto (PsIdMap) ids = { 0 };
  guint32 n_kept = 0;

  for (guint32 i = 0; i < n; i++)
    {
      guint32 row = order[i];

      if (self->counters[row] != 0)
        {
          guint32 id = ps_id_map_intern (&ids, self->counters[row], readings->len);
          guint64 reading = periods[row], *last;

          if (id == readings->len)
            g_array_set_size (readings, id + 1);

          /* A counter that went back was reset. */
          last = &g_array_index (readings, guint64, id);
          periods[row] = reading >= *last ? reading - *last : reading;
          *last = reading;
          if (periods[row] == 0)
            continue;
        }

      order[n_kept++] = row;
    }

  return n_kept;
}

#define GATHER(column)                                                                             \
  if ((column) != NULL && !ps_progress_cancelled (&self->progress, NULL))                          \
    {                                                                                              \
      __typeof__ (column) gathered = scratch;                                                      \
      for (guint32 i = 0; i < n; i++)                                                              \
        gathered[i] = (column)[order[i]];                                                          \
      memcpy (column, gathered, n * sizeof *gathered);                                             \
    }

void
ps_load_order_samples (PsLoad *self)
{
  PsSamples *samples = &self->profile->samples;
  g_autoptr (GArray) runs = find_runs (samples);
  g_autofree guint32 *order = g_new (guint32, samples->n + 1);
  g_autofree void *scratch = NULL;
  guint32 n = merge_runs (samples, runs, order, &self->progress);

  if (self->counters != NULL)
    n = weigh_counters (self, order, n);
  g_clear_pointer (&self->counters, g_free);

  if (n == samples->n && runs->len <= 1)
    return;

  scratch = g_new (guint64, n + 1);
  samples->n = n;
  GATHER (samples->time);
  GATHER (samples->period);
  GATHER (samples->position);
  GATHER (samples->thread);
  GATHER (samples->stack);
  GATHER (samples->path);
  GATHER (samples->cpu);
  GATHER (samples->event);
  GATHER (samples->stack_end);
  GATHER (samples->weight);
  GATHER (samples->data_src);
  GATHER (samples->first_branch);
  GATHER (samples->n_branches);
}
