#pragma once

#include "ps-record.h"
#include "ps-schedule.h"

G_BEGIN_DECLS

#define PS_MAX_NOTE_LAYOUTS 9

typedef struct
{
  guint offset, size;
} PsNoteField;

typedef struct
{
  guint64 id; /* the tracepoint's config */
  PsNoteKind kind;
  PsNoteField flags, self, other, detail, value;
} PsNoteLayout;

/* Reads the payloads of the tracepoints that tell of switches, wake-ups and locks. */
typedef struct
{
  PsNoteLayout layouts[PS_MAX_NOTE_LAYOUTS];
  guint n_layouts;
  gboolean swap;
} PsNoteReader;

/* A note whose row and lock have no numbers yet. */
typedef struct
{
  guint64 time, position;
  guint64 address; /* of the lock; zero for none */
  PsNote note;
} PsRawNote;

void ps_note_reader_init (PsNoteReader *self, const PsFileInfo *info);

static inline const PsNoteLayout *
ps_note_reader_find (const PsNoteReader *self, const PsAttr *attr)
{
  for (guint i = 0; attr->type == PERF_TYPE_TRACEPOINT && i < self->n_layouts; i++)
    if (self->layouts[i].id == attr->config)
      return &self->layouts[i];
  return NULL;
}

/* Appends to @notes the PsRawNote of @sample, if it has one. */
void ps_note_reader_read (const PsNoteReader *self,
                          const PsRawSample *sample,
                          guint64 position,
                          GArray *notes);

G_END_DECLS
