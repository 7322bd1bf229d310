#pragma once

#include "ps-catalog.h"

G_BEGIN_DECLS

#define PS_CATALOG_MAX_EVENTS 200000
#define PS_CATALOG_MAX_METRICS 10000
#define PS_LINUX_TREE "tools/perf/pmu-events/arch"

/* A catalog while it is being read. */
typedef struct
{
  PsCatalog *catalog;
  GCancellable *cancellable;
  guint root;                /* counts the sources */
  const char *cpu_name;      /* as the caller gave it; may be NULL */
  gboolean has_cpu;          /* a tree or perf had a table for the CPU */
  gboolean exact;            /* this source is left out if it has only the CPU's stand-in */
  gboolean has_listed_terms; /* this file is perf's output */
  gboolean unasked;          /* this source is read for every CPU, so it may well be for another */
  gboolean strict;           /* PS_CATALOG_STRICT */
  PsCpuKind implied_kind;    /* what the files themselves say of their CPU */
  GHashTable *standards;     /* for each folder, the definitions that ArchStdEvent refers to */
  GPtrArray *identifiers;    /* of this machine's PMUs, for Compat */
} PsCatalogBuilder;

/* How one file is read. */
typedef struct
{
  const char *path;
  const char *pmu;      /* for entries that name none; NULL for the core PMU */
  gboolean only_compat; /* leave out entries for PMUs that this machine lacks */
} PsCatalogFile;

/* ps-catalog.c */
PsCatalog *ps_catalog_new (void);

/* A copy of @text that the catalog owns, trimmed and made safe to show. NULL gives "". */
const char *ps_catalog_builder_string (PsCatalogBuilder *self, const char *text);

/* These add an entry whose other strings are empty. */
PsPmuEvent *
ps_catalog_builder_add_event (PsCatalogBuilder *self, const char *pmu, const char *name);
PsMetric *ps_catalog_builder_add_metric (
    PsCatalogBuilder *self, const char *pmu, const char *name, const char *formula, GError **error);

void ps_catalog_builder_warn (PsCatalogBuilder *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Notes that @origin has a table for the CPU called @name. */
void ps_catalog_builder_add_model (PsCatalogBuilder *self, const char *name, const char *origin);

/* Drops repeats, encodes the events and makes the indexes. */
void ps_catalog_builder_finish_events (PsCatalogBuilder *self);

/* ps-catalog-file.c */
gboolean ps_catalog_read_file (PsCatalogBuilder *self, const PsCatalogFile *file, GError **error);
gboolean ps_catalog_read_text (PsCatalogBuilder *self,
                               const PsCatalogFile *file,
                               const char *text,
                               GError **error);

/* The names in @folder but the hidden ones, as sorted paths. */
GPtrArray *ps_catalog_list_folder (const char *folder, GError **error);
gboolean ps_catalog_is_json_file (const char *path);

/* Removes a folder that this program made, with all that is in it. Links are not followed. */
void ps_catalog_remove_folder (const char *folder);

/* ps-catalog-local.c */
void ps_catalog_add_generic (PsCatalogBuilder *self);

/* The name that every perf has for a generic event, or NULL. */
char *ps_generic_event_dup_name (guint32 type, guint64 config);

/* The path of @name under sysfs, and the PMUs there, by the names that catalogs have for them. */
char *ps_sysfs_path (const char *name);
GPtrArray *ps_sysfs_list_pmus (void);
void ps_catalog_read_sysfs_layouts (PsCatalogBuilder *self);
void ps_catalog_add_sysfs_events (PsCatalogBuilder *self);

/* ps-tracepoints.c */
void ps_catalog_add_tracepoints (PsCatalogBuilder *self);

/* ps-obstacles.c: for a catalog that is otherwise finished. */
void ps_catalog_mark_obstacles (PsCatalogBuilder *self);

/* ps-linux-source.c: the pmu-events/arch folders of the sources in /usr/src, the newest first. */
GPtrArray *ps_linux_source_list_trees (void);

/* That folder of the newest archive there, as a copy in the cache. Making the copy takes seconds,
 * so it is done only with PS_CATALOG_BROWSE or ALL_CPUS. NULL with no error when there is none. */
char *
ps_linux_source_unpack (const PsCatalogOptions *options, GCancellable *cancellable, GError **error);

/* ps-perf-tables.c: all that perf lists here; its table for the CPU, if it has one; and the models
 * that it has tables for. */
gboolean ps_catalog_run_perf_list (PsCatalogBuilder *self, GError **error);
gboolean ps_catalog_read_perf_table (PsCatalogBuilder *self, GError **error);
void ps_catalog_add_perf_models (PsCatalogBuilder *self);

/* ps-perf-list.c: FALSE when @text is not the plain output of perf list. */
gboolean ps_catalog_read_perf_list (PsCatalogBuilder *self, const char *text, const char *source);

/* Adds an event as perf list describes it. @encoding, as in "cpu/event=1/", and @pmu and @type may
 * be NULL. */
PsPmuEvent *ps_catalog_add_listed (PsCatalogBuilder *self,
                                   const char *name,
                                   const char *pmu,
                                   const char *type,
                                   const char *encoding);

/* Turns the notes that perf appends to the descriptions back into fields. */
void ps_catalog_take_notes (PsCatalogBuilder *self, PsPmuEvent *event);
void ps_catalog_take_metric_notes (PsCatalogBuilder *self, PsMetric *metric);

/* Marks those of the listed events from @first on whose terms perf may have printed wrongly. */
void ps_catalog_doubt_wide_terms (PsCatalogBuilder *self, guint first);

/* ps-metric.c: resolves the names of other metrics in those from @first on, and ranks them. */
gboolean ps_catalog_link_metrics (PsCatalogBuilder *self, guint first, GError **error);

G_END_DECLS
