#include "ps-sched-switch.h"

#include "ps-tracing-data.h"

/* The states in which a task sleeps. A preempted one has none, and a flag above them. */
#define SLEEPING_STATES 0xff

static gboolean
find_field (const char *format, const char *name, guint *offset, guint *size)
{
  g_autofree char *pattern = g_strdup_printf (" %s;\\s*offset:(\\d{1,5});\\s*size:([48]);", name);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start;

  if (!g_regex_match (regex, format, 0, &match))
    return FALSE;

  g_match_info_fetch_pos (match, 1, &start, NULL);
  *offset = g_ascii_strtoull (format + start, NULL, 10);
  g_match_info_fetch_pos (match, 2, &start, NULL);
  *size = format[start] - '0';
  return TRUE;
}

PsSchedSwitch
ps_sched_switch_find (const PsFileInfo *info)
{
  PsSchedSwitch self = { .swap = (info->big_endian != 0) != (G_BYTE_ORDER == G_BIG_ENDIAN) };
  g_autoptr (GArray) tracepoints = NULL;

  if (info->tracing_data == NULL)
    return self;

  tracepoints = ps_tracing_data_list (info->tracing_data);
  for (guint i = 0; i < tracepoints->len; i++)
    {
      const PsTracepoint *tracepoint = &g_array_index (tracepoints, PsTracepoint, i);
      g_autofree char *format = NULL;

      if (g_strcmp0 (tracepoint->system, "sched") != 0 ||
          g_strcmp0 (tracepoint->name, "sched_switch") != 0)
        continue;

      format = g_strndup (tracepoint->format, tracepoint->format_size);
      if (find_field (format, "prev_pid", &self.previous.offset, &self.previous.size) &&
          find_field (format, "prev_state", &self.state.offset, &self.state.size) &&
          find_field (format, "next_pid", &self.next.offset, &self.next.size))
        self.id = tracepoint->id;
      break;
    }

  return self;
}

static guint64
read_field (PsCursor payload, guint offset, guint size, gboolean *overrun)
{
  guint64 value;

  ps_cursor_seek (&payload, offset);
  value = size == 4 ? ps_cursor_u32 (&payload) : ps_cursor_u64 (&payload);
  *overrun |= payload.overrun;
  return value;
}

void
ps_sched_switch_read (const PsSchedSwitch *self, const PsRawSample *sample, GArray *switches)
{
  PsCursor payload = ps_cursor (sample->raw, sample->raw_size, self->swap);
  gboolean overrun = FALSE;
  guint64 state = read_field (payload, self->state.offset, self->state.size, &overrun);
  gint32 previous = read_field (payload, self->previous.offset, self->previous.size, &overrun);
  gint32 next = read_field (payload, self->next.offset, self->next.size, &overrun);
  PsSwitch out = { sample->time, sample->pid, sample->tid,
                   sample->cpu,  TRUE,        (state & SLEEPING_STATES) == 0 };
  PsSwitch in = { sample->time, -1, next, sample->cpu };

  if (overrun)
    return;

  g_array_append_val (switches, out);

  /* In a PID namespace the payload's numbers are the host's, and name other threads. */
  if (previous == sample->tid)
    g_array_append_val (switches, in);
}
