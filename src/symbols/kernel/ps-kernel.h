#pragma once

#include "ps-finder.h"
#include "ps-variables.h"

G_BEGIN_DECLS

/* The symbols of the recorded kernel and its modules. Every function may be called from any
 * thread. */
typedef struct _PsKernel PsKernel;

/* One kernel mapping, as its MMAP record has it. */
typedef struct
{
  /* "[kernel.kallsyms]_text" and the like, where the suffix names the symbol whose run-time
   * address is `page_offset`; or a module's path or "[name]". */
  const char *path;
  PsBuildId build_id;
  guint64 start, length, page_offset;
} PsKernelMapping;

/* @image is the mapping of the kernel itself, or NULL when the recording has none. */
PsKernel *ps_kernel_new (PsFinder *finder, const PsKernelMapping *image);
void ps_kernel_free (PsKernel *self);

/* Starts reading the running kernel's symbols, for PsFinder.running_list. The kernel takes longer
 * to print them than a small recording takes to load. */
PsBackground *ps_kernel_read_running_list (void);

/* The text of those symbols, and the kernel's build id. NULL when either is hidden. */
char *ps_kernel_dup_running_list (PsBuildId *id);

/* Where the build-id cache at @cache has the symbols of the kernel @id. */
char *ps_kernel_dup_cache_entry (const char *cache, const PsBuildId *id);

/* Names @n distinct, rising run-time addresses in @module, or in the kernel itself when that is
 * NULL, and fills @status. Never NULL. */
PsNames *ps_kernel_resolve (PsKernel *self,
                            const PsKernelMapping *module,
                            const guint64 *addresses,
                            guint n,
                            PsDetail detail,
                            PsBinaryStatus *status);

/* The vmlinux, or NULL. Run-time addresses are @shift higher than its own. */
PsBinary *ps_kernel_get_image (PsKernel *self, guint64 *shift);

/* For when there is none: the variable at a run-time @address, by the list of symbols. */
gboolean ps_kernel_find_listed_variable (PsKernel *self, guint64 address, PsDataSymbol *symbol);

G_END_DECLS
