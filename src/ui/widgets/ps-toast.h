#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* Shows plain text, in the window that holds @widget. */
void ps_toast (GtkWidget *widget, const char *text);

/* Puts @text on the clipboard, and says so in a toast. */
void ps_copy_text (GtkWidget *widget, const char *text);

G_END_DECLS
