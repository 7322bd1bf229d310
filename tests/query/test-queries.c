#include "ps-breakdown.h"
#include "ps-sketch.h"
#include "ps-sums.h"
#include "ps-tree.h"

static PsProfile *
load_sketch (void)
{
  g_auto (Sketch) sketch = sketch_new ();

  sketch_start (&sketch);
  ps_test_writer_add_comm (sketch.writer, 0, SKETCH_PID, 8, "aid");
  sketch_add (&sketch, "main;parse;next;parse;scan",
              (PsTestSample){ .time = 1000000001, .period = 1 });
  sketch_add (&sketch, "main;parse;k_read;k_copy",
              (PsTestSample){ .time = 1000000002, .period = 2, .cpu = 1 });
  sketch_add (&sketch, "main;sort<int>", (PsTestSample){ .time = 1000000003, .period = 4 });
  sketch_add (&sketch, "main;sort<char>", (PsTestSample){ .time = 1000000004, .period = 8 });
  sketch_add (&sketch, "k_copy", (PsTestSample){ .time = 1000000005, .period = 16, .tid = 8 });
  return sketch_load (&sketch);
}

#define RECURSIVE "app;main;parse;next;parse;scan 1"
#define READING "app;main;parse;k_read;k_copy 2"
#define SORTS "app;main;sort<char> 8|app;main;sort<int> 4"

static void
test_filters (void)
{
  g_autoptr (PsProfile) profile = load_sketch ();

  assert_folded (profile, "", "aid;k_copy 16|" READING "|" RECURSIVE "|" SORTS);
  assert_folded (profile, "--filter ars", READING "|" RECURSIVE);
  assert_folded (profile, "--filter parse --filter copy", READING);
  assert_folded (profile, "--filter main --exclude parse", SORTS);
  assert_folded (profile, "--regex --filter '^s.*[>n]$' --exclude 'int|char'", RECURSIVE);
  assert_folded (profile, "--filter '^s'", "");
  assert_folded (profile, "--comm aid", "aid;k_copy 16");
  assert_folded (profile, "--tid 8,9", "aid;k_copy 16");
  assert_folded (profile, "--cpu 1-3", READING);
  assert_folded (profile, "--dso k_copy --comms app,other", READING);
  assert_folded (profile, "--time 1.000000003,1.000000004", SORTS);
  assert_folded (profile, "--time ,1.000000001", RECURSIVE);
}

static void
test_transforms (void)
{
  g_autoptr (PsProfile) profile = load_sketch ();

  assert_folded (profile, "--focus parse", "app;parse;k_read;k_copy 2|app;parse;next;parse;scan 1");
  assert_folded (profile, "--filter scan --merge parse", "app;main;next;scan 1");
  assert_folded (profile, "--filter copy --merge k_copy", "aid;k_copy 16|app;main;parse;k_read 2");
  assert_folded (profile, "--filter parse --collapse parse", "app;main;parse 3");
  assert_folded (profile, "--filter scan --collapse-recursion", "app;main;parse;scan 1");
  assert_folded (profile, "--filter scan --collapse-recursion-of next", RECURSIVE);
  assert_folded (profile, "--filter sort --merge-templates", "app;main;sort<…> 12");
  assert_folded (profile, "--filter read --collapse-dso '[JIT] tid 3999997'",
                 "app;[JIT] tid 3999997;k_read;k_copy 2");
  assert_folded (profile, "--filter copy --my-code", "aid;k_copy 16|app;main;parse 2");
  assert_folded (profile, "--merge-templates --focus 'sort<…>'", "app;sort<…> 12");
}

static guint32
find_function (const PsProfile *profile, const char *name)
{
  for (guint32 i = profile->n_functions; i-- > 0;)
    if (g_str_equal (profile->functions[i].name, name))
      return i;
  g_assert_not_reached ();
}

static void
assert_sums (const PsProfile *profile, GArray *sums, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < sums->len; i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);

      g_string_append_printf (text, "%s %u/%u,", profile->functions[sum->id].name,
                              (guint) sum->self.period, (guint) sum->total.period);
    }

  g_assert_cmpstr (text->str, ==, expected);
  g_array_unref (sums);
}

static void
test_recursion_counts_once (void)
{
  g_autoptr (PsProfile) profile = load_sketch ();
  g_autoptr (PsSelection) selection = select_with (profile, "--filter parse");
  g_autoptr (PsSelection) relative = select_with (profile, "--filter parse --percentage relative");
  guint32 parse = find_function (profile, "parse");

  assert_sums (profile, ps_sum_functions (selection),
               "k_copy 2/2,scan 1/1,main 0/3,parse 0/3,k_read 0/2,next 0/1,");
  assert_sums (profile, ps_sum_callers (selection, parse), "main 0/3,next 0/1,");
  assert_sums (profile, ps_sum_callees (selection, parse), "k_read 0/2,scan 1/1,next 0/1,");
  g_assert_cmpfloat (ps_selection_share (selection, selection->matched), ==, 3.0 / 31);
  g_assert_cmpfloat (ps_selection_share (relative, relative->matched), ==, 1);
}

static void
test_my_code_by_line (void)
{
  g_autoptr (PsProfile) profile = load_sketch ();
  g_autoptr (PsSelection) selection = select_with (profile, "--filter copy --my-code");
  g_autoptr (GArray) rows = ps_breakdown (selection, PS_KEY_SRCLINE | PS_KEY_SYMBOL);
  const PsBreakdownRow *row = &g_array_index (rows, PsBreakdownRow, 0);

  /* The heaviest stack has no frame of the user's own. */
  g_assert_cmpuint (rows->len, ==, 3);
  g_assert_cmpstr (profile->functions[row[0].function].name, ==, "k_copy");
  g_assert_cmpuint (row[0].self.period, ==, 16);
  g_assert_cmpstr (profile->functions[row[1].function].name, ==, "parse");
  g_assert_cmpuint (row[1].self.period, ==, 2);
}

/* Appends @name to the frames of @stack, or goes back to its frame there. */
static void
call_or_return (GString *stack, char name, gboolean folds)
{
  const char *outer = folds ? strchr (stack->str, name) : NULL;

  if (outer != NULL)
    g_string_truncate (stack, outer + 1 - stack->str);
  else
    g_string_append_printf (stack, "%s%c", stack->len > 0 ? ";" : "", name);
}

static void
test_collapsing_random_recursion (gconstpointer targets)
{
  const char *option = strlen (targets) == 1 ? "--collapse-recursion-of B" : "--collapse-recursion";
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);
  g_auto (Sketch) whole = sketch_new ();
  g_auto (Sketch) shortened = sketch_new ();
  g_autoptr (PsProfile) profile = NULL;
  g_autofree char *expected = NULL;

  sketch_start (&whole);
  sketch_start (&shortened);
  for (guint i = 0; i < 2000; i++)
    {
      g_autoptr (GString) stack = g_string_new (NULL);
      g_autoptr (GString) short_stack = g_string_new (NULL);

      for (int depth = g_rand_int_range (dice, 1, 14); depth > 0; depth--)
        {
          char name = (char) g_rand_int_range (dice, 'A', 'F');

          call_or_return (stack, name, FALSE);
          call_or_return (short_stack, name, strchr (targets, name) != NULL);
        }
      sketch_add (&whole, stack->str, (PsTestSample){ .time = i + 1 });
      sketch_add (&shortened, short_stack->str, (PsTestSample){ .time = i + 1 });
    }

  profile = sketch_load (&shortened);
  expected = fold (profile, "");
  ps_profile_unref (profile);
  profile = sketch_load (&whole);
  assert_folded (profile, option, expected);
}

static void
test_options_round_trip (void)
{
  static const char *const lines[] = {
    "",
    "--event 1 --filter=-x --exclude 'a b' --comm a,b --dso c --pid 1,2 --tid=-1 --cpu 0-2",
    "--regex --filter 'a|b' --time 12345678.000000001, --percentage relative --cost weight",
    ("--no-inline --my-code --focus a --merge b --collapse c --collapse-dso d --collapse-recursion "
     "--collapse-recursion-of e --merge-templates --time .5,7"),
  };

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++)
    {
      g_autoptr (PsQuerySpec) spec = parse_query (lines[i]);
      g_auto (GStrv) arguments = ps_query_options_from_spec (spec);
      g_autofree char *joined = g_strjoinv ("' '", arguments);
      g_autofree char *line = g_strdup_printf ("'%s'", joined);
      g_autoptr (PsQuerySpec) again = parse_query (line);
      g_autoptr (PsQuerySpec) plain = ps_query_spec_new ();

      g_assert_true (ps_query_spec_equal (spec, again));
      g_assert_cmpint (ps_query_spec_equal (spec, plain), ==, i == 0);
    }
}

static void
assert_same_cost (PsCost a, PsCost b)
{
  g_assert_cmpuint (a.samples, ==, b.samples);
  g_assert_cmpuint (a.period, ==, b.period);
}

static gboolean
repeats_a_caller (const PsTreeNode *node)
{
  for (const PsTreeNode *caller = node->parent; caller != NULL; caller = caller->parent)
    if (caller->function == node->function)
      return TRUE;
  return FALSE;
}

/* Sums each function over a tree, the slow way, and compares with the function list. */
static void
check_tree (PsSelection *selection,
            GArray *sums,
            PsTreeDirection direction,
            PsTreeGrouping grouping)
{
  g_autoptr (PsTree) tree = ps_tree_new (selection, direction, grouping);
  g_autofree PsCost *selves = g_new0 (PsCost, selection->profile->n_functions);
  g_autofree PsCost *totals = g_new0 (PsCost, selection->profile->n_functions);
  PsTreeNode *root = ps_tree_get_root (tree);
  PsCost all = { 0 };

  for (PsTreeNode *node = root; node != NULL; node = ps_tree_next (tree, root, node, TRUE))
    {
      if (node->function == PS_NONE)
        continue;

      ps_cost_add (&all, node->self);
      ps_cost_add (&selves[node->function], node->self);
      if (!repeats_a_caller (node))
        ps_cost_add (&totals[node->function], node->total);
    }

  assert_same_cost (all, selection->matched);
  for (guint i = 0; i < sums->len; i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);

      assert_same_cost (selves[sum->id], sum->self);
      assert_same_cost (totals[sum->id], sum->total);
    }
}

static void
check_breakdown (PsSelection *selection, GArray *sums)
{
  g_autoptr (GArray) rows = ps_breakdown (selection, PS_KEY_SYMBOL | PS_KEY_TID | PS_KEY_CPU);
  g_autofree PsCost *totals = g_new0 (PsCost, selection->profile->n_functions);

  for (guint i = 0; i < rows->len; i++)
    ps_cost_add (&totals[g_array_index (rows, PsBreakdownRow, i).function],
                 g_array_index (rows, PsBreakdownRow, i).total);
  for (guint i = 0; i < sums->len; i++)
    assert_same_cost (totals[g_array_index (sums, PsSum, i).id],
                      g_array_index (sums, PsSum, i).total);
}

static void
add_random_transforms (PsQuerySpec *spec, const PsProfile *profile, GRand *dice)
{
  spec->inlines = g_rand_boolean (dice);
  spec->my_code = g_rand_boolean (dice);

  for (int n = g_rand_int_range (dice, 0, 4); n > 0; n--)
    {
      PsTransformKind kind =
          g_rand_int_range (dice, PS_TRANSFORM_MERGE, PS_TRANSFORM_MERGE_TEMPLATES + 1);
      const PsFunction *target =
          &profile->functions[g_rand_int_range (dice, 0, profile->n_functions)];

      ps_query_spec_add_transform (
          spec, kind,
          kind == PS_TRANSFORM_COLLAPSE_DSO ? profile->dsos[target->dso].name
          : kind >= PS_TRANSFORM_COLLAPSE_RECURSION && g_rand_boolean (dice) ? NULL
                                                                             : target->name);
    }
}

/* On the example, which has threads, recursion and inlined frames. */
static void
test_views_agree (void)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "../data/example/example.data", NULL);
  g_autoptr (PsProfile) profile = ps_profile_load (path, NULL, PS_DETAIL_LINES, NULL, NULL);
  g_autoptr (GRand) dice = g_rand_new_with_seed (7);

  g_assert_nonnull (profile);

  for (int round = 0; round < 40; round++)
    {
      g_autoptr (PsQuerySpec) spec = parse_query (round % 2 ? "--filter shade" : "--event all");
      g_autoptr (PsSelection) before = NULL;
      g_autoptr (PsSelection) after = NULL;
      g_autoptr (GArray) sums = NULL;
      g_autoptr (GArray) rows = NULL;

      if (round % 5 == 0)
        ps_query_spec_add_transform (spec, PS_TRANSFORM_FOCUS, "find_nearest_hit");
      before = ps_selection_new (profile, spec, NULL, NULL);
      add_random_transforms (spec, profile, dice);

      /* The filter names an inlined function. */
      spec->inlines |= round % 2;
      after = ps_selection_new (profile, spec, NULL, NULL);
      g_assert_cmpuint (before->matched.samples, >, 0);
      assert_same_cost (after->matched, before->matched);

      rows = ps_selection_list_rows (after);
      g_assert_cmpuint (rows->len, ==, after->matched.samples);

      sums = ps_sum_functions (after);
      check_breakdown (after, sums);
      check_tree (after, sums, PS_TREE_TOP_DOWN, round % 4);
      check_tree (after, sums, PS_TREE_BOTTOM_UP, round % 4);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/queries/filters", test_filters);
  g_test_add_func ("/queries/transforms", test_transforms);
  g_test_add_func ("/queries/recursion-counts-once", test_recursion_counts_once);
  g_test_add_data_func ("/queries/collapse-all-recursion", "ABCDE",
                        test_collapsing_random_recursion);
  g_test_add_data_func ("/queries/collapse-one-recursion", "B", test_collapsing_random_recursion);
  g_test_add_func ("/queries/options-round-trip", test_options_round_trip);
  g_test_add_func ("/queries/views-agree", test_views_agree);
  g_test_add_func ("/queries/my-code-by-line", test_my_code_by_line);
  return g_test_run ();
}
