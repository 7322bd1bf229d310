#include "config.h"

#include "ps-window-private.h"

#include <glib/gi18n.h>

/* The actions that edit the query as a whole. Their states follow the query, never the reverse, so
 * undo and redo need no special care. */

static PsQuery *
get_query (PsWindow *self)
{
  return ps_session_get_query (self->session);
}

static guint
find_transform (const PsQuerySpec *spec, PsTransformKind kind)
{
  for (guint i = 0; i < spec->transforms->len; i++)
    {
      const PsTransform *transform = &g_array_index (spec->transforms, PsTransform, i);

      if (transform->kind == kind && transform->target == NULL)
        return i;
    }
  return PS_NONE;
}

static void
switch_transform (PsQuerySpec *spec, PsTransformKind kind, gboolean on)
{
  guint index = find_transform (spec, kind);

  if (on && index == PS_NONE)
    ps_query_spec_add_transform (spec, kind, NULL);
  else if (!on && index != PS_NONE)
    g_array_remove_index (spec->transforms, index);
}

static void
change_switch (GSimpleAction *action, GVariant *value, gpointer data)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (get_query (data)));
  const char *name = g_action_get_name (G_ACTION (action));
  gboolean on = g_variant_get_boolean (value);

  if (g_str_equal (name, "inlines"))
    spec->inlines = on;
  else if (g_str_equal (name, "my-code"))
    spec->my_code = on;
  else if (g_str_equal (name, "by-weight"))
    spec->by_weight = on;
  else if (g_str_equal (name, "merge-templates"))
    switch_transform (spec, PS_TRANSFORM_MERGE_TEMPLATES, on);
  else
    switch_transform (spec, PS_TRANSFORM_COLLAPSE_RECURSION, on);
  ps_query_set_spec (get_query (data), spec, NULL);
}

static void
change_percentage (GSimpleAction *action, GVariant *value, gpointer data)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (get_query (data)));

  spec->relative = g_str_equal (g_variant_get_string (value, NULL), "relative");
  ps_query_set_spec (get_query (data), spec, NULL);
}

static void
change_event (GSimpleAction *action, GVariant *value, gpointer data)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (get_query (data)));

  ps_query_spec_set_event (spec, g_variant_get_string (value, NULL));
  spec->by_weight = FALSE;
  ps_query_set_spec (get_query (data), spec, NULL);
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

static void
set_switch (PsWindow *self, const char *name, gboolean on)
{
  ps_window_set_action_state (self, name, g_variant_new_boolean (on));
}

static void
on_query_changed (PsWindow *self)
{
  const PsQuerySpec *spec = ps_query_get_spec (get_query (self));

  set_switch (self, "inlines", spec->inlines);
  set_switch (self, "my-code", spec->my_code);
  set_switch (self, "by-weight", spec->by_weight);
  set_switch (self, "merge-templates",
              find_transform (spec, PS_TRANSFORM_MERGE_TEMPLATES) != PS_NONE);
  set_switch (self, "collapse-all-recursion",
              find_transform (spec, PS_TRANSFORM_COLLAPSE_RECURSION) != PS_NONE);
  ps_window_set_action_state (self, "percentage",
                              g_variant_new_string (spec->relative ? "relative" : "absolute"));
  ps_window_enable_action (self, "undo", ps_query_can_undo (get_query (self)));
  ps_window_enable_action (self, "redo", ps_query_can_redo (get_query (self)));
}

char *
ps_event_dup_key (const PsProfile *profile, guint32 event)
{
  const char *name = profile->events[event].name;
  gboolean ambiguous = g_ascii_isdigit (name[0]) || g_str_equal (name, PS_EVENT_ALL) ||
                       g_str_equal (name, PS_EVENT_WALL_CLOCK);

  for (guint32 i = 0; i < profile->n_events && !ambiguous; i++)
    ambiguous = i != event && g_str_equal (profile->events[i].name, name);
  return ambiguous ? g_strdup_printf ("%u", event) : g_strdup (name);
}

static void
fill_event_menu (PsWindow *self, const PsProfile *profile)
{
  const guint max_events = 100; /* a menu item is a widget; Overview reaches the busiest others */
  g_autoptr (GMenu) events = g_menu_new ();
  g_autoptr (GMenu) others = g_menu_new ();
  guint n = 0;

  for (guint32 i = 0; i < profile->n_events && n < max_events; i++)
    if (profile->events[i].total.samples > 0)
      {
        g_autofree char *key = ps_event_dup_key (profile, i);
        g_autofree char *label = g_str_equal (key, profile->events[i].name)
                                     ? g_strdup (key)
                                     : g_strdup_printf ("%s (%s)", profile->events[i].name, key);

        ps_menu_append_text (events, label, "win.event", key);
        n++;
      }

  if (n > 1)
    g_menu_append (others, _ ("_All Events"), "win.event::" PS_EVENT_ALL);
  if (profile->wall_clock.n > 0)
    g_menu_append (others, _ ("_Wall-Clock Time"), "win.event::" PS_EVENT_WALL_CLOCK);
  if (profile->samples.weight != NULL)
    g_menu_append (others, _ ("Cost by _Latency Weight"), "win.by-weight");

  g_menu_remove_all (self->event_menu);
  g_menu_append_section (self->event_menu, NULL, G_MENU_MODEL (events));
  g_menu_append_section (self->event_menu, NULL, G_MENU_MODEL (others));
  gtk_widget_set_visible (self->event_button, n > 0);
}

static void
on_session_changed (PsWindow *self, guint changes)
{
  const PsSelection *selection = ps_session_get_selection (self->session);
  g_autofree char *key = NULL;
  g_autofree char *weighted = NULL;
  const char *name;

  if (selection == NULL || !(changes & PS_CHANGE_SELECTION))
    return;
  if (changes & PS_CHANGE_PROFILE)
    fill_event_menu (self, selection->profile);

  if (selection->event != PS_NONE)
    {
      key = ps_event_dup_key (selection->profile, selection->event);
      name = selection->profile->events[selection->event].name;
    }
  else if (selection->samples == &selection->profile->wall_clock)
    {
      key = g_strdup (PS_EVENT_WALL_CLOCK);
      name = _ ("Wall-Clock Time");
    }
  else
    {
      key = g_strdup (PS_EVENT_ALL);
      name = _ ("All Events");
    }

  /* Translators: %s is the name of an event */
  weighted = g_strdup_printf (_ ("%s by weight"), name);
  gtk_label_set_text (self->event_label, selection->spec->by_weight ? weighted : name);
  ps_window_set_action_state (self, "event", g_variant_new_string (key));
  ps_window_enable_action (self, "by-weight", selection->samples->weight != NULL);
}

void
ps_window_init_query_actions (PsWindow *self)
{
  static const GActionEntry entries[] = {
    { "filter", activate_filter, "s" },
    { "undo", activate_undo },
    { "redo", activate_redo },
    { "by-weight", NULL, NULL, "false", change_switch },
  };
  static const GActionEntry profile_entries[] = {
    { "find", activate_find },
    { "show-search", NULL, NULL, "false", change_show_search },
    { "clear-filters", activate_clear },
    { "inlines", NULL, NULL, "true", change_switch },
    { "my-code", NULL, NULL, "false", change_switch },
    { "merge-templates", NULL, NULL, "false", change_switch },
    { "collapse-all-recursion", NULL, NULL, "false", change_switch },
    { "percentage", NULL, "s", "'absolute'", change_percentage },
    { "event", NULL, "s", "''", change_event },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  ps_window_add_profile_actions (self, profile_entries, G_N_ELEMENTS (profile_entries), self);

  g_signal_connect_swapped (get_query (self), "changed", G_CALLBACK (on_query_changed), self);
  g_signal_connect_swapped (self->session, "changed", G_CALLBACK (on_session_changed), self);
  g_signal_connect_swapped (self->filter_bar, "searching-changed",
                            G_CALLBACK (on_searching_changed), self);
  on_query_changed (self);
}
