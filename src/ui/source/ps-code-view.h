#pragma once

#include "ps-cost-gutter.h"

G_BEGIN_DECLS

#define PS_TYPE_CODE_VIEW (ps_code_view_get_type ())

/* Read-only code with its costs, under a heading and a note. Rows count from zero. Signals:
 *
 *   row-changed ()     the user moved the cursor to another row
 *   row-activated ()   Enter or a double click
 */
G_DECLARE_FINAL_TYPE (PsCodeView, ps_code_view, PS, CODE_VIEW, GtkWidget)

/* @label is the accessible name. @title goes in the heading, and @remedy beside the note. */
void ps_code_view_setup (PsCodeView *self, const char *label, GtkWidget *title, GtkWidget *remedy);

/* References @lines, an array of strings, which may be NULL as @language may. A long text goes in
 * over several frames. Does nothing when these lines are shown already. */
void ps_code_view_set_lines (PsCodeView *self,
                             GPtrArray *lines,
                             GtkSourceLanguage *language,
                             gboolean numbered);

/* Takes @costs, as ps_cost_gutter_set_costs() does. */
void ps_code_view_set_costs (PsCodeView *self, PsAnnotation *annotation, GArray *costs);

/* Whether branch counts get columns, where there are any. They do at first. */
void ps_code_view_show_branches (PsCodeView *self, gboolean show);

/* NULL hides it. */
void ps_code_view_set_note (PsCodeView *self, const char *note);

/* Highlights @rows, in place of those before. */
void ps_code_view_set_linked (PsCodeView *self, const guint32 *rows, guint n_rows);

guint32 ps_code_view_get_row (PsCodeView *self);
char *ps_code_view_describe_row (PsCodeView *self); /* NULL when it has no cost */

/* Moves the cursor and scrolls to it, with no signal. */
void ps_code_view_go_to (PsCodeView *self, guint32 row);

/* The row that follows the cursor's in order of falling cost, or precedes it. PS_NONE when no row
 * has cost. */
guint32 ps_code_view_find_by_cost (PsCodeView *self, const PsSelection *selection, gboolean colder);

G_END_DECLS
