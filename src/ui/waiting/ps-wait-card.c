#include "config.h"

#include "ps-wait-card.h"

#include "ps-properties.h"
#include "ps-source-link.h"

struct _PsWaitCard
{
  GtkBox parent_instance;

  GtkLabel *title, *text;
  GtkListBox *list;
  PsWaitSide side;
};

G_DEFINE_FINAL_TYPE (PsWaitCard, ps_wait_card, GTK_TYPE_BOX)

static void
add_frame (PsWaitCard *self, const PsWaitFrame *frame)
{
  g_autofree char *label = g_strjoin (", ", frame->name, frame->place, NULL);
  g_autofree char *tooltip = g_strjoin ("\n", frame->signature, frame->place, NULL);
  GtkWidget *box, *row, *where;

  box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  where = g_object_new (GTK_TYPE_LABEL, "label", frame->place, "xalign", 1.0, "hexpand", TRUE,
                        "ellipsize", PANGO_ELLIPSIZE_START, "max-width-chars", 8, NULL);
  gtk_widget_add_css_class (where, "dim-label");
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", frame->name, "ellipsize",
                                               PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append (GTK_BOX (box), where);
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic", "opacity", 0.55,
                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));

  row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "tooltip-text", tooltip, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  gtk_list_box_append (self->list, row);
}

void
ps_wait_card_show (PsWaitCard *self,
                   const PsProfile *profile,
                   const PsWaitPlace *place,
                   PsWaitSideKind kind)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  ps_wait_side_clear (&self->side);
  ps_wait_side_init (&self->side, profile, place, kind);
  for (guint i = 0; i < self->side.n_frames; i++)
    add_frame (self, &self->side.frames[i]);

  gtk_label_set_text (self->text, self->side.text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->text), self->side.text);
  gtk_widget_set_visible (GTK_WIDGET (self->list), self->side.n_frames > 0);
  gtk_widget_set_visible (GTK_WIDGET (self), self->side.text != NULL);
}

void
ps_wait_card_open (PsWaitCard *self, guint index)
{
  if (index < self->side.n_frames)
    ps_window_show_source (ps_window_for_widget (GTK_WIDGET (self)), self->side.frames[index].frame,
                           self->side.event);
}

static void
on_row_activated (PsWaitCard *self, GtkListBoxRow *row)
{
  ps_wait_card_open (self, gtk_list_box_row_get_index (row));
}

static const char *
get_title (PsWaitCard *self)
{
  return gtk_label_get_text (self->title);
}

static void
set_title (PsWaitCard *self, const char *title)
{
  gtk_label_set_text (self->title, title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  -1);
  ps_notify_changes (self);
}

static void
ps_wait_card_finalize (GObject *object)
{
  ps_wait_side_clear (&PS_WAIT_CARD (object)->side);

  G_OBJECT_CLASS (ps_wait_card_parent_class)->finalize (object);
}

static void
ps_wait_card_class_init (PsWaitCardClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_wait_card_finalize;

  PS_INSTALL_PROPERTIES (klass, { "title", G_TYPE_STRING, get_title, set_title });
}

static void
ps_wait_card_init (PsWaitCard *self)
{
  GtkBox *box = GTK_BOX (self);

  self->title = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL);
  self->text =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  self->list =
      g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "margin-top", 3, NULL);

  gtk_widget_add_css_class (GTK_WIDGET (self->title), "heading");
  gtk_widget_add_css_class (GTK_WIDGET (self->text), "dim-label");
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "boxed-list");
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "wait-stack");
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (on_row_activated), self);

  gtk_box_append (box, GTK_WIDGET (self->title));
  gtk_box_append (box, GTK_WIDGET (self->text));
  gtk_box_append (box, GTK_WIDGET (self->list));
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 3, NULL);
}
