#include "ps-kernel-private.h"

#define IMAGE_NAME "[kernel.kallsyms]"

struct _PsKernel
{
  PsKernelIdentity identity;

  gsize list_once, image_once;
  PsKernelSource list, image;
};

static PsBuildId
find_build_id (const PsFileInfo *info, const char *path)
{
  for (guint i = 0; info != NULL && info->build_ids != NULL && i < info->build_ids->len; i++)
    {
      const PsBuildIdEntry *entry = &g_array_index (info->build_ids, PsBuildIdEntry, i);

      /* perf lists the image under the name of a vmlinux when it had one. */
      if (entry->cpumode == PERF_RECORD_MISC_KERNEL &&
          (path != NULL ? g_str_equal (entry->path, path)
                        : g_str_has_prefix (entry->path, IMAGE_NAME) ||
                              strstr (entry->path, "vmlinux") != NULL))
        return entry->build_id;
    }
  return (PsBuildId){ 0 };
}

PsKernel *
ps_kernel_new (PsFinder *finder, const PsKernelMapping *image)
{
  PsKernel *self = g_new0 (PsKernel, 1);
  PsKernelIdentity *identity = &self->identity;
  const PsFileInfo *info = finder->info;
  const char *bracket = image != NULL ? strchr (image->path, ']') : NULL;

  identity->finder = finder;
  identity->build_id =
      image != NULL && image->build_id.size > 0 ? image->build_id : find_build_id (info, NULL);
  if (info != NULL && info->os_release != NULL && strchr (info->os_release, '/') == NULL)
    identity->release = info->os_release;

  /* A recorder from which the kernel hid its addresses wrote zeros. */
  if (bracket != NULL && bracket[1] != '\0' && image->page_offset != 0)
    {
      identity->reference = g_strdup (bracket + 1);
      identity->reference_address = image->page_offset;
    }
  return self;
}

void
ps_kernel_source_clear (PsKernelSource *self)
{
  g_clear_pointer (&self->list, ps_kallsyms_free);
  g_clear_pointer (&self->image, ps_binary_free);
  g_clear_pointer (&self->image_finder, ps_finder_free);
  ps_binary_status_clear (&self->status);
}

void
ps_kernel_free (PsKernel *self)
{
  ps_kernel_source_clear (&self->list);
  ps_kernel_source_clear (&self->image);
  g_free (self->identity.reference);
  g_free (self);
}

static const PsKernelSource *
get_list (PsKernel *self)
{
  if (g_once_init_enter (&self->list_once))
    {
      ps_kernel_find_list (&self->identity, &self->list);
      g_once_init_leave (&self->list_once, 1);
    }
  return &self->list;
}

/* An image has inlined frames and lines, so one that is certainly right comes before any list but
 * the user's. One that is not, or that would be a long download, is the last resort. */
static const PsKernelSource *
get_image (PsKernel *self)
{
  if (g_once_init_enter (&self->image_once))
    {
      const PsSymbolOptions *options = &self->identity.finder->options;
      gboolean list_first =
          options->kallsyms != NULL && options->vmlinux == NULL && get_list (self)->list != NULL;

      if (!list_first && !ps_kernel_find_image (&self->identity, TRUE, &self->image) &&
          get_list (self)->list == NULL)
        ps_kernel_find_image (&self->identity, FALSE, &self->image);
      g_once_init_leave (&self->image_once, 1);
    }
  return &self->image;
}

PsNames *
ps_kernel_resolve_in_binary (
    PsBinary *binary, guint64 shift, const guint64 *addresses, guint n, PsDetail detail)
{
  g_autofree guint64 *shifted = g_new (guint64, n + 1);
  guint first = 0; /* those before it wrap around, and are in no binary */
  PsNames *names;

  for (guint i = 0; i < n; i++)
    {
      shifted[i] = addresses[i] - shift;
      if (i > 0 && shifted[i] < shifted[i - 1])
        first = i;
    }

  /* Rotating keeps the addresses rising, as a binary wants them. */
  for (guint i = 0; i < n; i++)
    shifted[i] = addresses[(first + i) % n] - shift;
  names = ps_binary_resolve_addresses (binary, shifted, n, detail);

  if (first > 0)
    {
      g_autofree PsNamedAddress *moved = g_memdup2 (
          &g_array_index (names->addresses, PsNamedAddress, n - first), first * sizeof *moved);

      g_array_set_size (names->addresses, n - first);
      g_array_prepend_vals (names->addresses, moved, first);
    }
  return names;
}

static void
append_strings (GPtrArray *to, const GPtrArray *from)
{
  for (guint i = 0; from != NULL && i < from->len; i++)
    if (!g_ptr_array_find_with_equal_func (to, from->pdata[i], g_str_equal, NULL))
      g_ptr_array_add (to, g_strdup (from->pdata[i]));
}

static PsNames *
resolve_image (
    PsKernel *self, const guint64 *addresses, guint n, PsDetail detail, PsBinaryStatus *status)
{
  const PsKernelSource *image = get_image (self);
  const PsKernelSource *list;

  if (image->image != NULL)
    {
      PsNames *names =
          ps_kernel_resolve_in_binary (image->image, image->shift, addresses, n, detail);

      ps_binary_status_copy (status, ps_binary_get_status (image->image));
      status->state = image->status.state;
      append_strings (status->problems, image->status.problems);
      return names;
    }

  list = get_list (self);
  ps_binary_status_copy (status, &list->status);
  append_strings (status->tried, image->status.tried);
  append_strings (status->problems, image->status.problems);
  if (list->list != NULL)
    return ps_kallsyms_resolve (list->list, list->same_boot ? PS_KALLSYMS_ANY : NULL, list->shift,
                                addresses, n);

  status->state = MAX (status->state, image->status.state);
  return NULL;
}

PsNames *
ps_kernel_resolve (PsKernel *self,
                   const PsKernelMapping *module,
                   const guint64 *addresses,
                   guint n,
                   PsDetail detail,
                   PsBinaryStatus *status)
{
  PsNames *names;

  if (module != NULL)
    {
      PsKernelMapping known = *module;

      if (known.build_id.size == 0)
        known.build_id = find_build_id (self->identity.finder->info, module->path);
      names = ps_kernel_resolve_module (&self->identity, get_list (self), &known, addresses, n,
                                        detail, status);
    }
  else
    names = resolve_image (self, addresses, n, detail, status);

  if (names == NULL)
    {
      names = ps_names_new ();
      for (guint i = 0; i < n; i++)
        ps_names_add_unknown (names, addresses[i]);
    }
  return names;
}

PsBinary *
ps_kernel_get_image (PsKernel *self, guint64 *shift)
{
  *shift = get_image (self)->shift;
  return get_image (self)->image;
}

gboolean
ps_kernel_find_listed_variable (PsKernel *self, guint64 address, PsDataSymbol *symbol)
{
  const PsKernelSource *list = get_list (self);

  if (list->list == NULL ||
      !ps_kallsyms_find_variable (list->list, list->same_boot ? PS_KALLSYMS_ANY : NULL,
                                  address - list->shift, symbol))
    return FALSE;

  symbol->start += list->shift;
  return TRUE;
}
