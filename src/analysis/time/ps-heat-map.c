#include "ps-heat-map.h"

#include "ps-chart-private.h"
#include "ps-timeline.h"

#define SECOND G_GUINT64_CONSTANT (1000000000)
#define MAX_ROWS 50
#define LEAST_COLUMNS 3
#define MAX_LOOKED_AT 4096

guint64
ps_heat_map_get_least_period (guint64 length)
{
  return MAX (length / PS_HEAT_MAX_COLUMNS + 1, PS_HEAT_LEAST_PERIOD);
}

static guint64
choose_period (guint64 length)
{
  guint64 period = SECOND;

  while (period > PS_HEAT_LEAST_PERIOD && length / period < LEAST_COLUMNS)
    period /= 10;
  while (period < ps_heat_map_get_least_period (length))
    period *= 10;
  return period;
}

/* A cell that is shorter than the time between samples would show the sampling, not the program. */
static guint32
count_rows (const PsHeatMap *self)
{
  static const guint32 counts[] = { MAX_ROWS, 25, 20, 10, 5, 4, 2 };
  guint64 interval = ps_chart_find_clock_interval (self->selection);

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    if (self->period / counts[i] >= interval - interval / 50)
      return counts[i];
  return 1;
}

guint64
ps_heat_map_get_start (const PsHeatMap *self, guint32 cell)
{
  guint64 column = cell / self->n_rows * self->period;
  guint64 row = (cell % self->n_rows * self->period + self->n_rows - 1) / self->n_rows;

  return cell < self->n_cells ? column + row : self->length;
}

guint32
ps_heat_map_find (const PsHeatMap *self, guint64 time)
{
  guint64 offset = MIN (time - MIN (time, self->origin), self->length - 1);

  return offset / self->period * self->n_rows + offset % self->period * self->n_rows / self->period;
}

static guint64
get_cell_length (const PsHeatMap *self, guint32 cell)
{
  return ps_heat_map_get_start (self, cell + 1) - ps_heat_map_get_start (self, cell);
}

/* Wall-clock time is divided as a time range divides it. @covers has the changes in the number of
 * rows that cover a whole cell, so that a long wait costs no more than a short one. */
static void
spread_row (PsHeatMap *self, guint32 row, gint32 *covers)
{
  const PsSelection *selection = self->selection;
  guint64 time = selection->samples->time[row];
  guint64 from = MAX (time, selection->time_start);
  guint64 to = time + MIN (selection->samples->period[row], G_MAXUINT64 - time);
  guint32 first, last;

  from = MAX (from, self->origin);
  to = MIN (to, selection->time_end);
  if (from >= to)
    return;

  first = ps_heat_map_find (self, from);
  last = ps_heat_map_find (self, to - 1);
  if (first == last)
    {
      self->values[first] += to - from;
      return;
    }

  self->values[first] += self->origin + ps_heat_map_get_start (self, first + 1) - from;
  self->values[last] += to - self->origin - ps_heat_map_get_start (self, last);
  covers[first + 1]++;
  covers[last]--;
}

static void
add_rows (PsHeatMap *self, gboolean with_idle)
{
  const PsSelection *selection = self->selection;
  const PsSamples *samples = selection->samples;
  gboolean spreads = samples != &selection->profile->samples;
  g_autofree gint32 *covers = spreads ? g_new0 (gint32, self->n_cells) : NULL;
  g_autofree guint8 *counts =
      self->function != PS_NONE ? ps_selection_mark_function (selection, self->function) : NULL;
  guint64 cell_end = 0, n_covering = 0;
  guint32 cell = 0;

  for (guint32 row = MAX (ps_samples_find_time (samples, 1), selection->first_row);
       row < selection->end_row; row++)
    {
      if (!ps_selection_keeps (selection, row) ||
          (!with_idle && selection->profile->threads[samples->thread[row]].tid == 0) ||
          (counts != NULL && !counts[selection->path_map[samples->path[row]]]))
        continue;

      if (spreads)
        {
          spread_row (self, row, covers);
          continue;
        }

      if (samples->time[row] >= cell_end)
        {
          cell = ps_heat_map_find (self, samples->time[row]);
          cell_end = self->origin + ps_heat_map_get_start (self, cell + 1);
        }
      self->values[cell] += ps_selection_value (selection, ps_selection_row_cost (selection, row));
    }

  for (cell = 0; cell < self->n_cells; cell++)
    {
      if (spreads)
        self->values[cell] += (n_covering += covers[cell]) * get_cell_length (self, cell);
      self->peak = MAX (self->peak, self->values[cell]);
    }
}

PsHeatMap *
ps_heat_map_new (PsSelection *selection, guint32 function, guint64 period)
{
  PsHeatMap *self = g_atomic_rc_box_new0 (PsHeatMap);
  guint64 end;

  self->selection = ps_selection_ref (selection);
  self->function = function;
  ps_timeline_find_extent (selection->profile, &self->origin, &end);
  self->length = end - self->origin;
  self->period = period > 0 ? period : choose_period (self->length);
  self->period =
      CLAMP (self->period, ps_heat_map_get_least_period (self->length), G_MAXUINT64 / 2 / MAX_ROWS);
  self->n_rows = count_rows (self);
  self->n_columns = (self->length - 1) / self->period + 1;
  self->n_cells = ps_heat_map_find (self, end) + 1;
  self->values = g_new0 (guint64, self->n_cells);

  /* With the time that CPUs were idle, every cell of a whole system would be the same. */
  if (selection->event != PS_NONE &&
      selection->profile->events[selection->event].kind == PS_EVENT_KIND_CPU_TIME)
    add_rows (self, FALSE);
  if (self->peak == 0)
    add_rows (self, TRUE);
  return self;
}

PsHeatMap *
ps_heat_map_ref (PsHeatMap *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
heat_map_clear (gpointer data)
{
  PsHeatMap *self = data;

  g_free (self->values);
  ps_selection_unref (self->selection);
}

void
ps_heat_map_unref (PsHeatMap *self)
{
  g_atomic_rc_box_release_full (self, heat_map_clear);
}

guint8 *
ps_heat_map_mark (const PsHeatMap *self, const PsUnusual *unusual)
{
  guint8 *marks = g_new0 (guint8, self->n_cells);
  guint32 done[PS_MARK_UNUSUAL + 1] = { 0 };

  for (guint32 i = 0; unusual != NULL && i < unusual->n_stretches; i++)
    {
      const PsStretch *stretch = &unusual->stretches[i];
      PsHeatMark mark = stretch->is_preempted ? PS_MARK_PREEMPTED : PS_MARK_UNUSUAL;
      guint32 last = ps_heat_map_find (self, stretch->box.to - 1), *cell = &done[mark];

      for (*cell = MAX (*cell, ps_heat_map_find (self, stretch->box.from)); *cell <= last; ++*cell)
        marks[*cell] = MAX (marks[*cell], mark);
    }

  return marks;
}

guint32
ps_heat_map_find_hottest (const PsHeatMap *self, guint32 cell)
{
  const PsSelection *selection = self->selection;
  const PsSamples *samples = selection->samples;
  guint32 first = ps_samples_find_time (samples, self->origin + ps_heat_map_get_start (self, cell));
  guint32 end =
      ps_samples_find_time (samples, self->origin + ps_heat_map_get_start (self, cell + 1));
  guint32 hottest = PS_NONE, most = 0;
  g_auto (PsIdMap) counts = { 0 };

  for (guint64 row = first; row < end; row += (end - first) / MAX_LOOKED_AT + 1)
    {
      guint32 path = selection->path_map[samples->path[row]], function, count;

      if (!ps_selection_keeps (selection, row) || path == PS_STACK_ROOT)
        continue;

      function = PS_PATH_FUNCTION (selection->paths->nodes[path].item);
      count = ps_id_map_intern (&counts, function, 0) + 1;
      ps_id_map_set (&counts, function, count);
      if (count > most && !ps_function_is_wait (function))
        {
          most = count;
          hottest = function;
        }
    }

  return hottest;
}
