#pragma once

#include "ps-diff.h"
#include "ps-page.h"

G_BEGIN_DECLS

#define PS_TYPE_COMPARE_FLAME (ps_compare_flame_get_type ())

/* A comparison as a differential flame graph. */
G_DECLARE_FINAL_TYPE (PsCompareFlame, ps_compare_flame, PS, COMPARE_FLAME, PsPage)

/* @diff may be NULL. Frames are as wide as their costs on the side @widths. */
void ps_compare_flame_show (PsCompareFlame *self, PsDiff *diff, PsSide widths);

G_END_DECLS
