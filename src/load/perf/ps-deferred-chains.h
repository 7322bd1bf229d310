#pragma once

#include "ps-id-map.h"
#include "ps-record.h"

G_BEGIN_DECLS

/* With `--call-graph fp,defer` a sample has a cookie in place of its user frames. The kernel writes
 * those when the thread next leaves it, once for all the samples that were taken meanwhile. Zeroed
 * memory is an empty table. Any thread may look in it once all are added. */
typedef struct
{
  /*< private >*/
  PsIdMap by_cookie, by_hash;
  GArray *chains;
  GStringChunk *words;
} PsDeferredChains;

/* Copies the chain of a PS_SIDE_BAND_CALLCHAIN. */
void ps_deferred_chains_add (PsDeferredChains *self, const PsSideBand *record);

gboolean
ps_deferred_chains_find (const PsDeferredChains *self, gint32 tid, guint64 cookie, PsWords *chain);
void ps_deferred_chains_clear (PsDeferredChains *self);

G_END_DECLS
