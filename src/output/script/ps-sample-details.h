#pragma once

#include "ps-payload.h"

G_BEGIN_DECLS

typedef enum
{
  PS_PART_STACK,
  PS_PART_PAYLOAD,
  PS_PART_BRANCHES,
  PS_PART_REGISTERS, /* and the stack copy */
  PS_PART_RECORD,
  PS_N_PARTS,
} PsPartKind;

typedef enum
{
  PS_LINE_HEADING,
  PS_LINE_REMARK, /* a sentence */
  PS_LINE_TEXT,   /* text from the payload, which may need several lines */
  PS_LINE_VALUE,
  PS_LINE_PLACE, /* a frame or a branch */
} PsLineKind;

/* Texts are plain, safe to show, and NULL when there is nothing to say:
 *
 *   name  tag            value
 *   below          below_value */
typedef struct
{
  PsLineKind kind;
  char *name, *tag, *value, *below, *below_value, *tooltip;
  guint depth;
  gboolean alarming, inlined, inferred;
  guint32 function;     /* or PS_NONE */
  guint32 offset, size; /* in the part's bytes; the size is zero when it stands for none */
} PsLine;

typedef struct
{
  GArray *lines; /* PsLine; empty when the sample has nothing of the kind */
  GBytes *bytes; /* may be NULL */
} PsPart;

/* All that one sample holds, in words. It refers to nothing else. */
typedef struct
{
  char *title, *subtitle;
  gboolean big_endian;
  gboolean takes_type; /* it has a payload with no format of its own */
  PsPart parts[PS_N_PARTS];
} PsSampleDetails;

/* Reads the file. When that fails the details say so, and have what the profile knows. */
PsSampleDetails *ps_sample_details_new (const PsProfile *profile,
                                        PsPayloadDecoder *decoder,
                                        guint32 row,
                                        gboolean inlines,
                                        GCancellable *cancellable);

/* Only the titles and the stack, which a row of wall-clock time or of a critical path has too. */
PsSampleDetails *ps_sample_details_outline (const PsProfile *profile,
                                            const PsSamples *samples,
                                            guint32 row,
                                            gboolean inlines);
void ps_sample_details_free (PsSampleDetails *self);

/* The event of a sample; or of such a row, what the thread did. */
const char *ps_sample_get_title (const PsProfile *profile, const PsSamples *samples, guint32 row);

/* Seconds from @origin, which a wait can start before. */
char *ps_sample_format_time (guint64 time, guint64 origin);

/* The smallest line that holds all of the range, or PS_NONE. */
guint ps_part_find_bytes (const PsPart *self, gsize offset, gsize size);

/* @n lines, from @first on. */
char *ps_part_to_text (const PsPart *self, guint first, guint n);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSampleDetails, ps_sample_details_free)

G_END_DECLS
