#include "config.h"

#include "ps-load-task.h"

#include "ps-event-names.h"
#include "ps-loader.h"
#include "ps-properties.h"
#include "ps-worker.h"

#include <glib/gi18n.h>

#define PROGRESS_INTERVAL_MS 80

struct _PsLoadTask
{
  GObject parent_instance;

  char **paths;
  PsSymbolOptions symbols;
  PsLoadedFunc func;
  gpointer owner;
  PsWorker *worker;
  guint poll_source;

  char *message;
  double fraction;
  gboolean downloaded;

  /* What the thread shares, under the mutex. */
  GMutex mutex;
  PsCatalogOptions *catalogs; /* NULL once the thread has taken them */
  char *new_message;
  double new_fraction;
  int n_downloads; /* atomic */
};

G_DEFINE_BOXED_TYPE (PsProfile, ps_profile, ps_profile_ref, ps_profile_unref)
G_DEFINE_FINAL_TYPE (PsLoadTask, ps_load_task, G_TYPE_OBJECT)

static void
note_progress (const char *message, double fraction, gpointer data)
{
  PsLoadTask *self = data;

  g_mutex_lock (&self->mutex);
  if (message != NULL)
    {
      g_free (self->new_message);
      self->new_message = g_strdup (message);
    }
  self->new_fraction = fraction;
  g_mutex_unlock (&self->mutex);
}

static gboolean
poll_progress (gpointer data)
{
  PsLoadTask *self = data;

  g_mutex_lock (&self->mutex);
  if (self->new_message != NULL)
    {
      g_free (self->message);
      self->message = g_steal_pointer (&self->new_message);
    }
  self->fraction = self->new_fraction;
  g_mutex_unlock (&self->mutex);
  self->downloaded |= g_atomic_int_get (&self->n_downloads) > 0;

  /* An unknown fraction is notified again and again, which keeps a bar pulsing. */
  if (self->fraction < 0)
    g_object_notify (data, "fraction");
  ps_notify_changes (self);
  return G_SOURCE_CONTINUE;
}

static gpointer
run (PsSelection *unused, gpointer input, GCancellable *cancellable, GError **error)
{
  PsLoadTask *self = input;
  PsProgress progress = { cancellable, note_progress, self, &self->n_downloads };
  PsProfile *profile = ps_profile_load_several ((const char *const *) self->paths, &self->symbols,
                                                PS_DETAIL_LINES, &progress, error);
  PsCatalogOptions *catalogs;

  g_mutex_lock (&self->mutex);
  catalogs = g_steal_pointer (&self->catalogs);
  g_mutex_unlock (&self->mutex);

  if (profile != NULL)
    ps_profile_apply_catalog (profile, catalogs, cancellable, NULL);
  ps_catalog_options_free (catalogs);
  return profile;
}

static void
apply (gpointer owner, gpointer result, const GError *error)
{
  PsLoadTask *self = owner;

  g_clear_handle_id (&self->poll_source, g_source_remove);
  self->func (self->owner, result, error);
}

static gboolean
has_downloaded (PsLoadTask *self)
{
  return self->downloaded;
}

static void
ps_load_task_finalize (GObject *object)
{
  PsLoadTask *self = PS_LOAD_TASK (object);

  ps_worker_free (self->worker);
  ps_symbol_options_clear (&self->symbols);
  g_clear_pointer (&self->catalogs, ps_catalog_options_free);
  g_mutex_clear (&self->mutex);
  g_strfreev (self->paths);
  g_free (self->message);
  g_free (self->new_message);

  G_OBJECT_CLASS (ps_load_task_parent_class)->finalize (object);
}

static void
ps_load_task_class_init (PsLoadTaskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_load_task_finalize;

  PS_INSTALL_PROPERTIES (klass, { "fraction", G_TYPE_DOUBLE, ps_load_task_get_fraction },
                         { "message", G_TYPE_STRING, ps_load_task_get_message },
                         { "downloaded", G_TYPE_BOOLEAN, has_downloaded });
}

static void
ps_load_task_init (PsLoadTask *self)
{
  g_mutex_init (&self->mutex);
  self->fraction = self->new_fraction = -1;
  self->worker = ps_worker_new (self);
}

PsLoadTask *
ps_load_task_start (const char *const *paths,
                    const PsSymbolOptions *symbols,
                    const PsCatalogOptions *catalogs,
                    PsLoadedFunc func,
                    gpointer owner)
{
  static const PsJob job = { run, apply, g_object_unref, (GDestroyNotify) ps_profile_unref };
  PsLoadTask *self = g_object_new (PS_TYPE_LOAD_TASK, NULL);

  self->paths = g_strdupv ((char **) paths);
  ps_symbol_options_copy (&self->symbols, symbols);
  self->catalogs = ps_catalog_options_copy (catalogs);
  self->func = func;
  self->owner = owner;
  self->poll_source = g_timeout_add (PROGRESS_INTERVAL_MS, poll_progress, self);
  ps_worker_submit (self->worker, &job, NULL, g_object_ref (self));
  return self;
}

void
ps_load_task_stop (PsLoadTask *self)
{
  g_clear_handle_id (&self->poll_source, g_source_remove);
  ps_worker_cancel (self->worker);
  g_object_unref (self);
}

gboolean
ps_load_task_set_catalogs (PsLoadTask *self, const PsCatalogOptions *catalogs)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (self->catalogs == NULL)
    return FALSE;

  ps_catalog_options_free (self->catalogs);
  self->catalogs = ps_catalog_options_copy (catalogs);
  return TRUE;
}

double
ps_load_task_get_fraction (PsLoadTask *self)
{
  return self->fraction;
}

const char *
ps_load_task_get_message (PsLoadTask *self)
{
  return self->message != NULL ? self->message : _ ("Reading the recording…");
}
