#include "config.h"

#include "ps-diff-flame.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-diff-format.h"

/* Widths are whole numbers, so the root is scaled to this many. */
#define ROOT_WIDTH 1e12

typedef struct
{
  PsDiffTree *tree;
  PsSide widths;
  double scale;
} Source;

PsColor
ps_diff_color (PsVerdict verdict, float strength, gboolean dark)
{
  static const PsColor shades[][2][2] = {
    [PS_VERDICT_NOISE] = { { { 0.89f, 0.89f, 0.88f }, { 0.89f, 0.89f, 0.88f } },
                           { { 0.27f, 0.27f, 0.29f }, { 0.27f, 0.27f, 0.29f } } },
    [PS_VERDICT_UNCONFIRMED] = { { { 0.98f, 0.92f, 0.70f }, { 0.97f, 0.83f, 0.38f } },
                                 { { 0.40f, 0.35f, 0.18f }, { 0.50f, 0.40f, 0.08f } } },
    [PS_VERDICT_MORE] = { { { 0.99f, 0.72f, 0.66f }, { 0.96f, 0.42f, 0.35f } },
                          { { 0.55f, 0.20f, 0.19f }, { 0.80f, 0.14f, 0.16f } } },
    [PS_VERDICT_LESS] = { { { 0.68f, 0.81f, 0.97f }, { 0.36f, 0.61f, 0.92f } },
                          { { 0.16f, 0.31f, 0.53f }, { 0.10f, 0.41f, 0.82f } } },
  };

  return ps_color_mix (shades[verdict][!!dark][0], shades[verdict][!!dark][1], strength);
}

static gpointer
get_parent (gpointer data, gpointer node)
{
  return ((PsDiffNode *) node)->parent;
}

static gpointer
get_child (gpointer data, gpointer node, guint index)
{
  guint32 n;
  PsDiffNode *children = ps_diff_tree_get_children (((Source *) data)->tree, node, &n);

  return index < n ? &children[index] : NULL;
}

static PsFlameFrame
get_frame (gpointer data, gpointer item)
{
  const Source *self = data;
  const PsDiffNode *node = item;
  const PsDiff *diff = ps_diff_tree_get_diff (self->tree);

  return (PsFlameFrame){
    .name = node->parent != NULL ? diff->functions[node->function].name : C_ ("flame graph", "All"),
    .value = (guint64) (node->total.cost[self->widths] * self->scale),
    .inlined = node->inlined,
    .mark = ps_delta_get_mark (ps_diff_node_delta (node)),
  };
}

/* The colour is full for a cost that has doubled or halved. */
static PsColor
get_color (gpointer data, gpointer node, gboolean dark)
{
  const PsDelta *delta = ps_diff_node_delta (node);
  double strength = fmin (fabs (log2 (1 + ps_delta_relative (delta))), 1);

  return ps_diff_color (delta->verdict, (float) strength, dark);
}

static void
source_free (gpointer data)
{
  ps_diff_tree_unref (((Source *) data)->tree);
  g_free (data);
}

static const PsFlameSourceFuncs funcs = { get_parent, get_child, get_frame, get_color,
                                          source_free };

const PsDiff *
ps_flame_source_get_diff (const PsFlameSource *self, PsSide *widths)
{
  const Source *source = ps_flame_source_get_data (self, &funcs);

  if (source != NULL && widths != NULL)
    *widths = source->widths;
  return source != NULL ? ps_diff_tree_get_diff (source->tree) : NULL;
}

PsFlameSource *
ps_flame_source_new_for_diff (PsDiffTree *tree, PsSide widths)
{
  PsDiffNode *root = ps_diff_tree_get_root (tree);
  double whole = root->total.cost[widths];
  Source source = { ps_diff_tree_ref (tree), widths, whole > 0 ? ROOT_WIDTH / whole : 0 };

  return ps_flame_source_new (&funcs, g_memdup2 (&source, sizeof source), root);
}
