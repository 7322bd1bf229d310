#include "config.h"

#include <glib/gi18n.h>

#include "ps-cache.h"
#include "ps-cli.h"
#include "ps-json.h"
#include "ps-text.h"

static gboolean clear;

static const GOptionEntry entries[] = {
  { "clear", 0, 0, G_OPTION_ARG_NONE, &clear, N_ ("Remove all that it holds") },
  { NULL },
};

static void
print_json (FILE *out, const char *folder, guint64 size)
{
  PsJson json = { .out = out };

  ps_json_begin_object (&json, NULL);
  ps_json_string (&json, "folder", folder);
  ps_json_uint (&json, "bytes", size);
  ps_json_uint (&json, "max_bytes", PS_CACHE_MAX_SIZE);
  ps_json_end_object (&json);
}

static void
print_text (FILE *out, const char *folder, guint64 size)
{
  g_autofree char *name = ps_text_sanitize (folder, -1);
  g_autofree char *used = g_format_size (size);
  g_autofree char *limit = g_format_size (PS_CACHE_MAX_SIZE);

  /* Translators: the first two are sizes, such as "27 MB", and the last is a folder. */
  fprintf (out, _ ("%s of at most %s in %s\n"), used, limit, name);
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autofree char *folder = ps_cache_dup_folder ();

  if (clear && !ps_cache_clear (error))
    return FALSE;

  (cli->json ? print_json : print_text) (cli->out, folder, ps_cache_get_size ());
  return TRUE;
}

const PsCommand ps_command_cache = {
  .name = "cache",
  .parameters = "[--clear]",
  .summary = N_ ("Show or clear the cache of debug information"),
  .description = N_ ("The cache makes large, compressed debug files quicker to read again. Other "
                     "commands leave it alone when they are given --no-cache."),
  .flags = PS_CLI_JSON,
  .entries = entries,
  .run = run,
};
