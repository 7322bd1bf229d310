#include "ps-sort.h"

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
