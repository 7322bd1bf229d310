#include "config.h"

#include "ps-debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <glib/gi18n.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-background.h"
#include "ps-read.h"
#include "ps-text.h"

#define URLS_VARIABLE "DEBUGINFOD_URLS"

#define WARN_SECONDS 3

/* A server has stalled when it takes this long over the next few bytes. The client's own patience
 * is 90 seconds, three times over. */
#define STALL_SECONDS 10
#define STALL_BYTES 10000

/* The client gives ENOENT for nearly every failure. Only curl's words in its log tell them apart.
 */
#define STATUS_WORDS "returned error: "
#define STATUS_NOT_FOUND 404
#define MAX_LOG_SIZE (1 << 20)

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
  __typeof__ (debuginfod_set_verbose_fd) *set_verbose_fd;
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

  int patience;     /* in seconds; zero for no end */
  gint64 last_time; /* when `last_received` was reached; zero while no server has been asked */
  long last_received;
  gboolean stalled;

  int result;
  int http_status; /* of a refusal, and not "not found" if any server gave another; or zero */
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
                   LOAD (find_debuginfo) && LOAD (find_source) && LOAD (set_progressfn) &&
                   LOAD (set_verbose_fd);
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
  Request *self = current_request;
  gint64 now = g_get_monotonic_time ();

  atomic_store (&self->received, received);
  atomic_store (&self->total, total);

  if (self->last_time == 0 || ABS (received - self->last_received) >= STALL_BYTES)
    {
      self->last_time = now;
      self->last_received = received;
    }
  self->stalled |=
      self->patience > 0 && now - self->last_time >= (gint64) self->patience * G_USEC_PER_SEC;
  return self->stalled || atomic_load (&self->abandoned);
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

static int
read_http_status (int log)
{
  gsize size;
  g_autofree char *text =
      lseek (log, 0, SEEK_SET) == 0 ? ps_read_text (log, MAX_LOG_SIZE, &size) : NULL;
  int status = 0;

  for (const char *at = text; at != NULL && (at = strstr (at, STATUS_WORDS)) != NULL; at++)
    if (status == 0 || status == STATUS_NOT_FOUND)
      status = (int) g_ascii_strtoll (at + strlen (STATUS_WORDS), NULL, 10);
  return status;
}

/* As debuginfod-client-config(7) describes it. */
static char *
find_cache (void)
{
  const char *named = g_getenv ("DEBUGINFOD_CACHE_PATH");
  g_autofree char *old = g_build_filename (g_get_home_dir (), ".debuginfod_client_cache", NULL);

  if (named != NULL)
    return g_strdup (named);
  if (g_file_test (old, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&old);
  return g_build_filename (g_get_user_cache_dir (), "debuginfod_client", NULL);
}

/* The client notes a miss as an empty file, and then asks no server for ten minutes. */
static void
forget_misses (const PsBuildId *build_id)
{
  g_autofree char *cache = find_cache ();
  g_autofree char *id = ps_build_id_to_string (build_id);
  g_autofree char *folder = g_build_filename (cache, id, NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      struct stat status;

      /* A name with a random ending may be another program's download that has just begun. */
      if ((g_str_equal (name, "debuginfo") || g_str_equal (name, "executable") ||
           g_str_has_prefix (name, "source")) &&
          lstat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size == 0)
        unlink (path);
    }
}

/* Whether the servers have said, now or a short while ago, that they lack the file. */
static gboolean
is_true_miss (const Request *self)
{
  return self->result == -ENOENT && !self->stalled && !atomic_load (&self->abandoned) &&
         (self->last_time == 0 || self->http_status == STATUS_NOT_FOUND ||
          strstr (self->urls, "http") == NULL);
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
      int log = memfd_create ("debuginfod", MFD_CLOEXEC);

      library.set_verbose_fd (client, log);
      replace_variable (self->urls);
      self->result = ask (self, client);
      replace_variable (NULL);
      library.end (client);

      if (log >= 0)
        {
          self->http_status = read_http_status (log);
          close (log);
        }
      if (self->result < 0 && !is_true_miss (self))
        forget_misses (&self->build_id);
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
  gint64 warn_at = g_get_monotonic_time () + (gint64) WARN_SECONDS * G_USEC_PER_SEC;

  do
    {
      long total = atomic_load (&request->total);
      double received = atomic_load (&request->received);

      ps_progress_report (progress, message, total > 0 ? CLAMP (received / total, 0, 1) : -1);
      if (ps_progress_cancelled (progress, error))
        return FALSE;

      if (progress != NULL && progress->warn != NULL && g_get_monotonic_time () >= warn_at)
        {
          g_autofree char *warning =
              g_strdup_printf (_ ("Waiting for a debuginfod server to send a file for %s. With "
                                  "--debuginfod= no server is asked."),
                               name);

          progress->warn (warning, progress->data);
          warn_at = G_MAXINT64;
        }
    }
  while (ps_background_poll (work) == NULL);

  return TRUE;
}

static void
explain_failure (const Request *request, GError **error)
{
  int code = -request->result;

  if (is_true_miss (request))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("No debuginfod server has this file."));
  else if (request->stalled)
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_HOST_UNREACHABLE,
        ngettext (
            "A debuginfod server stalled for %d second. Set DEBUGINFOD_TIMEOUT to wait longer.",
            "A debuginfod server stalled for %d seconds. Set DEBUGINFOD_TIMEOUT to wait longer.",
            request->patience),
        request->patience);
  else if (request->http_status != 0 && request->http_status != STATUS_NOT_FOUND)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 _ ("A debuginfod server answered with HTTP status %d."), request->http_status);
  else if (code == ENOENT)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                         _ ("No debuginfod server gave a whole answer."));
  else
    g_set_error (error, G_IO_ERROR,
                 code == ECONNREFUSED || code == EHOSTUNREACH || code == ETIME
                     ? G_IO_ERROR_HOST_UNREACHABLE
                     : G_IO_ERROR_FAILED,
                 _ ("Asking the debuginfod servers failed: %s."), g_strerror (code));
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
  const char *timeout = g_getenv ("DEBUGINFOD_TIMEOUT");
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
    .patience = timeout != NULL ? (int) g_ascii_strtoll (timeout, NULL, 10) : STALL_SECONDS,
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
  else
    explain_failure (request, error);

  return path;
}
