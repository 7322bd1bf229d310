#pragma once

#include "ps-symbol-options.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define PS_RESOURCE_PATH "/io/github/perfscope/Perfscope"

#define PS_TYPE_APPLICATION (ps_application_get_type ())
#define PS_APPLICATION_DEFAULT (PS_APPLICATION (g_application_get_default ()))

G_DECLARE_FINAL_TYPE (PsApplication, ps_application, PS, APPLICATION, AdwApplication)

PsApplication *ps_application_new (void);

/* Opens @file in the window that shows it already, else in @near when that is empty, else in a new
 * one. @near may be NULL. Returns that window. */
GtkWindow *ps_application_open (PsApplication *self, GFile *file, GtkWindow *near);

/* What --events-file (absolute paths) and --cpuid gave, or NULL. They are the properties
 * "events-files" and "cpuid", which notify when a later invocation sets them. */
const char *const *ps_application_get_events_files (PsApplication *self);
const char *ps_application_get_cpuid (PsApplication *self);

/* Lists a key in the shortcuts dialog under @group, and binds it to @detailed_action unless that
 * is NULL, as it is for a key that a widget handles. @group and @title are translated; @accels is
 * separated by spaces. */
void ps_application_add_shortcut (PsApplication *self,
                                  const char *group,
                                  const char *title,
                                  const char *accels,
                                  const char *detailed_action);

G_END_DECLS
