#include "ps-jitdump.h"

#include "ps-cursor.h"
#include "ps-id-map.h"
#include "ps-sort.h"

#define MAGIC 0x4a695444
#define MAX_VERSION 2 /* the specification calls itself 2, and has files say 1 */
#define HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define FLAG_CPU_CLOCK 1

/* As much of a record as is read. A load's name must end within the first limit. */
#define MAX_LOAD_SIZE (1 << 16)
#define MAX_TABLE_SIZE (1 << 26)

/* V8 and LLVM move the addresses of their lines by the size of the ELF header that `perf inject`
 * puts before the code. V8 can be known by what it fills the header's padding with. */
#define LINE_BIAS 64
#define V8_MARK 0xdeadbeef

#define LINE_FIXED_SIZE 16 /* an address, a line and a column; then comes the file name */
#define MAX_PADDING 7
#define SAME_FILE "\xff"

enum
{
  RECORD_LOAD,
  RECORD_MOVE,
  RECORD_LINES,
  RECORD_CLOSE,
  RECORD_UNWINDING,
};

typedef struct
{
  FILE *file;
  gboolean swap;
  guint64 line_bias;
  GByteArray *buffer;
  PsCodeMap *map;
  PsIdMap loads;     /* from the runtime's code index to the piece */
  PsIdMap unclaimed; /* from a code address to the index in `line_runs` that awaits its load */
  GArray *line_runs; /* LineRun */
  GBytes *eh_frame;  /* for the next load */
} Reader;

typedef struct
{
  guint32 first, n;
  gsize lost_name_length; /* when the lines have no file, how long its name is */
} LineRun;

/* Reads @size bytes and keeps the first @limit. FALSE when the file ends before those. */
static gboolean
read_bytes (Reader *self, guint32 size, guint32 limit, PsCursor *cursor)
{
  guint32 kept = MIN (size, limit);

  /* In steps, so that a size that the file does not have allocates nothing. */
  g_byte_array_set_size (self->buffer, 0);
  while (self->buffer->len < kept)
    {
      guint32 at = self->buffer->len;
      guint32 step = MIN (kept - at, MAX_LOAD_SIZE);

      g_byte_array_set_size (self->buffer, at + step);
      if (fread (self->buffer->data + at, 1, step, self->file) != step)
        return FALSE;
    }

  if (size > kept && fseeko (self->file, size - kept, SEEK_CUR) != 0)
    return FALSE;
  *cursor = ps_cursor (self->buffer->data, kept, self->swap);
  return TRUE;
}

/* V8 ends a function's name with " FILE:LINE:COLUMN". Gives that file to the lines that lack one.
 */
static gboolean
restore_file (Reader *self, const LineRun *run, const char *name)
{
  const char *end = name + strlen (name);
  g_autofree char *file = NULL;
  const char *kept;

  for (guint i = 0; i < 2 && end != NULL; i++)
    end = memrchr (name, ':', end - name);
  if (end == NULL || (gsize) (end - name) <= run->lost_name_length ||
      *(end - run->lost_name_length - 1) != ' ')
    return FALSE;

  file = g_strndup (end - run->lost_name_length, run->lost_name_length);
  kept = g_string_chunk_insert_const (self->map->strings, file);
  for (guint32 i = 0; i < run->n; i++)
    g_array_index (self->map->lines, PsCodeLine, run->first + i).file = kept;
  return TRUE;
}

static gboolean
read_load (Reader *self, PsCursor *record, guint64 time)
{
  PsCodePiece details = { .time = time, .eh_frame = g_steal_pointer (&self->eh_frame) };
  guint32 n_pieces = self->map->pieces->len;
  guint64 start, size, index;
  const char *name;
  guint32 run;

  ps_cursor_take (record, 16); /* pid, tid and a second copy of the address */
  start = ps_cursor_u64 (record);
  size = ps_cursor_u64 (record);
  index = ps_cursor_u64 (record);
  name = ps_cursor_string (record);
  if (record->overrun)
    return FALSE;

  run = ps_id_map_get (&self->unclaimed, start);
  if (run != PS_NONE)
    {
      LineRun *lines = &g_array_index (self->line_runs, LineRun, run);

      details.first_line = lines->first;
      if (lines->lost_name_length == 0 || restore_file (self, lines, name))
        details.n_lines = lines->n;
      lines->n = 0;
    }

  if (!ps_code_map_add (self->map, start, size, name, details))
    return FALSE;
  if (size > 0)
    ps_id_map_set (&self->loads, index, n_pieces);
  return TRUE;
}

static gboolean
read_move (Reader *self, PsCursor *record, guint64 time)
{
  PsCodePiece piece;
  guint32 load;
  guint64 start;

  ps_cursor_take (record, 24); /* pid, tid, a second copy of the new address, and the old one */
  start = ps_cursor_u64 (record);
  ps_cursor_u64 (record); /* the size, which cannot change */
  load = ps_id_map_get (&self->loads, ps_cursor_u64 (record));
  if (record->overrun || load == PS_NONE)
    return !record->overrun;

  piece = g_array_index (self->map->pieces, PsCodePiece, load);
  if (start > G_MAXUINT64 - piece.size)
    return FALSE;

  piece.start = start;
  piece.time = time;
  piece.order = self->map->pieces->len;
  g_array_append_val (self->map->pieces, piece);
  return TRUE;
}

static int
compare_lines (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsCodeLine *) a)->offset, ((const PsCodeLine *) b)->offset);
}

/* Adds the lines of @count entries, whose names end with a NUL or, when @name_length is not zero,
 * are that long and of no use. FALSE when that does not account for @record. */
static gboolean
read_entries (Reader *self, PsCursor record, guint64 start, guint64 count, gsize name_length)
{
  const char *file = NULL;

  for (guint64 i = 0; i < count; i++)
    {
      guint64 offset = ps_cursor_u64 (&record) - self->line_bias - start;
      PsCodeLine line = { offset, ps_cursor_u32 (&record) };
      const char *name;

      ps_cursor_take (&record, 4 + name_length); /* the column too */
      name = ps_cursor_string (&record);
      if (record.overrun || offset > G_MAXUINT32 || (name_length > 0 && *name != '\0'))
        return FALSE;

      if (strcmp (name, SAME_FILE) != 0 && g_strcmp0 (name, file) != 0)
        file = g_string_chunk_insert_const (self->map->strings, name);
      line.file = file;
      if (name_length > 0 || (file != NULL && *file != '\0'))
        g_array_append_val (self->map->lines, line);
    }
  return self->line_bias == 0 || ps_cursor_left (&record) <= MAX_PADDING;
}

/* Lines come before the load of their code. Their record says where the next one starts, so
 * entries that make no sense cost only the lines of one function. */
static void
read_lines (Reader *self, PsCursor *record)
{
  GArray *lines = self->map->lines;
  LineRun run = { lines->len };
  guint64 start = ps_cursor_u64 (record);
  guint64 count = ps_cursor_u64 (record);
  gsize size = ps_cursor_left (record);
  gboolean ok = read_entries (self, *record, start, count, 0);

  /* The V8 of Node.js 20 writes as many stray bytes as the file's name has, NULs among them. The
   * entries of one file can still be told apart, since they are equally long. */
  for (gsize padding = 0;
       !ok && self->line_bias != 0 && count > 0 && padding <= MIN (size, MAX_PADDING); padding++)
    if ((size - padding) % count == 0 && (size - padding) / count > LINE_FIXED_SIZE + 1)
      {
        g_array_set_size (lines, run.first);
        run.lost_name_length = (size - padding) / count - LINE_FIXED_SIZE - 1;
        ok = read_entries (self, *record, start, count, run.lost_name_length);
      }

  if (!ok)
    g_array_set_size (lines, run.first);
  run.n = lines->len - run.first;
  if (run.n > 0)
    ps_sort (&g_array_index (lines, PsCodeLine, run.first), run.n, sizeof (PsCodeLine),
             compare_lines, NULL);
  ps_id_map_set (&self->unclaimed, start, self->line_runs->len);
  g_array_append_val (self->line_runs, run);
}

/* LLVM has no mark. But it gives a line to the first byte of a function, so its lowest offset is
 * the bias itself, while that of other runtimes is the length of their shortest prologue. */
static void
remove_unmarked_bias (GArray *lines)
{
  guint32 lowest = G_MAXUINT32;

  for (guint i = 0; i < lines->len; i++)
    lowest = MIN (lowest, g_array_index (lines, PsCodeLine, i).offset);
  for (guint i = 0; lowest == LINE_BIAS && i < lines->len; i++)
    g_array_index (lines, PsCodeLine, i).offset -= LINE_BIAS;
}

/* The data is an .eh_frame and then its .eh_frame_hdr, which V8 also writes alone. */
static void
read_unwinding (Reader *self, PsCursor *record)
{
  guint64 size = ps_cursor_u64 (record);
  guint64 index_size = ps_cursor_u64 (record);
  const guint8 *data;

  ps_cursor_u64 (record); /* how much of it is mapped */
  data = ps_cursor_take (record, size);
  self->eh_frame = !record->overrun && !self->swap && index_size < size
                       ? ps_code_map_intern_eh_frame (self->map, data, size - index_size)
                       : NULL;
}

/* The size of the header, or zero. */
static guint32
read_header (Reader *self, PsJitdumpInfo *info)
{
  PsCursor header;
  guint32 magic, version, size;

  if (!read_bytes (self, HEADER_SIZE, HEADER_SIZE, &header))
    return 0;

  magic = ps_cursor_u32 (&header);
  header.swap = self->swap = magic == GUINT32_SWAP_LE_BE (MAGIC);
  version = ps_cursor_u32 (&header);
  size = ps_cursor_u32 (&header);
  ps_cursor_u32 (&header); /* the machine */
  self->line_bias = ps_cursor_u32 (&header) == V8_MARK ? LINE_BIAS : 0;
  info->pid = ps_cursor_u32 (&header);
  ps_cursor_u64 (&header); /* when it was made; V8 gives that by another clock */
  info->cpu_clock = (ps_cursor_u64 (&header) & FLAG_CPU_CLOCK) != 0;

  if ((magic != MAGIC && !self->swap) || version > MAX_VERSION || size < HEADER_SIZE)
    return 0;
  return read_bytes (self, size - HEADER_SIZE, 0, &header) ? size : 0;
}

/* The offset of a malformed record, or zero. A last record that is cut is usual, since runtimes
 * write through a buffer; so are zeros, from those that write into a mapping. */
static guint64
read_records (Reader *self, guint64 offset)
{
  PsCursor record;

  while (read_bytes (self, RECORD_HEADER_SIZE, RECORD_HEADER_SIZE, &record))
    {
      guint32 kind = ps_cursor_u32 (&record);
      guint32 size = ps_cursor_u32 (&record);
      guint64 time = ps_cursor_u64 (&record);

      if (size < RECORD_HEADER_SIZE)
        return (kind | size | time) == 0 ? 0 : offset;
      if (!read_bytes (self, size - RECORD_HEADER_SIZE,
                       kind == RECORD_LINES || kind == RECORD_UNWINDING ? MAX_TABLE_SIZE
                                                                        : MAX_LOAD_SIZE,
                       &record))
        return size > MAX_TABLE_SIZE ? offset : 0;

      if (kind == RECORD_LINES)
        read_lines (self, &record);
      else if (kind == RECORD_UNWINDING)
        read_unwinding (self, &record);
      else if ((kind == RECORD_LOAD && !read_load (self, &record, time)) ||
               (kind == RECORD_MOVE && !read_move (self, &record, time)))
        return offset;
      offset += size;
    }
  return 0;
}

PsCodeMap *
ps_jitdump_read (FILE *file, PsJitdumpInfo *info)
{
  g_autoptr (GByteArray) buffer = g_byte_array_sized_new (MAX_LOAD_SIZE);
  g_autoptr (GArray) line_runs = g_array_new (FALSE, FALSE, sizeof (LineRun));
  Reader reader = { .file = file, .buffer = buffer, .line_runs = line_runs };
  guint32 header_size;

  *info = (PsJitdumpInfo){ 0 };
  header_size = read_header (&reader, info);
  if (header_size == 0)
    return NULL;

  reader.map = ps_code_map_new ();
  info->damaged_at = read_records (&reader, header_size);
  if (reader.line_bias == 0)
    remove_unmarked_bias (reader.map->lines);
  ps_code_map_seal (reader.map);
  ps_id_map_clear (&reader.loads);
  ps_id_map_clear (&reader.unclaimed);
  return reader.map;
}
