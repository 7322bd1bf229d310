#include "config.h"

#include <ftw.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>

#include "ps-catalog-fields.h"
#include "ps-catalog-text.h"

/* Tells the dialects apart, and goes through the entries of one file. */

#define MAX_LEVELS_UP 4 /* from arch/arm64/arm/cmn/sys to arch/arm64, and one more */
#define MAX_STANDARD_FILES 32

typedef struct
{
  PsCatalogBuilder *builder;
  const PsCatalogFile *file;
  PsFieldsContext context;
  GHashTable *standards; /* found when first needed */
  guint n_known;         /* entries of a kind that catalogs have */
  guint n_skipped;
  guint first_skipped_line;
  char *first_problem;
} Reader;

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

GPtrArray *
ps_catalog_list_folder (const char *folder, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  GPtrArray *paths;
  const char *name;

  if (dir == NULL)
    return NULL;

  paths = g_ptr_array_new_with_free_func (g_free);
  while ((name = g_dir_read_name (dir)) != NULL)
    if (*name != '.')
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));

  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  remove (path);
  return 0;
}

void
ps_catalog_remove_folder (const char *folder)
{
  nftw (folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

gboolean
ps_catalog_is_json_file (const char *path)
{
  const char *extension = strrchr (path, '.');

  return extension != NULL && g_ascii_strcasecmp (extension, ".json") == 0 &&
         g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

static void
free_standard (gpointer data)
{
  json_object_unref (((PsFields *) data)->object);
  g_free (data);
}

static void
add_standards (GHashTable *standards, const char *path, GError **error)
{
  g_autofree char *display = g_filename_display_name (path);
  g_autofree char *text = ps_catalog_text_read (path, display, error);
  g_autoptr (JsonNode) root =
      text != NULL ? ps_catalog_text_parse_json (text, display, error) : NULL;
  JsonArray *array =
      root != NULL && JSON_NODE_HOLDS_ARRAY (root) ? json_node_get_array (root) : NULL;

  for (guint i = 0; array != NULL && i < json_array_get_length (array); i++)
    {
      JsonNode *node = json_array_get_element (array, i);
      PsFields fields;
      const char *name;

      if (!JSON_NODE_HOLDS_OBJECT (node))
        continue;

      ps_fields_init (&fields, json_node_get_object (node));
      name = fields.values[PS_FIELD_EventName] != NULL ? fields.values[PS_FIELD_EventName]
                                                       : fields.values[PS_FIELD_MetricName];
      if (name == NULL)
        continue;

      json_object_ref (fields.object);
      g_hash_table_insert (standards, g_strchomp (g_ascii_strdown (name, -1)),
                           g_memdup2 (&fields, sizeof fields));
    }
}

/* The definitions in the files of @folder. Only at the top of a tree are those sure to be catalogs,
 * whose faults are worth a warning. */
static GHashTable *
get_standards (PsCatalogBuilder *builder, const char *folder, gboolean is_top)
{
  GHashTable *standards = g_hash_table_lookup (builder->standards, folder);
  g_autoptr (GPtrArray) paths = NULL;
  guint n_files = 0;

  if (standards != NULL)
    return standards;

  standards = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_standard);
  g_hash_table_insert (builder->standards, g_strdup (folder), standards);

  paths = ps_catalog_list_folder (folder, NULL);
  for (guint i = 0; paths != NULL && i < paths->len; i++)
    {
      g_autoptr (GError) error = NULL;

      if (ps_catalog_is_json_file (paths->pdata[i]) && n_files++ < MAX_STANDARD_FILES)
        add_standards (standards, paths->pdata[i], &error);
      if (error != NULL && is_top)
        ps_catalog_builder_warn (builder, "%s", error->message);
    }

  return standards;
}

/* Definitions are beside the mapfile of the tree. A copy of a tree may have no mapfile: then they
 * are in the nearest folder above that has any. */
static GHashTable *
find_standards (PsCatalogBuilder *builder, const char *path)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);

  for (guint i = 0; i <= MAX_LEVELS_UP; i++)
    {
      char *folder = g_path_get_dirname (i == 0 ? absolute : folders->pdata[i - 1]);
      g_autofree char *mapfile = g_build_filename (folder, "mapfile.csv", NULL);

      g_ptr_array_add (folders, folder);
      if (g_file_test (mapfile, G_FILE_TEST_EXISTS))
        return get_standards (builder, folder, TRUE);
    }

  for (guint i = 1; i < MAX_LEVELS_UP; i++)
    if (g_hash_table_size (get_standards (builder, folders->pdata[i], FALSE)) > 0)
      return get_standards (builder, folders->pdata[i], FALSE);
  return get_standards (builder, folders->pdata[0], FALSE);
}

static gboolean
inherit (Reader *self, PsFields *fields, GError **error)
{
  g_autofree char *name = g_strchomp (g_ascii_strdown (fields->values[PS_FIELD_ArchStdEvent], -1));
  const PsFields *standard;

  if (self->standards == NULL)
    self->standards = find_standards (self->builder, self->file->path);

  standard = g_hash_table_lookup (self->standards, name);
  if (standard == NULL)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT,
                   _ ("The standard event “%.80s” is not defined in the folders above the file"),
                   name);
      return FALSE;
    }

  ps_fields_inherit (fields, standard);
  return TRUE;
}

static gboolean
is_compatible (const PsCatalogBuilder *builder, const char *compat)
{
  g_autoptr (GRegex) regex = compat != NULL ? ps_cpu_id_compile (compat) : NULL;

  for (guint i = 0; regex != NULL && i < builder->identifiers->len; i++)
    if (g_regex_match (regex, builder->identifiers->pdata[i], 0, NULL))
      return TRUE;
  return FALSE;
}

static gboolean
read_entry (Reader *self, PsFields *fields, GError **error)
{
  const char *const *values = fields->values;

  if (values[PS_FIELD_ArchStdEvent] == NULL && values[PS_FIELD_EventName] == NULL &&
      values[PS_FIELD_MetricName] == NULL)
    {
      /* counter.json and Intel's matrix and bit tables belong to catalogs, but name no events. */
      if (values[PS_FIELD_CountersNumGeneric] != NULL ||
          (self->context.perfmon && values[PS_FIELD_EventCode] == NULL))
        {
          self->n_known += !self->context.perfmon;
          return TRUE;
        }

      g_set_error_literal (error, PS_ERROR, PS_ERROR_CORRUPT, _ ("The entry has no name"));
      return FALSE;
    }

  self->n_known++;

  if (values[PS_FIELD_ArchStdEvent] != NULL && !inherit (self, fields, error))
    return FALSE;
  if (self->file->only_compat && !is_compatible (self->builder, values[PS_FIELD_Compat]))
    return TRUE;

  /* In older files an event can bring a metric along, with or without a name for it. */
  if (values[PS_FIELD_EventName] != NULL &&
      !ps_fields_add_event (fields, &self->context, self->builder, error))
    return FALSE;
  return values[PS_FIELD_MetricName] == NULL ||
         (values[PS_FIELD_EventName] != NULL && values[PS_FIELD_MetricExpr] == NULL) ||
         ps_fields_add_metric (fields, &self->context, self->builder, error);
}

static gboolean
read_entries (Reader *self, JsonArray *array, GError **error)
{
  const PsCatalog *catalog = self->builder->catalog;
  guint line = 1;

  for (guint i = 0; i < json_array_get_length (array); i++)
    {
      JsonNode *node = json_array_get_element (array, i);
      g_autoptr (GError) problem = NULL;
      PsFields fields;

      if (JSON_NODE_HOLDS_OBJECT (node))
        {
          ps_fields_init (&fields, json_node_get_object (node));
          line = MAX (line, fields.line);
          read_entry (self, &fields, &problem);
        }
      else
        problem = g_error_new_literal (PS_ERROR, PS_ERROR_CORRUPT, _ ("An entry is not an object"));

      if (problem == NULL && (catalog->events->len > PS_CATALOG_MAX_EVENTS ||
                              catalog->metrics->len > PS_CATALOG_MAX_METRICS))
        problem = g_error_new (PS_ERROR, PS_ERROR_LIMIT,
                               _ ("A catalog may have %d events and %d metrics at most"),
                               PS_CATALOG_MAX_EVENTS, PS_CATALOG_MAX_METRICS);

      if (g_error_matches (problem, PS_ERROR, PS_ERROR_LIMIT))
        {
          g_propagate_prefixed_error (error, g_steal_pointer (&problem),
                                      "%s:%u: ", self->context.source, line);
          return FALSE;
        }

      if (problem != NULL && self->n_skipped++ == 0)
        {
          self->first_skipped_line = line;
          self->first_problem = g_strdup (problem->message);
        }
    }

  return TRUE;
}

static const char *
topic_of_file (PsCatalogBuilder *builder, const char *path)
{
  g_autofree char *name = g_filename_display_basename (path);
  char *extension = strrchr (name, '.');

  if (extension != NULL)
    *extension = '\0';
  return ps_catalog_builder_string (
      builder, g_str_has_suffix (name, "metrics") ? "metrics" : g_strdelimit (name, "-", ' '));
}

static gboolean
refuse (const char *name, GError **error)
{
  g_set_error (error, PS_ERROR, PS_ERROR_FOREIGN,
               _ ("“%s” is not an event catalog: it lists no events or metrics"), name);
  return FALSE;
}

static gboolean
read_json (Reader *self, JsonNode *root, GError **error)
{
  static const char *const wrapped[] = { "Events", "Metrics" };
  gboolean is_catalog = g_str_has_suffix (self->file->path, "metricgroups.json");

  if (JSON_NODE_HOLDS_ARRAY (root))
    {
      is_catalog = json_array_get_length (json_node_get_array (root)) == 0;
      if (!read_entries (self, json_node_get_array (root), error))
        return FALSE;
    }

  for (guint i = 0; JSON_NODE_HOLDS_OBJECT (root) && i < G_N_ELEMENTS (wrapped); i++)
    {
      JsonObject *object = json_node_get_object (root);
      JsonNode *list = ps_json_object_find (object, wrapped[i]);

      if (list == NULL || !JSON_NODE_HOLDS_ARRAY (list))
        continue;

      if (ps_json_object_find (object, "Header") != NULL)
        {
          PsCpuKind kind = self->builder->catalog->kind;

          /* Intel's names must not be put on the encodings of another maker's CPU. */
          if (self->builder->unasked && self->builder->strict && kind != PS_CPU_INTEL)
            return TRUE;

          is_catalog = TRUE;
          self->builder->implied_kind = PS_CPU_INTEL;
        }

      self->context.perfmon = TRUE;
      if (!read_entries (self, json_node_get_array (list), error))
        return FALSE;
    }

  return is_catalog || self->n_known > 0 || refuse (self->context.source, error);
}

gboolean
ps_catalog_read_text (PsCatalogBuilder *self,
                      const PsCatalogFile *file,
                      const char *text,
                      GError **error)
{
  g_autofree char *name = g_filename_display_name (file->path);
  char first = text[strspn (text, " \t\r\n")];
  Reader reader = { .builder = self, .file = file, .context.pmu = file->pmu };
  g_autoptr (JsonNode) root = NULL;
  guint first_event = self->catalog->events->len;
  gboolean ok;

  self->has_listed_terms = FALSE;
  reader.context.source = ps_catalog_builder_string (self, name);
  reader.context.topic = topic_of_file (self, file->path);

  if (first != '[' && first != '{')
    {
      ok = ps_catalog_read_perf_list (self, text, reader.context.source);
      if (!ok)
        g_set_error (error, PS_ERROR, PS_ERROR_FOREIGN,
                     _ ("“%s” is not an event catalog: it starts neither as JSON nor as the output "
                        "of “perf list”"),
                     name);
    }
  else
    {
      root = ps_catalog_text_parse_json (text, name, error);
      ok = root != NULL && read_json (&reader, root, error);
    }

  if (ok && self->has_listed_terms)
    ps_catalog_doubt_wide_terms (self, first_event);

  if (ok && reader.n_skipped > 0)
    {
      self->catalog->n_skipped += reader.n_skipped;
      /* Translators: a file, a line number, a count, and a sentence that says what is wrong */
      ps_catalog_builder_warn (
          self,
          ngettext ("%s:%u: Skipped %u bad entry: %s",
                    "%s:%u: Skipped %u bad entries, the first of them here: %s", reader.n_skipped),
          name, reader.first_skipped_line, reader.n_skipped, reader.first_problem);
    }

  self->catalog->n_files += ok;
  g_free (reader.first_problem);
  return ok;
}

gboolean
ps_catalog_read_file (PsCatalogBuilder *self, const PsCatalogFile *file, GError **error)
{
  g_autofree char *name = g_filename_display_name (file->path);
  g_autofree char *text = NULL;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;

  text = ps_catalog_text_read (file->path, name, error);
  return text != NULL && ps_catalog_read_text (self, file, text, error);
}
