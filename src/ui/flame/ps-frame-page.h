#pragma once

#include "ps-frame-view.h"
#include "ps-page.h"

G_BEGIN_DECLS

#define PS_TYPE_FRAME_PAGE (ps_frame_page_get_type ())

/* A page around a PsFrameView, with its search, zoom buttons, menu, status line and legend. It
 * gives the session the function that the user chooses. Subclasses chain up in reset() and
 * update(). */
G_DECLARE_DERIVABLE_TYPE (PsFramePage, ps_frame_page, PS, FRAME_PAGE, PsPage)

struct _PsFramePageClass
{
  PsPageClass parent_class;
};

/* Call this once. @tools go first in the toolbar. @menu adds to that of a frame,
 * and may be NULL. */
void ps_frame_page_setup (PsFramePage *self, PsFrameView *view, GtkWidget *tools, GMenuModel *menu);

/* Says what the view shows now, which a search counts the cost of. It may be NULL. */
void ps_frame_page_search_in (PsFramePage *self, PsSelection *selection);
void ps_frame_page_search_in_diff (PsFramePage *self, PsDiff *diff);

/* In the open recording, which may lack a function of a comparison; or PS_NONE. */
guint32 ps_frame_page_get_cursor_function (PsFramePage *self);

G_END_DECLS
