/* What is inside COMPRESSED records, which changes to a whole file rarely reach. The input is the
 * records of a pipe, and is compressed here. */

#include "ps-fuzz.h"
#include "ps-test-random.h"
#include "ps-test-reader.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PIPE | PS_TEST_COMPRESSED2);
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (PsFile) file = NULL;

  ps_test_writer_add_bytes (writer, data, size);
  bytes = ps_test_writer_to_bytes (writer);
  file = ps_test_read_bytes (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL);
  if (file != NULL)
    g_ptr_array_unref (ps_test_read_samples (file));
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  for (guint seed = 0; seed < 8; seed++)
    {
      g_autoptr (PsTestRecording) recording = ps_test_recording_new (seed, PS_TEST_PIPE, 12);
      g_autoptr (GBytes) bytes = NULL;

      if (seed == 0)
        ps_test_writer_add_extras (recording->writer);
      bytes = ps_test_writer_to_bytes (recording->writer);
      g_ptr_array_add (seeds,
                       g_bytes_new_from_bytes (bytes, PS_PIPE_HEADER_SIZE,
                                               g_bytes_get_size (bytes) - PS_PIPE_HEADER_SIZE));
    }
}
