#pragma once

#include <elfutils/libdw.h>

#include "ps-elf-file.h"
#include "ps-elf-view.h"

G_BEGIN_DECLS

/* The .eh_frame or the .debug_frame of one file, as libdw reads it. */
typedef struct
{
  Dwarf_CFI *cfi; /* NULL when the file has none that can be read */

  /*< private >*/
  GBytes *bytes[2];
  PsElfView view;
  Elf *elf;
  Dwarf *dwarf;
} PsFrameTable;

void ps_frame_table_open_eh (PsFrameTable *self, const PsElfFile *file);

/* @file may be NULL. */
void ps_frame_table_open_debug (PsFrameTable *self, const PsElfFile *file);
void ps_frame_table_clear (PsFrameTable *self);

G_END_DECLS
