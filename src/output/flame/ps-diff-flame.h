#pragma once

#include "ps-diff-tree.h"
#include "ps-flame.h"

G_BEGIN_DECLS

/* A differential flame graph: the frames are as wide as their costs on the side @widths, and those
 * that changed have a colour and a mark. Its nodes are the PsDiffNodes of @tree, whose children
 * nobody else may ask for from now on. */
PsFlameSource *ps_flame_source_new_for_diff (PsDiffTree *tree, PsSide widths);

/* NULL unless @self is such a source. @widths may be NULL. */
const PsDiff *ps_flame_source_get_diff (const PsFlameSource *self, PsSide *widths);

/* Red for more, blue for less and grey for noise. @strength runs from 0 to 1. */
PsColor ps_diff_color (PsVerdict verdict, float strength, gboolean dark);

G_END_DECLS
