#include "config.h"

#include "ps-report.h"

#include <glib/gi18n.h>

#include "ps-choice.h"
#include "ps-cost-output.h"
#include "ps-data-source.h"
#include "ps-format.h"
#include "ps-sort.h"
#include "ps-table-writer.h"

#define OTHER_COLUMNS_WIDTH 62
#define LEAST_NAME_WIDTH 40

enum
{
  SELF_SAMPLES,
  SELF_PERIOD,
  TOTAL_SAMPLES,
  TOTAL_PERIOD,
  SELF_SHARE,
  TOTAL_SHARE,
  N_COSTS,
};

/* The columns before these are PsBreakdownKeys. */
enum
{
  INLINED = 1 << 16,
  SIGNATURE,
  PATH,
  LINE,
  COSTS,
  RATIOS = COSTS + N_COSTS,
};

/* In their order in text. Programs get them the other way round. */
static const PsColumn key_columns[] = {
  { PS_KEY_FILE, "file", N_ ("File") },
  { PS_KEY_LABELS, "labels", N_ ("Labels") },
  { PS_KEY_CPU, "cpu", N_ ("CPU"), PS_VALUE_ID },
  { PS_KEY_CGROUP, "cgroup", N_ ("Cgroup") },
  { PS_KEY_PID, "pid", N_ ("PID"), PS_VALUE_ID },
  { PS_KEY_TID, "tid", N_ ("TID"), PS_VALUE_ID },
  { PS_KEY_COMM, "comm", N_ ("Thread") },
  { PS_KEY_MEMORY, "mem", N_ ("Memory Level") },
  { PS_KEY_DSO, "dso", N_ ("Binary") },
  { PS_KEY_SRCFILE, "srcfile", N_ ("Source File") },
  { PS_KEY_SRCLINE, "srcline", N_ ("Line") },
  { PS_KEY_SYMBOL, "symbol", N_ ("Function"), PS_VALUE_FUNCTION },
};

typedef struct
{
  PsSelection *selection;
  const PsReportOptions *options;
  GArray *rows;
  GHashTable *overloads; /* NULL for programs */
} Report;

/* perf also lists the columns of numbers among the keys. */
gboolean
ps_report_options_set_keys (PsReportOptions *self, const char *names, GError **error)
{
  static const char *const numbers[] = { "overhead", "overhead_children", "sample", "period",
                                         NULL };
  g_auto (GStrv) list = g_strsplit (*names != '\0' ? names : ",", ",", -1);
  guint index;

  self->keys = 0;
  for (char **name = list; *name != NULL; name++)
    {
      const char *key = g_str_equal (g_strstrip (*name), "sym") ? "symbol" : *name;

      self->by_total |= g_str_equal (key, "overhead_children");
      self->periods |= g_str_equal (key, "period");
      if (!g_strv_contains (numbers, key) &&
          !ps_parse_choice ("--sort", key, PS_REPORT_KEYS, 0, &index, error))
        return FALSE;

      for (guint i = 0; i < G_N_ELEMENTS (key_columns); i++)
        if (g_str_equal (key_columns[i].key, key))
          self->keys |= key_columns[i].id;
    }

  if (self->keys == 0)
    self->keys = PS_KEY_SYMBOL;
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
  guint n = 0;

  if (options->by_total)
    ps_sort (rows->data, rows->len, sizeof (PsBreakdownRow), compare_totals, selection);
  if (options->ratios != NULL)
    ps_report_ratios_complete_rows (options->ratios, rows);

  for (; n < MIN (rows->len, options->limit); n++)
    {
      const PsBreakdownRow *row = &g_array_index (rows, PsBreakdownRow, n);

      if (ps_selection_share (selection, options->by_total ? row->total : row->self) <
          options->least_share)
        break;
    }
  return g_array_set_size (rows, n);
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

static void
get_symbol (const Report *self, const PsBreakdownRow *row, PsValue *value)
{
  const PsFunction *function = &self->selection->profile->functions[row->function];
  gboolean overloaded =
      self->overloads != NULL && g_hash_table_contains (self->overloads, function->name);
  const char *name = overloaded ? function->signature : function->name;
  int width = (int) self->options->width;

  value->text =
      self->overloads != NULL && width > 0
          ? ps_format_short_name (name, MAX (width - OTHER_COLUMNS_WIDTH, LEAST_NAME_WIDTH))
          : g_strdup (name);
  value->inlined = row->inlined;
}

/* In a recording, -1 is what the kernel gives a thread that is ending. */
static void
get_thread_id (const PsProfile *profile, gint32 id, PsValue *value)
{
  if (id >= 0 || profile->info->format == PS_FILE_PERF_DATA)
    ps_value_set_id (value, id);
}

static void
get_key (const Report *self, const PsBreakdownRow *row, guint column, PsValue *value)
{
  const PsProfile *profile = self->selection->profile;
  const PsThread *thread = &profile->threads[row->thread];
  const char *path = row->file != PS_NONE ? profile->files[row->file] : NULL;
  const char *file = path == NULL                 ? "??"
                     : strchr (path, '/') != NULL ? strrchr (path, '/') + 1
                                                  : path;

  if (column == PS_KEY_SYMBOL)
    get_symbol (self, row, value);
  else if (column == PS_KEY_CPU)
    ps_value_set_id (value, row->cpu);
  else if (column == PS_KEY_PID || column == PS_KEY_TID)
    get_thread_id (profile, column == PS_KEY_PID ? thread->pid : thread->tid, value);
  else if (column == PS_KEY_FILE)
    value->text = g_strdup (thread->file);
  else if (column == PS_KEY_LABELS)
    value->text = g_strdelimit (g_strdup (thread->labels != NULL ? thread->labels : ""), "\n", ' ');
  else if (column == PS_KEY_COMM)
    value->text = g_strdup (self->options->keys & (PS_KEY_COMM | PS_KEY_TID) ? thread->comm
                                                                             : thread->process);
  else if (column == PS_KEY_CGROUP)
    value->text = g_strdup (thread->cgroup != NULL ? thread->cgroup : "[unknown]");
  else if (column == PS_KEY_DSO)
    value->text = g_strdup (profile->dsos[row->dso].name);
  else if (column == PS_KEY_MEMORY)
    value->text =
        g_strconcat (ps_memory_level_get_name (row->memory), row->missed ? " miss" : NULL, NULL);
  else if (column == PS_KEY_SRCLINE)
    value->text = g_strdup_printf ("%s:%u", file, row->line);
  else if (column == PS_KEY_SRCFILE || column == PATH)
    value->text = g_strdup (column == PATH ? path : file);
  else if (column == SIGNATURE)
    value->text = g_strdup (profile->functions[row->function].signature);
  else
    ps_value_set_count (value, column == LINE ? row->line : (guint32) row->inlined);
}

void
ps_table_add_cost_columns (PsTable *table, guint first_id)
{
  static const char *const keys[N_COSTS] = { "self_samples", "self_period",  "total_samples",
                                             "total_period", "self_percent", "total_percent" };

  for (guint i = 0; i < N_COSTS; i++)
    ps_table_add_column (table, &(PsColumn){ first_id + i, keys[i], NULL,
                                             i < SELF_SHARE ? PS_VALUE_COUNT : PS_VALUE_PERCENT });
}

void
ps_value_set_cost_column (
    PsValue *value, guint index, const PsSelection *selection, PsCost self, PsCost total)
{
  const guint64 counts[] = { self.samples, self.period, total.samples, total.period };

  if ((index == SELF_SAMPLES || index == TOTAL_SAMPLES) && !ps_cost_has_samples (selection))
    return;

  if (index < SELF_SHARE)
    ps_value_set_count (value, counts[index]);
  else
    ps_value_set_share (value, selection, index == SELF_SHARE ? self : total);
}

static void
get_value (gpointer data, guint index, guint column, PsValue *value)
{
  const Report *self = data;
  const PsBreakdownRow *row = &g_array_index (self->rows, PsBreakdownRow, index);

  if (column >= RATIOS)
    ps_report_ratios_get_value (self->options->ratios, row, column - RATIOS,
                                self->options->by_total, value);
  else if (column >= COSTS)
    ps_value_set_cost_column (value, column - COSTS, self->selection, row->self, row->total);
  else
    get_key (self, row, column, value);
}

static void
report_free (gpointer data)
{
  Report *self = data;

  g_array_unref (self->rows);
  g_clear_pointer (&self->overloads, g_hash_table_unref);
  g_free (self);
}

static PsTable *
new_table (PsSelection *selection, const PsReportOptions *options)
{
  Report report = { selection, options, list_rows (selection, options) };

  return ps_table_new (report.rows->len, get_value, g_memdup2 (&report, sizeof report),
                       report_free);
}

static void
add_if (PsTable *table, gboolean wanted, PsColumn column)
{
  if (wanted)
    ps_table_add_column (table, &column);
}

static void
write_chains (gpointer data, guint row, FILE *out)
{
  const Report *self = data;

  ps_report_write_chains (out, self->selection, self->options->keys,
                          &g_array_index (self->rows, PsBreakdownRow, row), self->options->by_total,
                          &self->options->chains);
}

void
ps_report_write_text (FILE *out, PsSelection *selection, const PsReportOptions *options)
{
  g_autoptr (PsTable) table = new_table (selection, options);
  Report *self = table->data;
  PsBreakdownKeys shown = shown_keys (options->keys);
  gboolean has_totals = (shown & (PS_KEY_DSO | PS_KEYS_OF_LINES)) != 0;
  PsTextOptions text = { 0, options->bare,
                         options->chains.style != PS_CHAINS_NONE ? write_chains : NULL };

  self->overloads = find_overloads (selection->profile, self->rows);
  add_if (table, TRUE,
          (PsColumn){ COSTS + SELF_SHARE, NULL, has_totals ? N_ ("Self") : N_ ("Share"),
                      PS_VALUE_PERCENT });
  add_if (table, selection->unit != PS_UNIT_SAMPLES,
          (PsColumn){ COSTS + SELF_PERIOD, .type = PS_VALUE_AMOUNT, .unit = selection->unit });
  add_if (table, ps_cost_has_samples (selection),
          (PsColumn){ COSTS + SELF_SAMPLES, NULL, N_ ("Samples"), PS_VALUE_COUNT });
  add_if (table, options->periods,
          (PsColumn){ COSTS + SELF_PERIOD, NULL, N_ ("Period"), PS_VALUE_COUNT });
  add_if (table, has_totals,
          (PsColumn){ COSTS + TOTAL_SHARE, NULL, N_ ("Total"), PS_VALUE_PERCENT });
  if (options->ratios != NULL)
    ps_report_ratios_add_columns (options->ratios, table, RATIOS);
  for (guint i = 0; i < G_N_ELEMENTS (key_columns); i++)
    add_if (table, (shown & key_columns[i].id) != 0, key_columns[i]);

  if (!options->bare)
    ps_cost_output_heading (out, selection);
  if (table->n_rows > 0)
    ps_table_write_text_full (table, out, &text);
  if (table->n_rows > 0 && options->ratios != NULL && !options->bare)
    ps_report_ratios_write_legend (options->ratios, out);
}

PsTable *
ps_report_table_new (PsSelection *selection, const PsReportOptions *options)
{
  PsTable *table = new_table (selection, options);
  PsBreakdownKeys shown = shown_keys (options->keys);

  for (guint i = G_N_ELEMENTS (key_columns); i-- > 0;)
    add_if (table, (shown & key_columns[i].id) != 0, key_columns[i]);
  ps_table_add_cost_columns (table, COSTS);
  add_if (table, (shown & PS_KEY_SYMBOL) != 0,
          (PsColumn){ INLINED, "inlined", NULL, PS_VALUE_BOOL });
  add_if (table, (shown & PS_KEY_SYMBOL) != 0, (PsColumn){ SIGNATURE, "signature" });
  add_if (table, (shown & PS_KEYS_OF_LINES) != 0,
          (PsColumn){ PATH, shown & PS_KEY_FILE ? "srcpath" : "file" });
  return table;
}

void
ps_report_write_json (FILE *out, PsSelection *selection, const PsReportOptions *options)
{
  g_autoptr (PsTable) table = ps_report_table_new (selection, options);
  const GArray *rows = ((Report *) table->data)->rows;
  PsJson json = { out };

  add_if (table, (options->keys & PS_KEY_SRCLINE) != 0,
          (PsColumn){ LINE, "line", NULL, PS_VALUE_COUNT });

  ps_json_begin_object (&json, NULL);
  ps_cost_output_json_heading (&json, selection);
  ps_cost_output_json_samples (&json, "total_samples", selection, selection->total.samples);
  ps_json_uint (&json, "total_period", selection->total.period);
  if (options->ratios != NULL)
    ps_report_ratios_write_json (options->ratios, &json, NULL);
  ps_json_begin_array (&json, "rows");

  for (guint i = 0; i < rows->len; i++)
    {
      ps_json_begin_object (&json, NULL);
      ps_table_write_json_row (table, i, &json);
      if (options->keys & PS_KEY_SYMBOL)
        ps_cost_output_json_names (
            &json,
            &selection->profile->functions[g_array_index (rows, PsBreakdownRow, i).function]);
      if (options->ratios != NULL)
        ps_report_ratios_write_json (options->ratios, &json,
                                     &g_array_index (rows, PsBreakdownRow, i));
      ps_json_end_object (&json);
    }

  ps_json_end_array (&json);
  ps_json_end_object (&json);
}
