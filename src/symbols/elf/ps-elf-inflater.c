/* libelf could inflate zlib, but only a whole section and at a third of ISA-L's speed, and before
 * 0.189 it knows no zstd. */

#include "config.h"

#include "ps-elf-inflater.h"

#include <dlfcn.h>
#include <glib/gi18n.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "ps-alloc.h"
#include "ps-dwarf-cursor.h"
#include "ps-read.h"
#include "ps-text.h"

#define COMPRESS_ZSTD 2 /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */

/* Deflate cannot do better than 1032 to 1, and no debug section comes near that with zstd. */
#define MAX_RATIO 1100

#define INPUT_SIZE (64 << 10)
#define SCRATCH_SIZE (512 << 10)
#define MAX_STEP (1 << 30) /* ISA-L counts in 32 bits */

/* The start of this is a checkpoint, as far as the window at the end of `zlib` is filled. */
typedef struct
{
  guint64 at; /* in the file, of what comes after the input */
  struct inflate_state zlib;
} State;

#define WINDOW_AT G_STRUCT_OFFSET (State, zlib.tmp_out_buffer)

G_STATIC_ASSERT (sizeof (State) - WINDOW_AT - G_SIZEOF_MEMBER (State, zlib.tmp_out_buffer) < 8);

struct _PsElfInflater
{
  const PsElfFile *file;
  guint64 end;
  State state;
  ZSTD_DStream *zstd; /* NULL for zlib */
  gboolean at_end;    /* of the stream, or of one of zstd's frames */
  ZSTD_inBuffer input;
  guint8 *scratch;
  guint8 buffer[INPUT_SIZE];
};

void
ps_elf_file_refuse_section (const PsElfFile *self,
                            const PsElfSection *section,
                            PsError code,
                            GError **error)
{
  g_autofree char *path = ps_text_sanitize (self->path, -1);
  g_autofree char *name = ps_text_sanitize (section->name, -1);

  if (code == PS_ERROR_UNSUPPORTED)
    g_set_error (error, PS_ERROR, code,
                 _ ("Section %s of “%s” is compressed in a way that is not known."), name, path);
  else if (code == PS_ERROR_LIMIT)
    g_set_error (error, PS_ERROR, code, _ ("Section %s of “%s” is too large to read."), name, path);
  else
    g_set_error (error, PS_ERROR, code, _ ("Section %s of “%s” is damaged."), name, path);
}

gboolean
ps_elf_section_is_compressed (const PsElfSection *section)
{
  return (section->header.sh_flags & SHF_COMPRESSED) || g_str_has_prefix (section->name, ".zdebug");
}

gboolean
ps_elf_file_get_compression (const PsElfFile *self,
                             const PsElfSection *section,
                             PsCompression *compression,
                             GError **error)
{
  const GElf_Shdr *header = &section->header;
  guint word = self->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  g_autoptr (GBytes) prefix =
      ps_elf_file_read_range (self, header->sh_offset, MIN (header->sh_size, sizeof (Elf64_Chdr)));
  PsCursor cursor = ps_elf_file_cursor (self, prefix);
  guint32 method = ELFCOMPRESS_ZLIB;
  PsError code;
  guint64 size;

  if (header->sh_flags & SHF_COMPRESSED)
    {
      method = ps_cursor_u32 (&cursor);
      ps_cursor_seek (&cursor, word);
      size = ps_cursor_sized (&cursor, word);
      ps_cursor_take (&cursor, word);
    }
  else
    {
      /* "ZLIB", then a size that is big-endian on every machine. */
      cursor.swap = G_BYTE_ORDER != G_BIG_ENDIAN;
      ps_cursor_take (&cursor, 4);
      size = ps_cursor_u64 (&cursor);
    }

  *compression = (PsCompression){ method == COMPRESS_ZSTD, header->sh_offset + cursor.at,
                                  header->sh_offset + header->sh_size, size };
  if (prefix == NULL || header->sh_size > self->status.st_size - header->sh_offset)
    code = PS_ERROR_TRUNCATED;
  else if (cursor.overrun || size / MAX_RATIO > header->sh_size + 1024 || size > G_MAXSSIZE)
    code = PS_ERROR_CORRUPT;
  else if (method != ELFCOMPRESS_ZLIB && method != COMPRESS_ZSTD)
    code = PS_ERROR_UNSUPPORTED;
  else
    return TRUE;

  ps_elf_file_refuse_section (self, section, code, error);
  return FALSE;
}

PsElfInflater *
ps_elf_inflater_new (const PsElfFile *file, const PsCompression *compression)
{
  PsElfInflater *self = g_new0 (PsElfInflater, 1);

  self->file = file;
  self->state.at = compression->start;
  self->end = compression->end;
  self->zstd = compression->is_zstd ? ZSTD_createDStream () : NULL;
  if (compression->is_zstd && self->zstd == NULL)
    ps_exit_for_memory ();
  isal_inflate_init (&self->state.zlib);
  self->state.zlib.crc_flag = ISAL_ZLIB;
  return self;
}

void
ps_elf_inflater_free (PsElfInflater *self)
{
  ZSTD_freeDStream (self->zstd);
  g_free (self->scratch);
  g_free (self);
}

/* A mapping of the input would come to count as our memory, all of it. */
static gboolean
refill (PsElfInflater *self)
{
  gsize size = MIN (self->end - self->state.at, INPUT_SIZE);
  guint64 at = self->state.at;

  self->input = (ZSTD_inBuffer){ self->buffer, size, 0 };
  self->state.at += size;
  if (self->file->contents == NULL)
    return ps_read_at (self->file->fd, self->buffer, size, at);

  self->input.src = (const guint8 *) g_bytes_get_data (self->file->contents, NULL) + at;
  return TRUE;
}

static gboolean
step_zlib (PsElfInflater *self, ZSTD_outBuffer *output)
{
  struct inflate_state *zlib = &self->state.zlib;
  int result;

  zlib->next_in = (guint8 *) self->input.src + self->input.pos;
  zlib->avail_in = self->input.size - self->input.pos;
  zlib->next_out = output->dst;
  zlib->avail_out = output->size;
  result = isal_inflate (zlib);

  self->input.pos = self->input.size - zlib->avail_in;
  output->pos = output->size - zlib->avail_out;
  self->at_end = zlib->block_state == ISAL_BLOCK_FINISH;
  return result == ISAL_DECOMP_OK;
}

static gboolean
step_zstd (PsElfInflater *self, ZSTD_outBuffer *output)
{
  gsize result = ZSTD_decompressStream (self->zstd, output, &self->input);

  if (ZSTD_getErrorCode (result) == ZSTD_error_memory_allocation)
    ps_exit_for_memory ();
  self->at_end = result == 0;
  return !ZSTD_isError (result);
}

/* FALSE unless it got any further. */
static gboolean
step (PsElfInflater *self, ZSTD_outBuffer *output)
{
  gsize before;

  if (self->input.pos == self->input.size && !refill (self))
    return FALSE;

  before = self->input.pos;
  return (self->zstd != NULL ? step_zstd (self, output) : step_zlib (self, output)) &&
         (output->pos > 0 || self->input.pos > before);
}

gboolean
ps_elf_inflater_read (PsElfInflater *self, guint8 *to, guint64 size)
{
  if (to == NULL && self->scratch == NULL)
    self->scratch = g_malloc (SCRATCH_SIZE);

  for (guint64 done = 0; done < size;)
    {
      ZSTD_outBuffer output = { to != NULL ? to + done : self->scratch,
                                MIN (size - done, to != NULL ? MAX_STEP : SCRATCH_SIZE), 0 };

      if (!step (self, &output))
        return FALSE;
      done += output.pos;
    }
  return TRUE;
}

gboolean
ps_elf_inflater_finish (PsElfInflater *self)
{
  guint8 extra;
  ZSTD_outBuffer output = { &extra, 1, 0 };

  while (!self->at_end)
    if (!step (self, &output) || output.pos > 0)
      return FALSE;
  return TRUE;
}

GBytes *
ps_elf_inflater_save (const PsElfInflater *self)
{
  gsize size = WINDOW_AT + self->state.zlib.tmp_out_valid;
  State *copy = g_malloc0 (MAX (size, sizeof (State)));

  memcpy (copy, &self->state, size);
  copy->at -= self->input.size - self->input.pos;
  copy->zlib.next_in = copy->zlib.next_out = NULL;
  return g_bytes_new_take (g_realloc (copy, size), size);
}

gboolean
ps_elf_inflater_restore (PsElfInflater *self, GBytes *checkpoint)
{
  gsize size;
  const void *data = g_bytes_get_data (checkpoint, &size);

  if (size < WINDOW_AT || size > sizeof (State))
    return FALSE;

  memcpy (&self->state, data, size);
  self->input = (ZSTD_inBuffer){ 0 };
  self->at_end = FALSE;
  return self->state.at <= self->end;
}

gboolean
ps_elf_inflater_agrees (const PsElfInflater *self, GBytes *checkpoint)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (checkpoint, &size);

  return size >= WINDOW_AT && memcmp (data + G_STRUCT_OFFSET (State, zlib.crc),
                                      &self->state.zlib.crc, sizeof self->state.zlib.crc) == 0;
}

/* ISA-L does not tell its version when it runs, so its file stands for it. */
char *
ps_elf_inflater_dup_version (void)
{
  struct stat status = { 0 };
  Dl_info library;

  if (dladdr ((void *) isal_inflate, &library) == 0 || stat (library.dli_fname, &status) != 0)
    stat ("/proc/self/exe", &status);
  return g_strdup_printf ("%zu %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, sizeof (State),
                          (gint64) status.st_size, (gint64) status.st_mtime);
}
