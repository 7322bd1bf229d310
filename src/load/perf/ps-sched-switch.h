#pragma once

#include "ps-profile.h"
#include "ps-record.h"

G_BEGIN_DECLS

/* Reads context switches out of sched:sched_switch samples, for recordings with no switch records.
 */
typedef struct
{
  guint64 id; /* the tracepoint's config; zero when the recording has none that can be read */
  struct
  {
    guint offset, size;
  } previous, state, next;
  gboolean swap;
} PsSchedSwitch;

PsSchedSwitch ps_sched_switch_find (const PsFileInfo *info);

static inline gboolean
ps_sched_switch_matches (const PsSchedSwitch *self, const PsAttr *attr)
{
  return self->id != 0 && attr->type == PERF_TYPE_TRACEPOINT && attr->config == self->id;
}

/* Appends to @switches the PsSwitch of the thread that left and of the one that came. */
void ps_sched_switch_read (const PsSchedSwitch *self, const PsRawSample *sample, GArray *switches);

G_END_DECLS
