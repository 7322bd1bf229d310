#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

typedef struct
{
  char *group, *title, *accels;
} PsShortcut;

/* @parent may be NULL. @shortcuts holds PsShortcut. */
void ps_show_about (GtkWindow *parent);
void ps_show_shortcuts (GtkWindow *parent, GArray *shortcuts);
void ps_show_preferences (GtkWindow *parent);

G_END_DECLS
