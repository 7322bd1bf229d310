#include "ps-test-reader.h"

#include "ps-test-writer.h"

PsFile *
ps_test_read_bytes (const void *bytes, gsize size, GError **error)
{
  return ps_file_open_fd (ps_test_open_bytes (bytes, size), "test.data", NULL, NULL, NULL, error);
}

static void
assert_inside (const PsRecord *record, const guint8 *start, gsize size)
{
  g_assert_true (size == 0 ||
                 (start >= record->data && start + size <= record->data + record->size));
}

/* Returns the slots that the sample fills. */
static guint
check_sample (const PsFile *file, const PsRecord *record)
{
  PsRawSample sample;

  if (!ps_file_decode_sample (file, record, &sample))
    return 1;

  assert_inside (record, sample.callchain.data, sample.callchain.n * 8);
  assert_inside (record, sample.counters.data, sample.counters.n * 8);
  assert_inside (record, sample.branches.data, sample.n_branches * 24);
  assert_inside (record, sample.user_regs.values.data, sample.user_regs.values.n * 8);
  assert_inside (record, sample.intr_regs.values.data, sample.intr_regs.values.n * 8);
  assert_inside (record, sample.raw, sample.raw_size);
  assert_inside (record, sample.stack, sample.stack_size);
  assert_inside (record, sample.aux, sample.aux_size);
  return MAX (sample.n_counters, 1);
}

GPtrArray *
ps_test_read_samples (PsFile *file)
{
  GPtrArray *samples = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autoptr (PsChunkReader) reader = ps_chunk_reader_new (file);
  g_autoptr (GError) error = NULL;
  g_auto (PsChunk) chunk = { 0 };
  guint64 n_slots = 0, last_position = 0;

  while (ps_chunk_reader_next (reader, &chunk, &error))
    {
      guint64 filled = 0;
      PsRecord record, again;

      while (ps_chunk_next_record (&chunk, &record))
        if (record.type == PERF_RECORD_SAMPLE)
          {
            GBytes *bytes = ps_file_read_record (file, record.position, &again, NULL, &error);

            g_assert_no_error (error);
            g_assert_cmpmem (again.data, again.size, record.data, record.size);
            g_assert_true (samples->len == 0 || record.position > last_position);
            last_position = record.position;
            filled += check_sample (file, &record);
            g_ptr_array_add (samples, bytes);
          }

      g_assert_cmpuint (filled, <=, chunk.n_slots);
      g_assert_cmpuint (chunk.first_slot, ==, n_slots);
      n_slots += chunk.n_slots;
    }

  g_assert_no_error (error);
  g_assert_cmpuint (n_slots, ==, ps_file_get_n_slots (file));
  return samples;
}

gboolean
ps_test_has_warning (const PsFile *file, const char *text)
{
  const GPtrArray *warnings = ps_file_get_info (file)->warnings;

  for (guint i = 0; i < warnings->len; i++)
    if (strstr (warnings->pdata[i], text) != NULL)
      return TRUE;

  return FALSE;
}
