#include "ps-file-watch.h"

struct _PsFileWatch
{
  GFileMonitor *monitor; /* NULL when the file cannot be watched */
  void (*func) (gpointer);
  gpointer owner;
  gboolean changed;
};

static void
on_changed (PsFileWatch *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (self->changed ||
      (event != G_FILE_MONITOR_EVENT_CHANGED && event != G_FILE_MONITOR_EVENT_CREATED &&
       event != G_FILE_MONITOR_EVENT_DELETED))
    return;

  self->changed = TRUE;
  self->func (self->owner);
}

PsFileWatch *
ps_file_watch_new (const char *path, void (*func) (gpointer), gpointer owner)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  PsFileWatch *self = g_new (PsFileWatch, 1);

  *self = (PsFileWatch){ g_file_monitor (file, G_FILE_MONITOR_NONE, NULL, NULL), func, owner };
  if (self->monitor != NULL)
    g_signal_connect_swapped (self->monitor, "changed", G_CALLBACK (on_changed), self);
  return self;
}

void
ps_file_watch_free (PsFileWatch *self)
{
  if (self->monitor != NULL)
    g_signal_handlers_disconnect_by_data (self->monitor, self);
  g_clear_object (&self->monitor);
  g_free (self);
}

gboolean
ps_file_watch_has_changed (const PsFileWatch *self)
{
  return self->changed;
}
