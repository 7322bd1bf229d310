/* The options that perf has for the ends of stacks. The first two ask about the sampled function
 * as it was recorded; frames are taken off after the transforms. */

#include "ps-selection-private.h"

/* The path that ends in the sampled frame, which for a wait is the one above its state. */
static guint32
find_sampled (const PsStackTable *paths, guint32 path)
{
  const PsStackNode *node = &paths->nodes[path];

  return path != PS_STACK_ROOT && ps_function_is_wait (PS_PATH_FUNCTION (node->item)) &&
                 node->parent != PS_STACK_ROOT
             ? node->parent
             : path;
}

static gboolean
is_unresolved (const PsProfile *profile, guint32 function)
{
  return function == PS_FUNCTION_UNKNOWN ||
         (function >= PS_N_FIXED_FUNCTIONS && !profile->functions[function].named &&
          !ps_function_is_binary (profile, function));
}

gboolean
ps_path_is_unresolved (const PsProfile *profile, guint32 path)
{
  guint32 sampled = find_sampled (&profile->paths, path);

  return sampled == PS_STACK_ROOT ||
         is_unresolved (profile, PS_PATH_FUNCTION (profile->paths.nodes[sampled].item));
}

static gboolean
has_name_in (const PsFunction *function, GHashTable *names)
{
  g_auto (GStrv) aliases =
      g_strsplit (function->aliases != NULL ? function->aliases : "", "\n", -1);

  for (guint i = 0; aliases[i] != NULL; i++)
    if (g_hash_table_contains (names, aliases[i]))
      return TRUE;
  return g_hash_table_contains (names, function->name) ||
         g_hash_table_contains (names, function->signature);
}

/* Code that was inlined is sampled in its own function and in those that it went into. */
static void
keep_sampled_in (const PsProfile *profile, const PsQuerySpec *spec, guint32 *map)
{
  const PsStackTable *paths = &profile->paths;
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree guint8 *wanted = NULL;
  g_autofree guint8 *inside = NULL;

  for (guint i = 0; i < spec->filters->len; i++)
    if (g_array_index (spec->filters, PsFilter, i).kind == PS_FILTER_SYMBOL)
      g_hash_table_add (names, g_array_index (spec->filters, PsFilter, i).text);
  if (g_hash_table_size (names) == 0)
    return;

  wanted = g_new (guint8, profile->n_functions);
  for (guint32 i = 0; i < profile->n_functions; i++)
    wanted[i] = has_name_in (&profile->functions[i], names);

  inside = g_new0 (guint8, paths->n);
  map[PS_STACK_ROOT] = PS_NONE;
  for (guint32 i = 1; i < paths->n; i++)
    {
      const PsStackNode *node = &paths->nodes[i];
      gboolean named = wanted[PS_PATH_FUNCTION (node->item)];

      inside[i] =
          PS_PATH_INLINED (node->item) ? inside[node->parent] || (named && spec->inlines) : named;
      if (!inside[find_sampled (paths, i)])
        map[i] = PS_NONE;
    }
}

/* What becomes of @path of @from in @to. @items is scratch. */
static guint32
keep_innermost (const PsStackTable *from, guint32 path, guint n, GArray *items, PsStackTable *to)
{
  guint32 result = PS_STACK_ROOT;

  g_array_set_size (items, 0);
  for (; path != PS_STACK_ROOT && n > 0; path = from->nodes[path].parent)
    {
      guint32 item = from->nodes[path].item;

      g_array_append_val (items, item);
      n -= !PS_PATH_INLINED (item) && !ps_function_is_wait (PS_PATH_FUNCTION (item));
    }

  for (guint i = items->len; i > 0; i--)
    result = ps_stack_table_push (to, result, g_array_index (items, guint32, i - 1));
  return result;
}

/* Takes @table and @map, which leads into it from the selection's paths. */
static void
replace_paths (PsSelection *self, PsStackTable table, guint32 *map)
{
  for (guint32 i = 0; i < self->profile->paths.n; i++)
    if (self->rewrite.map[i] != PS_NONE)
      self->rewrite.map[i] = map[self->rewrite.map[i]];

  ps_stack_table_freeze (&table);
  ps_stack_table_clear (&self->cut_paths);
  self->cut_paths = table;
  self->paths = &self->cut_paths;
  g_free (map);
}

static void
cut_outer_frames (PsSelection *self)
{
  g_autoptr (GArray) items = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 *map = g_new0 (guint32, self->paths->n);
  g_autofree guint32 *depths = g_new0 (guint32, self->paths->n);
  PsStackTable table;

  ps_stack_table_init (&table);
  for (guint32 i = 1; i < self->paths->n; i++)
    {
      const PsStackNode *node = &self->paths->nodes[i];
      gboolean counts =
          !PS_PATH_INLINED (node->item) && !ps_function_is_wait (PS_PATH_FUNCTION (node->item));

      depths[i] = depths[node->parent] + counts;
      map[i] = counts && depths[i] > self->spec->max_stack
                   ? keep_innermost (self->paths, i, self->spec->max_stack, items, &table)
                   : ps_stack_table_push (&table, map[node->parent], node->item);
    }

  replace_paths (self, table, map);
}

static void
cut_unresolved_frames (PsSelection *self)
{
  guint32 *map = g_new0 (guint32, self->paths->n);
  PsStackTable table;

  ps_stack_table_init (&table);
  for (guint32 i = 1; i < self->paths->n; i++)
    {
      const PsStackNode *node = &self->paths->nodes[i];

      map[i] = is_unresolved (self->profile, PS_PATH_FUNCTION (node->item))
                   ? map[node->parent]
                   : ps_stack_table_push (&table, map[node->parent], node->item);
    }

  replace_paths (self, table, map);
}

void
ps_selection_trim_paths (PsSelection *self)
{
  self->paths = self->rewrite.paths;
  self->path_map = self->rewrite.map;
  keep_sampled_in (self->profile, self->spec, self->rewrite.map);

  if (self->spec->max_stack > 0)
    cut_outer_frames (self);

  if (self->spec->hide_unresolved)
    {
      for (guint32 i = 0; i < self->profile->paths.n; i++)
        if (ps_path_is_unresolved (self->profile, i))
          self->rewrite.map[i] = PS_NONE;
      cut_unresolved_frames (self);
    }
}
