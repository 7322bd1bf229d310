#include "ps-sketch.h"

#include "ps-sample-list.h"
#include "ps-sums.h"
#include "ps-tree-list.h"

#define N_THREADS 5
#define N_MANY 30000

static PsProfile *
load_few (void)
{
  static const struct
  {
    const char *stack;
    guint64 period;
  } samples[] = {
    { "main;parse;lex", 50 }, { "main;emit;write", 20 }, { "main;parse", 10 }, { "idle", 5 },
    { "main;emit;lex", 15 },
  };
  g_auto (Sketch) sketch = sketch_new ();

  sketch_start (&sketch);
  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    sketch_add (&sketch, samples[i].stack,
                (PsTestSample){ .time = 100 + i, .period = samples[i].period });
  return sketch_load (&sketch);
}

/* Enough for several batches and workers, and for pairs of thread and path to collide. */
static PsProfile *
load_many (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  sketch_start (&sketch);
  for (guint i = 0; i < N_MANY; i++)
    {
      int caller = g_rand_int_range (random, 0, 40), callee = g_rand_int_range (random, 0, 40);
      g_autofree char *stack = g_strdup_printf ("main;f%d;f%d", caller, callee);
      PsTestSample sample = { .time = 1000 + 100 * (guint64) i };

      sample.tid = SKETCH_PID + g_rand_int_range (random, 0, N_THREADS);
      sample.cpu = g_rand_int_range (random, 0, 3);
      sample.period = g_rand_int_range (random, 1, 500);
      sketch_add (&sketch, stack, sample);
    }
  return sketch_load (&sketch);
}

static const char *const queries[] = {
  "", "--exclude f1", "--cpu 1 --merge f2", "--tid 3999998", "--filter none",
};

/* Each row has a dot for each level, and a plus when it can be opened. */
static void
assert_rows (PsTreeList *list, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint n = g_list_model_get_n_items (G_LIST_MODEL (list));

  for (guint i = 0; i < n; i++)
    {
      g_autoptr (PsTreeRow) row = g_list_model_get_item (G_LIST_MODEL (list), i);
      g_autofree char *name = NULL;
      gboolean expandable, expanded;
      guint depth;

      g_object_get (row, "name", &name, "depth", &depth, "expandable", &expandable, "expanded",
                    &expanded, NULL);
      g_string_append_printf (text, "%s%.*s%s%s", i > 0 ? " " : "", (int) depth, "....", name,
                              expandable && !expanded ? "+" : "");
    }
  g_assert_null (g_list_model_get_item (G_LIST_MODEL (list), n));
  g_assert_cmpstr (text->str, ==, expected);
}

static PsTreeList *
new_tree (PsProfile *profile, const char *query, PsTreeDirection direction)
{
  g_autoptr (PsSelection) selection = select_with (profile, query);
  g_autoptr (PsTree) tree = ps_tree_new (selection, direction, PS_TREE_UNGROUPED);

  return ps_tree_list_new (tree, NULL, NULL, NULL);
}

static void
test_tree (void)
{
  g_autoptr (PsProfile) profile = load_few ();
  g_autoptr (PsTreeList) list = new_tree (profile, "", PS_TREE_TOP_DOWN);
  g_autoptr (PsTreeList) inverted = new_tree (profile, "", PS_TREE_BOTTOM_UP);
  PsTreeNode *hot;

  assert_rows (list, "main+ idle");
  hot = ps_tree_list_follow_hot_path (list, NULL, G_MAXUINT);
  assert_rows (list, "main .parse ..lex .emit+ idle");
  g_assert_cmpuint (ps_tree_list_find (list, hot), ==, 2);

  ps_tree_list_set_root (list, ps_tree_list_get_node (list, 3));
  assert_rows (list, "emit .write .lex");
  ps_tree_list_set_root (list, NULL);
  ps_tree_list_collapse_all (list);
  assert_rows (list, "main+ idle");

  /* Of its two places, the heavier. */
  g_assert_true (ps_tree_list_reveal_function (list, hot->function) == hot);
  ps_tree_list_collapse_all (list);
  g_assert_false (ps_tree_list_expand_below (list, ps_tree_list_get_node (list, 0), 2));
  g_assert_true (ps_tree_list_expand_below (list, ps_tree_list_get_node (list, 0), 2));
  assert_rows (list, "main .parse ..lex .emit ..write ..lex idle");

  ps_tree_list_follow_hot_path (inverted, NULL, 2);
  assert_rows (inverted, "lex .parse+ .emit+ write+ parse+ idle");
}

static void
test_tree_state (void)
{
  g_autoptr (PsProfile) profile = load_few ();
  g_autoptr (PsTreeList) before = new_tree (profile, "", PS_TREE_TOP_DOWN);
  g_autoptr (PsTreeList) after = new_tree (profile, "--exclude lex", PS_TREE_TOP_DOWN);
  g_autoptr (PsTreeList) without = new_tree (profile, "--exclude emit", PS_TREE_TOP_DOWN);
  g_autoptr (PsTreeState) state = NULL;

  ps_tree_list_set_expanded (before, ps_tree_list_get_node (before, 0), TRUE);
  ps_tree_list_set_expanded (before, ps_tree_list_get_node (before, 2), TRUE);
  state = ps_tree_list_save (before, ps_tree_list_get_node (before, 3));

  g_assert_cmpuint (ps_tree_list_find (after, ps_tree_list_restore (after, state)), ==, 2);
  assert_rows (after, "main .emit ..write .parse idle");
  g_assert_null (ps_tree_list_restore (without, state));
  assert_rows (without, "main .parse+ idle");
}

static void
test_samples (void)
{
  g_autoptr (PsProfile) profile = load_many ();
  const PsSampleOrder order = { PS_SAMPLE_KEY_PERIOD, TRUE };
  const guint64 *periods = profile->samples.period;

  for (guint q = 0; q < G_N_ELEMENTS (queries); q++)
    {
      g_autoptr (PsSelection) selection = select_with (profile, queries[q]);
      g_autoptr (PsSampleList) list = ps_sample_list_new (selection, &order, NULL, NULL);
      guint n = g_list_model_get_n_items (G_LIST_MODEL (list));

      g_assert_cmpuint (n, ==, selection->matched.samples);
      for (guint i = 0; i < n; i++)
        {
          guint32 row = ps_sample_list_get_row (list, i);
          guint32 above = ps_sample_list_get_row (list, i > 0 ? i - 1 : 0);

          g_assert_true (ps_selection_keeps (selection, row));
          g_assert_true (i == 0 || periods[above] > periods[row] ||
                         (periods[above] == periods[row] && above < row));
        }
    }
}

static void
test_find_sample (void)
{
  g_autoptr (PsProfile) profile = load_few ();
  g_autoptr (PsSelection) selection = select_with (profile, "--filter parse");
  g_autoptr (PsSampleList) rising =
      ps_sample_list_new (selection, &(PsSampleOrder){ PS_SAMPLE_KEY_TIME }, NULL, NULL);
  g_autoptr (PsSampleList) falling =
      ps_sample_list_new (selection, &(PsSampleOrder){ PS_SAMPLE_KEY_TIME, TRUE }, NULL, NULL);

  /* Rows 0 and 2 are kept. */
  for (guint32 row = 0; row < 5; row++)
    {
      g_assert_cmpuint (ps_sample_list_find_row (rising, row), ==, row > 0);
      g_assert_cmpuint (ps_sample_list_find_row (falling, row), ==, row == 0);
    }
}

/* The parallel sums, against going through the rows one by one. */
static void
test_threads (void)
{
  g_autoptr (PsProfile) profile = load_many ();

  for (guint q = 0; q < G_N_ELEMENTS (queries); q++)
    {
      g_autoptr (PsSelection) selection = select_with (profile, queries[q]);
      g_autoptr (PsTree) tree = ps_tree_new (selection, PS_TREE_TOP_DOWN, PS_TREE_BY_THREAD);
      g_autoptr (GArray) sums = ps_sum_threads (selection);
      guint64 expected[N_THREADS] = { 0 }, all = 0;
      guint32 n;
      PsTreeNode *groups = ps_tree_get_children (tree, ps_tree_get_root (tree), &n);

      for (guint32 row = 0; row < N_MANY; row++)
        if (ps_selection_keeps (selection, row))
          expected[profile->threads[profile->samples.thread[row]].tid - SKETCH_PID] +=
              profile->samples.period[row];

      g_assert_cmpuint (n, ==, sums->len);
      for (guint32 i = 0; i < n; i++)
        {
          guint64 cost = expected[profile->threads[groups[i].thread].tid - SKETCH_PID];

          g_assert_cmpuint (groups[i].total.period, ==, cost);
          g_assert_cmpuint (g_array_index (sums, PsSum, i).self.period, ==, cost);
          all += cost;
        }
      g_assert_cmpuint (all, ==, selection->matched.period);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lists/tree", test_tree);
  g_test_add_func ("/lists/tree-state", test_tree_state);
  g_test_add_func ("/lists/samples", test_samples);
  g_test_add_func ("/lists/find-sample", test_find_sample);
  g_test_add_func ("/lists/threads", test_threads);
  return g_test_run ();
}
