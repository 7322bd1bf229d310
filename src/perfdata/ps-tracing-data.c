/* The layout is that of trace-cmd.dat.v6(5). */

#include "ps-tracing-data.h"

#include "ps-cursor.h"

#define MAGIC "\x17\x08\x44tracing"
#define MAX_NAME_LENGTH 1024

static void
clear_tracepoint (gpointer data)
{
  PsTracepoint *self = data;

  g_free (self->system);
  g_free (self->name);
}

/* The rest of the first line that holds @key. */
static char *
find_value (const PsCursor *format, const char *key)
{
  const char *end = (const char *) format->data + format->size;
  const char *start = memmem (format->data, format->size, key, strlen (key));
  const char *newline;

  if (start == NULL)
    return NULL;

  start += strlen (key);
  newline = memchr (start, '\n', end - start);
  return g_strndup (start, MIN ((newline != NULL ? newline : end) - start, MAX_NAME_LENGTH));
}

static void
take_system (PsCursor *cursor, const char *system, GArray *tracepoints)
{
  for (guint32 n = ps_cursor_u32 (cursor); n > 0; n--)
    {
      PsCursor format = ps_cursor_sub (cursor, ps_cursor_u64 (cursor));
      g_autofree char *name = NULL;
      g_autofree char *id = NULL;

      if (cursor->overrun)
        return;

      if (tracepoints == NULL)
        continue;

      name = find_value (&format, "name: ");
      id = find_value (&format, "\nID: ");
      if (name != NULL && id != NULL)
        {
          PsTracepoint tracepoint = {
            .id = g_ascii_strtoull (id, NULL, 10),
            .system = g_strndup (system, strnlen (system, MAX_NAME_LENGTH)),
            .name = g_steal_pointer (&name),
            .format = (const char *) format.data,
            .format_size = format.size,
          };

          g_array_append_val (tracepoints, tracepoint);
        }
    }
}

/* A cursor that stands after the fixed fields, or has overrun. */
static PsCursor
take_head (GBytes *tracing_data, guint *long_size)
{
  PsCursor cursor =
      ps_cursor (g_bytes_get_data (tracing_data, NULL), g_bytes_get_size (tracing_data), FALSE);
  const guint8 *magic = ps_cursor_take (&cursor, strlen (MAGIC));

  if (magic != NULL && memcmp (magic, MAGIC, strlen (MAGIC)) != 0)
    ps_cursor_take (&cursor, G_MAXUINT64);

  ps_cursor_string (&cursor); /* version */
  cursor.swap = (ps_cursor_u8 (&cursor) != 0) != (G_BYTE_ORDER == G_BIG_ENDIAN);
  *long_size = ps_cursor_u8 (&cursor) == 4 ? 4 : 8;
  ps_cursor_take (&cursor, 4); /* page size */
  return cursor;
}

/* A cursor that stands after the formats, which are added to @tracepoints unless that is NULL. */
static PsCursor
take_formats (GBytes *tracing_data, GArray *tracepoints)
{
  guint long_size;
  PsCursor cursor = take_head (tracing_data, &long_size);

  /* header_page and header_event */
  for (guint i = 0; i < 2; i++)
    {
      ps_cursor_string (&cursor);
      ps_cursor_take (&cursor, ps_cursor_u64 (&cursor));
    }

  take_system (&cursor, "ftrace", tracepoints);
  for (guint32 n = ps_cursor_u32 (&cursor); n > 0 && !cursor.overrun; n--)
    {
      const char *system = ps_cursor_string (&cursor);

      take_system (&cursor, system, tracepoints);
    }

  return cursor;
}

GArray *
ps_tracing_data_list (GBytes *tracing_data)
{
  GArray *tracepoints = g_array_new (FALSE, FALSE, sizeof (PsTracepoint));

  g_array_set_clear_func (tracepoints, clear_tracepoint);
  take_formats (tracing_data, tracepoints);
  return tracepoints;
}

guint
ps_tracing_data_get_long_size (GBytes *tracing_data)
{
  guint long_size;

  take_head (tracing_data, &long_size);
  return long_size;
}

char *
ps_tracing_data_dup_strings (GBytes *tracing_data)
{
  PsCursor cursor = take_formats (tracing_data, NULL);
  PsCursor strings;

  ps_cursor_take (&cursor, ps_cursor_u32 (&cursor)); /* kallsyms */
  strings = ps_cursor_sub (&cursor, ps_cursor_u32 (&cursor));
  return strings.size > 0 ? g_strndup ((const char *) strings.data, strings.size) : NULL;
}
