/* A program may mix C with any language. So a symbol is of a language only if the binary uses that
 * language's runtime, and, where C programmers write such names too, has the module as well. */

#include "ps-language.h"

#include <string.h>

#define USES(self, language) (((self)->runtimes & 1u << (language)) != 0)

void
ps_language_evidence_add_runtime (PsLanguageEvidence *self, const char *symbol)
{
  static const struct
  {
    const char *prefix;
    PsLanguage language;
  } marks[] = {
    { "__gnat_", PS_LANGUAGE_ADA },        { "_gfortran_", PS_LANGUAGE_FORTRAN },
    { "__go_", PS_LANGUAGE_GCCGO },        { "stg_", PS_LANGUAGE_HASKELL },
    { "caml_call_gc", PS_LANGUAGE_OCAML }, { "__objc_", PS_LANGUAGE_OBJC },
  };

  /* Most symbols of a large program are C++. */
  if (symbol[0] == '_' ? symbol[1] == 'Z' || symbol[1] == 'R'
                       : symbol[0] != 's' && symbol[0] != 'c')
    return;

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    if (symbol[1] == marks[i].prefix[1] && g_str_has_prefix (symbol, marks[i].prefix))
      self->runtimes |= 1u << marks[i].language;
}

void
ps_language_evidence_add_file (PsLanguageEvidence *self, const char *name)
{
  static const char *const fortran[] = { ".f", ".F", ".f90", ".F90", ".f95", ".f03", ".f08", NULL };
  const char *dot = strrchr (name, '.');

  /* Code that only computes needs nothing of Fortran's runtime. */
  if (dot != NULL && g_strv_contains (fortran, dot))
    self->runtimes |= 1u << PS_LANGUAGE_FORTRAN;
}

/* "pkg" of "pkg__child__name". */
static char *
dup_ada_root (const char *symbol, gsize length)
{
  const char *end = g_strstr_len (symbol, length, "__");

  return g_strndup (symbol, end != NULL ? (gsize) (end - symbol) : length);
}

/* "base_GHCziList" of "base_GHCziList_length_info". It ends at the first part in upper case, unless
 * that is a package, which has its version after a hyphen. */
static char *
dup_haskell_module (const char *symbol)
{
  const char *end = strchrnul (symbol, '_');

  if (*end != '\0' && (!g_ascii_isupper (symbol[0]) || g_strstr_len (symbol, end - symbol, "zm")))
    end = strchrnul (end + 1, '_');
  return g_strndup (symbol, end - symbol);
}

void
ps_language_evidence_add_module (PsLanguageEvidence *self, const char *symbol)
{
  gsize length = strlen (symbol);

  if (self->modules == NULL)
    self->modules = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (USES (self, PS_LANGUAGE_HASKELL) && g_str_has_suffix (symbol, "_closure"))
    g_hash_table_add (self->modules, dup_haskell_module (symbol));

  /* GNAT gives a unit an elaboration counter, and its binder a checksum of its spec or body. */
  if (USES (self, PS_LANGUAGE_ADA) && length > 2 && g_ascii_islower (symbol[0]))
    {
      if (g_str_has_suffix (symbol, "_E"))
        g_hash_table_add (self->modules, dup_ada_root (symbol, length - 2));
      else if (symbol[length - 1] == 'S' || symbol[length - 1] == 'B')
        g_hash_table_add (self->modules, dup_ada_root (symbol, length - 1));
    }
}

void
ps_language_evidence_clear (PsLanguageEvidence *self)
{
  g_clear_pointer (&self->modules, g_hash_table_unref);
}

static gboolean
take_module (const PsLanguageEvidence *self, char *module)
{
  gboolean found = self->modules != NULL && g_hash_table_contains (self->modules, module);

  g_free (module);
  return found;
}

PsLanguage
ps_language_evidence_judge (const PsLanguageEvidence *self, const char *symbol)
{
  if (USES (self, PS_LANGUAGE_OCAML) && g_str_has_prefix (symbol, "caml"))
    return PS_LANGUAGE_OCAML;
  if (USES (self, PS_LANGUAGE_OBJC) &&
      (g_str_has_prefix (symbol, "_i_") || g_str_has_prefix (symbol, "_c_")))
    return PS_LANGUAGE_OBJC;
  if (USES (self, PS_LANGUAGE_FORTRAN) && strstr (symbol, "_MOD_") != NULL)
    return PS_LANGUAGE_FORTRAN;
  if (USES (self, PS_LANGUAGE_HASKELL) && take_module (self, dup_haskell_module (symbol)))
    return PS_LANGUAGE_HASKELL;
  if (USES (self, PS_LANGUAGE_ADA) && (g_str_has_prefix (symbol, "_ada_") ||
                                       take_module (self, dup_ada_root (symbol, strlen (symbol)))))
    return PS_LANGUAGE_ADA;
  return USES (self, PS_LANGUAGE_GCCGO) ? PS_LANGUAGE_GCCGO : PS_LANGUAGE_UNKNOWN;
}
