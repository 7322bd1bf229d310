/* Comparisons of written recordings, whose noise comes from a seeded generator. */

#include <math.h>

#include "ps-error.h"
#include "ps-flame.h"
#include "ps-sketch.h"

#define N_RUNS 16
#define N_HOT 4
#define N_COLD 60
#define SECOND 1e9
#define MS G_GUINT64_CONSTANT (1000000)

/* Four functions of 0.4 s each, and 60 that share another 0.4 s. */
typedef struct
{
  double variation; /* the standard deviation of each function's cost, as a part of it */
  double period;    /* on average: half of the samples cost a fifth of it */
  double first_factor;
  guint n_hot; /* zero for four */
  double slow; /* how much longer every other run takes, by the toss of a coin */
} Program;

static double
draw_normal (GRand *dice)
{
  double radius = sqrt (-2 * log (1 - g_rand_double (dice)));

  return radius * cos (2 * G_PI * g_rand_double (dice));
}

static PsProfile *
run_program (const Program *program, GRand *dice)
{
  g_auto (Sketch) sketch = sketch_new ();
  guint n_hot = program->n_hot > 0 ? program->n_hot : N_HOT;
  double pace = 1 + (g_rand_boolean (dice) ? program->slow : 0);
  guint64 time = 1;

  sketch_start (&sketch);
  for (guint i = 0; i < n_hot + N_COLD; i++)
    {
      g_autofree char *stack = g_strdup_printf ("main;part%u;f%u", i % 8, i);
      double cost = pace * 0.4 * SECOND / (i < n_hot ? 1 : N_COLD) *
                    (i == 0 ? program->first_factor : 1) *
                    exp (program->variation * draw_normal (dice));

      /* The gaps of a Poisson process are exponential. */
      while ((cost += program->period * log (1 - g_rand_double (dice))) > 0)
        sketch_add (
            &sketch, stack,
            (PsTestSample){ .time = time++,
                            .period = program->period * (g_rand_boolean (dice) ? 0.2 : 1.8) });
    }

  return sketch_load (&sketch);
}

static GPtrArray *
new_side (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) ps_profile_unref);
}

static GPtrArray *
run_many (Program program, guint32 seed)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
  GPtrArray *runs = new_side ();

  for (guint i = 0; i < N_RUNS; i++)
    g_ptr_array_add (runs, run_program (&program, dice));
  return runs;
}

static PsDiff *
compare (GPtrArray *before, GPtrArray *after, const char *query, PsDiffOptions options)
{
  g_autoptr (PsQuerySpec) spec = parse_query (query);
  g_autoptr (GError) error = NULL;
  PsDiff *diff = ps_diff_new (before, after, spec, &options, NULL, &error);

  g_assert_no_error (error);
  return diff;
}

static const PsDiffFunction *
find (const PsDiff *diff, const char *name)
{
  for (guint32 i = 0; i < diff->n_functions; i++)
    if (g_str_equal (diff->functions[i].name, name))
      return &diff->functions[i];
  g_assert_not_reached ();
}

typedef struct
{
  guint n, alarms, hints, found; /* a hint is any change beyond the noise */
} Rates;

/* Compares each set of @size runs in a row of @before with each of @after that it does not overlap.
 */
static Rates
measure_rates (GPtrArray *before, GPtrArray *after, guint size, PsDiffOptions options)
{
  Rates rates = { 0 };

  for (guint i = 0; i < N_RUNS; i++)
    for (guint j = i + size; j < N_RUNS + i - size && j < i + size + 4; j++)
      {
        g_autoptr (GPtrArray) first = g_ptr_array_new ();
        g_autoptr (GPtrArray) second = g_ptr_array_new ();
        g_autoptr (PsDiff) diff = NULL;
        PsDiffChanges self, total;

        for (guint k = 0; k < size; k++)
          {
            g_ptr_array_add (first, before->pdata[(i + k) % N_RUNS]);
            g_ptr_array_add (second, after->pdata[(j + k) % N_RUNS]);
          }

        diff = compare (first, second, "", options);
        rates.n++;
        self = ps_diff_count_changes (diff, FALSE);
        total = ps_diff_count_changes (diff, TRUE);
        rates.alarms +=
            ps_delta_is_confirmed (&diff->overall) || self.confirmed + total.confirmed > 0;
        rates.hints += diff->overall.verdict != PS_VERDICT_NOISE ||
                       self.confirmed + total.confirmed + self.unconfirmed + total.unconfirmed > 0;
        rates.found += find (diff, "f0")->self.verdict == PS_VERDICT_MORE;
      }

  g_test_message ("%u a side: %u alarms and %u finds in %u", size, rates.alarms, rates.found,
                  rates.n);
  return rates;
}

#define assert_rate(member, op, percent, ...)                                                      \
  G_STMT_START                                                                                     \
  {                                                                                                \
    Rates rates = measure_rates (__VA_ARGS__);                                                     \
    g_assert_cmpuint (100 * rates.member, op, (percent) *rates.n);                                 \
  }                                                                                                \
  G_STMT_END

static const PsDiffOptions usual = { .noise = PS_DIFF_DEFAULT_NOISE }, bare = { .noise = 0 };

/* With 73 functions, an uncorrected test would raise an alarm nearly every time. */
static void
test_sampling_error_alone (void)
{
  g_autoptr (GPtrArray) fine = run_many ((Program){ 0, 2e6, 1 }, 1);
  g_autoptr (GPtrArray) coarse = run_many ((Program){ 0, 2e7, 1 }, 2);

  assert_rate (hints, <=, 5, fine, fine, 1, bare);
  assert_rate (hints, <=, 5, fine, fine, 1, (PsDiffOptions){ .shares = TRUE });
  assert_rate (hints, <=, 5, fine, fine, 3, bare);
  assert_rate (hints, <=, 5, coarse, fine, 1, bare);
  assert_rate (hints, <=, 5, coarse, coarse, 1, bare);
}

static void
test_planted_slowdown (void)
{
  g_autoptr (GPtrArray) same = run_many ((Program){ 0.02, 1e6, 1 }, 3);
  g_autoptr (GPtrArray) slower = run_many ((Program){ 0.02, 1e6, 1.5 }, 4);

  assert_rate (hints, >=, 85, same, slower, 1, usual);
  assert_rate (found, ==, 0, same, slower, 1, usual);
  assert_rate (found, >=, 95, same, slower, 5, usual);
}

/* Each function has its own luck, or as on a shared machine, the whole run has. */
static void
test_runs_that_vary (void)
{
  g_autoptr (GPtrArray) erratic = run_many ((Program){ 0.2, 2e6, 1 }, 5);
  g_autoptr (GPtrArray) shared = run_many ((Program){ 0, 2e6, 1, .slow = 0.5 }, 8);

  assert_rate (hints, >=, 30, erratic, erratic, 1, usual);
  assert_rate (hints, >=, 30, shared, shared, 1, usual);
  for (guint size = 1; size <= 5; size++)
    {
      assert_rate (alarms, <=, 5, erratic, erratic, size, usual);
      assert_rate (alarms, <=, 5, shared, shared, size, usual);
    }
}

/* In a program with many hot functions, those that did not change show how much runs vary. */
static void
test_scatter (void)
{
  g_autoptr (GPtrArray) runs = run_many ((Program){ 0.12, 2.5e6, 1, 24 }, 6);
  Rates with = measure_rates (runs, runs, 1, usual), without = measure_rates (runs, runs, 1, bare);

  g_assert_cmpuint (2 * with.hints, <, without.hints);
}

/* A side of one recording, from "STACK SAMPLES PERIOD" entries, a millisecond apart from @start. */
static GPtrArray *
write_side (const char *entries, guint64 start)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_auto (GStrv) words = g_strsplit (entries, " ", -1);
  GPtrArray *side = new_side ();

  sketch_start (&sketch);
  for (char **entry = words; *entry != NULL; entry += 3)
    for (guint64 i = g_ascii_strtoull (entry[1], NULL, 10); i > 0; i--, start += 1000000)
      sketch_add (&sketch, entry[0],
                  (PsTestSample){ .time = start, .period = g_ascii_strtoull (entry[2], NULL, 10) });
  g_ptr_array_add (side, sketch_load (&sketch));
  return side;
}

#define BEFORE "main;walk;walk;lex 400 10 main;walk 100 10 main;old 300 10 main;draw;lex 200 10"
#define AFTER "main;draw;lex 100 20 main;fresh 150 20 main;walk 50 20 main;walk;walk;lex 400 20"

#define assert_delta(delta, before, after, expected)                                               \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_assert_cmpfloat_with_epsilon ((delta).cost[PS_BEFORE], before, 1e-9);                        \
    g_assert_cmpfloat_with_epsilon ((delta).cost[PS_AFTER], after, 1e-9);                          \
    g_assert_cmpint ((delta).verdict, ==, PS_VERDICT_##expected);                                  \
  }                                                                                                \
  G_STMT_END

static void
test_functions (void)
{
  g_autoptr (GPtrArray) before = write_side (BEFORE, SECOND);
  g_autoptr (GPtrArray) after = write_side (AFTER, 50 * SECOND);
  g_autoptr (PsDiff) diff = compare (before, after, "", usual);
  g_autoptr (PsDiff) shares = compare (before, after, "--filter lex --percentage relative",
                                       (PsDiffOptions){ .shares = TRUE });
  g_autoptr (PsDiff) early = compare (before, after, "--time 50,50.0995", usual);
  g_autoptr (PsDiff) reversed =
      compare (before, after, "--time 50,50.0995", (PsDiffOptions){ .reverse = TRUE });

  g_assert_cmpuint (diff->n_functions, ==, 6);
  assert_delta (diff->overall, 10000, 14000, UNCONFIRMED);
  assert_delta (find (diff, "lex")->self, 6000, 10000, UNCONFIRMED);
  assert_delta (find (diff, "walk")->self, 1000, 1000, NOISE);
  assert_delta (find (diff, "walk")->total, 5000, 9000, UNCONFIRMED);
  assert_delta (find (diff, "old")->self, 3000, 0, UNCONFIRMED);
  assert_delta (find (diff, "fresh")->self, 0, 3000, UNCONFIRMED);

  assert_delta (find (shares, "draw")->total, 1 / 3.0, 0.2, UNCONFIRMED);
  assert_delta (find (shares, "lex")->self, 1, 1, NOISE);

  /* The range is the first tenth of a second of each. */
  assert_delta (find (early, "walk")->total, 1000, 0, UNCONFIRMED);
  assert_delta (find (early, "draw")->total, 0, 2000, UNCONFIRMED);
  assert_delta (find (reversed, "draw")->total, 2000, 0, UNCONFIRMED);
}

/* "NAME BEFORE>AFTER" for each node, with a dot for each level and a star for a change. */
static char *
outline (PsDiff *diff, PsTreeDirection direction)
{
  g_autoptr (PsTree) tree = ps_diff_tree_new (diff, direction);
  g_autoptr (GPtrArray) changes = ps_diff_tree_list_changes (tree);
  GString *text = g_string_new (NULL);

  for (PsTreeNode *root = ps_tree_get_root (tree), *node = root;
       (node = ps_tree_next (tree, root, node, TRUE)) != NULL;)
    g_string_append_printf (text, "%.*s%s %.0f>%.0f%s ", (int) node->depth - 1, "....", node->name,
                            ps_diff_node (node)->total.cost[PS_BEFORE] / 1000,
                            ps_diff_node (node)->total.cost[PS_AFTER] / 1000,
                            g_ptr_array_find (changes, node, NULL) ? "*" : "");
  return g_strchomp (g_string_free (text, FALSE));
}

static void
test_trees (void)
{
  g_autoptr (GPtrArray) before = write_side (BEFORE, SECOND);
  g_autoptr (GPtrArray) after = write_side (AFTER, SECOND);
  g_autoptr (PsDiff) diff = compare (before, after, "", usual);
  g_autofree char *down = outline (diff, PS_TREE_TOP_DOWN), *up = outline (diff, PS_TREE_BOTTOM_UP);

  g_assert_cmpstr (
      down, ==,
      "main 10>14* .walk 5>9* ..walk 4>8* ...lex 4>8* .draw 2>2 ..lex 2>2 .fresh 0>3* .old 3>0*");
  g_assert_cmpstr (up, ==,
                   "lex 6>10* .walk 4>8* ..walk 4>8* ...main 4>8* .draw 2>2 ..main 2>2 "
                   "fresh 0>3* .main 0>3* old 3>0* .main 3>0* walk 1>1 .main 1>1");
}

static void
test_flame (void)
{
  static const char *const expected[PS_N_SIDES] = { "draw 0.20 ▽ old 0.30 △ walk 0.50 ",
                                                    "draw 0.14 △ fresh 0.21 △ walk 0.64 " };
  g_autoptr (GPtrArray) before = write_side (BEFORE, SECOND);
  g_autoptr (GPtrArray) after = write_side (AFTER, SECOND);
  g_autoptr (PsDiff) diff = compare (before, after, "", usual);

  for (PsSide side = 0; side < PS_N_SIDES; side++)
    {
      g_autoptr (PsTree) tree = ps_diff_tree_new (diff, PS_TREE_TOP_DOWN);
      g_autoptr (PsFlameSource) source = ps_flame_source_new (tree, PS_FLAME_BY_BEFORE + side);
      g_autoptr (PsFlameLayout) layout =
          ps_flame_layout_new (source, NULL, 1000, PS_FLAME_ORDER_NAME);
      g_autoptr (GString) row = g_string_new (NULL);

      for (guint32 box = layout->rows[2]; box < layout->rows[3]; box++)
        {
          const PsFlameFrame *frame = &layout->boxes[box].frame;
          double start, end;

          ps_flame_layout_get_extent (layout, box, &start, &end);
          g_string_append_printf (row, "%s%s %.2f ", frame->mark != NULL ? frame->mark : "",
                                  frame->name, end - start);
        }
      g_assert_cmpstr (row->str, ==, expected[side]);
    }

  for (PsVerdict verdict = PS_VERDICT_NOISE; verdict <= PS_VERDICT_LESS; verdict++)
    for (int i = 0; i < 22; i++)
      {
        PsColor fill = ps_diff_color (verdict, (float) (i % 11) / 10, i >= 11);

        g_assert_cmpfloat (ps_color_contrast (fill, ps_flame_text_color (fill)), >=, 4.5);
      }
}

static GPtrArray *
write_event (PsAttr attr)
{
  g_auto (Sketch) sketch = { ps_test_writer_new (PS_TEST_PLAIN),
                             g_ptr_array_new_with_free_func (g_free) };
  GPtrArray *side = new_side ();

  attr.sample_type |= PS_TEST_USUAL;
  ps_test_writer_add_event (sketch.writer, &attr);
  sketch_start (&sketch);
  for (guint i = 1; i <= 100; i++)
    sketch_add (&sketch, "main;work", (PsTestSample){ .time = i });
  g_ptr_array_add (side, sketch_load (&sketch));
  return side;
}

static void
test_events (void)
{
  static const struct
  {
    PsAttr before, after;
    const char *refusal;
  } cases[] = {
    { { .name = "cycles" }, { .name = "cycles:ppp", .precise_ip = 3, .freq = 1 } },
    { { .name = "a:b", .type = PERF_TYPE_TRACEPOINT, .config = 7 },
      { .name = "a:b", .type = PERF_TYPE_TRACEPOINT, .config = 9 } },
    { { .name = "ibs", .type = 11, .pmu = "ibs_op" },
      { .name = "ibs", .type = 12, .pmu = "ibs_op" } },
    { { .name = "op", .type = 11, .pmu = "ibs_op" },
      { .name = "fetch", .type = 11, .pmu = "ibs_fetch" },
      "of op, and" },
    { { .name = "a:b", .type = PERF_TYPE_TRACEPOINT },
      { .name = "a:c", .type = PERF_TYPE_TRACEPOINT },
      "of a:b, and" },
    { { .name = "cycles" }, { .name = "instructions", .config = 1 }, "different events" },
    { { .name = "cycles" },
      { .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE },
      "different events" },
    { { .name = "miss", .type = PERF_TYPE_RAW, .config = 1 },
      { .name = "miss", .type = PERF_TYPE_RAW, .config = 2 },
      "encoded differently" },
    { { .name = "cycles" }, { .name = "cycles:u", .exclude_kernel = 1 }, "covers user code only" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GPtrArray) before = write_event (cases[i].before);
      g_autoptr (GPtrArray) after = write_event (cases[i].after);
      g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
      g_autoptr (GError) error = NULL;
      g_autoptr (PsDiff) diff = ps_diff_new (before, after, spec, &usual, NULL, &error);

      g_test_message ("%s", error != NULL ? error->message : "compared");
      g_assert_true ((diff == NULL) == (cases[i].refusal != NULL));
      if (diff != NULL)
        continue;
      g_assert_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED);
      g_assert_nonnull (strstr (error->message, cases[i].refusal));
    }
}

static GPtrArray *
write_hybrid (guint small, guint large)
{
  g_auto (Sketch) sketch = { ps_test_writer_new (PS_TEST_PLAIN),
                             g_ptr_array_new_with_free_func (g_free) };
  GPtrArray *side = new_side ();

  ps_test_writer_add_event (
      sketch.writer,
      &(PsAttr){ .name = "cpu_atom/cycles/", .config = 10ull << 32, .sample_type = PS_TEST_USUAL });
  ps_test_writer_add_event (
      sketch.writer,
      &(PsAttr){ .name = "cpu_core/cycles/", .config = 4ull << 32, .sample_type = PS_TEST_USUAL });
  sketch_start (&sketch);
  for (guint i = 0; i < small + large; i++)
    sketch_add (&sketch, "work", (PsTestSample){ .event = i >= small, .time = i + 1 });
  g_ptr_array_add (side, sketch_load (&sketch));
  return side;
}

static void
test_hybrid (void)
{
  g_autoptr (GPtrArray) before = write_hybrid (100, 900);
  g_autoptr (GPtrArray) after = write_hybrid (100, 2900);
  g_autoptr (GPtrArray) pinned = write_hybrid (0, 1000);
  g_autoptr (PsDiff) sum = compare (before, after, "", usual);
  g_autoptr (PsDiff) small = compare (before, after, "--event cpu_atom/cycles/", usual);
  g_autoptr (PsDiff) moved = compare (before, pinned, "", usual);
  g_autoptr (PsDiff) back = compare (pinned, before, "", usual);

  assert_delta (sum->overall, 1000, 3000, MORE);
  assert_delta (small->overall, 100, 100, NOISE);
  assert_delta (moved->overall, 1000, 1000, NOISE);
  assert_delta (back->overall, 1000, 1000, NOISE);
}

/* Callers are not new just because the recording from before had no stacks. */
static void
test_stacks_on_one_side (void)
{
  g_autoptr (GPtrArray) before = write_event ((PsAttr){ .name = "cycles" });
  g_autoptr (GPtrArray) after =
      write_event ((PsAttr){ .name = "cycles", .sample_type = PERF_SAMPLE_CALLCHAIN });
  g_autoptr (PsDiff) diff = compare (before, after, "", usual);
  g_autofree char *tree = outline (diff, PS_TREE_TOP_DOWN);

  g_assert_cmpuint (diff->n_functions, ==, 1);
  assert_delta (find (diff, "work")->total, 100, 100, NOISE);
  g_assert_cmpstr (tree, ==, "work 0>0");
  g_assert_cmpstr (g_array_index (diff->notes, PsDiffNote, 0).kind, ==, "stacks");
}

/* 100 ms of work, and then a time without a CPU and a sleep, in milliseconds. */
static PsProfile *
write_waits (guint64 preempted, guint64 blocked, guint64 start)
{
  const guint16 out = PERF_RECORD_MISC_SWITCH_OUT;
  const guint16 kinds[] = { 0, out | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT, 0, out, 0 };
  const guint64 times[] = { 0, 100, 100 + preempted, 100 + preempted, 100 + preempted + blocked };
  g_auto (Sketch) sketch = sketch_new ();

  sketch_start (&sketch);
  for (guint64 i = 0; i < 100; i++)
    sketch_add (&sketch, "main;work", (PsTestSample){ .time = start + i * MS + 1, .period = MS });
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    ps_test_writer_add_side_band (sketch.writer,
                                  &(PsSideBand){ PS_SIDE_BAND_SWITCH, kinds[i],
                                                 .time = start + times[i] * MS + i,
                                                 .pid = SKETCH_PID, .tid = SKETCH_PID });
  return sketch_load (&sketch);
}

static void
test_wall_clock (void)
{
  g_autoptr (GPtrArray) crowded = new_side ();
  g_autoptr (GPtrArray) alone = new_side ();
  g_autoptr (GPtrArray) quicker = new_side ();
  g_autoptr (PsDiff) luck = NULL;
  g_autoptr (PsDiff) gain = NULL;

  for (guint64 i = 1; i <= 3; i++)
    {
      g_ptr_array_add (crowded, write_waits (3000, 4000, i * SECOND));
      g_ptr_array_add (alone, write_waits (1, 4000, i * SECOND));
      g_ptr_array_add (quicker, write_waits (1, 2500, i * SECOND));
    }

  luck = compare (crowded, alone, "--event wall-clock", usual);
  g_assert_cmpfloat_with_epsilon (luck->elapsed[PS_BEFORE], 7100 * MS, 2 * MS);
  g_assert_cmpfloat_with_epsilon (luck->elapsed[PS_AFTER], 4101 * MS, 2 * MS);
  g_assert_cmpfloat_with_epsilon (luck->preempted[PS_BEFORE], 3000 * MS, MS);
  g_assert_cmpfloat_with_epsilon (ps_delta_change (&luck->overall), 0, MS);
  for (guint32 i = 0; i < luck->n_functions; i++)
    g_assert_cmpint (luck->functions[i].total.verdict, ==, PS_VERDICT_NOISE);

  /* One long wait is known exactly, though it is one sample. */
  gain = compare (alone, quicker, "--event wall-clock", usual);
  g_assert_cmpint (gain->overall.verdict, ==, PS_VERDICT_LESS);
  g_assert_cmpint (find (gain, "[blocked]")->self.verdict, ==, PS_VERDICT_LESS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/diff/functions", test_functions);
  g_test_add_func ("/diff/trees", test_trees);
  g_test_add_func ("/diff/flame", test_flame);
  g_test_add_func ("/diff/wall-clock", test_wall_clock);
  g_test_add_func ("/diff/hybrid", test_hybrid);
  g_test_add_func ("/diff/events", test_events);
  g_test_add_func ("/diff/stacks-on-one-side", test_stacks_on_one_side);
  g_test_add_func ("/diff/sampling-error-alone", test_sampling_error_alone);
  g_test_add_func ("/diff/planted-slowdown", test_planted_slowdown);
  g_test_add_func ("/diff/scatter", test_scatter);
  g_test_add_func ("/diff/runs-that-vary", test_runs_that_vary);
  return g_test_run ();
}
