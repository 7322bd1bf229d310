#pragma once

#include "ps-json.h"
#include "ps-progress.h"
#include "ps-table.h"

G_BEGIN_DECLS

/* Each of these writes a row as soon as it is made. */

/* Aligned columns under their titles. It goes through the rows twice, first for the widths. */
void ps_table_write_text (const PsTable *self, FILE *out, guint indent);

typedef struct
{
  guint indent;
  gboolean no_titles;
  void (*after_row) (gpointer data, guint row, FILE *out); /* gets the table's data; may be NULL */
} PsTextOptions;

void ps_table_write_text_full (const PsTable *self, FILE *out, const PsTextOptions *options);

/* The members of the object that is open, and an array of such objects. */
void ps_table_write_json_row (const PsTable *self, guint row, PsJson *json);
void ps_table_write_json (const PsTable *self, const char *key, PsJson *json);

typedef enum
{
  PS_CSV_KEYS,   /* headed by the keys, with the numbers of JSON */
  PS_CSV_TITLES, /* for spreadsheets: titles with units, "61.2%", seconds, and a tree's depth */
} PsCsvStyle;

/* Quoted as in RFC 4180, with a line feed after each row. Numbers ignore the locale. Text that a
 * spreadsheet would take for a formula gets an apostrophe in front. */
void ps_table_write_csv_heading (const PsTable *self, PsCsvStyle style, FILE *out);
void ps_table_write_csv_row (const PsTable *self, guint row, PsCsvStyle style, FILE *out);

/* It stops when @out fails, and fails only when cancelled. @progress may be NULL. */
gboolean ps_table_write_csv (
    const PsTable *self, PsCsvStyle style, FILE *out, const PsProgress *progress, GError **error);

/* For the clipboard: @n_rows from @first, with tabs between the cells. */
char *ps_table_to_text (const PsTable *self, gboolean titles, guint first, guint n_rows);

G_END_DECLS
