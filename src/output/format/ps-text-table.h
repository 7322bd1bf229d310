#pragma once

#include <glib.h>
#include <stdio.h>

G_BEGIN_DECLS

/* A few lines of ready-made text in aligned columns; for rows of values there is PsTable. Cells are
 * sanitized, so they may hold any bytes. */
typedef struct _PsTextTable PsTextTable;

PsTextTable *ps_text_table_new (void);
void ps_text_table_free (PsTextTable *self);

/* When every @title is NULL there is no heading. */
void ps_text_table_add_column (PsTextTable *self, const char *title, gboolean right_aligned);

/* Cells fill the rows from left to right. */
void ps_text_table_add (PsTextTable *self, const char *text);
void ps_text_table_take (PsTextTable *self, char *text);

void ps_text_table_print (const PsTextTable *self, FILE *out, guint indent);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTextTable, ps_text_table_free)

G_END_DECLS
