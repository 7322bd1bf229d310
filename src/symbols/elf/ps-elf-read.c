/* The contents of ELF sections. */

#include "config.h"

#include <lzma.h>

#include "ps-alloc.h"
#include "ps-file-bytes.h"
#include "ps-elf-inflater.h"

#define MAX_MINI_DEBUG_SIZE (256 << 20)

static GBytes *
fail (const PsElfFile *self, const PsElfSection *section, PsError code, GError **error)
{
  ps_elf_file_refuse_section (self, section, code, error);
  return NULL;
}

GBytes *
ps_elf_file_read (const PsElfFile *self, const PsElfSection *section, GError **error)
{
  g_autoptr (PsElfInflater) inflater = NULL;
  g_autoptr (GBytes) bytes = NULL;
  PsCompression compression;
  guint8 *to;

  if (!ps_elf_section_is_compressed (section))
    {
      bytes = ps_elf_file_read_range (self, section->header.sh_offset, section->header.sh_size);
      return bytes != NULL ? g_steal_pointer (&bytes)
                           : fail (self, section, PS_ERROR_TRUNCATED, error);
    }

  if (!ps_elf_file_get_compression (self, section, &compression, error))
    return NULL;
  bytes = ps_file_bytes_allocate (compression.size, &to);
  if (bytes == NULL)
    return fail (self, section, PS_ERROR_LIMIT, error);

  inflater = ps_elf_inflater_new (self, &compression);
  if (!ps_elf_inflater_read (inflater, to, compression.size) || !ps_elf_inflater_finish (inflater))
    return fail (self, section, PS_ERROR_CORRUPT, error);
  return g_steal_pointer (&bytes);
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

  if (result == LZMA_MEM_ERROR)
    ps_exit_for_memory ();
  if (result == LZMA_STREAM_END)
    return ps_elf_file_new (ps_file_bytes_to_fd (image->data, image->len), self->path, error);

  fail (self, section, result == LZMA_OK ? PS_ERROR_LIMIT : PS_ERROR_CORRUPT, error);
  return NULL;
}
