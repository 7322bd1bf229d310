#include "config.h"

#include "ps-record-plan.h"

#include <glib/gi18n.h>
#include <string.h>
#include <sys/stat.h>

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
ps_record_quote (const char *word)
{
  static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,:/=@%";

  return *word != '\0' && word[strspn (word, plain)] == '\0' ? g_strdup (word)
                                                             : g_shell_quote (word);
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
add_command (PsRecordPlan *self, GStrvBuilder *words, const char *typed, GError **error)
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

  g_strv_builder_add (words, "--");
  if (needs_shell (command))
    {
      self->program = g_strdup ("sh");
      g_strv_builder_add_many (words, "sh", "-c", command, NULL);
    }
  else
    {
      self->program = g_strdup (argv[0]);
      g_strv_builder_addv (words, (const char **) argv);
    }

  return TRUE;
}

static gboolean
add_pids (PsRecordPlan *self, GStrvBuilder *words, const char *typed, GError **error)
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

  g_strv_builder_add_many (words, "-p", list->str, NULL);
  return TRUE;
}

static void
add_events (GStrvBuilder *words, const PsRecordOptions *options, const PsRecordHost *host)
{
  g_autofree char *events = dup_stripped (options->events);

  if (*events != '\0')
    g_strv_builder_add_many (words, "-e", events, NULL);
  if (!options->waits)
    return;

  /* Wall-clock time needs a measure of the time between the waits. */
  if (!g_regex_match_simple ("(^|[,{ ])(cpu-clock|task-clock|(cpu-)?cycles)($|[,:} ])", events, 0,
                             0))
    g_strv_builder_add_many (words, "-e", "cpu-clock", NULL);

  /* This sample gives a wait its stack. It is taken in the kernel, but unlike sched:sched_switch
   * it does not need tracefs, which only root may read. */
  if (ps_record_host_sees_kernel (host))
    g_strv_builder_add_many (words, "-e", "context-switches/period=1/", NULL);
  g_strv_builder_add (words, "--switch-events");
}

static void
add_stacks (GStrvBuilder *words, PsStackMethod stacks, const PsRecordHost *host)
{
  static const char *const methods[] = {
    [PS_STACKS_DWARF] = "dwarf",
    [PS_STACKS_DWARF_DEEP] = "dwarf,32768",
    [PS_STACKS_FRAME_POINTERS] = "fp",
    [PS_STACKS_LBR] = "lbr",
  };

  if (stacks >= PS_STACKS_NONE)
    return;

  g_strv_builder_add_many (words, "--call-graph", methods[stacks], NULL);

  /* Some kernels refuse a chain that could hold kernel frames, even for an event in user space. */
  if (!ps_record_host_sees_kernel (host))
    g_strv_builder_add (words, "--user-callchains");
}

static const char *
spell_output (const PsRecordPlan *self)
{
  g_autofree char *parent = g_path_get_dirname (self->output);
  const char *name = strrchr (self->output, '/') + 1;

  /* For perf, "-" is standard output. */
  return g_str_equal (parent, self->folder) && *name != '-' ? name : self->output;
}

char *
ps_record_plan_spell (const PsRecordPlan *self, const char *prefix)
{
  const char *home = g_get_home_dir ();
  gsize length = strlen (home);
  gboolean at_home =
      length > 1 && g_str_has_prefix (self->folder, home) && self->folder[length] == '/';
  g_autofree char *folder = ps_record_quote (self->folder + (at_home ? length + 1 : 0));
  GString *line = g_string_new (NULL);

  g_string_printf (line, "cd %s%s && %s%s", at_home ? "~/" : "", folder, prefix, self->argv[0]);
  for (guint i = 1; self->argv[i] != NULL; i++)
    {
      g_autofree char *word = ps_record_quote (self->argv[i]);

      g_string_append_printf (line, " %s", word);
    }

  return g_string_free (line, FALSE);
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
  g_autoptr (PsRecordPlan) self = g_new0 (PsRecordPlan, 1);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *frequency = g_strdup_printf ("%u", MAX (options->frequency, 1));

  self->host = *host;
  self->stacks = options->stacks;
  self->pids = g_array_new (FALSE, FALSE, sizeof (int));
  self->folder = ps_record_resolve_path (options->folder, NULL);
  self->output = ps_record_resolve_path (options->output, self->folder);

  g_strv_builder_add_many (words, "perf", "record", "-o", spell_output (self), "-F", frequency,
                           NULL);
  add_events (words, options, host);
  add_stacks (words, options->stacks, host);

  if (!(options->attach ? add_pids (self, words, options->pids, error)
                        : add_command (self, words, options->command, error)) ||
      !check_options (options, error))
    return NULL;

  self->argv = g_strv_builder_end (words);
  return g_steal_pointer (&self);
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
