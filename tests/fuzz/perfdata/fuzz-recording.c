/* A whole file: wrappers, header, sections, records and samples. */

#include "ps-fuzz.h"
#include "ps-test-random.h"
#include "ps-test-reader.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PsFile) file = ps_test_read_bytes (data, size, &error);

  if (file == NULL)
    {
      g_assert_nonnull (error);
      g_assert_false (g_error_matches (error, PS_ERROR, PS_ERROR_CHANGED));
      return;
    }

  for (guint i = 0; i < ps_file_get_n_attrs (file); i++)
    g_assert_true (g_utf8_validate (ps_file_get_attr (file, i)->name, -1, NULL));
  g_ptr_array_unref (ps_test_read_samples (file));
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  ps_test_add_recording_seeds (seeds);
}
