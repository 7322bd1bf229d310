/* The critical path, as a line that goes from track to track. It is looked up for each column of
 * pixels, so its cost does not depend on how many segments there are. */

#include "ps-timeline-view-private.h"

#include <math.h>

#include "ps-legend.h"

#define LINE_WIDTH 3
#define MIN_LINKED 4 /* pixels. Links between shorter stays would merge into a wall. */

const PsSegment *
ps_timeline_view_find_segment (PsTimelineView *self, double time)
{
  const PsCriticalPath *path = self->path;
  guint64 stamp = ps_timeline_view_to_stamp (self, time);
  guint32 low = 0, high = path->n_segments;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (path->segments[middle].end <= stamp)
        low = middle + 1;
      else
        high = middle;
    }

  return low < path->n_segments && path->segments[low].start <= stamp ? &path->segments[low] : NULL;
}

guint
ps_timeline_view_get_segment_row (PsTimelineView *self, const PsSegment *segment)
{
  return ps_timeline_view_find_row (self,
                                    ps_timeline_get_task_track (self->timeline, segment->task));
}

/* Neighbouring columns in which the path is at one height. */
typedef struct
{
  int from, to;
  guint row; /* PS_NONE when it is not listed, or there is no path */
  gboolean gap;
} Stay;

/* A row that is scrolled out of sight draws its line to the edge. */
static double
get_middle (PsTimelineView *self, guint row)
{
  double middle = floor (ps_timeline_view_row_to_y (self, row) + self->row_height / 2.0);

  return CLAMP (middle,
                row < self->n_fixed
                    ? 0
                    : self->ruler_height + (int) self->n_fixed * self->row_height - LINE_WIDTH,
                gtk_widget_get_height (GTK_WIDGET (self)) + LINE_WIDTH);
}

static void
draw_stay (PsTimelineView *self, cairo_t *cr, const Palette *palette, Stay before, Stay stay)
{
  GdkRGBA pale = ps_rgba_fade (palette->path, 0.35f);
  guint first, end;
  double y;

  if (stay.gap)
    {
      gdk_cairo_set_source_rgba (cr, &pale);
      ps_swatch_draw (cr, PS_SWATCH_HATCHED, stay.from, 0, stay.to - stay.from,
                      gtk_widget_get_height (GTK_WIDGET (self)));
    }

  if (stay.gap || stay.row == PS_NONE)
    return;

  y = get_middle (self, stay.row);
  ps_timeline_view_get_rows_in_sight (self, &first, &end);
  gdk_cairo_set_source_rgba (cr, &palette->path);
  if (stay.row < self->n_fixed || (stay.row >= first && stay.row < end))
    cairo_rectangle (cr, stay.from, y - floor (LINE_WIDTH / 2.0), stay.to - stay.from, LINE_WIDTH);
  if (!before.gap && before.row != PS_NONE && stay.to - before.from >= 2 * MIN_LINKED)
    cairo_rectangle (cr, stay.from, MIN (y, get_middle (self, before.row)), 1,
                     fabs (y - get_middle (self, before.row)));
  cairo_fill (cr);
}

void
ps_timeline_view_draw_path (PsTimelineView *self, cairo_t *cr, const Palette *palette)
{
  int end = self->label_width + (int) ps_timeline_view_get_chart_width (self);
  Stay before = { .row = PS_NONE }, stay = { self->label_width, self->label_width, PS_NONE };

  cairo_rectangle (cr, 0, self->ruler_height, end, gtk_widget_get_height (GTK_WIDGET (self)));
  cairo_clip (cr);

  for (int x = self->label_width; x < end; x++)
    {
      const PsSegment *segment =
          ps_timeline_view_find_segment (self, ps_timeline_view_x_to_time (self, x + 0.5));
      Stay here = { x, x + 1,
                    segment != NULL ? ps_timeline_view_get_segment_row (self, segment) : PS_NONE,
                    segment != NULL && segment->kind == PS_SEGMENT_GAP };

      if (here.row == stay.row && here.gap == stay.gap)
        stay.to = here.to;
      else
        {
          draw_stay (self, cr, palette, before, stay);
          before = stay;
          stay = here;
        }
    }

  draw_stay (self, cr, palette, before, stay);
}
