#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-findings.h"
#include "ps-format.h"
#include "ps-json.h"

static void
add_option (GStrvBuilder *builder, const char *option, const char *value)
{
  g_autofree char *word = g_strconcat (option, "=", value, NULL);

  if (value != NULL)
    g_strv_builder_add (builder, word);
}

/* What another command needs to see the same names. */
static GStrv
list_operands (const PsCli *cli)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  add_option (builder, "--sysroot", cli->symbols.sysroot);
  for (char **folder = cli->symbols.search_dirs; folder != NULL && *folder != NULL; folder++)
    add_option (builder, "--search-dir", *folder);
  add_option (builder, "--kallsyms", cli->symbols.kallsyms);
  add_option (builder, "--vmlinux", cli->symbols.vmlinux);
  if (cli->symbols.no_demangle)
    g_strv_builder_add (builder, "--no-demangle");
  if (cli->input[0] == '-' && cli->input[1] != '\0')
    g_strv_builder_add (builder, "--");
  g_strv_builder_add (builder, cli->input);
  return g_strv_builder_end (builder);
}

static void
write_json (PsJson *json, const PsProfile *profile, const PsFinding *finding, const char *command)
{
  ps_json_begin_object (json, NULL);
  ps_json_string (json, "kind", finding->kind);
  ps_json_string (json, "title", finding->title);
  ps_json_string (json, "detail", finding->detail);
  ps_json_double (json, "share", finding->share);
  if (finding->stake > 0)
    ps_json_uint (json, "at_stake_ns", finding->stake);
  ps_json_string (json, "symbol",
                  finding->function != PS_NONE ? profile->functions[finding->function].name : NULL);
  ps_json_begin_array (json, "stack");
  for (guint i = 0; i < finding->stack->len; i++)
    ps_json_string (json, NULL,
                    profile->functions[g_array_index (finding->stack, guint32, i)].name);
  ps_json_end_array (json);
  ps_json_string (json, "command", command);
  ps_json_end_object (json);
}

static void
write_text (FILE *out, guint rank, const PsFinding *finding, const char *command)
{
  g_autofree char *stake = ps_finding_describe_stake (finding);

  fprintf (out, "%s%u. %s\n   %s\n   %s\n   $ %s\n", rank > 1 ? "\n" : "", rank, finding->title,
           finding->detail, stake, command);
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = ps_cli_select (cli, PS_DETAIL_LINES, error);
  g_autoptr (GArray) findings = NULL;
  g_auto (GStrv) operands = list_operands (cli);
  g_autofree char *missing = NULL;
  PsJson json = { .out = cli->out };

  if (selection == NULL)
    return FALSE;

  findings = ps_findings_search (selection, NULL);
  if (cli->json)
    {
      ps_json_begin_object (&json, NULL);
      ps_json_begin_array (&json, "findings");
    }

  for (guint i = 0; i < findings->len; i++)
    {
      const PsFinding *finding = &g_array_index (findings, PsFinding, i);
      g_autofree char *command = ps_finding_spell_command (finding, (const char *const *) operands);

      if (cli->json)
        write_json (&json, selection->profile, finding, command);
      else
        write_text (cli->out, i + 1, finding, command);
    }

  if (cli->json)
    {
      ps_json_end_array (&json);
      ps_json_end_object (&json);
      return TRUE;
    }

  if (findings->len == 0)
    fprintf (cli->out, "%s\n", _ ("Nothing stands out."));
  if ((missing = ps_findings_spell_recording (selection->profile)) != NULL)
    fprintf (cli->out, "\n%s\n   $ %s\n",
             _ ("The threads were off the CPU for much of the time. To see what they waited for, "
                "record again:"),
             missing);
  return TRUE;
}

const PsCommand ps_command_findings = {
  .name = "findings",
  .parameters = N_ ("[FILE]"),
  .summary = N_ ("Say why the run took as long as it did"),
  .description =
      N_ ("Findings are ranked by the elapsed time at stake. Each comes with the command "
          "that shows the proof."),
  .flags = PS_CLI_INPUT | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .run = run,
};
