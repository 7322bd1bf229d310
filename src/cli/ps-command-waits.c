#include "config.h"

#include <glib/gi18n.h>

#include "ps-busy.h"
#include "ps-cli.h"
#include "ps-format.h"
#include "ps-table-writer.h"
#include "ps-waits-table.h"

static int limit = -1;
static gboolean preempted, busy;

static const GOptionEntry entries[] = {
  { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("Print the N heaviest rows only"), "N" },
  { "preempted", 0, 0, G_OPTION_ARG_NONE, &preempted,
    N_ ("List where threads lost their CPU, in place of where they blocked") },
  { "busy", 0, 0, G_OPTION_ARG_NONE, &busy,
    N_ ("Split the time by how many threads were running") },
  { NULL },
};

/* Outermost first. */
static void
write_stack (PsJson *json, const char *key, const PsSelection *selection, guint32 path)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (; path != PS_STACK_ROOT; path = profile->paths.nodes[path].parent)
    {
      guint32 item = profile->paths.nodes[path].item;

      if (selection->spec->inlines || !PS_PATH_INLINED (item))
        g_ptr_array_add (names, (gpointer) profile->functions[PS_PATH_FUNCTION (item)].name);
    }

  ps_json_begin_array (json, key);
  for (guint i = names->len; i > 0; i--)
    ps_json_string (json, NULL, names->pdata[i - 1]);
  ps_json_end_array (json);
}

static void
write_place (PsJson *json, const PsSelection *selection, const PsWaitPlace *place)
{
  static const char *const ends[PS_N_WAIT_ENDS] = {
    [PS_ENDED_UNKNOWN] = "unknown",     [PS_ENDED_WAKING] = "thread", [PS_ENDED_EXIT] = "exit",
    [PS_ENDED_INTERRUPT] = "interrupt", [PS_ENDED_NEVER] = "never",   [PS_ENDED_LOST] = "lost",
  };
  const PsProfile *profile = selection->profile;
  g_autofree char *lock = ps_wait_place_describe_lock (profile, place);

  ps_json_begin_object (json, NULL);
  ps_json_string (json, "reason", ps_wait_reason_get_key (place->reason));
  ps_json_string (json, "comm", profile->threads[place->thread].comm);
  ps_json_string (json, "symbol", profile->functions[place->function].name);
  write_stack (json, "stack", selection, place->path);
  ps_json_string (json, "lock", lock);
  ps_json_bool (json, "idle", place->idle);
  ps_json_uint (json, "threads", place->n_tasks);
  ps_json_uint (json, "count", place->count);
  ps_json_uint (json, "total_ns", place->total);
  ps_json_uint (json, "max_ns", place->longest);
  ps_json_uint (json, "ready_ns", place->ready);
  ps_json_string (json, "ended_by", ends[place->ended]);
  ps_json_string (json, "waker_comm",
                  place->waker != PS_NONE ? profile->tasks[place->waker].comm : NULL);
  write_stack (json, "waker_stack", selection, place->waker_path);
  ps_json_uint (json, "waker_ns", place->waker_total);
  write_stack (json, "meanwhile_stack", selection, place->meanwhile_path);
  ps_json_uint (json, "meanwhile_ns", place->meanwhile_total);
  ps_json_end_object (json);
}

static void
write_json (FILE *out, const PsWaits *waits, const PsWaitPlace *places, guint n)
{
  PsJson json = { .out = out };

  ps_json_begin_object (&json, NULL);
  ps_json_uint (&json, "blocked_ns", waits->blocked);
  ps_json_uint (&json, "idle_ns", waits->idle);
  ps_json_uint (&json, "ready_ns", waits->ready);
  ps_json_begin_array (&json, "rows");
  for (guint i = 0; i < n; i++)
    write_place (&json, waits->selection, &places[i]);
  ps_json_end_array (&json);
  ps_json_end_object (&json);
}

static void
write_text (FILE *out, const PsWaits *waits, const PsWaitPlace *places, guint n)
{
  g_autoptr (PsTable) table = ps_waits_table_new (waits->selection->profile, places, n);
  g_autofree char *blocked = ps_format_value (waits->blocked, PS_UNIT_NANOSECONDS);
  g_autofree char *idle = ps_format_value (waits->idle, PS_UNIT_NANOSECONDS);
  g_autofree char *ready = ps_format_value (waits->ready, PS_UNIT_NANOSECONDS);

  fprintf (out, _ ("Threads were blocked for %s, idle for %s, and waited for a CPU for %s.\n"),
           blocked, idle, ready);
  if (n == 0)
    return;

  putc ('\n', out);
  ps_table_write_text (table, out, 0);
}

static gboolean
write_busy (PsCli *cli, PsSelection *selection, GError **error)
{
  g_autoptr (PsTable) table = NULL;
  PsJson json = { .out = cli->out };
  double mean;

  if (!ps_busy_is_known (selection->profile))
    return ps_cli_refuse (error, _ ("The recording does not show how many threads ran at once. "
                                    "Record with “--switch-events”."));

  table = ps_busy_table_new (selection, &mean);
  if (cli->json)
    {
      ps_json_begin_object (&json, NULL);
      ps_json_double (&json, "mean", mean);
      ps_table_write_json (table, "rows", &json);
      ps_json_end_object (&json);
    }
  else
    ps_table_write_text (table, cli->out, 0);
  return TRUE;
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsWaits) waits = NULL;
  g_autofree PsWaitPlace *places = NULL;
  guint n = 0;

  if (limit < -1)
    return ps_cli_refuse (error, _ ("--limit cannot be negative"));

  if ((selection = ps_cli_select (cli, busy ? PS_DETAIL_NONE : PS_DETAIL_INLINES, error)) == NULL)
    return FALSE;
  if (busy)
    return write_busy (cli, selection, error);
  if ((waits = ps_waits_new (selection, NULL, error)) == NULL)
    return FALSE;

  places = g_new (PsWaitPlace, waits->n_places);
  for (guint i = 0; i < waits->n_places && n < (guint) limit; i++)
    if ((waits->places[i].reason == PS_WAIT_CPU) == preempted)
      places[n++] = waits->places[i];

  (cli->json ? write_json : write_text) (cli->out, waits, places, n);
  return TRUE;
}

const PsCommand ps_command_waits = {
  .name = "waits",
  .parameters = N_ ("[FILE]"),
  .summary = N_ ("List where threads waited, for what, and who ended the wait"),
  .description = N_ ("To see which of the waits held the program up, use “report --event "
                     "critical-path”."),
  .flags = PS_CLI_INPUT | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .entries = entries,
  .run = run,
};
