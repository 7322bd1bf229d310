#include "config.h"

#include "ps-search.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "ps-host-path.h"

#define MAX_TAILS 16

static void
offer (PsSearch *self, const char *sysroot, const char *path)
{
  g_autofree char *shown = g_build_filename (sysroot != NULL ? sysroot : "", path, NULL);
  g_autofree char *real = NULL;
  g_autoptr (PsElfFile) file = NULL;
  g_autoptr (GError) error = NULL;
  int fd;

  if (self->found != NULL || ps_progress_cancelled (&self->finder->progress, NULL))
    return;

  ps_binary_status_add_tried (self->status, shown);
  real = ps_host_resolve (ps_host_get_root (), sysroot, path);
  if (real == NULL && errno != EACCES)
    return;

  /* Outside a sandbox the name that the user knows is better than the one behind the links. */
  fd = ps_host_open_regular (real != NULL ? real : shown, &error);
  if (fd >= 0)
    file = ps_elf_file_new (fd,
                            sysroot == NULL && ps_host_get_root () == NULL ? path
                            : real != NULL                                 ? real
                                                                           : shown,
                            &error);

  if (file != NULL && self->accept (self, file))
    self->found = ps_elf_file_ref (file);
  if (file != NULL)
    ps_elf_file_spare_descriptor (file);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED))
    self->status->cause = PS_CAUSE_DENIED;
  if (error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY))
    ps_binary_status_add_problem (self->status, "%s", error->message);
}

void
ps_search_try (PsSearch *self, const char *first, ...)
{
  g_autofree char *path = NULL;
  va_list parts;

  va_start (parts, first);
  path = g_build_filename_valist (first, &parts);
  va_end (parts);
  offer (self, NULL, path);
}

void
ps_search_try_in_sysroot (PsSearch *self, const char *first, ...)
{
  g_autofree char *path = NULL;
  va_list parts;

  if (self->finder->options.sysroot == NULL)
    return;

  va_start (parts, first);
  path = g_build_filename_valist (first, &parts);
  va_end (parts);
  offer (self, self->finder->options.sysroot, path);
}

void
ps_search_try_in_container (PsSearch *self, gint32 pid, const char *path)
{
  g_autofree char *root =
      self->found == NULL ? ps_finder_find_container (self->finder, pid, NULL) : NULL;

  if (root != NULL)
    offer (self, root, path);
}

void
ps_search_try_tails (PsSearch *self, const char *folder, const char *path)
{
  guint n = 0;

  for (gssize at = strlen (path) - 1; at >= 0 && n < MAX_TAILS && self->found == NULL; at--)
    if (path[at] != '/' && (at == 0 || path[at - 1] == '/'))
      {
        g_autofree char *whole = g_build_filename (folder, path + at, NULL);
        g_autofree char *real = ps_host_resolve (ps_host_get_root (), NULL, whole);

        /* To list every tail as tried would bury the places that matter. */
        if (n++ == 0 || real != NULL)
          offer (self, NULL, whole);
      }
}

char *
ps_search_id_path (const PsBuildId *id, const char *suffix)
{
  g_autofree char *hex = ps_build_id_to_string (id);

  return id->size > 0 ? g_strdup_printf (".build-id/%.2s/%s%s", hex, hex + 2, suffix) : NULL;
}

void
ps_search_try_cache (PsSearch *self, const char *folder, const PsBuildId *id, const char *member)
{
  g_autofree char *entry = ps_search_id_path (id, "");
  g_autofree char *path = NULL;
  g_autofree char *real = NULL;
  gboolean is_own = folder == NULL;

  if (entry == NULL || self->found != NULL)
    return;
  if (is_own)
    folder = self->finder->cache_dir;

  /* In old caches, and in the folders of distributions, the entry is the file itself. */
  path = g_build_filename (folder, entry, NULL);
  real = ps_host_resolve (ps_host_get_root (), NULL, path);
  if (real != NULL && !g_file_test (real, G_FILE_TEST_IS_DIR))
    offer (self, NULL, path);
  else if (real != NULL || is_own)
    ps_search_try (self, path, member, NULL);
}

void
ps_search_try_listing (PsSearch *self, const char *folder, const PsBuildId *id)
{
  g_autoptr (GPtrArray) paths = NULL;

  if (self->found != NULL || id->size == 0)
    return;

  paths = ps_finder_list_by_id (self->finder, folder, id);
  for (guint i = 0; i < paths->len; i++)
    offer (self, NULL, paths->pdata[i]);
}

/* A server's address may hold a password, and the places tried end up in reports. */
static void
note_servers (PsSearch *self, const char *urls)
{
  g_auto (GStrv) servers = g_strsplit (urls, " ", -1);

  for (guint i = 0; servers[i] != NULL; i++)
    {
      g_autoptr (GUri) uri = g_uri_parse (servers[i], G_URI_FLAGS_NONE, NULL);
      g_autofree char *shown =
          uri != NULL ? g_uri_to_string_partial (uri, G_URI_HIDE_USERINFO) : NULL;

      if (servers[i][0] != '\0')
        ps_binary_status_add_tried (self->status, shown != NULL ? shown : servers[i]);
    }
}

/* The client keeps whatever a server sends, be it a proxy's login page. */
static gboolean
check_download (const char *path, const PsBuildId *id, GError **error)
{
  int fd = ps_host_open_regular (path, error);
  g_autoptr (PsElfFile) file = fd >= 0 ? ps_elf_file_new (fd, path, NULL) : NULL;

  if (fd < 0)
    return FALSE;

  /* Section headers come last, so a file that was cut has lost them. */
  if (file != NULL && ps_build_id_equal (id, &file->build_id) &&
      (file->header.e_shoff == 0 || file->n_sections > 0))
    return TRUE;

  unlink (path);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                       _ ("A debuginfod server sent a damaged or wrong file, which was not kept."));
  return FALSE;
}

void
ps_search_try_servers (PsSearch *self, PsDownloadKind kind, const PsBuildId *id, const char *name)
{
  const char *urls = ps_finder_get_urls (self->finder);
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;

  if (self->found != NULL || urls == NULL || id->size == 0)
    return;

  note_servers (self, urls);
  path = ps_finder_download (self->finder, kind, id, name, &error);
  if (path != NULL && check_download (path, id, &error))
    offer (self, NULL, path);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) &&
           !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      if (self->status->cause == PS_CAUSE_NONE)
        self->status->cause = PS_CAUSE_SERVER;
      ps_binary_status_add_problem (self->status, "%s", error->message);
    }
}

const char **
ps_search_get_folders (PsFinder *finder)
{
  guint n = finder->options.search_dirs != NULL ? g_strv_length (finder->options.search_dirs) : 0;
  const char **folders = g_new0 (const char *, n + 2);

  for (guint i = 0; i < n; i++)
    folders[i] = finder->options.search_dirs[i];
  folders[n] = finder->recording_dir;
  return folders;
}
