#include "ps-export-private.h"

#include "ps-csv.h"
#include "ps-data-source.h"
#include "ps-report.h"
#include "ps-script-private.h"

/* Rows come depth first. Each names its parent, since indenting would not survive a sort. */
static void
write_tree (const PsExport *self)
{
  const PsProfile *profile = self->selection->profile;
  g_autoptr (PsTree) tree =
      ps_tree_new (self->selection, self->options->direction, self->options->grouping);
  g_autoptr (GArray) open = g_array_new (FALSE, TRUE, sizeof (guint64));
  PsTreeNode *root = ps_tree_get_root (tree), *node = root;
  PsCsv csv = { self->out };

  ps_csv_literal (&csv, "id,parent,depth,symbol,dso,inlined," PS_CSV_COST_TITLES);
  ps_csv_end_row (&csv);

  for (guint64 id = 1;
       ps_export_step (self, id, 0) && (node = ps_tree_next (tree, root, node, TRUE)) != NULL; id++)
    {
      g_array_set_size (open, node->depth + 1);
      g_array_index (open, guint64, node->depth) = id;

      ps_csv_uint (&csv, id);
      ps_csv_uint (&csv, g_array_index (open, guint64, node->depth - 1));
      ps_csv_uint (&csv, node->depth);
      ps_csv_text (&csv, ps_tree_get_name (tree, node));
      ps_csv_text (&csv, node->function != PS_NONE
                             ? profile->dsos[profile->functions[node->function].dso].name
                             : NULL);
      ps_csv_bool (&csv, node->inlined);
      ps_csv_costs (&csv, self->selection, node->self, node->total);
      ps_csv_end_row (&csv);
    }
}

static void
write_optional (PsCsv *csv, gboolean known, guint64 value)
{
  if (known)
    ps_csv_uint (csv, value);
  else
    ps_csv_text (csv, NULL);
}

/* Its address, symbol, dso, file and line. Without @exact, only the symbol and the dso. */
static void
write_site (PsCsv *csv, const PsSelection *selection, guint32 site, gboolean exact)
{
  const PsProfile *profile = selection->profile;
  const PsFrame *frame = ps_profile_site_frame (profile, site, selection->spec->inlines);

  if (exact)
    ps_csv_address (csv, profile->sites[site].address);
  ps_csv_text (csv, profile->functions[frame->function].name);
  ps_csv_text (csv, profile->dsos[ps_profile_site_location (profile, site)->dso].name);

  if (exact)
    {
      ps_csv_text (csv, frame->file != PS_NONE ? profile->files[frame->file] : NULL);
      write_optional (csv, frame->line > 0, frame->line);
    }
}

typedef struct
{
  const PsExport *export;
  PsCsv csv;
  GString *payload; /* NULL when there is no such column */
  guint64 n_written;
} Samples;

static gboolean
write_sample (guint32 row, const PsSampleRecord *record, gpointer data)
{
  Samples *self = data;
  const PsSelection *selection = self->export->selection;
  const PsProfile *profile = selection->profile;
  const PsSamples *samples = selection->samples;
  const PsThread *thread = &profile->threads[samples->thread[row]];
  guint32 stack = samples->stack[row];
  PsCsv *csv = &self->csv;

  ps_csv_uint (csv, samples->time[row]);
  ps_csv_text (csv, thread->comm);
  ps_csv_int (csv, thread->pid);
  ps_csv_int (csv, thread->tid);
  write_optional (csv, samples->cpu[row] >= 0, samples->cpu[row]);
  ps_csv_text (csv, ps_script_event_name (selection, row));
  ps_csv_uint (csv, samples->period[row]);
  write_site (csv, selection,
              stack != PS_STACK_ROOT ? profile->stacks.nodes[stack].item : PS_FUNCTION_UNKNOWN,
              TRUE);

  if (samples->weight != NULL)
    ps_csv_uint (csv, samples->weight[row]);

  if (samples->data_src != NULL)
    {
      g_autofree char *source =
          samples->data_src[row] != 0 ? ps_data_source_to_string (samples->data_src[row]) : NULL;

      ps_csv_text (csv, source);
    }

  if (self->payload != NULL)
    {
      ps_sample_record_append_summary (record, g_string_truncate (self->payload, 0));
      ps_csv_text (csv, self->payload->str);
    }

  ps_csv_end_row (csv);
  return ps_export_step (self->export, ++self->n_written, selection->matched.samples);
}

static gboolean
write_samples (const PsExport *export, GError **error)
{
  const PsSelection *selection = export->selection;
  g_autoptr (GString) payload = NULL;
  Samples self = { export, { export->out } };

  if (selection->samples == &selection->profile->samples &&
      ps_profile_has_payloads (selection->profile))
    self.payload = payload = g_string_new (NULL);

  ps_csv_literal (&self.csv, "time_ns,comm,pid,tid,cpu,event,period,address,symbol,dso,file,line");
  if (selection->samples->weight != NULL)
    ps_csv_literal (&self.csv, "weight");
  if (selection->samples->data_src != NULL)
    ps_csv_literal (&self.csv, "data_source");
  if (payload != NULL)
    ps_csv_literal (&self.csv, "payload");
  ps_csv_end_row (&self.csv);

  return ps_script_foreach (selection, NULL, PS_READ_LINE, write_sample, &self, error);
}

static gboolean
write_branches (const PsExport *self, GError **error)
{
  PsBranchGrouping grouping = self->options->branch_grouping;
  gboolean exact = grouping != PS_BRANCHES_BY_FUNCTION;
  g_autoptr (PsBranchSums) sums =
      ps_branch_sums_new (self->selection, grouping,
                          self->progress != NULL ? self->progress->cancellable : NULL, error);
  PsCsv csv = { self->out };

  if (sums == NULL)
    return FALSE;

  ps_csv_literal (&csv, exact ? "from,from_symbol,from_dso,from_file,from_line,"
                                "to,to_symbol,to_dso,to_file,to_line"
                              : "from_symbol,from_dso,to_symbol,to_dso");
  ps_csv_literal (&csv, "count,mispredicted,mispredicted_rate,cycles,mean_cycles,type");
  if (grouping == PS_BRANCHES_BLOCKS)
    ps_csv_literal (&csv, "size");
  ps_csv_end_row (&csv);

  for (guint i = 0; i < sums->rows->len && ps_export_step (self, i, sums->rows->len); i++)
    {
      const PsBranchRow *row = &g_array_index (sums->rows, PsBranchRow, i);

      write_site (&csv, self->selection, row->from, exact);
      write_site (&csv, self->selection, row->to, exact);
      ps_csv_uint (&csv, row->count);
      write_optional (&csv, row->n_judged > 0, row->mispredicted);
      ps_csv_double (&csv, ps_branch_row_get_rate (row));
      write_optional (&csv, row->n_timed > 0, row->cycles);
      ps_csv_double (&csv, ps_branch_row_get_mean_cycles (row));
      ps_csv_text (&csv, row->mixed_types ? "mixed" : ps_branch_row_get_type_name (row));
      if (grouping == PS_BRANCHES_BLOCKS)
        ps_csv_uint (&csv, ps_branch_row_get_span (row, self->selection->profile));
      ps_csv_end_row (&csv);
    }

  return TRUE;
}

gboolean
ps_export_write_csv (const PsExport *self, GError **error)
{
  PsReportOptions report = {
    .keys = self->options->keys != 0 ? self->options->keys : PS_KEY_SYMBOL,
    .limit = G_MAXUINT,
  };

  switch (self->options->table)
    {
    case PS_TABLE_SAMPLES:
      return write_samples (self, error);
    case PS_TABLE_BRANCHES:
      return write_branches (self, error);
    case PS_TABLE_TREE:
      write_tree (self);
      return TRUE;
    case PS_TABLE_FUNCTIONS:
    default:
      ps_report_write_csv (self->out, self->selection, &report);
      return TRUE;
    }
}
