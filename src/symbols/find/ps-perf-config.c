#include "ps-perf-config.h"

#include "ps-host-path.h"

/* A value may be in double quotes, and outside them a comment may follow it. */
static char *
parse_value (const char *text)
{
  GString *value = g_string_new (NULL);
  gboolean quoted = FALSE;

  for (; *text != '\0' && (quoted || strchr ("#;", *text) == NULL); text++)
    if (*text == '"')
      quoted = !quoted;
    else
      g_string_append_c (value, text[0] == '\\' && text[1] != '\0' ? *++text : *text);
  return g_strstrip (g_string_free (value, FALSE));
}

/* The syntax is git's, of which GKeyFile refuses too much. The last setting counts. */
static void
read_cache_dir (const char *path, char **dir)
{
  g_autofree char *real = ps_host_resolve (ps_host_get_root (), NULL, path);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  gboolean in_section = FALSE;

  if (real == NULL || !g_file_test (real, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents (real, &text, NULL, NULL))
    return;

  lines =
      g_strsplit (g_str_has_prefix (text, "\ufeff") ? text + strlen ("\ufeff") : text, "\n", -1);
  for (guint i = 0; lines[i] != NULL; i++)
    {
      const char *line = g_strstrip (lines[i]);
      const char *rest;

      if (*line == '[')
        {
          in_section = g_ascii_strncasecmp (line, "[buildid]", strlen ("[buildid]")) == 0;
          line += in_section ? strlen ("[buildid]") : 0;
          line += strspn (line, " \t");
        }
      if (!in_section || g_ascii_strncasecmp (line, "dir", strlen ("dir")) != 0)
        continue;

      rest = line + strlen ("dir");
      rest += strspn (rest, " \t");
      if (*rest == '=')
        {
          g_free (*dir);
          *dir = parse_value (rest + 1);
        }
    }
}

char *
ps_perf_config_dup_cache_dir (const char *home)
{
  g_autofree char *users = g_build_filename (home, ".perfconfig", NULL);
  g_autofree char *dir = g_strdup (g_getenv ("PERF_BUILDID_DIR"));
  const char *only = g_getenv ("PERF_CONFIG");

  if (only == NULL)
    read_cache_dir ("/etc/perfconfig", &dir);
  read_cache_dir (only != NULL ? only : users, &dir);

  if (dir != NULL && *dir != '\0')
    return g_steal_pointer (&dir);
  return g_build_filename (home, ".debug", NULL);
}
