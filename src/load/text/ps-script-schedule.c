/* A payload is printed as the kernel's format says, "prev_pid=7 … prev_state=S ==> … next_pid=8",
 * or by libtraceevent's plugin, "a:7 [120] S ==> b:8 [120]". */

#include "ps-script-schedule.h"

#include "ps-attr.h"
#include "ps-schedule.h"
#include "ps-sort.h"

struct _PsScriptSchedule
{
  GArray *notes; /* until the end, a `row` is the order in the file */
  GArray *lives, *switches;
};

PsScriptSchedule *
ps_script_schedule_new (void)
{
  PsScriptSchedule *self = g_new (PsScriptSchedule, 1);

  self->notes = g_array_sized_new (FALSE, FALSE, sizeof (PsNote), 64);
  self->lives = g_array_sized_new (FALSE, FALSE, sizeof (PsLifeEvent), 64);
  self->switches = g_array_new (FALSE, FALSE, sizeof (PsSwitch));
  return self;
}

void
ps_script_schedule_free (PsScriptSchedule *self)
{
  g_array_unref (self->notes);
  g_array_unref (self->lives);
  g_array_unref (self->switches);
  g_free (self);
}

static gboolean
parse_tid (PsSlice word, gint32 *tid)
{
  guint64 number;

  if (!ps_slice_to_number (word, 10, &number) || number > G_MAXINT32)
    return FALSE;
  *tid = (gint32) number;
  return TRUE;
}

/* The thread that @text ends with, since its name can hold anything. */
static gboolean
find_tid (PsSlice text, const char *key, gint32 *tid)
{
  while (text.start < text.end)
    {
      PsSlice word = ps_slice_take_last (&text);
      const char *colon;

      if (ps_slice_has_prefix (word, key))
        return parse_tid ((PsSlice){ word.start + strlen (key), word.end }, tid);

      if (ps_slice_has_prefix (word, "[") && word.end[-1] == ']')
        {
          word = ps_slice_take_last (&text);
          colon = memrchr (word.start, ':', ps_slice_length (word));
          return colon != NULL && parse_tid ((PsSlice){ colon + 1, word.end }, tid);
        }
    }

  return FALSE;
}

static gboolean
read_switch (PsSlice payload, PsNote *note)
{
  const char *arrow = ps_slice_find (payload, " ==> ");
  PsSlice before = { payload.start, arrow }, state;

  if (arrow == NULL)
    return FALSE;

  state = ps_slice_take_last (&before);
  if (ps_slice_has_prefix (state, "prev_state="))
    state.start += strlen ("prev_state=");

  note->kind = PS_NOTE_SWITCH;
  if (ps_slice_has_prefix (state, "R"))
    note->flags |= PS_NOTE_PREEMPTED;
  else if (ps_slice_has_prefix (state, "D"))
    note->flags |= PS_NOTE_UNINTERRUPTIBLE;
  else if (ps_slice_has_prefix (state, "X") || ps_slice_has_prefix (state, "Z"))
    note->flags |= PS_NOTE_DEAD;

  return find_tid (before, "prev_pid=", &note->self) &&
         find_tid ((PsSlice){ arrow, payload.end }, "next_pid=", &note->other);
}

static void
read_sample (PsScriptSchedule *self, const PsScriptHeading *heading, guint32 index)
{
  PsNote note = { index, .lock = PS_NONE, .flags = PS_NOTE_ANY_CONTEXT };
  PsSlice event = heading->event;
  gboolean read;

  if (ps_slice_has_prefix (event, "sched:sched_switch"))
    read = read_switch (heading->payload, &note);
  else
    {
      note.kind = ps_slice_has_prefix (event, "sched:sched_wakeup_new") ? PS_NOTE_WAKEUP_NEW
                  : ps_slice_has_prefix (event, "sched:sched_wakeup")   ? PS_NOTE_WAKEUP
                                                                        : PS_NOTE_WAKING;
      read = (note.kind != PS_NOTE_WAKING || ps_slice_has_prefix (event, "sched:sched_waking")) &&
             find_tid (heading->payload, "pid=", &note.other);
    }

  if (read)
    g_array_append_val (self->notes, note);
}

/* "PERF_RECORD_FORK(PID:TID):(PID:TID)" has the child first. */
static void
read_life (PsScriptSchedule *self, const PsScriptHeading *heading, PsLifeKind kind)
{
  g_autofree char *text = ps_slice_dup (heading->payload);
  g_auto (GStrv) parts = g_strsplit_set (text, "(:)", 9);
  PsLifeEvent life = { heading->time, kind };
  gint32 *ids[] = { NULL, &life.pid, &life.tid, NULL, NULL, &life.parent_pid, &life.parent_tid };

  if (g_strv_length (parts) < G_N_ELEMENTS (ids))
    return;

  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    if (ids[i] != NULL && !parse_tid ((PsSlice){ parts[i], parts[i] + strlen (parts[i]) }, ids[i]))
      return;
  g_array_append_val (self->lives, life);
}

void
ps_script_schedule_read (PsScriptSchedule *self, const PsScriptHeading *heading, guint32 index)
{
  PsSlice text = heading->payload;

  if (!heading->has_time || heading->tid < 0)
    return;

  if (!heading->is_record)
    read_sample (self, heading, index);
  else if (ps_slice_has_prefix (text, "PERF_RECORD_FORK("))
    read_life (self, heading, PS_LIFE_FORK);
  else if (ps_slice_has_prefix (text, "PERF_RECORD_EXIT("))
    read_life (self, heading, PS_LIFE_EXIT);
  else if (ps_slice_has_prefix (text, "PERF_RECORD_SWITCH"))
    {
      PsSwitch event = {
        heading->time,
        heading->pid,
        heading->tid,
        heading->cpu,
        ps_slice_find (text, " OUT") != NULL,
        ps_slice_find (text, " preempt") != NULL,
      };

      g_array_append_val (self->switches, event);
    }
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

G_STATIC_ASSERT (G_STRUCT_OFFSET (PsLifeEvent, time) == 0 && G_STRUCT_OFFSET (PsSwitch, time) == 0);

static int
compare_notes (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsNote *) a)->row, ((const PsNote *) b)->row);
}

static void
give_notes_rows (GArray *notes, const PsSamples *samples)
{
  g_autofree guint32 *rows = g_new (guint32, samples->n);

  for (guint32 row = 0; row < samples->n; row++)
    rows[samples->position[row]] = row;
  for (guint i = 0; i < notes->len; i++)
    g_array_index (notes, PsNote, i).row = rows[g_array_index (notes, PsNote, i).row];
  ps_sort (notes->data, notes->len, sizeof (PsNote), compare_notes, NULL);
}

void
ps_script_schedule_build (PsScriptSchedule *self, PsProfileBuilder *builder, guint32 n_untimed)
{
  PsProfile *profile = builder->profile;
  g_autofree guint8 *switching = g_new (guint8, profile->n_events);

  for (guint32 i = 0; i < profile->n_events; i++)
    switching[i] = profile->events[i].encoding.type == PERF_TYPE_SOFTWARE &&
                   profile->events[i].encoding.config == PERF_COUNT_SW_CONTEXT_SWITCHES;

  /* Without its period, a sample of a clock stands for no known time. */
  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].kind == PS_EVENT_KIND_CPU_TIME &&
        profile->events[i].unit == PS_UNIT_SAMPLES)
      return;

  if (self->notes->len > 0)
    give_notes_rows (self->notes, &profile->samples);
  ps_sort (self->lives->data, self->lives->len, sizeof (PsLifeEvent), compare_times, NULL);
  ps_sort (self->switches->data, self->switches->len, sizeof (PsSwitch), compare_times, NULL);
  profile->n_switches = self->switches->len;
  profile->switches = g_array_steal (self->switches, NULL);

  ps_schedule_build (&(PsSchedule){ .notes = (const PsNote *) (gpointer) self->notes->data,
                                    .lives = (const PsLifeEvent *) (gpointer) self->lives->data,
                                    .n_notes = self->notes->len,
                                    .n_lives = self->lives->len,
                                    .switching = switching,
                                    .n_untimed = n_untimed },
                     builder);
}
