#include "config.h"

#include "ps-paths.h"

#include <dlfcn.h>
#include <glib/gi18n.h>
#include <locale.h>

#include "ps-error.h"

/* Programs are built under src/ or tests/, and data/meson.build leaves a mark beside those. Only
 * the folder just above one of them is believed, so that a mark put in a shared parent such as
 * /tmp cannot feed translations, which are format strings, to an installed program. */
static char *
find_build_dir (void)
{
  static const char *const program_dirs[] = { "/src/", "/tests/" };
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);

  for (gsize i = 0; program != NULL && i < G_N_ELEMENTS (program_dirs); i++)
    {
      const char *end = g_strrstr (program, program_dirs[i]);
      g_autofree char *dir = NULL;
      g_autofree char *mark = NULL;

      if (end == NULL)
        continue;

      dir = g_strndup (program, end - program);
      mark = g_strconcat (dir, "/data/perfscope-uninstalled", NULL);
      if (g_file_test (mark, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&dir);
    }

  return NULL;
}

const char *
ps_paths_get_build_dir (void)
{
  static gsize searched;
  static char *dir;

  if (g_once_init_enter (&searched))
    {
      dir = find_build_dir ();
      g_once_init_leave (&searched, 1);
    }

  return dir;
}

char *
ps_paths_find_data (const char *name)
{
  const char *build_dir = ps_paths_get_build_dir ();
  g_autofree char *path = NULL;

  if (build_dir != NULL)
    path = g_build_filename (build_dir, "data", name, NULL);
  else
    path = g_build_filename (PKGDATADIR, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS) ? g_steal_pointer (&path) : NULL;
}

char *
ps_paths_find_example (void)
{
  return ps_paths_find_data ("example/example.perfscope");
}

gconstpointer
ps_paths_load_module (const char *layer, const char *name, const char *symbol, GError **error)
{
  const char *build_dir = ps_paths_get_build_dir ();
  g_autofree char *path = build_dir != NULL ? g_build_filename (build_dir, "src", layer, name, NULL)
                                            : g_build_filename (PKGLIBDIR, name, NULL);
  void *module = dlopen (path, RTLD_LAZY | RTLD_NODELETE);
  gconstpointer table = module != NULL ? dlsym (module, symbol) : NULL;

  if (table == NULL)
    g_set_error_literal (error, PS_ERROR, PS_ERROR_UNSUPPORTED, dlerror ());
  return table;
}

void
ps_paths_init_i18n (void)
{
  const char *build_dir = ps_paths_get_build_dir ();
  g_autofree char *built = build_dir != NULL ? g_build_filename (build_dir, "po", NULL) : NULL;

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, built != NULL ? built : LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
