#pragma once

#include "ps-elf-file.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 start, end;
} PsCodeRange;

static inline gboolean
ps_code_range_holds (PsCodeRange self, guint64 address)
{
  return address >= self.start && address < self.end;
}

/* Where the functions of a binary start and end, by its .eh_frame. libdw tells only the range of a
 * row. It is immutable. */
typedef struct _PsFrameIndex PsFrameIndex;

/* @contents is over the whole of @file, and is borrowed. */
PsFrameIndex *ps_frame_index_new (const PsElfFile *file, PsCursor contents);
void ps_frame_index_free (PsFrameIndex *self);

gboolean ps_frame_index_find (const PsFrameIndex *self, guint64 address, PsCodeRange *function);

/* A cursor over @section, which may be NULL, from one over the whole file. */
static inline PsCursor
ps_section_cursor (PsCursor contents, const PsElfSection *section)
{
  ps_cursor_seek (&contents, section != NULL ? section->header.sh_offset : 0);
  return ps_cursor_sub (&contents, section != NULL ? section->header.sh_size : 0);
}

G_END_DECLS
