/* The first pass must go from each record to the next, and with stack copies that is a system call
 * for each sample. Scouts do it ahead of time on every core, each starting somewhere in the file.
 * A scout may take other bytes for records, which does no harm: a run is used only when the walk
 * arrives exactly at its start, and from there the walk would have found the same. */

#include "ps-parallel.h"
#include "ps-walk-private.h"

#define SLICE_SIZE (16 << 20)
#define BUFFER_SIZE (2 * PS_RESYNC_REACH)
#define READ_SIZE (128 * 1024)
#define SMALL_READ_SIZE 64
#define MIN_RUN_SIZE PS_BIG_SAMPLE_SIZE
#define MAX_WASTE (2 << 20) /* bytes outside runs, after which a scout gives up */

typedef struct
{
  const PsFile *file;
  const PsPart *part;
  const PsProgress *progress;
  GArray **runs; /* for each slice */
} Survey;

typedef struct
{
  const Survey *survey;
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
  const Survey *survey = self->survey;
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

static void
scout_slice (guint index, guint worker, gpointer data)
{
  const Survey *survey = data;
  guint64 start = survey->part->start + (guint64) index * SLICE_SIZE;
  g_autofree guint8 *buffer = g_malloc (BUFFER_SIZE);
  Scout scout = { survey, buffer };
  gssize at = -1;

  survey->runs[index] = g_array_new (FALSE, FALSE, sizeof (PsRun));
  if (!ps_progress_cancelled (survey->progress, NULL) && fill (&scout, start, BUFFER_SIZE))
    at = ps_find_records (survey->file, buffer, scout.size, PS_RESYNC_REACH, FALSE);
  if (at >= 0)
    follow (&scout, start + at, MIN (start + SLICE_SIZE, survey->part->end), survey->runs[index]);
}

GArray *
ps_scout_runs (const PsFile *file, const PsPart *part, const PsProgress *progress)
{
  guint64 size = part->end - part->start;
  guint n_slices = size > SLICE_SIZE ? (size + SLICE_SIZE - 1) / SLICE_SIZE : 0;
  g_autofree GArray **slices = g_new (GArray *, n_slices);
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (PsRun));
  Survey survey = { file, part, progress, slices };

  if (n_slices > 0)
    ps_parallel_for (n_slices, scout_slice, &survey);

  for (guint i = 0; i < n_slices; i++)
    {
      g_array_append_vals (runs, slices[i]->data, slices[i]->len);
      g_array_unref (slices[i]);
    }

  return runs;
}
