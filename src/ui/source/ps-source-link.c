#include "ps-source-link.h"

#include "ps-source-page-private.h"

#define PENDING_KEY "ps-source-link"

typedef struct
{
  PsProfile *profile;
  PsFrame frame;
} Link;

static void
link_free (gpointer link)
{
  ps_profile_unref (((Link *) link)->profile);
  g_free (link);
}

/* Until the selection has caught up with the query, the function may have no cost. */
static void
follow (PsWindow *window)
{
  PsSession *session = ps_window_get_session (window);
  Link *link;

  if (ps_session_is_selecting (session))
    return;

  g_signal_handlers_disconnect_by_func (session, follow, window);
  link = g_object_steal_data (G_OBJECT (window), PENDING_KEY);
  if (link->profile == ps_session_get_profile (session))
    {
      PsFrame frame = link->frame;

      ps_source_page_choose_line (
          PS_SOURCE_PAGE (ps_window_get_page (window, "source")), frame.function,
          frame.file != PS_NONE ? link->profile->files[frame.file] : NULL, frame.line);
      ps_window_show_page (window, "source");
      ps_window_focus_page (window);
    }
  link_free (link);
}

static gboolean
has_cost (const PsSelection *selection, guint32 function)
{
  for (guint32 i = 1; i < selection->paths->n; i++)
    if (PS_PATH_FUNCTION (selection->paths->nodes[i].item) == function &&
        selection->totals[i].samples > 0)
      return TRUE;
  return FALSE;
}

void
ps_window_show_source (PsWindow *window, PsFrame frame, const char *event)
{
  PsSession *session = ps_window_get_session (window);
  Link link = { ps_profile_ref (ps_session_get_profile (session)), frame };

  if (!ps_session_is_selecting (session) &&
      !has_cost (ps_session_get_selection (session), frame.function))
    {
      g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();

      ps_query_spec_set_event (spec, event);
      spec->idle = g_strcmp0 (event, PS_EVENT_WALL_CLOCK) == 0;
      ps_query_set_spec (ps_session_get_query (session), spec, NULL);
    }

  g_signal_handlers_disconnect_by_func (session, follow, window);
  g_object_set_data_full (G_OBJECT (window), PENDING_KEY, g_memdup2 (&link, sizeof link),
                          link_free);
  g_signal_connect_object (session, "notify::selecting", G_CALLBACK (follow), window,
                           G_CONNECT_SWAPPED);
  follow (window);
}
