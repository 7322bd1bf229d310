/* Hands what a perf.data file knows of the scheduler to ps_schedule_build(). */

#include "ps-load-private.h"

#include "ps-command-notes.h"
#include "ps-sort.h"

static int
compare_notes (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsRawNote *a = first, *b = second;

  return a->time != b->time ? PS_COMPARE (a->time, b->time) : PS_COMPARE (a->position, b->position);
}

/* @locks are { pid, address }, and @first_times has the time at which each was first seen. */
static GArray *
number_notes (PsLoad *self, PsKeyTable *locks, GArray *first_times)
{
  const PsSamples *samples = &self->profile->samples;
  GArray *raws = self->shards[0].notes,
         *notes = g_array_sized_new (FALSE, FALSE, sizeof (PsNote), 64);
  guint32 row = 0;

  for (guint i = 1; i < self->n_shards; i++)
    g_array_append_vals (raws, self->shards[i].notes->data, self->shards[i].notes->len);
  ps_sort (raws->data, raws->len, sizeof (PsRawNote), compare_notes, NULL);

  for (guint i = 0; i < raws->len; i++)
    {
      PsRawNote raw = g_array_index (raws, PsRawNote, i);
      int order = -1;

      while (row < samples->n &&
             (order = compare_notes (&(PsRawNote){ samples->time[row], samples->position[row] },
                                     &raw, NULL)) < 0)
        row++;
      if (order != 0)
        continue;

      if (raw.address != 0)
        {
          gint32 pid = raw.note.kind == PS_NOTE_FUTEX
                           ? self->profile->threads[samples->thread[row]].pid
                           : -1;

          raw.note.lock = ps_key_table_intern (locks, (PsKey){ (guint32) pid, raw.address });
          if (raw.note.lock == first_times->len)
            g_array_append_val (first_times, raw.time);
        }

      raw.note.row = row++;
      g_array_append_val (notes, raw.note);
    }

  return notes;
}

static PsThread
describe_thread (gint32 pid, gint32 tid, guint64 time, gpointer data)
{
  PsLoad *self = data;
  PsMoment moment = ps_machine_moment (self->machine, time, G_MAXUINT64);

  return ps_load_describe_thread (self, pid, tid,
                                  ps_machine_get_context (self->machine, pid, tid, moment).comm);
}

static guint8 *
mark_switching_events (const PsLoad *self, gboolean *records_wake_ups)
{
  guint8 *switching = g_new0 (guint8, self->profile->n_events);

  for (guint32 i = 0; i < self->profile->n_events; i++)
    {
      const PsAttr *attr = ps_file_get_attr (self->file, i);
      const PsNoteLayout *layout = ps_note_reader_find (&self->note_reader, attr);

      *records_wake_ups |=
          layout != NULL && (layout->kind == PS_NOTE_WAKING || layout->kind == PS_NOTE_WAKEUP);
      switching[i] =
          (layout != NULL && layout->kind == PS_NOTE_SWITCH) ||
          (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES);
    }

  return switching;
}

static void
add_command_lines (PsLoad *self)
{
  PsProfile *profile = self->profile;
  g_autoptr (PsCommandNotes) notes = ps_command_notes_read (profile->path);

  for (guint32 i = 0; notes != NULL && i < profile->n_tasks; i++)
    {
      PsTask *task = &profile->tasks[i];
      const char *line =
          task->tid == task->pid ? ps_command_notes_find (notes, task->pid, task->comm) : NULL;

      if (line != NULL)
        task->command_line = ps_load_keep_text (self, line);
    }
}

void
ps_load_build_schedule (PsLoad *self)
{
  PsProfile *profile = self->profile;
  g_auto (PsKeyTable) locks = { 0 };
  g_autoptr (GArray) first_times = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GArray) notes = number_notes (self, &locks, first_times);
  gboolean records_wake_ups = FALSE;
  g_autofree guint8 *switching = mark_switching_events (self, &records_wake_ups);
  PsSchedule schedule = { .notes = (const PsNote *) (gpointer) notes->data,
                          .n_notes = notes->len,
                          .records_wake_ups = records_wake_ups,
                          .switching = switching,
                          .n_untimed = profile->samples.n - self->n_timed,
                          .describe_thread = describe_thread,
                          .data = self };

  profile->n_locks = locks.n;
  profile->locks = g_new (PsLock, locks.n);
  for (guint32 i = 0; i < locks.n; i++)
    profile->locks[i] = (PsLock){ (gint32) locks.keys[i].a, locks.keys[i].b };

  ps_machine_describe_lives (self->machine, &schedule);
  ps_schedule_build (&schedule, self->builder);
  ps_load_name_locks (self, (const guint64 *) (gpointer) first_times->data);
  add_command_lines (self);
}
