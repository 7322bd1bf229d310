#include "config.h"

#include "ps-process-table.h"

#include <glib/gi18n.h>

#include "ps-format.h"

/* A compiler's command line can fill a screen. */
#define MAX_COMMAND_LENGTH 1200

enum
{
  COLUMN_PID = PS_PROCESS_KEY_PATH + 1,
  COLUMN_PARENT,
  COLUMN_FAMILY_CPU,
  COLUMN_THREADS,
  COLUMN_COMMAND,
  COLUMN_DEPTH,
  COLUMN_COMPLETE,
};

typedef struct
{
  PsProcesses *processes;
  GArray *rows;
} Data;

static void
data_free (gpointer data)
{
  ps_processes_unref (((Data *) data)->processes);
  g_array_unref (((Data *) data)->rows);
  g_free (data);
}

static void
set_amount (PsValue *value, guint64 amount, guint64 whole)
{
  ps_value_set_count (value, amount);
  value->bar = whole > 0 ? MIN ((double) amount / (double) whole, 1) : 0;
  value->dim |= amount == 0;
}

static void
set_duration (PsValue *value, const PsProcesses *processes, const PsProcess *process)
{
  set_amount (value, process->end - process->start, processes->end - processes->start);
  if (value->purpose != PS_PURPOSE_DATA && !(process->start_known && process->end_known))
    {
      g_autofree char *seen = ps_format_duration (value->count);

      value->text = g_strconcat ("≥ ", seen, NULL);
      if (value->purpose == PS_PURPOSE_TOOLTIP)
        value->tooltip = g_strdup (process->start_known ? _ ("It outlived the recording.")
                                                        : _ ("It was there before the recording."));
    }
}

static void
get_value (gpointer data, guint index, guint column, PsValue *value)
{
  const PsProcesses *processes = ((Data *) data)->processes;
  const PsProcessRow *row = &g_array_index (((Data *) data)->rows, PsProcessRow, index);
  const PsProcess *process = &processes->items[row->process];

  value->dim = !row->matches;
  switch (column)
    {
    case PS_PROCESS_KEY_TREE:
      value->text = g_strdup (process->task->comm);
      value->depth = row->depth;
      value->expandable = row->has_children;
      value->expanded = row->expanded;
      break;
    case PS_PROCESS_KEY_START:
      if (process->start_known)
        ps_value_set_count (value, process->start - processes->start);
      break;
    case PS_PROCESS_KEY_DURATION:
      set_duration (value, processes, process);
      break;
    case PS_PROCESS_KEY_CPU:
      if (processes->knows_cpu)
        set_amount (value, process->cpu, processes->cpu);
      break;
    case PS_PROCESS_KEY_PATH:
      set_amount (value, process->on_path, processes->on_path);
      break;
    case COLUMN_FAMILY_CPU:
      if (processes->knows_cpu)
        set_amount (value, process->family_cpu, processes->cpu);
      break;
    case COLUMN_PID:
      ps_value_set_id (value, process->task->pid);
      break;
    case COLUMN_PARENT:
      if (process->parent != PS_NONE)
        ps_value_set_id (value, processes->items[process->parent].task->pid);
      break;
    case COLUMN_THREADS:
      ps_value_set_count (value, process->n_threads);
      break;
    case COLUMN_DEPTH:
      ps_value_set_count (value, row->depth);
      break;
    case COLUMN_COMPLETE:
      ps_value_set_count (value, process->start_known && process->end_known);
      break;
    default:
      value->text = value->purpose == PS_PURPOSE_SCREEN
                        ? ps_task_dup_brief_command (process->task, MAX_COMMAND_LENGTH)
                        : g_strdup (process->task->command_line);
      break;
    }

  if (value->purpose == PS_PURPOSE_TOOLTIP &&
      (column == PS_PROCESS_KEY_TREE || column == COLUMN_COMMAND))
    value->tooltip = ps_task_dup_brief_command (process->task, MAX_COMMAND_LENGTH);
}

PsTable *
ps_process_table_new (PsProcesses *processes, GArray *rows, gboolean for_programs)
{
  const PsColumnFlags sorted_bar = PS_COLUMN_SORTS | PS_COLUMN_BAR;
  const PsUnit ns = PS_UNIT_NANOSECONDS;
  const PsColumn columns[] = {
    { PS_PROCESS_KEY_TREE, "name", N_ ("Process"), PS_VALUE_TREE, 22,
      PS_COLUMN_SORTS | PS_COLUMN_EXPANDS },
    { COLUMN_PID, "pid", N_ ("PID"), PS_VALUE_ID, 8, PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST },
    { COLUMN_PARENT, "parent_pid", N_ ("Parent"), PS_VALUE_ID, 8, PS_COLUMN_OPTIONAL },
    { COLUMN_THREADS, "threads", N_ ("Threads"), PS_VALUE_COUNT, 7, PS_COLUMN_OPTIONAL },
    { PS_PROCESS_KEY_START, "start_ns", N_ ("Start"), PS_VALUE_AMOUNT, 8,
      PS_COLUMN_SORTS | PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST, ns },
    { PS_PROCESS_KEY_DURATION, "duration_ns", N_ ("Duration"), PS_VALUE_AMOUNT, 10, sorted_bar,
      ns },
    { PS_PROCESS_KEY_CPU, "cpu_ns", N_ ("CPU Time"), PS_VALUE_AMOUNT, 10,
      sorted_bar | PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST, ns },
    { COLUMN_FAMILY_CPU, "total_cpu_ns", N_ ("With Children"), PS_VALUE_AMOUNT, 12,
      PS_COLUMN_OPTIONAL, ns },
    { PS_PROCESS_KEY_PATH, "critical_path_ns", N_ ("Critical Path"), PS_VALUE_AMOUNT, 12,
      sorted_bar | PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST, ns },
    { COLUMN_COMMAND, "command_line", N_ ("Command"), PS_VALUE_CODE, 21,
      PS_COLUMN_EXPANDS | PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST },
    { COLUMN_DEPTH, "depth", "", PS_VALUE_COUNT },
    { COLUMN_COMPLETE, "complete", "", PS_VALUE_BOOL },
  };
  Data data = { ps_processes_ref (processes), g_array_ref (rows) };
  PsTable *table = ps_table_new (rows->len, get_value, g_memdup2 (&data, sizeof data), data_free);

  for (const PsColumn *column = columns; column < columns + G_N_ELEMENTS (columns); column++)
    if (column->id == PS_PROCESS_KEY_PATH ? processes->knows_path
        : column->id == COLUMN_COMMAND    ? for_programs || processes->knows_commands
                                          : for_programs || *column->title != '\0')
      ps_table_add_column (table, column);
  return table;
}
