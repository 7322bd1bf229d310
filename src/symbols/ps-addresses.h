#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The rising addresses that a resolve was asked about. Tables in a binary are far longer than
 * this list, so each is read once and looked up here, and none is sorted. */
typedef struct
{
  const guint64 *values;
  guint n;
} PsAddresses;

/* The index of the first address that is not below @address, or `n`. */
static inline guint
ps_addresses_from (const PsAddresses *self, guint64 address)
{
  guint low = 0, high = self->n;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (self->values[middle] < address)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

G_END_DECLS
