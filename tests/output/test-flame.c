#include "ps-flame.h"
#include "ps-loader.h"
#include "ps-sums.h"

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
  g_autoptr (PsFlameSource) source = ps_flame_source_new_for_tree (tree);

  return ps_flame_layout_new (source, NULL, width, order);
}

static guint32
function_of (const PsFlameLayout *layout, guint32 box)
{
  return ((const PsTreeNode *) layout->boxes[box].node)->function;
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

static void
test_leaves_out_narrow_frames (void)
{
  g_autoptr (PsSelection) selection = select_variant (0);
  g_autoptr (PsFlameLayout) all =
      lay_out (selection, PS_TREE_TOP_DOWN, EVERYTHING, PS_FLAME_ORDER_SOURCE);
  g_autoptr (PsFlameLayout) narrow =
      ps_flame_layout_new (all->source, NULL, 40, PS_FLAME_ORDER_SOURCE);
  guint32 kept = 0;

  for (guint32 i = 0; i < all->n_boxes; i++)
    if (all->boxes[i].frame.value * 40 >= all->boxes[0].frame.value)
      {
        g_assert_true (narrow->boxes[kept].node == all->boxes[i].node);
        g_assert_cmpuint (narrow->boxes[kept++].start, ==, all->boxes[i].start);
      }

  g_assert_cmpuint (kept, ==, narrow->n_boxes);
  g_assert_cmpuint (kept, <, all->n_boxes);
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
      g_assert_true (start >= 0 && end <= 1 && end - start > 0.0099);
    }
}

static void
test_search (void)
{
  g_autoptr (PsSelection) selection = select_variant (0);
  g_autoptr (GArray) sums = ps_sum_functions (selection);
  g_autoptr (PsFlameSearch) everything = ps_flame_search_new (selection, "^.");
  g_autoptr (PsFlameSearch) broken = ps_flame_search_new (selection, "(((");

  g_assert_cmpuint (everything->cost.samples, ==, selection->matched.samples);
  g_assert_cmpuint (broken->cost.samples, ==, 0);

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

/* One chain, in which node N is the number N and calls N + 1. */
#define CHAIN_DEPTH 200000

static gpointer
chain_get_parent (gpointer data, gpointer node)
{
  return GUINT_TO_POINTER (GPOINTER_TO_UINT (node) - 1);
}

static gpointer
chain_get_child (gpointer data, gpointer node, guint index)
{
  return index == 0 && GPOINTER_TO_UINT (node) < CHAIN_DEPTH
             ? GUINT_TO_POINTER (GPOINTER_TO_UINT (node) + 1)
             : NULL;
}

static PsFlameFrame
chain_get_frame (gpointer data, gpointer node)
{
  return (PsFlameFrame){ .name = "link", .value = 1 };
}

static PsColor
chain_get_color (gpointer data, gpointer node, gboolean dark)
{
  return (PsColor){ .red = 1 };
}

static void
test_own_source (void)
{
  static const PsFlameSourceFuncs funcs = { chain_get_parent, chain_get_child, chain_get_frame,
                                            chain_get_color };
  g_autoptr (PsFlameSource) source = ps_flame_source_new (&funcs, NULL, GUINT_TO_POINTER (1));
  g_autoptr (PsFlameLayout) layout =
      ps_flame_layout_new (source, GUINT_TO_POINTER (1000), 10, PS_FLAME_ORDER_SOURCE);

  g_assert_cmpuint (layout->n_rows, ==, CHAIN_DEPTH);
  g_assert_cmpuint (layout->zoom, ==, 999);
  g_assert_cmpfloat (ps_flame_layout_get_color (layout, 5, FALSE).red, ==, 1);
  g_assert_cmpfloat (ps_flame_layout_get_color (layout, 5, FALSE).green, ==, 0);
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
  g_test_add_func ("/flame/leaves-out-narrow-frames", test_leaves_out_narrow_frames);
  g_test_add_func ("/flame/zoom", test_zoom);
  g_test_add_func ("/flame/search", test_search);
  g_test_add_func ("/flame/own-source", test_own_source);
  g_test_add_func ("/flame/labels-are-legible", test_labels_are_legible);

  status = g_test_run ();
  ps_profile_unref (example);
  return status;
}
