#pragma once

#include "ps-diff.h"
#include "ps-enclosures.h"
#include "ps-load-task.h"
#include "ps-session.h"

G_BEGIN_DECLS

#define PS_TYPE_COMPARISON (ps_comparison_get_type ())

/* The open recording set against others. Those are read with the options of the session, and again
 * when its symbol options change; reloading the open one leaves them as they are. Main thread only.
 *
 * Properties that can be written:
 *
 *   view              "functions", "call-graph" or "flame-graph"
 *   basis             "cost" or "share"
 *   costs             "self" or "total", in the list of functions
 *   direction         "top-down" or "bottom-up", of the call graph
 *   widths            "before", "after" or "both", of the flame graph
 *   noise             in percent
 *   reverse, ignore-binaries
 *
 * And those that follow:
 *
 *   state             "empty", "loading" or "comparison"
 *   loading-title, loading-message, loading-fraction
 *   sides             "old.data → perf.data", or "3 runs → 3 runs"
 *   diff              the PsDiff, or NULL
 *   outcome           "views", or "refusal" when there is nothing to show
 *   refusal-icon, refusal-title, refusal-markup
 *   findings, overall, method, notes, has-notes
 *
 * Signals:
 *
 *   outdated ()                    the recordings or the options have changed
 *   failed (const char *message)   a recording could not be read, and has been removed
 */
G_DECLARE_FINAL_TYPE (PsComparison, ps_comparison, PS, COMPARISON, GObject)

/* A recording that the open one is compared with, or is repeated by. */
typedef struct
{
  guint id;
  char *path;         /* raw bytes */
  gboolean with_open; /* it is on the side of the open recording */
  PsProfile *profile; /* NULL until it is read */
  gboolean enclosed;  /* it came in the open pack, and `path` is no file */

  /*< private >*/
  PsLoadTask *task;
} PsCompared;

typedef enum
{
  PS_COMPARE_FUNCTIONS,
  PS_COMPARE_CALL_GRAPH,
  PS_COMPARE_FLAME_GRAPH,
} PsCompareView;

/* The properties that can be written, as numbers. */
typedef struct
{
  guint view; /* PsCompareView */
  guint shares, total;
  guint direction; /* PsTreeDirection */
  guint widths;    /* PsSide, or PS_N_SIDES for both */
  guint noise;
  gboolean reverse, ignore_binaries;
} PsCompareChoices;

/* Call this once, before any of the others. */
void ps_comparison_set_session (PsComparison *self, PsSession *session);

void ps_comparison_add (PsComparison *self, const char *path, gboolean with_open);
void ps_comparison_add_enclosed (PsComparison *self, const PsEnclosures *enclosures);
void ps_comparison_remove (PsComparison *self, guint id);

/* Removes all recordings, or only those that are not read yet. */
void ps_comparison_clear (PsComparison *self, gboolean only_loading);

/* Whether the open profile holds both sides, and no other recording has been added. */
gboolean ps_comparison_is_of_sides (PsComparison *self);

/* PsCompared items, borrowed until the next "outdated". */
const GArray *ps_comparison_get_recordings (PsComparison *self);
const PsCompareChoices *ps_comparison_get_choices (PsComparison *self);
PsDiff *ps_comparison_get_diff (PsComparison *self);

/* Works out "diff" for the session's selection, in the background. It never does so unasked, so
 * that a comparison that is out of sight costs nothing. */
void ps_comparison_update (PsComparison *self);

/* For when the session's profile has gone or been replaced. */
void ps_comparison_drop_diff (PsComparison *self);

G_END_DECLS
