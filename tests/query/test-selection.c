/* The passes over a selection work on blocks of rows, on several threads, with shortcuts for even
 * periods. Each is compared with going through the rows one by one. */

#include "ps-row-set.h"
#include "ps-sketch.h"
#include "ps-timeline.h"
#include "ps-tree.h"

#define N_ROWS 280001 /* over two blocks */
#define N_CPUS 3
#define RUN_LENGTH 500
#define START 1000000
#define INTERVAL 100

typedef struct
{
  const char *name;
  gint32 n_threads;
  gboolean even;
  PsProfile *profile;
} Recording;

static const char *const queries[] = {
  "",
  "--exclude f1",
  "--cpu 1 --merge f2",
  "--tid 3999998 --focus f3",
  "--filter none",
  "--time 0.0041234,0.0234567",
  "--time 0.0041234,0.0234567 --tid 3999998 --exclude f1",
};

/* As perf writes them: each CPU's samples for a while, and then the next one's. The CPUs have
 * samples at the same times, so that the file's order must decide. */
static PsProfile *
load (const Recording *recording)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);

  sketch_start (&sketch);
  for (guint i = 0; i < N_ROWS; i++)
    {
      int caller = g_rand_int_range (dice, 0, 12), callee = g_rand_int_range (dice, 0, 12);
      g_autofree char *stack = g_strdup_printf ("main;f%d;f%d", caller, callee);
      guint64 tick = i / (N_CPUS * RUN_LENGTH) * RUN_LENGTH + i % RUN_LENGTH;
      PsTestSample sample = { .time = START + tick * N_CPUS * INTERVAL,
                              .cpu = (gint32) (i / RUN_LENGTH % N_CPUS) };

      sample.tid = SKETCH_PID + g_rand_int_range (dice, 0, recording->n_threads);
      sample.period = recording->even ? 250 : g_rand_int_range (dice, 1, 500);
      sketch_add (&sketch, stack, sample);
    }
  return sketch_load (&sketch);
}

static PsProfile *
get_profile (gconstpointer data)
{
  Recording *recording = (Recording *) data;

  if (recording->profile == NULL)
    recording->profile = load (recording);
  return recording->profile;
}

static void
test_order (gconstpointer data)
{
  const PsSamples *samples = &get_profile (data)->samples;

  g_assert_cmpuint (samples->n, ==, N_ROWS);
  for (guint32 row = 1; row < samples->n; row++)
    {
      g_assert_cmpuint (samples->time[row - 1], <=, samples->time[row]);
      if (samples->time[row - 1] == samples->time[row])
        g_assert_cmpint (samples->cpu[row - 1], <, samples->cpu[row]);
    }
}

static void
check_rows (const PsSelection *selection)
{
  g_autoptr (GArray) rows = ps_selection_list_rows (selection);
  g_auto (PsRowSet) set = { 0 };
  guint32 n = 0;

  ps_row_set_init (&set, selection);
  for (guint32 row = 0; row < N_ROWS; row++)
    {
      g_assert_cmpuint (ps_row_set_count_before (&set, row), ==, n);
      if (n < set.n)
        g_assert_cmpuint (ps_row_set_find_next (&set, row), ==, g_array_index (rows, guint32, n));
      if (!ps_selection_keeps (selection, row))
        continue;

      g_assert_cmpuint (ps_row_set_get (&set, n), ==, row);
      g_assert_cmpuint (g_array_index (rows, guint32, n++), ==, row);
    }

  g_assert_cmpuint (ps_row_set_count_before (&set, N_ROWS + 100), ==, n);
  g_assert_cmpuint (set.n, ==, n);
  g_assert_cmpuint (rows->len, ==, n);
  g_assert_cmpuint (selection->matched.samples, ==, n);
}

static void
check_costs (const PsSelection *selection)
{
  gsize size = selection->paths->n * sizeof (PsCost);
  g_autofree PsCost *self = g_malloc0 (size);
  g_autofree PsCost *totals = g_malloc0 (size);

  for (guint32 row = 0; row < N_ROWS; row++)
    if (ps_selection_keeps (selection, row))
      {
        guint32 path = selection->path_map[selection->samples->path[row]];
        PsCost cost = ps_selection_row_cost (selection, row);

        ps_cost_add (&self[path], cost);
        for (; path != PS_STACK_ROOT; path = selection->paths->nodes[path].parent)
          ps_cost_add (&totals[path], cost);
        ps_cost_add (&totals[PS_STACK_ROOT], cost);
      }

  g_assert_cmpmem (selection->self, size, self, size);
  g_assert_cmpmem (selection->totals, size, totals, size);
}

/* Each thread's cost, by the function that was sampled. */
static void
check_groups (PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (PsTree) tree = ps_tree_new (selection, PS_TREE_BOTTOM_UP, PS_TREE_BY_THREAD);
  gsize size = (gsize) profile->n_threads * profile->n_functions * sizeof (PsCost);
  g_autofree PsCost *expected = g_malloc0 (size);
  g_autofree PsCost *found = g_malloc0 (size);
  guint32 n_groups, n_leaves;
  PsTreeNode *groups = ps_tree_get_children (tree, ps_tree_get_root (tree), &n_groups);

  for (guint32 row = 0; row < N_ROWS; row++)
    if (ps_selection_keeps (selection, row))
      {
        guint32 item =
            selection->paths->nodes[selection->path_map[profile->samples.path[row]]].item;

        ps_cost_add (&expected[profile->samples.thread[row] * profile->n_functions +
                               PS_PATH_FUNCTION (item)],
                     ps_selection_row_cost (selection, row));
      }

  for (guint32 i = 0; i < n_groups; i++)
    {
      const PsTreeNode *leaves = ps_tree_get_children (tree, &groups[i], &n_leaves);

      for (guint32 k = 0; k < n_leaves; k++)
        found[groups[i].thread * profile->n_functions + leaves[k].function] = leaves[k].total;
    }
  g_assert_cmpmem (found, size, expected, size);
}

/* Tracks of one kind are summed in slices; a mix of kinds goes sample by sample. */
static void
check_bins (const PsSelection *selection, const PsTimeline *timeline, guint32 function)
{
  PsBinning binning = { START + 50000, 700001, 37, function };
  guint32 n = timeline->n_tracks, first_cpu = timeline->first_cpu;
  g_autofree guint32 *tracks = g_new (guint32, n);
  g_autoptr (PsBins) all = NULL;
  g_autoptr (PsBins) threads = NULL;
  g_autoptr (PsBins) cpus = NULL;

  for (guint32 i = 0; i < n; i++)
    tracks[i] = i;
  all = ps_bins_new (timeline, selection, binning, tracks, n, NULL);
  threads = ps_bins_new (timeline, selection, binning, tracks, first_cpu, NULL);
  cpus = ps_bins_new (timeline, selection, binning, tracks + first_cpu, n - first_cpu, NULL);

  g_assert_cmpfloat (ps_bins_get_track (all, 0)[1].values[PS_SERIES_RUNNING], >, 0);
  for (guint32 i = 0; i < n; i++)
    g_assert_cmpmem (ps_bins_get_track (i < first_cpu ? threads : cpus, i),
                     binning.n_bins * sizeof (PsBin), ps_bins_get_track (all, i),
                     binning.n_bins * sizeof (PsBin));
}

static void
test_passes (gconstpointer data)
{
  PsProfile *profile = get_profile (data);
  g_autoptr (PsTimeline) timeline = ps_timeline_new (profile);

  for (guint i = 0; i < G_N_ELEMENTS (queries); i++)
    {
      g_autoptr (PsSelection) selection = select_with (profile, queries[i]);

      g_assert_cmpint (selection->matched.samples == 0, ==, strstr (queries[i], "none") != NULL);
      check_rows (selection);
      check_costs (selection);
      check_groups (selection);
      check_bins (selection, timeline, PS_NONE);
      check_bins (selection, timeline,
                  PS_PATH_FUNCTION (profile->paths.nodes[profile->samples.path[0]].item));
    }
}

/* Transforms are added past the number whose results are kept, taken back, and swapped. */
static void
test_one_query_after_another (gconstpointer data)
{
  static const char *const series[] = {
    "--exclude f1",
    "--merge f2",
    "--merge f2 --collapse f3",
    "--merge f2 --collapse f3 --merge f4 --merge f5 --merge f6",
    "--merge f2 --collapse f3 --merge f4 --merge f5 --merge f6 --exclude f7",
    "--merge f2 --collapse f3 --merge f4 --merge f5",
    "--merge f2",
    "--merge f3",
    "--collapse f3",
    "--collapse f3 --my-code",
    "--cpu 1",
    "--cpu 1 --focus f3",
    "--cpu 2",
    "--tid 3999998",
    "--tid 3999999",
    "--tid 3999999 --time 0.01,0.02",
    "--filter none",
    "",
  };
  PsProfile *profile = get_profile (data);
  g_autoptr (PsSelection) before = select_with (profile, "--cpu 0");

  for (guint i = 0; i < G_N_ELEMENTS (series); i++)
    {
      g_autoptr (PsSelection) fresh = select_with (profile, series[i]);
      PsSelection *after = ps_selection_new_after (before, fresh->spec, NULL, NULL);

      ps_selection_unref (before);
      before = after;
      g_assert_cmpmem (after->paths->nodes, after->paths->n * sizeof (PsStackNode),
                       fresh->paths->nodes, fresh->paths->n * sizeof (PsStackNode));
      g_assert_cmpmem (after->path_map, profile->paths.n * sizeof (guint32), fresh->path_map,
                       profile->paths.n * sizeof (guint32));
      g_assert_cmpmem (after->self, after->paths->n * sizeof (PsCost), fresh->self,
                       fresh->paths->n * sizeof (PsCost));
    }
}

int
main (int argc, char **argv)
{
  /* With many threads, there are too many pairs of thread and path to count each. */
  static Recording recordings[] = { { "even", 5, TRUE },
                                    { "uneven", 5, FALSE },
                                    { "many-threads", 4000, FALSE } };

  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/selection/order", &recordings[0], test_order);
  g_test_add_data_func ("/selection/one-after-another", &recordings[0],
                        test_one_query_after_another);
  for (guint i = 0; i < G_N_ELEMENTS (recordings); i++)
    {
      g_autofree char *path = g_strconcat ("/selection/passes/", recordings[i].name, NULL);

      g_test_add_data_func (path, &recordings[i], test_passes);
    }
  return g_test_run ();
}
