#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-needs.h"
#include "ps-span-comparison.h"
#include "ps-span-output.h"
#include "ps-span-stats.h"

static gboolean compare, with_noise;
static int limit = 10;

static const GOptionEntry entries[] = {
  { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("List the N longest spans (10)"), "N" },
  { "compare", 0, 0, G_OPTION_ARG_NONE, &compare,
    N_ ("Show what the slowest spans do that typical ones do not") },
  { "all", 0, 0, G_OPTION_ARG_NONE, &with_noise,
    N_ ("With --compare, also print the differences that are noise") },
  { NULL },
};

static gboolean
check_events (const PsSelection *selection, GError **error)
{
  g_autoptr (GArray) kinds = ps_span_kinds_list (selection->profile);
  g_autofree char *command = NULL;

  if (selection->spans != NULL || kinds->len > 0)
    return TRUE;

  command = ps_need_spell_command (selection->profile, PS_NEED_SPANS);
  g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND,
               _ ("The recording has no events that evidently mark spans. Name some with --span, "
                  "or time the calls of a function: %s"),
               command);
  return FALSE;
}

static GPtrArray *
compare_spans (const PsSelection *selection, const PsSpans *spans, GError **error)
{
  g_autoptr (GPtrArray) diffs = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_diff_unref);
  g_autofree char *name = ps_span_kind_dup_name (selection->profile, spans->kind);
  g_autofree char *work = ps_selection_dup_work_event (selection);
  const char *events[] = { work,
                           selection->profile->has & PS_HAS_WAITS ? PS_EVENT_WALL_CLOCK : NULL };

  for (guint i = 0; i < G_N_ELEMENTS (events); i++)
    if (events[i] != NULL || events[1 - i] == NULL)
      {
        PsDiff *diff = ps_spans_compare (selection, name, events[i], NULL, error);

        if (diff == NULL)
          return NULL;
        g_ptr_array_add (diffs, diff);
      }

  if (events[1] == NULL)
    {
      g_autofree char *command = ps_need_spell_command (selection->profile, PS_NEED_SWITCHES);

      ps_cli_warn (_ ("The recording does not show waits. To compare those too, add the events of "
                      "the spans to: %s"),
                   command);
    }
  return g_steal_pointer (&diffs);
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (GPtrArray) kinds = NULL;
  g_autoptr (GPtrArray) diffs = NULL;

  if (limit < 0)
    return ps_cli_refuse (error, _ ("--limit cannot be negative"));

  selection = ps_cli_select (cli, compare ? PS_DETAIL_INLINES : PS_DETAIL_NONE, error);
  if (selection == NULL || !check_events (selection, error))
    return FALSE;

  kinds = ps_selection_list_spans (selection);
  if (compare && kinds->len > 1)
    return ps_cli_refuse (error, _ ("The recording has several kinds of spans. Choose the one to "
                                    "compare with --span."));
  if (compare && kinds->len == 1 &&
      (diffs = compare_spans (selection, kinds->pdata[0], error)) == NULL)
    return FALSE;

  if (!compare && (selection->path_kept != NULL || selection->cpu_kept != NULL))
    ps_cli_warn (_ ("Filters on stacks and CPUs choose samples, not spans, so they bear only on "
                    "--compare."));

  (cli->json ? ps_spans_write_json : ps_spans_write_text) (
      cli->out, selection->profile, kinds,
      &(PsSpanOutputOptions){ limit, diffs, with_noise, ps_cli_get_width (cli) });
  return TRUE;
}

const PsCommand ps_command_spans = {
  .name = "spans",
  .parameters = N_ ("[FILE]"),
  .summary = N_ ("Time requests, frames and calls, and explain the slow ones"),
  .description = N_ ("Without --span, it lists the evident pairs of events, such as the entry and "
                     "exit of a system\ncall. Every other command takes --span and --slowest too."),
  .flags = PS_CLI_INPUT | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .entries = entries,
  .run = run,
};
