#include "ps-data-source.h"
#include "ps-dump-private.h"

static void
append_counters (GString *out, const PsRawSample *sample)
{
  guint64 format = sample->attr->read_format;

  g_string_append (out, "\n... sample_read:");
  if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
    g_string_append_printf (out, "\n...... time enabled %016" PRIx64, sample->time_enabled);
  if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
    g_string_append_printf (out, "\n...... time running %016" PRIx64, sample->time_running);
  if (format & PERF_FORMAT_GROUP)
    g_string_append_printf (out, "\n.... group nr %u", sample->n_counters);

  for (guint32 i = 0; i < sample->n_counters; i++)
    {
      PsCounter counter = ps_raw_sample_get_counter (sample, i);

      g_string_append_printf (out, "\n..... id %016" PRIx64 ", value %016" PRIx64 ", lost %" PRIu64,
                              counter.id, counter.value, counter.lost);
    }
}

static void
append_address (GString *out, guint32 index, guint64 address)
{
  g_string_append_printf (out, "\n..... %2u: %016" PRIx64, index, address);
}

/* The entries are the calls still open, innermost first. */
static void
append_branch_call_stack (GString *out, const PsRawSample *sample)
{
  g_string_append_printf (out, "\n... branch callstack: nr:%u",
                          sample->n_branches > 0 ? sample->n_branches + 1 : 0);
  if (sample->n_branches > 0)
    append_address (out, 0, ps_raw_sample_get_branch (sample, 0).to);
  for (guint32 i = 0; i < sample->n_branches; i++)
    append_address (out, i + 1, ps_raw_sample_get_branch (sample, i).from);
}

static void
append_branch_stack (GString *out, const PsRawSample *sample)
{
  g_string_append_printf (out, "\n... branch stack: nr:%u", sample->n_branches);
  for (guint32 i = 0; i < sample->n_branches; i++)
    {
      PsRawBranch branch = ps_raw_sample_get_branch (sample, i);
      const char *type = ps_branch_get_type_name (&branch);
      const char *speculation = ps_branch_get_speculation_name (&branch);

      append_address (out, i, branch.from);
      g_string_append_printf (out, " -> %016" PRIx64 " %u cycles %c%c%c%c %x", branch.to,
                              branch.cycles, branch.mispredicted ? 'M' : ' ',
                              branch.predicted ? 'P' : ' ', branch.abort ? 'A' : ' ',
                              branch.in_transaction ? 'T' : ' ', branch.reserved);
      if (type != NULL)
        g_string_append_printf (out, " %s", type);
      if (speculation != NULL)
        g_string_append_printf (out, " %s", speculation);
      if (sample->branch_counters.n > 0)
        g_string_append_printf (out, " counters 0x%" PRIx64,
                                ps_words_get (&sample->branch_counters, i));
    }
}

static void
append_registers (GString *out, const char *title, PsArch arch, const PsRegisters *registers)
{
  guint32 n = 0;

  g_string_append_printf (out, "\n... %s regs: mask 0x%" PRIx64 " ABI %s", title, registers->mask,
                          registers->abi == PERF_SAMPLE_REGS_ABI_NONE ? "none"
                          : registers->abi == PERF_SAMPLE_REGS_ABI_32 ? "32-bit"
                                                                      : "64-bit");

  for (guint bit = 0; bit < 64; bit++)
    if (registers->mask >> bit & 1)
      {
        const char *name = ps_arch_register_name (arch, bit);
        g_autofree char *shown = NULL;

        if (name == NULL)
          shown = g_strdup_printf ("#%u", bit);
        else
          shown = arch == PS_ARCH_X86_64 || arch == PS_ARCH_I386 ? g_ascii_strup (name, -1)
                                                                 : g_strdup (name);
        g_string_append_printf (out, "\n.... %-5s 0x%016" PRIx64, shown,
                                ps_words_get (&registers->values, n++));
      }
}

static void
append_memory (GString *out, const PsRawSample *sample)
{
  guint64 type = sample->attr->sample_type;

  if (type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
    g_string_append_printf (out, "\n... weight: %" PRIu64, sample->weight);
  if (type & PERF_SAMPLE_WEIGHT_STRUCT)
    g_string_append_printf (out, ",0x%x,0x%x", sample->weight2, sample->weight3);

  if (type & PERF_SAMPLE_DATA_SRC)
    {
      g_autofree char *words = ps_data_source_to_string (sample->data_src);

      g_string_append_printf (out, "\n . data_src: 0x%" PRIx64, sample->data_src);
      if (words[0] != '\0')
        g_string_append_printf (out, " (%s)", words);
    }

  if (type & PERF_SAMPLE_PHYS_ADDR)
    g_string_append_printf (out, "\n .. phys_addr: 0x%" PRIx64, sample->phys_addr);
  if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
    g_string_append_printf (out, "\n .. data page size: %" PRIu64, sample->data_page_size);
  if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
    g_string_append_printf (out, "\n .. code page size: %" PRIu64, sample->code_page_size);
}

static void
append_span (
    GString *out, const char *title, const PsRecord *record, const guint8 *start, guint32 size)
{
  g_string_append_printf (out, "\n... %s: size %u, offset 0x%tx", title, size,
                          start != NULL ? start - record->data : 0);
}

void
ps_dump_append_sample (GString *out,
                       const PsFile *file,
                       const PsRecord *record,
                       const PsRawSample *sample)
{
  const PsAttr *attr = sample->attr;
  PsArch arch = ps_file_get_info (file)->arch;
  guint64 type = attr->sample_type;

  g_string_append_printf (
      out, "(IP, 0x%x): %d/%d: 0x%" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64, record->misc,
      sample->pid, sample->tid, sample->ip, sample->period, sample->addr);

  if (type & PERF_SAMPLE_CALLCHAIN)
    g_string_append_printf (out, "\n... FP chain: nr:%u", sample->callchain.n);
  for (guint32 i = 0; i < sample->callchain.n; i++)
    append_address (out, i, ps_words_get (&sample->callchain, i));

  if (type & PERF_SAMPLE_BRANCH_STACK)
    {
      if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
        append_branch_call_stack (out, sample);
      else
        append_branch_stack (out, sample);
      if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
        g_string_append_printf (out, "\n... branch hw_idx: %" PRId64,
                                (gint64) sample->branch_hw_index);
    }

  if (type & PERF_SAMPLE_REGS_USER)
    append_registers (out, "user", arch, &sample->user_regs);
  if (type & PERF_SAMPLE_REGS_INTR)
    append_registers (out, "intr", arch, &sample->intr_regs);
  if (type & PERF_SAMPLE_STACK_USER)
    append_span (out, "ustack", record, sample->stack, sample->stack_size);
  if (type & PERF_SAMPLE_RAW)
    append_span (out, "raw", record, sample->raw, sample->raw_size);
  if (type & PERF_SAMPLE_AUX)
    append_span (out, "aux", record, sample->aux, sample->aux_size);

  append_memory (out, sample);
  if (type & PERF_SAMPLE_TRANSACTION)
    g_string_append_printf (out, "\n... transaction: %" PRIx64, sample->transaction);
  if (type & PERF_SAMPLE_CGROUP)
    g_string_append_printf (out, "\n... cgroup: %" PRIu64, sample->cgroup);
  if (type & PERF_SAMPLE_STREAM_ID)
    g_string_append_printf (out, "\n... stream_id: %" PRIu64, sample->stream_id);
  if (type & PERF_SAMPLE_READ)
    append_counters (out, sample);

  g_string_append_printf (out, "\n ... event: %s", attr->name);
  if (type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER))
    g_string_append_printf (out, " (id %" PRIu64 ")", sample->id);
}
