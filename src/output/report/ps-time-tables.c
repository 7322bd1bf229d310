#include "ps-time-tables.h"

enum
{
  START,
  LENGTH,
  COLUMN,
  ROW,
  COST,
  MARK,
  COMM,
  PID,
  TID,
  SYMBOL,
};

static const char *const marks[] = { NULL, "delayed", "unusual" };

static PsTable *
add_columns (PsTable *table, const PsColumn *columns, guint n)
{
  for (guint i = 0; i < n; i++)
    ps_table_add_column (table, &columns[i]);
  return table;
}

typedef struct
{
  PsHeatMap *map;
  guint8 *marks;
  guint32 first;
} Cells;

static void
cells_free (gpointer data)
{
  ps_heat_map_unref (((Cells *) data)->map);
  g_free (((Cells *) data)->marks);
  g_free (data);
}

static void
get_cell_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Cells *self = data;
  const PsHeatMap *map = self->map;
  guint32 cell = self->first + row;
  guint64 start = ps_heat_map_get_start (map, cell);
  const guint64 counts[] = { [START] = map->origin + start,
                             [LENGTH] = ps_heat_map_get_start (map, cell + 1) - start,
                             [COLUMN] = cell / map->n_rows,
                             [ROW] = cell % map->n_rows,
                             [COST] = map->values[cell] };

  if (column == MARK)
    value->text = g_strdup (marks[self->marks[cell]]);
  else
    ps_value_set_count (value, counts[column]);
}

PsTable *
ps_heat_map_table_new (PsHeatMap *map, const PsUnusual *unusual)
{
  const PsColumn columns[] = {
    { START, "time_ns", NULL, PS_VALUE_TIME },
    { LENGTH, "length_ns", NULL, PS_VALUE_COUNT },
    { COLUMN, "column", NULL, PS_VALUE_COUNT },
    { ROW, "row", NULL, PS_VALUE_COUNT },
    { COST, "cost", NULL, PS_VALUE_AMOUNT, .unit = map->selection->unit },
    { MARK, "mark" },
  };
  Cells cells = { ps_heat_map_ref (map), ps_heat_map_mark (map, unusual),
                  ps_heat_map_find (map, map->selection->time_start) };
  guint32 n = ps_heat_map_find (map, map->selection->time_end) + 1 - cells.first;

  return add_columns (
      ps_table_new (n, get_cell_value, g_memdup2 (&cells, sizeof cells), cells_free), columns,
      G_N_ELEMENTS (columns));
}

typedef struct
{
  PsUnusual *unusual;
  GPtrArray *stretches;
} Stretches;

static void
stretches_free (gpointer data)
{
  ps_unusual_unref (((Stretches *) data)->unusual);
  g_ptr_array_unref (((Stretches *) data)->stretches);
  g_free (data);
}

static void
get_stretch_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Stretches *self = data;
  const PsStretch *stretch = self->stretches->pdata[row];
  const PsChart *chart = self->unusual->chart;
  const PsProfile *profile = chart->selection->profile;
  const PsThread *thread = &profile->threads[ps_chart_get_lane (chart, stretch->box.first)->thread];

  if (column == START || column == LENGTH)
    ps_value_set_count (value,
                        column == START ? stretch->box.from : stretch->box.to - stretch->box.from);
  else if (column == PID || column == TID)
    ps_value_set_id (value, column == PID ? thread->pid : thread->tid);
  else if (column == COMM)
    value->text = g_strdup (thread->comm);
  else if (column == MARK)
    value->text = g_strdup (marks[stretch->is_preempted ? PS_MARK_PREEMPTED : PS_MARK_UNUSUAL]);
  else
    value->text =
        g_strdup (profile->functions[self->unusual->causes[stretch->cause].function].name);
}

PsTable *
ps_unusual_table_new (PsUnusual *unusual, const PsSelection *selection)
{
  static const PsColumn columns[] = {
    { START, "time_ns", NULL, PS_VALUE_TIME },
    { LENGTH, "length_ns", NULL, PS_VALUE_COUNT },
    { COMM, "comm" },
    { PID, "pid", NULL, PS_VALUE_ID },
    { TID, "tid", NULL, PS_VALUE_ID },
    { SYMBOL, "symbol" },
    { MARK, "mark" },
  };
  Stretches rows = { ps_unusual_ref (unusual), g_ptr_array_new () };

  for (PsStretch *at = unusual->stretches; at < unusual->stretches + unusual->n_stretches; at++)
    if (at->box.to > selection->time_start && at->box.from <= selection->time_end)
      g_ptr_array_add (rows.stretches, at);

  return add_columns (ps_table_new (rows.stretches->len, get_stretch_value,
                                    g_memdup2 (&rows, sizeof rows), stretches_free),
                      columns, G_N_ELEMENTS (columns));
}
