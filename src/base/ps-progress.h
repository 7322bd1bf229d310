#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* @message is translated and may be NULL when it has not changed. @fraction is from 0 to 1, or
 * negative when unknown. Called often and from any thread, several at once. */
typedef void (*PsProgressFunc) (const char *message, double fraction, gpointer data);

/* How long work reports and is stopped. Every member may be NULL, and so may the whole. */
typedef struct
{
  GCancellable *cancellable;
  PsProgressFunc func;
  gpointer data;
  int *n_downloads; /* counts, atomically, the downloads that the work is waiting for */
  void (*warn) (const char *message, gpointer data); /* says why the work is held up */
} PsProgress;

static inline void
ps_progress_report (const PsProgress *self, const char *message, double fraction)
{
  if (self != NULL && self->func != NULL)
    self->func (message, fraction, self->data);
}

/* TRUE, with G_IO_ERROR_CANCELLED in @error, once the work should stop. */
static inline gboolean
ps_progress_cancelled (const PsProgress *self, GError **error)
{
  return self != NULL && g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

G_END_DECLS
