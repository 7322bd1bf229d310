#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ps-catalog-private.h"
#include "ps-event-use.h"

/* What this machine cannot count. Only a sure obstacle is marked: a lack of permission is none. */

typedef struct
{
  const PsCatalog *catalog;
  GPtrArray *pmus;
  gboolean has_core;
  gboolean other_cpu;
  const PsMetric *metric; /* that is being looked at */
} Machine;

static gboolean
has_pmu (const Machine *self, const char *pmu)
{
  g_autofree char *family = g_strdup (pmu);
  const char *comma = strchr (pmu, ',');

  /* "hisi_sccl,ddrc" stands for devices such as hisi_sccl1_ddrc0. */
  if (comma != NULL)
    family[comma - pmu] = '\0';

  for (guint i = 0; i < self->pmus->len; i++)
    {
      const char *device = self->pmus->pdata[i];

      if (ps_pmu_matches (pmu, device) || ps_pmu_matches (device, pmu) ||
          (comma != NULL && g_str_has_prefix (device, family) && strstr (device, comma + 1)))
        return TRUE;
    }

  return FALSE;
}

/* Each CPU's driver has a table of the generic events that it can count, and only trying tells. */
static gboolean
is_refused (const PsPmuEvent *event)
{
  struct perf_event_attr attr = {
    .type = event->type,
    .size = PERF_ATTR_SIZE_VER0,
    .config = event->config[0],
    .disabled = 1,
    .exclude_kernel = 1,
  };
  long fd;

  /* The running kernel has no say on another machine's sysfs. */
  if (g_getenv ("SYSFS_PATH") != NULL)
    return FALSE;

  fd = syscall (SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd < 0)
    return errno == ENOENT || errno == EINVAL;
  close ((int) fd);
  return FALSE;
}

static PsObstacle
obstacle_of_pmu (const Machine *self, const char *pmu)
{
  static const char *const of_the_kernel[] = { "software", "tracepoint", "sdt", "tool", NULL };

  if (g_strv_contains (of_the_kernel, pmu))
    return PS_OBSTACLE_NONE;
  if (g_str_equal (pmu, "hardware"))
    return self->has_core ? PS_OBSTACLE_NONE : PS_OBSTACLE_NO_PMU;
  if (self->other_cpu)
    return PS_OBSTACLE_OTHER_CPU;
  return has_pmu (self, pmu) ? PS_OBSTACLE_NONE : PS_OBSTACLE_NO_PMU;
}

static PsObstacle
obstacle_of_event (const Machine *self, const PsPmuEvent *event)
{
  PsObstacle obstacle = obstacle_of_pmu (self, event->entry.pmu);

  if (obstacle != PS_OBSTACLE_NONE)
    return obstacle;

  if (event->kind == PS_PMU_EVENT_GENERIC)
    return event->type != PERF_TYPE_SOFTWARE && is_refused (event) ? PS_OBSTACLE_UNSUPPORTED
                                                                   : PS_OBSTACLE_NONE;

  /* The layout is from sysfs, which leaves out the terms that the kernel does not take. */
  return event->layout != NULL && !event->has_config && !event->incomplete ? PS_OBSTACLE_UNSUPPORTED
                                                                           : PS_OBSTACLE_NONE;
}

static PsObstacle
obstacle_of_leaf (const Machine *self, const PsExprNode *leaf)
{
  g_autoptr (PsEventUse) use = NULL;

  if (leaf->target != NULL)
    return ((const PsCatalogEntry *) leaf->target)->obstacle;

  use = ps_event_use_parse (self->catalog, self->metric->entry.pmu, leaf->name);
  if (use->event != NULL)
    return use->event->entry.obstacle;
  if (use->pmu != NULL)
    return obstacle_of_pmu (self, use->pmu);

  /* The kernel names these itself, as it does topdown-retiring, where it has the core PMU. */
  return use->can_sample && !self->has_core ? PS_OBSTACLE_NO_PMU : PS_OBSTACLE_NONE;
}

static double
value_of_test (const PsExprNode *leaf, gpointer data)
{
  const Machine *self = data;

  if (leaf->op == PS_EXPR_HAS_EVENT && obstacle_of_leaf (self, leaf) != PS_OBSTACLE_NONE)
    return 0;
  if (leaf->op == PS_EXPR_IS_CPU && ps_cpu_id_get_kind (self->catalog->cpu) != PS_CPU_UNKNOWN)
    return ps_cpu_id_matches (leaf->name, self->catalog->cpu);
  return NAN;
}

static void
mark_metric (Machine *self, PsMetric *metric)
{
  g_autoptr (GPtrArray) leaves = NULL;

  self->metric = metric;
  leaves = ps_expr_list_needed (metric->expr, value_of_test, self);
  for (guint i = 0; i < leaves->len && metric->entry.obstacle == PS_OBSTACLE_NONE; i++)
    if (((const PsExprNode *) leaves->pdata[i])->op == PS_EXPR_NAME)
      metric->entry.obstacle = obstacle_of_leaf (self, leaves->pdata[i]);
}

void
ps_catalog_mark_obstacles (PsCatalogBuilder *self)
{
  PsCatalog *catalog = self->catalog;
  g_autoptr (GPtrArray) pmus = ps_sysfs_list_pmus ();
  Machine machine = { .catalog = catalog, .pmus = pmus };

  machine.has_core = has_pmu (&machine, PS_CORE_PMU);
  machine.other_cpu = !catalog->is_host ||
                      (self->implied_kind != PS_CPU_UNKNOWN && self->implied_kind != catalog->kind);

  for (guint i = 0; i < catalog->events->len; i++)
    {
      PsPmuEvent *event = catalog->events->pdata[i];

      event->entry.obstacle = obstacle_of_event (&machine, event);
    }

  for (guint i = 0; i < catalog->metrics_by_rank->len; i++)
    mark_metric (&machine, catalog->metrics_by_rank->pdata[i]);
}
