/* GLib's locks are built on futexes, which ThreadSanitizer cannot see. Linked into a program, these
 * take the place of GLib's functions, call them, and report the ordering that they give. */
#define _GNU_SOURCE

#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>
#include <stdlib.h>

/* The real function. This file is not instrumented, and threads that race here store one value. */
#define REAL(name)                                                                                 \
  ({                                                                                               \
    static __typeof__ (&(name)) real;                                                              \
    if (real == NULL)                                                                              \
      real = dlsym (RTLD_NEXT, #name);                                                             \
    real;                                                                                          \
  })

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  gboolean locked = REAL (g_mutex_trylock) (mutex);

  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean signalled;

  __tsan_release (mutex);
  signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

#undef g_once_init_enter
#undef g_once_init_leave

gboolean
g_once_init_enter (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return first;
}

void
g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

/* Work that is handed to another thread, and back, passes under locks inside GLib. */

void
g_async_queue_push (GAsyncQueue *queue, gpointer item)
{
  __tsan_release (queue);
  REAL (g_async_queue_push) (queue, item);
}

gpointer
g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  gpointer item = REAL (g_async_queue_timeout_pop) (queue, timeout);

  __tsan_acquire (queue);
  return item;
}

/* The program's pools have no data of their own, so that is where their function travels. */
static void
run_pool_item (gpointer item, gpointer func)
{
  __tsan_acquire (item);
  ((GFunc) func) (item, NULL);
}

GThreadPool *
g_thread_pool_new (GFunc func, gpointer data, int n_threads, gboolean exclusive, GError **error)
{
  g_assert_null (data);
  return REAL (g_thread_pool_new) (run_pool_item, func, n_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer item, GError **error)
{
  __tsan_release (item);
  return REAL (g_thread_pool_push) (pool, item, error);
}

static void
report_task (GObject *source, GAsyncResult *task, gpointer data)
{
  GAsyncReadyCallback callback = g_object_get_data (G_OBJECT (task), "tsan-callback");

  __tsan_acquire (task);
  if (callback != NULL)
    callback (source, task, data);
}

GTask *
g_task_new (gpointer source, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
  GTask *task = REAL (g_task_new) (source, cancellable, report_task, data);

  g_object_set_data (G_OBJECT (task), "tsan-callback", callback);
  return task;
}

static void
run_task (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  __tsan_acquire (task);
  ((GTaskThreadFunc) g_object_get_data (G_OBJECT (task), "tsan-func")) (task, source, data,
                                                                        cancellable);
  __tsan_release (task);
}

void
g_task_run_in_thread (GTask *task, GTaskThreadFunc func)
{
  g_object_set_data (G_OBJECT (task), "tsan-func", func);
  __tsan_release (task);
  REAL (g_task_run_in_thread) (task, run_task);
}

/* Whoever drops the last reference comes after all who dropped theirs. */
static _Thread_local GDestroyNotify clear_box_func;

static void
clear_box (gpointer box)
{
  __tsan_acquire (box);
  clear_box_func (box);
}

void
g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  clear_box_func = clear;
  REAL (g_atomic_rc_box_release_full) (box, clear != NULL ? clear_box : NULL);
}

/* Frees from inside GLib are not checked (see tsan.supp), so the program's own go round it. */
__attribute__ ((visibility ("hidden"))) void (g_free) (gpointer block) { free (block); }
