#include "ps-code-map.h"

#include <string.h>

#include "ps-sort.h"

PsCodeMap *
ps_code_map_new (void)
{
  PsCodeMap *self = g_new0 (PsCodeMap, 1);

  self->pieces = g_array_new (FALSE, FALSE, sizeof (PsCodePiece));
  self->lines = g_array_new (FALSE, FALSE, sizeof (PsCodeLine));
  self->strings = g_string_chunk_new (1 << 16);
  return self;
}

void
ps_code_map_free (PsCodeMap *self)
{
  g_array_unref (self->pieces);
  g_array_unref (self->lines);
  g_string_chunk_free (self->strings);
  g_free (self->reach);
  g_free (self);
}

gboolean
ps_code_map_add (
    PsCodeMap *self, guint64 start, guint64 size, const char *name, PsCodePiece details)
{
  if (size > G_MAXUINT32 || start > G_MAXUINT64 - size)
    return FALSE;

  if (size > 0)
    {
      details.start = start;
      details.size = size;
      details.order = self->pieces->len;
      details.name = g_string_chunk_insert (self->strings, name);
      g_array_append_val (self->pieces, details);
    }
  return TRUE;
}

static int
compare_starts (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsCodePiece *) a)->start, ((const PsCodePiece *) b)->start);
}

void
ps_code_map_seal (PsCodeMap *self)
{
  PsCodePiece *pieces = (PsCodePiece *) self->pieces->data;
  guint n = self->pieces->len;

  ps_sort (pieces, n, sizeof *pieces, compare_starts, NULL);

  self->n_leaves = (gsize) 1 << g_bit_storage (n);
  self->reach = g_new0 (guint64, 2 * self->n_leaves);
  for (guint i = 0; i < n; i++)
    self->reach[self->n_leaves + i] = pieces[i].start + pieces[i].size;
  for (gsize node = self->n_leaves - 1; node > 0; node--)
    self->reach[node] = MAX (self->reach[2 * node], self->reach[2 * node + 1]);
}

/* The first piece from @index on that ends after @address, or n_leaves. The last leaf is never a
 * piece, so @index is always a leaf. */
static gsize
find_next_reaching (const PsCodeMap *self, gsize index, guint64 address)
{
  gsize node = self->n_leaves + index;

  if (index == 0)
    node = 1;
  while (self->reach[node] <= address)
    {
      /* Up while this is a right child, and then across. */
      node >>= __builtin_ctzll (~(guint64) node);
      if (node == 0)
        return self->n_leaves;
      node++;
    }

  while (node < self->n_leaves)
    node = 2 * node + (self->reach[2 * node] <= address);
  return node - self->n_leaves;
}

static gboolean
is_better (const PsCodePiece *piece, const PsCodePiece *best, guint64 time)
{
  if ((piece->time <= time) != (best->time <= time))
    return piece->time <= time;
  if (piece->time == best->time)
    return piece->order > best->order;
  return (piece->time > best->time) == (piece->time <= time);
}

const PsCodePiece *
ps_code_map_find (const PsCodeMap *self, guint64 address, guint64 time, gboolean *contested)
{
  const PsCodePiece *pieces = (const PsCodePiece *) self->pieces->data;
  const PsCodePiece *best = NULL;

  for (gsize i = find_next_reaching (self, 0, address);
       i < self->pieces->len && pieces[i].start <= address;
       i = find_next_reaching (self, i + 1, address))
    {
      if (best != NULL && contested != NULL && !*contested)
        *contested = strcmp (best->name, pieces[i].name) != 0;
      if (best == NULL || is_better (&pieces[i], best, time))
        best = &pieces[i];
    }
  return best;
}

const PsCodeLine *
ps_code_map_find_line (const PsCodeMap *self, const PsCodePiece *piece, guint32 offset)
{
  const PsCodeLine *lines;
  guint32 low = 0, high = piece->n_lines;

  if (piece->n_lines == 0)
    return NULL;

  /* The prologue, which comes before the first line, counts with it. */
  lines = &g_array_index (self->lines, PsCodeLine, piece->first_line);
  while (high - low > 1)
    {
      guint32 middle = low + (high - low) / 2;

      if (lines[middle].offset <= offset)
        low = middle;
      else
        high = middle;
    }
  return &lines[low];
}
