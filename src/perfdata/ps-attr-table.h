#pragma once

#include "ps-id-map.h"
#include "ps-record.h"

G_BEGIN_DECLS

#define PS_MAX_ATTRS 65535
#define PS_MAX_IDS (1u << 24)

/* A recording's events, and the ids by which records name them: all that decoding a sample takes.
 */
typedef struct
{
  GPtrArray *attrs; /* PsAttr */
  PsIdMap attr_of_id;
} PsAttrTable;

void ps_attr_table_init (PsAttrTable *self);
void ps_attr_table_clear (PsAttrTable *self);
const PsAttr *ps_attr_table_find (const PsAttrTable *self, guint64 id);

/* FALSE for a sample that is malformed or of no known event. */
gboolean
ps_attr_table_decode_sample (const PsAttrTable *self, const PsRecord *record, PsRawSample *sample);

G_END_DECLS
