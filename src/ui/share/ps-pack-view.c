#include "config.h"

#include "ps-pack-view.h"

#include <glib/gi18n.h>

#include "ps-compare-page.h"
#include "ps-query-options.h"
#include "ps-saved-query.h"

/* Each has an action "compare-NAME". A pack can set no other. */
static const char *const choices[] = {
  "view", "basis", "costs", "direction", "widths", "noise", "ignore-binaries", NULL,
};

static PsComparison *
get_comparison (PsWindow *window)
{
  return ps_compare_page_get_comparison (PS_COMPARE_PAGE (ps_window_get_page (window, "compare")));
}

gboolean
ps_pack_view_is_loading (PsWindow *window)
{
  const GArray *recordings = ps_comparison_get_recordings (get_comparison (window));

  for (guint i = 0; i < recordings->len; i++)
    if (g_array_index (recordings, PsCompared, i).profile == NULL)
      return TRUE;
  return FALSE;
}

static GStrv
capture_choices (PsWindow *window)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (const char *const *name = choices; *name != NULL; name++)
    {
      g_autofree char *action = g_strconcat ("compare-", *name, NULL);
      g_autoptr (GVariant) state =
          g_action_group_get_action_state (G_ACTION_GROUP (window), action);
      g_autofree char *value = g_variant_is_of_type (state, G_VARIANT_TYPE_STRING)
                                   ? g_variant_dup_string (state, NULL)
                                   : g_variant_print (state, FALSE);
      g_autofree char *word = g_strconcat (*name, "=", value, NULL);

      g_strv_builder_add (words, word);
    }

  return g_strv_builder_end (words);
}

PsEnclosures *
ps_pack_view_capture (PsWindow *window)
{
  PsSession *session = ps_window_get_session (window);
  PsComparison *comparison = get_comparison (window);
  const GArray *recordings = ps_comparison_get_recordings (comparison);
  PsEnclosures *self = ps_enclosures_new ();
  gboolean compares = FALSE;

  self->page = g_strdup (ps_window_get_visible_page_name (window));
  if (ps_session_is_function_chosen (session))
    self->function = ps_session_get_function (session);

  /* The query that is answered on screen: the newest may have an error. */
  g_strfreev (self->query);
  self->query = ps_query_options_from_spec (ps_session_get_selection (session)->spec);

  for (guint i = 0; i < recordings->len; i++)
    {
      const PsCompared *compared = &g_array_index (recordings, PsCompared, i);

      compares |= compared->profile != NULL && !compared->with_open;
    }

  for (guint i = 0; compares && i < recordings->len; i++)
    {
      const PsCompared *compared = &g_array_index (recordings, PsCompared, i);

      if (compared->profile != NULL)
        ps_enclosures_add_run (self, compared->profile, compared->with_open);
    }

  if (compares || ps_comparison_is_of_sides (comparison))
    {
      self->is_before = ps_comparison_get_choices (comparison)->reverse;
      g_strfreev (self->choices);
      self->choices = capture_choices (window);
    }
  return self;
}

static void
restore_choice (PsWindow *window, const char *word)
{
  g_auto (GStrv) parts = g_strsplit (word, "=", 2);
  g_autofree char *action = NULL;
  const GVariantType *type;
  GVariant *state = NULL;
  guint64 number;

  if (g_strv_length (parts) != 2 || !g_strv_contains (choices, parts[0]))
    return;

  action = g_strconcat ("compare-", parts[0], NULL);
  type = g_action_group_get_action_state_type (G_ACTION_GROUP (window), action);
  if (g_variant_type_equal (type, G_VARIANT_TYPE_STRING))
    state = g_variant_new_string (parts[1]);
  else if (g_variant_type_equal (type, G_VARIANT_TYPE_BOOLEAN))
    state = g_variant_new_boolean (g_str_equal (parts[1], "true"));
  else if (g_ascii_string_to_unsigned (parts[1], 10, 0, G_MAXINT32, &number, NULL))
    state = g_variant_new_int32 ((gint32) number);

  if (state != NULL)
    g_action_group_change_action_state (G_ACTION_GROUP (window), action, state);
}

static void
restore_comparison (PsWindow *window, const PsEnclosures *self)
{
  PsComparison *comparison = get_comparison (window);

  ps_comparison_clear (comparison, FALSE);
  g_action_group_change_action_state (G_ACTION_GROUP (window), "compare-reverse",
                                      g_variant_new_boolean (self->is_before));
  for (char **word = self->choices; *word != NULL; word++)
    restore_choice (window, *word);
  ps_comparison_add_enclosed (comparison, self);
  ps_window_show_page (window, "compare");
}

static void
restore_query (PsWindow *window, const PsEnclosures *self)
{
  g_autoptr (PsQuerySpec) spec = ps_saved_query_parse ((const char *const *) self->query);

  /* As a step of the history, so that Undo shows the whole recording. */
  if (spec != NULL)
    ps_query_set_spec (ps_session_get_query (ps_window_get_session (window)), spec, NULL);
  else
    ps_toast (GTK_WIDGET (window), _ ("The pack’s filters cannot be read, so none apply"));
}

void
ps_pack_view_restore (PsWindow *window)
{
  PsSession *session = ps_window_get_session (window);
  const PsProfile *profile = ps_session_get_profile (session);
  const PsEnclosures *self = profile != NULL ? profile->enclosures : NULL;

  if (self == NULL)
    return;

  if (self->runs->len > 0 || (profile->has & PS_HAS_SIDES))
    restore_comparison (window, self);
  if (self->function != PS_NONE)
    ps_session_select_function (session, self->function);
  if (*self->query != NULL)
    restore_query (window, self);
  if (self->page != NULL)
    ps_window_show_page (window, self->page);
}
