#include "config.h"

#include "ps-readable.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <string.h>

#include "ps-symbol-name.h"
#include "ps-text.h"

/* Three significant digits. */
static char *
format_rounded (double value)
{
  return g_strdup_printf ("%.*f", value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2, value);
}

char *
ps_format_count (guint64 count)
{
  return ps_text_from_count (count);
}

char *
ps_format_duration (guint64 nanoseconds)
{
  double value = (double) nanoseconds;
  g_autofree char *number = NULL;

  if (nanoseconds == 0)
    return g_strdup_printf (_ ("%s s"), "0");

  if (nanoseconds < 1000)
    {
      number = ps_format_count (nanoseconds);
      return g_strdup_printf (_ ("%s ns"), number);
    }

  number = format_rounded (value / (value < 999.5e3 ? 1e3 : value < 999.5e6 ? 1e6 : 1e9));
  return g_strdup_printf (value < 999.5e3   ? _ ("%s µs")
                          : value < 999.5e6 ? _ ("%s ms")
                                            : _ ("%s s"),
                          number);
}

char *
ps_format_timestamp (guint64 nanoseconds)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT "%s%06u", nanoseconds / 1000000000,
                          localeconv ()->decimal_point, (guint) (nanoseconds % 1000000000 / 1000));
}

char *
ps_format_amount (guint64 count)
{
  static const char prefixes[] = "kMGTPE";
  g_autofree char *number = NULL;
  double value = (double) count / 1000;
  guint prefix = 0;

  if (count < 10000)
    return ps_format_count (count);

  for (; value >= 999.5; prefix++)
    value /= 1000;

  number = format_rounded (value);
  return g_strdup_printf ("%s %c", number, prefixes[prefix]);
}

char *
ps_format_share (double share)
{
  gboolean tiny = share > 0 && share < 0.0005;
  g_autofree char *number = g_strdup_printf ("%s%.1f", tiny ? "<" : "", tiny ? 0.1 : share * 100);

  /* Translators: a percentage, such as “61.2 %”. */
  return g_strdup_printf (_ ("%s %%"), number);
}

static char *
shorten (const char *name, guint max_chars)
{
  g_autofree char *bare = NULL;
  const char *rest, *inner;

  if (g_utf8_strlen (name, -1) <= max_chars)
    return g_strdup (name);

  bare = ps_symbol_name_replace_arguments (name, "<…>");
  rest = bare != NULL ? bare : name;
  if (g_utf8_strlen (rest, -1) <= max_chars)
    return g_strdup (rest);

  while ((inner = ps_symbol_name_skip_scope (rest)) != NULL)
    if (g_utf8_strlen (rest = inner, -1) + 1 <= max_chars)
      return g_strconcat ("…", rest, NULL);

  if (g_utf8_strlen (rest, -1) <= max_chars)
    return g_strdup (rest);
  if (max_chars == 0)
    return g_strdup ("");
  return g_strdup_printf ("%.*s…", (int) (g_utf8_offset_to_pointer (rest, max_chars - 1) - rest),
                          rest);
}

/* Of a list of candidates, one alone would read as the answer. */
char *
ps_format_short_name (const char *name, guint max_chars)
{
  const char *more = strstr (name, " | ");
  g_autofree char *first = NULL;
  g_autofree char *brief = NULL;

  if (more == NULL || max_chars <= 4 || g_utf8_strlen (name, -1) <= max_chars)
    return shorten (name, max_chars);

  first = g_strndup (name, more - name);
  brief = shorten (first, max_chars - 4);
  return g_strconcat (brief, " | …", NULL);
}
