#include "config.h"

#include "ps-alloc.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE (2 << 20)

gpointer
ps_new_large (gsize n, gsize size)
{
  /* The last huge page must be at least half used. */
  gsize bytes, in_huge_pages = (n * size + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE;
  void *memory;

  if (!g_size_checked_mul (&bytes, n, size) || in_huge_pages == 0 ||
      posix_memalign (&memory, HUGE_PAGE, MAX (bytes, in_huge_pages)) != 0)
    return g_malloc_n (MAX (n, 1), size);

  madvise (memory, in_huge_pages, MADV_HUGEPAGE);
  return memory;
}

gpointer
ps_new_zeroed (gsize n, gsize size)
{
  return memset (ps_new_large (n, size), 0, n * size);
}

/* Made beforehand, as nothing can be allocated by then. */
static char last_words[256];

void
ps_exit_for_memory (void)
{
  G_GNUC_UNUSED gssize written = write (STDERR_FILENO, last_words, strlen (last_words));

  _exit (EXIT_FAILURE);
}

static void
on_glib_error (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  if (strstr (message, "failed to allocate") != NULL || strstr (message, "creating thread") != NULL)
    ps_exit_for_memory ();
  g_log_default_handler (domain, level, message, NULL);
}

/* GLib aborts when it cannot even put its error into words. */
static void
on_abort (int number)
{
  if (errno == ENOMEM)
    ps_exit_for_memory ();
}

void
ps_exit_when_out_of_memory (const char *program)
{
  g_snprintf (last_words, sizeof last_words, "%s: %s\n", program,
              _ ("There is not enough memory."));
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                     on_glib_error, NULL);
  sigaction (SIGABRT, &(struct sigaction){ .sa_handler = on_abort, .sa_flags = SA_RESETHAND },
             NULL);
}
