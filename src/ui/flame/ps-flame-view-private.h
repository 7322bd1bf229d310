#pragma once

#include "ps-flame-view.h"
#include "ps-worker.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define PS_FLAME_MARGIN 6

struct _PsFlameView
{
  GtkWidget parent_instance;

  PsEmphasisFunc get_emphasis;
  gpointer data;
  PsWorker *worker;
  PsFlameLayout *layout;
  PsFlameOrder order;
  gboolean hanging;
  GPtrArray *history;      /* the nodes that were zoomed to before */
  guint32 cursor, hovered; /* boxes, or PS_NONE */

  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
  gboolean configuring;
  gboolean wants_reveal; /* of the cursor, once there is a size */
  double scrolled;       /* pixels between the root's edge and the view's */
  int row_height;

  /* The values at the left and right edges. They differ from the zoomed box only in motion. */
  double left, right;
  double left_before, right_before;
  AdwAnimation *animation;

  GskRenderNode *picture; /* the boxes, without cursor and hover */
  GHashTable *labels;     /* text to PangoLayout */
  double char_width;
};

void ps_flame_view_init_input (PsFlameView *self);
void ps_flame_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot);

graphene_rect_t ps_flame_view_get_bounds (PsFlameView *self, guint32 index);
guint32 ps_flame_view_pick (PsFlameView *self, double x, double y);

/* Whether @box is a frame of a pixel or more; and whether it is not, but stands on one. Those are
 * drawn together, in grey. */
gboolean ps_flame_view_is_drawn (PsFlameView *self, guint32 box);
gboolean ps_flame_view_is_narrow (PsFlameView *self, guint32 box);
PsEmphasis ps_flame_view_get_emphasis (PsFlameView *self, guint32 box);

/* Moves the cursor for the user. */
void ps_flame_view_choose (PsFlameView *self, guint32 box);

G_END_DECLS
