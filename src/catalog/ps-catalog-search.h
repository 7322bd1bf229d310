#pragma once

#include "ps-catalog.h"

G_BEGIN_DECLS

/* Every member may be left zero. */
typedef struct
{
  /* Words that must all be found, in any letter case, with dots or underscores. A word can also be
   * a pattern for the name ("l2_*.miss"), a config ("r01a2", "0x1a2") or terms ("event=0xa2"). */
  const char *text;
  const char *pmu;
  const char *topic; /* or a group of metrics */
  gboolean precise;
  GHashTable *among; /* a set of the entries to look at */
} PsCatalogFilter;

/* The matching PsCatalogEntry: those found by name first, else in the catalog's order. What this
 * machine's own CPU cannot count comes last. */
GPtrArray *ps_catalog_search (const PsCatalog *self, const PsCatalogFilter *filter);

/* The values that there are for a filter's `pmu` and `topic`, sorted. */
GPtrArray *ps_catalog_list_pmus (const PsCatalog *self);
GPtrArray *ps_catalog_list_topics (const PsCatalog *self);

G_END_DECLS
