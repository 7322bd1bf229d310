#include "config.h"

#include "ps-health-private.h"

#include <glib/gi18n.h>

#include "ps-event-choice.h"
#include "ps-sort.h"

/* Each costs a pass over the samples. */
#define MOST_OTHER_EVENTS 3

static const struct
{
  const char *word, *help_page;
} kinds[] = {
  [PS_HEALTH_DAMAGED] = { "damaged", "damaged-recordings" },
  [PS_HEALTH_NOTICE] = { "notice", "damaged-recordings" },
  [PS_HEALTH_NO_SAMPLES] = { "no-samples", "record" },
  [PS_HEALTH_FEW_SAMPLES] = { "few-samples", "record" },
  [PS_HEALTH_NO_CHAINS] = { "no-chains", "record-stacks" },
  [PS_HEALTH_MULTIPLEXED] = { "multiplexed", "record" },
  [PS_HEALTH_SWITCHES_SAMPLED] = { "switches-sampled", "record" },
  [PS_HEALTH_BINARY_MISSING] = { "binary-missing", "missing-symbols" },
  [PS_HEALTH_BINARY_MISMATCHED] = { "binary-mismatched", "missing-symbols" },
  [PS_HEALTH_BINARY_UNVERIFIED] = { "binary-unverified", "missing-symbols" },
  [PS_HEALTH_BINARY_UNREADABLE] = { "binary-unreadable", "missing-symbols" },
  [PS_HEALTH_NO_DEBUG_INFO] = { "no-debug-info", "missing-symbols" },
  [PS_HEALTH_NO_JIT_SYMBOLS] = { "no-jit-symbols", "missing-symbols" },
  [PS_HEALTH_AMBIGUOUS_NAMES] = { "ambiguous-names", "missing-symbols" },
  [PS_HEALTH_INTERPRETED] = { "interpreted", "missing-symbols" },
  [PS_HEALTH_KERNEL_HIDDEN] = { "kernel-hidden", "missing-symbols" },
  [PS_HEALTH_UNMAPPED] = { "unmapped", "missing-symbols" },
  [PS_HEALTH_STACKS_CUT] = { "stacks-cut", "record-stacks" },
  [PS_HEALTH_STACKS_BROKEN] = { "stacks-broken", "record-stacks" },
  [PS_HEALTH_NO_FRAME_POINTERS] = { "no-frame-pointers", "record-stacks" },
  [PS_HEALTH_CALLERS_LOST] = { "callers-lost", "record-stacks" },
  [PS_HEALTH_LOST] = { "lost", "record" },
  [PS_HEALTH_THROTTLED] = { "throttled", "record" },
  [PS_HEALTH_SANDBOX] = { "sandbox", "missing-symbols" },
};

static void
item_clear (gpointer data)
{
  PsHealthItem *item = data;

  g_free (item->title);
  g_free (item->detail);
  g_free (item->remedy);
  g_free (item->command);
}

PsHealthItem *
ps_health_add (PsHealthCheck *self,
               PsHealthKind kind,
               double share,
               const char *title,
               const char *detail,
               const char *remedy)
{
  PsHealthItem item = { .kind = kind,
                        .serious = TRUE,
                        .share = MIN (share, 1),
                        .title = g_strdup (title),
                        .detail = g_strdup (detail),
                        .remedy = g_strdup (remedy),
                        .dso = PS_NONE };

  g_array_append_val (self->items, item);
  return &g_array_index (self->items, PsHealthItem, self->items->len - 1);
}

void
ps_health_blame_dso (PsHealthCheck *self, PsHealthItem *item, guint32 dso)
{
  const GPtrArray *problems = self->profile->dsos[dso].status.problems;
  GString *detail = g_string_new (item->detail);

  for (guint i = 0; problems != NULL && i < problems->len; i++)
    g_string_append_printf (detail, " %s", (const char *) problems->pdata[i]);

  g_free (item->detail);
  item->detail = g_string_free (detail, FALSE);
  item->dso = dso;
}

/* Whether the first @n of @items say as much as @item. */
static gboolean
is_told (const GArray *items, guint n, const PsHealthItem *item)
{
  for (guint i = 0; i < n; i++)
    {
      const PsHealthItem *other = &g_array_index (items, PsHealthItem, i);

      if (other->kind == item->kind && (other->dso == item->dso || other->share >= item->share))
        return TRUE;
    }

  return FALSE;
}

/* Adds what the events before it have not shown. */
static void
check_event (PsHealthCheck *self, const char *name)
{
  guint n_before = self->items->len;

  ps_health_check_binaries (self);

  /* These judge how it was recorded, which no other format tells. */
  if (self->profile->info->format == PS_FILE_PERF_DATA)
    {
      ps_health_check_runtimes (self);
      ps_health_check_stacks (self);
    }

  for (guint i = self->items->len; i-- > n_before;)
    if (is_told (self->items, n_before, &g_array_index (self->items, PsHealthItem, i)))
      g_array_remove_index (self->items, i);
    else
      g_array_index (self->items, PsHealthItem, i).event = name;
}

static int
compare_items (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsHealthItem *a = first, *b = second;

  return !a->serious != !b->serious ? PS_COMPARE (!a->serious, !b->serious)
                                    : PS_COMPARE (b->share, a->share);
}

GArray *
ps_health_check (const PsProfile *profile)
{
  GArray *items = g_array_new (FALSE, FALSE, sizeof (PsHealthItem));
  g_autofree guint64 *samples = g_new0 (guint64, profile->n_events + 1);
  g_auto (PsEventChoice) choice = { 0 };
  guint32 event;
  guint n_unlike = 0;

  g_array_set_clear_func (items, item_clear);
  if (profile->samples.n == 0 || !ps_event_choice_find (profile, NULL, &choice))
    {
      ps_health_check_recording (&(PsHealthCheck){ profile, .items = items });
      return items;
    }

  for (guint32 i = 0; i < profile->n_events; i++)
    samples[profile->events[i].whole] += profile->events[i].total.samples;
  for (guint32 i = 0; i < profile->n_events; i++)
    n_unlike += samples[i] > 0;

  /* A tracepoint that was spared its stacks is there for its fields, and not for its code. */
  event = profile->events[choice.event].whole;
  for (guint32 i = 0; i < profile->n_events && (profile->events[event].has & PS_HAS_STACKS); i++)
    if (profile->events[i].kind == PS_EVENT_KIND_TRACEPOINT &&
        !(profile->events[i].has & PS_HAS_STACKS))
      samples[i] = 0;

  /* The event that is shown first, then those with the most samples. */
  for (guint n = 0; n == 0 || (n <= MOST_OTHER_EVENTS && samples[event] >= FEW_SAMPLES); n++)
    {
      PsHealthCheck check = { profile, &profile->events[event], .items = items };

      ps_health_shares_init (&check.shares, profile, event);
      if (n == 0)
        ps_health_check_recording (&check);
      check_event (&check, n_unlike > 1 ? check.event->name : NULL);
      ps_health_shares_clear (&check.shares);

      samples[event] = 0;
      for (guint32 i = 0; i < profile->n_events; i++)
        if (samples[i] > samples[event])
          event = i;
    }

  /* The command that recorded it is not known. */
  for (guint i = 0; i < items->len && profile->info->format != PS_FILE_PERF_DATA; i++)
    g_clear_pointer (&g_array_index (items, PsHealthItem, i).command, g_free);

  ps_sort (items->data, items->len, sizeof (PsHealthItem), compare_items, NULL);
  return items;
}

gboolean
ps_health_kind_has_share (PsHealthKind kind)
{
  return kind > PS_HEALTH_SWITCHES_SAMPLED;
}

const char *
ps_health_kind_to_string (PsHealthKind kind)
{
  return kinds[kind].word;
}

const char *
ps_health_kind_get_help_page (PsHealthKind kind)
{
  return kinds[kind].help_page;
}
