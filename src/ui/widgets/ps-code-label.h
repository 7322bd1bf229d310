#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* A label that wraps between words, or within one that is too long. */
GtkWidget *ps_wrapping_label_new (const char *text);

/* The wrapping labels that are in @top now, or @top itself, will not end a line between a number
 * and its unit, whatever text they get. Labels that have attributes are left alone. */
void ps_widget_keep_units (GtkWidget *top);

/* For a wrapping label that holds a command or terms: keeps it left to right, and breaks its lines
 * only after a space, comma or slash where it can. Call it once the text is set. */
void ps_label_wrap_as_code (GtkLabel *label);

/* Text without letters, such as a line of digits or a lone brace, is taken to be in the user's
 * language. Where the monospace font lacks that script, it would get a proportional font. */
#define PS_CODE_LANGUAGE "en"

/* The layouts that @widget makes run from left to right and keep their font, in every locale. */
void ps_widget_draw_as_code (GtkWidget *widget);

/* For a GtkTextView, which ignores languages: the font family to insist on, or NULL if the user's
 * language leaves "Monospace" as it is. */
char *ps_dup_code_family (GtkWidget *widget);

G_END_DECLS
