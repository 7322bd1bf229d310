#include "config.h"

#include "ps-export-private.h"

#include <glib/gi18n.h>

#include "ps-json.h"
#include "ps-sort.h"

/* speedscope's own format: a table of frames, and "sampled" profiles of stacks with weights. */

typedef struct
{
  guint32 thread; /* its last entry in PsProfile.threads */
  guint64 value;
  GArray *rows;
} Track;

typedef struct
{
  const PsExport *export;
  const PsSelection *selection;
  PsJson json;
  guint32 *frames; /* for each function, its place in the table */
  GArray *stack, *weights;
  guint64 n_rows_done;
} Writer;

static void
write_frames (Writer *self)
{
  const PsProfile *profile = self->selection->profile;
  const PsStackTable *paths = self->selection->paths;
  g_autofree guint8 *kept = g_new0 (guint8, paths->n);
  g_autofree guint8 *used = g_new0 (guint8, profile->n_functions);
  guint32 n = 0;

  for (guint32 i = paths->n; i-- > 1;)
    if (kept[i] || self->selection->self[i].samples > 0)
      kept[paths->nodes[i].parent] = used[PS_PATH_FUNCTION (paths->nodes[i].item)] = TRUE;

  ps_json_begin_object (&self->json, "shared");
  ps_json_begin_array (&self->json, "frames");

  for (guint32 i = 0; i < profile->n_functions; i++)
    {
      const PsFunction *function = &profile->functions[i];

      if (!used[i])
        continue;

      self->frames[i] = n++;
      ps_json_begin_object (&self->json, NULL);
      ps_json_string (&self->json, "name", function->name);
      if (function->file != PS_NONE)
        ps_json_string (&self->json, "file", profile->files[function->file]);
      else if (function->dso != 0)
        ps_json_string (&self->json, "file", profile->dsos[function->dso].name);
      if (function->file != PS_NONE && function->line > 0)
        ps_json_uint (&self->json, "line", function->line);
      ps_json_end_object (&self->json);
    }

  ps_json_end_array (&self->json);
  ps_json_end_object (&self->json);
}

static void
begin_profile (Writer *self, const char *name, guint64 value)
{
  PsUnit unit = self->export->by_period ? self->selection->unit : PS_UNIT_SAMPLES;

  ps_json_begin_object (&self->json, NULL);
  ps_json_string (&self->json, "type", "sampled");
  ps_json_string (&self->json, "name", name);
  ps_json_string (&self->json, "unit",
                  unit == PS_UNIT_NANOSECONDS ? "nanoseconds"
                  : unit == PS_UNIT_BYTES     ? "bytes"
                                              : "none");
  ps_json_uint (&self->json, "startValue", 0);
  ps_json_uint (&self->json, "endValue", value);
  ps_json_begin_array (&self->json, "samples");
  g_array_set_size (self->weights, 0);
}

static void
add_stack (Writer *self, guint32 path, guint64 weight)
{
  const PsStackNode *nodes = self->selection->paths->nodes;

  g_array_set_size (self->stack, 0);
  for (; path != PS_STACK_ROOT; path = nodes[path].parent)
    g_array_append_val (self->stack, self->frames[PS_PATH_FUNCTION (nodes[path].item)]);

  ps_json_begin_array (&self->json, NULL);
  for (guint i = self->stack->len; i-- > 0;)
    ps_json_uint (&self->json, NULL, g_array_index (self->stack, guint32, i));
  ps_json_end_array (&self->json);
  g_array_append_val (self->weights, weight);
}

static void
end_profile (Writer *self)
{
  ps_json_end_array (&self->json);
  ps_json_begin_array (&self->json, "weights");
  for (guint i = 0; i < self->weights->len; i++)
    ps_json_uint (&self->json, NULL, g_array_index (self->weights, guint64, i));
  ps_json_end_array (&self->json);
  ps_json_end_object (&self->json);
}

/* speedscope shows one profile at a time, and cannot add them up. */
static void
write_sum (Writer *self)
{
  const PsSelection *selection = self->selection;

  begin_profile (self, _ ("All threads, not in time order"),
                 ps_export_value (self->export, selection->matched));
  for (guint32 i = 0; i < selection->paths->n && ps_export_step (self->export, i, 0); i++)
    if (selection->self[i].samples > 0)
      add_stack (self, i, ps_export_value (self->export, selection->self[i]));
  end_profile (self);
}

static gboolean
write_track (Writer *self, const Track *track)
{
  const PsSelection *selection = self->selection;
  const PsThread *thread = &selection->profile->threads[track->thread];
  g_autofree char *name = g_strdup_printf ("%s (%d)", thread->comm, thread->tid);
  guint32 last = PS_NONE;

  begin_profile (self, name, track->value);

  for (guint i = 0; i < track->rows->len; i++)
    {
      guint32 row = g_array_index (track->rows, guint32, i);
      guint32 path = selection->path_map[selection->samples->path[row]];
      guint64 weight = ps_export_value (self->export, ps_selection_row_cost (selection, row));

      if (!ps_export_step (self->export, self->n_rows_done++, selection->matched.samples))
        return FALSE;

      if (path == last)
        g_array_index (self->weights, guint64, self->weights->len - 1) += weight;
      else
        add_stack (self, path, weight);
      last = path;
    }

  end_profile (self);
  return TRUE;
}

static void
clear_track (gpointer track)
{
  g_array_unref (((Track *) track)->rows);
}

static int
compare_tracks (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const Track *) b)->value, ((const Track *) a)->value);
}

/* Heaviest first. */
static GArray *
list_tracks (const PsExport *export)
{
  const PsSelection *selection = export->selection;
  GArray *tracks = g_array_new (FALSE, TRUE, sizeof (Track));
  g_auto (PsIdMap) ids = { 0 };

  g_array_set_clear_func (tracks, clear_track);

  for (guint32 row = selection->first_row; row < selection->end_row; row++)
    if (ps_selection_keeps (selection, row))
      {
        const PsThread *thread = &selection->profile->threads[selection->samples->thread[row]];
        guint32 id = ps_id_map_intern (&ids, ps_pair (thread->pid, thread->tid), tracks->len);
        Track *track;

        if (id == tracks->len)
          g_array_append_vals (tracks,
                               &(Track){ .rows = g_array_new (FALSE, FALSE, sizeof (guint32)) }, 1);

        track = &g_array_index (tracks, Track, id);
        track->thread = selection->samples->thread[row];
        track->value += ps_export_value (export, ps_selection_row_cost (selection, row));
        g_array_append_val (track->rows, row);
      }

  ps_sort (tracks->data, tracks->len, sizeof (Track), compare_tracks, NULL);
  return tracks;
}

gboolean
ps_export_write_speedscope (const PsExport *export, GError **error)
{
  g_autofree guint32 *frames = g_new0 (guint32, export->selection->profile->n_functions);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) weights = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GArray) tracks = list_tracks (export);
  Writer self = { export, export->selection, { export->out }, frames, stack, weights };

  ps_json_begin_object (&self.json, NULL);
  ps_json_string (&self.json, "$schema", "https://www.speedscope.app/file-format-schema.json");
  ps_json_string (&self.json, "exporter", "perfscope@" PACKAGE_VERSION);
  ps_json_string (&self.json, "name", export->title);
  ps_json_uint (&self.json, "activeProfileIndex", 0);
  write_frames (&self);

  ps_json_begin_array (&self.json, "profiles");
  if (tracks->len != 1)
    write_sum (&self);
  for (guint i = 0; i < tracks->len; i++)
    if (!write_track (&self, &g_array_index (tracks, Track, i)))
      return TRUE;
  ps_json_end_array (&self.json);
  ps_json_end_object (&self.json);
  return TRUE;
}
