#include "ps-deferred-chains.h"

/* A cookie is a CPU's number and a count that wraps, so the thread is a part of the key. */
static guint64
make_key (gint32 tid, guint64 cookie)
{
  return ps_hash64 (cookie) + (guint32) tid;
}

/* Returns the index of a chain that equals @chain. Most repeat an earlier one. */
static guint32
intern_chain (PsDeferredChains *self, PsWords chain)
{
  gsize size = chain.n * sizeof (guint64);
  guint64 hash = chain.n;
  guint32 id;

  for (guint32 i = 0; i < chain.n; i++)
    hash = ps_hash64 (hash ^ ps_words_get (&chain, i));

  id = ps_id_map_intern (&self->by_hash, hash, self->chains->len);
  if (id < self->chains->len && g_array_index (self->chains, PsWords, id).n == chain.n &&
      (size == 0 || memcmp (g_array_index (self->chains, PsWords, id).data, chain.data, size) == 0))
    return id;

  chain.data = size > 0 ? (const guint8 *) g_string_chunk_insert_len (
                              self->words, (const char *) chain.data, (gssize) size)
                        : NULL;
  g_array_append_val (self->chains, chain);
  return self->chains->len - 1;
}

void
ps_deferred_chains_add (PsDeferredChains *self, const PsSideBand *record)
{
  if (self->chains == NULL)
    {
      self->chains = g_array_new (FALSE, FALSE, sizeof (PsWords));
      self->words = g_string_chunk_new (1 << 16);
    }

  ps_id_map_set (&self->by_cookie, make_key (record->tid, record->cookie),
                 intern_chain (self, record->chain));
}

gboolean
ps_deferred_chains_find (const PsDeferredChains *self, gint32 tid, guint64 cookie, PsWords *chain)
{
  guint32 id = ps_id_map_get (&self->by_cookie, make_key (tid, cookie));

  /* Without sample_id_all, the record does not name its thread. */
  if (id == PS_NONE)
    id = ps_id_map_get (&self->by_cookie, make_key (-1, cookie));
  if (id != PS_NONE)
    *chain = g_array_index (self->chains, PsWords, id);
  return id != PS_NONE;
}

void
ps_deferred_chains_clear (PsDeferredChains *self)
{
  ps_id_map_clear (&self->by_cookie);
  ps_id_map_clear (&self->by_hash);
  g_clear_pointer (&self->chains, g_array_unref);
  g_clear_pointer (&self->words, g_string_chunk_free);
}
