#pragma once

#include "ps-cpu-model.h"
#include "ps-expr.h"
#include "ps-terms.h"

G_BEGIN_DECLS

/* The PMU events and metrics that are known for one CPU, from any number of sources. A loaded
 * catalog is immutable, so any thread may read it. Its strings are safe to show as plain text, and
 * are empty rather than NULL unless noted. */

#define PS_CORE_PMU "cpu"

typedef enum
{
  PS_PRECISE_NO,
  PS_PRECISE_CAN,
  PS_PRECISE_MUST,
} PsPrecise;

typedef enum
{
  PS_PMU_EVENT_TERMS,   /* encoded by its terms */
  PS_PMU_EVENT_GENERIC, /* one of the kernel's, with a fixed `type` and config */
  PS_PMU_EVENT_NAMED,   /* perf knows it by name, as it does tracepoints */
} PsPmuEventKind;

/* Why this machine cannot count an event, or one that a metric needs. */
typedef enum
{
  PS_OBSTACLE_NONE, /* that is known */
  PS_OBSTACLE_OTHER_CPU,
  PS_OBSTACLE_NO_PMU,
  PS_OBSTACLE_UNSUPPORTED, /* by the PMU that there is */
} PsObstacle;

/* What events and metrics have in common. Each of them starts with one. */
typedef struct
{
  gboolean is_metric;
  const char *name; /* an event's is in lower case */
  const char *pmu;
  const char *topic;
  const char *brief, *details;
  const char *source; /* a file's path, or a few words */
  gboolean deprecated;
  PsObstacle obstacle; /* with PS_CATALOG_BROWSE */

  /*< private >*/
  const char *key;      /* the name as ps_catalog_fold() gives it */
  const char *haystack; /* all that a search looks at, folded too */
  guint root;           /* which of the catalog's sources it came from */
} PsCatalogEntry;

typedef struct
{
  PsCatalogEntry entry;
  PsPmuEventKind kind;
  const char *alias; /* a second name, such as "cycles" */
  const char *terms;
  const char *counters, *errata;
  const char *fields; /* of a tracepoint: a C declaration on each line */
  PsPrecise precise;
  gboolean data_address; /* a precise sample has the address of the data */
  gboolean incomplete;   /* the terms lack something that the event needs */

  gboolean has_config;
  guint32 type; /* for PS_PMU_EVENT_GENERIC */
  guint64 config[PS_N_CONFIGS];
  const GArray *layout; /* of its PMU, or NULL */

  /*< private >*/
  gboolean cut; /* a term may have lost its high bits, so there is no config */
} PsPmuEvent;

typedef struct
{
  PsCatalogEntry entry;
  const char *formula;
  const char *groups; /* with ";" between them */
  const char *threshold;
  const char *unit;
  double scale;
  PsExpr *expr; /* a PS_EXPR_NAME that is another metric has it as `target` */

  /*< private >*/
  guint rank;  /* in `metrics_by_rank` */
  guint depth; /* of the chain of metrics below it */
} PsMetric;

typedef struct
{
  char *cpu;                    /* the normalized id, or a mapfile's name for it; may be NULL */
  PsCpuKind kind;               /* of that CPU */
  const PsCpuModel *model;      /* likewise; may be NULL */
  const PsCpuModel *stand_in;   /* the older model whose events were found in its place, or NULL */
  const PsCpuModel *host_model; /* this machine's, or NULL */
  gboolean is_host;             /* this machine has such a CPU */
  gboolean tracefs_denied;      /* there are tracepoints, but the user may not list them */
  GPtrArray *events, *metrics;
  GPtrArray *models;   /* the names of the CPUs that its sources have events for, sorted */
  GHashTable *origins; /* for each of those, the first such source: a folder, or "perf" */
  GPtrArray *warnings; /* translated sentences */
  guint n_skipped;     /* bad entries */
  guint n_files;       /* that were read */

  /*< private >*/
  GStringChunk *strings;
  GHashTable *events_by_key;  /* to a GPtrArray, since PMUs share names */
  GHashTable *layouts;        /* by PMU */
  GPtrArray *metrics_by_rank; /* each comes after those that it uses */
} PsCatalog;

typedef enum
{
  PS_CATALOG_GENERIC = 1 << 0,   /* the kernel's hardware, cache and software events */
  PS_CATALOG_SYSFS = 1 << 1,     /* the events of this machine's PMUs, if it has the CPU */
  PS_CATALOG_INSTALLED = 1 << 2, /* downloads, the XDG data folders, else /usr/src or perf */
  PS_CATALOG_PERF_LIST = 1 << 3, /* all that perf lists on this machine */
  PS_CATALOG_STRICT = 1 << 4,    /* no optional files that are plainly for another maker's CPU */
  PS_CATALOG_TOLERANT = 1 << 5,  /* a bad one of `paths` is only a warning */
  PS_CATALOG_BROWSE = 1 << 6,    /* obstacles; with INSTALLED, tracepoints and source archives */
  PS_CATALOG_ALL_CPUS = 1 << 7,  /* `models` has all that perf and /usr/src know, which is slow */
} PsCatalogFlags;

typedef struct
{
  /* Files, folders and trees; either list may be NULL. One that cannot be read is an error in
   * `paths` and a warning in `optional_paths`. Where sources repeat an event, the first wins. */
  const char *const *paths;
  const char *const *optional_paths;
  const char *cpu; /* an id in any spelling, or a model; NULL for this machine's */
  PsCatalogFlags flags;
  void (*warn) (const char *message); /* hears why reading takes long; may be NULL */
} PsCatalogOptions;

PsCatalogOptions *ps_catalog_options_copy (const PsCatalogOptions *self);
void ps_catalog_options_free (PsCatalogOptions *self);

/* Blocks. As for perf, SYSFS_PATH in the environment stands in for /sys. */
PsCatalog *
ps_catalog_load (const PsCatalogOptions *options, GCancellable *cancellable, GError **error);
PsCatalog *ps_catalog_ref (PsCatalog *self);
void ps_catalog_unref (PsCatalog *self);

/* The title of its CPU, or else the id; NULL when neither is known. */
const char *ps_catalog_get_cpu_title (const PsCatalog *self);

/* A sentence, when it lacks the events of its CPU; else NULL. */
char *ps_catalog_dup_notice (const PsCatalog *self);

/* @text in lower case, with underscores for dots: the form in which names are compared. */
char *ps_catalog_fold (const char *text);

/* @pmu may be NULL for any, and may lack its "uncore_". */
const PsPmuEvent *ps_catalog_find_event (const PsCatalog *self, const char *pmu, const char *name);

/* The events of @pmu with this encoding, the best name first. */
GPtrArray *ps_catalog_find_encoding (const PsCatalog *self,
                                     const char *pmu,
                                     const guint64 config[PS_N_CONFIGS]);

/* NULL when it is not known. */
const GArray *ps_catalog_get_layout (const PsCatalog *self, const char *pmu);

/* Whether @pmu counts what a CPU core does, so that its events belong to threads. */
gboolean ps_pmu_is_core (const char *pmu);

/* Whether a catalog's PMU @known stands for the device @wanted. */
gboolean ps_pmu_matches (const char *known, const char *wanted);

/* The brief or the full description with the address, errata and precise notes, as perf has it. */
char *ps_pmu_event_describe (const PsPmuEvent *self, gboolean full);

/* The fields of its layout that it sets, as PsLayoutField. */
GPtrArray *ps_pmu_event_list_fields (const PsPmuEvent *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsCatalogOptions, ps_catalog_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsCatalog, ps_catalog_unref)

G_END_DECLS
