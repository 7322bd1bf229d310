#pragma once

#include "ps-sample-list.h"
#include "ps-table.h"
#include "ps-time-focus.h"

G_BEGIN_DECLS

#define PS_TYPE_SAMPLE_BROWSER (ps_sample_browser_get_type ())

/* The samples, and for wall-clock time the waits, that a selection keeps, listed and read in
 * workers. Main thread only. Properties:
 *
 *   has-payloads
 *   search           text that listed payloads have; writable
 *   slow             a new list has been on its way for a while
 *   table            the list, or NULL
 *   count            its length in words
 *   empty            it has been made, and has no rows
 *   problem, advice  why
 *   sample           the selected PsSample once it has been read, or NULL
 *
 * Signals:
 *
 *   moved (guint position)   the browser has selected another row of the table
 *   payloads-read ()         more of the table's payloads can be shown
 */
G_DECLARE_FINAL_TYPE (PsSampleBrowser, ps_sample_browser, PS, SAMPLE_BROWSER, GObject)

/* @type, for payloads, may be NULL. */
PsSampleBrowser *ps_sample_browser_new (PsSelection *selection, PsTypeLayout *type);

/* These list again, and stay at the selected sample or else go to the next in time. */
void ps_sample_browser_set_selection (PsSampleBrowser *self, PsSelection *selection);
void ps_sample_browser_set_type (PsSampleBrowser *self, PsTypeLayout *type);

/* The new list starts at its first row. */
void ps_sample_browser_sort (PsSampleBrowser *self, PsSampleKey key, gboolean descending);

guint32 ps_sample_browser_get_function (PsSampleBrowser *self, guint position);
void ps_sample_browser_select (PsSampleBrowser *self, guint position);

/* Makes the selected row that of @focus; or the reverse, if the selection keeps that. */
void ps_sample_browser_share (PsSampleBrowser *self, PsTimeFocus *focus);
void ps_sample_browser_follow (PsSampleBrowser *self, PsTimeFocus *focus);

/* Selects the first listed sample at or after @text, which is seconds as the list shows them, or as
 * the recording has them. FALSE when it is no number. */
gboolean ps_sample_browser_go_to_time (PsSampleBrowser *self, const char *text);

G_END_DECLS
