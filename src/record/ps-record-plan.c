#include "config.h"

#include "ps-record-plan.h"

#include <glib/gi18n.h>
#include <string.h>
#include <sys/stat.h>

#include "ps-record-events.h"
#include "ps-shell.h"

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

char *
ps_record_resolve_path (const char *typed, const char *base)
{
  g_autofree char *text = dup_stripped (typed);

  if (text[0] == '~' && (text[1] == '/' || text[1] == '\0'))
    return g_canonicalize_filename (text + 1 + strspn (text + 1, "/"), g_get_home_dir ());
  return g_canonicalize_filename (text, base);
}

char *
ps_record_suggest_output (const char *folder)
{
  g_autofree char *base = ps_record_resolve_path (folder, NULL);

  for (guint i = 1;; i++)
    {
      g_autofree char *name = i == 1 ? g_strdup ("perf.data") : g_strdup_printf ("perf-%u.data", i);
      g_autofree char *path = g_build_filename (base, name, NULL);
      struct stat status;

      if (lstat (path, &status) != 0)
        return g_steal_pointer (&name);
    }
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

static void
add_events (PsRecordLine *line, const PsRecordOptions *options, const PsRecordHost *host)
{
  g_autofree char *events = dup_stripped (options->events);

  if (*events != '\0')
    ps_record_line_add (line, "event", events);
  if (!options->waits)
    return;

  /* Wall-clock time needs a measure of the time between the waits. */
  if (!g_regex_match_simple ("(^|[,{ ])(cpu-clock|task-clock|(cpu-)?cycles)($|[,:} ])", events, 0,
                             0))
    ps_record_line_add (line, "event", "cpu-clock");

  /* This sample gives a wait its stack. It is taken in the kernel, but unlike sched:sched_switch
   * it does not need tracefs, which only root may read. */
  if (ps_record_host_sees_kernel (host) && strstr (events, "sched_switch") == NULL &&
      strstr (events, "context-switches") == NULL)
    ps_record_line_add (line, "event", "context-switches");
  ps_record_line_add (line, "switch-events", NULL);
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

  if (host->privileged)
    return FALSE;
  if (host->paranoid > 2 || has_any (line, for_root))
    return TRUE;
  if (ps_record_events_have_tracepoint (line) ||
      !g_strv_contains (plain_tools, line->tool->pdata[1]))
    if (!host->reads_tracefs || !ps_record_host_sees_kernel (host))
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
  ps_record_events_keep_every_switch (line);
  self->needs_root = needs_root (line, &self->host);
  if (!self->needs_root)
    fit_to_host (line, &self->host);

  self->program = line->program->len > 0 ? g_strdup (line->program->pdata[0]) : NULL;
  self->uses_lbr = g_strcmp0 (ps_record_line_get (line, "call-graph"), "lbr") == 0;
  self->argv = ps_record_line_to_argv (line);
}

static const char *
spell_output (const PsRecordPlan *self)
{
  g_autofree char *parent = g_path_get_dirname (self->output);
  const char *name = strrchr (self->output, '/') + 1;

  /* For perf, "-" is standard output. */
  return g_str_equal (parent, self->folder) && *name != '-' ? name : self->output;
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

char *
ps_record_plan_spell (const PsRecordPlan *self, gboolean as_root)
{
  g_autofree char *cd =
      self->folder != NULL ? spell_change_of_folder (self->folder) : g_strdup ("");
  g_autofree char *command = ps_shell_join ((const char *const *) self->argv);
  g_autofree char *output = ps_shell_quote (self->output);

  /* perf leaves the file to root, and only its owner may read it. */
  return as_root ? g_strdup_printf ("%ssudo %s; sudo chown \"$USER\" %s%s", cd, command,
                                    *self->output == '-' ? "./" : "", output)
                 : g_strconcat (cd, command, NULL);
}

static gboolean
check_options (const PsRecordOptions *options, GError **error)
{
  g_autofree char *output = dup_stripped (options->output);

  if (*output == '\0' || g_str_has_suffix (output, "/"))
    return refuse (error, _ ("Enter a file name for the recording"));
  if (options->waits && options->stacks == PS_STACKS_LBR)
    return refuse (error, _ ("Waiting time cannot be recorded with LBR call stacks"));
  return TRUE;
}

PsRecordPlan *
ps_record_plan_new (const PsRecordOptions *options, const PsRecordHost *host, GError **error)
{
  g_autoptr (PsRecordPlan) self = plan_new (host);
  g_autoptr (PsRecordLine) line = ps_record_line_new ();
  g_autofree char *frequency = g_strdup_printf ("%u", MAX (options->frequency, 1));

  self->folder = ps_record_resolve_path (options->folder, NULL);
  self->output = ps_record_resolve_path (options->output, self->folder);

  ps_record_line_add (line, "output", spell_output (self));
  ps_record_line_add (line, "freq", frequency);
  add_events (line, options, host);
  add_stacks (line, options->stacks);

  if (!(options->attach ? add_pids (self, line, options->pids, error)
                        : add_command (line, options->command, error)) ||
      !check_options (options, error))
    return NULL;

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

  output = ps_record_line_get (line, "output");
  self->output = g_strdup (output != NULL ? output : "perf.data");
  finish (self, line);
  return self;
}

void
ps_record_plan_free (PsRecordPlan *self)
{
  g_strfreev (self->argv);
  g_free (self->folder);
  g_free (self->output);
  g_free (self->program);
  g_array_unref (self->pids);
  g_free (self);
}
