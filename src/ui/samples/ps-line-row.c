#include "ps-line-row.h"

#include "ps-compat.h"

#define INDENT 14

struct _PsLineRow
{
  GtkBox parent_instance;
  GtkWidget *name, *tag, *value;
  GtkWidget *lower, *below, *below_value;
};

G_DEFINE_FINAL_TYPE (PsLineRow, ps_line_row, GTK_TYPE_BOX)

static void
ps_line_row_class_init (PsLineRowClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "linerow");
}

static GtkWidget *
add_label (GtkWidget *box, gboolean at_end)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", at_end ? 1.0 : 0.0, "hexpand", at_end,
                                   "valign", PS_ALIGN_BASELINE, "ellipsize", PANGO_ELLIPSIZE_END,
                                   "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);

  gtk_box_append (GTK_BOX (box), label);
  return label;
}

static void
ps_line_row_init (PsLineRow *self)
{
  GtkWidget *upper = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

  self->lower = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  self->name = add_label (upper, FALSE);
  self->tag = add_label (upper, FALSE);
  self->value = add_label (upper, TRUE);
  self->below = add_label (self->lower, FALSE);
  self->below_value = add_label (self->lower, TRUE);

  gtk_widget_add_css_class (self->tag, "caption");
  gtk_widget_add_css_class (self->lower, "caption");
  gtk_widget_add_css_class (self->below, "dim-label");
  gtk_widget_set_direction (self->below, GTK_TEXT_DIR_LTR);
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_box_append (GTK_BOX (self), upper);
  gtk_box_append (GTK_BOX (self), self->lower);
}

static void
set_style (GtkWidget *widget, const char *style, gboolean on)
{
  if (on)
    gtk_widget_add_css_class (widget, style);
  else
    gtk_widget_remove_css_class (widget, style);
}

static void
shape_label (GtkWidget *label, const char *text, gboolean wrap)
{
  gtk_label_set_wrap (GTK_LABEL (label), wrap);
  gtk_label_set_ellipsize (GTK_LABEL (label), wrap ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
  gtk_widget_set_visible (label, text != NULL);
}

void
ps_line_row_restyle (GtkListItem *item)
{
  const PsLine *line = ps_sample_line_get (gtk_list_item_get_item (item));
  GtkWidget *widget = gtk_list_item_get_child (item);
  PsLineRow *self = PS_LINE_ROW (widget);
  gboolean is_place = line->kind == PS_LINE_PLACE, is_remark = line->kind == PS_LINE_REMARK;
  gboolean is_text = line->kind == PS_LINE_TEXT;

  shape_label (self->name, line->name, is_remark);
  shape_label (self->tag, line->tag, FALSE);
  shape_label (self->value, line->value, is_text);
  shape_label (self->below, line->below, FALSE);
  shape_label (self->below_value, line->below_value, FALSE);
  gtk_label_set_xalign (GTK_LABEL (self->value), is_text ? 0 : 1);
  gtk_widget_set_visible (self->lower, line->below != NULL);
  gtk_widget_set_margin_start (widget, (int) MIN (line->depth, 8) * INDENT);
  gtk_list_item_set_selectable (item, line->kind >= PS_LINE_TEXT);
  gtk_list_item_set_activatable (item, line->kind >= PS_LINE_TEXT);

  set_style (widget, "title", line->kind == PS_LINE_HEADING);
  set_style (widget, "prose", is_remark || is_text);
  set_style (self->name, "heading", line->kind == PS_LINE_HEADING);
  set_style (self->name, "dim-label", is_remark && !line->alarming);
  set_style (self->name, "warning", is_remark && line->alarming);
  set_style (self->tag, "badge", is_place);
  set_style (self->tag, "dim-label", !is_place);
  set_style (self->value, "monospace", !is_place);
  set_style (self->value, "caption", is_place);
  set_style (self->below_value, "dim-label", !line->alarming);
  set_style (self->below_value, "error", line->alarming);
}

static void
bind_text (GtkListItem *item, const char *text, gpointer target, const char *property)
{
  GtkExpression *line = gtk_property_expression_new (GTK_TYPE_LIST_ITEM, NULL, "item");

  gtk_expression_bind (gtk_property_expression_new (PS_TYPE_SAMPLE_LINE, line, text), target,
                       property, item);
}

GtkWidget *
ps_line_row_new (GtkListItem *item)
{
  PsLineRow *self = g_object_new (PS_TYPE_LINE_ROW, NULL);

  bind_text (item, "name", self->name, "label");
  bind_text (item, "tag", self->tag, "label");
  bind_text (item, "value", self->value, "label");
  bind_text (item, "below", self->below, "label");
  bind_text (item, "below-value", self->below_value, "label");
  bind_text (item, "tooltip", self, "tooltip-text");
  return GTK_WIDGET (self);
}
