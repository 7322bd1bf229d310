#include "config.h"

#include "ps-chart-text.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-flame-text.h"
#include "ps-format.h"
#include "ps-processes.h"
#include "ps-time-format.h"

#define SUMMARY_NAME_CHARS 80
#define DETAILS_NAME_CHARS 300
#define CELL_NAME_CHARS 48

char *
ps_chart_format_lane (const PsChart *chart, const PsLane *lane)
{
  const PsThread *thread = &chart->selection->profile->threads[lane->thread];

  if (lane->cpu >= 0)
    /* Translators: the name of the idle task, and the number of a CPU. */
    return g_strdup_printf (_ ("%s, CPU %d"), thread->comm, lane->cpu);
  return g_strdup_printf ("%s (%d)", thread->comm, thread->tid);
}

PsFlameFrame
ps_chart_get_frame (const PsChart *chart, guint32 call)
{
  const PsProfile *profile = chart->selection->profile;
  guint32 function = chart->calls[call].function;

  return (PsFlameFrame){ profile->functions[function].name, 0,
                         ps_flame_kind_of_function (profile, function),
                         chart->calls[call].inlined };
}

guint
ps_chart_list_keys (const PsChart *chart, gboolean dark, PsFlameKey *keys)
{
  gboolean inlined = FALSE;
  guint kinds = 0;

  for (guint32 call = 1; call < chart->n_calls; call++)
    {
      PsFlameFrame frame = ps_chart_get_frame (chart, call);

      kinds |= 1u << frame.kind;
      inlined |= frame.inlined;
    }

  return ps_flame_list_keys (kinds, inlined, dark, keys);
}

static gboolean
is_measured (const PsChart *chart, const PsChartBox *box)
{
  return box->end - box->first == 1 && ps_chart_is_measured (chart, box->first);
}

/* With no digits that are finer than the samples. */
static char *
format_rough_duration (const PsChart *chart, guint64 length)
{
  double step = pow (10, floor (log10 ((double) chart->interval) + 0.01));
  double rounded = MAX (round ((double) length / step), 1) * step;
  g_autofree char *number = NULL;

  if (rounded >= 100 * step || rounded >= 1e9 || step < 1e3)
    return ps_format_duration (rounded);

  number = rounded < 1e6 ? g_strdup_printf ("%.0f", rounded / 1e3)
                         : g_strdup_printf ("%.*f", step < 1e6, rounded / 1e6);
  return g_strdup_printf (rounded < 1e6 ? _ ("%s µs") : _ ("%s ms"), number);
}

static char *
format_length (const PsChart *chart, const PsChartBox *box)
{
  g_autofree char *samples = NULL, *length = NULL;

  if (is_measured (chart, box))
    return ps_format_duration (box->to - box->from);

  samples = ps_format_value (box->end - box->first, PS_UNIT_SAMPLES);
  if (!chart->is_timed || box->end - box->first == 1)
    return g_steal_pointer (&samples);

  length = format_rough_duration (chart, box->to - box->from);
  if (chart->selection->samples != &chart->selection->profile->samples)
    /* Translators: a duration. */
    return g_strdup_printf (_ ("about %s"), length);
  /* Translators: as in "about 30 ms (30 samples)". */
  return g_strdup_printf (_ ("about %s (%s)"), length, samples);
}

/* One sample has a time of its own. Where a run of them started is known only roughly. */
static char *
format_start (const PsChart *chart, const PsChartBox *box, guint64 origin)
{
  gboolean measured = ps_chart_is_measured (chart, box->first);
  gboolean is_sample = !measured && (!chart->is_timed || box->end - box->first == 1);
  guint64 time = is_sample ? ps_chart_get_end (chart, box->first) : box->from;

  return ps_format_time ((double) (time - MIN (time, origin)),
                         measured || is_sample ? 1e3 : (double) chart->interval * 1.02);
}

char *
ps_chart_format_amount (const PsChart *chart, const PsChartBox *box, guint64 origin)
{
  g_autofree char *length = format_length (chart, box), *start = format_start (chart, box, origin);

  /* Translators: a duration or a number of samples, and the time when it starts. */
  return g_strdup_printf (C_ ("stack chart", "%s at %s"), length, start);
}

char *
ps_chart_format_box (const PsChart *chart, const PsChartBox *box, guint64 origin, gboolean details)
{
  const PsProfile *profile = chart->selection->profile;
  const PsChartCall *call = &chart->calls[box->call];
  g_autofree char *lane = ps_chart_format_lane (chart, ps_chart_get_lane (chart, box->first));
  g_autofree char *amount = ps_chart_format_amount (chart, box, origin);
  g_autofree char *cost = ps_flame_format_amount (chart->selection, ps_chart_get_cost (chart, box));
  g_autofree char *name = NULL;
  GString *text;

  if (box->call == 0)
    name = g_strdup (lane);
  else if (details)
    name = ps_format_short_name (profile->functions[call->function].signature, DETAILS_NAME_CHARS);
  else
    name = ps_format_short_name (profile->functions[call->function].name, SUMMARY_NAME_CHARS);
  if (!details)
    return g_strdup_printf (C_ ("flame graph", "%s: %s"), name, amount);

  text = g_string_new (NULL);
  g_string_append_printf (text, "%s\n%s\n", name, amount);
  if (chart->selection->samples == &profile->wall_clock)
    g_string_append_printf (text, _ ("Wall-clock time: %s"), cost);
  else
    g_string_append_printf (text, _ ("Total: %s"), cost);
  if (box->call != 0)
    {
      g_string_append_printf (text, "\n%s", lane);
      ps_flame_append_place (text, profile, call->function, call->inlined);
    }
  return g_string_free (text, FALSE);
}

guint
ps_unusual_list_keys (const PsUnusual *unusual, gboolean dark, PsFlameKey *keys)
{
  guint32 n_causes = unusual != NULL ? unusual->n_causes : 0;
  guint n = 0;

  if (n_causes > 0 && unusual->causes[0].call != 0)
    keys[n++] = (PsFlameKey){ _ ("Unusual"), ps_unusual_color (FALSE, dark) };
  if (n_causes > 0 && unusual->causes[n_causes - 1].call == 0)
    keys[n++] = (PsFlameKey){ _ ("Delayed"), ps_unusual_color (TRUE, dark) };
  return n;
}

static char *
format_frequency (const PsUnusual *unusual, const PsCause *cause)
{
  g_autofree char *count = ps_format_count (cause->n);
  g_autofree char *longest = format_rough_duration (unusual->chart, cause->longest);
  g_autofree char *period = ps_format_duration (cause->period);

  if (cause->n == 1)
    /* Translators: a duration. */
    return g_strdup_printf (_ ("once, for %s"), longest);
  if (cause->period == 0)
    /* Translators: as in "10 times, up to 31 ms". */
    return g_strdup_printf (ngettext ("%s time, up to %s", "%s times, up to %s", cause->n), count,
                            longest);
  /* Translators: as in "10 times, up to 31 ms, every 1.00 s". */
  return g_strdup_printf (
      ngettext ("%s time, up to %s, every %s", "%s times, up to %s, every %s", cause->n), count,
      longest, period);
}

static char *
format_function (const PsProfile *profile, guint32 function)
{
  return ps_format_short_name (profile->functions[function].name, CELL_NAME_CHARS);
}

static char *
format_verdict (const PsUnusual *unusual, const PsCause *cause, const char *facts)
{
  g_autofree char *name = format_function (unusual->chart->selection->profile, cause->function);

  if (cause->call == 0)
    /* Translators: how often, or for how long. */
    return g_strdup_printf (_ ("Delayed by waiting for a CPU: %s"), facts);
  if (cause->function == PS_FUNCTION_BLOCKED)
    /* Translators: how often, or for how long. */
    return g_strdup_printf (_ ("Unusual wait: %s"), facts);
  /* Translators: a function, and how often or for how long it stood out. */
  return g_strdup_printf (cause->blocked > cause->total / 3 ? _ ("Unusual wait in %s: %s")
                                                            : _ ("Unusual time in %s: %s"),
                          name, facts);
}

/* The one that all stretches of @cause are in, where the recording has several; or NULL. */
static const char *
find_program (const PsUnusual *unusual, guint32 cause)
{
  const PsProfile *profile = unusual->chart->selection->profile;
  const char *found = NULL;

  for (const PsStretch *at = unusual->stretches; at < unusual->stretches + unusual->n_stretches;
       at++)
    if (at->cause == cause)
      {
        const char *name =
            profile->threads[ps_chart_get_lane (unusual->chart, at->box.first)->thread].process;

        if (found != NULL && g_strcmp0 (found, name) != 0)
          return NULL;
        found = name;
      }
  return ps_profile_has_processes (profile) ? found : NULL;
}

char *
ps_unusual_format_cause (const PsUnusual *unusual, guint32 cause)
{
  g_autofree char *facts = format_frequency (unusual, &unusual->causes[cause]);
  g_autofree char *verdict = format_verdict (unusual, &unusual->causes[cause], facts);
  const char *program = find_program (unusual, cause);

  return program != NULL ? g_strconcat (program, " · ", verdict, NULL) : g_steal_pointer (&verdict);
}

PsColor
ps_heat_map_get_color (const PsHeatMap *map, const guint8 *marks, guint32 cell, gboolean dark)
{
  if (marks != NULL && marks[cell] != PS_MARK_NONE)
    return ps_unusual_color (marks[cell] == PS_MARK_PREEMPTED, dark);
  return ps_heat_color ((float) map->values[cell] / (float) MAX (map->peak, 1), dark);
}

GStrv
ps_heat_map_list_keys (const PsHeatMap *map,
                       const PsUnusual *unusual,
                       gboolean dark,
                       PsFlameKey *keys)
{
  GStrv labels = g_new0 (char *, PS_HEAT_MAX_KEYS + 1);
  guint64 values[] = { map->peak / 4, map->peak };
  guint n = 0;

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    if (values[i] > 0)
      {
        labels[n] = ps_format_value (values[i], map->selection->unit);
        keys[n] =
            (PsFlameKey){ labels[n], ps_heat_color ((float) values[i] / (float) map->peak, dark) };
        n++;
      }

  for (guint end = n + ps_unusual_list_keys (unusual, dark, keys + n); n < end; n++)
    labels[n] = g_strdup (keys[n].label);
  return labels;
}

char *
ps_heat_map_format_cell (const PsHeatMap *map, const PsUnusual *unusual, guint32 cell)
{
  const PsProfile *profile = map->selection->profile;
  guint64 from = ps_heat_map_get_start (map, cell), to = ps_heat_map_get_start (map, cell + 1);
  const PsStretch *stretch =
      unusual != NULL ? ps_unusual_find (unusual, map->origin + from, map->origin + to) : NULL;
  guint32 hottest = map->function == PS_NONE ? ps_heat_map_find_hottest (map, cell) : PS_NONE;
  g_autofree char *start = ps_format_time ((double) from, (double) map->period / map->n_rows);
  g_autofree char *end = ps_format_time ((double) to, (double) map->period / map->n_rows);
  g_autofree char *cost = ps_format_value (map->values[cell], map->selection->unit);
  GString *text = g_string_new (NULL);

  g_string_append_printf (text, "%s – %s\n", start, end);
  if (stretch != NULL)
    {
      g_autofree char *length = format_length (unusual->chart, &stretch->box);
      g_autofree char *verdict = format_verdict (unusual, &unusual->causes[stretch->cause], length);

      g_string_append_printf (text, "%s\n", verdict);
    }

  if (map->function != PS_NONE || hottest != PS_NONE)
    {
      g_autofree char *name =
          format_function (profile, hottest != PS_NONE ? hottest : map->function);

      /* Translators: a cost and a function. */
      g_string_append_printf (
          text, hottest != PS_NONE ? _ ("%s, most often in %s") : C_ ("heat map", "%s in %s"), cost,
          name);
    }
  else
    g_string_append (text, cost);
  return g_string_free (text, FALSE);
}
