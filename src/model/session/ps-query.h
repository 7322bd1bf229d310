#pragma once

#include "ps-query-spec.h"

#include <glib-object.h>

G_BEGIN_DECLS

#define PS_TYPE_QUERY (ps_query_get_type ())

/* The question that all pages of a window answer, with its history. It emits "changed" whenever
 * its spec becomes another. Main thread only.
 *
 * Properties: can-undo and can-redo; and, each write being a step of the history, event, inlines,
 * my-code, by-weight, relative, merge-templates and collapse-all-recursion. */
G_DECLARE_FINAL_TYPE (PsQuery, ps_query, PS, QUERY, GObject)

PsQuery *ps_query_new (void);

/* Valid until the next change. To edit the query, copy this and set the copy. */
const PsQuerySpec *ps_query_get_spec (PsQuery *self);

/* Copies @spec. Changes in a row that name the same @gesture, such as the steps of a drag, are
 * undone as one; with NULL the change is a step of its own. */
void ps_query_set_spec (PsQuery *self, const PsQuerySpec *spec, const char *gesture);
void ps_query_end_gesture (PsQuery *self);

/* 0 and G_MAXUINT64 select all of the time. */
void ps_query_set_time_range (PsQuery *self, guint64 start, guint64 end, const char *gesture);

/* Replaces the filters of @kind, which is PID, TID or CPU. */
void ps_query_set_numbers (PsQuery *self, PsFilterKind kind, const gint32 *numbers, guint n);

/* These do nothing when the query has the same filter, or ends with the same transform. */
void ps_query_add_filter (PsQuery *self, PsFilterKind kind, const char *text, gboolean regex);
void ps_query_add_transform (PsQuery *self, PsTransformKind kind, const char *target);

/* Removes the filters, the time range and the transforms. */
void ps_query_clear (PsQuery *self);

gboolean ps_query_can_undo (PsQuery *self);
gboolean ps_query_can_redo (PsQuery *self);
void ps_query_undo (PsQuery *self);
void ps_query_redo (PsQuery *self);
void ps_query_forget_history (PsQuery *self);

G_END_DECLS
