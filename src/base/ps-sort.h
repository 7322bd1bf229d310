#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define PS_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A stable sort. */
void ps_sort (void *items, gsize n, gsize item_size, GCompareDataFunc compare, gpointer data);

typedef struct __attribute__ ((packed, aligned (4)))
{
  guint64 key;
  guint32 id;
} PsKeyed;

/* A stable sort by rising key, in linear time. For several keys, sort by the least important first.
 */
void ps_sort_keyed (PsKeyed *items, guint32 n);

G_END_DECLS
