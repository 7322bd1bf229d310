#pragma once

#include "ps-data-costs.h"

G_BEGIN_DECLS

/* One group of a PsDataCosts, looked into. Offsets are in the line, or else in the variable. */

typedef enum
{
  PS_SLOT_FIELD, /* or touched bytes with no name of their own */
  PS_SLOT_PADDING,
  PS_SLOT_REPEATS, /* the elements of an array after the first, whose fields stand for them all */
  PS_SLOT_OTHER,   /* untouched bytes that are not listed one by one, or not known */
} PsSlotKind;

/* Some bytes of the layout. */
typedef struct
{
  PsSlotKind kind;
  const char *name; /* of a FIELD, and of the array that REPEATS */
  const char *type; /* may be NULL */
  guint32 variable; /* or PS_NONE */
  guint64 start, end;
  PsDataTally tally;
  guint32 n_threads;
  gint32 tid; /* of one of those */
} PsSlot;

/* What one line of code did to one slot in one thread. */
typedef struct
{
  guint32 slot; /* PS_NONE where there is no layout */
  guint32 thread, site;
  const PsFrame *frame;
  guint32 row;        /* of its first sample */
  gboolean is_beside; /* the group is one field, and this is another of the same variable */
  PsDataTally tally;
} PsTouch;

/* It is immutable, so any thread may read it. */
typedef struct
{
  PsDataCosts *costs;
  const PsDataGroup *group;
  guint origin;    /* where in its cache line offset zero lies */
  GArray *slots;   /* PsSlot, end to end; none for a mapping */
  GArray *touches; /* PsTouch, the heaviest first */
  guint64 hottest; /* the value of the heaviest slot */

  /*< private >*/
  GStringChunk *strings;
} PsDataDetail;

PsDataDetail *ps_data_detail_new (PsDataCosts *costs, guint group);
PsDataDetail *ps_data_detail_ref (PsDataDetail *self);
void ps_data_detail_unref (PsDataDetail *self);

static inline const PsSlot *
ps_data_detail_get_slot (const PsDataDetail *self, guint index)
{
  return &g_array_index (self->slots, PsSlot, index);
}

static inline const PsTouch *
ps_data_detail_get_touch (const PsDataDetail *self, guint index)
{
  return &g_array_index (self->touches, PsTouch, index);
}

static inline guint64
ps_data_detail_get_size (const PsDataDetail *self)
{
  return self->slots->len > 0 ? ps_data_detail_get_slot (self, self->slots->len - 1)->end : 0;
}

/* From 0 to 1. */
double ps_data_detail_get_heat (const PsDataDetail *self, const PsSlot *slot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsDataDetail, ps_data_detail_unref)

G_END_DECLS
