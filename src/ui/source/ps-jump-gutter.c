#include "ps-jump-gutter.h"

#include "ps-compat.h"
#include "ps-legend.h"
#include "ps-worker.h"

#define LANE_WIDTH 7
#define MARGIN 5
#define STUB 6  /* from the first lane to the text */
#define ARROW 4 /* the length of a head */
#define SHADED_DEPTHS 3

struct _PsJumpGutter
{
  GtkSourceGutterRenderer parent_instance;

  PsCodeText *text;
  guint32 row;
};

G_DEFINE_FINAL_TYPE (PsJumpGutter, ps_jump_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

void
ps_jump_gutter_set_text (PsJumpGutter *self, PsCodeText *text)
{
  guint n_lanes = text != NULL && text->jumps != NULL ? text->jumps->n_lanes : 0;

  ps_clear_later (&self->text, ps_code_text_unref);
  self->text = n_lanes > 0 ? ps_code_text_ref (text) : NULL;
  gtk_widget_set_size_request (GTK_WIDGET (self),
                               n_lanes > 0 ? MARGIN + (int) n_lanes * LANE_WIDTH + STUB : 0, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
ps_jump_gutter_set_row (PsJumpGutter *self, guint32 row)
{
  self->row = row;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
fill (GtkSnapshot *snapshot, const GdkRGBA *color, int x, int y, int width, int height)
{
  gtk_snapshot_append_color (snapshot, color, &GRAPHENE_RECT_INIT (x, y, width, height));
}

static gboolean
is_at_cursor (PsJumpGutter *self, const PsJumpLine *line)
{
  PsCodeRow row = ps_code_text_get_row (self->text, self->row);

  return row.kind == PS_CODE_ROW_INSTRUCTION &&
         (line->target == row.index || line == ps_jumps_get_line (self->text->jumps, row.index));
}

/* Opaque, so that lines do not darken where they meet. */
static GdkRGBA
choose_color (PsJumpGutter *self, const PsJumpLine *line)
{
  gboolean dark = ps_style_is_dark ();
  GdkRGBA color;

  if (is_at_cursor (self, line))
    gdk_rgba_parse (&color, dark ? "#ffa348" : "#c64600");
  else if (line->repeats)
    ps_widget_get_accent (GTK_WIDGET (self), &color);
  else
    gdk_rgba_parse (&color, dark ? "#9a9996" : "#77767b");
  return color;
}

static void
draw_cell (PsJumpGutter *self, GtkSnapshot *snapshot, PsCodeRow row, guint lane, int y, int height)
{
  PsJumpCell cell = ps_jumps_get_cell (self->text->jumps, row, lane);
  int right = gtk_widget_get_width (GTK_WIDGET (self));
  int x = right - STUB - (int) (lane + 1) * LANE_WIDTH, middle = y + height / 2 - 1, stroke;
  GdkRGBA color;

  if (cell.line == NULL)
    return;

  color = choose_color (self, cell.line);
  stroke = cell.line->repeats || is_at_cursor (self, cell.line) ? 2 : 1;
  if (cell.up)
    fill (snapshot, &color, x, y, stroke, middle - y + stroke);
  if (cell.down)
    fill (snapshot, &color, x, middle, stroke, y + height - middle);
  if (cell.joins)
    fill (snapshot, &color, x, middle, right - x, stroke);

  for (int i = 1; cell.joins && cell.line->target == row.index && i < ARROW; i++)
    fill (snapshot, &color, right - 1 - i, middle - i, 1, 2 * i + stroke);
}

static void
ps_jump_gutter_snapshot_line (GtkSourceGutterRenderer *renderer,
                              GtkSnapshot *snapshot,
                              GtkSourceGutterLines *lines,
                              guint index)
{
  PsJumpGutter *self = PS_JUMP_GUTTER (renderer);
  PsCodeRow row = ps_code_text_get_row (self->text, index);
  const PsInstruction *instruction = ps_code_text_get_instruction (self->text, index);
  guint32 loop = row.kind == PS_CODE_ROW_LOOP ? row.detail
                 : instruction != NULL        ? instruction->loop
                                              : 0;
  GdkRGBA shade;
  int y, height;

  if (row.kind == PS_CODE_ROW_BLANK)
    return;

  ps_gutter_lines_get_cell (lines, index, &y, &height);
  if (loop != 0)
    {
      ps_widget_get_accent (GTK_WIDGET (self), &shade);
      shade.alpha =
          0.1f * MIN (ps_loops_get (self->text->annotation->loops, loop)->depth, SHADED_DEPTHS);
      fill (snapshot, &shade, 0, y, gtk_widget_get_width (GTK_WIDGET (self)), height);
    }

  for (guint lane = self->text->jumps->n_lanes; lane-- > 0;)
    draw_cell (self, snapshot, row, lane, y, height);
}

static void
ps_jump_gutter_finalize (GObject *object)
{
  ps_clear_later (&PS_JUMP_GUTTER (object)->text, ps_code_text_unref);

  G_OBJECT_CLASS (ps_jump_gutter_parent_class)->finalize (object);
}

static void
ps_jump_gutter_class_init (PsJumpGutterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_jump_gutter_finalize;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (klass)->snapshot_line = ps_jump_gutter_snapshot_line;
}

static void
ps_jump_gutter_init (PsJumpGutter *self)
{
}
