#pragma once

#include "ps-code-search.h"
#include "ps-code-view.h"
#include "ps-cost-gutter.h"
#include "ps-jump-gutter.h"

G_BEGIN_DECLS

struct _PsCodeView
{
  PsBreakpoint parent_instance;

  GtkBox *heading, *note_bar;
  PsCodeSearch *search;
  GtkScrolledWindow *scroller;
  GtkTextView *view;
  GMenu *menu;

  PsCodePane *pane;
  GtkWidget *titles[PS_N_MEASURES];
  PsCostGutter *costs;
  PsJumpGutter *jumps;
  GtkTextBuffer *buffer;
  GBytes *text; /* that the buffer has, or is getting over several frames */
  gsize n_inserted;
  guint fill_source;
  gboolean moving; /* the cursor's moves are ours */

  guint scrollbar_source, scroll_tick;
  gboolean pinned;     /* the cursor is kept in sight, until the user scrolls */
  int settled_y;       /* where its row was in the last frame */
  double settled_page; /* and how high the view was */
};

/* Scrolls to the cursor, and again whenever the view or its lines change size. */
void ps_code_view_pin (PsCodeView *self);
void ps_code_view_unpin (PsCodeView *self);
void ps_code_view_init_scrolling (PsCodeView *self);
void ps_code_view_snapshot_with (PsCodeView *self, GtkSnapshot *snapshot, GtkWidgetClass *parent);

/* Keys, clicks and the context menu. */
void ps_code_view_install_actions (GtkWidgetClass *klass);
void ps_code_view_init_input (PsCodeView *self);

G_END_DECLS
