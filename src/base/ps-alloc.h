#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* For tables that may be large and will be written all over. Faulting in small pages takes longer
 * than filling them, so these ask for huge ones. Free with g_free(). */
gpointer ps_new_large (gsize n, gsize size) G_GNUC_MALLOC;

/* The same, with zeros. A fresh page from calloc() would fault once to be read and once to be
 * written, and the second fault interrupts every core. */
gpointer ps_new_zeroed (gsize n, gsize size) G_GNUC_MALLOC;

/* Makes the program end with a message and status 1 when GLib can get no memory or thread, in place
 * of a crash. Call it once, after the locale is set. */
void ps_exit_when_out_of_memory (const char *program);

/* The same end, for memory that was asked of the kernel or another library. To go on without the
 * file that it was for would give other names or callers, with no word of why. */
G_NORETURN void ps_exit_for_memory (void);

G_END_DECLS
