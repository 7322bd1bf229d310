#include "config.h"

#include "ps-recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ps-probe.h"
#include "ps-process-watch.h"
#include "ps-record-output.h"
#include "ps-transcript.h"

/* An unfinished file under this size holds only what perf writes before the first sample. */
#define MIN_SALVAGE_SIZE (64 * 1024)
/* More than a terminal holds, and little enough not to keep the main loop waiting. */
#define MAX_READ (256 * 1024)
#define START_POLL_MS 10

struct _PsRecorder
{
  GObject parent_instance;

  PsRecordPlan *plan;
  PsRecorderFlags flags;
  PsRecorderState state;
  PsRecordProblem *problem;
  PsProbe *probe;
  PsTranscript *transcript;
  guint run, n_recordings;

  /* Of the latest run. */
  GSubprocess *perf;
  int terminal; /* our side of it, or -1 */
  guint terminal_watch;
  GTimer *timer;
  guint time_limit; /* a source */
  gboolean interrupted;
  PsRecordOutput output;
  PsProcessWatch *watch;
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

/* Also that of its process group, unless it is in the foreground; zero once it has ended. */
static int
get_perf_pid (PsRecorder *self)
{
  const char *id = self->perf != NULL ? g_subprocess_get_identifier (self->perf) : NULL;

  return id != NULL ? (int) g_ascii_strtoll (id, NULL, 10) : 0;
}

/* The plan's words for this run. */
static PsRecordLine *
make_line (PsRecorder *self)
{
  PsRecordLine *line = ps_record_line_parse ((const char *const *) self->plan->argv);
  g_autoptr (GPtrArray) outputs = ps_record_line_list (line, "output");
  g_autoptr (GPtrArray) events = ps_record_line_list (line, "event");
  char **output = outputs->pdata[0];
  const char *path = self->plan->outputs[self->run];
  gboolean is_absolute = g_path_is_absolute (*output);

  g_free (*output);
  *output = is_absolute ? g_strdup (path) : g_path_get_basename (path);

  for (guint i = 0; self->probe != NULL && i < events->len; i++)
    {
      char **event = events->pdata[i];

      if (g_str_has_prefix (*event, PS_PROBE_GROUP ":"))
        {
          g_autofree char *planned = *event;

          *event = g_strconcat (ps_probe_get_group (self->probe), strchr (planned, ':'), NULL);
        }
    }
  return line;
}

/* In the foreground, what perf said went past us. If it never began, it says the same again. */
static char *
repeat_refusal (PsRecorder *self)
{
  g_autoptr (PsRecordLine) line = make_line (self);
  g_autofree char *said = NULL;
  g_auto (GStrv) argv = NULL;

  if (self->interrupted || ps_recorder_get_size (self) > 0)
    return g_strdup ("");

  ps_record_line_set (line, "output", "/dev/null");
  ps_record_line_remove (line, "quiet");
  g_ptr_array_set_size (line->program, 0);
  g_ptr_array_add (line->program, g_strdup ("true"));
  argv = ps_record_line_to_argv (line);
  g_spawn_sync (self->plan->folder, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                NULL, NULL, NULL, &said, NULL, NULL);
  return g_utf8_make_valid (said != NULL ? said : "", -1);
}

/* Returns whether the run's file is worth keeping. */
static gboolean
judge (PsRecorder *self)
{
  g_autofree char *output = ps_recorder_dup_output (self);
  gboolean keep = FALSE;

  if (ps_record_output_is_finished (&self->output))
    {
      self->problem = ps_record_problem_for_success (output, ps_recorder_get_status (self));
      return TRUE;
    }

  if (self->flags & PS_RECORDER_FOREGROUND)
    {
      g_free (output);
      output = repeat_refusal (self);
    }

  /* A part of a recording is worth keeping, but not in place of a whole one. */
  self->problem = ps_record_problem_for_failure (self->plan, output);
  if (self->problem->kind == PS_RECORD_PROBLEM_OUTPUT ||
      self->problem->kind == PS_RECORD_PROBLEM_OTHER)
    keep = self->output.replaced == NULL && ps_recorder_get_size (self) >= MIN_SALVAGE_SIZE;

  if (self->interrupted && !keep && self->problem->kind == PS_RECORD_PROBLEM_OTHER)
    {
      ps_record_problem_free (self->problem);
      self->problem = ps_record_problem_new (PS_RECORD_PROBLEM_OTHER, _ ("Nothing Was Recorded"),
                                             NULL, _ ("perf was stopped before it had begun."));
    }
  return keep;
}

static void
save_notes (PsRecorder *self, const PsCommandNotes *notes)
{
  g_autoptr (GError) error = NULL;

  if (!ps_command_notes_write (notes, self->output.path, &error) && self->problem == NULL)
    self->problem = ps_record_problem_new (PS_RECORD_PROBLEM_OUTPUT, _ ("Command Lines Not Saved"),
                                           NULL, "%s", error->message);
}

static void
finish (PsRecorder *self)
{
  g_timer_stop (self->timer);
  g_clear_pointer (&self->probe, ps_probe_free);
  set_state (self, PS_RECORDER_DONE);
}

static void start_run (PsRecorder *self);

static void
on_perf_ended (GObject *perf, GAsyncResult *result, gpointer data)
{
  g_autoptr (PsRecorder) self = data;
  g_autoptr (PsCommandNotes) notes = ps_process_watch_finish (g_steal_pointer (&self->watch));
  gboolean keep;

  g_subprocess_wait_finish (self->perf, result, NULL);
  g_clear_handle_id (&self->time_limit, g_source_remove);

  /* Whatever the program left running may keep the terminal open for good. */
  if (self->terminal >= 0)
    read_terminal (self);
  close_terminal (self);

  keep = judge (self);
  ps_record_output_settle (&self->output, keep);
  if (keep)
    {
      self->n_recordings++;
      save_notes (self, notes);
    }

  if (self->problem != NULL || self->state != PS_RECORDER_RUNNING ||
      self->plan->outputs[self->run + 1] == NULL)
    finish (self);
  else
    {
      self->run++;
      start_run (self);
    }
}

/* In the foreground our own group is not ours to signal. perf then ends the program itself. */
static void
interrupt (PsRecorder *self)
{
  int pid = get_perf_pid (self);

  if (pid > 0 && !self->interrupted)
    kill (self->flags & PS_RECORDER_FOREGROUND ? pid : -pid, SIGINT);
  self->interrupted = TRUE;
}

static gboolean
on_time_up (gpointer data)
{
  PsRecorder *self = data;

  self->time_limit = 0;
  interrupt (self);
  return G_SOURCE_REMOVE;
}

/* perf can take a second to get ready, and then writes the header. */
static gboolean
await_start (gpointer data)
{
  PsRecorder *self = data;

  if (ps_recorder_get_size (self) == 0)
    return G_SOURCE_CONTINUE;

  self->time_limit = g_timeout_add ((guint) (self->plan->time_limit * 1000), on_time_up, self);
  return G_SOURCE_REMOVE;
}

/* Should Perfscope die, perf still ends its file. */
static void
set_up_child (gpointer data)
{
  signal (SIGINT, SIG_DFL);
  prctl (PR_SET_PDEATHSIG, SIGINT);
}

/* A group of its own, for Stop to signal. */
static void
set_up_background_child (gpointer data)
{
  setsid ();
  set_up_child (NULL);
}

/* GLib gives a child the default for SIGHUP, which would undo nohup. */
static void
set_up_foreground_child (gpointer hangup)
{
  if (((struct sigaction *) hangup)->sa_handler == SIG_IGN)
    signal (SIGHUP, SIG_IGN);
  set_up_child (NULL);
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
  gboolean foreground = self->flags & PS_RECORDER_FOREGROUND;
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      foreground ? G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS
                 : G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autoptr (PsRecordLine) line = make_line (self);
  g_auto (GStrv) argv = ps_record_line_to_argv (line);
  struct sigaction hangup;

  if (foreground)
    {
      sigaction (SIGHUP, NULL, &hangup);
      g_subprocess_launcher_set_child_setup (launcher, set_up_foreground_child, &hangup, NULL);
    }
  else
    {
      int fd = open_terminal (self);

      if (fd < 0)
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Cannot open a terminal: %s."),
                       g_strerror (errno));
          return FALSE;
        }

      g_subprocess_launcher_take_stdout_fd (launcher, fd);
      g_subprocess_launcher_setenv (launcher, "TERM", "dumb", TRUE);
      g_subprocess_launcher_set_child_setup (launcher, set_up_background_child, NULL, NULL);
    }

  g_subprocess_launcher_set_cwd (launcher, self->plan->folder);
  g_subprocess_launcher_setenv (launcher, "PWD", self->plan->folder, TRUE);
  self->perf = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
  return self->perf != NULL;
}

static void
start_run (PsRecorder *self)
{
  g_autoptr (GError) error = NULL;

  g_clear_object (&self->perf);
  self->interrupted = FALSE;
  g_timer_start (self->timer);

  self->problem = ps_record_output_claim (&self->output, self->plan->outputs[self->run],
                                          self->flags & PS_RECORDER_REPLACE);
  if (self->problem == NULL && !spawn (self, &error))
    {
      self->problem = ps_record_problem_new (PS_RECORD_PROBLEM_OTHER, _ ("Recording Failed"), NULL,
                                             "%s", error->message);
      ps_record_output_settle (&self->output, FALSE);
    }
  if (self->problem != NULL)
    {
      finish (self);
      return;
    }

  self->watch = ps_process_watch_start (self->plan, get_perf_pid (self));
  if (self->plan->time_limit > 0)
    self->time_limit = g_timeout_add (START_POLL_MS, await_start, self);
  /* Below drawing, so that a flood of output cannot freeze the window. */
  if (self->terminal >= 0)
    self->terminal_watch = g_unix_fd_add_full (G_PRIORITY_DEFAULT_IDLE, self->terminal,
                                               G_IO_IN | G_IO_HUP, on_terminal_ready, self, NULL);
  g_subprocess_wait_async (self->perf, NULL, on_perf_ended, g_object_ref (self));
}

static char *
find_binary (const PsRecordPlan *plan)
{
  if (plan->pids->len > 0)
    return g_strdup_printf ("/proc/%d/exe", g_array_index (plan->pids, int, 0));
  if (plan->program == NULL)
    return NULL;
  return strchr (plan->program, '/') != NULL ? g_canonicalize_filename (plan->program, plan->folder)
                                             : g_find_program_in_path (plan->program);
}

static PsRecordProblem *
prepare (PsRecorder *self)
{
  const PsRecordPlan *plan = self->plan;
  PsRecordProblem *problem = ps_record_problem_for_plan (plan);
  g_autoptr (GError) error = NULL;
  g_autofree char *binary = NULL;

  if (problem != NULL)
    return problem;
  if (!(self->flags & PS_RECORDER_REPLACE) && ps_record_plan_find_existing (plan) != NULL)
    return ps_record_output_explain (ps_record_plan_find_existing (plan), EEXIST);
  if (plan->function == NULL)
    return NULL;

  binary = find_binary (plan);
  self->probe = ps_probe_new (plan->function, binary, plan->folder, &error);
  return self->probe != NULL
             ? NULL
             : ps_record_problem_new (PS_RECORD_PROBLEM_TARGET, _ ("Function Cannot Be Timed"),
                                      NULL, "%s", error->message);
}

PsRecorder *
ps_recorder_start (PsRecordPlan *plan, PsRecorderFlags flags)
{
  PsRecorder *self = g_object_new (PS_TYPE_RECORDER, NULL);

  self->plan = plan;
  self->flags = flags;
  self->problem = prepare (self);
  if (self->problem == NULL)
    start_run (self);
  else
    finish (self);
  return self;
}

void
ps_recorder_stop (PsRecorder *self)
{
  if (self->state != PS_RECORDER_RUNNING)
    return;

  interrupt (self);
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

  return stat (self->plan->outputs[self->run], &status) == 0 ? status.st_size : 0;
}

char *
ps_recorder_dup_output (PsRecorder *self)
{
  return ps_transcript_dup_text (self->transcript);
}

gboolean
ps_recorder_has_recording (PsRecorder *self)
{
  return self->n_recordings > 0;
}

guint
ps_recorder_get_run (PsRecorder *self)
{
  return self->run;
}

guint
ps_recorder_count_recordings (PsRecorder *self)
{
  return self->n_recordings;
}

int
ps_recorder_get_status (PsRecorder *self)
{
  return self->perf == NULL || self->interrupted ? 0 : g_subprocess_get_status (self->perf);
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
