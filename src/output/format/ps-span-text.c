#include "config.h"

#include "ps-span-text.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-format.h"

/* Without the group and the terms: "sys_enter_read" for "syscalls:sys_enter_read/period=1/". */
static char *
dup_short_name (const char *name)
{
  g_autofree char *plain = g_strndup (name, strcspn (name, "/"));
  const char *colon = strchr (plain, ':');

  return g_strdup (colon != NULL && strlen (colon) > 2 ? colon + 1 : plain);
}

/* A comma between slashes is part of an event's terms. */
static const char *
find_comma (const char *events)
{
  gboolean in_terms = FALSE;

  for (const char *c = events; *c != '\0'; c++)
    if (*c == '/')
      in_terms = !in_terms;
    else if (*c == ',' && !in_terms)
      return c;
  return NULL;
}

char *
ps_span_format_kind (const char *events)
{
  const char *comma = find_comma (events);
  g_autofree char *first = comma != NULL ? g_strndup (events, comma - events) : g_strdup (events);
  g_autofree char *begin = dup_short_name (first);
  g_autofree char *end = comma != NULL ? dup_short_name (comma + 1) : NULL;

  if (end == NULL)
    /* Translators: spans from each event of this name to the next. */
    return g_strdup_printf (_ ("%s to the next"), begin);
  if (g_str_equal (begin, "sys_enter") && g_str_equal (end, "sys_exit"))
    return g_strdup (_ ("System calls"));
  if (g_str_has_prefix (begin, "sys_enter_") && g_str_has_prefix (end, "sys_exit_") &&
      g_str_equal (begin + strlen ("sys_enter_"), end + strlen ("sys_exit_")))
    return g_strconcat (end + strlen ("sys_exit_"), "()", NULL);
  if (g_str_has_prefix (end, begin) && g_str_equal (end + strlen (begin), "__return"))
    return g_strconcat (begin, "()", NULL);
  return g_strconcat (begin, " → ", end, NULL);
}

char *
ps_span_format_events (const PsSpanQuery *query)
{
  g_autofree char *kind = ps_span_format_kind (query->events);

  return g_strdup_printf (_ ("Spans: %s"), kind);
}

static char *
format_range (const PsSpanQuery *query)
{
  g_autofree char *least = ps_format_duration (query->least);
  g_autofree char *most = ps_format_duration (query->most);

  if (query->least > 0 && query->most > 0)
    /* Translators: two durations. */
    return g_strdup_printf (_ ("%s to %s long"), least, most);
  if (query->least > 0)
    return g_strdup_printf (_ ("%s or longer"), least);
  return query->most > 0 ? g_strdup_printf (_ ("Shorter than %s"), most) : NULL;
}

char *
ps_span_format_limits (const PsSpanQuery *query)
{
  g_autofree char *range = format_range (query);
  g_autofree char *percent = g_strdup_printf ("%g", query->slowest * 100);
  g_autofree char *slowest = g_strdup_printf (_ ("Slowest %s %%"), percent);

  if (query->typical)
    return g_strdup (_ ("Typical spans"));
  if (query->slowest == 0)
    return g_steal_pointer (&range);
  return g_strconcat (slowest, range != NULL ? " · " : NULL, range, NULL);
}
