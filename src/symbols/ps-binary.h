#pragma once

#include <libelf.h>

#include "ps-debug-info.h"
#include "ps-elf-file.h"
#include "ps-finder.h"
#include "ps-names.h"

G_BEGIN_DECLS

/* One ELF file of a recording, shared by every process that maps it. Making one costs nothing: the
 * search runs when something is first asked. Every function may be called from any thread. */
typedef struct _PsBinary PsBinary;

/* @path is as recorded, and may be "[vdso]". @mapped may be NULL. @finder is borrowed. */
PsBinary *ps_binary_new (PsFinder *finder,
                         const char *path,
                         const PsBuildId *build_id,
                         const PsMappedFile *mapped);
void ps_binary_free (PsBinary *self);

/* Judges anew a file that was taken with no build id, after ps_finder_correct_times(). FALSE if it
 * would not be taken now. No other thread may be using @self. */
gboolean ps_binary_search_again (PsBinary *self);

/* Through the program headers. FALSE when the binary cannot be had or does not load @offset. */
gboolean ps_binary_offset_to_address (PsBinary *self, guint64 offset, guint64 *address);

typedef enum
{
  PS_ELF_CODE,
  PS_ELF_DEBUG, /* the separate debug file; asking starts the search for it */
} PsElfRole;

/* A handle of the caller's own, or NULL. End it with elf_end() before @self is freed. */
Elf *ps_binary_open_elf (PsBinary *self, PsElfRole role);

/* A new reference to the file itself, or NULL. No server is asked for a debug file. */
PsElfFile *ps_binary_ref_file (PsBinary *self, PsElfRole role);

/* Names @n distinct, rising file offsets, on all cores when that pays. The caller has already
 * moved return addresses back. Never NULL. */
PsNames *ps_binary_resolve (PsBinary *self, const guint64 *offsets, guint n, PsDetail detail);

/* The same for link-time addresses. */
PsNames *
ps_binary_resolve_addresses (PsBinary *self, const guint64 *addresses, guint n, PsDetail detail);

/* See ps_debug_info_foreach_unit(). @func runs on the calling thread. */
void ps_binary_foreach_unit (PsBinary *self, PsUnitFunc func, gpointer data);

/* The three functions above release the symbols and debug information that they have read. After
 * this call those stay until @self is freed, and serve whichever call comes next. */
void ps_binary_keep_debug_info (PsBinary *self);

/* Complete after a resolve, whatever its detail. */
const PsBinaryStatus *ps_binary_get_status (PsBinary *self);

/* Downloads the source file that the debug information calls @path, and returns where the copy is.
 * NULL with no error when no debuginfod server is configured. Blocks. */
char *ps_binary_fetch_source (PsBinary *self, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsBinary, ps_binary_free)

G_END_DECLS
