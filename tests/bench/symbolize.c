/* Prints the frames of addresses as JSON lines, and then what became of the search.
 *
 *   symbolize [OPTION]... BINARY < ADDRESSES    link-time addresses in hexadecimal, rising
 *   symbolize --addresses-of RECORDING          lists each file and its distinct addresses
 */

#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "ps-binary.h"
#include "ps-json.h"
#include "ps-loader.h"

static PsSymbolOptions options;
static char *build_id_text, *recording, *hostname, *source, *addresses_of, *truncated;
static gint64 inode;
static int detail = PS_DETAIL_LINES;
static gboolean as_offsets, cancel_download;

static const GOptionEntry entries[] = {
  { "addresses-of", 0, 0, G_OPTION_ARG_FILENAME, &addresses_of, "List a recording's addresses" },
  { "build-id", 0, 0, G_OPTION_ARG_STRING, &build_id_text, "The recorded build id" },
  { "inode", 0, 0, G_OPTION_ARG_INT64, &inode, "The recorded inode" },
  { "hostname", 0, 0, G_OPTION_ARG_STRING, &hostname, "The recorded machine" },
  { "recording", 0, 0, G_OPTION_ARG_FILENAME, &recording,
    "Stands for the recording's place and time" },
  { "detail", 0, 0, G_OPTION_ARG_INT, &detail, "A PsDetail" },
  { "offsets", 0, 0, G_OPTION_ARG_NONE, &as_offsets, "Read file offsets" },
  { "source", 0, 0, G_OPTION_ARG_FILENAME, &source, "Download this source file too" },
  { "cancel-download", 0, 0, G_OPTION_ARG_NONE, &cancel_download,
    "Cancel once a download is under way" },
  { "truncate", 0, 0, G_OPTION_ARG_FILENAME, &truncated,
    "Empty this file once the binary is found" },
  { NULL },
};

static int
list_addresses (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PsProfile) profile =
      ps_profile_load (addresses_of, &options, PS_DETAIL_NONE, NULL, &error);
  PsJson json = { .out = stdout };

  if (profile == NULL)
    {
      g_printerr ("%s\n", error->message);
      return EXIT_FAILURE;
    }

  for (guint32 id = 0; id < profile->n_dsos; id++)
    {
      if (profile->dsos[id].kind != PS_DSO_FILE || profile->dsos[id].status.path == NULL)
        continue;

      ps_json_begin_object (&json, NULL);
      ps_json_string (&json, "path", profile->dsos[id].status.path);
      ps_json_begin_array (&json, "addresses");
      for (guint32 i = 0; i < profile->n_locations; i++)
        if (profile->locations[i].dso == id)
          ps_json_uint (&json, NULL, profile->locations[i].address);
      ps_json_end_array (&json);
      ps_json_end_object (&json);
    }
  return EXIT_SUCCESS;
}

static void
print_frame (PsJson *json, const PsNames *names, const PsNamedFrame *frame)
{
  ps_json_begin_object (json, NULL);
  if (frame->function == PS_NONE)
    ps_json_string (json, "name", NULL);
  else
    {
      const PsNamedFunction *function =
          &g_array_index (names->functions, PsNamedFunction, frame->function);

      ps_json_uint (json, "function", frame->function);
      ps_json_string (json, "name", function->name);
      ps_json_string (json, "signature", function->signature);
      ps_json_uint (json, "declared_line", function->line);
    }
  ps_json_string (json, "file", frame->file != PS_NONE ? names->files->pdata[frame->file] : NULL);
  ps_json_uint (json, "line", frame->line);
  ps_json_end_object (json);
}

static void
print_names (PsJson *json, const PsNames *names)
{
  for (guint i = 0; i < names->addresses->len; i++)
    {
      const PsNamedAddress *entry = &g_array_index (names->addresses, PsNamedAddress, i);

      ps_json_begin_object (json, NULL);
      ps_json_uint (json, "address", entry->address);
      ps_json_uint (json, "start", entry->symbol_start);
      ps_json_uint (json, "size", entry->symbol_size);
      ps_json_begin_array (json, "frames");
      for (guint k = 0; k < entry->n_frames; k++)
        print_frame (json, names,
                     &g_array_index (names->frames, PsNamedFrame, entry->first_frame + k));
      ps_json_end_array (json);
      ps_json_end_object (json);
    }
}

static void
print_strings (PsJson *json, const char *key, const GPtrArray *strings)
{
  ps_json_begin_array (json, key);
  for (guint i = 0; strings != NULL && i < strings->len; i++)
    ps_json_string (json, NULL, strings->pdata[i]);
  ps_json_end_array (json);
}

static void
print_status (PsJson *json, PsBinary *binary)
{
  static const char *const states[] = { "missing", "mismatched", "unverified", "verified" };
  const PsBinaryStatus *status = ps_binary_get_status (binary);
  g_autofree char *copy = source != NULL ? ps_binary_fetch_source (binary, source, NULL) : NULL;

  ps_json_begin_object (json, NULL);
  ps_json_string (json, "state", states[status->state]);
  ps_json_string (json, "path", status->path);
  ps_json_string (json, "debug_path", status->debug_path);
  ps_json_string (json, "source", copy);
  ps_json_bool (json, "has_symbols", status->has_symbols);
  ps_json_bool (json, "has_debug_info", status->has_debug_info);
  ps_json_bool (json, "newer", status->newer);
  print_strings (json, "tried", status->tried);
  print_strings (json, "problems", status->problems);
  ps_json_end_object (json);
}

static void
on_progress (const char *message, double fraction, gpointer cancellable)
{
  static int n_reports;

  g_printerr ("%s\n", message);
  if (cancel_download && ++n_reports == 3)
    g_cancellable_cancel (cancellable);
}

static PsBuildId
parse_build_id (const char *text)
{
  PsBuildId id = { 0 };

  for (; text != NULL && text[0] != '\0' && text[1] != '\0' && id.size < PS_BUILD_ID_MAX; text += 2)
    id.bytes[id.size++] = g_ascii_xdigit_value (text[0]) * 16 + g_ascii_xdigit_value (text[1]);
  return id;
}

static int
symbolize (const char *path)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  PsFileInfo info = { .hostname = hostname };
  PsProgress progress = { cancellable, on_progress, cancellable };
  PsBuildId id = parse_build_id (build_id_text);
  g_autoptr (PsFinder) finder = ps_finder_new (&options, recording, &info, &progress);
  g_autoptr (PsBinary) binary =
      ps_binary_new (finder, path, &id, &(PsMappedFile){ .inode = inode });
  g_autoptr (GArray) addresses = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (PsNames) names = NULL;
  PsJson json = { .out = stdout };
  guint64 address;
  char line[64];

  while (fgets (line, sizeof line, stdin) != NULL)
    {
      address = g_ascii_strtoull (line, NULL, 16);
      g_array_append_val (addresses, address);
    }

  finder->expect_inlines = detail >= PS_DETAIL_INLINES;
  if (truncated != NULL &&
      (!ps_binary_offset_to_address (binary, 0, &address) || truncate (truncated, 0) != 0))
    return EXIT_FAILURE;

  names = (as_offsets ? ps_binary_resolve : ps_binary_resolve_addresses) (
      binary, (const guint64 *) addresses->data, addresses->len, detail);
  print_names (&json, names);
  print_status (&json, binary);
  return EXIT_SUCCESS;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("BINARY");

  setlocale (LC_ALL, "");
  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_add_group (context, ps_symbol_options_group_new (&options));
  if (!g_option_context_parse (context, &argc, &argv, NULL) ||
      argc != (addresses_of != NULL ? 1 : 2))
    {
      g_printerr ("See --help.\n");
      return 2;
    }

  return addresses_of != NULL ? list_addresses () : symbolize (argv[1]);
}
