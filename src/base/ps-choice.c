#include "config.h"

#include "ps-choice.h"

#include <glib/gi18n.h>

gboolean
ps_parse_choice (const char *option,
                 const char *value,
                 const char *choices,
                 guint first,
                 guint *index,
                 GError **error)
{
  g_auto (GStrv) words = g_strsplit (choices, "|", -1);
  g_autofree char *list = g_strjoinv (", ", words);

  if (value == NULL)
    return TRUE;

  for (guint i = 0; words[i] != NULL; i++)
    if (g_str_equal (words[i], value))
      {
        *index = first + i;
        return TRUE;
      }

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("%s cannot be “%s” here. It is one of: %s"), option, value, list);
  return FALSE;
}
