#pragma once

#include "ps-breakpoint.h"
#include "ps-session.h"
#include "ps-table-view.h"
#include "ps-worker.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define PS_TYPE_PAGE (ps_page_get_type ())

/* A view of a session that does no work while it is out of sight: a page, a panel or a section.
 * Properties, besides "narrow" and the others of PsBreakpoint:
 *
 *   session   given to ps_page_new(), so it is there in constructed(), but not yet in init()
 *   child     which a template sets
 *   result    the model that the page shows, for its template to bind to. It is dropped with the
 *             profile. See ps_page_apply_result()
 *
 * Put bindings on the template's children: GTK 4.8 warns when it frees one on the template itself.
 */
G_DECLARE_DERIVABLE_TYPE (PsPage, ps_page, PS, PAGE, PsBreakpoint)

/* Every member may be NULL. */
struct _PsPageClass
{
  PsBreakpointClass parent_class;

  /* The view is offered for a profile that has all of `needs`, and of which a quick applies() holds
   * where flags cannot say enough. */
  PsContents needs;
  gboolean (*applies) (const PsProfile *profile);

  /* The profile has gone or been replaced: drop all that refers to it. Called even when hidden. */
  void (*reset) (PsPage *self);

  /* Called only while the view is mapped and there is a selection, with all that has changed since
   * the last call. */
  void (*update) (PsPage *self, PsChange changes);

  /* Appends, as owned strings, the perfscope-cli command that shows the same, and its own options:
   * "tree", "--bottom-up". Operands follow a "--". The window adds the query and the file. The
   * default is "report". */
  void (*add_command) (PsPage *self, GPtrArray *arguments);

  /* Shows what one of those options asks for, as when a finding leads here. */
  void (*take_option) (PsPage *self, const char *option);

  /* Ctrl+F, for a page that has text to search. FALSE leaves the key to the filter bar. */
  gboolean (*find) (PsPage *self);
};

PsPage *ps_page_new (GType type, PsSession *session);
gboolean ps_page_type_applies (GType type, const PsProfile *profile);

PsSession *ps_page_get_session (PsPage *self);
void ps_page_set_child (PsPage *self, GtkWidget *child);

/* Asks for update(), as when one of the page's own options has changed. */
void ps_page_invalidate (PsPage *self, PsChange changes);

/* Runs @job on the current selection, as ps_worker_submit() does, with the page as its owner. Work
 * for a profile that has gone is never applied. A page with two kinds of work needs a PsWorker of
 * its own for the second. */
void ps_page_compute (PsPage *self, const PsJob *job, gpointer input);
void ps_page_cancel (PsPage *self);

/* A PsJob.apply for work that gives a GObject, which becomes the page's "result". */
void ps_page_apply_result (gpointer page, gpointer result, const GError *error);
gpointer ps_page_get_result (PsPage *self);

/* Shows a message in place of the child, until ps_page_show_content(). The texts are plain;
 * @icon_name and @description may be NULL. */
void ps_page_show_empty (PsPage *self,
                         const char *icon_name,
                         const char *title,
                         const char *description);
void ps_page_show_content (PsPage *self);

/* After ps_page_show_empty(): shows @command under the message, with a button that copies it. */
void ps_page_offer_command (PsPage *self, const char *command);

/* Shows the content and returns TRUE when @selection keeps samples; else says why it has none. */
gboolean ps_page_check_samples (PsPage *self, const PsSelection *selection);

/* The table that Copy Table and CSV export take, or NULL. It is not referenced. */
void ps_page_set_table (PsPage *self, PsTableView *table);
PsTableView *ps_page_get_table (PsPage *self);

G_END_DECLS
