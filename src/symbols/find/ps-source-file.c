#include "config.h"

#include "ps-source-file.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-host-path.h"
#include "ps-paths.h"
#include "ps-read.h"
#include "ps-text.h"

/* Files that were copied along with a recording get their times in no particular order. */
#define COPY_SECONDS 5

/* A start for each line could be many times the size of the file. */
#define LINES_PER_START 8

/* Undoes ps_text_sanitize(), for paths that are not UTF-8. */
static char *
to_raw_path (const char *name)
{
  GString *raw = g_string_new (NULL);

  for (; *name != '\0'; name++)
    {
      if (name[0] == '\\' && name[1] == 'x' && g_ascii_isxdigit (name[2]) &&
          g_ascii_isxdigit (name[3]))
        {
          g_string_append_c (raw,
                             g_ascii_xdigit_value (name[2]) << 4 | g_ascii_xdigit_value (name[3]));
          name += 3;
        }
      else
        g_string_append_c (raw, *name);
    }

  return g_string_free (raw, FALSE);
}

/* FROM matches whole components only. An empty FROM matches every path. */
static char *
apply_map (const char *map, const char *path)
{
  const char *equals = strchr (map, '=');
  gsize length;

  if (equals == NULL)
    return NULL;

  length = equals - map;
  while (length > 0 && map[length - 1] == '/')
    length--;

  if (strncmp (path, map, length) != 0 ||
      (length > 0 && path[length] != '/' && path[length] != '\0'))
    return NULL;

  return g_build_filename (equals + 1, path + length, NULL);
}

static GPtrArray *
list_candidates (PsFinder *finder, const char *path)
{
  GPtrArray *candidates = g_ptr_array_new_with_free_func (g_free);

  for (char **map = finder->options.source_maps; map != NULL && *map != NULL; map++)
    {
      char *mapped = apply_map (*map, path);

      if (mapped != NULL)
        g_ptr_array_add (candidates, mapped);

      /* "build/../src/a.c" is also there in a tree that was never built. */
      if (mapped != NULL && strstr (mapped, "/../") != NULL)
        g_ptr_array_add (candidates, g_canonicalize_filename (mapped, NULL));
    }

  if (finder->options.sysroot != NULL)
    {
      char *rooted = ps_host_resolve (ps_host_get_root (), finder->options.sysroot, path);

      g_ptr_array_add (candidates, rooted != NULL
                                       ? rooted
                                       : g_build_filename (finder->options.sysroot, path, NULL));
    }

  g_ptr_array_add (candidates, g_strdup (path));

  /* Reproducible builds leave the compilation folder out. */
  if (!g_path_is_absolute (path))
    {
      for (char **dir = finder->options.search_dirs; dir != NULL && *dir != NULL; dir++)
        g_ptr_array_add (candidates, g_build_filename (*dir, path, NULL));
      if (finder->recording_dir != NULL)
        g_ptr_array_add (candidates, g_build_filename (finder->recording_dir, path, NULL));
    }

  return candidates;
}

static char *
clean_line (const char *start, const char *end)
{
  GString *out = g_string_sized_new (end - start);
  gboolean cut;

  if (end > start && end[-1] == '\r')
    end--;

  cut = end - start > PS_SOURCE_FILE_MAX_LINE;
  if (cut)
    {
      const char *last = g_utf8_find_prev_char (start, start + PS_SOURCE_FILE_MAX_LINE + 1);

      end = last != NULL ? last : start + PS_SOURCE_FILE_MAX_LINE;
    }

  while (start < end)
    {
      const char *run = start;

      while (start < end && *start != '\t' && *start != '\f')
        start++;
      ps_text_append_sanitized (out, run, start - run);
      if (start < end)
        g_string_append_c (out, *start++ == '\t' ? '\t' : ' ');
    }

  if (cut)
    g_string_append (out, "…");
  return g_string_free (out, FALSE);
}

static const char *
find_line_end (const PsSourceFile *self, const char *line)
{
  const char *end = self->text + self->size;
  const char *newline = memchr (line, '\n', end - line);

  return newline != NULL ? newline : end;
}

static void
take_text (PsSourceFile *self, char *text, gsize size)
{
  g_free (self->text);
  self->text = text;
  self->size = size;
  self->n_lines = 0;
  g_array_set_size (self->starts, 0);
  g_clear_pointer (&self->problem, g_free);

  for (gsize start = 0; start < size; start = find_line_end (self, text + start) - text + 1)
    if (self->n_lines++ % LINES_PER_START == 0)
      g_array_append_val (self->starts, start);
}

void
ps_source_file_take_excerpt (PsSourceFile *self, char *text)
{
  self->excerpt = TRUE;
  g_clear_pointer (&self->raw_path, g_free);
  g_free (self->path);
  self->path = g_strdup (self->name);
  take_text (self, text, strlen (text));
}

char *
ps_source_file_dup_line (const PsSourceFile *self, guint32 number)
{
  const char *line, *end;

  if (number == 0 || number > self->n_lines)
    return NULL;

  line = self->text + g_array_index (self->starts, gsize, (number - 1) / LINES_PER_START);
  for (guint i = 0; i < (number - 1) % LINES_PER_START; i++)
    line = find_line_end (self, line) + 1;
  end = find_line_end (self, line);
  return self->excerpt ? g_strndup (line, end - line) : clean_line (line, end);
}

/* The first file that is there but of no use is the one to explain. */
static void
note_problem (PsSourceFile *self, char *problem)
{
  if (self->problem == NULL)
    self->problem = problem;
  else
    g_free (problem);
}

static gboolean
try_path (PsSourceFile *self, const char *path, gint64 built)
{
  char *shown = ps_text_sanitize (path, -1);
  int fd = ps_finder_open_host_file (path, NULL);
  g_autofree char *text = NULL;
  struct stat status;
  gsize size = 0;

  g_ptr_array_add (self->tried, shown);

  if (fd < 0)
    {
      if (stat (path, &status) != 0)
        return FALSE;

      if (S_ISREG (status.st_mode))
        note_problem (self, g_strdup_printf (_ ("“%s” cannot be read."), shown));
      else
        note_problem (self, g_strdup_printf (_ ("“%s” is not a regular file."), shown));
      return FALSE;
    }

  if (fstat (fd, &status) == 0)
    text = ps_read_text (fd, PS_SOURCE_FILE_MAX_BYTES, &size);
  if (text == NULL)
    note_problem (self, errno == EFBIG
                            ? g_strdup_printf (_ ("“%s” is larger than the limit of %d MiB."),
                                               shown, PS_SOURCE_FILE_MAX_BYTES >> 20)
                            : g_strdup_printf (_ ("“%s” cannot be read."), shown));
  close (fd);
  if (text == NULL)
    return FALSE;

  if (memchr (text, '\0', size) != NULL)
    {
      note_problem (self, g_strdup_printf (_ ("“%s” is not a text file."), shown));
      return FALSE;
    }

  g_free (self->raw_path);
  self->raw_path =
      g_path_is_absolute (path) ? g_strdup (path) : g_canonicalize_filename (path, NULL);
  g_free (self->path);
  self->path = g_strdup (shown);
  self->newer = built > 0 && status.st_mtime > built;
  take_text (self, g_steal_pointer (&text), size);
  return TRUE;
}

/* The example's sources come with it, so they are the right ones whatever their dates, and wherever
 * they have been copied along with it. */
static gboolean
is_of_example (const PsSourceFile *self, const char *base)
{
  g_autofree char *name = g_build_filename ("example", base, NULL);
  g_autofree char *path = ps_paths_find_data (name);
  g_autofree char *text = NULL;
  gsize size;

  return path != NULL && g_file_get_contents (path, &text, &size, NULL) && size == self->size &&
         memcmp (text, self->text, size) == 0;
}

PsSourceFile *
ps_source_file_load (PsFinder *finder, PsBinary *binary, const char *name, gint64 built)
{
  PsSourceFile *self = g_atomic_rc_box_new0 (PsSourceFile);
  g_autofree char *raw = to_raw_path (name);
  g_autoptr (GPtrArray) candidates = list_candidates (finder, raw);

  self->name = g_strdup (name);
  self->starts = g_array_new (FALSE, FALSE, sizeof (gsize));
  self->tried = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < candidates->len && self->path == NULL; i++)
    try_path (self, candidates->pdata[i], built);

  /* A server's copy belongs to this very build, so it also beats a file that was edited since. */
  if (binary != NULL && (self->path == NULL || self->newer))
    {
      g_autofree char *fetched = ps_binary_fetch_source (binary, raw, NULL);

      if (fetched != NULL)
        try_path (self, fetched, 0);
    }

  if (self->path == NULL && finder->recording_dir != NULL)
    {
      g_autofree char *base = g_path_get_basename (raw);
      g_autofree char *beside = g_build_filename (finder->recording_dir, base, NULL);

      self->guessed = try_path (self, beside, built > 0 ? built + COPY_SECONDS : 0);
      if (self->guessed && is_of_example (self, base))
        self->guessed = self->newer = FALSE;
    }

  if (self->path != NULL)
    g_clear_pointer (&self->problem, g_free);
  else
    note_problem (self, g_strdup_printf (_ ("The source file “%s” was not found."), name));

  return self;
}

static void
source_file_clear (gpointer data)
{
  PsSourceFile *self = data;

  g_free (self->name);
  g_free (self->path);
  g_free (self->problem);
  g_free (self->raw_path);
  g_free (self->text);
  g_array_unref (self->starts);
  g_ptr_array_unref (self->tried);
}

PsSourceFile *
ps_source_file_ref (PsSourceFile *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ps_source_file_unref (PsSourceFile *self)
{
  g_atomic_rc_box_release_full (self, source_file_clear);
}

char *
ps_source_map_between (const char *name, const char *path)
{
  g_autofree char *from = to_raw_path (name);
  gsize a = strlen (from), b = strlen (path);
  gsize from_length = a, to_length = b;

  /* FROM keeps at least one component: an empty one would send every path to TO. */
  while (a > 1 && b > 1 && from[a - 1] == path[b - 1])
    {
      a--;
      b--;
      if (from[a] == '/')
        {
          from_length = a;
          to_length = b;
        }
    }

  return g_strdup_printf ("%.*s=%.*s", (int) from_length, from, (int) to_length, path);
}
