#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* @name with every list of template arguments replaced by @replacement, or NULL when it has none.
 * Operators such as `operator<` and Rust's leading `<T as Trait>` are not such lists. */
char *ps_symbol_name_replace_arguments (const char *name, const char *replacement);

/* What follows the outermost "::" of @name that is in no brackets, or NULL. */
const char *ps_symbol_name_skip_scope (const char *name);

/* The name of code that is one of the @n functions in @names, when nothing tells which. */
char *ps_symbol_name_join_candidates (const char *const *names, guint n);

G_END_DECLS
