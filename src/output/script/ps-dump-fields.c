/* The fields of every record that is not a sample. */

#include "ps-dump-private.h"
#include "ps-text.h"

/* How a record reads, as text in which each field stands where it is to be printed, in the order
 * that the record has them. A field is '%', its size in bytes, and one of:
 *   u  unsigned      d  signed      x  hexadecimal      _  skipped
 *   s  a string that is padded to the size, or to the end when the size is left out
 * After `head`, `item` is repeated as often as the field marked 'n' says, or while there are bytes
 * when there is no such field. */
typedef struct
{
  guint32 type;
  const char *head, *item;
} Layout;

static const Layout layouts[] = {
  { PERF_RECORD_LOST, ": id:%8u: lost:%8u" },
  { PERF_RECORD_THROTTLE, ": time: %8u id: %8u stream_id: %8u" },
  { PERF_RECORD_UNTHROTTLE, ": time: %8u id: %8u stream_id: %8u" },
  { PERF_RECORD_READ, ": %4d/%4d", " %8u" },
  { PERF_RECORD_AUX, " offset: %8x size: %8x flags: %8x" },
  { PERF_RECORD_ITRACE_START, " pid: %4d tid: %4d" },
  { PERF_RECORD_LOST_SAMPLES, ": lost samples: %8u" },
  { PERF_RECORD_NAMESPACES, " %4d/%4d - nr_namespaces: %8n", "\n ... dev: %8u  inode: %8x" },
  { PERF_RECORD_KSYMBOL, " addr %8x len %4u type %2u flags %2x name %s" },
  { PERF_RECORD_BPF_EVENT, " type %2u, flags %2u, id %4u" },
  { PERF_RECORD_CGROUP, " cgroup: %8u %s" },
  { PERF_RECORD_TEXT_POKE, " addr %8x old len %2u new len %2u" },
  { PERF_RECORD_AUX_OUTPUT_HW_ID, " hw_id: %8x" },
  { PS_RECORD_CALLCHAIN_DEFERRED, " cookie: %8x nr: %8n", "\n..... %8x" },
  { PS_RECORD_ATTR,
    " type: %4u size: %4u config: %8x period: %8u sample_type: %8x read_format: %8x" },
  { PS_RECORD_EVENT_TYPE, " config: %8u name: %s" },
  { PS_RECORD_TRACING_DATA, " size: %4u" },
  { PS_RECORD_ID_INDEX, " nr: %8n", "\n ... id: %8u  idx: %8u  cpu: %8d  tid: %8d" },
  { PS_RECORD_AUXTRACE_INFO, " type: %4u%4_", "\n ... %8x" },
  { PS_RECORD_AUXTRACE, " size: %8x  offset: %8x  ref: %8x  idx: %4u  tid: %4d  cpu: %4d" },
  { PS_RECORD_AUXTRACE_ERROR, " type: %4u code: %4u cpu: %4d pid: %4d tid: %4d%4_ ip: %8x" },
  { PS_RECORD_THREAD_MAP, " nr: %8n", "\n ... thread: %8d %16s" },
  { PS_RECORD_STAT_CONFIG, " nr: %8n", "\n ... tag: %8u  value: %8u" },
  { PS_RECORD_STAT, " id: %8u cpu: %4d thread: %4d value: %8u enabled: %8u running: %8u" },
  { PS_RECORD_STAT_ROUND, " type: %8u time: %8u" },
  { PS_RECORD_TIME_CONV, " shift: %8u multiplier: %8u zero: %8u" },
  { PS_RECORD_FEATURE, " feature: %8u" },
  { PS_RECORD_COMPRESSED2, " size: %8u" },
  { PS_RECORD_BPF_METADATA, " program: %512s nr: %8n", "\n ... %64s = %256s" },
  { PS_RECORD_SIMPLEPERF_KERNEL_SYMBOL, " size: %4u" },
  { PS_RECORD_SIMPLEPERF_DSO, " type: %8u id: %8u min_vaddr: %8x name: %s" },
  { PS_RECORD_SIMPLEPERF_SYMBOL, " addr: %8x len: %8x dso: %8u name: %s" },
  { PS_RECORD_SIMPLEPERF_EVENT_ID, " nr: %8n", "\n ... attr: %8u  id: %8u" },
  { PS_RECORD_SIMPLEPERF_CALLCHAIN, " %4d/%4d type: %8u time: %8u nr: %8n", "\n..... %8x" },
  { PS_RECORD_SIMPLEPERF_UNWINDING_RESULT, " time: %8u used_time: %8u error: %8u" },
  { PS_RECORD_SIMPLEPERF_TRACING_DATA, " size: %4u" },
  { PS_RECORD_SIMPLEPERF_DEBUG, " time: %8u %s" },
};

static void
append_string (GString *out, PsCursor *cursor, gsize size)
{
  const char *bytes = (const char *) ps_cursor_take (cursor, size);

  if (bytes != NULL)
    ps_text_append_sanitized (out, bytes, strnlen (bytes, size));
}

static void
append_number (GString *out, guint64 value, guint size, char form)
{
  if (form == 'x')
    g_string_append_printf (out, "%#" PRIx64, value);
  else if (form == 'd')
    g_string_append_printf (out, "%" PRId64,
                            size == 2   ? (gint16) value
                            : size == 4 ? (gint32) value
                                        : (gint64) value);
  else if (form != '_')
    g_string_append_printf (out, "%" PRIu64, value);
}

/* Returns the field marked 'n', or G_MAXUINT64. */
static guint64
append_layout (GString *out, PsCursor *cursor, const char *layout)
{
  guint64 count = G_MAXUINT64;

  for (const char *c = layout; *c != '\0' && !cursor->overrun; c++)
    {
      guint size = 0;
      guint64 value;

      if (*c != '%')
        {
          g_string_append_c (out, *c);
          continue;
        }

      for (c++; g_ascii_isdigit (*c); c++)
        size = size * 10 + (*c - '0');
      if (*c == 's')
        {
          append_string (out, cursor, size > 0 ? size : ps_cursor_left (cursor));
          continue;
        }

      value = size == 2   ? ps_cursor_u16 (cursor)
              : size == 4 ? ps_cursor_u32 (cursor)
                          : ps_cursor_u64 (cursor);
      if (!cursor->overrun)
        append_number (out, value, size, *c);
      if (*c == 'n')
        count = value;
    }

  return count;
}

static void
append_plain (GString *out, PsCursor *cursor, const Layout *layout)
{
  guint64 count = append_layout (out, cursor, layout->head);
  gboolean counted = count != G_MAXUINT64;

  for (; layout->item != NULL && count > 0 && !cursor->overrun &&
         (counted || ps_cursor_left (cursor) > 0);
       count--)
    append_layout (out, cursor, layout->item);
}

static void
append_mapping (GString *out, const PsRecord *record, PsCursor *cursor, const PsSideBand *band)
{
  g_string_append_printf (out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, band->pid,
                          band->tid, band->start, band->length, band->page_offset);

  if (record->type == PERF_RECORD_MMAP)
    g_string_append_printf (out, "]: %c ", band->executable ? 'x' : 'r');
  else
    {
      g_autofree char *id = ps_build_id_to_string (&band->build_id);
      guint32 major, minor, protection, flags;
      guint64 generation;

      ps_cursor_seek (cursor, 32);
      major = ps_cursor_u32 (cursor);
      minor = ps_cursor_u32 (cursor);
      ps_cursor_take (cursor, 8);
      generation = ps_cursor_u64 (cursor);
      protection = ps_cursor_u32 (cursor);
      flags = ps_cursor_u32 (cursor);

      if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
        g_string_append_printf (out, " <%s>", id);
      else
        g_string_append_printf (out, " %02x:%02x %" PRIu64 " %" PRIu64, major, minor, band->inode,
                                generation);
      g_string_append_printf (out, "]: %c%c%c%c ", protection & 1 ? 'r' : '-',
                              protection & 2 ? 'w' : '-', protection & 4 ? 'x' : '-',
                              flags & 1 ? 's' : 'p');
    }

  ps_text_append_sanitized (out, band->name, -1);
}

static gboolean
append_side_band (GString *out, const PsFile *file, const PsRecord *record, PsCursor *cursor)
{
  gboolean leaving = (record->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  PsSideBand band;

  if (!ps_file_decode_side_band (file, record, &band))
    return FALSE;

  if (band.kind == PS_SIDE_BAND_MMAP)
    append_mapping (out, record, cursor, &band);
  else if (band.kind == PS_SIDE_BAND_COMM)
    {
      g_string_append (out, record->misc & PERF_RECORD_MISC_COMM_EXEC ? " exec: " : ": ");
      ps_text_append_sanitized (out, band.name, -1);
      g_string_append_printf (out, ":%d/%d", band.pid, band.tid);
    }
  else if (band.kind == PS_SIDE_BAND_SWITCH)
    {
      g_string_append_printf (out, " %-11s pid/tid: %d/%d",
                              !leaving                                             ? "IN"
                              : record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "OUT preempt"
                                                                                   : "OUT",
                              band.pid, band.tid);
      if (record->type == PERF_RECORD_SWITCH_CPU_WIDE)
        g_string_append_printf (out, "  %s pid/tid: %d/%d", leaving ? "next" : "prev",
                                band.other_pid, band.other_tid);
    }
  else
    g_string_append_printf (out, "(%d:%d):(%d:%d)", band.pid, band.tid, band.other_pid,
                            band.other_tid);

  return TRUE;
}

/* A list, a bitmap or a range. */
static void
append_cpus (GString *out, PsCursor *cursor)
{
  guint16 kind = ps_cursor_u16 (cursor);

  if (kind == 0)
    append_plain (out, cursor, &(Layout){ .head = " nr: %2n cpus:", .item = " %2d" });
  else if (kind == 1)
    {
      guint16 n = ps_cursor_u16 (cursor);
      gboolean narrow = ps_cursor_u16 (cursor) == 4;

      ps_cursor_take (cursor, narrow ? 0 : 4);
      g_string_append (out, " mask:");
      for (; n > 0 && !cursor->overrun; n--)
        append_layout (out, cursor, narrow ? " %4x" : " %8x");
    }
  else if (kind == 2)
    append_layout (out, cursor, "%2_ cpus: %2d-%2d");
}

static void
append_event_update (GString *out, PsCursor *cursor)
{
  guint64 what = ps_cursor_u64 (cursor);

  append_layout (out, cursor, " id: %8u");
  if (what == PS_EVENT_UPDATE_NAME || what == PS_EVENT_UPDATE_UNIT)
    append_layout (out, cursor, what == PS_EVENT_UPDATE_NAME ? " name: %s" : " unit: %s");
  else if (what == PS_EVENT_UPDATE_CPUS)
    append_cpus (out, cursor);
  else if (what == PS_EVENT_UPDATE_SCALE)
    {
      guint64 bits = ps_cursor_u64 (cursor);
      char text[G_ASCII_DTOSTR_BUF_SIZE];
      double scale;

      memcpy (&scale, &bits, sizeof scale);
      g_string_append_printf (out, " scale: %s", g_ascii_formatd (text, sizeof text, "%g", scale));
    }
}

static void
append_build_id (GString *out, const PsRecord *record, PsCursor *cursor)
{
  const guint8 *field;

  append_layout (out, cursor, " pid: %4d");
  field = ps_cursor_take (cursor, PS_BUILD_ID_FIELD_SIZE);
  if (field != NULL)
    {
      PsBuildId id = ps_build_id_from_field (field, record->misc);
      g_autofree char *text = ps_build_id_to_string (&id);

      g_string_append_printf (out, " <%s>", text);
      append_layout (out, cursor, " %s");
    }
}

gboolean
ps_dump_append_fields (GString *out, const PsFile *file, const PsRecord *record)
{
  PsSideBand trailer;
  PsCursor cursor = ps_file_decode_trailer (file, record, &trailer);

  switch (record->type)
    {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      return append_side_band (out, file, record, &cursor);
    case PS_RECORD_CPU_MAP:
      append_cpus (out, &cursor);
      break;
    case PS_RECORD_EVENT_UPDATE:
      append_event_update (out, &cursor);
      break;
    case PS_RECORD_BUILD_ID:
      append_build_id (out, record, &cursor);
      break;
    default:
      for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
        if (layouts[i].type == record->type)
          append_plain (out, &cursor, &layouts[i]);
      break;
    }

  return !cursor.overrun;
}
