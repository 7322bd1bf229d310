#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Rust's older mangling leaves to a hash what its DWARF spells out. These take the demangled @name,
 * and return a better one, or NULL when there is nothing to add. */

/* With each "{{closure}}" as it is in DWARF's qualified name @path: "{closure#1}", "{async_fn#0}".
 */
char *ps_rust_number_closures (const char *name, const char *path);

/* With the generic arguments that DWARF's @own_name ends in. */
char *ps_rust_add_arguments (const char *name, const char *own_name);

G_END_DECLS
