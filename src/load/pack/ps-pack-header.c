/* The order of the fields here is the stored format: see docs/pack-format.md. */

#include "ps-pack-private.h"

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

  if (codec->version >= 2)
    {
      PS_CODEC_FLAG (codec, info->arguments_left_out);
      PS_CODEC_FLAG (codec, info->registers_left_out);
      PS_CODEC_NUMBER (codec, info->filtered_samples);
      PS_CODEC_INDEX (codec, info->format, PS_N_FILE_FORMATS);
    }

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

static void
write_ids (PsCodec *codec, const PsIdMap *attr_of_id)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (PsIdMapSlot));
  guint64 last = 0;

  for (gsize i = 0; i < attr_of_id->capacity; i++)
    if (attr_of_id->slots[i].id_plus_one != 0)
      g_array_append_val (ids, attr_of_id->slots[i]);
  ps_sort (ids->data, ids->len, sizeof (PsIdMapSlot), compare_ids, NULL);

  ps_codec_number (codec, ids->len);
  for (guint i = 0; i < ids->len; i++)
    {
      ps_codec_delta (codec, g_array_index (ids, PsIdMapSlot, i).key, &last);
      ps_codec_number (codec, g_array_index (ids, PsIdMapSlot, i).id_plus_one - 1);
    }
}

static void
read_ids (PsCodec *codec, PsAttrTable *table)
{
  guint32 n = ps_codec_index (codec, 0, PS_MAX_IDS + 1);
  guint64 id = 0;

  for (guint i = 0; i < n && !codec->failed; i++)
    {
      ps_codec_delta (codec, 0, &id);
      ps_id_map_set (&table->attr_of_id, id, ps_codec_index (codec, 0, table->attrs->len));
    }
}

void
ps_pack_transfer_header (PsCodec *codec, PsFileInfo *info, PsAttrTable *table)
{
  guint32 n_attrs;

  transfer_info (codec, info);
  n_attrs = ps_codec_index (codec, table->attrs->len, PS_MAX_ATTRS + 1);

  for (guint i = 0; i < n_attrs && !codec->failed; i++)
    {
      if (ps_codec_reads (codec))
        g_ptr_array_add (table->attrs, g_memdup2 (&(PsAttr){ i }, sizeof (PsAttr)));
      transfer_attr (codec, table->attrs->pdata[i], n_attrs);
    }

  if (ps_codec_reads (codec))
    read_ids (codec, table);
  else
    write_ids (codec, &table->attr_of_id);
}
