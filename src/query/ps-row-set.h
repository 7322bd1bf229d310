#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* The rows that a selection keeps, at a bit and a half each, where a list would take 32. It is
 * immutable. */
typedef struct
{
  guint32 n;

  /*< private >*/
  guint32 first_row, n_words;
  guint64 *words;
  guint32 *n_before; /* each word, and the end */
} PsRowSet;

void ps_row_set_init (PsRowSet *self, const PsSelection *selection);
void ps_row_set_clear (PsRowSet *self);

/* The row that has @index kept ones before it. */
guint32 ps_row_set_get (const PsRowSet *self, guint32 index);

/* How many kept rows come before @row. */
guint32 ps_row_set_count_before (const PsRowSet *self, guint32 row);

/* The first kept row from @row on. There must be one. */
static inline guint32
ps_row_set_find_next (const PsRowSet *self, guint32 row)
{
  guint32 at = row - MIN (row, self->first_row);

  while (self->words[at / 64] >> at % 64 == 0)
    at = (at / 64 + 1) * 64;
  return self->first_row + at + __builtin_ctzll (self->words[at / 64] >> at % 64);
}

/* Writes the `n` rows, rising. */
void ps_row_set_list (const PsRowSet *self, guint32 *rows);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsRowSet, ps_row_set_clear)

G_END_DECLS
