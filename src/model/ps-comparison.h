#pragma once

#include "ps-session.h"

G_BEGIN_DECLS

/* A recording that the open one is compared with, or is repeated by. */
typedef struct
{
  guint id;
  char *path;         /* raw bytes */
  gboolean with_open; /* it is on the side of the open recording */
  PsProfile *profile; /* NULL until it is read */
} PsCompared;

#define PS_TYPE_COMPARISON (ps_comparison_get_type ())

/* The other recordings of a comparison. They are read in the background with the symbol options of
 * a session, and again when those change; reloading the open recording leaves them as they are.
 * Main thread only. Signals:
 *
 *   changed ()
 *   failed (const char *message)   a recording could not be read, and has been removed
 */
G_DECLARE_FINAL_TYPE (PsComparison, ps_comparison, PS, COMPARISON, GObject)

PsComparison *ps_comparison_new (PsSession *session);

void ps_comparison_add (PsComparison *self, const char *path, gboolean with_open);
void ps_comparison_remove (PsComparison *self, guint id);
void ps_comparison_clear (PsComparison *self);

/* PsCompared items, borrowed until the next "changed". */
const GArray *ps_comparison_get_recordings (PsComparison *self);

/* The first recording that is not read yet, or NULL. */
const PsCompared *ps_comparison_get_loading (PsComparison *self);

/* The profiles of one side that are read. The open one is the last of its side. */
GPtrArray *ps_comparison_dup_profiles (PsComparison *self, gboolean with_open);

G_END_DECLS
