#include "ps-background.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define MOMENT_MS 50

struct _PsBackground
{
  atomic_int n_references;
  atomic_bool done;
  int done_fd;
  GDestroyNotify func, destroy;
  gpointer data;
};

void
ps_background_release (PsBackground *self)
{
  if (atomic_fetch_sub (&self->n_references, 1) > 1)
    return;

  self->destroy (self->data);
  if (self->done_fd >= 0)
    close (self->done_fd);
  g_free (self);
}

static void *
run (void *data)
{
  PsBackground *self = data;

  self->func (self->data);
  atomic_store (&self->done, TRUE);
  eventfd_write (self->done_fd, 1);
  ps_background_release (self);
  return NULL;
}

PsBackground *
ps_background_start (GDestroyNotify func, gpointer data, GDestroyNotify destroy)
{
  PsBackground *self = g_new (PsBackground, 1);
  pthread_t thread;

  *self = (PsBackground){ 2, FALSE, eventfd (0, EFD_CLOEXEC), func, destroy, data };
  if (pthread_create (&thread, NULL, run, self) == 0)
    pthread_detach (thread);
  else
    run (self);
  return self;
}

gpointer
ps_background_poll (PsBackground *self)
{
  poll (&(struct pollfd){ .fd = self->done_fd, .events = POLLIN }, 1, MOMENT_MS);
  return atomic_load (&self->done) ? self->data : NULL;
}
