#pragma once

#include "ps-sample-details.h"
#include "ps-selection.h"

G_BEGIN_DECLS

#define PS_TYPE_SAMPLE (ps_sample_get_type ())
#define PS_TYPE_SAMPLE_LINE (ps_sample_line_get_type ())
#define PS_TYPE_SAMPLE_PART (ps_sample_part_get_type ())

/* A row of a selection's `samples`. Properties, which are empty until it has been read: title,
 * subtitle, takes-type. */
G_DECLARE_FINAL_TYPE (PsSample, ps_sample, PS, SAMPLE, GObject)

PsSample *ps_sample_new (guint32 row);
guint32 ps_sample_get_row (PsSample *self);

/* Reads the file, so call it in a worker, before the sample is shared. */
void ps_sample_read (PsSample *self,
                     PsSelection *selection,
                     PsPayloadDecoder *decoder,
                     GCancellable *cancellable);
gboolean ps_sample_has_part (PsSample *self, PsPartKind kind);

/* A frame, inlined and inferred ones included, a payload field, a branch or a register: the line
 * that a PsSamplePart now has at this position. Its properties are the texts of a PsLine: name,
 * tag, value, below, below-value and tooltip. It emits "changed" after it has become another line.
 */
G_DECLARE_FINAL_TYPE (PsSampleLine, ps_sample_line, PS, SAMPLE_LINE, GObject)

const PsLine *ps_sample_line_get (PsSampleLine *self);

/* A GListModel of the PsSampleLines of one part of a sample, which are made on demand. Another
 * sample changes the lines that are there, and adds or removes lines only at the end, so that a
 * view keeps its widgets, its selection and its place. */
G_DECLARE_FINAL_TYPE (PsSamplePart, ps_sample_part, PS, SAMPLE_PART, GObject)

PsSamplePart *ps_sample_part_new (PsPartKind kind);

/* @sample has been read, or is NULL. */
void ps_sample_part_set_sample (PsSamplePart *self, PsSample *sample);

/* NULL with no sample. */
const PsPart *ps_sample_part_get (PsSamplePart *self);
gboolean ps_sample_part_is_big_endian (PsSamplePart *self);

G_END_DECLS
