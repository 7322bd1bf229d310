#include "config.h"

#include "ps-time-format.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-format.h"

char *
ps_format_time (double time, double step)
{
  int digits = CLAMP (9 - (int) floor (log10 (MAX (step, 1)) + 1e-9), 0, 9);

  /* Translators: a time in seconds since the recording started. */
  return g_strdup_printf (C_ ("timeline", "%.*f s"), digits, time / 1e9);
}

char *
ps_format_offset (double offset, double step)
{
  g_autofree char *number = g_strdup_printf ("+%.0f", offset / (step >= 1e9   ? 1e9
                                                                : step >= 1e6 ? 1e6
                                                                              : 1e3));

  return g_strdup_printf (step >= 1e9   ? _ ("%s s")
                          : step >= 1e6 ? _ ("%s ms")
                                        : _ ("%s µs"),
                          number);
}

char *
ps_format_time_range (double start, double end)
{
  g_autofree char *from = ps_format_time (start, (end - start) / 100);
  g_autofree char *to = ps_format_time (end, (end - start) / 100);
  g_autofree char *length = ps_format_duration (end - start);

  /* Translators: the start, the end and the length of a time range. */
  return g_strdup_printf (_ ("%s – %s (%s)"), from, to, length);
}

double
ps_round_time_step (double least)
{
  double power = pow (10, floor (log10 (MAX (least, 1))));

  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}
