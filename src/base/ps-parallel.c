#include "ps-parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct
{
  guint n;
  PsParallelFunc func;
  gpointer data;
  atomic_uint next_index;
  atomic_uint next_worker;
} Loop;

guint
ps_n_workers (void)
{
  const char *setting = g_getenv ("PERFSCOPE_THREADS");
  cpu_set_t usable;
  guint64 n;

  if (setting != NULL && g_ascii_string_to_unsigned (setting, 10, 1, G_MAXUINT, &n, NULL))
    return MIN (n, PS_MAX_WORKERS);

  n = sched_getaffinity (0, sizeof usable, &usable) == 0 ? (guint) CPU_COUNT (&usable)
                                                         : g_get_num_processors ();
  return CLAMP (n, 1, PS_MAX_WORKERS);
}

static void *
work (void *data)
{
  Loop *loop = data;
  guint worker = atomic_fetch_add (&loop->next_worker, 1);
  guint index;

  while ((index = atomic_fetch_add (&loop->next_index, 1)) < loop->n)
    loop->func (index, worker, loop->data);

  return NULL;
}

void
ps_parallel_for (guint n, PsParallelFunc func, gpointer data)
{
  Loop loop = { .n = n, .func = func, .data = data };
  pthread_t threads[PS_MAX_WORKERS];
  guint wanted = MIN (n, ps_n_workers ());
  guint started = 0;

  /* Where a thread cannot be had, the others do its share. */
  while (started + 1 < wanted && pthread_create (&threads[started], NULL, work, &loop) == 0)
    started++;

  work (&loop);

  for (guint i = 0; i < started; i++)
    pthread_join (threads[i], NULL);
}
