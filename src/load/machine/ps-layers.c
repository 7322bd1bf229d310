#include "ps-layers.h"

#include "ps-blocks.h"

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
  PsBlocks layers;
  PsSpaces *trees;
};

#define LAYER(self, index) ((Layer *) ps_blocks_get (&(self)->layers, index))

PsLayers *
ps_layers_new (void)
{
  PsLayers *self = g_new (PsLayers, 1);

  self->layers = PS_BLOCKS_OF (Layer);
  self->trees = ps_spaces_new ();
  *(Layer *) ps_blocks_add (&self->layers) = (Layer){ .tree = PS_SPACE_EMPTY };
  return self;
}

void
ps_layers_free (PsLayers *self)
{
  ps_blocks_clear (&self->layers);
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
  if (LAYER (self, space)->depth == MAX_DEPTH)
    make_tree (self, space);

  *(Layer *) ps_blocks_add (&self->layers) =
      (Layer){ *mapping, space, PS_NONE, LAYER (self, space)->depth + 1 };
  return self->layers.n - 1;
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
