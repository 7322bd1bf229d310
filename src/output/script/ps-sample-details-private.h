#pragma once

#include "ps-sample-details.h"

G_BEGIN_DECLS

/* Copies @name and takes @value. The result is valid until the next line is added. */
PsLine *ps_part_add (PsPart *self, PsLineKind kind, const char *name, char *value);

char *ps_format_word (guint64 word);

/* What a chain entry stands for when it is no address, or NULL. */
const char *ps_chain_marker_describe (guint64 entry);

/* Adds a line for every field of the record, in its order. */
void ps_part_describe_record (PsPart *self, const PsProfile *profile, const PsSampleRecord *record);

G_END_DECLS
