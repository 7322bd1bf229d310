#include "ps-line-row.h"

#include "ps-compat.h"

#include "ps-format.h"

#define INDENT 14
#define MAX_NAME_CHARS 56
#define SHORT_VALUE_CHARS 18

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
set_text (GtkWidget *label, const char *text, gboolean wrap)
{
  gtk_label_set_text (GTK_LABEL (label), text != NULL ? text : "");
  gtk_label_set_wrap (GTK_LABEL (label), wrap);
  gtk_label_set_ellipsize (GTK_LABEL (label), wrap ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
  gtk_widget_set_visible (label, text != NULL);
}

void
ps_line_row_set_line (PsLineRow *self, const PsLine *line)
{
  GtkWidget *widget = GTK_WIDGET (self);
  gboolean is_place = line->kind == PS_LINE_PLACE, is_remark = line->kind == PS_LINE_REMARK;
  gboolean is_text = line->kind == PS_LINE_TEXT;
  gboolean may_be_cut = line->kind == PS_LINE_VALUE && line->value != NULL &&
                        strlen (line->value) > SHORT_VALUE_CHARS;
  g_autofree char *short_name = is_place ? ps_format_short_name (line->name, MAX_NAME_CHARS) : NULL;

  set_text (self->name, is_place ? short_name : line->name, is_remark);
  set_text (self->tag, line->tag, FALSE);
  set_text (self->value, line->value, is_text);
  set_text (self->below, line->below, FALSE);
  set_text (self->below_value, line->below_value, FALSE);
  gtk_label_set_xalign (GTK_LABEL (self->value), is_text ? 0 : 1);
  gtk_widget_set_visible (self->lower, line->below != NULL);
  gtk_widget_set_margin_start (widget, (int) MIN (line->depth, 8) * INDENT);
  gtk_widget_set_tooltip_text (widget, may_be_cut ? line->value : line->tooltip);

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
