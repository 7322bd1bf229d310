#include "ps-text-table.h"

#include "ps-text.h"

#define GAP 2

typedef struct
{
  gboolean right_aligned;
  guint width;
} Column;

struct _PsTextTable
{
  GArray *columns;
  GPtrArray *cells; /* the titles first */
  gboolean has_heading;
};

PsTextTable *
ps_text_table_new (void)
{
  PsTextTable *self = g_new0 (PsTextTable, 1);

  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  self->cells = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
ps_text_table_free (PsTextTable *self)
{
  g_array_unref (self->columns);
  g_ptr_array_unref (self->cells);
  g_free (self);
}

void
ps_text_table_add_column (PsTextTable *self, const char *title, gboolean right_aligned)
{
  Column column = { right_aligned };

  g_return_if_fail (self->cells->len == self->columns->len);

  g_array_append_val (self->columns, column);
  self->has_heading |= title != NULL;
  ps_text_table_add (self, title);
}

void
ps_text_table_add (PsTextTable *self, const char *text)
{
  Column *column = &g_array_index (self->columns, Column, self->cells->len % self->columns->len);
  char *cell = ps_text_sanitize (text != NULL ? text : "", -1);

  column->width = MAX (column->width, ps_text_width (cell));
  g_ptr_array_add (self->cells, cell);
}

void
ps_text_table_take (PsTextTable *self, char *text)
{
  ps_text_table_add (self, text);
  g_free (text);
}

void
ps_text_table_print (const PsTextTable *self, FILE *out, guint indent)
{
  guint n_columns = self->columns->len;
  guint owed = indent; /* spaces are written only when text follows them */

  for (guint i = self->has_heading ? 0 : n_columns; i < self->cells->len; i++)
    {
      const Column *column = &g_array_index (self->columns, Column, i % n_columns);
      const char *cell = self->cells->pdata[i];
      guint padding = column->width - ps_text_width (cell);

      if (*cell == '\0')
        owed += padding + GAP;
      else
        {
          fprintf (out, "%*s%s", (int) (owed + (column->right_aligned ? padding : 0)), "", cell);
          owed = (column->right_aligned ? 0 : padding) + GAP;
        }

      if ((i + 1) % n_columns == 0 || i + 1 == self->cells->len)
        {
          putc ('\n', out);
          owed = indent;
        }
    }
}
