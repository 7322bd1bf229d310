#include "ps-sketch.h"
#include "ps-splits.h"
#include "ps-timeline.h"

#define FORMAT                                                                                     \
  "name: sched_switch\nID: 9\nformat:\n"                                                           \
  "\tfield:pid_t prev_pid;\toffset:0;\tsize:4;\tsigned:1;\n"                                       \
  "\tfield:int prev_state;\toffset:4;\tsize:4;\tsigned:1;\n"                                       \
  "\tfield:pid_t next_pid;\toffset:8;\tsize:4;\tsigned:1;\n"

#define OTHER 8
#define SLEEPING 1
#define RUNNABLE 0x100

static Sketch
start (const char *second_event, guint64 fields)
{
  Sketch sketch = sketch_new ();
  gboolean traced = g_str_has_prefix (second_event, "sched:");

  ps_test_writer_add_event (sketch.writer,
                            &(PsAttr){ .name = (char *) second_event,
                                       .type = traced ? PERF_TYPE_TRACEPOINT : PERF_TYPE_SOFTWARE,
                                       .config = traced ? 9 : PERF_COUNT_SW_BPF_OUTPUT,
                                       .sample_type = PS_TEST_USUAL | fields });
  ps_test_writer_add_tracepoint (sketch.writer, "sched", FORMAT);
  sketch_start (&sketch);
  return sketch;
}

static void
run (Sketch *sketch, guint64 time, guint64 period)
{
  sketch_add (sketch, "main;work", (PsTestSample){ .time = time, .period = period });
}

static void
leave (Sketch *sketch, guint64 time, gint32 tid, const char *stack, guint32 state, gint32 next)
{
  guint32 payload[] = { GUINT32_TO_LE (tid), GUINT32_TO_LE (state), GUINT32_TO_LE (next) };

  sketch_add (
      sketch, stack,
      (PsTestSample){
          .event = 1, .time = time, .tid = tid, .raw = payload, .raw_size = sizeof payload });
}

static void
record_switch (Sketch *sketch, guint64 time, gint32 tid, guint16 misc)
{
  ps_test_writer_add_side_band (
      sketch->writer,
      &(PsSideBand){ PS_SIDE_BAND_SWITCH, misc, .time = time, .pid = SKETCH_PID, .tid = tid });
}

static void
assert_states (
    PsProfile *profile, const char *options, guint64 running, guint64 preempted, guint64 blocked)
{
  g_autoptr (PsSelection) selection = select_with (profile, options);
  PsStateSplit split = ps_split_by_state (selection, PS_NONE, NULL);

  g_assert_cmpuint (split.states[PS_STATE_RUNNING].period, ==, running);
  g_assert_cmpuint (split.states[PS_STATE_PREEMPTED].period, ==, preempted);
  g_assert_cmpuint (split.states[PS_STATE_BLOCKED].period, ==, blocked);
}

/* The blocked time that the timeline draws for the busiest thread. */
static double
sum_drawn_waits (PsProfile *profile)
{
  g_autoptr (PsSelection) selection = select_with (profile, "");
  g_autoptr (PsTimeline) timeline = ps_timeline_new (profile);
  guint32 track = timeline->tracks[0].kind == PS_TRACK_PROCESS;
  g_autoptr (PsBins) bins =
      ps_bins_new (timeline, selection, (PsBinning){ 0, 10000, 1, PS_NONE }, &track, 1, NULL);

  g_assert_cmpuint (timeline->marks, ==, 0);
  return ps_bins_get_track (bins, track)->values[PS_SERIES_BLOCKED];
}

static void
test_switch_records (void)
{
  g_auto (Sketch) sketch = start ("sched:sched_switch", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW);
  g_autoptr (PsProfile) profile = NULL;

  run (&sketch, 100, 10);
  leave (&sketch, 110, SKETCH_PID, "main;sleep", SLEEPING, 0);
  record_switch (&sketch, 111, SKETCH_PID, PERF_RECORD_MISC_SWITCH_OUT);
  record_switch (&sketch, 611, SKETCH_PID, 0);
  leave (&sketch, 620, SKETCH_PID, "main;work", RUNNABLE, 0);
  record_switch (&sketch, 621, SKETCH_PID,
                 PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
  record_switch (&sketch, 651, SKETCH_PID, 0);
  /* This thread has no samples at all, and still waits when the recording ends. */
  ps_test_writer_add_comm (sketch.writer, 0, SKETCH_PID, OTHER, "idler");
  record_switch (&sketch, 600, OTHER, PERF_RECORD_MISC_SWITCH_OUT);
  profile = sketch_load (&sketch);

  assert_folded (profile, "--event wall-clock",
                 "app;main;sleep;[blocked] 500|app;main;work 10|app;main;work;[preempted] "
                 "30|idler;[blocked] 51");
  assert_folded (profile, "--event wall-clock --time 0.0000002,0.0000003",
                 "app;main;sleep;[blocked] 100");
  assert_folded (profile, "--event wall-clock --time '0.0000002,0.0000003 0.0000004,0.00000045'",
                 "app;main;sleep;[blocked] 150");
  assert_folded (profile, "--event wall-clock -S sleep --max-stack 1", "app;sleep;[blocked] 500");
  assert_folded (profile, "", "app;main;work 10");
  g_assert_cmpuint (profile->totals.n_tids, ==, 1);

  assert_folded (profile, "--event wall-clock --filter main --collapse main",
                 "app;main 10|app;main;[blocked] 500|app;main;[preempted] 30");
  assert_states (profile, "", 10, 30, 551);
  assert_states (profile, "--filter work", 10, 30, 0);
  assert_states (profile, "--event wall-clock --merge [blocked] --time 0.0000002,0.0000003", 0, 0,
                 100);
}

static void
test_sched_switch_alone (void)
{
  g_auto (Sketch) sketch = start ("sched:sched_switch", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW);
  g_autoptr (PsProfile) profile = NULL;

  ps_test_writer_add_comm (sketch.writer, 0, SKETCH_PID, OTHER, "aid");
  leave (&sketch, 100, SKETCH_PID, "main;lock", SLEEPING, OTHER);
  leave (&sketch, 400, OTHER, "hold", RUNNABLE, SKETCH_PID);
  ps_test_writer_add_side_band (sketch.writer, &(PsSideBand){ PS_SIDE_BAND_EXIT, .time = 450,
                                                              .pid = SKETCH_PID, .tid = OTHER });
  /* Its return is not seen, so this wait ends where the next sample's period starts. */
  leave (&sketch, 500, SKETCH_PID, "main;sleep", SLEEPING, 0);
  run (&sketch, 900, 10);
  profile = sketch_load (&sketch);

  assert_folded (profile, "--event wall-clock",
                 "aid;hold;[preempted] 50|app;main;lock;[blocked] 300|app;main;sleep;[blocked] "
                 "390|app;main;work 10");
}

static void
test_skipped_switches (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsQuerySpec) spec = parse_query ("--event wall-clock");
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (GError) error = NULL;
  guint32 payload[] = { GUINT32_TO_LE (SKETCH_PID), GUINT32_TO_LE (SLEEPING), 0 };

  ps_test_writer_add_event (
      sketch.writer,
      &(PsAttr){ .name = "sched:sched_switch",
                 .type = PERF_TYPE_TRACEPOINT,
                 .config = 9,
                 .freq = TRUE,
                 .sample_period = 999,
                 .sample_type = PS_TEST_USUAL | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW });
  ps_test_writer_add_tracepoint (sketch.writer, "sched", FORMAT);
  sketch_start (&sketch);
  sketch_add (
      &sketch, "main;sleep",
      (PsTestSample){
          .event = 1, .time = 100, .period = 20, .raw = payload, .raw_size = sizeof payload });
  run (&sketch, 900, 10);
  profile = sketch_load (&sketch);

  g_assert_true (profile->events[1].skips_switches);
  g_assert_null (ps_selection_new (profile, spec, NULL, &error));
  g_assert_nonnull (strstr (error->message, "Only some thread switches"));
}

/* The thread runs for the first 10 ns of every 100, and each tenth of those has a sample. */
static void
test_running_is_drawn_between_waits (gconstpointer options)
{
  g_auto (Sketch) sketch = start ("sched:sched_switch", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW);
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsTimeline) timeline = NULL;
  g_autoptr (PsBins) bins = NULL;
  guint32 track = 0;

  for (guint64 time = 1000; time < 4000; time += 100)
    {
      record_switch (&sketch, time, SKETCH_PID, 0);
      if (time % 1000 == 900)
        run (&sketch, time + 5, 100);
      record_switch (&sketch, time + 10, SKETCH_PID, PERF_RECORD_MISC_SWITCH_OUT);
    }
  profile = sketch_load (&sketch);
  selection = select_with (profile, options);
  timeline = ps_timeline_new (profile);
  bins = ps_bins_new (timeline, selection, (PsBinning){ 2000, 10, 190, PS_NONE }, &track, 1, NULL);

  for (guint i = 0; i < 190; i++)
    {
      const double *values = ps_bins_get_track (bins, track)[i].values;

      g_assert_cmpfloat (values[PS_SERIES_RUNNING], ==, i % 10 == 0 ? 10 : 0);
      g_assert_cmpfloat (values[PS_SERIES_KEPT], ==, values[PS_SERIES_RUNNING]);
      g_assert_cmpfloat (values[PS_SERIES_BLOCKED], ==, 10 - values[PS_SERIES_RUNNING]);
    }
}

static void
test_switching_often_is_not_being_busy (void)
{
  g_auto (Sketch) sketch = start ("sched:sched_switch", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW);
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsTimeline) timeline = NULL;

  for (guint i = 1; i < 10; i++)
    leave (&sketch, i * 100, OTHER, "poll", SLEEPING, 0);
  run (&sketch, 1000, 1000);
  profile = sketch_load (&sketch);
  timeline = ps_timeline_new (profile);

  g_assert_cmpint (timeline->tracks[1].number, ==, SKETCH_PID);
  g_assert_cmpint (timeline->tracks[2].number, ==, OTHER);
}

static void
test_off_cpu_samples (void)
{
  g_auto (Sketch) sketch = start ("offcpu-time", PERF_SAMPLE_CALLCHAIN);
  g_autoptr (PsProfile) profile = NULL;

  run (&sketch, 100, 10);
  run (&sketch, 900, 10);
  sketch_add (&sketch, "main;sleep",
              (PsTestSample){ .event = 1, .time = G_MAXUINT64 << 32, .period = 700 });
  profile = sketch_load (&sketch);

  g_assert_cmpuint (profile->totals.last_time, ==, 900);
  g_assert_cmpint (profile->events[1].unit, ==, PS_UNIT_NANOSECONDS);
  assert_folded (profile, "--event wall-clock", "app;main;sleep;[blocked] 700|app;main;work 20");

  /* A sum belongs to no moment. */
  assert_states (profile, "--time 0,0.000001", 20, 0, 0);
  g_assert_cmpfloat (sum_drawn_waits (profile), ==, 0);
}

static void
add_off_cpu_payload (Sketch *sketch,
                     guint64 time,
                     guint32 pid,
                     guint32 tid,
                     guint64 length,
                     const char *leaf,
                     guint n_words)
{
  guint64 payload[] = {
    (guint64) tid << 32 | pid,       length, 3, PERF_CONTEXT_USER, sketch_address (sketch, leaf),
    sketch_address (sketch, "main"), 1
  };

  for (guint i = 0; i < G_N_ELEMENTS (payload); i++)
    payload[i] = GUINT64_TO_LE (payload[i]);
  ps_test_writer_add_sample (sketch->writer, &(PsTestSample){ .event = 1,
                                                              .misc = PERF_RECORD_MISC_KERNEL,
                                                              .time = time,
                                                              .raw = payload,
                                                              .raw_size = n_words * 8 });
}

static void
test_off_cpu_payloads (void)
{
  g_auto (Sketch) sketch = start ("offcpu-time", PERF_SAMPLE_RAW);
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsSelection) selection = NULL;

  ps_test_writer_add_comm (sketch.writer, 0, SKETCH_PID, OTHER, "aid");
  run (&sketch, 100, 10);
  add_off_cpu_payload (&sketch, 700, SKETCH_PID, SKETCH_PID, 500, "sleep", 7);
  add_off_cpu_payload (&sketch, 750, SKETCH_PID, OTHER, 200, "lock", 7);
  /* With its ids exchanged, and then cut short. */
  add_off_cpu_payload (&sketch, 850, OTHER, SKETCH_PID, 90, "lock", 7);
  add_off_cpu_payload (&sketch, 860, SKETCH_PID, OTHER, 1, "lock", 5);
  run (&sketch, 900, 10);
  add_off_cpu_payload (&sketch, G_MAXUINT64 << 32, SKETCH_PID, SKETCH_PID, 40, "read", 7);
  profile = sketch_load (&sketch);

  assert_folded (profile, "--event offcpu-time",
                 "aid;main;lock 290|app;main;read 40|app;main;sleep 500");
  assert_folded (profile, "--event wall-clock --time 0.00000015,0.0000003",
                 "app;main;sleep;[blocked] 100");
  assert_states (profile, "", 20, 0, 830);
  g_assert_cmpfloat (sum_drawn_waits (profile), ==, 500);
  g_assert_cmpuint (profile->warnings->len, ==, 1);

  selection = select_with (profile, "");
  g_assert_cmpuint (ps_split_by_state (selection, PS_NONE, NULL).untimed, ==, 40);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/wall-clock/switch-records", test_switch_records);
  g_test_add_func ("/wall-clock/sched-switch-alone", test_sched_switch_alone);
  g_test_add_func ("/wall-clock/off-cpu-samples", test_off_cpu_samples);
  g_test_add_func ("/wall-clock/off-cpu-payloads", test_off_cpu_payloads);
  g_test_add_func ("/wall-clock/skipped-switches", test_skipped_switches);
  g_test_add_data_func ("/wall-clock/drawn-for-the-clock", "", test_running_is_drawn_between_waits);
  g_test_add_data_func ("/wall-clock/drawn-for-wall-clock", "-e wall-clock",
                        test_running_is_drawn_between_waits);
  g_test_add_func ("/wall-clock/busiest", test_switching_often_is_not_being_busy);
  return g_test_run ();
}
