/* The manglings other than those of C++ and Rust. */

#include "ps-manglings-private.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* libiberty cannot be stopped once it has begun on a D name. */
#define MAX_D_GROWTH (1 << 26)

/* The number that the @n hexadecimal digits at @text spell, or -1. */
static gint64
read_hex (const char *text, guint n)
{
  gint64 value = 0;

  for (guint i = 0; i < n; i++)
    {
      if (!g_ascii_isxdigit (text[i]))
        return -1;
      value = value * 16 + g_ascii_xdigit_value (text[i]);
    }
  return value;
}

static gboolean
append_character (GString *text, gint64 code)
{
  if (code <= 0 || code > G_MAXINT32 || !g_unichar_validate (code))
    return FALSE;
  g_string_append_unichar (text, code);
  return TRUE;
}

/* Where the digits that end @text begin. */
static const char *
find_number (const char *text)
{
  const char *at = strchr (text, '\0');

  while (at > text && g_ascii_isdigit (at[-1]))
    at--;
  return at;
}

gboolean
ps_demangle_ada (const char *symbol, GString *name, GString *signature)
{
  char *text = ada_demangle (symbol, 0);
  const char *number = find_number (symbol);

  g_string_append (name, text);
  free (text);

  /* Overloads after the first are numbered. */
  if (*number != '\0' && number - symbol > 2 && strncmp (number - 2, "__", 2) == 0)
    g_string_printf (signature, "%s#%s", name->str, number);
  return name->str[0] != '<';
}

/* "Q" and a distance in base 26 repeat an earlier part. Types, unlike names, may hold such
 * references themselves, so that each makes the whole longer by a factor. */
static gboolean
may_explode (const char *symbol)
{
  double length = strlen (symbol);

  for (const char *at = strchr (symbol, 'Q'); at != NULL; at = strchr (at + 1, 'Q'))
    {
      const char *digit = at + 1;
      gssize distance = 0;

      for (; g_ascii_isupper (*digit) && distance <= at - symbol; digit++)
        distance = distance * 26 + (*digit - 'A');
      distance = distance * 26 + (*digit - 'a');
      if (g_ascii_islower (*digit) && distance <= at - symbol && !g_ascii_isdigit (at[-distance]))
        length *= 1.5;
    }
  return length > MAX_D_GROWTH;
}

gboolean
ps_demangle_d (const char *symbol, GString *name, GString *signature)
{
  char *text;

  if (!g_str_has_prefix (symbol, "_D") || may_explode (symbol) ||
      (text = dlang_demangle (symbol, DMGL_PARAMS)) == NULL)
    return FALSE;

  g_string_append (signature, text);
  g_string_append (name, text);
  free (text);
  ps_drop_parameters (name);
  return TRUE;
}

/* "__module_MOD_name". Fortran has no case, and gfortran writes it in the lower. */
gboolean
ps_demangle_gfortran (const char *symbol, GString *name, GString *signature)
{
  const char *mark = strstr (symbol, "_MOD_");

  if (!g_str_has_prefix (symbol, "__") || !g_ascii_islower (symbol[2]) || mark == NULL)
    return FALSE;

  g_string_append_len (name, symbol + 2, mark - symbol - 2);
  g_string_append_printf (name, "::%s", mark + strlen ("_MOD_"));
  return TRUE;
}

/* "_Q", then a capital before each module, submodule and host, and "P" before the procedure. */
gboolean
ps_demangle_flang (const char *symbol, GString *name, GString *signature)
{
  char kind = 0;

  if (!g_str_has_prefix (symbol, "_Q"))
    return FALSE;

  for (const char *at = symbol + 2; *at != '\0';)
    {
      gsize length = strspn (at + 1, "abcdefghijklmnopqrstuvwxyz_" DIGITS);

      if (kind == 'P' || strchr ("MSFP", *at) == NULL)
        return FALSE;
      kind = *at;
      if (name->len > 0 && length > 0)
        g_string_append (name, "::");
      g_string_append_len (name, at + 1, length);
      at += 1 + length;
    }
  return kind == 'P' && name->len > 0;
}

/* A package's path, a dot and a name, in which "_" starts an escape. */
gboolean
ps_demangle_gccgo (const char *symbol, GString *name, GString *signature)
{
  static const char codes[] = "_0123456789abc", meanings[] = "_./*,{}[]()\" ;";
  const char *first_dot = strchr (symbol, '.');

  for (const char *at = symbol; first_dot != NULL && *at != '\0'; at++)
    if (*at != '_')
      {
        at += at[0] == '.' && at[1] == '.'; /* before the names that the compiler makes up */
        g_string_append_c (name, *at);
      }
    else if (*++at != '\0' && strchr (codes, *at) != NULL)
      g_string_append_c (name, meanings[strchr (codes, *at) - codes]);
    else
      {
        guint n = *at == 'x' ? 2 : *at == 'u' ? 4 : *at == 'U' ? 8 : 0;

        if (n == 0 || !append_character (name, read_hex (at + 1, n)))
          return FALSE;
        at += n;
      }
  return first_dot != NULL;
}

/* "Z3T" is the tuple of three, and "Z3H" the unboxed one. */
static gboolean
append_tuple (GString *text, guint64 arity, char kind)
{
  if (arity > 64 || (kind != 'T' && kind != 'H'))
    return FALSE;

  g_string_append (text, kind == 'T' ? "(" : "(#");
  for (guint i = 1; i < arity; i++)
    g_string_append_c (text, ',');
  g_string_append (text, kind == 'T' ? ")" : "#)");
  return TRUE;
}

/* GHC writes every sign as "z" or "Z" and a letter. */
static gboolean
append_z_decoded (GString *text, const char *at)
{
  for (; *at != '\0'; at++)
    {
      const char *codes = *at == 'z' ? "zabcdeghilmnpqrstuv" : "ZLRMNC";
      const char *meanings = *at == 'z' ? "z&|^$=>#.<-!+'\\/*_%" : "Z()[]:";
      char *end;

      if (*at != 'z' && *at != 'Z')
        g_string_append_c (text, *at);
      else if (g_ascii_isdigit (at[1]))
        {
          guint64 number = g_ascii_strtoull (at + 1, &end, *at == 'z' ? 16 : 10);

          if (*at == 'z' ? *end != 'U' || !append_character (text, number)
                         : !append_tuple (text, number, *end))
            return FALSE;
          at = end;
        }
      else if (*++at != '\0' && strchr (codes, *at) != NULL)
        g_string_append_c (text, meanings[strchr (codes, *at) - codes]);
      else
        return FALSE;
    }
  return TRUE;
}

/* "package_Module_name_info", with no package in the main program. A local function has a unique
 * word after its name, and a constructor "con". */
gboolean
ps_demangle_haskell (const char *symbol, GString *name, GString *signature)
{
  static const char *const roles[] = { "info", "entry", "slow", NULL };
  g_auto (GStrv) parts = g_strsplit (symbol, "_", 6);
  guint n = g_strv_length (parts);
  guint module = n > 3 && (!g_ascii_isupper (symbol[0]) || strstr (parts[0], "zm") != NULL);

  if (n < 3 || n > module + 4 || !g_strv_contains (roles, parts[n - 1]) ||
      !(g_ascii_isupper (parts[module][0])) || !append_z_decoded (name, parts[module]) ||
      !append_z_decoded (g_string_append_c (name, '.'), parts[module + 1]))
    return FALSE;

  if (n == module + 4 && !g_str_equal (parts[n - 2], "con"))
    g_string_append_printf (name, "_%s", parts[n - 2]);
  if (module > 0 && append_z_decoded (signature, parts[0]))
    g_string_append_printf (signature, ":%s", name->str);
  return TRUE;
}

/* "_i_Class_Category_part_part_" for an instance's method, and "_c_" for a class's. */
gboolean
ps_demangle_objc (const char *symbol, GString *name, GString *signature)
{
  const char *class, *category, *selector;
  gsize first;

  if (!g_str_has_prefix (symbol, "_i_") && !g_str_has_prefix (symbol, "_c_"))
    return FALSE;

  class = symbol + strlen ("_i_");
  category = strchr (class + strspn (class, "_"), '_');
  if (category == NULL || (selector = strchr (category + 1, '_')) == NULL)
    return FALSE;

  g_string_printf (name, "%c[%.*s", symbol[1] == 'i' ? '-' : '+', (int) (category - class), class);
  if (selector > category + 1)
    g_string_append_printf (name, "(%.*s)", (int) (selector - category - 1), category + 1);
  first = name->len + strspn (selector, "_");
  g_string_append_printf (name, " %s]", selector + 1);

  /* A selector with any colon ends in one. */
  if (g_str_has_suffix (selector, "_"))
    g_strdelimit (name->str + first, "_", ':');
  return TRUE;
}

/* "camlModule__name_123", or with a dot after the module since OCaml 5.1. The number tells apart
 * functions of one name, and is all that an anonymous one has. */
gboolean
ps_demangle_ocaml (const char *symbol, GString *name, GString *signature)
{
  const char *at = symbol + strlen ("caml"), *part = at, *number;

  if (!g_str_has_prefix (symbol, "caml") || !g_ascii_isupper (*at))
    return FALSE;

  while (*at != '\0')
    if (*at == '.' || (g_ascii_isupper (*part) && g_str_has_prefix (at, "__")))
      {
        g_string_append_c (signature, '.');
        part = at += *at == '.' ? 1 : 2;
      }
    else if (*at == '$' && read_hex (at + 1, 2) > 0)
      {
        g_string_append_c (signature, read_hex (at + 1, 2));
        at += 3;
      }
    else
      g_string_append_c (signature, *at++);

  g_string_append (name, signature->str);
  number = find_number (part);
  if (*number != '\0' && number - part > 1 && number[-1] == '_' &&
      strncmp (part, "fun_", number - part) != 0)
    g_string_truncate (name, name->len - strlen (number) - 1);
  return part > symbol + strlen ("caml");
}

/* "NAME$PARAMETER$PARAMETER$$RESULT". The name of an operator starts with a "$" of its own. */
static void
append_pascal_part (const char *part, GString *name, GString *signature)
{
  g_auto (GStrv) halves = g_strsplit (part + (part[0] == '$'), "$$", 2);
  g_auto (GStrv) words = halves[0] != NULL ? g_strsplit (halves[0], "$", -1) : NULL;

  if (words == NULL || words[0] == NULL)
    return;

  g_string_append_printf (name, "%s%s", name->len > 0 ? "." : "", words[0]);
  g_string_append_printf (signature, "%s%s", signature->len > 0 ? "." : "", words[0]);
  for (guint i = 1; words[i] != NULL; i++)
    g_string_append_printf (signature, "%s%s%s", i == 1 ? "(" : ", ", words[i],
                            words[i + 1] == NULL ? ")" : "");
  if (halves[1] != NULL)
    g_string_append_printf (signature, ": %s", halves[1]);
}

/* Free Pascal's "UNIT$_$CLASS_$_HOST_$$_NAME", where a program is the unit "P$NAME". */
gboolean
ps_demangle_pascal (const char *symbol, GString *name, GString *signature)
{
  g_autoptr (GString) text = NULL;
  g_auto (GStrv) parts = NULL;

  if (strstr (symbol, "_$$_") == NULL || !g_ascii_isupper (symbol[0]))
    return FALSE;

  text = g_string_new (symbol + (g_str_has_prefix (symbol, "P$") ? 2 : 0));
  g_string_replace (text, "_$$_", "\n", 0);
  g_string_replace (text, "$_$", "\n", 1);
  g_string_replace (text, "_$_", "\n", 0);
  parts = g_strsplit (text->str, "\n", -1);
  for (guint i = 0; parts[i] != NULL; i++)
    append_pascal_part (parts[i], name, signature);
  return name->len > 0;
}
