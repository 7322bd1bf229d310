#include "config.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ps-choice.h"
#include "ps-cli.h"
#include "ps-hand-over.h"
#include "ps-recorder.h"
#include "ps-shell.h"

#define MAX_FREQUENCY 100000
/* One Ctrl+C or timeout(1) can arrive as two signals. */
#define SAME_SIGNAL_TIME G_USEC_PER_SEC
#define SIGNAL_STATUS_BASE 128

static char *output, *pids, *function, *extra, *stacks, *duration;
static char **events;
static int frequency = 999, runs = 1;
static gboolean waits, all_cpus, frame_pointers, force, dry_run;

static const GOptionEntry entries[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
    N_ ("The file to write; by default the first free one of perf.data, perf-2.data, …"),
    N_ ("FILE") },
  { "force", 'f', 0, G_OPTION_ARG_NONE, &force, N_ ("Replace that file if it exists") },
  { "waits", 'w', 0, G_OPTION_ARG_NONE, &waits,
    N_ ("Also record waits, wake-ups and locks, as far as this user may") },
  { "time-calls", 0, 0, G_OPTION_ARG_STRING, &function,
    N_ ("Time each call of a function, as a span; needs root"), N_ ("FUNCTION[@BINARY]") },
  { "pid", 'p', 0, G_OPTION_ARG_STRING, &pids, N_ ("Record running processes"), N_ ("PID,…") },
  { "all-cpus", 'a', 0, G_OPTION_ARG_NONE, &all_cpus, N_ ("Record the whole system") },
  { "duration", 0, 0, G_OPTION_ARG_STRING, &duration, N_ ("Stop after this time"), N_ ("SECONDS") },
  { "runs", 0, 0, G_OPTION_ARG_INT, &runs, N_ ("Record this many times, each into its own file"),
    "N" },
  { "event", 'e', 0, G_OPTION_ARG_STRING_ARRAY, &events,
    N_ ("Events to sample, as perf spells them (repeatable)"), N_ ("LIST") },
  { "freq", 'F', 0, G_OPTION_ARG_INT, &frequency, N_ ("Samples per second (999)"), "N" },
  { "call-graph", 0, 0, G_OPTION_ARG_STRING, &stacks, N_ ("How call stacks are recorded (dwarf)"),
    PS_STACK_METHODS },
  { "frame-pointers", 'g', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &frame_pointers },
  { "perf-options", 0, 0, G_OPTION_ARG_FILENAME, &extra,
    N_ ("Further options for perf record, quoted as one word"), N_ ("OPTIONS") },
  { "dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run, N_ ("Print perf’s command, and do not run it") },
  { NULL },
};

static PsRecordPlan *
make_plan (const PsCli *cli, GError **error)
{
  g_autofree char *suggested = output == NULL ? ps_record_suggest_output (NULL) : NULL;
  g_autofree char *list = events != NULL ? g_strjoinv (",", events) : NULL;
  guint method = frame_pointers ? PS_STACKS_FRAME_POINTERS : PS_STACKS_DWARF;
  PsRecordHost host = ps_record_host_probe ();
  char *end = NULL;
  double seconds = duration != NULL ? g_ascii_strtod (duration, &end) : 0;
  const char *fault = NULL;

  if (!ps_parse_choice ("--call-graph", stacks, PS_STACK_METHODS, 0, &method, error))
    return NULL;

  if (duration != NULL && (*end != '\0' || !(seconds > 0)))
    fault = _ ("A duration is a number of seconds, up to a million");
  else if (frequency < 1 || frequency > MAX_FREQUENCY)
    fault = _ ("--freq takes a number from 1 to 100000");
  else if (runs < 1)
    fault = _ ("--runs takes a number from 1 to 100");
  else if (g_strcmp0 (output, "-") == 0)
    fault = _ ("Enter a file name for the recording");
  else if (pids != NULL && (all_cpus || cli->arguments[0] != NULL))
    fault = _ ("--pid goes with neither a command nor --all-cpus. To set a time, use --duration");
  else if (pids == NULL && !all_cpus && cli->arguments[0] == NULL)
    fault = _ ("Give a command after “--”, or --pid, or --all-cpus");
  if (fault != NULL)
    {
      ps_cli_refuse (error, fault);
      return NULL;
    }

  return ps_record_plan_new (&(PsRecordOptions){ .target = pids != NULL ? PS_TARGET_PROCESSES
                                                           : all_cpus   ? PS_TARGET_SYSTEM
                                                                        : PS_TARGET_COMMAND,
                                                 .words = (const char *const *) cli->arguments,
                                                 .pids = pids,
                                                 .output = output != NULL ? output : suggested,
                                                 .events = list,
                                                 .function = function,
                                                 .extra = extra,
                                                 .frequency = frequency,
                                                 .runs = runs,
                                                 .duration = seconds,
                                                 .stacks = method,
                                                 .waits = waits },
                             &host, error);
}

typedef struct
{
  PsRecorder *recorder;
  int first_signal;
  gint64 first_time;
} Session;

typedef struct
{
  int number;
  Session *session;
  guint source;
} Handler;

static gboolean
on_signal (gpointer data)
{
  const Handler *handler = data;
  Session *session = handler->session;

  if (session->first_signal == 0)
    {
      session->first_signal = handler->number;
      session->first_time = g_get_monotonic_time ();
      ps_recorder_stop (session->recorder);
    }
  else if (g_get_monotonic_time () - session->first_time > SAME_SIGNAL_TIME)
    ps_recorder_kill_program (session->recorder);
  return G_SOURCE_CONTINUE;
}

static void
record (Session *session, PsRecordPlan *plan)
{
  Handler handlers[] = { { SIGINT, session }, { SIGTERM, session }, { SIGHUP, session } };
  struct sigaction hangup;
  guint n_handlers;

  /* As after nohup. */
  sigaction (SIGHUP, NULL, &hangup);
  n_handlers = G_N_ELEMENTS (handlers) - (hangup.sa_handler == SIG_IGN);

  /* Ctrl+C reaches perf too, and must be known before perf's end is. */
  for (Handler *handler = handlers; handler < handlers + n_handlers; handler++)
    handler->source =
        g_unix_signal_add_full (G_PRIORITY_HIGH, handler->number, on_signal, handler, NULL);

  session->recorder =
      ps_recorder_start (plan, PS_RECORDER_FOREGROUND | (force ? PS_RECORDER_REPLACE : 0));
  while (ps_recorder_get_state (session->recorder) != PS_RECORDER_DONE)
    g_main_context_iteration (NULL, TRUE);

  for (guint i = 0; i < n_handlers; i++)
    g_source_remove (handlers[i].source);
}

/* The first @n of @paths for a shell in @folder, each with @suffix. */
static char *
spell_files (char *const *paths, guint n, const char *folder)
{
  GString *words = g_string_new (NULL);

  for (guint i = 0; i < n; i++)
    {
      g_autofree char *parent = g_path_get_dirname (paths[i]);
      const char *name = strrchr (paths[i], '/') + 1;
      g_autofree char *word =
          ps_shell_quote (g_str_equal (parent, folder) && *name != '-' ? name : paths[i]);

      g_string_append_printf (words, "%s%s", i > 0 ? " " : "", word);
    }
  return g_string_free (words, FALSE);
}

static void
wrap_up (const PsRecordPlan *plan, guint n_recordings)
{
  g_auto (GStrv) earlier = ps_record_find_earlier (plan->outputs[0]);
  g_autofree char *before = spell_files (earlier, g_strv_length (earlier), plan->folder);
  g_autofree char *files = spell_files (plan->outputs, n_recordings, plan->folder);
  g_autofree char *first = spell_files (plan->outputs, 1, plan->folder);
  g_autoptr (GError) error = NULL;

  if (!ps_record_hand_over (plan->outputs, n_recordings, &error))
    ps_cli_warn ("%s", error->message);
  if (waits && !ps_record_host_sees_tracepoints (&plan->host))
    ps_cli_warn ("%s", _ ("Waits were recorded without wake-ups, which this user may not see. The "
                          "critical path and the names of locks need root."));

  ps_cli_warn (_ ("To see the result: perfscope-cli %s %s"),
               function != NULL ? "spans"
               : waits          ? "findings"
                                : "report",
               first);
  if (*before != '\0')
    ps_cli_warn (_ ("To compare with the recording before: perfscope-cli diff %s vs %s"), before,
                 files);
}

static void
report_problem (const PsRecordProblem *problem)
{
  ps_cli_warn ("%s: %s", problem->title, problem->advice);
  if (problem->command != NULL)
    fprintf (stderr, "  %s\n", problem->command);
}

static int
find_status (const Session *session)
{
  const PsRecordProblem *problem = ps_recorder_get_problem (session->recorder);
  int status;

  if (problem != NULL && problem->kind != PS_RECORD_PROBLEM_PROGRAM)
    return 1;

  /* Without a program, a signal is the usual way to end. */
  if (session->first_signal != 0 && ps_recorder_get_plan (session->recorder)->program != NULL)
    return SIGNAL_STATUS_BASE + session->first_signal;

  status = ps_recorder_get_status (session->recorder);
  return WIFSIGNALED (status) ? SIGNAL_STATUS_BASE + WTERMSIG (status) : WEXITSTATUS (status);
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsRecordPlan) plan = make_plan (cli, error);
  Session session = { 0 };

  if (plan == NULL)
    return FALSE;

  if (dry_run)
    {
      g_autofree char *command = ps_shell_join ((const char *const *) plan->argv);

      fprintf (cli->out, "%s\n", command);
      return TRUE;
    }

  record (&session, g_steal_pointer (&plan));
  if (ps_recorder_get_problem (session.recorder) != NULL)
    report_problem (ps_recorder_get_problem (session.recorder));
  if (ps_recorder_has_recording (session.recorder))
    wrap_up (ps_recorder_get_plan (session.recorder),
             ps_recorder_count_recordings (session.recorder));
  cli->status = find_status (&session);
  g_object_unref (session.recorder);

  /* A shell leaves a loop or a script only when its child has died of the signal. */
  if (session.first_signal == SIGINT && cli->status == SIGNAL_STATUS_BASE + SIGINT)
    {
      signal (SIGINT, SIG_DFL);
      raise (SIGINT);
    }
  return TRUE;
}

const PsCommand ps_command_record = {
  .name = "record",
  .parameters = N_ ("[-- COMMAND [ARGUMENT]...]"),
  .summary = N_ ("Record a command, running processes or the whole system with perf"),
  .description =
      N_ ("COMMAND keeps the terminal, and its exit status is passed on. Ctrl+C ends the\n"
          "recording; a second one kills a COMMAND that has not ended. The command lines\n"
          "of the recorded processes are noted in FILE.commands."),
  .max_arguments = G_MAXUINT,
  .entries = entries,
  .run = run,
};
