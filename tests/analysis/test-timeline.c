#include "ps-loader.h"
#include "ps-sums.h"
#include "ps-test-writer.h"
#include "ps-timeline.h"

#define MS G_GUINT64_CONSTANT (1000000)
#define START (5000 * MS)

static const PsAttr clock_event = {
  .name = "cpu-clock",
  .type = PERF_TYPE_SOFTWARE,
  .config = PERF_COUNT_SW_CPU_CLOCK,
  .sample_type = PS_TEST_USUAL,
  .context_switch = 1,
};

typedef struct
{
  PsTimeline *timeline;
  PsSelection *selection;
  PsBins *bins;
} Fixture;

static void
fixture_clear (Fixture *self)
{
  ps_bins_free (self->bins);
  ps_selection_unref (self->selection);
  ps_timeline_unref (self->timeline);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fixture, fixture_clear)

static PsBins *
bin_all_tracks (const Fixture *self, PsBinning binning)
{
  g_autofree guint32 *tracks = g_new (guint32, self->timeline->n_tracks);

  for (guint32 i = 0; i < self->timeline->n_tracks; i++)
    tracks[i] = i;
  return ps_bins_new (self->timeline, self->selection, binning, tracks, self->timeline->n_tracks,
                      NULL);
}

/* In bins of 10 ms from START. @spec may be NULL. */
static Fixture
open_fixture (const char *path, const PsQuerySpec *spec)
{
  g_autoptr (PsProfile) profile = ps_profile_load (path, NULL, PS_DETAIL_INLINES, NULL, NULL);
  g_autoptr (PsQuerySpec) everything = ps_query_spec_new ();
  Fixture self = { ps_timeline_new (profile),
                   ps_selection_new (profile, spec != NULL ? spec : everything, NULL, NULL) };

  self.bins = bin_all_tracks (&self, (PsBinning){ START, 10 * MS, 10, PS_NONE, PS_MARKS_OTHER });
  return self;
}

static const PsBin *
get_bins (const Fixture *self, PsTrackKind kind, gint32 number)
{
  guint32 i = 0;

  while (self->timeline->tracks[i].kind != kind || self->timeline->tracks[i].number != number)
    g_assert_cmpuint (++i, <, self->timeline->n_tracks);
  return ps_bins_get_track (self->bins, i);
}

static void
add_sample (
    PsTestWriter *writer, guint event, guint ms, gint32 pid, gint32 tid, gint32 cpu, guint64 period)
{
  ps_test_writer_add_sample (writer, &(PsTestSample){ .event = event,
                                                      .time = START + ms * MS,
                                                      .pid = pid,
                                                      .tid = tid,
                                                      .cpu = cpu,
                                                      .period = period,
                                                      .ip = 0x1000 });
}

static void
test_tracks (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_auto (Fixture) fixture = { 0 };
  const PsTrack *tracks;

  ps_test_writer_add_event (writer, &(PsAttr){ .name = "cycles", .sample_type = PS_TEST_USUAL });
  ps_test_writer_add_comm (writer, 1, 7, 7, "alone");
  ps_test_writer_add_comm (writer, 1, 20, 20, "server");
  ps_test_writer_add_comm (writer, 1, 20, 21, "young");
  add_sample (writer, 0, 0, 7, 7, 3, 100);
  add_sample (writer, 0, 1, 20, 20, 0, 20);
  add_sample (writer, 0, 9, 20, 21, 3, 3);
  ps_test_writer_add_comm (writer, START + 10 * MS, 20, 21, "renamed");
  add_sample (writer, 0, 35, 20, 21, 0, 4000);
  ps_query_spec_add_number (spec, PS_FILTER_CPU, 3);

  fixture = open_fixture (ps_test_writer_save (writer), spec);
  tracks = fixture.timeline->tracks;
  g_assert_cmpuint (fixture.timeline->first_cpu, ==, 4);
  g_assert_cmpuint (fixture.timeline->all, ==, 6);
  g_assert_cmpuint (fixture.timeline->end - fixture.timeline->start, ==, 35 * MS);
  g_assert_cmpstr (tracks[0].name, ==, "server");
  g_assert_cmpuint (tracks[0].n_threads, ==, 2);
  g_assert_cmpstr (tracks[1].name, ==, "renamed");
  g_assert_cmpuint (tracks[1].samples, ==, 2);
  g_assert_cmpstr (tracks[3].name, ==, "alone");
  g_assert_cmpuint (tracks[3].process, ==, PS_NONE);

  g_assert_cmpfloat (get_bins (&fixture, PS_TRACK_PROCESS, 20)[0].values[PS_SERIES_RUNNING], ==,
                     23);
  g_assert_cmpfloat (get_bins (&fixture, PS_TRACK_PROCESS, 20)[0].values[PS_SERIES_KEPT], ==, 3);
  g_assert_cmpfloat (get_bins (&fixture, PS_TRACK_THREAD, 21)[3].values[PS_SERIES_RUNNING], ==,
                     4000);
  g_assert_cmpfloat (get_bins (&fixture, PS_TRACK_ALL, -1)[0].values[PS_SERIES_RUNNING], ==, 123);
  g_assert_cmpfloat (get_bins (&fixture, PS_TRACK_CPU, 3)[0].values[PS_SERIES_KEPT], ==, 103);
}

static void
test_clock_samples_are_spread (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_auto (Fixture) fixture = { 0 };
  const double expected[] = { 0, 5, 10, 5, 0, 0, 0, 0, 0, 4 };

  ps_test_writer_add_event (writer, &clock_event);
  add_sample (writer, 0, 35, 7, 7, 0, 20 * MS);
  add_sample (writer, 0, 116, 7, 7, 0, 20 * MS);

  fixture = open_fixture (ps_test_writer_save (writer), NULL);
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpfloat (get_bins (&fixture, PS_TRACK_THREAD, 7)[i].values[PS_SERIES_RUNNING], ==,
                       expected[i] * MS);
}

static void
test_marks_and_losses (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_auto (Fixture) fixture = { 0 };
  const PsBin *bins;

  ps_test_writer_add_event (writer, &(PsAttr){ .name = "cycles", .sample_type = PS_TEST_USUAL });
  ps_test_writer_add_event (writer, &(PsAttr){ .name = "bpf-output",
                                               .type = PERF_TYPE_SOFTWARE,
                                               .config = PERF_COUNT_SW_BPF_OUTPUT,
                                               .sample_type = PS_TEST_USUAL });
  add_sample (writer, 0, 0, 7, 7, 0, 5);
  add_sample (writer, 1, 21, 7, 7, 0, 1);
  add_sample (writer, 1, 22, 7, 7, 0, 1);
  ps_test_writer_add_side_band (
      writer,
      &(PsSideBand){
          .kind = PS_SIDE_BAND_LOST, .time = START + 45 * MS, .pid = 7, .tid = 7, .count = 12 });
  add_sample (writer, 0, 90, 7, 7, 0, 5);

  fixture = open_fixture (ps_test_writer_save (writer), NULL);
  bins = get_bins (&fixture, PS_TRACK_THREAD, 7);
  g_assert_cmpuint (bins[2].marks, ==, 2);
  g_assert_cmpuint (bins[2].mark_event, ==, 1);
  g_assert_cmpfloat (bins[2].values[PS_SERIES_RUNNING], ==, 0);
  g_assert_cmpuint (bins[0].marks, ==, 0);
  g_assert_cmpuint (bins[4].lost, ==, 12);
  g_assert_cmpuint (fixture.bins->losses[4].lost, ==, 12);
}

static void
add_switch (PsTestWriter *writer, guint ms, guint16 misc)
{
  ps_test_writer_add_side_band (
      writer,
      &(PsSideBand){
          .kind = PS_SIDE_BAND_SWITCH, .misc = misc, .time = START + ms * MS, .pid = 7, .tid = 7 });
}

static void
test_waits (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_auto (Fixture) fixture = { 0 };
  g_autoptr (PsBins) inside = NULL;
  const PsBin *bins;

  ps_test_writer_add_event (writer, &clock_event);
  add_sample (writer, 0, 9, 7, 7, 0, MS);
  add_switch (writer, 10, PERF_RECORD_MISC_SWITCH_OUT);
  add_switch (writer, 45, 0);
  add_sample (writer, 0, 49, 7, 7, 0, MS);
  add_switch (writer, 50, PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
  add_switch (writer, 62, 0);
  add_sample (writer, 0, 70, 7, 7, 0, MS);

  fixture = open_fixture (ps_test_writer_save (writer), NULL);
  bins = get_bins (&fixture, PS_TRACK_THREAD, 7);
  g_assert_true (fixture.timeline->has_waits);
  g_assert_cmpfloat (bins[2].values[PS_SERIES_BLOCKED], ==, 10 * MS);
  g_assert_cmpfloat (bins[4].values[PS_SERIES_BLOCKED], ==, 5 * MS);
  g_assert_cmpfloat (bins[4].values[PS_SERIES_PREEMPTED], ==, 0);
  g_assert_cmpfloat (bins[5].values[PS_SERIES_PREEMPTED], ==, 10 * MS);
  g_assert_cmpfloat (bins[6].values[PS_SERIES_PREEMPTED], ==, 2 * MS);
  g_assert_cmpfloat (get_bins (&fixture, PS_TRACK_CPU, 0)[2].values[PS_SERIES_BLOCKED], ==, 0);

  /* A view that lies wholly inside one wait. */
  inside = bin_all_tracks (&fixture, (PsBinning){ START + 30 * MS, 1000, 4, PS_NONE });
  g_assert_cmpfloat (ps_bins_get_track (inside, 0)[3].values[PS_SERIES_BLOCKED], ==, 1000);
}

/* The idle task is no work, and each thread that waits for a CPU adds to the queue. */
static void
test_all_processes (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_auto (Fixture) fixture = { 0 };
  const PsBin *bins;

  ps_test_writer_add_event (writer, &clock_event);
  add_sample (writer, 0, 10, 7, 7, 0, 10 * MS);
  add_sample (writer, 0, 10, 8, 8, 1, 10 * MS);
  add_sample (writer, 0, 10, 0, 0, 2, 10 * MS);
  add_switch (writer, 10, PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
  add_switch (writer, 15, 0);
  add_sample (writer, 0, 20, 7, 7, 0, 5 * MS);
  add_sample (writer, 0, 20, 8, 8, 1, 10 * MS);

  fixture = open_fixture (ps_test_writer_save (writer), NULL);
  bins = get_bins (&fixture, PS_TRACK_ALL, -1);
  g_assert_cmpfloat (bins[0].values[PS_SERIES_RUNNING], ==, 20 * MS);
  g_assert_cmpfloat (bins[1].values[PS_SERIES_RUNNING], ==, 15 * MS);
  g_assert_cmpfloat (bins[1].values[PS_SERIES_PREEMPTED], ==, 5 * MS);
}

static void
assert_item (const Fixture *self, PsTimelineItem item, gboolean is_wait, guint ms)
{
  g_assert_nonnull (item.samples);
  g_assert_cmpint (ps_timeline_is_wait (self->timeline->profile, item.samples, item.row), ==,
                   is_wait);
  g_assert_cmpuint (item.samples->time[item.row], ==, START + ms * MS);
}

static void
test_pick_and_step (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_auto (Fixture) all = { 0 }, none = { 0 };
  const char *path;

  ps_test_writer_add_event (writer, &clock_event);
  add_sample (writer, 0, 5, 7, 7, 0, 5 * MS);
  add_sample (writer, 0, 10, 7, 7, 0, 5 * MS);
  add_switch (writer, 12, PERF_RECORD_MISC_SWITCH_OUT);
  add_switch (writer, 44, 0);
  add_sample (writer, 0, 45, 7, 7, 0, 5 * MS);
  add_sample (writer, 0, 80, 8, 8, 0, MS);
  path = ps_test_writer_save (writer);

  all = open_fixture (path, NULL);
  assert_item (&all, ps_timeline_pick (all.timeline, all.selection, 0, START + 6 * MS, 1000), FALSE,
               10);
  /* The period of the next sample reaches back to here, but the thread did not run. */
  assert_item (&all, ps_timeline_pick (all.timeline, all.selection, 0, START + 43 * MS, 1000), TRUE,
               12);
  g_assert_null (ps_timeline_pick (all.timeline, all.selection, 0, START + 80 * MS, 1000).samples);

  assert_item (&all, ps_timeline_step (all.timeline, all.selection, 0, START + 10 * MS, TRUE), TRUE,
               12);
  assert_item (&all, ps_timeline_step (all.timeline, all.selection, 0, START + 12 * MS, TRUE),
               FALSE, 45);
  assert_item (&all, ps_timeline_step (all.timeline, all.selection, 0, START + 45 * MS, FALSE),
               TRUE, 12);
  assert_item (&all, ps_timeline_step (all.timeline, all.selection, 0, START + 12 * MS, FALSE),
               FALSE, 10);
  g_assert_null (ps_timeline_step (all.timeline, all.selection, 0, START + 45 * MS, TRUE).samples);

  ps_query_spec_add_text (spec, PS_FILTER_KEEP, "absent", FALSE);
  none = open_fixture (path, spec);
  g_assert_cmpfloat (get_bins (&all, PS_TRACK_THREAD, 7)[2].values[PS_SERIES_DROPPED_WAITING], ==,
                     0);
  g_assert_cmpfloat (get_bins (&none, PS_TRACK_THREAD, 7)[2].values[PS_SERIES_DROPPED_WAITING], ==,
                     10 * MS);
  g_assert_null (ps_timeline_step (none.timeline, none.selection, 0, START, TRUE).samples);
}

static void
assert_rows (const PsTimeline *timeline,
             const guint8 *flags,
             gboolean by_start,
             guint from_ms,
             const char *expected)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GString) text = g_string_new (NULL);
  guint n_pinned = ps_timeline_list (timeline, flags, FALSE, by_start,
                                     (PsTimeRange){ START + from_ms * MS, G_MAXUINT64 }, rows);

  for (guint i = 0; i < rows->len; i++)
    {
      const PsTrack *track = &timeline->tracks[g_array_index (rows, guint32, i)];

      g_string_append_printf (text, "%s%s%s ", i < n_pinned ? "^" : "",
                              track->name != NULL ? track->name : "all",
                              track->kind == PS_TRACK_PROCESS ? ":" : "");
    }
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
}

static void
test_rows (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_auto (Fixture) fixture = { 0 };
  g_autofree guint8 *flags = NULL;
  const PsTimeline *timeline;

  ps_test_writer_add_event (writer, &(PsAttr){ .name = "cycles", .sample_type = PS_TEST_USUAL });
  ps_test_writer_add_comm (writer, 1, 7, 7, "early");
  ps_test_writer_add_comm (writer, 1, 20, 20, "server");
  ps_test_writer_add_comm (writer, 1, 20, 21, "Worker");
  add_sample (writer, 0, 0, 7, 7, 0, 1);
  add_sample (writer, 0, 10, 20, 20, 0, 20);
  add_sample (writer, 0, 30, 20, 21, 0, 300);

  fixture = open_fixture (ps_test_writer_save (writer), NULL);
  timeline = fixture.timeline;
  flags = ps_timeline_new_flags (timeline);
  assert_rows (timeline, flags, FALSE, 0, "all server: Worker server early");
  assert_rows (timeline, flags, TRUE, 0, "all early server: server Worker");
  assert_rows (timeline, flags, FALSE, 20, "all server: Worker");

  flags[0] |= PS_TRACK_COLLAPSED;
  ps_timeline_search (timeline, "wORK", flags);
  assert_rows (timeline, flags, FALSE, 0, "all server: Worker");
  ps_timeline_search (timeline, "serv", flags);
  assert_rows (timeline, flags, FALSE, 0, "all server: Worker server");
  ps_timeline_search (timeline, "7", flags);
  assert_rows (timeline, flags, FALSE, 0, "all early");
  ps_timeline_search (timeline, "", flags);

  flags[3] |= PS_TRACK_PINNED;
  flags[0] |= PS_TRACK_HIDDEN;
  flags[timeline->all + 1] = 0;
  assert_rows (timeline, flags, FALSE, 20, "^early all cycles");
}

static void
test_plots (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_auto (Fixture) fixture = { 0 };
  g_autoptr (PsBins) picked = NULL;
  const gint32 values[] = { 40, -7, 12 };
  const PsBin *bins;

  ps_test_writer_add_event (writer, &(PsAttr){ .name = "cycles", .sample_type = PS_TEST_USUAL });
  ps_test_writer_add_event (writer, &(PsAttr){ .name = "sched:queue",
                                               .type = PERF_TYPE_TRACEPOINT,
                                               .config = 9,
                                               .sample_type = PS_TEST_USUAL | PERF_SAMPLE_RAW });
  ps_test_writer_add_tracepoint (writer, "sched",
                                 "name: queue\nID: 9\nformat:\n"
                                 "\tfield:int depth;\toffset:0;\tsize:4;\tsigned:1;\n");
  add_sample (writer, 0, 0, 7, 7, 0, 5);
  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    ps_test_writer_add_sample (writer,
                               &(PsTestSample){ .event = 1,
                                                .time = START + (21 + i) * MS,
                                                .pid = i < 2 ? 7 : 8,
                                                .raw = &(gint32){ GINT32_TO_LE (values[i]) },
                                                .raw_size = 4 });

  fixture = open_fixture (ps_test_writer_save (writer), NULL);
  g_assert_cmpfloat (get_bins (&fixture, PS_TRACK_EVENT, 1)[2].values[PS_SERIES_KEPT], ==, 3);
  bins = get_bins (&fixture, PS_TRACK_FIELD, 1);
  g_assert_cmpuint (bins[1].marks, ==, 0);
  g_assert_cmpfloat (bins[2].least, ==, -7);
  g_assert_cmpfloat (bins[2].most, ==, 40);
  g_assert_cmpuint (get_bins (&fixture, PS_TRACK_THREAD, 7)[2].marks, ==, 0);

  picked = bin_all_tracks (&fixture, (PsBinning){ START, 10 * MS, 10, PS_NONE, PS_MARKS_SCHEDULER,
                                                  (guint8[]){ FALSE, TRUE } });
  g_assert_cmpfloat (ps_bins_get_track (picked, fixture.timeline->n_tracks - 1)[2].most, ==, 12);
  g_assert_cmpuint (ps_bins_get_track (picked, 0)[2].marks, ==, 2);
}

static void
test_function_agrees_with_sums (void)
{
  g_auto (Fixture) fixture =
      open_fixture (g_test_get_filename (G_TEST_DIST, "analysis/cpu-only.perfscope", NULL), NULL);
  g_autoptr (GArray) sums = ps_sum_functions (fixture.selection);
  const PsTimeline *timeline = fixture.timeline;
  guint64 start = timeline->start - 100 * MS;

  for (guint i = 0; i < sums->len; i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);
      g_autoptr (PsBins) bins = bin_all_tracks (
          &fixture, (PsBinning){ start, (timeline->end - start) / 97 + 1, 97, sum->id });
      double total = 0;

      for (guint32 track = 0; track < timeline->first_cpu; track++)
        for (guint k = 0; timeline->tracks[track].kind == PS_TRACK_THREAD && k < 97; k++)
          total += ps_bins_get_track (bins, track)[k].values[PS_SERIES_FUNCTION];

      g_assert_cmpfloat (total, ==, (double) ps_selection_value (fixture.selection, sum->total));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/timeline/tracks", test_tracks);
  g_test_add_func ("/timeline/clock-samples-are-spread", test_clock_samples_are_spread);
  g_test_add_func ("/timeline/marks-and-losses", test_marks_and_losses);
  g_test_add_func ("/timeline/function-agrees-with-sums", test_function_agrees_with_sums);
  g_test_add_func ("/timeline/waits", test_waits);
  g_test_add_func ("/timeline/all-processes", test_all_processes);
  g_test_add_func ("/timeline/pick-and-step", test_pick_and_step);
  g_test_add_func ("/timeline/rows", test_rows);
  g_test_add_func ("/timeline/plots", test_plots);
  return g_test_run ();
}
