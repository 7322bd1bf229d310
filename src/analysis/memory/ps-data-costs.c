#include "config.h"

#include "ps-data-costs.h"

#include <glib/gi18n.h>

#include "ps-key-table.h"
#include "ps-sort.h"

/* Numbers the distinct members of one group after another, with nothing to clear in between. */
typedef struct
{
  PsIdMap ids;
  GArray *marks; /* ps_pair (the group that it was last in, plus one; its number there) */
  guint32 group, n;
} Census;

static void
census_begin (Census *self)
{
  if (self->marks == NULL)
    self->marks = g_array_new (FALSE, TRUE, sizeof (guint64));
  self->group++;
  self->n = 0;
}

static guint32
census_add (Census *self, guint64 member)
{
  guint32 id = ps_id_map_intern (&self->ids, member, self->marks->len);
  guint64 *mark;

  if (id == self->marks->len)
    g_array_set_size (self->marks, id + 1);
  mark = &g_array_index (self->marks, guint64, id);
  if (*mark >> 32 != self->group)
    *mark = ps_pair (self->group, self->n++);
  return (guint32) *mark;
}

static void
census_clear (Census *self)
{
  ps_id_map_clear (&self->ids);
  g_clear_pointer (&self->marks, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Census, census_clear)

void
ps_data_tally_add (PsDataTally *self, const PsDataCosts *costs, const PsDataUse *use)
{
  const PsProfile *profile = costs->selection->profile;
  guint32 row = use->access->row;

  self->kinds[use->access->kind]++;
  if (!use->counts)
    return;

  ps_cost_add (&self->cost, ps_selection_row_cost (costs->selection, row));
  self->latency += profile->samples.weight != NULL ? profile->samples.weight[row] : 0;
  self->modified += ps_sample_hit_modified (profile, row);
}

const char *
ps_data_costs_get_name (const PsDataCosts *self, const PsDataUse *use)
{
  return use->field != PS_NONE ? ps_data_costs_get_field (self, use)->name
                               : ps_data_map_get_region (self->map, use->access->region)->name;
}

PsLineUse
ps_data_costs_locate (const PsDataCosts *self, const PsDataUse *use)
{
  const PsDataField *field = ps_data_costs_get_field (self, use);
  const PsAccess *access = use->access;
  guint size = self->map->line_size, at = access->address % size;

  if (field != NULL && field->kind == PS_FIELD_ONE)
    return (PsLineUse){ access, 0,
                        at - MIN (at, access->offset - MIN (access->offset, field->start)),
                        at + MIN (size - at, field->end - access->offset) };
  return (PsLineUse){ access, 0, at, at + CLAMP (access->watched, 1, size - at),
                      access->watched > 1 && field != NULL && field->kind == PS_FIELD_SEVERAL };
}

guint64
ps_data_group_get_address (const PsDataGroup *self, const PsDataCosts *costs)
{
  return costs->uses[self->examples[0]].access->address & ~(guint64) (costs->map->line_size - 1);
}

const PsRegion *
ps_data_group_get_region (const PsDataGroup *self, const PsDataCosts *costs)
{
  return ps_data_map_get_region (costs->map, costs->uses[self->examples[0]].access->region);
}

const PsVariable *
ps_data_group_get_variable (const PsDataGroup *self, const PsDataCosts *costs)
{
  guint32 variable = costs->uses[self->first].access->variable;

  if (variable == PS_NONE || costs->key == PS_DATA_BY_LINE || costs->key == PS_DATA_BY_MAPPING)
    return NULL;
  return ps_data_map_get_variable (costs->map, variable);
}

const char *
ps_data_group_get_type_name (const PsDataGroup *self, const PsDataCosts *costs)
{
  const PsVariable *variable = ps_data_group_get_variable (self, costs);

  if (variable == NULL || variable->layout == PS_NONE)
    return NULL;
  return costs->key == PS_DATA_BY_FIELD
             ? ps_data_costs_get_field (costs, &costs->uses[self->first])->type
             : ps_type_layout_at (costs->map->layouts->pdata[variable->layout], 0)->name;
}

char *
ps_data_group_list_places (const PsDataGroup *self, const PsDataCosts *costs)
{
  const char *names[PS_N_EXAMPLES + 1] = { NULL };
  guint n = 0;

  for (guint i = 0; i < PS_N_EXAMPLES && self->examples[i] != PS_NONE; i++)
    {
      const char *name = ps_data_costs_get_name (costs, &costs->uses[self->examples[i]]);

      if (!g_strv_contains (names, name))
        names[n++] = name;
    }
  if (n == PS_N_EXAMPLES)
    names[n - 1] = "…";
  return g_strjoinv (", ", (char **) names);
}

const char *
ps_data_group_get_caveat (const PsDataGroup *self)
{
  if (ps_sharing_is_proven (self->verdict.sharing) && self->tally.kinds[PS_ACCESS_WRITE] == 0)
    return _ ("None of its writes was sampled, so it may be the other kind of sharing. Record "
              "stores too.");
  if (self->verdict.sharing == PS_SHARING_FALSE && self->tally.kinds[PS_ACCESS_READ] == 0)
    return _ ("None of its reads was sampled. Padding will not help if the threads read each "
              "other’s fields.");
  return NULL;
}

static PsSelection *
select_all_events (PsSelection *selection, GCancellable *cancellable, GError **error)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);

  if (selection->event == PS_NONE || selection->profile->n_events == 1)
    return ps_selection_ref (selection);

  ps_query_spec_set_event (spec, PS_EVENT_ALL);
  spec->by_weight = spec->elapsed = FALSE;
  return ps_selection_new (selection->profile, spec, cancellable, error);
}

static guint32
find_field (PsDataCosts *self, PsKeyTable *known, const PsAccess *access)
{
  guint32 id;

  if (access->variable == PS_NONE)
    return PS_NONE;

  id = ps_key_table_intern (known, (PsKey){ access->offset, access->watched, access->variable });
  if (id == self->fields->len)
    {
      PsDataField field = ps_data_field_find (self->map, access->variable, access->offset,
                                              access->watched, self->strings);

      g_array_append_val (self->fields, field);
    }
  return id;
}

static GArray *
list_uses (PsDataCosts *self, const PsSelection *all, PsScope scope, GCancellable *cancellable)
{
  const PsSelection *selection = self->selection;
  g_autofree guint8 *marks =
      scope.function != PS_NONE ? ps_selection_mark_function (selection, scope.function) : NULL;
  GArray *uses = g_array_new (FALSE, FALSE, sizeof (PsDataUse));
  g_auto (PsKeyTable) fields = { 0 };

  for (guint i = 0;
       selection->samples == &selection->profile->samples && i < self->map->accesses->len; i++)
    {
      PsDataUse use = { ps_data_map_get_access (self->map, i) };
      guint32 row = use.access->row, path = selection->path_map[selection->samples->path[row]];

      if (i % 4096 == 0 && g_cancellable_is_cancelled (cancellable))
        break;
      if (!ps_selection_keeps (all, row))
        continue;

      use.field = find_field (self, &fields, use.access);
      use.counts = ps_selection_keeps (selection, row) &&
                   (marks == NULL ||
                    (marks[path] &&
                     (!scope.only_self ||
                      PS_PATH_FUNCTION (selection->paths->nodes[path].item) == scope.function)));
      g_array_append_val (uses, use);
    }

  return uses;
}

static PsKey
make_key (const PsDataCosts *self, const PsDataUse *use, PsDataKey key)
{
  if (key == PS_DATA_BY_MAPPING || use->field == PS_NONE)
    return (PsKey){ .c = use->access->region, .d = PS_NONE };
  return (PsKey){ key == PS_DATA_BY_FIELD ? (guintptr) ps_data_costs_get_field (self, use)->folded
                                          : 0,
                  .d = use->access->variable };
}

/* The indexes of @uses by group, and within that in time order. */
static PsKeyed *
order_uses (const PsDataCosts *self, const GArray *uses, PsDataKey key)
{
  PsKeyed *order = g_new (PsKeyed, uses->len + 1);
  g_auto (PsKeyTable) groups = { 0 };

  for (guint i = 0; i < uses->len; i++)
    {
      const PsDataUse *use = &g_array_index (uses, PsDataUse, i);

      order[i] = (PsKeyed){ key == PS_DATA_BY_LINE
                                ? use->access->line
                                : ps_key_table_intern (&groups, make_key (self, use, key)),
                            i };
    }

  ps_sort_keyed (order, uses->len);
  return order;
}

/* Replaces `uses` and `groups`, and leaves the groups' verdicts and examples to the caller. */
static void
make_groups (PsDataCosts *self, const GArray *uses, const PsKeyed *order)
{
  const PsProfile *profile = self->selection->profile;
  g_auto (Census) threads = { 0 }, processes = { 0 };
  PsDataGroup *group = NULL;

  g_array_set_size (self->groups, 0);
  for (guint i = 0; i < uses->len; i++)
    {
      const PsDataUse *use = &g_array_index (uses, PsDataUse, order[i].id);
      guint64 task = ps_access_get_task (use->access, profile);

      if (group == NULL || order[i].key != order[i - 1].key)
        {
          g_array_append_val (self->groups,
                              ((PsDataGroup){ .first = i, .examples = { i, PS_NONE } }));
          group = &g_array_index (self->groups, PsDataGroup, self->groups->len - 1);
          census_begin (&threads);
          census_begin (&processes);
        }

      self->uses[i] = *use;
      census_add (&threads, task);
      census_add (&processes, task >> 32);
      ps_data_tally_add (&group->tally, self, use);
      group->n++;
      group->n_threads = threads.n;
      group->n_processes = processes.n;
    }
}

static void
choose_examples (PsDataGroup *group, const PsLineUse *uses)
{
  guint32 counts[PS_MAX_LINE_SIZE] = { 0 }, firsts[PS_MAX_LINE_SIZE] = { 0 };

  for (guint32 i = 0; i < group->n; i++)
    if (counts[uses[i].start]++ == 0)
      firsts[uses[i].start] = group->first + i;

  for (guint k = 0; k < PS_N_EXAMPLES; k++)
    {
      guint best = 0;

      for (guint i = 1; i < PS_MAX_LINE_SIZE; i++)
        best = counts[i] > counts[best] ? i : best;
      group->examples[k] = counts[best] > 0 ? firsts[best] : PS_NONE;
      counts[best] = 0;
    }
}

/* While the groups are lines. Tells each of @uses the sharing of its own. */
static void
judge_lines (PsDataCosts *self, GArray *uses, const PsKeyed *order, GCancellable *cancellable)
{
  const PsProfile *profile = self->selection->profile;
  g_autoptr (GArray) line = g_array_new (FALSE, FALSE, sizeof (PsLineUse));
  g_auto (Census) threads = { 0 };

  for (guint i = 0; i < self->groups->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      PsDataGroup *group = &g_array_index (self->groups, PsDataGroup, i);
      PsLineUse *located = (PsLineUse *) (gpointer) g_array_set_size (line, group->n)->data;

      census_begin (&threads);
      for (guint32 k = 0; k < group->n; k++)
        {
          located[k] = ps_data_costs_locate (self, &self->uses[group->first + k]);
          located[k].thread =
              census_add (&threads, ps_access_get_task (located[k].access, profile));
        }

      group->verdict = ps_judge_sharing (profile, located, group->n, threads.n);
      if (group->n > 1 && self->key == PS_DATA_BY_LINE)
        choose_examples (group, located);
      for (guint32 k = group->first; k < group->first + group->n; k++)
        self->uses[k].sharing = g_array_index (uses, PsDataUse, order[k].id).sharing =
            self->key == PS_DATA_BY_FIELD && ps_sharing_is_proven (group->verdict.sharing)
                ? located[k - group->first].sharing
                : group->verdict.sharing;
    }
}

static void
judge_by_lines (const PsDataCosts *self, PsDataGroup *group)
{
  guint32 n_false = 0, n_true = 0;

  for (guint32 i = group->first; i < group->first + group->n; i++)
    {
      n_false += self->uses[i].sharing == PS_SHARING_FALSE;
      n_true += self->uses[i].sharing == PS_SHARING_TRUE;
    }

  group->verdict.sharing = n_false > n_true ? PS_SHARING_FALSE
                           : n_true > 0     ? PS_SHARING_TRUE
                                            : PS_SHARING_APART;
}

static void
rank_groups (PsDataCosts *self)
{
  g_autoptr (GArray) all = g_steal_pointer (&self->groups);
  g_autofree PsKeyed *order = g_new (PsKeyed, all->len + 1);
  guint n = 0;

  for (guint i = 0; i < all->len; i++)
    if (g_array_index (all, PsDataGroup, i).tally.cost.samples > 0)
      order[n++] = (PsKeyed){
        ~ps_selection_value (self->selection, g_array_index (all, PsDataGroup, i).tally.cost), i
      };
  ps_sort_keyed (order, n);

  self->groups = g_array_sized_new (FALSE, FALSE, sizeof (PsDataGroup), n);
  for (guint i = 0; i < n; i++)
    {
      PsDataGroup *group = &g_array_index (all, PsDataGroup, order[i].id);

      if (self->key != PS_DATA_BY_LINE)
        judge_by_lines (self, group);
      self->has_sharing |= ps_sharing_is_proven (group->verdict.sharing);
      g_array_append_vals (self->groups, group, 1);
    }
}

PsDataCosts *
ps_data_costs_new (
    PsSelection *selection, PsDataKey key, PsScope scope, GCancellable *cancellable, GError **error)
{
  g_autoptr (PsSelection) all = select_all_events (selection, cancellable, error);
  g_autoptr (PsDataCosts) self = NULL;
  g_autoptr (GArray) uses = NULL;
  g_autofree PsKeyed *order = NULL;

  if (all == NULL)
    return NULL;

  self = g_atomic_rc_box_new0 (PsDataCosts);
  self->selection = ps_selection_ref (selection);
  self->map = selection->profile->data;
  self->key = key;
  self->groups = g_array_new (FALSE, FALSE, sizeof (PsDataGroup));
  self->fields = g_array_new (FALSE, FALSE, sizeof (PsDataField));
  self->strings = g_string_chunk_new (4096);

  uses = list_uses (self, all, scope, cancellable);
  self->uses = g_new (PsDataUse, uses->len);
  for (guint i = 0; i < uses->len; i++)
    ps_data_tally_add (&self->total, self, &g_array_index (uses, PsDataUse, i));

  make_groups (self, uses, order = order_uses (self, uses, PS_DATA_BY_LINE));
  judge_lines (self, uses, order, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  if (key != PS_DATA_BY_LINE)
    {
      g_free (order);
      make_groups (self, uses, order = order_uses (self, uses, key));
    }
  rank_groups (self);
  return g_steal_pointer (&self);
}

PsDataCosts *
ps_data_costs_ref (PsDataCosts *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
costs_clear (gpointer data)
{
  PsDataCosts *self = data;

  ps_selection_unref (self->selection);
  g_array_unref (self->groups);
  g_array_unref (self->fields);
  g_string_chunk_free (self->strings);
  g_free (self->uses);
}

void
ps_data_costs_unref (PsDataCosts *self)
{
  g_atomic_rc_box_release_full (self, costs_clear);
}
