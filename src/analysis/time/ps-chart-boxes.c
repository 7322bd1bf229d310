/* Reading a chart. */

#include "ps-chart-private.h"

guint64
ps_chart_get_end (const PsChart *self, guint32 piece)
{
  return self->ends != NULL ? self->ends[piece] : self->selection->samples->time[self->rows[piece]];
}

guint64
ps_chart_get_start (const PsChart *self, guint32 piece)
{
  guint64 end = ps_chart_get_end (self, piece);
  guint64 start = end - MIN (ps_chart_get_length (self, self->rows[piece]), end);

  return self->keys[piece] & PS_KEY_AFTER_GAP ? start
                                              : MAX (start, ps_chart_get_end (self, piece - 1));
}

guint32
ps_chart_get_call (const PsChart *self, guint32 piece)
{
  return self->piece_calls != NULL ? self->piece_calls[piece]
                                   : self->keys[piece] & ~PS_KEY_AFTER_GAP;
}

const PsLane *
ps_chart_get_lane (const PsChart *self, guint32 piece)
{
  guint32 low = 0;

  for (guint32 high = self->n_lanes - 1; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (self->lanes[middle].end <= piece)
        low = middle + 1;
      else
        high = middle;
    }

  return &self->lanes[low];
}

/* In steps that double, since the answer is often near @low. */
static guint32
find_time (const PsChart *self, guint32 low, guint32 end, guint64 time)
{
  guint32 high = low;

  for (guint64 step = 1; high < end && ps_chart_get_end (self, high) <= time; step *= 2)
    {
      low = high + 1;
      high += MIN (step, end - high);
    }

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (ps_chart_get_end (self, middle) <= time)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

guint32
ps_chart_find_time (const PsChart *self, const PsLane *lane, guint64 time)
{
  return find_time (self, lane->first, lane->end, time);
}

guint32
ps_chart_find_row (const PsChart *self, guint32 row)
{
  for (const PsLane *lane = self->lanes; lane < self->lanes + self->n_lanes; lane++)
    for (guint32 low = lane->first, high = lane->end; low < high;)
      {
        guint32 middle = low + (high - low) / 2;

        if (self->rows[middle] == row)
          return middle;
        if (self->rows[middle] < row)
          low = middle + 1;
        else
          high = middle;
      }

  return PS_NONE;
}

/* How many pieces, from @edge on or back from it, are known to go on in @call: none, one, or a
 * whole block. */
static guint32
skip_pieces (const PsChart *self, guint32 call, guint32 edge, gboolean forward)
{
  guint32 end = self->calls[call].end, room = forward ? self->n_pieces - edge : edge;
  guint32 first = forward ? edge : edge - 1, n = 1;

  if (room == 0 || self->keys[first] < call || self->keys[first] >= end)
    return 0;

  for (guint level = 0; level < PS_CHART_LEVELS; level++)
    {
      guint32 size = n * PS_BLOCK;
      const PsKeyRange *range;

      if ((edge & (size - 1)) != 0 || size > room)
        break;
      range = &self->levels[level][first / size];
      if (range->least < call || range->most >= end)
        break;
      n = size;
    }

  return n;
}

/* @box is known to lie in @call, and grows to all of it. */
static PsChartBox
grow_box (const PsChart *self, PsChartBox box, guint32 call)
{
  guint32 n, edge = box.first + 1;

  while ((n = skip_pieces (self, call, box.end, TRUE)) > 0)
    box.end += n;
  while ((n = skip_pieces (self, call, edge, FALSE)) > 0)
    edge -= n;

  /* The piece that stopped that is in the box if it only fails to go on from the one before. */
  box.first =
      ps_chart_get_call (self, edge - 1) - call < self->calls[call].end - call ? edge - 1 : edge;
  box.call = call;
  box.from = ps_chart_get_start (self, box.first);
  box.to = ps_chart_get_end (self, box.end - 1);
  return box;
}

PsChartBox
ps_chart_get_box (const PsChart *self, guint32 piece, guint32 depth)
{
  guint32 call = ps_chart_get_call (self, piece);

  while (self->calls[call].depth > depth)
    call = self->calls[call].parent;
  return grow_box (self, (PsChartBox){ call, piece, piece + 1 }, call);
}

static guint64
sum_periods_before (const PsChart *self, guint32 piece)
{
  guint64 sum = self->period_sums[piece / PS_BLOCK];

  for (guint32 i = piece - piece % PS_BLOCK; i < piece; i++)
    sum += self->selection->periods[self->rows[i]];
  return sum;
}

PsCost
ps_chart_get_cost (const PsChart *self, const PsChartBox *box)
{
  return (PsCost){ box->end - box->first,
                   sum_periods_before (self, box->end) - sum_periods_before (self, box->first) };
}

void
ps_chart_list_new_boxes (const PsChart *self,
                         guint32 piece,
                         guint32 first_depth,
                         guint32 end_depth,
                         guint32 *ends,
                         GArray *boxes)
{
  guint32 call = ps_chart_get_call (self, piece), first = boxes->len;
  PsChartBox box = { call, piece, piece + 1 };

  for (; call != PS_NONE && self->calls[call].depth >= first_depth; call = self->calls[call].parent)
    {
      guint32 depth = self->calls[call].depth;

      if (depth >= end_depth)
        continue;
      if (ends[depth - first_depth] > piece)
        break;

      box = grow_box (self, box, call);
      ends[depth - first_depth] = box.end;
      g_array_append_val (boxes, box);
    }

  for (guint32 low = first, high = boxes->len; low + 1 < high; low++, high--)
    {
      box = g_array_index (boxes, PsChartBox, low);
      g_array_index (boxes, PsChartBox, low) = g_array_index (boxes, PsChartBox, high - 1);
      g_array_index (boxes, PsChartBox, high - 1) = box;
    }
}

void
ps_chart_list_boxes (const PsChart *self, const PsLane *lane, PsChartGrid grid, GArray *boxes)
{
  g_autofree guint32 *ends = NULL;
  guint32 piece = lane->first;

  grid.end_depth = MIN (grid.end_depth, lane->n_rows);
  if (grid.first_depth >= grid.end_depth)
    return;

  ends = g_new0 (guint32, grid.end_depth - grid.first_depth);
  for (guint64 time = grid.from - grid.from % grid.step;
       (piece = find_time (self, piece, lane->end, time)) < lane->end &&
       ps_chart_get_start (self, piece) < grid.to;)
    {
      /* On to the first column that starts at the piece's end or later. */
      guint64 last = ps_chart_get_end (self, piece) - 1;

      ps_chart_list_new_boxes (self, piece, grid.first_depth, grid.end_depth, ends, boxes);
      time = last - last % grid.step;
      if (time >= grid.to || grid.to - time <= grid.step)
        break;
      time += grid.step;
    }
}

gboolean
ps_chart_find_function (const PsChart *self,
                        const guint8 *functions,
                        gboolean next,
                        PsChartBox *box)
{
  g_autofree guint32 *outermost = g_new0 (guint32, self->n_calls);
  guint32 n = self->n_pieces, piece = box->first;

  for (guint32 i = 1; i < self->n_calls; i++)
    if ((outermost[i] = outermost[self->calls[i].parent]) == 0 &&
        functions[self->calls[i].function])
      outermost[i] = i;

  /* From a box that is no match itself, those within it come next. */
  if (next && outermost[box->call] != 0)
    piece = box->end;

  for (guint32 i = 0; i < n; i++)
    {
      guint32 at = (next ? (guint64) piece + i : (guint64) piece + n - 1 - i) % n;
      guint32 call = outermost[ps_chart_get_call (self, at)];

      if (call != 0)
        {
          *box = ps_chart_get_box (self, at, self->calls[call].depth);
          return TRUE;
        }
    }

  return FALSE;
}
