#pragma once

#include <elfutils/libdw.h>

#include "ps-elf-file.h"
#include "ps-elf-view.h"

G_BEGIN_DECLS

/* The .debug_frame of one file, without the rest of its debug information. */
typedef struct
{
  GBytes *bytes;
  PsElfView view;
  Dwarf *dwarf;
  Dwarf_CFI *cfi; /* NULL when the file has none that can be read */
} PsDebugFrame;

/* @file may be NULL. */
void ps_debug_frame_init (PsDebugFrame *self, const PsElfFile *file);
void ps_debug_frame_clear (PsDebugFrame *self);

G_END_DECLS
