#pragma once

#include "ps-catalog.h"

G_BEGIN_DECLS

/* What the details of an event or metric say, in the window and on the command line alike. */
typedef struct
{
  const char *title;
  char *text;
  gboolean is_code; /* not prose, so it reads from left to right */
} PsFact;

/* An array of PsFact, translated. One whose title is empty continues the one before. */
GArray *ps_catalog_entry_list_facts (const PsCatalogEntry *self, const PsCatalog *catalog);

/* Whether it is a tracepoint, whose description only names the fields that its facts have. */
static inline gboolean
ps_catalog_entry_has_fields (const PsCatalogEntry *self)
{
  return !self->is_metric && *((const PsPmuEvent *) self)->fields != '\0';
}

/* Why tracepoints are missing, for someone who finds nothing; NULL when they are not. */
const char *ps_catalog_explain_tracepoints (const PsCatalog *self);

G_END_DECLS
