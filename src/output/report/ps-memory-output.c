#include "config.h"

#include "ps-memory-output.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-table-writer.h"

char *
ps_memory_row_dup_label (const PsMemoryRow *row)
{
  const char *label = ps_memory_level_get_label (row->level);

  /* Translators: %s is a level of the memory hierarchy, such as “L1 cache”. */
  return row->missed ? g_strdup_printf (_ ("%s miss"), label) : g_strdup (label);
}

char *
ps_memory_format_mean (const PsMemoryRow *row)
{
  double mean = (double) row->latency / (double) MAX (row->timed, 1);

  return row->timed == 0 ? g_strdup ("—") : g_strdup_printf ("%.*f", mean < 9.95 ? 1 : 0, mean);
}

char *
ps_memory_split_dup_notes (const PsMemorySplit *split)
{
  const guint64 counts[] = { split->tlb_misses, split->modified_hits, split->locked };
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    if (counts[i] > 0)
      {
        g_autofree char *share = ps_format_share ((double) counts[i] / (double) split->samples);

        g_string_append (text, text->len > 0 ? "\n" : "");
        g_string_append_printf (
            text,
            i == 0   ? _ ("%s of the samples missed the TLB.")
            : i == 1 ? _ ("%s of the samples found a line that another core had modified.")
                     : _ ("%s of the samples were locked accesses."),
            share);
      }

  return g_string_free (text, text->len == 0);
}

enum
{
  LABEL,
  LEVEL,
  MISSED,
  SHARE,
  SAMPLES,
  LATENCY,
  MEAN
};

static const PsColumn columns[] = {
  { LABEL, NULL, N_ ("Memory Level") },
  { LEVEL, "level" },
  { MISSED, "missed", NULL, PS_VALUE_BOOL },
  { SHARE, "percent", N_ ("Share"), PS_VALUE_PERCENT },
  { SAMPLES, "samples", N_ ("Samples"), PS_VALUE_COUNT },
  { LATENCY, "latency", N_ ("Latency"), PS_VALUE_AMOUNT, .unit = PS_UNIT_CYCLES },
  { MEAN, NULL, N_ ("Mean"), PS_VALUE_REAL },
};

/* The row after the last is their sum. */
static void
get_value (gpointer data, guint index, guint column, PsValue *value)
{
  const PsMemorySplit *split = data;
  PsMemoryRow row = index < split->n_rows ? split->rows[index]
                                          : (PsMemoryRow){ .samples = split->samples,
                                                           .latency = split->latency,
                                                           .timed = split->timed };

  if (column == LABEL)
    value->text = index < split->n_rows ? ps_memory_row_dup_label (&row)
                                        : g_strdup (C_ ("memory levels", "All"));
  else if (column == LEVEL)
    value->text = g_strdup (ps_memory_level_get_name (row.level));
  else if (column == SHARE)
    ps_value_set_real (value, ps_memory_split_get_share (split, &row));
  else if (column == MEAN)
    value->text = ps_memory_format_mean (&row);
  else
    ps_value_set_count (value, column == MISSED    ? row.missed != 0
                               : column == SAMPLES ? row.samples
                                                   : row.latency);
}

void
ps_memory_write_text (FILE *out, const PsSelection *selection, PsScope scope)
{
  PsMemorySplit split = ps_split_by_memory (selection, scope);
  g_autoptr (PsTable) table = ps_table_new (split.n_rows + 1, get_value, &split, NULL);
  g_autofree char *notes = ps_memory_split_dup_notes (&split);

  ps_cost_output_heading (out, selection);
  if (scope.function != PS_NONE)
    fprintf (out,
             scope.only_self ? _ ("%s, without what it calls\n\n")
                             : _ ("%s, with what it calls\n\n"),
             selection->profile->functions[scope.function].name);

  if (split.n_rows == 0)
    {
      fprintf (out, "%s\n", _ ("No memory accesses were sampled here."));
      return;
    }

  for (guint i = 0; i < (split.latency > 0 ? G_N_ELEMENTS (columns) : LATENCY); i++)
    if (columns[i].title != NULL)
      ps_table_add_column (table, &columns[i]);
  ps_table_write_text (table, out, 0);

  fprintf (out, "\n%s\n",
           split.latency > 0 ? _ ("Shares are of the latency of these samples.")
                             : _ ("These samples have no latency, so shares are of their number."));
  if (notes != NULL)
    fprintf (out, "%s\n", notes);
}

void
ps_memory_write_json (FILE *out, const PsSelection *selection, PsScope scope)
{
  PsMemorySplit split = ps_split_by_memory (selection, scope);
  g_autoptr (PsTable) table = ps_table_new (split.n_rows, get_value, &split, NULL);
  PsJson json = { out };

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    if (columns[i].key != NULL)
      ps_table_add_column (table, &columns[i]);

  ps_json_begin_object (&json, NULL);
  ps_cost_output_json_heading (&json, selection);
  ps_json_string (&json, "symbol",
                  scope.function != PS_NONE ? selection->profile->functions[scope.function].name
                                            : NULL);
  ps_json_uint (&json, "samples", split.samples);
  ps_json_uint (&json, "latency", split.latency);
  ps_json_uint (&json, "tlb_misses", split.tlb_misses);
  ps_json_uint (&json, "modified_hits", split.modified_hits);
  ps_json_uint (&json, "locked", split.locked);
  ps_table_write_json (table, "rows", &json);
  ps_json_end_object (&json);
}
