#pragma once

#include "ps-application.h"
#include "ps-drawer.h"
#include "ps-filter-bar.h"
#include "ps-window.h"

G_BEGIN_DECLS

#define PS_N_PAGES 14

/* The place of a PsPage, which is made when it is first needed. */
typedef struct
{
  GType type;
  PsPage *page;
  GtkWidget *row; /* a page's, in the sidebar */
} PsSlot;

struct _PsWindow
{
  AdwApplicationWindow parent_instance;

  PsSession *session;
  PsSymbolOptions overrides;
  GMenu *menus[PS_N_MENUS];
  GMenu *recent_menu, *event_menu;
  GListStore *extra_columns;

  PsSlot pages[PS_N_PAGES], bottom;
  GArray *overview_sections, *details_sections; /* PsSlot */
  guint visible_page, motion_source;
  gboolean narrow_details,
      narrow_timeline; /* a narrow window has little room, and starts without */
  GtkWidget *health_icon, *health_button;

  PsBreakpoint *main;
  PsDrawer *drawer;
  AdwHeaderBar *header;
  AdwWindowTitle *heading;
  AdwBin *header_start, *header_end, *bottom_start, *bottom_end;
  GtkWidget *start_tools, *end_tools, *sidebar_button, *bottom_bar;
  GtkStack *states, *page_stack;
  GtkListBox *page_list;
  GtkWidget *sidebar, *welcome, *details, *details_box, *bottom_bin, *event_button;
  GtkLabel *event_label;
  GtkProgressBar *loading_progress, *reload_progress;
  AdwSplitButton *open_button;
  PsFilterBar *filter_bar;
};

/* Reloads when @path is the one that is open. */
void ps_window_load (PsWindow *self, const char *path);

/* Options for this window alone, which take precedence over the settings. */
void ps_window_set_symbol_overrides (PsWindow *self, const PsSymbolOptions *options);

void ps_window_init_pages (PsWindow *self);
void ps_window_prepare_pages (PsWindow *self);
void ps_window_sync_pages (PsWindow *self);

/* For a window that is closing: frees a part of its pages. FALSE when only the Overview is left. */
gboolean ps_window_dismantle_pages (PsWindow *self);
void ps_window_add_page_shortcuts (PsApplication *application);

void ps_window_init_actions (PsWindow *self);
void ps_window_add_shortcuts (PsApplication *application);
void ps_window_enable_action (PsWindow *self, const char *name, gboolean enabled);
/* The action is enabled while the boolean @property of @source is set. */
void
ps_window_bind_action (PsWindow *self, const char *name, gpointer source, const char *property);
void ps_window_set_action_state (PsWindow *self, const char *name, GVariant *state);

void ps_window_init_query_actions (PsWindow *self);
void ps_window_init_function_actions (PsWindow *self);
void ps_window_fill_function_menu (PsPageHost *host, guint32 function, GMenu *menu);

/* Appends an item whose label is plain @text, with no mnemonic. */
void ps_menu_append_text (GMenu *menu, const char *text, const char *action, const char *target);

G_END_DECLS
