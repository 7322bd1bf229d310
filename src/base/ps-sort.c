#include "ps-sort.h"

#include <string.h>

#include "ps-alloc.h"

#define DIGIT_BITS 11
#define N_DIGITS (1 << DIGIT_BITS)

void
ps_sort (void *items, gsize n, gsize item_size, GCompareDataFunc compare, gpointer data)
{
  if (n < 2)
    return;

#if GLIB_CHECK_VERSION(2, 82, 0)
  g_sort_array (items, n, item_size, compare, data);
#else
  g_assert (n <= G_MAXINT);
  g_qsort_with_data (items, (int) n, item_size, compare, data);
#endif
}

static void
sort_by_digit (const PsKeyed *from, PsKeyed *to, guint32 n, guint shift)
{
  guint32 places[N_DIGITS] = { 0 };

  for (guint32 i = 0; i < n; i++)
    places[(from[i].key >> shift) % N_DIGITS]++;

  for (guint32 digit = 0, next = 0; digit < N_DIGITS; digit++)
    {
      next += places[digit];
      places[digit] = next - places[digit];
    }

  for (guint32 i = 0; i < n; i++)
    to[places[(from[i].key >> shift) % N_DIGITS]++] = from[i];
}

void
ps_sort_keyed (PsKeyed *items, guint32 n)
{
  g_autofree PsKeyed *scratch = NULL;
  PsKeyed *sorted = items;
  guint64 varying = 0;
  gboolean rising = TRUE;

  for (guint32 i = 1; i < n; i++)
    {
      varying |= items[i].key ^ items[0].key;
      rising &= items[i].key >= items[i - 1].key;
    }
  if (rising)
    return;

  scratch = ps_new_large (n, sizeof *scratch);
  while (varying != 0)
    {
      guint shift = __builtin_ctzll (varying);
      PsKeyed *to = sorted == items ? scratch : items;

      sort_by_digit (sorted, to, n, shift);
      sorted = to;
      varying &= ~((guint64) (N_DIGITS - 1) << shift);
    }

  if (sorted != items)
    memcpy (items, sorted, n * sizeof *items);
}
