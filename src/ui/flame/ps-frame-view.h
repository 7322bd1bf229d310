#pragma once

#include <adwaita.h>

#include "ps-flame.h"

G_BEGIN_DECLS

#define PS_FRAME_MARGIN 6

/* A narrower frame has no label and no round corners. */
#define PS_FRAME_LABELLED_WIDTH 16

typedef enum
{
  PS_SPOT_CURSOR, /* the frame that the keyboard acts on */
  PS_SPOT_HOVERED,
} PsSpot;

typedef enum
{
  PS_MOVE_LEFT,
  PS_MOVE_RIGHT,
  PS_MOVE_TO_ROOT,
  PS_MOVE_FROM_ROOT,
  PS_MOVE_NEXT_MATCH,
  PS_MOVE_PREVIOUS_MATCH,
} PsMove;

typedef enum
{
  PS_ZOOM_TO_CURSOR,
  PS_ZOOM_BACK,
  PS_ZOOM_ALL,
  PS_N_ZOOMS,
} PsZoom;

#define PS_TYPE_FRAME_VIEW (ps_frame_view_get_type ())

/* Rows of frames, to put in a GtkScrolledWindow: all that the flame graph and the stack chart do
 * alike. It scrolls, paints and highlights frames, and has the keys, the clicks, the tooltip and
 * what screen readers speak. A subclass says where its frames are. Signals:
 *
 *   changed ()                       the zoom, the cursor or the frame under the pointer
 *   frame-chosen ()                  the user moved the cursor
 *   frame-activated ()               the user wants its source
 *   menu-wanted (double x, double y) for the frame at the cursor
 */
G_DECLARE_DERIVABLE_TYPE (PsFrameView, ps_frame_view, PS, FRAME_VIEW, GtkWidget)

struct _PsFrameViewClass
{
  GtkWidgetClass parent_class;

  const char *title;    /* translated; its name while it has no cursor */
  gboolean click_zooms; /* and a double click activates. Otherwise a double click zooms */

  /* Of all of its rows; zero when it has nothing to show, and then it is not asked to draw. */
  double (*get_height) (PsFrameView *self);
  /* The picture is kept until ps_frame_view_redraw(). draw_over() may be NULL. */
  void (*draw) (PsFrameView *self, GtkSnapshot *snapshot);
  void (*draw_over) (PsFrameView *self, GtkSnapshot *snapshot);
  guint (*list_keys) (PsFrameView *self, PsFlameKey *keys);

  /* FALSE and NULL when no frame is at @spot. With @details, the first line is a title. */
  gboolean (*get_bounds) (PsFrameView *self, PsSpot spot, graphene_rect_t *bounds);
  char *(*describe) (PsFrameView *self, PsSpot spot, gboolean details);
  /* The cursor's, as one of @profile; or PS_NONE. */
  guint32 (*get_function) (PsFrameView *self, const PsProfile *profile);

  /* These return whether the frame is another now. A negative @x is nowhere. move() may be given
   * any number of @steps to or from the root, and puts the cursor somewhere if it was nowhere. */
  gboolean (*hover) (PsFrameView *self, double x, double y);
  gboolean (*choose_hovered) (PsFrameView *self);
  gboolean (*move) (PsFrameView *self, PsMove move, guint steps);

  gboolean (*can_zoom) (PsFrameView *self, PsZoom zoom);
  void (*zoom) (PsFrameView *self, PsZoom zoom);
};

/* Takes @search, which may be NULL. */
void ps_frame_view_set_search (PsFrameView *self, PsFlameSearch *search);
const PsFlameSearch *ps_frame_view_get_search (PsFrameView *self);

/* Outlines the frames of @function, which may be PS_NONE. */
void ps_frame_view_set_function (PsFrameView *self, guint32 function);

/* Moves the cursor for the user. */
void ps_frame_view_move (PsFrameView *self, PsMove move, guint steps);

/* FALSE when there was nothing to do. */
gboolean ps_frame_view_zoom (PsFrameView *self, PsZoom zoom);

/* The rest is for subclasses. */

/* With @hanging the root is at the top. It scrolls back to the root. */
void ps_frame_view_set_hanging (PsFrameView *self, gboolean hanging);
gboolean ps_frame_view_is_hanging (PsFrameView *self);

/* The pixels between the root's edge and the view's. */
double ps_frame_view_get_scrolled (PsFrameView *self);
int ps_frame_view_get_row_height (PsFrameView *self);

/* Without the margins; at least 1. */
double ps_frame_view_get_width (PsFrameView *self);

void ps_frame_view_redraw (PsFrameView *self);

/* The rows or the cursor have changed. With @reveal it scrolls to the cursor. */
void ps_frame_view_update (PsFrameView *self, gboolean reveal);

/* The user has moved the cursor. */
void ps_frame_view_emit_chosen (PsFrameView *self);

/* @color as a search leaves it for @function. */
PsColor ps_frame_view_get_fill (PsFrameView *self, guint32 function, PsColor color, gboolean faded);

void ps_frame_view_draw_frame (PsFrameView *self,
                               GtkSnapshot *snapshot,
                               const PsFlameFrame *frame,
                               guint32 function,
                               PsColor fill,
                               const graphene_rect_t *bounds);

/* As much of the frame's name as fits. */
void ps_frame_view_draw_label (PsFrameView *self,
                               GtkSnapshot *snapshot,
                               const PsFlameFrame *frame,
                               const graphene_rect_t *bounds,
                               const GdkRGBA *color);

void ps_draw_rounded (GtkSnapshot *snapshot, const graphene_rect_t *bounds, GdkRGBA color);

/* The first line of @text is a title. */
void ps_tooltip_set_details (GtkTooltip *tooltip, const char *text);

G_END_DECLS
