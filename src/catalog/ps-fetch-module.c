#include <libsoup/soup.h>

#include "ps-fetch.h"

static GObject *
new_session (const char *user_agent, guint timeout)
{
  return G_OBJECT (
      soup_session_new_with_options ("user-agent", user_agent, "timeout", timeout, NULL));
}

static GInputStream *
get (GObject *session, const char *url, guint *status, GCancellable *cancellable, GError **error)
{
  g_autoptr (GUri) uri = g_uri_parse (url, SOUP_HTTP_URI_FLAGS, error);
  g_autoptr (SoupMessage) message = NULL;
  GInputStream *body;

  if (uri == NULL)
    return NULL;

  message = soup_message_new_from_uri (SOUP_METHOD_GET, uri);
#if SOUP_CHECK_VERSION(3, 4, 0)
  /* Requests come one at a time, so HTTP/2 would gain nothing, and the tests cannot speak it. */
  soup_message_set_force_http1 (message, TRUE);
#endif
  body = soup_session_send (SOUP_SESSION (session), message, cancellable, error);
  *status = soup_message_get_status (message);
  return body;
}

const PsFetchFuncs ps_fetch_funcs = { new_session, get };
