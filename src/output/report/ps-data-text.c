#include "config.h"

#include "ps-data-text.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-site-text.h"

static char *
format_address (guint64 address)
{
  return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", address);
}

static char *
dup_region_name (const PsRegion *region)
{
  g_autofree char *start = format_address (region->start);
  g_autofree char *size = g_format_size_full (region->end - region->start, G_FORMAT_SIZE_IEC_UNITS);

  return region->kind == PS_REGION_ANONYMOUS
             ? g_strdup_printf ("%s %s, %s", region->name, start, size)
             : g_strdup (region->name);
}

char *
ps_data_group_dup_name (const PsDataGroup *self, const PsDataCosts *costs)
{
  const PsDataUse *use = &costs->uses[self->examples[0]];
  const PsVariable *variable = ps_data_group_get_variable (self, costs);
  const PsRegion *region = ps_data_group_get_region (self, costs);

  if (costs->key == PS_DATA_BY_LINE)
    return ps_data_group_list_places (self, costs);
  if (variable != NULL)
    return g_strdup (costs->key == PS_DATA_BY_FIELD ? ps_data_costs_get_field (costs, use)->folded
                                                    : variable->name);
  if (costs->key != PS_DATA_BY_MAPPING &&
      (region->kind == PS_REGION_FILE || region->kind == PS_REGION_KERNEL))
    /* Translators: %s is a file, and these are those of its bytes that are in no variable */
    return g_strdup_printf (_ ("%s, with no symbol"), region->name);
  return dup_region_name (region);
}

char *
ps_data_group_dup_process (const PsDataGroup *self, const PsDataCosts *costs)
{
  const PsProfile *profile = costs->selection->profile;
  const PsThread *thread =
      &profile->threads[profile->samples.thread[costs->uses[self->first].access->row]];

  return self->n_processes > 1
             ? g_strdup_printf (ngettext ("%u process", "%u processes", self->n_processes),
                                self->n_processes)
             : g_strdup_printf ("%s (%d)", thread->process, thread->pid);
}

char *
ps_data_group_dup_title (const PsDataGroup *self, const PsDataCosts *costs)
{
  const PsVariable *variable = ps_data_group_get_variable (self, costs);
  g_autofree char *address = format_address (ps_data_group_get_address (self, costs));
  g_autofree char *name = ps_data_group_dup_name (self, costs);

  if (costs->key == PS_DATA_BY_LINE)
    /* Translators: an address, and a file or a mapping such as “[heap]” */
    return g_strdup_printf (_ ("Cache line %s of %s"), address,
                            ps_data_group_get_region (self, costs)->name);
  if (variable != NULL && variable->place != NULL)
    return g_strdup_printf ("%s (%s)", name, variable->place);
  return g_steal_pointer (&name);
}

static const char *
explain (PsSharing sharing)
{
  switch (sharing)
    {
    case PS_SHARING_FALSE:
      return _ (
          "False sharing: threads take this line from each other to use different bytes of it. "
          "Give each thread’s data a line of its own.");
    case PS_SHARING_TRUE:
      return _ ("True sharing: threads take this line from each other to use the same bytes. "
                "Padding will not help. Write less often, or keep a copy for each thread.");
    case PS_SHARING_ONE_THREAD:
      return _ ("Only one thread was seen to use this line.");
    case PS_SHARING_READ_ONLY:
      return _ ("The threads were only seen to read this line, and each core can keep a copy.");
    case PS_SHARING_APART:
      return _ (
          "The threads used this line one after the other, and were not seen to compete for it.");
    case PS_SHARING_FAULTS:
      return _ (
          "Page faults show who touched a page first, and not whether threads compete for it.");
    case PS_SHARING_NO_KINDS:
      return _ ("The samples do not tell reads from writes, so sharing cannot be judged. "
                "End a watchpoint with “:w” to see the writes.");
    case PS_SHARING_TOO_WIDE:
    default:
      return _ ("Threads compete for this line, but the watchpoint covers several fields. "
                "Watch each by itself to tell false sharing from true.");
    }
}

static char *
dup_verdict (const PsDataGroup *self, const PsDataCosts *costs)
{
  PsVerdict verdict = self->verdict;
  g_autofree char *n_false = NULL, *n_true = NULL, *counts = NULL;

  if (costs->key != PS_DATA_BY_LINE && !ps_sharing_is_proven (verdict.sharing))
    return NULL;
  if (costs->key == PS_DATA_BY_FIELD)
    return g_strdup (verdict.sharing == PS_SHARING_FALSE
                         ? _ ("Other threads take its cache line for the sake of other bytes.")
                         : _ ("Threads take its cache line from each other to use it."));
  if (costs->key != PS_DATA_BY_LINE)
    return g_strdup (verdict.sharing == PS_SHARING_FALSE
                         ? _ ("It has a cache line with false sharing.")
                         : _ ("It has a cache line with true sharing."));
  if (ps_sharing_is_proven (verdict.sharing) && !verdict.took_turns)
    return g_strjoin (
        " ", explain (verdict.sharing),
        _ ("The evidence is weak: the threads began together, but were not seen to take turns."),
        NULL);
  if (verdict.n_false == 0 || verdict.n_true == 0)
    return g_strdup (explain (verdict.sharing));

  n_false = ps_format_count (verdict.n_false);
  n_true = ps_format_count (verdict.n_true);
  /* Translators: two numbers */
  counts = g_strdup_printf (_ ("Transfers seen: %s for different bytes, %s for the same."), n_false,
                            n_true);
  return g_strjoin (" ", explain (verdict.sharing), counts, NULL);
}

char *
ps_data_group_dup_verdict (const PsDataGroup *self, const PsDataCosts *costs)
{
  g_autofree char *verdict = dup_verdict (self, costs);

  return costs->key == PS_DATA_BY_LINE
             ? g_strjoin (" ", verdict, ps_data_group_get_caveat (self), NULL)
             : g_steal_pointer (&verdict);
}

char *
ps_data_costs_dup_note (const PsDataCosts *self)
{
  guint64 n_used = 0;

  for (guint i = 0; i < PS_N_ACCESS_KINDS; i++)
    n_used += self->total.kinds[i];
  return n_used > self->total.cost.samples && self->total.cost.samples > 0
             ? g_strdup (_ ("Threads and sharing are judged from the samples of all events."))
             : NULL;
}

const char *
ps_data_costs_explain_empty (const PsDataCosts *self)
{
  if (self->groups->len > 0)
    return _ ("No threads were seen to compete for a cache line.");
  return _ ("None of these samples has a data address. Try another event or fewer filters.");
}

const char *
ps_data_tally_describe_kinds (const PsDataTally *self)
{
  const guint32 *n = self->kinds;

  if (n[PS_ACCESS_WRITE] > 0)
    return n[PS_ACCESS_READ] > 0 ? C_ ("access", "Read, write") : C_ ("access", "Write");
  if (n[PS_ACCESS_UNKNOWN] > 0)
    return C_ ("access", "Unknown");
  return n[PS_ACCESS_READ] > 0 ? C_ ("access", "Read") : C_ ("access", "Page fault");
}

char *
ps_slot_dup_name (const PsSlot *self)
{
  if (self->kind == PS_SLOT_REPEATS)
    /* Translators: %s is an array */
    return g_strdup_printf (_ ("(the rest of %s)"), self->name);
  if (self->kind == PS_SLOT_FIELD)
    return g_strdup (self->name);
  return g_strdup (self->kind == PS_SLOT_PADDING ? _ ("(padding)") : _ ("(other data)"));
}

char *
ps_slot_dup_threads (const PsSlot *self)
{
  if (self->n_threads == 1)
    /* Translators: %d is its id */
    return g_strdup_printf (_ ("thread %d"), self->tid);
  return g_strdup_printf (ngettext ("%u thread", "%u threads", self->n_threads), self->n_threads);
}

char *
ps_slot_describe (const PsSlot *self, const PsSelection *selection)
{
  g_autofree char *name = ps_slot_dup_name (self), *start = ps_format_count (self->start);
  g_autofree char *size = ps_format_count (self->end - self->start);
  g_autofree char *cost = ps_cost_describe (selection, self->tally.cost);
  GString *text = g_string_new (name);

  if (self->type != NULL)
    g_string_append_printf (text, "\n%s", self->type);
  g_string_append_c (text, '\n');
  g_string_append_printf (
      text, ngettext ("%s byte at offset %s", "%s bytes at offset %s", self->end - self->start),
      size, start);
  if (self->tally.cost.samples > 0)
    g_string_append_printf (text, "\n%s", cost);
  if (self->n_threads > 0)
    {
      g_autofree char *threads = ps_slot_dup_threads (self);

      g_string_append_printf (text, "\n%s: %s", ps_data_tally_describe_kinds (&self->tally),
                              threads);
    }
  return g_string_free (text, FALSE);
}

char *
ps_touch_dup_place (const PsTouch *self, const PsProfile *profile)
{
  g_autofree char *file = NULL;

  if (self->frame->file == PS_NONE || self->frame->line == 0)
    return ps_site_format_offset (profile, self->site);

  file = g_path_get_basename (profile->files[self->frame->file]);
  return g_strdup_printf ("%s:%u", file, self->frame->line);
}
