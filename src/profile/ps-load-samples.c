/* The second pass over the file: every worker turns chunks of records into rows. */

#include "config.h"

#include "ps-load-private.h"

#include <glib/gi18n.h>

typedef struct
{
  PsLoad *load;
  PsChunkReader *reader;
  PsUnwindTables *tables;
} Pass;

typedef struct
{
  PsLoad *load;
  PsShard *shard;
  PsStackBuilder *builder;
  PsStackInterner *interner;
  guint32 row, end_row;

  /* Of the last sample, and most likely of the next. */
  PsContext context;
  gint32 pid, tid;
  guint32 thread;
} Worker;

static void
enter_context (Worker *self, const PsRawSample *sample, guint64 position)
{
  PsMoment moment = ps_machine_moment (self->load->machine, sample->time, position);

  if (sample->tid == self->tid && sample->pid == self->pid &&
      !ps_moment_before (moment, self->context.from) &&
      ps_moment_before (moment, self->context.until))
    return;

  self->pid = sample->pid;
  self->tid = sample->tid;
  self->context = ps_machine_get_context (self->load->machine, sample->pid, sample->tid, moment);
  self->thread =
      ps_key_table_intern (&self->shard->threads,
                           (PsKey){ (guint32) self->pid, (guint32) self->tid, self->context.comm });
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

static void
add_sample (Worker *self, const PsRawSample *sample, guint64 position)
{
  PsProfile *profile = self->load->profile;
  PsSamples *samples = &profile->samples;
  guint32 first_branch = self->shard->branches->len;
  gboolean reads_counters = sample->n_counters > 0 && (sample->attr->read_format & PERF_FORMAT_ID);
  const PsRawFrames *frames;
  PsStackEnd end;
  guint32 queued;

  enter_context (self, sample, position);
  frames = ps_stack_builder_build (self->builder, sample, &self->context, &end);
  ps_stack_interner_enter (self->interner, &self->context, sample->time);
  queued = ps_stack_interner_queue (self->interner, frames);
  if (sample->n_branches > 0)
    add_branches (self, sample);
  if (!self->load->has_switch_records &&
      ps_sched_switch_matches (&self->load->sched_switch, sample->attr))
    ps_sched_switch_read (&self->load->sched_switch, sample, self->shard->switches);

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

          if ((attr = ps_file_find_attr (profile->file, counter.id)) == NULL)
            continue;

          /* An inherited counter counts for each thread apart. */
          samples->period[row] = counter.value;
          self->load->counters[row] =
              (ps_hash64 (counter.id) + (attr->inherit ? 2 * (guint64) sample->tid : 0)) | 1;
        }

      self->row++;
      samples->time[row] = sample->time;
      samples->position[row] = position;
      samples->thread[row] = self->thread;
      samples->stack[row] = queued;
      samples->path[row] = self->shard - self->load->shards;
      samples->cpu[row] = sample->cpu >= 0 && sample->cpu <= G_MAXINT16 ? sample->cpu : -1;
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

static void
read_chunk (Worker *self, PsChunk *chunk)
{
  PsProfile *profile = self->load->profile;
  const guint32 *stacks;
  PsRecord record;

  self->row = chunk->first_slot;
  self->end_row = chunk->first_slot + chunk->n_slots;

  while (ps_chunk_next_record (chunk, &record))
    {
      PsRawSample sample;

      if (record.type != PERF_RECORD_SAMPLE)
        continue;

      if (!ps_file_decode_sample (profile->file, &record, &sample))
        {
          self->shard->n_malformed++;
          continue;
        }

      if (sample.raw != NULL && ps_attr_is_off_cpu (sample.attr))
        mend_off_cpu_ids (self->load->machine, &sample);
      add_sample (self, &sample, record.position);
    }

  stacks = ps_stack_interner_answer (self->interner);
  for (guint32 row = chunk->first_slot; row < self->row; row++)
    profile->samples.stack[row] = stacks[profile->samples.stack[row]];
  while (self->row < self->end_row)
    profile->samples.event[self->row++] = PS_NO_EVENT;
}

static void
work (guint index, guint worker, gpointer data)
{
  Pass *pass = data;
  PsLoad *load = pass->load;
  PsShard *shard = &load->shards[index];
  Worker self = { load, shard };
  g_auto (PsChunk) chunk = { 0 };
  guint n_chunks = ps_file_get_n_chunks (load->profile->file);
  guint32 limit = PS_MAX_STACK_NODES / load->n_shards;

  shard->branches = g_array_new (FALSE, FALSE, sizeof (PsBranch));
  shard->switches = g_array_new (FALSE, FALSE, sizeof (PsSwitch));
  self.builder =
      ps_stack_builder_new (load->machine, load->objects, pass->tables, load->profile->info);
  self.interner = ps_stack_interner_new (load->machine, load->objects, &shard->local);

  while (!ps_progress_cancelled (&load->progress, &shard->error) &&
         ps_chunk_reader_next (pass->reader, &chunk, &shard->error))
    {
      read_chunk (&self, &chunk);
      ps_progress_report (&load->progress, NULL, 0.2 + 0.5 * chunk.index / n_chunks);

      if (shard->local.stacks.n > limit || shard->branches->len > limit)
        {
          g_set_error (&shard->error, PS_ERROR, PS_ERROR_LIMIT,
                       _ ("The recording is over the limit of %u distinct frames or branches"),
                       PS_MAX_STACK_NODES);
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

  for (guint i = 0; i < ps_file_get_n_attrs (self->profile->file); i++)
    fields |= ps_file_get_attr (self->profile->file, i)->sample_type;

  ps_samples_allocate (samples, n);

  if (fields & PERF_SAMPLE_READ)
    self->counters = g_new0 (guint64, n);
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

gboolean
ps_load_read_samples (PsLoad *self, GError **error)
{
  PsProfile *profile = self->profile;
  g_autoptr (PsChunkReader) reader = NULL;
  guint64 n_slots = ps_file_get_n_slots (profile->file), n_malformed = 0;
  Pass pass = { self };

  if (n_slots > PS_MAX_SAMPLES)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("The recording is over the limit of %u samples"), PS_MAX_SAMPLES);
      return FALSE;
    }

  allocate_columns (self, n_slots);
  self->sched_switch = ps_sched_switch_find (profile->info);
  self->has_switch_records = profile->n_switches > 0;
  self->n_shards = CLAMP (ps_file_get_n_chunks (profile->file), 1, ps_n_workers ());
  pass.reader = reader = ps_chunk_reader_new (profile->file);
  pass.tables = ps_unwind_tables_new (profile->info->arch);
  ps_parallel_for (self->n_shards, work, &pass);
  ps_unwind_tables_free (pass.tables);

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
