#include "ps-script-private.h"

#include <math.h>
#include <stdlib.h>

#include "ps-data-source.h"
#include "ps-json.h"

typedef struct
{
  const PsSelection *selection;
  const PsProfile *profile;
  PsJson json;
  GString *scratch;
  PsSiteTexts frames;
} Writer;

static GBytes *
make_frames (const Writer *self, guint32 site)
{
  const PsProfile *profile = self->profile;
  const PsLocation *location = ps_profile_site_location (profile, site);
  guint32 last = location->n_frames - 1;
  char *text = NULL;
  size_t size = 0;
  PsJson json = { .out = open_memstream (&text, &size), .depth = 1 };

  if (json.out == NULL)
    g_error ("Out of memory");

  for (guint32 i = self->selection->spec->inlines ? 0 : last; i <= last; i++)
    {
      const PsFrame *frame = &profile->frames[location->first_frame + i];

      ps_json_begin_object (&json, NULL);
      ps_json_address (&json, "address", profile->sites[site].address);
      ps_json_string (&json, "symbol", profile->functions[frame->function].name);
      ps_json_string (&json, "dso", profile->dsos[location->dso].name);
      ps_json_string (&json, "file", frame->file != PS_NONE ? profile->files[frame->file] : NULL);
      if (frame->line > 0)
        ps_json_uint (&json, "line", frame->line);
      else
        ps_json_string (&json, "line", NULL);
      ps_json_bool (&json, "inlined", i < last);
      ps_json_bool (&json, "inferred", profile->sites[site].inferred);
      ps_json_end_object (&json);
    }

  fclose (json.out);
  return g_bytes_new_with_free_func (text, size, free, text);
}

static void
write_frames (Writer *self, guint32 stack)
{
  guint depth = 0;

  g_string_truncate (self->scratch, 0);
  for (guint32 site; (site = ps_script_next_site (self->selection, &stack, &depth)) != PS_NONE;)
    {
      GBytes **frames = &self->frames.texts[site];
      const char *data;
      gsize size;

      if (*frames == NULL)
        *frames = make_frames (self, site);
      if (self->scratch->len > 0)
        g_string_append_c (self->scratch, ',');
      data = g_bytes_get_data (*frames, &size);
      g_string_append_len (self->scratch, data, size);
    }

  ps_json_begin_array (&self->json, "frames");
  fwrite (self->scratch->str, 1, self->scratch->len, self->json.out);
  ps_json_end_array (&self->json);
}

static const char *
site_name (const Writer *self, guint32 site)
{
  const PsFrame *frame =
      ps_profile_site_frame (self->profile, site, self->selection->spec->inlines);

  return self->profile->functions[frame->function].name;
}

static void
write_branches (Writer *self, const PsBranch *branches, guint n)
{
  PsJson *json = &self->json;

  ps_json_begin_array (json, "branches");
  for (const PsBranch *branch = branches; branch < branches + n; branch++)
    {
      PsRawBranch codes = { .type = branch->type,
                            .new_type = branch->new_type,
                            .speculation = branch->speculation };

      ps_json_begin_object (json, NULL);
      ps_json_address (json, "from", self->profile->sites[branch->from].address);
      ps_json_address (json, "to", self->profile->sites[branch->to].address);
      ps_json_string (json, "from_symbol", site_name (self, branch->from));
      ps_json_string (json, "to_symbol", site_name (self, branch->to));
      ps_json_bool (json, "mispredicted", branch->mispredicted);
      ps_json_bool (json, "predicted", branch->predicted);
      ps_json_bool (json, "in_transaction", branch->in_transaction);
      ps_json_bool (json, "abort", branch->abort);
      ps_json_uint (json, "cycles", branch->cycles);
      ps_json_string (json, "type", ps_branch_get_type_name (&codes));
      ps_json_string (json, "speculation", ps_branch_get_speculation_name (&codes));
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

static void
write_hex (Writer *self, const char *key, const guint8 *data, gsize size)
{
  g_string_set_size (self->scratch, size * 2);
  for (gsize i = 0; i < size * 2; i++)
    self->scratch->str[i] = "0123456789abcdef"[data[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15];
  ps_json_string (&self->json, key, self->scratch->str);
}

static void
write_field (Writer *self, const PsField *field)
{
  PsJson *json = &self->json;
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];

  switch (field->kind)
    {
    case PS_FIELD_UNSIGNED:
      ps_json_uint (json, field->name, field->number);
      break;
    case PS_FIELD_SIGNED:
      ps_json_int (json, field->name, (gint64) field->number);
      break;
    case PS_FIELD_BOOLEAN:
      ps_json_bool (json, field->name, field->number != 0);
      break;
    case PS_FIELD_POINTER:
      ps_json_address (json, field->name, field->number);
      break;
    case PS_FIELD_FLOAT:
      (isfinite (field->real) ? ps_json_number : ps_json_string) (
          json, field->name, ps_real_to_string (buffer, field->real, field->size));
      break;
    case PS_FIELD_ENUMERATOR:
    case PS_FIELD_STRING:
      g_string_append_len (g_string_truncate (self->scratch, 0), field->text, field->text_length);
      ps_json_string (json, field->name, self->scratch->str);
      break;
    case PS_FIELD_BYTES:
      write_hex (self, field->name, (const guint8 *) field->text, field->text_length);
      break;
    case PS_FIELD_ARRAY:
      ps_json_begin_array (json, field->name);
      break;
    case PS_FIELD_STRUCT:
    default:
      ps_json_begin_object (json, field->name);
      break;
    }
}

static void
write_fields (Writer *self, const PsSampleRecord *record)
{
  const PsField *fields = (const PsField *) record->fields->data;
  PsFieldKind open[PS_MAX_FIELD_DEPTH + 1];
  guint n_open = 0;

  ps_json_begin_object (&self->json, "fields");
  for (guint i = record->n_common; i < record->fields->len; i++)
    {
      write_field (self, &fields[i]);
      if (fields[i].kind == PS_FIELD_ARRAY || fields[i].kind == PS_FIELD_STRUCT)
        open[n_open++] = fields[i].kind;

      while (n_open > (i + 1 < record->fields->len ? fields[i + 1].depth : 0))
        if (open[--n_open] == PS_FIELD_ARRAY)
          ps_json_end_array (&self->json);
        else
          ps_json_end_object (&self->json);
    }
  ps_json_end_object (&self->json);

  if (record->end != PS_FIELDS_COMPLETE)
    ps_json_bool (&self->json, "fields_incomplete", TRUE);
}

static void
write_record (Writer *self, const PsSampleRecord *record)
{
  const PsRawSample *sample = &record->sample;
  guint64 has = sample->attr->sample_type;

  if ((has & PERF_SAMPLE_ADDR) != 0)
    ps_json_address (&self->json, "addr", sample->addr);
  if ((has & PERF_SAMPLE_DATA_SRC) != 0)
    {
      g_autofree char *words = ps_data_source_to_string (sample->data_src);

      ps_json_address (&self->json, "data_src", sample->data_src);
      ps_json_string (&self->json, "data_source", words);
    }
  if ((has & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)) != 0)
    ps_json_uint (&self->json, "weight", sample->weight);
  if ((has & PERF_SAMPLE_RAW) != 0)
    write_hex (self, "raw", sample->raw, sample->raw_size);
  if (record->string != NULL)
    ps_json_string (&self->json, "string", record->string);
  if (record->is_tracepoint)
    ps_json_string (&self->json, "trace", record->line);
  if (record->layout != NULL)
    write_fields (self, record);
}

static gboolean
write_sample (guint32 row, const PsSampleRecord *record, gpointer data)
{
  Writer *self = data;
  const PsSamples *samples = self->selection->samples;
  const PsThread *thread = &self->profile->threads[samples->thread[row]];
  PsJson *json = &self->json;

  ps_json_begin_object (json, NULL);
  ps_json_string (json, "comm", thread->comm);
  ps_json_int (json, "pid", thread->pid);
  ps_json_int (json, "tid", thread->tid);
  if (samples->cpu[row] >= 0)
    ps_json_int (json, "cpu", samples->cpu[row]);
  else
    ps_json_string (json, "cpu", NULL);
  ps_json_uint (json, "time_ns", samples->time[row]);
  ps_json_string (json, "event", ps_script_event_name (self->selection, row));
  ps_json_uint (json, "period", ps_script_get_period (self->selection, row));
  write_frames (self, samples->stack[row]);
  ps_json_string (json, "stack_end", ps_stack_end_to_string (samples->stack_end[row]));

  if (samples->n_branches != NULL && samples->n_branches[row] > 0)
    write_branches (self, &self->profile->branches[samples->first_branch[row]],
                    samples->n_branches[row]);
  if (record->bytes != NULL)
    write_record (self, record);

  ps_json_end_object (json);
  return !ferror (json->out);
}

gboolean
ps_script_write_json (const PsSelection *selection,
                      PsTypeLayout *payload_type,
                      FILE *out,
                      GError **error)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (GString) scratch = g_string_new (NULL);
  Writer self = { selection, profile, { .out = out }, scratch, ps_site_texts (profile) };
  PsReadFlags flags = PS_READ_LINE;
  gboolean ok;

  if (profile->has & (PS_HAS_DATA_ADDRESSES | PS_HAS_DATA_SOURCES | PS_HAS_WEIGHTS))
    flags |= PS_READ_ALL;

  ok = ps_script_foreach (selection, payload_type, flags, write_sample, &self, error);
  ps_site_texts_clear (&self.frames);
  return ok;
}
