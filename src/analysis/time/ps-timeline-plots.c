/* Tracks that plot an event, or a number in its payloads. */

#include "ps-timeline-private.h"

#include "ps-payload.h"

#include <math.h>

#define MAX_EVENT_FIELDS 32

struct _PsPlots
{
  PsPayloadDecoder *decoder; /* NULL when there are no payloads */
  GStringChunk *names;
  GMutex lock;
  GHashTable *columns; /* Column, by its track */
};

/* A field's value in each sample of its event. A read that is cancelled goes on the next time. */
typedef struct
{
  const char *name;
  GArray *rows;   /* guint32 */
  GArray *values; /* double; NAN where the field is missing */
} Column;

static void
column_free (gpointer data)
{
  Column *column = data;

  g_array_unref (column->rows);
  g_array_unref (column->values);
  g_free (column);
}

static double
get_number (const PsField *field)
{
  if (field->depth > 0 || field->name == NULL)
    return NAN;
  return field->kind == PS_FIELD_UNSIGNED ? (double) field->number
         : field->kind == PS_FIELD_SIGNED ? (double) (gint64) field->number
         : field->kind == PS_FIELD_FLOAT  ? field->real
                                          : NAN;
}

/* The first sample of an event shows which fields it has. */
static void
add_fields (PsPlots *self, PsTrack track, guint32 row, GArray *tracks)
{
  g_auto (PsSampleRecord) record = { 0 };
  guint limit = tracks->len + MAX_EVENT_FIELDS;

  if (!ps_payload_decoder_read (self->decoder, &row, 1, 0, &record, NULL, NULL) ||
      record.fields == NULL)
    return;

  track.kind = PS_TRACK_FIELD;
  for (guint i = record.n_common; i < record.fields->len && tracks->len < limit; i++)
    if (!isnan (get_number (&g_array_index (record.fields, PsField, i))))
      {
        track.name =
            g_string_chunk_insert (self->names, g_array_index (record.fields, PsField, i).name);
        g_array_append_val (tracks, track);
      }
}

PsPlots *
ps_plots_new (PsProfile *profile, GArray *tracks)
{
  PsPlots *self = g_new0 (PsPlots, 1);
  g_autofree guint32 *first_rows = g_new (guint32, profile->n_events);

  g_mutex_init (&self->lock);
  self->names = g_string_chunk_new (256);
  self->columns = g_hash_table_new_full (NULL, NULL, NULL, column_free);
  if (ps_profile_has_payloads (profile) && (profile->has & PS_HAS_RECORDS))
    self->decoder = ps_payload_decoder_new (profile, NULL);

  for (guint32 row = self->decoder != NULL ? profile->samples.n : 0; row-- > 0;)
    first_rows[profile->samples.event[row]] = row;

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      const PsEvent *event = &profile->events[i];
      PsTrack track = { PS_TRACK_EVENT, event->name, (gint32) i,          -1,
                        PS_NONE,        0,           event->total.samples };

      if (event->total.samples == 0 || !(event->has & PS_HAS_TIMES))
        continue;

      g_array_append_val (tracks, track);
      if (self->decoder != NULL && (event->has & PS_HAS_PAYLOADS))
        add_fields (self, track, first_rows[i], tracks);
    }

  return self;
}

void
ps_plots_free (PsPlots *self)
{
  g_clear_pointer (&self->decoder, ps_payload_decoder_unref);
  g_hash_table_unref (self->columns);
  g_string_chunk_free (self->names);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gboolean
add_value (guint32 row, const PsSampleRecord *record, gpointer data)
{
  Column *column = data;
  double value = NAN;

  for (guint i = 0; record->fields != NULL && i < record->fields->len && isnan (value); i++)
    if (g_strcmp0 (g_array_index (record->fields, PsField, i).name, column->name) == 0)
      value = get_number (&g_array_index (record->fields, PsField, i));

  g_array_append_val (column->values, value);
  return TRUE;
}

/* With the lock held. */
static const Column *
read_column (const Binner *binner, guint32 id)
{
  PsPlots *self = binner->timeline->plots;
  const PsTrack *track = &binner->timeline->tracks[id];
  const PsSamples *samples = &binner->timeline->profile->samples;
  Column *column = g_hash_table_lookup (self->columns, GUINT_TO_POINTER (id));

  if (column == NULL)
    {
      column = g_new (Column, 1);
      *column = (Column){ track->name, g_array_new (FALSE, FALSE, sizeof (guint32)),
                          g_array_new (FALSE, FALSE, sizeof (double)) };
      g_hash_table_insert (self->columns, GUINT_TO_POINTER (id), column);
      for (guint32 row = 0; row < samples->n; row++)
        if (samples->event[row] == track->number)
          g_array_append_val (column->rows, row);
    }

  if (column->values->len < column->rows->len)
    ps_payload_decoder_foreach (
        self->decoder, &g_array_index (column->rows, guint32, column->values->len),
        column->rows->len - column->values->len, 0, add_value, column, binner->cancellable, NULL);
  return column;
}

static gboolean
keeps (const Binner *self, guint32 row)
{
  const PsSamples *samples = &self->timeline->profile->samples;
  const guint8 *picked = self->result->binning.picked;

  return (picked == NULL || picked[self->timeline->thread_tracks[samples->thread[row]]]) &&
         ps_timeline_keeps (self->selection, (PsTimelineItem){ samples, row });
}

static void
bin_field (const Binner *self, guint32 track)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->timeline->plots->lock);
  const Column *column = read_column (self, track);

  for (guint i = 0; i < column->values->len && !should_stop (self, i); i++)
    {
      guint32 row = g_array_index (column->rows, guint32, i);
      guint64 time = self->timeline->profile->samples.time[row];
      double value = g_array_index (column->values, double, i);
      PsBin *bin;

      if (time < self->start || time >= self->end || !isfinite (value) || !keeps (self, row))
        continue;

      bin = &self->result->tracks[track][(time - self->start) / self->step];
      bin->least = bin->marks > 0 ? MIN (bin->least, value) : value;
      bin->most = bin->marks > 0 ? MAX (bin->most, value) : value;
      bin->marks++;
    }
}

static void
bin_event (const Binner *self, guint32 track)
{
  const PsSamples *samples = &self->timeline->profile->samples;
  guint32 event = self->timeline->tracks[track].number;
  gboolean counted = self->timeline->profile->events[event].unit == PS_UNIT_SAMPLES;
  guint32 end = ps_samples_find_time (samples, self->end);
  Targets targets = { { self->result->tracks[track] }, 1 };

  for (guint32 row = ps_samples_find_time (samples, self->start);
       row < end && !should_stop (self, row); row++)
    if (samples->event[row] == event)
      add_to_bin (&targets, (samples->time[row] - self->start) / self->step, PS_SERIES_RUNNING,
                  keeps (self, row) ? PS_SERIES_KEPT : PS_SERIES_RUNNING,
                  counted ? 1 : (double) samples->period[row]);
}

void
ps_bin_plots (const Binner *self)
{
  for (guint32 track = self->timeline->all + 1; track < self->timeline->n_tracks; track++)
    if (self->result->tracks[track] != NULL)
      (self->timeline->tracks[track].kind == PS_TRACK_FIELD ? bin_field : bin_event) (self, track);
}
