#pragma once

#include <glib.h>

/* libiberty.h would otherwise declare basename() in a way that glibc does not. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

G_BEGIN_DECLS

/* Each writes the name that @symbol stands for into the empty @name, and returns FALSE if it is not
 * of its form. What tells apart functions of one name goes into @signature, with the name; it stays
 * empty where there is nothing. */
typedef gboolean (*PsMangling) (const char *symbol, GString *name, GString *signature);

gboolean ps_demangle_ada (const char *symbol, GString *name, GString *signature);
gboolean ps_demangle_d (const char *symbol, GString *name, GString *signature);
gboolean ps_demangle_flang (const char *symbol, GString *name, GString *signature);
gboolean ps_demangle_gccgo (const char *symbol, GString *name, GString *signature);
gboolean ps_demangle_gfortran (const char *symbol, GString *name, GString *signature);
gboolean ps_demangle_haskell (const char *symbol, GString *name, GString *signature);
gboolean ps_demangle_objc (const char *symbol, GString *name, GString *signature);
gboolean ps_demangle_ocaml (const char *symbol, GString *name, GString *signature);
gboolean ps_demangle_pascal (const char *symbol, GString *name, GString *signature);

/* Cuts @name before its last list in parentheses, unless a scope follows that. */
void ps_drop_parameters (GString *name);

G_END_DECLS
