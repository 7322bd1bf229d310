/* Sorts addresses into their compilation units, and reads those units on all cores. */

#include "config.h"

#include "ps-inlines.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <glib/gi18n.h>
#include <stdatomic.h>

#include "ps-definitions.h"
#include "ps-dwarf-cursor.h"
#include "ps-inlines-cache.h"
#include "ps-sort.h"
#include "ps-text.h"
#include "ps-unit.h"

/* With less DWARF than this, starting threads costs more than it saves. */
#define PARALLEL_FROM (512 << 10)

/* A libdw handle grows with the units that it has passed, so only much DWARF gets many. */
#define MIN_WORKERS 6
#define BYTES_PER_WORKER (8 << 20)

/* Definitions may have to be looked for in every unit, which in more than this would take longer
 * than all the rest. Nor would the units be at hand. */
#define DEFINITIONS_UP_TO PS_UNIT_STREAM_FROM

typedef struct
{
  Dwarf_Off unit; /* where its header is */
  guint first, n; /* in `order` */
  gboolean damaged, is_split;
  char *missing; /* the split file that was not found */
} Job;

typedef struct
{
  PsDwarf dwarf;
  PsSubprograms *origins;
  GPtrArray *memory;
} Worker;

typedef struct
{
  PsFinder *finder;
  const PsDwarfImage *image;
  PsSplitFiles *split_files;
  const PsAddresses *addresses;
  const PsInlinesQuery *query;
  PsInlines *result;

  Dwarf_Off *units; /* for each address; NO_UNIT when it is in none */
  guint n_placed;
  gboolean *is_due; /* for each address, whether it is still to be read in its unit */
  guint *order;     /* the addresses that are due, by unit */
  GArray *jobs;
  atomic_uint next_job;
  gboolean damaged, has_split_units;
  guint n_missing;
  char *first_missing;
  Worker workers[PS_MAX_WORKERS];
} Batch;

#define NO_UNIT G_MAXUINT64

/* Of units that claim the same code, as after the linker merged copies, the first one wins. */
static void
place_range (Batch *self, Dwarf_Off unit, guint64 start, guint64 size)
{
  const PsAddresses *addresses = self->addresses;

  if (!ps_dwarf_image_is_live (self->image, start))
    return;

  for (guint i = ps_addresses_from (addresses, start);
       i < addresses->n && addresses->values[i] - start < size; i++)
    {
      self->n_placed += self->units[i] == NO_UNIT;
      self->is_due[i] |= unit < self->units[i];
      self->units[i] = MIN (self->units[i], unit);
    }
}

static void
place_by_index (Batch *self, PsIdMap *listed)
{
  PsCursor section = ps_dwarf_image_cursor (self->image, PS_DWARF_ARANGES);

  while (ps_cursor_left (&section) > 0)
    {
      guint offset_size;
      PsCursor set = ps_cursor_unit (&section, &offset_size);
      guint version = ps_cursor_u16 (&set);
      Dwarf_Off unit = ps_cursor_sized (&set, offset_size);
      guint word = ps_cursor_u8 (&set);

      if (ps_cursor_u8 (&set) != 0 || set.overrun || version != 2 || (word != 4 && word != 8))
        continue;

      /* Pairs are aligned from the start of the set, its length included. */
      ps_cursor_take (&set, -(set.at + (offset_size == 8 ? 12 : 4)) & (2 * word - 1));
      ps_id_map_set (listed, unit, 0);
      while (ps_cursor_left (&set) >= 2 * word)
        {
          guint64 start = ps_cursor_sized (&set, word);

          place_range (self, unit, start, ps_cursor_sized (&set, word));
        }
    }
}

static gboolean
get_unit_die (Dwarf *dwarf, Dwarf_Off unit, Dwarf_Die *die)
{
  size_t header_size;
  Dwarf_Off next;

  return dwarf_nextcu (dwarf, unit, &next, &header_size, NULL, NULL, NULL) == 0 &&
         dwarf_offdie (dwarf, unit + header_size, die) != NULL;
}

/* The same, with no more of the unit at hand than that entry needs. */
static gboolean
peek_unit_die (Batch *self, Dwarf *dwarf, Dwarf_Off unit, Dwarf_Die *die)
{
  Dwarf_Die child;

  if (!get_unit_die (dwarf, unit, die))
    return FALSE;
  return self->image->stream == NULL ||
         (dwarf_child (die, &child) == 0 && dwarf_cuoffset (&child) < PS_UNIT_HEAD_SIZE) ||
         ps_unit_stream_fetch (self->image->stream, unit);
}

/* Clang writes no .debug_aranges, and its units may be linked with others that are listed. */
static void
place_by_units (Batch *self, Dwarf *dwarf, const PsIdMap *listed)
{
  Dwarf_Off unit = 0, next;
  int result;

  for (; (result = dwarf_nextcu (dwarf, unit, &next, NULL, NULL, NULL, NULL)) == 0 && next > unit;
       unit = next)
    {
      Dwarf_Addr base, start, end;
      Dwarf_Die die;

      if (ps_id_map_get (listed, unit) != PS_NONE)
        continue;
      if (!peek_unit_die (self, dwarf, unit, &die) || dwarf_tag (&die) == 0)
        {
          self->damaged = TRUE;
          return;
        }

      for (ptrdiff_t at = 0; (at = dwarf_ranges (&die, at, &base, &start, &end)) > 0;)
        if (end > start)
          place_range (self, unit, start, end - start);
    }
  self->damaged |= result < 0;
}

static int
compare_by_unit (gconstpointer a, gconstpointer b, gpointer data)
{
  const Dwarf_Off *units = data;

  return PS_COMPARE (units[*(const guint *) a], units[*(const guint *) b]);
}

static void
plan_jobs (Batch *self)
{
  guint n = 0;

  g_array_set_size (self->jobs, 0);
  for (guint i = 0; i < self->addresses->n; i++)
    if (self->is_due[i])
      {
        self->order[n++] = i;
        self->is_due[i] = FALSE;
      }
  ps_sort (self->order, n, sizeof (guint), compare_by_unit, self->units);

  for (guint i = 0; i < n; i++)
    {
      Job job = { .unit = self->units[self->order[i]], .first = i };

      if (i == 0 || job.unit != self->units[self->order[i - 1]])
        g_array_append_val (self->jobs, job);
      g_array_index (self->jobs, Job, self->jobs->len - 1).n++;
    }
}

static Worker *
get_worker (Batch *self, guint index)
{
  Worker *worker = &self->workers[index];

  if (worker->dwarf.dwarf == NULL && !ps_dwarf_begin (&worker->dwarf, self->image, NULL))
    return NULL;

  if (worker->origins == NULL)
    {
      worker->memory = g_ptr_array_new_with_free_func (g_free);
      self->result->strings[index] = g_string_chunk_new (16384);
      worker->origins = ps_subprograms_new (self->image, &worker->dwarf, NULL, worker->memory,
                                            self->result->strings[index]);
    }
  return worker;
}

static void
read_unit (Batch *self, Job *job, guint worker_index)
{
  Worker *worker = get_worker (self, worker_index);
  g_autofree guint64 *values = g_new (guint64, job->n);
  g_autofree PsSourceStack *stacks = g_new (PsSourceStack, job->n);
  PsUnitQuery unit = { self->image, .with_lines = self->query->with_lines,
                       .with_callees = self->query->with_callees, .addresses = { values, job->n },
                       .stacks = stacks };
  g_auto (PsSplitUnit) split = { 0 };
  g_autoptr (PsSubprograms) split_origins = NULL;
  const char *split_name;

  if (worker == NULL || !get_unit_die (worker->dwarf.dwarf, job->unit, &unit.die))
    {
      job->damaged = TRUE;
      return;
    }

  unit.origins = worker->origins;
  split_name = ps_split_unit_get_name (&unit.die);
  job->is_split = split_name != NULL;
  if (split_name != NULL && ps_split_unit_open (&split, self->split_files, &unit.die))
    {
      unit.split = &split;
      unit.origins = split_origins =
          ps_subprograms_new (self->image, &worker->dwarf, &unit.die, worker->memory,
                              self->result->strings[worker_index]);
    }
  else if (split_name != NULL)
    job->missing = ps_text_sanitize (split_name, -1);

  for (guint i = 0; i < job->n; i++)
    values[i] = self->addresses->values[self->order[job->first + i]];
  g_ptr_array_add (worker->memory, ps_unit_resolve (&unit, &job->damaged));
  for (guint i = 0; i < job->n; i++)
    self->result->stacks[self->order[job->first + i]] = stacks[i];
}

static void
run_job (Batch *self, Job *job, guint worker_index)
{
  PsUnitStream *stream = self->image->stream;

  if (ps_progress_cancelled (&self->finder->progress, NULL))
    return;

  if (stream == NULL)
    read_unit (self, job, worker_index);
  else if (ps_unit_stream_borrow (stream, job->unit))
    {
      read_unit (self, job, worker_index);
      ps_unit_stream_return (stream, job->unit);
    }
  else
    job->damaged = TRUE;
}

/* A compiler folds code within a unit, unless it works at link time: GCC calls those units
 * "<artificial>". */
static void
find_definitions (Batch *self, Worker *worker)
{
  const PsInlinesQuery *query = self->query;
  Dwarf *dwarf = worker->dwarf.dwarf;
  gboolean anywhere = query->linker_folds;
  Dwarf_Die die;

  for (guint i = 0; i < self->jobs->len && !anywhere; i++)
    if (get_unit_die (dwarf, g_array_index (self->jobs, Job, i).unit, &die))
      {
        anywhere = g_strcmp0 (dwarf_diename (&die), "<artificial>") == 0;
        ps_definitions_find (query->definitions, &die, worker->origins, query->with_lines);
      }

  for (Dwarf_CU *unit = NULL;
       anywhere && dwarf_get_units (dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
    ps_definitions_find (query->definitions, &die, worker->origins, query->with_lines);
}

/* The search for definitions is the longest job, so it comes first. */
static void
run_worker (guint index, guint thread, gpointer data)
{
  Batch *self = data;
  guint job;

  if (index == 0 && self->query->definitions != NULL &&
      ps_dwarf_image_cursor (self->image, PS_DWARF_INFO).size <= DEFINITIONS_UP_TO)
    find_definitions (self, get_worker (self, 0));

  /* All else waits for a stream's pass, so it has a core to itself while it lasts. */
  if (self->image->stream != NULL && index > 0 && index == ps_n_workers () - 1)
    ps_unit_stream_wait (self->image->stream, NULL);

  while ((job = atomic_fetch_add (&self->next_job, 1)) < self->jobs->len)
    run_job (self, &g_array_index (self->jobs, Job, job), index);
}

static guint
count_workers (const Batch *self)
{
  gsize size = ps_dwarf_image_cursor (self->image, PS_DWARF_INFO).size;

  if (size < PARALLEL_FROM && self->jobs->len <= 16)
    return 1;
  return MIN (MIN (ps_n_workers (), self->jobs->len + 1), MIN_WORKERS + size / BYTES_PER_WORKER);
}

static void
report_problems (Batch *self, PsBinaryStatus *status)
{
  g_autofree char *name = ps_text_sanitize (self->image->file->path, -1);

  if (self->damaged)
    ps_binary_status_add_problem (
        status,
        _ ("Some of the debug information in “%s” is damaged, or in a form that libdw %s cannot "
           "read, so inlined functions and lines may be missing."),
        name, dwfl_version (NULL));
  if (self->n_missing > 0)
    ps_binary_status_add_problem (
        status,
        ngettext ("%u split debug file, “%s”, is missing or of another build, so the functions "
                  "inlined there are not shown.",
                  "%u split debug files, such as “%s”, are missing or of another build, so the "
                  "functions inlined there are not shown.",
                  self->n_missing),
        self->n_missing, self->first_missing);
}

static void
announce_jobs (Batch *self)
{
  g_autofree guint64 *units = g_new (guint64, self->jobs->len);

  for (guint i = 0; i < self->jobs->len; i++)
    units[i] = g_array_index (self->jobs, Job, i).unit;
  ps_unit_stream_expect (self->image->stream, &(PsAddresses){ units, self->jobs->len });
}

static void
read_due (Batch *self)
{
  plan_jobs (self);
  if (self->image->stream != NULL)
    announce_jobs (self);
  atomic_store (&self->next_job, 0);
  ps_parallel_for (count_workers (self), run_worker, self);

  for (guint i = 0; i < self->jobs->len; i++)
    {
      Job *job = &g_array_index (self->jobs, Job, i);

      self->damaged |= job->damaged;
      self->has_split_units |= job->is_split;
      if (job->missing != NULL && self->n_missing++ == 0)
        self->first_missing = g_steal_pointer (&job->missing);
      g_free (job->missing);
    }
}

static gboolean
read_units (Batch *self, GError **error)
{
  PsUnitStream *stream = self->image->stream;
  Dwarf *dwarf = self->workers[0].dwarf.dwarf;
  g_auto (PsIdMap) listed = { 0 };

  memset (self->units, 0xff, sizeof (Dwarf_Off) * self->addresses->n);
  place_by_index (self, &listed);

  /* These units can be read as the stream brings them. To find the others takes all of it. */
  if (stream != NULL)
    {
      read_due (self);
      if (!ps_unit_stream_wait (stream, error))
        return FALSE;
    }

  if (self->n_placed < self->addresses->n)
    place_by_units (self, dwarf, &listed);
  read_due (self);
  return stream == NULL || ps_unit_stream_wait (stream, error);
}

static void
end_batch (Batch *self)
{
  g_free (self->first_missing);
  for (guint i = 0; i < PS_MAX_WORKERS; i++)
    {
      Worker *worker = &self->workers[i];

      g_clear_pointer (&worker->origins, ps_subprograms_free);
      ps_dwarf_end (&worker->dwarf);
      if (worker->memory != NULL)
        g_ptr_array_extend_and_steal (self->result->memory, worker->memory);
    }
}

static void
definition_free (gpointer data)
{
  g_array_unref (((PsDefinition *) data)->rows);
  g_free (data);
}

void
ps_inlines_query_add_definition (PsInlinesQuery *self, char *name, guint64 start, guint64 size)
{
  PsDefinition definition = { start, size, NULL, g_array_new (FALSE, FALSE, sizeof (PsLineRow)),
                              G_MAXUINT32 };

  if (self->definitions == NULL)
    self->definitions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, definition_free);
  g_hash_table_insert (self->definitions, name, g_memdup2 (&definition, sizeof definition));
}

void
ps_inlines_query_clear (PsInlinesQuery *self)
{
  g_clear_pointer (&self->definitions, g_hash_table_unref);
}

PsInlines *
ps_inlines_new (guint n_addresses)
{
  PsInlines *self = g_new0 (PsInlines, 1);

  self->stacks = g_new0 (PsSourceStack, n_addresses);
  self->memory = g_ptr_array_new_with_free_func (g_free);
  return self;
}

/* Sets @is_lasting if the same files will give the same again, with no problem to tell. */
static PsInlines *
read_anew (PsFinder *finder,
           PsDebugInfo *debug_info,
           const char *binary_path,
           const PsInlinesQuery *query,
           PsBinaryStatus *status,
           gboolean *is_lasting)
{
  const PsAddresses *addresses = query->addresses;
  g_autoptr (GError) error = NULL;
  const PsDwarfImage *image = ps_debug_info_get_image (debug_info, status, &error);
  g_autoptr (PsSplitFiles) split_files = ps_split_files_new (finder, image, binary_path);
  g_autofree Dwarf_Off *units = g_new (Dwarf_Off, addresses->n);
  g_autofree gboolean *is_due = g_new0 (gboolean, addresses->n);
  g_autofree guint *order = g_new (guint, addresses->n);
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (Job));
  Batch batch = { finder,           image,          split_files, addresses, query, .units = units,
                  .is_due = is_due, .order = order, .jobs = jobs };

  if (image != NULL && ps_dwarf_begin (&batch.workers[0].dwarf, image, &error))
    {
      batch.result = ps_inlines_new (addresses->n);
      if (read_units (&batch, &error))
        report_problems (&batch, status);
      end_batch (&batch);
    }

  if (error != NULL)
    {
      ps_binary_status_add_problem (status, "%s", error->message);
      g_clear_pointer (&batch.result, ps_inlines_free);
    }

  *is_lasting = batch.result != NULL && !batch.damaged && !batch.has_split_units &&
                !ps_progress_cancelled (&finder->progress, NULL) &&
                ps_debug_info_is_sound (debug_info);
  return batch.result;
}

PsInlines *
ps_inlines_read (PsFinder *finder,
                 PsDebugInfo *debug_info,
                 const char *binary_path,
                 const PsInlinesQuery *query,
                 PsBinaryStatus *status)
{
  PsBuildId id;
  g_autofree char *stamp = ps_debug_info_take_stamp (debug_info, status, &id);
  PsInlines *self = stamp != NULL ? ps_inlines_load (&id, stamp, query) : NULL;
  gboolean is_lasting;

  if (self != NULL)
    return self;

  self = read_anew (finder, debug_info, binary_path, query, status, &is_lasting);
  if (stamp != NULL && is_lasting)
    ps_inlines_store (self, &id, stamp, query);
  return self;
}

void
ps_inlines_free (PsInlines *self)
{
  for (guint i = 0; i < PS_MAX_WORKERS; i++)
    g_clear_pointer (&self->strings[i], g_string_chunk_free);
  g_ptr_array_unref (self->memory);
  g_free (self->stacks);
  g_free (self);
}
