#include "config.h"

#include "ps-debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <glib/gi18n.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "ps-background.h"
#include "ps-text.h"

#define URLS_VARIABLE "DEBUGINFOD_URLS"

/* Loaded on first use: it brings in curl and some thirty libraries, which would slow every start.
 */
static struct
{
  __typeof__ (debuginfod_begin) *begin;
  __typeof__ (debuginfod_end) *end;
  __typeof__ (debuginfod_find_executable) *find_executable;
  __typeof__ (debuginfod_find_debuginfo) *find_debuginfo;
  __typeof__ (debuginfod_find_source) *find_source;
  __typeof__ (debuginfod_set_progressfn) *set_progressfn;
  gboolean loaded;
} library;

/* The client can sit in a system call for seconds, so it runs in the background. */
typedef struct
{
  char *urls, *name;
  PsDownloadKind kind;
  PsBuildId build_id;
  atomic_bool abandoned;
  atomic_long received, total;
  int result;
  char *path;
} Request;

static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t variable_lock = PTHREAD_MUTEX_INITIALIZER;
static char *users_urls; /* what the variable held, while a request has replaced it */
static _Thread_local Request *current_request;

/* The client takes its servers from the environment only. Adding a variable moves the whole table
 * under other threads, while replacing a value does not, so add it before there are any. */
__attribute__ ((constructor)) static void
reserve_variable (void)
{
  setenv (URLS_VARIABLE, "", FALSE);
}

static void
replace_variable (const char *urls)
{
  pthread_mutex_lock (&variable_lock);
  if (urls != NULL)
    users_urls = g_strdup (g_getenv (URLS_VARIABLE));
  setenv (URLS_VARIABLE, urls != NULL ? urls : users_urls != NULL ? users_urls : "", TRUE);
  if (urls == NULL)
    g_clear_pointer (&users_urls, g_free);
  pthread_mutex_unlock (&variable_lock);
}

char *
ps_debuginfod_dup_urls (const char *setting)
{
  g_autofree char *urls = NULL;

  pthread_mutex_lock (&variable_lock);
  urls = g_strdup (setting != NULL      ? setting
                   : users_urls != NULL ? users_urls
                                        : g_getenv (URLS_VARIABLE));
  pthread_mutex_unlock (&variable_lock);

  return urls != NULL && *g_strstrip (urls) != '\0' ? g_steal_pointer (&urls) : NULL;
}

static void
load_library (void)
{
  void *handle = dlopen ("libdebuginfod.so.1", RTLD_LAZY | RTLD_LOCAL);

#define LOAD(name) ((library.name = dlsym (handle, "debuginfod_" #name)) != NULL)
  library.loaded = handle != NULL && LOAD (begin) && LOAD (end) && LOAD (find_executable) &&
                   LOAD (find_debuginfo) && LOAD (find_source) && LOAD (set_progressfn);
#undef LOAD
}

static void
free_request (gpointer data)
{
  Request *self = data;

  g_free (self->urls);
  g_free (self->name);
  free (self->path);
  g_free (self);
}

static int
on_progress (debuginfod_client *client, long received, long total)
{
  atomic_store (&current_request->received, received);
  atomic_store (&current_request->total, total);
  return atomic_load (&current_request->abandoned);
}

static int
ask (Request *self, debuginfod_client *client)
{
  const guint8 *id = self->build_id.bytes;

  library.set_progressfn (client, on_progress);
  if (self->kind == PS_DOWNLOAD_SOURCE)
    return library.find_source (client, id, self->build_id.size, self->name, &self->path);
  if (self->kind == PS_DOWNLOAD_DEBUG)
    return library.find_debuginfo (client, id, self->build_id.size, &self->path);
  return library.find_executable (client, id, self->build_id.size, &self->path);
}

static void
run_request (gpointer data)
{
  Request *self = current_request = data;
  debuginfod_client *client;

  pthread_mutex_lock (&one_at_a_time);
  errno = 0;
  if (!atomic_load (&self->abandoned) && (client = library.begin ()) != NULL)
    {
      replace_variable (self->urls);
      self->result = ask (self, client);
      replace_variable (NULL);
      library.end (client);
    }
  else if (errno == ENOSYS) /* elfutils can be built with a client that does nothing */
    self->result = -ENOSYS;
  pthread_mutex_unlock (&one_at_a_time);

  if (self->result >= 0)
    close (self->result);
}

static void
count_download (const PsProgress *progress, int change)
{
  if (progress != NULL && progress->n_downloads != NULL)
    g_atomic_int_add (progress->n_downloads, change);
}

static gboolean
wait_for (PsBackground *work, Request *request, const PsProgress *progress, GError **error)
{
  g_autofree char *base = g_path_get_basename (request->name);
  g_autofree char *name = ps_text_sanitize (base, -1);
  g_autofree char *message =
      request->kind == PS_DOWNLOAD_DEBUG
          ? g_strdup_printf (_ ("Downloading debug information for %s…"), name)
          : g_strdup_printf (_ ("Downloading %s…"), name);

  do
    {
      long total = atomic_load (&request->total);
      double received = atomic_load (&request->received);

      ps_progress_report (progress, message, total > 0 ? CLAMP (received / total, 0, 1) : -1);
      if (ps_progress_cancelled (progress, error))
        return FALSE;
    }
  while (ps_background_poll (work) == NULL);

  return TRUE;
}

char *
ps_debuginfod_fetch (const char *urls,
                     PsDownloadKind kind,
                     const PsBuildId *build_id,
                     const char *name,
                     const PsProgress *progress,
                     GError **error)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  char *path = NULL;
  gboolean answered;
  Request *request;
  g_autoptr (PsBackground) work = NULL;

  g_return_val_if_fail (urls != NULL && build_id->size > 0, NULL);

  if (ps_progress_cancelled (progress, error))
    return NULL;

  pthread_once (&once, load_library);
  if (!library.loaded)
    {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_HOST_UNREACHABLE,
          _ ("Nothing can be downloaded, because libdebuginfod is not installed."));
      return NULL;
    }

  request = g_new (Request, 1);
  *request = (Request){
    .urls = g_strdup (urls),
    .name = g_strdup (name),
    .kind = kind,
    .build_id = *build_id,
    .result = -ENOMEM,
  };
  work = ps_background_start (run_request, request, free_request);

  count_download (progress, 1);
  answered = wait_for (work, request, progress, error);
  count_download (progress, -1);

  if (!answered)
    atomic_store (&request->abandoned, TRUE);
  else if (request->result >= 0)
    path = g_strdup (request->path);
  else if (request->result == -ENOENT)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("No debuginfod server has this file."));
  else
    {
      int code = -request->result;
      gboolean unreachable = code == ECONNREFUSED || code == EHOSTUNREACH || code == ETIME;

      g_set_error (error, G_IO_ERROR, unreachable ? G_IO_ERROR_HOST_UNREACHABLE : G_IO_ERROR_FAILED,
                   _ ("Asking the debuginfod servers failed: %s."), g_strerror (code));
    }

  return path;
}
