/* The envelope around the tracepoint formats. */

#include "ps-fuzz.h"
#include "ps-test-reader.h"
#include "ps-test-writer.h"
#include "ps-tracing-data.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (GArray) tracepoints = ps_tracing_data_list (bytes);

  for (guint i = 0; i < tracepoints->len; i++)
    {
      const PsTracepoint *tracepoint = &g_array_index (tracepoints, PsTracepoint, i);

      g_assert_nonnull (memmem (tracepoint->format, tracepoint->format_size, "ID: ", 4));
    }

  g_assert_cmpuint (ps_tracing_data_get_long_size (bytes) % 4, ==, 0);
  g_free (ps_tracing_data_dup_strings (bytes));
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  for (guint big = 0; big < 2; big++)
    {
      g_autoptr (PsTestWriter) writer =
          ps_test_writer_new (big ? PS_TEST_BIG_ENDIAN : PS_TEST_PLAIN);
      g_autoptr (PsFile) file = NULL;

      ps_test_writer_add_event (writer, &(PsAttr){ .type = PERF_TYPE_TRACEPOINT, .config = 1 });
      ps_test_writer_add_tracepoint (writer, "sched", "name: sched_switch\nID: 1\nformat:\n");
      ps_test_writer_add_tracepoint (writer, "irq", "name: softirq_entry\nID: 2\nformat:\n");
      file = ps_file_open (ps_test_writer_save (writer), NULL, NULL, NULL, NULL);
      g_ptr_array_add (seeds, g_bytes_ref (ps_file_get_info (file)->tracing_data));
    }
}
