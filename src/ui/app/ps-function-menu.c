#include "config.h"

#include "ps-window-private.h"

#include <glib/gi18n.h>

static PsFunctionInfo *
get_function (PsWindow *self)
{
  return ps_session_get_function_info (self->session);
}

static const struct
{
  const char *action, *label;
  gboolean is_filter;
  int kind;
} commands[] = {
  { "focus-function", N_ ("_Focus on Function"), FALSE, PS_TRANSFORM_FOCUS },
  { "merge-function", N_ ("_Merge Into Callers"), FALSE, PS_TRANSFORM_MERGE },
  { "collapse-function", N_ ("Co_llapse Function"), FALSE, PS_TRANSFORM_COLLAPSE },
  { "collapse-binary", N_ ("Collapse _Binary"), FALSE, PS_TRANSFORM_COLLAPSE_DSO },
  { "collapse-recursion", N_ ("Collapse _Recursion"), FALSE, PS_TRANSFORM_COLLAPSE_RECURSION },
  { "keep-function", N_ ("_Keep Only Its Samples"), TRUE, PS_FILTER_KEEP },
  { "exclude-function", N_ ("E_xclude Its Samples"), TRUE, PS_FILTER_EXCLUDE },
};

static void
activate_command (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsQuery *query = ps_session_get_query (PS_WINDOW (data)->session);

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (commands[i].action, g_action_get_name (G_ACTION (action))))
      {
        if (commands[i].is_filter)
          ps_function_info_filter (get_function (data), query, commands[i].kind);
        else
          ps_function_info_transform (get_function (data), query, commands[i].kind);
      }
}

static void
activate_copy_name (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_copy_text (data, ps_function_info_get_signature (get_function (data)));
}

static void
sync_actions (PsWindow *self)
{
  gboolean enabled = ps_session_get_function (self->session) != PS_NONE;

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    ps_window_enable_action (self, commands[i].action, enabled);
  ps_window_enable_action (self, "copy-function-name", enabled);
}

void
ps_window_init_function_actions (PsWindow *self)
{
  GActionMap *map = G_ACTION_MAP (self);

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    g_action_map_add_action_entries (map, &(GActionEntry){ commands[i].action, activate_command },
                                     1, self);
  g_action_map_add_action_entries (map, &(GActionEntry){ "copy-function-name", activate_copy_name },
                                   1, self);

  g_signal_connect_swapped (self->session, "notify::function", G_CALLBACK (sync_actions), self);
  sync_actions (self);
}

static GMenu *
add_section (GMenu *menu)
{
  g_autoptr (GMenu) section = g_menu_new ();

  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
  return section;
}

static void
add_page_item (PsWindow *self, GMenu *menu, const char *label, const char *page)
{
  g_autofree char *action = g_strconcat ("win.go-to::", page, NULL);

  if (!g_str_equal (ps_window_get_visible_page_name (self), page))
    g_menu_append (menu, label, action);
}

void
ps_window_fill_function_menu (PsPageHost *host, guint32 function, GMenu *menu)
{
  PsWindow *self = PS_WINDOW (host);
  GMenu *transforms, *filters, *places;

  ps_session_select_function (self->session, function);

  transforms = add_section (menu);
  filters = add_section (menu);
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autofree char *action = g_strconcat ("win.", commands[i].action, NULL);

      g_menu_append (commands[i].is_filter ? filters : transforms, _ (commands[i].label), action);
    }
  if (strchr (ps_function_info_get_name (get_function (self)), '<') != NULL)
    g_menu_append (transforms, _ ("Merge Tem_plate Instances"), "win.merge-templates");

  places = add_section (menu);
  add_page_item (self, places, _ ("Show in Call _Graph"), "call-graph");
  add_page_item (self, places, _ ("Show C_allers and Callees"), "functions");
  add_page_item (self, places, _ ("Show _Source"), "source");
  g_menu_append (places, _ ("_Copy Name"), "win.copy-function-name");
  g_menu_append_section (menu, NULL, G_MENU_MODEL (self->menus[PS_MENU_FUNCTION]));
}
