#include "ps-record-files.h"

#include <string.h>
#include <sys/stat.h>

char *
ps_record_resolve_path (const char *typed, const char *base)
{
  g_autofree char *text = g_strstrip (g_strdup (typed != NULL ? typed : ""));

  if (text[0] == '~' && (text[1] == '/' || text[1] == '\0'))
    return g_canonicalize_filename (text + 1 + strspn (text + 1, "/"), g_get_home_dir ());
  return g_canonicalize_filename (text, base);
}

char *
ps_record_name_run (const char *output, guint run)
{
  const char *suffix = g_str_has_suffix (output, ".data") ? ".data" : "";

  return g_strdup_printf ("%.*s.run%u%s", (int) (strlen (output) - strlen (suffix)), output,
                          run + 1, suffix);
}

static char *
name_suggestion (guint number)
{
  return number == 1 ? g_strdup ("perf.data") : g_strdup_printf ("perf-%u.data", number);
}

static gboolean
is_taken (const char *path)
{
  struct stat status;

  return lstat (path, &status) == 0;
}

/* The files in @folder that have the suggested name @number. */
static GStrv
list_recordings (const char *folder, guint number)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autofree char *name = name_suggestion (number);
  g_autofree char *path = g_build_filename (folder, name, NULL);

  if (is_taken (path))
    g_strv_builder_add (paths, path);
  else
    for (guint run = 0; run < PS_RECORD_MAX_RUNS; run++)
      {
        g_autofree char *of_run = ps_record_name_run (path, run);

        if (is_taken (of_run))
          g_strv_builder_add (paths, of_run);
      }
  return g_strv_builder_end (paths);
}

char *
ps_record_suggest_output (const char *folder)
{
  g_autofree char *base = ps_record_resolve_path (folder, NULL);

  for (guint number = 1;; number++)
    {
      g_auto (GStrv) taken = list_recordings (base, number);

      if (taken[0] == NULL)
        return name_suggestion (number);
    }
}

GStrv
ps_record_find_earlier (const char *output)
{
  g_autofree char *folder = g_path_get_dirname (output);
  g_autofree char *name = g_path_get_basename (output);

  if (!g_regex_match_simple ("^perf-[1-9]\\d{0,5}(\\.run1)?\\.data$", name, G_REGEX_RAW, 0))
    return g_new0 (char *, 1);
  return list_recordings (folder, g_ascii_strtoull (name + strlen ("perf-"), NULL, 10) - 1);
}
