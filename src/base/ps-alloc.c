#include "ps-alloc.h"

#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 << 20)

gpointer
ps_new_large (gsize n, gsize size)
{
  char *memory = g_malloc_n (MAX (n, 1), size);
  gsize skip = -(guintptr) memory % HUGE_PAGE;

  if (n * size >= skip + HUGE_PAGE)
    madvise (memory + skip, (n * size - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  return memory;
}

gpointer
ps_new_zeroed (gsize n, gsize size)
{
  return memset (ps_new_large (n, size), 0, n * size);
}
