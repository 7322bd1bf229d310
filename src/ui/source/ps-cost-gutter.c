#include "config.h"

#include "ps-cost-gutter.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdlib.h>

#include "ps-annotation-writer.h"
#include "ps-code-label.h"
#include "ps-compat.h"
#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-legend.h"
#include "ps-sort.h"
#include "ps-worker.h"

#define CELL_PADDING 6
#define FAINT_FILL 0.02 /* of the heaviest row */

struct _PsCostGutter
{
  GtkSourceGutterRenderer parent_instance;

  PsAnnotation *annotation;
  GArray *costs;
  double heaviest; /* the total that fills a bar */
  PangoLayout *layout;
  int column_width;
  gboolean hides_branches;
};

G_DEFINE_FINAL_TYPE (PsCostGutter, ps_cost_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static int
compare_rows (const void *a, const void *b)
{
  return PS_COMPARE (((const PsRowCost *) a)->row, ((const PsRowCost *) b)->row);
}

static const PsRowCost *
find_row (PsCostGutter *self, guint32 row)
{
  PsRowCost key = { .row = row };

  if (self->costs == NULL || self->costs->len == 0)
    return NULL;
  return bsearch (&key, self->costs->data, self->costs->len, sizeof key, compare_rows);
}

static void
update_width (PsCostGutter *self)
{
  g_autofree char *widest = ps_format_share (1);
  guint n_columns =
      self->annotation != NULL && self->annotation->has_branches && !self->hides_branches ? 4 : 2;
  int width;

  g_clear_object (&self->layout);
  self->layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), widest);
  pango_layout_get_pixel_size (self->layout, &width, NULL);
  self->column_width = width + 2 * CELL_PADDING;
  gtk_widget_set_size_request (GTK_WIDGET (self), self->column_width * (int) n_columns, -1);
  g_signal_emit_by_name (self, "resized");
}

void
ps_cost_gutter_show_branches (PsCostGutter *self, gboolean show)
{
  self->hides_branches = !show;
  update_width (self);
}

void
ps_cost_gutter_set_costs (PsCostGutter *self, PsAnnotation *annotation, GArray *costs)
{
  ps_clear_later (&self->annotation, ps_annotation_unref);
  g_clear_pointer (&self->costs, g_array_unref);
  self->annotation = annotation != NULL ? ps_annotation_ref (annotation) : NULL;
  self->costs = costs;

  self->heaviest = 1;
  for (guint i = 0; annotation != NULL && costs != NULL && i < costs->len; i++)
    self->heaviest =
        MAX (self->heaviest, (double) ps_selection_value (
                                 annotation->selection, g_array_index (costs, PsRowCost, i).total));

  update_width (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

const GArray *
ps_cost_gutter_get_costs (PsCostGutter *self)
{
  return self->costs;
}

int
ps_cost_gutter_get_column_width (PsCostGutter *self)
{
  return self->column_width;
}

char *
ps_cost_gutter_describe (PsCostGutter *self, guint32 row)
{
  const PsRowCost *cost = find_row (self, row);
  const PsSelection *selection = cost != NULL ? self->annotation->selection : NULL;
  g_autofree char *total = NULL, *total_share = NULL, *own = NULL, *own_share = NULL;
  g_autofree char *samples = NULL, *branches = NULL;
  GString *text;

  if (cost == NULL)
    return NULL;

  total = ps_format_cost (selection, cost->total);
  total_share = ps_format_share (ps_selection_share (selection, cost->total));
  own = ps_format_cost (selection, cost->self);
  own_share = ps_format_share (ps_selection_share (selection, cost->self));
  samples = ps_format_value (cost->total.samples, PS_UNIT_SAMPLES);
  branches = ps_format_branch_counts (cost->branches);

  text = g_string_new (NULL);
  g_string_printf (text, _ ("Total %s (%s), self %s (%s)"), total_share, total, own_share, own);
  if (selection->unit != PS_UNIT_SAMPLES && ps_cost_has_samples (selection))
    g_string_append_printf (text, " · %s", samples);
  if (*branches != '\0')
    g_string_append_printf (text, " · %s", branches);
  return g_string_free (text, FALSE);
}

/* Takes @text. The bar is @fill of the cell long, and stronger the longer it is. */
static void
draw_cell (PsCostGutter *self,
           GtkSnapshot *snapshot,
           guint column,
           int y,
           int height,
           char *text,
           double fill,
           PsFlameKind kind)
{
  float right = (float) (self->column_width * (int) (column + 1));
  float length = ceil (MIN (fill, 1) * (self->column_width - 2));
  GdkRGBA color = ps_color_to_rgba (ps_flame_color (kind, NULL, FALSE, ps_style_is_dark ()));
  int text_width, text_height;

  /* Light text has to stay legible on a bar in the dark. */
  color.alpha = (0.55f + 0.45f * (float) MIN (fill, 1)) * (ps_style_is_dark () ? 0.55f : 1);
  if (length > 1)
    {
      GskRoundedRect bar;

      gsk_rounded_rect_init_from_rect (
          &bar, &GRAPHENE_RECT_INIT (right - 1 - length, y + 1, length, height - 2),
          MIN (3, length / 2));
      gtk_snapshot_push_rounded_clip (snapshot, &bar);
      gtk_snapshot_append_color (snapshot, &color, &bar.bounds);
      gtk_snapshot_pop (snapshot);
    }

  /* The gutter's own colour is the faint one of line numbers. */
  gdk_rgba_parse (&color, ps_style_is_dark () ? "#f6f5f4" : "#2e2e2e");
  if (kind == PS_FLAME_OWN && fill < FAINT_FILL)
    color.alpha = 0.6f;
  pango_layout_set_text (self->layout, text, -1);
  pango_layout_get_pixel_size (self->layout, &text_width, &text_height);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot,
                          &GRAPHENE_POINT_INIT (right - CELL_PADDING - text_width,
                                                y + floor ((height - text_height) / 2.0)));
  gtk_snapshot_append_layout (snapshot, self->layout, &color);
  gtk_snapshot_restore (snapshot);
  g_free (text);
}

static void
ps_cost_gutter_snapshot_line (GtkSourceGutterRenderer *renderer,
                              GtkSnapshot *snapshot,
                              GtkSourceGutterLines *lines,
                              guint row)
{
  PsCostGutter *self = PS_COST_GUTTER (renderer);
  const PsRowCost *cost = find_row (self, row);
  const PsSelection *selection;
  int y, height;

  if (cost == NULL)
    return;

  selection = self->annotation->selection;
  ps_gutter_lines_get_cell (lines, row, &y, &height);

  for (guint column = 0; column < 2; column++)
    {
      PsCost part = column == 0 ? cost->total : cost->self;

      if (part.samples > 0)
        draw_cell (self, snapshot, column, y, height,
                   ps_format_share (ps_selection_share (selection, part)),
                   (double) ps_selection_value (selection, part) / self->heaviest, PS_FLAME_OWN);
    }

  if (self->hides_branches)
    return;

  if (cost->branches.taken > 0)
    draw_cell (self, snapshot, 2, y, height, ps_format_count (cost->branches.taken), 0,
               PS_FLAME_LIBRARY);
  if (cost->branches.mispredicted > 0)
    draw_cell (self, snapshot, 3, y, height, ps_format_count (cost->branches.mispredicted),
               (double) cost->branches.mispredicted / (double) cost->branches.taken,
               PS_FLAME_PREEMPTED);
}

static gboolean
ps_cost_gutter_query_tooltip (
    GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  GtkTextView *view =
      GTK_TEXT_VIEW (gtk_source_gutter_renderer_get_view (GTK_SOURCE_GUTTER_RENDERER (widget)));
  g_autofree char *text = NULL;
  GtkTextIter iter;

  gtk_text_view_window_to_buffer_coords (view, GTK_TEXT_WINDOW_LEFT, x, y, NULL, &y);
  gtk_text_view_get_line_at_y (view, &iter, y, NULL);
  text = ps_cost_gutter_describe (PS_COST_GUTTER (widget), gtk_text_iter_get_line (&iter));
  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
ps_cost_gutter_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  GTK_WIDGET_CLASS (ps_cost_gutter_parent_class)->css_changed (widget, change);
  update_width (PS_COST_GUTTER (widget));
}

static void
ps_cost_gutter_finalize (GObject *object)
{
  PsCostGutter *self = PS_COST_GUTTER (object);

  ps_clear_later (&self->annotation, ps_annotation_unref);
  g_clear_pointer (&self->costs, g_array_unref);
  g_clear_object (&self->layout);

  G_OBJECT_CLASS (ps_cost_gutter_parent_class)->finalize (object);
}

static void
ps_cost_gutter_class_init (PsCostGutterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_cost_gutter_finalize;
  GTK_WIDGET_CLASS (klass)->css_changed = ps_cost_gutter_css_changed;
  GTK_WIDGET_CLASS (klass)->query_tooltip = ps_cost_gutter_query_tooltip;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (klass)->snapshot_line = ps_cost_gutter_snapshot_line;

  g_signal_new ("resized", PS_TYPE_COST_GUTTER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
}

static void
ps_cost_gutter_init (PsCostGutter *self)
{
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  ps_widget_draw_as_code (GTK_WIDGET (self));
}
