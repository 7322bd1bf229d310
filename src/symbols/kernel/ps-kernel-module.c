/* A module is loaded wherever there is room, so it moves independently of the kernel's image. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-kernel-private.h"
#include "ps-list-file.h"

#define PAGE_START(address) ((address) & ~G_GUINT64_CONSTANT (0xfff))

/* "[snd_hda]" and ".../snd-hda.ko.xz" are both snd_hda to the kernel. */
static char *
dup_module_name (const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *start = slash != NULL ? slash + 1 : path + (*path == '[');

  return g_strdelimit (g_strndup (start, strcspn (start, ".]")), "-", '_');
}

/* The module's code is its sections of code one after the other, less those that are freed after
 * it has started. This gives where .text is among them. */
static guint64
find_text_offset (const PsElfFile *file)
{
  guint64 offset = 0;

  for (guint i = 1; i < file->n_sections; i++)
    {
      const PsElfSection *section = &file->sections[i];
      guint64 alignment = MAX (section->header.sh_addralign, 1);

      if (!(section->header.sh_flags & SHF_EXECINSTR) || g_str_has_prefix (section->name, ".init"))
        continue;

      offset = (offset + alignment - 1) / alignment * alignment;
      if (g_str_equal (section->name, ".text"))
        return offset;
      offset += section->header.sh_size;
    }
  return 0;
}

static PsNames *
resolve_in_file (const PsKernelIdentity *kernel,
                 const PsKernelMapping *module,
                 const guint64 *addresses,
                 guint n,
                 PsDetail detail,
                 PsBinaryStatus *status)
{
  const char *suffix = g_strrstr (module->path, ".ko.");

  /* We read no compressed module, but its debug file is not compressed and lacks that ending. */
  g_autofree char *path = suffix != NULL && strchr (suffix, '/') == NULL
                              ? g_strndup (module->path, suffix + strlen (".ko") - module->path)
                              : g_strdup (module->path);
  g_autoptr (PsBinary) binary = ps_binary_new (kernel->finder, path, &module->build_id, NULL);
  g_autoptr (PsElfFile) file = ps_binary_ref_file (binary, PS_ELF_CODE);
  PsNames *names;

  if (file == NULL)
    file = ps_binary_ref_file (binary, PS_ELF_DEBUG);
  names = ps_kernel_resolve_in_binary (
      binary, module->start + (file != NULL ? find_text_offset (file) : 0), addresses, n, detail);
  ps_binary_status_copy (status, ps_binary_get_status (binary));
  return names;
}

/* NULL when the list lacks the module, or has another build of it. */
static PsNames *
resolve_in_list (const PsKernelSource *source,
                 const PsKernelMapping *module,
                 const guint64 *addresses,
                 guint n,
                 PsBinaryStatus *status)
{
  g_autofree char *name = dup_module_name (module->path);
  g_autofree char *notes = g_build_filename ("/sys/module", name, "notes/.note.gnu.build-id", NULL);
  PsBuildId loaded = source->running ? ps_kernel_read_running_build_id (notes) : (PsBuildId){ 0 };
  gboolean comparable = loaded.size > 0 && module->build_id.size > 0;
  guint64 first, shift;

  if (source->list == NULL || !ps_kallsyms_find_module (source->list, name, &first))
    return NULL;

  ps_binary_status_copy (status, &source->status);
  if (comparable && !ps_build_id_equal (&loaded, &module->build_id))
    {
      status->state = PS_BINARY_MISMATCHED;
      status->has_symbols = FALSE;
      ps_binary_status_add_problem (
          status, _ ("The loaded module %s is another build than the recorded one."), name);
      return NULL;
    }

  /* A module's code starts in its first page. */
  shift = module->start != 0 ? PAGE_START (module->start) - PAGE_START (first) : 0;
  if (shift != 0 && !comparable)
    status->state = PS_BINARY_UNVERIFIED;
  return ps_kallsyms_resolve (source->list, name, shift, addresses, n);
}

static gboolean
is_unknown (const PsNames *names, guint index)
{
  const PsNamedAddress *address = &g_array_index (names->addresses, PsNamedAddress, index);

  return g_array_index (names->frames, PsNamedFrame, address->first_frame + address->n_frames - 1)
             .function == PS_NONE;
}

/* A module's file is read for .text alone, so the list fills in .text.unlikely and the like. */
static void
fill_gaps (PsNames *names, const PsNames *listed)
{
  g_autoptr (GHashTable) functions = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < names->functions->len; i++)
    g_hash_table_insert (functions,
                         (char *) g_array_index (names->functions, PsNamedFunction, i).name,
                         GUINT_TO_POINTER (i + 1));

  for (guint i = 0; i < names->addresses->len; i++)
    {
      PsNamedAddress *address = &g_array_index (names->addresses, PsNamedAddress, i);
      const PsNamedAddress *from = &g_array_index (listed->addresses, PsNamedAddress, i);
      PsNamedFrame frame = g_array_index (listed->frames, PsNamedFrame, from->first_frame);
      PsNamedFunction function = { .file = PS_NONE };

      if (!is_unknown (names, i) || frame.function == PS_NONE)
        continue;

      function.name = g_string_chunk_insert_const (
          names->strings, g_array_index (listed->functions, PsNamedFunction, frame.function).name);
      if (!g_hash_table_contains (functions, function.name))
        {
          g_array_append_val (names->functions, function);
          g_hash_table_insert (functions, (char *) function.name,
                               GUINT_TO_POINTER (names->functions->len));
        }

      frame.function = GPOINTER_TO_UINT (g_hash_table_lookup (functions, function.name)) - 1;
      address->first_frame = names->frames->len;
      address->n_frames = 1;
      address->symbol_start = address->address - (from->address - from->symbol_start);
      address->symbol_size = from->symbol_size;
      g_array_append_val (names->frames, frame);
    }
}

PsNames *
ps_kernel_resolve_module (const PsKernelIdentity *kernel,
                          const PsKernelSource *source,
                          const PsKernelMapping *module,
                          const guint64 *addresses,
                          guint n,
                          PsDetail detail,
                          PsBinaryStatus *status)
{
  PsBinaryStatus list_status = { 0 };
  g_autoptr (PsNames) listed = resolve_in_list (source, module, addresses, n, &list_status);
  g_autoptr (PsNames) names = NULL;

  /* A file that cannot be checked is worth less than the kernel's own list. */
  *status = (PsBinaryStatus){ 0 };
  if (module->start != 0 && (module->build_id.size > 0 || listed == NULL))
    names = resolve_in_file (kernel, module, addresses, n, detail, status);

  if (names != NULL && (listed != NULL ? status->has_debug_info : status->has_symbols))
    {
      if (listed != NULL)
        fill_gaps (names, listed);
      ps_binary_status_clear (&list_status);
      return g_steal_pointer (&names);
    }

  if (listed != NULL || list_status.state == PS_BINARY_MISMATCHED)
    {
      ps_binary_status_clear (status);
      *status = list_status;
    }
  return g_steal_pointer (&listed);
}
