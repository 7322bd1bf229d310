#include "ps-sample-list.h"

#include "ps-sort.h"

#define DIGIT_BITS 11
#define N_BUCKETS (1 << DIGIT_BITS)

struct _PsSample
{
  GObject parent_instance;
  guint32 row;
};

G_DEFINE_FINAL_TYPE (PsSample, ps_sample, G_TYPE_OBJECT)

static void
ps_sample_class_init (PsSampleClass *klass)
{
}

static void
ps_sample_init (PsSample *self)
{
}

guint32
ps_sample_get_row (PsSample *self)
{
  return self->row;
}

struct _PsSampleList
{
  GObject parent_instance;
  PsSelection *selection;
  GArray *rows; /* guint32 */
  gboolean rising;
};

static GType
get_item_type (GListModel *model)
{
  return PS_TYPE_SAMPLE;
}

static guint
get_n_items (GListModel *model)
{
  return PS_SAMPLE_LIST (model)->rows->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  PsSample *sample;

  if (position >= get_n_items (model))
    return NULL;

  sample = g_object_new (PS_TYPE_SAMPLE, NULL);
  sample->row = ps_sample_list_get_row (PS_SAMPLE_LIST (model), position);
  return sample;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (PsSampleList,
                               ps_sample_list,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
ps_sample_list_finalize (GObject *object)
{
  PsSampleList *self = PS_SAMPLE_LIST (object);

  ps_selection_unref (self->selection);
  g_array_unref (self->rows);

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

/* Reading payloads */

typedef struct
{
  const char *needle;
  GString *summary;
  GArray *rows; /* those that were kept so far overwrite the start */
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

  g_array_index (scan->rows, guint32, scan->n_kept++) = row;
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
rank_names (const PsSelection *selection, PsSampleKey key, GPtrArray *payloads)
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

  if (key != PS_SAMPLE_KEY_FUNCTION && key != PS_SAMPLE_KEY_DSO)
    return g_steal_pointer (&ranks);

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
  const PsProfile *profile;
  PsSampleKey key;
  guint64 flip; /* all ones, to descend */
  const guint32 *ranks, *text_of_row;
} Keys;

static inline guint64
key_of (const Keys *keys, guint32 row)
{
  const PsSamples *samples = &keys->profile->samples;

  switch (keys->key)
    {
    case PS_SAMPLE_KEY_THREAD:
      return keys->ranks[samples->thread[row]];
    case PS_SAMPLE_KEY_CPU:
      return (guint16) (samples->cpu[row] + 1);
    case PS_SAMPLE_KEY_EVENT:
      return keys->ranks[samples->event[row]];
    case PS_SAMPLE_KEY_PERIOD:
      return samples->period[row];
    case PS_SAMPLE_KEY_WEIGHT:
      return samples->weight != NULL ? samples->weight[row] : 0;
    case PS_SAMPLE_KEY_PAYLOAD:
      return keys->ranks[keys->text_of_row[row]];
    default:
      return keys->ranks[ps_profile_sampled_site (keys->profile, row)];
    }
}

/* One pass of a radix sort, which moves each row together with its key. */
static void
distribute (guint32 *rows, guint32 **keys, guint n, guint shift, gboolean last)
{
  guint32 *to_rows = g_new (guint32, n);
  guint32 *to_keys = last ? NULL : g_new (guint32, n);
  guint32 starts[N_BUCKETS + 1] = { 0 };

  for (guint i = 0; i < n; i++)
    starts[((*keys)[i] >> shift & (N_BUCKETS - 1)) + 1]++;
  for (guint bucket = 1; bucket < N_BUCKETS; bucket++)
    starts[bucket] += starts[bucket - 1];

  for (guint i = 0; i < n; i++)
    {
      guint32 at = starts[(*keys)[i] >> shift & (N_BUCKETS - 1)]++;

      to_rows[at] = rows[i];
      if (!last)
        to_keys[at] = (*keys)[i];
    }

  memcpy (rows, to_rows, n * sizeof (guint32));
  g_free (to_rows);
  g_free (*keys);
  *keys = to_keys;
}

/* Takes the lower half of the keys, then the upper, and skips the digits that never vary. */
static void
sort_rows (guint32 *rows, guint n, const Keys *keys, GCancellable *cancellable)
{
  guint64 varying = 0;

  for (guint half = 0; half < 64 && (half == 0 || varying >> half != 0); half += 32)
    {
      g_autofree guint32 *halves = g_new (guint32, n);
      guint64 first = key_of (keys, rows[0]);

      for (guint i = 0; i < n; i++)
        {
          guint64 key = key_of (keys, rows[i]);

          varying |= key ^ first;
          halves[i] = (guint32) ((key ^ keys->flip) >> half);
        }

      for (guint64 left = (guint32) (varying >> half), shift = 0;
           left != 0 && !g_cancellable_is_cancelled (cancellable);
           left >>= DIGIT_BITS, shift += DIGIT_BITS)
        if (left % N_BUCKETS != 0)
          distribute (rows, &halves, n, shift, left < N_BUCKETS);
    }
}

static void
order_rows (PsSampleList *self, const PsSampleOrder *order, Scan *scan, GCancellable *cancellable)
{
  Keys keys = { self->selection->profile, order->key, order->descending ? G_MAXUINT64 : 0 };
  guint32 *rows = (guint32 *) self->rows->data;
  guint n = self->rows->len;
  g_autofree guint32 *ranks = NULL;

  if (order->key == PS_SAMPLE_KEY_TIME)
    {
      for (guint i = 0; order->descending && i < n / 2; i++)
        {
          guint32 row = rows[i];

          rows[i] = rows[n - 1 - i];
          rows[n - 1 - i] = row;
        }
      return;
    }

  if (order->key != PS_SAMPLE_KEY_CPU && order->key != PS_SAMPLE_KEY_PERIOD &&
      order->key != PS_SAMPLE_KEY_WEIGHT)
    keys.ranks = ranks = rank_names (self->selection, order->key, scan->texts);
  keys.text_of_row = scan->text_of_row;
  sort_rows (rows, n, &keys, cancellable);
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

  g_assert (selection->samples == &selection->profile->samples);
  self->selection = ps_selection_ref (selection);
  self->rising = order->key == PS_SAMPLE_KEY_TIME && !order->descending;
  self->rows = scan.rows = ps_selection_list_rows (selection);

  if (order->search != NULL && *order->search != '\0')
    scan.needle = order->search;
  if (order->key == PS_SAMPLE_KEY_PAYLOAD)
    scan.text_of_row = text_of_row = g_new (guint32, selection->samples->n);

  if (scan.needle != NULL || order->key == PS_SAMPLE_KEY_PAYLOAD)
    {
      if (!ps_payload_decoder_foreach (order->decoder, (const guint32 *) self->rows->data,
                                       self->rows->len, PS_READ_LINE, scan_record, &scan,
                                       cancellable, error))
        return NULL;
      g_array_set_size (self->rows, scan.n_kept);
    }

  if (self->rows->len > 1)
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
  g_return_val_if_fail (position < self->rows->len, 0);

  return g_array_index (self->rows, guint32, position);
}

guint
ps_sample_list_find_row (PsSampleList *self, guint32 row)
{
  const guint32 *rows = (const guint32 *) self->rows->data;
  guint after = PS_NONE, before = PS_NONE;
  guint32 least_after = G_MAXUINT32, most_before = 0;

  if (self->rising && self->rows->len > 0)
    {
      guint low = 0, high = self->rows->len - 1;

      while (low < high)
        {
          guint middle = low + (high - low) / 2;

          if (rows[middle] < row)
            low = middle + 1;
          else
            high = middle;
        }
      return low;
    }

  for (guint i = 0; i < self->rows->len && least_after != row; i++)
    if (rows[i] >= row && rows[i] < least_after)
      least_after = rows[after = i];
    else if (rows[i] < row && rows[i] >= most_before)
      most_before = rows[before = i];

  return after != PS_NONE ? after : before;
}
