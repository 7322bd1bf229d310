/* Where a list of the recorded kernel's symbols is looked for. docs/kernel-and-jit.md gives the
 * same order. */

#include "config.h"

#include <elf.h>
#include <glib/gi18n.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "ps-kernel-private.h"
#include "ps-list-file.h"

#define RUNNING_LIST "/proc/kallsyms"
#define RUNNING_NOTES "/sys/kernel/notes"

/* A kernel moves by whole pages, so any other distance shows a different build. */
#define SHIFT_ALIGNMENT 4096

typedef enum
{
  TRUST_RECORDING, /* `perf record --kcore` copied it */
  TRUST_BUILD_ID,
  TRUST_RELEASE,
  TRUST_USER,
  TRUST_ADDRESS, /* nothing speaks for the file unless the reference symbol is where it was */
} Trust;

PsBuildId
ps_kernel_read_running_build_id (const char *path)
{
  g_autofree char *bytes = NULL;
  gsize size = 0;
  PsCursor notes;

  if (!g_file_get_contents (path, &bytes, &size, NULL))
    return (PsBuildId){ 0 };

  for (notes = ps_cursor (bytes, size, FALSE); ps_cursor_left (&notes) > 0;)
    {
      guint64 name_size = ps_cursor_u32 (&notes);
      guint64 id_size = ps_cursor_u32 (&notes);
      guint32 type = ps_cursor_u32 (&notes);
      const guint8 *name = ps_cursor_take_array (&notes, (name_size + 3) / 4, 4);
      const guint8 *id = ps_cursor_take_array (&notes, (id_size + 3) / 4, 4);

      if (!notes.overrun && type == NT_GNU_BUILD_ID && name_size == 4 &&
          memcmp (name, "GNU", 4) == 0)
        return ps_build_id (id, id_size);
    }
  return (PsBuildId){ 0 };
}

static gboolean
is_running (const PsKernelIdentity *kernel, Trust *trust)
{
  const PsFileInfo *info = kernel->finder->info;
  PsBuildId running = ps_kernel_read_running_build_id (RUNNING_NOTES);
  struct utsname system;

  *trust = TRUST_BUILD_ID;
  if (kernel->build_id.size > 0 && running.size > 0)
    return ps_build_id_equal (&kernel->build_id, &running);

  *trust = TRUST_RELEASE;
  return uname (&system) == 0 && g_strcmp0 (kernel->release, system.release) == 0 &&
         (info->machine == NULL || g_str_equal (info->machine, system.machine));
}

static gboolean
may_be_from_this_boot (const PsFileInfo *info)
{
  struct sysinfo system;

  if (info == NULL)
    return TRUE;
  return (info->hostname == NULL || g_str_equal (info->hostname, g_get_host_name ())) &&
         (info->modified == 0 || sysinfo (&system) != 0 ||
          info->modified >= g_get_real_time () / G_USEC_PER_SEC - system.uptime - 1);
}

/* A copy has the date of the copying, which may be a boot later. */
static gboolean
is_copy (const PsFinder *finder)
{
  return finder->info != NULL && finder->info->modified != 0 && finder->began == 0;
}

/* Sets how far the recorded kernel is from @list, or says why the list is of no use. */
static gboolean
place_list (const PsKernelIdentity *kernel,
            const PsKallsyms *list,
            const char *path,
            Trust trust,
            PsKernelSource *source)
{
  gboolean running = g_str_equal (path, RUNNING_LIST);
  gboolean other_boot = running && !may_be_from_this_boot (kernel->finder->info);
  guint64 address;

  source->shift = 0;
  if (kernel->reference != NULL && ps_kallsyms_find_symbol (list, kernel->reference, &address))
    source->shift = kernel->reference_address - address;
  else if (trust != TRUST_USER && trust != TRUST_RECORDING &&
           (!running || other_boot || is_copy (kernel->finder)))
    {
      ps_binary_status_add_problem (
          &source->status,
          _ ("“%s” is not used, because it is not known where the kernel was "
             "in memory. If it is from the same boot, name it with --kallsyms."),
          path);
      return FALSE;
    }

  if (source->shift % SHIFT_ALIGNMENT != 0 || (trust == TRUST_ADDRESS && source->shift != 0))
    {
      source->status.state = PS_BINARY_MISMATCHED;
      ps_binary_status_add_problem (
          &source->status, _ ("The addresses in “%s” do not fit the recorded kernel."), path);
      return FALSE;
    }

  source->running = running;
  source->same_boot = source->shift == 0 && !other_boot;
  return TRUE;
}

static PsKallsyms *
read_list (int fd, const char *path, PsBinaryStatus *status)
{
  gsize size;
  char *text = ps_list_file_read (fd, path, &size, status);

  return text != NULL ? ps_kallsyms_new (text, size) : NULL;
}

/* Failures are left for the second try to report. */
static void
read_early_list (gpointer data)
{
  PsBinaryStatus status = { 0 };
  int fd = ps_list_file_open (RUNNING_LIST, &status);

  if (fd >= 0)
    {
      *(PsKallsyms **) data = read_list (fd, RUNNING_LIST, &status);
      close (fd);
    }
  ps_binary_status_clear (&status);
}

static void
free_early_list (gpointer data)
{
  g_clear_pointer ((PsKallsyms **) data, ps_kallsyms_free);
  g_free (data);
}

PsBackground *
ps_kernel_read_running_list (void)
{
  return ps_background_start (read_early_list, g_new0 (PsKallsyms *, 1), free_early_list);
}

char *
ps_kernel_dup_running_list (PsBuildId *id)
{
  g_autoptr (PsKallsyms) list = NULL;
  g_autofree char *text = NULL;
  gsize size;

  *id = ps_kernel_read_running_build_id (RUNNING_NOTES);
  if (id->size == 0 || !g_file_get_contents (RUNNING_LIST, &text, &size, NULL))
    return NULL;

  list = ps_kallsyms_new (g_memdup2 (text, size + 1), size);
  return ps_kallsyms_has_code (list) ? g_steal_pointer (&text) : NULL;
}

static PsKallsyms *
take_early_list (const PsFinder *finder)
{
  PsKallsyms **list;

  if (finder->running_list == NULL)
    return NULL;

  do
    list = ps_background_poll (finder->running_list);
  while (list == NULL);
  return g_steal_pointer (list);
}

static gboolean
try_list (const PsKernelIdentity *kernel, const char *path, Trust trust, PsKernelSource *source)
{
  PsBinaryStatus *status = &source->status;
  g_autoptr (PsKallsyms) list = NULL;
  int fd = ps_list_file_open (path, status);

  if (fd < 0)
    {
      if (trust == TRUST_USER && status->problems == NULL)
        ps_binary_status_add_problem (status, _ ("“%s” does not exist or is not a regular file."),
                                      path);
      return FALSE;
    }

  if (g_str_equal (path, RUNNING_LIST))
    list = take_early_list (kernel->finder);
  if (list == NULL)
    list = read_list (fd, path, status);
  close (fd);
  if (list == NULL)
    return FALSE;

  if (ps_kallsyms_is_hidden (list))
    ps_binary_status_add_problem (
        status,
        _ ("The kernel hides its addresses in “%s”. Read it as root, or set "
           "kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1."),
        path);
  else if (!ps_kallsyms_has_code (list) && trust == TRUST_USER)
    ps_binary_status_add_problem (status, _ ("“%s” is not a list of kernel symbols."), path);

  if (!ps_kallsyms_has_code (list) || !place_list (kernel, list, path, trust, source))
    return FALSE;

  source->list = g_steal_pointer (&list);
  status->state = trust == TRUST_RECORDING || trust == TRUST_BUILD_ID ? PS_BINARY_VERIFIED
                                                                      : PS_BINARY_UNVERIFIED;
  status->debug_path = g_strdup (path);
  status->has_symbols = TRUE;
  return TRUE;
}

static gboolean
try_list_in (const PsKernelIdentity *kernel,
             const char *folder,
             const char *name,
             Trust trust,
             PsKernelSource *source)
{
  g_autofree char *path = folder != NULL ? g_build_filename (folder, name, NULL) : NULL;

  return path != NULL && try_list (kernel, path, trust, source);
}

char *
ps_kernel_dup_cache_entry (const char *cache, const PsBuildId *id)
{
  g_autofree char *name = ps_build_id_to_string (id);

  return g_build_filename (cache, "[kernel.kallsyms]", name, NULL);
}

/* An entry of perf's cache is a folder that holds the list or, in old caches, the list itself. */
static gboolean
try_cache (const PsKernelIdentity *kernel, const char *cache, PsKernelSource *source)
{
  g_autofree char *entry = ps_kernel_dup_cache_entry (cache, &kernel->build_id);

  if (kernel->build_id.size == 0)
    return FALSE;
  if (g_file_test (entry, G_FILE_TEST_IS_REGULAR))
    return try_list (kernel, entry, TRUST_BUILD_ID, source);
  return try_list_in (kernel, entry, "kallsyms", TRUST_BUILD_ID, source);
}

static gboolean
try_folder (const PsKernelIdentity *kernel, const char *folder, PsKernelSource *source)
{
  g_autofree char *cache = g_build_filename (folder, ".debug", NULL);

  return (g_file_test (cache, G_FILE_TEST_IS_DIR) && try_cache (kernel, cache, source)) ||
         try_list_in (kernel, folder, "kallsyms", TRUST_ADDRESS, source);
}

static gboolean
try_copies (const PsKernelIdentity *kernel, PsKernelSource *source)
{
  const PsFinder *finder = kernel->finder;

  if (try_cache (kernel, finder->cache_dir, source) ||
      try_list_in (kernel, finder->options.sysroot, RUNNING_LIST, TRUST_ADDRESS, source))
    return TRUE;

  for (char **dir = finder->options.search_dirs; dir != NULL && *dir != NULL; dir++)
    if (try_folder (kernel, *dir, source))
      return TRUE;
  return finder->recording_dir != NULL && try_folder (kernel, finder->recording_dir, source);
}

/* The recording is then a folder, which the user names, or else the file "data" in it. */
static gboolean
try_kcore_dir (const PsKernelIdentity *kernel, PsKernelSource *source)
{
  const PsFinder *finder = kernel->finder;
  g_autofree char *name = NULL;
  g_autofree char *path = NULL;

  if (finder->recording_path == NULL)
    return FALSE;

  name = g_path_get_basename (finder->recording_path);
  path = g_build_filename (g_str_equal (name, "data") &&
                                   !g_file_test (finder->recording_path, G_FILE_TEST_IS_DIR)
                               ? finder->recording_dir
                               : finder->recording_path,
                           "kcore_dir", "kallsyms", NULL);
  return g_file_test (path, G_FILE_TEST_EXISTS) && try_list (kernel, path, TRUST_RECORDING, source);
}

/* Two builds can have one release, so this is only for a kernel whose build id is not known. */
static gboolean
try_system_map (const PsKernelIdentity *kernel, PsKernelSource *source)
{
  g_autofree char *name = g_strconcat ("boot/System.map-", kernel->release, NULL);

  if (kernel->release == NULL)
    return FALSE;
  return try_list_in (kernel, kernel->finder->options.sysroot, name, TRUST_RELEASE, source) ||
         (kernel->build_id.size == 0 && try_list_in (kernel, "/", name, TRUST_RELEASE, source));
}

gboolean
ps_kernel_find_list (const PsKernelIdentity *kernel, PsKernelSource *source)
{
  const char *named = kernel->finder->options.kallsyms;
  gboolean running;
  guint n_named_problems;
  Trust trust;

  if (named != NULL && *named != '\0' && try_list (kernel, named, TRUST_USER, source))
    return TRUE;
  n_named_problems = source->status.problems != NULL ? source->status.problems->len : 0;

  running = is_running (kernel, &trust);
  if (try_kcore_dir (kernel, source) ||
      (running && try_list (kernel, RUNNING_LIST, trust, source)) || try_copies (kernel, source) ||
      try_system_map (kernel, source))
    {
      /* What was wrong with the places that we thought of ourselves no longer matters. */
      if (source->status.problems != NULL)
        g_ptr_array_set_size (source->status.problems, n_named_problems);
      return TRUE;
    }

  if (!running)
    ps_binary_status_add_problem (
        &source->status, "%s",
        _ ("The running kernel is not the recorded one. Name a copy of that "
           "machine’s /proc/kallsyms with --kallsyms, or its kernel with --vmlinux."));
  return FALSE;
}
