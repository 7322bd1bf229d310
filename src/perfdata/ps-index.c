/* The first pass: cuts the samples into extents, reports the side band, and takes in what a pipe
 * says in records because it has no header to say it in. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-walk-private.h"

#define MAX_GAP (16 * 1024) /* of other records between two samples of an extent */

/* Workers take turns to decompress, and each turn moves the decompressor to another core's cache.
 */
#define INFLATED_EXTENT_SIZE (2 << 20)

/* Records of one sort that get a warning. */
typedef struct
{
  guint n;
  guint32 first_type;
  guint64 first_offset;
} Tally;

typedef struct
{
  PsWalk walk;
  PsFile *file;
  PsSideBandFunc side_band;
  PsPreviewFunc preview;
  gpointer data;
  gboolean previewing;

  PsExtent extent; /* being filled, when it has slots */
  guint64 run_end; /* the offset where the unbroken records after its start end */
  guint64 spill_size;
  gboolean events_late; /* an event or id came after a sample */

  GByteArray *split; /* the pieces so far of a long simpleperf record */
  guint32 trace_kind;
  guint64 trace_size;
  Tally unknown, malformed;
} Index;

static void
tally (Tally *self, const PsRecord *record, const PsRecordPlace *place)
{
  if (self->n == 0)
    *self = (Tally){ 0, record->type, place->offset };
  self->n += self->n < G_MAXUINT;
}

static void
close_extent (Index *self)
{
  if (self->extent.n_slots == 0)
    return;

  self->extent.spill_offset = self->spill_size;
  if (self->extent.stream != PS_NONE)
    self->spill_size += self->extent.size;
  g_array_append_val (self->file->extents, self->extent);
  self->extent.n_slots = 0;
}

static gboolean
add_slots (
    Index *self, guint64 offset, guint64 position, guint32 size, guint32 n_slots, GError **error)
{
  PsExtent *extent = &self->extent;
  PsFile *file = self->file;
  guint32 most = self->walk.stream != PS_NONE ? INFLATED_EXTENT_SIZE : PS_EXTENT_SIZE;

  if (extent->size + size > most || extent->stream != self->walk.stream ||
      extent->part != self->walk.part || offset != self->run_end ||
      offset - extent->offset > extent->size + MAX_GAP ||
      offset - extent->offset != position - extent->position)
    close_extent (self);

  if (extent->n_slots == 0)
    *extent = (PsExtent){
      .position = position,
      .offset = offset,
      .first_slot = file->n_slots,
      .part = self->walk.part,
      .stream = self->walk.stream,
    };

  self->run_end = offset + size;
  extent->size = self->run_end - extent->offset;
  extent->n_slots += n_slots;
  file->n_slots += n_slots;
  if (G_LIKELY (file->n_slots <= PS_MAX_SLOTS))
    return TRUE;

  g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
               _ ("“%s” has more than four billion samples, which is over the limit"),
               file->display_name);
  return FALSE;
}

static void
note_time (PsFile *file, guint64 time)
{
  if (time == 0 || time >= PS_OFF_CPU_TIME_BASE)
    return;

  file->first_time = file->first_time == 0 ? time : MIN (file->first_time, time);
  file->last_time = MAX (file->last_time, time);
}

static gboolean
add_run (const PsRun *run, guint64 position, gpointer data, GError **error)
{
  Index *self = data;
  guint8 head[PS_SAMPLE_HEAD_SIZE];
  PsRecord first;

  if (!add_slots (self, run->offset, position, run->size, run->n_samples, error))
    return FALSE;
  if (self->extent.offset != run->offset)
    return TRUE;

  if (!ps_file_read_at (self->file, ps_file_part (self->file, self->walk.part)->fd, head,
                        MIN (run->size, sizeof head), run->offset, error))
    return FALSE;

  first = ps_file_record_at (self->file, head);
  note_time (self->file, ps_file_peek_time (self->file, &first));
  return TRUE;
}

static gboolean
add_attr (Index *self, const PsRecord *record, const PsRecordPlace *place, GError **error)
{
  PsCursor body = ps_record_body (record);
  PsCursor head = body;
  const PsAttr *attr;
  guint32 size;

  ps_cursor_take (&head, 4);
  size = ps_cursor_u32 (&head);
  if (size == 0)
    size = PERF_ATTR_SIZE_VER0;
  if (size < PERF_ATTR_SIZE_VER0 || size > body.size)
    {
      tally (&self->malformed, record, place);
      return TRUE;
    }

  /* `perf inject` copies these records into files that also have a table of events. */
  if (!self->file->info.pipe_mode)
    {
      ps_cursor_seek (&head, size);
      if (ps_cursor_left (&head) < 8 ||
          ps_id_map_get (&self->file->table.attr_of_id, ps_cursor_u64 (&head)) != PS_NONE)
        return TRUE;
    }

  attr = ps_file_add_attr (self->file, ps_cursor_sub (&body, size), error);
  while (attr != NULL && ps_cursor_left (&body) >= 8)
    if (!ps_file_add_id (self->file, attr, ps_cursor_u64 (&body), error))
      return FALSE;

  self->events_late |= self->file->n_slots > 0;
  return attr != NULL;
}

/* simpleperf lists here the ids of events that it opened after writing the header. */
static gboolean
add_late_ids (Index *self, PsCursor body, GError **error)
{
  for (guint64 n = ps_cursor_u64 (&body); n > 0 && ps_cursor_left (&body) >= 16; n--)
    {
      guint64 index = ps_cursor_u64 (&body);
      guint64 id = ps_cursor_u64 (&body);

      if (index < self->file->table.attrs->len &&
          !ps_file_add_id (self->file, self->file->table.attrs->pdata[index], id, error))
        return FALSE;
    }

  self->events_late |= self->file->n_slots > 0;
  return TRUE;
}

static void
update_event (PsFile *file, PsCursor body)
{
  guint64 what = ps_cursor_u64 (&body);
  const PsAttr *attr = ps_file_find_attr (file, ps_cursor_u64 (&body));
  const char *name = ps_cursor_string (&body);

  if (what == PS_EVENT_UPDATE_NAME && attr != NULL && name != NULL)
    g_hash_table_replace (file->updated_names, (gpointer) attr, g_strdup (name));
}

static void
add_cgroup (PsFile *file, const PsSideBand *record)
{
  if (ps_id_map_intern (&file->cgroup_of_id, record->cgroup, file->cgroups->len) ==
      file->cgroups->len)
    g_ptr_array_add (file->cgroups, g_strdup (record->name));
}

static void
add_section (PsFile *file, PsCursor body)
{
  guint64 section = ps_cursor_u64 (&body);

  if (!body.overrun && ps_file_wants_section (section))
    ps_file_set_section (file, section, g_bytes_new (body.data + body.at, ps_cursor_left (&body)));
}

static void
add_inner_tracing_data (PsFile *file, PsCursor body)
{
  guint32 size = ps_cursor_u32 (&body);
  const guint8 *bytes = ps_cursor_take (&body, size);

  if (bytes != NULL && size > 0)
    ps_file_set_section (file, PS_HEADER_TRACING_DATA, g_bytes_new (bytes, size));
}

static gboolean
add_tracing_data (Index *self, const PsRecord *record, const PsRecordPlace *place, GError **error)
{
  PsFile *file = self->file;
  g_autofree guint8 *bytes = NULL;

  if (place->payload_size == 0)
    add_inner_tracing_data (file, ps_record_body (record));
  else if (place->payload_size > PS_MAX_SECTION_SIZE)
    tally (&self->malformed, record, place);
  else
    {
      bytes = g_malloc (place->payload_size);
      if (!ps_file_read_at (file, ps_file_part (file, self->walk.part)->fd, bytes,
                            place->payload_size, place->offset + record->size, error))
        return FALSE;
      ps_file_set_section (file, PS_HEADER_TRACING_DATA,
                           g_bytes_new_take (g_steal_pointer (&bytes), place->payload_size));
    }

  return TRUE;
}

static void
end_split (Index *self)
{
  PsCursor whole = ps_cursor (self->split->data, self->split->len, self->file->swap);
  guint32 type = ps_cursor_u32 (&whole);

  ps_cursor_take (&whole, 4);
  if (type == PS_RECORD_TRACING_DATA || type == PS_RECORD_SIMPLEPERF_TRACING_DATA)
    add_inner_tracing_data (self->file, whole);
  g_byte_array_set_size (self->split, 0);
}

static gboolean
add_sample (Index *self, const PsRecord *record, const PsRecordPlace *place, GError **error)
{
  if (!add_slots (self, place->offset, record->position, record->size,
                  ps_file_count_slots (self->file, record), error))
    return FALSE;

  if (self->file->extents->len == 0 || self->extent.offset == place->offset)
    note_time (self->file, ps_file_peek_time (self->file, record));

  if (place->inflated && self->preview != NULL)
    {
      if (!self->previewing)
        ps_file_parse_host_sections (self->file);
      self->previewing = TRUE;
      self->preview (self->file, record, self->file->extents->len, self->data);
    }
  return TRUE;
}

/* Samples that were previewed may mean something else after a record of these types. */
static void
check_preview (Index *self, guint32 type)
{
  if (self->previewing && self->preview != NULL &&
      (type == PS_RECORD_ATTR || type == PS_RECORD_SIMPLEPERF_EVENT_ID ||
       type == PS_RECORD_FEATURE || type == PS_RECORD_BUILD_ID))
    {
      self->preview (self->file, NULL, 0, self->data);
      self->preview = NULL;
    }
}

static gboolean
add_other (Index *self, const PsRecord *record, const PsRecordPlace *place, GError **error)
{
  PsCursor body = ps_record_body (record);

  check_preview (self, record->type);

  switch (record->type)
    {
    case PS_RECORD_ATTR:
      return add_attr (self, record, place, error);
    case PS_RECORD_SIMPLEPERF_EVENT_ID:
      return add_late_ids (self, body, error);
    case PS_RECORD_TRACING_DATA:
    case PS_RECORD_SIMPLEPERF_TRACING_DATA:
      return add_tracing_data (self, record, place, error);
    case PS_RECORD_EVENT_TYPE:
      ps_file_add_event_type (self->file, body);
      break;
    case PS_RECORD_EVENT_UPDATE:
      update_event (self->file, body);
      break;
    case PS_RECORD_FEATURE:
      add_section (self->file, body);
      break;
    case PS_RECORD_BUILD_ID:
      if (!ps_file_add_build_id (self->file, record))
        tally (&self->malformed, record, place);
      break;
    case PS_RECORD_AUXTRACE_INFO:
      if (self->trace_kind == 0)
        self->trace_kind = ps_cursor_u32 (&body);
      break;
    case PS_RECORD_AUXTRACE:
      self->trace_size += place->payload_size;
      break;
    case PS_RECORD_SIMPLEPERF_SPLIT:
      if (self->split->len < PS_MAX_SECTION_SIZE)
        g_byte_array_append (self->split, body.data, body.size);
      break;
    case PS_RECORD_SIMPLEPERF_SPLIT_END:
      end_split (self);
      break;
    default:
      if (ps_record_type_name (record->type) == NULL)
        tally (&self->unknown, record, place);
      break;
    }

  return TRUE;
}

static gboolean
add_record (const PsRecord *record, const PsRecordPlace *place, gpointer data, GError **error)
{
  Index *self = data;
  PsSideBand band;

  if (G_LIKELY (record->type == PERF_RECORD_SAMPLE))
    return add_sample (self, record, place, error);

  /* A payload or damage breaks the run, since the next record then starts somewhere else. */
  if (self->extent.stream == self->walk.stream)
    self->run_end = place->offset == self->run_end ? place->offset + record->size : G_MAXUINT64;

  if (!ps_record_is_side_band (record))
    return add_other (self, record, place, error);

  if (!ps_file_decode_side_band (self->file, record, &band))
    {
      tally (&self->malformed, record, place);
      return TRUE;
    }

  note_time (self->file, band.time);
  if (band.kind == PS_SIDE_BAND_CGROUP)
    add_cgroup (self->file, &band);
  else if (band.kind == PS_SIDE_BAND_FILTERED_SAMPLES)
    self->file->info.filtered_samples += band.count;
  if (self->side_band != NULL)
    self->side_band (&band, self->data);
  return TRUE;
}

static void
warn_of_trace (const Index *self)
{
  static const char *const kinds[] = { NULL,      "Intel PT",    "Intel BTS",     "CoreSight ETM",
                                       "Arm SPE", "s390 CPU-MF", "HiSilicon PTT", "PowerPC DTL" };
  const char *kind = self->trace_kind > 0 && self->trace_kind < G_N_ELEMENTS (kinds)
                         ? kinds[self->trace_kind]
                         : "AUX";
  gboolean follows_branches = g_str_equal (kind, "Intel PT") || g_str_equal (kind, "CoreSight ETM");
  PsFile *file = self->file;
  const char *path = file->command_path != NULL ? file->command_path : "perf.data";
  gboolean has_trace = self->trace_size > 0;
  g_autofree char *command = NULL;

  for (guint i = 0; i < file->table.attrs->len; i++)
    has_trace |= (ps_file_get_attr (file, i)->sample_type & PERF_SAMPLE_AUX) != 0;
  if (!has_trace)
    return;

  command = g_strdup_printf ("perf inject --itrace%s -i %s -o decoded.data",
                             follows_branches ? "=i100000ig" : "", path);
  ps_file_warn (file, FALSE,
                _ ("The recording holds a hardware trace (%s) that is not decoded; only its "
                   "ordinary samples are shown. To turn the trace into samples, run: %s"),
                kind, command);
}

static void
warn (const Index *self)
{
  PsFile *file = self->file;

  if (self->malformed.n > 0)
    ps_file_warn (file, TRUE,
                  ngettext ("%u malformed record was skipped, of type %s at offset %s.",
                            "%u malformed records were skipped, the first of type %s at offset %s.",
                            self->malformed.n),
                  self->malformed.n, ps_record_type_name (self->malformed.first_type),
                  ps_offset_text (self->malformed.first_offset).text);

  if (self->unknown.n > 0)
    ps_file_warn (
        file, FALSE,
        ngettext ("%u record of an unknown type was skipped, of type %u at offset %s.",
                  "%u records of unknown types were skipped, the first of type %u at offset %s.",
                  self->unknown.n),
        self->unknown.n, self->unknown.first_type,
        ps_offset_text (self->unknown.first_offset).text);

  if (file->table.attrs->len > 1 && file->n_slots > 0 &&
      !(ps_file_get_attr (file, 0)->sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)))
    ps_file_warn (file, FALSE,
                  _ ("The recording has several events, but its samples do not say which one they "
                     "belong to. All are counted under the first."));

  warn_of_trace (self);
}

gboolean
ps_file_index (PsFile *self,
               PsSideBandFunc side_band,
               PsPreviewFunc preview,
               gpointer data,
               const PsProgress *progress,
               GError **error)
{
  g_autoptr (GByteArray) split = g_byte_array_new ();
  Index index = {
    .file = self, .side_band = side_band, .preview = preview, .data = data, .split = split
  };

  for (guint i = 0; i < self->parts->len; i++)
    ps_part_take_fingerprint (ps_file_part (self, i));

  index.walk = (PsWalk){ .file = self,
                         .progress = progress,
                         .func = add_record,
                         .data = &index,
                         .first = TRUE,
                         .run_func = add_run };
  if (!ps_walk_run (&index.walk, error))
    return FALSE;

  close_extent (&index);
  warn (&index);
  return !(index.events_late && self->any_reads) || ps_file_recount_slots (self, error);
}
