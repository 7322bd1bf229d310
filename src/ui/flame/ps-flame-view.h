#pragma once

#include "ps-frame-view.h"

G_BEGIN_DECLS

/* The width to make layouts for. The view leaves out what is narrower than one of its own pixels,
 * so resizing needs no new layout. */
#define PS_FLAME_VIEW_RESOLUTION 4096

#define PS_TYPE_FLAME_VIEW (ps_flame_view_get_type ())

/* A flame graph of any PsFlameSource. It zooms by itself, laying out in a worker. */
G_DECLARE_FINAL_TYPE (PsFlameView, ps_flame_view, PS, FLAME_VIEW, PsFrameView)

/* Shows @layout, which may be NULL, and was made in @order. With @hanging the root is at the top.
 */
void ps_flame_view_set_layout (PsFlameView *self,
                               PsFlameLayout *layout,
                               PsFlameOrder order,
                               gboolean hanging);
PsFlameLayout *ps_flame_view_get_layout (PsFlameView *self);
PsFlameOrder ps_flame_view_get_order (PsFlameView *self);

/* NULL with no layout. */
PsTree *ps_flame_view_get_tree (PsFlameView *self);

/* A node, or NULL. */
PsTreeNode *ps_flame_view_get_cursor (PsFlameView *self);
void ps_flame_view_set_cursor (PsFlameView *self, PsTreeNode *node, gboolean reveal);

G_END_DECLS
