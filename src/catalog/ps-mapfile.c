#include "config.h"

#include "ps-mapfile.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-cpu-id.h"

#define MAX_LINE 4096

enum
{
  COLUMN_PATTERN,
  COLUMN_VERSION,
  COLUMN_PATH,
  COLUMN_TYPE,
  COLUMN_CORE_TYPE,
  COLUMN_NATIVE_MODEL,
  COLUMN_ROLE,
  N_COLUMNS,
};

/* Where each column is in a row. */
typedef struct
{
  char separator;
  guint position[N_COLUMNS];
} Columns;

static void
clear_row (gpointer data)
{
  PsMapRow *row = data;

  g_free (row->pattern);
  g_free (row->path);
  g_free (row->model);
}

void
ps_mapfile_free (PsMapfile *self)
{
  g_array_unref (self->rows);
  g_array_unref (self->bad_lines);
  g_free (self);
}

static GPtrArray *
split_cells (const char *line, char separator)
{
  GPtrArray *cells = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) cell = g_string_new (NULL);
  gboolean quoted = FALSE;

  for (;; line++)
    {
      if (*line == '\0' || (*line == separator && !quoted))
        {
          g_ptr_array_add (cells, g_strstrip (g_strdup (cell->str)));
          g_string_truncate (cell, 0);
          if (*line == '\0')
            return cells;
        }
      else if (*line != '"')
        g_string_append_c (cell, *line);
      else if (quoted && line[1] == '"')
        g_string_append_c (cell, *line++);
      else
        quoted = !quoted;
    }
}

/* Spreadsheets save with semicolons or tabs, and people move columns. TRUE for a row of titles. */
static gboolean
read_titles (Columns *columns, const char *line)
{
  static const char *const titles[N_COLUMNS] = {
    "Family-model", "Version",         "Filename",       "EventType",
    "Core Type",    "Native Model ID", "Core Role Name",
  };

  for (const char *separator = ",;\t|"; *separator != '\0'; separator++)
    {
      g_autoptr (GPtrArray) cells = split_cells (line, *separator);
      Columns found = { .separator = *separator };

      for (guint column = 0; column < N_COLUMNS; column++)
        {
          found.position[column] = G_MAXUINT;
          for (guint i = 0; i < cells->len; i++)
            if (g_ascii_strcasecmp (cells->pdata[i], titles[column]) == 0)
              found.position[column] = i;
        }

      if (found.position[COLUMN_PATTERN] != G_MAXUINT && found.position[COLUMN_PATH] != G_MAXUINT)
        {
          *columns = found;
          return TRUE;
        }
    }

  return FALSE;
}

static const char *
get_cell (const Columns *columns, const GPtrArray *cells, guint column)
{
  return columns->position[column] < cells->len ? cells->pdata[columns->position[column]] : "";
}

static const char *
pmu_of_role (const char *role)
{
  if (g_ascii_strcasecmp (role, "Core") == 0)
    return "cpu_core";
  if (g_ascii_strcasecmp (role, "Atom") == 0)
    return "cpu_atom";
  return g_ascii_strcasecmp (role, "LowPower_Atom") == 0 ? "cpu_lowpower" : NULL;
}

static gboolean
stays_inside (const char *path)
{
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);

  return *path != '\0' && !g_strv_contains ((const char *const *) parts, "..");
}

/* intel/perfmon has no names but those of its files: "skylake_core.json", and for a hybrid CPU
 * "alderlake_gracemont_core.json". */
static char *
model_of_file (const char *path, gboolean hybrid)
{
  g_autofree char *base = g_path_get_basename (path);
  char *model = g_ascii_strdown (base, -1);
  char *end = hybrid ? strchr (model, '_') : strrchr (model, '_');

  if (end == NULL)
    end = strrchr (model, '.');
  if (end != NULL)
    *end = '\0';
  return model;
}

static gboolean
add_row (PsMapfile *self, GHashTable *models, const Columns *columns, const GPtrArray *cells)
{
  const char *pattern = get_cell (columns, cells, COLUMN_PATTERN);
  g_autofree char *path =
      g_strdelimit (g_strdup (get_cell (columns, cells, COLUMN_PATH)), "\\", '/');
  g_autofree char *type = g_ascii_strdown (get_cell (columns, cells, COLUMN_TYPE), -1);
  g_autofree char *lower = g_ascii_strdown (path, -1);
  const char *relative = path + strspn (path, "/");
  const char *model = g_hash_table_lookup (models, pattern);
  PsMapRow row = { 0 };

  if (model == NULL)
    {
      g_autoptr (GRegex) regex = *pattern != '\0' ? ps_cpu_id_compile (pattern) : NULL;

      if (regex == NULL)
        return FALSE;
    }
  if (!stays_inside (relative))
    return FALSE;

  row.pattern = g_strdup (pattern);
  row.path = g_strdup (relative);
  row.pmu = pmu_of_role (get_cell (columns, cells, COLUMN_ROLE));
  row.is_file = g_str_has_suffix (lower, ".json");
  row.has_entries = *type == '\0' || !row.is_file || g_str_equal (type, "core") ||
                    g_str_equal (type, "hybridcore") || g_str_has_prefix (type, "uncore") ||
                    g_str_equal (type, "metrics");

  if (!row.is_file)
    row.model = g_strdup (relative);
  else
    row.model = model != NULL ? g_strdup (model) : model_of_file (relative, row.pmu != NULL);

  g_array_append_val (self->rows, row);
  g_hash_table_insert (models, row.pattern, row.model);
  return TRUE;
}

PsMapfile *
ps_mapfile_parse (const char *text, const char *name, GError **error)
{
  g_autoptr (PsMapfile) self = g_new0 (PsMapfile, 1);
  g_autoptr (GHashTable) models = g_hash_table_new (g_str_hash, g_str_equal);
  Columns columns = { ',', { 0, 1, 2, 3, 4, 5, 6 } };
  guint number = 0;

  self->rows = g_array_new (FALSE, FALSE, sizeof (PsMapRow));
  self->bad_lines = g_array_new (FALSE, FALSE, sizeof (guint));
  g_array_set_clear_func (self->rows, clear_row);

  while (*text != '\0')
    {
      gsize length = strcspn (text, "\n");
      g_autofree char *line = NULL;
      g_autoptr (GPtrArray) cells = NULL;
      char first;

      if (++number > PS_MAPFILE_MAX_ROWS || length > MAX_LINE)
        {
          g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                       _ ("%s:%u: A mapfile may have %d lines of %d bytes at most"), name, number,
                       PS_MAPFILE_MAX_ROWS, MAX_LINE);
          return NULL;
        }

      line = g_strndup (text, length);
      text += length + (text[length] != '\0');

      first = line[strspn (line, " \t,;\"")];
      if (first == '\0' || first == '#')
        continue;
      if (self->rows->len == 0 && read_titles (&columns, line))
        {
          g_array_set_size (self->bad_lines, 0);
          continue;
        }

      cells = split_cells (line, columns.separator);

      /* The first line holds titles, whatever they are, unless it plainly names a CPU. */
      if (number == 1 && ps_cpu_id_get_kind (cells->pdata[0]) == PS_CPU_UNKNOWN)
        continue;
      if (!add_row (self, models, &columns, cells))
        g_array_append_val (self->bad_lines, number);
    }

  if (self->rows->len == 0 && self->bad_lines->len > 0)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_FOREIGN,
                   _ ("%s:%u: This is not a mapfile: a row has a CPU pattern, a version, a path "
                      "and a type, with commas between them"),
                   name, g_array_index (self->bad_lines, guint, 0));
      return NULL;
    }

  return g_steal_pointer (&self);
}

GPtrArray *
ps_mapfile_select (const PsMapfile *self, const char *name, const char *id)
{
  GPtrArray *selected = g_ptr_array_new ();
  const char *named = NULL; /* the pattern of the model called @name */

  for (guint i = 0; name != NULL && named == NULL && i < self->rows->len; i++)
    if (g_ascii_strcasecmp (g_array_index (self->rows, PsMapRow, i).model, name) == 0)
      named = g_array_index (self->rows, PsMapRow, i).pattern;

  for (guint i = 0; i < self->rows->len; i++)
    {
      PsMapRow *row = &g_array_index (self->rows, PsMapRow, i);

      if (named != NULL ? !g_str_equal (row->pattern, named)
                        : id == NULL || !ps_cpu_id_matches (row->pattern, id))
        continue;

      g_ptr_array_add (selected, row);
      if (!row->is_file)
        break;
    }

  return selected;
}
