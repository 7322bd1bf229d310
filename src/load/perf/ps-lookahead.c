#include "ps-lookahead.h"

#include "ps-parallel.h"

/* What is kept may take this much, and a share of what it stands for. Past that, all is dropped. */
#define ALLOWANCE (32 << 20)
#define MIN_SAVING 8
#define MAX_SIZE (1 << 30)

#define CHECK_CACHE_BITS 14

/* A chunk is a sequence of these, each followed by its frames' tokens and then its record. */
typedef struct
{
  guint64 position, time;
  gint32 pid;
  guint16 record_size, stack_size;
  guint16 n_frames; /* zero for a record that is kept whole */
  guint8 end;
} Entry;

struct _PsLookahead
{
  const PsFile *file;
  const PsMachine *machine;
  PsObjects *objects;

  GPtrArray *chunks; /* GBytes, or NULL */
  PsKeyTable tokens; /* { address that was looked up, offset, object } */

  /* While samples are added */
  PsMachine *guess;
  PsUnwinder *unwinder;
  guint32 space;
  GByteArray *open; /* the chunk after the last of `chunks` */
  guint64 seen, kept;
  gboolean gave_up;
  PsUnwoundFrame frames[PS_MAX_UNWOUND];
};

gboolean
ps_lookahead_suits (const PsFile *file)
{
  for (guint i = 0; i < ps_file_get_n_attrs (file); i++)
    if (ps_attr_has_stack_copies (ps_file_get_attr (file, i)))
      return TRUE;
  return FALSE;
}

PsLookahead *
ps_lookahead_new (const PsFile *file,
                  const PsMachine *machine,
                  PsObjects *objects,
                  PsUnwindTables *tables)
{
  PsLookahead *self = g_new0 (PsLookahead, 1);

  self->file = file;
  self->machine = machine;
  self->objects = objects;
  self->chunks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  self->guess = ps_machine_new ();
  self->unwinder = ps_unwinder_new (tables);
  self->open = g_byte_array_new ();
  return self;
}

static void
stop_adding (PsLookahead *self)
{
  g_clear_pointer (&self->guess, ps_machine_free);
  g_clear_pointer (&self->unwinder, ps_unwinder_free);
  g_clear_pointer (&self->open, g_byte_array_unref);
}

void
ps_lookahead_free (PsLookahead *self)
{
  stop_adding (self);
  g_ptr_array_unref (self->chunks);
  ps_key_table_clear (&self->tokens);
  g_free (self);
}

static gboolean
look_up_code (gpointer data, guint64 address, PsUnwindCode *code)
{
  PsLookahead *self = data;
  guint32 object = ps_machine_find_code (self->guess, self->space, address, &code->offset);

  if (object == PS_NONE)
    return FALSE;

  code->binary = ps_objects_get (self->objects, object)->binary;
  code->token = ps_key_table_intern (&self->tokens, (PsKey){ address, code->offset, object });
  return TRUE;
}

/* Returns the number of frames, or zero when they could depend on more than their own mappings. */
static guint
unwind (PsLookahead *self, const PsRawSample *sample, PsStackEnd *end)
{
  guint n;

  /* An off-CPU sample is about another thread, and events have no names yet to tell it by. */
  if (!ps_attr_has_stack_copies (sample->attr) || sample->stack == NULL ||
      (sample->attr->type == PERF_TYPE_SOFTWARE &&
       sample->attr->config == PERF_COUNT_SW_BPF_OUTPUT))
    return 0;

  self->space = ps_machine_guess_code_space (self->guess, self->machine, self->file, self->objects,
                                             sample->pid);
  *end = ps_unwinder_walk (self->unwinder, sample, self->space, look_up_code, self, self->frames,
                           G_N_ELEMENTS (self->frames), &n);
  return ps_unwinder_went_by_rules (self->unwinder) ? n : 0;
}

static void
close_chunk (PsLookahead *self)
{
  g_ptr_array_add (self->chunks,
                   self->open->len > 0 ? g_bytes_new (self->open->data, self->open->len) : NULL);
  g_byte_array_set_size (self->open, 0);
}

void
ps_lookahead_add (PsLookahead *self, const PsRecord *record, guint chunk)
{
  Entry entry = { record->position, .record_size = record->size };
  PsStackEnd end = PS_STACK_END_NO_CHAIN;
  PsRawSample sample;
  guint8 *start, *at;

  if (self->gave_up)
    return;

  while (self->chunks->len < chunk)
    close_chunk (self);

  if (ps_file_decode_sample (self->file, record, &sample))
    entry.n_frames = unwind (self, &sample, &end);

  g_byte_array_set_size (self->open, self->open->len + sizeof entry +
                                         entry.n_frames * sizeof (guint32) + record->size);
  at = self->open->data + self->open->len - record->size;
  start = at - entry.n_frames * sizeof (guint32) - sizeof entry;

  if (entry.n_frames == 0)
    memcpy (at, record->data, record->size);
  else
    {
      entry.time = sample.time;
      entry.pid = sample.pid;
      entry.stack_size = sample.stack_size;
      entry.end = end;
      /* On aarch64 the link register also mends the recorded chain. */
      entry.record_size = ps_record_copy_without_stack (
          record, &sample, ps_file_get_info (self->file)->arch == PS_ARCH_AARCH64, at);
    }

  memcpy (start, &entry, sizeof entry);
  for (guint i = 0; i < entry.n_frames; i++)
    memcpy (start + sizeof entry + i * sizeof (guint32), &self->frames[i].token, sizeof (guint32));
  g_byte_array_set_size (self->open, at + entry.record_size - self->open->data);

  self->seen += record->size;
  self->kept += at + entry.record_size - start;
  if (self->kept > MIN (ALLOWANCE + self->seen / MIN_SAVING, MAX_SIZE))
    {
      self->gave_up = TRUE;
      g_ptr_array_set_size (self->chunks, 0);
      ps_key_table_clear (&self->tokens);
      stop_adding (self);
    }
}

/* Takes the next entry off @bytes, and gives cursors over its tokens and its record. */
static gboolean
next_entry (PsCursor *bytes, Entry *entry, PsCursor *tokens, const guint8 **record)
{
  const guint8 *head = ps_cursor_take (bytes, sizeof *entry);

  if (head == NULL)
    return FALSE;

  memcpy (entry, head, sizeof *entry);
  *tokens = ps_cursor_sub (bytes, entry->n_frames * sizeof (guint32));
  *record = ps_cursor_take (bytes, entry->record_size);
  return TRUE;
}

static PsCursor
open_chunk (GBytes *chunk)
{
  return ps_cursor (g_bytes_get_data (chunk, NULL), g_bytes_get_size (chunk), FALSE);
}

typedef struct
{
  PsLookahead *lookahead;
  guint64 *caches[PS_MAX_WORKERS]; /* of ps_pair (space + 1, token) that were right */
} Check;

static gboolean
tokens_hold (const PsLookahead *self, PsCursor tokens, guint32 space, guint64 *cache)
{
  while (ps_cursor_left (&tokens) > 0)
    {
      guint32 token = ps_cursor_u32 (&tokens);
      guint64 *cached = &cache[token % (1 << CHECK_CACHE_BITS)], offset;
      const PsKey *guess = &self->tokens.keys[token];

      if (G_LIKELY (*cached == ps_pair (space + 1, token)))
        continue;
      if (ps_machine_find_code (self->machine, space, guess->a, &offset) != guess->c ||
          offset != guess->b)
        return FALSE;
      *cached = ps_pair (space + 1, token);
    }

  return TRUE;
}

static void
check_chunk (guint index, guint worker, gpointer data)
{
  Check *check = data;
  PsLookahead *self = check->lookahead;
  PsContext context = { 0 };
  PsCursor bytes, tokens;
  const guint8 *record;
  gint32 pid = 0;
  Entry entry;

  if (!ps_lookahead_has_chunk (self, index))
    return;
  if (check->caches[worker] == NULL)
    check->caches[worker] = ps_new_zeroed (1 << CHECK_CACHE_BITS, sizeof (guint64));

  for (bytes = open_chunk (self->chunks->pdata[index]);
       next_entry (&bytes, &entry, &tokens, &record);)
    {
      PsMoment moment = ps_machine_moment (self->machine, entry.time, entry.position);

      if (entry.n_frames > 0 && (entry.pid != pid || !ps_context_holds_at (&context, moment)))
        {
          pid = entry.pid;
          context = ps_machine_get_context (self->machine, pid, pid, moment);
        }

      if (!tokens_hold (self, tokens, context.code_space, check->caches[worker]))
        {
          g_bytes_unref (g_steal_pointer (&self->chunks->pdata[index]));
          return;
        }
    }
}

void
ps_lookahead_check (PsLookahead *self)
{
  Check check = { self };

  if (!self->gave_up)
    close_chunk (self);
  stop_adding (self);

  ps_parallel_for (self->chunks->len, check_chunk, &check);
  for (guint worker = 0; worker < PS_MAX_WORKERS; worker++)
    g_free (check.caches[worker]);
}

gboolean
ps_lookahead_has_chunk (const PsLookahead *self, guint chunk)
{
  return chunk < self->chunks->len && self->chunks->pdata[chunk] != NULL;
}

void
ps_lookahead_take_chunk (PsLookahead *self, guint chunk, PsLookaheadFunc func, gpointer data)
{
  g_autoptr (GBytes) taken = g_steal_pointer (&self->chunks->pdata[chunk]);
  g_autofree PsUnwoundFrame *frames = g_new (PsUnwoundFrame, PS_MAX_UNWOUND);
  PsCursor bytes = open_chunk (taken), tokens;
  const guint8 *kept;
  Entry entry;

  while (next_entry (&bytes, &entry, &tokens, &kept))
    {
      PsRecord record = ps_file_record_at (self->file, kept);
      PsRawSample sample;
      gboolean decoded = ps_file_decode_sample (self->file, &record, &sample);

      if (!decoded || entry.n_frames == 0)
        {
          func (decoded ? &sample : NULL, entry.position, NULL, data);
          continue;
        }

      /* A caller was looked up one byte before its return address. */
      for (guint i = 0; i < entry.n_frames; i++)
        frames[i] =
            (PsUnwoundFrame){ self->tokens.keys[ps_cursor_u32 (&tokens)].a + (i > 0), i == 0 };

      sample.stack_size = entry.stack_size;
      func (&sample, entry.position, &(PsUnwound){ frames, entry.n_frames, entry.end }, data);
    }
}
