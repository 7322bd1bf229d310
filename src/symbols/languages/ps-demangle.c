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

typedef enum
{
  MARK_NONE,
  MARK_NUMBER,
  MARK_NUMBERED, /* a number must come after it, which "bytes.clone" in gccgo lacks */
  MARK_WHOLE,
} Mark;

/* Which of the marks that compilers put on pieces and copies the word at @at is. */
static Mark
read_mark (const char *at, gsize length)
{
  static const char *const numbered[] = {
    "part",        "constprop", "isra",   "llvm", "lto_priv", "clone",
    "specialized", "__uniq",    "__part", "org",  NULL,
  };
  static const char *const whole[] = {
    "cold",
    "localalias",
    "eh",
    "argprom",
    "argelim",
    /* The versions of a function for several processors, of which one runs. */
    "default",
    "resolver",
    "ifunc",
    "sse2",
    "sse3",
    "ssse3",
    "sse4_1",
    "sse4_2",
    "avx",
    "avx2",
    "avx512f",
    NULL,
  };
  char word[16] = "";

  if (length > 0 && strspn (at, "0123456789") == length)
    return MARK_NUMBER;

  memcpy (word, at, MIN (length, sizeof word - 1));
  if (g_strv_contains (whole, word) || g_str_has_prefix (word, "arch_"))
    return MARK_WHOLE;
  return g_strv_contains (numbered, word) ? MARK_NUMBERED : MARK_NONE;
}

gsize
ps_symbol_stem_length (const char *symbol)
{
  const char *end = symbol[0] != '\0' ? strchrnul (symbol + 1, '@') : symbol;
  const char *at = end, *dot;
  gboolean has_number = FALSE;

  /* OCaml puts a dot after the module, and makes no clones. */
  if (g_str_has_prefix (symbol, "caml") && g_ascii_isupper (symbol[4]))
    return end - symbol;

  for (; (dot = memrchr (symbol, '.', at - symbol)) != NULL && dot > symbol; at = dot)
    {
      Mark mark = read_mark (dot + 1, at - dot - 1);

      /* Numbers that follow any other word are a part of it, as in "main._omp_fn.0". */
      if (mark == MARK_NONE || (mark == MARK_NUMBERED && !has_number))
        return end - symbol;
      has_number = mark == MARK_NUMBER;
      if (!has_number)
        end = dot;
    }
  return at - symbol;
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
  g_autofree char *role = NULL; /* such as "._omp_fn.0": a function in its own right */

  /* GCC names the frame of a coroutine, which is the parameter of its body, with a dot. */
  if (g_str_has_prefix (dot, ".Frame") || g_str_has_prefix (dot, ".frame"))
    dot = strchrnul (dot + 1, '.');

  role = g_strdup (dot);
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
    { PS_LANGUAGE_OBJC, ps_demangle_objc },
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
  gsize length = language == PS_LANGUAGE_GO ? strlen (symbol) : ps_symbol_stem_length (symbol);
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
