#include "ps-pack.h"
#include "ps-sketch.h"
#include "ps-test-random.h"

#define KERNEL G_GUINT64_CONSTANT (0xffffffff81000000)

static PsTestWriter *
start (PsTestForm form, guint64 more_fields)
{
  PsTestWriter *writer = ps_test_writer_new (form);

  ps_test_writer_add_event (
      writer, &(PsAttr){ .name = "cycles", .sample_type = PS_TEST_USUAL | more_fields });
  return writer;
}

static void
hit (PsTestWriter *writer, guint64 time, gint32 pid, gint32 tid, guint64 ip)
{
  ps_test_writer_add_sample (writer,
                             &(PsTestSample){ .time = time, .pid = pid, .tid = tid, .ip = ip });
}

static PsProfile *
load (PsTestWriter *writer)
{
  g_autoptr (GError) error = NULL;
  PsProfile *profile =
      ps_profile_load (ps_test_writer_save (writer), NULL, PS_DETAIL_NONE, NULL, &error);

  g_assert_no_error (error);
  return profile;
}

/* Each sample as "COMM:DSO+OFFSET", in order. */
static void
assert_samples (PsTestWriter *writer, const char *expected)
{
  g_autoptr (PsProfile) profile = load (writer);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 row = 0; row < profile->samples.n; row++)
    {
      const PsLocation *leaf = ps_profile_site_location (
          profile, profile->stacks.nodes[profile->samples.stack[row]].item);

      g_string_append_printf (text, "%s%s:%s+%x", row > 0 ? " " : "",
                              profile->threads[profile->samples.thread[row]].comm,
                              profile->dsos[leaf->dso].name, (guint) leaf->offset);
    }

  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_time_decides_not_file_order (void)
{
  g_autoptr (PsTestWriter) writer = start (PS_TEST_PLAIN, 0);

  hit (writer, 40, 7, 7, 0x1010);
  hit (writer, 20, 7, 7, 0x1020);
  hit (writer, 20, 7, 7, 0x1021);
  hit (writer, 5, 7, 7, 0x1030);
  ps_test_writer_add_mmap (writer, 30, 7, 0x1000, 0x1000, 0x500, "/none/second.so");
  ps_test_writer_add_mmap (writer, 10, 7, 0x1000, 0x1000, 0, "/none/first.so");
  ps_test_writer_add_comm (writer, 10, 7, 7, "old");
  ps_test_writer_add_comm (writer, 35, 7, 7, "new");
  assert_samples (writer, ":7:[unknown]+0 old:first.so+20 old:first.so+21 new:second.so+510");
}

static void
test_file_order_with_no_times (void)
{
  g_autoptr (PsTestWriter) writer = start (PS_TEST_NO_SAMPLE_ID, 0);

  ps_test_writer_add_comm (writer, 0, 7, 7, "app");
  ps_test_writer_add_mmap (writer, 0, 7, 0x1000, 0x1000, 0, "/none/first.so");
  hit (writer, 1, 7, 7, 0x1010);
  ps_test_writer_add_mmap (writer, 0, 7, 0x1000, 0x1000, 0, "/none/second.so");
  hit (writer, 2, 7, 7, 0x1010);
  assert_samples (writer, "app:first.so+10 app:second.so+10");
}

static void
test_fork_exec_exit (void)
{
  g_autoptr (PsTestWriter) writer = start (PS_TEST_PLAIN, 0);

  ps_test_writer_add_comm (writer, 1, 7, 7, "shell");
  ps_test_writer_add_mmap (writer, 2, 7, 0x1000, 0x1000, 0, "/none/shell");
  ps_test_writer_add_fork (writer, 3, 8, 8, 7, 7);
  ps_test_writer_add_fork (writer, 3, 7, 9, 7, 7);
  ps_test_writer_add_mmap (writer, 4, 7, 0x3000, 0x1000, 0, "/none/late.so");
  hit (writer, 5, 8, 8, 0x1001);
  hit (writer, 6, 8, 8, 0x3002);
  hit (writer, 7, 7, 9, 0x3003);
  ps_test_writer_add_side_band (writer,
                                &(PsSideBand){ PS_SIDE_BAND_COMM, PERF_RECORD_MISC_COMM_EXEC,
                                               .time = 8, .pid = 8, .tid = 8, .name = "tool" });
  hit (writer, 9, 8, 8, 0x1004);
  ps_test_writer_add_side_band (writer,
                                &(PsSideBand){ PS_SIDE_BAND_EXIT, .time = 10, .pid = 7, .tid = 7 });
  hit (writer, 11, 7, 7, 0x1005);
  assert_samples (writer,
                  "shell:shell+1 shell:[unknown]+0 shell:late.so+3 tool:[unknown]+0 shell:shell+5");
}

static void
add_data_mapping (PsTestWriter *writer, guint64 time, guint64 start, const char *path)
{
  ps_test_writer_add_side_band (writer,
                                &(PsSideBand){ PS_SIDE_BAND_MMAP, .time = time, .pid = 7, .tid = 7,
                                               .start = start, .length = 0x1000, .name = path });
}

/* The same addresses are hit again and again, so that a stale answer would show. */
static void
test_no_caller_is_in_data (void)
{
  g_autoptr (PsTestWriter) writer = start (PS_TEST_PLAIN, PERF_SAMPLE_CALLCHAIN);
  g_autoptr (PsProfile) profile = NULL;

  ps_test_writer_add_mmap (writer, 10, 7, 0x1000, 0x1000, 0, "/none/code");
  add_data_mapping (writer, 15, 0x5000, "/none/locale");
  ps_test_writer_add_sample (
      writer, &(PsTestSample){ .time = 20,
                               .pid = 7,
                               .ip = 0x1010,
                               .callchain = PS_TEST_WORDS (PERF_CONTEXT_USER, 0x1010, 0x5010) });

  profile = load (writer);
  g_assert_cmpuint (profile->n_dsos, ==, 2);
  g_assert_cmpstr (profile->dsos[1].name, ==, "code");
}

static void
test_data_mappings (void)
{
  g_autoptr (PsTestWriter) writer = start (PS_TEST_PLAIN, 0);

  ps_test_writer_add_comm (writer, 1, 7, 7, "a");
  ps_test_writer_add_mmap (writer, 1, 7, 0x1000, 0x2000, 0, "/none/code");
  add_data_mapping (writer, 15, 0x5000, "/none/beside");
  add_data_mapping (writer, 25, 0x1000, "/none/over");
  add_data_mapping (writer, 25, 0x5000, "/none/next");
  ps_test_writer_add_mmap (writer, 35, 7, 0x5000, 0x1000, 0, "/none/again");
  for (guint64 time = 10; time <= 40; time += 10)
    {
      hit (writer, time, 7, 7, 0x1001);
      hit (writer, time, 7, 7, 0x2002);
      hit (writer, time, 7, 7, 0x5003);
    }
  assert_samples (writer, "a:code+1 a:code+1002 a:[unknown]+0 a:code+1 a:code+1002 a:beside+3 "
                          "a:over+1 a:code+1002 a:next+3 a:over+1 a:code+1002 a:again+3");
}

static void
test_made_up_fork_keeps_the_childs_own (void)
{
  g_autoptr (PsTestWriter) writer = start (PS_TEST_PLAIN, 0);

  ps_test_writer_add_comm (writer, 0, 7, 7, "parent");
  ps_test_writer_add_mmap (writer, 0, 7, 0x1000, 0x1000, 0, "/none/parent");
  ps_test_writer_add_comm (writer, 0, 8, 8, "child");
  ps_test_writer_add_mmap (writer, 0, 8, 0x1000, 0x1000, 0, "/none/child");
  ps_test_writer_add_fork (writer, 0, 8, 8, 7, 7);
  hit (writer, 5, 8, 8, 0x1001);
  assert_samples (writer, "child:child+1");
}

static void
test_cpumode_names_the_space (void)
{
  g_autoptr (PsTestWriter) writer = start (PS_TEST_PLAIN, 0);
  static const struct
  {
    guint16 mode;
    guint64 ip;
  } samples[] = {
    { PERF_RECORD_MISC_KERNEL, KERNEL + 0x10 }, { PERF_RECORD_MISC_KERNEL, KERNEL + 0x2010 },
    { PERF_RECORD_MISC_USER, KERNEL + 0x10 },   { PERF_RECORD_MISC_KERNEL, 0x1010 },
    { PERF_RECORD_MISC_GUEST_USER, 0x1010 },    { PERF_RECORD_MISC_GUEST_KERNEL, KERNEL + 0x10 },
  };

  ps_test_writer_add_mmap (writer, 0, -1, KERNEL + 0x2000, 0x1000, 0, "/lib/modules/snd-seq.ko.xz");
  ps_test_writer_add_mmap (writer, 0, -1, KERNEL, 0x8000, KERNEL, "[kernel.kallsyms]_text");
  ps_test_writer_add_mmap (writer, 0, 7, 0x1000, 0x1000, 0, "/none/app");
  ps_test_writer_add_comm (writer, 0, 7, 7, "a");
  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    ps_test_writer_add_sample (
        writer,
        &(PsTestSample){ .misc = samples[i].mode, .time = i + 1, .pid = 7, .ip = samples[i].ip });

  assert_samples (writer,
                  "a:[kernel.kallsyms]+81000010 a:[snd_seq]+81002010 a:[unknown]+0 a:[unknown]+0 "
                  "a:[unknown]+0 a:[unknown]+0");
}

static void
test_names_are_made_safe (void)
{
  g_autoptr (PsTestWriter) writer = start (PS_TEST_PLAIN, 0);

  ps_test_writer_add_comm (writer, 0, 7, 7, "\033[2J\xff\n");
  ps_test_writer_add_mmap (writer, 0, 7, 0x1000, 0x1000, 0, "/none/caf\xc3\xa9\t.so");
  hit (writer, 1, 7, 7, 0x1001);
  assert_samples (writer, "\\x1b[2J\\xff\\x0a:café\\x09.so+1");
}

static void
test_counter_group (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  PsAttr attr = { .sample_type = PS_TEST_USUAL | PERF_SAMPLE_READ | PERF_SAMPLE_ID,
                  .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID };
  g_autoptr (PsProfile) profile = NULL;

  ps_test_writer_add_event (writer, &attr);
  ps_test_writer_add_event (writer, &attr);
  ps_test_writer_add_sample (writer,
                             &(PsTestSample){ .time = 3, .counters = PS_TEST_WORDS (450, 9) });
  ps_test_writer_add_sample (writer,
                             &(PsTestSample){ .time = 1, .counters = PS_TEST_WORDS (100, 7) });
  ps_test_writer_add_sample (writer,
                             &(PsTestSample){ .time = 2, .counters = PS_TEST_WORDS (250, 7) });
  profile = load (writer);

  g_assert_cmpmem (profile->samples.period, profile->samples.n * 8,
                   ((guint64[]){ 100, 7, 150, 200, 2 }), 40);
  g_assert_cmpuint (profile->events[0].total.period, ==, 450);
  g_assert_cmpuint (profile->events[1].total.samples, ==, 2);
}

static void
test_truncated_only_on_evidence (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsProfile) profile = NULL;

  ps_test_writer_add_event (sketch.writer,
                            &(PsAttr){ .name = "short",
                                       .sample_max_stack = 3,
                                       .sample_type = PS_TEST_USUAL | PERF_SAMPLE_CALLCHAIN });
  sketch_start (&sketch);
  sketch_add (&sketch, "a;b", (PsTestSample){ .event = 1 });
  sketch_add (&sketch, "a;b;k_c", (PsTestSample){ .event = 1 });
  profile = sketch_load (&sketch);
  assert_folded (profile, "", "app;[truncated];a;b;k_c 1|app;a;b 1");
}

/* The chain of a precise event starts at the interrupt, which can be a few instructions later. */
static void
test_leaf_is_the_sampled_address (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsProfile) profile = NULL;
  PsTestSample sample = { .event = 1, .pid = SKETCH_PID };
  guint64 later, caller, interrupt;

  ps_test_writer_add_event (sketch.writer,
                            &(PsAttr){ .name = "precise",
                                       .precise_ip = 2,
                                       .sample_type = PS_TEST_USUAL | PERF_SAMPLE_CALLCHAIN });
  sketch_start (&sketch);
  sample.ip = sketch_address (&sketch, "hot");
  later = sample.ip + 4;
  caller = sketch_address (&sketch, "main");
  interrupt = sketch_address (&sketch, "k_entry");

  sample.callchain = PS_TEST_WORDS (PERF_CONTEXT_USER, later, caller);
  ps_test_writer_add_sample (sketch.writer, &sample);
  sample.callchain =
      PS_TEST_WORDS (PERF_CONTEXT_KERNEL, interrupt, PERF_CONTEXT_USER, later, caller);
  ps_test_writer_add_sample (sketch.writer, &sample);
  sample.callchain = (PsTestWords){ 0 };
  ps_test_writer_add_sample (sketch.writer, &sample);

  profile = sketch_load (&sketch);
  assert_folded (profile, "", "app;hot 1|app;main;hot 2");
}

static void
test_return_address_is_looked_up_earlier (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsProfile) profile = NULL;
  guint64 border;

  sketch_start (&sketch);
  sketch_address (&sketch, "never_returns_to");
  border = sketch_address (&sketch, "next") - 0x10;
  ps_test_writer_add_sample (
      sketch.writer,
      &(PsTestSample){ .pid = SKETCH_PID,
                       .ip = border,
                       .callchain = PS_TEST_WORDS (PERF_CONTEXT_USER, border, border) });
  profile = sketch_load (&sketch);
  assert_folded (profile, "", "app;never_returns_to;next 1");
}

static void
test_many_mappings_and_threads (void)
{
  const guint n = 100000;
  g_autoptr (PsTestWriter) writer = start (PS_TEST_PLAIN, 0);
  g_autoptr (PsProfile) profile = NULL;

  for (guint i = 1; i <= n; i++)
    {
      ps_test_writer_add_mmap (writer, 3 * i, 7, i * G_GUINT64_CONSTANT (0x1000), 0x1000, i,
                               "/none/a.so");
      ps_test_writer_add_fork (writer, 3 * i + 1, 7 + i, 7 + i, 7, 7);
      hit (writer, 3 * i + 2, 7 + i, 7 + i, (i + 1) / 2 * G_GUINT64_CONSTANT (0x1000));
    }

  profile = load (writer);
  g_assert_cmpuint (profile->totals.n_tids, ==, n);
  for (guint32 row = 0; row < n; row++)
    g_assert_cmpuint (
        ps_profile_site_location (profile, profile->stacks.nodes[profile->samples.stack[row]].item)
            ->offset,
        ==, row / 2 + 1);
}

static GBytes *
load_as_pack (const char *path, const char *threads)
{
  g_autoptr (PsProfile) profile = NULL;
  char *bytes = NULL;
  size_t size;
  FILE *out = open_memstream (&bytes, &size);

  g_setenv ("PERFSCOPE_THREADS", threads, TRUE);
  profile = ps_profile_load (path, NULL, PS_DETAIL_LINES, NULL, NULL);
  g_assert_nonnull (profile);
  g_assert_true (ps_pack_write (out, profile, NULL, 0, NULL, NULL));
  g_unsetenv ("PERFSCOPE_THREADS");
  fclose (out);
  return g_bytes_new_take (bytes, size);
}

/* A pack holds every table, so equal packs are equal profiles, down to their ids. */
static void
test_any_number_of_threads (void)
{
  for (guint32 seed = 0; seed < 4; seed++)
    {
      g_autoptr (PsTestRecording) recording =
          ps_test_recording_new (seed, seed % 2 ? PS_TEST_COMPRESSED : PS_TEST_PLAIN, 12000);
      const char *path = ps_test_writer_save (recording->writer);
      g_autoptr (GBytes) one = load_as_pack (path, "1");
      g_autoptr (GBytes) many = load_as_pack (path, "5");

      g_assert_true (g_bytes_equal (one, many));
    }
}

static void
cancel_late (const char *message, double fraction, gpointer cancellable)
{
  if (fraction >= *(double *) g_object_get_data (cancellable, "after"))
    g_cancellable_cancel (cancellable);
}

static void
test_cancel_at_any_step (void)
{
  g_autoptr (PsTestRecording) recording = ps_test_recording_new (1, PS_TEST_PLAIN, 5000);
  const char *path = ps_test_writer_save (recording->writer);
  double steps[] = { 0, 0.2, 0.4, 0.7, 0.8, 0.95 };

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GError) error = NULL;

      g_object_set_data (G_OBJECT (cancellable), "after", &steps[i]);
      g_assert_null (ps_profile_load (path, NULL, PS_DETAIL_LINES,
                                      &(PsProgress){ cancellable, cancel_late, cancellable },
                                      &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/loader/time-decides-not-file-order", test_time_decides_not_file_order);
  g_test_add_func ("/loader/file-order-with-no-times", test_file_order_with_no_times);
  g_test_add_func ("/loader/fork-exec-exit", test_fork_exec_exit);
  g_test_add_func ("/loader/no-caller-in-data", test_no_caller_is_in_data);
  g_test_add_func ("/loader/data-mappings", test_data_mappings);
  g_test_add_func ("/loader/made-up-fork", test_made_up_fork_keeps_the_childs_own);
  g_test_add_func ("/loader/cpumode-names-the-space", test_cpumode_names_the_space);
  g_test_add_func ("/loader/names-are-made-safe", test_names_are_made_safe);
  g_test_add_func ("/loader/counter-group", test_counter_group);
  g_test_add_func ("/loader/truncated-only-on-evidence", test_truncated_only_on_evidence);
  g_test_add_func ("/loader/leaf-is-the-sampled-address", test_leaf_is_the_sampled_address);
  g_test_add_func ("/loader/return-address", test_return_address_is_looked_up_earlier);
  g_test_add_func ("/loader/many-mappings-and-threads", test_many_mappings_and_threads);
  g_test_add_func ("/loader/any-number-of-threads", test_any_number_of_threads);
  g_test_add_func ("/loader/cancel-at-any-step", test_cancel_at_any_step);
  return g_test_run ();
}
