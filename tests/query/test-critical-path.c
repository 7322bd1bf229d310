/* Written recordings of threads that wake each other, in nanoseconds. */

#include "ps-busy.h"
#include "ps-pack.h"
#include "ps-sketch.h"
#include "ps-sums.h"
#include "ps-waits.h"

#define FORMAT(name, id, pid, more)                                                                \
  "name: " name "\nID: " id "\nformat:\n"                                                          \
  "\tfield:unsigned char common_flags;\toffset:0;\tsize:1;\tsigned:0;\n"                           \
  "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"                                       \
  "\tfield:" pid ";\toffset:8;\tsize:4;\tsigned:1;\n" more

enum
{
  SWITCH = 1,
  WAKING,
  BEGIN,
  END,
};

#define MAIN SKETCH_PID
#define A 11
#define B 12
#define HARD 0x08
#define SOFT 0x10

/* Payloads number threads as the host of a PID namespace would. */
#define HOST(tid) ((tid) + 100)

static Sketch
start_with_no_switch (void)
{
  static const char *const names[] = { "sched:sched_switch", "sched:sched_waking",
                                       "lock:contention_begin", "lock:contention_end" };
  Sketch sketch = sketch_new ();

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    ps_test_writer_add_event (
        sketch.writer,
        &(PsAttr){ .name = (char *) names[i],
                   .type = PERF_TYPE_TRACEPOINT,
                   .config = i + 1,
                   .sample_type = PS_TEST_USUAL | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW });
  ps_test_writer_add_tracepoint (
      sketch.writer, "sched",
      FORMAT ("sched_switch", "1", "pid_t next_pid",
              "\tfield:pid_t prev_pid;\toffset:4;\tsize:4;\tsigned:1;\n"
              "\tfield:int prev_state;\toffset:12;\tsize:4;\tsigned:1;\n"));
  ps_test_writer_add_tracepoint (sketch.writer, "sched",
                                 FORMAT ("sched_waking", "2", "pid_t pid", ""));
  ps_test_writer_add_tracepoint (sketch.writer, "lock",
                                 FORMAT ("contention_begin", "3", "void * lock_addr", ""));
  ps_test_writer_add_tracepoint (sketch.writer, "lock",
                                 FORMAT ("contention_end", "4", "void * lock_addr", ""));
  sketch_start (&sketch);
  return sketch;
}

static void
trace (Sketch *sketch,
       guint event,
       guint64 time,
       gint32 tid,
       const char *stack,
       guint32 other,
       guint flags)
{
  guint32 payload[] = { GUINT32_TO_LE (flags), GUINT32_TO_LE (HOST (tid)), GUINT32_TO_LE (other),
                        GUINT32_TO_LE (1) };

  sketch_add (
      sketch, stack,
      (PsTestSample){
          .event = event, .time = time, .tid = tid, .raw = payload, .raw_size = sizeof payload });
}

static void
note (Sketch *sketch, PsSideBandKind kind, guint16 misc, guint64 time, gint32 tid)
{
  ps_test_writer_add_side_band (
      sketch->writer,
      &(PsSideBand){ kind, misc, .time = time, .pid = MAIN, .tid = tid, .count = 1 });
}

/* The main thread runs from 100 on. */
static Sketch
start (void)
{
  Sketch sketch = start_with_no_switch ();

  note (&sketch, PS_SIDE_BAND_SWITCH, 0, 100, MAIN);
  return sketch;
}

/* A sample in the middle of every 10 ns. */
static void
run (Sketch *sketch, gint32 tid, const char *stack, guint64 from, guint64 to)
{
  for (guint64 time = from + 5; time < to; time += 10)
    sketch_add (sketch, stack, (PsTestSample){ .time = time, .tid = tid, .period = 10 });
}

static void
block (Sketch *sketch, gint32 tid, const char *stack, guint64 from, guint64 to)
{
  trace (sketch, SWITCH, from, tid, stack, 0, 0);
  note (sketch, PS_SIDE_BAND_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, from, tid);
  if (to != 0)
    note (sketch, PS_SIDE_BAND_SWITCH, 0, to, tid);
}

static void
wake (Sketch *sketch, gint32 tid, const char *stack, guint64 time, gint32 other, guint flags)
{
  trace (sketch, WAKING, time, tid, stack, HOST (other), flags);
}

static void
create (Sketch *sketch, gint32 tid, guint64 time)
{
  ps_test_writer_add_fork (sketch->writer, time, MAIN, tid, MAIN, MAIN);
  note (sketch, PS_SIDE_BAND_SWITCH, 0, time, tid);
}

static PsProfile *
finish (Sketch *sketch, guint64 end)
{
  note (sketch, PS_SIDE_BAND_EXIT, 0, end, MAIN);
  return sketch_load (sketch);
}

#define assert_path(profile, options, expected)                                                    \
  assert_folded (profile, "--event critical-path " options, expected)

static PsWaits *
list_waits (PsProfile *profile)
{
  g_autoptr (PsSelection) selection = select_with (profile, "");

  return ps_waits_new (selection, NULL, NULL);
}

static void
assert_place (const PsWaits *waits, guint index, const char *expected)
{
  const PsFunction *functions = waits->selection->profile->functions;
  const PsWaitPlace *place = &waits->places[MIN (index, waits->n_places - 1)];
  g_autofree char *text = g_strdup_printf (
      "%s %" G_GUINT64_FORMAT "x %" G_GUINT64_FORMAT "+%" G_GUINT64_FORMAT " by %s in %s%s",
      ps_wait_reason_get_key (place->reason), place->count, place->total, place->ready,
      functions[place->waker_function].name, functions[place->meanwhile_function].name,
      place->idle ? " idle" : "");

  g_assert_cmpuint (index, <, waits->n_places);
  g_assert_cmpstr (text, ==, expected);
}

static PsProfile *
repack (PsProfile *profile)
{
  g_autofree char *path = NULL;
  FILE *out = fdopen (g_file_open_tmp (NULL, &path, NULL), "w");
  PsProfile *packed;

  g_assert_true (ps_pack_write (out, profile, NULL, 0, NULL, NULL));
  fclose (out);
  packed = ps_profile_load (path, NULL, PS_DETAIL_LINES, NULL, NULL);
  g_unlink (path);
  g_assert_nonnull (packed);
  return packed;
}

static void
test_join (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsProfile) packed = NULL;
  g_autoptr (PsBusy) busy = NULL;
  g_autofree guint64 *times = NULL;

  run (&sketch, MAIN, "prepare", 100, 200);
  create (&sketch, A, 200);
  create (&sketch, B, 200);
  run (&sketch, A, "brief", 200, 300);
  note (&sketch, PS_SIDE_BAND_EXIT, 0, 300, A);
  run (&sketch, B, "long", 200, 700);
  note (&sketch, PS_SIDE_BAND_EXIT, 0, 700, B);
  block (&sketch, MAIN, "pthread_join", 200, 720);
  run (&sketch, MAIN, "print", 720, 750);
  profile = finish (&sketch, 750);
  packed = repack (profile);

  for (PsProfile *it = profile; it != NULL; it = it == profile ? packed : NULL)
    {
      g_autoptr (PsWaits) waits = list_waits (it);

      assert_path (it, "",
                   "app;long 500|app;prepare 100|app;print 30|app;pthread_join;[preempted] 20");
      assert_path (it, "--path-of 11", "app;brief 100");
      assert_path (it, "--time 0.00000015,0.0000004", "app;long 200|app;prepare 50");
      assert_folded (it, "--latency", "app;brief 50|app;long 450|app;prepare 100|app;print 30");
      assert_place (waits, 0, "join 1x 500+20 by [unknown] in long");
    }

  busy = ps_busy_new (profile);
  times = ps_busy_histogram (busy, 0, G_MAXUINT64);
  g_assert_cmpuint (busy->most, ==, 2);
  g_assert_true (times[0] == 20 && times[1] == 530 && times[2] == 100);
}

static void
test_interrupts (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;

  create (&sketch, A, 100);
  run (&sketch, A, "bystander", 100, 300);
  wake (&sketch, A, "bystander", 200, MAIN, HARD);
  block (&sketch, MAIN, "usleep", 100, 200);
  block (&sketch, MAIN, "recv", 200, 300);
  wake (&sketch, A, "bystander", 300, MAIN, SOFT);
  profile = finish (&sketch, 300);

  assert_path (profile, "", "app;recv;[blocked] 100|app;usleep;[blocked] 100");
}

static void
test_loopback (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;

  create (&sketch, A, 100);
  run (&sketch, A, "serve", 100, 200);
  block (&sketch, MAIN, "recv", 100, 210);
  wake (&sketch, A, "serve;send", 200, MAIN, SOFT);
  profile = finish (&sketch, 210);

  assert_path (profile, "", "app;recv;[preempted] 10|app;serve 100");
}

static void
test_early_wake_up (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;

  create (&sketch, A, 100);
  run (&sketch, A, "feed", 100, 500);
  run (&sketch, MAIN, "think", 100, 200);
  wake (&sketch, A, "feed", 198, MAIN, 0);
  block (&sketch, MAIN, "poll", 200, 220);
  /* It runs on after this one, which so belongs to no wait. */
  wake (&sketch, A, "feed", 222, MAIN, 0);
  run (&sketch, MAIN, "think", 220, 300);
  block (&sketch, MAIN, "poll", 300, 500);
  profile = finish (&sketch, 500);

  assert_path (profile, "",
               "app;feed 100|app;poll;[blocked] 200|app;poll;[preempted] 20|app;think 80");
}

static void
test_holder_only_while_it_holds (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsWaits) waits = NULL;
  g_autoptr (PsSelection) wall = NULL;
  g_autoptr (GArray) sums = NULL;

  create (&sketch, A, 100);
  run (&sketch, A, "loop;unrelated", 100, 480);
  run (&sketch, A, "loop;flush", 480, 600);
  wake (&sketch, A, "loop;pthread_mutex_unlock", 600, MAIN, 0);
  run (&sketch, MAIN, "own", 100, 500);
  block (&sketch, MAIN, "pthread_mutex_lock", 500, 600);
  profile = finish (&sketch, 600);
  waits = list_waits (profile);

  assert_path (profile, "", "app;loop;flush 100|app;own 400");
  assert_place (waits, 0, "lock 1x 100+0 by pthread_mutex_unlock in flush");

  wall = select_with (profile, "--event wall-clock --filter [blocked]");
  sums = ps_sum_functions (wall);
  g_assert_cmpstr (profile->functions[g_array_index (sums, PsSum, 0).id].name, ==,
                   "pthread_mutex_lock");
}

static void
test_holders_in_turn (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;

  create (&sketch, A, 100);
  create (&sketch, B, 100);
  run (&sketch, A, "first", 100, 300);
  wake (&sketch, A, "pthread_mutex_unlock", 300, B, 0);
  run (&sketch, B, "outside", 100, 250);
  block (&sketch, B, "pthread_mutex_lock", 250, 300);
  run (&sketch, B, "second", 300, 400);
  wake (&sketch, B, "pthread_mutex_unlock", 400, MAIN, 0);
  run (&sketch, MAIN, "own", 100, 200);
  block (&sketch, MAIN, "pthread_mutex_lock", 200, 400);
  profile = finish (&sketch, 400);

  assert_path (profile, "", "app;first 100|app;own 100|app;second 100");
}

/* The lock is never free, so less work outside of it would gain nothing. */
static void
test_hand_to_hand (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;

  create (&sketch, A, 100);
  for (guint64 time = 100; time < 500; time += 100)
    {
      gint32 holder = time % 200 != 0 ? MAIN : A, waiter = MAIN + A - holder;

      run (&sketch, holder, "loop;inside", time, time + 100);
      run (&sketch, waiter, "loop;outside", time, time + 80);
      block (&sketch, waiter, "loop;pthread_mutex_lock", time + 80, time + 100);
      wake (&sketch, holder, "loop;pthread_mutex_unlock", time + 100, waiter, 0);
    }
  profile = finish (&sketch, 500);

  assert_path (profile, "", "app;loop;inside 320|app;loop;outside 80");
}

static void
test_idle_pool (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsWaits) waits = NULL;

  for (gint32 tid = A; tid <= B; tid++)
    {
      create (&sketch, tid, 100);
      block (&sketch, tid, "pthread_cond_wait", 100, 0);
    }
  block (&sketch, MAIN, "poll", 100, 200);
  profile = finish (&sketch, 200);
  waits = list_waits (profile);

  assert_folded (profile, "--event wall-clock", "app;poll;[blocked] 100");
  assert_folded (profile, "--event wall-clock --idle",
                 "app;poll;[blocked] 100|app;pthread_cond_wait;[blocked] 200");
  assert_folded (profile, "--event wall-clock --tid 11", "app;pthread_cond_wait;[blocked] 100");
  assert_place (waits, 1, "condition 2x 200+0 by [unknown] in [unknown] idle");
}

static void
test_lost_records (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;

  run (&sketch, MAIN, "work", 100, 200);
  block (&sketch, MAIN, "usleep", 200, 0);
  note (&sketch, PS_SIDE_BAND_LOST, 0, 400, MAIN);
  run (&sketch, MAIN, "work", 400, 500);
  note (&sketch, PS_SIDE_BAND_LOST, 0, 800, MAIN);
  run (&sketch, MAIN, "work", 800, 900);
  profile = finish (&sketch, 900);

  assert_path (profile, "", "app;[not recorded] 515|app;work 285");
}

static void
test_cycle (void)
{
  g_auto (Sketch) sketch = start ();
  g_autoptr (PsProfile) profile = NULL;

  create (&sketch, A, 100);
  block (&sketch, MAIN, "poll", 100, 300);
  block (&sketch, A, "poll", 100, 300);
  wake (&sketch, A, "poll", 300, MAIN, 0);
  wake (&sketch, MAIN, "poll", 300, A, 0);
  profile = finish (&sketch, 300);

  assert_path (profile, "", "app;[not recorded] 200");
}

static void
test_kernel_locks (void)
{
  g_auto (Sketch) sketch = start_with_no_switch ();
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsWaits) waits = NULL;

  trace (&sketch, BEGIN, 100, MAIN, "map", 0x40, 0);
  trace (&sketch, BEGIN, 120, MAIN, "map", 0x80, 0);
  trace (&sketch, END, 130, MAIN, "map", 0x80, 0);
  trace (&sketch, END, 170, MAIN, "map", 0x40, 0);
  profile = sketch_load (&sketch);
  waits = list_waits (profile);

  assert_place (waits, 0, "lock 1x 70+0 by [unknown] in [unknown]");
  g_assert_cmphex (profile->locks[waits->places[0].lock].address, ==, 0x40);
  g_assert_false (ps_critical_path_is_known (profile));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/path/join", test_join);
  g_test_add_func ("/path/interrupts", test_interrupts);
  g_test_add_func ("/path/loopback", test_loopback);
  g_test_add_func ("/path/early-wake-up", test_early_wake_up);
  g_test_add_func ("/path/holder-only-while-it-holds", test_holder_only_while_it_holds);
  g_test_add_func ("/path/holders-in-turn", test_holders_in_turn);
  g_test_add_func ("/path/hand-to-hand", test_hand_to_hand);
  g_test_add_func ("/path/idle-pool", test_idle_pool);
  g_test_add_func ("/path/lost-records", test_lost_records);
  g_test_add_func ("/path/cycle", test_cycle);
  g_test_add_func ("/path/kernel-locks", test_kernel_locks);
  return g_test_run ();
}
