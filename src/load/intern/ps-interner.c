#include "config.h"

#include "ps-interner.h"

#include <glib/gi18n.h>

#include "ps-key-table.h"
#include "ps-origin.h"
#include "ps-sort.h"
#include "ps-symbol-name.h"
#include "ps-text.h"

/* Entries, in step with their keys. */
typedef struct
{
  GArray *entries;
  PsKeyTable keys;
} Table;

struct _PsInterner
{
  PsProfileBuilder *builder;
  PsProfile *profile;
  Table dsos, files, functions, locations, sites, threads;
  GArray *frames;
  PsKeyTable parts; /* numbers what is too wide for the rest of a key */
  PsRow *rows;
  guint32 n_rows, capacity;
  guint64 sum;
};

/* The last member of a key in `parts`. For a build id it is its size. */
enum
{
  PART_FRAME = PS_BUILD_ID_MAX + 1,
  PART_CGROUP,
  PART_FILE,
};

#define AT(table, type, index) (&g_array_index ((table).entries, type, index))

static const char *const fixed_names[PS_N_FIXED_FUNCTIONS] = {
  [PS_FUNCTION_UNKNOWN] = PS_UNKNOWN_NAME,
  [PS_FUNCTION_TRUNCATED] = "[truncated]",
  [PS_FUNCTION_PREEMPTED] = "[preempted]",
  [PS_FUNCTION_BLOCKED] = "[blocked]",
};

static Table
table_new (gsize entry_size)
{
  return (Table){ g_array_new (FALSE, FALSE, entry_size) };
}

/* Whether @entry is new. */
static gboolean
table_add (Table *self, PsKey key, gconstpointer entry, guint32 *index)
{
  *index = ps_key_table_intern (&self->keys, key);
  if (*index < self->entries->len)
    return FALSE;

  g_array_append_vals (self->entries, entry, 1);
  return TRUE;
}

static gpointer
steal (GArray *array, guint32 *n)
{
  *n = array->len;
  return g_array_steal (array, NULL);
}

PsInterner *
ps_interner_new (PsProfileBuilder *builder)
{
  PsInterner *self = g_new0 (PsInterner, 1);

  self->builder = builder;
  self->profile = builder->profile;
  self->dsos = table_new (sizeof (PsDso));
  self->files = table_new (sizeof (const char *));
  self->functions = table_new (sizeof (PsFunction));
  self->locations = table_new (sizeof (PsLocation));
  self->sites = table_new (sizeof (PsSite));
  self->threads = table_new (sizeof (PsThread));
  self->frames = g_array_new (FALSE, FALSE, sizeof (PsFrame));

  ps_interner_dso_at (self, PS_UNKNOWN_NAME, NULL);
  ps_interner_get_dso (self, 0)->kind = PS_DSO_UNKNOWN;
  for (guint i = 0; i < PS_N_FIXED_FUNCTIONS; i++)
    {
      PsFrame frame = { ps_interner_name (self, 0, fixed_names[i], NULL, PS_NONE, 0), PS_NONE };
      guint32 location = ps_interner_location (self, (PsLocation){ .n_frames = 1 }, &frame);

      ps_interner_site (self, (PsSite){ .location = location });
    }

  return self;
}

void
ps_interner_free (PsInterner *self)
{
  Table *tables[] = { &self->dsos,      &self->files, &self->functions,
                      &self->locations, &self->sites, &self->threads };

  for (guint i = 0; i < self->dsos.entries->len; i++)
    ps_binary_status_clear (&ps_interner_get_dso (self, i)->status);
  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_array_unref (tables[i]->entries);
      ps_key_table_clear (&tables[i]->keys);
    }

  g_array_unref (self->frames);
  ps_key_table_clear (&self->parts);
  g_free (self->rows);
  g_free (self);
}

const char *
ps_interner_text (PsInterner *self, const char *bytes, gssize length)
{
  g_autofree char *text = bytes != NULL ? ps_text_sanitize (bytes, length) : NULL;

  return ps_interner_keep (self, text);
}

const char *
ps_interner_keep (PsInterner *self, const char *string)
{
  return string != NULL ? g_string_chunk_insert_const (self->profile->strings, string) : NULL;
}

guint32
ps_interner_dso (PsInterner *self, PsDso dso)
{
  PsKey build = { .d = dso.build_id.size }, key = { (guintptr) dso.name, (guintptr) dso.path };
  guint32 index, function;

  memcpy (&build, dso.build_id.bytes, dso.build_id.size);
  key.c = ps_key_table_intern (&self->parts, build);
  if (!table_add (&self->dsos, key, &dso, &index))
    return index;

  ps_interner_get_dso (self, index)->status = (PsBinaryStatus){ 0 };
  ps_binary_status_copy (&ps_interner_get_dso (self, index)->status, &dso.status);

  /* A program can have a function of its own name, which the key keeps apart from this one. */
  table_add (&self->functions,
             (PsKey){ (guintptr) dso.name, (guintptr) dso.name, index, index > 0 },
             &(PsFunction){ dso.name, dso.name, index, PS_NONE, 0, self->functions.entries->len,
                            dso.origin },
             &function);
  ps_interner_get_dso (self, index)->function = function;
  return index;
}

guint32
ps_interner_dso_at (PsInterner *self, const char *path, const PsBuildId *build_id)
{
  PsDsoKind kind;
  g_autofree char *name = ps_dso_name_from_path (path, &kind);

  return ps_interner_dso (self,
                          (PsDso){ .name = ps_interner_text (self, name, -1),
                                   .path = ps_interner_text (self, path, -1),
                                   .recorded_path = ps_interner_keep (self, path),
                                   .build_id = build_id != NULL ? *build_id : (PsBuildId){ 0 },
                                   .kind = PS_DSO_NAMED,
                                   .origin = ps_origin_of_dso (kind, path) });
}

PsDso *
ps_interner_get_dso (PsInterner *self, guint32 dso)
{
  return AT (self->dsos, PsDso, dso);
}

guint32
ps_interner_file (PsInterner *self, const char *path)
{
  const char *text = ps_interner_text (self, path, -1);
  guint32 index;

  table_add (&self->files, (PsKey){ (guintptr) text }, &text, &index);
  return index;
}

static gboolean
add_function (PsInterner *self, PsFunction function, guint32 *index)
{
  if (function.signature == NULL)
    function.signature = function.name;
  function.family = self->functions.entries->len;
  return table_add (
      &self->functions,
      (PsKey){ (guintptr) function.name, (guintptr) function.signature, function.dso }, &function,
      index);
}

guint32
ps_interner_function (PsInterner *self, PsFunction function)
{
  g_autofree char *family_name = NULL;
  guint32 index, family;

  if (!add_function (self, function, &index))
    {
      PsFunction *known = AT (self->functions, PsFunction, index);

      if (known->line == 0 && function.line != 0 && index >= PS_N_FIXED_FUNCTIONS)
        {
          known->file = function.file;
          known->line = function.line;
        }
      return index;
    }

  if (!function.ambiguous &&
      (family_name = ps_symbol_name_replace_arguments (function.name, "<…>")) != NULL)
    {
      function.name = ps_interner_text (self, family_name, -1);
      function.signature = function.aliases = NULL;
      add_function (self, function, &family);
      AT (self->functions, PsFunction, index)->family = family;
    }

  return index;
}

guint32
ps_interner_name (PsInterner *self,
                  guint32 dso,
                  const char *name,
                  const char *signature,
                  guint32 file,
                  guint32 line)
{
  const PsDso *binary = ps_interner_get_dso (self, dso);
  PsFunction function = {
    ps_interner_text (self, name != NULL && *name != '\0' ? name : PS_UNKNOWN_NAME, -1),
    ps_interner_text (self, signature, -1),
    dso,
    file,
    line,
  };

  function.named = !(g_str_has_prefix (function.name, binary->name) &&
                     g_str_has_prefix (function.name + strlen (binary->name), "+0x"));
  for (guint i = 0; i < PS_N_FIXED_FUNCTIONS; i++)
    function.named &= !g_str_equal (function.name, fixed_names[i]);

  /* Code in no known binary is the subject, unless its name says otherwise. */
  function.origin = ps_origin_of_function (
      dso == 0 && function.named ? PS_ORIGIN_OWN : binary->origin, function.name,
      file != PS_NONE ? *AT (self->files, const char *, file) : NULL);
  return ps_interner_function (self, function);
}

guint32
ps_interner_location (PsInterner *self, PsLocation location, const PsFrame *frames)
{
  PsKey key = { location.offset, PS_NONE, location.dso };
  guint32 index;

  for (const PsFrame *frame = frames; frame < frames + location.n_frames; frame++)
    key.b = ps_key_table_intern (&self->parts, (PsKey){ key.b, ps_pair (frame->file, frame->line),
                                                        frame->function, PART_FRAME });

  location.first_frame = self->frames->len;
  if (table_add (&self->locations, key, &location, &index))
    g_array_append_vals (self->frames, frames, location.n_frames);
  return index;
}

guint32
ps_interner_site (PsInterner *self, PsSite site)
{
  guint32 flags = site.is_return | site.inferred << 8 | site.hides_caller << 16, index;

  table_add (&self->sites, (PsKey){ site.address, 0, site.location, flags }, &site, &index);
  return index;
}

guint32
ps_interner_thread (PsInterner *self, PsThread thread)
{
  PsKey key = { (guintptr) thread.comm, (guintptr) thread.labels, thread.pid, thread.tid };
  guint32 index;

  if (thread.cgroup != NULL || thread.file != NULL)
    key.b = ps_key_table_intern (&self->parts,
                                 (PsKey){ key.b, (guintptr) thread.cgroup, 0, PART_CGROUP });
  if (thread.file != NULL)
    key.b =
        ps_key_table_intern (&self->parts, (PsKey){ key.b, (guintptr) thread.file, 0, PART_FILE });

  table_add (&self->threads, key, &thread, &index);
  return index;
}

static gboolean
fail_overflow (GError **error)
{
  g_set_error_literal (error, PS_ERROR, PS_ERROR_LIMIT,
                       _ ("The costs add up to more than 64 bits hold, which is over the limit"));
  return FALSE;
}

gboolean
ps_interner_add_row (PsInterner *self, PsRow row, GError **error)
{
  if (self->n_rows == PS_MAX_INTERNED_ROWS || self->profile->stacks.n > PS_MAX_INTERNED_STACKS)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("The profile is over the limit of %u samples or %u call graph nodes"),
                   PS_MAX_INTERNED_ROWS, PS_MAX_INTERNED_STACKS);
      return FALSE;
    }

  if (!g_uint64_checked_add (&self->sum, self->sum, row.period))
    return fail_overflow (error);

  if (self->n_rows == self->capacity)
    {
      self->capacity = MAX (2 * self->capacity, 64);
      self->rows = g_renew (PsRow, self->rows, self->capacity);
    }
  self->rows[self->n_rows++] = row;
  return TRUE;
}

gboolean
ps_interner_scale_rows (PsInterner *self, guint64 factor, GError **error)
{
  if (!g_uint64_checked_mul (&self->sum, self->sum, factor))
    return fail_overflow (error);

  for (guint32 i = 0; i < self->n_rows; i++)
    self->rows[i].period *= factor;
  return TRUE;
}

static void
name_threads (PsInterner *self)
{
  PsProfile *profile = self->profile;
  PsThread *threads = profile->threads;
  g_auto (PsIdMap) mains = { 0 };
  g_auto (PsKeyTable) tids = { 0 };

  for (guint32 i = 0; i < profile->n_threads; i++)
    {
      PsThread *thread = &threads[i];

      if (thread->comm == NULL)
        {
          g_autofree char *name = g_strdup_printf (":%d", thread->tid);

          thread->comm = ps_interner_text (self, thread->tid >= 0 ? name : PS_UNKNOWN_NAME, -1);
        }

      if (thread->tid >= 0)
        ps_key_table_intern (&tids, (PsKey){ thread->tid });
      if (thread->pid >= 0 && thread->pid == thread->tid)
        ps_id_map_set (&mains, thread->pid, i);
    }

  for (PsThread *thread = threads; thread != NULL && thread < threads + profile->n_threads;
       thread++)
    if (thread->process == NULL)
      {
        guint32 main = ps_id_map_get (&mains, thread->pid);

        thread->process = main != PS_NONE    ? threads[main].comm
                          : thread->pid >= 0 ? thread->comm
                                             : ps_interner_text (self, PS_UNKNOWN_NAME, -1);
      }

  profile->totals.n_tids = tids.n;
}

static void
fill_samples (PsInterner *self)
{
  PsSamples *samples = &self->profile->samples;
  g_autofree PsKeyed *order = NULL;
  guint32 n = self->n_rows, n_rising = 1;

  while (n_rising < n && self->rows[n_rising - 1].time <= self->rows[n_rising].time)
    n_rising++;

  if (n_rising < n)
    {
      order = g_new (PsKeyed, n);
      for (guint32 i = 0; i < n; i++)
        order[i] = (PsKeyed){ self->rows[i].time, i };
      ps_sort_keyed (order, n);
    }

  ps_samples_allocate (samples, n);
  for (guint32 i = 0; i < n; i++)
    {
      const PsRow *row = &self->rows[order != NULL ? order[i].id : i];

      samples->time[i] = row->time;
      samples->period[i] = row->period;
      samples->position[i] = row - self->rows;
      samples->thread[i] = row->thread;
      samples->stack[i] = row->stack;
      samples->cpu[i] = row->cpu;
      samples->event[i] = row->event;
      samples->stack_end[i] = row->stack_end;
    }

  g_clear_pointer (&self->rows, g_free);
  self->n_rows = self->capacity = 0;
}

void
ps_interner_finish (PsInterner *self)
{
  PsProfile *profile = self->profile;
  const PsSamples *samples = &profile->samples;
  guint32 first_timed;

  profile->dsos = steal (self->dsos.entries, &profile->n_dsos);
  profile->files = steal (self->files.entries, &profile->n_files);
  profile->functions = steal (self->functions.entries, &profile->n_functions);
  profile->frames = steal (self->frames, &profile->n_frames);
  profile->locations = steal (self->locations.entries, &profile->n_locations);
  profile->sites = steal (self->sites.entries, &profile->n_sites);
  profile->threads = steal (self->threads.entries, &profile->n_threads);

  /* The file's own frames are all there, whatever was asked for. */
  profile->detail = PS_DETAIL_LINES;

  name_threads (self);
  if (samples->time == NULL)
    fill_samples (self);
  ps_origin_mark_runtimes (profile);
  ps_profile_builder_sum_events (self->builder);

  if ((first_timed = ps_samples_find_time (samples, 1)) < samples->n)
    {
      profile->totals.first_time = samples->time[first_timed];
      profile->totals.last_time = samples->time[samples->n - 1];
    }
}
