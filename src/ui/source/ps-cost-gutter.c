#include "ps-cost-gutter.h"

#include "ps-code-label.h"
#include "ps-compat.h"
#include "ps-cost-bar.h"
#include "ps-format.h"
#include "ps-legend.h"
#include "ps-worker.h"

#define CELL_PADDING 6
#define FAINT_FILL 0.02 /* of the heaviest row */
#define CODE_CHARS 32   /* that columns leave to the code, as far as they can */

struct _PsCostGutter
{
  GtkSourceGutterRenderer parent_instance;

  PsCodeText *text;
  PangoLayout *layout;
  int room;
  int widths[PS_N_MEASURES];
  int number_width;
};

G_DEFINE_FINAL_TYPE (PsCostGutter, ps_cost_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static int
measure_text (PsCostGutter *self, const char *text)
{
  int width;

  pango_layout_set_text (self->layout, text, -1);
  pango_layout_get_pixel_size (self->layout, &width, NULL);
  return width;
}

static int
measure_numbers (PsCostGutter *self)
{
  const PsCodeText *text = self->text;
  g_autofree char *last = NULL;

  if (text == NULL || text->source == NULL || text->source->n_lines == 0 || text->rows->len == 0)
    return 0;

  last = g_strdup_printf ("%u", ps_code_text_get_row (text, text->rows->len - 1).index);
  return measure_text (self, last) + 2 * CELL_PADDING;
}

static void
update_width (PsCostGutter *self)
{
  /* For lines, then for instructions, whose Self is their Total unless they call. */
  static const PsMeasure orders[][PS_N_MEASURES] = {
    { PS_MEASURE_TOTAL, PS_MEASURE_SELF, PS_MEASURE_TAKEN, PS_MEASURE_RUNS, PS_MEASURE_MISSED,
      PS_MEASURE_CYCLES },
    { PS_MEASURE_TOTAL, PS_MEASURE_TAKEN, PS_MEASURE_RUNS, PS_MEASURE_MISSED, PS_MEASURE_CYCLES,
      PS_MEASURE_SELF },
  };
  g_autofree char *widest = ps_format_share (1);
  const PsCodeText *text = self->text;
  const PsMeasure *by_need = orders[text != NULL && text->jumps != NULL];
  int column, spare, width;

  g_clear_object (&self->layout);
  self->layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);
  column = measure_text (self, widest) + 2 * CELL_PADDING;
  spare = self->room - CODE_CHARS * measure_text (self, "0");
  width = self->number_width = measure_numbers (self);

  for (guint i = 0; i < PS_N_MEASURES; i++)
    {
      gboolean applies =
          text != NULL ? ps_measure_applies (by_need[i], text->annotation, text->jumps == NULL)
                       : by_need[i] <= PS_MEASURE_SELF;

      self->widths[by_need[i]] = applies && (i == 0 || width + column <= spare) ? column : 0;
      width += self->widths[by_need[i]];
    }

  gtk_widget_set_size_request (GTK_WIDGET (self), width, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "resized");
}

void
ps_cost_gutter_set_text (PsCostGutter *self, PsCodeText *text)
{
  ps_clear_later (&self->text, ps_code_text_unref);
  self->text = text != NULL ? ps_code_text_ref (text) : NULL;
  update_width (self);
}

void
ps_cost_gutter_set_room (PsCostGutter *self, int room)
{
  self->room = room;
  update_width (self);
}

int
ps_cost_gutter_get_column_width (PsCostGutter *self, PsMeasure measure)
{
  return self->widths[measure];
}

static void
draw_text (
    PsCostGutter *self, GtkSnapshot *snapshot, const char *text, int right, int y, GdkRGBA color)
{
  int width = measure_text (self, text);

  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (right - CELL_PADDING - width, y));
  gtk_snapshot_append_layout (snapshot, self->layout, &color);
  gtk_snapshot_restore (snapshot);
}

/* From 0 to 1; negative for a figure that has no bar. A loop's would dwarf those of its lines. */
static double
get_fill (PsCostGutter *self, PsCodeRow row, PsMeasure measure)
{
  const PsCodeText *text = self->text;
  PsRowFigures figures = ps_code_row_get_figures (row, text->annotation, text->file);

  if (measure == PS_MEASURE_MISSED)
    return figures.mispredicted;
  if (measure > PS_MEASURE_SELF || row.kind == PS_CODE_ROW_LOOP)
    return -1;
  return (double) ps_selection_value (text->annotation->selection,
                                      measure == PS_MEASURE_SELF ? figures.self : figures.total) /
         (double) MAX (text->heaviest, 1);
}

static void
ps_cost_gutter_snapshot_line (GtkSourceGutterRenderer *renderer,
                              GtkSnapshot *snapshot,
                              GtkSourceGutterLines *lines,
                              guint index)
{
  PsCostGutter *self = PS_COST_GUTTER (renderer);
  PsCodeRow row = ps_code_text_get_row (self->text, index);
  int x = 0, y, height;
  GdkRGBA color;

  if (row.kind == PS_CODE_ROW_BLANK)
    return;

  ps_gutter_lines_get_cell (lines, index, &y, &height);
  for (PsMeasure i = 0; i < PS_N_MEASURES; x += self->widths[i++])
    {
      g_autofree char *figure =
          self->widths[i] > 0 ? ps_format_measure (i, row, self->text->annotation, self->text->file)
                              : NULL;
      double fill = figure != NULL ? get_fill (self, row, i) : -1;

      /* The gutter's own colour is the faint one of line numbers. */
      gdk_rgba_parse (&color, ps_style_is_dark () ? "#f6f5f4" : "#2e2e2e");
      if (row.kind == PS_CODE_ROW_LOOP)
        ps_widget_get_accent (GTK_WIDGET (self), &color);
      else if (fill >= 0 && fill < FAINT_FILL)
        color.alpha = 0.65f;

      if (figure != NULL)
        draw_text (self, snapshot, figure, x + self->widths[i], y + 1, color);
      if (fill >= FAINT_FILL)
        ps_draw_cost_bar (GTK_WIDGET (self), snapshot, x + CELL_PADDING,
                          y + height - PS_COST_BAR_HEIGHT, self->widths[i] - 2 * CELL_PADDING, fill,
                          i == PS_MEASURE_MISSED ? PS_TINT_WORSE : PS_TINT_ACCENT);
    }

  if (self->number_width > 0 && row.kind == PS_CODE_ROW_LINE)
    {
      g_autofree char *number = g_strdup_printf ("%u", row.index);

      ps_widget_get_color (GTK_WIDGET (self), &color);
      draw_text (self, snapshot, number, x + self->number_width, y + 1, color);
    }
}

static gboolean
ps_cost_gutter_query_tooltip (
    GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  const PsCodeText *text = PS_COST_GUTTER (widget)->text;
  GtkTextView *view =
      GTK_TEXT_VIEW (gtk_source_gutter_renderer_get_view (GTK_SOURCE_GUTTER_RENDERER (widget)));
  g_autofree char *figures = NULL;
  GtkTextIter iter;
  int top, height;

  /* Beyond the text, this gives its nearest line. */
  gtk_text_view_window_to_buffer_coords (view, GTK_TEXT_WINDOW_LEFT, x, y, NULL, &y);
  gtk_text_view_get_line_at_y (view, &iter, y, NULL);
  gtk_text_view_get_line_yrange (view, &iter, &top, &height);
  if (text == NULL || y < top || y >= top + height)
    return FALSE;

  figures = ps_format_figures (ps_code_text_get_row (text, gtk_text_iter_get_line (&iter)),
                               text->annotation, text->file);
  gtk_tooltip_set_text (tooltip, figures);
  return figures != NULL;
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

  ps_clear_later (&self->text, ps_code_text_unref);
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
