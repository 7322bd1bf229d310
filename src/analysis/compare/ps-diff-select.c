/* Putting one query to several recordings, and refusing those that do not measure the same thing.
 */

#include "config.h"

#include "ps-diff-private.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-error.h"

char *
ps_diff_dup_label (const PsProfile *profile)
{
  return g_filename_display_name (profile->path);
}

static gboolean
counts_the_same (const PsEvent *a, const PsEvent *b)
{
  return g_str_equal (a->identity, b->identity);
}

static gboolean
covers_the_same (const PsEvent *a, const PsEvent *b)
{
  return ((a->has ^ b->has) & (PS_HAS_USER_CODE | PS_HAS_KERNEL_CODE)) == 0;
}

/* The event of @profile with samples that is like @event. An event may be recorded twice, so one of
 * the same name comes first, and then one in the same place. */
static guint32
find_like (const PsProfile *profile, const PsEvent *event)
{
  guint32 best = PS_NONE;
  int best_fit = -1;

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      const PsEvent *other = &profile->events[i];
      int fit = 2 * g_str_equal (other->name, event->name) + (i == event->whole);

      if (other->total.samples > 0 && counts_the_same (event, other) &&
          covers_the_same (event, other) && fit > best_fit)
        {
          best = i;
          best_fit = fit;
        }
    }

  return best;
}

static char *
describe_coverage (const PsEvent *event, const char *label)
{
  return g_strdup_printf (!(event->has & PS_HAS_KERNEL_CODE) ? _ ("%s in “%s” covers user code only.")
                          : !(event->has & PS_HAS_USER_CODE)
                              ? _ ("%s in “%s” covers the kernel only.")
                              : _ ("%s in “%s” covers user code and the kernel."),
                          event->name, label);
}

static gboolean
refuse_unlike (const PsProfile *profile,
               const PsEvent *event,
               const PsProfile *other,
               GError **error)
{
  g_autofree char *label = ps_diff_dup_label (profile);
  g_autofree char *other_label = ps_diff_dup_label (other);
  g_autoptr (GString) names = g_string_new (NULL);

  for (const PsEvent *found = other->events; found < other->events + other->n_events; found++)
    {
      if (found->total.samples == 0)
        continue;

      if (counts_the_same (event, found))
        {
          g_autofree char *first = describe_coverage (found, other_label);
          g_autofree char *second = describe_coverage (event, label);

          g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                       /* Translators: each %s is a sentence that says what one event covers. */
                       _ ("The events cover different code, so their costs cannot be compared. %s "
                          "%s Record both with the same -e option and permissions."),
                       first, second);
          return FALSE;
        }

      if (g_str_equal (event->name, found->name))
        {
          g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                       _ ("The event %s is encoded differently in “%s” and “%s”, as it is on "
                          "different processors, so its costs cannot be compared."),
                       event->name, other_label, label);
          return FALSE;
        }

      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", found->name);
    }

  g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
               _ ("The recordings are of different events, so their costs cannot be compared: “%s” "
                  "has samples of %s, and “%s” of %s. Record both with the same -e option."),
               other_label, names->str, label, event->name);
  return FALSE;
}

/* The first of the @n @profiles that has nothing like @event, or NULL. */
static const PsProfile *
find_lacking (PsProfile *const *profiles, guint n, const PsEvent *event)
{
  for (guint i = 0; i < n; i++)
    if (find_like (profiles[i], event) == PS_NONE)
      return profiles[i];
  return NULL;
}

static gboolean
check_event (
    PsProfile *const *profiles, guint n, const PsProfile *owner, guint32 id, GError **error)
{
  const PsProfile *lacking = find_lacking (profiles, n, &owner->events[id]);

  return lacking == NULL || refuse_unlike (owner, &owner->events[id], lacking, error);
}

static gboolean
check_all_events (PsProfile *const *profiles, guint n, GError **error)
{
  for (guint i = 0; i < n; i++)
    for (guint32 event = 0; event < profiles[i]->n_events; event++)
      if (profiles[i]->events[event].total.samples > 0 &&
          !check_event (profiles, n, profiles[i], event, error))
        return FALSE;
  return TRUE;
}

static gboolean
is_copy (const PsProfile *a, const PsProfile *b)
{
  gsize n = a->samples.n;

  return n == b->samples.n && a->threads[0].tid == b->threads[0].tid &&
         memcmp (a->samples.time, b->samples.time, n * sizeof (guint64)) == 0 &&
         memcmp (a->samples.period, b->samples.period, n * sizeof (guint64)) == 0 &&
         memcmp (a->samples.path, b->samples.path, n * sizeof (guint32)) == 0;
}

static gboolean
has_thread (const PsProfile *profile, const PsQuerySpec *spec, PsFilterKind kind)
{
  gboolean wanted = FALSE;

  for (guint i = 0; i < spec->filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (spec->filters, PsFilter, i);

      wanted |= filter->kind == kind;
      for (guint32 j = 0; filter->kind == kind && j < profile->n_threads; j++)
        if (filter->number ==
            (kind == PS_FILTER_PID ? profile->threads[j].pid : profile->threads[j].tid))
          return TRUE;
    }

  return !wanted;
}

static gboolean
check_profile (const PsDiff *self,
               PsProfile *const *profiles,
               guint index,
               const PsQuerySpec *spec,
               GError **error)
{
  const PsProfile *profile = profiles[index];
  g_autofree char *label = ps_diff_dup_label (profile);

  if (profile->samples.n == 0)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                   _ ("“%s” has no samples, so there is nothing to compare."), label);
      return FALSE;
    }

  if (!has_thread (profile, spec, PS_FILTER_PID) || !has_thread (profile, spec, PS_FILTER_TID))
    {
      g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                   _ ("“%s” has none of the chosen processes or threads. Their numbers change from "
                      "run to run, so choose them by name."),
                   label);
      return FALSE;
    }

  for (guint i = 0; i < index; i++)
    if (self->runs[i].side == self->runs[index].side && is_copy (profiles[i], profile))
      {
        g_autofree char *first = ps_diff_dup_label (profiles[i]);

        g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                     _ ("“%s” and “%s” are the same recording. Counting it twice would make runs "
                        "seem to vary less than they do."),
                     first, label);
        return FALSE;
      }

  return TRUE;
}

/* The time that is as far into @to as @time is into @from. */
static guint64
shift_time (guint64 time, const PsProfile *from, const PsProfile *to)
{
  guint64 old_start = from->totals.first_time, start = to->totals.first_time;

  if (time == 0 || time == G_MAXUINT64)
    return time;
  if (time < old_start)
    return start - MIN (old_start - time, start);
  return start + MIN (time - old_start, G_MAXUINT64 - start);
}

static void
set_event (PsQuerySpec *spec, guint32 event)
{
  g_autofree char *index = g_strdup_printf ("%u", event);

  ps_query_spec_set_event (spec, index);
}

static PsSelection *
select_in (PsProfile *profile, const PsQuerySpec *spec, GCancellable *cancellable, GError **error)
{
  g_autofree char *label = ps_diff_dup_label (profile);
  g_autoptr (PsQuerySpec) own = ps_query_spec_copy (spec);
  PsSelection *selection;

  if (g_strcmp0 (spec->event, PS_EVENT_WALL_CLOCK) == 0)
    ps_query_spec_add_text (own, PS_FILTER_EXCLUDE, profile->functions[PS_FUNCTION_PREEMPTED].name,
                            FALSE);

  selection = ps_selection_new (profile, own, cancellable, error);
  if (selection == NULL)
    g_prefix_error (error, "%s: ", label);
  return selection;
}

/* With no event named, it is the first that all recordings have. */
static PsSelection *
select_first (PsProfile *const *profiles,
              guint n,
              PsProfile *profile,
              const PsQuerySpec *given,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (given);

  for (guint32 i = 0; spec->event == NULL && i < profile->n_events; i++)
    if (profile->events[i].total.samples > 0 &&
        find_lacking (profiles, n, &profile->events[i]) == NULL)
      set_event (spec, i);
  return select_in (profile, spec, cancellable, error);
}

static gboolean
check_choice (PsProfile *const *profiles, guint n, const PsSelection *first, GError **error)
{
  const PsProfile *profile = first->profile;

  if (first->total.samples == 0)
    {
      g_autofree char *label = ps_diff_dup_label (profile);

      g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                   _ ("“%s” has no samples of this event, so there is nothing to compare."), label);
      return FALSE;
    }

  if (first->event != PS_NONE)
    return check_event (profiles, n, profile, first->event, error);
  if (first->samples == &profile->wall_clock)
    return TRUE;

  if (first->unit == PS_UNIT_SAMPLES)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("The costs of different events cannot be added up. Choose one event "
                              "to compare."));
      return FALSE;
    }

  return check_all_events (profiles, n, error);
}

static gboolean
has_chains (const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;

  for (guint32 i = 0; i < profile->n_events; i++)
    if ((selection->event == PS_NONE || selection->event == i) && profile->events[i].has_chains)
      return TRUE;
  return FALSE;
}

static gboolean
check_unit (const PsSelection *first, const PsSelection *other, GError **error)
{
  gboolean counted = other->unit == PS_UNIT_SAMPLES;
  g_autofree char *with = ps_diff_dup_label ((counted ? first : other)->profile);
  g_autofree char *without = ps_diff_dup_label ((counted ? other : first)->profile);

  if (first->unit == other->unit)
    return TRUE;

  g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
               _ ("“%s” and “%s” do not give their costs in the same unit, so they cannot be "
                  "compared."),
               with, without);
  return FALSE;
}

gboolean
ps_diff_select (PsDiff *self,
                PsProfile *const *profiles,
                const PsQuerySpec *spec,
                GCancellable *cancellable,
                GError **error)
{
  guint n = self->n_all_runs, lead = (self->options.reverse ? self->n_runs[PS_BEFORE] : n) - 1;
  PsSelection *first;

  for (guint i = 0; i < n; i++)
    if (!check_profile (self, profiles, i, spec, error))
      return FALSE;

  first = select_first (profiles, n, profiles[lead], spec, cancellable, error);
  self->runs[lead].selection = first;
  if (first == NULL || !check_choice (profiles, n, first, error))
    return FALSE;

  self->unit = first->unit;
  self->wall_clock = first->samples == &first->profile->wall_clock;
  for (guint i = 0; i < n; i++)
    {
      g_autoptr (PsQuerySpec) own = NULL;
      PsSelection *selection;

      if (i == lead)
        continue;

      own = ps_query_spec_copy (spec);
      own->time_start = shift_time (spec->time_start, first->profile, profiles[i]);
      own->time_end = shift_time (spec->time_end, first->profile, profiles[i]);
      if (first->event != PS_NONE)
        set_event (own, find_like (profiles[i], &first->profile->events[first->event]));

      self->runs[i].selection = selection = select_in (profiles[i], own, cancellable, error);
      if (selection == NULL || !check_unit (first, selection, error))
        return FALSE;
      self->flat |= has_chains (selection) != has_chains (first);
    }

  return TRUE;
}
