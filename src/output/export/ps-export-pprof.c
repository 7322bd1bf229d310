#include "config.h"

#include "ps-export-private.h"

#include "ps-cost-output.h"
#include "ps-protobuf.h"
#include "ps-query-options.h"
#include "ps-sums.h"
#include "ps-text.h"

/* A gzipped perftools.profiles.Profile. A repeated field may be spread over its message, so each
 * string, function and location is written when it is first needed. */

#define FLUSH_SIZE (256 << 10)
#define GZIP_LEVEL 4
#define MAX_EVENT_TYPES 32 /* every sample has a value of every type */

/* The field numbers of pprof's profile.proto. */
enum
{
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE = 2,
  PROFILE_MAPPING = 3,
  PROFILE_LOCATION = 4,
  PROFILE_FUNCTION = 5,
  PROFILE_STRING = 6,
  PROFILE_DURATION = 10,
  PROFILE_PERIOD_TYPE = 11,
  PROFILE_PERIOD = 12,
  PROFILE_COMMENT = 13,
  PROFILE_DEFAULT_TYPE = 14,

  TYPE_NAME = 1,
  TYPE_UNIT = 2,

  SAMPLE_LOCATIONS = 1,
  SAMPLE_VALUES = 2,
  SAMPLE_LABEL = 3,

  LABEL_KEY = 1,
  LABEL_TEXT = 2,
  LABEL_NUMBER = 3,

  MAPPING_ID = 1,
  MAPPING_LIMIT = 3,
  MAPPING_FILE = 5,
  MAPPING_BUILD_ID = 6,
  MAPPING_HAS_FUNCTIONS = 7,
  MAPPING_HAS_FILES = 8,
  MAPPING_HAS_LINES = 9,
  MAPPING_HAS_INLINES = 10,

  LOCATION_ID = 1,
  LOCATION_MAPPING = 2,
  LOCATION_ADDRESS = 3,
  LOCATION_LINE = 4,

  LINE_FUNCTION = 1,
  LINE_NUMBER = 2,

  FUNCTION_ID = 1,
  FUNCTION_NAME = 2,
  FUNCTION_SYSTEM_NAME = 3,
  FUNCTION_FILE = 4,
  FUNCTION_START_LINE = 5,
};

/* The samples of one event with one stack in one thread. */
typedef struct
{
  guint32 stack, thread, event;
  PsCost cost;
} Sum;

typedef struct
{
  guint64 limit; /* zero while no location is in it */
  gboolean has_lines;
} Mapping;

typedef struct
{
  const PsExport *export;
  const PsSelection *selection;
  const PsProfile *profile;
  gboolean rewritten; /* transforms made the stacks, which have functions but no addresses */

  GConverter *gzip;
  GString *pending; /* fields of the profile, not yet compressed */
  GString *sample, *location, *inner;
  GHashTable *strings;
  PsIdMap functions, locations;
  Mapping *mappings; /* for each dso */
  guint32 *columns;  /* for each event, the place of its value, or zero */
  guint32 n_columns;
  guint32 n_events; /* of the selection, that have samples */
} Writer;

static gboolean
flush (Writer *self, gboolean last, GError **error)
{
  GConverterResult result = G_CONVERTER_CONVERTED;
  char packed[1 << 15];

  for (gsize done = 0; last ? result != G_CONVERTER_FINISHED : done < self->pending->len;)
    {
      gsize n_read, n_written;

      result = g_converter_convert (
          self->gzip, self->pending->str + done, self->pending->len - done, packed, sizeof packed,
          last ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS, &n_read, &n_written, error);
      if (result == G_CONVERTER_ERROR)
        return FALSE;

      fwrite (packed, 1, n_written, self->export->out);
      done += n_read;
    }

  g_string_truncate (self->pending, 0);
  return TRUE;
}

static guint
intern (Writer *self, const char *text)
{
  guint index = g_hash_table_size (self->strings);
  gpointer known;

  if (g_hash_table_lookup_extended (self->strings, text, NULL, &known))
    return GPOINTER_TO_UINT (known);

  g_hash_table_insert (self->strings, g_strdup (text), GUINT_TO_POINTER (index));
  ps_protobuf_bytes (self->pending, PROFILE_STRING, text, strlen (text));
  return index;
}

/* A line has no file of its own, so a function has an entry for each file that its code is in. */
static guint32
intern_function (Writer *self, guint32 index, guint32 file)
{
  const PsFunction *function = &self->profile->functions[index];
  guint32 fresh = self->functions.n + 1;
  guint32 id = ps_id_map_intern (&self->functions, ps_pair (index, file), fresh);

  if (id != fresh)
    return id;

  ps_protobuf_number (self->inner, FUNCTION_ID, id);
  ps_protobuf_number (self->inner, FUNCTION_NAME, intern (self, function->name));
  /* Where the two are equal, pprof cuts all brackets out of the name. */
  if (!g_str_equal (function->signature, function->name))
    ps_protobuf_number (self->inner, FUNCTION_SYSTEM_NAME, intern (self, function->signature));
  if (file != PS_NONE)
    ps_protobuf_number (self->inner, FUNCTION_FILE, intern (self, self->profile->files[file]));
  if (file == function->file)
    ps_protobuf_number (self->inner, FUNCTION_START_LINE, function->line);
  ps_protobuf_nest (self->pending, PROFILE_FUNCTION, self->inner);
  return id;
}

/* A binary is mapped at zero, so an address is an offset in it, and the same in every process. */
static void
write_location (
    Writer *self, guint32 id, guint32 dso, guint64 address, const PsFrame *frames, guint32 n)
{
  Mapping *mapping = &self->mappings[dso];

  ps_protobuf_number (self->location, LOCATION_ID, id);
  ps_protobuf_number (self->location, LOCATION_MAPPING, dso + 1);
  ps_protobuf_number (self->location, LOCATION_ADDRESS, address);
  mapping->limit = MAX (mapping->limit, MIN (address, G_MAXUINT64 - 1) + 1);

  for (const PsFrame *frame = frames; frame < frames + n; frame++)
    {
      guint32 file =
          frame->file != PS_NONE ? frame->file : self->profile->functions[frame->function].file;
      guint32 function = intern_function (self, frame->function, file);

      ps_protobuf_number (self->inner, LINE_FUNCTION, function);
      ps_protobuf_number (self->inner, LINE_NUMBER, frame->line);
      ps_protobuf_nest (self->location, LOCATION_LINE, self->inner);
      mapping->has_lines |= frame->line > 0;
    }

  ps_protobuf_nest (self->pending, PROFILE_LOCATION, self->location);
}

/* @item is that of a path when stacks are rewritten, and else a site. */
static guint32
intern_location (Writer *self, guint32 item)
{
  const PsProfile *profile = self->profile;
  guint32 key = self->rewritten ? PS_PATH_FUNCTION (item) : profile->sites[item].location;
  guint32 fresh = self->locations.n + 1;
  guint32 id = ps_id_map_intern (&self->locations, key, fresh);

  if (id == fresh && self->rewritten)
    write_location (self, id, profile->functions[key].dso, 0, &(PsFrame){ key, PS_NONE }, 1);
  else if (id == fresh)
    {
      const PsLocation *location = &profile->locations[key];
      guint32 n = self->selection->spec->inlines ? location->n_frames : 1;

      write_location (self, id, location->dso, location->offset,
                      &profile->frames[location->first_frame + location->n_frames - n], n);
    }

  return id;
}

static void
write_type (Writer *self, guint field, const char *name, const char *unit)
{
  ps_protobuf_number (self->inner, TYPE_NAME, intern (self, name));
  ps_protobuf_number (self->inner, TYPE_UNIT, intern (self, unit));
  ps_protobuf_nest (self->pending, field, self->inner);
}

/* Whether the selection has the samples of no other kind of event. */
static gboolean
is_only (const PsSelection *selection, PsEventKind kind)
{
  for (guint32 i = 0; i < selection->profile->n_events; i++)
    if (ps_selection_has_event (selection, i) && selection->profile->events[i].kind != kind &&
        (i == selection->event || selection->profile->events[i].total.samples > 0))
      return FALSE;
  return TRUE;
}

static const char *
name_unit (PsUnit unit)
{
  return unit == PS_UNIT_NANOSECONDS || unit == PS_UNIT_BYTES || unit == PS_UNIT_MILLIONTHS
             ? ps_unit_to_string (unit)
             : "count";
}

/* The one type beside samples. Stores know time as "cpu" and "wall". */
static const char *
write_cost_type (Writer *self)
{
  const PsSelection *selection = self->selection;
  gboolean is_time = selection->unit == PS_UNIT_NANOSECONDS;
  const char *unit = name_unit (selection->unit);
  const char *name = ps_cost_output_event_name (selection);

  if (selection->samples != &self->profile->samples)
    name = "wall";
  else if (is_time && is_only (selection, PS_EVENT_KIND_CPU_TIME))
    name = "cpu";
  else if (is_only (selection, PS_EVENT_KIND_OFF_CPU))
    name = "off_cpu";
  else if (selection->spec->by_weight)
    name = "weight";
  else if (selection->event == PS_NONE)
    name = is_time ? "time" : ps_unit_to_string (selection->unit);

  write_type (self, PROFILE_SAMPLE_TYPE, name, unit);
  write_type (self, PROFILE_PERIOD_TYPE, name, unit);
  if (ps_cost_has_samples (selection))
    ps_protobuf_number (
        self->pending, PROFILE_PERIOD,
        MIN (selection->matched.period / MAX (selection->matched.samples, 1), G_MAXINT64));
  return name;
}

/* Events whose periods cannot be added up have a type each. Too many of them share one, and only
 * their label tells them apart. */
static void
write_types (Writer *self)
{
  const PsSelection *selection = self->selection;
  const char *shown = "samples";

  if (ps_cost_has_samples (selection))
    write_type (self, PROFILE_SAMPLE_TYPE, "samples", "count");
  self->n_columns = 1;

  if (selection->unit != PS_UNIT_SAMPLES)
    {
      const char *name = write_cost_type (self);

      shown = self->export->by_period || !ps_cost_has_samples (selection) ? name : shown;
      self->n_columns++;
    }
  else
    {
      write_type (self, PROFILE_PERIOD_TYPE, "samples", "count");
      ps_protobuf_number (self->pending, PROFILE_PERIOD, 1);

      if (self->n_events > MAX_EVENT_TYPES)
        {
          write_type (self, PROFILE_SAMPLE_TYPE, "period", "count");
          self->n_columns++;
        }

      for (guint32 i = 0; selection->event == PS_NONE && i < self->profile->n_events; i++)
        if (self->n_events > MAX_EVENT_TYPES)
          self->columns[i] = 1;
        else if (self->profile->events[i].total.samples > 0)
          {
            const PsEvent *event = &self->profile->events[i];

            write_type (self, PROFILE_SAMPLE_TYPE, event->name, name_unit (event->unit));
            self->columns[i] = self->n_columns++;
          }
    }

  ps_protobuf_number (self->pending, PROFILE_DEFAULT_TYPE, intern (self, shown));
}

static void
write_label (Writer *self, const char *key, guint field, guint64 value)
{
  ps_protobuf_number (self->inner, LABEL_KEY, intern (self, key));
  ps_protobuf_number (self->inner, field, value);
  ps_protobuf_nest (self->sample, SAMPLE_LABEL, self->inner);
}

static void
write_own_labels (Writer *self, const char *lines)
{
  g_auto (GStrv) labels = g_strsplit (lines, "\n", -1);

  for (char **label = labels; *label != NULL; label++)
    {
      char *value = strchrnul (*label, '=');

      if (*value != '\0')
        *value++ = '\0';
      write_label (self, *label, LABEL_TEXT, intern (self, value));
    }
}

static void
write_sample (Writer *self, const Sum *sum, GString *list)
{
  const PsStackNode *nodes =
      self->rewritten ? self->selection->paths->nodes : self->profile->stacks.nodes;
  const PsThread *thread = &self->profile->threads[sum->thread];
  guint64 period = MIN (sum->cost.period, G_MAXINT64);

  for (guint32 stack = sum->stack; stack != PS_STACK_ROOT; stack = nodes[stack].parent)
    ps_protobuf_varint (list, intern_location (self, nodes[stack].item));
  ps_protobuf_nest (self->sample, SAMPLE_LOCATIONS, list);

  if (ps_cost_has_samples (self->selection))
    ps_protobuf_varint (list, sum->cost.samples);
  for (guint32 column = 1; column < self->n_columns; column++)
    if (self->selection->unit != PS_UNIT_SAMPLES)
      ps_protobuf_varint (list, period);
    else if (column != self->columns[sum->event])
      ps_protobuf_varint (list, 0);
    else
      ps_protobuf_varint (list, self->profile->events[sum->event].unit == PS_UNIT_SAMPLES
                                    ? sum->cost.samples
                                    : period);
  ps_protobuf_nest (self->sample, SAMPLE_VALUES, list);

  if (self->n_events > 1)
    write_label (self, "event", LABEL_TEXT, intern (self, self->profile->events[sum->event].name));
  if (thread->cgroup != NULL)
    write_label (self, "cgroup", LABEL_TEXT, intern (self, thread->cgroup));
  if (thread->file != NULL)
    write_label (self, "file", LABEL_TEXT, intern (self, thread->file));
  if (self->profile->has & PS_HAS_THREADS)
    write_label (self, "comm", LABEL_TEXT, intern (self, thread->comm));
  if (thread->pid >= 0)
    write_label (self, "pid", LABEL_NUMBER, thread->pid);
  if (thread->tid >= 0)
    write_label (self, "tid", LABEL_NUMBER, thread->tid);
  if (thread->labels != NULL)
    write_own_labels (self, thread->labels);
  ps_protobuf_nest (self->pending, PROFILE_SAMPLE, self->sample);
}

static GArray *
list_sums (const Writer *self)
{
  const PsSelection *selection = self->selection;
  const PsSamples *samples = selection->samples;
  GArray *sums = g_array_new (FALSE, FALSE, sizeof (Sum));
  g_auto (PsIdMap) sources = { 0 };
  g_auto (PsIdMap) ids = { 0 };

  for (guint32 row = selection->first_row; row < selection->end_row; row++)
    if (ps_selection_keeps (selection, row))
      {
        Sum sum = {
          .stack = self->rewritten ? selection->path_map[samples->path[row]] : samples->stack[row],
          .thread = samples->thread[row],
          .event = self->n_events > 0 ? samples->event[row] : 0,
        };
        guint32 source = ps_id_map_intern (&sources, ps_pair (sum.thread, sum.event), sources.n);
        guint32 id = ps_id_map_intern (&ids, ps_pair (source, sum.stack), sums->len);

        if (id == sums->len)
          g_array_append_val (sums, sum);
        ps_cost_add (&g_array_index (sums, Sum, id).cost, ps_selection_row_cost (selection, row));
      }

  return sums;
}

static void
write_mapping (Writer *self, guint32 index)
{
  const PsDso *dso = &self->profile->dsos[index];
  Mapping *mapping = &self->mappings[index];
  g_autofree char *build_id = ps_build_id_to_string (&dso->build_id);

  if (mapping->limit == 0)
    return;

  ps_protobuf_number (self->inner, MAPPING_ID, index + 1);
  ps_protobuf_number (self->inner, MAPPING_LIMIT, mapping->limit);
  ps_protobuf_number (
      self->inner, MAPPING_FILE,
      intern (self, dso->kind == PS_DSO_FILE || dso->kind == PS_DSO_NAMED ? dso->path : dso->name));
  ps_protobuf_number (self->inner, MAPPING_BUILD_ID, intern (self, build_id));
  ps_protobuf_number (self->inner, MAPPING_HAS_FUNCTIONS, TRUE);
  ps_protobuf_number (self->inner, MAPPING_HAS_FILES, mapping->has_lines);
  ps_protobuf_number (self->inner, MAPPING_HAS_LINES, mapping->has_lines);
  ps_protobuf_number (self->inner, MAPPING_HAS_INLINES,
                      mapping->has_lines && self->selection->spec->inlines);
  ps_protobuf_nest (self->pending, PROFILE_MAPPING, self->inner);
  mapping->limit = 0;
}

/* pprof takes the first mapping for the program. */
static void
write_mappings (Writer *self)
{
  g_autoptr (GArray) sums = ps_sum_dsos (self->selection);

  for (guint pass = 0; pass < 2; pass++)
    for (guint i = 0; i < sums->len; i++)
      {
        guint32 index = g_array_index (sums, PsSum, i).id;
        const PsDso *dso = &self->profile->dsos[index];

        if (pass > 0 ||
            (dso->kind == PS_DSO_FILE && *dso->name != '[' && strstr (dso->name, ".so") == NULL))
          write_mapping (self, index);
      }

  for (guint32 i = 0; i < self->profile->n_dsos; i++)
    write_mapping (self, i);
}

static void
write_notes (Writer *self)
{
  const PsQuerySpec *spec = self->selection->spec;
  guint64 start = MAX (self->profile->totals.first_time, self->selection->time_start);
  guint64 end = MIN (self->profile->totals.last_time, self->selection->time_end);
  g_auto (GStrv) options = ps_query_options_from_spec (spec);
  g_autoptr (GString) comment = g_string_new (NULL);

  g_string_printf (comment, "perfscope " PACKAGE_VERSION ": %s", self->export->title);
  for (char **option = options; *option != NULL; option++)
    ps_text_append_sanitized (g_string_append_c (comment, ' '), *option, -1);

  ps_protobuf_number (self->pending, PROFILE_COMMENT, intern (self, comment->str));
  ps_protobuf_number (self->pending, PROFILE_DURATION,
                      end > start ? MIN (end - start, G_MAXINT64) : 0);
}

static gboolean
write_profile (Writer *self, GError **error)
{
  g_autoptr (GArray) sums = NULL;
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint32 i = 0;
       self->selection->samples == &self->profile->samples && i < self->profile->n_events; i++)
    self->n_events +=
        ps_selection_has_event (self->selection, i) && self->profile->events[i].total.samples > 0;
  sums = list_sums (self);

  intern (self, "");
  write_types (self);
  write_notes (self);

  for (guint i = 0; i < sums->len && ps_export_step (self->export, i, sums->len); i++)
    {
      write_sample (self, &g_array_index (sums, Sum, i), list);
      if (self->pending->len >= FLUSH_SIZE && !flush (self, FALSE, error))
        return FALSE;
    }

  write_mappings (self);
  return flush (self, TRUE, error);
}

gboolean
ps_export_write_pprof (const PsExport *export, GError **error)
{
  const PsSelection *selection = export->selection;
  g_autoptr (GZlibCompressor) gzip =
      g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, GZIP_LEVEL);
  g_autoptr (GString) pending = g_string_new (NULL), sample = g_string_new (NULL);
  g_autoptr (GString) location = g_string_new (NULL), inner = g_string_new (NULL);
  g_autoptr (GHashTable) strings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree Mapping *mappings = g_new0 (Mapping, selection->profile->n_dsos);
  g_autofree guint32 *columns = g_new0 (guint32, selection->profile->n_events);
  Writer self = {
    .export = export,
    .selection = selection,
    .profile = selection->profile,
    .rewritten = selection->spec->my_code || selection->spec->transforms->len > 0 ||
                 selection->spec->max_stack > 0 || selection->spec->hide_unresolved,
    .gzip = G_CONVERTER (gzip),
    .pending = pending,
    .sample = sample,
    .location = location,
    .inner = inner,
    .strings = strings,
    .mappings = mappings,
    .columns = columns,
  };
  gboolean written = write_profile (&self, error);

  ps_id_map_clear (&self.functions);
  ps_id_map_clear (&self.locations);
  return written;
}
