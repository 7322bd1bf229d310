/* Which tracks are listed, and in which order. */

#include "ps-timeline-private.h"

#define MAX_EXPANDED 200 /* with more threads than this, only the busiest process starts open */

guint8 *
ps_timeline_new_flags (const PsTimeline *self)
{
  guint8 *flags = g_new0 (guint8, self->n_tracks);

  for (guint32 i = 1; i < self->n_tracks; i++)
    if (i > self->all)
      flags[i] = PS_TRACK_HIDDEN;
    else if (self->tracks[i].kind == PS_TRACK_PROCESS && self->first_cpu > MAX_EXPANDED)
      flags[i] = PS_TRACK_COLLAPSED;
  return flags;
}

static gboolean
matches (const PsTrack *track, const char *folded)
{
  g_autofree char *name = g_utf8_casefold (track->name != NULL ? track->name : "", -1);
  g_autofree char *text = g_strdup_printf ("%s %d", name, track->number);

  return strstr (text, folded) != NULL;
}

void
ps_timeline_search (const PsTimeline *self, const char *text, guint8 *flags)
{
  g_autofree char *folded = g_utf8_casefold (text, -1);
  gboolean process_matches = FALSE;

  for (guint32 i = 0; i < self->all; i++)
    {
      const PsTrack *track = &self->tracks[i];
      gboolean found = matches (track, folded);

      if (track->process == PS_NONE)
        process_matches = found;
      else if (found && !process_matches)
        flags[track->process] &= ~(PS_TRACK_UNMATCHED | PS_TRACK_COLLAPSED);

      flags[i] &= ~PS_TRACK_UNMATCHED;
      if (!found && !process_matches)
        flags[i] |= PS_TRACK_UNMATCHED;
    }
}

static gboolean
is_listed (const PsTimeline *self, const guint8 *flags, guint32 id, PsTimeRange sight)
{
  const PsTrack *track = &self->tracks[id];

  if (flags[id] & (PS_TRACK_HIDDEN | PS_TRACK_UNMATCHED | PS_TRACK_PINNED))
    return FALSE;
  if (track->process != PS_NONE && (flags[track->process] & (PS_TRACK_HIDDEN | PS_TRACK_COLLAPSED)))
    return FALSE;
  return id >= self->first_cpu || (track->first <= sight.end && track->last >= sight.start);
}

/* The track of the only process is the same. */
static gboolean
needs_all (const PsTimeline *self)
{
  return self->first_cpu > 0 && self->first_cpu > self->tracks[0].n_threads + 1;
}

guint
ps_timeline_list (const PsTimeline *self,
                  const guint8 *flags,
                  gboolean by_cpu,
                  gboolean by_start,
                  PsTimeRange sight,
                  GArray *rows)
{
  guint32 first = by_cpu ? self->first_cpu : 0, end = by_cpu ? self->all : self->first_cpu;
  guint32 first_sum = !by_cpu && needs_all (self) ? self->all : self->all + 1;
  guint n_pinned = 0;

  g_array_set_size (rows, 0);
  for (int pinned = 1; pinned >= 0; pinned--)
    {
      n_pinned = rows->len;
      for (guint32 i = first_sum; i < self->n_tracks + (end - first); i++)
        {
          guint32 place = i - self->n_tracks + first;
          guint32 id = i < self->n_tracks ? i : by_start && !by_cpu ? self->by_start[place] : place;

          if (pinned ? (flags[id] & PS_TRACK_PINNED) != 0 : is_listed (self, flags, id, sight))
            g_array_append_val (rows, id);
        }
    }

  return n_pinned;
}
