#pragma once

#include "ps-code-text.h"

G_BEGIN_DECLS

#define PS_TYPE_CODE_PANE (ps_code_pane_get_type ())

/* One side of a PsSourceModel: a text, and the user's place in it. Rows count from zero.
 *
 * Properties: text, note, has-note, row, description (of that row). Signals, for a view:
 *
 *   moved ()    the cursor was put somewhere, and should be scrolled to
 *   linked ()   other rows are highlighted
 *
 * and for the model:
 *
 *   row-chosen ()                the user moved the cursor
 *   row-activated () -> handled
 */
G_DECLARE_FINAL_TYPE (PsCodePane, ps_code_pane, PS, CODE_PANE, GObject)

/* NULL while there is nothing to show. Setting it takes @text. The cursor and the highlights stay
 * unless it reads differently, which is what the result tells. */
PsCodeText *ps_code_pane_get_text (PsCodePane *self);
gboolean ps_code_pane_take_text (PsCodePane *self, PsCodeText *text);

guint32 ps_code_pane_get_row (PsCodePane *self);
void ps_code_pane_go_to (PsCodePane *self, guint32 row);

/* The rows that are the same code as the cursor's, as guint32. */
const GArray *ps_code_pane_get_linked (PsCodePane *self);
void ps_code_pane_set_linked (PsCodePane *self, const guint32 *rows, guint n_rows);

char *ps_code_pane_dup_description (PsCodePane *self);

/* What the user does. */
void ps_code_pane_choose_row (PsCodePane *self, guint32 row);
void ps_code_pane_step_by_cost (PsCodePane *self, gboolean colder);

/* Follows the jump or call at the cursor, if it leads to anything that can be shown. */
gboolean ps_code_pane_activate (PsCodePane *self);
gboolean ps_code_pane_can_activate (PsCodePane *self);

G_END_DECLS
