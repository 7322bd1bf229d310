#include "ps-layers.h"

#define MAX_DEPTH 64

typedef struct
{
  PsMapping mapping;
  guint32 below;
  guint32 tree;  /* of this and all below it, or PS_NONE */
  guint32 depth; /* no more layers than this lie above one with a tree */
} Layer;

struct _PsLayers
{
  GArray *layers;
  PsSpaces *trees;
};

#define LAYER(self, index) (&g_array_index ((self)->layers, Layer, index))

PsLayers *
ps_layers_new (void)
{
  PsLayers *self = g_new (PsLayers, 1);
  Layer empty = { .tree = PS_SPACE_EMPTY };

  self->layers = g_array_new (FALSE, FALSE, sizeof (Layer));
  self->trees = ps_spaces_new ();
  g_array_append_val (self->layers, empty);
  return self;
}

void
ps_layers_free (PsLayers *self)
{
  g_array_unref (self->layers);
  ps_spaces_free (self->trees);
  g_free (self);
}

/* Every layer on the way keeps its tree, so that none is added twice, however processes fork. */
static void
make_tree (PsLayers *self, guint32 space)
{
  guint32 pending[MAX_DEPTH];
  guint n = 0;

  for (; LAYER (self, space)->tree == PS_NONE; space = LAYER (self, space)->below)
    pending[n++] = space;

  while (n > 0)
    {
      Layer *layer = LAYER (self, pending[--n]);

      layer->tree = ps_spaces_map (self->trees, LAYER (self, layer->below)->tree, &layer->mapping);
      layer->depth = 0;
      ps_spaces_seal (self->trees);
    }
}

guint32
ps_layers_map (PsLayers *self, guint32 space, const PsMapping *mapping)
{
  Layer layer = { *mapping, space, PS_NONE };

  if (LAYER (self, space)->depth == MAX_DEPTH)
    make_tree (self, space);

  layer.depth = LAYER (self, space)->depth + 1;
  g_array_append_val (self->layers, layer);
  return self->layers->len - 1;
}

const PsMapping *
ps_layers_find (const PsLayers *self, guint32 space, guint64 address)
{
  const Layer *layer = LAYER (self, space);

  for (; layer->tree == PS_NONE; layer = LAYER (self, layer->below))
    if (address >= layer->mapping.start && address < layer->mapping.end)
      return &layer->mapping;
  return ps_spaces_find (self->trees, layer->tree, address);
}
