#include "ps-top-list.h"

#include "ps-table-cell-private.h"
#include "ps-window.h"

typedef struct
{
  guint32 id;
  PsTableCell *name;
  GtkWidget *row, *bar, *value;
} Row;

struct _PsTopList
{
  GtkBox parent_instance;

  GtkWidget *title, *list;
  GArray *rows;
};

G_DEFINE_FINAL_TYPE (PsTopList, ps_top_list, GTK_TYPE_BOX)

static guint32
id_of (PsTopList *self, GtkListBoxRow *row)
{
  return g_array_index (self->rows, Row, gtk_list_box_row_get_index (row)).id;
}

static void
on_row_activated (PsTopList *self, GtkListBoxRow *row)
{
  g_signal_emit_by_name (self, "activated", id_of (self, row));
}

static void
on_secondary_click (PsTopList *self, int n_press, double x, double y)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_y (GTK_LIST_BOX (self->list), y);
  graphene_point_t point;

  if (row != NULL &&
      gtk_widget_compute_point (self->list, GTK_WIDGET (self), &GRAPHENE_POINT_INIT (x, y), &point))
    ps_function_menu_popup (GTK_WIDGET (self), id_of (self, row), NULL, point.x, point.y);
}

static gboolean
on_menu_key (GtkWidget *list, GVariant *arguments, gpointer data)
{
  GtkWidget *row = gtk_widget_get_focus_child (list);
  graphene_rect_t box;

  if (!GTK_IS_LIST_BOX_ROW (row) || !gtk_widget_compute_bounds (row, data, &box))
    return FALSE;
  ps_function_menu_popup (data, id_of (data, GTK_LIST_BOX_ROW (row)), NULL, box.size.width / 2,
                          box.origin.y + box.size.height);
  return TRUE;
}

static void
ps_top_list_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  PsTopList *self = PS_TOP_LIST (object);

  gtk_label_set_text (GTK_LABEL (self->title), g_value_get_string (value));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  g_value_get_string (value), -1);
}

static void
ps_top_list_finalize (GObject *object)
{
  g_array_unref (PS_TOP_LIST (object)->rows);

  G_OBJECT_CLASS (ps_top_list_parent_class)->finalize (object);
}

static void
ps_top_list_class_init (PsTopListClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = ps_top_list_set_property;
  object_class->finalize = ps_top_list_finalize;

  g_object_class_install_property (
      object_class, 1,
      g_param_spec_string ("title", NULL, NULL, "", G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS));
  g_signal_new ("activated", PS_TYPE_TOP_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_UINT);
}

static void
ps_top_list_init (PsTopList *self)
{
  self->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  self->title = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL);
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 9, "valign",
                GTK_ALIGN_START, NULL);
  gtk_widget_add_css_class (self->title, "heading");
  gtk_widget_add_css_class (self->list, "boxed-list");
  gtk_widget_add_css_class (self->list, "top-list");
  gtk_box_append (GTK_BOX (self), self->title);
  gtk_box_append (GTK_BOX (self), self->list);
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (on_row_activated), self);
}

void
ps_top_list_offer_function_menu (PsTopList *self)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();
  GtkEventController *click =
      g_object_new (GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, NULL);

  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("Menu|<Shift>F10"),
                        gtk_callback_action_new (on_menu_key, self, NULL)));
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_secondary_click), self);
  gtk_widget_add_controller (self->list, keys);
  gtk_widget_add_controller (self->list, click);
}

static void
add_row (PsTopList *self)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  Row row = {
    .row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, NULL),
    .name = ps_table_cell_new (0, PS_COLUMN_FUNCTION),
    .bar = g_object_new (GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, "accessible-role",
                         GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL),
    .value = g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "width-chars", 7, NULL),
  };

  gtk_widget_set_hexpand (GTK_WIDGET (row.name), TRUE);
  ps_table_cell_place (row.name, TRUE, 0);
  gtk_widget_add_css_class (row.value, "numeric");
  gtk_box_append (box, GTK_WIDGET (row.name));
  gtk_box_append (box, row.bar);
  gtk_box_append (box, row.value);
  gtk_box_append (box,
                  g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic", "opacity", 0.55,
                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_list_box_append (GTK_LIST_BOX (self->list), row.row);
  g_array_append_val (self->rows, row);
}

void
ps_top_list_set_row (
    PsTopList *self, guint index, guint32 id, PsCell *name, const char *value, double share)
{
  g_autofree char *text = ps_cell_to_text (name);
  g_autofree char *label = g_strjoin (", ", text, value, NULL);
  Row *row;

  if (index == self->rows->len)
    add_row (self);

  row = &g_array_index (self->rows, Row, index);
  row->id = id;
  ps_table_cell_take (row->name, name);
  gtk_label_set_text (GTK_LABEL (row->value), value);
  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (row->bar), CLAMP (share, 0, 1));
  gtk_widget_set_visible (row->bar, share >= 0);
  gtk_widget_set_tooltip_text (row->row, name->tooltip);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row->row), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

void
ps_top_list_set_length (PsTopList *self, guint length)
{
  while (self->rows->len > length)
    {
      gtk_list_box_remove (GTK_LIST_BOX (self->list),
                           g_array_index (self->rows, Row, self->rows->len - 1).row);
      g_array_set_size (self->rows, self->rows->len - 1);
    }
  gtk_widget_set_visible (GTK_WIDGET (self), length > 0);
}
