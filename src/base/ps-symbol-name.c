#include "ps-symbol-name.h"

#include <string.h>

#define MAX_CANDIDATES_SHOWN 3

/* The length of the token at @at, where an operator's name is one token. */
static gsize
token_length (const char *name, const char *at)
{
  static const char *const signs[] = {
    "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">",
  };

  if (at[0] == '-' && at[1] == '>')
    return 2;

  if (at[0] == 'o' && g_str_has_prefix (at, "operator") &&
      (at == name || !g_ascii_isalnum (at[-1])))
    for (guint i = 0; i < G_N_ELEMENTS (signs); i++)
      if (g_str_has_prefix (at + strlen ("operator"), signs[i]))
        return strlen ("operator") + strlen (signs[i]);

  return 1;
}

/* What follows the '>' that closes the '<' at @at, or NULL. */
static const char *
skip_arguments (const char *name, const char *at)
{
  guint depth = 0, parentheses = 0;

  for (; *at != '\0'; at += token_length (name, at))
    {
      if (*at == '(')
        parentheses++;
      else if (*at == ')' && parentheses > 0)
        parentheses--;
      else if (*at == '<' && parentheses == 0)
        depth++;
      else if (*at == '>' && parentheses == 0 && --depth == 0)
        return at + 1;
    }

  return NULL;
}

char *
ps_symbol_name_replace_arguments (const char *name, const char *replacement)
{
  g_autoptr (GString) out = NULL;
  gboolean replaced = FALSE;

  if (strchr (name, '<') == NULL)
    return NULL;

  out = g_string_new (NULL);
  for (const char *at = name; *at != '\0';)
    {
      gsize length = token_length (name, at);

      if (*at == '<' && at > name && strchr (":.(<", at[-1]) == NULL)
        {
          if ((at = skip_arguments (name, at)) == NULL)
            return NULL;
          g_string_append (out, replacement);
          replaced = TRUE;
        }
      else
        {
          g_string_append_len (out, at, length);
          at += length;
        }
    }

  return replaced ? g_string_free (g_steal_pointer (&out), FALSE) : NULL;
}

const char *
ps_symbol_name_skip_scope (const char *name)
{
  guint depth = 0;

  /* A list of candidates would lose all but its last, and so name one that may not have run. */
  if (strstr (name, " | ") != NULL)
    return NULL;

  for (const char *at = name; *at != '\0'; at += token_length (name, at))
    {
      if (strchr ("<({[", *at) != NULL)
        depth++;
      else if (strchr (">)}]", *at) != NULL && depth > 0)
        depth--;
      else if (depth == 0 && at[0] == ':' && at[1] == ':' && at[2] != '\0')
        return at + 2;
    }

  return NULL;
}

char *
ps_symbol_name_join_candidates (const char *const *names, guint n)
{
  GString *name = g_string_new (NULL);

  for (guint i = 0; i < MIN (n, MAX_CANDIDATES_SHOWN); i++)
    g_string_append_printf (name, "%s%s", i > 0 ? " | " : "", names[i]);
  if (n > MAX_CANDIDATES_SHOWN)
    g_string_append_printf (name, " | +%u more", n - MAX_CANDIDATES_SHOWN);
  return g_string_free (name, FALSE);
}
