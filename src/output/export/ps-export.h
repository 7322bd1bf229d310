#pragma once

#include <stdio.h>

#include "ps-branch-sums.h"
#include "ps-breakdown.h"
#include "ps-flame.h"
#include "ps-progress.h"

G_BEGIN_DECLS

/* A selection in the formats of other tools. docs/export.md describes them. */

typedef enum
{
  PS_EXPORT_SVG,
  PS_EXPORT_PNG,
  PS_EXPORT_PPROF,
  PS_EXPORT_SPEEDSCOPE,
  PS_EXPORT_FOLDED,
  PS_EXPORT_CSV,
  PS_EXPORT_TRACE_EVENT,
  PS_N_EXPORT_FORMATS,
} PsExportFormat;

typedef enum
{
  PS_WEIGHT_DEFAULT, /* the selection's value; in folded stacks, samples if all have one period */
  PS_WEIGHT_SAMPLES,
  PS_WEIGHT_PERIOD,
} PsExportWeight;

typedef enum
{
  PS_TABLE_FUNCTIONS,
  PS_TABLE_TREE,
  PS_TABLE_SAMPLES,
  PS_TABLE_BRANCHES,
  PS_TABLE_HEAT_MAP,
  PS_TABLE_UNUSUAL,
  PS_TABLE_LOOPS,
} PsExportTable;

/* What a picture shows. */
typedef enum
{
  PS_VIEW_FLAME_GRAPH,
  PS_VIEW_STACK_CHART,
  PS_VIEW_HEAT_MAP,
} PsExportView;

#define PS_EXPORT_MIN_WIDTH 400
#define PS_EXPORT_MAX_WIDTH 8000

/* Zero is the default of every member. Pointers are borrowed. */
typedef struct
{
  PsExportFormat format;
  PsExportWeight weight;
  const char *title; /* any bytes; by default the recording's name */

  /* The tree of a picture, or of PS_TABLE_TREE */
  PsTreeDirection direction;
  PsTreeGrouping grouping;

  /* Pictures */
  PsExportView view;
  PsFlameOrder order;
  guint width;
  gboolean dark;
  const PsFlameLayout *shown; /* its source and zoom are drawn, in place of a new tree */

  /* The stack chart and trace events */
  gboolean no_waits;      /* see ps_chart_lacks_waits() */
  PsTimeRange shown_time; /* to draw, in place of the query's */

  /* The heat map */
  guint64 period;
  gboolean has_function;
  guint32 function;

  /* CSV */
  PsExportTable table;
  PsBreakdownKeys keys;
  PsBranchGrouping branch_grouping;
} PsExportOptions;

/* What --format calls each PsExportFormat. It ends in NULL. */
extern const char *const ps_export_format_names[];

/* As ".svg". */
const char *ps_export_format_get_suffix (PsExportFormat format);

/* FALSE when the name of @path suggests no format. */
gboolean ps_export_format_guess (const char *path, PsExportFormat *format);

/* Whether it is about time, which a profile must then have. */
gboolean ps_export_needs_times (const PsExportOptions *options);

/* What the profile should be loaded with. */
PsDetail ps_export_get_detail (const PsExportOptions *options);

/* From any thread. It stops early when @out fails, which is for the caller to notice. @progress may
 * be NULL. */
gboolean ps_export_write (FILE *out,
                          PsSelection *selection,
                          const PsExportOptions *options,
                          const PsProgress *progress,
                          GError **error);

/* For people: the event, its cost, and how much of it the filters keep. */
char *ps_export_describe (const PsSelection *selection);

G_END_DECLS
