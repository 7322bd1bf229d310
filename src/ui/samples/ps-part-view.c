#include "ps-part-view.h"

#include "ps-compat.h"
#include "ps-feature.h"
#include "ps-hex-panel.h"
#include "ps-line-row.h"

/* GtkListView makes up to 200 rows at once, which would take several frames. */
#define ROWS_PER_STEP 30
#define ROWS_ALIVE 210
#define BRIEF_CHARS 40
#define BRIEF_HEIGHT 38
#define LIST_HEIGHT 100

struct _PsPartView
{
  AdwBin parent_instance;

  GtkWidget *paned, *list;
  PsHexPanel *hex;
  GMenuModel *menu;

  PsSample *sample;
  gboolean stale, syncing, brief;

  PsSamplePart *part;
  GtkSliceListModel *shown; /* the lines so far */
  GtkSingleSelection *selection;
  guint grow_source;
};

G_DEFINE_FINAL_TYPE (PsPartView, ps_part_view, ADW_TYPE_BIN)

static guint
count_lines (PsPartView *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->part));
}

static const PsLine *
get_line (PsPartView *self, guint position)
{
  return position < count_lines (self)
             ? &g_array_index (ps_sample_part_get (self->part)->lines, PsLine, position)
             : NULL;
}

static gboolean
grow (gpointer data)
{
  PsPartView *self = data;
  guint n = gtk_slice_list_model_get_size (self->shown);

  n = MIN (n < ROWS_ALIVE ? n + ROWS_PER_STEP : G_MAXUINT, count_lines (self));
  gtk_slice_list_model_set_size (self->shown, n);
  if (n < count_lines (self))
    return G_SOURCE_CONTINUE;

  self->grow_source = 0;
  return G_SOURCE_REMOVE;
}

static void
on_line_selected (PsPartView *self)
{
  const PsLine *line = get_line (self, gtk_single_selection_get_selected (self->selection));

  if (!self->syncing && line != NULL)
    ps_hex_view_select (ps_hex_panel_get_view (self->hex), line->offset, line->size, FALSE);
}

static void
on_bytes_selected (PsPartView *self, gboolean by_user, PsHexView *view)
{
  gsize start, length = ps_hex_view_get_selection (view, &start);
  GtkPaned *paned = GTK_PANED (self->paned);
  guint position;

  /* The readings of a selection make the lower side taller, which must not move the lines. */
  if (length > 0 && !self->stale && gtk_paned_get_position (paned) > 0)
    gtk_paned_set_position (paned, gtk_paned_get_position (paned));

  if (!by_user || ps_sample_part_get (self->part) == NULL)
    return;

  position = ps_part_find_bytes (ps_sample_part_get (self->part), start, length);
  self->syncing = TRUE;
  if (position != PS_NONE && position >= gtk_slice_list_model_get_size (self->shown))
    gtk_slice_list_model_set_size (self->shown, position + 1);
  gtk_single_selection_set_selected (self->selection, position);
  if (position != PS_NONE)
    gtk_widget_activate_action (self->list, "list.scroll-to-item", "u", position);
  self->syncing = FALSE;
}

/* A sentence or a short string leaves the rest of the height to the bytes. */
static gboolean
is_brief (PsPartView *self)
{
  const PsLine *first = get_line (self, 0);

  return count_lines (self) == 1 && (first->value == NULL || strlen (first->value) <= BRIEF_CHARS);
}

static void
refresh (PsPartView *self)
{
  GBytes *bytes;

  ps_sample_part_set_sample (self->part, self->sample);
  bytes = self->sample != NULL ? ps_sample_part_get (self->part)->bytes : NULL;
  g_clear_handle_id (&self->grow_source, g_source_remove);
  ps_hex_panel_set_bytes (self->hex, bytes, ps_sample_part_is_big_endian (self->part));
  gtk_widget_set_visible (GTK_WIDGET (self->hex), bytes != NULL);
  if (self->brief != is_brief (self))
    gtk_paned_set_position (GTK_PANED (self->paned), -1);
  self->brief = is_brief (self);
  gtk_paned_set_resize_start_child (GTK_PANED (self->paned), !self->brief);
  gtk_scrolled_window_set_min_content_height (
      GTK_SCROLLED_WINDOW (gtk_widget_get_parent (self->list)),
      self->brief ? BRIEF_HEIGHT : LIST_HEIGHT);

  if (grow (self))
    self->grow_source = g_idle_add (grow, self);
  on_line_selected (self);
  self->stale = FALSE;
}

static void
show_menu (PsPartView *self, GtkWidget *over, double x, double y)
{
  const PsLine *line = get_line (self, gtk_single_selection_get_selected (self->selection));

  if (line != NULL && line->function != PS_NONE)
    ps_function_menu_popup (over, line->function, self->menu, x, y);
  else
    ps_popup_menu (over, self->menu, x, y);
}

static void
on_secondary_pressed (GtkGesture *gesture, int n_presses, double x, double y, GtkListItem *item)
{
  GtkWidget *row = gtk_list_item_get_child (item);
  PsPartView *self = PS_PART_VIEW (gtk_widget_get_ancestor (row, PS_TYPE_PART_VIEW));
  graphene_point_t point;

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_single_selection_set_selected (self->selection, gtk_list_item_get_position (item));
  if (gtk_widget_compute_point (row, GTK_WIDGET (self), &GRAPHENE_POINT_INIT (x, y), &point))
    show_menu (self, GTK_WIDGET (self), point.x, point.y);
}

static void
on_setup (PsPartView *self, GtkListItem *item)
{
  GtkWidget *row = ps_line_row_new (item);
  GtkGesture *secondary = gtk_gesture_click_new ();

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (secondary), GDK_BUTTON_SECONDARY);
  g_signal_connect_object (secondary, "pressed", G_CALLBACK (on_secondary_pressed), item, 0);
  gtk_widget_add_controller (row, GTK_EVENT_CONTROLLER (secondary));
  gtk_list_item_set_child (item, row);
}

static void
on_bind (PsPartView *self, GtkListItem *item)
{
  g_signal_connect_object (gtk_list_item_get_item (item), "changed",
                           G_CALLBACK (ps_line_row_restyle), item, G_CONNECT_SWAPPED);
  ps_line_row_restyle (item);
}

static void
on_unbind (PsPartView *self, GtkListItem *item)
{
  g_signal_handlers_disconnect_by_func (gtk_list_item_get_item (item), ps_line_row_restyle, item);
}

static void
on_activated (PsPartView *self, guint position)
{
  const PsLine *line = get_line (self, position);
  PsWindow *window = ps_window_for_widget (GTK_WIDGET (self));

  if (line != NULL && line->size > 0)
    gtk_widget_grab_focus (GTK_WIDGET (ps_hex_panel_get_view (self->hex)));
  else if (line != NULL && line->function != PS_NONE && window != NULL)
    {
      ps_session_select_function (ps_window_get_session (window), line->function);
      ps_window_show_page (window,
                           ps_window_get_page (window, "source") != NULL ? "source" : "functions");
    }
}

static void
copy (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsPartView *self = PS_PART_VIEW (widget);
  guint selected = gtk_single_selection_get_selected (self->selection);
  gboolean all = g_str_equal (action, "part.copy-all") || get_line (self, selected) == NULL;
  g_autofree char *text = NULL;

  if (ps_sample_part_get (self->part) == NULL)
    return;

  text = ps_part_to_text (ps_sample_part_get (self->part), all ? 0 : selected,
                          all ? count_lines (self) : 1);
  ps_copy_text (widget, text);
}

static void
open_menu (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsPartView *self = PS_PART_VIEW (widget);
  GtkWidget *row = gtk_widget_get_focus_child (self->list);
  graphene_rect_t bounds;

  if (row != NULL && gtk_widget_compute_bounds (row, widget, &bounds))
    show_menu (self, widget, bounds.origin.x + 24, bounds.origin.y + bounds.size.height);
}

static void
ps_part_view_map (GtkWidget *widget)
{
  if (PS_PART_VIEW (widget)->stale)
    refresh (PS_PART_VIEW (widget));

  GTK_WIDGET_CLASS (ps_part_view_parent_class)->map (widget);
}

static void
ps_part_view_dispose (GObject *object)
{
  PsPartView *self = PS_PART_VIEW (object);

  g_clear_handle_id (&self->grow_source, g_source_remove);

  G_OBJECT_CLASS (ps_part_view_parent_class)->dispose (object);
}

static void
ps_part_view_finalize (GObject *object)
{
  PsPartView *self = PS_PART_VIEW (object);

  g_object_unref (self->selection);
  g_object_unref (self->part);
  g_clear_object (&self->sample);

  G_OBJECT_CLASS (ps_part_view_parent_class)->finalize (object);
}

static void
ps_part_view_class_init (PsPartViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_part_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_part_view_finalize;
  widget_class->map = ps_part_view_map;

  g_type_ensure (PS_TYPE_HEX_PANEL);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/samples/ps-part-view.ui");
  gtk_widget_class_bind_template_child (widget_class, PsPartView, paned);
  gtk_widget_class_bind_template_child (widget_class, PsPartView, list);
  gtk_widget_class_bind_template_child (widget_class, PsPartView, hex);
  gtk_widget_class_bind_template_child (widget_class, PsPartView, menu);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);

  gtk_widget_class_install_action (widget_class, "part.copy", NULL, copy);
  gtk_widget_class_install_action (widget_class, "part.copy-all", NULL, copy);
  gtk_widget_class_install_action (widget_class, "part.menu", NULL, open_menu);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "part.copy",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F10, GDK_SHIFT_MASK, "part.menu",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Menu, 0, "part.menu", NULL);
}

static void
ps_part_view_init (PsPartView *self)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  self->shown = gtk_slice_list_model_new (NULL, 0, 0);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->shown));
  gtk_single_selection_set_autoselect (self->selection, FALSE);
  gtk_single_selection_set_can_unselect (self->selection, TRUE);

  g_signal_connect_object (factory, "setup", G_CALLBACK (on_setup), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "bind", G_CALLBACK (on_bind), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (on_unbind), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->selection, "notify::selected", G_CALLBACK (on_line_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (ps_hex_panel_get_view (self->hex), "selection-changed",
                           G_CALLBACK (on_bytes_selected), self, G_CONNECT_SWAPPED);
  gtk_list_view_set_factory (GTK_LIST_VIEW (self->list), factory);
  gtk_list_view_set_model (GTK_LIST_VIEW (self->list), GTK_SELECTION_MODEL (self->selection));
}

GtkWidget *
ps_part_view_new (PsPartKind kind, const char *title, const char *bytes_title)
{
  PsPartView *self = g_object_new (PS_TYPE_PART_VIEW, NULL);

  self->part = ps_sample_part_new (kind);
  gtk_slice_list_model_set_model (self->shown, G_LIST_MODEL (self->part));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  -1);
  if (bytes_title != NULL)
    ps_hex_panel_set_title (self->hex, bytes_title);
  return GTK_WIDGET (self);
}

void
ps_part_view_set_sample (PsPartView *self, PsSample *sample)
{
  g_set_object (&self->sample, sample);
  self->stale = TRUE;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    refresh (self);
}

void
ps_part_view_add_tools (PsPartView *self, GtkWidget *widget)
{
  ps_hex_panel_add_tools (self->hex, widget);
}
