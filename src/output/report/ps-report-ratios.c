#include "config.h"

#include "ps-report-ratios.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-event-choice.h"
#include "ps-ratios.h"

#define N_SHOWN_BY_DEFAULT 3

struct _PsReportRatios
{
  const PsProfile *profile;
  PsBreakdownKeys keys;
  GPtrArray *offered, *shown; /* PsRatio */
  GPtrArray *group;           /* PsSelection */
  GHashTable *costs;          /* from an event and a row's keys to its PsBreakdownRow */
};

void
ps_report_ratios_free (PsReportRatios *self)
{
  g_ptr_array_unref (self->shown);
  g_ptr_array_unref (self->offered);
  g_ptr_array_unref (self->group);
  g_hash_table_unref (self->costs);
  g_free (self);
}

/* What a row has in common with the same row of another event's breakdown. */
static char *
dup_key (const PsReportRatios *self, guint32 event, const PsBreakdownRow *row)
{
  GString *key = g_string_new (NULL);

  g_string_printf (key, "%u", event);
  if (self->keys & PS_KEY_SYMBOL)
    g_string_append_printf (key, " %u", row->function);
  if (self->keys & PS_KEY_DSO)
    g_string_append_printf (key, " %u", row->dso);
  if (self->keys & PS_KEY_SRCLINE)
    g_string_append_printf (key, " %u %u", row->file, row->line);
  if (self->keys & PS_KEY_SRCFILE)
    g_string_append_printf (key, " %u", row->file);
  if (self->keys & PS_KEY_CPU)
    g_string_append_printf (key, " %d", row->cpu);
  if (self->keys & PS_KEY_MEMORY)
    g_string_append_printf (key, " %u %d", row->memory, row->missed);
  if (self->keys & PS_KEY_PID)
    g_string_append_printf (key, " %d", self->profile->threads[row->thread].pid);
  if (self->keys & PS_KEY_TID)
    g_string_append_printf (key, " %d", self->profile->threads[row->thread].tid);
  if (self->keys & PS_KEY_COMM)
    g_string_append_printf (key, " %s", self->profile->threads[row->thread].comm);
  if ((self->keys & PS_KEY_CGROUP) && self->profile->threads[row->thread].cgroup != NULL)
    g_string_append_printf (key, "\n%s", self->profile->threads[row->thread].cgroup);
  if (self->keys & PS_KEY_FILE)
    g_string_append_printf (key, " %p", self->profile->threads[row->thread].file);
  if (self->keys & PS_KEY_LABELS)
    g_string_append_printf (key, " %p", self->profile->threads[row->thread].labels);

  return g_string_free (key, FALSE);
}

/* The names of the metrics on offer that are not shown. */
static char *
dup_other_names (const PsReportRatios *self)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < self->offered->len; i++)
    if (!g_ptr_array_find (self->shown, self->offered->pdata[i], NULL))
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "",
                              ((PsRatio *) self->offered->pdata[i])->name);
  return g_string_free (names, FALSE);
}

static gboolean
choose (PsReportRatios *self, const char *name, GError **error)
{
  g_autofree char *others = NULL;
  gboolean all = g_str_equal (name, "all");
  gboolean known = all || g_str_equal (name, "none");

  for (guint i = 0; i < self->offered->len; i++)
    {
      PsRatio *ratio = self->offered->pdata[i];

      if (!all && g_ascii_strcasecmp (ratio->name, name) != 0)
        continue;

      known = TRUE;
      if (!g_ptr_array_find (self->shown, ratio, NULL))
        g_ptr_array_add (self->shown, ratio);
    }

  if (known)
    return TRUE;

  g_ptr_array_set_size (self->shown, 0);
  others = dup_other_names (self);
  if (*others == '\0')
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 _ ("The recording lacks the events for “%s”, and for every other metric"), name);
  else
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 _ ("“%s” is not a metric that the recording has the events for. Those are: %s"),
                 name, others);
  return FALSE;
}

/* A sum over the kinds of core goes by the number of its first event, plus the number of events. */
static guint32
number_event (const PsReportRatios *self, guint32 event, gboolean is_sum)
{
  return event + (is_sum ? self->profile->n_events : 0);
}

static void
add_costs (PsReportRatios *self, guint32 event, const PsSelection *own)
{
  g_autoptr (GArray) rows = ps_breakdown (own, self->keys);

  for (guint i = 0; i < rows->len; i++)
    {
      const PsBreakdownRow *row = &g_array_index (rows, PsBreakdownRow, i);

      g_hash_table_insert (self->costs, dup_key (self, event, row), g_memdup2 (row, sizeof *row));
    }
}

static PsCost
get_cost (const PsReportRatios *self, guint32 event, const PsBreakdownRow *row, gboolean total)
{
  g_autofree char *key = dup_key (self, event, row);
  const PsBreakdownRow *like = g_hash_table_lookup (self->costs, key);

  return like == NULL ? (PsCost){ 0 } : total ? like->total : like->self;
}

static gboolean
sum_events (PsReportRatios *self, const PsSelection *selection, GError **error)
{
  g_autofree guint8 *done = g_new0 (guint8, 2 * self->profile->n_events);

  for (guint i = 0; i < self->shown->len; i++)
    {
      g_autoptr (GPtrArray) selections =
          ps_ratio_select (self->shown->pdata[i], selection, NULL, error);

      if (selections == NULL)
        return FALSE;

      for (guint j = 0; j < selections->len; j++)
        {
          const PsSelection *own = selections->pdata[j];
          guint32 event =
              number_event (self, own->event, ((PsRatio *) self->shown->pdata[i])->sums_cores);

          if (!done[event])
            add_costs (self, event, own);
          done[event] = TRUE;
        }
    }

  return TRUE;
}

PsReportRatios *
ps_report_ratios_new (const PsSelection *selection,
                      PsBreakdownKeys keys,
                      const char *const *names,
                      GError **error)
{
  g_autoptr (PsReportRatios) self = g_new0 (PsReportRatios, 1);

  self->profile = selection->profile;
  self->keys = keys;
  self->offered = ps_profile_list_ratios (selection->profile);
  self->shown = g_ptr_array_new ();
  self->group = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_selection_unref);
  self->costs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (guint i = 0;
       names == NULL && i < self->offered->len && self->shown->len < N_SHOWN_BY_DEFAULT; i++)
    if (ps_ratio_suits (self->offered->pdata[i], selection))
      g_ptr_array_add (self->shown, self->offered->pdata[i]);

  for (; names != NULL && *names != NULL; names++)
    {
      g_auto (GStrv) list = g_strsplit (*names, ",", -1);

      for (char **name = list; *name != NULL; name++)
        if (!choose (self, g_strstrip (*name), error))
          return NULL;
    }

  return sum_events (self, selection, error) ? g_steal_pointer (&self) : NULL;
}

static PsRatioValue
evaluate (const PsReportRatios *self,
          const PsRatio *ratio,
          const PsBreakdownRow *row,
          gboolean total)
{
  g_autofree PsCost *costs = g_new0 (PsCost, ratio->events->len);

  for (guint i = 0; i < ratio->events->len; i++)
    costs[i] = get_cost (
        self, number_event (self, g_array_index (ratio->events, guint32, i), ratio->sums_cores),
        row, total);

  return ps_ratio_evaluate (ratio, costs);
}

gboolean
ps_report_ratios_add_group (PsReportRatios *self, const PsSelection *selection, GError **error)
{
  const PsEvent *events = self->profile->events;
  g_autoptr (GArray) choices = ps_event_choices_list (self->profile);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);
  gboolean alone = TRUE;

  if (selection->event == PS_NONE)
    return TRUE;

  for (guint32 i = 0; i < self->profile->n_events; i++)
    alone &= i == selection->event || events[i].leader != events[selection->event].leader;

  for (guint i = 0; i < choices->len; i++)
    {
      const PsEventChoice *choice = &g_array_index (choices, PsEventChoice, i);
      PsSelection *own;

      /* A sum stands for the kinds of core that follow it. */
      if ((i > 0 && events[choice[-1].event].whole == events[choice->event].whole) ||
          events[choice->event].whole == events[selection->event].whole ||
          (!alone && events[choice->event].leader != events[selection->event].leader))
        continue;

      ps_query_spec_set_event (spec, choice->key);
      if ((own = ps_selection_new (selection->profile, spec, NULL, error)) == NULL)
        return FALSE;
      g_ptr_array_add (self->group, own);
      add_costs (self, number_event (self, own->event, TRUE), own);
    }
  return TRUE;
}

void
ps_report_ratios_complete_rows (const PsReportRatios *self, GArray *rows)
{
  g_autoptr (GHashTable) listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; self->group->len > 0 && i < rows->len; i++)
    g_hash_table_add (listed, dup_key (self, 0, &g_array_index (rows, PsBreakdownRow, i)));

  for (guint i = 0; i < self->group->len; i++)
    {
      g_autoptr (GArray) others = ps_breakdown (self->group->pdata[i], self->keys);

      for (guint j = 0; j < others->len; j++)
        {
          PsBreakdownRow row = g_array_index (others, PsBreakdownRow, j);

          row.self = row.total = (PsCost){ 0 };
          if (g_hash_table_add (listed, dup_key (self, 0, &row)))
            g_array_append_val (rows, row);
        }
    }
}

void
ps_report_ratios_add_columns (const PsReportRatios *self, PsTable *table, guint first_id)
{
  for (guint i = 0; i < self->group->len; i++)
    ps_table_add_column (table, &(PsColumn){ first_id++, NULL,
                                             ps_cost_output_event_name (self->group->pdata[i]),
                                             PS_VALUE_PERCENT });
  for (guint i = 0; i < self->shown->len; i++)
    ps_table_add_column (
        table,
        &(PsColumn){ first_id++, NULL, ((PsRatio *) self->shown->pdata[i])->title, PS_VALUE_REAL });
}

void
ps_report_ratios_get_value (const PsReportRatios *self,
                            const PsBreakdownRow *row,
                            guint column,
                            gboolean total,
                            PsValue *value)
{
  if (column < self->group->len)
    {
      const PsSelection *own = self->group->pdata[column];

      ps_value_set_share (value, own,
                          get_cost (self, number_event (self, own->event, TRUE), row, total));
    }
  else
    {
      const PsRatio *ratio = self->shown->pdata[column - self->group->len];

      value->text = ps_ratio_format (ratio, evaluate (self, ratio, row, total));
    }
}

void
ps_report_ratios_write_legend (const PsReportRatios *self, FILE *out)
{
  g_autofree char *others = dup_other_names (self);

  if (self->shown->len == 0)
    return;

  putc ('\n', out);
  fprintf (out, _ ("~ marks a value for which some event has fewer than %d samples"),
           PS_RATIO_MIN_SAMPLES);
  putc ('\n', out);

  for (guint i = 0; i < self->shown->len; i++)
    if (ps_ratio_get_caveat (self->shown->pdata[i]) != NULL)
      fprintf (out, "%s: %s\n", ((PsRatio *) self->shown->pdata[i])->title,
               ps_ratio_get_caveat (self->shown->pdata[i]));

  if (*others != '\0')
    {
      fprintf (out, _ ("More columns for --metric: %s"), others);
      putc ('\n', out);
    }
}

static void
write_definitions (const PsReportRatios *self, PsJson *json)
{
  ps_json_begin_array (json, "metrics");
  for (guint i = 0; i < self->offered->len; i++)
    {
      const PsRatio *ratio = self->offered->pdata[i];

      ps_json_begin_object (json, NULL);
      ps_json_string (json, "name", ratio->name);
      ps_json_string (json, "formula", ratio->formula);
      ps_json_string (json, "unit", ratio->unit);
      ps_json_bool (json, "multiplexed", ratio->multiplexed);
      ps_json_begin_array (json, "events");
      for (guint j = 0; j < ratio->events->len; j++)
        ps_json_uint (json, NULL, g_array_index (ratio->events, guint32, j));
      ps_json_end_array (json);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

static void
write_group (const PsReportRatios *self, PsJson *json, const PsBreakdownRow *row)
{
  ps_json_begin_array (json, "group");
  for (guint i = 0; i < self->group->len; i++)
    {
      const PsSelection *own = self->group->pdata[i];

      ps_json_begin_object (json, NULL);
      if (row == NULL)
        ps_cost_output_json_heading (json, own);
      else
        ps_cost_output_json (json, own,
                             get_cost (self, number_event (self, own->event, TRUE), row, FALSE),
                             get_cost (self, number_event (self, own->event, TRUE), row, TRUE));
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

void
ps_report_ratios_write_json (const PsReportRatios *self, PsJson *json, const PsBreakdownRow *row)
{
  if (self->group->len > 0)
    write_group (self, json, row);
  if (row == NULL && self->offered->len > 0)
    write_definitions (self, json);
  if (row == NULL || self->shown->len == 0)
    return;

  ps_json_begin_object (json, "metrics");
  for (guint i = 0; i < self->shown->len; i++)
    {
      const PsRatio *ratio = self->shown->pdata[i];
      PsRatioValue own = evaluate (self, ratio, row, FALSE);
      PsRatioValue total = evaluate (self, ratio, row, TRUE);

      ps_json_begin_object (json, ratio->name);
      ps_json_double (json, "self", own.value);
      ps_json_bool (json, "self_reliable", ps_ratio_value_is_reliable (own));
      ps_json_double (json, "total", total.value);
      ps_json_bool (json, "total_reliable", ps_ratio_value_is_reliable (total));
      ps_json_end_object (json);
    }
  ps_json_end_object (json);
}
