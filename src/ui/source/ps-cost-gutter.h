#pragma once

#include <gtksourceview/gtksource.h>

#include "ps-code-text.h"

G_BEGIN_DECLS

#define PS_TYPE_COST_GUTTER (ps_cost_gutter_get_type ())

/* Columns of figures beside the text, and the numbers of source lines. It emits "resized" when the
 * columns change. */
G_DECLARE_FINAL_TYPE (PsCostGutter, ps_cost_gutter, PS, COST_GUTTER, GtkSourceGutterRenderer)

/* @text may be NULL. */
void ps_cost_gutter_set_text (PsCostGutter *self, PsCodeText *text);

/* The width that it shares with the code. Columns give way before the code does. */
void ps_cost_gutter_set_room (PsCostGutter *self, int room);

/* Zero for one that is not shown. */
int ps_cost_gutter_get_column_width (PsCostGutter *self, PsMeasure measure);

G_END_DECLS
