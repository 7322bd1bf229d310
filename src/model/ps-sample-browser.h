#pragma once

#include "ps-event-choice-list.h"
#include "ps-sample-list.h"
#include "ps-table.h"

G_BEGIN_DECLS

#define PS_TYPE_SAMPLE_BROWSER (ps_sample_browser_get_type ())

/* The samples of one profile, listed and read in workers. Main thread only. Properties:
 *
 *   events           a PsEventChoiceList
 *   several-events   whether there is a choice
 *   event            the position in `events` of those to list; writable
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

/* These list again, and stay at the selected sample or else go to the next in time. A selection of
 * another event than the last chooses that event. */
void ps_sample_browser_set_selection (PsSampleBrowser *self, PsSelection *selection);
void ps_sample_browser_set_type (PsSampleBrowser *self, PsTypeLayout *type);

/* The new list starts at its first row. */
void ps_sample_browser_sort (PsSampleBrowser *self, PsSampleKey key, gboolean descending);

PsEventChoiceList *ps_sample_browser_get_events (PsSampleBrowser *self);
guint32 ps_sample_browser_get_function (PsSampleBrowser *self, guint position);
void ps_sample_browser_select (PsSampleBrowser *self, guint position);

/* Selects the first listed sample at or after @text, which is seconds as the list shows them, or
 * from the start of the recording after a plus sign. FALSE when it is neither. */
gboolean ps_sample_browser_go_to_time (PsSampleBrowser *self, const char *text);

G_END_DECLS
