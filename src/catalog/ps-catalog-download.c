#include "config.h"

#include "ps-catalog-download.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdio.h>

#include "ps-catalog-private.h"
#include "ps-linux-repository.h"
#include "ps-mapfile.h"

#define MAPFILE "mapfile.csv"
#define MAX_FILES 256
#define MAX_BYTES (64 << 20) /* ten times the largest CPU's */

/* All is kept in memory until it is complete, so that even a killed download leaves nothing. */
typedef struct
{
  PsLinuxRepository *repository;
  const PsProgress *progress;
  char *arch;        /* its folder in the repository */
  GHashTable *files; /* GBytes, by their paths below `arch` */
} Download;

static void
clear_download (Download *self)
{
  g_clear_pointer (&self->repository, ps_linux_repository_free);
  g_clear_pointer (&self->files, g_hash_table_unref);
  g_free (self->arch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Download, clear_download)

char *
ps_catalog_download_dup_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), "perfscope/downloaded-catalogs", NULL);
}

char *
ps_catalog_download_dup_path (const char *name)
{
  g_autofree char *folder = ps_catalog_download_dup_folder ();
  g_autofree char *flat = g_strdelimit (g_strconcat ("linux-", name, NULL), "/", '-');

  return g_build_filename (folder, flat, NULL);
}

gboolean
ps_catalog_download_exists (const char *name)
{
  g_autofree char *path = ps_catalog_download_dup_path (name);

  return g_file_test (path, G_FILE_TEST_IS_DIR);
}

/* The name of the model that the mapfile has for the CPU, which is also its folder. */
static char *
find_model (Download *self, const char *id, const char *title, GError **error)
{
  GBytes *bytes = ps_linux_repository_read (self->repository, self->arch, MAPFILE, error);
  g_autofree char *text = NULL;
  g_autoptr (PsMapfile) mapfile = NULL;
  g_autoptr (GPtrArray) rows = NULL;

  if (bytes == NULL)
    return NULL;

  g_hash_table_insert (self->files, g_strdup (MAPFILE), bytes);
  text = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  mapfile = ps_mapfile_parse (text != NULL ? text : "", MAPFILE, error);
  if (mapfile == NULL)
    return NULL;

  rows = ps_mapfile_select (mapfile, NULL, id);
  if (rows->len > 0)
    return g_strdup (((const PsMapRow *) rows->pdata[0])->path);

  g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND, _ ("The Linux source has no catalog for %s"),
               title);
  return NULL;
}

/* Those of the model, and those beside the mapfile, which ArchStdEvent refers to. */
static GPtrArray *
list_wanted (Download *self, const char *model, GError **error)
{
  const char *const folders[] = { "", model };
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  guint64 size = 0;

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *folder = g_build_filename (self->arch, folders[i], NULL);
      const GPtrArray *files = ps_linux_repository_list (self->repository, folder, error);

      if (files == NULL)
        return NULL;

      for (guint j = 0; j < files->len; j++)
        {
          const PsRemoteFile *file = files->pdata[j];

          if (!g_str_has_suffix (file->name, ".json"))
            continue;
          g_ptr_array_add (paths, g_build_filename (folders[i], file->name, NULL));
          size += file->size;
        }
    }

  if (paths->len > MAX_FILES || size > MAX_BYTES)
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_LIMIT,
                           _ ("The server lists too much for the catalog of one CPU"));
      return NULL;
    }

  ps_linux_repository_expect (self->repository, size);
  return g_steal_pointer (&paths);
}

static gboolean
read_files (Download *self, const char *model, GError **error)
{
  g_autoptr (GPtrArray) paths = list_wanted (self, model, error);

  for (guint i = 0; paths != NULL && i < paths->len; i++)
    {
      g_autofree char *message =
          g_strdup_printf (_ ("Downloading file %u of %u"), i + 1, paths->len);
      GBytes *bytes;

      ps_progress_report (self->progress, message, -1);
      bytes = ps_linux_repository_read (self->repository, self->arch, paths->pdata[i], error);
      if (bytes == NULL)
        return FALSE;
      g_hash_table_insert (self->files, g_strdup (paths->pdata[i]), bytes);
    }

  return paths != NULL;
}

static gboolean
fail_with_errno (const char *path, GError **error)
{
  const char *cause = g_strerror (errno);
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, PS_ERROR, PS_ERROR_FAILED, _ ("“%s” cannot be changed: %s"), name, cause);
  return FALSE;
}

static gboolean
write_files (Download *self, const char *tree, GError **error)
{
  GHashTableIter iter;
  gpointer name, bytes;

  g_hash_table_iter_init (&iter, self->files);
  while (g_hash_table_iter_next (&iter, &name, &bytes))
    {
      g_autofree char *path = g_build_filename (tree, name, NULL);
      g_autofree char *folder = g_path_get_dirname (path);

      if (g_mkdir_with_parents (folder, 0777) != 0)
        return fail_with_errno (folder, error);
      if (!g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                     G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                     0666, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
check_tree (Download *self, const char *tree, const char *id, GError **error)
{
  PsCatalogOptions options = { .paths = (const char *const[]){ tree, NULL }, .cpu = id };
  g_autoptr (PsCatalog) catalog = ps_catalog_load (
      &options, self->progress != NULL ? self->progress->cancellable : NULL, error);

  if (catalog != NULL && catalog->events->len == 0)
    g_set_error_literal (error, PS_ERROR, PS_ERROR_CORRUPT,
                         _ ("The files that the server sent hold no events"));
  return catalog != NULL && catalog->events->len > 0;
}

/* A hidden folder, which catalogs are not read from, on the file system of the downloads. */
static char *
make_workplace (GError **error)
{
  g_autofree char *folder = ps_catalog_download_dup_folder ();
  g_autofree char *workplace = g_build_filename (folder, ".partial-XXXXXX", NULL);

  if (g_mkdir_with_parents (folder, 0777) == 0 && g_mkdtemp (workplace) != NULL)
    return g_steal_pointer (&workplace);

  fail_with_errno (folder, error);
  return NULL;
}

/* Where a file system cannot exchange two folders, the old one steps aside to @spare first. */
static gboolean
replace_folder (const char *from, const char *to, const char *spare, GError **error)
{
  gboolean moved;

  if (renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0)
    return TRUE;

  moved = g_rename (to, spare) == 0;
  if (g_rename (from, to) == 0)
    return TRUE;

  fail_with_errno (to, error);
  if (moved)
    g_rename (spare, to);
  return FALSE;
}

static gboolean
save (Download *self, const char *model, const char *id, GError **error)
{
  g_autofree char *path = ps_catalog_download_dup_path (model);
  g_autofree char *workplace = make_workplace (error);
  g_autofree char *tree = NULL, *spare = NULL;
  gboolean ok;

  if (workplace == NULL)
    return FALSE;

  tree = g_build_filename (workplace, "new", NULL);
  spare = g_build_filename (workplace, "old", NULL);
  ok = write_files (self, tree, error) && check_tree (self, tree, id, error) &&
       replace_folder (tree, path, spare, error);
  ps_catalog_remove_folder (workplace);
  return ok;
}

char *
ps_catalog_download (const char *cpu, guint timeout, const PsProgress *progress, GError **error)
{
  g_autofree char *id = ps_cpu_resolve (cpu);
  const char *arch = ps_cpu_kind_get_arch (ps_cpu_id_get_kind (id));
  const PsCpuModel *known = ps_cpu_model_of_id (id);
  g_auto (Download) self = { .progress = progress };
  g_autofree char *model = NULL;
  const char *name;

  if (arch == NULL)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                   _ ("“%s” is neither a CPU’s name, such as “Zen 4”, nor its id, such as "
                      "GenuineIntel-6-5E-3"),
                   id != NULL ? id : "");
      return NULL;
    }

  self.repository = ps_linux_repository_new (timeout, progress, error);
  if (self.repository == NULL)
    return NULL;

  self.arch = g_build_filename ("/" PS_LINUX_TREE, arch, NULL);
  self.files =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);

  ps_progress_report (progress, _ ("Looking for the CPU’s files"), -1);
  model = find_model (&self, id, known != NULL ? known->title : id, error);
  if (model == NULL || !read_files (&self, model, error))
    return NULL;

  name = known != NULL ? known->name : model;
  return save (&self, name, id, error) ? g_strdup (name) : NULL;
}

gboolean
ps_catalog_download_remove (const char *name, GError **error)
{
  g_autofree char *path = ps_catalog_download_dup_path (name);
  g_autofree char *workplace = NULL;
  gboolean ok;

  if (!ps_catalog_download_exists (name))
    {
      g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND, _ ("No catalog was downloaded for %s"),
                   ps_cpu_title (name));
      return FALSE;
    }

  /* It goes out of sight first, so that nobody reads half of it. */
  workplace = make_workplace (error);
  if (workplace == NULL)
    return FALSE;

  ok = g_rename (path, workplace) == 0 || fail_with_errno (path, error);
  ps_catalog_remove_folder (workplace);
  return ok;
}
