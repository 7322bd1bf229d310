/* The second pass over the file: every worker turns chunks of records into rows. */

#include "config.h"

#include "ps-load-private.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

#define MOST_STACKS_RESERVED (1 << 18)

#define LEAST_SHARDS 4
#define ROWS_PER_SHARD 250000
#define CHUNKS_PER_SHARD 768

typedef struct
{
  PsLoad *load;
  PsChunkReader *reader;
  GArray *kept; /* the numbers of the chunks that the lookahead has */
  atomic_uint n_kept_taken, n_done;
} Pass;

typedef struct
{
  PsLoad *load;
  PsShard *shard;
  PsStackBuilder *builder;
  PsStackInterner *interner;
  guint32 first_row, row, end_row;

  /* Of the last sample, and most likely of the next. */
  PsContext context;
  gint32 pid, tid;
  guint64 cgroup;
  guint32 thread;
} Worker;

static void
enter_context (Worker *self, const PsRawSample *sample, guint64 position)
{
  PsMoment moment = ps_machine_moment (self->load->machine, sample->time, position);
  guint32 thread;

  if (sample->tid == self->tid && sample->pid == self->pid && sample->cgroup == self->cgroup &&
      ps_context_holds_at (&self->context, moment))
    return;

  self->pid = sample->pid;
  self->tid = sample->tid;
  self->cgroup = sample->cgroup;
  self->context = ps_machine_get_context (self->load->machine, sample->pid, sample->tid, moment);
  thread = ps_key_table_intern (
      &self->shard->threads, (PsKey){ (guint32) self->pid, (guint32) self->tid, self->context.comm,
                                      ps_file_find_cgroup (self->load->file, self->cgroup) });
  self->thread = PS_SHARD_THREAD (self->shard - self->load->shards, thread);
}

static void
add_branches (Worker *self, const PsRawSample *sample)
{
  GArray *branches = self->shard->branches;
  guint first = branches->len;

  g_array_set_size (branches, first + sample->n_branches);
  self->shard->totals.branch_entries += sample->n_branches;

  for (guint32 i = 0; i < sample->n_branches; i++)
    {
      PsRawBranch raw = ps_raw_sample_get_branch (sample, i);

      self->shard->totals.branch_mispredicted += raw.mispredicted;
      g_array_index (branches, PsBranch, first + i) = (PsBranch){
        .from = ps_stack_interner_add_branch_end (self->interner, raw.from),
        .to = ps_stack_interner_add_branch_end (self->interner, raw.to),
        .mispredicted = raw.mispredicted,
        .predicted = raw.predicted,
        .in_transaction = raw.in_transaction,
        .abort = raw.abort,
        .cycles = raw.cycles,
        .type = raw.type,
        .speculation = raw.speculation,
        .new_type = raw.new_type,
      };
    }
}

/* A lone counter has the sample's own id. Only its times would make that worth reading. */
static inline gboolean
names_counters (const PsRawSample *sample)
{
  guint64 format = sample->attr->read_format;

  return sample->n_counters > 0 &&
         ((format & PERF_FORMAT_ID) ||
          (!(format & PERF_FORMAT_GROUP) && sample->id != 0 && sample->time_running > 0));
}

static void
add_sample (Worker *self, const PsRawSample *sample, const PsUnwound *unwound, guint64 position)
{
  PsProfile *profile = self->load->profile;
  PsSamples *samples = &profile->samples;
  guint32 first_branch = self->shard->branches->len;
  gboolean reads_counters = names_counters (sample);
  const PsRawFrames *frames;
  PsStackEnd end;
  guint32 queued;

  enter_context (self, sample, position);
  frames = ps_stack_builder_build (self->builder, sample, unwound, &self->context, &end);
  ps_stack_interner_enter (self->interner, &self->context, sample->time);
  queued = ps_stack_interner_queue (self->interner, frames);
  if (sample->n_branches > 0)
    add_branches (self, sample);
  if (sample->addr != 0)
    ps_load_note_access (self->load, self->shard, sample, position);
  if (sample->raw != NULL)
    ps_note_reader_read (&self->load->note_reader, sample, position, self->shard->notes);

  self->shard->totals.callchain_entries += frames->n_recorded;

  for (guint32 i = 0; i < (reads_counters ? sample->n_counters : 1) && self->row < self->end_row;
       i++)
    {
      const PsAttr *attr = sample->attr;
      guint32 row = self->row;

      samples->period[row] = sample->period;
      if (reads_counters)
        {
          PsCounter counter = ps_raw_sample_get_counter (sample, i);

          if ((attr = ps_file_find_attr (self->load->file, counter.id)) == NULL)
            continue;

          /* An inherited counter counts for each thread apart. */
          samples->period[row] = counter.value;
          self->load->counters[row] = (PsReading){
            (ps_hash64 (counter.id) + (attr->inherit ? 2 * (guint64) sample->tid : 0)) | 1,
            sample->time_enabled, sample->time_running, sample->tid
          };
        }

      self->row++;
      samples->time[row] = sample->time;
      samples->position[row] = position;
      samples->thread[row] = self->thread;
      samples->stack[row] = queued;
      samples->cpu[row] = sample->cpu >= 0 && sample->cpu <= G_MAXINT16 ? sample->cpu : -1;
      if (attr->index != 0)
        samples->event[row] = attr->index;
      samples->stack_end[row] = end;

      if (samples->weight != NULL)
        samples->weight[row] = sample->weight;
      if (samples->data_src != NULL)
        samples->data_src[row] = sample->data_src;
      if (samples->first_branch != NULL)
        {
          samples->first_branch[row] = first_branch;
          samples->n_branches[row] = sample->n_branches;
        }
    }
}

/* Several releases of perf give the off-CPU samples of long waits the two ids the wrong way round.
 */
static void
mend_off_cpu_ids (const PsMachine *machine, PsRawSample *sample)
{
  gint32 pid = sample->tid;

  if (!ps_machine_has_process (machine, sample->pid) && ps_machine_has_process (machine, pid))
    {
      sample->tid = sample->pid;
      sample->pid = pid;
    }
}

/* A PsLookaheadFunc. */
static void
take_sample (PsRawSample *sample, guint64 position, const PsUnwound *unwound, gpointer data)
{
  Worker *self = data;

  if (sample == NULL)
    {
      self->shard->n_malformed++;
      return;
    }

  if (sample->raw != NULL && ps_attr_is_off_cpu (sample->attr))
    mend_off_cpu_ids (self->load->machine, sample);
  add_sample (self, sample, unwound, position);
}

static void
begin_rows (Worker *self, guint chunk)
{
  guint64 first, n;

  ps_file_get_chunk_slots (self->load->file, chunk, &first, &n);
  self->row = self->first_row = first;
  self->end_row = first + n;
}

static void
end_rows (Worker *self)
{
  PsSamples *samples = &self->load->profile->samples;
  const guint32 *stacks = ps_stack_interner_answer (self->interner);

  for (guint32 row = self->first_row; row < self->row; row++)
    samples->stack[row] = stacks[samples->stack[row]];
  while (self->row < self->end_row)
    samples->event[self->row++] = PS_NO_EVENT;
}

/* This and the next return FALSE when they have no more. */
static gboolean
read_chunk (Worker *self, Pass *pass, PsChunk *chunk)
{
  const PsFile *file = self->load->file;
  PsRawSample sample = { 0 };
  PsRecord record;

  if (self->shard->error != NULL ||
      !ps_chunk_reader_next (pass->reader, chunk, &self->shard->error))
    return FALSE;

  begin_rows (self, chunk->index);
  while (ps_chunk_next_record (chunk, &record))
    if (record.type == PERF_RECORD_SAMPLE)
      take_sample (ps_file_decode_next_sample (file, &record, &sample) ? &sample : NULL,
                   record.position, NULL, self);
  end_rows (self);
  return TRUE;
}

static gboolean
read_kept_chunk (Worker *self, Pass *pass)
{
  guint next = atomic_fetch_add (&pass->n_kept_taken, 1);

  if (self->shard->error != NULL || next >= pass->kept->len)
    return FALSE;

  begin_rows (self, g_array_index (pass->kept, guint, next));
  ps_lookahead_take_chunk (self->load->lookahead, g_array_index (pass->kept, guint, next),
                           take_sample, self);
  end_rows (self);
  return TRUE;
}

static void
work (guint index, guint worker, gpointer data)
{
  Pass *pass = data;
  PsLoad *load = pass->load;
  PsShard *shard = &load->shards[index];
  Worker self = { load, shard };
  g_auto (PsChunk) chunk = { 0 };
  guint n_chunks = ps_file_get_n_chunks (load->file);
  guint32 limit = PS_MAX_STACK_NODES / load->n_shards;

  shard->branches = g_array_new (FALSE, FALSE, sizeof (PsBranch));
  shard->notes = g_array_new (FALSE, FALSE, sizeof (PsRawNote));
  self.builder =
      ps_stack_builder_new (load->machine, load->objects, load->tables, load->profile->info);
  ps_stack_builder_set_deferred_chains (self.builder, &load->deferred);
  self.interner = ps_stack_interner_new (load->machine, load->objects, &shard->local);
  ps_stack_table_reserve (&shard->local.stacks,
                          MIN (load->profile->samples.n / load->n_shards, MOST_STACKS_RESERVED));

  /* Only one worker at a time can decompress, so the others begin with what was kept. */
  while (!ps_progress_cancelled (&load->progress, &shard->error) &&
         ((index > 0 && read_kept_chunk (&self, pass)) || read_chunk (&self, pass, &chunk) ||
          read_kept_chunk (&self, pass)))
    {
      ps_progress_report (&load->progress, NULL,
                          0.2 + 0.5 * atomic_fetch_add (&pass->n_done, 1) / n_chunks);

      if (shard->local.stacks.n > limit || shard->branches->len > limit)
        {
          g_set_error (&shard->error, PS_ERROR, PS_ERROR_LIMIT,
                       _ ("The recording is over the limit of %u distinct frames or branches"),
                       PS_MAX_STACK_NODES);
          break;
        }
      if (shard->threads.n > PS_MAX_THREADS)
        {
          g_set_error (&shard->error, PS_ERROR, PS_ERROR_LIMIT,
                       _ ("The recording is over the limit of %u threads"), PS_MAX_THREADS);
          break;
        }
    }

  ps_stack_builder_free (self.builder);
  ps_stack_interner_free (self.interner);
  ps_stack_table_freeze (&shard->local.stacks);
}

static void
allocate_columns (PsLoad *self, guint32 n)
{
  PsSamples *samples = &self->profile->samples;
  guint64 fields = 0;

  for (guint i = 0; i < ps_file_get_n_attrs (self->file); i++)
    fields |= ps_file_get_attr (self->file, i)->sample_type;

  ps_samples_allocate (samples, n);

  if (fields & PERF_SAMPLE_READ)
    self->counters = g_new0 (PsReading, n);
  if (fields & PERF_SAMPLE_WEIGHT_TYPE)
    samples->weight = g_new (guint64, n);
  if (fields & PERF_SAMPLE_DATA_SRC)
    samples->data_src = g_new (guint64, n);
  if (fields & PERF_SAMPLE_BRANCH_STACK)
    {
      samples->first_branch = g_new (guint32, n);
      samples->n_branches = g_new (guint16, n);
    }
}

/* Those that need not be read again. */
static GArray *
list_kept_chunks (PsLoad *self, PsChunkReader *reader)
{
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (guint));

  if (self->lookahead == NULL)
    return kept;

  ps_lookahead_check (self->lookahead);
  for (guint i = 0; i < ps_file_get_n_chunks (self->file); i++)
    if (ps_lookahead_has_chunk (self->lookahead, i))
      {
        ps_chunk_reader_skip (reader, i);
        g_array_append_val (kept, i);
      }
  return kept;
}

/* Each shard has caches of its own, and finds again most of the stacks that the others have. */
static guint
count_shards (const PsFile *file)
{
  guint n_chunks = ps_file_get_n_chunks (file);
  guint worthwhile =
      LEAST_SHARDS + ps_file_get_n_slots (file) / ROWS_PER_SHARD + n_chunks / CHUNKS_PER_SHARD;

  return CLAMP (MIN (n_chunks, worthwhile), 1, ps_n_workers ());
}

gboolean
ps_load_read_samples (PsLoad *self, GError **error)
{
  PsProfile *profile = self->profile;
  g_autoptr (PsChunkReader) reader = NULL;
  g_autoptr (GArray) kept = NULL;
  guint64 n_slots = ps_file_get_n_slots (self->file), n_malformed = 0;
  Pass pass = { self };

  if (n_slots > PS_MAX_SAMPLES)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("The recording is over the limit of %u samples"), PS_MAX_SAMPLES);
      return FALSE;
    }

  allocate_columns (self, n_slots);
  ps_note_reader_init (&self->note_reader, profile->info);
  self->n_shards = count_shards (self->file);
  pass.reader = reader = ps_chunk_reader_new (self->file);
  pass.kept = kept = list_kept_chunks (self, reader);
  ps_parallel_for (self->n_shards, work, &pass);

  for (guint i = 0; i < self->n_shards; i++)
    {
      PsShard *shard = &self->shards[i];

      if (shard->error != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&shard->error));
          return FALSE;
        }

      profile->totals.callchain_entries += shard->totals.callchain_entries;
      profile->totals.branch_entries += shard->totals.branch_entries;
      profile->totals.branch_mispredicted += shard->totals.branch_mispredicted;
      n_malformed += shard->n_malformed;
    }

  if (n_malformed > 0)
    g_ptr_array_add (
        profile->warnings,
        g_strdup_printf (
            ngettext ("%u sample is malformed or of no known event, and is left out.",
                      "%u samples are malformed or of no known event, and are left out.",
                      n_malformed),
            (guint) n_malformed));
  return TRUE;
}
