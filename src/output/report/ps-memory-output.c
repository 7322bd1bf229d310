#include "config.h"

#include "ps-memory-output.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-text-table.h"

char *
ps_memory_row_dup_label (const PsMemoryRow *row)
{
  const char *label = ps_memory_level_get_label (row->level);

  /* Translators: %s is a level of the memory hierarchy, such as “L1 cache”. */
  return row->missed ? g_strdup_printf (_ ("%s miss"), label) : g_strdup (label);
}

char *
ps_memory_format_mean (guint64 latency, guint64 samples)
{
  double mean = (double) latency / (double) MAX (samples, 1);

  return g_strdup_printf ("%.*f", mean < 9.95 ? 1 : 0, mean);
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

static void
add_row (PsTextTable *table, const PsMemorySplit *split, const PsMemoryRow *row, char *label)
{
  ps_text_table_take (table, label);
  ps_text_table_take (table, ps_format_share (ps_memory_split_get_share (split, row)));
  ps_text_table_take (table, ps_format_count (row->samples));
  if (split->latency > 0)
    {
      ps_text_table_take (table, ps_format_value (row->latency, PS_UNIT_CYCLES));
      ps_text_table_take (table, ps_memory_format_mean (row->latency, row->samples));
    }
}

void
ps_memory_write_text (FILE *out, const PsSelection *selection, PsScope scope)
{
  PsMemorySplit split = ps_split_by_memory (selection, scope);
  g_autoptr (PsTextTable) table = ps_text_table_new ();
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

  ps_text_table_add_column (table, _ ("Memory Level"), FALSE);
  ps_text_table_add_column (table, _ ("Share"), TRUE);
  ps_text_table_add_column (table, _ ("Samples"), TRUE);
  if (split.latency > 0)
    {
      ps_text_table_add_column (table, _ ("Latency"), TRUE);
      ps_text_table_add_column (table, _ ("Mean"), TRUE);
    }

  for (guint i = 0; i < split.n_rows; i++)
    add_row (table, &split, &split.rows[i], ps_memory_row_dup_label (&split.rows[i]));
  add_row (table, &split, &(PsMemoryRow){ .samples = split.samples, .latency = split.latency },
           g_strdup (C_ ("memory levels", "All")));
  ps_text_table_print (table, out, 0);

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
  PsJson json = { out };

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
  ps_json_begin_array (&json, "rows");

  for (const PsMemoryRow *row = split.rows; row < split.rows + split.n_rows; row++)
    {
      ps_json_begin_object (&json, NULL);
      ps_json_string (&json, "level", ps_memory_level_get_name (row->level));
      ps_json_bool (&json, "missed", row->missed);
      ps_json_uint (&json, "samples", row->samples);
      ps_json_uint (&json, "latency", row->latency);
      ps_json_double (&json, "percent", 100 * ps_memory_split_get_share (&split, row));
      ps_json_end_object (&json);
    }

  ps_json_end_array (&json);
  ps_json_end_object (&json);
}
