/* An entry is a checksum and then the contents. The checksum begins from its id, name and stamp, so
 * a stale entry fails it as a damaged one does. Entries appear whole, by rename(), with no lock. */

#include "config.h"

#include "ps-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <isa-l/crc64.h>
#include <sys/resource.h>

#include "ps-error.h"
#include "ps-file-bytes.h"
#include "ps-read.h"
#include "ps-sort.h"
#include "ps-text.h"

#define SUFFIX ".cache"

typedef struct
{
  char *path;
  guint64 size;
  gint64 used; /* in nanoseconds */
} Entry;

char *
ps_cache_dup_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), "perfscope", "debug-info", NULL);
}

char *
ps_cache_stamp_file (const struct stat *status)
{
  return g_strdup_printf ("%ju %jd %jd.%ld %jd.%ld", (uintmax_t) status->st_ino,
                          (intmax_t) status->st_size, (intmax_t) status->st_mtim.tv_sec,
                          status->st_mtim.tv_nsec, (intmax_t) status->st_ctim.tv_sec,
                          status->st_ctim.tv_nsec);
}

static char *
dup_path (const char *folder, const PsBuildId *id, const char *name)
{
  g_autofree char *hex = ps_build_id_to_string (id);

  return g_strconcat (folder, "/", hex, "-", name, SUFFIX, NULL);
}

static guint64
start_checksum (const char *path, const char *stamp)
{
  g_autofree char *text = g_strjoin (" ", strrchr (path, '/'), PACKAGE_VERSION, stamp, NULL);

  return crc64_ecma_refl (0, (guint8 *) text, strlen (text) + 1);
}

static gboolean
is_private (const struct stat *status)
{
  return status->st_uid == geteuid () && (status->st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

static GBytes *
read_entry (int fd, guint64 seed)
{
  g_autoptr (GBytes) contents = NULL;
  struct stat status;
  guint64 checksum;
  guint8 *data;
  gsize size;

  if (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode) || !is_private (&status) ||
      status.st_size > PS_CACHE_MAX_SIZE || !ps_read_at (fd, &checksum, sizeof checksum, 0))
    return NULL;

  /* A mapping could change after it was checked. */
  size = status.st_size - sizeof checksum;
  contents = ps_file_bytes_allocate (size, &data);
  if (contents == NULL || !ps_read_at (fd, data, size, sizeof checksum) ||
      crc64_ecma_refl (seed, data, size) != checksum)
    return NULL;

  futimens (fd, NULL);
  return g_steal_pointer (&contents);
}

GBytes *
ps_cache_load (const PsBuildId *id, const char *name, const char *stamp)
{
  g_autofree char *folder = ps_cache_dup_folder ();
  g_autofree char *path = dup_path (folder, id, name);
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  GBytes *contents;

  if (fd < 0)
    return NULL;

  contents = read_entry (fd, start_checksum (path, stamp));
  close (fd);
  return contents;
}

static void
clear_entry (gpointer data)
{
  g_free (((Entry *) data)->path);
}

/* With those that are half written, so that what a crash leaves behind goes in its turn. */
static GArray *
list_entries (void)
{
  g_autofree char *folder = ps_cache_dup_folder ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  const char *name;

  g_array_set_clear_func (entries, clear_entry);
  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      struct stat status;

      if (strstr (name, SUFFIX) != NULL && lstat (path, &status) == 0 && !S_ISDIR (status.st_mode))
        {
          Entry entry = { g_steal_pointer (&path), status.st_size,
                          status.st_mtim.tv_sec * G_GINT64_CONSTANT (1000000000) +
                              status.st_mtim.tv_nsec };

          g_array_append_val (entries, entry);
        }
    }
  return entries;
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (((const Entry *) b)->used, ((const Entry *) a)->used);
}

static void
prune (void)
{
  g_autoptr (GArray) entries = list_entries ();
  guint64 total = 0;

  g_array_sort (entries, compare_newest_first);
  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      if (i >= PS_CACHE_MAX_ENTRIES || entry->size > PS_CACHE_MAX_SIZE - total)
        g_unlink (entry->path);
      else
        total += entry->size;
    }
}

/* Under sudo the home folder can be another user's, who could not remove what root made there. */
static gboolean
make_folder (const char *folder)
{
  g_autofree char *above = g_strdup (folder);
  struct stat status;

  while (stat (above, &status) != 0)
    {
      char *parent = g_path_get_dirname (above);
      gboolean is_top = g_str_equal (parent, above);

      g_free (above);
      above = parent;
      if (is_top)
        return FALSE;
    }

  return (status.st_uid == geteuid () || status.st_uid == 0) &&
         g_mkdir_with_parents (folder, 0700) == 0 && stat (folder, &status) == 0 &&
         status.st_uid == geteuid () && (is_private (&status) || chmod (folder, 0700) == 0);
}

static gboolean
write_entry (int fd, guint64 seed, const GPtrArray *pieces)
{
  guint64 checksum = seed, at = sizeof checksum;
  struct rlimit limit;

  /* To write past the user's limit would end the process. */
  if (getrlimit (RLIMIT_FSIZE, &limit) != 0)
    return FALSE;

  for (guint i = 0; i < pieces->len; i++)
    {
      gsize size;
      const guint8 *data = g_bytes_get_data (pieces->pdata[i], &size);

      checksum = crc64_ecma_refl (checksum, data, size);
      if (at + size > MIN (limit.rlim_cur, PS_CACHE_MAX_SIZE) ||
          pwrite (fd, data, size, at) != (gssize) size)
        return FALSE;
      at += size;
    }
  return pwrite (fd, &checksum, sizeof checksum, 0) == sizeof checksum;
}

void
ps_cache_store (const PsBuildId *id, const char *name, const char *stamp, const GPtrArray *pieces)
{
  g_autofree char *folder = ps_cache_dup_folder ();
  g_autofree char *path = dup_path (folder, id, name);
  g_autofree char *temporary = g_strconcat (path, ".XXXXXX", NULL);
  int fd = make_folder (folder) ? g_mkstemp_full (temporary, O_WRONLY | O_CLOEXEC, 0600) : -1;
  gboolean written;

  if (fd < 0)
    return;

  written = write_entry (fd, start_checksum (path, stamp), pieces);
  if (close (fd) != 0 || !written || g_rename (temporary, path) != 0)
    g_unlink (temporary);
  prune ();
}

guint64
ps_cache_get_size (void)
{
  g_autoptr (GArray) entries = list_entries ();
  guint64 total = 0;

  for (guint i = 0; i < entries->len; i++)
    total += g_array_index (entries, Entry, i).size;
  return total;
}

gboolean
ps_cache_clear (GError **error)
{
  g_autoptr (GArray) entries = list_entries ();

  for (guint i = 0; i < entries->len; i++)
    {
      const char *path = g_array_index (entries, Entry, i).path;

      if (g_unlink (path) != 0 && errno != ENOENT)
        {
          int code = errno;
          g_autofree char *name = ps_text_sanitize (path, -1);

          g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
                       _ ("“%s” cannot be removed: %s."), name, g_strerror (code));
          return FALSE;
        }
    }
  return TRUE;
}
