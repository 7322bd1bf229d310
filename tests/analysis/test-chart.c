#include "ps-heat-map.h"
#include "ps-sketch.h"
#include "ps-tree.h"

#define MS G_GUINT64_CONSTANT (1000000)
#define START (1000 * MS)
#define N_THREADS 3

static const char *const queries[] = {
  "",           "--exclude=c",  "--focus=b",
  "--merge=a",  "--collapse=b", "--collapse-recursion",
  "--filter=d", "--tid=11",     "--time=1.2,1.9",
};

static void
run (Sketch *sketch, gint32 tid, guint64 *time, const char *stack, guint n)
{
  while (n-- > 0)
    sketch_add (sketch, stack, (PsTestSample){ .time = *time += MS, .period = MS, .tid = tid });
}

/* Runs of any length, so that boxes cross blocks, with pauses between some. */
static PsProfile *
make_random_profile (guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_auto (Sketch) sketch = sketch_new ();

  sketch_start (&sketch);
  for (gint32 tid = 10; tid < 10 + N_THREADS; tid++)
    for (guint64 time = START; time < START + 2500 * MS;)
      {
        g_autoptr (GString) stack = g_string_new ("main");

        for (int depth = g_rand_int_range (random, 0, 5); depth > 0; depth--)
          g_string_append_printf (stack, ";%c", 'a' + g_rand_int_range (random, 0, 4));
        run (&sketch, tid, &time, stack->str,
             1 + g_rand_int_range (random, 0, 1 << g_rand_int_range (random, 0, 7)));
        if (tid != 10 && g_rand_int_range (random, 0, 8) == 0)
          time += g_rand_int_range (random, 1, 40) * MS;
      }

  return sketch_load (&sketch);
}

static GArray *
list_boxes (const PsChart *chart, const PsLane *lane, guint64 step)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (PsChartBox));

  ps_chart_list_boxes (chart, lane, (PsChartGrid){ 0, G_MAXUINT64, step, 0, G_MAXUINT32 }, boxes);
  return boxes;
}

static PsTreeNode *
find_child (PsTree *tree, PsTreeNode *parent, guint32 function)
{
  guint32 n;
  PsTreeNode *children = ps_tree_get_children (tree, parent, &n);

  for (guint32 i = 0; i < n; i++)
    if (children[i].function == function)
      return &children[i];
  g_assert_not_reached ();
}

static void
assert_widths_are_totals (PsSelection *selection)
{
  g_autoptr (PsChart) chart = ps_chart_new (selection);
  g_autoptr (PsTree) tree = ps_tree_new (selection, PS_TREE_TOP_DOWN, PS_TREE_UNGROUPED);
  g_autofree PsCost *costs = g_new0 (PsCost, chart->n_calls);
  g_autofree guint64 *widths = g_new0 (guint64, chart->n_calls);
  g_autofree PsTreeNode **nodes = g_new (PsTreeNode *, chart->n_calls);
  PsTreeNode *root = ps_tree_get_root (tree);
  guint32 n_nodes = 0;

  g_assert_cmpuint (chart->n_pieces, >, 0);
  for (const PsLane *lane = chart->lanes; lane < chart->lanes + chart->n_lanes; lane++)
    {
      g_autoptr (GArray) boxes = list_boxes (chart, lane, 1);

      for (guint i = 0; i < boxes->len; i++)
        {
          const PsChartBox *box = &g_array_index (boxes, PsChartBox, i);

          ps_cost_add (&costs[box->call], ps_chart_get_cost (chart, box));
          widths[box->call] += box->to - box->from;
        }
    }

  for (guint32 call = 0; call < chart->n_calls; call++)
    {
      nodes[call] = call == 0 ? root
                              : find_child (tree, nodes[chart->calls[call].parent],
                                            chart->calls[call].function);
      g_assert_cmpuint (costs[call].samples, ==, nodes[call]->total.samples);
      g_assert_cmpuint (costs[call].period, ==, nodes[call]->total.period);
      g_assert_cmpuint (widths[call], ==, nodes[call]->total.period);
    }

  for (PsTreeNode *node = root; node != NULL; node = ps_tree_next (tree, root, node, TRUE))
    n_nodes++;
  g_assert_cmpuint (chart->n_calls, ==, n_nodes);
}

static void
test_widths_agree_with_call_graph (void)
{
  for (guint32 seed = 0; seed < 4; seed++)
    {
      g_autoptr (PsProfile) profile = make_random_profile (seed);

      for (guint i = 0; i < G_N_ELEMENTS (queries); i++)
        {
          g_autoptr (PsSelection) selection = select_with (profile, queries[i]);

          assert_widths_are_totals (selection);
        }
    }
}

static gboolean
is_in (const PsChart *chart, guint32 piece, guint32 call)
{
  return ps_chart_get_call (chart, piece) >= call &&
         ps_chart_get_call (chart, piece) < chart->calls[call].end;
}

static gboolean
has_box (const GArray *boxes, const PsChartBox *box)
{
  for (guint i = 0; i < boxes->len; i++)
    {
      const PsChartBox *other = &g_array_index (boxes, PsChartBox, i);

      if (other->call == box->call && other->first == box->first && other->end == box->end)
        return TRUE;
    }
  return FALSE;
}

static void
test_zoomed_out (void)
{
  g_autoptr (PsProfile) profile = make_random_profile (7);
  g_autoptr (PsSelection) selection = select_with (profile, "");
  g_autoptr (PsChart) chart = ps_chart_new (selection);
  const guint64 step = 37 * MS;

  g_assert_cmpuint (chart->n_lanes, ==, N_THREADS);
  for (const PsLane *lane = chart->lanes; lane < chart->lanes + chart->n_lanes; lane++)
    {
      g_autoptr (GArray) all = list_boxes (chart, lane, 1);
      g_autoptr (GArray) some = list_boxes (chart, lane, step);
      guint64 length =
          ps_chart_get_end (chart, lane->end - 1) - ps_chart_get_start (chart, lane->first);

      g_assert_cmpuint (some->len, <=, (length / step + 2) * lane->n_rows);
      g_assert_cmpuint (some->len, <, all->len);
      for (guint i = 0; i < some->len; i++)
        g_assert_true (has_box (all, &g_array_index (some, PsChartBox, i)));

      for (guint i = 0; i < all->len; i++)
        {
          const PsChartBox *box = &g_array_index (all, PsChartBox, i);

          g_assert_true (box->to - box->from < step || has_box (some, box));

          /* It is in its call throughout, and could not have been longer. */
          for (guint32 piece = box->first; piece < box->end; piece++)
            g_assert_true (is_in (chart, piece, box->call));
          g_assert_true (box->end == lane->end || !is_in (chart, box->end, box->call) ||
                         ps_chart_get_start (chart, box->end) > box->to);
          g_assert_true (box->first == lane->first || !is_in (chart, box->first - 1, box->call) ||
                         ps_chart_get_end (chart, box->first - 1) < box->from);
        }
    }
}

static void
test_cells_are_time_ranges (void)
{
  g_autoptr (PsProfile) profile = make_random_profile (3);
  g_autoptr (PsSelection) selection = select_with (profile, "--exclude=c");
  g_autoptr (PsHeatMap) map = ps_heat_map_new (selection, PS_NONE, 333333333);
  guint64 sum = 0;

  for (guint32 cell = 0; cell < map->n_cells; cell++)
    {
      g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);
      g_autoptr (PsSelection) part = NULL;

      spec->time_start = map->origin + ps_heat_map_get_start (map, cell);
      spec->time_end =
          map->origin + ps_heat_map_get_start (map, cell + 1) - (cell + 1 < map->n_cells);
      part = ps_selection_new_after (selection, spec, NULL, NULL);
      g_assert_cmpuint (map->values[cell], ==, part->matched.period);
      sum += map->values[cell];
    }

  g_assert_cmpuint (sum, ==, selection->matched.period);
}

static void
test_cells_are_no_finer_than_samples (void)
{
  g_autoptr (PsProfile) profile = make_random_profile (3);
  g_autoptr (PsSelection) selection = select_with (profile, "");
  g_autoptr (PsHeatMap) map = ps_heat_map_new (selection, PS_NONE, 16 * MS);

  g_assert_cmpuint (map->n_rows, ==, 10);
}

static PsUnusual *
find_unusual (Sketch *sketch)
{
  g_autoptr (PsProfile) profile = sketch_load (sketch);
  g_autoptr (PsSelection) selection = select_with (profile, "");

  return ps_unusual_new_with_waits (selection, NULL, NULL);
}

/* The stall has the very stack that every frame has. */
static void
test_long_frame_is_unusual (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsUnusual) unusual = NULL;
  guint64 time = START;

  sketch_start (&sketch);
  for (guint frame = 0; frame < 300; frame++)
    {
      run (&sketch, 10, &time, "main;frame;update", 2);
      run (&sketch, 10, &time, "main;frame;draw", frame % 60 == 30 ? 35 : 5);
      time += 9 * MS;
    }

  unusual = find_unusual (&sketch);
  g_assert_cmpuint (unusual->n_stretches, ==, 5);
  g_assert_cmpuint (unusual->n_causes, ==, 1);
  g_assert_cmpstr (unusual->chart->selection->profile->functions[unusual->causes[0].function].name,
                   ==, "draw");
  g_assert_cmpuint (unusual->causes[0].period, ==, 990 * MS);
  g_assert_cmpuint (unusual->causes[0].longest, ==, 37 * MS);
}

static void
test_chance_and_phases_are_usual (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsUnusual) unusual = NULL;
  guint64 times[N_THREADS] = { START, START, START };

  sketch_start (&sketch);
  for (guint i = 0; i < 5000; i++)
    run (&sketch, 10, &times[0], g_rand_int_range (random, 0, 10) < 6 ? "main;a" : "main;b", 1);

  for (guint phase = 0; phase < 30; phase++)
    {
      g_autofree char *stack = g_strdup_printf ("main;phase%u", phase);

      run (&sketch, 11, &times[1], stack, 40);
      run (&sketch, 12, &times[2], "worker;serve", 20);
      times[2] += 400 * MS;
    }

  unusual = find_unusual (&sketch);
  g_assert_cmpuint (unusual->n_stretches, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/chart/widths-agree-with-call-graph", test_widths_agree_with_call_graph);
  g_test_add_func ("/chart/zoomed-out", test_zoomed_out);
  g_test_add_func ("/heat-map/cells-are-time-ranges", test_cells_are_time_ranges);
  g_test_add_func ("/heat-map/no-finer-than-samples", test_cells_are_no_finer_than_samples);
  g_test_add_func ("/unusual/long-frame", test_long_frame_is_unusual);
  g_test_add_func ("/unusual/chance-and-phases", test_chance_and_phases_are_usual);
  return g_test_run ();
}
