#pragma once

#include <elfutils/libdw.h>

#include "ps-elf-view.h"
#include "ps-search.h"
#include "ps-unit-stream.h"

G_BEGIN_DECLS

typedef enum
{
  PS_DWARF_INFO,
  PS_DWARF_LINE,
  PS_DWARF_STR,
  PS_DWARF_RNGLISTS,
  PS_DWARF_RANGES,
  PS_DWARF_ABBREV,
  PS_DWARF_ARANGES,
  PS_DWARF_STR_OFFSETS,
  PS_DWARF_ADDR,
  PS_DWARF_LINE_STR,
  PS_DWARF_TYPES,
  PS_N_DWARF_SECTIONS,
} PsDwarfSection;

/* The DWARF of one file, inflated once and then shared by any number of libdw handles. Location
 * lists, macros and name indexes are left out. */
typedef struct _PsDwarfImage PsDwarfImage;

struct _PsDwarfImage
{
  PsElfFile *file;
  gboolean is_split;                     /* the sections' names end in ".dwo" */
  GBytes *sections[PS_N_DWARF_SECTIONS]; /* NULL where there is none */
  PsDwarfImage *supplement;              /* dwz's shared file, or NULL */
  PsUnitStream *stream; /* borrowed. Unless it is NULL, units must be fetched from it */
  guint64 code_start, code_end;
};

PsDwarfImage *ps_dwarf_image_new (PsElfFile *file, gboolean is_split, GError **error);

/* The same with all but .debug_info. */
PsDwarfImage *ps_dwarf_image_new_without_units (PsElfFile *file, GError **error);

/* How many compressed bytes of units @file has. */
guint64 ps_dwarf_image_get_packed_size (const PsElfFile *file);

void ps_dwarf_image_free (PsDwarfImage *self);

/* The entry that @attribute, which may be NULL, refers to. Where units are fetched, this takes the
 * place of dwarf_formref_die() and of all that calls it, such as dwarf_diename(). */
gboolean
ps_dwarf_image_follow (const PsDwarfImage *self, Dwarf_Attribute *attribute, Dwarf_Die *die);

/* A libdw handle, for one thread at a time. End it before the image is freed. */
typedef struct
{
  Dwarf *dwarf, *supplement;
  PsElfView view, supplement_view;
} PsDwarf;

gboolean ps_dwarf_begin (PsDwarf *self, const PsDwarfImage *image, GError **error);
void ps_dwarf_end (PsDwarf *self);

static inline PsCursor
ps_dwarf_image_cursor (const PsDwarfImage *self, PsDwarfSection section)
{
  return ps_elf_file_cursor (self->file, self->sections[section]);
}

/* Linkers leave the DWARF of dropped code in place, and make it start outside the code. */
static inline gboolean
ps_dwarf_image_is_live (const PsDwarfImage *self, guint64 start)
{
  return start >= self->code_start && start < self->code_end;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsDwarfImage, ps_dwarf_image_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsDwarf, ps_dwarf_end)

G_END_DECLS
