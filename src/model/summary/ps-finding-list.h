#pragma once

#include <gio/gio.h>

#include "ps-findings.h"

G_BEGIN_DECLS

#define PS_TYPE_FINDING_ROW (ps_finding_row_get_type ())
#define PS_TYPE_FINDING_LIST (ps_finding_list_get_type ())

/* An immutable finding. Properties: title, detail, stake, has-source, source-label. */
G_DECLARE_FINAL_TYPE (PsFindingRow, ps_finding_row, PS, FINDING_ROW, GObject)

const PsFinding *ps_finding_row_get_finding (PsFindingRow *self);

/* What ps_findings_search() gives. It is immutable, and can be made on any thread. Properties:
 *
 *   rows, has-rows         of PsFindingRow
 *   command, has-command   that would record what the threads waited for
 *   has-any
 */
G_DECLARE_FINAL_TYPE (PsFindingList, ps_finding_list, PS, FINDING_LIST, GObject)

PsFindingList *ps_finding_list_new (PsSelection *selection, GCancellable *cancellable);

G_END_DECLS
