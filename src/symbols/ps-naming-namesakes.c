#include "ps-naming-private.h"

#include <string.h>

/* From the shortest, which also lasts best from one build to the next. */
typedef enum
{
  MARK_FILE,
  MARK_PATH,
  MARK_LINE,
  MARK_NUMBER,
} Mark;

static char *
make_mark (const PsNaming *self, const GArray *group, guint index, Mark mark)
{
  guint32 id = g_array_index (group, guint32, index);
  const PsNamedFunction *function = &g_array_index (self->names->functions, PsNamedFunction, id);
  const char *path = function->file != PS_NONE
                         ? self->names->files->pdata[function->file]
                         : g_array_index (self->namesakes, PsNamesake, id).unit;
  const char *file = path != NULL && strchr (path, '/') != NULL ? strrchr (path, '/') + 1 : path;

  if (mark == MARK_NUMBER)
    return g_strdup_printf ("#%u", index + 1);
  if (path == NULL)
    return g_strdup ("");
  if (mark == MARK_LINE)
    return g_strdup_printf ("%s:%u", file, function->line);
  return g_strdup (mark == MARK_FILE ? file : path);
}

/* FALSE, and nothing changes, if @mark is the same for two of them. */
static gboolean
mark_group (PsNaming *self, const char *signature, const GArray *group, Mark mark)
{
  g_autoptr (GPtrArray) marks = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < group->len; i++)
    {
      g_ptr_array_add (marks, make_mark (self, group, i, mark));
      if (!g_hash_table_add (seen, marks->pdata[i]))
        return FALSE;
    }

  for (guint i = 0; i < group->len; i++)
    {
      const char *text = marks->pdata[i];

      g_string_printf (self->key, "%s [%s]", signature, text);
      if (text[0] != '\0')
        g_array_index (self->names->functions, PsNamedFunction, g_array_index (group, guint32, i))
            .signature = ps_naming_keep (self, self->key->str);
    }
  return TRUE;
}

void
ps_naming_mark_namesakes (PsNaming *self)
{
  g_autoptr (GHashTable) groups =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  GHashTableIter iter;
  gpointer key, value;

  for (guint32 id = 0; id < self->names->functions->len; id++)
    {
      const PsNamedFunction *function =
          &g_array_index (self->names->functions, PsNamedFunction, id);
      const char *signature = function->signature != NULL ? function->signature : function->name;
      GArray *group = g_hash_table_lookup (groups, signature);

      if (group == NULL)
        g_hash_table_insert (groups, (gpointer) signature,
                             group = g_array_new (FALSE, FALSE, sizeof (guint32)));
      g_array_append_val (group, id);
    }

  for (g_hash_table_iter_init (&iter, groups); g_hash_table_iter_next (&iter, &key, &value);)
    {
      const GArray *group = value;
      Mark mark = MARK_FILE;

      if (group->len > 1 ||
          g_array_index (self->namesakes, PsNamesake, g_array_index (group, guint32, 0)).is_certain)
        while (!mark_group (self, key, group, mark))
          mark++;
    }
}
