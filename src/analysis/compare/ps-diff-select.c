/* Putting one query to several recordings, and refusing those that do not measure the same thing.
 */

#include "config.h"

#include "ps-diff-private.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-error.h"
#include "ps-event-choice.h"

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

/* An event or a sum over the kinds of core, in the recording that has it. */
typedef struct
{
  const PsProfile *profile;
  const PsEventChoice *choice;
} Wanted;

static const char *
core_of (const PsProfile *profile, const PsEventChoice *choice)
{
  return choice->whole ? NULL : profile->events[choice->event].core;
}

/* The key of the choice in @profile that is like @wanted, or NULL. An event may be recorded twice,
 * so one of the same name comes first, and then one in the same place. */
static char *
dup_like (const PsProfile *profile, Wanted wanted)
{
  g_autoptr (GArray) choices = ps_event_choices_list (profile);
  const PsEvent *event = &wanted.profile->events[wanted.choice->event];
  const char *best = NULL;
  int best_fit = -1;

  for (guint i = 0; i < choices->len; i++)
    {
      const PsEventChoice *choice = &g_array_index (choices, PsEventChoice, i);
      const PsEvent *other = &profile->events[choice->event];
      int fit = 2 * g_str_equal (choice->name, wanted.choice->name) +
                (choice->event == wanted.choice->event);

      if (counts_the_same (event, other) && covers_the_same (event, other) && fit > best_fit &&
          g_strcmp0 (core_of (profile, choice), core_of (wanted.profile, wanted.choice)) == 0)
        {
          best = choice->key;
          best_fit = fit;
        }
    }

  return g_strdup (best);
}

static char *
describe_coverage (const PsEvent *event, const char *label)
{
  return g_strdup_printf (
      !(event->has & PS_HAS_KERNEL_CODE) ? _ ("%s in “%s” covers user code only.")
      : !(event->has & PS_HAS_USER_CODE) ? _ ("%s in “%s” covers the kernel only.")
                                         : _ ("%s in “%s” covers user code and the kernel."),
      event->name, label);
}

static gboolean
refuse_unlike (Wanted wanted, const PsProfile *other, GError **error)
{
  const PsEvent *event = &wanted.profile->events[wanted.choice->event];
  g_autofree char *label = ps_diff_dup_label (wanted.profile);
  g_autofree char *other_label = ps_diff_dup_label (other);
  g_autoptr (GString) names = g_string_new (NULL);

  for (const PsEvent *found = other->events; found < other->events + other->n_events; found++)
    {
      if (found->total.samples == 0)
        continue;

      if (counts_the_same (event, found) && !covers_the_same (event, found))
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

      if (!counts_the_same (event, found) && g_str_equal (event->name, found->name))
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
               other_label, names->str, label, wanted.choice->name);
  return FALSE;
}

static gboolean
check_event (PsProfile *const *profiles, guint n, Wanted wanted, GError **error)
{
  for (guint i = 0; i < n; i++)
    {
      g_autofree char *key = dup_like (profiles[i], wanted);

      if (key == NULL)
        return refuse_unlike (wanted, profiles[i], error);
    }

  return TRUE;
}

static gboolean
check_all_events (PsProfile *const *profiles, guint n, GError **error)
{
  for (guint i = 0; i < n; i++)
    {
      g_autoptr (GArray) choices = ps_event_choices_list (profiles[i]);

      for (guint j = 0; j < choices->len; j++)
        {
          Wanted wanted = { profiles[i], &g_array_index (choices, PsEventChoice, j) };
          const PsEvent *event = &profiles[i]->events[wanted.choice->event];

          /* A run need not touch every kind of core. */
          if ((wanted.choice->whole || event->core == NULL) &&
              !check_event (profiles, n, wanted, error))
            return FALSE;
        }
    }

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

static PsSelection *
select_in (PsProfile *profile, const PsQuerySpec *spec, GCancellable *cancellable, GError **error)
{
  g_autofree char *label = ps_diff_dup_label (profile);
  g_autoptr (PsQuerySpec) own = ps_query_spec_copy (spec);
  PsSelection *selection;

  if (g_strcmp0 (spec->event, PS_EVENT_WALL_CLOCK) == 0 ||
      g_strcmp0 (spec->event, PS_EVENT_CRITICAL_PATH) == 0)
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
  g_autoptr (GArray) choices = ps_event_choices_list (profile);

  for (guint i = 0; spec->event == NULL && i < choices->len; i++)
    {
      Wanted wanted = { profile, &g_array_index (choices, PsEventChoice, i) };

      /* One kind of core must not stand in for a sum that the others lack. */
      if (check_event (profiles, n, wanted, NULL))
        ps_query_spec_set_event (spec, wanted.choice->key);
      else if (wanted.choice->whole)
        break;
    }

  return select_in (profile, spec, cancellable, error);
}

static gboolean
check_choice (PsProfile *const *profiles,
              guint n,
              const PsSelection *first,
              PsEventChoice *choice,
              GError **error)
{
  const PsProfile *profile = first->profile;

  if (first->total.samples == 0)
    {
      g_autofree char *label = ps_diff_dup_label (profile);

      g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                   _ ("“%s” has no samples of this event, so there is nothing to compare."), label);
      return FALSE;
    }

  if (first->event != PS_NONE && ps_event_choice_find (profile, first->event_key, choice))
    return check_event (profiles, n, (Wanted){ profile, choice }, error);
  if (first->samples != &profile->samples)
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
    if (ps_selection_has_event (selection, i) && profile->events[i].has_chains)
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

/* @first has its event on one kind of core alone. Unasked, that may not stand for a sum. */
static gboolean
check_kinds (const PsSelection *first, const PsSelection *other, GError **error)
{
  const PsEvent *events = other->profile->events;
  g_autofree char *narrow = ps_diff_dup_label (first->profile);
  g_autofree char *wide = ps_diff_dup_label (other->profile);

  for (guint32 i = 0; other->event != PS_NONE && i < other->profile->n_events; i++)
    if (events[i].whole == events[other->event].whole && events[i].total.samples > 0 &&
        !ps_selection_has_event (other, i))
      {
        g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                     _ ("“%s” was recorded on fewer kinds of core than “%s”. To compare one kind "
                        "alone, choose the event %s."),
                     narrow, wide, first->event_name);
        return FALSE;
      }
  return TRUE;
}

static gboolean
select_sides (PsDiff *self,
              PsProfile *both,
              const PsQuerySpec *spec,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (PsQuerySpec) own = ps_query_spec_copy (spec);

  for (PsSide side = 0; side < PS_N_SIDES; side++)
    {
      ps_query_spec_set_event (own, (side == PS_AFTER) != !!self->options.reverse ? "1" : "0");
      if ((self->runs[side].selection = select_in (both, own, cancellable, error)) == NULL)
        return FALSE;
    }

  self->unit = self->runs[PS_AFTER].selection->unit;
  return TRUE;
}

gboolean
ps_diff_select (PsDiff *self,
                PsProfile *const *profiles,
                const PsQuerySpec *spec,
                GCancellable *cancellable,
                GError **error)
{
  guint n = self->n_all_runs, lead = (self->options.reverse ? self->n_runs[PS_BEFORE] : n) - 1;
  g_auto (PsEventChoice) choice = { 0 };
  PsSelection *first;

  if (n == 2 && profiles[0] == profiles[1] && (profiles[0]->has & PS_HAS_SIDES))
    return select_sides (self, profiles[0], spec, cancellable, error);

  for (guint i = 0; i < n; i++)
    if (!check_profile (self, profiles, i, spec, error))
      return FALSE;

  first = select_first (profiles, n, profiles[lead], spec, cancellable, error);
  self->runs[lead].selection = first;
  if (first == NULL || !check_choice (profiles, n, first, &choice, error))
    return FALSE;

  self->unit = first->unit;
  self->wall_clock = first->samples != &first->profile->samples;
  for (guint i = 0; i < n; i++)
    {
      g_autoptr (PsQuerySpec) own = NULL;
      PsSelection *selection;

      if (i == lead)
        continue;

      own = ps_query_spec_copy (spec);
      own->path_of = 0; /* it is a thread of one recording only */
      ps_query_spec_shift_time (own, first->profile->totals.first_time,
                                profiles[i]->totals.first_time);
      if (choice.key != NULL)
        {
          g_autofree char *key = dup_like (profiles[i], (Wanted){ first->profile, &choice });

          ps_query_spec_set_event (own, key);
        }

      self->runs[i].selection = selection = select_in (profiles[i], own, cancellable, error);
      if (selection == NULL || !check_unit (first, selection, error) ||
          (spec->event == NULL && !check_kinds (first, selection, error)))
        return FALSE;
      self->flat |= has_chains (selection) != has_chains (first);
    }

  return TRUE;
}
