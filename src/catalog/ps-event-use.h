#pragma once

#include "ps-catalog.h"

G_BEGIN_DECLS

/* An event as it is handed to perf: one of the catalog's, perhaps with more terms and modifiers. */
typedef struct
{
  char *name;      /* for people */
  char *spec;      /* for perf's -e */
  char *pmu;       /* NULL when it is not known */
  char *modifiers; /* such as "k"; they are part of `spec` */
  gboolean must_be_precise;
  gboolean can_sample;  /* FALSE for what only perf stat can count */
  gboolean system_wide; /* it belongs to no thread, so perf needs -a */

  gboolean has_config;
  guint64 config[PS_N_CONFIGS];
  const PsPmuEvent *event; /* may be NULL; valid for as long as the catalog is */
} PsEventUse;

/* The spec spells the terms out and names the event, as in "cpu/event=0x51,umask=1,name=l1d.x/", so
 * it works with a perf that is older than the catalog. */
PsEventUse *ps_event_use_new (const PsCatalog *catalog, const PsPmuEvent *event);

/* From a name in a formula: "NAME", "NAME:k" or "pmu/NAME,cmask=1/k". Among events of one name,
 * that of @home_pmu is preferred. */
PsEventUse *ps_event_use_parse (const PsCatalog *catalog, const char *home_pmu, const char *text);
void ps_event_use_free (PsEventUse *self);

/* A GEqualFunc that compares the specs. */
gboolean ps_event_use_equal (gconstpointer a, gconstpointer b);

/* `spec`, made precise where sampling needs that. */
char *ps_event_use_dup_sampling_spec (const PsEventUse *self);

typedef enum
{
  PS_PERF_RECORD,
  PS_PERF_STAT,
} PsPerfTool;

/* A command for a POSIX shell, to which the user adds the program to run. For PS_PERF_RECORD it
 * leaves out the events that cannot be sampled, and counts them in @n_left_out. NULL when no event
 * of @uses remains. */
char *ps_event_uses_to_command (const GPtrArray *uses, PsPerfTool tool, guint *n_left_out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsEventUse, ps_event_use_free)

G_END_DECLS
