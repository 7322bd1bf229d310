#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* HTTP, as the module ps-fetch.so gives it. libsoup brings some twenty libraries along, which only
 * a download should pay for loading. A session is for one thread, and its calls block. */
typedef struct
{
  /* A connection that is silent for @timeout seconds fails with G_IO_ERROR_TIMED_OUT. */
  GObject *(*new_session) (const char *user_agent, guint timeout);

  /* The body of the answer, whatever its @status. */
  GInputStream *(*get) (
      GObject *session, const char *url, guint *status, GCancellable *cancellable, GError **error);
} PsFetchFuncs;

extern const PsFetchFuncs ps_fetch_funcs;

G_END_DECLS
