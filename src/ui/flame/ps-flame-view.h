#pragma once

#include <gtk/gtk.h>

#include "ps-flame.h"

G_BEGIN_DECLS

/* The width to make layouts for. The view leaves out what is narrower than one of its own pixels,
 * so resizing needs no new layout. */
#define PS_FLAME_VIEW_RESOLUTION 4096

typedef enum
{
  PS_EMPHASIS_MATCH = 1 << 0,
  PS_EMPHASIS_FADED = 1 << 1,
  PS_EMPHASIS_SELECTED = 1 << 2,
} PsEmphasis;

typedef PsEmphasis (*PsEmphasisFunc) (const PsTreeNode *node, gpointer data);

#define PS_TYPE_FLAME_VIEW (ps_flame_view_get_type ())

/* A flame graph of any PsFlameSource, to put in a GtkScrolledWindow. It zooms by itself, laying out
 * in a worker. Signals:
 *
 *   changed ()                       the zoom, the cursor or the frame under the pointer
 *   frame-chosen ()                  the user moved the cursor
 *   frame-activated ()               a double click, or Ctrl+Enter
 *   menu-wanted (double x, double y) for the frame at the cursor
 */
G_DECLARE_FINAL_TYPE (PsFlameView, ps_flame_view, PS, FLAME_VIEW, GtkWidget)

void ps_flame_view_setup (PsFlameView *self, PsEmphasisFunc func, gpointer data);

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

/* Asks for emphasis again. */
void ps_flame_view_refresh (PsFlameView *self);

/* Nodes, or NULL. The cursor is the frame that the keyboard acts on. */
PsTreeNode *ps_flame_view_get_cursor (PsFlameView *self);
PsTreeNode *ps_flame_view_get_hovered (PsFlameView *self);
void ps_flame_view_set_cursor (PsFlameView *self, PsTreeNode *node, gboolean reveal);

/* Moves the cursor to the next or previous PS_EMPHASIS_MATCH frame that is drawn. */
void ps_flame_view_go_to_match (PsFlameView *self, gboolean forward);

/* NULL is the root. */
void ps_flame_view_zoom_to (PsFlameView *self, PsTreeNode *node);
void ps_flame_view_zoom_back (PsFlameView *self);
gboolean ps_flame_view_can_zoom_back (PsFlameView *self);

G_END_DECLS
