#include "ps-saved-query.h"

#include "ps-query-options.h"

/* Each word is a long option with its value joined on. CPUs come one to a word: a few bytes of
 * ranges would make millions of filters. */
static gboolean
is_saved_word (const char *word)
{
  const char *value = strchr (word, '=');
  g_autofree char *option = g_strndup (word, strcspn (word, "="));

  if (!g_str_has_prefix (option, "--") || option[2] == '\0')
    return FALSE;
  return !g_str_has_suffix (option, "cpu") ||
         (value != NULL && g_ascii_string_to_signed (value + 1, 10, -1, G_MAXINT32, NULL, NULL));
}

PsQuerySpec *
ps_saved_query_parse (const char *const *words)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) arguments = NULL;

  g_strv_builder_add (builder, "perfscope");
  for (; *words != NULL; words++)
    {
      if (!is_saved_word (*words))
        return NULL;
      g_strv_builder_add (builder, *words);
    }

  arguments = g_strv_builder_end (builder);
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_add_group (context, ps_query_options_group_new (spec));
  return g_option_context_parse_strv (context, &arguments, NULL) ? g_steal_pointer (&spec) : NULL;
}
