#include "ps-demangle.h"

#include <setjmp.h>
#include <string.h>

#include "ps-manglings-private.h"

/* The demangler works on the stack, in proportion to its input. */
#define MAX_MANGLED_LENGTH 8192

/* Back references let a short symbol stand for a name of any length. */
#define MAX_DEMANGLED_LENGTH 65536

typedef int (*Demangler) (const char *, int, demangle_callbackref, void *);

typedef struct
{
  GString *text;
  jmp_buf too_long;
} Output;

gboolean
ps_symbol_is_mangled (const char *symbol)
{
  return symbol[0] == '_' &&
         (symbol[1] == 'Z' || (symbol[1] == 'R' && g_ascii_isupper (symbol[2])));
}

gboolean
ps_symbol_is_rust (const char *symbol)
{
  const gsize hash_length = strlen ("17h0123456789abcdefE");
  gsize length;

  if (!ps_symbol_is_mangled (symbol))
    return FALSE;
  if (symbol[1] == 'R')
    return TRUE;

  length = ps_symbol_stem_length (symbol);
  return length > hash_length && strncmp (symbol + length - hash_length, "17h", 3) == 0 &&
         strspn (symbol + length - hash_length + 3, "0123456789abcdef") == 16;
}

/* Whether @suffix is nothing but the marks that compilers put on pieces and copies. */
static gboolean
is_clone_suffix (const char *suffix, const char *end)
{
  static const char *const marks[] = {
    "cold",        "part",   "constprop", "isra",    "llvm",    "lto_priv", "localalias", "clone",
    "specialized", "__uniq", "__part",    "argprom", "argelim", "eh",       "org",
  };

  while (suffix < end)
    {
      const char *word = suffix + 1;
      gsize length = strcspn (word, ".@");
      gboolean known = length > 0 && strspn (word, "0123456789") == length;

      for (guint i = 0; !known && i < G_N_ELEMENTS (marks); i++)
        known = strlen (marks[i]) == length && memcmp (marks[i], word, length) == 0;
      if (!known)
        return FALSE;
      suffix = word + length;
    }
  return TRUE;
}

gsize
ps_symbol_stem_length (const char *symbol)
{
  const char *end = symbol[0] != '\0' ? strchrnul (symbol + 1, '@') : symbol;
  const char *dot = memchr (symbol, '.', end - symbol);

  if (dot == NULL || dot == symbol)
    return end - symbol;

  /* Rust's older mangling has dots of its own, before the closing hash. */
  if (ps_symbol_is_mangled (symbol))
    {
      const char *hash = g_strrstr_len (dot, end - dot, "17h");

      if (hash != NULL && (dot = memchr (hash, '.', end - hash)) == NULL)
        return end - symbol;
    }
  /* In Go, "main.part" and "bytes.clone" are whole names. Compilers number all but these marks. */
  else if (!g_ascii_isdigit (end[-1]) && !g_str_has_suffix (symbol, ".cold") &&
           !g_str_has_suffix (symbol, ".localalias") && !g_str_has_suffix (symbol, ".eh"))
    return end - symbol;

  return (is_clone_suffix (dot, end) ? dot : end) - symbol;
}

static void
append_output (const char *text, size_t length, void *data)
{
  Output *output = data;

  /* The callback demanglers have no other way to be stopped. */
  if (output->text->len + length > MAX_DEMANGLED_LENGTH)
    longjmp (output->too_long, 1);
  g_string_append_len (output->text, text, length);
}

static gboolean
run (Demangler demangler, const char *symbol, int options, GString *text)
{
  Output output = { .text = text };

  g_string_truncate (text, 0);
  if (setjmp (output.too_long) != 0)
    return FALSE;
  return demangler (symbol, options, append_output, &output) != 0 && text->len > 0;
}

static void
drop_abi_tags (GString *name)
{
  const char *tag, *end;

  while ((tag = strstr (name->str, "[abi:")) != NULL && (end = strchr (tag, ']')) != NULL)
    g_string_erase (name, tag - name->str, end + 1 - tag);
}

void
ps_drop_parameters (GString *name)
{
  const char *close = strrchr (name->str, ')');
  int depth = 0;

  if (close == NULL || strpbrk (close, ":>.") != NULL)
    return;

  for (gssize at = close - name->str; at > 0; at--)
    {
      depth += (name->str[at] == ')') - (name->str[at] == '(');
      if (depth == 0)
        {
          g_string_truncate (name, at);
          return;
        }
    }
}

static char *
demangle_cxx (char *stem, char **signature)
{
  const int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GString) full = g_string_new (NULL);
  char *dot = strchrnul (stem, '.');
  g_autofree char *role = g_strdup (dot); /* such as "._omp_fn.0": a function in its own right */

  *dot = '\0';
  if (!run (cplus_demangle_v3_callback, stem, options, name))
    {
      *dot = role[0];
      return NULL;
    }

  drop_abi_tags (name);

  /* The demangler leaves the parameters on the function that a thunk leads to. */
  if (stem[2] == 'T' || stem[2] == 'G')
    ps_drop_parameters (name);
  g_string_append (name, role);

  /* Without DMGL_PARAMS, DMGL_RET_DROP would take the return types out of template arguments. */
  if (signature != NULL &&
      run (cplus_demangle_v3_callback, stem, options | DMGL_PARAMS | DMGL_RET_DROP, full))
    {
      g_string_append (full, role);
      if (!g_string_equal (full, name))
        *signature = g_strdup (full->str);
    }
  return g_strdup (name->str);
}

static char *
demangle_other (const char *stem, PsLanguage language, char **signature)
{
  static const struct
  {
    PsLanguage language; /* unknown where C reserves the form, or cannot spell it */
    PsMangling demangle;
  } manglings[] = {
    { PS_LANGUAGE_UNKNOWN, ps_demangle_d },        { PS_LANGUAGE_UNKNOWN, ps_demangle_flang },
    { PS_LANGUAGE_UNKNOWN, ps_demangle_pascal },   { PS_LANGUAGE_ADA, ps_demangle_ada },
    { PS_LANGUAGE_FORTRAN, ps_demangle_gfortran }, { PS_LANGUAGE_GCCGO, ps_demangle_gccgo },
    { PS_LANGUAGE_HASKELL, ps_demangle_haskell },  { PS_LANGUAGE_OCAML, ps_demangle_ocaml },
  };
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GString) full = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (manglings); i++)
    if ((manglings[i].language == PS_LANGUAGE_UNKNOWN || manglings[i].language == language) &&
        manglings[i].demangle (stem, g_string_truncate (name, 0), g_string_truncate (full, 0)) &&
        full->len <= MAX_DEMANGLED_LENGTH)
      {
        if (signature != NULL && full->len > 0 && !g_string_equal (full, name))
          *signature = g_strdup (full->str);
        return g_strdup (name->str);
      }
  return NULL;
}

char *
ps_demangle (const char *symbol, char **signature)
{
  return ps_demangle_as (symbol, PS_LANGUAGE_UNKNOWN, signature);
}

char *
ps_demangle_as (const char *symbol, PsLanguage language, char **signature)
{
  gsize length = ps_symbol_stem_length (symbol);
  g_autofree char *stem = g_strndup (symbol, length);
  char *name;

  if (signature != NULL)
    *signature = NULL;
  if (length > MAX_MANGLED_LENGTH)
    return g_steal_pointer (&stem);

  if (ps_symbol_is_rust (stem))
    {
      g_autoptr (GString) text = g_string_new (NULL);

      if (run (rust_demangle_callback, stem, 0, text))
        return g_strdup (text->str);
    }

  name = ps_symbol_is_mangled (stem) ? demangle_cxx (stem, signature)
                                     : demangle_other (stem, language, signature);
  return name != NULL ? name : g_steal_pointer (&stem);
}
