#include "ps-export-private.h"

#include "ps-branch-table.h"
#include "ps-data-source.h"
#include "ps-loop-table.h"
#include "ps-report.h"
#include "ps-script.h"
#include "ps-table-writer.h"
#include "ps-time-tables.h"

/* Trees and samples are walked, so each of their tables has one row: where the walk is now. */
typedef struct
{
  const PsExport *export;
  PsTable *table;
  guint64 n_written;

  PsTree *tree;
  const PsTreeNode *node;
  guint64 parent;
  guint32 cut;

  guint32 row;
  const PsSampleRecord *record;
} Walk;

enum
{
  ID,
  PARENT,
  DEPTH,
  NAME,
  BINARY,
  INLINED,
  CUT,
  COSTS
};

static void
get_node_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Walk *self = data;
  const PsProfile *profile = self->export->selection->profile;
  const PsTreeNode *node = self->node;
  const guint64 counts[] = { [ID] = self->n_written + 1,
                             [PARENT] = self->parent,
                             [DEPTH] = node->depth,
                             [INLINED] = node->inlined,
                             [CUT] = node->depth == self->cut && node->has_children };

  if (column >= COSTS)
    ps_value_set_cost_column (value, column - COSTS, self->export->selection, node->self,
                              node->total);
  else if (column == NAME)
    value->text = g_strdup (ps_tree_get_name (self->tree, node));
  else if (column != BINARY)
    ps_value_set_count (value, counts[column]);
  else if (node->function != PS_NONE)
    value->text = g_strdup (profile->dsos[profile->functions[node->function].dso].name);
}

/* Rows come depth first. Each names its parent, since indenting would not survive a sort. */
static void
write_tree (const PsExport *export)
{
  static const PsColumn columns[] = {
    { ID, "id", NULL, PS_VALUE_COUNT },
    { PARENT, "parent", NULL, PS_VALUE_COUNT },
    { DEPTH, "depth", NULL, PS_VALUE_COUNT },
    { NAME, "symbol" },
    { BINARY, "dso" },
    { INLINED, "inlined", NULL, PS_VALUE_BOOL },
  };
  g_autoptr (PsTree) tree =
      ps_tree_new (export->selection, export->options->direction, export->options->grouping);
  g_autoptr (GArray) open = g_array_new (FALSE, TRUE, sizeof (guint64));
  PsTreeNode *root = ps_tree_get_root (tree), *node = root;
  Walk self = { export, .tree = tree, .cut = ps_tree_find_cut (tree, NULL, NULL) };
  g_autoptr (PsTable) table = ps_table_new (1, get_node_value, &self, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    ps_table_add_column (table, &columns[i]);
  ps_table_add_cost_columns (table, COSTS);
  if (self.cut > 0)
    ps_table_add_column (table, &(PsColumn){ CUT, "cut", NULL, PS_VALUE_BOOL });
  ps_table_write_csv_heading (table, PS_CSV_KEYS, export->out);

  while (ps_export_step (export, self.n_written, 0) &&
         (node = ps_tree_next (tree, root, node, self.cut == 0 || node->depth < self.cut)) != NULL)
    {
      g_array_set_size (open, node->depth + 1);
      self.node = node;
      self.parent = g_array_index (open, guint64, node->depth - 1);
      ps_table_write_csv_row (table, 0, PS_CSV_KEYS, export->out);
      g_array_index (open, guint64, node->depth) = ++self.n_written;
    }
}

enum
{
  TIME,
  COMM,
  PID,
  TID,
  CPU,
  EVENT,
  PERIOD,
  ADDRESS,
  SYMBOL,
  DSO,
  PATH,
  LINE,
  WEIGHT,
  SOURCE,
  PAYLOAD
};

static void
get_sample_value (gpointer data, guint index, guint column, PsValue *value)
{
  const Walk *self = data;
  const PsSelection *selection = self->export->selection;
  const PsProfile *profile = selection->profile;
  const PsSamples *samples = selection->samples;
  guint32 row = self->row, stack = samples->stack[row];
  guint32 site = stack != PS_STACK_ROOT ? profile->stacks.nodes[stack].item : PS_FUNCTION_UNKNOWN;
  const PsFrame *frame = ps_profile_site_frame (profile, site, selection->spec->inlines);
  const PsThread *thread = &profile->threads[samples->thread[row]];

  if (column == PERIOD)
    ps_value_set_count (value, ps_script_get_period (selection, row));
  else if (column == TIME || column == WEIGHT)
    ps_value_set_count (value, (column == TIME ? samples->time : samples->weight)[row]);
  else if (column == PID || column == TID)
    ps_value_set_id (value, column == PID ? thread->pid : thread->tid);
  else if (column == CPU && samples->cpu[row] >= 0)
    ps_value_set_id (value, samples->cpu[row]);
  else if (column == COMM || column == EVENT)
    value->text = g_strdup (column == COMM ? thread->comm : ps_script_event_name (selection, row));
  else if (column == ADDRESS)
    ps_value_set_count (value, profile->sites[site].address);
  else if (column == SYMBOL)
    value->text = g_strdup (profile->functions[frame->function].name);
  else if (column == DSO)
    value->text = g_strdup (profile->dsos[ps_profile_site_location (profile, site)->dso].name);
  else if (column == PATH && frame->file != PS_NONE)
    value->text = g_strdup (profile->files[frame->file]);
  else if (column == LINE && frame->line > 0)
    ps_value_set_id (value, frame->line);
  else if (column == SOURCE && samples->data_src[row] != 0)
    value->text = ps_data_source_to_string (samples->data_src[row]);
  else if (column == PAYLOAD)
    {
      GString *text = g_string_new (NULL);

      ps_sample_record_append_summary (self->record, text);
      value->text = g_string_free (text, FALSE);
    }
}

static gboolean
write_sample (guint32 row, const PsSampleRecord *record, gpointer data)
{
  Walk *self = data;

  self->row = row;
  self->record = record;
  ps_table_write_csv_row (self->table, 0, PS_CSV_KEYS, self->export->out);
  return ps_export_step (self->export, ++self->n_written, self->export->selection->matched.samples);
}

static gboolean
write_samples (const PsExport *export, GError **error)
{
  static const PsColumn columns[] = {
    { TIME, "time_ns", NULL, PS_VALUE_TIME },
    { COMM, "comm" },
    { PID, "pid", NULL, PS_VALUE_ID },
    { TID, "tid", NULL, PS_VALUE_ID },
    { CPU, "cpu", NULL, PS_VALUE_ID },
    { EVENT, "event" },
    { PERIOD, "period", NULL, PS_VALUE_COUNT },
    { ADDRESS, "address", NULL, PS_VALUE_ADDRESS },
    { SYMBOL, "symbol" },
    { DSO, "dso" },
    { PATH, "file" },
    { LINE, "line", NULL, PS_VALUE_ID },
    { WEIGHT, "weight", NULL, PS_VALUE_COUNT },
    { SOURCE, "data_source" },
    { PAYLOAD, "payload" },
  };
  const PsSelection *selection = export->selection;
  const PsSamples *samples = selection->samples;
  gboolean payloads =
      samples == &selection->profile->samples && (selection->profile->has & PS_HAS_PAYLOADS);
  Walk self = { export };
  g_autoptr (PsTable) table = self.table = ps_table_new (1, get_sample_value, &self, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    if ((i != WEIGHT || samples->weight != NULL) && (i != SOURCE || samples->data_src != NULL) &&
        (i != PAYLOAD || payloads))
      ps_table_add_column (table, &columns[i]);

  ps_table_write_csv_heading (table, PS_CSV_KEYS, export->out);
  return ps_script_foreach (selection, NULL, PS_READ_LINE, write_sample, &self, error);
}

gboolean
ps_export_write_csv (const PsExport *self, GError **error)
{
  const PsExportOptions *options = self->options;
  PsReportOptions report = { options->keys != 0 ? options->keys : PS_KEY_SYMBOL, G_MAXUINT };
  GCancellable *cancellable = self->progress != NULL ? self->progress->cancellable : NULL;
  g_autoptr (PsBranchSums) sums = NULL;
  g_autoptr (PsHotLoops) loops = NULL;
  g_autoptr (PsUnusual) unusual = NULL;
  g_autoptr (PsHeatMap) map = NULL;
  g_autoptr (PsTable) table = NULL;

  switch (options->table)
    {
    case PS_TABLE_SAMPLES:
      return write_samples (self, error);
    case PS_TABLE_TREE:
      write_tree (self);
      return TRUE;
    case PS_TABLE_BRANCHES:
      sums = ps_branch_sums_new (self->selection, options->branch_grouping, cancellable, error);
      if (sums == NULL)
        return FALSE;
      table = ps_branch_table_new_for_csv (sums);
      break;
    case PS_TABLE_LOOPS:
      if ((loops = ps_hot_loops_new (self->selection, cancellable, error)) == NULL)
        return FALSE;
      table = ps_loop_table_new_for_csv (loops);
      break;
    case PS_TABLE_HEAT_MAP:
    case PS_TABLE_UNUSUAL:
      if ((unusual = ps_unusual_new_with_waits (self->selection, NULL, error)) == NULL)
        return FALSE;
      table = options->table == PS_TABLE_UNUSUAL
                  ? ps_unusual_table_new (unusual, self->selection)
                  : ps_heat_map_table_new (map = ps_export_new_heat_map (self), unusual);
      break;
    case PS_TABLE_FUNCTIONS:
    default:
      table = ps_report_table_new (self->selection, &report);
    }

  return ps_table_write_csv (table, PS_CSV_KEYS, self->out, self->progress, error);
}
