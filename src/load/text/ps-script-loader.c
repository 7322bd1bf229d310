#include "config.h"

#include "ps-script-loader.h"

#include <glib/gi18n.h>

#include "ps-attr-table.h"
#include "ps-script-events.h"
#include "ps-script-frames.h"
#include "ps-script-schedule.h"
#include "ps-text.h"

/* perf writes off-CPU sums at the end, with times from here up. */
#define OFF_CPU_TIME_BASE (G_MAXUINT64 << 32)

typedef enum
{
  STATE_BETWEEN,
  STATE_DOUBTFUL, /* the last line was a heading only if frames follow */
  STATE_HEADED,   /* its frames, if any, are the heading's own */
  STATE_CHAIN,
  STATE_RECORD, /* the lines that go on with a record are skipped */
} State;

typedef struct
{
  PsProfile *profile;
  PsInterner *interner;
  PsLines *lines;
  PsScriptFrames *frames;
  PsScriptSchedule *schedule;
  PsSliceTable texts;
  GPtrArray *kept; /* in step with `texts` */
  GArray *events;  /* PsScriptEvent */
  PsIdMap event_ids;

  State state;
  PsScriptHeading heading; /* its slices are stale */
  const char *comm, *event;
  guint64 heading_number, last_time;
  guint32 n_rows, n_untimed;
  gboolean has_headings, has_times, lacks_tids;
} Reader;

static gboolean
is_empty (PsSlice slice)
{
  return slice.start == slice.end;
}

/* Any text parses as a heading, so one that no frames follow needs some proof. */
static gboolean
is_sure (const PsScriptHeading *heading)
{
  if (heading->has_time || !is_empty (heading->frame))
    return TRUE;
  return !is_empty (heading->event) && (heading->tid >= 0 || heading->has_period);
}

gboolean
ps_script_recognise (PsLines head)
{
  guint n_proofs = 0, n_others = 0, n_bad = 0;
  PsSlice line;

  while (ps_lines_next (&head, &line))
    {
      PsScriptHeading heading;
      PsScriptFrame frame;
      PsScriptSource source;

      /* The kernel's own trace has times and events too. */
      if (ps_slice_has_prefix (line, "# tracer:") || ps_slice_has_prefix (line, "cpus="))
        return FALSE;
      if (is_empty (line) || *line.start == '#')
        continue;

      ps_script_heading_parse (&heading, line, FALSE);
      if (ps_script_is_frame (line) && ps_script_frame_parse (&frame, line))
        {
          PsSlice rest = line;
          gboolean is_padded = ps_slice_take_first (&rest).end - line.start > 16;

          *(is_padded || !is_empty (frame.binary) ? &n_proofs : &n_others) += 1;
        }
      else if (heading.is_record || is_sure (&heading))
        n_proofs++;
      else if (ps_script_source_parse (&source, line) || ps_script_is_detail (line))
        n_others++;
      else
        n_bad++;
    }

  return n_proofs > 0 && n_proofs + n_others >= n_bad;
}

static const char *
keep (Reader *self, PsSlice text)
{
  guint32 index = ps_slice_table_intern (&self->texts, text);

  if (index == self->kept->len)
    g_ptr_array_add (self->kept, (gpointer) ps_interner_text (self->interner, text.start,
                                                              (gssize) ps_slice_length (text)));
  return self->kept->pdata[index];
}

/* Periods cannot be added to samples that have none, so those are another event. */
static guint32
find_event (Reader *self)
{
  gboolean has_period = self->heading.has_period;
  guint32 index = ps_id_map_intern (
      &self->event_ids, (guint64) (guintptr) self->event << 1 | has_period, self->events->len);

  if (index == self->events->len)
    g_array_append_vals (self->events, &((PsScriptEvent){ self->event, has_period }), 1);
  return index;
}

static void
add_sample (Reader *self)
{
  const PsScriptHeading *heading = &self->heading;
  guint32 event = find_event (self);
  guint depth = ps_script_frames_get_depth (self->frames);
  PsRow row = {
    .time = heading->time < OFF_CPU_TIME_BASE ? heading->time : self->last_time,
    .period = heading->has_period ? heading->period : 1,
    .thread =
        ps_interner_thread (self->interner, (PsThread){ heading->pid, heading->tid, self->comm }),
    .stack = ps_script_frames_take_stack (self->frames),
    .cpu = (gint16) (heading->cpu <= G_MAXINT16 ? heading->cpu : -1),
    .event = event,
    .stack_end = self->state == STATE_CHAIN ? PS_STACK_END_CHAIN : PS_STACK_END_NO_CHAIN,
  };

  g_array_index (self->events, PsScriptEvent, event).has |=
      (heading->has_time ? PS_HAS_TIMES : 0) | (row.cpu >= 0 ? PS_HAS_CPUS : 0) |
      (heading->tid >= 0 || self->comm != NULL ? PS_HAS_THREADS : 0);
  self->last_time = MAX (self->last_time, row.time);
  self->n_rows++;
  self->n_untimed += heading->time >= OFF_CPU_TIME_BASE;
  self->has_times |= heading->has_time;
  self->lacks_tids = heading->tid < 0 && self->comm != NULL && *self->comm != ':';
  if (self->state == STATE_CHAIN)
    self->profile->totals.callchain_entries += depth;

  if (row.stack == PS_NONE)
    ps_lines_fail_depth (self->lines);
  else if (event >= PS_MAX_ATTRS)
    g_set_error (&self->lines->error, PS_ERROR, PS_ERROR_LIMIT,
                 _ ("The profile is over the limit of %u events"), PS_MAX_ATTRS);
  else
    ps_interner_add_row (self->interner, row, &self->lines->error);
}

static void
end_sample (Reader *self)
{
  if (self->state == STATE_DOUBTFUL)
    ps_lines_note_bad (self->lines, self->heading_number);
  else if (self->state == STATE_HEADED || self->state == STATE_CHAIN)
    add_sample (self);

  ps_script_frames_drop (self->frames);
  self->state = STATE_BETWEEN;
}

static void
begin_sample (Reader *self, const PsScriptHeading *heading)
{
  self->heading = *heading;
  self->heading_number = self->lines->number;
  self->comm = is_empty (heading->comm) ? NULL : keep (self, heading->comm);
  self->event = keep (self, heading->event);
}

static void
read_frame (Reader *self, PsSlice line)
{
  PsScriptHeading none;
  PsScriptFrame frame;

  if (self->state == STATE_RECORD)
    return;

  if (self->state != STATE_CHAIN)
    {
      /* With only the fields of frames, perf prints no headings. */
      if ((self->state == STATE_BETWEEN && self->has_headings) ||
          !ps_script_frame_parse (&frame, line))
        {
          ps_lines_note_bad (self->lines, self->lines->number);
          return;
        }

      if (self->state == STATE_BETWEEN)
        {
          ps_script_heading_parse (&none, (PsSlice){ line.end, line.end }, FALSE);
          begin_sample (self, &none);
        }
      else
        self->has_headings = TRUE;

      ps_script_frames_drop (self->frames);
      self->state = STATE_CHAIN;
    }

  if (!ps_script_frames_add (self->frames, line))
    ps_lines_note_bad (self->lines, self->lines->number);
}

/* "# hostname : vm", from --header. */
static void
read_fact (PsFileInfo *info, PsSlice line)
{
  const struct
  {
    const char *start;
    char **text;
  } facts[] = {
    { "# hostname : ", &info->hostname },         { "# os release : ", &info->os_release },
    { "# perf version : ", &info->perf_version }, { "# arch : ", &info->machine },
    { "# cpudesc : ", &info->cpu_description },   { "# cpuid : ", &info->cpuid },
  };
  guint64 number;

  for (guint i = 0; i < G_N_ELEMENTS (facts); i++)
    if (*facts[i].text == NULL && ps_slice_has_prefix (line, facts[i].start))
      *facts[i].text =
          ps_text_sanitize (line.start + strlen (facts[i].start),
                            (gssize) (ps_slice_length (line) - strlen (facts[i].start)));

  if (ps_slice_has_prefix (line, "# nrcpus online : ") &&
      ps_slice_to_number (ps_slice_take_last (&line), 10, &number))
    info->n_cpus = MIN (number, G_MAXINT16);
  else if (ps_slice_has_prefix (line, "# total memory : ") && ps_slice_cut_suffix (&line, " kB") &&
           ps_slice_to_number (ps_slice_take_last (&line), 10, &number))
    info->total_memory = number * 1024;
}

static void
read_record (Reader *self, const PsScriptHeading *heading)
{
  PsSlice text = heading->payload;
  guint64 count;

  if (ps_slice_has_prefix (text, "PERF_RECORD_LOST lost ") &&
      ps_slice_to_number (ps_slice_take_last (&text), 10, &count))
    self->profile->totals.lost_events += count;
}

static void
read_heading (Reader *self, PsSlice line)
{
  PsScriptHeading heading;

  ps_script_heading_parse (&heading, line, self->lacks_tids);
  if (!heading.has_time && !heading.is_record)
    {
      if (*line.start == '#')
        {
          read_fact (self->profile->info, line);
          return;
        }
      if (ps_script_is_detail (line))
        return;

      /* perf's warnings can land in the middle of a stack. */
      if (self->has_times || (self->state != STATE_BETWEEN && self->heading.has_time))
        {
          ps_lines_note_bad (self->lines, self->lines->number);
          return;
        }
    }

  end_sample (self);
  ps_script_schedule_read (self->schedule, &heading, self->n_rows);
  if (heading.is_record)
    {
      read_record (self, &heading);
      self->state = STATE_RECORD;
      return;
    }

  begin_sample (self, &heading);
  self->state = is_sure (&heading) ? STATE_HEADED : STATE_DOUBTFUL;
  self->has_headings |= self->state == STATE_HEADED;
  if (!is_empty (heading.frame))
    ps_script_frames_add (self->frames, heading.frame);
}

gboolean
ps_script_read (PsProfileBuilder *builder, PsLines *lines, GError **error)
{
  PsProfile *profile = builder->profile;
  g_autoptr (PsInterner) interner = ps_interner_new (builder);
  g_autoptr (PsScriptFrames) frames = ps_script_frames_new (interner, &profile->stacks);
  g_autoptr (PsScriptSchedule) schedule = ps_script_schedule_new ();
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (PsScriptEvent));
  Reader self = { profile, interner, lines, frames, schedule, .kept = kept, .events = events };
  PsSlice line;

  while (ps_lines_next (lines, &line))
    if (is_empty (line))
      end_sample (&self);
    else if (ps_script_is_frame (line) && (*line.start == '\t' || !ps_script_is_detail (line)))
      read_frame (&self, line);
    else if (!ps_script_frames_add_source (frames, line))
      read_heading (&self, line);

  if (lines->error == NULL)
    end_sample (&self);
  ps_slice_table_clear (&self.texts);
  ps_id_map_clear (&self.event_ids);
  if (!ps_lines_finish (lines, profile, error))
    return FALSE;

  if (events->len == 0)
    g_array_append_vals (events, &((PsScriptEvent){ "" }), 1);
  ps_script_describe_events (profile, &g_array_index (events, PsScriptEvent, 0), events->len);
  ps_interner_finish (interner);
  if (profile->has & PS_HAS_TIMES)
    ps_script_schedule_build (schedule, builder, self.n_untimed);
  return TRUE;
}
