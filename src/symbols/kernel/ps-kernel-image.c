/* Where the recorded kernel's vmlinux is looked for. docs/kernel-and-jit.md gives the same order.
 */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-kernel-private.h"
#include "ps-list-file.h"
#include "ps-search.h"

/* Where distributions and `make install` put it, around the release. */
static const struct
{
  const char *before, *after;
} usual_places[] = {
  { "/usr/lib/debug/boot/vmlinux-", "" },
  { "/usr/lib/debug/lib/modules/", "/vmlinux" },
  { "/boot/vmlinux-", "" },
  { "/lib/modules/", "/build/vmlinux" },
};

typedef struct
{
  const PsKernelIdentity *kernel;
  gboolean named; /* by the user */
  guint64 shift;
} Wanted;

static gboolean
find_symbol (const PsElfFile *file, const char *name, guint64 *address)
{
  const PsElfSection *table = ps_elf_file_find_type (file, SHT_SYMTAB);
  g_autoptr (Elf) elf = table != NULL ? ps_elf_file_begin (file) : NULL;
  Elf_Data *data = elf != NULL ? ps_elf_get_data (elf, table - file->sections) : NULL;
  GElf_Sym symbol;

  for (int i = 0; data != NULL && gelf_getsym (data, i, &symbol) != NULL; i++)
    if (symbol.st_shndx != SHN_UNDEF &&
        g_strcmp0 (elf_strptr (elf, table->header.sh_link, symbol.st_name), name) == 0)
      {
        *address = symbol.st_value;
        return TRUE;
      }
  return FALSE;
}

static gboolean
accept_image (PsSearch *search, PsElfFile *file)
{
  Wanted *wanted = search->data;
  const PsKernelIdentity *kernel = wanted->kernel;
  guint64 address;

  if (kernel->build_id.size > 0 && !ps_build_id_equal (&kernel->build_id, &file->build_id))
    {
      search->status->state = PS_BINARY_MISMATCHED;
      ps_binary_status_add_problem (
          search->status, _ ("“%s” is another build than the recorded kernel, and is not used."),
          file->path);
      return FALSE;
    }

  if (kernel->reference == NULL)
    {
      if (wanted->named)
        ps_binary_status_add_problem (
            search->status,
            _ ("The recording does not say where the kernel was in memory. If "
               "it was moved at boot, the names from “%s” are wrong."),
            file->path);
      return wanted->named;
    }

  if (!find_symbol (file, kernel->reference, &address))
    {
      ps_binary_status_add_problem (search->status,
                                    _ ("“%s” lacks the kernel’s symbol %s, and is not used."),
                                    file->path, kernel->reference);
      return FALSE;
    }

  wanted->shift = kernel->reference_address - address;
  return TRUE;
}

static void
try_by_release (PsSearch *search, const char *release)
{
  for (guint i = 0; release != NULL && i < G_N_ELEMENTS (usual_places); i++)
    {
      g_autofree char *path =
          g_strconcat (usual_places[i].before, release, usual_places[i].after, NULL);

      ps_search_try_in_sysroot (search, path, NULL);
      ps_search_try (search, path, NULL);
    }
}

static void
try_by_build_id (PsSearch *search, const PsKernelIdentity *kernel)
{
  g_autofree const char **folders = ps_search_get_folders (search->finder);
  g_autofree char *by_id = ps_search_id_path (&kernel->build_id, ".debug");
  g_autofree char *with_release = g_strconcat ("vmlinux-", kernel->release, NULL);

  for (guint i = 0; folders[i] != NULL; i++)
    {
      ps_search_try (search, folders[i], "vmlinux", NULL);
      if (kernel->release != NULL)
        ps_search_try (search, folders[i], with_release, NULL);
    }

  ps_search_try_in_sysroot (search, "/usr/lib/debug", by_id, NULL);
  ps_search_try (search, "/usr/lib/debug", by_id, NULL);
  try_by_release (search, kernel->release);
  ps_search_try_cache (search, NULL, &kernel->build_id, "elf");
}

/* The file has been chosen, so its binary gets a finder that knows of no sysroot and no recording
 * to judge it by. Its folder is searched so that a debug file without code is found too. */
static void
use_image (const PsKernelIdentity *kernel, const PsElfFile *file, PsKernelSource *source)
{
  g_autofree char *folder = g_path_get_dirname (file->path);
  char *folders[] = { folder, NULL };
  PsSymbolOptions options = { .debuginfod_urls = kernel->finder->options.debuginfod_urls };

  if (!ps_elf_file_has_code (file))
    options.search_dirs = folders;
  source->image_finder = ps_finder_new (&options, NULL, NULL, &kernel->finder->progress);
  source->image = ps_binary_new (source->image_finder, file->path, &file->build_id, NULL);
  source->status.state = kernel->build_id.size > 0 && kernel->reference != NULL
                             ? PS_BINARY_VERIFIED
                             : PS_BINARY_UNVERIFIED;
}

gboolean
ps_kernel_find_image (const PsKernelIdentity *kernel, gboolean certain, PsKernelSource *source)
{
  const PsSymbolOptions *options = &kernel->finder->options;
  Wanted wanted = { kernel };
  PsSearch search = { kernel->finder, &source->status, accept_image, &wanted };
  GPtrArray **problems = &source->status.problems;
  guint n_named_problems;

  if (certain && options->vmlinux != NULL && *options->vmlinux != '\0')
    {
      wanted.named = TRUE;
      ps_search_try (&search, options->vmlinux, NULL);
      wanted.named = FALSE;
      if (search.found == NULL && *problems == NULL)
        ps_binary_status_add_problem (
            &source->status, _ ("“%s” does not exist or is not a regular file."), options->vmlinux);
    }
  n_named_problems = *problems != NULL ? (*problems)->len : 0;

  if (certain && kernel->build_id.size > 0 && kernel->reference != NULL)
    try_by_build_id (&search, kernel);
  else if (!certain && kernel->build_id.size == 0 && kernel->reference != NULL)
    try_by_release (&search, kernel->release);
  else if (!certain && kernel->reference != NULL)
    ps_search_try_servers (&search, PS_DOWNLOAD_DEBUG, &kernel->build_id, "vmlinux");

  /* Other kernels' images lie about on many machines, and a list may still be found. */
  if (certain && *problems != NULL)
    g_ptr_array_set_size (*problems, n_named_problems);
  if (search.found == NULL)
    return FALSE;

  source->shift = wanted.shift;
  use_image (kernel, search.found, source);
  ps_elf_file_unref (search.found);
  return TRUE;
}
