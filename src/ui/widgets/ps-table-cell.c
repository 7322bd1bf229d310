#include "config.h"

#include "ps-table-cell-private.h"

#include "ps-code-label.h"
#include "ps-compat.h"
#include "ps-cost-bar.h"
#include "ps-format.h"

#include <glib/gi18n.h>
#include <math.h>

#define EXPANDER_WIDTH 18
#define MAX_CHARS 400 /* more than any column holds, and quick to lay out */

G_DEFINE_FINAL_TYPE (PsTableCell, ps_table_cell, GTK_TYPE_WIDGET)

/* Positions are counted from the side where reading starts. */
static float
place (PsTableCell *self, float x, float width)
{
  GtkWidget *widget = GTK_WIDGET (self);

  return gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL
             ? gtk_widget_get_width (widget) - x - width
             : x;
}

static GdkRGBA
faded (GdkRGBA color, float alpha)
{
  color.alpha *= alpha;
  return color;
}

static int
layout_width (PangoLayout *layout)
{
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  return width;
}

static void
draw_layout (PsTableCell *self, GtkSnapshot *snapshot, PangoLayout *layout, int x, GdkRGBA color)
{
  PangoRectangle box;
  int y;

  pango_layout_get_pixel_extents (layout, NULL, &box);
  y = (gtk_widget_get_height (GTK_WIDGET (self)) - box.height) / 2;

  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (place (self, x, box.width) - box.x, y));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

static void
draw_box (PsTableCell *self, GtkSnapshot *snapshot, float x, float width, int inset, GdkRGBA color)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self)) - 2 * inset;
  GskRoundedRect box;

  gsk_rounded_rect_init_from_rect (
      &box, &GRAPHENE_RECT_INIT (place (self, x, width), inset, width, height), MIN (4, width / 2));
  gtk_snapshot_push_rounded_clip (snapshot, &box);
  gtk_snapshot_append_color (snapshot, &color, &box.bounds);
  gtk_snapshot_pop (snapshot);
}

static void
draw_expander (PsTableCell *self, GtkSnapshot *snapshot, int x, GdkRGBA color)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (GtkIconPaintable) icon = gtk_icon_theme_lookup_icon (
      gtk_icon_theme_get_for_display (gtk_widget_get_display (widget)),
      self->content.expanded ? "pan-down-symbolic" : "pan-end-symbolic", NULL, 16,
      gtk_widget_get_scale_factor (widget), gtk_widget_get_direction (widget), 0);
  GdkRGBA colors[] = { color, color, color, color };
  int y = (gtk_widget_get_height (widget) - 16) / 2;

  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (place (self, x, 16), y));
  gtk_symbolic_paintable_snapshot_symbolic (GTK_SYMBOLIC_PAINTABLE (icon), snapshot, 16, 16, colors,
                                            G_N_ELEMENTS (colors));
  gtk_snapshot_restore (snapshot);
}

static PangoLayout *
fit_text (PsTableCell *self, int room)
{
  gboolean is_name = self->column.type == PS_VALUE_FUNCTION || self->column.type == PS_VALUE_TREE;
  const char *whole = self->content.text;
  glong length = g_utf8_strlen (whole, -1), chars = MIN (length, MAX_CHARS);
  PangoLayout *layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);

  pango_layout_set_single_paragraph_mode (layout, TRUE);

  /* Characters differ in width, so the first guess at how many fit may be too high. */
  for (int attempt = 0; attempt < (is_name ? 4 : 1); attempt++)
    {
      g_autofree char *text = is_name && chars < length ? ps_format_short_name (whole, chars)
                                                        : g_utf8_substring (whole, 0, chars);
      int width;

      pango_layout_set_text (layout, text, -1);
      width = layout_width (layout);
      self->cut = chars < length || width > room;
      if (width <= room)
        return layout;
      chars = MAX (g_utf8_strlen (text, -1) * room / width, 4);
    }

  pango_layout_set_width (layout, room * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  return layout;
}

static PangoLayout *
new_tag (PsTableCell *self)
{
  /* Translators: a small mark after the name of a function that was compiled into its caller */
  const char *word = self->content.inlined ? _ ("inlined") : _ ("inferred");
  PangoLayout *layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), word);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_scale_new (0.8));
  pango_layout_set_attributes (layout, attributes);
  return layout;
}

static void
ps_table_cell_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PsTableCell *self = PS_TABLE_CELL (widget);
  const PsValue *content = &self->content;
  int start = PS_CELL_PADDING, end = gtk_widget_get_width (widget) - PS_CELL_PADDING;
  g_autoptr (PangoLayout) layout = NULL;
  g_autoptr (PangoLayout) tag = NULL;
  gboolean contrast;
  GdkRGBA color;

  if (!self->in_sight || content->text == NULL)
    return;

  /* Text without letters, such as “−3.9” or “<0.1 %”, would take the layout's direction. */
  pango_context_set_base_dir (gtk_widget_get_pango_context (widget), PANGO_DIRECTION_LTR);
  contrast = adw_style_manager_get_high_contrast (adw_style_manager_get_default ());
  ps_widget_get_color (widget, &color);

  if (self->column.flags & PS_COLUMN_BAR)
    ps_draw_cost_bar (widget, snapshot, start,
                      gtk_widget_get_height (widget) - PS_COST_BAR_HEIGHT - 2, end - start,
                      content->bar, content->tint);
  else if (self->column.type == PS_VALUE_TREE)
    {
      start += self->indent - 4;
      if (content->expandable)
        draw_expander (self, snapshot, start, faded (color, contrast ? 1 : 0.7));
      start += EXPANDER_WIDTH;
    }

  if (content->inlined || content->inferred)
    {
      int room;

      tag = new_tag (self);
      room = end - start - layout_width (tag) - 16;
      layout = fit_text (self, MAX (room, 1));

      /* The tag gives way before the name becomes too short to know. */
      if (self->cut && room < 3 * layout_width (tag))
        g_clear_object (&tag);
    }

  if (tag == NULL)
    {
      g_clear_object (&layout);
      layout = fit_text (self, MAX (end - start, 1));
    }
  if (ps_column_is_numeric (&self->column))
    start = end - layout_width (layout);
  draw_layout (self, snapshot, layout, start,
               content->dim && !contrast ? faded (color, 0.6) : color);

  if (tag != NULL)
    {
      start += layout_width (layout) + 6;
      draw_box (self, snapshot, start, layout_width (tag) + 10, 5, faded (color, 0.1));
      draw_layout (self, snapshot, tag, start + 5, faded (color, contrast ? 1 : 0.8));
    }
  else if (content->detail != NULL)
    {
      start += layout_width (layout) + 9;
      pango_layout_set_width (layout, -1);
      pango_layout_set_text (layout, content->detail, -1);
      if (start + layout_width (layout) <= end)
        draw_layout (self, snapshot, layout, start, faded (color, contrast ? 1 : 0.6));
    }
}

static void
ps_table_cell_finalize (GObject *object)
{
  ps_value_clear (&PS_TABLE_CELL (object)->content);
  g_clear_object (&PS_TABLE_CELL (object)->row);

  G_OBJECT_CLASS (ps_table_cell_parent_class)->finalize (object);
}

static void
ps_table_cell_class_init (PsTableCellClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_table_cell_finalize;
  widget_class->snapshot = ps_table_cell_snapshot;
  gtk_widget_class_set_css_name (widget_class, "tablecell");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void
ps_table_cell_init (PsTableCell *self)
{
}

PsTableCell *
ps_table_cell_new (const PsColumn *column)
{
  PsTableCell *self = g_object_new (PS_TYPE_TABLE_CELL, NULL);

  self->column = *column;
  if (ps_column_is_numeric (column))
    gtk_widget_add_css_class (GTK_WIDGET (self), "numeric");
  else if (column->type == PS_VALUE_CODE || column->type == PS_VALUE_ADDRESS)
    {
      gtk_widget_add_css_class (GTK_WIDGET (self), "monospace");
      pango_context_set_language (gtk_widget_get_pango_context (GTK_WIDGET (self)),
                                  pango_language_from_string (PS_CODE_LANGUAGE));
    }
  return self;
}

void
ps_table_cell_bind (PsTableCell *self, PsTableRow *row)
{
  g_set_object (&self->row, row);
  self->position = ps_table_row_get_position (row);
  self->in_sight = FALSE;
  ps_table_cell_refresh (self);
}

void
ps_table_cell_refresh (PsTableCell *self)
{
  const PsValue *content = &self->content;
  PsValue old = self->content;
  gboolean renamed, toggled;

  ps_table_row_get_value (self->row, self->column.id, PS_PURPOSE_SCREEN, &self->content);
  renamed = g_strcmp0 (old.text, content->text) != 0 || old.inlined != content->inlined ||
            old.inferred != content->inferred;
  toggled = old.expandable != content->expandable || old.expanded != content->expanded;

  if (renamed)
    {
      g_autofree char *label = ps_value_dup_label (content);

      gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                      -1);
    }

  if (toggled && content->expandable)
    gtk_accessible_update_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_EXPANDED,
                                 (int) content->expanded, -1);
  else if (toggled)
    gtk_accessible_reset_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_EXPANDED);

  if (self->in_sight && (renamed || toggled || old.bar != content->bar || old.dim != content->dim ||
                         g_strcmp0 (old.detail, content->detail) != 0 || old.tint != content->tint))
    gtk_widget_queue_draw (GTK_WIDGET (self));
  ps_value_clear (&old);
}

void
ps_table_cell_place (PsTableCell *self, gboolean in_sight, int indent)
{
  if (in_sight && (!self->in_sight || indent != self->indent))
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->in_sight = in_sight;
  self->indent = indent;
}

gboolean
ps_table_cell_is_on_expander (PsTableCell *self, double x)
{
  return self->column.type == PS_VALUE_TREE && self->content.expandable &&
         fabsf (place (self, x, 0) - (self->indent + PS_CELL_PADDING + 3)) <= 12;
}
