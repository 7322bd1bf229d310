#pragma once

#include <glib.h>
#include <linux/perf_event.h>

G_BEGIN_DECLS

/* One recorded event: its perf_event_attr in our byte order, and what the header says of it. */
typedef struct
{
  guint index;
  char *name;   /* safe to show; never NULL, made up from the attr when the file has none */
  char *pmu;    /* from the PMU mappings, or NULL */
  guint leader; /* index of its group's leader; its own when it is alone */

  guint32 type;
  guint64 config, config1, config2;
  guint64 sample_period; /* a frequency when `freq` is set */
  guint64 sample_type;
  guint64 read_format;
  guint64 branch_sample_type;
  guint64 sample_regs_user, sample_regs_intr;
  guint32 sample_stack_user;
  guint16 sample_max_stack;
  gint32 clockid;
  guint32 bp_type; /* HW_BREAKPOINT_* of a breakpoint, whose address is config1 */

  guint freq : 1;
  guint inherit : 1;
  guint exclude_user : 1;
  guint exclude_kernel : 1;
  guint exclude_hv : 1;
  guint exclude_host : 1;
  guint exclude_guest : 1;
  guint exclude_callchain_kernel : 1;
  guint exclude_callchain_user : 1;
  guint precise_ip : 2;
  guint sample_id_all : 1;
  guint use_clockid : 1;
  guint context_switch : 1;
  guint write_backward : 1;
  guint defer_callchain : 1;
} PsAttr;

/* Whether it is the event of `perf record --off-cpu`, whose periods are time spent blocked. */
static inline gboolean
ps_attr_is_off_cpu (const PsAttr *self)
{
  return self->type == PERF_TYPE_SOFTWARE && self->config == PERF_COUNT_SW_BPF_OUTPUT &&
         g_str_has_prefix (self->name, "offcpu-time");
}

G_END_DECLS
