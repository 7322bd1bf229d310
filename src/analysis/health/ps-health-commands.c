#include "ps-health-private.h"

#include <string.h>

#include "ps-needs.h"
#include "ps-record-events.h"
#include "ps-record-plan.h"
#include "ps-shell.h"
#include "ps-text.h"

/* Anything longer would bury the advice. */
#define MAX_OPTIONS_LENGTH 4000
#define MAX_ARGUMENTS_LENGTH 1000

/* The header's words were made safe to show, and a script in an argument needs its line feeds. */
static void
restore_bytes (char **word)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  g_autofree char *shown = NULL;

  for (const char *at = *word; *at != '\0'; at++)
    if (g_str_has_prefix (at, "\\x") && g_ascii_isxdigit (at[2]) && g_ascii_isxdigit (at[3]))
      {
        g_string_append_c (bytes, g_ascii_xdigit_value (at[2]) * 16 + g_ascii_xdigit_value (at[3]));
        at += 3;
      }
    else
      g_string_append_c (bytes, *at);

  shown = ps_text_sanitize (bytes->str, -1);
  if (g_str_equal (shown, *word))
    {
      g_free (*word);
      *word = g_strdup (bytes->str);
    }
}

static PsRecordLine *
guess_line (const PsEvent *event)
{
  PsRecordLine *line = ps_record_line_new ();
  PsContents has = event != NULL ? event->has : 0;
  g_autofree char *copies =
      has & PS_HAS_STACK_COPIES ? g_strdup_printf ("dwarf,%u", event->stack_copy_size) : NULL;

  if (has & PS_HAS_STACKS)
    ps_record_line_add (line, "call-graph",
                        has & PS_HAS_LBR_STACKS ? "lbr"
                        : copies != NULL        ? copies
                                                : "fp");
  g_ptr_array_add (line->program, g_strdup ("PROGRAM"));
  return line;
}

static gsize
measure (const char *const *words, guint n)
{
  gsize length = 0;

  for (guint i = 0; i < n; i++)
    length += strlen (words[i]) + 1;
  return length;
}

PsRecordLine *
ps_health_start_line (const PsHealthCheck *self)
{
  const PsFileInfo *info = self->profile->info;
  const char *const *words = (const char *const *) info->command_line;
  guint n_own = ps_record_line_find_program (words);
  PsRecordLine *line = NULL;

  if (n_own > 0 && measure (words, n_own + (words[n_own] != NULL)) <= MAX_OPTIONS_LENGTH)
    line = ps_record_line_parse (words);
  if (line == NULL)
    return guess_line (self->event);

  if (line->program->len > 0 &&
      (info->arguments_left_out ||
       measure (words + n_own + 1, line->program->len - 1) > MAX_ARGUMENTS_LENGTH))
    {
      g_ptr_array_set_size (line->program, 1);
      g_ptr_array_add (line->program, g_strdup (PS_HEALTH_ARGUMENTS));
    }

  for (guint i = 0; i < line->program->len; i++)
    restore_bytes ((char **) &line->program->pdata[i]);
  return line;
}

char *
ps_health_spell_line (PsRecordLine *line)
{
  PsRecordHost host = ps_record_host_probe ();
  g_autoptr (PsRecordPlan) plan = ps_record_plan_new_for_line (line, &host);

  ps_record_line_free (line);
  return ps_record_plan_spell (plan, plan->needs_root);
}

char *
ps_health_spell_with (const PsHealthCheck *self, const char *option, const char *value)
{
  PsRecordLine *line = ps_health_start_line (self);

  ps_record_line_set (line, option, value);
  return ps_health_spell_line (line);
}

char *
ps_health_spell_stacks (const PsHealthCheck *self, const char *method)
{
  PsRecordLine *line = ps_health_start_line (self);

  ps_record_events_set_stacks (line, method, !(self->event->has & PS_HAS_STACKS));
  return ps_health_spell_line (line);
}

/* For what only Perfscope's own recorder adds. */
static char *
spell_own_command (const PsRecordLine *line, const char *option, gboolean as_root)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  const char *pids = ps_record_line_get (line, "pid");
  g_auto (GStrv) words = NULL;

  if (as_root)
    g_strv_builder_add (builder, "sudo");
  g_strv_builder_add_many (builder, "perfscope-cli", "record", "--waits", option, NULL);

  if (pids != NULL)
    g_strv_builder_add_many (builder, "-p", pids, NULL);
  else
    {
      if (ps_record_line_get (line, "all-cpus") != NULL || line->program->len == 0)
        g_strv_builder_add (builder, "-a");
      if (line->program->len > 0)
        g_strv_builder_add (builder, "--");
      for (guint i = 0; i < line->program->len; i++)
        g_strv_builder_add (builder, line->program->pdata[i]);
    }

  words = g_strv_builder_end (builder);
  return ps_shell_join ((const char *const *) words);
}

char *
ps_need_spell_command (const PsProfile *profile, PsNeed need)
{
  PsHealthCheck check = { profile, profile->n_events > 0 ? profile->events : NULL };
  g_autoptr (PsRecordLine) line = ps_health_start_line (&check);
  const char *stacks = ps_record_line_get (line, "call-graph");
  PsRecordHost host = ps_record_host_probe ();

  if (need == PS_NEED_SPANS)
    return spell_own_command (line, "--time-calls=FUNCTION", !host.makes_probes);
  if (need == PS_NEED_COMMAND_LINES)
    return spell_own_command (line, NULL,
                              ps_record_line_get (line, "all-cpus") != NULL && !host.privileged &&
                                  host.paranoid > 0);

  /* perf's other tools choose events of their own. */
  g_ptr_array_remove_range (line->tool, 1, line->tool->len - 2);
  if (stacks == NULL || g_str_equal (stacks, "lbr"))
    ps_record_line_set (line, "call-graph", "dwarf");

  /* The command is then one for root, whose kernel frames give the reasons for the waits. */
  if (need == PS_NEED_WAKEUPS)
    {
      host.privileged = host.reads_tracefs = TRUE;
      ps_record_line_remove (line, "user-callchains");
    }
  ps_record_line_add_waits (line, &host);
  return ps_health_spell_line (g_steal_pointer (&line));
}
