#include "ps-spaces.h"

#define MAX_MAPPINGS_CHECKED 8

/* A treap, keyed by `start`. A node gives the addresses from `start` up to the next node to its
 * mapping, as far as that reaches; a mapping that was cut in two has two nodes. */
typedef struct __attribute__ ((packed, aligned (4)))
{
  guint64 start;
  guint32 mapping;
  guint32 child[2];
} Node;

enum
{
  LEFT,
  RIGHT
};

/* Node 0 is the empty tree. Its child links are scratch space for the results of an operation,
 * which lets a link be named as (node, side) while the array moves. */
typedef struct
{
  guint32 node, side;
} Link;

struct _PsSpaces
{
  Node *nodes;
  gsize n_nodes, capacity;
  GArray *mappings;
  guint32 n_sealed;
  guint64 salt; /* so that no file can choose the shape of the trees */
};

#define NODE(self, index) (&(self)->nodes[index])

PsSpaces *
ps_spaces_new (void)
{
  PsSpaces *self = g_new (PsSpaces, 1);

  self->nodes = g_new0 (Node, 1);
  self->n_nodes = self->capacity = 1;
  self->mappings = g_array_new (FALSE, FALSE, sizeof (PsMapping));
  self->salt = ps_hash64 (g_get_monotonic_time ());
  ps_spaces_seal (self);
  return self;
}

void
ps_spaces_free (PsSpaces *self)
{
  g_free (self->nodes);
  g_array_unref (self->mappings);
  g_free (self);
}

void
ps_spaces_seal (PsSpaces *self)
{
  self->n_sealed = self->n_nodes;
}

static inline guint32
add_node (PsSpaces *self, Node node)
{
  if (G_UNLIKELY (self->n_nodes == self->capacity))
    {
      self->capacity *= 2;
      self->nodes = g_renew (Node, self->nodes, self->capacity);
    }

  self->nodes[self->n_nodes] = node;
  return self->n_nodes++;
}

/* Hangs @tree on @link, copying its root if that is sealed, and moves @link down to that root's
 * @side. Returns what was there. */
static guint32
descend (PsSpaces *self, Link *link, guint32 tree, guint side)
{
  if (tree < self->n_sealed)
    tree = add_node (self, *NODE (self, tree));

  NODE (self, link->node)->child[link->side] = tree;
  *link = (Link){ tree, side };
  return NODE (self, tree)->child[side];
}

static void
split (PsSpaces *self, guint32 tree, guint64 key, guint32 *below, guint32 *rest)
{
  Link low = { 0, LEFT }, high = { 0, RIGHT };

  while (tree != PS_SPACE_EMPTY)
    tree = NODE (self, tree)->start < key ? descend (self, &low, tree, RIGHT)
                                          : descend (self, &high, tree, LEFT);

  NODE (self, low.node)->child[low.side] = PS_SPACE_EMPTY;
  NODE (self, high.node)->child[high.side] = PS_SPACE_EMPTY;
  *below = NODE (self, 0)->child[LEFT];
  *rest = NODE (self, 0)->child[RIGHT];
}

static guint32
join (PsSpaces *self, guint32 low, guint32 high)
{
  Link link = { 0, LEFT };

  while (low != PS_SPACE_EMPTY && high != PS_SPACE_EMPTY)
    {
      if (ps_hash64 (NODE (self, low)->start ^ self->salt) >
          ps_hash64 (NODE (self, high)->start ^ self->salt))
        low = descend (self, &link, low, RIGHT);
      else
        high = descend (self, &link, high, LEFT);
    }

  NODE (self, link.node)->child[link.side] = low != PS_SPACE_EMPTY ? low : high;
  return NODE (self, 0)->child[LEFT];
}

/* The last node that starts at or before @address, or NULL. */
static const Node *
find_floor (const PsSpaces *self, guint32 tree, guint64 address)
{
  const Node *best = NULL;

  while (tree != PS_SPACE_EMPTY)
    {
      const Node *node = NODE (self, tree);

      if (node->start <= address)
        best = node;
      tree = node->child[node->start <= address ? RIGHT : LEFT];
    }

  return best;
}

static const Node *
find_node (const PsSpaces *self, guint32 tree, guint64 address)
{
  const Node *node = find_floor (self, tree, address);

  if (node == NULL || address >= g_array_index (self->mappings, PsMapping, node->mapping).end)
    return NULL;
  return node;
}

guint32
ps_spaces_map (PsSpaces *self, guint32 space, const PsMapping *mapping)
{
  const Node *cut = find_node (self, space, mapping->end);
  guint32 tail = cut != NULL && cut->start < mapping->end ? cut->mapping : PS_NONE;
  guint32 before, covered, after;

  if (mapping->start >= mapping->end)
    return space;

  split (self, space, mapping->start, &before, &after);
  split (self, after, mapping->end, &covered, &after);

  if (tail != PS_NONE)
    after = join (self, add_node (self, (Node){ mapping->end, tail }), after);

  before = join (self, before, add_node (self, (Node){ mapping->start, self->mappings->len }));
  g_array_append_val (self->mappings, *mapping);
  return join (self, before, after);
}

const PsMapping *
ps_spaces_find (const PsSpaces *self, guint32 space, guint64 address)
{
  const Node *node = find_node (self, space, address);

  return node != NULL ? &g_array_index (self->mappings, PsMapping, node->mapping) : NULL;
}

const PsMapping *
ps_spaces_next_code (const PsSpaces *self, guint32 space, guint64 address)
{
  const PsMapping *mapping = ps_spaces_find (self, space, address);

  while (mapping == NULL || !mapping->executable)
    {
      const Node *next = NULL;

      for (guint32 tree = space; tree != PS_SPACE_EMPTY;)
        {
          const Node *node = NODE (self, tree);

          if (node->start > address)
            next = node;
          tree = node->child[node->start > address ? LEFT : RIGHT];
        }
      if (next == NULL)
        return NULL;

      address = next->start;
      mapping = &g_array_index (self->mappings, PsMapping, next->mapping);
    }
  return mapping;
}

gboolean
ps_spaces_may_have_code (const PsSpaces *self, guint32 space, guint64 start, guint64 end)
{
  for (guint n = 0; start < end; n++)
    {
      const Node *node = find_floor (self, space, end - 1);
      const PsMapping *mapping;

      if (node == NULL)
        break;

      mapping = &g_array_index (self->mappings, PsMapping, node->mapping);
      if (n == MAX_MAPPINGS_CHECKED || (mapping->executable && mapping->end > start))
        return TRUE;
      end = node->start;
    }

  return FALSE;
}
