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

  self.bins = bin_all_tracks (&self, (PsBinning){ START, 10 * MS, 10, PS_NONE });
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
  g_assert_cmpuint (fixture.timeline->n_tracks, ==, 6);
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

static void
test_function_agrees_with_sums (void)
{
  g_auto (Fixture) fixture =
      open_fixture (g_test_get_filename (G_TEST_DIST, "../data/example/example.data", NULL), NULL);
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
  return g_test_run ();
}
