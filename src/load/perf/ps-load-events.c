#include "ps-load-events.h"

#include "ps-catalog.h"

/* The user, kernel, interrupt and enable bits of an x86 event selector, which the kernel ignores.
 */
#define X86_CONTROL_BITS G_GUINT64_CONSTANT (0x530000)

/* The upper half of a generic event's config names the PMU of a hybrid processor. */
static gboolean
is_generic (const PsAttr *attr)
{
  return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* A name such as "cpu_atom/cycles/P" tells the PMU where the header does not. */
static const char *
find_pmu (PsProfile *profile, const PsAttr *attr)
{
  const char *slash = strchr (attr->name, '/');
  g_autofree char *prefix = slash != NULL ? g_strndup (attr->name, slash - attr->name) : NULL;
  const char *pmu = prefix != NULL && ps_pmu_is_core (prefix) ? prefix : attr->pmu;

  return pmu != NULL ? g_string_chunk_insert_const (profile->strings, pmu) : NULL;
}

static gboolean
runs_on_core_pmu (const PsAttr *attr, const char *pmu)
{
  return is_generic (attr) || attr->type == PERF_TYPE_RAW || (pmu != NULL && ps_pmu_is_core (pmu));
}

/* Cycles and instructions can also be asked for by their codes, which perf does where a PMU lists
 * them in sysfs. */
static PsEventKind
kind_of_raw_event (const PsAttr *attr, const PsFileInfo *info)
{
  gboolean amd = info->cpuid != NULL && (g_str_has_prefix (info->cpuid, "AuthenticAMD") ||
                                         g_str_has_prefix (info->cpuid, "HygonGenuine"));
  guint64 code = attr->config & ~X86_CONTROL_BITS;

  if (info->arch == PS_ARCH_AARCH64 || info->arch == PS_ARCH_ARM)
    return attr->config == 0x11   ? PS_EVENT_KIND_CYCLES
           : attr->config == 0x08 ? PS_EVENT_KIND_INSTRUCTIONS
                                  : PS_EVENT_KIND_HARDWARE;

  if (info->arch != PS_ARCH_X86_64 && info->arch != PS_ARCH_I386 && info->arch != PS_ARCH_UNKNOWN)
    return PS_EVENT_KIND_HARDWARE;

  return code == (amd ? 0x76 : 0x3c) ? PS_EVENT_KIND_CYCLES
         : code == 0xc0              ? PS_EVENT_KIND_INSTRUCTIONS
                                     : PS_EVENT_KIND_HARDWARE;
}

static PsEventKind
kind_of (const PsAttr *attr, const char *pmu, const PsFileInfo *info)
{
  guint32 generic = attr->config;

  if (attr->type == PERF_TYPE_SOFTWARE)
    {
      if (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK)
        return PS_EVENT_KIND_CPU_TIME;
      if (attr->config != PERF_COUNT_SW_BPF_OUTPUT)
        return PS_EVENT_KIND_SOFTWARE;
      return ps_attr_is_off_cpu (attr) ? PS_EVENT_KIND_OFF_CPU : PS_EVENT_KIND_BPF_OUTPUT;
    }

  if (attr->type == PERF_TYPE_TRACEPOINT || g_strcmp0 (pmu, "kprobe") == 0 ||
      g_strcmp0 (pmu, "uprobe") == 0)
    return PS_EVENT_KIND_TRACEPOINT;
  if (attr->type == PERF_TYPE_BREAKPOINT)
    return PS_EVENT_KIND_BREAKPOINT;

  if (attr->type == PERF_TYPE_HARDWARE)
    {
      if (generic == PERF_COUNT_HW_CPU_CYCLES || generic == PERF_COUNT_HW_REF_CPU_CYCLES)
        return PS_EVENT_KIND_CYCLES;
      if (generic == PERF_COUNT_HW_INSTRUCTIONS)
        return PS_EVENT_KIND_INSTRUCTIONS;
    }

  return runs_on_core_pmu (attr, pmu) && !is_generic (attr) ? kind_of_raw_event (attr, info)
                                                            : PS_EVENT_KIND_HARDWARE;
}

/* These tracepoints add the time that they report to their counter, in place of one. */
static gboolean
counts_scheduler_time (const char *name)
{
  static const char *const names[] = { "runtime", "wait", "sleep", "iowait", "blocked" };

  for (guint i = 0; g_str_has_prefix (name, "sched:sched_stat_") && i < G_N_ELEMENTS (names); i++)
    if (g_str_has_prefix (name + strlen ("sched:sched_stat_"), names[i]))
      return TRUE;
  return FALSE;
}

static PsUnit
unit_of (const PsEvent *event)
{
  switch (event->kind)
    {
    case PS_EVENT_KIND_CPU_TIME:
    case PS_EVENT_KIND_OFF_CPU:
      return PS_UNIT_NANOSECONDS;
    case PS_EVENT_KIND_CYCLES:
      return PS_UNIT_CYCLES;
    case PS_EVENT_KIND_INSTRUCTIONS:
      return PS_UNIT_INSTRUCTIONS;
    case PS_EVENT_KIND_BPF_OUTPUT:
      return PS_UNIT_SAMPLES;
    default:
      return counts_scheduler_time (event->name) ? PS_UNIT_NANOSECONDS : PS_UNIT_EVENTS;
    }
}

static PsSkid
skid_of (const PsAttr *attr, const PsEvent *event)
{
  switch (event->kind)
    {
    case PS_EVENT_KIND_CPU_TIME:
      return PS_SKID_CONSTANT;
    case PS_EVENT_KIND_CYCLES:
    case PS_EVENT_KIND_INSTRUCTIONS:
    case PS_EVENT_KIND_HARDWARE:
      if (attr->precise_ip >= 2 || g_strcmp0 (attr->pmu, "ibs_op") == 0)
        return PS_SKID_NONE;
      return attr->precise_ip == 1 ? PS_SKID_CONSTANT : PS_SKID_VARIABLE;
    default: /* raised by the very instruction that they are about */
      return PS_SKID_NONE;
    }
}

/* With a filter on the kind of branch, others were taken between the entries. Histories that were
 * made from a hardware trace name no kind. */
static PsContents
branch_contents (guint64 mode)
{
  const guint64 filters = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
                          PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_COND |
                          PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL;

  if (mode & PERF_SAMPLE_BRANCH_CALL_STACK)
    return PS_HAS_LBR_STACKS;
  return (mode & PERF_SAMPLE_BRANCH_ANY) || !(mode & filters)
             ? PS_HAS_BRANCHES | PS_HAS_EVERY_BRANCH
             : PS_HAS_BRANCHES;
}

static PsContents
contents_of (const PsAttr *attr)
{
  static const struct
  {
    guint64 fields;
    PsContents has;
  } by_field[] = {
    { PERF_SAMPLE_TIME, PS_HAS_TIMES },
    { PERF_SAMPLE_TID, PS_HAS_THREADS },
    { PERF_SAMPLE_CPU, PS_HAS_CPUS },
    { PERF_SAMPLE_CGROUP, PS_HAS_CGROUPS },
    { PERF_SAMPLE_RAW, PS_HAS_PAYLOADS },
    { PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR, PS_HAS_REGISTERS },
    { PERF_SAMPLE_ADDR, PS_HAS_DATA_ADDRESSES },
    { PERF_SAMPLE_DATA_SRC, PS_HAS_DATA_SOURCES },
    { PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, PS_HAS_WEIGHTS },
    { PERF_SAMPLE_STACK_USER, PS_HAS_STACK_COPIES },
  };
  PsContents has =
      (attr->exclude_user ? 0 : PS_HAS_USER_CODE) | (attr->exclude_kernel ? 0 : PS_HAS_KERNEL_CODE);

  for (guint i = 0; i < G_N_ELEMENTS (by_field); i++)
    if (attr->sample_type & by_field[i].fields)
      has |= by_field[i].has;

  if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
    has |= branch_contents (attr->branch_sample_type);

  if ((attr->sample_type & PERF_SAMPLE_CALLCHAIN) && !attr->exclude_callchain_user &&
      !(has & (PS_HAS_STACK_COPIES | PS_HAS_LBR_STACKS)))
    has |= PS_HAS_FRAME_POINTER_STACKS;
  return has;
}

/* What lies between the slashes of "cpu_core/mem-loads,ldlat=30/P", up to the first term, when it
 * is a name that a table gave: the same name can have another code on each kind of core. */
static char *
dup_table_name (const char *name)
{
  const char *start = strchr (name, '/');
  gsize length = start != NULL ? strcspn (++start, ",/=") : 0;

  if (length == 0 || start[length] == '=' ||
      (*start == 'r' && strspn (start + 1, "0123456789abcdefx") == length - 1))
    return NULL;
  return g_ascii_strdown (start, (gssize) length);
}

/* Tracepoints and most PMUs are numbered anew at each boot, so those go by name. */
static char *
make_identity (const PsAttr *attr, const PsEvent *event)
{
  g_autofree char *table_name = event->core != NULL ? dup_table_name (attr->name) : NULL;
  g_autofree char *type = g_strdup_printf ("%u", attr->type);
  const char *pmu = event->encoding.pmu;

  if (attr->type == PERF_TYPE_TRACEPOINT)
    return g_strndup (attr->name, strcspn (attr->name, "/"));
  if (event->kind == PS_EVENT_KIND_INSTRUCTIONS)
    return g_strdup ("instructions");
  if (event->kind == PS_EVENT_KIND_CYCLES &&
      !(is_generic (attr) && (guint32) attr->config == PERF_COUNT_HW_REF_CPU_CYCLES))
    return g_strdup ("cycles");
  if (event->kind == PS_EVENT_KIND_OFF_CPU)
    return g_strdup ("off-cpu");
  if (is_generic (attr))
    return g_strdup_printf ("%s/%x", type, (guint32) attr->config);
  if (table_name != NULL)
    return g_steal_pointer (&table_name);

  /* perf opens a raw code on every kind of core. Only a catalog knows if they differ there. */
  return g_strdup_printf ("%s/%" G_GINT64_MODIFIER "x,%" G_GINT64_MODIFIER "x,%" G_GINT64_MODIFIER
                          "x",
                          runs_on_core_pmu (attr, pmu)                 ? PS_CORE_PMU
                          : pmu != NULL && attr->type >= PERF_TYPE_MAX ? pmu
                                                                       : type,
                          attr->config, attr->config1, attr->config2);
}

static void
describe (PsProfile *profile, const PsAttr *attr, PsEvent *event)
{
  const char *pmu = find_pmu (profile, attr);
  g_autofree char *identity = NULL;

  event->name = event->recorded_name = g_string_chunk_insert_const (profile->strings, attr->name);
  event->encoding =
      (PsEventEncoding){ pmu, attr->type, attr->config, attr->config1, attr->config2 };
  event->kind = kind_of (attr, pmu, profile->info);
  event->unit = unit_of (event);
  event->has = contents_of (attr);
  event->skid = skid_of (attr, event);
  event->leader = attr->leader;
  event->period = attr->freq ? 0 : attr->sample_period;
  event->chain_limit = attr->sample_max_stack;
  event->overwritten = attr->write_backward;
  event->frequency = attr->freq ? MIN (attr->sample_period, G_MAXUINT32) : 0;
  event->stack_copy_size = event->has & PS_HAS_STACK_COPIES ? attr->sample_stack_user : 0;

  if (pmu != NULL && ps_pmu_is_core (pmu) && !g_str_equal (pmu, PS_CORE_PMU))
    event->core = pmu;
  else if (is_generic (attr) && attr->config >> 32 != 0)
    {
      g_autofree char *core = g_strdup_printf ("pmu%u", (guint) (attr->config >> 32));

      event->core = g_string_chunk_insert_const (profile->strings, core);
    }

  identity = make_identity (attr, event);
  event->identity = g_string_chunk_insert_const (profile->strings, identity);
}

/* An event can be recorded twice. Then the first on one kind of core goes with the first on
 * another, and so on. */
static void
join_kinds_of_core (PsProfile *profile)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) wholes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      PsEvent *event = &profile->events[i];
      guint covers = event->has & (PS_HAS_USER_CODE | PS_HAS_KERNEL_CODE), earlier;
      char *key;

      event->whole = i;
      if (event->core == NULL)
        continue;

      key = g_strdup_printf ("%u %s %s", covers, event->core, event->identity);
      earlier = GPOINTER_TO_UINT (g_hash_table_lookup (seen, key));
      g_hash_table_replace (seen, key, GUINT_TO_POINTER (earlier + 1));

      key = g_strdup_printf ("%u %u %s", covers, earlier, event->identity);
      if (g_hash_table_contains (wholes, key))
        event->whole = GPOINTER_TO_UINT (g_hash_table_lookup (wholes, key));
      g_hash_table_replace (wholes, key, GUINT_TO_POINTER (event->whole));
    }
}

void
ps_load_describe_events (PsProfile *profile, const PsAttrTable *table)
{
  profile->n_events = table->attrs->len;
  profile->events = g_new0 (PsEvent, profile->n_events);

  for (guint32 i = 0; i < profile->n_events; i++)
    describe (profile, table->attrs->pdata[i], &profile->events[i]);
  join_kinds_of_core (profile);
}
