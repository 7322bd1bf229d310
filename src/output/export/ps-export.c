#include "config.h"

#include "ps-export-private.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-error.h"
#include "ps-folded.h"
#include "ps-format.h"
#include "ps-text.h"

#define STEPS_PER_REPORT 1024

const char *const ps_export_format_names[] = {
  [PS_EXPORT_SVG] = "svg",
  [PS_EXPORT_PNG] = "png",
  [PS_EXPORT_PPROF] = "pprof",
  [PS_EXPORT_SPEEDSCOPE] = "speedscope",
  [PS_EXPORT_FOLDED] = "folded",
  [PS_EXPORT_CSV] = "csv",
  [PS_EXPORT_TRACE_EVENT] = "trace-event",
  [PS_N_EXPORT_FORMATS] = NULL,
};

/* Of the whole event, so that a filter does not change what the counts mean. */
static gboolean
periods_vary (const PsSelection *selection)
{
  const guint64 *first = NULL;

  for (guint32 row = 0; row < selection->samples->n; row++)
    if (selection->event == PS_NONE ||
        ps_selection_has_event (selection, selection->samples->event[row]))
      {
        first = first != NULL ? first : &selection->periods[row];
        if (selection->periods[row] != *first)
          return TRUE;
      }
  return FALSE;
}

static gboolean
write_folded (const PsExport *self, GError **error)
{
  PsSelection *selection = self->selection;

  ps_folded_write (
      self->out, selection,
      self->options->weight == PS_WEIGHT_PERIOD ||
          (self->by_period && (!ps_cost_has_samples (selection) || periods_vary (selection))));
  return TRUE;
}

static const struct
{
  gboolean (*write) (const PsExport *self, GError **error);
  const char *suffixes[2];
} formats[PS_N_EXPORT_FORMATS] = {
  [PS_EXPORT_SVG] = { ps_export_write_svg, { ".svg" } },
  [PS_EXPORT_PNG] = { ps_export_write_png, { ".png" } },
  [PS_EXPORT_PPROF] = { ps_export_write_pprof, { ".pb.gz", ".pprof" } },
  [PS_EXPORT_SPEEDSCOPE] = { ps_export_write_speedscope, { ".speedscope.json", ".json" } },
  [PS_EXPORT_FOLDED] = { write_folded, { ".folded", ".collapsed" } },
  [PS_EXPORT_CSV] = { ps_export_write_csv, { ".csv" } },
  [PS_EXPORT_TRACE_EVENT] = { ps_export_write_trace_events, { ".trace.json" } },
};

const char *
ps_export_format_get_suffix (PsExportFormat format)
{
  return formats[format].suffixes[0];
}

gboolean
ps_export_format_guess (const char *path, PsExportFormat *format)
{
  g_autofree char *name = g_ascii_strdown (path, -1);

  /* From the last, since “.trace.json” also ends as an earlier one does. */
  for (guint i = PS_N_EXPORT_FORMATS; i-- > 0;)
    for (guint j = 0; j < G_N_ELEMENTS (formats[i].suffixes); j++)
      if (formats[i].suffixes[j] != NULL && g_str_has_suffix (name, formats[i].suffixes[j]))
        {
          *format = i;
          return TRUE;
        }

  return FALSE;
}

gboolean
ps_export_needs_times (const PsExportOptions *options)
{
  return options->format == PS_EXPORT_TRACE_EVENT || options->view != PS_VIEW_FLAME_GRAPH ||
         options->table == PS_TABLE_HEAT_MAP || options->table == PS_TABLE_UNUSUAL;
}

PsChart *
ps_export_new_chart (const PsExport *self, gboolean all_time, GError **error)
{
  g_autoptr (PsQuerySpec) spec = all_time ? ps_chart_widen_spec (self->selection, FALSE)
                                          : ps_query_spec_copy (self->selection->spec);

  if (!self->options->no_waits && ps_chart_lacks_waits (self->selection))
    ps_chart_add_waits (spec);
  return ps_chart_new_for_spec (self->selection, spec, NULL, error);
}

PsHeatMap *
ps_export_new_heat_map (const PsExport *self)
{
  return ps_heat_map_new (self->selection,
                          self->options->has_function ? self->options->function : PS_NONE,
                          self->options->period);
}

PsDetail
ps_export_get_detail (const PsExportOptions *options)
{
  if (options->format == PS_EXPORT_FOLDED)
    return PS_DETAIL_INLINES;
  if (options->format != PS_EXPORT_CSV)
    return PS_DETAIL_LINES; /* the colours of a picture go by the files of its functions */

  if (options->table == PS_TABLE_FUNCTIONS)
    return options->keys & PS_KEY_SRCLINE ? PS_DETAIL_LINES : PS_DETAIL_INLINES;
  return options->table == PS_TABLE_TREE ? PS_DETAIL_INLINES : PS_DETAIL_LINES;
}

gboolean
ps_export_step (const PsExport *self, guint64 index, guint64 n)
{
  if (index % STEPS_PER_REPORT != 0)
    return TRUE;

  ps_progress_report (self->progress, NULL, n > 0 ? (double) index / (double) n : -1);
  return !ferror (self->out) && !ps_progress_cancelled (self->progress, NULL);
}

gboolean
ps_export_write (FILE *out,
                 PsSelection *selection,
                 const PsExportOptions *options,
                 const PsProgress *progress,
                 GError **error)
{
  const char *path = selection->profile->path;
  g_autofree char *name =
      g_str_equal (path, "-") ? g_strdup (_ ("Standard Input")) : g_path_get_basename (path);
  g_autofree char *title = ps_text_sanitize (options->title != NULL ? options->title : name, -1);
  PsExport self = { out, selection, options, progress, title };

  if (ps_export_needs_times (options) && !(selection->profile->has & PS_HAS_TIMES))
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                           _ ("These samples do not say when they were taken."));
      return FALSE;
    }
  if (options->weight == PS_WEIGHT_SAMPLES && !ps_cost_has_samples (selection))
    {
      g_set_error_literal (
          error, PS_ERROR, PS_ERROR_UNSUPPORTED,
          _ ("The file holds sums, and does not say how many samples they are of."));
      return FALSE;
    }

  self.by_period = !ps_cost_has_samples (selection) ||
                   (selection->unit != PS_UNIT_SAMPLES && options->weight != PS_WEIGHT_SAMPLES);
  return formats[options->format].write (&self, error) && !ps_progress_cancelled (progress, error);
}

char *
ps_export_describe (const PsSelection *selection)
{
  const char *event = ps_cost_output_event_name (selection);
  g_autofree char *total = ps_format_cost (selection, selection->total);
  g_autofree char *kept = ps_format_cost (selection, selection->matched);

  if (selection->matched.samples == selection->total.samples)
    /* Translators: an event and its cost, as in "cpu-clock: 1.75 s". */
    return g_strdup_printf (C_ ("export", "%s: %s"), event, total);

  /* Translators: as in "cpu-clock: the filters keep 320 ms of 1.75 s". */
  return g_strdup_printf (_ ("%s: the filters keep %s of %s"), event, kept, total);
}
