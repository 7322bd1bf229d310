#pragma once

#include "ps-error.h"

G_BEGIN_DECLS

/* mapfile.csv, which says which files of a tree of catalogs are for which CPU. */

#define PS_MAPFILE_MAX_ROWS 5000

typedef struct
{
  char *pattern;
  char *path;      /* inside the tree: a folder for Linux, a file for intel/perfmon */
  char *model;     /* a name for the CPU, such as "skylake" */
  const char *pmu; /* of a file for one kind of core of a hybrid CPU; else NULL */
  gboolean is_file;
  gboolean has_entries; /* FALSE for the tables that intel/perfmon lists beside its catalogs */
} PsMapRow;

typedef struct
{
  GArray *rows;      /* PsMapRow */
  GArray *bad_lines; /* guint: rows that were skipped */
} PsMapfile;

/* @name is for messages. */
PsMapfile *ps_mapfile_parse (const char *text, const char *name, GError **error);
void ps_mapfile_free (PsMapfile *self);

/* The rows of the model called @name, or else those for the normalized @id. Either may be NULL. */
GPtrArray *ps_mapfile_select (const PsMapfile *self, const char *name, const char *id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsMapfile, ps_mapfile_free)

G_END_DECLS
