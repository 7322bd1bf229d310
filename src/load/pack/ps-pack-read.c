#include "config.h"

#include "ps-pack-private.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "ps-error.h"
#include "ps-read.h"
#include "ps-text.h"

#define HEADER_SIZE (PS_PACK_MAGIC_SIZE + 4)
#define MAX_BLOCK_SIZE (PS_PACK_ROWS_PER_BLOCK * 65536)

typedef struct
{
  guint64 offset;
  guint32 size;
} Frame;

typedef struct
{
  PsRecords parent;
  PsAttrTable table;
  int fd;
  char *name;
  guint64 size;
  gboolean swap;
  GArray *blocks; /* Frame */

  /* The block that was read last. Rows are mostly asked for in order. */
  GMutex lock;
  guint32 cached_block;
  GBytes *cached;
  guint32 starts[PS_PACK_ROWS_PER_BLOCK + 1];
  guint n_cached;
} PsPack;

static void
free_pack (gpointer data)
{
  PsPack *self = data;

  ps_attr_table_clear (&self->table);
  close (self->fd);
  g_free (self->name);
  g_array_unref (self->blocks);
  g_bytes_unref (self->cached);
  g_mutex_clear (&self->lock);
  g_free (self);
}

int
ps_pack_open (const char *path)
{
  char magic[PS_PACK_MAGIC_SIZE];
  struct stat status;
  int fd;

  if (g_str_equal (path, "-"))
    fd = fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  else /* Opening a pipe just to look would cut its writer off. */
    fd = stat (path, &status) == 0 && S_ISREG (status.st_mode) ? open (path, O_RDONLY | O_CLOEXEC)
                                                               : -1;

  if (fd < 0 ||
      (ps_read_at (fd, magic, sizeof magic, 0) && memcmp (magic, PS_PACK_MAGIC, sizeof magic) == 0))
    return fd;

  close (fd);
  return -1;
}

static gboolean
read_u32 (const PsPack *self, guint64 offset, guint32 *value)
{
  if (!ps_read_at (self->fd, value, sizeof *value, offset))
    return FALSE;

  *value = GUINT32_FROM_LE (*value);
  return TRUE;
}

/* The frame whose size is at @offset, if all of it is in the file. */
static gboolean
find_frame (const PsPack *self, guint64 offset, Frame *frame)
{
  frame->offset = offset + 4;
  return read_u32 (self, offset, &frame->size) && frame->size > 0 &&
         frame->offset + frame->size <= self->size;
}

static GBytes *
inflate_frame (const PsPack *self, Frame frame, guint64 limit)
{
  g_autofree guint8 *packed = g_try_malloc (frame.size);
  g_autofree guint8 *bytes = NULL;
  gsize packed_size;
  guint64 size;

  if (packed == NULL || !ps_read_at (self->fd, packed, frame.size, frame.offset))
    return NULL;

  packed_size = ZSTD_findFrameCompressedSize (packed, frame.size);
  size = ZSTD_getFrameContentSize (packed, frame.size);
  if (ZSTD_isError (packed_size) || size > limit || (bytes = g_try_malloc (size)) == NULL ||
      ZSTD_decompress (bytes, size, packed, packed_size) != size)
    return NULL;

  return g_bytes_new_take (g_steal_pointer (&bytes), size);
}

/* Those after @frame, which then is theirs. Only the first have enclosures. */
static gboolean
read_tables (PsPack *self, PsProfile *profile, Frame *frame, GError **error)
{
  g_autoptr (GBytes) tables = NULL;
  PsCodec codec = { NULL };
  gboolean is_first = frame->offset == HEADER_SIZE;
  guint64 allowance = is_first ? PS_PACK_INFLATION_ALLOWANCE : 0;
  guint32 version = 0;

  if (read_u32 (self, PS_PACK_MAGIC_SIZE, &version) && version > PS_PACK_VERSION)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                   _ ("“%s” was packed by a newer Perfscope, in format version %u. This one reads "
                      "versions up to %u."),
                   self->name, version, PS_PACK_VERSION);
      return FALSE;
    }

  if (!find_frame (self, frame->offset + frame->size, frame))
    {
      g_set_error (error, PS_ERROR, PS_ERROR_TRUNCATED,
                   _ ("“%s” is a Perfscope pack that is cut short before the end of its tables"),
                   self->name);
      return FALSE;
    }

  tables = inflate_frame (
      self, *frame, MIN ((guint64) frame->size * PS_PACK_MAX_INFLATION + allowance, G_MAXUINT32));
  if (tables != NULL && version > 0)
    {
      codec.in = ps_cursor (g_bytes_get_data (tables, NULL), g_bytes_get_size (tables), FALSE);
      codec.version = version;
      ps_pack_transfer_header (&codec, profile->info, &self->table);
      ps_pack_transfer_tables (&codec, profile, &self->table);
      if (version >= 2 && is_first)
        {
          profile->enclosures = ps_enclosures_new ();
          profile->free_enclosures = (GDestroyNotify) ps_enclosures_free;
          ps_pack_transfer_enclosures (&codec, profile->enclosures, profile);
        }
    }

  if (version == 0 || tables == NULL || codec.failed || ps_cursor_left (&codec.in) > 0)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT,
                   _ ("“%s” is a Perfscope pack whose tables are damaged"), self->name);
      return FALSE;
    }

  return TRUE;
}

/* Those after @last, which moves on. */
static void
find_blocks (PsProfile *profile, Frame *last)
{
  PsPack *self = (PsPack *) profile->records;
  guint32 n_rows = 0;
  Frame frame;

  if (self == NULL)
    return;

  for (; n_rows < profile->samples.n && find_frame (self, last->offset + last->size, &frame);
       n_rows += PS_PACK_ROWS_PER_BLOCK)
    {
      g_array_append_val (self->blocks, frame);
      *last = frame;
    }

  if (n_rows < profile->samples.n)
    {
      g_autofree char *offset =
          g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", last->offset + last->size);

      g_ptr_array_add (
          profile->warnings,
          g_strdup_printf (_ ("The pack is cut short or damaged at offset %s. All costs and "
                              "stacks are whole, but the later samples’ own records are lost."),
                           offset));
    }
}

static PsRecord
record_at (const PsPack *self, guint32 start, PsCursor *cursor)
{
  PsRecord record = { .swap = self->swap };

  *cursor = ps_cursor (g_bytes_get_data (self->cached, NULL), g_bytes_get_size (self->cached),
                       self->swap);
  ps_cursor_seek (cursor, start);
  record.type = ps_cursor_u32 (cursor);
  record.misc = ps_cursor_u16 (cursor);
  record.size = ps_cursor_u16 (cursor);
  cursor->overrun |= record.size < sizeof (struct perf_event_header);
  ps_cursor_seek (cursor, start);
  record.data = ps_cursor_take (cursor, record.size);
  return record;
}

static void
cache_block (PsPack *self, guint32 block)
{
  g_clear_pointer (&self->cached, g_bytes_unref);
  self->cached_block = block;
  self->n_cached = 0;

  if (block < self->blocks->len)
    self->cached = inflate_frame (self, g_array_index (self->blocks, Frame, block), MAX_BLOCK_SIZE);

  while (self->cached != NULL && self->n_cached < PS_PACK_ROWS_PER_BLOCK)
    {
      PsCursor cursor;

      record_at (self, self->starts[self->n_cached], &cursor);
      if (cursor.overrun)
        break;
      self->starts[++self->n_cached] = cursor.at;
    }
}

static GBytes *
read_record (PsRecords *records,
             const PsProfile *profile,
             guint32 row,
             PsRecord *record,
             GCancellable *cancellable,
             GError **error)
{
  PsPack *self = (PsPack *) records;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint index = row % PS_PACK_ROWS_PER_BLOCK;
  PsCursor cursor;

  if (self->cached == NULL || self->cached_block != row / PS_PACK_ROWS_PER_BLOCK)
    cache_block (self, row / PS_PACK_ROWS_PER_BLOCK);

  if (index >= self->n_cached)
    {
      g_set_error (
          error, PS_ERROR, PS_ERROR_CORRUPT,
          _ ("This sample’s record is in a part of “%s” that is missing, damaged or has changed"),
          self->name);
      return NULL;
    }

  *record = record_at (self, self->starts[index], &cursor);
  return g_bytes_ref (self->cached);
}

/* Reads the tables after @frame. @path is the pack's. */
static gboolean
read_run (PsProfileBuilder *builder, int fd, const char *path, Frame *frame, GError **error)
{
  PsProfile *profile = builder->profile;
  PsPack *self = g_new0 (PsPack, 1);
  struct stat status;

  self->parent = (PsRecords){ &self->table, read_record };
  self->fd = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  self->name = ps_text_sanitize (path, -1);
  self->size = fstat (fd, &status) == 0 ? status.st_size : 0;
  self->blocks = g_array_new (FALSE, FALSE, sizeof (Frame));
  ps_attr_table_init (&self->table);
  g_mutex_init (&self->lock);
  profile->records = &self->parent;
  profile->free_records = free_pack;
  profile->detail = PS_DETAIL_LINES;

  if (self->fd < 0)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("“%s” cannot be read, since too many files are open"), self->name);
      return FALSE;
    }

  ps_progress_report (&builder->progress, _ ("Reading records"), -1);
  if (!read_tables (self, profile, frame, error))
    return FALSE;

  self->swap = (profile->info->big_endian != 0) != (G_BYTE_ORDER == G_BIG_ENDIAN);
  profile->info->size = self->size;
  if (self->table.attrs->len == 0)
    g_clear_pointer (&profile->records, free_pack);

  ps_profile_builder_sum_events (builder);
  return TRUE;
}

static gboolean
read_runs (PsProfileBuilder *builder, int fd, GError **error)
{
  PsProfile *profile = builder->profile;
  Frame frame = { HEADER_SIZE, 0 };
  PsEnclosedRun *runs;
  guint n;

  if (!read_run (builder, fd, profile->path, &frame, error))
    return FALSE;

  n = profile->enclosures != NULL ? profile->enclosures->runs->len : 0;
  runs = n > 0 ? (PsEnclosedRun *) profile->enclosures->runs->data : NULL;
  for (guint i = 0; i < n; i++)
    {
      g_autofree char *path = g_build_filename (profile->path, runs[i].name, NULL);
      g_autoptr (PsProfileBuilder) other =
          ps_profile_builder_new (path, PS_DETAIL_LINES, &builder->progress);

      if (!read_run (other, fd, profile->path, &frame, error) ||
          (runs[i].profile = ps_profile_builder_finish (other, error)) == NULL)
        return FALSE;
    }

  find_blocks (profile, &frame);
  for (guint i = 0; i < n; i++)
    find_blocks (runs[i].profile, &frame);
  return TRUE;
}

gboolean
ps_pack_read (PsProfileBuilder *builder, int fd, GError **error)
{
  gboolean read = read_runs (builder, fd, error);

  close (fd);
  return read;
}
