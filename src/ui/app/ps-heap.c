#include "ps-heap.h"

#include "ps-worker.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Views and workers hold their data a moment longer than the session does. */
#define TRIM_DELAY_MS 500

void
ps_heap_init (void)
{
#ifdef __GLIBC__
  /* Otherwise each worker's arena keeps up to 64 MB, which malloc_trim() does not reach. */
  mallopt (M_MMAP_THRESHOLD, 16 << 20);
  mallopt (M_TRIM_THRESHOLD, 4 << 20);
#endif
}

static void
trim (gpointer unused)
{
#ifdef __GLIBC__
  malloc_trim (0);
#endif
}

static void
on_trim_due (gpointer data)
{
  ps_release_later (data, trim);
}

void
ps_heap_trim_soon (void)
{
  g_timeout_add_once (TRIM_DELAY_MS, on_trim_due, GINT_TO_POINTER (TRUE));
}
