#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* Whether threads take a cache line from each other, or else why there is no evidence of it. */
typedef enum
{
  PS_SHARING_FALSE, /* for the sake of different bytes */
  PS_SHARING_TRUE,
  PS_SHARING_ONE_THREAD,
  PS_SHARING_READ_ONLY,
  PS_SHARING_APART,    /* they do not take turns */
  PS_SHARING_FAULTS,   /* there are only page faults */
  PS_SHARING_NO_KINDS, /* the samples do not tell reads from writes */
  PS_SHARING_TOO_WIDE, /* a watchpoint does not tell the fields apart */
} PsSharing;

/* An access to a line. */
typedef struct
{
  const PsAccess *access;
  guint32 thread;     /* counts those of this line from zero */
  guint16 start, end; /* the bytes of its field, in the line */
  gboolean vague;     /* it touched only some of those */
  PsSharing sharing;  /* set with a proven verdict: that of its field alone */
} PsLineUse;

typedef struct
{
  PsSharing sharing;
  /* How often the samples show the line passing between threads, for either reason. */
  guint32 n_false, n_true;
  guint32 n_rivals;    /* the threads that it passed between */
  gboolean took_turns; /* else the threads only began together */
} PsVerdict;

/* @uses are in time order. */
PsVerdict ps_judge_sharing (const PsProfile *profile, PsLineUse *uses, guint n, guint n_threads);

/* Whether it has accesses other than page faults. */
gboolean ps_profile_may_show_sharing (const PsProfile *profile);

/* Whether its samples are all accesses of one sort, in several events that each hold a part of
 * them: watchpoints, or loads and stores. */
gboolean ps_profile_splits_accesses (const PsProfile *profile);

/* Whether the hardware says that @row of `samples` found its line modified in another cache. */
gboolean ps_sample_hit_modified (const PsProfile *profile, guint32 row);

static inline gboolean
ps_sharing_is_proven (PsSharing self)
{
  return self <= PS_SHARING_TRUE;
}

G_END_DECLS
