#include "config.h"

#include "ps-perf-loader.h"

#include <glib/gi18n.h>
#include <stdatomic.h>
#include <time.h>

#include "ps-gaps.h"
#include "ps-load-aliases.h"
#include "ps-load-events.h"
#include "ps-load-private.h"
#include "ps-records.h"
#include "ps-sort.h"

typedef struct
{
  PsLoad *load;
  guint32 *dsos; /* the largest first */
  const GArray *gaps;
  atomic_uint n_done;
} Naming;

const char *
ps_load_keep_text (PsLoad *self, const char *bytes)
{
  return ps_profile_builder_keep_text (self->builder, bytes);
}

static void
open_binaries (PsLoad *self, const PsFileInfo *info)
{
  const char *path = self->profile->path;

  self->finder =
      ps_finder_new (self->symbols, g_str_equal (path, "-") ? NULL : path, info, &self->progress);
  self->finder->expect_inlines = self->profile->detail >= PS_DETAIL_INLINES;
  self->objects = ps_objects_new (self->finder);
  self->tables = ps_unwind_tables_new (info->arch);
}

static void
stop_unwinding (PsLoad *self)
{
  g_clear_pointer (&self->lookahead, ps_lookahead_free);
  g_clear_pointer (&self->tables, ps_unwind_tables_free);
}

static void
close_binaries (PsLoad *self)
{
  stop_unwinding (self);
  g_clear_pointer (&self->objects, ps_objects_free);
  g_clear_pointer (&self->finder, ps_finder_free);
}

static void
load_clear (PsLoad *self)
{
  for (PsShard *shard = self->shards; shard < self->shards + self->n_shards; shard++)
    {
      ps_local_stacks_clear (&shard->local);
      ps_key_table_clear (&shard->threads);
      g_array_unref (shard->branches);
      g_array_unref (shard->notes);
      ps_blocks_clear (&shard->accesses);
      g_free (shard->site_locations);
      g_free (shard->location_numbers);
      g_free (shard->stacks);
      g_clear_error (&shard->error);
    }

  for (guint32 i = 0; i < self->profile->n_dsos; i++)
    g_clear_pointer (&self->hits[i].names, ps_names_free);

  ps_deferred_chains_clear (&self->deferred);
  g_free (self->hits);
  g_free (self->site_numbers);
  g_free (self->thread_numbers);
  g_array_unref (self->copied_sites);
  ps_key_table_clear (&self->threads);
  g_free (self->counters);
  close_binaries (self);
  g_clear_pointer (&self->running_list, ps_background_release);
  ps_machine_free (self->machine);
}

static void
start_reading_kernel_names (PsLoad *self)
{
  if (self->running_list == NULL && self->has_kernel_code &&
      self->profile->detail > PS_DETAIL_NONE && ps_n_workers () > 1)
    self->running_list = ps_kernel_read_running_list ();
}

/* The first pass keeps two cores busy, and the replay after it only one. With more, the kernel's
 * list can take longer than all the rest. */
static void
report_opening (const char *message, double fraction, gpointer data)
{
  PsLoad *self = data;

  if (fraction > 0.75 || ps_n_workers () > 2)
    start_reading_kernel_names (self);
  ps_progress_report (&self->progress, message, fraction < 0 ? fraction : 0.2 * fraction);
}

static void
collect (const PsSideBand *record, gpointer data)
{
  PsLoad *self = data;

  self->has_kernel_code |=
      record->kind == PS_SIDE_BAND_MMAP &&
      (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
      (record->attr == NULL || !record->attr->exclude_kernel);
  if (record->kind == PS_SIDE_BAND_CALLCHAIN)
    ps_deferred_chains_add (&self->deferred, record);
  else
    ps_machine_collect (record, self->machine);
}

static void
preview (const PsFile *file, const PsRecord *record, guint chunk, gpointer data)
{
  PsLoad *self = data;

  if (!self->previewed && ps_lookahead_suits (file))
    {
      open_binaries (self, ps_file_get_info (file));
      self->lookahead = ps_lookahead_new (file, self->machine, self->objects, self->tables);
    }
  self->previewed = TRUE;

  if (record == NULL)
    close_binaries (self);
  else if (self->lookahead != NULL)
    ps_lookahead_add (self->lookahead, record, chunk);
}

typedef struct
{
  PsRecords parent;
  PsFile *file;
} FileRecords;

static GBytes *
read_record (PsRecords *records,
             const PsProfile *profile,
             guint32 row,
             PsRecord *record,
             GCancellable *cancellable,
             GError **error)
{
  return ps_file_read_record (((FileRecords *) records)->file, profile->samples.position[row],
                              record, cancellable, error);
}

static void
free_records (gpointer records)
{
  ps_file_free (((FileRecords *) records)->file);
  g_free (records);
}

static gboolean
open_file (PsLoad *self, GError **error)
{
  PsProfile *profile = self->profile;
  PsProgress progress = { self->progress.cancellable, report_opening, self };
  FileRecords records = { { ps_file_get_attr_table (self->file), read_record }, self->file };

  profile->records = g_memdup2 (&records, sizeof records);
  profile->free_records = free_records;

  ps_progress_report (&self->progress, _ ("Reading records"), 0);
  if (!ps_file_read_input (self->file, profile->path, collect, preview, self, &progress, error))
    return FALSE;

  ps_file_info_assign (profile->info, ps_file_get_info (self->file));
  ps_load_describe_events (profile, records.parent.table);
  for (guint i = 0; i < profile->info->warnings->len; i++)
    g_ptr_array_add (profile->warnings, g_strdup (profile->info->warnings->pdata[i]));
  return TRUE;
}

static gboolean
clock_is_monotonic (const PsFile *file)
{
  const PsAttr *attr = ps_file_get_n_attrs (file) > 0 ? ps_file_get_attr (file, 0) : NULL;

  return attr != NULL && attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
}

static int
compare_hits (gconstpointer a, gconstpointer b, gpointer data)
{
  const PsHitObject *hits = data;

  return PS_COMPARE (hits[*(const guint32 *) b].n_locations,
                     hits[*(const guint32 *) a].n_locations);
}

static void
find_time_span (PsLoad *self)
{
  PsProfile *profile = self->profile;
  PsSamples *samples = &profile->samples;
  guint32 n_timed = self->n_timed = ps_samples_find_time (samples, PS_OFF_CPU_TIME_BASE);

  if (n_timed > 0)
    {
      profile->totals.first_time = samples->time[0];
      profile->totals.last_time = samples->time[n_timed - 1];
    }

  for (guint32 row = n_timed; row < samples->n; row++)
    {
      samples->time[row] = profile->totals.last_time;
      samples->cpu[row] = -1;
    }
}

static void
order_rows (PsLoad *self)
{
  ps_load_order_samples (self);
  if (ps_progress_cancelled (&self->progress, NULL))
    return;

  ps_load_number_threads (self);
  find_time_span (self);
  ps_profile_builder_sum_events (self->builder);
}

/* The rows are ordered last, so that there is work for the other cores while one builds the
 * functions. That falls to whichever ends the last of the tasks that the functions need. */
static void
run_task (guint index, guint worker, gpointer data)
{
  Naming *naming = data;
  PsLoad *load = naming->load;
  guint n_needed = load->profile->n_dsos + 1, n_done;

  if (ps_progress_cancelled (&load->progress, NULL))
    return;

  if (index == n_needed)
    {
      order_rows (load);
      return;
    }

  if (index == 0)
    ps_load_merge_tables (load);
  else
    ps_load_resolve (load, naming->dsos[index - 1]);

  n_done = atomic_fetch_add (&naming->n_done, 1) + 1;
  ps_progress_report (&load->progress, NULL, 0.7 + 0.2 * n_done / n_needed);
  if (n_done == n_needed && !ps_progress_cancelled (&load->progress, NULL))
    {
      ps_load_choose_aliases (load, naming->gaps);
      ps_load_build_functions (load);
      ps_load_fill_gaps (load, naming->gaps);
    }
}

static gboolean
name_and_order (PsLoad *self, const GArray *gaps, GError **error)
{
  guint32 n_dsos = self->profile->n_dsos;
  g_autofree guint32 *dsos = g_new (guint32, n_dsos);
  Naming naming = { self, dsos, gaps };

  for (guint32 i = 0; i < n_dsos; i++)
    dsos[i] = i;
  ps_sort (dsos, n_dsos, sizeof *dsos, compare_hits, self->hits);
  ps_parallel_for (n_dsos + 2, run_task, &naming);
  return !ps_progress_cancelled (&self->progress, error);
}

/* Binaries that were opened during the first pass were judged before the times were known. */
static void
date_recording (PsLoad *self)
{
  if (self->finder != NULL)
    {
      ps_finder_correct_times (self->finder, self->file);
      if (ps_objects_search_again (self->objects))
        return;
      close_binaries (self);
    }

  open_binaries (self, self->profile->info);
  ps_finder_correct_times (self->finder, self->file);
}

static gboolean
analyse (PsLoad *self, GError **error)
{
  g_autoptr (GArray) gaps = NULL;

  date_recording (self);
  start_reading_kernel_names (self);
  self->finder->running_list = self->running_list;

  if (!ps_machine_replay (self->machine, self->file, self->profile, self->objects, &self->progress,
                          error))
    return FALSE;
  ps_objects_finish (self->objects, clock_is_monotonic (self->file));

  ps_progress_report (&self->progress, _ ("Building stacks"), 0.2);
  if (!ps_load_read_samples (self, error))
    return FALSE;
  gaps = ps_load_find_gaps (self);
  stop_unwinding (self);

  ps_progress_report (&self->progress, _ ("Naming functions"), 0.7);
  ps_load_find_locations (self);
  if (!name_and_order (self, gaps, error))
    return FALSE;

  ps_progress_report (&self->progress, _ ("Building the call graph"), 0.95);
  if (!ps_load_renumber_rows (self, error))
    return FALSE;
  ps_load_build_schedule (self);
  ps_load_map_data (self);
  return TRUE;
}

gboolean
ps_perf_read (PsProfileBuilder *builder,
              PsFile *file,
              const PsSymbolOptions *symbols,
              GError **error)
{
  PsLoad load = { .builder = builder,
                  .file = file,
                  .profile = builder->profile,
                  .progress = builder->progress,
                  .machine = ps_machine_new (),
                  .symbols = symbols,
                  .copied_sites = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  gboolean loaded = open_file (&load, error) && analyse (&load, error);

  load_clear (&load);
  return loaded;
}
