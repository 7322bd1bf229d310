#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "ps-build-id.h"
#include "ps-cursor.h"
#include "ps-error.h"

G_BEGIN_DECLS

typedef struct
{
  char *name;
  GElf_Shdr header;
} PsElfSection;

/* An open ELF file and its headers. It is immutable, so any thread may read it. Holding the
 * descriptor keeps the file that was checked, even if another takes its name. */
typedef struct
{
  int fd;           /* -1 once it has been spared */
  GBytes *contents; /* then the whole file, and NULL before */
  char *path;
  struct stat status; /* when it was opened */
  GElf_Ehdr header;
  gboolean swap;
  PsBuildId build_id;
  PsElfSection *sections;
  guint n_sections;
  GArray *loads; /* GElf_Phdr: what is loaded from where */
} PsElfFile;

/* Takes @fd, also on failure. */
PsElfFile *ps_elf_file_new (int fd, const char *path, GError **error);
PsElfFile *ps_elf_file_ref (PsElfFile *self);
void ps_elf_file_unref (PsElfFile *self);

/* When descriptors are running out, maps the file and closes it. Call it before @self is shared. */
void ps_elf_file_spare_descriptor (PsElfFile *self);

/* A descriptor of the caller's own, not below @lowest; or -1. */
int ps_elf_file_dup_fd (const PsElfFile *self, int lowest);

/* NULL when the file does not have all of these bytes. */
GBytes *ps_elf_file_read_range (const PsElfFile *self, guint64 offset, guint64 size);

/* A libelf handle of the caller's own, for reading only, or NULL. End it before @self goes. */
Elf *ps_elf_file_begin (const PsElfFile *self);

/* elf_getdata() for section @index, which does not take a lack of memory for damage. */
Elf_Data *ps_elf_get_data (Elf *elf, gsize index);

/* ps_elf_file_begin() for an image in memory. */
Elf *ps_elf_begin_memory (const void *data, gsize size);

/* These find only sections that have contents in this file. ".debug_x" also finds ".zdebug_x". */
const PsElfSection *ps_elf_file_find (const PsElfFile *self, const char *name);
const PsElfSection *ps_elf_file_find_type (const PsElfFile *self, guint type);

/* FALSE for a separate debug file, which has the headers of the code but not its bytes. */
gboolean ps_elf_file_has_code (const PsElfFile *self);
gboolean ps_elf_file_has_dwarf (const PsElfFile *self);

/* Whether a section is code that has addresses. In a kernel module, which is not linked yet, that
 * is .text alone. */
gboolean ps_elf_file_is_code (const PsElfFile *self, guint section_index);

gboolean ps_elf_file_offset_to_address (const PsElfFile *self, guint64 offset, guint64 *address);

/* Whether the file was written to since it was opened. */
gboolean ps_elf_file_has_changed (const PsElfFile *self);

/* The contents of @section, inflated if they are compressed. */
GBytes *ps_elf_file_read (const PsElfFile *self, const PsElfSection *section, GError **error);

/* The same with its relocations applied, if @self is an object file or a kernel module. */
GBytes *
ps_elf_file_read_relocated (const PsElfFile *self, const PsElfSection *section, GError **error);

/* ps_elf_file_read() by name, with NULL for any failure. */
GBytes *ps_elf_file_read_named (const PsElfFile *self, const char *name);

/* The MiniDebugInfo file inside @self. NULL with no error when there is none. */
PsElfFile *ps_elf_file_open_mini_debug (const PsElfFile *self, GError **error);

/* Entry @index of the @data of a section whose @type is SHT_REL or SHT_RELA. FALSE past the end. */
gboolean ps_elf_get_relocation (Elf_Data *data, guint type, int index, GElf_Rela *relocation);

/* @bytes may be NULL. */
static inline PsCursor
ps_elf_file_cursor (const PsElfFile *self, GBytes *bytes)
{
  gsize size = 0;
  const void *data = bytes != NULL ? g_bytes_get_data (bytes, &size) : NULL;

  return ps_cursor (data, size, self->swap);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsElfFile, ps_elf_file_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Elf, elf_end)

G_END_DECLS
