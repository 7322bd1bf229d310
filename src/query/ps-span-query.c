#include "config.h"

#include "ps-span-query.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#define LONGEST 1e18 /* nanoseconds */

/* Longest first. */
static const struct
{
  const char *name;
  guint64 nanoseconds;
} units[] = { { "s", 1000000000 }, { "ms", 1000000 }, { "us", 1000 }, { "µs", 1000 }, { "ns", 1 } };

PsSpanQuery
ps_span_query_copy (const PsSpanQuery *self)
{
  PsSpanQuery copy = *self;

  copy.events = g_strdup (self->events);
  return copy;
}

void
ps_span_query_clear (PsSpanQuery *self)
{
  g_free (self->events);
  *self = (PsSpanQuery){ 0 };
}

gboolean
ps_span_query_equal (const PsSpanQuery *a, const PsSpanQuery *b)
{
  return g_strcmp0 (a->events, b->events) == 0 && a->least == b->least && a->most == b->most &&
         a->slowest == b->slowest && !a->typical == !b->typical;
}

/* An empty text is zero. A bare number is refused, since no one unit suits both system calls and
 * requests. */
static gboolean
parse_duration (const char *text, guint64 *nanoseconds)
{
  char *unit;
  double number = g_ascii_strtod (text, &unit);

  *nanoseconds = 0;
  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (unit != text && g_str_equal (unit, units[i].name) && number >= 0 &&
        number * (double) units[i].nanoseconds < LONGEST)
      {
        *nanoseconds = (guint64) llround (number * (double) units[i].nanoseconds);
        return TRUE;
      }
  return *unit == '\0' && number == 0;
}

static gboolean
parse_range (PsSpanQuery *self, const char *value, GError **error)
{
  g_auto (GStrv) ends = g_strsplit (value, ",", -1);

  if (g_strv_length (ends) == 2 && parse_duration (ends[0], &self->least) &&
      parse_duration (ends[1], &self->most) && (*ends[1] == '\0' || self->most > self->least))
    return TRUE;

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("--duration takes the shortest and the longest, with units, as in “2ms,1.5s” or "
                  "“500us,”, not “%s”"),
               value);
  return FALSE;
}

static gboolean
parse_slowest (PsSpanQuery *self, const char *value, GError **error)
{
  char *end;
  double percent = g_ascii_strtod (value, &end);

  if (percent > 0 && percent <= 100 && (*end == '\0' || g_str_equal (end, "%")))
    {
      self->slowest = percent / 100;
      return TRUE;
    }

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("--slowest takes a percentage above 0 and up to 100, not “%s”"), value);
  return FALSE;
}

gboolean
ps_span_query_parse (PsSpanQuery *self, const char *option, const char *value, GError **error)
{
  if (g_str_equal (option, "--duration"))
    return parse_range (self, value, error);
  if (g_str_equal (option, "--slowest"))
    return parse_slowest (self, value, error);

  if (g_str_equal (option, "--typical"))
    self->typical = TRUE;
  else
    {
      g_free (self->events);
      self->events = g_strdup (value);
    }
  return TRUE;
}

static char *
format_duration (guint64 nanoseconds)
{
  guint i = 0;

  while (nanoseconds % units[i].nanoseconds != 0)
    i++;
  return nanoseconds > 0 ? g_strdup_printf ("%" G_GUINT64_FORMAT "%s",
                                            nanoseconds / units[i].nanoseconds, units[i].name)
                         : g_strdup ("");
}

void
ps_span_query_add_arguments (const PsSpanQuery *self, GPtrArray *arguments)
{
  g_autofree char *least = format_duration (self->least);
  g_autofree char *most = format_duration (self->most);
  char percent[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (percent, sizeof percent, "%.12g", self->slowest * 100);
  if (self->events != NULL)
    g_ptr_array_add (arguments, g_strconcat ("--span=", self->events, NULL));
  if (self->least > 0 || self->most > 0)
    g_ptr_array_add (arguments, g_strconcat ("--duration=", least, ",", most, NULL));
  if (self->slowest > 0)
    g_ptr_array_add (arguments, g_strconcat ("--slowest=", percent, NULL));
  if (self->typical)
    g_ptr_array_add (arguments, g_strdup ("--typical"));
}
