/* The first pass, where scanners and the inflater work beside it. */

#include "ps-test-reader.h"
#include "ps-test-writer.h"

#define MAX_RAW_SIZE 60000
#define N_ROUNDS 1000

static const char *const thread_counts[] = { "1", "2", "7" };

static void
add_late_event (PsTestWriter *writer, guint64 id)
{
  static const guint8 zeros[32];

  ps_test_writer_add_record (writer, PS_RECORD_ATTR, 0, "wwqqqdq", 0, 64, (guint64) 0, (guint64) 1,
                             (guint64) PERF_SAMPLE_IP, zeros, 32, id);
}

/* About 60 MB, or several slices. Each round is a name, then two samples of any size. */
static PsTestWriter *
write_rounds (PsTestForm form, guint n_late_events)
{
  static const guint8 raw[MAX_RAW_SIZE];
  PsTestWriter *writer = ps_test_writer_new (form);
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);

  ps_test_writer_add_event (writer, &(PsAttr){ .sample_type = PS_TEST_USUAL | PERF_SAMPLE_RAW });
  for (guint i = 0; i < N_ROUNDS; i++)
    {
      ps_test_writer_add_comm (writer, i + 1, 7, 7, "demo");
      for (guint k = 0; k < 2; k++)
        ps_test_writer_add_sample (
            writer, &(PsTestSample){ .pid = 7,
                                     .time = i + 1,
                                     .ip = k,
                                     .raw = raw,
                                     .raw_size = g_rand_int_range (dice, 1, MAX_RAW_SIZE) });
      if (i < n_late_events)
        add_late_event (writer, 5000 + i);
    }

  return writer;
}

static void
count_in_order (const PsSideBand *record, gpointer data)
{
  guint *n = data;

  (*n)++;
  g_assert_cmpuint (record->time, ==, *n);
}

static void
test_any_thread_count (gconstpointer data)
{
  g_autoptr (PsTestWriter) plain = write_rounds (PS_TEST_PLAIN, 0);
  g_autoptr (PsTestWriter) writer = write_rounds (GPOINTER_TO_UINT (data), 0);
  g_autoptr (PsFile) reference = ps_file_open (ps_test_writer_save (plain), NULL, NULL, NULL, NULL);
  g_autoptr (GPtrArray) expected = ps_test_read_samples (reference);
  const char *path = ps_test_writer_save (writer);

  g_assert_cmpuint (expected->len, ==, 2 * N_ROUNDS);
  for (guint t = 0; t < G_N_ELEMENTS (thread_counts); t++)
    {
      g_autoptr (GPtrArray) samples = NULL;
      g_autoptr (PsFile) file = NULL;
      guint n_names = 0;

      g_setenv ("PERFSCOPE_THREADS", thread_counts[t], TRUE);
      file = ps_file_open (path, count_in_order, &n_names, NULL, NULL);
      g_assert_cmpuint (n_names, ==, N_ROUNDS);
      g_assert_cmpuint (ps_file_get_info (file)->warnings->len, ==, 0);

      samples = ps_test_read_samples (file);
      g_assert_cmpuint (samples->len, ==, expected->len);
      for (guint i = 0; i < samples->len; i++)
        g_assert_true (g_bytes_equal (samples->pdata[i], expected->pdata[i]));
    }
}

/* The table of events grows, and so moves, while scanners would be reading it. */
static void
test_late_events (void)
{
  g_autoptr (PsTestWriter) writer = write_rounds (PS_TEST_PIPE, 100);
  g_autoptr (PsFile) file = NULL;

  g_setenv ("PERFSCOPE_THREADS", "4", TRUE);
  file = ps_file_open (ps_test_writer_save (writer), NULL, NULL, NULL, NULL);
  g_assert_cmpuint (ps_file_get_n_attrs (file), ==, 101);
  g_assert_cmpuint (ps_file_get_n_slots (file), ==, 2 * N_ROUNDS);
}

static void
cancel_at_second_name (const PsSideBand *record, gpointer data)
{
  if (record->time == 2)
    g_cancellable_cancel (data);
}

static void
test_cancel (void)
{
  g_autoptr (PsTestWriter) writer = write_rounds (PS_TEST_PLAIN, 0);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (PsFile) file = NULL;

  g_setenv ("PERFSCOPE_THREADS", "2", TRUE);
  file = ps_file_open (ps_test_writer_save (writer), cancel_at_second_name, cancellable,
                       &(PsProgress){ cancellable }, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_null (file);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/walk/threads/plain", GUINT_TO_POINTER (PS_TEST_PLAIN),
                        test_any_thread_count);
  g_test_add_data_func ("/walk/threads/compressed", GUINT_TO_POINTER (PS_TEST_COMPRESSED),
                        test_any_thread_count);
  g_test_add_func ("/walk/late-events", test_late_events);
  g_test_add_func ("/walk/cancel", test_cancel);
  return g_test_run ();
}
