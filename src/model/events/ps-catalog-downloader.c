#include "config.h"

#include "ps-catalog-downloader.h"

#include <glib/gi18n.h>

#include "ps-catalog-download.h"
#include "ps-properties.h"
#include "ps-text.h"
#include "ps-worker.h"

#define REFRESH_MS 100

/* One download, shared with its thread. */
typedef struct
{
  char *cpu;
  GMutex lock; /* for the rest */
  char *message;
  double fraction;
} Transfer;

struct _PsCatalogDownloader
{
  GObject parent_instance;

  PsWorker *worker;
  char *cpu, *title; /* NULL until there is a catalog */
  char *name;        /* of the model, as far as it is known */
  char *origin;      /* a sentence on where the events come from */
  gboolean downloaded;
  char *failure;
  Transfer *transfer;
  guint refresh;
};

G_DEFINE_FINAL_TYPE (PsCatalogDownloader, ps_catalog_downloader, G_TYPE_OBJECT)

static guint changed_signal;

static void
clear_transfer (gpointer data)
{
  Transfer *transfer = data;

  g_free (transfer->cpu);
  g_free (transfer->message);
  g_mutex_clear (&transfer->lock);
}

static void
unref_transfer (gpointer transfer)
{
  g_atomic_rc_box_release_full (transfer, clear_transfer);
}

static void
end_transfer (PsCatalogDownloader *self)
{
  g_clear_handle_id (&self->refresh, g_source_remove);
  g_clear_pointer (&self->transfer, unref_transfer);
}

static void
ps_catalog_downloader_finalize (GObject *object)
{
  PsCatalogDownloader *self = PS_CATALOG_DOWNLOADER (object);

  ps_worker_free (self->worker);
  end_transfer (self);
  g_free (self->cpu);
  g_free (self->title);
  g_free (self->name);
  g_free (self->origin);
  g_free (self->failure);

  G_OBJECT_CLASS (ps_catalog_downloader_parent_class)->finalize (object);
}

static char *
dup_terms (PsCatalogDownloader *self)
{
  g_autofree char *host = ps_catalog_download_dup_host ();

  if (host == NULL)
    return g_strdup (_ ("Downloads are switched off."));
  return g_markup_printf_escaped (
      _ ("The events and metrics of the chosen CPU, from the Linux source on %s."), host);
}

static const char *
get_title (PsCatalogDownloader *self)
{
  return self->title != NULL ? self->title : _ ("Reading catalogs…");
}

static char *
dup_status (PsCatalogDownloader *self)
{
  g_autoptr (GMutexLocker) locker =
      self->transfer != NULL ? g_mutex_locker_new (&self->transfer->lock) : NULL;

  if (self->transfer != NULL)
    return g_strdup (self->transfer->message);
  return g_strdup (self->downloaded ? _ ("Downloaded") : self->origin != NULL ? self->origin : "");
}

static double
get_fraction (PsCatalogDownloader *self)
{
  g_autoptr (GMutexLocker) locker =
      self->transfer != NULL ? g_mutex_locker_new (&self->transfer->lock) : NULL;

  return self->transfer != NULL ? self->transfer->fraction : 0;
}

static const char *
get_verb (PsCatalogDownloader *self)
{
  if (self->transfer != NULL)
    return _ ("_Cancel");
  return self->downloaded ? _ ("_Download Again") : _ ("_Download");
}

static gboolean
is_busy (PsCatalogDownloader *self)
{
  return self->transfer != NULL;
}

static gboolean
has_failed (PsCatalogDownloader *self)
{
  return self->failure != NULL;
}

static const char *
get_failure (PsCatalogDownloader *self)
{
  return self->failure != NULL ? self->failure : "";
}

static gboolean
can_download (PsCatalogDownloader *self)
{
  g_autofree char *host = ps_catalog_download_dup_host ();

  return host != NULL;
}

static gboolean
can_remove (PsCatalogDownloader *self)
{
  return self->downloaded && self->transfer == NULL;
}

static void
ps_catalog_downloader_class_init (PsCatalogDownloaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_catalog_downloader_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "terms", G_TYPE_STRING, dup_terms, .dups = TRUE },
      { "title", G_TYPE_STRING, get_title }, { "status", G_TYPE_STRING, dup_status, .dups = TRUE },
      { "verb", G_TYPE_STRING, get_verb }, { "busy", G_TYPE_BOOLEAN, is_busy },
      { "fraction", G_TYPE_DOUBLE, get_fraction }, { "failed", G_TYPE_BOOLEAN, has_failed },
      { "failure", G_TYPE_STRING, get_failure }, { "can-download", G_TYPE_BOOLEAN, can_download },
      { "can-remove", G_TYPE_BOOLEAN, can_remove });

  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_catalog_downloader_init (PsCatalogDownloader *self)
{
  self->worker = ps_worker_new (self);
}

static void
replace (char **field, char *value)
{
  g_free (*field);
  *field = value;
}

static char *
dup_origin (const PsCatalog *catalog)
{
  const char *origin =
      catalog->model != NULL ? g_hash_table_lookup (catalog->origins, catalog->model->name) : NULL;

  if (catalog->stand_in != NULL)
    return g_strdup_printf (_ ("Using the catalog of %s"), catalog->stand_in->title);
  if (g_strcmp0 (origin, "perf") == 0)
    return g_strdup (_ ("Using the installed perf’s catalog"));
  if (origin != NULL)
    return g_strdup_printf (_ ("Using “%s”"), origin);
  return g_strdup (catalog->n_files == 0 ? _ ("No catalog on this computer")
                                         : _ ("Not downloaded"));
}

void
ps_catalog_downloader_set_catalog (PsCatalogDownloader *self, const PsCatalog *catalog)
{
  const char *title = ps_catalog_get_cpu_title (catalog);

  replace (&self->cpu, g_strdup (catalog->cpu != NULL ? catalog->cpu : ""));
  replace (&self->title, ps_text_sanitize (title != NULL ? title : _ ("This Computer"), -1));
  replace (&self->origin, dup_origin (catalog));
  if (catalog->model != NULL)
    replace (&self->name, g_strdup (catalog->model->name));

  self->downloaded = self->name != NULL && ps_catalog_download_exists (self->name);
  ps_notify_changes (self);
}

static void
on_progress (const char *message, double fraction, gpointer data)
{
  Transfer *transfer = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&transfer->lock);

  if (message != NULL)
    replace (&transfer->message, g_strdup (message));
  transfer->fraction = MAX (transfer->fraction, fraction);
}

static gpointer
run_download (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  Transfer *transfer = input;
  PsProgress progress = { cancellable, on_progress, transfer };

  return ps_catalog_download (transfer->cpu, PS_CATALOG_DOWNLOAD_TIMEOUT, &progress, error);
}

static gpointer
run_remove (PsSelection *selection, gpointer name, GCancellable *cancellable, GError **error)
{
  return ps_catalog_download_remove (name, error) ? g_strdup (name) : NULL;
}

/* Takes @name, that of the model whose download has come or gone. */
static void
apply (gpointer owner, gpointer name, const GError *error)
{
  PsCatalogDownloader *self = owner;

  if (name != NULL)
    {
      replace (&self->name, name);
      replace (&self->origin, NULL);
      self->downloaded = self->transfer != NULL;
    }

  replace (&self->failure, error != NULL ? ps_text_sanitize (error->message, -1) : NULL);
  end_transfer (self);
  ps_notify_changes (self);
  if (name != NULL)
    g_signal_emit (self, changed_signal, 0);
}

static gboolean
refresh (gpointer self)
{
  ps_notify_changes (self);
  return G_SOURCE_CONTINUE;
}

void
ps_catalog_downloader_toggle (PsCatalogDownloader *self)
{
  static const PsJob job = { run_download, apply, unref_transfer, g_free };

  ps_worker_cancel (self->worker);
  replace (&self->failure, NULL);

  if (self->transfer != NULL)
    end_transfer (self);
  else if (self->cpu != NULL)
    {
      self->transfer = g_atomic_rc_box_new0 (Transfer);
      self->transfer->cpu = g_strdup (self->cpu);
      self->transfer->message = g_strdup ("");
      g_mutex_init (&self->transfer->lock);
      self->refresh = g_timeout_add (REFRESH_MS, refresh, self);
      ps_worker_submit (self->worker, &job, NULL, g_atomic_rc_box_acquire (self->transfer));
    }

  ps_notify_changes (self);
}

void
ps_catalog_downloader_remove (PsCatalogDownloader *self)
{
  static const PsJob job = { run_remove, apply, g_free, g_free };

  if (can_remove (self))
    ps_worker_submit (self->worker, &job, NULL, g_strdup (self->name));
}
