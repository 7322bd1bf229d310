/* The order of the fields here is the stored format: see docs/pack-format.md. */

#include "ps-file-codec.h"

#include "ps-file-private.h"
#include "ps-sort.h"

G_STATIC_ASSERT (PS_ARCH_LOONGARCH == 9);

static void
transfer_command_line (PsCodec *codec, PsFileInfo *info)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new ();

  for (char **argument = info->command_line; argument != NULL && *argument != NULL; argument++)
    g_ptr_array_add (arguments, *argument);

  ps_codec_strings (codec, &arguments, TRUE);
  if (ps_codec_reads (codec) && arguments->len > 0)
    {
      g_ptr_array_add (arguments, NULL);
      info->command_line = (char **) g_ptr_array_steal (arguments, NULL);
    }
}

static void
transfer_info (PsCodec *codec, PsFileInfo *info)
{
  gsize size = 0;
  const guint8 *formats =
      info->tracing_data != NULL ? g_bytes_get_data (info->tracing_data, &size) : NULL;

  ps_codec_string (codec, &info->hostname, TRUE);
  ps_codec_string (codec, &info->os_release, TRUE);
  ps_codec_string (codec, &info->perf_version, TRUE);
  ps_codec_string (codec, &info->machine, TRUE);
  ps_codec_string (codec, &info->cpu_description, TRUE);
  ps_codec_string (codec, &info->cpuid, TRUE);
  transfer_command_line (codec, info);
  PS_CODEC_INDEX (codec, info->arch, PS_ARCH_LOONGARCH + 1);
  PS_CODEC_NUMBER (codec, info->n_cpus);
  PS_CODEC_NUMBER (codec, info->n_cores);
  PS_CODEC_NUMBER (codec, info->n_packages);
  PS_CODEC_NUMBER (codec, info->total_memory);
  PS_CODEC_NUMBER (codec, info->lbr_depth);
  PS_CODEC_SIGNED (codec, info->modified);
  PS_CODEC_FLAG (codec, info->big_endian);
  PS_CODEC_FLAG (codec, info->damaged);
  ps_codec_strings (codec, &info->warnings, TRUE);

  formats = ps_codec_bytes (codec, formats, &size);
  if (ps_codec_reads (codec) && size > 0)
    info->tracing_data = g_bytes_new (formats, size);
}

static void
transfer_attr (PsCodec *codec, PsAttr *attr, guint n_attrs)
{
  ps_codec_string (codec, &attr->name, TRUE);
  ps_codec_require (codec, attr->name != NULL);
  ps_codec_string (codec, &attr->pmu, TRUE);
  PS_CODEC_INDEX (codec, attr->leader, n_attrs);
  PS_CODEC_NUMBER (codec, attr->type);
  PS_CODEC_NUMBER (codec, attr->config);
  PS_CODEC_NUMBER (codec, attr->config1);
  PS_CODEC_NUMBER (codec, attr->config2);
  PS_CODEC_NUMBER (codec, attr->sample_period);
  PS_CODEC_NUMBER (codec, attr->sample_type);
  PS_CODEC_NUMBER (codec, attr->read_format);
  PS_CODEC_NUMBER (codec, attr->branch_sample_type);
  PS_CODEC_NUMBER (codec, attr->sample_regs_user);
  PS_CODEC_NUMBER (codec, attr->sample_regs_intr);
  PS_CODEC_NUMBER (codec, attr->sample_stack_user);
  PS_CODEC_NUMBER (codec, attr->sample_max_stack);
  PS_CODEC_SIGNED (codec, attr->clockid);
  PS_CODEC_NUMBER (codec, attr->bp_type);
  PS_CODEC_INDEX (codec, attr->precise_ip, 4);
  PS_CODEC_FLAG (codec, attr->freq);
  PS_CODEC_FLAG (codec, attr->inherit);
  PS_CODEC_FLAG (codec, attr->exclude_user);
  PS_CODEC_FLAG (codec, attr->exclude_kernel);
  PS_CODEC_FLAG (codec, attr->exclude_hv);
  PS_CODEC_FLAG (codec, attr->exclude_host);
  PS_CODEC_FLAG (codec, attr->exclude_guest);
  PS_CODEC_FLAG (codec, attr->exclude_callchain_kernel);
  PS_CODEC_FLAG (codec, attr->exclude_callchain_user);
  PS_CODEC_FLAG (codec, attr->sample_id_all);
  PS_CODEC_FLAG (codec, attr->use_clockid);
  PS_CODEC_FLAG (codec, attr->context_switch);
}

static int
compare_ids (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsIdMapSlot *) a)->key, ((const PsIdMapSlot *) b)->key);
}

void
ps_file_encode (PsFile *self, PsCodec *codec)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (PsIdMapSlot));
  guint64 last = 0;

  transfer_info (codec, &self->info);
  ps_codec_number (codec, self->attrs->len);
  for (guint i = 0; i < self->attrs->len; i++)
    transfer_attr (codec, self->attrs->pdata[i], self->attrs->len);

  for (gsize i = 0; i < self->attr_of_id.capacity; i++)
    if (self->attr_of_id.slots[i].id_plus_one != 0)
      g_array_append_val (ids, self->attr_of_id.slots[i]);
  ps_sort (ids->data, ids->len, sizeof (PsIdMapSlot), compare_ids, NULL);

  ps_codec_number (codec, ids->len);
  for (guint i = 0; i < ids->len; i++)
    {
      ps_codec_delta (codec, g_array_index (ids, PsIdMapSlot, i).key, &last);
      ps_codec_number (codec, g_array_index (ids, PsIdMapSlot, i).id_plus_one - 1);
    }
}

PsFile *
ps_file_decode (PsCodec *codec, const char *display_name)
{
  PsFile *self = ps_file_new (display_name);
  guint32 n_attrs, n_ids;
  guint64 id = 0;

  transfer_info (codec, &self->info);
  self->swap = (self->info.big_endian != 0) != (G_BYTE_ORDER == G_BIG_ENDIAN);

  n_attrs = ps_codec_index (codec, 0, PS_MAX_ATTRS + 1);
  for (guint i = 0; ps_codec_require (codec, n_attrs > 0) && i < n_attrs; i++)
    {
      PsAttr *attr = g_new0 (PsAttr, 1);

      attr->index = i;
      transfer_attr (codec, attr, n_attrs);
      g_ptr_array_add (self->attrs, attr);
    }

  n_ids = ps_codec_index (codec, 0, PS_MAX_IDS + 1);
  for (guint i = 0; i < n_ids && !codec->failed; i++)
    {
      ps_codec_delta (codec, 0, &id);
      ps_id_map_set (&self->attr_of_id, id, ps_codec_index (codec, 0, n_attrs));
    }

  return self;
}

/* A copy is its capacity, that many bytes, and the size in use. No copy is a capacity of zero. */
void
ps_sample_append_without_stack (const PsRawSample *sample, const PsRecord *record, GByteArray *out)
{
  static const guint8 no_copy[8];
  guint start = out->len;
  gsize before, after;
  guint16 size;

  if (sample->stack_capacity == 0)
    {
      g_byte_array_append (out, record->data, record->size);
      return;
    }

  before = sample->stack - record->data - 8;
  after = before + 8 + sample->stack_capacity + 8;
  g_byte_array_append (out, record->data, before);
  g_byte_array_append (out, no_copy, sizeof no_copy);
  g_byte_array_append (out, record->data + after, record->size - after);

  size = out->len - start;
  size = record->swap ? GUINT16_SWAP_LE_BE (size) : size;
  memcpy (out->data + start + G_STRUCT_OFFSET (struct perf_event_header, size), &size, sizeof size);
}
