#include "ps-code-map.h"

#include <string.h>

#include "ps-addresses.h"
#include "ps-jit-name.h"
#include "ps-sort.h"

/* The starts and ends of all pieces cut the addresses into spans, which are the leaves of a binary
 * tree: span i is node n_bounds + i, and the parent of node n is n / 2. Each piece is listed in the
 * few nodes whose spans make up its range. So the pieces over an address are those listed from its
 * leaf up to the root, and a search does not slow down however often the address was reused. */

PsCodeMap *
ps_code_map_new (void)
{
  PsCodeMap *self = g_new0 (PsCodeMap, 1);

  self->pieces = g_array_new (FALSE, FALSE, sizeof (PsCodePiece));
  self->lines = g_array_new (FALSE, FALSE, sizeof (PsCodeLine));
  self->strings = g_string_chunk_new (1 << 16);
  self->eh_frames =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  self->name_counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
ps_code_map_free (PsCodeMap *self)
{
  g_array_unref (self->pieces);
  g_array_unref (self->lines);
  g_string_chunk_free (self->strings);
  g_hash_table_unref (self->eh_frames);
  g_hash_table_unref (self->name_counts);
  g_free (self->bounds);
  g_free (self->list_starts);
  g_free (self->lists);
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
      g_autofree char *plain = ps_jit_name_drop_tier (name);

      if (plain == NULL)
        plain = ps_jit_name_number (name, self->name_counts);

      details.start = start;
      details.size = size;
      details.order = self->pieces->len;
      details.name = g_string_chunk_insert (self->strings, plain != NULL ? plain : name);
      g_array_append_val (self->pieces, details);
    }
  return TRUE;
}

GBytes *
ps_code_map_intern_eh_frame (PsCodeMap *self, const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);

  if (!g_hash_table_contains (self->eh_frames, bytes))
    g_hash_table_add (self->eh_frames, g_bytes_ref (bytes));
  return g_hash_table_lookup (self->eh_frames, bytes);
}

static const PsCodePiece *
get_piece (const PsCodeMap *self, guint32 index)
{
  return &g_array_index (self->pieces, PsCodePiece, index);
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsCodePiece *) a)->time, ((const PsCodePiece *) b)->time);
}

/* Returns the numbers of the bounds at the start and the end of each piece. */
static guint32 *
find_bounds (PsCodeMap *self)
{
  guint32 n = 2 * self->pieces->len;
  g_autofree PsKeyed *edges = g_new (PsKeyed, n);
  guint32 *numbers = g_new0 (guint32, n);

  for (guint32 i = 0; i < n; i++)
    edges[i] =
        (PsKeyed){ get_piece (self, i / 2)->start + (i % 2 ? get_piece (self, i / 2)->size : 0),
                   i };
  ps_sort_keyed (edges, n);

  self->bounds = g_new (guint64, n);
  for (guint32 i = 0; i < n; i++)
    {
      if (i == 0 || edges[i].key != edges[i - 1].key)
        self->bounds[self->n_bounds++] = edges[i].key;
      numbers[edges[i].id] = self->n_bounds - 1;
    }
  return numbers;
}

static void
enter (PsCodeMap *self, gsize node, guint32 piece)
{
  if (self->lists == NULL)
    self->list_starts[node]++;
  else
    self->lists[--self->list_starts[node]] = piece;
}

/* Counts while there are no lists yet, and then fills each from its end. */
static void
enter_pieces (PsCodeMap *self, const guint32 *numbers)
{
  for (gsize i = self->pieces->len; i-- > 0;)
    for (gsize low = self->n_bounds + numbers[2 * i], high = self->n_bounds + numbers[2 * i + 1];
         low < high; low /= 2, high /= 2)
      {
        if (low % 2 != 0)
          enter (self, low++, i);
        if (high % 2 != 0)
          enter (self, --high, i);
      }
}

void
ps_code_map_seal (PsCodeMap *self)
{
  g_autofree guint32 *numbers = NULL;

  ps_sort (self->pieces->data, self->pieces->len, sizeof (PsCodePiece), compare_times, NULL);
  numbers = find_bounds (self);

  self->list_starts = g_new0 (gsize, 2 * self->n_bounds + 1);
  enter_pieces (self, numbers);
  for (gsize node = 1; node <= 2 * self->n_bounds; node++)
    self->list_starts[node] += self->list_starts[node - 1];
  self->lists = g_new (guint32, self->list_starts[2 * self->n_bounds] + 1);
  enter_pieces (self, numbers);
}

gsize
ps_code_map_find_span (const PsCodeMap *self, guint64 address)
{
  gsize n_reached = ps_addresses_from (&(PsAddresses){ self->bounds, self->n_bounds }, address + 1);

  return n_reached > 0 ? self->n_bounds + n_reached - 1 : 0;
}

const PsCodePiece *
ps_code_map_find (const PsCodeMap *self, guint64 address, guint64 time)
{
  const PsCodePiece *before = NULL, *after = NULL;

  for (gsize node = ps_code_map_find_span (self, address); node > 0; node /= 2)
    {
      gsize first = self->list_starts[node], end = self->list_starts[node + 1];
      gsize low = first, high = end;

      while (low < high)
        {
          gsize middle = low + (high - low) / 2;

          if (get_piece (self, self->lists[middle])->time <= time)
            low = middle + 1;
          else
            high = middle;
        }

      if (low > first && (before == NULL || get_piece (self, self->lists[low - 1]) > before))
        before = get_piece (self, self->lists[low - 1]);
      if (low < end && (after == NULL || get_piece (self, self->lists[low]) < after))
        after = get_piece (self, self->lists[low]);
    }
  return before != NULL ? before : after;
}

GPtrArray *
ps_code_map_list (const PsCodeMap *self, guint64 address, guint limit)
{
  GPtrArray *pieces = g_ptr_array_new ();

  for (gsize node = ps_code_map_find_span (self, address); node > 0; node /= 2)
    for (gsize i = self->list_starts[node]; i < self->list_starts[node + 1] && pieces->len < limit;
         i++)
      g_ptr_array_add (pieces, (gpointer) get_piece (self, self->lists[i]));
  return pieces;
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
