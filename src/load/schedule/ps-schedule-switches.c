/* The profile's switches: which of the recorded ones count, or those that tracepoints tell of. */

#include "ps-schedule-private.h"

#include <string.h>

static const PsThread *
get_row_thread (const PsProfile *profile, guint32 row)
{
  return &profile->threads[profile->samples.thread[row]];
}

void
ps_payload_tids_init (PsPayloadTids *self, const PsSchedule *schedule, const PsProfile *profile)
{
  for (const PsNote *note = schedule->notes; note < schedule->notes + schedule->n_notes; note++)
    {
      gint32 tid = get_row_thread (profile, note->row)->tid;

      if (note->self > 0 && tid > 0)
        {
          ps_id_map_intern (&self->map, note->self, tid);
          self->in_namespace |= note->self != tid;
        }
    }
}

gint32
ps_payload_tids_find (const PsPayloadTids *self, gint32 number)
{
  return self->in_namespace ? (gint32) ps_id_map_get (&self->map, (guint32) number) : number;
}

gint32
ps_payload_tids_find_own (const PsPayloadTids *self,
                          const PsProfile *profile,
                          guint32 row,
                          const PsNote *note)
{
  gint32 tid = get_row_thread (profile, row)->tid;

  return tid < 0 && note != NULL ? ps_payload_tids_find (self, note->self) : tid;
}

/* sched_switch names the next thread even if that is not recorded, and is then never seen to leave.
 * In a recording of the whole system, only the last thread on a CPU can have no sample. */
static gboolean
drop_strangers (const PsProfile *profile, GArray *switches)
{
  gboolean has_strangers = FALSE;
  PsSwitch *all = (PsSwitch *) (gpointer) switches->data;
  g_auto (PsIdMap) recorded = { 0 };
  g_auto (PsIdMap) taken = { 0 }; /* the CPUs that a thread with no sample came to */
  guint n = 0;

  ps_id_map_set (&recorded, 0, TRUE);
  for (guint32 i = 0; i < profile->n_threads; i++)
    ps_id_map_set (&recorded, (guint32) profile->threads[i].tid, TRUE);

  for (guint i = 0; i < switches->len; i++)
    if (all[i].out)
      has_strangers |= ps_id_map_get (&taken, (guint16) all[i].cpu) != PS_NONE;
    else if (ps_id_map_get (&recorded, (guint32) all[i].tid) == PS_NONE)
      ps_id_map_set (&taken, (guint16) all[i].cpu, TRUE);

  for (guint i = 0; i < switches->len; i++)
    if (!has_strangers || all[i].out || ps_id_map_get (&recorded, (guint32) all[i].tid) != PS_NONE)
      all[n++] = all[i];
  g_array_set_size (switches, n);
  return has_strangers;
}

/* At one instant, one thread leaves before another comes. */
gboolean
ps_schedule_take_switches (const PsSchedule *schedule,
                           PsProfile *profile,
                           const PsPayloadTids *tids)
{
  gboolean has_strangers;
  const PsSamples *samples = &profile->samples;
  g_autoptr (GArray) switches = g_array_new (FALSE, FALSE, sizeof (PsSwitch));
  g_autoptr (GArray) coming = g_array_new (FALSE, FALSE, sizeof (PsSwitch));

  for (const PsNote *note = schedule->notes; note < schedule->notes + schedule->n_notes; note++)
    {
      PsSwitch it = { samples->time[note->row],
                      get_row_thread (profile, note->row)->pid,
                      ps_payload_tids_find_own (tids, profile, note->row, note),
                      samples->cpu[note->row],
                      TRUE,
                      (note->flags & PS_NOTE_PREEMPTED) != 0 };

      if (note->kind != PS_NOTE_SWITCH)
        continue;

      /* A wait would last through all the switches that were skipped, and the running between. */
      if (profile->events[samples->event[note->row]].skips_switches)
        return FALSE;

      if (coming->len > 0 && g_array_index (coming, PsSwitch, 0).time < it.time)
        {
          g_array_append_vals (switches, coming->data, coming->len);
          g_array_set_size (coming, 0);
        }

      g_array_append_val (switches, it);
      it = (PsSwitch){ it.time, -1, ps_payload_tids_find (tids, note->other), it.cpu };
      if (it.tid >= 0)
        g_array_append_val (coming, it);
    }

  g_array_append_vals (switches, coming->data, coming->len);
  has_strangers = drop_strangers (profile, switches);
  g_free (profile->switches);
  profile->n_switches = switches->len;
  profile->switches = g_array_steal (switches, NULL);
  return has_strangers;
}

/* perf turns on the records of switches first and the sampled events later, on a busy machine by a
 * good part of a second. A thread that leaves with no sample shows that they were still off. */
void
ps_schedule_drop_early_switches (PsProfile *profile)
{
  gboolean left = FALSE;
  guint32 n = 0;

  for (; n < profile->n_switches && profile->switches[n].time < profile->totals.first_time; n++)
    left |= profile->switches[n].out;
  if (!left)
    return;

  profile->n_switches -= n;
  memmove (profile->switches, profile->switches + n, profile->n_switches * sizeof (PsSwitch));
}
