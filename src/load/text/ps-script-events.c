#include "ps-script-events.h"

#include "ps-load-events.h"

#define MODIFIERS "ukhpPGHSDIWebRX"

/* A name leads back to the attribute that it was asked for with, so that the event means the same
 * as in a recording, and can be compared and merged with that. */
static const struct
{
  const char *name, *alias;
  guint32 type;
  guint64 config;
} known[] = {
  { "cycles", "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
  { "instructions", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
  { "cache-references", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
  { "cache-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
  { "branches", "branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
  { "branch-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
  { "ref-cycles", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
  { "cpu-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
  { "task-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
  { "page-faults", "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
  { "minor-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN },
  { "major-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
  { "context-switches", "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
  { "cpu-migrations", "migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
  { "bpf-output", "offcpu-time", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT },
};

/* Splits "cycles:u", "cpu-clock/freq=99/u" and "cpu_core/cycles/u". Returns the event's own name.
 */
static char *
split_name (const char *name, const char **modifiers)
{
  const char *slash = strchr (name, '/'), *last = MAX (strrchr (name, '/'), strrchr (name, ':'));
  g_autofree char *pmu = slash != NULL ? g_strndup (name, slash - name) : NULL;

  *modifiers = last != NULL && last[1 + strspn (last + 1, MODIFIERS)] == '\0' ? last + 1 : "";
  if (pmu != NULL && ps_pmu_is_core (pmu))
    return g_strndup (slash + 1, strcspn (slash + 1, ",/:"));
  if (pmu != NULL)
    return g_steal_pointer (&pmu);
  return g_strndup (name, strlen (name) - (**modifiers != '\0' ? strlen (last) : 0));
}

static PsAttr *
guess_attr (const char *name, guint index)
{
  PsAttr *attr = g_new0 (PsAttr, 1);
  const char *modifiers;
  g_autofree char *base = split_name (name, &modifiers);

  attr->name = g_strdup (*name != '\0' ? name : "[unknown]");
  attr->leader = index;
  attr->type = strchr (base, ':') != NULL && !g_str_has_prefix (base, "mem:") ? PERF_TYPE_TRACEPOINT
                                                                              : G_MAXUINT32;
  for (guint i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_str_equal (base, known[i].name) || g_strcmp0 (base, known[i].alias) == 0)
      {
        attr->type = known[i].type;
        attr->config = known[i].config;
      }

  if (strpbrk (modifiers, "ukh") != NULL)
    {
      attr->exclude_user = strchr (modifiers, 'u') == NULL;
      attr->exclude_kernel = strchr (modifiers, 'k') == NULL;
    }
  return attr;
}

void
ps_script_describe_events (PsProfile *profile, const PsScriptEvent *events, guint32 n)
{
  PsAttrTable table;

  ps_attr_table_init (&table);
  for (guint32 i = 0; i < n; i++)
    g_ptr_array_add (table.attrs, guess_attr (events[i].name, i));
  ps_load_describe_events (profile, &table);
  ps_attr_table_clear (&table);

  for (guint32 i = 0; i < n; i++)
    {
      PsEvent *event = &profile->events[i];

      event->has = (event->has & (PS_HAS_USER_CODE | PS_HAS_KERNEL_CODE)) | events[i].has;
      event->skid = PS_SKID_UNKNOWN;
      if (!events[i].has_period)
        event->unit = PS_UNIT_SAMPLES;

      if (event->encoding.type == G_MAXUINT32)
        {
          event->kind = PS_EVENT_KIND_OTHER;
          event->encoding = (PsEventEncoding){ .type = G_MAXUINT32 };
          event->identity = event->name;
        }
    }
}
