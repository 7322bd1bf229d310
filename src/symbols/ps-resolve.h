#pragma once

#include "ps-addresses.h"
#include "ps-background.h"
#include "ps-elf-file.h"
#include "ps-finder.h"
#include "ps-names.h"

G_BEGIN_DECLS

/* Names @addresses from all that the files of one binary tell. @code or @debug may be NULL, but not
 * both. @inflating is NULL, or what ps_dwarf_image_start() gave for the one that has the DWARF.
 * What is wrong with them goes into @notes, whose `has_symbols` and `has_debug_info` are set if the
 * program has a table of its own that serves as those. */
PsNames *ps_resolve_addresses (PsFinder *finder,
                               PsElfFile *code,
                               PsElfFile *debug,
                               PsBackground *inflating,
                               const PsAddresses *addresses,
                               PsDetail detail,
                               PsBinaryStatus *notes);

/* Sets the `callee` of those addresses of @names, at the guint32 @indexes, that end a call through
 * the PLT or the global offset table of @code. @debug may be NULL. */
void ps_resolve_linked_calls (const PsElfFile *code,
                              const PsElfFile *debug,
                              PsNames *names,
                              const GArray *indexes);

G_END_DECLS
