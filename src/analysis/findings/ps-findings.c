#include "config.h"

#include "ps-findings-private.h"

#include <glib/gi18n.h>

#include "ps-needs.h"
#include "ps-query-options.h"
#include "ps-shell.h"
#include "ps-sort.h"

#define MOST_FINDINGS 6
#define MOST_SLICES 400
/* With fewer, a slice's number of threads would be mostly rounding. */
#define SAMPLES_PER_SLICE 8

static void
finding_clear (gpointer data)
{
  PsFinding *self = data;

  g_free (self->title);
  g_free (self->detail);
  g_array_unref (self->stack);
  ps_query_spec_free (self->spec);
}

PsFinding *
ps_search_add (PsSearch *self, const char *kind, double share, const PsSelection *proof)
{
  PsFinding finding = {
    kind,
    .share = MIN (share, 1),
    .stake = (guint64) (MIN (share, 1) * (double) self->elapsed + 0.5),
    .stack = g_array_new (FALSE, FALSE, sizeof (guint32)),
    .function = PS_NONE,
    .wait = PS_NONE,
    .page = "call-graph",
    .command = "tree",
    .spec = ps_query_spec_copy (proof->spec),
  };

  g_array_append_val (self->findings, finding);
  return &g_array_index (self->findings, PsFinding, self->findings->len - 1);
}

void
ps_search_blame (PsSearch *self, PsFinding *finding, const PsStackTable *paths, guint32 path)
{
  GArray *stack = finding->stack;

  for (; path != PS_STACK_ROOT; path = paths->nodes[path].parent)
    {
      guint32 id = PS_PATH_FUNCTION (paths->nodes[path].item);
      gboolean own = ps_function_is_own (&self->profile->functions[id]);

      if (own && finding->function == PS_NONE)
        finding->function = id;
      if (id >= PS_N_FIXED_FUNCTIONS && (own || !self->spec->my_code) &&
          (self->spec->inlines || !PS_PATH_INLINED (paths->nodes[path].item)))
        g_array_append_val (stack, id);
    }

  for (guint i = 0; i < stack->len / 2; i++)
    {
      guint32 *ids = &g_array_index (stack, guint32, 0), inner = ids[i];

      ids[i] = ids[stack->len - 1 - i];
      ids[stack->len - 1 - i] = inner;
    }
}

char *
ps_search_dup_name (const PsSearch *self, guint32 function)
{
  if (function == PS_NONE || function < PS_N_FIXED_FUNCTIONS ||
      !self->profile->functions[function].named)
    return NULL;
  return ps_format_short_name (self->profile->functions[function].name, MAX_NAME_LENGTH);
}

/* A callee comes after its caller, and only one can have more than half. */
guint32
ps_search_descend (const PsStackTable *paths, const PsCost *totals, guint32 path, double share)
{
  double least = MAX (share, 0.5) * (double) totals[path].period;

  for (guint32 i = path + 1; i < paths->n; i++)
    if (paths->nodes[i].parent == path && (double) totals[i].period > least)
      path = i;
  return path;
}

void
ps_search_spread (const PsSearch *self, double *means, guint64 from, guint64 to)
{
  from = CLAMP (from, self->start, self->end) - self->start;
  to = CLAMP (to, self->start, self->end) - self->start;

  for (guint64 i = from / self->slice_length; from < to && i < self->n_slices; i++)
    {
      guint64 until = MIN (to, (i + 1) * self->slice_length);

      means[i] += (double) (until - from) / (double) self->slice_length;
      from = until;
    }
}

double
ps_search_measure_cpu (const PsSearch *self, double *busy)
{
  g_autofree PsCost *costs = ps_selection_tally (self->cpu, NULL, 1, self->cancellable);
  PsCost whole = { 0 };

  *busy = self->elapsed > 0 ? 0 : 1;
  for (guint i = 0; i < self->n_slices; i++)
    *busy += MIN (self->slices[i].running, 1) / self->n_slices;

  for (guint32 i = 0; i < self->profile->paths.n; i++)
    ps_cost_add (&whole, costs[i]);
  return (double) ps_selection_value (self->cpu, whole);
}

static PsSelection *
select_whole_threads (PsSearch *self)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (self->wall->spec);

  ps_query_spec_remove_filters (spec, PS_FILTER_KEEP);
  ps_query_spec_remove_filters (spec, PS_FILTER_EXCLUDE);
  ps_query_spec_remove_filters (spec, PS_FILTER_DSO);
  ps_query_spec_remove_filters (spec, PS_FILTER_SYMBOL);
  g_array_set_size (spec->transforms, 0);
  spec->hide_unresolved = FALSE;
  return ps_query_spec_equal (spec, self->wall->spec)
             ? ps_selection_ref (self->wall)
             : ps_selection_new_after (self->wall, spec, self->cancellable, NULL);
}

static void
measure_threads (PsSearch *self, guint64 tick)
{
  const PsSelection *threads = self->threads;
  g_autofree double *running = NULL, *ready = NULL;
  PsRowSpan span;

  self->start = G_MAXUINT64;
  for (guint32 row = threads->first_row; row < threads->end_row; row++)
    if (ps_row_get_span (threads, row, &span))
      {
        self->start = MIN (self->start, span.from);
        self->end = MAX (self->end, span.to);
      }
  if (self->start >= self->end)
    return;

  self->elapsed = self->end - self->start;
  self->n_slices = CLAMP (self->elapsed / MAX (tick, 1) / SAMPLES_PER_SLICE, 1, MOST_SLICES);
  self->slice_length = (self->elapsed - 1) / self->n_slices + 1;
  self->slices = g_new (PsSlice, self->n_slices);
  running = g_new0 (double, self->n_slices);
  ready = g_new0 (double, self->n_slices);

  for (guint32 row = threads->first_row; row < threads->end_row; row++)
    if (ps_row_get_span (threads, row, &span) && span.state != PS_ROW_BLOCKED)
      ps_search_spread (self, span.state == PS_ROW_READY ? ready : running, span.from, span.to);
  for (guint i = 0; i < self->n_slices; i++)
    self->slices[i] = (PsSlice){ running[i], ready[i] };
}

static void
prepare (PsSearch *self, const PsSelection *selection)
{
  const PsProfile *profile = self->profile;
  guint64 tick = 0;

  self->cpu = ps_select_cpu_time (selection, self->cancellable);
  if (self->cpu != NULL)
    tick = ps_event_get_tick (&profile->events[self->cpu->event]);

  if (profile->wall_clock.n > 0)
    self->wall = ps_select_wall_clock (selection, self->cancellable);
  else if (tick > 0 && (profile->has & PS_HAS_TIMES))
    self->wall = ps_selection_ref (self->cpu);

  if (self->wall != NULL && (self->threads = select_whole_threads (self)) != NULL)
    measure_threads (self, tick);
  if (self->elapsed > 0 && profile->n_waits > 0)
    self->waits = ps_waits_new (self->wall, self->cancellable, NULL);
  if (self->waits != NULL && ps_critical_path_is_known (profile) && profile->main_task != PS_NONE)
    self->path = ps_critical_path_new (profile, profile->main_task, self->start, self->end);
}

static int
compare_findings (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsFinding *) b)->share, ((const PsFinding *) a)->share);
}

GArray *
ps_findings_search (const PsSelection *selection, GCancellable *cancellable)
{
#define LIST_FINDER(name) ps_find_##name,
  static void (*const finders[]) (PsSearch *) = { PS_FINDERS (LIST_FINDER) };
  GArray *findings = g_array_new (FALSE, FALSE, sizeof (PsFinding));
  PsSearch self = { selection->profile, selection->spec, cancellable, .findings = findings };

  g_array_set_clear_func (findings, finding_clear);
  prepare (&self, selection);
  for (guint i = 0; i < G_N_ELEMENTS (finders) && !g_cancellable_is_cancelled (cancellable); i++)
    finders[i](&self);

  ps_sort (findings->data, findings->len, sizeof (PsFinding), compare_findings, NULL);
  g_array_set_size (findings, MIN (findings->len, MOST_FINDINGS));

  g_clear_pointer (&self.waits, ps_waits_free);
  g_clear_pointer (&self.path, ps_critical_path_unref);
  g_clear_pointer (&self.cpu, ps_selection_unref);
  g_clear_pointer (&self.wall, ps_selection_unref);
  g_clear_pointer (&self.threads, ps_selection_unref);
  g_free (self.slices);
  return findings;
}

char *
ps_finding_spell_command (const PsFinding *self, const char *const *operands)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) query = ps_query_options_from_spec (self->spec);
  g_auto (GStrv) words = NULL;

  g_strv_builder_add_many (builder, "perfscope-cli", self->command, self->option, NULL);
  g_strv_builder_addv (builder, (const char **) query);
  g_strv_builder_addv (builder, (const char **) operands);
  words = g_strv_builder_end (builder);
  return ps_shell_join ((const char *const *) words);
}

char *
ps_finding_describe_stake (const PsFinding *self)
{
  g_autofree char *time = ps_format_duration (self->stake);
  g_autofree char *percent = ps_format_share (self->share);

  /* Translators: a duration and a percentage */
  return self->stake > 0
             ? g_strdup_printf (_ ("At stake: %s, %s of the elapsed time"), time, percent)
             : g_strdup_printf (_ ("At stake: %s of the cost"), percent);
}

/* Of all threads together, or G_MAXUINT64 when the recording cannot tell. */
static guint64
measure_running (const PsProfile *profile)
{
  guint64 running = 0, waiting = 0;

  if (profile->n_waits > 0)
    {
      for (guint32 row = 0; row < profile->wall_clock.n; row++)
        running += profile->wall_clock.period[row];
      for (guint32 i = 0; i < profile->n_waits; i++)
        waiting += profile->waits[i].end - profile->waits[i].start;
      return running - MIN (waiting, running);
    }

  /* An event that leaves out the kernel cannot tell waiting from system calls. */
  for (const PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    if (event->has & PS_HAS_KERNEL_CODE)
      running += ps_event_get_tick (event) * event->total.samples;
  return running > 0 ? running : G_MAXUINT64;
}

char *
ps_findings_spell_recording (const PsProfile *profile)
{
  guint64 start, end;

  ps_profile_get_span (profile, &start, &end);
  if (profile->info->format != PS_FILE_PERF_DATA || ps_critical_path_is_known (profile) ||
      end - MIN (start, end) < 100 * MILLISECOND || measure_running (profile) >= (end - start) / 2)
    return NULL;
  return ps_need_spell_command (profile, PS_NEED_WAKEUPS);
}
