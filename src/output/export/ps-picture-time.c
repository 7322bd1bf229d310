/* The stack chart and the heat map as pictures. */

#include "config.h"

#include "ps-picture.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-chart-text.h"
#include "ps-format.h"
#include "ps-time-format.h"
#include "ps-timeline.h"

#define MAX_ROWS 400 /* of a chart, which bounds its shapes to this many for each column */
#define TICK_PIXELS 100
#define ROOMY 4 /* from this size on, a shape spares a pixel to part it from the next */
#define DESCRIBED_WIDTH 3
#define SLIVER_FADE 0.45f
#define UNUSUAL_HEIGHT 3

#define MAP_HEIGHT 500
#define MAP_AXIS_WIDTH 84
#define MOST_COLUMN_WIDTH 240
#define MAX_CAUSES 3

static void
shape_clear (gpointer data)
{
  g_free (((PsPictureShape *) data)->label);
  g_free (((PsPictureShape *) data)->tooltip);
}

static PsPictureShape *
add_rect (PsPicture *self, PsPictureBounds bounds, PsColor color)
{
  g_array_append_vals (self->shapes, &(PsPictureShape){ bounds, color, TRUE }, 1);
  return &g_array_index (self->shapes, PsPictureShape, self->shapes->len - 1);
}

/* Takes @text. @y is the top of its row. */
static void
add_text (PsPicture *self, double x, double y, PsColor color, char *text)
{
  PsPictureShape *shape =
      add_rect (self, (PsPictureBounds){ x, y, self->width - x, PS_PICTURE_ROW }, color);

  shape->is_filled = FALSE;
  shape->label = text;
}

/* Returns where the rest goes. */
static double
add_causes (PsPicture *self, const PsUnusual *unusual)
{
  guint32 n = MIN (unusual->n_causes, MAX_CAUSES);

  for (guint32 cause = 0; cause < n; cause++)
    add_text (self, PS_PICTURE_MARGIN - PS_PICTURE_INSET,
              PS_PICTURE_BODY_Y + cause * PS_PICTURE_ROW, self->foreground,
              ps_unusual_format_cause (unusual, cause));
  return PS_PICTURE_BODY_Y + n * PS_PICTURE_ROW + (n > 0 ? PS_PICTURE_INSET : 0);
}

typedef struct
{
  PsPicture *picture;
  const PsChart *chart;
  guint64 origin;
  PsChartGrid grid;
  double width;
} Plot;

static double
get_x (const Plot *plot, guint64 time)
{
  time = CLAMP (time, plot->grid.from, plot->grid.to);
  return PS_PICTURE_MARGIN + round ((double) (time - plot->grid.from) /
                                    (double) (plot->grid.to - plot->grid.from) * plot->width);
}

static PsPictureBounds
get_bounds (const Plot *plot, const PsChartBox *box, double y, double height)
{
  double from = get_x (plot, box->from), width = get_x (plot, box->to) - from;

  return (PsPictureBounds){ from, y, MAX (width - (width >= ROOMY), 1), height };
}

static void
add_ruler (const Plot *plot, double y)
{
  double left = (double) (plot->grid.from - plot->origin),
         right = (double) (plot->grid.to - plot->origin);
  double step = ps_round_time_step ((right - left) / plot->width * TICK_PIXELS);

  for (guint64 tick = ceil (left / step); (double) tick * step < right; tick++)
    {
      double x = get_x (plot, plot->origin + (guint64) ((double) tick * step));

      add_rect (plot->picture, (PsPictureBounds){ x, y, 1, PS_PICTURE_ROW - 1 },
                plot->picture->dim);
      if (x + TICK_PIXELS < plot->picture->width)
        add_text (plot->picture, x, y, plot->picture->dim,
                  ps_format_time ((double) tick * step, step));
    }
}

static void
add_box (const Plot *plot, const PsChartBox *box, double y)
{
  PsPicture *self = plot->picture;
  PsFlameFrame frame = ps_chart_get_frame (plot->chart, box->call);
  PsColor color = ps_flame_color (frame.kind, frame.name, frame.inlined, self->dark);
  PsPictureShape *shape;

  if (box->to - box->from < plot->grid.step)
    color = ps_color_mix (color, self->background, SLIVER_FADE);

  shape = add_rect (self, get_bounds (plot, box, y, PS_PICTURE_ROW - 1), color);
  if (shape->bounds.width >= DESCRIBED_WIDTH)
    {
      shape->label = g_strdup (frame.name);
      shape->italic = frame.inlined;
      shape->tooltip = ps_chart_format_box (plot->chart, box, plot->origin, FALSE);
    }
}

/* Returns how many rows it took, which is none when it has nothing in the time that is drawn. */
static guint32
add_lane (
    const Plot *plot, const PsLane *lane, const PsUnusual *unusual, double y, gboolean *is_cut)
{
  PsPicture *self = plot->picture;
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (PsChartBox));
  guint32 n_rows = 0;

  ps_chart_list_boxes (plot->chart, lane, plot->grid, boxes);
  if (boxes->len == 0)
    return 0;

  add_rect (self, (PsPictureBounds){ PS_PICTURE_MARGIN, y, plot->width, PS_PICTURE_ROW - 1 },
            ps_color_mix (self->background, self->foreground, 0.07f))
      ->label = ps_chart_format_lane (plot->chart, lane);

  for (const PsStretch *at = unusual->stretches; at < unusual->stretches + unusual->n_stretches;
       at++)
    if (at->box.first >= lane->first && at->box.first < lane->end && at->box.to > plot->grid.from &&
        at->box.from < plot->grid.to)
      add_rect (
          self,
          get_bounds (plot, &at->box, y + PS_PICTURE_ROW - 1 - UNUSUAL_HEIGHT, UNUSUAL_HEIGHT),
          ps_unusual_color (at->is_preempted, self->dark));

  for (guint i = 0; i < boxes->len; i++)
    {
      const PsChartBox *box = &g_array_index (boxes, PsChartBox, i);
      const PsChartCall *call = &plot->chart->calls[box->call];

      n_rows = MAX (n_rows, call->depth + 1);
      if (box->call != 0)
        add_box (plot, box, y + call->depth * PS_PICTURE_ROW);
    }

  *is_cut |= n_rows == plot->grid.end_depth && n_rows < lane->n_rows;
  return n_rows;
}

static gboolean
init_chart (PsPicture *self, const PsExport *export, GError **error)
{
  /* What is unusual is judged against all of the time, as in the window. */
  g_autoptr (PsChart) chart =
      ps_export_new_chart (export, export->selection->spec->time_ranges->len <= 1, error);
  g_autoptr (PsUnusual) unusual = NULL;
  g_autofree char *cost = NULL, *range = NULL;
  Plot plot = { self, chart, .width = self->width - 2 * PS_PICTURE_MARGIN };
  PsTimeRange time = export->options->shown_time;
  gboolean is_cut = FALSE;
  guint32 n_rows = 0, lane = 0;
  guint64 end;

  if (chart == NULL)
    return FALSE;

  if (time.end == 0)
    time = (PsTimeRange){ export->selection->time_start, export->selection->time_end };
  ps_timeline_find_extent (chart->selection->profile, &plot.origin, &end);
  plot.grid.from = CLAMP (time.start, plot.origin, end - 1);
  plot.grid.to = CLAMP (time.end, plot.grid.from + 1, end);
  plot.grid.step = MAX ((double) (plot.grid.to - plot.grid.from) / plot.width, 1);

  unusual = ps_unusual_new (chart, NULL);
  add_ruler (&plot, PS_PICTURE_BODY_Y);
  for (; lane < chart->n_lanes && n_rows < MAX_ROWS; lane++)
    {
      plot.grid.end_depth = MAX_ROWS - n_rows;
      n_rows += add_lane (&plot, &chart->lanes[lane], unusual,
                          PS_PICTURE_BODY_Y + (n_rows + 1) * PS_PICTURE_ROW, &is_cut);
    }

  ps_picture_set_body_height (self, (int) (n_rows + 1) * PS_PICTURE_ROW);
  self->n_keys = ps_chart_list_keys (chart, self->dark, self->keys);
  self->n_keys += ps_unusual_list_keys (unusual, self->dark, self->keys + self->n_keys);

  cost = ps_export_describe (chart->selection);
  range = ps_format_time_range ((double) (plot.grid.from - plot.origin),
                                (double) (plot.grid.to - plot.origin));
  self->subtitle = g_strjoin (
      " · ", cost, range,
      is_cut || lane < chart->n_lanes ? _ ("Further rows are left out; filter by thread") : NULL,
      NULL);
  return TRUE;
}

static void
add_map_axes (PsPicture *self,
              const PsHeatMap *map,
              guint32 first,
              guint32 end,
              double column_width,
              double y)
{
  double period = (double) map->period,
         step = ps_round_time_step (period / MAP_HEIGHT * 2 * PS_PICTURE_ROW);
  guint32 every = ps_round_time_step (TICK_PIXELS / column_width);

  for (guint tick = 0; tick * step < period - step / 2; tick++)
    add_text (self, PS_PICTURE_MARGIN - PS_PICTURE_INSET,
              y + PS_PICTURE_ROW - PS_PICTURE_INSET + round (tick * step / period * MAP_HEIGHT),
              self->dim, ps_format_offset (tick * step, step));

  for (guint32 column = (first + every - 1) / every * every; column < end; column += every)
    if ((column - first) * column_width + MAP_AXIS_WIDTH + TICK_PIXELS < self->width)
      add_text (self, MAP_AXIS_WIDTH - PS_PICTURE_INSET + round ((column - first) * column_width),
                y, self->dim, ps_format_time (column * period, every * period));
}

/* Where several columns share a pixel, it has the most telling of their cells. */
static guint32
choose_cell (const PsHeatMap *map, const guint8 *marks, guint32 cell, guint32 n_columns)
{
  for (guint32 other = cell; n_columns-- > 1 && (other += map->n_rows) < map->n_cells;)
    if (marks[other] != marks[cell] ? marks[other] > marks[cell]
                                    : map->values[other] > map->values[cell])
      cell = other;
  return cell;
}

static gboolean
init_heat_map (PsPicture *self, const PsExport *export, GError **error)
{
  const PsSelection *selection = export->selection;
  g_autoptr (PsUnusual) unusual = ps_unusual_new_with_waits (export->selection, NULL, error);
  g_autoptr (PsHeatMap) map = ps_export_new_heat_map (export);
  g_autofree guint8 *marks = ps_heat_map_mark (map, unusual);
  g_autofree char *cost = ps_export_describe (selection),
                  *period = ps_format_duration (map->period);
  g_autofree char *columns = g_strdup_printf (_ ("Each column is %s"), period);
  g_autofree char *only = NULL;
  guint32 first = ps_heat_map_find (map, selection->time_start) / map->n_rows;
  guint32 end = ps_heat_map_find (map, selection->time_end) / map->n_rows + 1;
  double room = self->width - MAP_AXIS_WIDTH - PS_PICTURE_MARGIN, y;
  double column_width = MIN (room / (end - first), MOST_COLUMN_WIDTH),
         row_height = (double) MAP_HEIGHT / map->n_rows;
  guint32 stride = ceil (1 / column_width);

  if (unusual == NULL)
    return FALSE;

  y = add_causes (self, unusual);
  add_map_axes (self, map, first, end, column_width, y);
  y += PS_PICTURE_ROW;

  for (guint32 column = first; column < end; column += stride)
    for (guint32 row = 0; row < map->n_rows && column * map->n_rows + row < map->n_cells; row++)
      {
        guint32 cell =
            choose_cell (map, marks, column * map->n_rows + row, MIN (stride, end - column));
        double left = round ((column - first) * column_width);
        double width = round ((column + stride - first) * column_width) - left;
        PsPictureBounds bounds = { MAP_AXIS_WIDTH + left, y + row * row_height,
                                   width - (column_width >= ROOMY), row_height - 1 };
        PsPictureShape *shape =
            add_rect (self, bounds, ps_heat_map_get_color (map, marks, cell, self->dark));

        if (column_width >= ROOMY || marks[cell] != PS_MARK_NONE)
          shape->tooltip = ps_heat_map_format_cell (map, unusual, cell);
      }

  ps_picture_set_body_height (self, (int) y + MAP_HEIGHT - PS_PICTURE_BODY_Y);
  self->labels = ps_heat_map_list_keys (map, unusual, self->dark, self->keys);
  self->n_keys = g_strv_length (self->labels);
  if (map->function != PS_NONE)
    only = g_strdup_printf (_ ("Only %s"), selection->profile->functions[map->function].name);
  self->subtitle = g_strjoin (" · ", cost, columns, only, NULL);
  return TRUE;
}

gboolean
ps_picture_init_time (PsPicture *self, const PsExport *export, GError **error)
{
  *self = (PsPicture){ g_array_new (FALSE, FALSE, sizeof (PsPictureShape)),
                       .title = g_strdup (export->title) };
  g_array_set_clear_func (self->shapes, shape_clear);
  ps_picture_init_page (self, export->options);

  return export->options->view == PS_VIEW_STACK_CHART ? init_chart (self, export, error)
                                                      : init_heat_map (self, export, error);
}
