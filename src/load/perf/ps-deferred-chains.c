#include "ps-deferred-chains.h"

/* A cookie is a CPU's number and a count that wraps, so the thread is a part of the key. */
static guint64
make_key (gint32 tid, guint64 cookie)
{
  return ps_hash64 (cookie) + (guint32) tid;
}

void
ps_deferred_chains_add (PsDeferredChains *self, const PsSideBand *record)
{
  PsWords chain = record->chain;

  if (self->chains == NULL)
    {
      self->chains = g_array_new (FALSE, FALSE, sizeof (PsWords));
      self->words = g_string_chunk_new (1 << 16);
    }

  /* Each event that asked gets the same chain. */
  if (ps_id_map_intern (&self->by_cookie, make_key (record->tid, record->cookie),
                        self->chains->len) < self->chains->len)
    return;

  if (chain.n > 0)
    chain.data = (const guint8 *) g_string_chunk_insert_len (self->words, (const char *) chain.data,
                                                             (gssize) (chain.n * sizeof (guint64)));
  g_array_append_val (self->chains, chain);
}

gboolean
ps_deferred_chains_find (const PsDeferredChains *self, gint32 tid, guint64 cookie, PsWords *chain)
{
  guint32 id = ps_id_map_get (&self->by_cookie, make_key (tid, cookie));

  if (id != PS_NONE)
    *chain = g_array_index (self->chains, PsWords, id);
  return id != PS_NONE;
}

void
ps_deferred_chains_clear (PsDeferredChains *self)
{
  ps_id_map_clear (&self->by_cookie);
  g_clear_pointer (&self->chains, g_array_unref);
  g_clear_pointer (&self->words, g_string_chunk_free);
}
