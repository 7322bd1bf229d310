#include "ps-flame.h"
#include "ps-loader.h"
#include "ps-sums.h"
#include "ps-tree-source.h"

#define EVERYTHING 1e18 /* a width at which no frame is too narrow */

static PsProfile *example;

/* Their targets are on the stack of one sample, so that each of them changes something. */
static void
add_random_transforms (PsQuerySpec *spec, guint32 seed)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
  guint32 leaf = example->samples.path[g_rand_int_range (dice, 0, example->samples.n / 4)];

  for (int n = 0; n < 3; n++)
    {
      PsTransformKind kind =
          (seed + n * g_rand_int_range (dice, 0, 6)) % (PS_TRANSFORM_MERGE_TEMPLATES + 1);
      const PsStackNode *node = &example->paths.nodes[leaf];
      const PsFunction *target;

      while (node->parent != PS_STACK_ROOT && g_rand_boolean (dice))
        node = &example->paths.nodes[node->parent];

      target = &example->functions[PS_PATH_FUNCTION (node->item)];
      if (kind != PS_TRANSFORM_FOCUS || n == 0)
        ps_query_spec_add_transform (spec, kind,
                                     kind == PS_TRANSFORM_MERGE_TEMPLATES ? NULL
                                     : kind == PS_TRANSFORM_COLLAPSE_DSO
                                         ? example->dsos[target->dso].name
                                         : target->name);
    }
}

static PsSelection *
select_variant (guint variant)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  guint64 length = example->totals.last_time - example->totals.first_time;

  spec->inlines = (variant & 1) == 0 || variant >= 32;
  spec->my_code = (variant & 2) != 0;
  if (variant & 4)
    ps_query_spec_add_transform (spec, PS_TRANSFORM_COLLAPSE_RECURSION, NULL);
  if (variant & 8)
    spec->time_end = example->totals.first_time + length / 2;

  if (variant >= 32)
    add_random_transforms (spec, variant);

  return ps_selection_new (example, spec, NULL, NULL);
}

static PsFlameLayout *
lay_out (PsSelection *selection, PsTreeDirection direction, double width, PsFlameOrder order)
{
  g_autoptr (PsTree) tree = ps_tree_new (selection, direction, PS_TREE_UNGROUPED);
  g_autoptr (PsFlameSource) source = ps_flame_source_new (tree, PS_FLAME_BY_COST);

  return ps_flame_layout_new (source, NULL, width, order);
}

static guint32
function_of (const PsFlameLayout *layout, guint32 box)
{
  return layout->boxes[box].node->function;
}

static void
assert_well_formed (const PsFlameLayout *layout)
{
  for (guint32 i = 1; i < layout->n_boxes; i++)
    {
      const PsFlameBox *box = &layout->boxes[i], *parent = &layout->boxes[box->parent];

      g_assert_cmpuint (box->depth, ==, parent->depth + 1);
      g_assert_cmpuint (box->start, >=, parent->start);
      g_assert_cmpuint (box->start + box->frame.value, <=, parent->start + parent->frame.value);
      if (box[-1].depth == box->depth)
        g_assert_cmpuint (box[-1].start + box[-1].frame.value, <=, box->start);

      g_assert_cmpuint (ps_flame_layout_find (layout, box->depth, (double) box->start + 0.5), ==,
                        i);
    }
}

/* The width of the boxes of @function that stand on no other of its boxes. */
static guint64
measure_function (const PsFlameLayout *layout, guint32 function)
{
  guint64 width = 0;

  for (guint32 i = 1; i < layout->n_boxes; i++)
    {
      guint32 below = layout->boxes[i].parent;

      if (function_of (layout, i) != function)
        continue;

      while (below != 0 && function_of (layout, below) != function)
        below = layout->boxes[below].parent;
      if (below == 0)
        width += layout->boxes[i].frame.value;
    }

  return width;
}

static guint64
measure_leaf (const PsFlameLayout *inverted, guint32 function)
{
  for (guint32 i = inverted->rows[1]; i < inverted->rows[2]; i++)
    if (function_of (inverted, i) == function)
      return inverted->boxes[i].frame.value;
  return 0;
}

static void
test_agrees_with_sums (void)
{
  for (guint variant = 0; variant < 96; variant++)
    {
      PsFlameOrder order = variant & 16 ? PS_FLAME_ORDER_NAME : PS_FLAME_ORDER_SOURCE;
      g_autoptr (PsSelection) selection = select_variant (variant);
      g_autoptr (PsFlameLayout) graph = lay_out (selection, PS_TREE_TOP_DOWN, EVERYTHING, order);
      g_autoptr (PsFlameLayout) inverted =
          lay_out (selection, PS_TREE_BOTTOM_UP, EVERYTHING, order);
      g_autoptr (PsTree) tree = ps_tree_new (selection, PS_TREE_TOP_DOWN, PS_TREE_UNGROUPED);
      g_autoptr (GArray) sums = ps_sum_functions (selection);
      PsTreeNode *root = ps_tree_get_root (tree);
      guint n_nodes = 0;

      assert_well_formed (graph);
      assert_well_formed (inverted);
      g_assert_cmpuint (graph->boxes[0].frame.value, ==,
                        ps_selection_value (selection, selection->matched));

      for (PsTreeNode *node = root; node != NULL; node = ps_tree_next (tree, root, node, TRUE))
        n_nodes++;
      g_assert_cmpuint (graph->n_boxes, ==, n_nodes);

      g_assert_cmpuint (sums->len, >, variant < 32 ? 5 : 0);
      for (guint i = 0; i < sums->len; i++)
        {
          const PsSum *sum = &g_array_index (sums, PsSum, i);

          g_assert_cmpuint (measure_function (graph, sum->id), ==,
                            ps_selection_value (selection, sum->total));
          g_assert_cmpuint (measure_function (inverted, sum->id), ==,
                            ps_selection_value (selection, sum->total));
          g_assert_cmpuint (measure_leaf (inverted, sum->id), ==,
                            ps_selection_value (selection, sum->self));
        }
    }
}

/* What stays blank above a frame is its self cost, give or take half a pixel. */
static void
test_joins_narrow_frames (void)
{
  g_autoptr (PsSelection) selection = select_variant (0);
  g_autoptr (PsFlameLayout) all =
      lay_out (selection, PS_TREE_TOP_DOWN, EVERYTHING, PS_FLAME_ORDER_SOURCE);
  guint n_joined = 0;

  for (guint width = 4; width <= 256; width *= 2)
    {
      g_autoptr (PsFlameLayout) layout =
          ps_flame_layout_new (all->source, NULL, width, PS_FLAME_ORDER_SOURCE);
      g_autofree guint64 *covered = g_new0 (guint64, layout->n_boxes);
      guint64 whole = all->boxes[0].frame.value;

      assert_well_formed (layout);
      for (const PsFlameBox *box = layout->boxes + layout->n_boxes; --box > layout->boxes;)
        {
          covered[box->parent] += box->frame.value;
          n_joined += box->node == NULL;
          if (box->node == NULL)
            continue;

          g_assert_cmpuint (box->frame.value * width, >=, whole);
          g_assert_cmpuint (box->start, ==,
                            all->boxes[ps_flame_layout_find_node (all, box->node)].start);
          g_assert_cmpuint (
              (box->frame.value - covered[box - layout->boxes] - box->node->self.period) * width *
                  2,
              <, whole);
        }
    }

  g_assert_cmpuint (n_joined, >, 0);
}

static void
test_zoom (void)
{
  g_autoptr (PsSelection) selection = select_variant (0);
  g_autoptr (PsFlameLayout) all =
      lay_out (selection, PS_TREE_TOP_DOWN, EVERYTHING, PS_FLAME_ORDER_NAME);

  for (guint32 i = 0; i < all->n_boxes; i++)
    {
      g_autoptr (PsFlameLayout) zoomed =
          ps_flame_layout_new (all->source, all->boxes[i].node, 100, PS_FLAME_ORDER_NAME);
      double start, end;

      assert_well_formed (zoomed);
      g_assert_cmpuint (zoomed->zoom, ==, all->boxes[i].depth);
      g_assert_true (zoomed->boxes[zoomed->zoom].node == all->boxes[i].node);
      g_assert_cmpuint (zoomed->boxes[zoomed->zoom].start, ==, all->boxes[i].start);

      ps_flame_layout_get_extent (zoomed, zoomed->n_boxes - 1, &start, &end);
      g_assert_true (start >= 0 && end <= 1 && end - start > 0.0049);
    }
}

static void
test_search (void)
{
  g_autoptr (PsSelection) selection = select_variant (0);
  g_autoptr (GArray) sums = ps_sum_functions (selection);
  g_autoptr (PsFlameSearch) everything = ps_flame_search_new (selection, "^.");
  g_autoptr (PsFlameSearch) broken = ps_flame_search_new (selection, "(((");
  g_autoptr (PsFlameSearch) endless = ps_flame_search_new (selection, "((.*)*(.*)*)*\\d\\W\\d");

  g_assert_cmpuint (everything->cost.samples, ==, selection->matched.samples);
  g_assert_cmpuint (broken->cost.samples, ==, 0);
  g_assert_null (everything->error);
  g_assert_nonnull (endless->error);
  g_assert_cmpuint (endless->cost.samples, ==, 0);

  for (guint i = 0; i < sums->len; i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);
      g_autofree char *upper = g_ascii_strup (example->functions[sum->id].name, -1);
      g_autoptr (PsFlameSearch) search = ps_flame_search_new (selection, upper);
      guint n_matches = 0;

      for (guint32 k = 0; k < example->n_functions; k++)
        n_matches += search->functions[k];

      g_assert_true (search->functions[sum->id]);
      if (n_matches == 1)
        g_assert_cmpuint (search->cost.period, ==, sum->total.period);
    }
}

static void
describe_link (gpointer data, PsTreeNode *node, const PsTreeMember *members, guint32 n)
{
  node->weight = (double) node->total.samples;
}

/* Checks the tree of @n paths, each a parent and an item, of one sample each. */
static void
check_paths (const PsStackNode *nodes, guint32 n, void (*check) (PsTree *tree))
{
  static const PsTreeKind kind = { describe_link, g_free };
  const PsStackTable table = { .nodes = (PsStackNode *) nodes, .n = n };
  g_autofree PsCost *costs = g_new0 (PsCost, n);
  g_auto (PsOutline) outline = { 0 };
  PsTreeSource source = { &outline };
  g_autoptr (PsTree) tree = NULL;

  for (guint32 i = 1; i < n; i++)
    costs[i] = (PsCost){ 1, 1 };
  ps_outline_init (&outline, &table, costs, NULL);
  ps_outline_link (&outline);
  tree = ps_tree_new_from (&(PsTreeRecipe){ &kind, NULL, &source, 1, 8 });
  check (tree);
}

static void
check_inferred (PsTree *tree)
{
  guint32 n;
  PsTreeNode *top = ps_tree_get_children (tree, ps_tree_get_root (tree), &n), *below;

  g_assert_cmpuint (n, ==, 2);
  g_assert_cmpuint (top[0].total.samples, ==, 4);
  g_assert_true (!top[0].inferred && top[1].inferred);
  below = ps_tree_get_children (tree, &top[0], &n);
  g_assert_cmpuint (n, ==, 1);
  g_assert_cmpuint (below->self.samples, ==, 2);
}

/* A frame that was recorded in half of its samples and inferred in the others is one node, and
 * unmarked. */
static void
test_inferred (void)
{
  const guint32 one = PS_PATH_ITEM (1, FALSE), two = PS_PATH_ITEM (2, FALSE);
  const PsStackNode nodes[] = {
    { 0 },
    { .parent = 0, .item = one },
    { .parent = 0, .item = one | PS_PATH_INFERRED_BIT },
    { .parent = 0, .item = two | PS_PATH_INFERRED_BIT },
    { .parent = 1, .item = two },
    { .parent = 2, .item = two },
  };

  check_paths (nodes, G_N_ELEMENTS (nodes), check_inferred);
}

#define CHAIN_DEPTH 200000

static void
check_chain (PsTree *tree)
{
  PsTreeNode *root = ps_tree_get_root (tree), *node = root;

  while (node->has_children)
    node = ps_tree_next (tree, root, node, TRUE);
  g_assert_cmpuint (node->depth, ==, CHAIN_DEPTH);
}

static void
test_deep_chain (void)
{
  g_autofree PsStackNode *nodes = g_new0 (PsStackNode, CHAIN_DEPTH + 1);

  for (guint32 i = 1; i <= CHAIN_DEPTH; i++)
    nodes[i].parent = i - 1;
  check_paths (nodes, CHAIN_DEPTH + 1, check_chain);
}

static void
test_labels_are_legible (void)
{
  for (PsFlameKind kind = 0; kind < PS_N_FLAME_KINDS; kind++)
    for (guint i = 0; i < 1024; i++)
      {
        g_autofree char *name = g_strdup_printf ("f%u", i);
        PsColor fill = ps_flame_color (kind, name, kind != PS_FLAME_MATCH && (i & 1), (i & 2) != 0);

        g_assert_cmpfloat (ps_color_contrast (fill, ps_flame_text_color (fill)), >=, 4.5);
      }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  int status;

  g_test_init (&argc, &argv, NULL);
  path = g_test_build_filename (G_TEST_DIST, "../data/example/example.data", NULL);
  example = ps_profile_load (path, NULL, PS_DETAIL_INLINES, NULL, &error);
  g_assert_no_error (error);

  g_test_add_func ("/flame/agrees-with-sums", test_agrees_with_sums);
  g_test_add_func ("/flame/joins-narrow-frames", test_joins_narrow_frames);
  g_test_add_func ("/flame/zoom", test_zoom);
  g_test_add_func ("/flame/search", test_search);
  g_test_add_func ("/flame/inferred", test_inferred);
  g_test_add_func ("/flame/deep-chain", test_deep_chain);
  g_test_add_func ("/flame/labels-are-legible", test_labels_are_legible);

  status = g_test_run ();
  ps_profile_unref (example);
  return status;
}
