#pragma once

#include "ps-attr-table.h"

G_BEGIN_DECLS

/* Where the decoder found the fields of one sample, in the order of their bytes. Each ends where
 * the next starts, and one more entry marks the end of the last. */
typedef struct
{
  guint n_fields;
  struct
  {
    guint64 bit;    /* of sample_type */
    guint32 offset; /* in the record */
  } fields[32];
} PsSampleLayout;

/* It has no fields when @record is of no known event. */
PsSampleLayout ps_attr_table_get_sample_layout (const PsAttrTable *self, const PsRecord *record);

G_END_DECLS
