#include "ps-health.h"
#include "ps-sketch.h"

static void
assert_kinds (Sketch *sketch, const char *expected)
{
  g_autoptr (PsProfile) profile = sketch_load (sketch);
  g_autoptr (GArray) items = ps_health_check (profile);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < items->len; i++)
    {
      const PsHealthItem *item = &g_array_index (items, PsHealthItem, i);

      g_string_append_printf (text, "%s %.0f,", ps_health_kind_to_string (item->kind),
                              item->share * 100);
    }

  g_assert_cmpstr (text->str, ==, expected);
}

static void
add_many (Sketch *sketch, guint n, const char *stack)
{
  for (guint i = 0; i < n; i++)
    sketch_add (sketch, stack, (PsTestSample){ .time = i + 1, .period = 1000 });
}

static void
test_sample_counts (void)
{
  static const struct
  {
    guint n;
    const char *expected;
  } cases[] = { { 0, "no-samples 100," }, { 99, "few-samples 100," }, { 100, "" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (Sketch) sketch = sketch_new ();

      sketch_start (&sketch);
      add_many (&sketch, cases[i].n, "main;work");
      assert_kinds (&sketch, cases[i].expected);
    }
}

static void
test_ranked_by_share (void)
{
  g_auto (Sketch) sketch = sketch_new ();

  sketch_start (&sketch);
  ps_test_writer_add_mmap (sketch.writer, 0, SKETCH_PID, 0x7000000, 0x1000, 0, "/none/gone.so");
  add_many (&sketch, 100, "main;work");
  add_many (&sketch, 60, "orphan");

  for (guint i = 0; i < 40; i++)
    {
      guint64 ip = i < 30 ? 0x7000010 : 0x9000000;

      ps_test_writer_add_sample (
          sketch.writer,
          &(PsTestSample){ .pid = SKETCH_PID,
                           .ip = ip,
                           .period = 1000,
                           .callchain = PS_TEST_WORDS (PERF_CONTEXT_USER, ip,
                                                       sketch_address (&sketch, "main")) });
    }

  ps_test_writer_add_side_band (sketch.writer,
                                &(PsSideBand){ PS_SIDE_BAND_LOST, .time = 5, .count = 50 });
  for (guint i = 0; i < 4; i++)
    ps_test_writer_add_side_band (sketch.writer, &(PsSideBand){ PS_SIDE_BAND_THROTTLE, .time = 6 });

  assert_kinds (&sketch, "no-frame-pointers 30,lost 20,binary-missing 15,unmapped 5,throttled 2,");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/health/sample-counts", test_sample_counts);
  g_test_add_func ("/health/ranked-by-share", test_ranked_by_share);
  return g_test_run ();
}
