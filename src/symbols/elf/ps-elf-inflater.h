#pragma once

#include "ps-elf-file.h"

G_BEGIN_DECLS

/* How a section is compressed. */
typedef struct
{
  gboolean is_zstd;
  guint64 start, end; /* of the stream, in the file */
  guint64 size;       /* when inflated */
} PsCompression;

gboolean ps_elf_section_is_compressed (const PsElfSection *section);

/* For a section that is compressed. */
gboolean ps_elf_file_get_compression (const PsElfFile *self,
                                      const PsElfSection *section,
                                      PsCompression *compression,
                                      GError **error);

/* Sets @error to say that @section is damaged, or what else @code stands for. */
void ps_elf_file_refuse_section (const PsElfFile *self,
                                 const PsElfSection *section,
                                 PsError code,
                                 GError **error);

/* Inflates a section piece by piece, and holds little of it. It belongs to one thread. */
typedef struct _PsElfInflater PsElfInflater;

/* @file is borrowed. */
PsElfInflater *ps_elf_inflater_new (const PsElfFile *file, const PsCompression *compression);
void ps_elf_inflater_free (PsElfInflater *self);

/* Writes the next @size bytes to @to, or passes over them if that is NULL. */
gboolean ps_elf_inflater_read (PsElfInflater *self, guint8 *to, guint64 size);

/* Whether the stream ends here, with the right checksum. */
gboolean ps_elf_inflater_finish (PsElfInflater *self);

/* A checkpoint is all that it takes to go on from a place in a zlib stream, some 60 KB. Its form is
 * the library's own, so it suits only a library with the same ps_elf_inflater_dup_version(). */
GBytes *ps_elf_inflater_save (const PsElfInflater *self);
gboolean ps_elf_inflater_restore (PsElfInflater *self, GBytes *checkpoint);
char *ps_elf_inflater_dup_version (void);

/* Whether the bytes so far have the checksum that they had at @checkpoint. */
gboolean ps_elf_inflater_agrees (const PsElfInflater *self, GBytes *checkpoint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsElfInflater, ps_elf_inflater_free)

G_END_DECLS
