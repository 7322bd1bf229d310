#include "config.h"

#include "ps-chip-list.h"

#include "ps-format.h"
#include "ps-list-model.h"
#include "ps-properties.h"
#include "ps-span-text.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_NAME_CHARS 32

typedef enum
{
  CHIP_FILTER,
  CHIP_FILTER_KIND, /* all threads, all processes or all CPUs */
  CHIP_TIME,
  CHIP_PATH,
  CHIP_SPANS,
  CHIP_SPAN_LIMITS,
  CHIP_TRANSFORM,
} ChipKind;

struct _PsChip
{
  GObject parent_instance;

  ChipKind kind;
  guint index; /* into the spec, or a PsFilterKind */
  char *label, *tooltip;
};

struct _PsChipList
{
  GObject parent_instance;

  PsSession *session;
  GPtrArray *chips;
};

G_DEFINE_FINAL_TYPE (PsChip, ps_chip, G_TYPE_OBJECT)

static const char *
get_label (PsChip *self)
{
  return self->label;
}

static const char *
get_tooltip (PsChip *self)
{
  return self->tooltip;
}

static gboolean
is_transform (PsChip *self)
{
  return self->kind == CHIP_TRANSFORM;
}

static void
ps_chip_finalize (GObject *object)
{
  g_free (PS_CHIP (object)->label);
  g_free (PS_CHIP (object)->tooltip);

  G_OBJECT_CLASS (ps_chip_parent_class)->finalize (object);
}

static void
ps_chip_class_init (PsChipClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_chip_finalize;

  PS_INSTALL_PROPERTIES (klass, { "label", G_TYPE_STRING, get_label },
                         { "tooltip", G_TYPE_STRING, get_tooltip },
                         { "is-transform", G_TYPE_BOOLEAN, is_transform });
}

static void
ps_chip_init (PsChip *self)
{
}

static const char *
find_thread_name (const PsProfile *profile, const PsFilter *filter)
{
  for (guint32 i = profile != NULL ? profile->n_threads : 0; i-- > 0;)
    {
      const PsThread *thread = &profile->threads[i];

      if (filter->kind == PS_FILTER_TID && thread->tid == filter->number)
        return thread->comm;
      if (filter->kind == PS_FILTER_PID && thread->pid == filter->number)
        return thread->process;
    }
  return "?";
}

static char *
describe_filter (const PsProfile *profile, const PsFilter *filter)
{
  g_autofree char *text =
      filter->text != NULL ? ps_format_short_name (filter->text, MAX_NAME_CHARS) : NULL;

  switch (filter->kind)
    {
    case PS_FILTER_KEEP:
      return g_strdup_printf (filter->regex ? _ ("Matches “%s”") : _ ("Contains “%s”"), text);
    case PS_FILTER_EXCLUDE:
      return g_strdup_printf (filter->regex ? _ ("Does not match “%s”") : _ ("Without “%s”"), text);
    case PS_FILTER_COMM:
      return g_strdup_printf (_ ("Command %s"), text);
    case PS_FILTER_DSO:
      return g_strdup_printf (_ ("Binary %s"), text);
    case PS_FILTER_SYMBOL:
      /* Translators: %s is the name of a function */
      return g_strdup_printf (_ ("Sampled in %s"), text);
    case PS_FILTER_CGROUP:
      return g_strdup_printf (_ ("Cgroup %s"), filter->text);
    case PS_FILTER_PROCESS:
      return g_strdup_printf (_ ("Process %s"), text);
    case PS_FILTER_FILE:
      return g_strdup_printf (_ ("File %s"), text);
    case PS_FILTER_LABEL:
      return g_strdup_printf (_ ("Label %s"), text);
    case PS_FILTER_PID:
      return g_strdup_printf (_ ("Process %s (%d)"), find_thread_name (profile, filter),
                              filter->number);
    case PS_FILTER_TID:
      return g_strdup_printf (_ ("Thread %s (%d)"), find_thread_name (profile, filter),
                              filter->number);
    case PS_FILTER_CPU:
    default:
      return g_strdup_printf (_ ("CPU %d"), filter->number);
    }
}

static char *
describe_many (PsFilterKind kind, guint n)
{
  if (kind == PS_FILTER_PID)
    return g_strdup_printf (ngettext ("%u process", "%u processes", n), n);
  if (kind == PS_FILTER_TID)
    return g_strdup_printf (ngettext ("%u thread", "%u threads", n), n);
  return g_strdup_printf (ngettext ("%u CPU", "%u CPUs", n), n);
}

static char *
describe_transform (const PsTransform *transform)
{
  g_autofree char *name =
      transform->target != NULL ? ps_format_short_name (transform->target, MAX_NAME_CHARS) : NULL;

  switch (transform->kind)
    {
    case PS_TRANSFORM_FOCUS:
      return g_strdup_printf (_ ("Focus on %s"), name);
    case PS_TRANSFORM_MERGE:
      return g_strdup_printf (_ ("Merge %s"), name);
    case PS_TRANSFORM_COLLAPSE:
    case PS_TRANSFORM_COLLAPSE_DSO:
      return g_strdup_printf (_ ("Collapse %s"), name);
    case PS_TRANSFORM_COLLAPSE_RECURSION:
      return name != NULL ? g_strdup_printf (_ ("Collapse recursion of %s"), name)
                          : g_strdup (_ ("Collapse all recursion"));
    case PS_TRANSFORM_MERGE_TEMPLATES:
    default:
      return g_strdup (_ ("Merge template instances"));
    }
}

static char *
describe_time (const PsProfile *profile, const PsQuerySpec *spec)
{
  guint64 first = profile->totals.first_time, last = profile->totals.last_time;
  double start = (CLAMP (spec->time_start, first, last) - first) / 1e9;
  double end = (CLAMP (spec->time_end, first, last) - first) / 1e9;
  int digits = end > start ? CLAMP (2 - (int) floor (log10 (end - start)), 1, 9) : 3;

  /* Translators: a range of time in seconds */
  return g_strdup_printf (_ ("%.*f–%.*f s"), digits, start, digits, end);
}

/* Takes @label. */
static void
put_chip (
    PsChipList *self, guint position, ChipKind kind, guint index, char *label, const char *tooltip)
{
  PsChip *chip;

  if (position == self->chips->len)
    g_ptr_array_add (self->chips, g_object_new (PS_TYPE_CHIP, NULL));

  chip = self->chips->pdata[position];
  chip->kind = kind;
  chip->index = index;
  g_free (chip->label);
  g_free (chip->tooltip);
  chip->label = label;
  chip->tooltip = g_strdup (tooltip);
  ps_notify_changes (chip);
}

static void
follow_query (PsChipList *self)
{
  const PsProfile *profile = ps_session_get_profile (self->session);
  const PsQuerySpec *spec = ps_query_get_spec (ps_session_get_query (self->session));
  guint counts[PS_FILTER_CPU + 1] = { 0 };
  guint old = self->chips->len, n = 0;

  for (guint i = 0; i < spec->filters->len; i++)
    counts[g_array_index (spec->filters, PsFilter, i).kind]++;

  for (guint i = 0; i < spec->filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (spec->filters, PsFilter, i);

      if (filter->kind < PS_FILTER_PID || counts[filter->kind] <= 2)
        put_chip (self, n++, CHIP_FILTER, i, describe_filter (profile, filter), filter->text);
    }
  for (PsFilterKind kind = PS_FILTER_PID; kind <= PS_FILTER_CPU; kind++)
    if (counts[kind] > 2)
      put_chip (self, n++, CHIP_FILTER_KIND, kind, describe_many (kind, counts[kind]), NULL);

  if (profile != NULL && (spec->time_start != 0 || spec->time_end != G_MAXUINT64))
    put_chip (self, n++, CHIP_TIME, 0, describe_time (profile, spec),
              _ ("Time since the first sample"));

  if (spec->path_of != 0)
    {
      PsFilter thread = { PS_FILTER_TID, .number = spec->path_of };

      put_chip (self, n++, CHIP_PATH, 0,
                /* Translators: the critical path of a thread, with its name and id */
                g_strdup_printf (_ ("Path of %s (%d)"), find_thread_name (profile, &thread),
                                 spec->path_of),
                NULL);
    }

  if (spec->spans.events != NULL)
    put_chip (self, n++, CHIP_SPANS, 0, ps_span_format_events (&spec->spans), spec->spans.events);
  if (spec->spans.typical || ps_span_query_has_limits (&spec->spans))
    put_chip (self, n++, CHIP_SPAN_LIMITS, 0, ps_span_format_limits (&spec->spans), NULL);

  for (guint i = 0; i < spec->transforms->len; i++)
    {
      const PsTransform *transform = &g_array_index (spec->transforms, PsTransform, i);

      put_chip (self, n++, CHIP_TRANSFORM, i, describe_transform (transform), transform->target);
    }

  g_ptr_array_set_size (self->chips, n);
  if (n != old)
    g_list_model_items_changed (G_LIST_MODEL (self), MIN (old, n), old - MIN (old, n),
                                n - MIN (old, n));
  ps_notify_changes (self);
}

static char *
dup_share (PsChipList *self)
{
  const PsSelection *selection = ps_session_get_selection (self->session);
  guint64 total = selection != NULL ? ps_selection_value (selection, selection->total) : 0;
  g_autofree char *share = ps_format_share (
      total > 0 ? (double) ps_selection_value (selection, selection->matched) / total : 0);

  if (selection != NULL && selection->spec->relative)
    /* Translators: %s is a percentage, which the pages show as the whole */
    return g_strdup_printf (_ ("Relative to %s of all cost"), share);
  /* Translators: %s is a percentage */
  return g_strdup_printf (_ ("%s of all cost"), share);
}

static guint
get_n_items (PsChipList *self)
{
  return self->chips->len;
}

static gpointer
get_item (PsChipList *self, guint position)
{
  return g_object_ref (self->chips->pdata[position]);
}

PS_DEFINE_LIST_TYPE (PsChipList, ps_chip_list, PS_TYPE_CHIP, get_n_items, get_item)

static void
ps_chip_list_finalize (GObject *object)
{
  g_ptr_array_unref (PS_CHIP_LIST (object)->chips);
  g_object_unref (PS_CHIP_LIST (object)->session);

  G_OBJECT_CLASS (ps_chip_list_parent_class)->finalize (object);
}

static void
ps_chip_list_class_init (PsChipListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_chip_list_finalize;

  PS_INSTALL_PROPERTIES (klass, { "n-items", G_TYPE_UINT, get_n_items },
                         { "share", G_TYPE_STRING, dup_share, .dups = TRUE });
}

static void
ps_chip_list_init (PsChipList *self)
{
  self->chips = g_ptr_array_new_with_free_func (g_object_unref);
}

PsChipList *
ps_chip_list_new (PsSession *session)
{
  PsChipList *self = g_object_new (PS_TYPE_CHIP_LIST, NULL);

  self->session = g_object_ref (session);
  g_signal_connect_object (ps_session_get_query (session), "changed", G_CALLBACK (follow_query),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "notify::selection", G_CALLBACK (follow_query), self,
                           G_CONNECT_SWAPPED);
  follow_query (self);
  return self;
}

void
ps_chip_list_remove (PsChipList *self, PsChip *chip)
{
  PsQuery *query = ps_session_get_query (self->session);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (query));

  if (chip->kind == CHIP_FILTER)
    g_array_remove_index (spec->filters, chip->index);
  else if (chip->kind == CHIP_FILTER_KIND)
    ps_query_spec_remove_filters (spec, chip->index);
  else if (chip->kind == CHIP_TRANSFORM)
    g_array_remove_index (spec->transforms, chip->index);
  else if (chip->kind == CHIP_PATH)
    spec->path_of = 0;
  else if (chip->kind == CHIP_SPANS)
    ps_span_query_clear (&spec->spans);
  else if (chip->kind == CHIP_SPAN_LIMITS)
    spec->spans = (PsSpanQuery){ spec->spans.events };
  else
    {
      spec->time_start = 0;
      spec->time_end = G_MAXUINT64;
    }
  ps_query_set_spec (query, spec, NULL);
}
