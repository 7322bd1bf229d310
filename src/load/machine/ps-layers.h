#pragma once

#include "ps-spaces.h"

G_BEGIN_DECLS

/* Address spaces that are quick to add to, for those that are seldom searched. A space is a list of
 * its newest mappings over a tree of the older ones, and most processes end before they need the
 * tree. A space is immutable and known by its top layer, and PS_SPACE_EMPTY is the empty one. */
typedef struct _PsLayers PsLayers;

PsLayers *ps_layers_new (void);
void ps_layers_free (PsLayers *self);

/* @space with @mapping over whatever was in its range. */
guint32 ps_layers_map (PsLayers *self, guint32 space, const PsMapping *mapping);

const PsMapping *ps_layers_find (const PsLayers *self, guint32 space, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsLayers, ps_layers_free)

G_END_DECLS
