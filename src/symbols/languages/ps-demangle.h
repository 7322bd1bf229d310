#pragma once

#include "ps-language.h"

G_BEGIN_DECLS

/* The name of the function that @symbol is, or is a piece of: demangled if its form is proof of
 * its language, and with no return type, parameters, version or clone suffix. Never NULL.
 * @signature, which may be NULL, is set to the name with its parameters, or to NULL when that says
 * no more. Free both. */
char *ps_demangle (const char *symbol, char **signature);

/* The same for a symbol that is known to be of @language. */
char *ps_demangle_as (const char *symbol, PsLanguage language, char **signature);

/* How much of @symbol is left without "@VERSION", ".cold", ".part.0" and the like. */
gsize ps_symbol_stem_length (const char *symbol);

/* Whether it is mangled as C++ or Rust is. */
gboolean ps_symbol_is_mangled (const char *symbol);
gboolean ps_symbol_is_rust (const char *symbol);

G_END_DECLS
