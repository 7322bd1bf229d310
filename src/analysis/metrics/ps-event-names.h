#pragma once

#include "ps-event-use.h"
#include "ps-profile.h"

G_BEGIN_DECLS

/* Which entries of an event catalog a recording's events are. */

/* Whether @event is encoded for a PMU, so that only a catalog can explain it. */
gboolean ps_event_is_pmu_event (const PsEvent *event);

/* Whether it has samples of such events. */
gboolean ps_profile_has_pmu_events (const PsProfile *self);

/* Reading catalogs takes time, so it is done only for PMU events, or when @options has `paths`. */
gboolean ps_profile_wants_catalog (const PsProfile *self, const PsCatalogOptions *options);

/* If the profile wants them, reads the catalogs for its CPU into `catalog` and renames events such
 * as "r01a2". Call it after loading, before the profile is shared. */
gboolean ps_profile_apply_catalog (PsProfile *self,
                                   const PsCatalogOptions *options,
                                   GCancellable *cancellable,
                                   GError **error);

/* The PsPmuEvent entries that @event is, the best name first: several can share an encoding. */
GPtrArray *ps_event_find_in_catalog (const PsEvent *event, const PsCatalog *catalog);

/* The set of the entries that any of its events is. */
GHashTable *ps_profile_find_in_catalog (const PsProfile *self, const PsCatalog *catalog);

/* Whether @event counts what @use does, whatever their modifiers. */
gboolean ps_event_counts (const PsEvent *event, const PsEventUse *use, PsCpuKind cpu);

/* The best entry of the profile's own catalog for a PMU event, or NULL. */
const PsPmuEvent *ps_profile_get_catalog_event (const PsProfile *self, guint32 event);

/* Sentences on a PMU event: what it was recorded as, and which other names its encoding has. NULL
 * when there is nothing to say. */
char *ps_profile_explain_event_name (const PsProfile *self, guint32 index);

G_END_DECLS
