#include "config.h"

#include "ps-unit-stream.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ps-cache.h"
#include "ps-codec.h"
#include "ps-dwarf-cursor.h"
#include "ps-file-bytes.h"
#include "ps-elf-inflater.h"
#include "ps-parallel.h"

/* Raise it when what is cached changes in form or meaning. */
#define INDEX_FORMAT 1

#define MIN_RUN_SIZE (256 << 10)
#define MAX_RUNS 1024
#define MIN_UNIT_LENGTH 7
#define STEP (4 << 20) /* between looks at whether to stop */

/* Whole units that are inflated together. It starts at `starts` and ends where the next does. */
typedef struct
{
  GBytes *checkpoint;
  pthread_mutex_t lock;
  gboolean is_filled, is_fetched;
  guint n_returned;
} Run;

struct _PsUnitStream
{
  PsElfFile *file;
  const PsElfSection *section;
  PsCompression compression;
  GCancellable *cancellable;
  char *stamp; /* for the cache; NULL when that is not used */
  GBytes *bytes;
  guint8 *data;

  pthread_t thread;
  gboolean has_thread;
  atomic_bool stopped, failed;

  /* Each run below `n_runs` is complete, and so the one after it has its start and checkpoint. */
  guint64 starts[MAX_RUNS + 1];
  Run runs[MAX_RUNS];

  pthread_mutex_t lock;
  pthread_cond_t advanced;
  guint n_runs;
  gboolean ended;
  GArray *expected; /* guint64, rising */
};

/* Where the unit at @start ends, going by its head. One that makes no sense takes all the rest. */
static guint64
get_unit_end (const PsUnitStream *self, guint64 start)
{
  PsCursor rest = ps_cursor (self->data + start, self->compression.size - start, self->file->swap);
  guint offset_size;

  return ps_cursor_unit (&rest, &offset_size).size < MIN_UNIT_LENGTH || rest.overrun
             ? self->compression.size
             : start + rest.at;
}

static guint64
get_head_end (const PsUnitStream *self, guint64 start)
{
  return MIN (get_unit_end (self, start), start + PS_UNIT_HEAD_SIZE);
}

static void
publish (PsUnitStream *self, guint n_runs, gboolean ended)
{
  pthread_mutex_lock (&self->lock);
  self->n_runs = n_runs;
  self->ended = ended;
  pthread_cond_broadcast (&self->advanced);
  pthread_mutex_unlock (&self->lock);
}

static guint
count_expected_locked (const PsUnitStream *self, guint64 start, guint64 end)
{
  PsAddresses offsets = { (guint64 *) self->expected->data, self->expected->len };

  return ps_addresses_from (&offsets, end) - ps_addresses_from (&offsets, start);
}

static gboolean
is_worth_keeping (PsUnitStream *self, guint64 start, guint64 end)
{
  gboolean keep;

  pthread_mutex_lock (&self->lock);
  keep = count_expected_locked (self, start, end) > 0;
  pthread_mutex_unlock (&self->lock);
  return keep;
}

/* For the whole pages between @start and @end. */
static void
advise (PsUnitStream *self, guint64 start, guint64 end, int advice)
{
  guint64 mask = sysconf (_SC_PAGESIZE) - 1;

  start = (start + mask) & ~mask;
  if (start < (end & ~mask))
    madvise (self->data + start, (end & ~mask) - start, advice);
}

/* What comes after the head of the unit at @start. */
static gboolean
inflate_body (PsUnitStream *self, PsElfInflater *inflater, guint64 start, gboolean keep)
{
  guint64 end = get_unit_end (self, start);

  for (guint64 at = get_head_end (self, start); at < end; at += STEP)
    {
      guint64 size = MIN (end - at, STEP);

      /* One call costs far less than a fault for each page. */
      if (keep)
        advise (self, at, at + size, MADV_POPULATE_WRITE);
      if (atomic_load (&self->stopped) || g_cancellable_is_cancelled (self->cancellable) ||
          !ps_elf_inflater_read (inflater, keep ? self->data + at : NULL, size))
        return FALSE;
    }
  return TRUE;
}

static gboolean
inflate_head (PsUnitStream *self, PsElfInflater *inflater, guint64 start)
{
  /* No unit is shorter than this, and its length has 4 bytes or 12. */
  guint64 at = MIN (start + 4 + MIN_UNIT_LENGTH, self->compression.size);

  if (!ps_elf_inflater_read (inflater, self->data + start, at - start))
    return FALSE;
  if (at < self->compression.size && memcmp (self->data + start, "\xff\xff\xff\xff", 4) == 0 &&
      !ps_elf_inflater_read (inflater, self->data + at++, 1))
    return FALSE;
  return ps_elf_inflater_read (inflater, self->data + at, get_head_end (self, start) - at);
}

static gboolean
scan (PsUnitStream *self)
{
  g_autoptr (PsElfInflater) inflater = ps_elf_inflater_new (self->file, &self->compression);
  guint64 size = self->compression.size, run_size = MAX (MIN_RUN_SIZE, size / MAX_RUNS + 1);
  guint64 at = 0;
  guint n = 0;

  for (; at < size; n++)
    {
      gboolean keep = is_worth_keeping (self, at, at + run_size);

      self->starts[n] = at;
      self->runs[n].is_filled = keep;
      self->runs[n].checkpoint = ps_elf_inflater_save (inflater);
      publish (self, n, FALSE);

      for (; at < size && at - self->starts[n] < run_size; at = get_unit_end (self, at))
        if (atomic_load (&self->stopped) || !inflate_head (self, inflater, at) ||
            !inflate_body (self, inflater, at, keep))
          return FALSE;
    }

  self->starts[n] = size;
  if (!ps_elf_inflater_finish (inflater))
    return FALSE;
  publish (self, n, TRUE);
  return TRUE;
}

/* The index is a table, and after it the checkpoints. The table has each run's start and the size
 * of its checkpoint, and then the head of each unit. */
static void
store_index (PsUnitStream *self)
{
  g_autoptr (GPtrArray) pieces = g_ptr_array_new ();
  g_autoptr (GBytes) table = NULL;
  PsCodec codec = { .out = g_byte_array_new () };

  ps_codec_number (&codec, self->n_runs);
  for (guint i = 0; i < self->n_runs; i++)
    {
      ps_codec_number (&codec, self->starts[i]);
      ps_codec_number (&codec, g_bytes_get_size (self->runs[i].checkpoint));
      g_ptr_array_add (pieces, self->runs[i].checkpoint);
    }
  for (guint64 at = 0; at < self->compression.size; at = get_unit_end (self, at))
    ps_codec_bytes (&codec, self->data + at, &(gsize){ get_head_end (self, at) - at });

  table = g_byte_array_free_to_bytes (codec.out);
  g_ptr_array_insert (pieces, 0, table);
  if (!codec.failed && !ps_elf_file_has_changed (self->file))
    ps_cache_store (&self->file->build_id, "index", self->stamp, pieces);
}

static gboolean
load_index (PsUnitStream *self)
{
  g_autoptr (GBytes) index = ps_cache_load (&self->file->build_id, "index", self->stamp);
  PsCodec codec = { .in = ps_elf_file_cursor (self->file, index) };
  guint n = ps_codec_index (&codec, 0, MAX_RUNS + 1);
  guint64 size = self->compression.size, total = 0;
  guint32 sizes[MAX_RUNS];

  for (guint i = 0; i < n; i++)
    {
      self->starts[i] = ps_codec_number (&codec, 0);
      total += sizes[i] = ps_codec_count (&codec, 0, 1);
      ps_codec_require (&codec,
                        i == 0 ? self->starts[i] == 0
                               : self->starts[i] > self->starts[i - 1] && self->starts[i] < size);
    }
  for (guint64 at = 0; !codec.failed && at < size; at = get_unit_end (self, at))
    {
      gsize head_size = 0;
      const guint8 *head = ps_codec_bytes (&codec, NULL, &head_size);

      if (ps_codec_require (&codec, head_size > 0 && head_size <= size - at))
        memcpy (self->data + at, head, head_size);
    }
  if (!ps_codec_require (&codec, n > 0 && total == ps_cursor_left (&codec.in)))
    return FALSE;

  for (guint i = 0; i < n; ps_cursor_take (&codec.in, sizes[i++]))
    self->runs[i].checkpoint = g_bytes_new_from_bytes (index, codec.in.at, sizes[i]);
  self->starts[n] = size;
  publish (self, n, TRUE);
  return TRUE;
}

static void *
make_index (void *data)
{
  PsUnitStream *self = data;

  if (self->stamp != NULL && load_index (self))
    return NULL;

  if (!scan (self))
    {
      atomic_store (&self->failed, TRUE);
      publish (self, self->n_runs, TRUE);
    }
  else if (self->stamp != NULL)
    store_index (self);
  return NULL;
}

static char *
make_stamp (const struct stat *status)
{
  g_autofree char *inflater = ps_elf_inflater_dup_version ();
  g_autofree char *file = ps_cache_stamp_file (status);

  return g_strdup_printf ("%d %s %s", INDEX_FORMAT, inflater, file);
}

PsUnitStream *
ps_unit_stream_start (PsElfFile *file, gboolean use_cache, GCancellable *cancellable)
{
  const PsElfSection *section = ps_elf_file_find (file, ".debug_info");
  PsCompression compression;
  PsUnitStream *self;
  GBytes *bytes;
  guint8 *data;

  /* The units of an object file are still to be relocated, and zstd has no checkpoints. */
  if (section == NULL || file->header.e_type == ET_REL || !ps_elf_section_is_compressed (section) ||
      !ps_elf_file_get_compression (file, section, &compression, NULL) || compression.is_zstd ||
      compression.size <= PS_UNIT_STREAM_FROM ||
      (bytes = ps_file_bytes_reserve (compression.size, &data)) == NULL)
    return NULL;

  self = g_new0 (PsUnitStream, 1);
  self->file = ps_elf_file_ref (file);
  self->section = section;
  self->compression = compression;
  g_set_object (&self->cancellable, cancellable);
  self->stamp = use_cache && file->build_id.size > 0 ? make_stamp (&file->status) : NULL;
  self->bytes = bytes;
  self->data = data;
  self->expected = g_array_new (FALSE, FALSE, sizeof (guint64));
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->advanced, NULL);
  for (guint i = 0; i < MAX_RUNS; i++)
    pthread_mutex_init (&self->runs[i].lock, NULL);

  self->has_thread = pthread_create (&self->thread, NULL, make_index, self) == 0;
  if (!self->has_thread)
    make_index (self);
  return self;
}

void
ps_unit_stream_free (PsUnitStream *self)
{
  atomic_store (&self->stopped, TRUE);
  if (self->has_thread)
    pthread_join (self->thread, NULL);

  for (guint i = 0; i < MAX_RUNS; i++)
    {
      g_bytes_unref (self->runs[i].checkpoint);
      pthread_mutex_destroy (&self->runs[i].lock);
    }
  pthread_cond_destroy (&self->advanced);
  pthread_mutex_destroy (&self->lock);
  g_bytes_unref (self->bytes);
  g_array_unref (self->expected);
  g_free (self->stamp);
  g_clear_object (&self->cancellable);
  ps_elf_file_unref (self->file);
  g_free (self);
}

GBytes *
ps_unit_stream_get_bytes (PsUnitStream *self)
{
  return self->bytes;
}

/* Waits until a complete run holds @offset, or none ever will. Returns how many there are. */
static guint
wait_for (PsUnitStream *self, guint64 offset)
{
  guint n;

  pthread_mutex_lock (&self->lock);
  while (!self->ended && (self->n_runs == 0 || self->starts[self->n_runs] <= offset))
    pthread_cond_wait (&self->advanced, &self->lock);
  n = self->n_runs;
  pthread_mutex_unlock (&self->lock);
  return n;
}

/* The heads are not written again, since other threads may be reading them. */
static gboolean
inflate_run (PsUnitStream *self, guint index)
{
  g_autoptr (PsElfInflater) inflater = ps_elf_inflater_new (self->file, &self->compression);
  guint64 start = self->starts[index], end = self->starts[index + 1];

  if (!ps_elf_inflater_restore (inflater, self->runs[index].checkpoint))
    return FALSE;

  for (guint64 at = start; at < end; at = get_unit_end (self, at))
    if (!ps_elf_inflater_read (inflater, NULL, get_head_end (self, at) - at) ||
        !inflate_body (self, inflater, at, TRUE))
      return FALSE;

  return end == self->compression.size
             ? ps_elf_inflater_finish (inflater)
             : ps_elf_inflater_agrees (inflater, self->runs[index + 1].checkpoint);
}

static gboolean
fill_run (PsUnitStream *self, guint index, gboolean for_good)
{
  Run *run = &self->runs[index];

  pthread_mutex_lock (&run->lock);
  if (!run->is_filled && !atomic_load (&self->failed) && !inflate_run (self, index))
    atomic_store (&self->failed, TRUE);
  run->is_filled = TRUE;
  run->is_fetched |= for_good;
  pthread_mutex_unlock (&run->lock);
  return !atomic_load (&self->failed);
}

/* Counts a unit of the run as returned, or else starts the count anew. Empties the run if no more
 * are expected. */
static void
settle_run (PsUnitStream *self, guint index, gboolean is_returned)
{
  guint64 start = self->starts[index], end = self->starts[index + 1];
  Run *run = &self->runs[index];
  guint n_expected;

  pthread_mutex_lock (&self->lock);
  n_expected = count_expected_locked (self, start, end);
  pthread_mutex_unlock (&self->lock);

  pthread_mutex_lock (&run->lock);
  run->n_returned = is_returned ? run->n_returned + 1 : 0;
  if (run->is_filled && !run->is_fetched && run->n_returned == n_expected)
    {
      for (guint64 at = start; at < end; at = get_unit_end (self, at))
        advise (self, get_head_end (self, at), get_unit_end (self, at), MADV_DONTNEED);
      run->is_filled = FALSE;
    }
  pthread_mutex_unlock (&run->lock);
}

/* PS_NONE when there is none. */
static guint32
find_run (PsUnitStream *self, guint64 offset)
{
  PsAddresses starts = { self->starts, wait_for (self, offset) };

  if (offset >= self->compression.size || atomic_load (&self->failed))
    return PS_NONE;
  return ps_addresses_from (&starts, offset + 1) - 1;
}

gboolean
ps_unit_stream_fetch (PsUnitStream *self, guint64 offset)
{
  guint32 index = find_run (self, offset);

  return index != PS_NONE && fill_run (self, index, TRUE);
}

void
ps_unit_stream_expect (PsUnitStream *self, const PsAddresses *offsets)
{
  guint n_runs;

  pthread_mutex_lock (&self->lock);
  g_array_set_size (self->expected, 0);
  g_array_append_vals (self->expected, offsets->values, offsets->n);
  n_runs = self->n_runs;
  pthread_mutex_unlock (&self->lock);

  for (guint i = 0; i < n_runs; i++)
    settle_run (self, i, FALSE);
}

gboolean
ps_unit_stream_borrow (PsUnitStream *self, guint64 offset)
{
  guint32 index = find_run (self, offset);

  return index != PS_NONE && fill_run (self, index, FALSE);
}

void
ps_unit_stream_return (PsUnitStream *self, guint64 offset)
{
  guint32 index = find_run (self, offset);

  if (index != PS_NONE)
    settle_run (self, index, TRUE);
}

static void
fetch_run (guint index, guint worker, gpointer data)
{
  fill_run (data, index, TRUE);
}

gboolean
ps_unit_stream_fetch_all (PsUnitStream *self, GError **error)
{
  ps_parallel_for (wait_for (self, G_MAXUINT64), fetch_run, self);
  return ps_unit_stream_wait (self, error);
}

gboolean
ps_unit_stream_wait (PsUnitStream *self, GError **error)
{
  wait_for (self, G_MAXUINT64);
  if (!atomic_load (&self->failed))
    return TRUE;

  if (!g_cancellable_set_error_if_cancelled (self->cancellable, error))
    ps_elf_file_refuse_section (self->file, self->section, PS_ERROR_CORRUPT, error);
  return FALSE;
}
