#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Makes the names that runtimes give their code stand for functions, one to one. Each returns NULL
 * when @name is right as it is. */

/* The name that all the compiled forms of a function share. */
char *ps_jit_name_drop_tier (const char *name);

/* Numbers Python's second and later lambda or generator expression of one name. @counts, which
 * owns its keys, holds what the earlier calls for this process have seen. */
char *ps_jit_name_number (const char *name, GHashTable *counts);

G_END_DECLS
