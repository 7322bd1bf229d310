#pragma once

#include <gio/gio.h>

#include "ps-query-spec.h"

G_BEGIN_DECLS

typedef enum
{
  PS_SUBJECT_FACT,
  PS_SUBJECT_FUNCTION,
  PS_SUBJECT_BINARY,
  PS_SUBJECT_PROCESS,
  PS_SUBJECT_THREAD,
  PS_SUBJECT_CGROUP,
  PS_SUBJECT_FILE,
  PS_SUBJECT_LABELS,
  PS_SUBJECT_EVENT,
} PsSubject;

/* Plain text, of which all but `name` and `value` may be NULL. */
typedef struct
{
  PsSubject subject;
  guint32 id;      /* the function, the pid or the tid */
  const char *key; /* what a query calls any other subject */
  const char *name, *detail, *value, *tooltip;
  double share; /* not of a fact or an event */
} PsSummaryLine;

#define PS_TYPE_SUMMARY_ROW (ps_summary_row_get_type ())

/* An immutable line of a summary. Properties: name, detail, value, tooltip, share, has-share, and
 * label, which is all of it for a screen reader. */
G_DECLARE_FINAL_TYPE (PsSummaryRow, ps_summary_row, PS, SUMMARY_ROW, GObject)

/* Copies @line into a new row at the end of @store. */
void ps_summary_row_append (GListStore *store, const PsSummaryLine *line);

PsSubject ps_summary_row_get_subject (PsSummaryRow *self);
guint32 ps_summary_row_get_id (PsSummaryRow *self);
const char *ps_summary_row_get_label (PsSummaryRow *self);

/* Makes @spec ask about the row's subject, unless that is a function. */
void ps_summary_row_narrow (PsSummaryRow *self, PsQuerySpec *spec);

G_END_DECLS
