#pragma once

#include "ps-breakpoint.h"
#include "ps-code-pane.h"

G_BEGIN_DECLS

#define PS_TYPE_CODE_VIEW (ps_code_view_get_type ())

/* Read-only code with its costs, under a heading and a note. Its properties are set once:
 *
 *   pane     the PsCodePane that it shows
 *   label    its accessible name
 *   title    a widget for the heading
 *   remedy   a widget for beside the note
 *   menu     items that follow its own in the context menu
 */
G_DECLARE_FINAL_TYPE (PsCodeView, ps_code_view, PS, CODE_VIEW, PsBreakpoint)

PsCodePane *ps_code_view_get_pane (PsCodeView *self);

/* Opens its search bar. */
void ps_code_view_find (PsCodeView *self);

G_END_DECLS
