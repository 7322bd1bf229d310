#include "ps-child.h"

static void
on_ended (GObject *child, GAsyncResult *result, gpointer data)
{
  *(GAsyncResult **) data = g_object_ref (result);
}

static gboolean
on_time_limit (gpointer stop)
{
  g_cancellable_cancel (stop);
  return G_SOURCE_REMOVE;
}

static gboolean
on_cancelled (GCancellable *cancellable, gpointer stop)
{
  return on_time_limit (stop);
}

gboolean
ps_child_wait (GSubprocess *child,
               guint seconds,
               GCancellable *cancellable,
               GBytes **output,
               GBytes **errors,
               GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (GSource) timer = g_timeout_source_new_seconds (seconds);
  g_autoptr (GSource) watch = g_cancellable_source_new (cancellable);
  g_autoptr (GAsyncResult) result = NULL;
  gboolean ended;

  g_source_set_callback (timer, on_time_limit, stop, NULL);
  g_source_set_callback (watch, G_SOURCE_FUNC (on_cancelled), stop, NULL);
  if (seconds > 0)
    g_source_attach (timer, context);
  g_source_attach (watch, context);

  g_main_context_push_thread_default (context);
  g_subprocess_communicate_async (child, NULL, stop, on_ended, &result);
  while (result == NULL)
    g_main_context_iteration (context, TRUE);

  g_source_destroy (timer);
  g_source_destroy (watch);
  ended = g_subprocess_communicate_finish (child, result, output, errors, error);
  if (!ended)
    g_subprocess_force_exit (child);
  while (g_main_context_iteration (context, FALSE))
    continue;
  g_main_context_pop_thread_default (context);
  return ended;
}
