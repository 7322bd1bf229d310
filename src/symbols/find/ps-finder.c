#include "config.h"

#include "ps-finder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "ps-elf-file.h"
#include "ps-host-path.h"
#include "ps-perf-clock.h"
#include "ps-perf-config.h"
#include "ps-text.h"

#define MAX_LISTED_FILES 4096
#define MAX_EARLY_SIZE (256 << 20)
#define WANTED_DESCRIPTORS 65536
#define SECOND G_GINT64_CONSTANT (1000000000)

typedef struct
{
  char *path;
  PsBuildId build_id;
} Listed;

typedef struct
{
  PsFinder finder;
  char *urls;

  gboolean knows_birth;

  pthread_mutex_t lock;
  gint64 ended;
  const PsFile *undated; /* a copy whose end is still to be asked of this machine's clock */
  guint64 early_size;
  GHashTable *listings; /* folder to GArray of Listed */

  pthread_mutex_t download_lock; /* held while one runs, so that a stall is waited out once */
  GError *unreachable;
} Private;

/* Each binary keeps its file and its debug file open while descriptors last. */
static void
raise_descriptor_limit (void)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < WANTED_DESCRIPTORS)
    {
      limit.rlim_cur = MIN (limit.rlim_max, WANTED_DESCRIPTORS);
      setrlimit (RLIMIT_NOFILE, &limit);
    }
}

static gint64
to_nanoseconds (struct statx_timestamp time)
{
  return CLAMP (time.tv_sec, 0, G_MAXUINT32) * SECOND + time.tv_nsec;
}

static void
read_times (Private *self)
{
  struct statx status;

  if (statx (AT_FDCWD, self->finder.recording_path, 0, STATX_TYPE | STATX_MTIME | STATX_BTIME,
             &status) != 0 ||
      S_ISFIFO (status.stx_mode))
    return;

  /* A copy that has kept its time was born after that. */
  self->ended = to_nanoseconds (status.stx_mtime);
  self->knows_birth =
      (status.stx_mask & STATX_BTIME) && to_nanoseconds (status.stx_btime) <= self->ended;
  self->finder.began = self->knows_birth ? to_nanoseconds (status.stx_btime) : self->ended;
}

PsFinder *
ps_finder_new (const PsSymbolOptions *options,
               const char *recording_path,
               const PsFileInfo *info,
               const PsProgress *progress)
{
  Private *self = g_new0 (Private, 1);

  if (options != NULL)
    ps_symbol_options_copy (&self->finder.options, options);
  if (g_strcmp0 (self->finder.options.sysroot, "") == 0)
    g_clear_pointer (&self->finder.options.sysroot, g_free);
  self->finder.info = info;
  if (progress != NULL)
    self->finder.progress = *progress;
  if (self->finder.progress.cancellable != NULL)
    g_object_ref (self->finder.progress.cancellable);

  if (recording_path != NULL && !g_str_equal (recording_path, "-"))
    {
      self->finder.recording_dir = ps_host_get_folder (recording_path);
      self->finder.recording_path = g_strdup (recording_path);
      read_times (self);
    }
  if (info != NULL && info->modified > self->ended / SECOND)
    self->ended = (MIN (info->modified, G_MAXUINT32) + 1) * SECOND - 1;

  self->finder.cache_dir = ps_perf_config_dup_cache_dir (g_get_home_dir ());
  self->urls = ps_debuginfod_dup_urls (self->finder.options.debuginfod_urls);
  pthread_mutex_init (&self->lock, NULL);
  pthread_mutex_init (&self->download_lock, NULL);
  self->listings =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  raise_descriptor_limit ();
  return &self->finder;
}

void
ps_finder_free (PsFinder *self)
{
  Private *priv = (Private *) self;

  ps_symbol_options_clear (&self->options);
  g_clear_object (&self->progress.cancellable);
  g_free (self->recording_dir);
  g_free (self->recording_path);
  g_free (self->cache_dir);
  g_free (priv->urls);
  g_clear_error (&priv->unreachable);
  g_hash_table_unref (priv->listings);
  pthread_mutex_destroy (&priv->lock);
  pthread_mutex_destroy (&priv->download_lock);
  g_free (priv);
}

void
ps_finder_correct_times (PsFinder *self, const PsFile *file)
{
  Private *priv = (Private *) self;
  guint64 first, last;

  /* perf writes for as long as it records. */
  ps_file_get_time_range (file, &first, &last);
  if (self->began == 0 ||
      (priv->knows_birth && (guint64) (priv->ended - self->began) >= (last - first) / 2))
    return;

  if (!priv->knows_birth)
    self->began -= (gint64) MIN (last - first, (guint64) self->began);
  else
    {
      self->began = 0;
      if (self->info->hostname != NULL && !ps_finder_is_from_elsewhere (self))
        priv->undated = file;
    }
}

gint64
ps_finder_get_end (PsFinder *self)
{
  Private *priv = (Private *) self;
  guint64 first, last;
  gint64 end;

  pthread_mutex_lock (&priv->lock);
  if (priv->undated != NULL)
    {
      ps_file_get_time_range (priv->undated, &first, &last);
      end = ps_perf_clock_find_date (ps_file_get_attr (priv->undated, 0), last);
      if (end > 0)
        priv->ended = MIN (priv->ended, end);
      priv->undated = NULL;
    }
  end = priv->ended;
  pthread_mutex_unlock (&priv->lock);
  return end;
}

static int
open_on_host (const char *path, GError **error)
{
  g_autofree char *real = ps_host_resolve (ps_host_get_root (), NULL, path);
  g_autofree char *name = NULL;
  int code = errno;

  if (real != NULL)
    return ps_host_open_regular (real, error);

  name = ps_text_sanitize (path, -1);
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Cannot open “%s”: %s."), name,
               g_strerror (code));
  return -1;
}

int
ps_finder_open_host_file (const char *path, GError **error)
{
  return ps_host_get_root () != NULL ? open_on_host (path, error)
                                     : ps_host_open_regular (path, error);
}

char *
ps_finder_fetch_source (const PsSymbolOptions *options,
                        const PsBuildId *build_id,
                        const char *path,
                        const PsProgress *progress,
                        GError **error)
{
  g_autofree char *urls = ps_debuginfod_dup_urls (options->debuginfod_urls);

  if (urls == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("No debuginfod server is configured."));
  else if (build_id->size == 0 || path[0] != '/')
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("A source file can be downloaded only by build id and full path."));
  else
    return ps_debuginfod_fetch (urls, PS_DOWNLOAD_SOURCE, build_id, path, progress, error);
  return NULL;
}

gboolean
ps_finder_is_from_elsewhere (const PsFinder *self)
{
  const PsFileInfo *info = self->info;
  struct utsname system;

  return info != NULL && uname (&system) == 0 &&
         ((info->hostname != NULL && !g_str_equal (info->hostname, system.nodename)) ||
          (info->os_release != NULL && !g_str_equal (info->os_release, system.release)));
}

/* The line lists the process's pid in each namespace, the innermost last. */
static gint32
read_inner_pid (gint32 pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/status", pid);
  g_autofree char *text = NULL;
  char *line;

  if (!g_file_get_contents (path, &text, NULL, NULL) ||
      (line = strstr (text, "\nNSpid:\t")) == NULL)
    return pid;

  line[1 + strcspn (line + 1, "\n")] = '\0';
  return (gint32) g_ascii_strtoll (strrchr (line, '\t'), NULL, 10);
}

char *
ps_finder_find_container (const PsFinder *self, gint32 pid, gint32 *inner_pid)
{
  g_autofree char *link = g_strdup_printf ("/proc/%d/ns/mnt", pid);
  g_autofree char *theirs = NULL;
  g_autofree char *ours = NULL;
  gint32 inner;

  /* A sandbox sees its own processes only. */
  if (pid <= 0 || ps_host_get_root () != NULL || ps_finder_is_from_elsewhere (self))
    return NULL;

  inner = read_inner_pid (pid);
  theirs = g_file_read_link (link, NULL);
  ours = g_file_read_link ("/proc/self/ns/mnt", NULL);
  if (inner == pid && (theirs == NULL || g_strcmp0 (theirs, ours) == 0))
    return NULL;

  if (inner_pid != NULL)
    *inner_pid = inner;
  return g_strdup_printf ("/proc/%d/root", pid);
}

const char *
ps_finder_get_urls (PsFinder *self)
{
  return ((Private *) self)->urls;
}

char *
ps_finder_download (
    PsFinder *self, PsDownloadKind kind, const PsBuildId *id, const char *name, GError **error)
{
  Private *priv = (Private *) self;
  GError *failure = NULL;
  char *path = NULL;

  pthread_mutex_lock (&priv->download_lock);
  if (priv->unreachable != NULL)
    failure = g_error_copy (priv->unreachable);
  else
    path = ps_debuginfod_fetch (priv->urls, kind, id, name, &self->progress, &failure);

  if (priv->unreachable == NULL &&
      g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_HOST_UNREACHABLE))
    priv->unreachable = g_error_copy (failure);
  pthread_mutex_unlock (&priv->download_lock);

  if (failure != NULL)
    g_propagate_error (error, failure);
  return path;
}

gboolean
ps_finder_reserve_early (PsFinder *self, guint64 size)
{
  Private *priv = (Private *) self;
  gboolean granted;

  pthread_mutex_lock (&priv->lock);
  granted = priv->early_size == 0 || priv->early_size + size <= MAX_EARLY_SIZE;
  if (granted)
    priv->early_size += size;
  pthread_mutex_unlock (&priv->lock);
  return granted;
}

static void
clear_listed (gpointer data)
{
  g_free (((Listed *) data)->path);
}

static void
list_file (GArray *listing, const char *path)
{
  int fd = ps_finder_open_host_file (path, NULL);
  g_autoptr (PsElfFile) file = fd >= 0 ? ps_elf_file_new (fd, path, NULL) : NULL;

  if (file != NULL && file->build_id.size > 0)
    {
      Listed listed = { g_strdup (path), file->build_id };

      g_array_append_val (listing, listed);
    }
}

static GArray *
list_folder (PsFinder *self, const char *folder)
{
  g_autofree char *real = ps_host_resolve (ps_host_get_root (), NULL, folder);
  g_autoptr (GDir) dir = real != NULL ? g_dir_open (real, 0, NULL) : NULL;
  GArray *listing = g_array_new (FALSE, FALSE, sizeof (Listed));
  const char *name;

  g_array_set_clear_func (listing, clear_listed);
  if (dir == NULL)
    list_file (listing, folder);

  for (guint n = 0; dir != NULL && n < MAX_LISTED_FILES && (name = g_dir_read_name (dir)) != NULL &&
                    !ps_progress_cancelled (&self->progress, NULL);
       n++)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      list_file (listing, path);
    }
  return listing;
}

GPtrArray *
ps_finder_list_by_id (PsFinder *self, const char *folder, const PsBuildId *id)
{
  Private *priv = (Private *) self;
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  GArray *listing;

  pthread_mutex_lock (&priv->lock);
  listing = g_hash_table_lookup (priv->listings, folder);
  if (listing == NULL)
    g_hash_table_insert (priv->listings, g_strdup (folder), listing = list_folder (self, folder));
  pthread_mutex_unlock (&priv->lock);

  for (guint i = 0; i < listing->len; i++)
    if (ps_build_id_equal (&g_array_index (listing, Listed, i).build_id, id))
      g_ptr_array_add (paths, g_strdup (g_array_index (listing, Listed, i).path));
  return paths;
}
