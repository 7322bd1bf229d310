#pragma once

#include "ps-cpu-id.h"

G_BEGIN_DECLS

/* The CPUs that the Linux source has catalogs for, under the names that their makers use. */
typedef struct
{
  const char *name;  /* its folder in the Linux source: "amdzen3" */
  const char *title; /* "AMD Zen 3"; a " / " parts the CPUs that share a catalog */

  /*< private >*/
  const char *prefix; /* of its ids */
  const char *ends;   /* patterns for the rest, with blanks between them; the first is literal */
} PsCpuModel;

const PsCpuModel *ps_cpu_model_list (guint *n_models);

/* By its name or title. Case, punctuation and the maker do not matter: "zen3" will do. */
const PsCpuModel *ps_cpu_model_find (const char *text);

/* The model of the normalized @id, which may be NULL. */
const PsCpuModel *ps_cpu_model_of_id (const char *id);

/* The id of one CPU of this model. */
char *ps_cpu_model_dup_id (const PsCpuModel *self);

/* The model that a mapfile from before @self takes it for, or NULL. AMD's last row for a family
 * covers all its later CPUs, although their events differ. @self may be NULL. */
const PsCpuModel *ps_cpu_model_get_stand_in (const PsCpuModel *self);

/* The title of the model called @name, or else @name. */
const char *ps_cpu_title (const char *name);

/* The normalized id for @cpu: an id in any spelling, a model, or NULL for this machine's CPU. */
char *ps_cpu_resolve (const char *cpu);

/* The folder under pmu-events/arch, or NULL for PS_CPU_UNKNOWN. */
const char *ps_cpu_kind_get_arch (PsCpuKind kind);

G_END_DECLS
