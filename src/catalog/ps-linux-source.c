#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <string.h>

#include "ps-catalog-private.h"
#include "ps-child.h"
#include "ps-host-path.h"

/* The Linux sources that distributions put in /usr/src, as folders or as archives. */

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  const char *first = strrchr (*(char *const *) a, '/'),
             *second = strrchr (*(char *const *) b, '/');

  return strverscmp (second + strcspn (second, G_CSET_DIGITS),
                     first + strcspn (first, G_CSET_DIGITS));
}

static GPtrArray *
list_sources (void)
{
  const char *given = g_getenv ("PERFSCOPE_USR_SRC"), *root = ps_host_get_root ();
  g_autofree char *usual = g_strconcat (root != NULL ? root : "", "/usr/src", NULL);
  GPtrArray *paths = ps_catalog_list_folder (given != NULL ? given : usual, NULL);

  if (paths == NULL)
    return g_ptr_array_new ();

  g_ptr_array_sort (paths, compare_newest_first);
  return paths;
}

GPtrArray *
ps_linux_source_list_trees (void)
{
  g_autoptr (GPtrArray) paths = list_sources ();
  GPtrArray *trees = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *tree = g_build_filename (paths->pdata[i], PS_LINUX_TREE, NULL);

      if (g_file_test (tree, G_FILE_TEST_IS_DIR))
        g_ptr_array_add (trees, g_steal_pointer (&tree));
    }

  return trees;
}

/* A name for its copy in the cache, which changes when the archive does; NULL for another file. */
static char *
dup_copy_name (const char *path)
{
  const char *name = strrchr (path, '/') + 1;
  GStatBuf status;

  if (!g_regex_match_simple ("^linux-(source-)?[0-9].*\\.tar(\\.(xz|gz|bz2|zst))?$", name,
                             G_REGEX_RAW, 0) ||
      g_stat (path, &status) != 0 || !S_ISREG (status.st_mode))
    return NULL;
  return g_strdup_printf ("%s-%jd-%jd", name, (intmax_t) status.st_size,
                          (intmax_t) status.st_mtime);
}

static gboolean
run_tar (const char *archive, const char *folder, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocess) tar =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE, error,
                        "tar", "--extract", "--force-local", "--file", archive, "--directory",
                        folder, "--no-same-owner", "--no-same-permissions", "--strip-components=5",
                        "--wildcards", "--no-wildcards-match-slash", "*/" PS_LINUX_TREE, NULL);
  g_autoptr (GBytes) said = NULL;
  g_autofree char *text = NULL;

  if (tar == NULL)
    return FALSE;

  if (!ps_child_wait (tar, 0, cancellable, NULL, &said, error))
    {
      g_subprocess_wait (tar, NULL, NULL);
      return FALSE;
    }
  if (g_subprocess_get_successful (tar))
    return TRUE;

  text = g_bytes_get_size (said) > 0
             ? g_utf8_make_valid (g_bytes_get_data (said, NULL), g_bytes_get_size (said))
             : g_strdup ("tar");
  g_set_error (error, PS_ERROR, PS_ERROR_FAILED, "%.*s", (int) strcspn (text, "\n"), text);
  return FALSE;
}

/* The copy appears whole or not at all, and takes the place of those of earlier archives. */
static gboolean
make_copy (const char *archive, const char *copy, GCancellable *cancellable, GError **error)
{
  g_autofree char *cache = g_path_get_dirname (copy);
  g_autofree char *partial = g_build_filename (cache, ".partial-XXXXXX", NULL);
  g_autoptr (GPtrArray) earlier = ps_catalog_list_folder (cache, NULL);
  gboolean ok;

  if (g_mkdir_with_parents (cache, 0700) != 0 || g_mkdtemp (partial) == NULL)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_FAILED, "%s: %s", cache, g_strerror (errno));
      return FALSE;
    }

  /* Renaming fails only when another process has been quicker. */
  ok = run_tar (archive, partial, cancellable, error);
  if (!ok || g_rename (partial, copy) != 0)
    ps_catalog_remove_folder (partial);

  for (guint i = 0; ok && earlier != NULL && i < earlier->len; i++)
    if (!g_str_equal (earlier->pdata[i], copy))
      ps_catalog_remove_folder (earlier->pdata[i]);
  return ok;
}

char *
ps_linux_source_unpack (const PsCatalogOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) paths = list_sources ();
  g_autofree char *name = NULL, *copy = NULL, *shown = NULL, *message = NULL;
  const char *archive = NULL;

  for (guint i = 0; i < paths->len && name == NULL; i++)
    {
      archive = paths->pdata[i];
      name = dup_copy_name (archive);
    }
  if (name == NULL)
    return NULL;

  copy = g_build_filename (g_get_user_cache_dir (), "perfscope/linux-catalogs", name, NULL);
  if (g_file_test (copy, G_FILE_TEST_IS_DIR))
    return g_steal_pointer (&copy);
  if ((options->flags & (PS_CATALOG_BROWSE | PS_CATALOG_ALL_CPUS)) == 0)
    return NULL;

  shown = g_filename_display_name (archive);
  message = g_strdup_printf (_ ("Unpacking the catalogs of “%s”, which is done only once"), shown);
  if (options->warn != NULL)
    options->warn (message);

  if (make_copy (archive, copy, cancellable, error))
    return g_steal_pointer (&copy);

  g_prefix_error (error, _ ("The catalogs of “%s” cannot be unpacked: "), shown);
  return NULL;
}
