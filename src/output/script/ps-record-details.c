/* Goes through a decoded sample in the order of its bytes, and counts them on the way. */

#include "config.h"

#include "ps-sample-details-private.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "ps-data-source.h"
#include "ps-format.h"

typedef struct
{
  PsPart *part;
  const PsProfile *profile;
  const PsRawSample *sample;
  guint32 at;
} Walk;

static gboolean
has (const Walk *walk, guint64 field)
{
  return (walk->sample->attr->sample_type & field) != 0;
}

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

static void
add_word (Walk *walk, guint64 field, const char *name, char *(*format) (guint64), guint64 value)
{
  if (has (walk, field))
    add (walk, 8, name, format (value));
}

/* Part of a word, by its place from the least significant end. */
static void
add_part_of_word (Walk *walk, guint low, guint size, const char *name, char *value)
{
  add_at (walk, walk->at + (walk->profile->info->big_endian ? 8 - low - size : low), size, name,
          value);
}

static char *
count_bytes (guint32 n)
{
  return g_strdup_printf (ngettext ("%u byte", "%u bytes", n), n);
}

static char *
count_entries (guint32 n)
{
  return g_strdup_printf (ngettext ("%u entry", "%u entries", n), n);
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
add_identity (Walk *walk, const PsRecord *record)
{
  const PsRawSample *sample = walk->sample;

  add (walk, 4, _ ("Record type"), g_strdup ("SAMPLE"));
  add (walk, 2, _ ("Mode"), g_strdup (describe_mode (sample->cpumode)));
  add (walk, 2, _ ("Size"), count_bytes (record->size));
  add_word (walk, PERF_SAMPLE_IDENTIFIER, _ ("Event ID"), decimal, sample->id);

  if (has (walk, PERF_SAMPLE_IP))
    add (walk, 8, _ ("Instruction"), ps_format_word (sample->ip))->tag =
        sample->exact_ip ? g_strdup (_ ("exact")) : NULL;
  if (has (walk, PERF_SAMPLE_TID))
    {
      add (walk, 4, _ ("Process"), g_strdup_printf ("%d", sample->pid));
      add (walk, 4, _ ("Thread"), g_strdup_printf ("%d", sample->tid));
    }
  if (has (walk, PERF_SAMPLE_TIME))
    add (walk, 8, _ ("Time"),
         g_strdup_printf ("%" G_GUINT64_FORMAT "%s%09u", sample->time / 1000000000,
                          localeconv ()->decimal_point, (guint) (sample->time % 1000000000)));

  add_word (walk, PERF_SAMPLE_ADDR, _ ("Data address"), ps_format_word, sample->addr);
  add_word (walk, PERF_SAMPLE_ID, _ ("Event ID"), decimal, sample->id);
  add_word (walk, PERF_SAMPLE_STREAM_ID, _ ("Stream ID"), decimal, sample->stream_id);
  if (has (walk, PERF_SAMPLE_CPU))
    {
      add (walk, 4, _ ("CPU"), g_strdup_printf ("%d", sample->cpu));
      walk->at += 4;
    }
  add_word (walk, PERF_SAMPLE_PERIOD, _ ("Period"), ps_format_count, sample->period);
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
add_registers (Walk *walk, guint64 field, const char *name, const PsRegisters *set)
{
  if (has (walk, field))
    add (walk, 8 + set->values.n * 8, name, count_entries (set->values.n));
}

static void
add_weight (Walk *walk)
{
  const PsRawSample *sample = walk->sample;
  PsArch arch = walk->profile->info->arch;
  gboolean x86 = arch == PS_ARCH_X86_64 || arch == PS_ARCH_I386;
  /* With a data source the weight is how long the access took. */
  const char *name = has (walk, PERF_SAMPLE_DATA_SRC) ? _ ("Latency in cycles") : _ ("Weight");

  if (!has (walk, PERF_SAMPLE_WEIGHT_STRUCT))
    {
      add_word (walk, PERF_SAMPLE_WEIGHT, name, ps_format_count, sample->weight);
      return;
    }

  add_part_of_word (walk, 0, 4, name, ps_format_count (sample->weight));
  add_part_of_word (walk, 4, 2, x86 ? _ ("Instruction latency") : _ ("Second weight"),
                    ps_format_count (sample->weight2));
  add_part_of_word (walk, 6, 2, x86 ? _ ("Retirement latency") : _ ("Third weight"),
                    ps_format_count (sample->weight3));
  walk->at += 8;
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

void
ps_part_describe_record (PsPart *self, const PsProfile *profile, const PsSampleRecord *record)
{
  const PsRawSample *sample = &record->sample;
  Walk walk = { self, profile, sample };

  self->bytes = g_bytes_new (record->record.data, record->record.size);
  add_identity (&walk, &record->record);

  if (has (&walk, PERF_SAMPLE_READ))
    add_counters (&walk);
  if (has (&walk, PERF_SAMPLE_CALLCHAIN))
    add_chain (&walk);
  if (has (&walk, PERF_SAMPLE_RAW))
    add (&walk, 4 + sample->raw_size, _ ("Payload"), count_bytes (sample->raw_size));
  if (has (&walk, PERF_SAMPLE_BRANCH_STACK))
    add_branches (&walk);
  add_registers (&walk, PERF_SAMPLE_REGS_USER, _ ("User registers"), &sample->user_regs);
  if (has (&walk, PERF_SAMPLE_STACK_USER))
    add (&walk, sample->stack_capacity > 0 ? sample->stack_capacity + 16 : 8, _ ("Stack copy"),
         count_bytes (sample->stack_size));

  add_weight (&walk);
  if (has (&walk, PERF_SAMPLE_DATA_SRC))
    add_data_source (&walk);
  add_word (&walk, PERF_SAMPLE_TRANSACTION, _ ("Transaction"), ps_format_word, sample->transaction);
  add_registers (&walk, PERF_SAMPLE_REGS_INTR, _ ("Interrupt registers"), &sample->intr_regs);
  add_word (&walk, PERF_SAMPLE_PHYS_ADDR, _ ("Physical address"), ps_format_word,
            sample->phys_addr);
  add_word (&walk, PERF_SAMPLE_CGROUP, _ ("Control group"), decimal, sample->cgroup);
  add_word (&walk, PERF_SAMPLE_DATA_PAGE_SIZE, _ ("Data page size"), format_page_size,
            sample->data_page_size);
  add_word (&walk, PERF_SAMPLE_CODE_PAGE_SIZE, _ ("Code page size"), format_page_size,
            sample->code_page_size);
  if (has (&walk, PERF_SAMPLE_AUX))
    add (&walk, 8 + sample->aux_size, _ ("Hardware trace"), count_bytes (sample->aux_size));

  if (walk.at < record->record.size)
    add (&walk, record->record.size - walk.at, _ ("Unknown fields"),
         count_bytes (record->record.size - walk.at));
}
