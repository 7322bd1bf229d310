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

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* GLib abandons its first table of quarks on purpose when that is full, which it is in any window.
 * Its stack has no name to suppress, so what libraries allocate as they are loaded is left out. */
static void
ignore_leaks (void)
{
  __lsan_disable ();
}

__attribute__ ((used,
                section (".preinit_array"))) static void (*before_libraries) (void) = ignore_leaks;

__attribute__ ((constructor)) static void
after_libraries (void)
{
  __lsan_enable ();
}
#endif
