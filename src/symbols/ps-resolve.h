#pragma once

#include "ps-addresses.h"
#include "ps-debug-info.h"
#include "ps-elf-file.h"
#include "ps-finder.h"
#include "ps-names.h"

G_BEGIN_DECLS

/* Names addresses from all that the files of one binary tell, and keeps what it has read of them.
 * It belongs to one thread at a time. */
typedef struct _PsResolver PsResolver;

/* @code or @debug may be NULL, but not both. @finder is borrowed. */
PsResolver *ps_resolver_new (PsFinder *finder, PsElfFile *code, PsElfFile *debug);
void ps_resolver_free (PsResolver *self);

/* NULL when there is no DWARF. The first call starts the reading. */
PsDebugInfo *ps_resolver_get_debug_info (PsResolver *self);

/* What is wrong with a part of the files goes into @notes, at least when that is first read. Its
 * `has_symbols` and `has_debug_info` are set if the program has a table of its own that serves as
 * those. */
PsNames *ps_resolver_resolve (PsResolver *self,
                              const PsAddresses *addresses,
                              PsDetail detail,
                              PsBinaryStatus *notes);

/* Sets the `callee` of those addresses of @names, at the guint32 @indexes, that end a call through
 * the PLT or the global offset table of @code. @debug may be NULL. */
void ps_resolve_linked_calls (const PsElfFile *code,
                              const PsElfFile *debug,
                              PsNames *names,
                              const GArray *indexes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsResolver, ps_resolver_free)

G_END_DECLS
