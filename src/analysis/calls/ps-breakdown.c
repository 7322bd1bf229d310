#include "config.h"

#include "ps-breakdown.h"

#include <glib/gi18n.h>

#include "ps-data-source.h"
#include "ps-key-table.h"
#include "ps-rewrite.h"
#include "ps-sort.h"
#include "ps-waiter.h"
#include "ps-sums.h"

#define FRAME_KEYS (PS_KEY_SYMBOL | PS_KEY_DSO | PS_KEYS_OF_LINES)

/* The kept samples that agree in every key of a sample and have one path, or one stack. */
typedef struct
{
  guint32 group, stack;
  PsCost cost;
} Bundle;

typedef struct
{
  const PsSelection *selection;
  PsBreakdownKeys keys;
  GHashTable *names; /* binaries and threads are told apart by name */
  GArray *groups;    /* PsBreakdownRow, with the keys of a sample filled */
  GArray *bundles;
  GArray *rows;
  GArray *last_bundles; /* for each row, the last one that it counted */
  PsKeyTable row_ids;
  guint32 *dso_names;
} Breakdown;

static guint32
name_id (Breakdown *self, const char *name)
{
  guint32 id = name != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (self->names, name)) : 0;

  if (id == 0 && name != NULL)
    {
      id = g_hash_table_size (self->names) + 1;
      g_hash_table_insert (self->names, (gpointer) name, GUINT_TO_POINTER (id));
    }

  return id;
}

/* What tells each thread from the others. Free with g_free(). */
static PsKey *
list_thread_keys (Breakdown *self)
{
  const PsProfile *profile = self->selection->profile;
  PsKey *keys = g_new (PsKey, profile->n_threads + 1);
  g_auto (PsKeyTable) all_names = { 0 };

  for (guint32 i = 0; i < profile->n_threads; i++)
    {
      const PsThread *thread = &profile->threads[i];
      PsKey names = {
        self->keys & PS_KEY_COMM ? name_id (self, thread->comm) : 0,
        self->keys & PS_KEY_CGROUP ? name_id (self, thread->cgroup) : 0,
        self->keys & PS_KEY_FILE ? name_id (self, thread->file) : 0,
        self->keys & PS_KEY_LABELS ? name_id (self, thread->labels) : 0,
      };

      keys[i] = (PsKey){ ps_pair (self->keys & PS_KEY_PID ? thread->pid : 0,
                                  self->keys & PS_KEY_TID ? thread->tid : 0),
                         ps_key_table_intern (&all_names, names) };
    }
  return keys;
}

static inline PsKey
get_sample_key (const Breakdown *self, const PsKey *thread_keys, guint32 row)
{
  const PsSamples *samples = self->selection->samples;
  PsKey key = thread_keys[samples->thread[row]];

  if (self->keys & PS_KEY_CPU)
    key.c = samples->cpu[row];
  if ((self->keys & PS_KEY_MEMORY) && samples->data_src != NULL)
    key.d = ps_data_source_get_level (samples->data_src[row]) << 1 |
            !!ps_data_source_missed (samples->data_src[row]);
  return key;
}

static void
bundle_samples (Breakdown *self)
{
  const PsSelection *selection = self->selection;
  const PsSamples *samples = selection->samples;
  g_autofree PsKey *thread_keys = list_thread_keys (self);
  g_auto (PsKeyTable) group_ids = { 0 };
  g_auto (PsIdMap) bundle_ids = { 0 };

  for (guint32 row = selection->first_row; row < selection->end_row; row++)
    {
      PsKey key;
      Bundle bundle = { 0 };
      guint32 id;

      if (!ps_selection_keeps (selection, row))
        continue;

      key = get_sample_key (self, thread_keys, row);
      bundle.group = ps_key_table_intern (&group_ids, key);
      if (bundle.group == self->groups->len)
        g_array_set_size (self->groups, bundle.group + 1);
      g_array_index (self->groups, PsBreakdownRow, bundle.group) =
          (PsBreakdownRow){ .thread = samples->thread[row],
                            .cpu = (gint32) key.c,
                            .memory = key.d >> 1,
                            .missed = key.d & 1 };

      if (self->keys & PS_KEYS_OF_LINES)
        bundle.stack = samples->stack[row];
      else if (self->keys & FRAME_KEYS)
        bundle.stack = selection->path_map[samples->path[row]];

      id = ps_id_map_intern (&bundle_ids, ps_pair (bundle.group, bundle.stack), self->bundles->len);
      if (id == self->bundles->len)
        g_array_append_val (self->bundles, bundle);
      ps_cost_add (&g_array_index (self->bundles, Bundle, id).cost,
                   ps_selection_row_cost (selection, row));
    }
}

static void
count_frame (Breakdown *self, guint32 index, PsFrame frame, gboolean inlined, gboolean is_leaf)
{
  const Bundle *bundle = &g_array_index (self->bundles, Bundle, index);
  guint32 dso = self->selection->profile->functions[frame.function].dso;
  PsKey key = { ps_pair (frame.file, self->keys & PS_KEY_SRCLINE ? frame.line : 0),
                self->keys & PS_KEY_DSO ? self->dso_names[dso] : 0,
                self->keys & PS_KEY_SYMBOL ? frame.function : 0, bundle->group };
  guint32 id = ps_key_table_intern (&self->row_ids, key);
  PsBreakdownRow *row;

  if (id == self->rows->len)
    {
      PsBreakdownRow fresh = g_array_index (self->groups, PsBreakdownRow, bundle->group);
      guint32 none = PS_NONE;

      fresh.function = frame.function;
      fresh.dso = dso;
      fresh.file = frame.file;
      fresh.line = frame.line;
      fresh.inlined = TRUE;
      g_array_append_val (self->rows, fresh);
      g_array_append_val (self->last_bundles, none);
    }

  row = &g_array_index (self->rows, PsBreakdownRow, id);
  row->inlined &= inlined;
  if (is_leaf)
    ps_cost_add (&row->self, bundle->cost);

  if (g_array_index (self->last_bundles, guint32, id) != index)
    ps_cost_add (&row->total, bundle->cost);
  g_array_index (self->last_bundles, guint32, id) = index;
}

/* My Code charges a sample to the nearest line of the user's own, if its stack has one. */
static void
count_lines (Breakdown *self, guint32 index, guint32 stack)
{
  const PsProfile *profile = self->selection->profile;
  const PsQuerySpec *spec = self->selection->spec;
  guint32 charged = ps_stack_find_charged (profile, stack, spec->inlines);
  gboolean has_leaf = FALSE, only_own = FALSE;
  guint room = spec->max_stack > 0 ? spec->max_stack : G_MAXUINT;

  for (PsFrameIter it = ps_frame_iter (profile, stack, spec->inlines);
       spec->my_code && !only_own && ps_frame_iter_next (&it);)
    only_own = ps_function_is_own (&profile->functions[it.frame->function]);

  for (PsFrameIter it = ps_frame_iter (profile, stack, spec->inlines);
       room > 0 && ps_frame_iter_next (&it);)
    if (!only_own || ps_function_is_own (&profile->functions[it.frame->function]))
      {
        gboolean is_leaf = !has_leaf && (charged == PS_NONE || it.frame->function == charged);

        count_frame (self, index, *it.frame, it.inlined, is_leaf);
        has_leaf |= is_leaf;
        room -= !it.inlined;
      }
}

static void
count_bundle (Breakdown *self, guint32 index)
{
  const PsSelection *selection = self->selection;
  guint32 stack = g_array_index (self->bundles, Bundle, index).stack;

  if (self->keys & PS_KEYS_OF_LINES)
    count_lines (self, index, stack);
  else if (self->keys & FRAME_KEYS)
    for (guint32 leaf = ps_selection_find_charged (selection, stack); stack != PS_STACK_ROOT;
         stack = selection->paths->nodes[stack].parent)
      {
        guint32 item = selection->paths->nodes[stack].item;

        count_frame (self, index, (PsFrame){ PS_PATH_FUNCTION (item), PS_NONE },
                     PS_PATH_INLINED (item), stack == leaf);
      }
  else
    count_frame (self, index, (PsFrame){ PS_FUNCTION_UNKNOWN, PS_NONE }, FALSE, TRUE);
}

static int
compare_rows (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsBreakdownRow *a = first, *b = second;
  int by_self = PS_COMPARE (ps_selection_value (data, b->self), ps_selection_value (data, a->self));

  return by_self != 0 ? by_self
                      : PS_COMPARE (ps_selection_value (data, b->total),
                                    ps_selection_value (data, a->total));
}

/* The usual report needs no walk up each path. */
static GArray *
break_down_by_function (const PsSelection *selection)
{
  g_autoptr (GArray) sums = ps_sum_functions (selection);
  GArray *rows = g_array_sized_new (FALSE, FALSE, sizeof (PsBreakdownRow), sums->len);

  for (guint i = 0; i < sums->len; i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);
      PsBreakdownRow row = { sum->id,           selection->profile->functions[sum->id].dso,
                             PS_NONE,           .inlined = sum->inlined,
                             .self = sum->self, .total = sum->total };

      g_array_append_val (rows, row);
    }

  return rows;
}

GArray *
ps_breakdown (const PsSelection *selection, PsBreakdownKeys keys)
{
  const PsProfile *profile = selection->profile;
  Breakdown self = { selection, keys };

  if ((keys & ~PS_KEY_DSO) == PS_KEY_SYMBOL)
    return break_down_by_function (selection);

  self.names = g_hash_table_new (g_str_hash, g_str_equal);
  self.groups = g_array_new (FALSE, FALSE, sizeof (PsBreakdownRow));
  self.bundles = g_array_new (FALSE, FALSE, sizeof (Bundle));
  self.rows = g_array_new (FALSE, FALSE, sizeof (PsBreakdownRow));
  self.last_bundles = g_array_new (FALSE, FALSE, sizeof (guint32));
  self.dso_names = g_new (guint32, profile->n_dsos);
  for (guint32 i = 0; i < profile->n_dsos; i++)
    self.dso_names[i] = name_id (&self, profile->dsos[i].name);

  bundle_samples (&self);
  for (guint i = 0; i < self.bundles->len; i++)
    count_bundle (&self, i);
  ps_sort (self.rows->data, self.rows->len, sizeof (PsBreakdownRow), compare_rows,
           (gpointer) selection);

  g_hash_table_unref (self.names);
  g_array_unref (self.groups);
  g_array_unref (self.bundles);
  g_array_unref (self.last_bundles);
  ps_key_table_clear (&self.row_ids);
  g_free (self.dso_names);
  return self.rows;
}

PsCost *
ps_breakdown_sum_paths (const PsSelection *selection,
                        PsBreakdownKeys keys,
                        const PsBreakdownRow *row)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  Breakdown self = { selection, keys, names };
  g_autofree PsKey *thread_keys = NULL;
  PsCost *costs;
  PsKey wanted;

  if ((keys & ~FRAME_KEYS) == 0)
    return g_memdup2 (selection->self, selection->paths->n * sizeof (PsCost));

  costs = g_new0 (PsCost, selection->paths->n);
  thread_keys = list_thread_keys (&self);
  wanted = (PsKey){ thread_keys[row->thread].a, thread_keys[row->thread].b, row->cpu,
                    row->memory << 1 | row->missed };

  for (guint32 i = selection->first_row; i < selection->end_row; i++)
    {
      PsKey key = get_sample_key (&self, thread_keys, i);

      if (memcmp (&key, &wanted, sizeof key) == 0 && ps_selection_keeps (selection, i))
        ps_cost_add (&costs[selection->path_map[selection->samples->path[i]]],
                     ps_selection_row_cost (selection, i));
    }
  return costs;
}

gboolean
ps_breakdown_check_keys (const PsProfile *profile, PsBreakdownKeys keys, GError **error)
{
  const char *lack = NULL;

  if ((keys & (PS_KEY_COMM | PS_KEY_PID | PS_KEY_TID)) && !(profile->has & PS_HAS_THREADS))
    lack = _ ("The profile does not say which threads its costs are from.");
  else if ((keys & PS_KEY_FILE) && !(profile->has & PS_HAS_FILES))
    lack = _ ("The profile is from one file. For source files, sort by “srcfile”.");
  else if ((keys & PS_KEY_LABELS) && !(profile->has & PS_HAS_LABELS))
    lack = _ ("The profile has no labels.");

  if (lack == NULL || profile->samples.n == 0)
    return TRUE;

  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, lack);
  return FALSE;
}
