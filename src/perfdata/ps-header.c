/* The start of a recording: byte order, mode, the attr table, and where everything else lies. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-file-private.h"

#define OLD_HEADER_SIZE 72 /* before there were optional sections */
#define RANGE_SIZE 16
#define EVENT_TYPE_SIZE 72
#define MAX_ATTR_SIZE 4096 /* the kernel takes no more than a page */

typedef struct
{
  guint64 offset, size;
} Range;

typedef struct
{
  guint64 size, attr_size;
  Range attrs, data, event_types;
  guint64 section_bits[PS_HEADER_N_SECTIONS / 64];
} Header;

static Range
take_range (PsCursor *cursor)
{
  Range range;

  range.offset = ps_cursor_u64 (cursor);
  range.size = ps_cursor_u64 (cursor);
  return range;
}

static gboolean
is_in_file (const PsFile *self, Range range)
{
  guint64 size = ps_file_part (self, 0)->size;

  return range.offset <= size && range.size <= size - range.offset;
}

static gboolean
is_readable (const PsFile *self, Range range)
{
  return is_in_file (self, range) && range.size <= PS_MAX_SECTION_SIZE;
}

/* @range must be readable. */
static GBytes *
read_range (const PsFile *self, Range range, GError **error)
{
  g_autofree guint8 *bytes = g_malloc (range.size);

  if (!ps_file_read_at (self, ps_file_part (self, 0)->fd, bytes, range.size, range.offset, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&bytes), range.size);
}

static gboolean
has_section (const Header *header, guint section)
{
  return header->section_bits[section / 64] >> section % 64 & 1;
}

/* The bitmap is an array of the producer's longs, so a 32-bit big-endian one has the halves of
 * each word the other way round. Every perf that has sections writes the host name. */
static void
take_section_bits (Header *header, PsCursor *cursor)
{
  for (guint i = 0; i < G_N_ELEMENTS (header->section_bits); i++)
    header->section_bits[i] = ps_cursor_u64 (cursor);

  if (ps_is_big_endian (cursor->swap) && !has_section (header, PS_HEADER_HOSTNAME) &&
      (has_section (header, PS_HEADER_HOSTNAME + 32) || (guint32) header->section_bits[0] == 0))
    for (guint i = 0; i < G_N_ELEMENTS (header->section_bits); i++)
      header->section_bits[i] = header->section_bits[i] << 32 | header->section_bits[i] >> 32;
}

static gboolean
fail_cut (const PsFile *self, GError **error)
{
  guint size = MIN (ps_file_part (self, 0)->size, G_MAXUINT);

  g_set_error (
      error, PS_ERROR, PS_ERROR_TRUNCATED,
      ngettext ("“%s” is cut short: it ends after %u byte, before its events are described",
                "“%s” is cut short: it ends after %u bytes, before its events are described", size),
      self->display_name, size);
  return FALSE;
}

static gboolean
read_ids (PsFile *self, const PsAttr *attr, Range range, guint64 *budget, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  PsCursor cursor;

  /* Lists do not overlap, so together they are no longer than the file. */
  if (!is_readable (self, range) || range.size > *budget)
    {
      if (*budget > 0 && range.size > 0)
        ps_file_warn (self, TRUE,
                      _ ("The list of ids of event %u is damaged, so some samples may not be "
                         "matched to their event."),
                      attr->index);
      *budget -= MIN (*budget, ps_file_part (self, 0)->size / 16 + 1);
      return TRUE;
    }

  *budget -= range.size;
  bytes = read_range (self, range, error);
  if (bytes == NULL)
    return FALSE;

  cursor = ps_bytes_cursor (bytes, self->swap);
  while (ps_cursor_left (&cursor) >= 8)
    if (!ps_file_add_id (self, attr, ps_cursor_u64 (&cursor), error))
      return FALSE;

  return TRUE;
}

static gboolean
read_attrs (PsFile *self, const Header *header, GError **error)
{
  guint64 budget = ps_file_part (self, 0)->size;
  guint8 entry[MAX_ATTR_SIZE + RANGE_SIZE];

  if (header->attr_size < PERF_ATTR_SIZE_VER0 + RANGE_SIZE || header->attr_size > sizeof entry ||
      header->attrs.size < header->attr_size)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT,
                   _ ("The header of “%s” is damaged: its table of events has an impossible size"),
                   self->display_name);
      return FALSE;
    }

  if (!is_in_file (self, header->attrs))
    return fail_cut (self, error);

  for (guint64 i = 0; i < header->attrs.size / header->attr_size; i++)
    {
      PsCursor cursor = ps_cursor (entry, header->attr_size, self->swap);
      const PsAttr *attr;

      if (!ps_file_read_at (self, ps_file_part (self, 0)->fd, entry, header->attr_size,
                            header->attrs.offset + i * header->attr_size, error))
        return FALSE;

      attr =
          ps_file_add_attr (self, ps_cursor_sub (&cursor, header->attr_size - RANGE_SIZE), error);
      if (attr == NULL || !read_ids (self, attr, take_range (&cursor), &budget, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
read_event_types (PsFile *self, Range range, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  PsCursor cursor;

  if (!is_readable (self, range))
    return TRUE;

  bytes = read_range (self, range, error);
  if (bytes == NULL)
    return FALSE;

  cursor = ps_bytes_cursor (bytes, self->swap);
  while (ps_cursor_left (&cursor) >= EVENT_TYPE_SIZE)
    ps_file_add_event_type (self, ps_cursor_sub (&cursor, EVENT_TYPE_SIZE));
  return TRUE;
}

/* A Range for each set bit follows the records. */
static gboolean
read_sections (PsFile *self, const Header *header, guint64 table, GError **error)
{
  guint n_lost = 0;
  guint64 at = table;

  for (guint section = 0; section < PS_HEADER_N_SECTIONS; section++)
    {
      guint8 entry[RANGE_SIZE] = { 0 };
      PsCursor cursor = ps_cursor (entry, sizeof entry, self->swap);
      Range range = { at, RANGE_SIZE };
      GBytes *bytes;

      if (!has_section (header, section))
        continue;

      at += RANGE_SIZE;
      if (is_in_file (self, range))
        {
          if (!ps_file_read_at (self, ps_file_part (self, 0)->fd, entry, sizeof entry, range.offset,
                                error))
            return FALSE;
          range = take_range (&cursor);
        }

      if (!is_in_file (self, range) ||
          (ps_file_wants_section (section) && !is_readable (self, range)))
        n_lost++;
      else if (ps_file_wants_section (section))
        {
          bytes = read_range (self, range, error);
          if (bytes == NULL)
            return FALSE;
          ps_file_set_section (self, section, bytes);
        }
    }

  if (n_lost > 0)
    ps_file_warn (
        self, TRUE,
        ngettext ("%u section of the header, which follows the records at offset %s, is cut off or "
                  "damaged. Event names, build ids or details of the machine may be missing.",
                  "%u sections of the header, which follow the records at offset %s, are cut off "
                  "or damaged. Event names, build ids or details of the machine may be missing.",
                  n_lost),
        n_lost, ps_offset_text (table).text);
  return TRUE;
}

/* A data size of zero is left by a recorder that was killed, and by one that had nothing to write.
 * The second is followed at once by the section table, which cannot be taken for a record. */
static gboolean
is_unfinished (const PsFile *self, const Header *header)
{
  guint8 entry[RANGE_SIZE] = { 0 };
  PsCursor cursor = ps_cursor (entry, sizeof entry, self->swap);
  Range first;

  if (header->data.size != 0)
    return FALSE;
  if (!ps_file_read_at (self, ps_file_part (self, 0)->fd, entry, sizeof entry, header->data.offset,
                        NULL))
    return TRUE;

  first = take_range (&cursor);
  return first.offset <= header->data.offset || !is_in_file (self, first);
}

static gboolean
locate_records (PsFile *self, const Header *header, GError **error)
{
  PsPart *part = ps_file_part (self, 0);

  /* The records nearly always follow the table of events, which is known to be in the file. */
  if (header->data.offset > part->size || header->data.offset < OLD_HEADER_SIZE)
    {
      part->start = header->attrs.offset + header->attrs.size;
      if (header->data.size > 0 && header->data.size <= part->size - part->start)
        part->end = part->start + header->data.size;
      ps_file_warn (
          self, TRUE,
          _ ("The header is wrong about where its records are, so they were looked for from offset "
             "%s. Event names, build ids and details of the machine are missing."),
          ps_offset_text (part->start).text);
      return TRUE;
    }

  part->start = header->data.offset;
  if (is_unfinished (self, header))
    {
      ps_file_warn (self, TRUE,
                    _ ("The recording was not finished: perf was killed or is still running. The "
                       "records up to offset %s were read; event names, build ids and details of "
                       "the machine are missing."),
                    ps_offset_text (part->size).text);
      return TRUE;
    }

  if (!is_in_file (self, header->data))
    {
      ps_file_warn (
          self, TRUE,
          _ ("The file is cut short: it ends at offset %s, but its records should go on to %s. The "
             "later records, event names, build ids and details of the machine are missing."),
          ps_offset_text (part->size).text,
          ps_offset_text (header->data.offset + header->data.size).text);
      return TRUE;
    }

  part->end = part->start + header->data.size;
  part->open_ended = FALSE;
  return read_sections (self, header, part->end, error);
}

gboolean
ps_file_read_header (PsFile *self, GError **error)
{
  PsPart *part = ps_file_part (self, 0);
  guint8 head[PS_SNIFF_SIZE];
  PsCursor cursor = ps_cursor (head, MIN (sizeof head, part->size), FALSE);
  Header header = { 0 };
  guint64 magic;

  if (part->size == 0)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_EMPTY, _ ("“%s” is empty"), self->display_name);
      return FALSE;
    }

  if (!ps_file_read_at (self, part->fd, head, cursor.size, 0, error))
    return FALSE;
  if (cursor.size < 8 && memcmp (head, "PERFILE2", cursor.size) == 0)
    return fail_cut (self, error);
  if (!ps_has_perf_magic (head, cursor.size))
    return ps_file_fail_foreign (self, head, cursor.size, error);

  /* The first magic was a string, the same in either byte order. There the size tells. */
  magic = ps_cursor_u64 (&cursor);
  header.size = ps_cursor_u64 (&cursor);
  self->swap =
      magic == GUINT64_SWAP_LE_BE (PS_MAGIC) || (magic != PS_MAGIC && header.size > G_MAXUINT32);
  self->info.big_endian = ps_is_big_endian (self->swap);
  cursor.swap = self->swap;
  if (self->swap)
    header.size = GUINT64_SWAP_LE_BE (header.size);

  if (header.size == PS_PIPE_HEADER_SIZE)
    {
      self->info.pipe_mode = TRUE;
      part->start = PS_PIPE_HEADER_SIZE;
      return TRUE;
    }

  header.attr_size = ps_cursor_u64 (&cursor);
  header.attrs = take_range (&cursor);
  header.data = take_range (&cursor);
  header.event_types = take_range (&cursor);
  if (header.size != OLD_HEADER_SIZE)
    take_section_bits (&header, &cursor);
  if (cursor.overrun)
    return fail_cut (self, error);

  self->wants_siblings = has_section (&header, PS_HEADER_DIR_FORMAT);
  return read_attrs (self, &header, error) && read_event_types (self, header.event_types, error) &&
         locate_records (self, &header, error);
}
