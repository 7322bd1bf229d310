/* Passes over the rows of a selection. They take 64 rows at a time, and make a bit for each, one
 * column after the other, so that no branch depends on a row. */

#include "ps-parallel.h"
#include "ps-row-set.h"

#define WORD 64
#define ROWS_PER_BLOCK (1 << 17)
#define ROWS_PER_BATCH (1 << 13)

#define EACH_BIT(i, word)                                                                          \
  for (guint64 left_ = (word), i; left_ != 0 && (i = __builtin_ctzll (left_), TRUE);               \
       left_ &= left_ - 1)

static inline guint64
look_up_each (const guint8 *flags, const guint32 *ids, guint n)
{
  guint64 word = 0;

#pragma GCC unroll 8
  for (guint i = n; i-- > 0;)
    word = word * 2 + flags[ids[i]];
  return word;
}

/* Which of the 64 rows from @row on are kept, whatever their paths. */
static inline guint64
check_columns (const PsSelection *self, guint32 row)
{
  const PsSamples *samples = self->samples;
  guint n = MIN (WORD, self->end_row - row);
  guint64 kept = G_MAXUINT64 >> (WORD - n), dropped = 0;

  if (self->thread_kept != NULL)
    kept = look_up_each (self->thread_kept, samples->thread + row, n);
  for (guint i = 0; self->event_kept != NULL && i < n; i++)
    dropped |= (guint64) !self->event_kept[samples->event[row + i]] << i;
  for (guint i = 0; self->cpu_kept != NULL && i < n; i++)
    dropped |= (guint64) !self->cpu_kept[(guint16) samples->cpu[row + i]] << i;
  for (guint i = 0; self->row_kept != NULL && i < n; i++)
    dropped |= (guint64) !self->row_kept[row + i] << i;
  return kept & ~dropped;
}

static inline guint64
check_rows (const PsSelection *self, guint32 row)
{
  guint64 kept = check_columns (self, row);

  if (kept != 0 && self->path_kept != NULL)
    kept &=
        look_up_each (self->path_kept, self->samples->path + row, MIN (WORD, self->end_row - row));
  return kept;
}

static guint
count_blocks (const PsSelection *self, guint32 size)
{
  return (self->end_row - self->first_row + size - 1) / size;
}

static void
get_block (const PsSelection *self, guint index, guint32 size, guint32 *first, guint32 *end)
{
  *first = self->first_row + index * size;
  *end = *first + MIN (size, self->end_row - *first);
}

/* Where all periods are the same, rows are only counted: that reads a third of the bytes, and its
 * table is a quarter of the size. */
typedef struct
{
  const PsSelection *selection;
  GCancellable *cancellable;
  const guint32 *groups;
  gsize size;
  gboolean counts_only;
  gpointer tables[PS_MAX_WORKERS]; /* of guint32, or of PsCost */
} Tally;

G_ALWAYS_INLINE static inline void
tally_word (
    const Tally *self, gpointer table, guint32 first, gboolean counts_only, gboolean grouped)
{
  const PsSelection *selection = self->selection;
  const guint32 *paths = selection->samples->path + first,
                *threads = selection->samples->thread + first;
  const guint64 *periods = selection->periods + first;
  gsize n_paths = selection->profile->paths.n;

  EACH_BIT (i, check_columns (selection, first))
    {
      gsize at = paths[i] + (grouped ? self->groups[threads[i]] * n_paths : 0);

      if (counts_only)
        ((guint32 *) table)[at]++;
      else
        ps_cost_add ((PsCost *) table + at, (PsCost){ 1, periods[i] });
    }
}

static void
tally_block (guint index, guint worker, gpointer data)
{
  Tally *self = data;
  guint32 row, end;

  if (g_cancellable_is_cancelled (self->cancellable))
    return;
  if (self->tables[worker] == NULL)
    self->tables[worker] =
        ps_new_zeroed (self->size, self->counts_only ? sizeof (guint32) : sizeof (PsCost));

  for (get_block (self->selection, index, ROWS_PER_BLOCK, &row, &end); row < end; row += WORD)
    if (self->counts_only && self->groups == NULL)
      tally_word (self, self->tables[worker], row, TRUE, FALSE);
    else if (self->groups == NULL)
      tally_word (self, self->tables[worker], row, FALSE, FALSE);
    else
      tally_word (self, self->tables[worker], row, self->counts_only, TRUE);
}

PsCost *
ps_selection_tally (const PsSelection *self,
                    const guint32 *groups,
                    guint32 n_groups,
                    GCancellable *cancellable)
{
  Tally tally = { self, cancellable, groups, (gsize) n_groups * self->profile->paths.n,
                  self->least_period == self->most_period };
  PsCost *sums = ps_new_zeroed (tally.size, sizeof *sums);

  if (!tally.counts_only)
    tally.tables[0] = sums;
  ps_parallel_for (count_blocks (self, ROWS_PER_BLOCK), tally_block, &tally);

  for (guint worker = tally.counts_only ? 0 : 1; worker < PS_MAX_WORKERS; worker++)
    {
      g_autofree gpointer table = tally.tables[worker];
      const guint32 *counts = table;
      const PsCost *costs = table;

      for (gsize i = 0; table != NULL && i < tally.size; i++)
        ps_cost_add (&sums[i], tally.counts_only
                                   ? (PsCost){ counts[i], counts[i] * self->most_period }
                                   : costs[i]);
    }
  return sums;
}

typedef struct
{
  const PsSelection *selection;
  PsRowsFunc func;
  gpointer data;
} Visit;

static void
visit_batch (guint index, guint worker, gpointer data)
{
  const Visit *visit = data;
  guint32 rows[ROWS_PER_BATCH], row, end;
  guint n = 0;

  for (get_block (visit->selection, index, ROWS_PER_BATCH, &row, &end); row < end; row += WORD)
    EACH_BIT (i, check_rows (visit->selection, row))
      rows[n++] = row + i;
  visit->func (rows, n, worker, visit->data);
}

void
ps_selection_foreach_rows (const PsSelection *self, PsRowsFunc func, gpointer data)
{
  ps_parallel_for (count_blocks (self, ROWS_PER_BATCH), visit_batch, &(Visit){ self, func, data });
}

GArray *
ps_selection_list_rows (const PsSelection *self)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_auto (PsRowSet) set = { 0 };

  ps_row_set_init (&set, self);
  ps_row_set_list (&set, (guint32 *) (gpointer) g_array_set_size (rows, set.n)->data);
  return rows;
}

typedef struct
{
  const PsSelection *selection;
  PsRowSet *set;
} Marking;

static void
mark_block (guint index, guint worker, gpointer data)
{
  const Marking *self = data;
  guint32 row, end;

  for (get_block (self->selection, index, ROWS_PER_BLOCK, &row, &end); row < end; row += WORD)
    self->set->words[(row - self->set->first_row) / WORD] = check_rows (self->selection, row);
}

void
ps_row_set_init (PsRowSet *self, const PsSelection *selection)
{
  guint32 n_words = count_blocks (selection, WORD);

  *self = (PsRowSet){ 0, selection->first_row, n_words, g_new (guint64, n_words + 1),
                      g_new (guint32, n_words + 1) };
  ps_parallel_for (count_blocks (selection, ROWS_PER_BLOCK), mark_block,
                   &(Marking){ selection, self });

  for (guint32 i = 0; i < n_words; i++)
    {
      self->n_before[i] = self->n;
      self->n += __builtin_popcountll (self->words[i]);
    }
  self->n_before[n_words] = self->n;
}

void
ps_row_set_clear (PsRowSet *self)
{
  g_free (self->words);
  g_free (self->n_before);
  *self = (PsRowSet){ 0 };
}

guint32
ps_row_set_get (const PsRowSet *self, guint32 index)
{
  guint32 low = 0, high = self->n_words;
  guint64 word;

  g_return_val_if_fail (index < self->n, 0);

  while (high - low > 1)
    {
      guint32 middle = low + (high - low) / 2;

      *(self->n_before[middle] <= index ? &low : &high) = middle;
    }

  word = self->words[low];
  for (guint32 skipped = self->n_before[low]; skipped < index; skipped++)
    word &= word - 1;
  return self->first_row + low * WORD + __builtin_ctzll (word);
}

guint32
ps_row_set_count_before (const PsRowSet *self, guint32 row)
{
  guint32 at = row - MIN (row, self->first_row);

  if (at / WORD >= self->n_words)
    return self->n;
  return self->n_before[at / WORD] +
         __builtin_popcountll (self->words[at / WORD] & ~(G_MAXUINT64 << at % WORD));
}

void
ps_row_set_list (const PsRowSet *self, guint32 *rows)
{
  for (guint32 word = 0; word < self->n_words; word++)
    EACH_BIT (i, self->words[word])
      *rows++ = self->first_row + word * WORD + i;
}
