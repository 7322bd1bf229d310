#pragma once

#include "generated/pprof.pb-c.h"
#include "ps-interner.h"
#include "ps-pprof-loader.h"

G_BEGIN_DECLS

typedef struct
{
  PsProfileBuilder *builder;
  PsInterner *interner;
  const PsSymbolOptions *symbols;
  const Ps__Pb__Profile *message;
  GPtrArray *strings; /* raw bytes */
  PsIdMap sites;      /* by a location's id */
  gboolean broken;    /* something refers to what is not there */
} PsPprof;

static inline const char *
ps_pprof_string (PsPprof *self, gint64 index)
{
  if (index >= 0 && index < self->strings->len)
    return self->strings->pdata[index];

  self->broken = TRUE;
  return "";
}

/* ps-pprof-locations.c: fills `sites`. */
void ps_pprof_read_locations (PsPprof *pprof);

/* ps-pprof-samples.c: adds the events and the rows. */
gboolean ps_pprof_read_samples (PsPprof *pprof, GError **error);

G_END_DECLS
