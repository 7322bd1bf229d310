#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_COMMAND_LINE (ps_command_line_get_type ())

/* A "command" for a terminal, with a button named "copy-label" that copies it. It is hidden while
 * the command is NULL. */
G_DECLARE_FINAL_TYPE (PsCommandLine, ps_command_line, PS, COMMAND_LINE, GtkBox)

/* Only for a command that the user typed. One made from a file must show all that is copied. */
void ps_command_line_limit_lines (PsCommandLine *self, int lines);

G_END_DECLS
