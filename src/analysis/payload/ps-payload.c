#include "config.h"

#include "ps-payload.h"

#include <glib/gi18n.h>

#include "ps-trace-format.h"
#include "ps-trace-printer.h"

#define SUMMARY_BYTES 32
#define READ_BATCH 512

typedef struct
{
  PsTypeLayout *layout; /* NULL when the event has no format */
  guint tracepoint;
} Format;

struct _PsPayloadDecoder
{
  PsProfile *profile;
  PsTypeLayout *type;
  Format *formats; /* by attr */
  guint n_formats;
  GArray *tracepoints;
  char *strings;
  PsTracePrinter *printer;
};

void
ps_sample_record_clear (PsSampleRecord *self)
{
  g_clear_pointer (&self->bytes, g_bytes_unref);
  g_clear_pointer (&self->fields, g_array_unref);
  g_free (self->line);
  g_free (self->string);
  *self = (PsSampleRecord){ 0 };
}

void
ps_sample_record_append_summary (const PsSampleRecord *self, GString *out)
{
  if (self->line != NULL && *self->line != '\0')
    g_string_append (out, self->line);
  else if (self->string != NULL && *self->string != '\0')
    g_string_append (out, self->string);
  else if (!self->is_tracepoint)
    {
      for (guint32 i = 0; i < MIN (self->sample.raw_size, SUMMARY_BYTES); i++)
        g_string_append_printf (out, i > 0 ? " %02x" : "%02x", self->sample.raw[i]);
      if (self->sample.raw_size > SUMMARY_BYTES)
        g_string_append (out, "…");
    }
}

char *
ps_sample_record_describe_end (const PsSampleRecord *self)
{
  guint size = self->sample.raw_size;

  if (self->end == PS_FIELDS_TOO_MANY)
    return g_strdup (_ ("The type has too many fields to show them all."));
  if (self->end == PS_FIELDS_COMPLETE)
    return NULL;

  return g_strdup_printf (
      ngettext ("The payload has %u byte, which is less than its type needs. Only the fields that "
                "fit are shown.",
                "The payload has %u bytes, which is less than its type needs. Only the fields that "
                "fit are shown.",
                size),
      size);
}

gboolean
ps_attr_is_bpf_output (const PsAttr *attr)
{
  return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT;
}

gboolean
ps_payload_is_string (const guint8 *data, gsize size)
{
  gsize at = 0;

  while (at < size && g_ascii_isprint (data[at]))
    at++;
  if (at == size)
    return FALSE;

  while (at < size && data[at] == '\0')
    at++;
  return at == size;
}

gboolean
ps_profile_has_payloads (const PsProfile *profile)
{
  return (profile->has & PS_HAS_PAYLOADS) != 0;
}

gboolean
ps_profile_accepts_type (const PsProfile *profile, const PsTypeLayout *type, GError **error)
{
  if (!type->big_endian == !profile->info->big_endian)
    return TRUE;

  g_set_error_literal (error, PS_ERROR, PS_ERROR_FAILED,
                       _ ("The type was compiled for another byte order than the recording’s"));
  return FALSE;
}

/* Offers the list that named the kernel's frames, with one of those frames to test it by. */
static void
find_kernel_symbols (const PsProfile *profile, PsTraceSetup *setup)
{
  for (guint32 i = PS_N_FIXED_FUNCTIONS; i < profile->n_sites; i++)
    {
      const PsSite *site = &profile->sites[i];
      const PsLocation *location = &profile->locations[site->location];
      const PsDso *dso = &profile->dsos[location->dso];

      if (dso->kind == PS_DSO_KERNEL && location->symbol_start != 0)
        {
          setup->kallsyms_path = dso->status.debug_path;
          setup->anchor = site->address - (site->is_return ? 1 : 0);
          setup->anchor_start = setup->anchor - (location->address - location->symbol_start);
          return;
        }
    }
}

static void
read_formats (PsPayloadDecoder *self, GBytes *tracing_data)
{
  g_auto (PsIdMap) by_id = { 0 };
  PsTraceSetup setup = {
    .tracepoints = self->tracepoints = ps_tracing_data_list (tracing_data),
    .strings = self->strings = ps_tracing_data_dup_strings (tracing_data),
    .long_size = ps_tracing_data_get_long_size (tracing_data) == 4 ? 4 : 8,
    .big_endian = self->profile->info->big_endian,
  };

  for (guint i = 0; i < self->tracepoints->len; i++)
    ps_id_map_intern (&by_id, g_array_index (self->tracepoints, PsTracepoint, i).id, i);

  for (guint i = 0; i < self->n_formats; i++)
    {
      const PsEvent *event = &self->profile->events[i];
      guint32 index = ps_id_map_get (&by_id, event->encoding.config);

      if (event->kind == PS_EVENT_KIND_TRACEPOINT && index != PS_NONE)
        {
          const PsTracepoint *found = &g_array_index (self->tracepoints, PsTracepoint, index);

          self->formats[i].tracepoint = index;
          self->formats[i].layout =
              ps_trace_format_parse (found->format, found->format_size, setup.long_size);
        }
    }

  find_kernel_symbols (self->profile, &setup);
  self->printer = ps_trace_printer_new (&setup);
}

PsPayloadDecoder *
ps_payload_decoder_new (PsProfile *profile, PsTypeLayout *type)
{
  PsPayloadDecoder *self = g_atomic_rc_box_new0 (PsPayloadDecoder);

  self->profile = ps_profile_ref (profile);
  self->type = type != NULL ? ps_type_layout_ref (type) : NULL;
  self->n_formats = profile->n_events;
  self->formats = g_new0 (Format, self->n_formats);
  if (profile->info->tracing_data != NULL)
    read_formats (self, profile->info->tracing_data);
  return self;
}

PsPayloadDecoder *
ps_payload_decoder_ref (PsPayloadDecoder *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
decoder_clear (gpointer data)
{
  PsPayloadDecoder *self = data;

  for (guint i = 0; i < self->n_formats; i++)
    g_clear_pointer (&self->formats[i].layout, ps_type_layout_unref);
  g_free (self->formats);
  g_clear_pointer (&self->printer, ps_trace_printer_free);
  g_clear_pointer (&self->tracepoints, g_array_unref);
  g_free (self->strings);
  g_clear_pointer (&self->type, ps_type_layout_unref);
  ps_profile_unref (self->profile);
}

void
ps_payload_decoder_unref (PsPayloadDecoder *self)
{
  g_atomic_rc_box_release_full (self, decoder_clear);
}

static void
decode_payload (const PsPayloadDecoder *self, PsSampleRecord *record)
{
  const PsRawSample *sample = &record->sample;
  const PsTypeLayout *format = self->formats[sample->attr->index].layout;

  if (sample->raw_size == 0 && format == NULL && !ps_attr_is_bpf_output (sample->attr))
    return;

  if (ps_attr_is_bpf_output (sample->attr) && ps_payload_is_string (sample->raw, sample->raw_size))
    record->string = g_strdup ((const char *) sample->raw);

  /* Other events get four bytes of padding when a tracepoint beside them asks for payloads. */
  record->is_tracepoint = format != NULL;
  record->takes_type =
      format == NULL && (ps_attr_is_bpf_output (sample->attr) || sample->raw_size > 4);
  record->layout = record->takes_type ? self->type : format;
  if (record->layout == NULL)
    return;

  record->fields = g_array_sized_new (FALSE, FALSE, sizeof (PsField), 12);
  record->end = ps_fields_decode (record->fields, record->layout, sample->raw, sample->raw_size,
                                  self->profile->info->big_endian);

  for (; record->is_tracepoint && record->n_common < record->fields->len; record->n_common++)
    {
      const PsField *field = &g_array_index (record->fields, PsField, record->n_common);

      if (field->depth == 0 && !g_str_has_prefix (field->name, "common_"))
        break;
    }
}

static void
add_lines (PsPayloadDecoder *self, PsSampleRecord *records, guint n)
{
  g_autofree PsTraceRequest *requests = g_new (PsTraceRequest, n);
  guint n_requests = 0;

  /* Of a short payload libtraceevent would print the missing fields as zeros. */
  for (PsSampleRecord *record = records; record < records + n; record++)
    if (record->is_tracepoint && record->end == PS_FIELDS_COMPLETE)
      requests[n_requests++] =
          (PsTraceRequest){ self->formats[record->sample.attr->index].tracepoint,
                            record->sample.raw, record->sample.raw_size, &record->line };

  if (n_requests > 0)
    ps_trace_printer_print (self->printer, requests, n_requests);

  for (PsSampleRecord *record = records; record < records + n; record++)
    if (record->layout != NULL && record->line == NULL)
      {
        GString *line = g_string_new (NULL);

        ps_fields_append_line ((const PsField *) record->fields->data + record->n_common,
                               record->fields->len - record->n_common, line);
        record->line = g_string_free (line, FALSE);
      }
}

gboolean
ps_payload_decoder_read (PsPayloadDecoder *self,
                         const guint32 *rows,
                         guint n,
                         PsReadFlags flags,
                         PsSampleRecord *records,
                         GCancellable *cancellable,
                         GError **error)
{
  const PsProfile *profile = self->profile;

  for (guint i = 0; i < n; i++)
    {
      PsContents has = profile->events[profile->samples.event[rows[i]]].has;
      PsSampleRecord *record = &records[i];

      if (record->bytes != NULL)
        ps_sample_record_clear (record);
      if ((flags & PS_READ_ALL) == 0 && (has & PS_HAS_PAYLOADS) == 0)
        continue;

      if (!(profile->has & PS_HAS_RECORDS))
        {
          g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                               _ ("This profile does not hold its samples’ own records."));
          return FALSE;
        }

      record->bytes = ps_profile_read_sample (profile, rows[i], &record->record, &record->sample,
                                              cancellable, error);
      if (record->bytes == NULL)
        return FALSE;
      decode_payload (self, record);
    }

  if ((flags & PS_READ_LINE) != 0)
    add_lines (self, records, n);
  return TRUE;
}

gboolean
ps_payload_decoder_foreach (PsPayloadDecoder *self,
                            const guint32 *rows,
                            guint n,
                            PsReadFlags flags,
                            PsSampleRecordFunc func,
                            gpointer data,
                            GCancellable *cancellable,
                            GError **error)
{
  /* One payload can have tens of thousands of fields in the user's type. */
  guint batch = self->type != NULL ? READ_BATCH / 16 : READ_BATCH;
  g_autofree PsSampleRecord *records = g_new0 (PsSampleRecord, batch);
  gboolean ok = TRUE, wanted = TRUE;

  for (gsize first = 0; ok && wanted && first < n; first += batch)
    {
      guint count = MIN (n - first, batch);

      ok = !g_cancellable_set_error_if_cancelled (cancellable, error) &&
           ps_payload_decoder_read (self, rows + first, count, flags, records, cancellable, error);
      for (guint i = 0; ok && wanted && i < count; i++)
        wanted = func (rows[first + i], &records[i], data);
    }

  for (guint i = 0; i < batch; i++)
    ps_sample_record_clear (&records[i]);
  return ok;
}
