#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <malloc.h>
#include <unistd.h>

#include "ps-alloc.h"
#include "ps-cli.h"
#include "ps-commands.h"
#include "ps-output-file.h"
#include "ps-paths.h"
#include "ps-query-options.h"
#include "ps-text-table.h"

#define PROGRAM "perfscope-cli"

enum
{
  STATUS_ANSWERED,
  STATUS_BAD_INPUT,
  STATUS_BAD_USAGE,
};

#define DECLARE(name) extern const PsCommand ps_command_##name;
#define LIST(name) &ps_command_##name,

PS_COMMANDS (DECLARE)

static const PsCommand *const commands[] = { PS_COMMANDS (LIST) };

static void
print_usage (FILE *out)
{
  g_autoptr (PsTextTable) table = ps_text_table_new ();

  ps_text_table_add_column (table, NULL, FALSE);
  ps_text_table_add_column (table, NULL, FALSE);
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      ps_text_table_add (table, commands[i]->name);
      ps_text_table_add (table, _ (commands[i]->summary));
    }

  fprintf (out, "%s\n  " PROGRAM " %s\n\n%s\n\n%s\n", _ ("Usage:"), _ ("COMMAND [OPTION…] [FILE]"),
           _ ("Analyse a Linux perf recording. FILE is ./perf.data by default, and - is standard "
              "input."),
           _ ("Commands:"));
  ps_text_table_print (table, out, 2);
  fprintf (out, "\n%s\n", _ ("Run “perfscope-cli COMMAND --help” for a command’s options."));
}

static GOptionContext *
make_context (const PsCommand *command, PsCli *cli)
{
  static gboolean ignored;
  GOptionContext *context = g_option_context_new (_ (command->parameters));
  const GOptionEntry input[] = {
    { "input", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->inputs, N_ ("The recording to read"),
      N_ ("FILE") },
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &cli->quiet,
      N_ ("Leave out warnings about the recording, and a report’s headings") },
    /* perf needs it for a file of another user's. */
    { "force", 'f', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored },
    { NULL },
  };
  const GOptionEntry header[] = {
    { "header", 0, 0, G_OPTION_ARG_NONE, &cli->header, N_ ("Print the recording’s header first") },
    { "header-only", 0, 0, G_OPTION_ARG_NONE, &cli->header_only,
      N_ ("Print the recording’s header alone") },
    { NULL },
  };
  const GOptionEntry json[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &cli->json, N_ ("Print JSON") },
    { NULL },
  };
  const GOptionEntry catalog[] = {
    { "events-file", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->events_files,
      N_ ("Read an event catalog, a file or a folder (repeatable)"), N_ ("PATH") },
    { "cpuid", 0, 0, G_OPTION_ARG_STRING, &cli->cpuid, N_ ("The CPU to read catalogs for"),
      N_ ("ID") },
    { NULL },
  };

  g_option_context_set_summary (context, _ (command->summary));
  if (command->description != NULL)
    g_option_context_set_description (context, _ (command->description));

  if (command->entries != NULL)
    g_option_context_add_main_entries (context, command->entries, GETTEXT_PACKAGE);
  if (command->flags & PS_CLI_INPUT)
    g_option_context_add_main_entries (context, input, GETTEXT_PACKAGE);
  if (command->flags & PS_CLI_JSON)
    g_option_context_add_main_entries (context, json, GETTEXT_PACKAGE);
  if (command->flags & PS_CLI_HEADER)
    g_option_context_add_main_entries (context, header, GETTEXT_PACKAGE);
  if (command->flags & (PS_CLI_CATALOG | PS_CLI_QUERY))
    g_option_context_add_main_entries (context, catalog, GETTEXT_PACKAGE);
  if (command->flags & PS_CLI_QUERY)
    g_option_context_add_group (context, ps_query_options_group_new (cli->spec));
  if (command->flags & PS_CLI_SYMBOLS)
    g_option_context_add_group (context, ps_symbol_options_group_new (&cli->symbols));
  return context;
}

/* FILE is the last of @arguments, or all that the command does not need; or comes with -i. */
static gboolean
take_inputs (const PsCommand *command, PsCli *cli, GPtrArray *arguments, GError **error)
{
  g_autoptr (GStrvBuilder) inputs = g_strv_builder_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean several = (command->flags & PS_CLI_SEVERAL) != 0;

  if (cli->inputs == NULL)
    {
      guint first = several ? command->max_arguments : MAX (arguments->len, 1) - 1;

      if (arguments->len <= command->max_arguments)
        g_strv_builder_add (inputs, "perf.data");
      else
        while (first < arguments->len)
          g_strv_builder_add (inputs, g_ptr_array_steal_index (arguments, first));
      cli->inputs = g_strv_builder_end (inputs);
    }

  cli->input = cli->inputs[0];
  if (!several && cli->inputs[1] != NULL)
    return ps_cli_refuse (error, _ ("This command reads one file"));

  for (char **input = cli->inputs; *input != NULL; input++)
    if (!g_hash_table_add (seen, *input))
      {
        g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                     _ ("“%s” is given twice, and would count twice"), *input);
        return FALSE;
      }
  return TRUE;
}

/* Sorts what the options left into the command's arguments and FILE. */
static gboolean
take_arguments (const PsCommand *command, PsCli *cli, char **rest, GError **error)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new ();
  gboolean seen_separator = FALSE;

  if (command->first_argument != NULL && *command->first_argument != NULL)
    g_ptr_array_add (arguments, *command->first_argument);
  for (; *rest != NULL; rest++)
    if (!seen_separator && g_str_equal (*rest, "--"))
      seen_separator = TRUE;
    else
      g_ptr_array_add (arguments, *rest);

  if ((command->flags & PS_CLI_INPUT) && !take_inputs (command, cli, arguments, error))
    return FALSE;

  if (arguments->len < command->min_arguments || arguments->len > command->max_arguments)
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                   arguments->len < command->min_arguments
                       ? _ ("Too few arguments. The form is: %s %s")
                       : _ ("Too many arguments. The form is: %s %s"),
                   g_get_prgname (), _ (command->parameters));
      return FALSE;
    }

  g_ptr_array_add (arguments, NULL);
  cli->arguments = g_strdupv ((char **) arguments->pdata);
  return TRUE;
}

static void
clear_cli (PsCli *cli)
{
  g_strfreev (cli->arguments);
  g_strfreev (cli->inputs);
  ps_symbol_options_clear (&cli->symbols);
  ps_query_spec_free (cli->spec);
  g_strfreev (cli->events_files);
  g_free (cli->cpuid);
}

/* GOption does not list its entries, but it fails when the value is missing. */
static gboolean
needs_value (const PsCommand *command, const char *option)
{
  PsCli scratch = { .spec = ps_query_spec_new () };
  GOptionContext *context = make_context (command, &scratch);
  g_auto (GStrv) words = g_strdupv ((char *[]){ PROGRAM, (char *) option, NULL });
  g_autoptr (GError) error = NULL;

  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_parse_strv (context, &words, &error);
  g_option_context_free (context);
  clear_cli (&scratch);
  return g_error_matches (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE);
}

static gboolean
may_have_value (const PsCommand *command, char letter)
{
  for (const GOptionEntry *entry = command->entries; entry != NULL && entry->long_name != NULL;
       entry++)
    if (entry->short_name == letter && (entry->flags & G_OPTION_FLAG_OPTIONAL_ARG))
      return TRUE;
  return FALSE;
}

/* Splits "-nssymbol" into "-n", "-s" and "symbol", which GOption does not. Returns whether the next
 * word is a value. */
static gboolean
split_letters (const PsCommand *command, const char *word, GStrvBuilder *words)
{
  for (const char *at = word + 1; *at != '\0'; at++)
    {
      const char option[] = { '-', *at, '\0' };
      gboolean valued =
          may_have_value (command, *at) ? at[1] != '\0' : needs_value (command, option);

      g_strv_builder_add (words, option);
      if (valued && at[1] != '\0')
        g_strv_builder_add (words, at + 1);
      if (valued)
        return at[1] == '\0';
    }
  return FALSE;
}

/* NULL when they ask for help. */
static GStrv
prepare_arguments (const PsCommand *command, char **argv)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  gboolean is_value = FALSE;

  for (; *argv != NULL && (is_value || !g_str_equal (*argv, "--")); argv++)
    {
      const char *word = *argv;
      gboolean is_option = !is_value && word[0] == '-' && word[1] != '\0';

      if (is_option && (g_str_equal (word, "--help") || g_str_equal (word, "-h")))
        return NULL;

      if (is_option && word[1] != '-' && word[2] != '\0')
        is_value = split_letters (command, word, words);
      else
        {
          g_strv_builder_add (words, word);
          is_value = is_option && strchr (word, '=') == NULL && argv[1] != NULL &&
                     argv[1][0] == '-' && needs_value (command, word);
        }
    }

  g_strv_builder_addv (words, (const char **) argv);
  return g_strv_builder_end (words);
}

static gboolean
run_command (const PsCommand *command, PsCli *cli, char **argv, GError **error)
{
  g_autofree char *name = g_strconcat (PROGRAM " ", command->name, NULL);
  g_autoptr (GOptionContext) context = make_context (command, cli);
  g_auto (GStrv) arguments = prepare_arguments (command, argv);

  g_set_prgname (name);

  /* GOption's own --help leaves out the groups, which hold most of the options. */
  if (arguments == NULL)
    {
      g_autofree char *help = g_option_context_get_help (context, FALSE, NULL);

      fputs (help, stdout);
      return TRUE;
    }

  if (!g_option_context_parse_strv (context, &arguments, error) ||
      !take_arguments (command, cli, arguments + 1, error))
    return FALSE;

  if (cli->json && (cli->header || cli->header_only))
    return ps_cli_refuse (error, _ ("The header is text. For JSON, use the command “info”."));
  cli->all_by_default = (command->flags & PS_CLI_ALL_EVENTS) && cli->spec->event == NULL;
  if (cli->all_by_default)
    ps_query_spec_set_event (cli->spec, PS_EVENT_ALL);
  /* What the shell has opened for us has its umask's mode. */
  if (command->flags & PS_CLI_INPUT)
    ps_output_file_restrict (STDOUT_FILENO, (const char *const *) cli->inputs);
  return command->run (cli, error);
}

static int
run (const PsCommand *command, char **argv)
{
  g_autoptr (GError) error = NULL;
  PsCli cli = { .spec = ps_query_spec_new (), .out = stdout };

  if (!run_command (command, &cli, argv, &error))
    {
      fflush (stdout);
      ps_cli_warn ("%s", error->message);
      cli.status = error->domain == G_OPTION_ERROR ? STATUS_BAD_USAGE : STATUS_BAD_INPUT;
    }

  clear_cli (&cli);
  return cli.status;
}

static int
dispatch (int argc, char **argv)
{
  if (argc < 2 || g_str_equal (argv[1], "--help") || g_str_equal (argv[1], "-h") ||
      g_str_equal (argv[1], "help"))
    {
      print_usage (argc < 2 ? stderr : stdout);
      return argc < 2 ? STATUS_BAD_USAGE : STATUS_ANSWERED;
    }

  if (g_str_equal (argv[1], "--version"))
    {
      puts (PROGRAM " " PACKAGE_VERSION);
      return STATUS_ANSWERED;
    }

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[1], commands[i]->name))
      return run (commands[i], argv + 1);

  ps_cli_warn (_ ("“%s” is not a command. Run “perfscope-cli --help” for a list."), argv[1]);
  return STATUS_BAD_USAGE;
}

int
main (int argc, char **argv)
{
  static char buffer[1 << 16];
  int status;

#ifdef __GLIBC__
  /* Large tables have huge pages, which are quick to get, so they go back to the system. In a heap,
   * only the thread that made one could use its room again. Small pages are dear to get back. */
  mallopt (M_MMAP_THRESHOLD, 1 << 20);
  mallopt (M_TRIM_THRESHOLD, 256 << 20);
#endif

  ps_paths_init_i18n ();
  ps_exit_when_out_of_memory (PROGRAM);
  if (!isatty (STDOUT_FILENO))
    setvbuf (stdout, buffer, _IOFBF, sizeof buffer);

  status = dispatch (argc, argv);

  if (fflush (stdout) != 0 || ferror (stdout))
    {
      ps_cli_warn (_ ("The output could not be written: %s"), g_strerror (errno));
      return STATUS_BAD_INPUT;
    }

  return status;
}
