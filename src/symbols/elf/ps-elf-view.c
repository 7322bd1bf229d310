#include "config.h"

#include "ps-elf-view.h"

/* The null section and the table of names. */
#define N_OWN_SECTIONS 2

typedef struct
{
  GByteArray *out;
  guint word; /* the size of an address */
  gboolean big_endian;
} Writer;

static void
put (Writer *writer, guint size, guint64 value)
{
  for (guint i = 0; i < size; i++)
    {
      guint8 byte = value >> 8 * (writer->big_endian ? size - 1 - i : i);

      g_byte_array_append (writer->out, &byte, 1);
    }
}

static void
put_section_header (Writer *writer, guint name, guint type, gsize offset, gsize size)
{
  put (writer, 4, name);
  put (writer, 4, type);
  put (writer, writer->word, 0); /* flags */
  put (writer, writer->word, 0); /* address */
  put (writer, writer->word, offset);
  put (writer, writer->word, size);
  put (writer, 8, 0);            /* link and info */
  put (writer, writer->word, 1); /* alignment */
  put (writer, writer->word, 0); /* entry size */
}

/* A whole ELF file in which @sections are empty. */
static GByteArray *
write_headers (const GElf_Ehdr *like, const PsElfViewSection *sections, guint n_sections)
{
  gboolean is_64 = like->e_ident[EI_CLASS] == ELFCLASS64;
  Writer writer = { g_byte_array_new (), is_64 ? 8 : 4, like->e_ident[EI_DATA] == ELFDATA2MSB };
  gsize header_size = is_64 ? sizeof (Elf64_Ehdr) : sizeof (Elf32_Ehdr);
  gsize entry_size = is_64 ? sizeof (Elf64_Shdr) : sizeof (Elf32_Shdr);
  guint n_entries = N_OWN_SECTIONS + n_sections;
  g_autoptr (GString) names = g_string_new_len ("", 1);

  for (guint i = 0; i < n_sections; i++)
    g_string_append_len (names, sections[i].name, strlen (sections[i].name) + 1);

  g_byte_array_append (writer.out, like->e_ident, EI_NIDENT);
  put (&writer, 2, like->e_type);
  put (&writer, 2, like->e_machine);
  put (&writer, 4, EV_CURRENT);
  put (&writer, writer.word, 0); /* entry point */
  put (&writer, writer.word, 0); /* program headers */
  put (&writer, writer.word, header_size);
  put (&writer, 4, like->e_flags);
  put (&writer, 2, header_size);
  put (&writer, 4, 0); /* size and number of program headers */
  put (&writer, 2, entry_size);
  put (&writer, 2, n_entries);
  put (&writer, 2, 1); /* the table of names */

  put_section_header (&writer, 0, SHT_NULL, 0, 0);
  put_section_header (&writer, 0, SHT_STRTAB, header_size + n_entries * entry_size, names->len);
  for (guint i = 0, name = 1; i < n_sections; name += strlen (sections[i++].name) + 1)
    put_section_header (&writer, name, SHT_PROGBITS, 0, 0);

  return g_byte_array_append (writer.out, (const guint8 *) names->str, names->len);
}

gboolean
ps_elf_view_init (PsElfView *self,
                  const GElf_Ehdr *like,
                  const PsElfViewSection *sections,
                  guint n_sections)
{
  self->headers = write_headers (like, sections, n_sections);
  self->elf = elf_memory ((char *) self->headers->data, self->headers->len);

  for (guint i = 0; self->elf != NULL && i < n_sections; i++)
    {
      /* Old libdw asks for a section's data. New libdw asks for its raw data, which only a section
       * that was read has, and not one from elf_newscn(). libelf keeps both descriptors. */
      Elf_Scn *section = elf_getscn (self->elf, N_OWN_SECTIONS + i);
      Elf_Data *raw = elf_rawdata (section, NULL);
      Elf_Data *data = elf_getdata (section, NULL);

      if (raw == NULL || data == NULL)
        return FALSE;
      raw->d_buf = data->d_buf = (void *) sections[i].data;
      raw->d_size = data->d_size = sections[i].size;
    }

  return self->elf != NULL;
}

void
ps_elf_view_clear (PsElfView *self)
{
  g_clear_pointer (&self->elf, elf_end);
  g_clear_pointer (&self->headers, g_byte_array_unref);
}
