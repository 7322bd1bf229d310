#pragma once

#include "ps-call-route.h"
#include "ps-load-private.h"

G_BEGIN_DECLS

/* Puts back the frames that stacks lack and the code proves: see ps-call-route.h.
 *
 * It takes two steps. Gaps are found before anything is named, so that their frames are named with
 * all the others. They are filled afterwards, since only names tell a function from its own cold
 * part, or from a thunk. Code is read once for each distinct pair of caller and callee. */

typedef struct
{
  guint32 site : 30;
  guint32 needs_name : 1;   /* it may be a part of another function */
  guint32 needs_symbol : 1; /* nothing yet shows that a function starts there */
} PsGapFrame;

/* Its sites are those of one shard. */
typedef struct
{
  guint32 shard, caller, callee;
  guint8 callee_needs_name;
  guint8 n_frames;                 /* zero when a frame is known to be missing, but not which */
  PsGapFrame frames[PS_MAX_ROUTE]; /* outermost first */
} PsGap;

/* Returns an array of PsGap, and adds the sites of their frames to the shards. It also corrects the
 * sites of trampolines, which a chain gives as return addresses. */
GArray *ps_load_find_gaps (PsLoad *self);

/* Once the tables are merged and the functions built: rewrites the stacks. */
void ps_load_fill_gaps (PsLoad *self, const GArray *gaps);

G_END_DECLS
