#pragma once

#include "ps-disassembler.h"

G_BEGIN_DECLS

/* An ELF file in memory that has only @ranges of the code of @file, at their own addresses, and no
 * symbols. objdump reads all of a file's symbols and code before it starts, which takes up to a
 * second for a large one. Gives a descriptor, or -1 when @file lacks any of the bytes. */
int ps_code_excerpt_new (const PsElfFile *file, const PsCodeRange *ranges, guint n_ranges);

G_END_DECLS
