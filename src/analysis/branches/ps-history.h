#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* Goes through the branch histories of the samples that a query keeps:
 *
 *   for (PsHistory it = ps_history_iter (selection, PS_HAS_BRANCHES, NULL); ps_history_next (&it);)
 *
 * It ends early when it is cancelled. */
typedef struct
{
  guint32 row;
  const PsBranch *entries; /* newest first */
  guint n;
  gboolean complete; /* no kind of branch was left out */

  /*< private >*/
  const PsProfile *profile;
  const PsSamples *samples;
  const PsSelection *selection;
  PsContents needs;
  GCancellable *cancellable;
  guint32 next_row, end_row;
} PsHistory;

/* Only samples whose event has @needs. */
PsHistory
ps_history_iter (const PsSelection *selection, PsContents needs, GCancellable *cancellable);
/* The same with no query. */
PsHistory
ps_history_iter_all (const PsProfile *profile, PsContents needs, GCancellable *cancellable);
gboolean ps_history_next (PsHistory *self);

/* Whether the code ran straight from the target of entry @i + 1 to the source of entry @i. */
gboolean ps_history_has_block (const PsHistory *self, guint i);

/* Whether @branch is the program's own doing: not an unused entry, an interrupt, a change between
 * user and kernel code, an aborted transaction or a guess that was taken back. */
gboolean ps_branch_is_ordinary (const PsBranch *branch, const PsProfile *profile);

G_END_DECLS
