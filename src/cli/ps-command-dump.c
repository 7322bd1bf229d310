#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-dump.h"
#include "ps-perf-abi.h"

static gboolean no_hex;
static char **type_names;

static const GOptionEntry entries[] = {
  { "no-hex", 0, 0, G_OPTION_ARG_NONE, &no_hex, N_ ("Leave out the bytes of each record") },
  { "type", 0, 0, G_OPTION_ARG_STRING_ARRAY, &type_names,
    N_ ("Only records of this type, such as MMAP2 or 10; repeatable"), N_ ("TYPE") },
  { NULL },
};

static gboolean
add_type (GArray *types, const char *text, GError **error)
{
  static const char prefix[] = "PERF_RECORD_";
  const char *name =
      text + (g_ascii_strncasecmp (text, prefix, strlen (prefix)) == 0 ? strlen (prefix) : 0);
  guint64 number = 0;

  g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT16, &number, NULL);
  for (guint32 type = 1; type <= G_MAXUINT16; type++)
    if (type == number || (ps_record_type_name (type) != NULL &&
                           g_ascii_strcasecmp (ps_record_type_name (type), name) == 0))
      {
        g_array_append_val (types, type);
        return TRUE;
      }

  g_set_error (
      error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      _ ("“%s” is not a record type. Give a number, or a name such as SAMPLE, MMAP2 or COMM."),
      text);
  return FALSE;
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (GArray) types = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_auto (GStrv) names = g_steal_pointer (&type_names);
  g_autoptr (PsFile) file = NULL;
  const GPtrArray *warnings;

  for (guint i = 0; names != NULL && names[i] != NULL; i++)
    if (!add_type (types, names[i], error))
      return FALSE;

  file = ps_file_open (cli->input, NULL, NULL, NULL, error);
  if (file == NULL)
    return FALSE;

  warnings = ps_file_get_info (file)->warnings;
  for (guint i = 0; i < warnings->len; i++)
    ps_cli_warn ("%s", (const char *) warnings->pdata[i]);

  return ps_dump_write (
      file, &(PsDumpOptions){ no_hex, (const guint32 *) (void *) types->data, types->len },
      cli->out, error);
}

const PsCommand ps_command_dump = {
  .name = "dump",
  .parameters = N_ ("[FILE]"),
  .summary = N_ ("Print every record with its fields and its bytes"),
  .description =
      N_ ("The form is that of “perf report -D”, but records come in file order. Offsets of "
          "records marked “decompressed” count from the start of the decompressed data."),
  .flags = PS_CLI_INPUT,
  .entries = entries,
  .run = run,
};
