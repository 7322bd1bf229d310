#include "config.h"

#include "ps-event-view.h"

#include <glib/gi18n.h>

#define MAX_TAGS_WIDTH 36
#define MIN_NAME_WIDTH 22

/* GTK makes the widgets of some 200 rows anew whenever a model's items are replaced, which takes
 * several frames. So the view shows a list of blanks, one for each position, and a search only
 * changes its length and fills the same widgets again. */

typedef struct
{
  PsEventView *list;
  GtkListItem *item;
  GtkCheckButton *check;
  GtkInscription *name, *tags, *brief;
} Row;

struct _PsEventView
{
  AdwBin parent_instance;

  GListModel *model;
  GtkStringList *blanks;
  GtkSingleSelection *selection;
  GtkWidget *view;
  GHashTable *rows; /* the Row that are bound */
  PsEventTicks *ticks;
  gboolean filling;
};

G_DEFINE_FINAL_TYPE (PsEventView, ps_event_view, ADW_TYPE_BIN)

static guint selection_changed_signal;

static void
fill_row (Row *row)
{
  PsEventView *self = row->list;
  g_autoptr (PsEventItem) item =
      g_list_model_get_item (self->model, gtk_list_item_get_position (row->item));
  g_autofree char *name = NULL, *tags = NULL, *summary = NULL;

  if (item == NULL)
    return;

  g_object_get (item, "name", &name, "tags", &tags, "summary", &summary, NULL);
  gtk_inscription_set_text (row->name, name);
  gtk_inscription_set_text (row->tags, tags);
  gtk_inscription_set_nat_chars (row->tags, MIN (g_utf8_strlen (tags, -1) + 1, MAX_TAGS_WIDTH));
  gtk_inscription_set_text (row->brief, summary);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row->check), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                  -1);

  self->filling = TRUE;
  gtk_check_button_set_active (row->check, ps_event_ticks_contain (self->ticks, item));
  self->filling = FALSE;
}

static void
fill_rows (PsEventView *self)
{
  GHashTableIter iter;
  gpointer row;

  g_hash_table_iter_init (&iter, self->rows);
  while (g_hash_table_iter_next (&iter, &row, NULL))
    fill_row (row);
}

static void
toggle (PsEventView *self, guint position)
{
  g_autoptr (PsEventItem) item = g_list_model_get_item (self->model, position);

  if (item != NULL)
    ps_event_ticks_toggle (self->ticks, item);
}

static void
on_check_toggled (Row *row)
{
  if (!row->list->filling)
    toggle (row->list, gtk_list_item_get_position (row->item));
}

static GtkInscription *
new_text (const char *style, gboolean expands)
{
  GtkWidget *text = g_object_new (GTK_TYPE_INSCRIPTION, "hexpand", expands, "text-overflow",
                                  GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);

  if (style != NULL)
    {
      gtk_widget_add_css_class (text, style);
      gtk_widget_add_css_class (text, "dim-label");
    }
  return GTK_INSCRIPTION (text);
}

static void
on_setup (PsEventView *self, GtkListItem *item)
{
  GtkWidget *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 8, "row-spacing", 2, NULL);
  Row *row = g_new0 (Row, 1);

  row->list = self;
  row->item = item;
  row->check =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, "focusable", FALSE, NULL);
  row->name = new_text (NULL, TRUE);
  row->tags = new_text ("caption", FALSE);
  row->brief = new_text ("caption", TRUE);

  gtk_inscription_set_text_overflow (row->name, GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_MIDDLE);

  /* Where a row is short of room, the tags give way before the name does. */
  gtk_inscription_set_min_chars (row->name, MIN_NAME_WIDTH);
  gtk_inscription_set_xalign (row->tags, 1);
  g_signal_connect_swapped (row->check, "toggled", G_CALLBACK (on_check_toggled), row);

  gtk_grid_attach (GTK_GRID (grid), GTK_WIDGET (row->check), 0, 0, 1, 2);
  gtk_grid_attach (GTK_GRID (grid), GTK_WIDGET (row->name), 1, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), GTK_WIDGET (row->tags), 2, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), GTK_WIDGET (row->brief), 1, 1, 2, 1);
  /* Catalogs are in English, and an inscription aligns such text left in any layout. */
  gtk_widget_set_direction (grid, GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (GTK_WIDGET (row->tags), GTK_TEXT_DIR_LTR);
  gtk_list_item_set_child (item, grid);
  g_object_set_data_full (G_OBJECT (item), "row", row, g_free);
}

static void
on_bind (PsEventView *self, GObject *item)
{
  g_hash_table_add (self->rows, g_object_get_data (item, "row"));
  fill_row (g_object_get_data (item, "row"));
}

static void
on_unbind (PsEventView *self, GObject *item)
{
  g_hash_table_remove (self->rows, g_object_get_data (item, "row"));
}

static void
on_selected (PsEventView *self)
{
  g_signal_emit (self, selection_changed_signal, 0);
}

static void
select_position (PsEventView *self, guint position)
{
  gtk_single_selection_set_selected (self->selection, position);
  gtk_widget_activate_action (self->view, "list.scroll-to-item", "u", position);
}

static void
on_items_changed (PsEventView *self)
{
  guint had = g_list_model_get_n_items (G_LIST_MODEL (self->blanks));
  guint has = g_list_model_get_n_items (self->model);
  guint n_new = has - MIN (had, has);
  g_autofree const char **blanks = g_new0 (const char *, n_new + 1);

  for (guint i = 0; i < n_new; i++)
    blanks[i] = "";

  g_signal_handlers_block_by_func (self->selection, on_selected, self);
  if (had > 0)
    select_position (self, 0);
  fill_rows (self);
  gtk_string_list_splice (self->blanks, MIN (had, has), had - MIN (had, has), blanks);
  g_signal_handlers_unblock_by_func (self->selection, on_selected, self);

  on_selected (self);
}

static gboolean
on_key_pressed (PsEventView *self, guint key, guint code, GdkModifierType modifiers)
{
  if (key != GDK_KEY_space || (modifiers & gtk_accelerator_get_default_mod_mask ()) != 0)
    return GDK_EVENT_PROPAGATE;

  ps_event_view_toggle_selected (self);
  return GDK_EVENT_STOP;
}

static void
ps_event_view_dispose (GObject *object)
{
  PsEventView *self = PS_EVENT_VIEW (object);

  /* First the view goes, whose rows refer to the rest. */
  G_OBJECT_CLASS (ps_event_view_parent_class)->dispose (object);
  g_hash_table_remove_all (self->rows);
  g_clear_object (&self->model);
}

static void
ps_event_view_finalize (GObject *object)
{
  PsEventView *self = PS_EVENT_VIEW (object);

  g_hash_table_unref (self->rows);
  g_clear_object (&self->ticks);
  G_OBJECT_CLASS (ps_event_view_parent_class)->finalize (object);
}

static void
ps_event_view_class_init (PsEventViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ps_event_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_event_view_finalize;

  selection_changed_signal = g_signal_new ("selection-changed", G_TYPE_FROM_CLASS (klass),
                                           G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_event_view_init (PsEventView *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->rows = g_hash_table_new (NULL, NULL);
  self->blanks = gtk_string_list_new (NULL);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->blanks));
  self->view = gtk_list_view_new (GTK_SELECTION_MODEL (self->selection), factory);

  g_signal_connect_object (factory, "setup", G_CALLBACK (on_setup), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "bind", G_CALLBACK (on_bind), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (on_unbind), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->selection, "notify::selected", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (toggle), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (self->view, keys);
  gtk_widget_add_css_class (self->view, "event-list");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Events and Metrics"), -1);

  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                   "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
}

void
ps_event_view_set_model (PsEventView *self, GListModel *model, PsEventTicks *ticks)
{
  self->model = g_object_ref (model);
  self->ticks = g_object_ref (ticks);
  g_signal_connect_object (model, "items-changed", G_CALLBACK (on_items_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (ticks, "changed", G_CALLBACK (fill_rows), self, G_CONNECT_SWAPPED);
}

PsEventItem *
ps_event_view_dup_selected (PsEventView *self)
{
  return g_list_model_get_item (self->model, gtk_single_selection_get_selected (self->selection));
}

void
ps_event_view_select (PsEventView *self, guint position)
{
  if (position < g_list_model_get_n_items (self->model))
    select_position (self, position);
}

void
ps_event_view_step (PsEventView *self, int rows)
{
  ps_event_view_select (self, gtk_single_selection_get_selected (self->selection) + rows);
}

void
ps_event_view_toggle_selected (PsEventView *self)
{
  toggle (self, gtk_single_selection_get_selected (self->selection));
}
