#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* A kind of background work; usually a static constant. */
typedef struct
{
  /* On another thread. @selection and @input are as submitted. */
  gpointer (*run) (PsSelection *selection,
                   gpointer input,
                   GCancellable *cancellable,
                   GError **error);
  /* On the main thread, and never for cancelled work. It takes @result. */
  void (*apply) (gpointer owner, gpointer result, const GError *error);
  GDestroyNotify free_input;  /* may be NULL */
  GDestroyNotify free_result; /* for results that nobody wants any more; on any thread */
} PsJob;

/* Runs one job at a time, of which only the newest matters. In a burst of submissions the running
 * job may finish and be applied, so that results keep coming, while those that wait are replaced.
 * The last one submitted is always the last one applied. Main thread only. */
typedef struct _PsWorker PsWorker;

/* @owner is not referenced: free the worker when disposing of it. */
PsWorker *ps_worker_new (gpointer owner);
void ps_worker_free (PsWorker *self);

/* Takes @input. @selection may be NULL. */
void ps_worker_submit (PsWorker *self, const PsJob *job, PsSelection *selection, gpointer input);

/* Nothing that has been submitted will be applied. */
void ps_worker_cancel (PsWorker *self);
gboolean ps_worker_is_busy (PsWorker *self);

/* Whether no worker has a job running, for tests and benchmarks to wait on. */
gboolean ps_workers_are_idle (void);

/* Calls @destroy on another thread, for what is too large to free on the main loop. @data may be
 * NULL. */
void ps_release_later (gpointer data, GDestroyNotify destroy);

#define ps_clear_later(pointer, destroy)                                                           \
  ps_release_later (g_steal_pointer (pointer), (GDestroyNotify) (destroy))

G_END_DECLS
