#include "ps-text-table.h"

#include "ps-table-writer.h"

struct _PsTextTable
{
  PsTable *table;
  GPtrArray *cells;
};

static void
get_value (gpointer data, guint row, guint column, PsValue *value)
{
  const PsTextTable *self = data;
  guint index = row * self->table->n_columns + column;

  value->text = g_strdup (index < self->cells->len ? self->cells->pdata[index] : "");
}

PsTextTable *
ps_text_table_new (void)
{
  PsTextTable *self = g_new (PsTextTable, 1);

  self->table = ps_table_new (0, get_value, self, NULL);
  self->cells = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
ps_text_table_free (PsTextTable *self)
{
  ps_table_unref (self->table);
  g_ptr_array_unref (self->cells);
  g_free (self);
}

void
ps_text_table_add_column (PsTextTable *self, const char *title, gboolean right_aligned)
{
  g_return_if_fail (self->cells->len == 0);

  ps_table_add_column (self->table, &(PsColumn){ self->table->n_columns, NULL, title,
                                                 right_aligned ? PS_VALUE_COUNT : PS_VALUE_TEXT });
}

void
ps_text_table_add (PsTextTable *self, const char *text)
{
  ps_text_table_take (self, g_strdup (text));
}

void
ps_text_table_take (PsTextTable *self, char *text)
{
  self->table->n_rows = self->cells->len / self->table->n_columns + 1;
  g_ptr_array_add (self->cells, text != NULL ? text : g_strdup (""));
}

void
ps_text_table_print (const PsTextTable *self, FILE *out, guint indent)
{
  ps_table_write_text (self->table, out, indent);
}
