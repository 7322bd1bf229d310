#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "ps-catalog-private.h"
#include "ps-parallel.h"
#include "ps-text.h"

/* The kernel's tracepoints. tracefs has a file events/SYSTEM/NAME/format for each, with lines as in
 *
 *   field:char prev_comm[16];  offset:8;  size:16;  signed:0;
 */

#define FIELD "\tfield:"

static char *
find_events_folder (gboolean *denied)
{
  static const char *const places[] = { "kernel/tracing/events", "kernel/debug/tracing/events" };

  for (guint i = 0; i < G_N_ELEMENTS (places); i++)
    {
      g_autofree char *folder = ps_sysfs_path (places[i]);

      if (access (folder, R_OK | X_OK) == 0)
        return g_steal_pointer (&folder);
      *denied |= errno == EACCES;
    }

  return NULL;
}

/* The kernel composes each file when it is read, and there are thousands. */
static void
replace_by_format (guint index, guint worker, gpointer data)
{
  char **paths = data;
  g_autofree char *path = g_build_filename (paths[index], "format", NULL);

  g_clear_pointer (&paths[index], g_free);
  g_file_get_contents (path, &paths[index], NULL, NULL);
}

/* "prev_comm" of "char prev_comm[16]". */
static void
append_name (GString *names, const char *declaration)
{
  const char *end = g_str_has_suffix (declaration, "]") ? strrchr (declaration, '[') : NULL;
  const char *start;

  if (end == NULL)
    end = declaration + strlen (declaration);
  for (start = end; start > declaration && (g_ascii_isalnum (start[-1]) || start[-1] == '_');)
    start--;
  g_string_append_printf (names, "%s%.*s", names->len > 0 ? ", " : "", (int) (end - start), start);
}

static void
add_tracepoint (PsCatalogBuilder *self, const char *folder, const char *system, const char *format)
{
  g_autoptr (GString) fields = g_string_new (NULL);
  g_autoptr (GString) names = g_string_new (NULL);
  const char *own = format + strlen ("name: ");
  g_autofree char *name = g_strdup_printf ("%s:%.*s", system, (int) strcspn (own, "\n"), own);
  PsPmuEvent *event = ps_catalog_add_listed (self, name, NULL, "Tracepoint event", NULL);

  for (const char *at = strstr (format, FIELD); at != NULL; at = strstr (at + 1, FIELD))
    {
      const char *start = at + strlen (FIELD);
      g_autofree char *declaration = ps_text_sanitize (start, strcspn (start, ";\n"));
      const char *text = declaration;

      /* Every tracepoint starts with the same few. */
      if (strstr (text, " common_") != NULL)
        continue;

      /* These marks say only where in the record the value is kept. */
      if (g_str_has_prefix (text, "__data_loc ") || g_str_has_prefix (text, "__rel_loc "))
        text = strchr (text, ' ') + 1;
      g_string_append_printf (fields, "%s%s", fields->len > 0 ? "\n" : "", text);
      append_name (names, text);
    }

  event->fields = g_string_chunk_insert_const (self->catalog->strings, fields->str);
  event->entry.brief = ps_catalog_builder_string (self, names->str);
  event->entry.source = ps_catalog_builder_string (self, folder);
}

void
ps_catalog_add_tracepoints (PsCatalogBuilder *self)
{
  gboolean denied = FALSE;
  g_autofree char *folder = find_events_folder (&denied);
  g_autoptr (GPtrArray) systems = folder != NULL ? ps_catalog_list_folder (folder, NULL) : NULL;
  g_autoptr (GPtrArray) formats = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) owners = g_ptr_array_new ();

  self->catalog->tracefs_denied = folder == NULL && denied;

  for (guint i = 0; systems != NULL && i < systems->len; i++)
    {
      const char *system = strrchr (systems->pdata[i], '/') + 1;
      GPtrArray *paths = ps_catalog_list_folder (systems->pdata[i], NULL);

      if (paths != NULL)
        g_ptr_array_extend_and_steal (formats, paths);
      while (owners->len < formats->len)
        g_ptr_array_add (owners, (gpointer) system);
    }

  ps_parallel_for (formats->len, replace_by_format, formats->pdata);

  for (guint i = 0; i < formats->len; i++)
    if (formats->pdata[i] != NULL && g_str_has_prefix (formats->pdata[i], "name: "))
      add_tracepoint (self, folder, owners->pdata[i], formats->pdata[i]);
}
