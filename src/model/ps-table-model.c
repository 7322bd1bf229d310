#include "ps-table-model.h"

#include "ps-list-model.h"
#include "ps-worker.h"

struct _PsTableModel
{
  GObject parent_instance;

  PsTable *table;
};

struct _PsTableRow
{
  GObject parent_instance;

  PsTableModel *model;
  guint position;
};

G_DEFINE_FINAL_TYPE (PsTableRow, ps_table_row, G_TYPE_OBJECT)

static void
ps_table_row_finalize (GObject *object)
{
  g_clear_object (&PS_TABLE_ROW (object)->model);

  G_OBJECT_CLASS (ps_table_row_parent_class)->finalize (object);
}

static void
ps_table_row_class_init (PsTableRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_table_row_finalize;
}

static void
ps_table_row_init (PsTableRow *self)
{
}

guint
ps_table_row_get_position (PsTableRow *self)
{
  return self->position;
}

void
ps_table_row_get_value (PsTableRow *self, guint column, PsPurpose purpose, PsValue *value)
{
  const PsTable *table = self->model->table;

  *value = (PsValue){ 0 };
  for (guint i = 0; table != NULL && self->position < table->n_rows && i < table->n_columns; i++)
    if (table->columns[i].id == column)
      {
        ps_table_get (table, self->position, &table->columns[i], purpose, value);
        ps_value_format (value, &table->columns[i]);
        return;
      }
}

static guint
get_n_items (PsTableModel *self)
{
  const PsTable *table = self->table;

  return table != NULL ? table->n_rows : 0;
}

static gpointer
get_item (PsTableModel *self, guint position)
{
  PsTableRow *row = g_object_new (PS_TYPE_TABLE_ROW, NULL);

  row->model = g_object_ref (self);
  row->position = position;
  return row;
}

PS_DEFINE_LIST_TYPE (PsTableModel, ps_table_model, PS_TYPE_TABLE_ROW, get_n_items, get_item)

static void
ps_table_model_finalize (GObject *object)
{
  ps_clear_later (&PS_TABLE_MODEL (object)->table, ps_table_unref);

  G_OBJECT_CLASS (ps_table_model_parent_class)->finalize (object);
}

static void
ps_table_model_class_init (PsTableModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_table_model_finalize;
}

static void
ps_table_model_init (PsTableModel *self)
{
}

PsTableModel *
ps_table_model_new (void)
{
  return g_object_new (PS_TYPE_TABLE_MODEL, NULL);
}

PsTable *
ps_table_model_get_table (PsTableModel *self)
{
  return self->table;
}

void
ps_table_model_set_table (PsTableModel *self, PsTable *table)
{
  guint before = get_n_items (self), after = table != NULL ? table->n_rows : 0;
  guint common = MIN (before, after);
  PsTable *old = self->table;

  self->table = table != NULL ? ps_table_ref (table) : NULL;
  if (before != after)
    g_list_model_items_changed (G_LIST_MODEL (self), common, before - common, after - common);
  ps_clear_later (&old, ps_table_unref);
}
