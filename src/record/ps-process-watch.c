#include "ps-process-watch.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "ps-shell.h"
#include "ps-text.h"

/* Between two looks, in microseconds. The pause grows while no process is being started. A
 * system-wide recording has this thread's own switches, so there it is longer. */
#define SHORT_PAUSE 2000
#define LONG_PAUSE 10000
#define SYSTEM_WIDE_FACTOR 3
#define MAX_COMMAND_SIZE (32 * 1024)
/* With more new ids than this, listing /proc is cheaper than trying each. */
#define MAX_NEW_IDS 2000

typedef struct
{
  int pid;
  guint64 start_time; /* tells it from a later process with its id */
  gint64 found, due;  /* when it was first looked at, and is to be next */
  char *name, *command;
} Process;

typedef struct
{
  char name[64];
  int parent;
  guint64 start_time;
} Status;

struct _PsProcessWatch
{
  GThread *thread;
  GAsyncQueue *stop;
  gboolean system_wide;
  GArray *roots; /* of int */

  GHashTable *processes; /* by id */
  PsCommandNotes *notes;
  guint64 pause;
  int last_id, retry_from;
  char buffer[MAX_COMMAND_SIZE + 1];
};

static void
process_free (gpointer data)
{
  Process *process = data;

  g_free (process->name);
  g_free (process->command);
  g_free (process);
}

/* Into the buffer, with a zero after it. A @pid of zero is for /proc itself. */
static gsize
read_proc (PsProcessWatch *self, int pid, const char *name)
{
  char path[64];
  gssize size = 0;
  int fd;

  if (pid > 0)
    g_snprintf (path, sizeof path, "/proc/%d/%s", pid, name);
  else
    g_snprintf (path, sizeof path, "/proc/%s", name);

  fd = open (path, O_RDONLY | O_CLOEXEC);
  if (fd >= 0)
    {
      size = read (fd, self->buffer, MAX_COMMAND_SIZE);
      size = MAX (size, 0);
      close (fd);
    }
  self->buffer[size] = '\0';
  return size;
}

/* FALSE when @pid has gone, or is a further thread of a process. */
static gboolean
read_status (PsProcessWatch *self, int pid, Status *status)
{
  /* Counted from the field after the name. */
  enum
  {
    PARENT = 1,
    START_TIME = 19,
    EXIT_SIGNAL = 35,
  };
  char *before = read_proc (self, pid, "stat") > 0 ? strchr (self->buffer, '(') : NULL;
  char *at = before != NULL ? strrchr (before, ')') : NULL;

  if (at == NULL)
    return FALSE;

  *at = '\0';
  g_strlcpy (status->name, before + 1, sizeof status->name);
  for (int field = 0; (at = strchr (at + 1, ' ')) != NULL; field++)
    if (field == PARENT)
      status->parent = (int) g_ascii_strtoll (at, NULL, 10);
    else if (field == START_TIME)
      status->start_time = g_ascii_strtoull (at, NULL, 10);
    else if (field == EXIT_SIGNAL)
      return at[1] != '-';
  return FALSE;
}

/* NULL in the middle of an exec, and after the exit. */
static char *
read_command (PsProcessWatch *self, int pid)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new ();
  gsize size = read_proc (self, pid, "cmdline");
  gboolean is_cut = size == MAX_COMMAND_SIZE;

  /* A program that sets its title fills the rest with zeros. */
  while (size > 0 && self->buffer[size - 1] == '\0')
    size--;
  if (size == 0)
    return NULL;

  for (char *word = self->buffer; word < self->buffer + size; word += strlen (word) + 1)
    g_ptr_array_add (words, word);
  if (is_cut)
    g_ptr_array_add (words, (char *) "…");
  g_ptr_array_add (words, NULL);
  return ps_shell_join ((const char *const *) words->pdata);
}

static void
note (PsProcessWatch *self, const Process *process)
{
  g_autofree char *name = process->name != NULL ? ps_text_sanitize (process->name, -1) : NULL;

  if (name != NULL)
    ps_command_notes_add (self->notes, process->pid, name, process->command);
}

/* FALSE when it has gone. */
static gboolean
look_at (PsProcessWatch *self, Process *process, gint64 now)
{
  g_autofree char *command = NULL;
  Status before, after;

  if (!read_status (self, process->pid, &before) || before.start_time != process->start_time)
    return FALSE;

  /* perf holds the program back under this name, until it is ready. */
  if (g_str_equal (before.name, "perf-exec"))
    {
      process->found = now;
      self->pause = SHORT_PAUSE;
    }

  /* An exec comes soon after the fork, if at all. One between these reads would give the new name
   * the old command. */
  process->due = now + (now - process->found) / 2;
  command = read_command (self, process->pid);
  if (command == NULL || !read_status (self, process->pid, &after) ||
      !g_str_equal (before.name, after.name))
    return TRUE;

  if (g_strcmp0 (process->name, after.name) != 0)
    note (self, process);
  g_free (process->name);
  g_free (process->command);
  process->name = g_strdup (after.name);
  process->command = g_steal_pointer (&command);
  return TRUE;
}

static gboolean
is_recorded (PsProcessWatch *self, int pid, const Status *status)
{
  for (guint i = 0; i < self->roots->len; i++)
    if (g_array_index (self->roots, int, i) == pid)
      return TRUE;
  return self->system_wide ||
         g_hash_table_contains (self->processes, GINT_TO_POINTER (status->parent));
}

static gboolean
consider (PsProcessWatch *self, int pid, gint64 now)
{
  Process *process = g_hash_table_lookup (self->processes, GINT_TO_POINTER (pid));
  Status status;

  if (!read_status (self, pid, &status) ||
      (process != NULL && process->start_time == status.start_time))
    return FALSE;

  if (process != NULL)
    {
      note (self, process);
      g_hash_table_remove (self->processes, GINT_TO_POINTER (pid));
    }
  if (!is_recorded (self, pid, &status))
    return FALSE;

  process = g_memdup2 (&(Process){ pid, status.start_time, now, now }, sizeof *process);
  g_hash_table_insert (self->processes, GINT_TO_POINTER (pid), process);
  return TRUE;
}

static gboolean
consider_all (PsProcessWatch *self, gint64 now)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc", 0, NULL);
  gboolean found = FALSE;
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    if (g_ascii_isdigit (*name))
      found |= consider (self, (int) g_ascii_strtoll (name, NULL, 10), now);
  return found;
}

/* The last field of /proc/loadavg is the id that was last given out, and ids rise until they wrap.
 */
static gboolean
find_new (PsProcessWatch *self, gint64 now)
{
  const char *field = read_proc (self, 0, "loadavg") > 0 ? strrchr (self->buffer, ' ') : NULL;
  int newest = field != NULL ? (int) g_ascii_strtoll (field, NULL, 10) : 0;
  int last = self->last_id;
  gboolean found = FALSE;

  self->last_id = newest;
  if (last == 0 || newest < last || newest - last > MAX_NEW_IDS)
    {
      self->retry_from = newest;
      return consider_all (self, now);
    }

  /* An id is given out before its process can be seen, so those of the last look are tried again.
   */
  for (int pid = self->retry_from + 1; pid <= newest; pid++)
    found |= consider (self, pid, now);
  self->retry_from = last;
  return found;
}

static void
look_again (PsProcessWatch *self, gint64 now, gboolean is_last)
{
  GHashTableIter iter;
  Process *process;

  g_hash_table_iter_init (&iter, self->processes);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &process))
    if (is_last || (process->due <= now && !look_at (self, process, now)))
      {
        note (self, process);
        g_hash_table_iter_remove (&iter);
      }
}

static gpointer
watch (gpointer data)
{
  PsProcessWatch *self = data;
  guint64 factor = self->system_wide ? SYSTEM_WIDE_FACTOR : 1;

  do
    {
      gint64 now = g_get_monotonic_time ();

      self->pause =
          find_new (self, now) ? SHORT_PAUSE : MIN (self->pause + self->pause / 64, LONG_PAUSE);
      look_again (self, now, FALSE);
    }
  while (g_async_queue_timeout_pop (self->stop, self->pause * factor) == NULL);

  look_again (self, 0, TRUE);
  return NULL;
}

PsProcessWatch *
ps_process_watch_start (const PsRecordPlan *plan, int perf_pid)
{
  PsProcessWatch *self = g_new0 (PsProcessWatch, 1);

  self->pause = SHORT_PAUSE;
  self->stop = g_async_queue_new ();
  self->system_wide = plan->system_wide;
  self->roots = g_array_copy (plan->pids);
  g_array_append_val (self->roots, perf_pid);
  self->processes = g_hash_table_new_full (NULL, NULL, NULL, process_free);
  self->notes = ps_command_notes_new ();
  self->thread = g_thread_new ("process-watch", watch, self);
  return self;
}

PsCommandNotes *
ps_process_watch_finish (PsProcessWatch *self)
{
  PsCommandNotes *notes = self->notes;

  g_async_queue_push (self->stop, self);
  g_thread_join (self->thread);
  g_async_queue_unref (self->stop);
  g_array_unref (self->roots);
  g_hash_table_unref (self->processes);
  g_free (self);
  return notes;
}
