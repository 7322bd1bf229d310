#include "ps-sched-notes.h"

#include <linux/futex.h>

#include "ps-tracing-data.h"

/* The states in which a task sleeps. A preempted one has none, and a flag above them. */
#define SLEEPING_STATES 0xff
#define STATE_UNINTERRUPTIBLE 0x02
#define STATES_DEAD 0x30

/* In common_flags. */
#define FLAG_HARD_INTERRUPT 0x08
#define FLAG_SOFT_INTERRUPT 0x10

/* The value of a mutex that has waiters, in glibc, Bionic, GLib, Rust and Go. */
#define CONTENDED_MUTEX 2

static const struct
{
  const char *system, *name;
  PsNoteKind kind;
  const char *self, *other, *detail, *value;
} tracepoints[PS_MAX_NOTE_LAYOUTS] = {
  { "sched", "sched_switch", PS_NOTE_SWITCH, "prev_pid", "next_pid", "prev_state" },
  { "sched", "sched_waking", PS_NOTE_WAKING, "common_pid", "pid" },
  { "sched", "sched_wakeup", PS_NOTE_WAKEUP, "common_pid", "pid" },
  { "sched", "sched_wakeup_new", PS_NOTE_WAKEUP_NEW, "common_pid", "pid" },
  { "syscalls", "sys_enter_futex", PS_NOTE_FUTEX, "common_pid", "uaddr", "op", "val" },
  { "lock", "contention_begin", PS_NOTE_LOCK_BEGIN, "common_pid", "lock_addr" },
  { "lock", "contention_end", PS_NOTE_LOCK_END, "common_pid", "lock_addr" },
  { "lock", "lock_contended", PS_NOTE_LOCK_BEGIN, "common_pid", "lockdep_addr" },
  { "lock", "lock_acquired", PS_NOTE_LOCK_END, "common_pid", "lockdep_addr" },
};

/* A field with no @name is not wanted, and reads as zero. */
static gboolean
find_field (const char *format, const char *name, PsNoteField *field)
{
  g_autofree char *pattern = NULL;
  g_autoptr (GRegex) regex = NULL;
  g_autoptr (GMatchInfo) match = NULL;
  int start;

  if (name == NULL)
    return TRUE;

  pattern = g_strdup_printf ("[ *]%s;\\s*offset:(\\d{1,5});\\s*size:([148]);", name);
  regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  if (!g_regex_match (regex, format, 0, &match))
    return FALSE;

  g_match_info_fetch_pos (match, 1, &start, NULL);
  field->offset = g_ascii_strtoull (format + start, NULL, 10);
  g_match_info_fetch_pos (match, 2, &start, NULL);
  field->size = format[start] - '0';
  return TRUE;
}

static void
add_layout (PsNoteReader *self, const PsTracepoint *tracepoint, guint index)
{
  g_autofree char *format = g_strndup (tracepoint->format, tracepoint->format_size);
  PsNoteLayout layout = { tracepoint->id, tracepoints[index].kind };

  find_field (format, "common_flags", &layout.flags);
  find_field (format, tracepoints[index].self, &layout.self);
  if (find_field (format, tracepoints[index].other, &layout.other) &&
      find_field (format, tracepoints[index].detail, &layout.detail) &&
      find_field (format, tracepoints[index].value, &layout.value))
    self->layouts[self->n_layouts++] = layout;
}

void
ps_note_reader_init (PsNoteReader *self, const PsFileInfo *info)
{
  g_autoptr (GArray) list = NULL;

  *self = (PsNoteReader){ .swap = (info->big_endian != 0) != (G_BYTE_ORDER == G_BIG_ENDIAN) };
  if (info->tracing_data == NULL)
    return;

  list = ps_tracing_data_list (info->tracing_data);
  for (guint i = 0; i < G_N_ELEMENTS (tracepoints); i++)
    for (guint k = 0; k < list->len; k++)
      {
        const PsTracepoint *tracepoint = &g_array_index (list, PsTracepoint, k);

        if (g_strcmp0 (tracepoint->system, tracepoints[i].system) == 0 &&
            g_strcmp0 (tracepoint->name, tracepoints[i].name) == 0)
          {
            add_layout (self, tracepoint, i);
            break;
          }
      }
}

static guint64
read_field (PsCursor *payload, PsNoteField field)
{
  if (field.size == 0 || payload->overrun)
    return 0;

  ps_cursor_seek (payload, field.offset);
  return field.size == 1   ? ps_cursor_u8 (payload)
         : field.size == 4 ? ps_cursor_u32 (payload)
                           : ps_cursor_u64 (payload);
}

static guint8
describe_state (guint64 state)
{
  if ((state & SLEEPING_STATES) == 0)
    return PS_NOTE_PREEMPTED;
  if ((state & SLEEPING_STATES) == STATE_UNINTERRUPTIBLE)
    return PS_NOTE_UNINTERRUPTIBLE;
  return (state & STATES_DEAD) != 0 ? PS_NOTE_DEAD : 0;
}

static void
describe_futex (PsRawNote *raw, guint64 address, int command, guint32 value)
{
  gboolean waits =
      command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_WAIT_REQUEUE_PI;

  if (waits || command == FUTEX_LOCK_PI)
    raw->address = address;
  if (command == FUTEX_LOCK_PI || (command == FUTEX_WAIT && value == CONTENDED_MUTEX))
    raw->note.flags |= PS_NOTE_MUTEX;
}

void
ps_note_reader_read (const PsNoteReader *self,
                     const PsRawSample *sample,
                     guint64 position,
                     GArray *notes)
{
  const PsNoteLayout *layout = ps_note_reader_find (self, sample->attr);
  PsCursor payload = ps_cursor (sample->raw, sample->raw_size, self->swap);
  PsRawNote raw = { sample->time, position };
  guint64 flags, other, detail;

  if (layout == NULL)
    return;

  flags = read_field (&payload, layout->flags);
  other = read_field (&payload, layout->other);
  detail = read_field (&payload, layout->detail);
  raw.note = (PsNote){ .self = read_field (&payload, layout->self),
                       .lock = PS_NONE,
                       .kind = layout->kind,
                       .flags = (flags & FLAG_HARD_INTERRUPT ? PS_NOTE_HARD_INTERRUPT : 0) |
                                (flags & FLAG_SOFT_INTERRUPT ? PS_NOTE_SOFT_INTERRUPT : 0) };

  if (layout->kind == PS_NOTE_FUTEX)
    describe_futex (&raw, other, (int) detail & FUTEX_CMD_MASK,
                    read_field (&payload, layout->value));
  else if (layout->kind == PS_NOTE_LOCK_BEGIN || layout->kind == PS_NOTE_LOCK_END)
    raw.address = other;
  else
    raw.note.other = other;

  if (layout->kind == PS_NOTE_SWITCH)
    raw.note.flags = describe_state (detail);
  if (!payload.overrun)
    g_array_append_val (notes, raw);
}
