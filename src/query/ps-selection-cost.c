/* Which rows a query takes its cost from, and what each of them weighs. */

#include "config.h"

#include "ps-selection-private.h"

#include <glib/gi18n.h>

#include "ps-busy.h"

/* Smaller periods would be lost to rounding when they are shared among threads. */
#define LEAST_SHARED_PERIOD 100

static void
set_unknown_event_error (const PsProfile *profile, const char *text, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint32 i = 0; i < profile->n_events; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", profile->events[i].name);

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("The recording has no event “%s”. It has: %s"), text, names->str);
}

static gboolean
are_alike (const PsEvent *a, const PsEvent *b)
{
  return g_str_equal (a->name, b->name) || (a->core != NULL && a->whole == b->whole);
}

/* The periods of different events cannot be added up, so those are counted. */
static void
choose_all_events (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  const PsEvent *first = NULL;

  self->event_key = g_strdup (PS_EVENT_ALL);
  for (const PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    {
      if (event->total.samples == 0)
        continue;

      if (first == NULL)
        self->unit = (first = event)->unit;
      else if (event->unit != first->unit ||
               (event->unit >= PS_UNIT_EVENTS && !are_alike (event, first)))
        self->unit = PS_UNIT_SAMPLES;
      ps_cost_add (&self->total, event->total);
    }
}

PsCost
ps_selection_sum_rows (const PsSelection *self, const guint8 *left_out)
{
  PsCost sum = { 0 };

  for (guint32 row = 0; row < self->samples->n; row++)
    if (ps_selection_has_event (self, self->samples->event[row]) &&
        (self->idle_rows == NULL || !self->idle_rows[row]) &&
        (left_out == NULL || !left_out[self->samples->path[row]]))
      ps_cost_add (&sum, ps_selection_row_cost (self, row));
  return sum;
}

static gboolean
choose_named_event (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  g_auto (PsEventChoice) choice = { 0 };

  if (!ps_event_choice_find (profile, self->spec->event, &choice))
    return FALSE;

  self->event = choice.event;
  self->event_name = g_steal_pointer (&choice.name);
  self->event_key = g_steal_pointer (&choice.key);
  self->sums_cores = choice.whole;
  self->total = choice.total;
  self->unit = profile->events[choice.event].unit;

  if (choice.total.samples < profile->samples.n)
    self->event_kept = g_new (guint8, profile->n_events);
  for (guint32 i = 0; self->event_kept != NULL && i < profile->n_events; i++)
    self->event_kept[i] = ps_selection_has_event (self, i);
  return TRUE;
}

static void
set_no_wall_clock_error (const PsProfile *profile, GError **error)
{
  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].skips_switches)
      {
        g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                     _ ("Only some thread switches were sampled by “%s”, so the recording cannot "
                        "give wall-clock time. Record without “-F”, as in “-e cpu-clock/freq=999/ "
                        "-e sched:sched_switch --switch-events -g”."),
                     profile->events[i].name);
        return;
      }

  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       _ ("The recording does not show when threads waited. Record with "
                          "“-e cpu-clock -e sched:sched_switch --switch-events -g” to get "
                          "wall-clock time."));
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
  return FALSE;
}

static gboolean
refuse_elapsed (GError **error)
{
  return refuse (
      error, _ ("Elapsed cost needs an event that measures running, such as cpu-clock or cycles."));
}

/* Whoever asks for a thread or a span by itself wants all of its time. */
static gboolean
wants_idle (const PsQuerySpec *spec)
{
  for (guint i = 0; i < spec->filters->len; i++)
    if (g_array_index (spec->filters, PsFilter, i).kind == PS_FILTER_TID)
      return TRUE;
  return spec->idle || !ps_span_query_equal (&spec->spans, &(PsSpanQuery){ 0 });
}

static void
leave_out_idle (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  g_autofree guint8 *idle = ps_mark_idle_waits (profile);

  for (guint32 i = 0; i < profile->n_waits; i++)
    if (idle[i])
      {
        if (self->idle_rows == NULL)
          self->idle_rows = g_new0 (guint8, profile->wall_clock.n);
        self->idle_rows[profile->waits[i].blocked_row] = TRUE;
      }

  if (self->idle_rows != NULL)
    self->note = g_strdup (_ ("The time of idle threads is left out; “--idle” counts it."));
}

static gboolean
choose_wall_clock (PsSelection *self, GError **error)
{
  if (self->profile->wall_clock.n == 0)
    {
      set_no_wall_clock_error (self->profile, error);
      return FALSE;
    }

  self->samples = &self->profile->wall_clock;
  if (!wants_idle (self->spec))
    leave_out_idle (self);
  return TRUE;
}

static char *
describe_path (const PsProfile *profile, const PsCriticalPath *path)
{
  const PsTask *task = &profile->tasks[path->task];
  /* Translators: the name and the number of a thread. */
  g_autofree char *whose =
      g_strdup_printf (_ ("The path is that of %s (%d)."), task->comm, task->tid);

  if (path->gap <= (path->end - path->start) / 100)
    return g_steal_pointer (&whose);
  return g_strjoin (" ", whose, _ ("It has gaps, which count as [not recorded]."), NULL);
}

static gboolean
choose_critical_path (PsSelection *self, const PsSelection *before, GError **error)
{
  const PsProfile *profile = self->profile;
  gint32 tid = self->spec->path_of;
  guint32 task;

  if (!ps_critical_path_is_known (profile))
    return refuse (error, _ ("The recording does not show who woke whom. Record with “-e "
                             "cpu-clock/freq=999/ -e sched:sched_switch -e sched:sched_waking "
                             "--switch-events -g” to get the critical path."));

  task = tid != 0 ? ps_profile_find_task (profile, tid, self->time_end)
                  : ps_critical_path_default_task (profile);
  if (task == PS_NONE || profile->tasks[task].thread == PS_NONE)
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("Thread %d did not run in this recording."),
                   task != PS_NONE ? profile->tasks[task].tid : tid);
      return FALSE;
    }

  if (before != NULL && before->critical_path != NULL && before->critical_path->task == task &&
      before->time_start == self->time_start && before->time_end == self->time_end)
    self->critical_path = ps_critical_path_ref (before->critical_path);
  else
    self->critical_path = ps_critical_path_new (profile, task, self->time_start, self->time_end);

  self->samples = &self->critical_path->rows;
  self->note = describe_path (profile, self->critical_path);
  return TRUE;
}

static gboolean
share_periods (PsSelection *self, GError **error)
{
  const PsSamples *samples = self->samples;
  g_autoptr (PsBusy) busy = ps_busy_new (self->profile);
  guint32 next = 0;

  if (!ps_busy_is_known (self->profile))
    return refuse (error, _ ("The recording does not show how many threads ran at once. Record "
                             "with “--switch-events”."));
  if (self->unit == PS_UNIT_SAMPLES ||
      (self->unit != PS_UNIT_NANOSECONDS &&
       self->total.period < self->total.samples * LEAST_SHARED_PERIOD))
    return refuse_elapsed (error);

  self->periods = self->own_periods = g_new (guint64, samples->n);
  for (guint32 row = 0; row < samples->n; row++)
    {
      guint32 n;

      while (next < busy->n_steps && busy->steps[next].time <= samples->time[row])
        next++;

      /* The idle task runs only for want of a thread. */
      n = next > 0 ? busy->steps[next - 1].n_threads : 0;
      self->own_periods[row] = n > 0 && self->profile->threads[samples->thread[row]].tid == 0
                                   ? 0
                                   : samples->period[row] / MAX (n, 1);
    }

  self->total = ps_selection_sum_rows (self, NULL);
  self->note = g_strdup (_ ("Each sample is divided by the number of threads that were running."));
  return TRUE;
}

static gboolean
has_several_sums (const PsProfile *profile)
{
  guint n = 0;

  for (guint32 i = 0; i < profile->n_events; i++)
    n += profile->events[i].total.samples > 0;
  return n > 1 && ((profile->has & PS_HAS_SUMS) || profile->info->format == PS_FILE_PPROF);
}

gboolean
ps_selection_choose_cost (PsSelection *self, const PsSelection *before, GError **error)
{
  const PsProfile *profile = self->profile;
  const char *text = self->spec->event;
  gboolean is_path = g_strcmp0 (text, PS_EVENT_CRITICAL_PATH) == 0;

  self->samples = &profile->samples;
  self->event = PS_NONE;

  if (is_path || g_strcmp0 (text, PS_EVENT_WALL_CLOCK) == 0)
    {
      if (!(is_path ? choose_critical_path (self, before, error) : choose_wall_clock (self, error)))
        return FALSE;
      if (self->spec->by_weight)
        return refuse (error, _ ("Wall-clock time has no latency weights."));
      if (self->spec->elapsed && !is_path)
        return refuse_elapsed (error);

      self->event_key = g_strdup (text);
      self->periods = self->samples->period;
      self->unit = PS_UNIT_NANOSECONDS;
      self->total = ps_selection_sum_rows (self, NULL);
      return TRUE;
    }

  if (g_strcmp0 (text, PS_EVENT_ALL) == 0 && has_several_sums (profile))
    return refuse (error, _ ("The sample types of this profile measure the same samples, and "
                             "cannot be added up. Choose one with --event."));

  if (g_strcmp0 (text, PS_EVENT_ALL) == 0 || (text == NULL && profile->n_events == 0))
    choose_all_events (self);
  else if (!choose_named_event (self))
    {
      set_unknown_event_error (profile, text, error);
      return FALSE;
    }

  self->periods = self->spec->by_weight ? self->samples->weight : self->samples->period;
  if (!self->spec->by_weight)
    return !self->spec->elapsed || share_periods (self, error);

  if (self->periods != NULL)
    self->total = ps_selection_sum_rows (self, NULL);
  if (self->periods == NULL || (self->total.samples > 0 && self->total.period == 0))
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("The samples of this event have no latency weights. “perf mem "
                              "record” gives them to loads."));
      return FALSE;
    }

  self->unit = PS_UNIT_CYCLES;
  return TRUE;
}
