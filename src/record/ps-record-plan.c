#include "config.h"

#include "ps-record-plan.h"

#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

#include "ps-probe.h"
#include "ps-record-events.h"
#include "ps-shell.h"

/* Switches come in bursts, each with a stack, and one lost record breaks a chain of waits. */
#define WAITS_BUFFER (32 << 20)
#define MIN_WAITS_BUFFER (2 << 20)
#define ALL_WAITS_BUFFERS (512 << 20)
#define MAX_DURATION 1e6

static char *
dup_stripped (const char *text)
{
  return g_strstrip (g_strdup (text != NULL ? text : ""));
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
  return FALSE;
}

/* Whether @command means more than its words: a pipe, a redirection, a variable or a pattern. */
static gboolean
needs_shell (const char *command)
{
  char quote = '\0';

  if (g_regex_match_simple ("^[A-Za-z_]\\w*=", command, 0, 0))
    return TRUE;

  for (const char *p = command; *p != '\0'; p++)
    {
      if (*p == quote)
        quote = '\0';
      else if (quote == '\'')
        continue;
      else if (*p == '\\' && p[1] != '\0')
        p++;
      else if (strchr (quote == '"' ? "$`" : "$`|&;<>()*?[~\n", *p) != NULL)
        return TRUE;
      else if (quote == '\0' && (*p == '"' || *p == '\''))
        quote = *p;
    }

  return FALSE;
}

static gboolean
add_command (PsRecordLine *line, const char *typed, GError **error)
{
  g_autofree char *command = dup_stripped (typed);
  g_autoptr (GError) problem = NULL;
  g_auto (GStrv) argv = NULL;

  if (!g_shell_parse_argv (command, NULL, &argv, &problem))
    return refuse (
        error,
        problem->code == G_SHELL_ERROR_EMPTY_STRING
            ? _ ("Enter the command to record")
            : _ ("The command has a quotation mark that is not closed, or ends with a backslash"));

  if (needs_shell (command))
    {
      g_strfreev (argv);
      argv = g_strdupv ((char *[]){ (char *) "sh", (char *) "-c", command, NULL });
    }

  for (guint i = 0; argv[i] != NULL; i++)
    g_ptr_array_add (line->program, g_strdup (argv[i]));
  return TRUE;
}

static gboolean
add_pids (PsRecordPlan *self, PsRecordLine *line, const char *typed, GError **error)
{
  g_auto (GStrv) items = g_strsplit_set (typed != NULL ? typed : "", ", \t", 0);
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; items[i] != NULL; i++)
    {
      gint64 number;
      int pid;

      if (*items[i] == '\0')
        continue;
      if (!g_ascii_string_to_signed (items[i], 10, 1, G_MAXINT, &number, NULL))
        return refuse (error, _ ("A process ID is a number above zero"));

      pid = (int) number;
      g_array_append_val (self->pids, pid);
      g_string_append_printf (list, "%s%d", list->len > 0 ? "," : "", pid);
    }

  if (list->len == 0)
    return refuse (error, _ ("Choose the process to record"));

  ps_record_line_add (line, "pid", list->str);
  return TRUE;
}

void
ps_record_line_add_waits (PsRecordLine *line, const PsRecordHost *host)
{
  guint64 size = WAITS_BUFFER;

  ps_record_events_add_waits (line, host);
  if (!ps_record_host_sees_kernel (host) || ps_record_line_get_buffer_size (line) > 0)
    return;

  while (size > MIN_WAITS_BUFFER && size * host->n_cpus > ALL_WAITS_BUFFERS)
    size /= 2;
  ps_record_line_set_buffer_size (line, size);
}

static void
add_probe (PsRecordLine *line, const char *function)
{
  g_autofree char *name = ps_probe_name_event (function);
  g_autofree char *call = g_strconcat (PS_PROBE_GROUP ":", name, NULL);
  g_autofree char *back = g_strconcat (call, PS_PROBE_RETURN "/call-graph=no/", NULL);

  ps_record_events_add_clock (line);
  ps_record_line_add (line, "event", call);
  ps_record_line_add (line, "event", back);
}

static void
add_stacks (PsRecordLine *line, PsStackMethod stacks)
{
  static const char *const methods[] = {
    [PS_STACKS_DWARF] = "dwarf",
    [PS_STACKS_DWARF_DEEP] = "dwarf,32768",
    [PS_STACKS_FRAME_POINTERS] = "fp",
    [PS_STACKS_LBR] = "lbr",
  };

  if (stacks < PS_STACKS_NONE)
    ps_record_line_add (line, "call-graph", methods[stacks]);
}

static gboolean
has_any (const PsRecordLine *line, const char *const *names)
{
  for (guint i = 0; names[i] != NULL; i++)
    if (ps_record_line_get (line, names[i]) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
needs_root (const PsRecordLine *line, const PsRecordHost *host)
{
  static const char *const for_root[] = { "kcore", "off-cpu", "namespaces", "realtime", NULL };
  static const char *const for_kernel[] = { "all-kernel", "kernel-callchains", "phys-data", NULL };
  static const char *const for_cpus[] = { "all-cpus", "cpu", "cgroup", NULL };
  static const char *const for_tasks[] = { "pid", "tid", "uid", NULL };
  /* Of perf's other tools that record, only these choose no tracepoints. */
  static const char *const plain_tools[] = { "record", "mem", "c2c", NULL };

  if (host->privileged && host->reads_tracefs)
    return FALSE;
  if (host->privileged)
    return geteuid () != 0 && ps_record_events_have_tracepoint (line);
  if (host->paranoid > 2 || has_any (line, for_root))
    return TRUE;
  if (ps_record_events_have_tracepoint (line) ||
      !g_strv_contains (plain_tools, line->tool->pdata[1]))
    if (!ps_record_host_sees_tracepoints (host))
      return TRUE;
  if (has_any (line, for_cpus) || (line->program->len == 0 && !has_any (line, for_tasks)))
    return host->paranoid > 0;
  return (has_any (line, for_kernel) || ps_record_events_need_kernel (line)) &&
         !ps_record_host_sees_kernel (host);
}

/* Changes what this user, or this kernel, would be refused. */
static void
fit_to_host (PsRecordLine *line, const PsRecordHost *host)
{
  /* Some kernels refuse a chain that could hold kernel frames, even for an event in user space. */
  if (ps_record_line_get (line, "call-graph") != NULL && !ps_record_host_sees_kernel (host))
    ps_record_line_set (line, "user-callchains", NULL);

  if (host->largest_buffer > 0 && ps_record_line_get_buffer_size (line) > host->largest_buffer)
    ps_record_line_set_buffer_size (line, host->largest_buffer);
}

static PsRecordPlan *
plan_new (const PsRecordHost *host)
{
  PsRecordPlan *self = g_new0 (PsRecordPlan, 1);

  self->host = *host;
  self->pids = g_array_new (FALSE, FALSE, sizeof (int));
  return self;
}

static void
finish (PsRecordPlan *self, PsRecordLine *line)
{
  self->needs_root = needs_root (line, &self->host) ||
                     (self->function != NULL && !self->host.makes_probes && geteuid () != 0);
  if (!self->needs_root)
    fit_to_host (line, &self->host);

  self->system_wide = has_any (line, (const char *const[]){ "all-cpus", "cpu", NULL });
  self->uses_lbr = g_strcmp0 (ps_record_line_get (line, "call-graph"), "lbr") == 0;
  self->argv = ps_record_line_to_argv (line);
}

static const char *
spell_output (const PsRecordPlan *self, const char *output)
{
  g_autofree char *parent = g_path_get_dirname (output);
  const char *name = strrchr (output, '/') + 1;

  /* For perf, "-" is standard output. */
  return g_str_equal (parent, self->folder) && *name != '-' ? name : output;
}

static char *
spell_change_of_folder (const char *folder)
{
  const char *home = g_get_home_dir ();
  gsize length = strlen (home);
  gboolean at_home = length > 1 && g_str_has_prefix (folder, home) && folder[length] == '/';
  g_autofree char *word = ps_shell_quote (folder + (at_home ? length + 1 : 0));

  return g_strdup_printf ("cd %s%s && ", at_home ? "~/" : "", word);
}

static char *
spell_number (double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strdup (g_ascii_formatd (text, sizeof text, "%.10g", number));
}

char *
ps_record_plan_spell (const PsRecordPlan *self, gboolean as_root)
{
  g_autofree char *cd =
      self->folder != NULL ? spell_change_of_folder (self->folder) : g_strdup ("");
  g_autofree char *words =
      ps_shell_join ((const char *const *) (self->own_argv != NULL ? self->own_argv : self->argv));
  g_autofree char *seconds = spell_number (self->time_limit);
  GString *command = g_string_new (cd);

  if (as_root)
    g_string_append (command, "sudo ");
  if (self->own_argv == NULL && self->time_limit > 0)
    g_string_append_printf (command, "timeout --foreground %s ", seconds);
  g_string_append (command, words);

  /* perf leaves the file to root, and only its owner may read it. perfscope-cli says so itself. */
  if (as_root && self->own_argv == NULL)
    {
      g_autofree char *output = ps_shell_quote (self->outputs[0]);

      g_string_append_printf (command, "; sudo chown \"$USER\" %s%s",
                              *self->outputs[0] == '-' ? "./" : "", output);
    }
  return g_string_free (command, FALSE);
}

static gboolean
add_extra (PsRecordLine *line, const char *typed, GError **error)
{
  static const char *const other_files[] = { "output",
                                             "switch-output",
                                             "threads",
                                             "kcore",
                                             "dry-run",
                                             "switch-output-event",
                                             "timestamp-filename",
                                             NULL };
  static const char *const replacing[] = { "freq", "call-graph", NULL };
  g_autofree char *text = g_strconcat ("perf record ", typed, NULL);
  g_autoptr (PsRecordLine) extra = NULL;
  g_auto (GStrv) words = NULL;

  if (g_shell_parse_argv (text, NULL, &words, NULL))
    extra = ps_record_line_parse ((const char *const *) words);
  if (extra == NULL || extra->program->len > 0)
    return refuse (error, _ ("Write each of perf’s options as --name or --name=value"));
  if (has_any (extra, other_files))
    return refuse (error, _ ("perf’s options must leave the recording in one file, of the name "
                             "that is given here"));

  for (guint i = 0; replacing[i] != NULL; i++)
    if (ps_record_line_get (extra, replacing[i]) != NULL)
      ps_record_line_remove (line, replacing[i]);
  if (ps_record_line_get (extra, "count") != NULL)
    ps_record_line_remove (line, "freq");
  ps_record_line_add_all (line, extra);
  return TRUE;
}

static gboolean
is_blank (const char *text)
{
  return text == NULL || text[strspn (text, " \t\n")] == '\0';
}

static gboolean
add_target (PsRecordPlan *self, PsRecordLine *line, const PsRecordOptions *options, GError **error)
{
  if (options->target == PS_TARGET_PROCESSES)
    return add_pids (self, line, options->pids, error);
  if (options->target == PS_TARGET_SYSTEM)
    ps_record_line_set (line, "all-cpus", NULL);

  for (guint i = 0; options->words != NULL && options->words[i] != NULL; i++)
    g_ptr_array_add (line->program, g_strdup (options->words[i]));
  if (line->program->len == 0 &&
      (options->target == PS_TARGET_COMMAND || !is_blank (options->command)) &&
      !add_command (line, options->command, error))
    return FALSE;

  self->program = line->program->len > 0 ? g_strdup (line->program->pdata[0]) : NULL;
  return TRUE;
}

static gboolean
check_options (const PsRecordPlan *self,
               const PsRecordLine *line,
               const PsRecordOptions *options,
               GError **error)
{
  g_autofree char *output = dup_stripped (options->output);

  if (*output == '\0' || g_str_has_suffix (output, "/"))
    return refuse (error, _ ("Enter a file name for the recording"));
  if (options->waits && g_strcmp0 (ps_record_line_get (line, "call-graph"), "lbr") == 0)
    return refuse (error, _ ("Waiting time cannot be recorded with LBR call stacks"));
  if (!(options->duration >= 0 && options->duration <= MAX_DURATION))
    return refuse (error, _ ("A duration is a number of seconds, up to a million"));
  if (options->runs > PS_RECORD_MAX_RUNS)
    return refuse (error, _ ("There can be 100 runs at most"));
  if (options->runs > 1 && self->program == NULL && options->duration == 0)
    return refuse (error, _ ("Several runs need a command or a duration"));
  if (self->function != NULL && self->program == NULL && self->pids->len == 0 &&
      strchr (self->function, '@') == NULL)
    return refuse (error, _ ("Name the function’s binary too, as in FUNCTION@PATH"));
  return TRUE;
}

static void
add_option (GStrvBuilder *words, const char *name, const char *value)
{
  g_autofree char *text = dup_stripped (value);
  g_autofree char *word = g_strconcat (name, "=", text, NULL);

  if (*text != '\0')
    g_strv_builder_add (words, word);
}

static GStrv
make_own_argv (const PsRecordLine *line, const PsRecordOptions *options, const char *output)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) methods = g_strsplit (PS_STACK_METHODS, "|", 0);
  g_autofree char *frequency = spell_number (options->frequency);
  g_autofree char *runs = spell_number (options->runs);
  g_autofree char *duration = spell_number (options->duration);

  g_strv_builder_add_many (words, "perfscope-cli", "record", "-o", output, "-F", frequency, NULL);
  add_option (words, "--event", options->events);
  add_option (words, "--call-graph", methods[MIN (options->stacks, PS_STACKS_NONE)]);
  if (options->waits)
    g_strv_builder_add (words, "--waits");
  add_option (words, "--time-calls", options->function);
  add_option (words, "--runs", options->runs > 1 ? runs : NULL);
  add_option (words, "--duration", options->duration > 0 ? duration : NULL);
  add_option (words, "--perf-options", options->extra);
  add_option (words, "--pid", options->target == PS_TARGET_PROCESSES ? options->pids : NULL);
  if (options->target == PS_TARGET_SYSTEM)
    g_strv_builder_add (words, "--all-cpus");

  if (line->program->len > 0)
    g_strv_builder_add (words, "--");
  for (guint i = 0; i < line->program->len; i++)
    g_strv_builder_add (words, line->program->pdata[i]);
  return g_strv_builder_end (words);
}

static void
add_duration (PsRecordPlan *self, PsRecordLine *line, double seconds)
{
  if (self->program != NULL)
    self->time_limit = seconds;
  else if (seconds > 0)
    {
      g_ptr_array_add (line->program, g_strdup ("sleep"));
      g_ptr_array_add (line->program, spell_number (seconds));
    }
}

PsRecordPlan *
ps_record_plan_new (const PsRecordOptions *options, const PsRecordHost *host, GError **error)
{
  guint runs = CLAMP (options->runs, 1, PS_RECORD_MAX_RUNS);
  g_autoptr (PsRecordPlan) self = plan_new (host);
  g_autoptr (PsRecordLine) line = ps_record_line_new ();
  g_autofree char *frequency = spell_number (MAX (options->frequency, 1));
  g_autofree char *events = dup_stripped (options->events);
  g_autofree char *output = NULL;

  self->folder = ps_record_resolve_path (options->folder, NULL);
  self->function = is_blank (options->function) ? NULL : dup_stripped (options->function);
  output = ps_record_resolve_path (options->output, self->folder);
  self->outputs = g_new0 (char *, runs + 1);
  for (guint run = 0; run < runs; run++)
    self->outputs[run] = runs > 1 ? ps_record_name_run (output, run) : g_strdup (output);

  ps_record_line_add (line, "output", spell_output (self, self->outputs[0]));
  ps_record_line_add (line, "freq", frequency);
  if (*events != '\0')
    ps_record_line_add (line, "event", events);
  add_stacks (line, options->stacks);

  if (!add_extra (line, options->extra, error) || !add_target (self, line, options, error) ||
      !check_options (self, line, options, error))
    return NULL;

  if (options->waits)
    ps_record_line_add_waits (line, host);
  if (self->function != NULL)
    add_probe (line, self->function);
  /* Under sudo only our own recorder leaves the kernel's symbols to the user. */
  if (self->function != NULL || runs > 1 || (needs_root (line, host) && !host->sandboxed))
    self->own_argv = make_own_argv (line, options, spell_output (self, output));

  add_duration (self, line, options->duration);
  ps_record_events_keep_every_switch (line, ps_record_line_get (line, "count") == NULL ||
                                                self->function != NULL);
  finish (self, line);
  return g_steal_pointer (&self);
}

PsRecordPlan *
ps_record_plan_new_for_line (PsRecordLine *line, const PsRecordHost *host)
{
  PsRecordPlan *self = plan_new (host);
  const char *output;

  /* Whatever took the recording from perf's standard output is no part of the line. */
  if (g_strcmp0 (ps_record_line_get (line, "output"), "-") == 0)
    ps_record_line_remove (line, "output");
  /* These lasted only as long as their recording. */
  ps_record_line_remove_values (line, "event", PS_PROBE_GROUP);

  output = ps_record_line_get (line, "output");
  self->outputs = g_strdupv ((char *[]){ (char *) (output != NULL ? output : "perf.data"), NULL });
  ps_record_events_keep_every_switch (line, FALSE);
  finish (self, line);
  return self;
}

const char *
ps_record_plan_find_existing (const PsRecordPlan *self)
{
  for (char **output = self->outputs; *output != NULL; output++)
    if (g_file_test (*output, G_FILE_TEST_IS_REGULAR))
      return *output;
  return NULL;
}

void
ps_record_plan_free (PsRecordPlan *self)
{
  g_strfreev (self->argv);
  g_strfreev (self->own_argv);
  g_strfreev (self->outputs);
  g_free (self->folder);
  g_free (self->program);
  g_free (self->function);
  g_array_unref (self->pids);
  g_free (self);
}
