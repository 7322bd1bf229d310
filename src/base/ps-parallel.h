#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define PS_MAX_WORKERS 32

/* How many threads to work on: PERFSCOPE_THREADS, or one for each usable processor. */
guint ps_n_workers (void);

/* @worker is below ps_n_workers(), and no two calls of one loop run at once with the same value,
 * so it can index scratch space. */
typedef void (*PsParallelFunc) (guint index, guint worker, gpointer data);

/* Calls @func for each index below @n, handing them out in rising order, and returns when all are
 * done. The calling thread takes part. Loops may nest. */
void ps_parallel_for (guint n, PsParallelFunc func, gpointer data);

G_END_DECLS
