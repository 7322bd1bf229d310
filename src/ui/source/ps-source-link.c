#include "ps-source-link.h"

#include "ps-source-page.h"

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
      ps_source_page_choose_frame (PS_SOURCE_PAGE (ps_window_get_page (window, "source")),
                                   link->frame);
      ps_window_show_page (window, "source");
      ps_window_focus_page (window);
    }
  link_free (link);
}

void
ps_window_show_source (PsWindow *window, PsFrame frame, const char *event)
{
  PsSession *session = ps_window_get_session (window);
  Link link = { ps_profile_ref (ps_session_get_profile (session)), frame };

  ps_source_model_ensure_cost (session, frame.function, event);
  g_signal_handlers_disconnect_by_func (session, follow, window);
  g_object_set_data_full (G_OBJECT (window), PENDING_KEY, g_memdup2 (&link, sizeof link),
                          link_free);
  g_signal_connect_object (session, "notify::selecting", G_CALLBACK (follow), window,
                           G_CONNECT_SWAPPED);
  follow (window);
}
