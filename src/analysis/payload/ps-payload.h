#pragma once

#include "ps-fields.h"
#include "ps-records.h"

G_BEGIN_DECLS

/* A sample's record, read again, and what its payload says. Start with zeroed memory. */
typedef struct
{
  GBytes *bytes; /* NULL when it was not read; all that follows is zero then */
  PsRecord record;
  PsRawSample sample;

  const PsTypeLayout *layout; /* NULL when the payload is only bytes; else the decoder's */
  gboolean is_tracepoint;     /* `layout` is its format, and not the user's type */
  gboolean takes_type;        /* the user's type would apply to it */
  GArray *fields;             /* PsField */
  guint n_common;             /* the first fields, which every tracepoint has */
  PsFieldsEnd end;
  char *line;   /* with PS_READ_LINE and a layout: the tracepoint's own line, or else the fields */
  char *string; /* of a bpf-output payload that is one */
} PsSampleRecord;

void ps_sample_record_clear (PsSampleRecord *self);

/* One line for the payload, safe to show; empty when there is none. Needs PS_READ_LINE. */
void ps_sample_record_append_summary (const PsSampleRecord *self, GString *out);

/* A translated sentence about fields that are missing, or NULL. */
char *ps_sample_record_describe_end (const PsSampleRecord *self);

gboolean ps_attr_is_bpf_output (const PsAttr *attr);

/* Printable ASCII, then at least one NUL, then nothing but NULs. */
gboolean ps_payload_is_string (const guint8 *data, gsize size);

gboolean ps_profile_has_payloads (const PsProfile *profile);

/* Fails when @type was compiled for another byte order, where its bit-fields lie elsewhere. */
gboolean
ps_profile_accepts_type (const PsProfile *profile, const PsTypeLayout *type, GError **error);

/* Reads and decodes the samples of one profile. Any thread may use it, but it reads the file, so
 * keep it off the main loop. */
typedef struct _PsPayloadDecoder PsPayloadDecoder;

/* @type may be NULL. It applies to the payloads that have no format in the recording. */
PsPayloadDecoder *ps_payload_decoder_new (PsProfile *profile, PsTypeLayout *type);
PsPayloadDecoder *ps_payload_decoder_ref (PsPayloadDecoder *self);
void ps_payload_decoder_unref (PsPayloadDecoder *self);

typedef enum
{
  PS_READ_LINE = 1 << 0,
  PS_READ_ALL = 1 << 1, /* even the records of events that have no payload */
} PsReadFlags;

/* Replaces the @n @records by those of @rows of the profile's `samples`. */
gboolean ps_payload_decoder_read (PsPayloadDecoder *self,
                                  const guint32 *rows,
                                  guint n,
                                  PsReadFlags flags,
                                  PsSampleRecord *records,
                                  GCancellable *cancellable,
                                  GError **error);

/* Calls @func with the record of each of @rows in turn, until it returns FALSE. */
typedef gboolean (*PsSampleRecordFunc) (guint32 row, const PsSampleRecord *record, gpointer data);

gboolean ps_payload_decoder_foreach (PsPayloadDecoder *self,
                                     const guint32 *rows,
                                     guint n,
                                     PsReadFlags flags,
                                     PsSampleRecordFunc func,
                                     gpointer data,
                                     GCancellable *cancellable,
                                     GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsSampleRecord, ps_sample_record_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsPayloadDecoder, ps_payload_decoder_unref)

G_END_DECLS
