/* The first pass must go from each record to the next, and with stack copies that is a system call
 * for each sample. Scanners do it ahead of the walk on the other cores, a slice of the file at a
 * time. A scanner may take other bytes for records, which does no harm: a run is used only when the
 * walk arrives exactly at its start, and from there the walk would have found the same. */

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "ps-parallel.h"
#include "ps-walk-private.h"

#define SLICE_SIZE (16 << 20)
#define BUFFER_SIZE (2 * PS_RESYNC_REACH)
#define READ_SIZE (128 * 1024)
#define SMALL_READ_SIZE 64
#define MIN_RUN_SIZE PS_BIG_SAMPLE_SIZE
#define MAX_WASTE (2 << 20) /* bytes outside runs, after which a scanner gives up */

struct _PsPrescan
{
  const PsFile *file;
  const PsPart *part;
  const PsProgress *progress;
  guint n_slices;

  pthread_mutex_t lock;
  pthread_cond_t slice_done;
  guint n_taken;
  GArray **runs; /* for each slice that is done */

  /* The walk's */
  pthread_t threads[PS_MAX_WORKERS];
  guint n_threads;
  const GArray *slice;
  guint slice_index, next_run;
};

typedef struct
{
  const PsPrescan *prescan;
  int fd;
  guint8 *buffer;
  guint64 offset;
  gsize size;
} Scanner;

static gboolean
fill (Scanner *self, guint64 offset, gsize size)
{
  const PsPart *part = self->prescan->part;

  self->offset = offset;
  self->size = MIN (size, part->end - offset);
  return self->size >= PS_RECORD_HEADER_SIZE &&
         ps_file_read_at (self->prescan->file, self->fd, self->buffer, self->size, offset, NULL);
}

/* Returns the bytes that were not worth keeping. */
static gsize
end_run (GArray *runs, PsRun *run)
{
  gsize waste = run->size < MIN_RUN_SIZE ? run->size : 0;

  if (run->size >= MIN_RUN_SIZE)
    g_array_append_val (runs, *run);
  *run = (PsRun){ 0 };
  return waste;
}

static void
follow (Scanner *self, guint64 offset, guint64 end, GArray *runs)
{
  const PsPrescan *prescan = self->prescan;
  PsRecord record = { 0 };
  PsRun run = { 0 };
  gsize waste = 0, read_size = READ_SIZE;

  for (; offset < end && waste < MAX_WASTE; offset += record.size)
    {
      if (offset + PS_RECORD_HEADER_SIZE > self->offset + self->size)
        {
          read_size = record.size >= PS_BIG_SAMPLE_SIZE ? SMALL_READ_SIZE
                                                        : CLAMP (read_size * 4, 2048, READ_SIZE);
          if (!fill (self, offset, read_size))
            break;
        }

      record = ps_record_at (self->buffer + (offset - self->offset), prescan->file->swap);
      if (record.size < PS_RECORD_HEADER_SIZE || record.size > prescan->part->end - offset)
        break;

      if (record.type != PERF_RECORD_SAMPLE)
        {
          waste += end_run (runs, &run) + record.size;
          continue;
        }

      if (run.n_samples++ == 0)
        run.offset = offset;
      run.size += record.size;
      run.last_size = record.size;
      if (run.size >= PS_EXTENT_SIZE)
        end_run (runs, &run);
    }

  end_run (runs, &run);
}

/* Every read counts a reference to its open file, so cores that share one wait for each other.
 * Gives @fd itself when the file cannot be opened again. */
static int
open_again (int fd)
{
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  int own = open (path, O_RDONLY | O_CLOEXEC);

  return own >= 0 ? own : fd;
}

static GArray *
scan_slice (const PsPrescan *prescan, guint index)
{
  guint64 start = prescan->part->start + (guint64) index * SLICE_SIZE;
  g_autofree guint8 *buffer = g_malloc (BUFFER_SIZE);
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (PsRun));
  Scanner scanner = { prescan, open_again (prescan->part->fd), buffer };
  gssize at = -1;

  if (!ps_progress_cancelled (prescan->progress, NULL) && fill (&scanner, start, BUFFER_SIZE))
    at = ps_find_records (prescan->file, buffer, scanner.size, PS_RESYNC_REACH, FALSE);
  if (at >= 0)
    follow (&scanner, start + at, MIN (start + SLICE_SIZE, prescan->part->end), runs);
  if (scanner.fd != prescan->part->fd)
    close (scanner.fd);
  return runs;
}

/* Returns whether a slice was left. The lock is held, but not while it works. */
static gboolean
scan_next_slice (PsPrescan *self)
{
  guint index = self->n_taken;
  GArray *runs;

  if (index == self->n_slices)
    return FALSE;

  self->n_taken++;
  pthread_mutex_unlock (&self->lock);
  runs = scan_slice (self, index);
  pthread_mutex_lock (&self->lock);

  self->runs[index] = runs;
  pthread_cond_signal (&self->slice_done);
  return TRUE;
}

static void *
scan_the_rest (void *data)
{
  PsPrescan *self = data;

  pthread_mutex_lock (&self->lock);
  while (scan_next_slice (self))
    continue;
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

PsPrescan *
ps_prescan_new (const PsFile *file, const PsPart *part, const PsProgress *progress)
{
  guint64 size = part->end - part->start;
  guint n_slices = size > SLICE_SIZE ? (size + SLICE_SIZE - 1) / SLICE_SIZE : 0;
  guint wanted = MIN (n_slices, ps_n_workers ());
  PsPrescan *self = g_new (PsPrescan, 1);

  *self = (PsPrescan){ file, part, progress, n_slices, .runs = g_new0 (GArray *, n_slices) };
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->slice_done, NULL);

  while (self->n_threads + 1 < wanted &&
         pthread_create (&self->threads[self->n_threads], NULL, scan_the_rest, self) == 0)
    self->n_threads++;
  return self;
}

void
ps_prescan_finish (PsPrescan *self)
{
  scan_the_rest (self);
  for (; self->n_threads > 0; self->n_threads--)
    pthread_join (self->threads[self->n_threads - 1], NULL);
}

void
ps_prescan_free (PsPrescan *self)
{
  /* So that no more are begun. */
  pthread_mutex_lock (&self->lock);
  self->n_taken = self->n_slices;
  pthread_mutex_unlock (&self->lock);
  ps_prescan_finish (self);

  for (guint i = 0; i < self->n_slices; i++)
    g_clear_pointer (&self->runs[i], g_array_unref);
  pthread_cond_destroy (&self->slice_done);
  pthread_mutex_destroy (&self->lock);
  g_free (self->runs);
  g_free (self);
}

/* Scans later slices in place of waiting. */
static const GArray *
await_slice (PsPrescan *self, guint index)
{
  const GArray *runs;

  pthread_mutex_lock (&self->lock);
  while ((runs = self->runs[index]) == NULL)
    if (!scan_next_slice (self))
      pthread_cond_wait (&self->slice_done, &self->lock);
  pthread_mutex_unlock (&self->lock);
  return runs;
}

const PsRun *
ps_prescan_find (PsPrescan *self, guint64 offset)
{
  guint64 index = (offset - self->part->start) / SLICE_SIZE;

  if (index >= self->n_slices)
    return NULL;

  if (self->slice == NULL || index != self->slice_index)
    {
      self->slice = await_slice (self, index);
      self->slice_index = index;
      self->next_run = 0;
    }

  for (; self->next_run < self->slice->len; self->next_run++)
    if (g_array_index (self->slice, PsRun, self->next_run).offset >= offset)
      return &g_array_index (self->slice, PsRun, self->next_run);
  return NULL;
}
