#include "ps-data-detail.h"

#include "ps-key-table.h"
#include "ps-origin.h"
#include "ps-sort.h"

/* A longer layout has its untouched fields taken together. */
#define MOST_SLOTS 48
/* No more of a variable's fields are looked at than this, beside those that were touched. */
#define MAX_STEPS 4096
#define WORD_SIZE 8

#define SLOT(self, index) (&g_array_index ((self)->slots, PsSlot, index))

static gboolean
is_touched (const PsSlot *slot)
{
  return slot->n_threads > 0;
}

static PsSlot
make_slot (const PsDataField *field, guint32 variable, const char *name, guint64 start, guint64 end)
{
  return (PsSlot){ field->kind == PS_FIELD_PADDING ? PS_SLOT_PADDING : PS_SLOT_FIELD,
                   name,
                   field->type,
                   variable,
                   start,
                   end };
}

/* The untouched byte @at of a line and those that go with it before @end, going by a variable that
 * @near is in. FALSE when it lies outside that. */
static gboolean
describe_bytes (PsDataDetail *self, const PsDataUse *near, guint at, guint end, PsSlot *slot)
{
  const PsDataMap *map = self->costs->map;
  const PsAccess *access = near != NULL ? near->access : NULL;
  PsDataField field;
  guint64 offset;

  if (access == NULL || access->variable == PS_NONE)
    return FALSE;

  offset = access->offset + at - access->address % map->line_size;
  if (offset >= ps_data_map_get_variable (map, access->variable)->size)
    return FALSE;

  field = ps_data_field_find (map, access->variable, offset, 1, self->strings);

  /* The elements of an array of numbers get one name, and so become one slot. */
  *slot = make_slot (
      &field, access->variable,
      field.kind == PS_FIELD_ONE && !g_str_has_suffix (field.name, "]") ? field.name : field.folded,
      at, at + MIN (end - at, field.end - offset));
  return TRUE;
}

static void
fill_gap (PsDataDetail *self, const PsDataUse *before, const PsDataUse *after, guint at, guint end)
{
  for (guint first = self->slots->len; at < end;)
    {
      PsSlot *last = self->slots->len > first ? SLOT (self, self->slots->len - 1) : NULL;
      PsSlot slot = { PS_SLOT_OTHER, .variable = PS_NONE, .start = at, .end = at + 1 };

      if (!describe_bytes (self, before, at, end, &slot))
        describe_bytes (self, after, at, end, &slot);

      if (last != NULL && last->kind == slot.kind && last->name == slot.name)
        last->end = slot.end;
      else
        g_array_append_val (self->slots, slot);
      at = slot.end;
    }
}

/* The slot that starts at each byte of the line goes in @slot_at. */
static void
lay_out_line (PsDataDetail *self, guint32 *slot_at)
{
  const PsDataCosts *costs = self->costs;
  const PsDataUse *uses[PS_MAX_LINE_SIZE + 1] = { NULL }, *before = NULL;
  guint size = costs->map->line_size, at = 0;

  for (guint32 i = self->group->n; i-- > 0;)
    {
      const PsDataUse *use = &costs->uses[self->group->first + i];

      uses[ps_data_costs_locate (costs, use).start] = use;
    }

  for (guint start = 0; start < size; start++)
    if (uses[start] != NULL)
      {
        const PsDataUse *use = uses[start];
        const PsDataField *field = ps_data_costs_get_field (costs, use);
        guint end = ps_data_costs_locate (costs, use).end;
        PsSlot slot = { PS_SLOT_FIELD,
                        ps_data_costs_get_name (costs, use),
                        field != NULL ? field->type : NULL,
                        use->access->variable,
                        start,
                        start + 1 };

        /* A sample does not say how many bytes it touched. */
        if (use->access->watched == 0 && (field == NULL || field->kind != PS_FIELD_ONE))
          end = MIN (start + MIN (WORD_SIZE - start % WORD_SIZE,
                                  field != NULL ? field->end - use->access->offset : WORD_SIZE),
                     size);
        while (slot.end < end && uses[slot.end] == NULL)
          slot.end++;

        fill_gap (self, before, use, at, start);
        slot_at[start] = self->slots->len;
        g_array_append_val (self->slots, slot);
        at = slot.end;
        before = use;
      }

  fill_gap (self, before, NULL, at, size);
}

/* Where @use would be in the first element of every array. */
static guint32
find_slot (const PsDataDetail *self, const PsDataUse *use)
{
  guint64 offset = ps_data_costs_get_field (self->costs, use)->folded_offset;
  guint low = 0;

  for (guint high = self->slots->len - 1; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (SLOT (self, middle)->end <= offset)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
lay_out_variable (PsDataDetail *self, const PsAccess *access)
{
  const PsDataMap *map = self->costs->map;
  guint64 size = ps_data_map_get_variable (map, access->variable)->size;
  g_auto (PsIdMap) widths = { 0 };

  /* Fields that one watchpoint covers cannot be told apart. */
  for (guint i = 0; i < self->costs->fields->len; i++)
    {
      const PsDataField *field = &g_array_index (self->costs->fields, PsDataField, i);

      if (field->variable == access->variable && field->n_bytes > 1)
        ps_id_map_set (&widths, field->folded_offset, field->n_bytes);
    }

  self->origin = (access->address - access->offset) % map->line_size;
  for (guint64 at = 0; at < size; at = SLOT (self, self->slots->len - 1)->end)
    {
      guint32 width = ps_id_map_get (&widths, at);
      PsDataField field = ps_data_field_find (map, access->variable, at,
                                              width != PS_NONE ? width : 1, self->strings);
      PsSlot slot = make_slot (&field, access->variable, field.folded, at, field.next);

      if (self->slots->len == MAX_STEPS)
        slot = (PsSlot){ PS_SLOT_OTHER, NULL, NULL, access->variable, at, size };
      else if (field.repeats)
        slot =
            (PsSlot){ PS_SLOT_REPEATS, field.folded_array, NULL, access->variable, at, field.next };
      g_array_append_val (self->slots, slot);
    }
}

/* A library's inlined code, as for an atomic, says less than the line that uses it. */
static PsTouch
find_code (const PsSelection *selection, guint32 row)
{
  const PsProfile *profile = selection->profile;
  PsTouch touch = { .thread = profile->samples.thread[row], .row = row };

  for (PsFrameIter it =
           ps_frame_iter (profile, profile->samples.stack[row], selection->spec->inlines);
       ps_frame_iter_next (&it);)
    {
      gboolean own = ps_function_is_own (&profile->functions[it.frame->function]);

      if (own || touch.frame == NULL)
        {
          touch.frame = it.frame;
          touch.site = it.site - profile->sites;
        }
      if (own || (!it.inlined && !selection->spec->my_code))
        break;
    }

  return touch;
}

typedef struct
{
  PsKeyTable touches, threads;
} Seen;

static void
add_use (PsDataDetail *self, Seen *seen, const PsDataUse *use, guint32 slot)
{
  guint64 task = ps_access_get_task (use->access, self->costs->selection->profile);
  const PsDataUse *uses = self->costs->uses + self->group->first;
  guint32 n_threads = seen->threads.n, id;
  PsTouch touch;

  if (slot != PS_NONE)
    {
      ps_data_tally_add (&SLOT (self, slot)->tally, self->costs, use);
      SLOT (self, slot)->tid = (gint32) task;
      SLOT (self, slot)->n_threads +=
          ps_key_table_intern (&seen->threads, (PsKey){ task, slot }) == n_threads;
    }

  touch = find_code (self->costs->selection, use->access->row);
  touch.slot = slot;
  touch.is_beside = use < uses || use >= uses + self->group->n;
  id = ps_key_table_intern (
      &seen->touches,
      (PsKey){ task,
               touch.frame->line > 0
                   ? ps_pair (touch.frame->file, touch.frame->line)
                   : ps_pair (PS_NONE, self->costs->selection->profile->sites[touch.site].location),
               touch.frame->function, slot });
  if (id == self->touches->len)
    g_array_append_val (self->touches, touch);
  ps_data_tally_add (&g_array_index (self->touches, PsTouch, id).tally, self->costs, use);
}

/* A field is shown among the others of its variable, which are other groups. */
static void
add_other_fields (PsDataDetail *self, Seen *seen, guint32 variable)
{
  const PsDataCosts *costs = self->costs;

  for (guint i = 0; i < costs->groups->len; i++)
    {
      const PsDataGroup *group = ps_data_costs_get_group (costs, i);

      if (group != self->group && costs->uses[group->first].access->variable == variable)
        for (const PsDataUse *use = costs->uses + group->first;
             use < costs->uses + group->first + group->n; use++)
          add_use (self, seen, use, find_slot (self, use));
    }
}

static void
shorten_layout (PsDataDetail *self)
{
  g_autofree guint32 *moved = g_new (guint32, self->slots->len);
  guint n = 0;

  for (guint i = 0; i < self->slots->len; moved[i++] = n - 1)
    if (n > 0 && !is_touched (SLOT (self, i)) && !is_touched (SLOT (self, n - 1)))
      *SLOT (self, n - 1) =
          (PsSlot){ PS_SLOT_OTHER, .variable = PS_NONE, .start = SLOT (self, n - 1)->start,
                    .end = SLOT (self, i)->end };
    else
      *SLOT (self, n++) = *SLOT (self, i);

  g_array_set_size (self->slots, n);
  for (guint i = 0; i < self->touches->len; i++)
    g_array_index (self->touches, PsTouch, i).slot =
        moved[ps_data_detail_get_touch (self, i)->slot];
}

static int
compare_touches (gconstpointer a, gconstpointer b, gpointer selection)
{
  return PS_COMPARE (ps_selection_value (selection, ((const PsTouch *) b)->tally.cost),
                     ps_selection_value (selection, ((const PsTouch *) a)->tally.cost));
}

PsDataDetail *
ps_data_detail_new (PsDataCosts *costs, guint group)
{
  PsDataDetail *self = g_atomic_rc_box_new0 (PsDataDetail);
  guint32 slot_at[PS_MAX_LINE_SIZE] = { 0 };
  const PsDataUse *uses;
  Seen seen = { 0 };

  self->costs = ps_data_costs_ref (costs);
  self->group = ps_data_costs_get_group (costs, group);
  self->slots = g_array_new (FALSE, FALSE, sizeof (PsSlot));
  self->touches = g_array_new (FALSE, FALSE, sizeof (PsTouch));
  self->strings = g_string_chunk_new (256);

  uses = costs->uses + self->group->first;
  if (costs->key == PS_DATA_BY_LINE)
    lay_out_line (self, slot_at);
  else if (costs->key != PS_DATA_BY_MAPPING && uses->field != PS_NONE)
    lay_out_variable (self, uses->access);

  for (const PsDataUse *use = uses; use < uses + self->group->n; use++)
    add_use (self, &seen, use,
             costs->key == PS_DATA_BY_LINE ? slot_at[ps_data_costs_locate (costs, use).start]
             : self->slots->len > 0        ? find_slot (self, use)
                                           : PS_NONE);
  if (costs->key == PS_DATA_BY_FIELD && self->slots->len > 0)
    add_other_fields (self, &seen, uses->access->variable);
  ps_key_table_clear (&seen.touches);
  ps_key_table_clear (&seen.threads);

  if (self->slots->len > MOST_SLOTS)
    shorten_layout (self);
  for (guint i = 0; i < self->slots->len; i++)
    self->hottest =
        MAX (self->hottest, ps_selection_value (costs->selection, SLOT (self, i)->tally.cost));
  ps_sort (self->touches->data, self->touches->len, sizeof (PsTouch), compare_touches,
           costs->selection);
  return self;
}

double
ps_data_detail_get_heat (const PsDataDetail *self, const PsSlot *slot)
{
  return (double) ps_selection_value (self->costs->selection, slot->tally.cost) /
         (double) MAX (self->hottest, 1);
}

PsDataDetail *
ps_data_detail_ref (PsDataDetail *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
detail_clear (gpointer data)
{
  PsDataDetail *self = data;

  ps_data_costs_unref (self->costs);
  g_array_unref (self->slots);
  g_array_unref (self->touches);
  g_string_chunk_free (self->strings);
}

void
ps_data_detail_unref (PsDataDetail *self)
{
  g_atomic_rc_box_release_full (self, detail_clear);
}
