#include "config.h"

#include "ps-cli.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "ps-pack.h"
#include "ps-payload.h"
#include "ps-script.h"
#include "ps-type-file.h"

static PsScriptOptions options;
static char *payload_type;
static gboolean mappings, tasks, switches, losses;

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
  { "reltime", 0, 0, G_OPTION_ARG_NONE, &options.since_first,
    N_ ("Count times from the first sample") },
  { "deltatime", 0, 0, G_OPTION_ARG_NONE, &options.since_previous,
    N_ ("Count times from the sample before") },
  { "show-mmap-events", 0, 0, G_OPTION_ARG_NONE, &mappings,
    N_ ("Also print the records of mappings") },
  { "show-task-events", 0, 0, G_OPTION_ARG_NONE, &tasks,
    N_ ("Also print those of threads that start, end or get a name") },
  { "show-switch-events", 0, 0, G_OPTION_ARG_NONE, &switches,
    N_ ("Also print those of context switches") },
  { "show-lost-events", 0, 0, G_OPTION_ARG_NONE, &losses, N_ ("Also print those of lost data") },
  { "hide-call-graph", 'G', 0, G_OPTION_ARG_NONE, &options.hide_chains,
    N_ ("Print the sampled address in place of its stack") },
  { NULL },
};

/* A profile does not keep these records, so the file is opened a second time. */
static gboolean
open_records (const PsCli *cli, PsFile **file, GError **error)
{
  int pack;

  options.records = (mappings ? PS_SCRIPT_MAPPINGS : 0) | (tasks ? PS_SCRIPT_TASKS : 0) |
                    (switches ? PS_SCRIPT_SWITCHES : 0) | (losses ? PS_SCRIPT_LOSSES : 0);
  if (options.records == 0)
    return TRUE;

  if ((pack = ps_pack_open (cli->input)) >= 0)
    close (pack);
  if (cli->json || pack >= 0 || g_str_equal (cli->input, "-") ||
      (g_file_test (cli->input, G_FILE_TEST_EXISTS) &&
       !g_file_test (cli->input, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)))
    return ps_cli_refuse (error, _ ("Records other than samples are shown only in text, and from a "
                                    "perf.data file: not from a pack or a pipe."));

  options.file = *file = ps_file_open (cli->input, NULL, NULL, NULL, error);
  return *file != NULL;
}

static gboolean
run (PsCli *cli, GError **error)
{
  gboolean lines = cli->json || ((options.only | options.added) & PS_SCRIPT_SRCLINE) != 0;
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsTypeLayout) type = NULL;
  g_autoptr (PsFile) file = NULL;

  if (options.since_first && options.since_previous)
    return ps_cli_refuse (error, _ ("Choose one of --reltime and --deltatime"));
  if (!open_records (cli, &file, error))
    return FALSE;
  if (payload_type != NULL && (type = ps_type_layout_new_for_option (payload_type, error)) == NULL)
    return FALSE;

  selection = ps_cli_select (cli,
                             lines                ? PS_DETAIL_LINES
                             : cli->spec->inlines ? PS_DETAIL_INLINES
                                                  : PS_DETAIL_SYMBOLS,
                             error);
  if (selection != NULL && cli->header_only)
    return TRUE;
  if (selection == NULL ||
      (type != NULL && !ps_profile_accepts_type (selection->profile, type, error)))
    return FALSE;

  if ((selection->profile->has & PS_HAS_SUMS) || selection->profile->info->format == PS_FILE_PPROF)
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                           _ ("The profile holds sums for each stack, and no single samples to "
                              "print. See the commands “report”, “tree” and “export”."));
      return FALSE;
    }

  if (type != NULL && !(selection->profile->has & PS_HAS_PAYLOADS))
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
          "weight, ip, sym, symoff, dso, srcline, iregs, uregs, brstack, brstacksym, misc\n"
          "and bpf-output. With --json each sample is one object on one line."),
  .flags = PS_CLI_INPUT | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY | PS_CLI_ALL_EVENTS |
           PS_CLI_HEADER,
  .entries = entries,
  .run = run,
};
