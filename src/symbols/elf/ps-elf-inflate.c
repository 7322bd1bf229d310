/* The contents of ELF sections. libelf could inflate zlib, but at a third of libdeflate's speed,
 * and before 0.189 it knows no zstd. */

#include "config.h"

#include <glib/gi18n.h>
#include <libdeflate.h>
#include <lzma.h>
#include <sys/mman.h>
#include <zstd.h>

#include "ps-dwarf-cursor.h"
#include "ps-elf-file.h"
#include "ps-file-bytes.h"
#include "ps-parallel.h"
#include "ps-text.h"

#define COMPRESS_ZSTD 2 /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */

/* Deflate cannot do better than 1032 to 1, and no debug section comes near that with zstd. */
#define MAX_RATIO 1100
#define CLEAR_STEP (4 << 20)
#define MAX_MINI_DEBUG_SIZE (256 << 20)

static GBytes *
fail (const PsElfFile *self, const PsElfSection *section, PsError code, GError **error)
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
  return NULL;
}

typedef struct
{
  guint32 method;
  const guint8 *from;
  gsize from_size;
  guint8 *to;
  gsize size;
  gboolean done;
} Inflation;

static void
inflate (Inflation *self)
{
  struct libdeflate_decompressor *inflater;

  if (self->method == COMPRESS_ZSTD)
    self->done = ZSTD_decompress (self->to, self->size, self->from, self->from_size) == self->size;
  else if ((inflater = libdeflate_alloc_decompressor ()) != NULL)
    {
      self->done = libdeflate_zlib_decompress (inflater, self->from, self->from_size, self->to,
                                               self->size, NULL) == LIBDEFLATE_SUCCESS;
      libdeflate_free_decompressor (inflater);
    }
}

/* One stream cannot be shared out, but a second thread can have the kernel clear the pages ahead
 * of the first, which is a fifth of the work. */
static void
inflate_or_clear (guint index, guint worker, gpointer data)
{
  Inflation *self = data;

  if (index == 0)
    inflate (self);
  else
    for (gsize at = 0; at < self->size; at += CLEAR_STEP)
      madvise (self->to + at, MIN (self->size - at, CLEAR_STEP), MADV_POPULATE_WRITE);
}

GBytes *
ps_elf_file_read (const PsElfFile *self, const PsElfSection *section, GError **error)
{
  const GElf_Shdr *header = &section->header;
  guint word = self->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  g_autoptr (GBytes) stored = ps_elf_file_read_range (self, header->sh_offset, header->sh_size);
  g_autoptr (GBytes) inflated = NULL;
  guint32 method = ELFCOMPRESS_ZLIB;
  const guint8 *from;
  gsize from_size;
  PsCursor cursor;
  guint64 size;
  guint8 *to;
  Inflation inflation;

  if (stored == NULL)
    return fail (self, section, PS_ERROR_TRUNCATED, error);

  cursor = ps_elf_file_cursor (self, stored);
  if (header->sh_flags & SHF_COMPRESSED)
    {
      method = ps_cursor_u32 (&cursor);
      ps_cursor_seek (&cursor, word);
      size = ps_cursor_sized (&cursor, word);
      ps_cursor_take (&cursor, word);
    }
  else if (g_str_has_prefix (section->name, ".zdebug"))
    {
      /* "ZLIB", then a size that is big-endian on every machine. */
      cursor.swap = G_BYTE_ORDER != G_BIG_ENDIAN;
      ps_cursor_take (&cursor, 4);
      size = ps_cursor_u64 (&cursor);
    }
  else
    return g_steal_pointer (&stored);

  from_size = ps_cursor_left (&cursor);
  from = ps_cursor_take (&cursor, from_size);
  if (cursor.overrun || size / MAX_RATIO > from_size + 1024 || size > G_MAXSSIZE)
    return fail (self, section, PS_ERROR_CORRUPT, error);
  if (method != ELFCOMPRESS_ZLIB && method != COMPRESS_ZSTD)
    return fail (self, section, PS_ERROR_UNSUPPORTED, error);

  inflated = ps_file_bytes_allocate (size, &to);
  if (inflated == NULL)
    return fail (self, section, PS_ERROR_LIMIT, error);

  inflation = (Inflation){ method, from, from_size, to, size };
  ps_parallel_for (size >= 2 * CLEAR_STEP && size / 8 < from_size ? 2 : 1, inflate_or_clear,
                   &inflation);
  if (!inflation.done)
    return fail (self, section, PS_ERROR_CORRUPT, error);
  return g_steal_pointer (&inflated);
}

GBytes *
ps_elf_file_read_named (const PsElfFile *self, const char *name)
{
  const PsElfSection *section = ps_elf_file_find (self, name);

  return section != NULL ? ps_elf_file_read (self, section, NULL) : NULL;
}

PsElfFile *
ps_elf_file_open_mini_debug (const PsElfFile *self, GError **error)
{
  const PsElfSection *section = ps_elf_file_find (self, ".gnu_debugdata");
  g_autoptr (GBytes) packed = section != NULL ? ps_elf_file_read (self, section, error) : NULL;
  g_autoptr (GByteArray) image = g_byte_array_new ();
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret result;

  if (packed == NULL)
    return NULL;

  result = lzma_stream_decoder (&stream, MAX_MINI_DEBUG_SIZE, 0);
  stream.next_in = g_bytes_get_data (packed, &stream.avail_in);
  while (result == LZMA_OK && stream.total_out < MAX_MINI_DEBUG_SIZE)
    {
      g_byte_array_set_size (image, MAX (stream.total_out * 2, 1 << 16));
      stream.next_out = image->data + stream.total_out;
      stream.avail_out = image->len - stream.total_out;
      result = lzma_code (&stream, LZMA_FINISH);
    }
  g_byte_array_set_size (image, stream.total_out);
  lzma_end (&stream);

  if (result == LZMA_STREAM_END)
    return ps_elf_file_new (ps_file_bytes_to_fd (image->data, image->len), self->path, error);

  fail (self, section, result == LZMA_OK ? PS_ERROR_LIMIT : PS_ERROR_CORRUPT, error);
  return NULL;
}
