#include "config.h"

#include "ps-flame.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#include "ps-diff-format.h"
#include "ps-pattern.h"

/* Widths are whole numbers, so the root of a comparison is scaled to this many. */
#define COMPARED_WIDTH 1e12

/* Bottom-up, deep and varied recursion gives each sample a thin tower of its own, thousands of rows
 * high. So past a number of boxes the least width doubles, again and again, up to a share of all.
 */
#define FREE_BOXES 40000
#define BOXES_PER_DOUBLING 8000
#define MOST_LEAST_SHARE 0.125

struct _PsFlameSource
{
  PsTree *tree;
  PsFlameWidths widths;
  GMutex mutex;
};

PsFlameSource *
ps_flame_source_new (PsTree *tree, PsFlameWidths widths)
{
  PsFlameSource *self = g_atomic_rc_box_new0 (PsFlameSource);

  self->tree = ps_tree_ref (tree);
  self->widths = widths;
  g_mutex_init (&self->mutex);
  return self;
}

PsFlameSource *
ps_flame_source_ref (PsFlameSource *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
source_clear (gpointer data)
{
  PsFlameSource *self = data;

  ps_tree_unref (self->tree);
  g_mutex_clear (&self->mutex);
}

void
ps_flame_source_unref (PsFlameSource *self)
{
  g_atomic_rc_box_release_full (self, source_clear);
}

PsTree *
ps_flame_source_get_tree (const PsFlameSource *self)
{
  return self->tree;
}

const PsDiff *
ps_flame_source_get_diff (const PsFlameSource *self, PsFlameWidths *widths)
{
  if (widths != NULL)
    *widths = self->widths;
  return ps_tree_get_diff (self->tree);
}

static double
get_compared_cost (const PsFlameSource *self, const PsTreeNode *node)
{
  const double *cost = ps_diff_node (node)->total.cost;

  if (self->widths == PS_FLAME_BY_BOTH)
    return (cost[PS_BEFORE] + cost[PS_AFTER]) / 2;
  return cost[self->widths == PS_FLAME_BY_BEFORE ? PS_BEFORE : PS_AFTER];
}

static PsFlameFrame
get_frame (const PsFlameSource *self, const PsTreeNode *node)
{
  const PsSelection *selection = ps_tree_get_selection (self->tree);
  /* Translators: the bottom frame of a flame graph, which stands for all samples. */
  PsFlameFrame frame = { node->parent != NULL ? node->name : C_ ("flame graph", "All"),
                         .inlined = node->inlined };

  if (ps_tree_get_diff (self->tree) != NULL)
    {
      double whole = get_compared_cost (self, ps_tree_get_root (self->tree));

      if (whole > 0)
        frame.value = (guint64) (get_compared_cost (self, node) / whole * COMPARED_WIDTH);
      frame.mark = ps_delta_get_mark (ps_diff_node_delta (node));
    }
  else
    {
      frame.value = self->widths == PS_FLAME_BY_SAMPLES
                        ? node->total.samples
                        : ps_selection_value (selection, node->total);
      frame.kind = ps_flame_kind_of_function (selection->profile, node->function);
    }

  return frame;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (((const PsFlameBox *) a)->frame.name, ((const PsFlameBox *) b)->frame.name);
}

static void
list_children (PsFlameSource *source,
               const GArray *boxes,
               guint32 parent,
               PsFlameOrder order,
               GArray *children)
{
  const PsFlameBox *box = &g_array_index (boxes, PsFlameBox, parent);
  guint64 start = box->start;
  guint32 n;
  PsTreeNode *nodes = ps_tree_get_children (source->tree, box->node, &n);

  g_array_set_size (children, 0);
  for (PsTreeNode *node = nodes; n-- > 0; node++)
    {
      PsFlameBox child = { node, get_frame (source, node), 0, box->depth + 1, parent };

      g_array_append_val (children, child);
    }

  if (order == PS_FLAME_ORDER_NAME)
    g_array_sort (children, compare_names);

  for (guint i = 0; i < children->len; i++)
    {
      g_array_index (children, PsFlameBox, i).start = start;
      start += g_array_index (children, PsFlameBox, i).frame.value;
    }
}

/* Appends those of @children that are at least @least wide, and one box for each run of the others
 * that would fill half of @pixel. Returns whether there were others. */
static gboolean
add_children (GArray *boxes, const GArray *children, double least, double pixel)
{
  PsFlameBox run = { .frame = { ps_flame_kind_get_label (PS_FLAME_NARROW), 0, PS_FLAME_NARROW } };
  gboolean partial = FALSE;

  for (guint i = 0; i <= children->len; i++)
    {
      const PsFlameBox *child = i < children->len ? &g_array_index (children, PsFlameBox, i) : NULL;

      if (child != NULL && (child->frame.value == 0 || (double) child->frame.value < least))
        {
          if (run.frame.value == 0)
            run = (PsFlameBox){ NULL, run.frame, child->start, child->depth, child->parent };
          run.frame.value += child->frame.value;
          continue;
        }

      partial |= run.frame.value > 0;
      if (run.frame.value > 0 && (double) run.frame.value >= pixel / 2)
        g_array_append_val (boxes, run);
      run.frame.value = 0;
      if (child != NULL)
        g_array_append_val (boxes, *child);
    }

  return partial;
}

static double
get_least_width (double pixel, double width, guint n_boxes)
{
  guint n_doublings = n_boxes < FREE_BOXES ? 0 : (n_boxes - FREE_BOXES) / BOXES_PER_DOUBLING + 1;

  return pixel * MAX (MIN (exp2 (n_doublings), width * MOST_LEAST_SHARE), 1);
}

PsFlameLayout *
ps_flame_layout_new (PsFlameSource *source, PsTreeNode *zoom, double width, PsFlameOrder order)
{
  PsFlameLayout *self = g_atomic_rc_box_new0 (PsFlameLayout);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->mutex);
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (PsFlameBox));
  g_autoptr (GPtrArray) ancestors = g_ptr_array_new (); /* from @zoom to just before the root */
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (PsFlameBox));
  PsTreeNode *top = ps_tree_get_root (source->tree);
  PsFlameBox root = { top, get_frame (source, top), 0, 0, PS_NONE };
  double pixel;

  /* One side of a comparison may lack the frame. */
  while (zoom != NULL && get_frame (source, zoom).value == 0)
    zoom = zoom->parent;
  pixel = (double) get_frame (source, zoom != NULL ? zoom : top).value / width;

  for (PsTreeNode *node = zoom; node != NULL && node != top; node = node->parent)
    g_ptr_array_add (ancestors, node);

  self->source = ps_flame_source_ref (source);
  self->zoom = ancestors->len;
  g_array_append_val (boxes, root);

  /* Breadth first, with the result as the queue. */
  for (guint32 parent = 0; parent < boxes->len; parent++)
    {
      if (g_array_index (boxes, PsFlameBox, parent).node == NULL)
        continue;

      list_children (source, boxes, parent, order, children);
      if (parent >= self->zoom)
        self->partial |=
            add_children (boxes, children, get_least_width (pixel, width, boxes->len), pixel);
      for (guint i = 0; parent < self->zoom && i < children->len; i++)
        if (g_array_index (children, PsFlameBox, i).node ==
            ancestors->pdata[self->zoom - 1 - parent])
          g_array_append_val (boxes, g_array_index (children, PsFlameBox, i));
    }

  self->n_boxes = boxes->len;
  self->boxes = (PsFlameBox *) g_array_free (boxes, FALSE);
  self->n_rows = self->boxes[self->n_boxes - 1].depth + 1;
  self->rows = g_new (guint32, self->n_rows + 1);
  self->rows[self->n_rows] = self->n_boxes;
  for (guint32 i = self->n_boxes; i-- > 0;)
    self->rows[self->boxes[i].depth] = i;

  return self;
}

PsFlameLayout *
ps_flame_layout_ref (PsFlameLayout *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
layout_clear (gpointer data)
{
  PsFlameLayout *self = data;

  g_free (self->boxes);
  g_free (self->rows);
  ps_flame_source_unref (self->source);
}

void
ps_flame_layout_unref (PsFlameLayout *self)
{
  g_atomic_rc_box_release_full (self, layout_clear);
}

guint32
ps_flame_layout_find (const PsFlameLayout *self, guint32 row, double position)
{
  if (row >= self->n_rows)
    return PS_NONE;

  for (guint32 low = self->rows[row], high = self->rows[row + 1]; low < high;)
    {
      guint32 middle = low + (high - low) / 2;
      const PsFlameBox *box = &self->boxes[middle];

      if (position < (double) box->start)
        high = middle;
      else if (position >= (double) (box->start + box->frame.value))
        low = middle + 1;
      else
        return middle;
    }

  return PS_NONE;
}

guint32
ps_flame_layout_find_node (const PsFlameLayout *self, const PsTreeNode *node)
{
  for (guint32 i = 0; node != NULL && i < self->n_boxes; i++)
    if (self->boxes[i].node == node)
      return i;
  return PS_NONE;
}

void
ps_flame_layout_get_extent (const PsFlameLayout *self, guint32 box, double *start, double *end)
{
  const PsFlameBox *zoom = &self->boxes[self->zoom];

  *start = 0;
  *end = 1;
  if (box > self->zoom)
    {
      guint64 offset = self->boxes[box].start - zoom->start;

      *start = (double) offset / (double) zoom->frame.value;
      *end = (double) (offset + self->boxes[box].frame.value) / (double) zoom->frame.value;
    }
}

PsColor
ps_flame_layout_get_color (const PsFlameLayout *self, guint32 box, gboolean dark)
{
  const PsFlameFrame *frame = &self->boxes[box].frame;
  const PsDelta *delta;

  if (self->boxes[box].node == NULL || ps_tree_get_diff (self->source->tree) == NULL)
    return ps_flame_color (frame->kind, frame->name, frame->inlined, dark);

  /* The colour is full for a cost that has doubled or halved. */
  delta = ps_diff_node_delta (self->boxes[box].node);
  return ps_diff_color (delta->verdict,
                        (float) fmin (fabs (log2 (1 + ps_delta_relative (delta))), 1), dark);
}

guint
ps_flame_list_keys (guint kinds, gboolean inlined, gboolean dark, PsFlameKey *keys)
{
  guint n = 0;

  for (PsFlameKind kind = 0; kind < PS_FLAME_GROUP; kind++)
    if (kinds & 1u << kind)
      keys[n++] =
          (PsFlameKey){ ps_flame_kind_get_label (kind), ps_flame_color (kind, NULL, FALSE, dark) };
  if (inlined)
    keys[n++] = (PsFlameKey){
      _ ("Inlined"),
      ps_flame_color (kinds & 1u << PS_FLAME_OWN ? PS_FLAME_OWN : PS_FLAME_LIBRARY, NULL, TRUE,
                      dark),
      TRUE,
    };
  return n;
}

guint
ps_flame_layout_list_keys (
    const PsFlameLayout *self, guint32 n_rows, double least_share, gboolean dark, PsFlameKey *keys)
{
  static const PsVerdict order[] = { PS_VERDICT_MORE, PS_VERDICT_LESS, PS_VERDICT_UNCONFIRMED,
                                     PS_VERDICT_NOISE };
  gboolean comparing = ps_tree_get_diff (self->source->tree) != NULL, inlined = FALSE;
  double least = least_share * (double) self->boxes[self->zoom].frame.value;
  guint kinds = 0, verdicts = 0, n = 0;

  for (const PsFlameBox *box = self->boxes; box < self->boxes + self->rows[n_rows]; box++)
    if (box->node == NULL || (double) box->frame.value < least)
      kinds |= 1u << PS_FLAME_NARROW;
    else if (comparing)
      verdicts |= 1u << ps_diff_node_delta (box->node)->verdict;
    else
      {
        kinds |= 1u << box->frame.kind;
        inlined |= box->frame.inlined;
      }

  for (guint i = 0; i < G_N_ELEMENTS (order); i++)
    if (verdicts & 1u << order[i])
      keys[n++] =
          (PsFlameKey){ ps_verdict_get_label (order[i]), ps_diff_color (order[i], 0.5f, dark) };
  return n + ps_flame_list_keys (kinds, inlined, dark, keys + n);
}

/* Among the functions of @diff, or else of @profile. */
static void
mark_matches (PsFlameSearch *self, const PsProfile *profile, const PsDiff *diff, const char *text)
{
  guint32 n_functions = diff != NULL ? diff->n_functions : profile->n_functions, n = 0;
  g_autofree char *literal = g_regex_escape_string (text, -1);
  const char *patterns[] = { literal, strcmp (literal, text) != 0 ? text : NULL, NULL };

  self->functions = g_new0 (guint8, n_functions);
  for (const char **at = patterns; *at != NULL && n == 0 && self->error == NULL; at++)
    {
      g_autoptr (PsPattern) pattern = ps_pattern_new (*at, TRUE, NULL);

      for (guint32 i = 0; pattern != NULL && i < n_functions && self->error == NULL; i++)
        {
          const char *name = diff != NULL ? diff->functions[i].name : profile->functions[i].name;

          n += self->functions[i] = ps_pattern_match (pattern, name, strlen (name), &self->error);
        }
    }

  if (self->error != NULL)
    memset (self->functions, 0, n_functions);
}

PsFlameSearch *
ps_flame_search_new_comparing (const PsDiff *diff, const char *text)
{
  PsFlameSearch *self = g_new0 (PsFlameSearch, 1);

  mark_matches (self, NULL, diff, text);
  return self;
}

PsFlameSearch *
ps_flame_search_new (const PsSelection *selection, const char *text)
{
  PsFlameSearch *self = g_new0 (PsFlameSearch, 1);
  const PsStackTable *paths = selection->paths;
  g_autofree guint8 *matched = g_new0 (guint8, paths->n);

  mark_matches (self, selection->profile, NULL, text);
  for (guint32 i = 1; i < paths->n; i++)
    {
      matched[i] = matched[paths->nodes[i].parent] ||
                   self->functions[PS_PATH_FUNCTION (paths->nodes[i].item)];
      if (matched[i])
        ps_cost_add (&self->cost, selection->self[i]);
    }

  return self;
}

void
ps_flame_search_free (PsFlameSearch *self)
{
  g_free (self->functions);
  g_clear_error (&self->error);
  g_free (self);
}
