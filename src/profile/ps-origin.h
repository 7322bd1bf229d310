#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* Whose code something is, judged by its name and place. */
PsOrigin ps_origin_of_dso (PsDsoKind kind, const char *path);

/* @file is where the function is declared, and may be NULL. */
PsOrigin ps_origin_of_function (PsOrigin dso_origin, const char *name, const char *file);

/* Whether @name is where the C library, the loader or a runtime starts a process or a thread. */
gboolean ps_is_start_up_function (const char *name);

G_END_DECLS
