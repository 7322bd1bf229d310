#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* For tables that may be large and will be written all over. Faulting in small pages takes longer
 * than filling them, so these ask for huge ones. Free with g_free(). */
gpointer ps_new_large (gsize n, gsize size) G_GNUC_MALLOC;

/* The same, with zeros. A fresh page from calloc() would fault once to be read and once to be
 * written, and the second fault interrupts every core. */
gpointer ps_new_zeroed (gsize n, gsize size) G_GNUC_MALLOC;

G_END_DECLS
