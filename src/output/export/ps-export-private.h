#pragma once

#include "ps-export.h"
#include "ps-heat-map.h"

G_BEGIN_DECLS

/* One export under way. */
typedef struct
{
  FILE *out;
  PsSelection *selection;
  const PsExportOptions *options;
  const PsProgress *progress;
  const char *title;  /* safe to show */
  gboolean by_period; /* else samples are counted */
} PsExport;

static inline guint64
ps_export_value (const PsExport *self, PsCost cost)
{
  return self->by_period ? cost.period : cost.samples;
}

/* Reports that step @index of @n is next. FALSE when there is no use in going on; the writer need
 * not set an error then. */
gboolean ps_export_step (const PsExport *self, guint64 index, guint64 n);

PsChart *ps_export_new_chart (const PsExport *self, gboolean all_time, GError **error);
PsHeatMap *ps_export_new_heat_map (const PsExport *self);

gboolean ps_export_write_svg (const PsExport *export, GError **error);
gboolean ps_export_write_png (const PsExport *export, GError **error);
gboolean ps_export_write_pprof (const PsExport *export, GError **error);
gboolean ps_export_write_speedscope (const PsExport *export, GError **error);
gboolean ps_export_write_trace_events (const PsExport *export, GError **error);
gboolean ps_export_write_csv (const PsExport *self, GError **error);

G_END_DECLS
