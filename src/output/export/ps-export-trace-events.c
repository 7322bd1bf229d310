/* The stack chart in the JSON trace format of Chrome, which Perfetto reads: a complete event for
 * each box. Times are microseconds on the recording's clock. */

#include "ps-export-private.h"

#include "ps-chart-text.h"
#include "ps-json.h"

static const char *const categories[PS_N_FLAME_KINDS] = {
  [PS_FLAME_OWN] = "own",
  [PS_FLAME_LIBRARY] = "library",
  [PS_FLAME_KERNEL] = "kernel",
  [PS_FLAME_JIT] = "jit",
  [PS_FLAME_PREEMPTED] = "preempted",
  [PS_FLAME_BLOCKED] = "blocked",
  [PS_FLAME_UNKNOWN] = "unknown",
};

typedef struct
{
  PsJson json;
  const PsChart *chart;
  gint64 pid, tid;
} Trace;

static void
write_time (PsJson *json, const char *key, guint64 nanoseconds)
{
  char digits[32];

  g_snprintf (digits, sizeof digits, "%" G_GUINT64_FORMAT ".%03u", nanoseconds / 1000,
              (guint) (nanoseconds % 1000));
  ps_json_number (json, key, digits);
}

static void
begin_event (Trace *self, const char *phase, const char *name)
{
  ps_json_begin_object (&self->json, NULL);
  ps_json_string (&self->json, "ph", phase);
  ps_json_string (&self->json, "name", name);
  ps_json_int (&self->json, "pid", self->pid);
  ps_json_int (&self->json, "tid", self->tid);
}

static void
write_name (Trace *self, const char *kind, const char *name)
{
  begin_event (self, "M", kind);
  ps_json_begin_object (&self->json, "args");
  ps_json_string (&self->json, "name", name);
  ps_json_end_object (&self->json);
  ps_json_end_object (&self->json);
}

static void
write_box (Trace *self, const PsChartBox *box)
{
  PsFlameFrame frame = ps_chart_get_frame (self->chart, box->call);
  PsCost cost = ps_chart_get_cost (self->chart, box);

  begin_event (self, "X", frame.name);
  ps_json_string (&self->json, "cat", categories[frame.kind]);
  write_time (&self->json, "ts", box->from);
  write_time (&self->json, "dur", box->to - box->from);
  ps_json_begin_object (&self->json, "args");
  ps_json_uint (&self->json, "samples", cost.samples);
  ps_json_uint (&self->json, "period", cost.period);
  ps_json_end_object (&self->json);
  ps_json_end_object (&self->json);
}

/* The idle task has a lane for each CPU, and those need thread ids that no real thread has: Linux
 * gives out none from 2 ^ 22 on. */
#define FIRST_IDLE_TID (1 << 22)

static gboolean
write_lane (Trace *self, const PsExport *export, const PsLane *lane)
{
  const PsChart *chart = self->chart;
  const PsThread *thread = &chart->selection->profile->threads[lane->thread];
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (PsChartBox));
  g_autofree guint32 *ends = g_new0 (guint32, lane->n_rows);

  self->pid = thread->pid;
  self->tid = lane->cpu >= 0 ? FIRST_IDLE_TID + lane->cpu : thread->tid;
  write_name (self, "process_name", thread->process);
  write_name (self, "thread_name", thread->comm);

  for (guint32 piece = lane->first; piece < lane->end; piece++)
    {
      if (!ps_export_step (export, piece, chart->n_pieces))
        return FALSE;

      g_array_set_size (boxes, 0);
      ps_chart_list_new_boxes (chart, piece, 1, lane->n_rows, ends, boxes);
      for (guint i = 0; i < boxes->len; i++)
        write_box (self, &g_array_index (boxes, PsChartBox, i));
    }

  return TRUE;
}

gboolean
ps_export_write_trace_events (const PsExport *export, GError **error)
{
  g_autoptr (PsChart) chart = ps_export_new_chart (export, FALSE, error);
  Trace self = { { export->out }, chart };

  if (chart == NULL)
    return FALSE;

  ps_json_begin_object (&self.json, NULL);
  ps_json_begin_array (&self.json, "traceEvents");
  for (guint32 i = 0; i < chart->n_lanes && write_lane (&self, export, &chart->lanes[i]);)
    i++;
  ps_json_end_array (&self.json);
  ps_json_begin_object (&self.json, "otherData");
  ps_json_string (&self.json, "title", export->title);
  ps_json_string (&self.json, "event", chart->selection->event_key);
  ps_json_end_object (&self.json);
  ps_json_end_object (&self.json);
  return TRUE;
}
