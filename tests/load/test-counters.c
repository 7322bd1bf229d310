/* Samples that read their counter, with the times enabled and running. */

#include "ps-sketch.h"

#define ATOM (G_GUINT64_CONSTANT (10) << 32)
#define CORE (G_GUINT64_CONSTANT (4) << 32)

typedef struct
{
  guint event;
  gint32 tid;
  guint64 value, running;
} Counter;

static Counter
add_counter (Sketch *sketch, const char *name, guint64 config, guint64 format)
{
  PsAttr attr = {
    .name = (char *) name,
    .config = config,
    .sample_type = PS_TEST_USUAL | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_READ,
    .read_format = format | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
  };

  return (Counter){ ps_test_writer_add_event (sketch->writer, &attr) };
}

/* @n samples, each of 10 events in 100 ns on the counter, out of @each ns. */
static void
count (Sketch *sketch, Counter *counter, const char *stack, guint n, guint64 each, guint64 *now)
{
  for (guint i = 0; i < n; i++)
    {
      counter->value += 10;
      counter->running += 100;
      *now += each;
      sketch_add (sketch, stack,
                  (PsTestSample){ .event = counter->event,
                                  .time = *now,
                                  .tid = counter->tid,
                                  .counters = { &counter->value, 1 },
                                  .time_enabled = *now,
                                  .time_running = counter->running });
    }
}

static void
test_each_phase_has_its_own_scale (gconstpointer format)
{
  g_auto (Sketch) sketch = sketch_new ();
  Counter counter = add_counter (&sketch, "instructions", 1, GPOINTER_TO_UINT (format));
  g_autoptr (PsProfile) profile = NULL;
  guint64 now = 0;

  sketch_start (&sketch);
  count (&sketch, &counter, "alone", 100, 100, &now);
  count (&sketch, &counter, "crowded", 100, 400, &now);
  profile = sketch_load (&sketch);

  assert_folded (profile, "", "app;alone 1000|app;crowded 4000");
  g_assert_cmpfloat_with_epsilon (profile->events[counter.event].counted, 0.4, 1e-6);
}

/* Each counter is enabled while the thread runs on the other's CPU. */
static void
check_moving_thread (guint64 each, const char *expected, double counted)
{
  g_auto (Sketch) sketch = sketch_new ();
  Counter small = add_counter (&sketch, "cpu_atom/cycles/", ATOM, PERF_FORMAT_ID);
  Counter big = add_counter (&sketch, "cpu_core/cycles/", CORE, PERF_FORMAT_ID);
  g_autoptr (PsProfile) profile = NULL;
  guint64 now = 0;

  sketch_start (&sketch);
  for (guint i = 0; i < 10; i++)
    {
      count (&sketch, &small, "small", 5, each, &now);
      count (&sketch, &big, "big", 15, each, &now);
    }
  profile = sketch_load (&sketch);

  assert_folded (profile, "", expected);
  g_assert_cmpfloat_with_epsilon (profile->events[small.event].counted, counted, 1e-6);
}

static void
test_moving_is_not_multiplexing (void)
{
  check_moving_thread (100, "app;big 1500|app;small 500", 1);
  check_moving_thread (200, "app;big 3000|app;small 1000", 0.5);
}

static void
test_counter_of_a_cpu (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  Counter counter = add_counter (&sketch, "cycles", 0, PERF_FORMAT_ID);
  g_autoptr (PsProfile) profile = NULL;
  guint64 now = 0;

  sketch_start (&sketch);
  ps_test_writer_add_comm (sketch.writer, 0, SKETCH_PID, 8, "other");
  count (&sketch, &counter, "first", 10, 200, &now);
  counter.tid = 8;
  count (&sketch, &counter, "second", 10, 200, &now);
  profile = sketch_load (&sketch);

  assert_folded (profile, "", "app;first 200|other;second 200");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/counters/phases", GUINT_TO_POINTER (PERF_FORMAT_ID),
                        test_each_phase_has_its_own_scale);
  g_test_add_data_func ("/counters/phases-without-ids", NULL, test_each_phase_has_its_own_scale);
  g_test_add_func ("/counters/moving", test_moving_is_not_multiplexing);
  g_test_add_func ("/counters/of-a-cpu", test_counter_of_a_cpu);
  return g_test_run ();
}
