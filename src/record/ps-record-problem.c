#include "config.h"

#include "ps-record-problem.h"

#include <glib/gi18n.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ps-text.h"

PsRecordProblem *
ps_record_problem_new (PsRecordProblemKind kind,
                       const char *title,
                       const char *command,
                       const char *advice_format,
                       ...)
{
  PsRecordProblem *self = g_new0 (PsRecordProblem, 1);
  va_list args;

  self->kind = kind;
  self->title = g_strdup (title);
  self->command = g_strdup (command);
  va_start (args, advice_format);
  self->advice = g_strdup_vprintf (advice_format, args);
  va_end (args);
  return self;
}

void
ps_record_problem_free (PsRecordProblem *self)
{
  g_free (self->title);
  g_free (self->advice);
  g_free (self->command);
  g_free (self);
}

static PsRecordProblem *
explain_missing_perf (const PsRecordHost *host)
{
  return ps_record_problem_new (
      PS_RECORD_PROBLEM_NO_PERF, _ ("perf Is Not Installed"), host->install,
      _ ("Recording needs the perf tool. Install it from your distribution’s packages."));
}

PsRecordProblem *
ps_record_problem_for_host (const PsRecordHost *host)
{
  if (host->sandboxed)
    return ps_record_problem_new (PS_RECORD_PROBLEM_SANDBOX, _ ("Record in a Terminal"), NULL,
                                  _ ("A Flatpak cannot run perf. Copy the command below, run it in "
                                     "a terminal, then open the recording here."));
  return host->has_perf ? NULL : explain_missing_perf (host);
}

static PsRecordProblem *
check_program (const PsRecordPlan *plan)
{
  g_autofree char *name = ps_text_sanitize (plan->program, -1);
  g_autofree char *path = g_canonicalize_filename (plan->program, plan->folder);
  gboolean is_file = g_file_test (path, G_FILE_TEST_IS_REGULAR);

  if (strchr (plan->program, '/') == NULL)
    {
      g_autofree char *found = g_find_program_in_path (plan->program);

      if (found != NULL)
        return NULL;
      if (is_file)
        return ps_record_problem_new (PS_RECORD_PROBLEM_TARGET, _ ("Program Not Found"), NULL,
                                      _ ("To run the program in the working folder, write “./%s”."),
                                      name);
    }

  if (!is_file)
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_TARGET, _ ("Program Not Found"), NULL,
        _ ("There is no program “%s”. Check the command and the working folder."), name);
  if (access (path, X_OK) != 0)
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_TARGET, _ ("Program Cannot Be Run"), NULL,
        _ ("“%s” is not executable. Make it so, or put its interpreter before it."), name);
  return NULL;
}

static PsRecordProblem *
check_rights (const PsRecordPlan *plan)
{
  const PsRecordHost *host = &plan->host;
  g_autofree char *command = plan->needs_root ? ps_record_plan_spell (plan, TRUE) : NULL;

  if (plan->function != NULL && (!host->makes_probes || !ps_record_host_sees_tracepoints (host)))
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_PERMISSION, _ ("Function Cannot Be Timed"), command,
        command != NULL ? _ ("Timing calls needs a probe, which only root may set. Record as root "
                             "in a terminal.")
                        : _ ("Timing calls needs a kernel with uprobes, and a writable tracefs at "
                             "/sys/kernel/tracing."));
  if (plan->system_wide && !host->privileged && host->paranoid > 0)
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_PERMISSION, _ ("No Permission to Record"), command,
        _ ("Only root may record the whole system here. Record as root in a terminal."));
  return NULL;
}

PsRecordProblem *
ps_record_problem_for_plan (const PsRecordPlan *plan)
{
  PsRecordProblem *problem = ps_record_problem_for_host (&plan->host);
  g_autofree char *folder = ps_text_sanitize (plan->folder, -1);

  if (problem != NULL)
    return problem;

  if (!g_file_test (plan->folder, G_FILE_TEST_IS_DIR))
    return ps_record_problem_new (PS_RECORD_PROBLEM_TARGET, _ ("Folder Not Found"), NULL,
                                  _ ("There is no folder “%s”. Choose another working folder."),
                                  folder);

  for (guint i = 0; i < plan->pids->len; i++)
    {
      int pid = g_array_index (plan->pids, int, i);
      g_autofree char *path = g_strdup_printf ("/proc/%d", pid);

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        return ps_record_problem_new (PS_RECORD_PROBLEM_TARGET, _ ("Process Not Found"), NULL,
                                      _ ("Process %d is not running. Choose another."), pid);
    }

  problem = plan->program != NULL ? check_program (plan) : NULL;
  return problem != NULL ? problem : check_rights (plan);
}

static gboolean
says (const char *output, const char *pattern)
{
  return g_regex_match_simple (pattern, output, G_REGEX_MULTILINE, 0);
}

/* What the pattern's group matched, or NULL. */
static char *
capture (const char *output, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, output, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

static PsRecordProblem *
explain_permission (const PsRecordPlan *plan)
{
  const PsRecordHost *host = &plan->host;
  const char *title = _ ("No Permission to Record");

  for (guint i = 0; !host->privileged && i < plan->pids->len; i++)
    {
      g_autoptr (PsProcess) process = ps_process_new (g_array_index (plan->pids, int, i));
      g_autofree char *command = ps_record_plan_spell (plan, TRUE);

      if (process != NULL && process->uid != getuid ())
        return ps_record_problem_new (PS_RECORD_PROBLEM_PERMISSION, title, command,
                                      _ ("Process %d is not yours. Record it as root in a "
                                         "terminal, then open the recording here."),
                                      process->pid);
    }

  if (!host->privileged && host->paranoid > 2)
    return ps_record_problem_new (PS_RECORD_PROBLEM_PERMISSION, title,
                                  "sudo sysctl kernel.perf_event_paranoid=2",
                                  _ ("This system lets only root record. This command lets users "
                                     "record their own programs, until the next restart."));
  if (!host->privileged && host->paranoid == 2)
    return ps_record_problem_new (PS_RECORD_PROBLEM_PERMISSION, title,
                                  "sudo sysctl kernel.perf_event_paranoid=1",
                                  _ ("Users may not record the kernel here. Choose events in user "
                                     "space, or allow it until the next restart with this command. "
                                     "In a container, the host may forbid recording altogether."));
  return ps_record_problem_new (
      PS_RECORD_PROBLEM_PERMISSION, title, NULL,
      _ ("The system refused, although its setting allows recording. A container needs CAP_PERFMON "
         "and the perf_event_open system call; SELinux, AppArmor and kernel lockdown can also "
         "forbid it."));
}

static PsRecordProblem *
explain_event (const PsRecordPlan *plan, const char *output)
{
  g_autofree char *unknown = capture (output, "^event syntax error: '(.*)'");
  g_autofree char *unsupported =
      capture (output, "(?|^The (\\S+) event is not supported|^(\\S+): PMU Hardware|for event "
                       "\\((.*)\\)|^Failure to open event '(.*?)'|^Invalid event \\((.*?)\\))");

  if (says (output,
            "No permissions to read|[Cc]an't access trace events|Unable to find debugfs/tracefs"))
    {
      g_autofree char *command = ps_record_plan_spell (plan, TRUE);

      return ps_record_problem_new (PS_RECORD_PROBLEM_PERMISSION, _ ("No Access to Tracepoints"),
                                    command,
                                    _ ("Tracepoints need tracefs, which only root can read. Record "
                                       "as root in a terminal, then open the recording here."));
    }

  if (says (output, "Cannot find PMU|Unable to find PMU") && unknown != NULL)
    {
      g_free (unsupported);
      unsupported = g_steal_pointer (&unknown);
    }

  if (unknown != NULL)
    return ps_record_problem_new (PS_RECORD_PROBLEM_EVENT, _ ("Unknown Event"), NULL,
                                  _ ("perf does not understand “%s”. Check the spelling, or choose "
                                     "the events from the list."),
                                  unknown);
  if (unsupported != NULL)
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_EVENT, _ ("Event Not Supported"), NULL,
        _ ("This computer cannot sample “%s”. Virtual machines often have no hardware counters. "
           "Choose another event; cpu-clock works everywhere."),
        unsupported);
  return NULL;
}

PsRecordProblem *
ps_record_problem_for_failure (const PsRecordPlan *plan, const char *output)
{
  PsRecordProblem *problem;

  /* Debian and Ubuntu have had a script in perf's place, which looks for one that fits the kernel.
   */
  if (says (output, "perf not found for kernel|linux-perf\\S* is not installed"))
    return explain_missing_perf (&plan->host);

  if (says (output, "failed to write perf data|No space left on device|Disk quota exceeded"))
    return ps_record_problem_new (PS_RECORD_PROBLEM_OUTPUT, _ ("Recording Could Not Be Written"),
                                  NULL,
                                  _ ("The disk may be full. Save elsewhere, or record less with a "
                                     "lower frequency or with frame pointers."));

  if (says (output, "Permission error mapping pages"))
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_RESOURCES, _ ("No Memory for perf’s Buffers"),
        "sudo sysctl kernel.perf_event_mlock_kb=8192",
        _ ("End any other recording that is running, or raise the limit with this command."));

  if (says (output, "Too many events are opened|Too many open files"))
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_RESOURCES, _ ("Too Many Events"), NULL,
        _ ("perf opens a file for each event, thread and CPU. Choose fewer events, or start "
           "Perfscope after raising “ulimit -n”."));

  if (says (output, "Access to performance monitoring|may not have permission|No permission to "
                    "enable|perf_event_open.*(Operation not permitted|Permission denied)"))
    return explain_permission (plan);

  if (plan->uses_lbr && says (output, "branch stack|PMU Hardware|LBR"))
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_STACKS, _ ("LBR Not Supported"), NULL,
        _ ("LBR call stacks need hardware events on an Intel processor, and rarely work in a "
           "virtual machine. Choose DWARF or frame pointers."));

  problem = explain_event (plan, output);
  if (problem != NULL)
    return problem;

  if (says (output, "No such process"))
    return ps_record_problem_new (PS_RECORD_PROBLEM_TARGET, _ ("Process Not Found"), NULL,
                                  _ ("The process ended before it could be recorded."));
  if (says (output, "^Workload failed|^Failed to collect .* workload"))
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_TARGET, _ ("Program Cannot Be Run"), NULL,
        _ ("Check that it is built for this computer, and that its interpreter is installed."));

  return ps_record_problem_new (
      PS_RECORD_PROBLEM_OTHER, _ ("Recording Failed"), NULL,
      _ ("perf ended without finishing the recording. Its output may say why."));
}

PsRecordProblem *
ps_record_problem_for_success (const char *output, int wait_status)
{
  g_autofree char *dropped = capture (output, "^Failure to open event '(.*?)'.* will be removed");

  if (dropped != NULL)
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_EVENT, _ ("Event Not Supported"), NULL,
        _ ("This computer cannot sample “%s”, so only the other events were recorded."), dropped);

  if (WIFSIGNALED (wait_status))
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_PROGRAM, _ ("The Program Was Killed"), NULL,
        _ ("It ended with signal %d (%s). What it did until then was recorded."),
        WTERMSIG (wait_status), g_strsignal (WTERMSIG (wait_status)));
  if (WEXITSTATUS (wait_status) != 0)
    return ps_record_problem_new (
        PS_RECORD_PROBLEM_PROGRAM, _ ("The Program Failed"), NULL,
        _ ("It exited with status %d. What it did until then was recorded."),
        WEXITSTATUS (wait_status));
  return NULL;
}
