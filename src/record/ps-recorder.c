#include "config.h"

#include "ps-recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ps-text.h"
#include "ps-transcript.h"

/* Where a perf.data header has the size of the data, which perf fills in last. */
#define DATA_SIZE_OFFSET 48
/* An unfinished file under this size holds only what perf writes before the first sample. */
#define MIN_SALVAGE_SIZE (64 * 1024)
/* More than a terminal holds, and little enough not to keep the main loop waiting. */
#define MAX_READ (256 * 1024)

struct _PsRecorder
{
  GObject parent_instance;

  PsRecordPlan *plan;
  PsRecorderState state;
  PsRecordProblem *problem;
  gboolean has_recording;

  GSubprocess *perf;
  int terminal; /* our side of it, or -1 */
  guint terminal_watch;
  PsTranscript *transcript;
  GTimer *timer;
  char *replaced; /* where the file that was at the output is for now, or NULL */
};

enum
{
  STATE_CHANGED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PsRecorder, ps_recorder, G_TYPE_OBJECT)

static void
set_state (PsRecorder *self, PsRecorderState state)
{
  self->state = state;
  g_signal_emit (self, signals[STATE_CHANGED], 0);
}

/* perf would rename an existing file to NAME.old, over whatever recording has that name. */
static gboolean
move_aside (PsRecorder *self)
{
  g_autofree char *path = g_strconcat (self->plan->output, ".replaced-XXXXXX", NULL);
  struct stat status;
  int fd, code;

  if (stat (self->plan->output, &status) != 0 || !S_ISREG (status.st_mode))
    return TRUE;

  fd = g_mkstemp (path);
  if (fd < 0)
    return FALSE;
  close (fd);

  if (rename (self->plan->output, path) == 0)
    {
      self->replaced = g_steal_pointer (&path);
      return TRUE;
    }

  code = errno;
  unlink (path);
  errno = code;
  return FALSE;
}

/* perf writes into an empty file without renaming it. */
static PsRecordProblem *
claim_output (PsRecorder *self, gboolean replace)
{
  g_autofree char *name = ps_text_sanitize (self->plan->output, -1);
  int fd = -1, code;

  if (!replace || move_aside (self))
    fd = open (self->plan->output, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd >= 0)
    {
      close (fd);
      return NULL;
    }

  code = errno;
  if (self->replaced != NULL)
    rename (self->replaced, self->plan->output);
  return ps_record_problem_new (PS_RECORD_PROBLEM_OUTPUT, _ ("Recording Cannot Be Saved"), NULL,
                                _ ("Cannot create “%s”: %s. Choose another name or folder."), name,
                                g_strerror (code));
}

static void
settle_output (PsRecorder *self)
{
  if (self->replaced == NULL)
    {
      if (!self->has_recording)
        unlink (self->plan->output);
    }
  else if (self->has_recording)
    unlink (self->replaced);
  else
    rename (self->replaced, self->plan->output);
}

static gboolean
is_finished (const char *path)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  guint64 data_size = 0;
  gboolean has_header;

  if (fd < 0)
    return FALSE;

  has_header = pread (fd, &data_size, sizeof data_size, DATA_SIZE_OFFSET) == sizeof data_size;
  close (fd);
  return has_header && data_size != 0;
}

/* FALSE when nobody is left to write. */
static gboolean
read_terminal (PsRecorder *self)
{
  char buffer[4096];
  gssize size = 0;

  for (gsize total = 0; total < MAX_READ; total += size)
    {
      size = read (self->terminal, buffer, sizeof buffer);
      if (size <= 0)
        return size < 0 && (errno == EAGAIN || errno == EINTR);
      ps_transcript_append (self->transcript, buffer, size);
    }

  return TRUE;
}

static gboolean
on_terminal_ready (int fd, GIOCondition condition, gpointer data)
{
  PsRecorder *self = data;

  if (!read_terminal (self))
    self->terminal_watch = 0;
  return self->terminal_watch != 0;
}

static void
close_terminal (PsRecorder *self)
{
  g_clear_handle_id (&self->terminal_watch, g_source_remove);
  if (self->terminal >= 0)
    close (self->terminal);
  self->terminal = -1;
}

static void
judge (PsRecorder *self)
{
  g_autofree char *output = ps_recorder_dup_output (self);
  gboolean stopped = self->state == PS_RECORDER_STOPPING;

  self->has_recording = is_finished (self->plan->output);
  if (self->has_recording)
    {
      self->problem = ps_record_problem_for_success (
          output, stopped ? 0 : g_subprocess_get_status (self->perf));
      return;
    }

  /* A part of a recording is worth keeping, but not in place of a whole one. */
  self->problem = ps_record_problem_for_failure (self->plan, output);
  if (self->problem->kind == PS_RECORD_PROBLEM_OUTPUT ||
      self->problem->kind == PS_RECORD_PROBLEM_OTHER)
    self->has_recording = self->replaced == NULL && ps_recorder_get_size (self) >= MIN_SALVAGE_SIZE;

  if (stopped && !self->has_recording && self->problem->kind == PS_RECORD_PROBLEM_OTHER)
    {
      ps_record_problem_free (self->problem);
      self->problem = ps_record_problem_new (PS_RECORD_PROBLEM_OTHER, _ ("Nothing Was Recorded"),
                                             NULL, _ ("perf was stopped before it had begun."));
    }
}

static void
on_perf_ended (GObject *perf, GAsyncResult *result, gpointer data)
{
  g_autoptr (PsRecorder) self = data;

  g_subprocess_wait_finish (self->perf, result, NULL);
  g_timer_stop (self->timer);

  /* Whatever the program left running may keep the terminal open for good. */
  read_terminal (self);
  close_terminal (self);

  judge (self);
  settle_output (self);
  set_state (self, PS_RECORDER_DONE);
}

static void
set_up_child (gpointer data)
{
  /* A group of its own, for Stop to signal. Should Perfscope die, perf still ends its file. */
  setsid ();
  signal (SIGINT, SIG_DFL);
  prctl (PR_SET_PDEATHSIG, SIGINT);
}

/* Into a pipe, most programs would hold their output back until they end. Returns their side. */
static int
open_terminal (PsRecorder *self)
{
  struct winsize size = { .ws_row = 24, .ws_col = 80 };
  char name[64];

  self->terminal = open ("/dev/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
  if (self->terminal < 0 || unlockpt (self->terminal) != 0 ||
      ptsname_r (self->terminal, name, sizeof name) != 0)
    return -1;

  ioctl (self->terminal, TIOCSWINSZ, &size);
  return open (name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
}

static gboolean
spawn (PsRecorder *self, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_MERGE);
  int fd = open_terminal (self);

  if (fd < 0)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Cannot open a terminal: %s."),
                   g_strerror (errno));
      return FALSE;
    }

  g_subprocess_launcher_take_stdout_fd (launcher, fd);
  g_subprocess_launcher_set_cwd (launcher, self->plan->folder);
  g_subprocess_launcher_setenv (launcher, "PWD", self->plan->folder, TRUE);
  g_subprocess_launcher_setenv (launcher, "TERM", "dumb", TRUE);
  g_subprocess_launcher_set_child_setup (launcher, set_up_child, NULL, NULL);
  self->perf =
      g_subprocess_launcher_spawnv (launcher, (const char *const *) self->plan->argv, error);
  return self->perf != NULL;
}

PsRecorder *
ps_recorder_start (PsRecordPlan *plan, gboolean replace)
{
  PsRecorder *self = g_object_new (PS_TYPE_RECORDER, NULL);
  g_autoptr (GError) error = NULL;

  self->plan = plan;
  self->problem = ps_record_problem_for_plan (plan);
  if (self->problem == NULL)
    self->problem = claim_output (self, replace);

  if (self->problem == NULL && !spawn (self, &error))
    {
      self->problem = ps_record_problem_new (PS_RECORD_PROBLEM_OTHER, _ ("Recording Failed"), NULL,
                                             "%s", error->message);
      settle_output (self);
    }

  if (self->problem != NULL)
    {
      g_timer_stop (self->timer);
      self->state = PS_RECORDER_DONE;
      return self;
    }

  /* Below drawing, so that a flood of output cannot freeze the window. */
  self->terminal_watch = g_unix_fd_add_full (G_PRIORITY_DEFAULT_IDLE, self->terminal,
                                             G_IO_IN | G_IO_HUP, on_terminal_ready, self, NULL);
  g_subprocess_wait_async (self->perf, NULL, on_perf_ended, g_object_ref (self));
  return self;
}

/* Also that of its process group; zero once it has ended. */
static int
get_perf_pid (PsRecorder *self)
{
  const char *id = self->perf != NULL ? g_subprocess_get_identifier (self->perf) : NULL;

  return id != NULL ? (int) g_ascii_strtoll (id, NULL, 10) : 0;
}

void
ps_recorder_stop (PsRecorder *self)
{
  int pid = get_perf_pid (self);

  if (self->state != PS_RECORDER_RUNNING)
    return;

  if (pid > 0)
    kill (-pid, SIGINT);
  set_state (self, PS_RECORDER_STOPPING);
}

void
ps_recorder_kill_program (PsRecorder *self)
{
  g_autoptr (GPtrArray) processes = ps_process_list ();
  int pid = get_perf_pid (self);

  ps_recorder_stop (self);
  for (guint i = 0; pid > 0 && i < processes->len; i++)
    {
      const PsProcess *process = processes->pdata[i];

      if (process->pid != pid && (process->group == pid || process->parent == pid))
        kill (process->pid, SIGKILL);
    }
}

PsRecorderState
ps_recorder_get_state (PsRecorder *self)
{
  return self->state;
}

const PsRecordPlan *
ps_recorder_get_plan (PsRecorder *self)
{
  return self->plan;
}

double
ps_recorder_get_elapsed (PsRecorder *self)
{
  return g_timer_elapsed (self->timer, NULL);
}

guint64
ps_recorder_get_size (PsRecorder *self)
{
  struct stat status;

  return stat (self->plan->output, &status) == 0 ? status.st_size : 0;
}

char *
ps_recorder_dup_output (PsRecorder *self)
{
  return ps_transcript_dup_text (self->transcript);
}

gboolean
ps_recorder_has_recording (PsRecorder *self)
{
  return self->has_recording;
}

const PsRecordProblem *
ps_recorder_get_problem (PsRecorder *self)
{
  return self->problem;
}

static void
ps_recorder_finalize (GObject *object)
{
  PsRecorder *self = PS_RECORDER (object);

  close_terminal (self);
  g_clear_object (&self->perf);
  g_clear_pointer (&self->plan, ps_record_plan_free);
  g_clear_pointer (&self->problem, ps_record_problem_free);
  ps_transcript_free (self->transcript);
  g_timer_destroy (self->timer);
  g_free (self->replaced);

  G_OBJECT_CLASS (ps_recorder_parent_class)->finalize (object);
}

static void
ps_recorder_class_init (PsRecorderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_recorder_finalize;

  signals[STATE_CHANGED] = g_signal_new ("state-changed", PS_TYPE_RECORDER, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_recorder_init (PsRecorder *self)
{
  self->terminal = -1;
  self->transcript = ps_transcript_new ();
  self->timer = g_timer_new ();
}
