#include "config.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-catalog-download.h"
#include "ps-catalog-private.h"
#include "ps-catalog-text.h"
#include "ps-mapfile.h"
#include "ps-paths.h"

/* Finds the files behind the paths that a catalog is read from. */

#define MAX_PATHS 20000 /* looked at under one folder; this also ends a circle of links */

/* One source: a file, or a folder with all that is below it. */
typedef struct
{
  PsCatalogBuilder *builder;
  GQueue folders;
  guint n_paths;
  gboolean has_tree, has_cpu;
} Walk;

/* Reads the catalogs in @folder, and queues the folders there. */
static gboolean
read_folder (Walk *self, const char *folder, gboolean only_compat, GError **error)
{
  g_autoptr (GPtrArray) paths = ps_catalog_list_folder (folder, error);

  if (paths == NULL)
    return FALSE;

  self->n_paths += paths->len;
  if (self->n_paths > MAX_PATHS)
    {
      g_autofree char *name = g_filename_display_name (folder);

      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("There are too many files around “%s” for a folder of event catalogs"), name);
      return FALSE;
    }

  for (guint i = 0; i < paths->len; i++)
    {
      PsCatalogFile file = { .path = paths->pdata[i], .only_compat = only_compat };
      g_autoptr (GError) problem = NULL;

      /* The Linux tree has a made-up architecture for perf's own tests. */
      if (g_file_test (file.path, G_FILE_TEST_IS_DIR) &&
          !g_str_has_suffix (file.path, "/arch/test"))
        g_queue_push_tail (&self->folders, g_strdup (file.path));

      if (!ps_catalog_is_json_file (file.path) ||
          ps_catalog_read_file (self->builder, &file, &problem))
        continue;

      if (!g_error_matches (problem, PS_ERROR, PS_ERROR_FOREIGN))
        {
          g_propagate_error (error, g_steal_pointer (&problem));
          return FALSE;
        }
      ps_catalog_builder_warn (self->builder, "%s", problem->message);
    }

  return TRUE;
}

/* No mapfile lists the catalogs of a system's other PMUs, which are in VENDOR/SYSTEM/sys. */
static gboolean
read_system_folders (Walk *self, const char *tree, GError **error)
{
  g_autoptr (GPtrArray) vendors = ps_catalog_list_folder (tree, NULL);

  for (guint i = 0; vendors != NULL && i < vendors->len; i++)
    {
      g_autoptr (GPtrArray) systems = ps_catalog_list_folder (vendors->pdata[i], NULL);

      for (guint j = 0; systems != NULL && j < systems->len; j++)
        {
          g_autofree char *folder = g_build_filename (systems->pdata[j], "sys", NULL);

          if (g_file_test (folder, G_FILE_TEST_IS_DIR) && !read_folder (self, folder, TRUE, error))
            return FALSE;
        }
    }

  return TRUE;
}

static void
add_models (PsCatalogBuilder *builder, const PsMapfile *mapfile, const char *tree)
{
  for (guint i = 0; i < mapfile->rows->len; i++)
    {
      const PsMapRow *row = &g_array_index (mapfile->rows, PsMapRow, i);
      g_autofree char *path = g_build_filename (tree, row->path, NULL);

      if (g_file_test (path, G_FILE_TEST_EXISTS))
        ps_catalog_builder_add_model (builder, row->model, tree);
    }
}

static gboolean
read_row (Walk *self, const char *tree, const PsMapRow *row, GError **error)
{
  g_autofree char *path = g_build_filename (tree, row->path, NULL);
  PsCatalogFile file = { .path = path, .pmu = row->pmu };
  Walk inner = { .builder = self->builder };
  const PsCpuModel *older = ps_cpu_model_get_stand_in (self->builder->catalog->model);
  gboolean ok;

  if (!g_file_test (path, row->is_file ? G_FILE_TEST_IS_REGULAR : G_FILE_TEST_IS_DIR))
    {
      if (!self->builder->unasked)
        ps_catalog_builder_warn (self->builder, _ ("“%s” is in the mapfile, but is missing"), path);
      return TRUE;
    }

  if (older != NULL && g_str_equal (older->name, row->model))
    {
      if (self->builder->exact || (self->builder->unasked && self->builder->has_cpu))
        return TRUE;
      if (!self->builder->has_cpu)
        self->builder->catalog->stand_in = older;
    }

  self->has_cpu = self->builder->has_cpu = TRUE;
  if (self->builder->catalog->kind == PS_CPU_UNKNOWN)
    self->builder->catalog->kind = ps_cpu_id_get_kind (row->pattern);
  self->builder->implied_kind = self->builder->catalog->kind;

  if (row->is_file)
    return ps_catalog_read_file (self->builder, &file, error);

  ok = read_folder (&inner, path, FALSE, error);
  g_queue_clear_full (&inner.folders, g_free);
  return ok;
}

static gboolean
read_tree (Walk *self, const char *mapfile_path, GError **error)
{
  PsCatalogBuilder *builder = self->builder;
  g_autofree char *tree = g_path_get_dirname (mapfile_path);
  g_autofree char *name = g_filename_display_name (mapfile_path);
  g_autofree char *text = ps_catalog_text_read (mapfile_path, name, error);
  g_autoptr (PsMapfile) mapfile = text != NULL ? ps_mapfile_parse (text, name, error) : NULL;
  g_autoptr (GHashTable) done = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) rows = NULL;

  if (mapfile == NULL)
    return FALSE;

  if (mapfile->bad_lines->len > 0)
    ps_catalog_builder_warn (builder,
                             ngettext ("%s:%u: Skipped %u malformed row, on this line",
                                       "%s:%u: Skipped %u malformed rows, the first on this line",
                                       mapfile->bad_lines->len),
                             name, g_array_index (mapfile->bad_lines, guint, 0),
                             mapfile->bad_lines->len);

  self->has_tree = TRUE;
  add_models (builder, mapfile, tree);

  rows = ps_mapfile_select (mapfile, builder->cpu_name, builder->catalog->cpu);
  for (guint i = 0; i < rows->len; i++)
    {
      const PsMapRow *row = rows->pdata[i];

      if (row->has_entries && g_hash_table_add (done, row->path) &&
          !read_row (self, tree, row, error))
        return FALSE;
    }

  return builder->identifiers->len == 0 || read_system_folders (self, tree, error);
}

static gboolean
walk_folders (Walk *self, const char *top, GError **error)
{
  g_autofree char *linux_tree = g_build_filename (top, PS_LINUX_TREE, NULL);
  gboolean ok = TRUE;

  g_queue_push_tail (&self->folders,
                     g_strdup (g_file_test (linux_tree, G_FILE_TEST_IS_DIR) ? linux_tree : top));

  while (ok && !g_queue_is_empty (&self->folders))
    {
      g_autofree char *folder = g_queue_pop_head (&self->folders);
      g_autofree char *mapfile = g_build_filename (folder, "mapfile.csv", NULL);

      if (g_cancellable_set_error_if_cancelled (self->builder->cancellable, error))
        ok = FALSE;
      else if (g_file_test (mapfile, G_FILE_TEST_IS_REGULAR))
        ok = read_tree (self, mapfile, error);
      else
        ok = read_folder (self, folder, FALSE, error);
    }

  g_queue_clear_full (&self->folders, g_free);
  return ok;
}

static gboolean
read_path (PsCatalogBuilder *builder, const char *path, GError **error)
{
  Walk walk = { .builder = builder };
  g_autofree char *name = g_filename_display_name (path);
  guint n_files = builder->catalog->n_files;
  gboolean ok;

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    ok = walk_folders (&walk, path, error);
  else if (g_str_has_suffix (path, ".csv"))
    ok = read_tree (&walk, path, error);
  else
    ok = ps_catalog_read_file (builder, &(PsCatalogFile){ .path = path }, error);
  g_queue_clear_full (&walk.folders, g_free);

  if (!ok || builder->unasked)
    return ok;

  if (walk.has_tree && !walk.has_cpu && builder->catalog->cpu != NULL)
    ps_catalog_builder_warn (builder, _ ("“%s” has no catalog for the CPU %s"), name,
                             builder->catalog->cpu);
  else if (walk.has_tree && !walk.has_cpu)
    ps_catalog_builder_warn (builder, _ ("A CPU must be chosen to read the catalogs in “%s”"),
                             name);
  else if (!walk.has_tree && builder->catalog->n_files == n_files)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_FOREIGN,
                   _ ("“%s” is not a folder of event catalogs: it has no mapfile.csv, and no JSON "
                      "file with events"),
                   name);
      return FALSE;
    }

  return TRUE;
}

typedef gboolean (*ReadFunc) (PsCatalogBuilder *builder, GError **error);

/* Reads all of @path or, when that is NULL, all that @func does; or else nothing of it. */
static gboolean
read_source (PsCatalogBuilder *builder, const char *path, ReadFunc func, GError **error)
{
  PsCatalog *catalog = builder->catalog;
  guint n_events = catalog->events->len, n_metrics = catalog->metrics->len;
  guint n_files = catalog->n_files;
  const PsCpuModel *stand_in = catalog->stand_in;
  gboolean has_cpu = builder->has_cpu;

  builder->root++;
  if ((path != NULL ? read_path (builder, path, error) : func (builder, error)) &&
      ps_catalog_link_metrics (builder, n_metrics, error))
    return TRUE;

  g_ptr_array_set_size (catalog->events, n_events);
  g_ptr_array_set_size (catalog->metrics, n_metrics);
  g_ptr_array_set_size (catalog->metrics_by_rank, n_metrics);
  catalog->n_files = n_files;
  catalog->stand_in = stand_in;
  builder->has_cpu = has_cpu;
  return FALSE;
}

static void
read_optional (PsCatalogBuilder *builder, const char *path, ReadFunc func)
{
  g_autoptr (GError) error = NULL;

  if (!read_source (builder, path, func, &error))
    ps_catalog_builder_warn (builder, "%s", error->message);
}

static void
read_installed (PsCatalogBuilder *builder)
{
  g_autofree char *downloads = ps_catalog_download_dup_folder ();
  g_autoptr (GPtrArray) folders = ps_catalog_list_folder (downloads, NULL);
  char *own = ps_paths_find_data ("catalogs");

  if (folders == NULL)
    folders = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (folders, g_build_filename (g_get_user_data_dir (), "perfscope/catalogs", NULL));
  for (const char *const *data = g_get_system_data_dirs (); *data != NULL; data++)
    g_ptr_array_add (folders, g_build_filename (*data, "perfscope/catalogs", NULL));
  if (own != NULL)
    g_ptr_array_add (folders, own);

  for (guint i = 0; i < folders->len; i++)
    {
      guint first;

      g_ptr_array_find_with_equal_func (folders, folders->pdata[i], g_str_equal, &first);
      if (first == i && g_file_test (folders->pdata[i], G_FILE_TEST_IS_DIR))
        read_optional (builder, folders->pdata[i], NULL);
    }
}

/* @tree is the pmu-events/arch of a Linux source. */
static void
read_linux_tree (PsCatalogBuilder *builder, const char *tree, gboolean all_cpus)
{
  g_autofree char *folder = g_build_filename (
      tree, all_cpus ? NULL : ps_cpu_kind_get_arch (builder->catalog->kind), NULL);

  builder->exact = TRUE;
  if (g_file_test (folder, G_FILE_TEST_IS_DIR))
    read_optional (builder, folder, NULL);
  builder->exact = FALSE;
}

/* What the system has without being set up for us. Versions of one catalog differ in their names
 * and formulas, so the search ends with the first that has the CPU. */
static void
read_system (PsCatalogBuilder *builder, const PsCatalogOptions *options)
{
  gboolean all = (options->flags & PS_CATALOG_ALL_CPUS) != 0;
  g_autoptr (GPtrArray) trees = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *unpacked = NULL;

  if (!all && (builder->has_cpu || builder->catalog->kind == PS_CPU_UNKNOWN))
    return;

  trees = ps_linux_source_list_trees ();
  for (guint i = 0; i < trees->len && (all || !builder->has_cpu); i++)
    read_linux_tree (builder, trees->pdata[i], all);

  if (all)
    ps_catalog_add_perf_models (builder);
  if (!builder->has_cpu)
    read_optional (builder, NULL, ps_catalog_read_perf_table);

  if (all || !builder->has_cpu)
    unpacked = ps_linux_source_unpack (options, builder->cancellable, &error);
  if (unpacked != NULL)
    read_linux_tree (builder, unpacked, all);
  else if (error != NULL)
    ps_catalog_builder_warn (builder, "%s", error->message);
}

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* A file that is named directly may be for any CPU. So without a CPU from the caller, the layout
 * is the one that the files imply, or else the one in sysfs. */
static void
choose_core_layout (PsCatalogBuilder *builder, gboolean cpu_given)
{
  PsCatalog *catalog = builder->catalog;
  PsCpuKind kind =
      cpu_given && catalog->kind != PS_CPU_UNKNOWN ? catalog->kind : builder->implied_kind;

  if (kind != PS_CPU_UNKNOWN &&
      (kind != catalog->kind || !g_hash_table_contains (catalog->layouts, PS_CORE_PMU)))
    g_hash_table_insert (catalog->layouts, g_strdup (PS_CORE_PMU), ps_layout_new_for_cpu (kind));
}

static gboolean
read_all (PsCatalogBuilder *builder, const PsCatalogOptions *options, GError **error)
{
  gboolean is_host = builder->catalog->is_host;

  if (is_host)
    ps_catalog_read_sysfs_layouts (builder);
  if (options->flags & PS_CATALOG_GENERIC)
    ps_catalog_add_generic (builder);

  for (const char *const *path = options->paths; path != NULL && *path != NULL; path++)
    {
      if (options->flags & PS_CATALOG_TOLERANT)
        read_optional (builder, *path, NULL);
      else if (!read_source (builder, *path, NULL, error))
        return FALSE;
    }

  builder->unasked = TRUE;
  for (const char *const *path = options->optional_paths; path != NULL && *path != NULL; path++)
    read_optional (builder, *path, NULL);

  if (options->flags & PS_CATALOG_INSTALLED)
    {
      read_installed (builder);
      read_system (builder, options);
    }

  builder->root++;
  if ((options->flags & PS_CATALOG_SYSFS) && is_host)
    ps_catalog_add_sysfs_events (builder);
  if ((options->flags & PS_CATALOG_BROWSE) && (options->flags & PS_CATALOG_INSTALLED))
    ps_catalog_add_tracepoints (builder);

  if ((options->flags & PS_CATALOG_PERF_LIST) && is_host)
    read_optional (builder, NULL, ps_catalog_run_perf_list);
  else if (options->flags & PS_CATALOG_PERF_LIST)
    ps_catalog_builder_warn (
        builder, "%s", _ ("perf was not asked: it lists the events of this computer’s CPU only"));

  return !g_cancellable_set_error_if_cancelled (builder->cancellable, error);
}

static void
set_cpu (PsCatalog *self, const char *cpu)
{
  g_autofree char *host = ps_cpu_id_of_host ();
  const PsCpuModel *model = ps_cpu_model_of_id (host);

  self->cpu = cpu != NULL ? ps_cpu_resolve (cpu) : g_strdup (host);
  self->kind = ps_cpu_id_get_kind (self->cpu);
  self->host_model = model;
  self->model = cpu != NULL ? ps_cpu_model_of_id (self->cpu) : model;
  self->is_host = g_strcmp0 (self->cpu, host) == 0 || (model != NULL && model == self->model);
}

PsCatalog *
ps_catalog_load (const PsCatalogOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (PsCatalog) catalog = ps_catalog_new ();
  g_autoptr (GHashTable) standards =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
  g_autoptr (GPtrArray) identifiers = g_ptr_array_new_with_free_func (g_free);
  PsCatalogBuilder builder = {
    .catalog = catalog,
    .cancellable = cancellable,
    .cpu_name = options->cpu,
    .strict = (options->flags & PS_CATALOG_STRICT) != 0,
    .standards = standards,
    .identifiers = identifiers,
  };

  set_cpu (catalog, options->cpu);
  if (!read_all (&builder, options, error))
    return NULL;

  choose_core_layout (&builder, options->cpu != NULL);
  ps_catalog_builder_finish_events (&builder);
  if (options->flags & PS_CATALOG_BROWSE)
    ps_catalog_mark_obstacles (&builder);
  g_ptr_array_sort (catalog->models, compare_strings);
  return g_steal_pointer (&catalog);
}

PsCatalogOptions *
ps_catalog_options_copy (const PsCatalogOptions *self)
{
  PsCatalogOptions *copy = g_memdup2 (self, sizeof *self);

  copy->paths = (const char *const *) g_strdupv ((char **) self->paths);
  copy->optional_paths = (const char *const *) g_strdupv ((char **) self->optional_paths);
  copy->cpu = g_strdup (self->cpu);
  return copy;
}

void
ps_catalog_options_free (PsCatalogOptions *self)
{
  g_strfreev ((char **) self->paths);
  g_strfreev ((char **) self->optional_paths);
  g_free ((char *) self->cpu);
  g_free (self);
}
