#pragma once

#include <gtksourceview/gtksource.h>

#include "ps-code-text.h"

G_BEGIN_DECLS

#define PS_TYPE_JUMP_GUTTER (ps_jump_gutter_get_type ())

/* Lines from jumps to their targets, over a shade that deepens with each loop. */
G_DECLARE_FINAL_TYPE (PsJumpGutter, ps_jump_gutter, PS, JUMP_GUTTER, GtkSourceGutterRenderer)

/* @text may be NULL. It takes no width for source. */
void ps_jump_gutter_set_text (PsJumpGutter *self, PsCodeText *text);

/* The lines that start or end at @row stand out. */
void ps_jump_gutter_set_row (PsJumpGutter *self, guint32 row);

G_END_DECLS
