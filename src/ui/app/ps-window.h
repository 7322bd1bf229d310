#pragma once

#include "ps-compat.h"
#include "ps-page-host.h"
#include "ps-page.h"
#include "ps-toast.h"

G_BEGIN_DECLS

#define PS_TYPE_WINDOW (ps_window_get_type ())

G_DECLARE_FINAL_TYPE (PsWindow, ps_window, PS, WINDOW, AdwApplicationWindow)

typedef enum
{
  PS_MENU_OPEN,     /* main menu: ways to get a recording, such as Record… and Compare With… */
  PS_MENU_SHARE,    /* main menu: Save As…, Export */
  PS_MENU_TOOLS,    /* main menu: Events */
  PS_MENU_HELP,     /* main menu: the last section, which ends with About */
  PS_MENU_VIEW,     /* the view options menu */
  PS_MENU_FUNCTION, /* the context menu of a function, which is the session's by then */
  PS_N_MENUS,
} PsMenu;

/* The window that holds @widget, or NULL. */
PsWindow *ps_window_for_widget (GtkWidget *widget);

/* The same one for as long as the window lives. */
PsSession *ps_window_get_session (PsWindow *self);

/* Each @type here is a PsPage, which is made when it is first needed.
 *
 * @name is one of those in ps-window-pages.c, which has their order, titles and keys. The bottom
 * panel lies under the pages that ask for it there, and the window has the action that toggles it.
 * Details are the side pane about the selected function. Sections are stacked in a scrolled column,
 * and draw their own heading. */
void ps_window_add_page (PsWindow *self, const char *name, GType type);
void ps_window_set_bottom_panel (PsWindow *self, GType type);
void ps_window_add_overview_section (PsWindow *self, GType type);
void ps_window_add_details_section (PsWindow *self, GType type);

/* For Overview: makes the sections that apply to the profile in @box, and hides the others. */
void ps_window_sync_overview_sections (PsWindow *self, GtkBox *box);

/* Uses @path, which the user has pointed out, for the binary @dso, and resolves again. */
void ps_window_locate_binary (PsWindow *self, guint32 dso, const char *path);

/* NULL when there is no such page. */
PsPage *ps_window_get_page (PsWindow *self, const char *name);
PsPage *ps_window_get_visible_page (PsWindow *self);
const char *ps_window_get_visible_page_name (PsWindow *self);

/* A page that does not apply to the recording is listed only while it is shown. */
void ps_window_show_page (PsWindow *self, const char *name);
void ps_window_focus_page (PsWindow *self);

/* Adds win. actions that are enabled only while there is a profile. Add any others with
 * g_action_map_add_action_entries(). */
void ps_window_add_profile_actions (PsWindow *self,
                                    const GActionEntry *entries,
                                    guint n_entries,
                                    gpointer data);

/* ps_choose_file() for recordings, starting beside the open one. */
void ps_window_choose_recording (PsWindow *self,
                                 PsChooseMode mode,
                                 const char *title,
                                 PsFileChosenFunc func,
                                 gpointer data,
                                 GDestroyNotify destroy);

/* A section to append items to. */
GMenu *ps_window_get_menu (PsWindow *self, PsMenu menu);

/* @label has a mnemonic. */
void ps_window_add_welcome_button (PsWindow *self, const char *label, const char *detailed_action);

/* The PsExtraColumn items that Functions and Call Graph show. Change it at any time. */
GListStore *ps_window_get_extra_columns (PsWindow *self);

G_END_DECLS
