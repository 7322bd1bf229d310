#pragma once

#include <gio/gio.h>

#include "ps-session.h"
#include "ps-waits-table.h"

G_BEGIN_DECLS

typedef enum
{
  PS_WAITS_BLOCKED,
  PS_WAITS_FOR_CPU,
  PS_WAITS_BUSY_THREADS, /* a histogram, and so no places */
} PsWaitsView;

typedef struct
{
  PsWaitsView view;
  PsWaitsKey key;
  gboolean descending;
} PsWaitsOrder;

#define PS_TYPE_WAIT_LIST (ps_wait_list_get_type ())

/* One view of where threads waited. It is immutable, and can be made on any thread. Properties:
 *
 *   table, has-rows, empty, summary
 *   command, has-command   that would record who ended the waits, when this recording does not say
 */
G_DECLARE_FINAL_TYPE (PsWaitList, ps_wait_list, PS, WAIT_LIST, GObject)

PsWaitList *ps_wait_list_new (PsSelection *selection,
                              const PsWaitsOrder *order,
                              GCancellable *cancellable,
                              GError **error);

/* NULL when there is none in @row. */
const PsWaitPlace *ps_wait_list_get_place (PsWaitList *self, guint row);

/* The row that has one of the profile's waits, or PS_NONE. */
guint ps_wait_list_find (PsWaitList *self, guint32 id);

PsWaitsView ps_waits_view_for_wait (const PsProfile *profile, guint32 wait);

/* The selected row of the session's PsTimeFocus as one of the profile's waits, or PS_NONE. */
guint32 ps_session_get_wait (PsSession *session);
void ps_session_select_wait (PsSession *session, guint32 wait);

G_END_DECLS
