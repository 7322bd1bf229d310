#include "config.h"

#include "ps-format.h"

#include <glib/gi18n.h>

char *
ps_format_value (guint64 value, PsUnit unit)
{
  g_autofree char *amount = NULL;
  gulong n = MIN (value, 1000000);

  if (unit == PS_UNIT_NANOSECONDS)
    return ps_format_duration (value);
  if (unit == PS_UNIT_BYTES)
    return g_format_size (value);
  if (unit == PS_UNIT_MILLIONTHS)
    return value >= 1000000000
               ? ps_format_amount (value / 1000000 + (value % 1000000 >= 500000))
               : g_strdup_printf ("%.*g", value >= 1000000 ? 5 : 3, (double) value / 1e6);

  amount = unit == PS_UNIT_SAMPLES ? ps_format_count (value) : ps_format_amount (value);

  switch (unit)
    {
    case PS_UNIT_CYCLES:
      return g_strdup_printf (ngettext ("%s cycle", "%s cycles", n), amount);
    case PS_UNIT_INSTRUCTIONS:
      return g_strdup_printf (ngettext ("%s instruction", "%s instructions", n), amount);
    case PS_UNIT_EVENTS:
      return g_strdup_printf (ngettext ("%s event", "%s events", n), amount);
    case PS_UNIT_OBJECTS:
      return g_strdup_printf (ngettext ("%s object", "%s objects", n), amount);
    case PS_UNIT_COUNTS:
      return g_steal_pointer (&amount);
    default:
      return g_strdup_printf (ngettext ("%s sample", "%s samples", n), amount);
    }
}

char *
ps_format_cost (const PsSelection *selection, PsCost cost)
{
  return ps_format_value (ps_selection_value (selection, cost), selection->unit);
}
