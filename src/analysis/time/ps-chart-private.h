#pragma once

#include "ps-chart.h"

G_BEGIN_DECLS

/* A piece's key is the innermost of its calls that may go on from the piece before, with this bit
 * when a gap or the start of its lane comes before it. A box goes on for as long as the keys lie in
 * the range of its call, which no key with the bit does. */
#define PS_KEY_AFTER_GAP (1u << 31)

/* An entry of level N is the range of 2 ^ (PS_BLOCK_BITS * (N + 1)) keys. */
#define PS_BLOCK_BITS 5
#define PS_BLOCK (1u << PS_BLOCK_BITS)

typedef struct _PsKeyRange
{
  guint32 least, most;
} PsKeyRange;

/* The time between the samples of a running thread, or zero when no clock takes them. */
guint64 ps_chart_find_clock_interval (const PsSelection *selection);

/* Whether @piece blocks straight after another wait: its thread ran, and no sample saw where. */
gboolean ps_chart_follows_unseen_run (const PsChart *self, guint32 piece);

/* The time that @row stands for, whatever its neighbours do. */
guint64 ps_chart_get_length (const PsChart *self, guint32 row);

G_END_DECLS
