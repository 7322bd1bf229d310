/* Puts into words each field that the decoder found in a sample. */

#include "config.h"

#include "ps-sample-details-private.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "ps-data-source.h"
#include "ps-format.h"
#include "ps-sample-layout.h"

typedef struct
{
  PsPart *part;
  const PsProfile *profile;
  const PsRawSample *sample;
  guint32 at;
} Walk;

static PsLine *
add_at (Walk *walk, guint32 offset, guint32 size, const char *name, char *value)
{
  PsLine *line = ps_part_add (walk->part, PS_LINE_VALUE, name, value);

  line->offset = offset;
  line->size = size;
  return line;
}

static PsLine *
add (Walk *walk, guint32 size, const char *name, char *value)
{
  walk->at += size;
  return add_at (walk, walk->at - size, size, name, value);
}

static char *
decimal (guint64 number)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT, number);
}

/* Part of a word, by its place from the least significant end. */
static void
add_part_of_word (Walk *walk, guint low, guint size, const char *name, char *value)
{
  add_at (walk, walk->at + (walk->profile->info->big_endian ? 8 - low - size : low), size, name,
          value);
}

static char *
count_bytes (guint64 n)
{
  return g_strdup_printf (ngettext ("%u byte", "%u bytes", n), (guint) n);
}

static char *
count_entries (guint64 n)
{
  return g_strdup_printf (ngettext ("%u entry", "%u entries", n), (guint) n);
}

static char *
format_page_size (guint64 size)
{
  return size > 0 ? g_format_size_full (size, G_FORMAT_SIZE_IEC_UNITS) : g_strdup (_ ("unknown"));
}

static const char *
describe_mode (guint8 cpumode)
{
  static const guint64 markers[] = {
    [PERF_RECORD_MISC_KERNEL] = PERF_CONTEXT_KERNEL,
    [PERF_RECORD_MISC_USER] = PERF_CONTEXT_USER,
    [PERF_RECORD_MISC_HYPERVISOR] = PERF_CONTEXT_HV,
    [PERF_RECORD_MISC_GUEST_KERNEL] = PERF_CONTEXT_GUEST_KERNEL,
    [PERF_RECORD_MISC_GUEST_USER] = PERF_CONTEXT_GUEST_USER,
  };
  const char *mode =
      cpumode < G_N_ELEMENTS (markers) ? ps_chain_marker_describe (markers[cpumode]) : NULL;

  return mode != NULL ? mode : _ ("unknown");
}

static void
add_times (Walk *walk)
{
  const PsRawSample *sample = walk->sample;

  if ((sample->attr->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED) != 0)
    add (walk, 8, _ ("Time enabled"), ps_format_duration (sample->time_enabled))->depth = 1;
  if ((sample->attr->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING) != 0)
    add (walk, 8, _ ("Time running"), ps_format_duration (sample->time_running))->depth = 1;
}

/* A group has its times before the counters, and a lone counter after its value. */
static void
add_counters (Walk *walk)
{
  const PsRawSample *sample = walk->sample;
  guint64 format = sample->attr->read_format;
  gboolean group = (format & PERF_FORMAT_GROUP) != 0;

  add (walk, group ? 8 : 0, _ ("Counters"), count_entries (sample->n_counters));
  if (group)
    add_times (walk);

  for (guint32 i = 0; i < sample->n_counters; i++)
    {
      PsCounter counter = ps_raw_sample_get_counter (sample, i);
      const PsAttr *attr =
          group ? ps_attr_table_find (walk->profile->records->table, counter.id) : sample->attr;

      add (walk, 8, attr != NULL ? attr->name : _ ("Unknown event"),
           ps_format_count (counter.value))
          ->depth = 1;
      if (!group)
        add_times (walk);
      if ((format & PERF_FORMAT_ID) != 0)
        add (walk, 8, _ ("Event ID"), decimal (counter.id))->depth = 2;
      if ((format & PERF_FORMAT_LOST) != 0)
        add (walk, 8, _ ("Lost samples"), ps_format_count (counter.lost))->depth = 2;
    }
}

static void
add_chain (Walk *walk)
{
  const PsWords *chain = &walk->sample->callchain;

  add (walk, 8, _ ("Call chain"), count_entries (chain->n));
  for (guint32 i = 0; i < chain->n; i++)
    {
      guint64 entry = ps_words_get (chain, i);
      g_autofree char *name = g_strdup_printf ("[%u]", i);
      PsLine *line = add (walk, 8, name, ps_format_word (entry));

      line->depth = 1;
      line->tag = g_strdup (ps_chain_marker_describe (entry));
    }
}

static void
add_branches (Walk *walk)
{
  const PsRawSample *sample = walk->sample;

  add (walk, 8, _ ("Branch stack"), count_entries (sample->n_branches));
  if ((sample->attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0)
    add (walk, 8, _ ("Hardware index"),
         g_strdup_printf ("%" G_GINT64_FORMAT, (gint64) sample->branch_hw_index))
        ->depth = 1;

  for (guint32 i = 0; i < sample->n_branches; i++)
    {
      PsRawBranch branch = ps_raw_sample_get_branch (sample, i);
      g_autofree char *name = g_strdup_printf ("[%u]", i);

      add (walk, 24, name,
           g_strdup_printf ("%" G_GINT64_MODIFIER "x → %" G_GINT64_MODIFIER "x", branch.from,
                            branch.to))
          ->depth = 1;
    }

  for (guint32 i = 0; i < sample->branch_counters.n; i++)
    {
      g_autofree char *name = g_strdup_printf (_ ("Counters of entry %u"), i);

      add (walk, 8, name, ps_format_word (ps_words_get (&sample->branch_counters, i)))->depth = 1;
    }
}

static void
add_weight (Walk *walk, gboolean in_parts)
{
  const PsRawSample *sample = walk->sample;
  PsArch arch = walk->profile->info->arch;
  gboolean x86 = arch == PS_ARCH_X86_64 || arch == PS_ARCH_I386;
  /* With a data source the weight is how long the access took. */
  const char *name =
      sample->attr->sample_type & PERF_SAMPLE_DATA_SRC ? _ ("Latency in cycles") : _ ("Weight");

  add_part_of_word (walk, 0, in_parts ? 4 : 8, name, ps_format_count (sample->weight));
  if (!in_parts)
    return;

  add_part_of_word (walk, 4, 2, x86 ? _ ("Instruction latency") : _ ("Second weight"),
                    ps_format_count (sample->weight2));
  add_part_of_word (walk, 6, 2, x86 ? _ ("Retirement latency") : _ ("Third weight"),
                    ps_format_count (sample->weight3));
}

static void
add_data_source (Walk *walk)
{
  guint64 source = walk->sample->data_src;

  add (walk, 8, _ ("Data source"), ps_format_word (source));
  for (PsDataSourceField field = 0; field < PS_N_DATA_SOURCE_FIELDS; field++)
    {
      char *words = ps_data_source_describe (source, field);

      if (words != NULL)
        add_at (walk, walk->at - 8, 8, ps_data_source_field_get_label (field), words)->depth = 1;
    }
}

static char *
format_time (guint64 time)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT "%s%09u", time / 1000000000,
                          localeconv ()->decimal_point, (guint) (time % 1000000000));
}

/* Most fields are one line. */
static void
add_plain_field (Walk *walk, guint64 bit, guint32 size)
{
  const PsRawSample *sample = walk->sample;
  const struct
  {
    guint64 bits;
    const char *name;
    char *(*format) (guint64);
    guint64 value;
  } fields[] = {
    { PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID, N_ ("Event ID"), decimal, sample->id },
    { PERF_SAMPLE_TIME, N_ ("Time"), format_time, sample->time },
    { PERF_SAMPLE_ADDR, N_ ("Data address"), ps_format_word, sample->addr },
    { PERF_SAMPLE_STREAM_ID, N_ ("Stream ID"), decimal, sample->stream_id },
    { PERF_SAMPLE_PERIOD, N_ ("Period"), ps_format_count, sample->period },
    { PERF_SAMPLE_RAW, N_ ("Payload"), count_bytes, sample->raw_size },
    { PERF_SAMPLE_REGS_USER, N_ ("User registers"), count_entries, sample->user_regs.values.n },
    { PERF_SAMPLE_STACK_USER, N_ ("Stack copy"), count_bytes, sample->stack_size },
    { PERF_SAMPLE_TRANSACTION, N_ ("Transaction"), ps_format_word, sample->transaction },
    { PERF_SAMPLE_REGS_INTR, N_ ("Interrupt registers"), count_entries,
      sample->intr_regs.values.n },
    { PERF_SAMPLE_PHYS_ADDR, N_ ("Physical address"), ps_format_word, sample->phys_addr },
    { PERF_SAMPLE_CGROUP, N_ ("Control group"), decimal, sample->cgroup },
    { PERF_SAMPLE_DATA_PAGE_SIZE, N_ ("Data page size"), format_page_size, sample->data_page_size },
    { PERF_SAMPLE_CODE_PAGE_SIZE, N_ ("Code page size"), format_page_size, sample->code_page_size },
    { PERF_SAMPLE_AUX, N_ ("Hardware trace"), count_bytes, sample->aux_size },
  };

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (fields[i].bits & bit)
      add (walk, size, _ (fields[i].name), fields[i].format (fields[i].value));
}

static void
add_field (Walk *walk, guint64 bit, guint32 size)
{
  const PsRawSample *sample = walk->sample;

  if (bit == PERF_SAMPLE_IP)
    add (walk, size, _ ("Instruction"), ps_format_word (sample->ip))->tag =
        sample->exact_ip ? g_strdup (_ ("exact")) : NULL;
  else if (bit == PERF_SAMPLE_TID)
    {
      add (walk, 4, _ ("Process"), g_strdup_printf ("%d", sample->pid));
      add (walk, 4, _ ("Thread"), g_strdup_printf ("%d", sample->tid));
    }
  else if (bit == PERF_SAMPLE_CPU)
    add (walk, 4, _ ("CPU"), g_strdup_printf ("%d", sample->cpu));
  else if (bit == PERF_SAMPLE_READ)
    add_counters (walk);
  else if (bit == PERF_SAMPLE_CALLCHAIN)
    add_chain (walk);
  else if (bit == PERF_SAMPLE_BRANCH_STACK)
    add_branches (walk);
  else if (bit & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
    add_weight (walk, (bit & PERF_SAMPLE_WEIGHT_STRUCT) != 0);
  else if (bit == PERF_SAMPLE_DATA_SRC)
    add_data_source (walk);
  else
    add_plain_field (walk, bit, size);
}

void
ps_part_describe_record (PsPart *self, const PsProfile *profile, const PsSampleRecord *record)
{
  PsSampleLayout layout =
      ps_attr_table_get_sample_layout (profile->records->table, &record->record);
  guint32 size = record->record.size, end = layout.fields[layout.n_fields].offset;
  Walk walk = { self, profile, &record->sample };

  self->bytes = g_bytes_new (record->record.data, size);
  add (&walk, 4, _ ("Record type"), g_strdup ("SAMPLE"));
  add (&walk, 2, _ ("Mode"), g_strdup (describe_mode (record->sample.cpumode)));
  add (&walk, 2, _ ("Size"), count_bytes (size));

  for (guint i = 0; i < layout.n_fields; i++)
    {
      walk.at = layout.fields[i].offset;
      add_field (&walk, layout.fields[i].bit, layout.fields[i + 1].offset - walk.at);
    }

  if (end < size)
    add_at (&walk, end, size - end, _ ("Unknown fields"), count_bytes (size - end));
}
