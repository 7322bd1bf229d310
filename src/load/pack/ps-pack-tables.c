/* The order of the fields here is the stored format, and so are the values of the enumerations. To
 * change either takes a new PS_PACK_VERSION, with this one still read. */

#include "ps-pack-private.h"

#include <math.h>

#include "ps-load-events.h"
#include "ps-stack-builder.h"

G_STATIC_ASSERT (PS_UNIT_EVENTS == 4 && PS_DSO_OTHER == 6 && PS_ORIGIN_JIT == 4);
G_STATIC_ASSERT (PS_BINARY_VERIFIED == 3 && PS_STACK_END_OTHER_STACK == 11);
G_STATIC_ASSERT (PS_EVENT_KIND_OFF_CPU == 9 && PS_SKID_VARIABLE == 3 && PS_HAS_CGROUPS == 1 << 16);
G_STATIC_ASSERT (PS_N_FIXED_FUNCTIONS == 4 && PS_WAIT_CPU == 10 && PS_ENDED_LOST == 5);

/* A share is stored in these parts. */
#define WHOLE (1 << 30)

#define MAX_FRAMES_AT_ONE_ADDRESS 4096

/* The count of a table, which reading then allocates. @least is the fewest bytes of one entry. */
#define TABLE(codec, table, n, least)                                                              \
  G_STMT_START                                                                                     \
  {                                                                                                \
    PS_CODEC_FIELD (codec, n, ps_codec_count (codec, n, least));                                   \
    if (ps_codec_reads (codec))                                                                    \
      (table) = g_malloc0_n ((n) + 1, sizeof *(table));                                            \
  }                                                                                                \
  G_STMT_END

static void
transfer_optional_name (PsCodec *codec, PsProfile *profile, const char **name, gboolean is_text)
{
  char *string = (char *) *name;

  ps_codec_string (codec, &string, is_text);
  if (!ps_codec_reads (codec))
    return;

  *name = string != NULL ? g_string_chunk_insert_const (profile->strings, string) : NULL;
  g_free (string);
}

static void
transfer_name (PsCodec *codec, PsProfile *profile, const char **name, gboolean is_text)
{
  transfer_optional_name (codec, profile, name, is_text);
  ps_codec_require (codec, *name != NULL);
}

/* Text made safe to show has no line ends, so each line goes by itself. */
static void
transfer_lines (PsCodec *codec, PsProfile *profile, const char **text)
{
  g_auto (GStrv) parts = g_strsplit (*text != NULL ? *text : "", "\n", -1);
  g_autoptr (GPtrArray) lines = ps_codec_reads (codec) ? NULL : g_ptr_array_new ();
  g_autofree char *joined = NULL;

  for (char **part = parts; *part != NULL; part++)
    g_ptr_array_add (lines, *part);

  ps_codec_strings (codec, &lines, TRUE);
  if (!ps_codec_reads (codec) || lines->len == 0)
    return;

  g_ptr_array_add (lines, NULL);
  joined = g_strjoinv ("\n", (char **) lines->pdata);
  *text = g_string_chunk_insert_const (profile->strings, joined);
}

static void
transfer_event (PsCodec *codec, PsProfile *profile, PsEvent *event)
{
  transfer_name (codec, profile, &event->recorded_name, TRUE);
  PS_CODEC_FIELD (codec, event->name, event->recorded_name);
  PS_CODEC_INDEX (codec, event->kind, PS_N_EVENT_KINDS);
  PS_CODEC_INDEX (codec, event->unit, PS_N_UNITS);
  PS_CODEC_INDEX (codec, event->has, PS_HAS_SAMPLES);
  PS_CODEC_INDEX (codec, event->skid, PS_N_SKIDS);
  transfer_optional_name (codec, profile, &event->encoding.pmu, TRUE);
  PS_CODEC_NUMBER (codec, event->encoding.type);
  PS_CODEC_NUMBER (codec, event->encoding.config);
  PS_CODEC_NUMBER (codec, event->encoding.config1);
  PS_CODEC_NUMBER (codec, event->encoding.config2);
  transfer_name (codec, profile, &event->identity, TRUE);
  transfer_optional_name (codec, profile, &event->core, TRUE);
  PS_CODEC_INDEX (codec, event->whole, event - profile->events + 1);
  ps_codec_require (codec, profile->events[event->whole].whole == event->whole);
  PS_CODEC_INDEX (codec, event->leader, profile->n_events);
  PS_CODEC_NUMBER (codec, event->period);
  PS_CODEC_NUMBER (codec, event->frequency);
  PS_CODEC_NUMBER (codec, event->stack_copy_size);
  PS_CODEC_NUMBER (codec, event->chain_limit);
  PS_CODEC_FLAG (codec, event->overwritten);
  PS_CODEC_FIELD (
      codec, event->counted,
      (float) ps_codec_index (codec, lround (event->counted * (double) WHOLE), WHOLE + 1) / WHOLE);
  PS_CODEC_FLAG (codec, event->skips_switches);
  PS_CODEC_FLAG (codec, event->is_default);
}

/* Version 1 has only the attributes. */
static void
transfer_events (PsCodec *codec, PsProfile *profile, const PsAttrTable *table)
{
  if (codec->version >= 2)
    {
      TABLE (codec, profile->events, profile->n_events, 20);
      for (guint32 i = 0; i < profile->n_events && !codec->failed; i++)
        transfer_event (codec, profile, &profile->events[i]);
    }
  else if (!codec->failed)
    ps_load_describe_events (profile, table);

  ps_codec_require (codec, profile->n_events > 0 && profile->n_events <= PS_MAX_ATTRS &&
                               (table->attrs->len == 0 || table->attrs->len == profile->n_events));

  ps_codec_require (codec, profile->n_events == 2 || profile->n_events == 0 ||
                               !(profile->events[0].has & PS_HAS_SIDES));

  /* These are in the records alone. */
  for (guint32 i = 0; i < profile->n_events && table->attrs->len == 0; i++)
    ps_codec_require (codec, !(profile->events[i].has & (PS_HAS_PAYLOADS | PS_HAS_REGISTERS)));
}

static void
transfer_totals (PsCodec *codec, PsTotals *totals)
{
  PS_CODEC_NUMBER (codec, totals->callchain_entries);
  PS_CODEC_NUMBER (codec, totals->branch_entries);
  PS_CODEC_NUMBER (codec, totals->branch_mispredicted);
  PS_CODEC_NUMBER (codec, totals->lost_samples);
  PS_CODEC_NUMBER (codec, totals->lost_events);
  PS_CODEC_NUMBER (codec, totals->throttles);
  PS_CODEC_NUMBER (codec, totals->first_time);
  PS_CODEC_NUMBER (codec, totals->last_time);
  PS_CODEC_NUMBER (codec, totals->n_tids);
  ps_codec_require (codec, totals->first_time <= totals->last_time);
}

static void
transfer_threads (PsCodec *codec, PsProfile *profile)
{
  TABLE (codec, profile->threads, profile->n_threads, 6);
  for (PsThread *it = profile->threads; it != NULL && it < profile->threads + profile->n_threads;
       it++)
    {
      PS_CODEC_SIGNED (codec, it->pid);
      PS_CODEC_SIGNED (codec, it->tid);
      transfer_name (codec, profile, &it->comm, TRUE);
      transfer_name (codec, profile, &it->process, TRUE);
      if (codec->version >= 2)
        {
          transfer_optional_name (codec, profile, &it->cgroup, TRUE);
          transfer_optional_name (codec, profile, &it->file, TRUE);
          transfer_lines (codec, profile, &it->labels);
        }
    }
}

static void
transfer_status (PsCodec *codec, PsBinaryStatus *status)
{
  PS_CODEC_INDEX (codec, status->state, PS_BINARY_VERIFIED + 1);
  PS_CODEC_FLAG (codec, status->has_symbols);
  PS_CODEC_FLAG (codec, status->has_debug_info);
  PS_CODEC_FLAG (codec, status->newer);
  ps_codec_strings (codec, &status->problems, TRUE);
  if (codec->version >= 2)
    PS_CODEC_INDEX (codec, status->cause, PS_N_BINARY_CAUSES);
}

static void
transfer_dsos (PsCodec *codec, PsProfile *profile)
{
  TABLE (codec, profile->dsos, profile->n_dsos, 15);
  ps_codec_require (codec, profile->n_dsos > 0);

  for (PsDso *it = profile->dsos; it < profile->dsos + profile->n_dsos; it++)
    {
      gsize size = it->build_id.size;
      const guint8 *build_id;

      transfer_name (codec, profile, &it->name, TRUE);
      transfer_name (codec, profile, &it->path, TRUE);
      transfer_name (codec, profile, &it->recorded_path, FALSE);
      build_id = ps_codec_bytes (codec, it->build_id.bytes, &size);
      PS_CODEC_FIELD (codec, it->build_id, ps_build_id (build_id, size));
      PS_CODEC_INDEX (codec, it->kind, PS_DSO_NAMED + 1);
      PS_CODEC_INDEX (codec, it->origin, PS_ORIGIN_JIT + 1);
      PS_CODEC_NUMBER (codec, it->function);
      transfer_status (codec, &it->status);
    }
}

static void
transfer_functions (PsCodec *codec, PsProfile *profile)
{
  TABLE (codec, profile->files, profile->n_files, 2);
  for (guint32 i = 0; i < profile->n_files; i++)
    transfer_name (codec, profile, &profile->files[i], TRUE);

  TABLE (codec, profile->functions, profile->n_functions, 10);
  ps_codec_require (codec, profile->n_functions >= PS_N_FIXED_FUNCTIONS);

  for (PsFunction *it = profile->functions; it < profile->functions + profile->n_functions; it++)
    {
      transfer_name (codec, profile, &it->name, TRUE);
      transfer_name (codec, profile, &it->signature, TRUE);
      PS_CODEC_INDEX (codec, it->dso, profile->n_dsos);
      PS_CODEC_OPTIONAL (codec, it->file, profile->n_files);
      PS_CODEC_NUMBER (codec, it->line);
      PS_CODEC_INDEX (codec, it->family, profile->n_functions);
      PS_CODEC_INDEX (codec, it->origin, PS_ORIGIN_JIT + 1);
      PS_CODEC_FLAG (codec, it->named);
      if (codec->version >= 2)
        {
          PS_CODEC_FLAG (codec, it->ambiguous);
          transfer_lines (codec, profile, &it->aliases);
        }
    }

  for (guint32 i = 0; i < profile->n_dsos; i++)
    ps_codec_require (codec, profile->dsos[i].function < profile->n_functions);
}

static void
transfer_places (PsCodec *codec, PsProfile *profile)
{
  guint64 first_frame = 0, offset = 0, address = 0, start = 0;

  TABLE (codec, profile->frames, profile->n_frames, 3);
  for (PsFrame *it = profile->frames; it < profile->frames + profile->n_frames; it++)
    {
      PS_CODEC_INDEX (codec, it->function, profile->n_functions);
      PS_CODEC_OPTIONAL (codec, it->file, profile->n_files);
      PS_CODEC_NUMBER (codec, it->line);
    }

  TABLE (codec, profile->locations, profile->n_locations, 7);
  for (PsLocation *it = profile->locations; it < profile->locations + profile->n_locations; it++)
    {
      PS_CODEC_INDEX (codec, it->dso, profile->n_dsos);
      PS_CODEC_DELTA (codec, it->first_frame, &first_frame);
      PS_CODEC_INDEX (codec, it->n_frames, MAX_FRAMES_AT_ONE_ADDRESS + 1);
      PS_CODEC_DELTA (codec, it->offset, &offset);
      PS_CODEC_DELTA (codec, it->address, &address);
      PS_CODEC_DELTA (codec, it->symbol_start, &start);
      PS_CODEC_NUMBER (codec, it->symbol_size);
      ps_codec_require (codec, it->n_frames > 0 &&
                                   (guint64) it->first_frame + it->n_frames <= profile->n_frames);
    }

  TABLE (codec, profile->sites, profile->n_sites, 3);
  ps_codec_require (codec, profile->n_sites >= PS_N_FIXED_FUNCTIONS);
  address = 0;
  for (PsSite *it = profile->sites; it < profile->sites + profile->n_sites; it++)
    {
      PS_CODEC_DELTA (codec, it->address, &address);
      PS_CODEC_INDEX (codec, it->location, profile->n_locations);
      PS_CODEC_FLAG (codec, it->is_return);
      if (codec->version >= 2)
        {
          PS_CODEC_FLAG (codec, it->inferred);
          PS_CODEC_FLAG (codec, it->hides_caller);
        }
    }
}

/* The root is not stored, and a parent is stored as the distance back to it, less one. */
static void
transfer_stacks (PsCodec *codec, PsProfile *profile)
{
  PsStackTable *table = &profile->stacks;
  guint32 n = ps_codec_count (codec, table->n - 1, 2) + 1;
  g_autofree guint16 *depths = g_new0 (guint16, n);

  if (ps_codec_reads (codec))
    {
      table->nodes = g_renew (PsStackNode, table->nodes, n);
      memset (table->nodes + 1, 0, (n - 1) * sizeof *table->nodes);
      table->n = n;
    }

  for (guint32 i = 1; i < n && !codec->failed; i++)
    {
      PsStackNode *node = &table->nodes[i];

      PS_CODEC_FIELD (codec, node->parent, i - 1 - ps_codec_index (codec, i - 1 - node->parent, i));
      PS_CODEC_INDEX (codec, node->item, profile->n_sites);
      depths[i] = depths[node->parent] + 1;
      ps_codec_require (codec, depths[i] <= PS_MAX_STACK_DEPTH + 2);
    }
}

static void
transfer_branches (PsCodec *codec, PsProfile *profile)
{
  TABLE (codec, profile->branches, profile->n_branches, 10);
  for (guint32 i = 0; i < profile->n_branches; i++)
    {
      PsBranch *it = &profile->branches[i];

      PS_CODEC_INDEX (codec, it->from, profile->n_sites);
      PS_CODEC_INDEX (codec, it->to, profile->n_sites);
      PS_CODEC_FLAG (codec, it->mispredicted);
      PS_CODEC_FLAG (codec, it->predicted);
      PS_CODEC_FLAG (codec, it->in_transaction);
      PS_CODEC_FLAG (codec, it->abort);
      PS_CODEC_INDEX (codec, it->cycles, 1 << 16);
      PS_CODEC_INDEX (codec, it->type, 16);
      PS_CODEC_INDEX (codec, it->speculation, 4);
      PS_CODEC_INDEX (codec, it->new_type, 16);
    }
}

static void
transfer_times (PsCodec *codec, PsProfile *profile)
{
  guint64 time = 0;

  TABLE (codec, profile->losses, profile->n_losses, 4);
  for (guint32 i = 0; i < profile->n_losses; i++)
    {
      PsLoss *it = &profile->losses[i];

      PS_CODEC_DELTA (codec, it->time, &time);
      PS_CODEC_NUMBER (codec, it->count);
      PS_CODEC_SIGNED (codec, it->tid);
      PS_CODEC_SIGNED (codec, it->cpu);
      ps_codec_require (codec, i == 0 || it[-1].time <= it->time);
    }

  time = 0;
  TABLE (codec, profile->switches, profile->n_switches, 6);
  for (guint32 i = 0; i < profile->n_switches; i++)
    {
      PsSwitch *it = &profile->switches[i];

      PS_CODEC_DELTA (codec, it->time, &time);
      PS_CODEC_SIGNED (codec, it->pid);
      PS_CODEC_SIGNED (codec, it->tid);
      PS_CODEC_SIGNED (codec, it->cpu);
      PS_CODEC_FLAG (codec, it->out);
      PS_CODEC_FLAG (codec, it->preempted);
      ps_codec_require (codec, i == 0 || it[-1].time <= it->time);
    }
}

/* Columns are stored one after the other, since each compresses far better than rows do. */
#define EACH_ROW(samples) for (guint32 row = 0; row < (samples)->n; row++)
#define OLD(codec, value) (ps_codec_reads (codec) ? 0 : (value))

static void
transfer_words (PsCodec *codec, const PsSamples *samples, guint64 *column)
{
  guint64 last = 0;

  EACH_ROW (samples)
    PS_CODEC_FIELD (codec, column[row], ps_codec_delta (codec, OLD (codec, column[row]), &last));
}

#define INDEX_COLUMN(codec, samples, column, limit)                                                \
  EACH_ROW (samples)                                                                               \
  PS_CODEC_FIELD (codec, (samples)->column[row],                                                   \
                  ps_codec_index (codec, OLD (codec, (samples)->column[row]), limit))

static void
transfer_optional_columns (PsCodec *codec, PsProfile *profile, PsSamples *samples)
{
  guint64 **words[] = { &samples->weight, &samples->data_src };
  guint64 last = 0;

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (ps_codec_index (codec, *words[i] != NULL, 2))
      {
        PS_CODEC_FIELD (codec, *words[i],
                        ps_codec_reads (codec) ? g_new (guint64, samples->n) : NULL);
        transfer_words (codec, samples, *words[i]);
      }

  if (!ps_codec_index (codec, samples->first_branch != NULL, 2))
    {
      ps_codec_require (codec, samples != &profile->samples || profile->n_branches == 0);
      return;
    }

  if (ps_codec_reads (codec))
    {
      samples->first_branch = g_new0 (guint32, samples->n);
      samples->n_branches = g_new0 (guint16, samples->n);
    }

  EACH_ROW (samples)
    {
      PS_CODEC_DELTA (codec, samples->first_branch[row], &last);
      PS_CODEC_INDEX (codec, samples->n_branches[row], 1 << 16);
      ps_codec_require (codec, (guint64) samples->first_branch[row] + samples->n_branches[row] <=
                                   profile->n_branches);
    }
}

static void
transfer_samples (PsCodec *codec, PsProfile *profile, PsSamples *samples)
{
  guint32 n = ps_codec_count (codec, samples->n, 8);

  if (ps_codec_reads (codec))
    ps_samples_allocate (samples, n);

  transfer_words (codec, samples, samples->time);
  transfer_words (codec, samples, samples->period);
  transfer_words (codec, samples, samples->position);
  INDEX_COLUMN (codec, samples, thread, profile->n_threads);
  INDEX_COLUMN (codec, samples, stack, profile->stacks.n);
  INDEX_COLUMN (codec, samples, event, profile->n_events);
  INDEX_COLUMN (codec, samples, stack_end, PS_N_STACK_ENDS);

  EACH_ROW (samples)
    {
      PS_CODEC_FIELD (
          codec, samples->cpu[row],
          (gint16) ps_codec_optional (codec, OLD (codec, samples->cpu[row]), G_MAXINT16 + 1));
      ps_codec_require (codec, samples->stack[row] != PS_STACK_ROOT &&
                                   (row == 0 || samples->time[row - 1] <= samples->time[row]));
    }

  transfer_optional_columns (codec, profile, samples);
}

static void
transfer_tasks (PsCodec *codec, PsProfile *profile, gboolean arguments)
{
  const char *none = NULL;
  guint64 n_waits = 0;

  TABLE (codec, profile->tasks, profile->n_tasks, 10);
  for (guint32 i = 0; i < profile->n_tasks; i++)
    {
      PsTask *it = &profile->tasks[i];

      PS_CODEC_SIGNED (codec, it->pid);
      PS_CODEC_SIGNED (codec, it->tid);
      transfer_name (codec, profile, &it->comm, TRUE);
      transfer_optional_name (
          codec, profile, ps_codec_reads (codec) || arguments ? &it->command_line : &none, TRUE);
      PS_CODEC_NUMBER (codec, it->start);
      PS_CODEC_NUMBER (codec, it->end);
      PS_CODEC_NUMBER (codec, it->known);
      PS_CODEC_OPTIONAL (codec, it->parent, profile->n_tasks);
      PS_CODEC_OPTIONAL (codec, it->creation, profile->samples.n);
      PS_CODEC_OPTIONAL (codec, it->thread, profile->n_threads);
      PS_CODEC_FIELD (codec, it->first_wait, n_waits);
      PS_CODEC_NUMBER (codec, it->n_waits);
      n_waits += it->n_waits;
      ps_codec_require (codec, it->start <= it->end && n_waits < PS_NONE);
      ps_codec_require (codec, it->n_waits == 0 || it->thread != PS_NONE);
      ps_codec_require (codec, i == 0 || it[-1].tid < it->tid ||
                                   (it[-1].tid == it->tid && it[-1].start <= it->start));
    }

  if (ps_codec_reads (codec) && !codec->failed)
    ps_profile_cut_task_cycles (profile);
  if (profile->n_tasks > 0)
    PS_CODEC_OPTIONAL (codec, profile->main_task, profile->n_tasks);

  TABLE (codec, profile->waits, profile->n_waits, 10);
  ps_codec_require (codec, profile->n_waits == n_waits);
}

/* As the distance from @last, since a task's rows rise. */
static void
transfer_row (PsCodec *codec, guint32 *row, guint32 n_rows, guint64 *last)
{
  if (ps_codec_index (codec, *row != PS_NONE, 2))
    PS_CODEC_DELTA (codec, *row, last);
  else
    PS_CODEC_FIELD (codec, *row, PS_NONE);
  ps_codec_require (codec, *row == PS_NONE || *row < n_rows);
}

static void
transfer_waits (PsCodec *codec, PsProfile *profile, guint32 task)
{
  PsWait *first = profile->waits + profile->tasks[task].first_wait;
  guint64 time = 0, row = 0, waker_row = 0;

  for (PsWait *it = first; it < first + profile->tasks[task].n_waits; it++)
    {
      PS_CODEC_FIELD (codec, it->task, task);
      PS_CODEC_DELTA (codec, it->start, &time);
      PS_CODEC_DELTA (codec, it->woken, &time);
      PS_CODEC_DELTA (codec, it->end, &time);
      transfer_row (codec, &it->blocked_row, profile->wall_clock.n, &row);
      transfer_row (codec, &it->ready_row, profile->wall_clock.n, &row);
      PS_CODEC_OPTIONAL (codec, it->waker, profile->n_tasks);
      transfer_row (codec, &it->waker_row, profile->samples.n, &waker_row);
      PS_CODEC_OPTIONAL (codec, it->lock, profile->n_locks);
      PS_CODEC_INDEX (codec, it->reason, PS_N_WAIT_REASONS);
      PS_CODEC_INDEX (codec, it->ended, PS_N_WAIT_ENDS);
      ps_codec_require (codec, it->start <= it->woken && it->woken <= it->end &&
                                   it->start < it->end && (it == first || it[-1].end <= it->start));
      ps_codec_require (codec, (it->blocked_row != PS_NONE) == (it->start < it->woken) &&
                                   (it->ready_row != PS_NONE) == (it->woken < it->end));
    }
}

static void
transfer_schedule (PsCodec *codec, PsProfile *profile)
{
  TABLE (codec, profile->locks, profile->n_locks, 3);
  for (guint32 i = 0; i < profile->n_locks; i++)
    {
      PS_CODEC_SIGNED (codec, profile->locks[i].pid);
      PS_CODEC_NUMBER (codec, profile->locks[i].address);
      transfer_optional_name (codec, profile, &profile->locks[i].name, TRUE);
    }

  transfer_tasks (codec, profile, !profile->info->arguments_left_out);
  for (guint32 i = 0; i < profile->n_tasks && !codec->failed; i++)
    if (profile->tasks[i].n_waits > 0)
      transfer_waits (codec, profile, i);

  if (profile->n_waits == 0)
    return;

  PS_CODEC_FLAG (codec, profile->has_wake_ups);
  PS_CODEC_INDEX (codec, profile->unsampled_stack, profile->stacks.n);
  PS_CODEC_INDEX (codec, profile->lost_stack, profile->stacks.n);
  ps_codec_require (codec, profile->unsampled_stack != PS_STACK_ROOT &&
                               profile->lost_stack != PS_STACK_ROOT);
}

void
ps_pack_transfer_tables (PsCodec *codec, PsProfile *profile, const PsAttrTable *table)
{
  transfer_events (codec, profile, table);
  ps_codec_strings (codec, &profile->warnings, TRUE);
  transfer_totals (codec, &profile->totals);
  transfer_threads (codec, profile);
  transfer_dsos (codec, profile);
  transfer_functions (codec, profile);
  transfer_places (codec, profile);
  transfer_stacks (codec, profile);
  transfer_branches (codec, profile);
  transfer_times (codec, profile);
  transfer_samples (codec, profile, &profile->samples);
  transfer_samples (codec, profile, &profile->wall_clock);
  if (codec->version < 2)
    return;

  transfer_schedule (codec, profile);
  ps_pack_transfer_data (codec, profile);
}
