#include "ps-top-list.h"

#include "ps-page-host.h"
#include "ps-properties.h"
#include "ps-top-row.h"

struct _PsTopList
{
  GtkBox parent_instance;

  GtkWidget *title, *list;
  GListModel *model;
};

G_DEFINE_FINAL_TYPE (PsTopList, ps_top_list, GTK_TYPE_BOX)

static void
on_row_activated (PsTopList *self, PsTopRow *row)
{
  g_autoptr (PsSummaryRow) item = g_object_ref (ps_top_row_get_item (row));

  g_signal_emit_by_name (self, "activated", item);
}

static gboolean
show_menu (PsTopList *self, gpointer row, double x, double y)
{
  PsSummaryRow *item = ps_top_row_get_item (row);

  if (ps_summary_row_get_subject (item) != PS_SUBJECT_FUNCTION)
    return FALSE;

  ps_function_menu_popup (GTK_WIDGET (self), ps_summary_row_get_id (item), NULL, x, y);
  return TRUE;
}

static void
on_secondary_click (PsTopList *self, int n_press, double x, double y)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_y (GTK_LIST_BOX (self->list), y);
  graphene_point_t point;

  if (row != NULL &&
      gtk_widget_compute_point (self->list, GTK_WIDGET (self), &GRAPHENE_POINT_INIT (x, y), &point))
    show_menu (self, row, point.x, point.y);
}

static gboolean
on_menu_key (GtkWidget *list, GVariant *arguments, gpointer data)
{
  GtkWidget *row = gtk_widget_get_focus_child (list);
  graphene_rect_t box;

  if (!GTK_IS_LIST_BOX_ROW (row) || !gtk_widget_compute_bounds (row, data, &box))
    return FALSE;
  return show_menu (data, row, box.size.width / 2, box.origin.y + box.size.height);
}

static const char *
get_title (PsTopList *self)
{
  return gtk_label_get_text (GTK_LABEL (self->title));
}

static void
set_title (PsTopList *self, const char *title)
{
  gtk_label_set_text (GTK_LABEL (self->title), title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  -1);
  ps_notify_changes (self);
}

static GListModel *
get_model (PsTopList *self)
{
  return self->model;
}

/* The rows stay and get new items, so that the focus survives a change of the query. */
void
ps_top_list_set_model (PsTopList *self, GListModel *model)
{
  GtkListBox *list = GTK_LIST_BOX (self->list);
  int n = model != NULL ? (int) g_list_model_get_n_items (model) : 0;
  GtkListBoxRow *row;

  g_set_object (&self->model, model);
  for (int i = 0; i < n; i++)
    {
      g_autoptr (PsSummaryRow) item = g_list_model_get_item (model, i);

      row = gtk_list_box_get_row_at_index (list, i);
      if (row != NULL)
        ps_top_row_set_item (PS_TOP_ROW (row), item);
      else
        gtk_list_box_append (list, g_object_new (PS_TYPE_TOP_ROW, "item", item, NULL));
    }

  while ((row = gtk_list_box_get_row_at_index (list, n)) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (row));
  gtk_widget_set_visible (GTK_WIDGET (self), n > 0);
  ps_notify_changes (self);
}

static void
ps_top_list_finalize (GObject *object)
{
  g_clear_object (&PS_TOP_LIST (object)->model);

  G_OBJECT_CLASS (ps_top_list_parent_class)->finalize (object);
}

static void
ps_top_list_class_init (PsTopListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_top_list_finalize;

  PS_INSTALL_PROPERTIES (klass, { "title", G_TYPE_STRING, get_title, set_title },
                         { "model", G_TYPE_LIST_MODEL, get_model, ps_top_list_set_model });
  g_signal_new ("activated", PS_TYPE_TOP_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, PS_TYPE_SUMMARY_ROW);
}

static void
ps_top_list_init (PsTopList *self)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();
  GtkEventController *click =
      g_object_new (GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, NULL);

  self->title = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL);
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 9, "valign",
                GTK_ALIGN_START, "visible", FALSE, NULL);
  gtk_widget_add_css_class (self->title, "heading");
  gtk_widget_add_css_class (self->list, "boxed-list");
  gtk_widget_add_css_class (self->list, "top-list");
  gtk_box_append (GTK_BOX (self), self->title);
  gtk_box_append (GTK_BOX (self), self->list);
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (on_row_activated), self);

  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("Menu|<Shift>F10"),
                        gtk_callback_action_new (on_menu_key, self, NULL)));
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_secondary_click), self);
  gtk_widget_add_controller (self->list, keys);
  gtk_widget_add_controller (self->list, click);
}
