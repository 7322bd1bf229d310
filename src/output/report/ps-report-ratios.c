#include "config.h"

#include "ps-report-ratios.h"

#include <glib/gi18n.h>

#include "ps-ratios.h"

#define N_SHOWN_BY_DEFAULT 3

struct _PsReportRatios
{
  const PsProfile *profile;
  PsBreakdownKeys keys;
  GPtrArray *offered, *shown; /* PsRatio */
  GHashTable *costs;          /* from an event and a row's keys to its PsBreakdownRow */
};

void
ps_report_ratios_free (PsReportRatios *self)
{
  g_ptr_array_unref (self->shown);
  g_ptr_array_unref (self->offered);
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

static gboolean
sum_events (PsReportRatios *self, const PsSelection *selection, GError **error)
{
  g_autofree guint8 *done = g_new0 (guint8, self->profile->n_events);

  for (guint i = 0; i < self->shown->len; i++)
    {
      g_autoptr (GPtrArray) selections =
          ps_ratio_select (self->shown->pdata[i], selection, NULL, error);

      if (selections == NULL)
        return FALSE;

      for (guint j = 0; j < selections->len; j++)
        {
          const PsSelection *own = selections->pdata[j];
          g_autoptr (GArray) rows = done[own->event] ? NULL : ps_breakdown (own, self->keys);

          done[own->event] = TRUE;
          for (guint k = 0; rows != NULL && k < rows->len; k++)
            {
              const PsBreakdownRow *row = &g_array_index (rows, PsBreakdownRow, k);

              g_hash_table_insert (self->costs, dup_key (self, own->event, row),
                                   g_memdup2 (row, sizeof *row));
            }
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
  self->costs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (guint i = 0; names == NULL && i < MIN (self->offered->len, N_SHOWN_BY_DEFAULT); i++)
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
    {
      g_autofree char *key = dup_key (self, g_array_index (ratio->events, guint32, i), row);
      const PsBreakdownRow *like = g_hash_table_lookup (self->costs, key);

      if (like != NULL)
        costs[i] = total ? like->total : like->self;
    }

  return ps_ratio_evaluate (ratio, costs);
}

void
ps_report_ratios_add_columns (const PsReportRatios *self, PsTextTable *table)
{
  for (guint i = 0; i < self->shown->len; i++)
    ps_text_table_add_column (table, ((PsRatio *) self->shown->pdata[i])->title, TRUE);
}

void
ps_report_ratios_add_cells (const PsReportRatios *self,
                            PsTextTable *table,
                            const PsBreakdownRow *row,
                            gboolean total)
{
  for (guint i = 0; i < self->shown->len; i++)
    {
      const PsRatio *ratio = self->shown->pdata[i];

      ps_text_table_take (table, ps_ratio_format (ratio, evaluate (self, ratio, row, total)));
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
      ps_json_begin_array (json, "events");
      for (guint j = 0; j < ratio->events->len; j++)
        ps_json_uint (json, NULL, g_array_index (ratio->events, guint32, j));
      ps_json_end_array (json);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

void
ps_report_ratios_write_json (const PsReportRatios *self, PsJson *json, const PsBreakdownRow *row)
{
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
