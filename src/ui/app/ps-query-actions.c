#include "config.h"

#include "ps-window-private.h"

#include "ps-busy.h"
#include "ps-critical-path.h"
#include "ps-event-choice-list.h"
#include "ps-event-choice.h"

#include <glib/gi18n.h>

/* The actions that edit the query as a whole. Their states follow the query, never the reverse, so
 * undo and redo need no special care. */

static PsQuery *
get_query (PsWindow *self)
{
  return ps_session_get_query (self->session);
}

static void
change_switch (GSimpleAction *action, GVariant *value, gpointer data)
{
  g_object_set (get_query (data), g_action_get_name (G_ACTION (action)),
                g_variant_get_boolean (value), NULL);
}

static void
change_percentage (GSimpleAction *action, GVariant *value, gpointer data)
{
  g_object_set (get_query (data), "relative",
                g_str_equal (g_variant_get_string (value, NULL), "relative"), NULL);
}

static void
change_event (GSimpleAction *action, GVariant *value, gpointer data)
{
  g_object_set (get_query (data), "event", g_variant_get_string (value, NULL), NULL);
}

static void
activate_undo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_query_undo (get_query (data));
}

static void
activate_redo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_query_redo (get_query (data));
}

static void
activate_clear (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_query_clear (get_query (data));
}

static void
activate_filter (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_filter_bar_set_text (PS_WINDOW (data)->filter_bar, g_variant_get_string (parameter, NULL));
}

static void
activate_find (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsPage *page = ps_window_get_visible_page (data);

  if (page == NULL || PS_PAGE_GET_CLASS (page)->find == NULL ||
      !PS_PAGE_GET_CLASS (page)->find (page))
    ps_filter_bar_set_searching (PS_WINDOW (data)->filter_bar, TRUE);
}

static void
change_show_search (GSimpleAction *action, GVariant *value, gpointer data)
{
  ps_filter_bar_set_searching (PS_WINDOW (data)->filter_bar, g_variant_get_boolean (value));
}

static void
on_searching_changed (PsWindow *self, gboolean searching)
{
  ps_window_set_action_state (self, "show-search", g_variant_new_boolean (searching));
  if (!searching)
    ps_window_focus_page (self);
}

static gboolean
to_state (GBinding *binding, const GValue *from, GValue *to, gpointer data)
{
  gboolean on = g_value_get_boolean (from);

  if (g_str_equal (g_binding_get_source_property (binding), "relative"))
    g_value_set_variant (to, g_variant_new_string (on ? "relative" : "absolute"));
  else
    g_value_set_variant (to, g_variant_new_boolean (on));
  return TRUE;
}

static void
bind_state (PsWindow *self, const char *action, const char *property)
{
  g_object_bind_property_full (get_query (self), property,
                               g_action_map_lookup_action (G_ACTION_MAP (self), action), "state",
                               G_BINDING_SYNC_CREATE, to_state, NULL, NULL, NULL);
}

static void
fill_event_menu (PsWindow *self, const PsProfile *profile)
{
  const guint max_events = 100; /* a menu item is a widget; Overview reaches the busiest others */
  g_autoptr (GMenu) events = g_menu_new ();
  g_autoptr (GMenu) others = g_menu_new ();
  g_autoptr (GMenu) switches = g_menu_new ();
  g_autoptr (GListModel) choices = G_LIST_MODEL (ps_event_choice_list_new (profile));
  guint n = MIN (g_list_model_get_n_items (choices) - 1, max_events);

  for (guint i = 1; i <= n; i++)
    {
      g_autoptr (PsEventChoiceRow) row = g_list_model_get_item (choices, i);

      ps_menu_append_text (events, ps_event_choice_row_get_label (row), "win.event",
                           ps_event_choice_row_get_key (row));
    }

  if (n > 1 && !(profile->has & PS_HAS_SEPARATE_EVENTS))
    g_menu_append (others, _ ("_All Events"), "win.event::" PS_EVENT_ALL);
  if (profile->has & PS_HAS_WAITS)
    g_menu_append (others, _ ("_Wall-Clock Time"), "win.event::" PS_EVENT_WALL_CLOCK);
  if (ps_critical_path_is_known (profile))
    g_menu_append (others, _ ("_Critical Path"), "win.event::" PS_EVENT_CRITICAL_PATH);
  if (ps_busy_is_known (profile))
    g_menu_append (switches, _ ("_Elapsed Cost"), "win.elapsed");
  if (profile->has & PS_HAS_WAITS)
    g_menu_append (switches, _ ("_Idle Threads"), "win.idle");
  if (profile->has & PS_HAS_WEIGHTS)
    g_menu_append (switches, _ ("Cost by _Latency Weight"), "win.by-weight");

  g_menu_remove_all (self->event_menu);
  g_menu_append_section (self->event_menu, NULL, G_MENU_MODEL (events));
  g_menu_append_section (self->event_menu, NULL, G_MENU_MODEL (others));
  g_menu_append_section (self->event_menu, NULL, G_MENU_MODEL (switches));
  gtk_widget_set_visible (self->event_button, n > 0);
}

static void
on_session_changed (PsWindow *self, guint changes)
{
  const PsSelection *selection = ps_session_get_selection (self->session);
  g_autofree char *label = NULL;
  g_autofree char *short_name = NULL;
  g_autofree char *description = NULL;
  const char *name;

  if (selection == NULL || !(changes & PS_CHANGE_SELECTION))
    return;
  if (changes & PS_CHANGE_PROFILE)
    fill_event_menu (self, selection->profile);

  name = short_name =
      selection->event_name != NULL ? ps_event_name_shorten (selection->event_name) : NULL;
  if (selection->critical_path != NULL)
    name = _ ("Critical Path");
  else if (name == NULL)
    name = g_str_equal (selection->event_key, PS_EVENT_WALL_CLOCK) ? _ ("Wall-Clock Time")
                                                                   : _ ("All Events");

  if (selection->spec->by_weight)
    /* Translators: %s is the name of an event */
    label = g_strdup_printf (_ ("%s by weight"), name);
  else if (selection->spec->elapsed && selection->critical_path == NULL)
    /* Translators: %s is the name of an event, whose cost is its share of the elapsed time */
    label = g_strdup_printf (_ ("%s, elapsed"), name);
  gtk_label_set_text (self->event_label, label != NULL ? label : name);

  /* Translators: %s is the name of an event */
  description =
      g_strdup_printf (_ ("Event: %s"), name == short_name ? selection->event_name : name);
  gtk_widget_set_tooltip_text (self->event_button, description);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->event_button),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  ps_window_set_action_state (self, "event", g_variant_new_string (selection->event_key));
  ps_window_enable_action (self, "by-weight", selection->samples->weight != NULL);
  ps_window_enable_action (self, "elapsed",
                           selection->spec->elapsed ||
                               selection->samples == &selection->profile->samples);
}

void
ps_window_init_query_actions (PsWindow *self)
{
  static const char *const switches[] = {
    "inlines", "my-code", "by-weight", "merge-templates", "collapse-all-recursion",
    "elapsed", "idle"
  };
  static const GActionEntry entries[] = {
    { "filter", activate_filter, "s" },
    { "undo", activate_undo },
    { "redo", activate_redo },
    { "by-weight", NULL, NULL, "false", change_switch },
    { "elapsed", NULL, NULL, "false", change_switch },
  };
  static const GActionEntry profile_entries[] = {
    { "find", activate_find },
    { "show-search", NULL, NULL, "false", change_show_search },
    { "clear-filters", activate_clear },
    { "inlines", NULL, NULL, "true", change_switch },
    { "my-code", NULL, NULL, "false", change_switch },
    { "merge-templates", NULL, NULL, "false", change_switch },
    { "collapse-all-recursion", NULL, NULL, "false", change_switch },
    { "idle", NULL, NULL, "false", change_switch },
    { "percentage", NULL, "s", "'absolute'", change_percentage },
    { "event", NULL, "s", "''", change_event },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  ps_window_add_profile_actions (self, profile_entries, G_N_ELEMENTS (profile_entries), self);

  for (guint i = 0; i < G_N_ELEMENTS (switches); i++)
    bind_state (self, switches[i], switches[i]);
  bind_state (self, "percentage", "relative");
  ps_window_bind_action (self, "undo", get_query (self), "can-undo");
  ps_window_bind_action (self, "redo", get_query (self), "can-redo");
  g_signal_connect_swapped (self->session, "changed", G_CALLBACK (on_session_changed), self);
  g_signal_connect_swapped (self->filter_bar, "searching-changed",
                            G_CALLBACK (on_searching_changed), self);
}
