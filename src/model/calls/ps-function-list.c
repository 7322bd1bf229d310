#include "config.h"

#include "ps-function-list.h"

#include "ps-annotation-writer.h"
#include "ps-breakdown.h"
#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-properties.h"
#include "ps-sums.h"
#include "ps-worker.h"

#include <glib/gi18n.h>

#define MAX_HOT_LINES 100
#define TITLE_CHARS 64

enum
{
  COLUMN_FUNCTION,
  COLUMN_SELF,
  COLUMN_TOTAL,
  COLUMN_LINE,
};

/* A list shares these with its table, which may outlive it. */
typedef struct
{
  PsSelection *selection;
  GArray *sums;  /* PsSum */
  GArray *lines; /* PsSourceLine; may be NULL */
} Rows;

struct _PsFunctionList
{
  GObject parent_instance;

  Rows *rows;
  PsTable *table;
};

G_DEFINE_FINAL_TYPE (PsFunctionList, ps_function_list, G_TYPE_OBJECT)

static void
rows_clear (gpointer data)
{
  Rows *rows = data;

  ps_clear_later (&rows->selection, ps_selection_unref);
  g_array_unref (rows->sums);
  g_clear_pointer (&rows->lines, g_array_unref);
}

static void
rows_unref (gpointer rows)
{
  g_atomic_rc_box_release_full (rows, rows_clear);
}

static void
get_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Rows *rows = data;
  const PsSum *sum = &g_array_index (rows->sums, PsSum, row);

  if (column == COLUMN_FUNCTION)
    ps_value_set_function (value, rows->selection->profile, sum->id, sum->inlined);
  else if (column == COLUMN_LINE)
    value->text = ps_format_source_line (g_array_index (rows->lines, PsSourceLine, row));
  else
    ps_value_set_share (value, rows->selection, column == COLUMN_SELF ? sum->self : sum->total);
}

static gboolean
is_empty (PsFunctionList *self)
{
  return self->table->n_rows == 0;
}

static void
ps_function_list_finalize (GObject *object)
{
  ps_clear_later (&PS_FUNCTION_LIST (object)->table, ps_table_unref);
  rows_unref (PS_FUNCTION_LIST (object)->rows);

  G_OBJECT_CLASS (ps_function_list_parent_class)->finalize (object);
}

static void
ps_function_list_class_init (PsFunctionListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_function_list_finalize;

  PS_INSTALL_PROPERTIES (klass, { "table", PS_TYPE_TABLE, ps_function_list_get_table },
                         { "empty", G_TYPE_BOOLEAN, is_empty });
}

static void
ps_function_list_init (PsFunctionList *self)
{
  self->rows = g_atomic_rc_box_new0 (Rows);
}

PsFunctionList *
ps_function_list_new (PsSelection *selection, GArray *sums, PsTable *table)
{
  PsFunctionList *self = g_object_new (PS_TYPE_FUNCTION_LIST, NULL);

  *self->rows = (Rows){ ps_selection_ref (selection), sums };
  self->table = table;
  return self;
}

static PsFunctionList *
new_with_columns (PsSelection *selection, GArray *sums, const PsColumn *columns, guint n_columns)
{
  PsFunctionList *self = ps_function_list_new (selection, sums, NULL);

  self->table =
      ps_table_new (sums->len, get_value, g_atomic_rc_box_acquire (self->rows), rows_unref);
  for (guint i = 0; i < n_columns; i++)
    ps_table_add_column (self->table, &columns[i]);
  return self;
}

/* The functions that call @function, or that it calls, with the cost of those calls. */
static PsFunctionList *
new_calls (PsSelection *selection, guint32 function, gboolean callers)
{
  const PsColumn columns[] = {
    { COLUMN_FUNCTION, NULL, callers ? N_ ("Callers") : N_ ("Callees"), PS_VALUE_FUNCTION, 12,
      PS_COLUMN_EXPANDS },
    { COLUMN_TOTAL, NULL, N_ ("Cost"), PS_VALUE_PERCENT, 8, PS_COLUMN_BAR },
  };

  return new_with_columns (selection,
                           (callers ? ps_sum_callers : ps_sum_callees) (selection, function),
                           columns, G_N_ELEMENTS (columns));
}

PsFunctionList *
ps_function_list_new_hot_lines (PsSelection *selection)
{
  static const PsColumn columns[] = {
    { COLUMN_SELF, NULL, N_ ("Self"), PS_VALUE_PERCENT, 8, PS_COLUMN_BAR },
    { COLUMN_LINE, NULL, N_ ("Line"), PS_VALUE_TEXT, 22, PS_COLUMN_EXPANDS },
    { COLUMN_FUNCTION, NULL, N_ ("Function"), PS_VALUE_FUNCTION, 18,
      PS_COLUMN_EXPANDS | PS_COLUMN_OPTIONAL },
  };
  g_autoptr (GArray) all = ps_breakdown (selection, PS_KEY_SRCLINE | PS_KEY_SYMBOL);
  GArray *sums = g_array_new (FALSE, FALSE, sizeof (PsSum));
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (PsSourceLine));
  PsFunctionList *self;

  for (guint i = 0; i < all->len && sums->len < MAX_HOT_LINES; i++)
    {
      const PsBreakdownRow *row = &g_array_index (all, PsBreakdownRow, i);

      if (row->self.samples > 0 && row->file != PS_NONE && row->line > 0)
        {
          PsSum sum = { .id = row->function, .self = row->self, .inlined = row->inlined };
          PsSourceLine line = { selection->profile->files[row->file], row->line };

          g_array_append_val (sums, sum);
          g_array_append_val (lines, line);
        }
    }

  self = new_with_columns (selection, sums, columns, G_N_ELEMENTS (columns));
  self->rows->lines = lines;
  return self;
}

PsSelection *
ps_function_list_get_selection (PsFunctionList *self)
{
  return self->rows->selection;
}

PsTable *
ps_function_list_get_table (PsFunctionList *self)
{
  return self->table;
}

guint32
ps_function_list_get_function (PsFunctionList *self, guint row)
{
  return g_array_index (self->rows->sums, PsSum, row).id;
}

const char *
ps_function_list_get_line (PsFunctionList *self, guint row, guint32 *line)
{
  *line = g_array_index (self->rows->lines, PsSourceLine, row).line;
  return g_array_index (self->rows->lines, PsSourceLine, row).file;
}

guint
ps_function_list_find (PsFunctionList *self, guint32 function)
{
  for (guint row = 0; row < self->rows->sums->len; row++)
    if (ps_function_list_get_function (self, row) == function)
      return row;
  return PS_NONE;
}

struct _PsFunctionCalls
{
  GObject parent_instance;

  PsFunctionInfo *function;
  PsFunctionList *callers, *callees;
  PsCost self, total;
};

G_DEFINE_FINAL_TYPE (PsFunctionCalls, ps_function_calls, G_TYPE_OBJECT)

static PsFunctionInfo *
get_function (PsFunctionCalls *self)
{
  return self->function;
}

static char *
dup_title (PsFunctionCalls *self)
{
  return ps_format_short_name (ps_function_info_get_signature (self->function), TITLE_CHARS);
}

static char *
dup_costs (PsFunctionCalls *self)
{
  g_autofree char *own = ps_format_cost (self->callers->rows->selection, self->self);
  g_autofree char *total = ps_format_cost (self->callers->rows->selection, self->total);

  /* Translators: both are costs, such as “1.75 s” */
  return g_strdup_printf (_ ("Self %s · Total %s"), own, total);
}

static void
ps_function_calls_finalize (GObject *object)
{
  PsFunctionCalls *self = PS_FUNCTION_CALLS (object);

  g_object_unref (self->function);
  g_object_unref (self->callers);
  g_object_unref (self->callees);

  G_OBJECT_CLASS (ps_function_calls_parent_class)->finalize (object);
}

static void
ps_function_calls_class_init (PsFunctionCallsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_function_calls_finalize;

  PS_INSTALL_PROPERTIES (klass, { "function", PS_TYPE_FUNCTION_INFO, get_function },
                         { "title", G_TYPE_STRING, dup_title, .dups = TRUE },
                         { "costs", G_TYPE_STRING, dup_costs, .dups = TRUE },
                         { "callers", PS_TYPE_FUNCTION_LIST, ps_function_calls_get_callers },
                         { "callees", PS_TYPE_FUNCTION_LIST, ps_function_calls_get_callees });
}

static void
ps_function_calls_init (PsFunctionCalls *self)
{
}

PsFunctionCalls *
ps_function_calls_new (PsSelection *selection, guint32 function)
{
  PsFunctionCalls *self = g_object_new (PS_TYPE_FUNCTION_CALLS, NULL);
  g_autofree guint8 *marks = ps_selection_mark_function (selection, function);

  for (guint32 path = 1; path < selection->paths->n; path++)
    if (marks[path] && selection->self[path].samples > 0)
      {
        guint32 charged = ps_selection_find_charged (selection, path);

        ps_cost_add (&self->total, selection->self[path]);
        if (PS_PATH_FUNCTION (selection->paths->nodes[charged].item) == function)
          ps_cost_add (&self->self, selection->self[path]);
      }

  self->function = ps_function_info_new (selection->profile, function);
  self->callers = new_calls (selection, function, TRUE);
  self->callees = new_calls (selection, function, FALSE);
  return self;
}

PsFunctionList *
ps_function_calls_get_callers (PsFunctionCalls *self)
{
  return self->callers;
}

PsFunctionList *
ps_function_calls_get_callees (PsFunctionCalls *self)
{
  return self->callees;
}
