#include "ps-sample-list.h"

#include "ps-list-model.h"
#include "ps-row-set.h"
#include "ps-sort.h"
#include "ps-waiter.h"

#define DIGIT_BITS 13
#define N_BUCKETS (1 << DIGIT_BITS)

struct _PsSampleList
{
  GObject parent_instance;
  PsSelection *selection;
  guint n;
  guint32 *rows; /* NULL when `set` will do: in time order, with no search */
  PsRowSet set;
  gboolean falling; /* in time */
};

static guint
count_samples (PsSampleList *self)
{
  return self->n;
}

static PsSample *
new_sample (PsSampleList *self, guint position)
{
  return ps_sample_new (ps_sample_list_get_row (self, position));
}

PS_DEFINE_LIST_TYPE (PsSampleList, ps_sample_list, PS_TYPE_SAMPLE, count_samples, new_sample)

static void
ps_sample_list_finalize (GObject *object)
{
  PsSampleList *self = PS_SAMPLE_LIST (object);

  ps_selection_unref (self->selection);
  g_free (self->rows);
  ps_row_set_clear (&self->set);

  G_OBJECT_CLASS (ps_sample_list_parent_class)->finalize (object);
}

static void
ps_sample_list_class_init (PsSampleListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_sample_list_finalize;
}

static void
ps_sample_list_init (PsSampleList *self)
{
}

static inline guint32
get_leaf (const PsProfile *profile, guint32 stack)
{
  return stack != PS_STACK_ROOT ? profile->stacks.nodes[stack].item : PS_FUNCTION_UNKNOWN;
}

guint32
ps_selection_get_site (const PsSelection *selection, guint32 row)
{
  const PsProfile *profile = selection->profile;
  guint32 stack = selection->samples->stack[row], leaf = get_leaf (profile, stack);
  guint32 waiter;

  if (!ps_function_is_wait (leaf))
    return leaf;

  waiter = ps_stack_find_charged (profile, stack, selection->spec->inlines);
  for (PsFrameIter it = ps_frame_iter (profile, stack, selection->spec->inlines);
       waiter != PS_NONE && ps_frame_iter_next (&it);)
    if (it.frame->function == waiter)
      return it.site - profile->sites;
  return leaf;
}

/* Reading payloads */

typedef struct
{
  const char *needle;
  GString *summary;
  guint32 *rows; /* those that were kept so far overwrite the start */
  guint n_kept;

  /* To sort by: the distinct summaries, and which one each kept row has. */
  GStringChunk *strings;
  GHashTable *ids;
  GPtrArray *texts;
  guint32 *text_of_row;
} Scan;

static gboolean
contains (const char *bytes, gsize size, const char *needle)
{
  gsize length = strlen (needle);
  char lower = g_ascii_tolower (*needle), upper = g_ascii_toupper (*needle);

  for (gsize at = 0; at + length <= size; at++)
    if ((bytes[at] == lower || bytes[at] == upper) &&
        g_ascii_strncasecmp (bytes + at, needle, length) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
scan_record (guint32 row, const PsSampleRecord *record, gpointer data)
{
  Scan *scan = data;
  GString *summary = g_string_truncate (scan->summary, 0);
  gpointer id;

  ps_sample_record_append_summary (record, summary);
  if (scan->needle != NULL && !contains (summary->str, summary->len, scan->needle) &&
      !contains ((const char *) record->sample.raw, record->sample.raw_size, scan->needle))
    return TRUE;

  scan->rows[scan->n_kept++] = row;
  if (scan->text_of_row == NULL)
    return TRUE;

  if (!g_hash_table_lookup_extended (scan->ids, summary->str, NULL, &id))
    {
      char *text = g_string_chunk_insert (scan->strings, summary->str);

      id = GUINT_TO_POINTER (scan->texts->len);
      g_ptr_array_add (scan->texts, text);
      g_hash_table_insert (scan->ids, text, id);
    }
  scan->text_of_row[row] = GPOINTER_TO_UINT (id);
  return TRUE;
}

/* Sorting. Every key becomes a number first, so that no two samples are ever compared. */

typedef struct
{
  const char *text;
  gint32 number; /* decides between equal texts */
  guint32 id;
} Name;

static int
compare_names (gconstpointer first, gconstpointer second, gpointer data)
{
  const Name *a = first, *b = second;
  int order = g_ascii_strcasecmp (a->text, b->text);

  if (order == 0)
    order = strcmp (a->text, b->text);
  return order != 0 ? order : PS_COMPARE (a->number, b->number);
}

static Name
name_of (const PsProfile *profile, PsSampleKey key, GPtrArray *payloads, guint32 id)
{
  switch (key)
    {
    case PS_SAMPLE_KEY_THREAD:
      return (Name){ profile->threads[id].comm, profile->threads[id].tid, id };
    case PS_SAMPLE_KEY_EVENT:
      return (Name){ profile->events[id].name, (gint32) id, id };
    case PS_SAMPLE_KEY_FUNCTION:
      return (Name){ profile->functions[id].name, 0, id };
    case PS_SAMPLE_KEY_DSO:
      return (Name){ profile->dsos[id].name, 0, id };
    default:
      return (Name){ payloads->pdata[id], 0, id };
    }
}

/* For each thread, event, site or payload text, the place of its name among the others. */
static guint32 *
rank_names (const PsSelection *selection, PsSampleKey key, GPtrArray *payloads, guint32 *n_ranks)
{
  const PsProfile *profile = selection->profile;
  guint32 n = key == PS_SAMPLE_KEY_THREAD     ? profile->n_threads
              : key == PS_SAMPLE_KEY_EVENT    ? profile->n_events
              : key == PS_SAMPLE_KEY_FUNCTION ? profile->n_functions
              : key == PS_SAMPLE_KEY_DSO      ? profile->n_dsos
                                              : payloads->len;
  g_autofree Name *names = g_new (Name, n);
  g_autofree guint32 *ranks = g_new (guint32, n);
  guint32 *site_ranks;

  for (guint32 id = 0; id < n; id++)
    names[id] = name_of (profile, key, payloads, id);
  ps_sort (names, n, sizeof (Name), compare_names, NULL);

  for (guint32 i = 0, rank = 0; i < n; i++)
    {
      rank += i > 0 && compare_names (&names[i - 1], &names[i], NULL) != 0;
      ranks[names[i].id] = rank;
    }

  *n_ranks = n;
  if (key != PS_SAMPLE_KEY_FUNCTION && key != PS_SAMPLE_KEY_DSO)
    return g_steal_pointer (&ranks);

  *n_ranks = profile->n_sites;
  site_ranks = g_new (guint32, profile->n_sites);
  for (guint32 site = 0; site < profile->n_sites; site++)
    site_ranks[site] =
        ranks[key == PS_SAMPLE_KEY_DSO
                  ? ps_profile_site_location (profile, site)->dso
                  : ps_profile_site_frame (profile, site, selection->spec->inlines)->function];
  return site_ranks;
}

typedef struct
{
  const PsSelection *selection;
  PsSampleKey key;
  guint64 flip; /* all ones, to descend */
  const guint32 *ranks, *text_of_row;
  guint32 n_ranks;
} Keys;

static inline guint64
key_of (const Keys *keys, guint32 row)
{
  const PsSamples *samples = keys->selection->samples;

  switch (keys->key)
    {
    case PS_SAMPLE_KEY_THREAD:
      return keys->ranks[samples->thread[row]];
    case PS_SAMPLE_KEY_CPU:
      return (guint16) (samples->cpu[row] + 1);
    case PS_SAMPLE_KEY_EVENT:
      if (keys->ranks == NULL)
        {
          guint32 leaf = get_leaf (keys->selection->profile, samples->stack[row]);

          return leaf == PS_FUNCTION_BLOCKED ? 0 : leaf == PS_FUNCTION_PREEMPTED ? 2 : 1;
        }
      return keys->ranks[samples->event[row]];
    case PS_SAMPLE_KEY_PERIOD:
      return samples->period[row];
    case PS_SAMPLE_KEY_WEIGHT:
      return samples->weight != NULL ? samples->weight[row] : 0;
    case PS_SAMPLE_KEY_PAYLOAD:
      return keys->ranks[keys->text_of_row[row]];
    default:
      return keys->ranks[ps_selection_get_site (keys->selection, row)];
    }
}

static inline guint
digit_of (const Keys *keys, guint32 row, guint shift)
{
  return ((key_of (keys, row) ^ keys->flip) >> shift) % N_BUCKETS;
}

/* For going through the list: the row at @position, which comes after row @previous. */
static inline guint32
next_row (const PsSampleList *self, guint position, guint32 previous)
{
  if (self->rows != NULL)
    return self->rows[position];
  return ps_row_set_find_next (&self->set, position > 0 ? previous + 1 : 0);
}

/* One pass of a radix sort. It keeps digits and not keys, which would double the memory. */
static guint32 *
distribute (const PsSampleList *self, const Keys *keys, guint shift)
{
  guint n = self->n;
  g_autofree guint16 *digits = ps_new_large (n, sizeof *digits);
  g_autofree guint32 *starts = g_new0 (guint32, N_BUCKETS + 1);
  guint32 *sorted = ps_new_large (n, sizeof *sorted);

  for (guint32 i = 0, row = 0; i < n; i++)
    digits[i] = digit_of (keys, row = next_row (self, i, row), shift);
  for (guint i = 0; i < n; i++)
    starts[digits[i] + 1]++;
  for (guint bucket = 1; bucket < N_BUCKETS; bucket++)
    starts[bucket] += starts[bucket - 1];
  for (guint32 i = 0, row = 0; i < n; i++)
    sorted[starts[digits[i]]++] = row = next_row (self, i, row);
  return sorted;
}

/* The bits in which keys may differ. */
static guint64
find_varying (const PsSampleList *self, const Keys *keys)
{
  guint64 varying = 0, first = key_of (keys, next_row (self, 0, 0));

  for (guint32 i = 0; i < keys->n_ranks; i++)
    varying |= keys->ranks[i];
  for (guint32 i = 0, row = 0; keys->ranks == NULL && i < self->n; i++)
    varying |= key_of (keys, row = next_row (self, i, row)) ^ first;
  return varying;
}

static void
sort_rows (PsSampleList *self, const Keys *keys, GCancellable *cancellable)
{
  for (guint64 varying = find_varying (self, keys);
       varying != 0 && !g_cancellable_is_cancelled (cancellable);)
    {
      guint shift = __builtin_ctzll (varying);
      guint32 *sorted = distribute (self, keys, shift);

      g_free (self->rows);
      self->rows = sorted;
      varying &= ~((guint64) (N_BUCKETS - 1) << shift);
    }
}

static void
order_rows (PsSampleList *self, const PsSampleOrder *order, Scan *scan, GCancellable *cancellable)
{
  Keys keys = { self->selection, order->key, order->descending ? G_MAXUINT64 : 0 };
  guint32 *rows = self->rows;
  guint n = self->n;
  g_autofree guint32 *ranks = NULL;

  if (order->key == PS_SAMPLE_KEY_TIME)
    {
      for (guint i = 0; rows != NULL && order->descending && i < n / 2; i++)
        {
          guint32 row = rows[i];

          rows[i] = rows[n - 1 - i];
          rows[n - 1 - i] = row;
        }
      return;
    }

  if (order->key != PS_SAMPLE_KEY_CPU && order->key != PS_SAMPLE_KEY_PERIOD &&
      order->key != PS_SAMPLE_KEY_WEIGHT &&
      (order->key != PS_SAMPLE_KEY_EVENT ||
       self->selection->samples == &self->selection->profile->samples))
    keys.ranks = ranks = rank_names (self->selection, order->key, scan->texts, &keys.n_ranks);
  keys.text_of_row = scan->text_of_row;
  sort_rows (self, &keys, cancellable);
}

PsSampleList *
ps_sample_list_new (PsSelection *selection,
                    const PsSampleOrder *order,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (PsSampleList) self = g_object_new (PS_TYPE_SAMPLE_LIST, NULL);
  g_autoptr (GString) summary = g_string_new (NULL);
  g_autoptr (GStringChunk) strings = g_string_chunk_new (1 << 16);
  g_autoptr (GHashTable) ids = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  g_autofree guint32 *text_of_row = NULL;
  Scan scan = { .summary = summary, .strings = strings, .ids = ids, .texts = texts };

  self->selection = ps_selection_ref (selection);
  ps_row_set_init (&self->set, selection);
  self->n = self->set.n;
  self->falling = order->descending && order->key == PS_SAMPLE_KEY_TIME;

  if (order->search != NULL && *order->search != '\0')
    scan.needle = order->search;
  if (order->key == PS_SAMPLE_KEY_PAYLOAD)
    scan.text_of_row = text_of_row = g_new (guint32, selection->samples->n);

  if (scan.needle != NULL || order->key == PS_SAMPLE_KEY_PAYLOAD)
    {
      self->rows = scan.rows = ps_new_large (self->n, sizeof (guint32));
      ps_row_set_list (&self->set, self->rows);
      if (!ps_payload_decoder_foreach (order->decoder, self->rows, self->n, PS_READ_LINE,
                                       scan_record, &scan, cancellable, error))
        return NULL;
      self->n = scan.n_kept;
    }

  if (self->n > 1)
    order_rows (self, order, &scan, cancellable);

  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

PsSelection *
ps_sample_list_get_selection (PsSampleList *self)
{
  return self->selection;
}

guint32
ps_sample_list_get_row (PsSampleList *self, guint position)
{
  g_return_val_if_fail (position < self->n, 0);

  if (self->rows != NULL)
    return self->rows[position];
  return ps_row_set_get (&self->set, self->falling ? self->n - 1 - position : position);
}

guint
ps_sample_list_find_row (PsSampleList *self, guint32 row)
{
  const guint32 *rows = self->rows;
  guint after = PS_NONE, before = PS_NONE;
  guint32 least_after = G_MAXUINT32, most_before = 0;

  if (rows == NULL && self->n > 0)
    {
      guint index = MIN (ps_row_set_count_before (&self->set, row), self->n - 1);

      return self->falling ? self->n - 1 - index : index;
    }

  for (guint i = 0; i < self->n && least_after != row; i++)
    if (rows[i] >= row && rows[i] < least_after)
      least_after = rows[after = i];
    else if (rows[i] < row && rows[i] >= most_before)
      most_before = rows[before = i];

  return after != PS_NONE ? after : before;
}
