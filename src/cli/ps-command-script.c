#include "config.h"

#include "ps-cli.h"

#include <glib/gi18n.h>

#include "ps-payload.h"
#include "ps-script.h"
#include "ps-type-file.h"

static PsScriptOptions options;
static char *payload_type;

static gboolean
parse_fields (const char *name, const char *value, gpointer data, GError **error)
{
  return ps_script_options_parse_fields (&options, value, error);
}

static const GOptionEntry entries[] = {
  { "payload-type", 0, 0, G_OPTION_ARG_FILENAME, &payload_type,
    N_ ("Decode payloads as a struct that the DWARF of an ELF or BPF file describes"),
    N_ ("FILE:TYPE") },
  { "fields", 'F', 0, G_OPTION_ARG_CALLBACK, parse_fields,
    N_ ("Choose the parts of the text, or add and remove some, as in +pid,-period"), N_ ("LIST") },
  { "ns", 0, 0, G_OPTION_ARG_NONE, &options.nanoseconds, N_ ("Print times to the nanosecond") },
  { "hide-call-graph", 'G', 0, G_OPTION_ARG_NONE, &options.hide_chains,
    N_ ("Print the sampled address in place of its stack") },
  { NULL },
};

static gboolean
run (PsCli *cli, GError **error)
{
  gboolean lines = cli->json || ((options.only | options.added) & PS_SCRIPT_SRCLINE) != 0;
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsTypeLayout) type = NULL;

  if (payload_type != NULL && (type = ps_type_layout_new_for_option (payload_type, error)) == NULL)
    return FALSE;

  selection = ps_cli_select (cli,
                             lines                ? PS_DETAIL_LINES
                             : cli->spec->inlines ? PS_DETAIL_INLINES
                                                  : PS_DETAIL_SYMBOLS,
                             error);
  if (selection == NULL ||
      (type != NULL && !ps_profile_accepts_type (selection->profile, type, error)))
    return FALSE;

  if (type != NULL && !ps_profile_has_payloads (selection->profile))
    ps_cli_warn (_ ("The recording has no payloads, so --payload-type has no effect."));

  options.payload_type = type;
  return cli->json ? ps_script_write_json (selection, type, cli->out, error)
                   : ps_script_write_text (selection, &options, cli->out, error);
}

const PsCommand ps_command_script = {
  .name = "script",
  .parameters = N_ ("[FILE]"),
  .summary = N_ ("Print every sample in time order, as perf script does"),
  .description =
      N_ ("The fields are comm, pid, tid, cpu, time, period, event, trace, addr, data_src,\n"
          "weight, ip, sym, symoff, dso, srcline, iregs, uregs, brstack, brstacksym and\n"
          "bpf-output. With --json each sample is one object on one line."),
  .flags = PS_CLI_INPUT | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY | PS_CLI_ALL_EVENTS,
  .entries = entries,
  .run = run,
};
