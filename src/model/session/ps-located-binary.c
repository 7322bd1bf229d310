#include "ps-located-binary.h"

#include <gio/gio.h>
#include <string.h>

static gboolean
is_elf (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_file_read (file, NULL, NULL) : NULL;
  char magic[4];

  return stream != NULL &&
         g_input_stream_read (G_INPUT_STREAM (stream), magic, 4, NULL, NULL) == 4 &&
         memcmp (magic, "\177ELF", 4) == 0;
}

char *
ps_use_located_binary (PsSymbolOptions *options,
                       const PsProfile *profile,
                       guint32 dso,
                       const char *path)
{
  g_autoptr (GStrvBuilder) places = g_strv_builder_new ();

  if (profile->dsos[dso].kind == PS_DSO_KERNEL)
    {
      char **option = is_elf (path) ? &options->vmlinux : &options->kallsyms;

      g_free (*option);
      *option = g_strdup (path);
      return NULL;
    }

  /* The file may have another name than the recorded one, so its folder is not enough. */
  g_strv_builder_add (places, path);
  if (options->search_dirs != NULL)
    g_strv_builder_addv (places, (const char **) options->search_dirs);
  g_strfreev (options->search_dirs);
  options->search_dirs = g_strv_builder_end (places);
  return g_path_get_dirname (path);
}
