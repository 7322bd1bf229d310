#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* A stack table with costs, read from the root down. */
typedef struct
{
  const PsStackTable *table;
  const PsCost *self, *total;

  /* After ps_outline_link(). Only stacks with samples at or below them are linked, and the root
   * marks the end of a list. */
  guint32 *first_child, *next_sibling;

  /*< private >*/
  PsCost *own_total;
} PsOutline;

/* For each stack, the sum of @costs at and below it. Free with g_free(). */
PsCost *ps_sum_totals (const PsStackTable *table, const PsCost *costs);

/* The self costs of @selection with each wait moved from its state to the function that waited, or
 * NULL for an event, which has no waits. Free with g_free(). */
PsCost *ps_charge_waits (const PsSelection *selection);

/* Everything is borrowed. @totals is NULL, or what ps_sum_totals() gives. */
void ps_outline_init (PsOutline *self,
                      const PsStackTable *table,
                      const PsCost *costs,
                      const PsCost *totals);
void ps_outline_link (PsOutline *self);
void ps_outline_clear (PsOutline *self);

/* Adds each stack's cost to its key's entries: to @totals once for each distinct key on the stack,
 * and to @selves for the key of its leaf. @keys has a key below @n_keys, or PS_NONE, for each
 * stack. */
void ps_outline_sum (
    const PsOutline *self, const guint32 *keys, guint32 n_keys, PsCost *selves, PsCost *totals);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsOutline, ps_outline_clear)

G_END_DECLS
