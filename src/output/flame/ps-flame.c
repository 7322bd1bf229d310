#include "config.h"

#include "ps-flame.h"

#include <glib/gi18n.h>
#include <string.h>

struct _PsFlameSource
{
  const PsFlameSourceFuncs *funcs;
  gpointer data, root;
  GMutex mutex;
};

PsFlameSource *
ps_flame_source_new (const PsFlameSourceFuncs *funcs, gpointer data, gpointer root)
{
  PsFlameSource *self = g_atomic_rc_box_new0 (PsFlameSource);

  self->funcs = funcs;
  self->data = data;
  self->root = root;
  g_mutex_init (&self->mutex);
  return self;
}

PsFlameSource *
ps_flame_source_ref (PsFlameSource *self)
{
  return g_atomic_rc_box_acquire (self);
}

gpointer
ps_flame_source_get_data (const PsFlameSource *self, const PsFlameSourceFuncs *funcs)
{
  return self->funcs == funcs ? self->data : NULL;
}

static void
source_clear (gpointer data)
{
  PsFlameSource *self = data;

  if (self->funcs->free != NULL)
    self->funcs->free (self->data);
  g_mutex_clear (&self->mutex);
}

void
ps_flame_source_unref (PsFlameSource *self)
{
  g_atomic_rc_box_release_full (self, source_clear);
}

static gpointer
tree_get_parent (gpointer tree, gpointer node)
{
  return ((PsTreeNode *) node)->parent;
}

static gpointer
tree_get_child (gpointer tree, gpointer node, guint index)
{
  guint32 n;
  PsTreeNode *children = ps_tree_get_children (tree, node, &n);

  return index < n ? &children[index] : NULL;
}

static PsFlameFrame
tree_get_frame (gpointer tree, gpointer data)
{
  const PsTreeNode *node = data;
  const PsSelection *selection = ps_tree_get_selection (tree);

  return (PsFlameFrame){
    /* Translators: the bottom frame of a flame graph, which stands for all samples. */
    .name = node->parent != NULL ? ps_tree_get_name (tree, node) : C_ ("flame graph", "All"),
    .value = ps_selection_value (selection, node->total),
    .kind = ps_flame_kind_of_function (selection->profile, node->function),
    .inlined = node->inlined,
  };
}

PsFlameSource *
ps_flame_source_new_for_tree (PsTree *tree)
{
  static const PsFlameSourceFuncs funcs = {
    .get_parent = tree_get_parent,
    .get_child = tree_get_child,
    .get_frame = tree_get_frame,
    .free = (GDestroyNotify) ps_tree_unref,
  };

  return ps_flame_source_new (&funcs, ps_tree_ref (tree), ps_tree_get_root (tree));
}

static PsFlameFrame
tree_get_counted_frame (gpointer tree, gpointer node)
{
  PsFlameFrame frame = tree_get_frame (tree, node);

  frame.value = ((const PsTreeNode *) node)->total.samples;
  return frame;
}

PsFlameSource *
ps_flame_source_new_for_counts (PsTree *tree)
{
  static const PsFlameSourceFuncs funcs = {
    .get_parent = tree_get_parent,
    .get_child = tree_get_child,
    .get_frame = tree_get_counted_frame,
    .free = (GDestroyNotify) ps_tree_unref,
  };

  return ps_flame_source_new (&funcs, ps_tree_ref (tree), ps_tree_get_root (tree));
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
  gpointer node;

  g_array_set_size (children, 0);
  while ((node = source->funcs->get_child (source->data, box->node, children->len)) != NULL)
    {
      PsFlameBox child = { node, source->funcs->get_frame (source->data, node), 0, box->depth + 1,
                           parent };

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

PsFlameLayout *
ps_flame_layout_new (PsFlameSource *source, gpointer zoom, double width, PsFlameOrder order)
{
  PsFlameLayout *self = g_atomic_rc_box_new0 (PsFlameLayout);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->mutex);
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (PsFlameBox));
  g_autoptr (GPtrArray) ancestors = g_ptr_array_new (); /* from @zoom to just before the root */
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (PsFlameBox));
  PsFlameBox root = { source->root, source->funcs->get_frame (source->data, source->root), 0, 0,
                      PS_NONE };

  for (gpointer node = zoom; node != NULL && node != source->root;
       node = source->funcs->get_parent (source->data, node))
    g_ptr_array_add (ancestors, node);

  self->source = ps_flame_source_ref (source);
  self->zoom = ancestors->len;
  g_array_append_val (boxes, root);

  /* Breadth first, with the result as the queue. */
  for (guint32 parent = 0; parent < boxes->len; parent++)
    {
      list_children (source, boxes, parent, order, children);
      for (guint i = 0; i < children->len; i++)
        {
          const PsFlameBox *child = &g_array_index (children, PsFlameBox, i);
          gboolean shown;

          if (parent < self->zoom)
            shown = child->node == ancestors->pdata[self->zoom - 1 - parent];
          else
            shown = child->frame.value > 0 &&
                    (double) child->frame.value * width >=
                        (double) g_array_index (boxes, PsFlameBox, self->zoom).frame.value;

          if (shown)
            g_array_append_val (boxes, *child);
          else if (parent >= self->zoom && child->frame.value > 0)
            self->partial = TRUE;
        }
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
ps_flame_layout_find_node (const PsFlameLayout *self, gconstpointer node)
{
  for (guint32 i = 0; i < self->n_boxes; i++)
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

  if (self->source->funcs->get_color != NULL)
    return self->source->funcs->get_color (self->source->data, self->boxes[box].node, dark);
  return ps_flame_color (frame->kind, frame->name, frame->inlined, dark);
}

static guint
mark_matches (const PsProfile *profile, const char *pattern, guint8 *functions)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  guint n = 0;

  for (guint32 i = 0; regex != NULL && i < profile->n_functions; i++)
    n += functions[i] = g_regex_match (regex, profile->functions[i].name, 0, NULL);
  return n;
}

PsFlameSearch *
ps_flame_search_new (const PsSelection *selection, const char *text)
{
  PsFlameSearch *self = g_new0 (PsFlameSearch, 1);
  const PsStackTable *paths = selection->paths;
  g_autofree guint8 *matched = g_new0 (guint8, paths->n);
  g_autofree char *literal = g_regex_escape_string (text, -1);

  self->functions = g_new0 (guint8, selection->profile->n_functions);
  if (mark_matches (selection->profile, literal, self->functions) == 0 &&
      strcmp (literal, text) != 0)
    mark_matches (selection->profile, text, self->functions);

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
  g_free (self);
}
