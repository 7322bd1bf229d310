/* Joins a target to libFuzzer. The seeds are written to the folder PS_FUZZ_SEEDS, if that is set.
 */

#include "ps-fuzz.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_autoptr (GPtrArray) seeds = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  const char *folder = g_getenv ("PS_FUZZ_SEEDS");

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  if (folder != NULL)
    ps_fuzz_add_seeds (seeds);

  for (guint i = 0; i < seeds->len; i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/seed-%u", folder, i);
      g_autoptr (GError) error = NULL;
      gsize size;
      const char *bytes = g_bytes_get_data (seeds->pdata[i], &size);

      g_file_set_contents_full (path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644, &error);
      g_assert_no_error (error);
    }

  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  ps_fuzz_run (data, size);
  return 0;
}
