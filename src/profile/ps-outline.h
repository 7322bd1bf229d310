#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* A stack table with costs, read from the root down. Only stacks with samples at or below them are
 * linked, and the root marks the end of a list. */
typedef struct
{
  const PsStackTable *table;
  const PsCost *self;
  PsCost *total;
  guint32 *first_child, *next_sibling;
} PsOutline;

/* @table and @costs are borrowed. */
void ps_outline_init (PsOutline *self, const PsStackTable *table, const PsCost *costs);
void ps_outline_clear (PsOutline *self);

/* Adds each stack's cost to its key's entries: to @totals once for each distinct key on the stack,
 * and to @selves for the key of its leaf. @keys has a key below @n_keys, or PS_NONE, for each
 * stack. */
void ps_outline_sum (
    const PsOutline *self, const guint32 *keys, guint32 n_keys, PsCost *selves, PsCost *totals);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsOutline, ps_outline_clear)

G_END_DECLS
