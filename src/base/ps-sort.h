#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define PS_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A stable sort. */
void ps_sort (void *items, gsize n, gsize item_size, GCompareDataFunc compare, gpointer data);

G_END_DECLS
