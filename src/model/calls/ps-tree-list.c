#include "ps-tree-list.h"

#include "ps-list-model.h"
#include "ps-properties.h"
#include "ps-sort.h"
#include "ps-worker.h"

/* The hot path ends where no child has this part of the cost that it started with. */
#define HOT_SHARE 0.1

struct _PsTreeList
{
  GObject parent_instance;

  PsTree *tree;
  PsTreeNode *root; /* or NULL */
  GPtrArray *rows;  /* PsTreeNode */
  GHashTable *expanded;

  GCompareDataFunc compare;
  gpointer data;
  GDestroyNotify destroy;
  GHashTable *orders; /* from a node to a sorted GPtrArray of its children */
};

/* A tree of the nodes that matter, by number. The tree's own root is number 0. */
struct _PsTreeState
{
  PsIdMap children; /* from a number and a key to a number */
  GByteArray *expanded;
  guint32 root, selected;
};

typedef struct
{
  PsTreeNode *node;
  guint32 number;
} Visit;

G_DEFINE_FINAL_TYPE (PsTreeRow, ps_tree_row, G_TYPE_OBJECT)

#define ROW_GETTER(type, name, member)                                                             \
  static type name (PsTreeRow *self) { return self->member; }

ROW_GETTER (const char *, get_name, node->name)
ROW_GETTER (guint, get_depth, depth)
ROW_GETTER (gboolean, is_expandable, node->has_children)
ROW_GETTER (gboolean, is_expanded, expanded)
ROW_GETTER (gboolean, is_inlined, node->inlined)
ROW_GETTER (gboolean, is_inferred, node->inferred)

static void
ps_tree_row_class_init (PsTreeRowClass *klass)
{
  PS_INSTALL_PROPERTIES (
      klass, { "name", G_TYPE_STRING, get_name }, { "depth", G_TYPE_UINT, get_depth },
      { "expandable", G_TYPE_BOOLEAN, is_expandable }, { "expanded", G_TYPE_BOOLEAN, is_expanded },
      { "inlined", G_TYPE_BOOLEAN, is_inlined }, { "inferred", G_TYPE_BOOLEAN, is_inferred });
}

static void
ps_tree_row_init (PsTreeRow *self)
{
}

static guint
get_n_items (PsTreeList *self)
{
  return self->rows->len;
}

static gpointer
get_item (PsTreeList *self, guint position)
{
  PsTreeNode *node = ps_tree_list_get_node (self, position);
  PsTreeRow *row = g_object_new (PS_TYPE_TREE_ROW, NULL);

  row->node = node;
  row->depth = ps_tree_list_get_depth (self, node);
  row->expanded = ps_tree_list_is_expanded (self, node);
  return row;
}

PS_DEFINE_LIST_TYPE (PsTreeList, ps_tree_list, PS_TYPE_TREE_ROW, get_n_items, get_item)

static void
ps_tree_list_finalize (GObject *object)
{
  PsTreeList *self = PS_TREE_LIST (object);

  g_ptr_array_unref (self->rows);
  g_hash_table_unref (self->expanded);
  g_hash_table_unref (self->orders);
  ps_clear_later (&self->tree, ps_tree_unref);
  if (self->destroy != NULL)
    ps_release_later (self->data, self->destroy);

  G_OBJECT_CLASS (ps_tree_list_parent_class)->finalize (object);
}

static gboolean
has_root (PsTreeList *self)
{
  return self->root != NULL;
}

static const char *
get_root_name (PsTreeList *self)
{
  return self->root != NULL ? self->root->name : "";
}

static void
ps_tree_list_class_init (PsTreeListClass *klass)
{
  PS_INSTALL_PROPERTIES (klass, { "has-root", G_TYPE_BOOLEAN, has_root },
                         { "root-name", G_TYPE_STRING, get_root_name });
  G_OBJECT_CLASS (klass)->finalize = ps_tree_list_finalize;
}

static void
ps_tree_list_init (PsTreeList *self)
{
  self->rows = g_ptr_array_new ();
  self->expanded = g_hash_table_new (NULL, NULL);
  self->orders = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
}

static PsTreeNode *
get_top (PsTreeList *self)
{
  return self->root != NULL ? self->root : ps_tree_get_root (self->tree);
}

static void
push_children (PsTreeList *self, PsTreeNode *node, GPtrArray *stack)
{
  GPtrArray *order = g_hash_table_lookup (self->orders, node);
  guint32 n;
  PsTreeNode *children = ps_tree_get_children (self->tree, node, &n);

  if (order == NULL && self->compare != NULL && n > 1)
    {
      order = g_ptr_array_sized_new (n);
      for (guint32 i = 0; i < n; i++)
        g_ptr_array_add (order, &children[i]);
      ps_sort (order->pdata, n, sizeof (gpointer), self->compare, self->data);
      g_hash_table_insert (self->orders, node, order);
    }

  while (n-- > 0)
    g_ptr_array_add (stack, order != NULL ? order->pdata[n] : &children[n]);
}

static void
lay_out (PsTreeList *self)
{
  g_autoptr (GPtrArray) old = g_steal_pointer (&self->rows);
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  self->rows = g_ptr_array_sized_new (old->len);
  if (self->root != NULL)
    g_ptr_array_add (stack, self->root);
  else
    push_children (self, get_top (self), stack);

  while (stack->len > 0)
    {
      PsTreeNode *node = g_ptr_array_remove_index (stack, stack->len - 1);

      g_ptr_array_add (self->rows, node);
      if (ps_tree_list_is_expanded (self, node))
        push_children (self, node, stack);
    }

  g_list_model_items_changed (G_LIST_MODEL (self), 0, old->len, self->rows->len);
  ps_notify_changes (self);
}

PsTreeList *
ps_tree_list_new (PsTree *tree, GCompareDataFunc compare, gpointer data, GDestroyNotify destroy)
{
  PsTreeList *self = g_object_new (PS_TYPE_TREE_LIST, NULL);

  self->tree = ps_tree_ref (tree);
  self->compare = compare;
  self->data = data;
  self->destroy = destroy;
  lay_out (self);
  return self;
}

gpointer
ps_tree_list_get_data (PsTreeList *self)
{
  return self->data;
}

PsTree *
ps_tree_list_get_tree (PsTreeList *self)
{
  return self->tree;
}

PsTreeNode *
ps_tree_list_get_node (PsTreeList *self, guint position)
{
  return position < self->rows->len ? self->rows->pdata[position] : NULL;
}

guint
ps_tree_list_find (PsTreeList *self, const PsTreeNode *node)
{
  guint position;

  return g_ptr_array_find (self->rows, node, &position) ? position : PS_NONE;
}

guint
ps_tree_list_get_depth (PsTreeList *self, const PsTreeNode *node)
{
  return node->depth - (self->root != NULL ? self->root->depth : 1);
}

gboolean
ps_tree_list_is_expanded (PsTreeList *self, const PsTreeNode *node)
{
  return node->has_children && g_hash_table_contains (self->expanded, node);
}

void
ps_tree_list_set_expanded (PsTreeList *self, PsTreeNode *node, gboolean expanded)
{
  if (expanded)
    g_hash_table_add (self->expanded, node);
  else
    g_hash_table_remove (self->expanded, node);
  lay_out (self);
}

void
ps_tree_list_collapse_all (PsTreeList *self)
{
  g_hash_table_remove_all (self->expanded);
  lay_out (self);
}

gboolean
ps_tree_list_expand_below (PsTreeList *self, PsTreeNode *node, guint limit)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();
  guint next;

  g_ptr_array_add (queue, node);
  for (next = 0; next < queue->len && limit > 0; next++)
    {
      guint32 n;
      PsTreeNode *children = ps_tree_get_children (self->tree, queue->pdata[next], &n);

      limit -= g_hash_table_add (self->expanded, queue->pdata[next]);
      for (guint32 i = 0; i < n; i++)
        if (children[i].has_children)
          g_ptr_array_add (queue, &children[i]);
    }

  lay_out (self);
  return next == queue->len;
}

PsTreeNode *
ps_tree_list_follow_hot_path (PsTreeList *self, PsTreeNode *from, guint limit)
{
  PsTreeNode *node = from != NULL ? from : get_top (self);
  double least = HOT_SHARE * node->weight;

  for (guint level = 0; level < limit && node->has_children; level++)
    {
      guint32 n;
      PsTreeNode *heaviest = ps_tree_get_children (self->tree, node, &n);

      if (n == 0 || (level > 0 && heaviest->weight < least))
        break;
      g_hash_table_add (self->expanded, node);
      node = heaviest;
    }

  lay_out (self);
  return node->parent != NULL ? node : NULL;
}

void
ps_tree_list_reveal (PsTreeList *self, PsTreeNode *node)
{
  for (; node != self->root && node->parent != NULL; node = node->parent)
    g_hash_table_add (self->expanded, node->parent);
  if (node != self->root)
    self->root = NULL;
  lay_out (self);
}

PsTreeNode *
ps_tree_list_reveal_function (PsTreeList *self, guint32 function)
{
  gboolean bottom_up = ps_tree_get_direction (self->tree) == PS_TREE_BOTTOM_UP;
  PsTreeNode *top = get_top (self), *best = NULL;
  gboolean descend = TRUE;

  if (function == PS_NONE)
    return NULL;

  for (PsTreeNode *node = top; node != NULL; node = ps_tree_next (self->tree, top, node, descend))
    {
      /* No node is heavier than its parent. Bottom-up, a function's place is among the leaves. */
      descend = best == NULL || node->weight > best->weight;
      if (descend && node->function == function)
        best = node;
      if (best == node || (bottom_up && node->function != PS_NONE))
        descend = FALSE;
    }

  if (best != NULL)
    ps_tree_list_reveal (self, best);
  return best;
}

PsTreeNode *
ps_tree_list_get_root (PsTreeList *self)
{
  return self->root;
}

void
ps_tree_list_set_root (PsTreeList *self, PsTreeNode *node)
{
  /* The old root stays in sight. */
  for (PsTreeNode *above = self->root; above != NULL; above = above->parent)
    g_hash_table_add (self->expanded, above);

  self->root = node;
  if (node != NULL)
    g_hash_table_add (self->expanded, node);
  lay_out (self);
}

/* Numbers @node and those above it. @numbers has the ones that are known. */
static guint32
add_to_state (PsTreeState *state, PsIdMap *numbers, const PsTreeNode *node)
{
  g_autoptr (GPtrArray) unknown = g_ptr_array_new ();
  guint32 number = 0;

  for (; node->parent != NULL; node = node->parent)
    {
      guint32 known = ps_id_map_get (numbers, (guintptr) node);

      if (known != PS_NONE)
        {
          number = known;
          break;
        }
      g_ptr_array_add (unknown, (gpointer) node);
    }

  for (guint i = unknown->len; i-- > 0;)
    {
      ps_id_map_set (&state->children, ps_pair (number, ((PsTreeNode *) unknown->pdata[i])->key),
                     state->expanded->len);
      number = state->expanded->len;
      ps_id_map_set (numbers, (guintptr) unknown->pdata[i], number);
      g_byte_array_append (state->expanded, &(guint8){ FALSE }, 1);
    }
  return number;
}

PsTreeState *
ps_tree_list_save (PsTreeList *self, const PsTreeNode *selected)
{
  PsTreeState *state = g_new0 (PsTreeState, 1);
  g_auto (PsIdMap) numbers = { 0 };
  GHashTableIter iter;
  gpointer node;

  state->expanded = g_byte_array_append (g_byte_array_new (), &(guint8){ TRUE }, 1);
  state->root = add_to_state (state, &numbers, get_top (self));
  state->selected = selected != NULL ? add_to_state (state, &numbers, selected) : PS_NONE;

  g_hash_table_iter_init (&iter, self->expanded);
  while (g_hash_table_iter_next (&iter, &node, NULL))
    {
      guint32 number = add_to_state (state, &numbers, node);

      state->expanded->data[number] = TRUE;
    }
  return state;
}

void
ps_tree_state_free (PsTreeState *self)
{
  ps_id_map_clear (&self->children);
  g_byte_array_unref (self->expanded);
  g_free (self);
}

PsTreeNode *
ps_tree_list_restore (PsTreeList *self, const PsTreeState *state)
{
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (Visit));
  PsTreeNode *selected = NULL;

  g_array_append_vals (queue, &(Visit){ ps_tree_get_root (self->tree), 0 }, 1);
  for (guint next = 0; next < queue->len; next++)
    {
      Visit visit = g_array_index (queue, Visit, next);
      guint32 n;
      PsTreeNode *children = ps_tree_get_children (self->tree, visit.node, &n);

      if (state->expanded->data[visit.number])
        g_hash_table_add (self->expanded, visit.node);
      if (visit.number == state->selected)
        selected = visit.node;
      if (visit.number == state->root && visit.number != 0)
        self->root = visit.node;

      for (guint32 i = 0; i < n; i++)
        {
          Visit child = { &children[i], ps_id_map_get (&state->children,
                                                       ps_pair (visit.number, children[i].key)) };

          if (child.number != PS_NONE)
            g_array_append_val (queue, child);
        }
    }

  lay_out (self);
  return selected;
}
