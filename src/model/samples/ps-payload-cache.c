#include "ps-payload-cache-private.h"

#include "ps-worker.h"

#define MAX_CACHED 8192
#define MAX_WANTED 512 /* more than a table keeps rows for */
#define MAX_CHARS 400

struct _PsPayloadCache
{
  PsPayloadDecoder *decoder;
  GHashTable *texts; /* by row */
  GArray *wanted;    /* rows */
  PsWorker *worker;  /* NULL once closed */
  guint source;
  PsPayloadsReadyFunc ready;
  gpointer data;
};

typedef struct
{
  PsPayloadDecoder *decoder;
  GArray *rows;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  ps_clear_later (&request->decoder, ps_payload_decoder_unref);
  g_array_unref (request->rows);
  g_free (request);
}

static GHashTable *
new_texts (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

static gboolean
add_text (guint32 row, const PsSampleRecord *record, gpointer texts)
{
  GString *text = g_string_new (NULL);

  ps_sample_record_append_summary (record, text);
  g_hash_table_insert (texts, GUINT_TO_POINTER (row), g_string_free (text, FALSE));
  return TRUE;
}

/* Every row gets a text, or the table would ask for it again and again. */
static GHashTable *
read_texts (PsPayloadDecoder *decoder, const guint32 *rows, guint n, GCancellable *cancellable)
{
  GHashTable *texts = new_texts ();
  g_autoptr (GError) error = NULL;

  if (!ps_payload_decoder_foreach (decoder, rows, n, PS_READ_LINE, add_text, texts, cancellable,
                                   &error))
    for (guint i = 0; i < n; i++)
      g_hash_table_insert (texts, GUINT_TO_POINTER (rows[i]), g_strdup (error->message));
  return texts;
}

static gpointer
run (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  Request *request = input;

  return read_texts (request->decoder, (const guint32 *) request->rows->data, request->rows->len,
                     cancellable);
}

static void
apply (gpointer owner, gpointer result, const GError *error)
{
  PsPayloadCache *self = owner;
  g_autoptr (GHashTable) texts = result;
  GHashTableIter iter;
  gpointer row, text;

  if (g_hash_table_size (self->texts) > MAX_CACHED)
    g_hash_table_remove_all (self->texts);

  for (g_hash_table_iter_init (&iter, texts); g_hash_table_iter_next (&iter, &row, &text);)
    g_hash_table_insert (self->texts, row,
                         g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_CHARS)));
  self->ready (self->data);
}

static gboolean
submit (gpointer data)
{
  static const PsJob job = { run, apply, request_free, (GDestroyNotify) g_hash_table_unref };
  PsPayloadCache *self = data;
  Request *request = g_new (Request, 1);

  if (self->wanted->len > MAX_WANTED)
    g_array_remove_range (self->wanted, 0, self->wanted->len - MAX_WANTED);

  *request = (Request){ ps_payload_decoder_ref (self->decoder), self->wanted };
  self->wanted = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->source = 0;
  ps_worker_submit (self->worker, &job, NULL, request);
  return G_SOURCE_REMOVE;
}

PsPayloadCache *
ps_payload_cache_new (PsPayloadDecoder *decoder, PsPayloadsReadyFunc ready, gpointer data)
{
  PsPayloadCache *self = g_atomic_rc_box_new0 (PsPayloadCache);

  self->decoder = ps_payload_decoder_ref (decoder);
  self->texts = new_texts ();
  self->wanted = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->worker = ps_worker_new (self);
  self->ready = ready;
  self->data = data;
  return self;
}

void
ps_payload_cache_close (PsPayloadCache *self)
{
  g_clear_handle_id (&self->source, g_source_remove);
  g_clear_pointer (&self->worker, ps_worker_free);
  ps_payload_cache_unref (self);
}

PsPayloadCache *
ps_payload_cache_ref (PsPayloadCache *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PsPayloadCache *self = data;

  g_array_unref (self->wanted);
  g_hash_table_unref (self->texts);
  ps_clear_later (&self->decoder, ps_payload_decoder_unref);
}

void
ps_payload_cache_unref (PsPayloadCache *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

char *
ps_payload_cache_dup (PsPayloadCache *self, guint32 row)
{
  const char *text = g_hash_table_lookup (self->texts, GUINT_TO_POINTER (row));

  if (text == NULL && self->worker != NULL)
    {
      g_array_append_val (self->wanted, row);
      if (self->source == 0)
        self->source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, submit, self, NULL);
    }

  return g_strdup (text);
}

char *
ps_payload_cache_read (PsPayloadCache *self, guint32 row)
{
  g_autoptr (GHashTable) texts = read_texts (self->decoder, &row, 1, NULL);

  return g_strdup (g_hash_table_lookup (texts, GUINT_TO_POINTER (row)));
}
