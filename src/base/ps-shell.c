#include "ps-shell.h"

#include <string.h>

#include "ps-text.h"

static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./:,+@%=";

char *
ps_shell_quote (const char *word)
{
  g_autofree char *shown = NULL;
  GString *escaped;

  /* zsh expands a word that starts with "=". */
  if (word[0] != '\0' && word[0] != '=' && word[strspn (word, plain)] == '\0')
    return g_strdup (word);

  shown = ps_text_sanitize (word, -1);
  if (g_str_equal (shown, word))
    return g_shell_quote (word);

  /* With no apostrophe in it, the word stays quoted in a shell that lacks this form. */
  escaped = g_string_new ("$'");
  for (const char *at = word; *at != '\0'; at++)
    if (g_ascii_isprint (*at) && strchr ("'\\!", *at) == NULL)
      g_string_append_c (escaped, *at);
    else
      g_string_append_printf (escaped, "\\x%02x", (guchar) *at);
  g_string_append_c (escaped, '\'');
  return g_string_free (escaped, FALSE);
}

char *
ps_shell_join (const char *const *words)
{
  GString *line = g_string_new (NULL);

  for (guint i = 0; words[i] != NULL; i++)
    {
      g_autofree char *word = ps_shell_quote (words[i]);

      g_string_append_printf (line, "%s%s", i > 0 ? " " : "", word);
    }

  return g_string_free (line, FALSE);
}
