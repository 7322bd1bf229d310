#pragma once

#include "ps-payload.h"

G_BEGIN_DECLS

/* The one-line payloads of the rows that a table shows, read in a worker. Main thread only,
 * unless noted. */
typedef struct _PsPayloadCache PsPayloadCache;
typedef void (*PsPayloadsReadyFunc) (gpointer data);

/* @ready is called with @data when more of them are there. */
PsPayloadCache *
ps_payload_cache_new (PsPayloadDecoder *decoder, PsPayloadsReadyFunc ready, gpointer data);

/* Reads no more for the screen, and drops a reference. */
void ps_payload_cache_close (PsPayloadCache *self);

/* Any thread. */
PsPayloadCache *ps_payload_cache_ref (PsPayloadCache *self);
void ps_payload_cache_unref (PsPayloadCache *self);

/* The start of the text, or NULL while @row is still being read. */
char *ps_payload_cache_dup (PsPayloadCache *self, guint32 row);

/* The whole text, from the file. Any thread but the main one. */
char *ps_payload_cache_read (PsPayloadCache *self, guint32 row);

G_END_DECLS
