#pragma once

#include "ps-payload.h"

G_BEGIN_DECLS

/* The one-line payloads of the rows that a table shows, read in a worker. Main thread only. */
typedef struct _PsPayloadCache PsPayloadCache;
typedef void (*PsPayloadsReadyFunc) (gpointer data);

/* @ready is called with @data when more of them are there. */
PsPayloadCache *
ps_payload_cache_new (PsPayloadDecoder *decoder, PsPayloadsReadyFunc ready, gpointer data);
void ps_payload_cache_free (PsPayloadCache *self);

/* NULL while @row is still being read, unless @wait is set. */
char *ps_payload_cache_dup (PsPayloadCache *self, guint32 row, gboolean wait);

G_END_DECLS
