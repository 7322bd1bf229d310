/* The first pass must go from each record to the next, and with stack copies that is a system call
 * for each sample. Scouts do it ahead of the walk on the other cores, a slice of the file at a
 * time. A scout may take other bytes for records, which does no harm: a run is used only when the
 * walk arrives exactly at its start, and from there the walk would have found the same. */

#include <pthread.h>

#include "ps-parallel.h"
#include "ps-walk-private.h"

#define SLICE_SIZE (16 << 20)
#define BUFFER_SIZE (2 * PS_RESYNC_REACH)
#define READ_SIZE (128 * 1024)
#define SMALL_READ_SIZE 64
#define MIN_RUN_SIZE PS_BIG_SAMPLE_SIZE
#define MAX_WASTE (2 << 20) /* bytes outside runs, after which a scout gives up */

struct _PsSurvey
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
  const PsSurvey *survey;
  guint8 *buffer;
  guint64 offset;
  gsize size;
} Scout;

static gboolean
fill (Scout *self, guint64 offset, gsize size)
{
  const PsPart *part = self->survey->part;

  self->offset = offset;
  self->size = MIN (size, part->end - offset);
  return self->size >= PS_RECORD_HEADER_SIZE &&
         ps_file_read_at (self->survey->file, part->fd, self->buffer, self->size, offset, NULL);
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
follow (Scout *self, guint64 offset, guint64 end, GArray *runs)
{
  const PsSurvey *survey = self->survey;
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

      record = ps_record_at (self->buffer + (offset - self->offset), survey->file->swap);
      if (record.size < PS_RECORD_HEADER_SIZE || record.size > survey->part->end - offset)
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

static GArray *
scout_slice (const PsSurvey *survey, guint index)
{
  guint64 start = survey->part->start + (guint64) index * SLICE_SIZE;
  g_autofree guint8 *buffer = g_malloc (BUFFER_SIZE);
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (PsRun));
  Scout scout = { survey, buffer };
  gssize at = -1;

  if (!ps_progress_cancelled (survey->progress, NULL) && fill (&scout, start, BUFFER_SIZE))
    at = ps_find_records (survey->file, buffer, scout.size, PS_RESYNC_REACH, FALSE);
  if (at >= 0)
    follow (&scout, start + at, MIN (start + SLICE_SIZE, survey->part->end), runs);
  return runs;
}

/* Returns whether a slice was left. The lock is held, but not while it works. */
static gboolean
scout_next_slice (PsSurvey *self)
{
  guint index = self->n_taken;
  GArray *runs;

  if (index == self->n_slices)
    return FALSE;

  self->n_taken++;
  pthread_mutex_unlock (&self->lock);
  runs = scout_slice (self, index);
  pthread_mutex_lock (&self->lock);

  self->runs[index] = runs;
  pthread_cond_signal (&self->slice_done);
  return TRUE;
}

static void *
scout_the_rest (void *data)
{
  PsSurvey *self = data;

  pthread_mutex_lock (&self->lock);
  while (scout_next_slice (self))
    continue;
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

PsSurvey *
ps_survey_new (const PsFile *file, const PsPart *part, const PsProgress *progress)
{
  guint64 size = part->end - part->start;
  guint n_slices = size > SLICE_SIZE ? (size + SLICE_SIZE - 1) / SLICE_SIZE : 0;
  guint wanted = MIN (n_slices, ps_n_workers ());
  PsSurvey *self = g_new (PsSurvey, 1);

  *self = (PsSurvey){ file, part, progress, n_slices, .runs = g_new0 (GArray *, n_slices) };
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->slice_done, NULL);

  while (self->n_threads + 1 < wanted &&
         pthread_create (&self->threads[self->n_threads], NULL, scout_the_rest, self) == 0)
    self->n_threads++;
  return self;
}

void
ps_survey_finish (PsSurvey *self)
{
  scout_the_rest (self);
  for (; self->n_threads > 0; self->n_threads--)
    pthread_join (self->threads[self->n_threads - 1], NULL);
}

void
ps_survey_free (PsSurvey *self)
{
  /* So that no more are begun. */
  pthread_mutex_lock (&self->lock);
  self->n_taken = self->n_slices;
  pthread_mutex_unlock (&self->lock);
  ps_survey_finish (self);

  for (guint i = 0; i < self->n_slices; i++)
    g_clear_pointer (&self->runs[i], g_array_unref);
  pthread_cond_destroy (&self->slice_done);
  pthread_mutex_destroy (&self->lock);
  g_free (self->runs);
  g_free (self);
}

/* Scouts later slices in place of waiting. */
static const GArray *
await_slice (PsSurvey *self, guint index)
{
  const GArray *runs;

  pthread_mutex_lock (&self->lock);
  while ((runs = self->runs[index]) == NULL)
    if (!scout_next_slice (self))
      pthread_cond_wait (&self->slice_done, &self->lock);
  pthread_mutex_unlock (&self->lock);
  return runs;
}

const PsRun *
ps_survey_find (PsSurvey *self, guint64 offset)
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
