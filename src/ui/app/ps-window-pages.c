#include "config.h"

#include "ps-window-private.h"

#include "ps-settings.h"

#include <glib/gi18n.h>

static const struct
{
  const char *name, *title;
  gboolean has_details, has_timeline;
  guint digit;       /* with Alt; zero for none */
  const char *group; /* which begins with this page */
} pages[PS_N_PAGES] = {
  { "overview", N_ ("Overview"), FALSE, FALSE, 1 },
  { "call-graph", N_ ("Call Graph"), TRUE, TRUE, 2, N_ ("Where Time Goes") },
  { "flame-graph", N_ ("Flame Graph"), TRUE, TRUE, 3 },
  { "functions", N_ ("Functions"), TRUE, TRUE, 4 },
  { "source", N_ ("Source"), TRUE, TRUE, 5 },
  { "stack-chart", N_ ("Stack Chart"), TRUE, TRUE, 0, N_ ("What Ran When") },
  { "heat-map", N_ ("Heat Map"), FALSE, TRUE },
  { "processes", N_ ("Processes"), FALSE, TRUE },
  { "spans", N_ ("Spans"), FALSE, TRUE },
  { "samples", N_ ("Samples"), FALSE, TRUE, 6 },
  { "waits", N_ ("Waits"), FALSE, TRUE, 0, N_ ("Why It Is Slow") },
  { "branches", N_ ("Branches"), FALSE, TRUE, 7 },
  { "memory", N_ ("Memory"), FALSE, TRUE, 9 },
  { "compare", N_ ("Comparison"), FALSE, FALSE, 8, N_ ("What Changed") },
};

static guint
find_page (const char *name)
{
  for (guint i = 0; i < PS_N_PAGES; i++)
    if (g_str_equal (pages[i].name, name))
      return i;
  return PS_NONE;
}

static gboolean
slot_applies (PsWindow *self, const PsSlot *slot)
{
  return slot->type != G_TYPE_INVALID &&
         ps_page_type_applies (slot->type, ps_session_get_profile (self->session));
}

static void
sync_sections (PsWindow *self, GArray *slots, GtkBox *box)
{
  GtkWidget *previous = NULL;

  for (guint i = 0; i < slots->len; i++)
    {
      PsSlot *slot = &g_array_index (slots, PsSlot, i);
      gboolean applies = slot_applies (self, slot);

      if (applies && slot->page == NULL)
        {
          slot->page = ps_page_new (slot->type, self->session);
          gtk_box_insert_child_after (box, GTK_WIDGET (slot->page), previous);
        }
      if (slot->page != NULL)
        {
          previous = GTK_WIDGET (slot->page);
          gtk_widget_set_visible (previous, applies);
        }
    }
}

static gboolean
has_serious_problem (PsWindow *self)
{
  GArray *health = ps_session_get_health (self->session);

  for (guint i = 0; health != NULL && i < health->len; i++)
    if (g_array_index (health, PsHealthItem, i).serious)
      return TRUE;
  return FALSE;
}

static void
sync_panes (PsWindow *self)
{
  g_auto (GStrv) detailed = g_settings_get_strv (ps_settings_get (), "details-pages");
  const PsProfile *profile = ps_session_get_profile (self->session);
  gboolean has_samples = profile != NULL && (profile->has & PS_HAS_SAMPLES);
  gboolean can_detail = has_samples && pages[self->visible_page].has_details;
  /* The Overview's findings about waits point into the timeline. */
  gboolean has_waits = profile != NULL && (profile->has & PS_HAS_WAITS);
  gboolean can_time =
      (pages[self->visible_page].has_timeline || (self->visible_page == 0 && has_waits)) &&
      slot_applies (self, &self->bottom);
  gboolean narrow = ps_breakpoint_is_narrow (self->main);
  gboolean details =
      narrow ? self->narrow_details
             : g_strv_contains ((const char *const *) detailed, pages[self->visible_page].name);
  gboolean timeline =
      narrow ? self->narrow_timeline : g_settings_get_boolean (ps_settings_get (), "show-timeline");

  if (can_detail && details)
    sync_sections (self, self->details_sections, GTK_BOX (self->details_box));
  gtk_widget_set_visible (self->details, can_detail && details);
  ps_window_enable_action (self, "show-details", can_detail);
  ps_window_set_action_state (self, "show-details", g_variant_new_boolean (details));

  if (can_time && timeline && self->bottom.page == NULL)
    {
      self->bottom.page = ps_page_new (self->bottom.type, self->session);
      adw_bin_set_child (ADW_BIN (self->bottom_bin), GTK_WIDGET (self->bottom.page));
    }
  gtk_widget_set_visible (self->bottom_bin, can_time && timeline);
  ps_window_enable_action (self, "show-timeline", can_time);
  ps_window_set_action_state (self, "show-timeline", g_variant_new_boolean (timeline));
}

/* While the sidebar is folded, nothing else says which page this is, or warns. */
static void
sync_heading (PsWindow *self)
{
  gboolean folded =
      ps_drawer_is_folded (self->drawer) && ps_session_get_profile (self->session) != NULL;
  g_autofree char *title = NULL;
  g_autofree char *subtitle = NULL;

  g_object_get (self->session, "title", &title, "subtitle", &subtitle, NULL);
  gtk_widget_set_visible (self->health_button, folded && has_serious_problem (self));
  if (folded)
    g_object_set (self->heading, "title", _ (pages[self->visible_page].title), "subtitle", title,
                  NULL);
  else
    g_object_set (self->heading, "title", title, "subtitle", subtitle, NULL);
}

/* Starting GtkSourceView makes GTK read the icon theme again. That is better done while a recording
 * loads than in its first frame. */
void
ps_window_prepare_pages (PsWindow *self)
{
  for (guint i = 0; i < PS_N_PAGES; i++)
    if (self->pages[i].type != G_TYPE_INVALID)
      g_type_class_unref (g_type_class_ref (self->pages[i].type));
}

void
ps_window_sync_pages (PsWindow *self)
{
  const char *name = pages[self->visible_page].name;

  for (guint i = 0; i < PS_N_PAGES; i++)
    gtk_widget_set_visible (self->pages[i].row,
                            i == self->visible_page || slot_applies (self, &self->pages[i]));
  gtk_list_box_select_row (self->page_list, GTK_LIST_BOX_ROW (self->pages[self->visible_page].row));
  gtk_widget_set_visible (self->health_icon, has_serious_problem (self));
  ps_window_set_action_state (self, "page", g_variant_new_string (name));

  if (ps_session_get_profile (self->session) != NULL && ps_window_get_page (self, name) != NULL)
    gtk_stack_set_visible_child_name (self->page_stack, name);
  sync_heading (self);
  sync_panes (self);
}

static void
on_row_selected (PsWindow *self, GtkListBoxRow *row)
{
  if (row != NULL && (guint) gtk_list_box_row_get_index (row) != self->visible_page)
    ps_window_show_page (self, pages[gtk_list_box_row_get_index (row)].name);
}

void
ps_window_focus_page (PsWindow *self)
{
  PsPage *page = ps_window_get_visible_page (self);

  if (page != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (page));
}

static void
on_row_activated (PsWindow *self)
{
  ps_drawer_set_open (self->drawer, FALSE);
  ps_window_focus_page (self);
}

static void
on_drawer_opened (PsWindow *self)
{
  gboolean open;

  g_object_get (self->drawer, "open", &open, NULL);
  ps_window_set_action_state (self, "show-sidebar", g_variant_new_boolean (open));
}

static const char *
group_of (GtkListBoxRow *row)
{
  int index = row != NULL ? gtk_list_box_row_get_index (row) : 0;

  while (index > 0 && pages[index].group == NULL)
    index--;
  return pages[index].group;
}

static void
update_heading (GtkListBoxRow *row, GtkListBoxRow *before, gpointer data)
{
  const char *group = group_of (row);

  if (group == group_of (before))
    gtk_list_box_row_set_header (row, NULL);
  else if (gtk_list_box_row_get_header (row) == NULL)
    gtk_list_box_row_set_header (
        row, g_object_new (GTK_TYPE_LABEL, "label", _ (group), "xalign", 0.0, "css-classes",
                           (const char *[]){ "caption-heading", "dim-label", NULL }, NULL));
}

static void
change_page (GSimpleAction *action, GVariant *value, gpointer data)
{
  ps_window_show_page (data, g_variant_get_string (value, NULL));
  on_row_activated (data);
}

static void
change_show_sidebar (GSimpleAction *action, GVariant *value, gpointer data)
{
  PsWindow *self = data;

  if (ps_session_get_profile (self->session) == NULL)
    return;

  ps_drawer_set_open (self->drawer, g_variant_get_boolean (value));
  if (g_variant_get_boolean (value))
    gtk_widget_grab_focus (self->pages[self->visible_page].row);
}

static void
change_show_details (GSimpleAction *action, GVariant *value, gpointer data)
{
  PsWindow *self = data;
  const char *name = ps_window_get_visible_page_name (self);

  if (ps_breakpoint_is_narrow (self->main))
    self->narrow_details = g_variant_get_boolean (value);
  else if (g_variant_get_boolean (value))
    ps_settings_add_item ("details-pages", name, PS_N_PAGES);
  else
    ps_settings_remove_item ("details-pages", name);
  sync_panes (self);
}

static void
change_show_timeline (GSimpleAction *action, GVariant *value, gpointer data)
{
  PsWindow *self = data;

  if (ps_breakpoint_is_narrow (self->main))
    self->narrow_timeline = g_variant_get_boolean (value);
  else
    g_settings_set_value (ps_settings_get (), "show-timeline", value);
  sync_panes (self);
}

static GtkWidget *
new_row (PsWindow *self, guint index)
{
  g_autofree char *icon = g_strdup_printf ("ps-%s-symbolic", pages[index].name);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "visible", FALSE, NULL);

  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_IMAGE, "icon-name", icon, "accessible-role",
                                               GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", _ (pages[index].title),
                                               "xalign", 0.0, "hexpand", TRUE, NULL));
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ (pages[index].title), -1);

  if (index == 0)
    {
      const char *warning = _ ("The numbers or names in this recording may mislead");

      self->health_icon = g_object_new (GTK_TYPE_IMAGE, "icon-name", "dialog-warning-symbolic",
                                        "tooltip-text", warning, NULL);
      gtk_widget_add_css_class (self->health_icon, "warning");
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->health_icon),
                                      GTK_ACCESSIBLE_PROPERTY_LABEL, warning, -1);
      gtk_box_append (GTK_BOX (box), self->health_icon);
    }
  return row;
}

static void
on_extra_columns_changed (PsWindow *self)
{
  static const char *const names[] = { "call-graph", "functions" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (self->pages[find_page (names[i])].page != NULL)
      ps_page_invalidate (ps_window_get_page (self, names[i]), PS_CHANGE_SELECTION);
}

void
ps_window_init_pages (PsWindow *self)
{
  static const GActionEntry entries[] = {
    { "page", NULL, "s", "'overview'", change_page },
    { "go-to", change_page, "s" }, /* the same with no state, which would make a radio item */
    { "show-sidebar", NULL, NULL, "false", change_show_sidebar },
    { "show-details", NULL, NULL, "false", change_show_details },
    { "show-timeline", NULL, NULL, "false", change_show_timeline },
  };

  for (guint i = 0; i < PS_N_PAGES; i++)
    {
      self->pages[i].row = new_row (self, i);
      gtk_list_box_append (self->page_list, self->pages[i].row);
    }

  gtk_list_box_set_header_func (self->page_list, update_heading, NULL, NULL);

  g_signal_connect_swapped (self->drawer, "notify::open", G_CALLBACK (on_drawer_opened), self);
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  g_signal_connect_swapped (self->extra_columns, "items-changed",
                            G_CALLBACK (on_extra_columns_changed), self);
  g_signal_connect_swapped (self->page_list, "row-selected", G_CALLBACK (on_row_selected), self);
  g_signal_connect_swapped (self->page_list, "row-activated", G_CALLBACK (on_row_activated), self);
  g_signal_connect_swapped (ps_settings_get (), "changed::details-pages", G_CALLBACK (sync_panes),
                            self);
  g_signal_connect_swapped (ps_settings_get (), "changed::show-timeline", G_CALLBACK (sync_panes),
                            self);
  g_signal_connect_swapped (self->main, "notify::narrow", G_CALLBACK (sync_panes), self);
  g_signal_connect_swapped (self->drawer, "notify::folded", G_CALLBACK (sync_heading), self);
  g_signal_connect_swapped (self->session, "notify::title", G_CALLBACK (sync_heading), self);
  sync_heading (self);
  sync_panes (self);
}

void
ps_window_add_page_shortcuts (PsApplication *application)
{
  const char *group = _ ("Pages");

  for (guint i = 0; i < PS_N_PAGES; i++)
    {
      g_autofree char *accel = g_strdup_printf ("<Alt>%u", pages[i].digit);
      g_autofree char *action = g_strconcat ("win.page::", pages[i].name, NULL);

      if (pages[i].digit != 0)
        ps_application_add_shortcut (application, group, _ (pages[i].title), accel, action);
    }
  ps_application_add_shortcut (application, group, _ ("Go to the list of pages"), "<Alt>0",
                               "win.show-sidebar");
  ps_application_add_shortcut (application, group, _ ("Show or hide the function’s details"), "F9",
                               "win.show-details");
  ps_application_add_shortcut (application, group, _ ("Show or hide the timeline"), "<Control>t",
                               "win.show-timeline");
}

void
ps_window_add_page (PsWindow *self, const char *name, GType type)
{
  guint index = find_page (name);

  g_return_if_fail (index != PS_NONE);
  self->pages[index].type = type;
}

void
ps_window_set_bottom_panel (PsWindow *self, GType type)
{
  self->bottom.type = type;
}

void
ps_window_add_overview_section (PsWindow *self, GType type)
{
  g_array_append_vals (self->overview_sections, &(PsSlot){ type }, 1);
}

void
ps_window_add_details_section (PsWindow *self, GType type)
{
  g_array_append_vals (self->details_sections, &(PsSlot){ type }, 1);
}

void
ps_window_sync_overview_sections (PsWindow *self, GtkBox *box)
{
  sync_sections (self, self->overview_sections, box);
}

PsPage *
ps_window_get_page (PsWindow *self, const char *name)
{
  guint index = find_page (name);
  PsSlot *slot = index != PS_NONE ? &self->pages[index] : NULL;

  if (slot == NULL || slot->type == G_TYPE_INVALID)
    return NULL;

  if (slot->page == NULL)
    {
      slot->page = ps_page_new (slot->type, self->session);
      gtk_accessible_update_property (GTK_ACCESSIBLE (slot->page), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                      _ (pages[index].title), -1);
      gtk_stack_add_named (self->page_stack, GTK_WIDGET (slot->page), name);
    }
  return slot->page;
}

gboolean
ps_window_dismantle_pages (PsWindow *self)
{
  /* The Overview's sections belong to the window. */
  for (guint i = 1; i < PS_N_PAGES; i++)
    if (self->pages[i].page != NULL)
      {
        PsTableView *table = ps_page_get_table (self->pages[i].page);

        if (table == NULL || !ps_table_view_shed_rows (table))
          gtk_stack_remove (self->page_stack, GTK_WIDGET (g_steal_pointer (&self->pages[i].page)));
        return TRUE;
      }
  return FALSE;
}

PsPage *
ps_window_get_visible_page (PsWindow *self)
{
  return self->pages[self->visible_page].page;
}

const char *
ps_window_get_visible_page_name (PsWindow *self)
{
  return pages[self->visible_page].name;
}

void
ps_window_show_page (PsWindow *self, const char *name)
{
  guint index = find_page (name);

  if (index == PS_NONE || self->pages[index].type == G_TYPE_INVALID)
    return;

  self->visible_page = index;
  ps_window_sync_pages (self);
}
