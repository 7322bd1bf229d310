#pragma once

#include "ps-catalog.h"

G_BEGIN_DECLS

#define PS_CATALOG_MAX_EVENTS 200000
#define PS_CATALOG_MAX_METRICS 10000

/* A catalog while it is being read. */
typedef struct
{
  PsCatalog *catalog;
  GCancellable *cancellable;
  guint root;             /* counts the sources */
  gboolean is_host;       /* the catalog's CPU is this machine's */
  gboolean unasked;       /* this source is read for every CPU, so it may well be for another */
  gboolean strict;        /* PS_CATALOG_STRICT */
  PsCpuKind implied_kind; /* what the files themselves say of their CPU */
  GHashTable *standards;  /* for each folder, the definitions that ArchStdEvent refers to */
  GPtrArray *identifiers; /* of this machine's PMUs, for Compat */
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

/* ps-catalog-local.c */
void ps_catalog_add_generic (PsCatalogBuilder *self);
void ps_catalog_read_sysfs_layouts (PsCatalogBuilder *self);
void ps_catalog_add_sysfs_events (PsCatalogBuilder *self);

/* ps-perf-list.c */
gboolean ps_catalog_run_perf_list (PsCatalogBuilder *self, GError **error);

/* FALSE when @text is not the plain output of perf list. */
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

/* ps-metric.c: resolves the names of other metrics in those from @first on, and ranks them. */
gboolean ps_catalog_link_metrics (PsCatalogBuilder *self, guint first, GError **error);

G_END_DECLS
