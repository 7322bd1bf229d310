#pragma once

#include "ps-frame-view.h"

G_BEGIN_DECLS

typedef struct
{
  PsFlameSearch *search;
  guint32 function;
  gboolean hanging;

  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
  gboolean configuring;
  gboolean wants_reveal; /* of the cursor, once there is a size */
  double scrolled;
  int row_height;

  GskRenderNode *picture; /* the frames, without cursor and hover */
  GHashTable *labels;     /* text to PangoLayout */
  double char_width;
} PsFrameViewPrivate;

PsFrameViewPrivate *ps_frame_view_get_private (PsFrameView *self);

void ps_frame_view_init_input (PsFrameView *self);
void ps_frame_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot);

G_END_DECLS
