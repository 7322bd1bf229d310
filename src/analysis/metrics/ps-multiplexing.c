#include "ps-multiplexing.h"

#include <linux/perf_event.h>

#include "ps-catalog.h"

/* The counters of one hardware thread. */
typedef struct
{
  guint general;
  gboolean for_cycles, for_instructions; /* has one more, which counts only those */
} Counters;

/* Ice Lake and later have eight. Of the small cores, Gracemont has the fewest. */
static guint
count_intel_counters (guint64 family, guint64 model, const char *core)
{
  static const guint8 with_eight[] = { 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0x8f, 0x97, 0x9a, 0xa7 };

  if ((core != NULL && !g_str_equal (core, "cpu_core")) || model == 0xbe)
    return 6;
  return family > 15 || (family == 6 && (model >= 0xaa || memchr (with_eight, (int) model,
                                                                  sizeof with_eight) != NULL))
             ? 8
             : 4;
}

/* A recording does not say. A CPU that is not known is taken to have as few as x86 ones do. */
static Counters
count_counters (const PsFileInfo *info, const char *core)
{
  const char *id = info->cpuid != NULL ? info->cpuid : "";
  g_auto (GStrv) parts = g_strsplit_set (id, ",-", 4);
  gboolean whole = g_strv_length (parts) >= 3;
  guint64 family = whole ? g_ascii_strtoull (parts[1], NULL, 10) : 0;
  guint64 model = whole ? g_ascii_strtoull (parts[2], NULL, strchr (id, ',') != NULL ? 10 : 16) : 0;

  if (g_str_has_prefix (id, "AuthenticAMD") || g_str_has_prefix (id, "HygonGenuine"))
    return (Counters){ family >= 0x15 ? 6 : 4 };
  if (info->arch == PS_ARCH_AARCH64)
    return (Counters){ 6, TRUE };
  return (Counters){ count_intel_counters (family, model, core), TRUE, TRUE };
}

static gboolean
is_on_core (const PsEvent *event)
{
  return ps_event_needs_counter (event) &&
         (event->encoding.pmu == NULL || event->encoding.type < PERF_TYPE_MAX ||
          ps_pmu_is_core (event->encoding.pmu));
}

gboolean
ps_profile_may_be_multiplexed (const PsProfile *self, guint32 event)
{
  const PsEvent *own = &self->events[event];
  Counters unused;
  guint n_general = 0;

  if (own->counted > 0 || !is_on_core (own))
    return FALSE;

  unused = count_counters (self->info, own->core);
  for (const PsEvent *other = self->events; other < self->events + self->n_events; other++)
    {
      if (!is_on_core (other) || g_strcmp0 (other->core, own->core) != 0)
        continue;

      if (other->kind == PS_EVENT_KIND_CYCLES && unused.for_cycles)
        unused.for_cycles = FALSE;
      else if (other->kind == PS_EVENT_KIND_INSTRUCTIONS && unused.for_instructions)
        unused.for_instructions = FALSE;
      else if (++n_general > unused.general)
        return TRUE;
    }

  return FALSE;
}
