/* perf's notations for --time: "1.5,2 7,8" in seconds, and "0%-10%,10%/3" in shares of the
 * recording, where the last is the third slice of a tenth. */

#include "config.h"

#include "ps-query-time-private.h"

#include <glib/gi18n.h>

#define BILLION G_GUINT64_CONSTANT (1000000000)

/* In billionths, read exactly: a double has too few digits for an uptime. Empty text leaves @number
 * as it is. */
static gboolean
parse_decimal (const char *text, guint64 *number)
{
  g_auto (GStrv) parts = g_strsplit (text, ".", 2);
  guint64 whole = 0, fraction = 0;

  if (parts[0] == NULL)
    return TRUE;

  if ((parts[0][0] != '\0' || parts[1] == NULL || parts[1][0] == '\0') &&
      !g_ascii_string_to_unsigned (parts[0], 10, 0, G_MAXUINT64 / BILLION - 1, &whole, NULL))
    return FALSE;

  if (parts[1] != NULL && parts[1][0] != '\0')
    {
      if (strlen (parts[1]) > 9 ||
          !g_ascii_string_to_unsigned (parts[1], 10, 0, BILLION, &fraction, NULL))
        return FALSE;
      for (gsize digits = strlen (parts[1]); digits < 9; digits++)
        fraction *= 10;
    }

  *number = whole * BILLION + fraction;
  return TRUE;
}

static gboolean
parse_seconds (const char *text, PsTimeRange *range)
{
  g_auto (GStrv) ends = g_strsplit (text, ",", -1);

  *range = (PsTimeRange){ 0, G_MAXUINT64 };
  return g_strv_length (ends) == 2 && parse_decimal (ends[0], &range->start) &&
         parse_decimal (ends[1], &range->end);
}

static gboolean
parse_percent (char *text, guint64 *share)
{
  if (!g_str_has_suffix (text, "%") || text[1] == '\0')
    return FALSE;

  text[strlen (text) - 1] = '\0';
  return parse_decimal (text, share) && *share <= PS_TIME_WHOLE;
}

static gboolean
parse_shares (const char *text, PsTimeRange *range)
{
  g_auto (GStrv) parts = g_strsplit_set (text, "-/", 2);
  guint64 size = 0, slice = 1;

  if (strchr (text, '-') != NULL)
    return parse_percent (parts[0], &range->start) && parse_percent (parts[1], &range->end);

  if (!parse_percent (parts[0], &size) || size == 0 ||
      (parts[1] != NULL &&
       !g_ascii_string_to_unsigned (parts[1], 10, 1, PS_TIME_WHOLE / size, &slice, NULL)))
    return FALSE;

  *range = (PsTimeRange){ size * (slice - 1), size * slice };
  return TRUE;
}

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  guint64 x = ((const PsTimeRange *) a)->start, y = ((const PsTimeRange *) b)->start;

  return (x > y) - (x < y);
}

static void
join_overlaps (GArray *ranges)
{
  PsTimeRange *all = (PsTimeRange *) (gpointer) ranges->data;
  guint last = 0;

  g_array_sort (ranges, compare_ranges);
  for (guint i = 1; i < ranges->len; i++)
    if (all[i].start <= all[last].end)
      all[last].end = MAX (all[last].end, all[i].end);
    else
      all[++last] = all[i];
  g_array_set_size (ranges, last + 1);
}

gboolean
ps_query_spec_parse_time (PsQuerySpec *self, const char *text, GError **error)
{
  gboolean shares = strchr (text, '%') != NULL, valid = TRUE;
  g_auto (GStrv) items = g_strsplit_set (text, shares ? ", " : " ", -1);
  GArray *ranges = g_array_set_size (self->time_ranges, 0);

  for (guint i = 0; valid && items[i] != NULL; i++)
    if (items[i][0] != '\0')
      {
        PsTimeRange range = { 0 };

        valid =
            (shares ? parse_shares : parse_seconds) (items[i], &range) && range.start <= range.end;
        g_array_append_val (ranges, range);
      }

  if (!valid || ranges->len == 0)
    {
      g_array_set_size (ranges, 0);
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   /* xgettext:c-format */
                   _ ("--time takes START,END in seconds, as “script” prints them, or shares of "
                      "the recording such as 0%%-10%% and 10%%/2, not “%s”"),
                   text);
      return FALSE;
    }

  join_overlaps (ranges);
  self->time_shares = shares;
  self->time_start = 0;
  self->time_end = G_MAXUINT64;

  if (!shares && ranges->len == 1)
    {
      self->time_start = g_array_index (ranges, PsTimeRange, 0).start;
      self->time_end = g_array_index (ranges, PsTimeRange, 0).end;
      g_array_set_size (ranges, 0);
    }

  return TRUE;
}

static void
append_decimal (GString *text, guint64 number, const char *after)
{
  if (number != G_MAXUINT64)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT ".%09u", number / BILLION,
                            (guint) (number % BILLION));
  g_string_append (text, after);
}

char *
ps_query_spec_format_time (const PsQuerySpec *self)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < self->time_ranges->len; i++)
    {
      PsTimeRange range = g_array_index (self->time_ranges, PsTimeRange, i);

      if (i > 0)
        g_string_append_c (text, self->time_shares ? ',' : ' ');
      append_decimal (text, range.start, self->time_shares ? "%-" : ",");
      append_decimal (text, range.end, self->time_shares ? "%" : "");
    }

  if (text->len == 0 && (self->time_start != 0 || self->time_end != G_MAXUINT64))
    {
      append_decimal (text, self->time_start, ",");
      append_decimal (text, self->time_end, "");
    }

  return g_string_free (text, text->len == 0);
}
