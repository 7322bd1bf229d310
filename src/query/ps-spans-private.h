#pragma once

#include "ps-spans.h"

G_BEGIN_DECLS

/* A lane is where spans follow each other: a thread under all of its names. The idle threads of all
 * CPUs share one number, so each CPU has a lane for its own. */
typedef struct
{
  const PsProfile *profile;
  guint32 *of_thread;
  guint32 n;
} PsLanes;

void ps_lanes_init (PsLanes *self, const PsProfile *profile);
void ps_lanes_clear (PsLanes *self);

static inline guint32
ps_lanes_get (const PsLanes *self, const PsSamples *samples, guint32 row)
{
  guint32 lane = self->of_thread[samples->thread[row]];

  return lane != PS_NONE ? lane : self->profile->n_threads + (guint16) samples->cpu[row];
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsLanes, ps_lanes_clear)

G_END_DECLS
