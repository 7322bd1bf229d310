#pragma once

#include "ps-history.h"

G_BEGIN_DECLS

/* The control flow that a profile's branch histories show, and the loops in it. It takes no
 * disassembly, so it is the same for a pack. A query has no part in it: that chooses what is
 * counted, and not what a loop is.
 *
 * A point is an instruction at which a recorded branch starts or ends. Points are numbered by
 * binary and address, so a block runs through all those from its first to its last. */

typedef enum
{
  PS_EDGE_GAP, /* the history cannot be followed across it */
  PS_EDGE_JUMP,
  PS_EDGE_CALL, /* a jump to another function too */
  PS_EDGE_RETURN,
} PsEdgeKind;

typedef struct
{
  guint32 from, to; /* points */
  guint64 count;
  guint8 type; /* PERF_BR_*, where it was recorded */
  PsEdgeKind kind;
} PsEdge;

typedef struct
{
  const PsLocation *location;
  guint32 site;   /* one of those that are there */
  guint32 loop;   /* the innermost, or PS_NONE */
  guint64 taken;  /* how often a branch left it */
  guint64 onward; /* how often the next point followed: at once, or when its call returned */
  gboolean calls;
} PsPoint;

/* A loop comes after its parent. */
typedef struct
{
  guint32 head;  /* the point where it is entered most; no inner loop has it */
  guint32 latch; /* the source of its main backward jump */
  guint32 parent, depth;
} PsFlowLoop;

typedef struct
{
  const PsProfile *profile;
  guint depth; /* the most entries that a history has */
  PsPoint *points;
  guint32 n_points;
  guint32 *point_of; /* for each location; PS_NONE for most */
  GArray *edges;     /* PsEdge */
  PsIdMap edge_of;   /* from a pair of points */
  GArray *loops;     /* PsFlowLoop */
} PsFlow;

/* When it is cancelled, it is of a part of the histories. */
PsFlow *ps_flow_new (const PsProfile *profile, GCancellable *cancellable);
void ps_flow_free (PsFlow *self);

/* Fills `loops`, and each point's `loop`. */
void ps_flow_find_loops (PsFlow *self);

static inline guint32
ps_flow_get_point (const PsFlow *self, guint32 site)
{
  return self->point_of[self->profile->sites[site].location];
}

static inline PsFlowLoop *
ps_flow_get_loop (const PsFlow *self, guint32 loop)
{
  return &g_array_index (self->loops, PsFlowLoop, loop);
}

PsEdgeKind ps_flow_get_kind (const PsFlow *self, const PsBranch *branch);

/* The innermost loop around any instruction, or around the call that a return address follows. */
guint32 ps_flow_find_loop (const PsFlow *self, guint32 site);

/* The innermost loop that holds both, either of which may be PS_NONE. */
guint32 ps_flow_join_loops (const PsFlow *self, guint32 a, guint32 b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsFlow, ps_flow_free)

G_END_DECLS
