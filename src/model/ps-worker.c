#include "ps-worker.h"

/* How long a job that is out of date may go on. */
#define PATIENCE_MS 150

typedef struct
{
  PsWorker *worker; /* NULL once it has been freed */
  const PsJob *job;
  PsSelection *selection;
  gpointer input, result;
  GError *error;
  GCancellable *cancellable;
  gint64 started;
} Work;

struct _PsWorker
{
  gpointer owner;
  Work *running, *waiting;
  guint patience_source;
  gboolean gave_up; /* on the last job; the next one finishes, or slow jobs would never show */
};

typedef struct
{
  gpointer data;
  GDestroyNotify destroy;
} Garbage;

static guint n_running;

static void
release_garbage (gpointer data, gpointer unused)
{
  g_autofree Garbage *garbage = data;

  garbage->destroy (garbage->data);
}

void
ps_release_later (gpointer data, GDestroyNotify destroy)
{
  static GThreadPool *pool;
  Garbage garbage = { data, destroy };

  if (data == NULL || destroy == NULL)
    return;

  if (g_once_init_enter (&pool))
    g_once_init_leave (&pool, g_thread_pool_new (release_garbage, NULL, 1, FALSE, NULL));
  g_thread_pool_push (pool, g_memdup2 (&garbage, sizeof garbage), NULL);
}

static void
work_free (Work *work)
{
  if (work->input != NULL && work->job->free_input != NULL)
    work->job->free_input (work->input);
  ps_release_later (work->result, work->job->free_result);
  ps_clear_later (&work->selection, ps_selection_unref);
  g_clear_error (&work->error);
  g_object_unref (work->cancellable);
  g_free (work);
}

static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Work *work = data;

  work->result = work->job->run (work->selection, work->input, work->cancellable, &work->error);
  g_task_return_boolean (task, TRUE);
}

static void on_work_done (GObject *source, GAsyncResult *result, gpointer data);

static void
start_waiting (PsWorker *self)
{
  g_autoptr (GTask) task = NULL;

  self->running = g_steal_pointer (&self->waiting);
  if (self->running == NULL)
    return;

  n_running++;
  self->running->started = g_get_monotonic_time ();
  task = g_task_new (NULL, NULL, on_work_done, self->running);
  g_task_set_task_data (task, self->running, NULL);
  g_task_run_in_thread (task, run_in_thread);
}

static void
on_work_done (GObject *source, GAsyncResult *result, gpointer data)
{
  Work *work = data;
  PsWorker *self = work->worker;

  n_running--;

  if (self != NULL)
    {
      g_clear_handle_id (&self->patience_source, g_source_remove);
      start_waiting (self);

      /* This comes last, because it may submit more or free the worker. */
      if (!g_cancellable_is_cancelled (work->cancellable))
        {
          self->gave_up = FALSE;
          work->job->apply (self->owner, g_steal_pointer (&work->result), work->error);
        }
    }

  work_free (work);
}

static gboolean
on_patience_over (gpointer data)
{
  PsWorker *self = data;

  self->patience_source = 0;
  self->gave_up = TRUE;
  g_cancellable_cancel (self->running->cancellable);
  return G_SOURCE_REMOVE;
}

PsWorker *
ps_worker_new (gpointer owner)
{
  PsWorker *self = g_new0 (PsWorker, 1);

  self->owner = owner;
  return self;
}

void
ps_worker_free (PsWorker *self)
{
  ps_worker_cancel (self);
  if (self->running != NULL)
    self->running->worker = NULL;
  g_free (self);
}

void
ps_worker_submit (PsWorker *self, const PsJob *job, PsSelection *selection, gpointer input)
{
  Work *work = g_new0 (Work, 1);

  work->worker = self;
  work->job = job;
  work->selection = selection != NULL ? ps_selection_ref (selection) : NULL;
  work->input = input;
  work->cancellable = g_cancellable_new ();

  g_clear_pointer (&self->waiting, work_free);
  self->waiting = work;

  if (self->running == NULL)
    start_waiting (self);
  else if (self->patience_source == 0 && !self->gave_up)
    {
      gint64 age = (g_get_monotonic_time () - self->running->started) / 1000;

      self->patience_source = g_timeout_add (MAX (PATIENCE_MS - age, 0), on_patience_over, self);
    }
}

void
ps_worker_cancel (PsWorker *self)
{
  g_clear_handle_id (&self->patience_source, g_source_remove);
  g_clear_pointer (&self->waiting, work_free);
  if (self->running != NULL)
    g_cancellable_cancel (self->running->cancellable);
}

gboolean
ps_worker_is_busy (PsWorker *self)
{
  return self->waiting != NULL ||
         (self->running != NULL && !g_cancellable_is_cancelled (self->running->cancellable));
}

gboolean
ps_workers_are_idle (void)
{
  return n_running == 0;
}
