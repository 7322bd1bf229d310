#pragma once

#include <gtk/gtk.h>

#include "ps-catalog.h"

G_BEGIN_DECLS

/* All that is known of @entry. The widget keeps no reference to it. Its button activates
 * events.copy-spec, and its links events.show with a PMU and a name. */
GtkWidget *ps_event_details_new (const PsCatalogEntry *entry, const PsCatalog *catalog);

G_END_DECLS
