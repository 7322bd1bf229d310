#include "config.h"

#include "ps-report.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-csv.h"
#include "ps-data-source.h"
#include "ps-format.h"
#include "ps-sort.h"
#include "ps-text-table.h"

#define OTHER_COLUMNS_WIDTH 62
#define LEAST_NAME_WIDTH 40

/* In the order of their columns. */
static const struct
{
  PsBreakdownKeys key;
  const char *name, *title;
} columns[] = {
  { PS_KEY_CPU, "cpu", N_ ("CPU") },
  { PS_KEY_PID, "pid", N_ ("PID") },
  { PS_KEY_TID, "tid", N_ ("TID") },
  { PS_KEY_COMM, "comm", N_ ("Thread") },
  { PS_KEY_MEMORY, "mem", N_ ("Memory Level") },
  { PS_KEY_DSO, "dso", N_ ("Binary") },
  { PS_KEY_SRCLINE, "srcline", N_ ("Line") },
  { PS_KEY_SYMBOL, "symbol", N_ ("Function") },
};

gboolean
ps_report_options_set_keys (PsReportOptions *self, const char *names, GError **error)
{
  g_auto (GStrv) list = g_strsplit (*names != '\0' ? names : ",", ",", -1);

  self->keys = 0;
  for (char **name = list; *name != NULL; name++)
    {
      const char *wanted = g_str_equal (g_strstrip (*name), "sym") ? "symbol" : *name;
      guint i = 0;

      while (i < G_N_ELEMENTS (columns) && !g_str_equal (columns[i].name, wanted))
        i++;

      if (i == G_N_ELEMENTS (columns))
        {
          g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       _ ("“%s” is not a sort key. The keys are: %s"), *name,
                       "symbol, comm, dso, pid, tid, cpu, srcline, mem");
          return FALSE;
        }

      self->keys |= columns[i].key;
    }

  return TRUE;
}

/* A function comes with its binary, and a thread's number with its name. */
static PsBreakdownKeys
shown_keys (PsBreakdownKeys keys)
{
  return keys | (keys & PS_KEY_SYMBOL ? PS_KEY_DSO : 0) |
         (keys & (PS_KEY_PID | PS_KEY_TID) ? PS_KEY_COMM : 0);
}

static int
compare_totals (gconstpointer a, gconstpointer b, gpointer selection)
{
  return PS_COMPARE (ps_selection_value (selection, ((const PsBreakdownRow *) b)->total),
                     ps_selection_value (selection, ((const PsBreakdownRow *) a)->total));
}

static GArray *
list_rows (PsSelection *selection, const PsReportOptions *options)
{
  GArray *rows = ps_breakdown (selection, options->keys);

  if (options->by_total)
    ps_sort (rows->data, rows->len, sizeof (PsBreakdownRow), compare_totals, selection);
  return g_array_set_size (rows, MIN (rows->len, options->limit));
}

static gint32
get_number (const PsProfile *profile, const PsBreakdownRow *row, PsBreakdownKeys key)
{
  return key == PS_KEY_CPU   ? row->cpu
         : key == PS_KEY_PID ? profile->threads[row->thread].pid
                             : profile->threads[row->thread].tid;
}

static gboolean
is_number (PsBreakdownKeys key)
{
  return (key & (PS_KEY_CPU | PS_KEY_PID | PS_KEY_TID)) != 0;
}

static char *
get_text (const PsProfile *profile,
          const PsBreakdownRow *row,
          PsBreakdownKeys key,
          PsBreakdownKeys keys)
{
  const char *file, *slash;

  switch (key)
    {
    case PS_KEY_SYMBOL:
      return g_strdup (profile->functions[row->function].name);

    case PS_KEY_DSO:
      return g_strdup (profile->dsos[row->dso].name);

    case PS_KEY_COMM:
      return g_strdup (keys & (PS_KEY_COMM | PS_KEY_TID) ? profile->threads[row->thread].comm
                                                         : profile->threads[row->thread].process);

    case PS_KEY_MEMORY:
      return g_strconcat (ps_memory_level_get_name (row->memory), row->missed ? " miss" : NULL,
                          NULL);

    case PS_KEY_SRCLINE:
      file = row->file != PS_NONE ? profile->files[row->file] : "??";
      slash = strrchr (file, '/');
      return g_strdup_printf ("%s:%u", slash != NULL ? slash + 1 : file, row->line);

    default:
      return g_strdup_printf ("%d", get_number (profile, row, key));
    }
}

/* The names that several rows have, which their parameters then tell apart. */
static GHashTable *
find_overloads (const PsProfile *profile, const GArray *rows)
{
  g_autoptr (GHashTable) signatures = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTable *overloads = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < rows->len; i++)
    {
      const PsFunction *function =
          &profile->functions[g_array_index (rows, PsBreakdownRow, i).function];
      const char *other = g_hash_table_lookup (signatures, function->name);

      if (other != NULL && !g_str_equal (other, function->signature))
        g_hash_table_add (overloads, (gpointer) function->name);
      g_hash_table_insert (signatures, (gpointer) function->name, (gpointer) function->signature);
    }

  return overloads;
}

static char *
describe_function (const PsFunction *function, gboolean inlined, GHashTable *overloads, guint width)
{
  g_autofree char *name = ps_format_short_name (
      g_hash_table_contains (overloads, function->name) ? function->signature : function->name,
      width > 0 ? MAX ((int) width - OTHER_COLUMNS_WIDTH, LEAST_NAME_WIDTH) : G_MAXINT);

  return inlined ? g_strdup_printf (_ ("%s (inlined)"), name) : g_steal_pointer (&name);
}

void
ps_report_write_text (FILE *out, PsSelection *selection, const PsReportOptions *options)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (GArray) rows = list_rows (selection, options);
  g_autoptr (GHashTable) overloads = find_overloads (profile, rows);
  g_autoptr (PsTextTable) table = ps_text_table_new ();
  PsBreakdownKeys shown = shown_keys (options->keys);
  gboolean has_totals = (shown & (PS_KEY_DSO | PS_KEY_SRCLINE)) != 0;
  gboolean has_costs = selection->unit != PS_UNIT_SAMPLES;

  ps_text_table_add_column (table, has_totals ? _ ("Self") : _ ("Share"), TRUE);
  if (has_costs)
    ps_text_table_add_column (table, NULL, TRUE);
  ps_text_table_add_column (table, _ ("Samples"), TRUE);
  if (has_totals)
    ps_text_table_add_column (table, _ ("Total"), TRUE);
  if (options->ratios != NULL)
    ps_report_ratios_add_columns (options->ratios, table);
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    if (shown & columns[i].key)
      ps_text_table_add_column (table, _ (columns[i].title), is_number (columns[i].key));

  for (guint n = 0; n < rows->len; n++)
    {
      const PsBreakdownRow *row = &g_array_index (rows, PsBreakdownRow, n);

      ps_text_table_take (table, ps_format_share (ps_selection_share (selection, row->self)));
      if (has_costs)
        ps_text_table_take (table, ps_format_cost (selection, row->self));
      ps_text_table_take (table, ps_format_count (row->self.samples));
      if (has_totals)
        ps_text_table_take (table, ps_format_share (ps_selection_share (selection, row->total)));
      if (options->ratios != NULL)
        ps_report_ratios_add_cells (options->ratios, table, row, options->by_total);

      for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
        if (shown & columns[i].key)
          ps_text_table_take (table,
                              columns[i].key == PS_KEY_SYMBOL
                                  ? describe_function (&profile->functions[row->function],
                                                       row->inlined, overloads, options->width)
                                  : get_text (profile, row, columns[i].key, options->keys));
    }

  ps_cost_output_heading (out, selection);
  if (rows->len > 0)
    ps_text_table_print (table, out, 0);
  if (rows->len > 0 && options->ratios != NULL)
    ps_report_ratios_write_legend (options->ratios, out);
}

static void
write_row (PsJson *json, PsSelection *selection, const PsBreakdownRow *row, PsBreakdownKeys keys)
{
  const PsProfile *profile = selection->profile;

  for (guint i = G_N_ELEMENTS (columns); i-- > 0;)
    {
      g_autofree char *text = NULL;

      if (!(shown_keys (keys) & columns[i].key))
        continue;

      if (is_number (columns[i].key))
        ps_json_int (json, columns[i].name, get_number (profile, row, columns[i].key));
      else
        {
          text = get_text (profile, row, columns[i].key, keys);
          ps_json_string (json, columns[i].name, text);
        }
    }

  if (keys & PS_KEY_SYMBOL)
    {
      ps_json_string (json, "signature", profile->functions[row->function].signature);
      ps_json_bool (json, "inlined", row->inlined);
    }

  if (keys & PS_KEY_SRCLINE)
    {
      ps_json_string (json, "file", row->file != PS_NONE ? profile->files[row->file] : NULL);
      ps_json_uint (json, "line", row->line);
    }

  ps_cost_output_json (json, row->self, row->total);
  ps_json_double (json, "self_percent", 100 * ps_selection_share (selection, row->self));
  ps_json_double (json, "total_percent", 100 * ps_selection_share (selection, row->total));
}

void
ps_report_write_json (FILE *out, PsSelection *selection, const PsReportOptions *options)
{
  g_autoptr (GArray) rows = list_rows (selection, options);
  PsJson json = { out };

  ps_json_begin_object (&json, NULL);
  ps_cost_output_json_heading (&json, selection);
  ps_json_uint (&json, "total_samples", selection->total.samples);
  ps_json_uint (&json, "total_period", selection->total.period);
  if (options->ratios != NULL)
    ps_report_ratios_write_json (options->ratios, &json, NULL);
  ps_json_begin_array (&json, "rows");

  for (guint i = 0; i < rows->len; i++)
    {
      ps_json_begin_object (&json, NULL);
      write_row (&json, selection, &g_array_index (rows, PsBreakdownRow, i), options->keys);
      if (options->ratios != NULL)
        ps_report_ratios_write_json (options->ratios, &json,
                                     &g_array_index (rows, PsBreakdownRow, i));
      ps_json_end_object (&json);
    }

  ps_json_end_array (&json);
  ps_json_end_object (&json);
}

void
ps_report_write_csv (FILE *out, PsSelection *selection, const PsReportOptions *options)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (GArray) rows = list_rows (selection, options);
  PsBreakdownKeys shown = shown_keys (options->keys);
  PsCsv csv = { out };

  for (guint i = G_N_ELEMENTS (columns); i-- > 0;)
    if (shown & columns[i].key)
      ps_csv_literal (&csv, columns[i].name);
  ps_csv_literal (&csv, PS_CSV_COST_TITLES);
  if (shown & PS_KEY_SYMBOL)
    ps_csv_literal (&csv, "inlined,signature");
  if (shown & PS_KEY_SRCLINE)
    ps_csv_literal (&csv, "file");
  ps_csv_end_row (&csv);

  for (guint n = 0; n < rows->len; n++)
    {
      const PsBreakdownRow *row = &g_array_index (rows, PsBreakdownRow, n);

      for (guint i = G_N_ELEMENTS (columns); i-- > 0;)
        if (shown & columns[i].key)
          {
            g_autofree char *text = get_text (profile, row, columns[i].key, options->keys);

            (is_number (columns[i].key) ? ps_csv_literal : ps_csv_text) (&csv, text);
          }

      ps_csv_costs (&csv, selection, row->self, row->total);
      if (shown & PS_KEY_SYMBOL)
        {
          ps_csv_bool (&csv, row->inlined);
          ps_csv_text (&csv, profile->functions[row->function].signature);
        }
      if (shown & PS_KEY_SRCLINE)
        ps_csv_text (&csv, row->file != PS_NONE ? profile->files[row->file] : NULL);
      ps_csv_end_row (&csv);
    }
}
