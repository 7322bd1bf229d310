#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>

#include "ps-dump-private.h"
#include "ps-hex.h"

#define BYTES_PER_LINE 16
#define FLUSH_SIZE (64 * 1024)

/* The totals have a place for each type up to perf's last, then for simpleperf's. Place 0 is for
 * the types that we do not know. */
#define N_PERF_TYPES 128
#define SIMPLEPERF_SHIFT (PS_RECORD_SIMPLEPERF_KERNEL_SYMBOL - N_PERF_TYPES)
#define N_TALLIES (PS_RECORD_SIMPLEPERF_DEBUG + 1 - SIMPLEPERF_SHIFT)

typedef struct
{
  PsFile *file;
  const PsDumpOptions *options;
  FILE *out;
  GString *text;
  guint64 counts[N_TALLIES];
} Dump;

static gboolean
flush (Dump *self, GError **error)
{
  gboolean ok = fwrite (self->text->str, 1, self->text->len, self->out) == self->text->len;
  int code = errno;

  g_string_truncate (self->text, 0);
  if (!ok)
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
                 _ ("Could not write the output: %s"), g_strerror (code));
  return ok;
}

static gboolean
is_wanted (const PsDumpOptions *options, guint32 type)
{
  for (guint i = 0; i < options->n_types; i++)
    if (options->types[i] == type)
      return TRUE;

  return options->n_types == 0;
}

static void
append_hex (GString *text, const PsRecord *record)
{
  PsHexLayout layout = ps_hex_layout (record->size, BYTES_PER_LINE);

  g_string_append_printf (text, ".\n. ... raw event: size %u bytes\n", record->size);
  for (gsize offset = 0; offset < record->size; offset += BYTES_PER_LINE)
    {
      g_string_append (text, ".  ");
      ps_hex_layout_append_line (&layout, text, record->data, record->size, offset);
      g_string_append_c (text, '\n');
    }
  g_string_append_c (text, '\n');
}

/* The CPU and the time, as far as the recording has them. */
static void
append_moment (GString *text, const PsFile *file, const PsRecord *record, const PsRawSample *sample)
{
  const PsAttr *first = ps_file_get_attr (file, 0);
  PsSideBand band = { 0 };

  if (sample != NULL)
    band = (PsSideBand){ .attr = sample->attr, .cpu = sample->cpu, .time = sample->time };
  else if (!first->sample_id_all)
    return;
  else if (record->type != PERF_RECORD_SAMPLE)
    ps_file_decode_trailer (file, record, &band);

  if (band.attr == NULL)
    band.attr = first;
  if (band.attr->sample_type & PERF_SAMPLE_CPU)
    g_string_append_printf (text, "%d ", MAX (band.cpu, 0));
  if (band.attr->sample_type & PERF_SAMPLE_TIME)
    g_string_append_printf (text, "%" PRIu64 " ", band.time);
}

static gboolean
dump_record (const PsRecord *record, const PsRecordPlace *place, gpointer data, GError **error)
{
  Dump *self = data;
  GString *text = self->text;
  const char *name = ps_record_type_name (record->type);
  gboolean is_sample;
  PsRawSample sample;

  self->counts[name == NULL                  ? 0
               : record->type < N_PERF_TYPES ? record->type
                                             : record->type - SIMPLEPERF_SHIFT]++;
  if (!is_wanted (self->options, record->type))
    return TRUE;

  g_string_append_printf (text, "0x%" PRIx64 "%s%s [0x%x]: event: %u%s\n", place->offset,
                          place->part != NULL ? "@" : "", place->part != NULL ? place->part : "",
                          record->size, record->type, place->inflated ? " (decompressed)" : "");
  if (!self->options->no_hex)
    append_hex (text, record);

  is_sample = ps_file_decode_sample (self->file, record, &sample);
  append_moment (text, self->file, record, is_sample ? &sample : NULL);
  g_string_append_printf (text, "0x%" PRIx64 " [0x%x]: PERF_RECORD_%s", place->offset, record->size,
                          name != NULL ? name : "UNKNOWN");

  if (is_sample)
    ps_dump_append_sample (text, self->file, record, &sample);
  else if (record->type == PERF_RECORD_SAMPLE)
    g_string_append (text, ": malformed, or of no known event");
  else if (!ps_dump_append_fields (text, self->file, record))
    g_string_append (text, ": malformed");

  if (place->payload_size > 0)
    g_string_append_printf (text, "\n... payload: size %" PRIu64 " bytes at 0x%" PRIx64,
                            place->payload_size, place->offset + record->size);
  g_string_append (text, "\n\n");
  return text->len < FLUSH_SIZE || flush (self, error);
}

static void
append_total (GString *text, const char *name, guint64 count)
{
  g_string_append_printf (text, "%16s events: %10" PRIu64 "\n", name, count);
}

static void
append_totals (Dump *self)
{
  guint64 total = 0;

  for (guint i = 0; i < N_TALLIES; i++)
    total += self->counts[i];

  g_string_append (self->text, "Aggregated stats:\n");
  append_total (self->text, "TOTAL", total);
  for (guint i = 1; i < N_TALLIES; i++)
    if (self->counts[i] > 0)
      append_total (self->text, ps_record_type_name (i < N_PERF_TYPES ? i : i + SIMPLEPERF_SHIFT),
                    self->counts[i]);
  if (self->counts[0] > 0)
    append_total (self->text, "UNKNOWN", self->counts[0]);
}

gboolean
ps_dump_write (PsFile *file, const PsDumpOptions *options, FILE *out, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Dump dump = { file, options, out, text };

  if (!ps_file_foreach_record (file, dump_record, &dump, error))
    {
      flush (&dump, NULL);
      return FALSE;
    }

  append_totals (&dump);
  return flush (&dump, error);
}
