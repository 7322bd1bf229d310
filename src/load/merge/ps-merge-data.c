/* The maps of data of several profiles. Variables and mappings that look alike become one. Cache
 * lines never do: each recording had memory of its own. */

#include "ps-merge-private.h"

#include "ps-key-table.h"
#include "ps-sort.h"

typedef struct
{
  PsInterner *interner;
  PsDataMap *map;
  GHashTable *texts; /* one copy of each, so that a text is known by its address */
  PsKeyTable regions, variables;
} Merge;

static const char *
keep (Merge *self, const char *text)
{
  if (text != NULL && !g_hash_table_contains (self->texts, text))
    g_hash_table_add (self->texts, (gpointer) ps_interner_keep (self->interner, text));
  return text != NULL ? g_hash_table_lookup (self->texts, text) : NULL;
}

static guint32
add_region (Merge *self, PsRegion region, guint part)
{
  guint32 id;

  region.name = keep (self, region.name);
  region.path = keep (self, region.path);
  id = ps_key_table_intern (
      &self->regions,
      region.kind == PS_REGION_ANONYMOUS
          ? (PsKey){ region.start, region.end, part, region.kind }
          : (PsKey){ (guintptr) region.name, (guintptr) region.path, 0, region.kind });
  if (id == self->map->regions->len)
    g_array_append_val (self->map->regions, region);
  return id;
}

static gboolean
layouts_equal (const PsTypeLayout *a, const PsTypeLayout *b)
{
  if (a->types->len != b->types->len || a->members->len != b->members->len)
    return FALSE;

  for (guint i = 0; i < a->types->len; i++)
    if (ps_type_layout_at (a, i)->size != ps_type_layout_at (b, i)->size)
      return FALSE;

  for (guint i = 0; i < a->members->len; i++)
    {
      const PsMember *x = &g_array_index (a->members, PsMember, i);
      const PsMember *y = &g_array_index (b->members, PsMember, i);

      if (x->bit_offset != y->bit_offset || x->type != y->type || g_strcmp0 (x->name, y->name) != 0)
        return FALSE;
    }
  return TRUE;
}

/* Another build may have moved the fields about, and is then another variable. */
static guint32
add_variable (Merge *self, const PsDataMap *from, const PsAccess *access, guint32 region)
{
  PsVariable variable = *ps_data_map_get_variable (from, access->variable);
  PsTypeLayout *layout = variable.layout != PS_NONE ? from->layouts->pdata[variable.layout] : NULL;
  PsDataMap *map = self->map;

  variable.name = keep (self, variable.name);
  variable.place = keep (self, variable.place);
  for (PsKey key = { (guintptr) variable.name, (guintptr) variable.place, region };; key.d++)
    {
      guint32 id = ps_key_table_intern (&self->variables, key);
      const PsVariable *known;

      if (id == map->variables->len)
        {
          variable.layout = layout != NULL ? map->layouts->len : PS_NONE;
          if (layout != NULL)
            g_ptr_array_add (map->layouts, ps_type_layout_ref (layout));
          g_array_append_val (map->variables, variable);
          return id;
        }

      known = ps_data_map_get_variable (map, id);
      if (known->size == variable.size && (known->layout != PS_NONE) == (layout != NULL) &&
          (layout == NULL || layouts_equal (layout, map->layouts->pdata[known->layout])))
        return id;
    }
}

static void
add_map (Merge *self, const PsDataMap *from, const guint32 *rows, guint part)
{
  g_autofree guint32 *regions = g_new (guint32, from->regions->len);
  g_auto (PsIdMap) variables = { 0 };

  for (guint i = 0; i < from->regions->len; i++)
    regions[i] = add_region (self, *ps_data_map_get_region (from, i), part);

  for (guint i = 0; i < from->accesses->len; i++)
    {
      PsAccess access = *ps_data_map_get_access (from, i);

      access.row = rows[access.row];
      access.line += self->map->n_lines;
      access.region = regions[access.region];
      if (access.variable != PS_NONE)
        {
          if (ps_id_map_get (&variables, access.variable) == PS_NONE)
            ps_id_map_set (&variables, access.variable,
                           add_variable (self, from, &access, access.region));
          access.variable = ps_id_map_get (&variables, access.variable);
        }
      g_array_append_val (self->map->accesses, access);
    }

  self->map->n_lines += from->n_lines;
  self->map->line_size = MAX (self->map->line_size, from->line_size);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsAccess *) a)->row, ((const PsAccess *) b)->row);
}

PsDataMap *
ps_merge_data (PsInterner *interner, PsProfile *const *profiles, guint n, const guint32 *rows)
{
  g_autoptr (GHashTable) texts = g_hash_table_new (g_str_hash, g_str_equal);
  Merge self = { interner, NULL, texts };

  for (guint i = 0; i < n; rows += profiles[i++]->samples.n)
    if (profiles[i]->data != NULL)
      {
        if (self.map == NULL)
          self.map = ps_data_map_new (profiles[i]->data->line_size);
        add_map (&self, profiles[i]->data, rows, i);
      }

  if (self.map != NULL)
    ps_sort (self.map->accesses->data, self.map->accesses->len, sizeof (PsAccess), compare_rows,
             NULL);
  ps_key_table_clear (&self.regions);
  ps_key_table_clear (&self.variables);
  return self.map;
}
