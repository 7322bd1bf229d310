/* Where the code of a recorded binary is looked for, and what counts as proof that a file is it.
 * docs/symbols.md gives the same order. */

#include "config.h"

#include <glib/gi18n.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <link.h>
#include <linux/fs.h>
#include <linux/magic.h>

#include "ps-file-bytes.h"
#include "ps-search.h"
#include "ps-text.h"

typedef struct
{
  const char *path;
  const PsBuildId *id;
  PsMappedFile mapped;
  gboolean deleted;

  gboolean at_recorded_path;
  gboolean chosen_by_user; /* the place being tried is a sysroot or a search folder */
  gboolean saw_other_build;
  gboolean proved; /* with no build id, the file is still known to be the one */
  struct stat refused;
} Wanted;

static gboolean
is_after (struct timespec time, gint64 date)
{
  gint64 seconds = date / 1000000000;

  return date != 0 &&
         (time.tv_sec != seconds ? time.tv_sec > seconds : time.tv_nsec > date % 1000000000);
}

static gboolean
runs_on (PsArch arch, guint machine)
{
  switch (arch)
    {
    case PS_ARCH_X86_64:
    case PS_ARCH_I386:
      return machine == EM_X86_64 || machine == EM_386;
    case PS_ARCH_AARCH64:
    case PS_ARCH_ARM:
      return machine == EM_AARCH64 || machine == EM_ARM;
    case PS_ARCH_UNKNOWN:
      return TRUE;
    default:
      return machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64 &&
             machine != EM_ARM;
    }
}

static gboolean
is_of_another_generation (const PsElfFile *file, guint32 recorded)
{
  /* The request is declared with a long, but file systems write an int. */
  guint32 generation[2] = { 0 };

  return recorded != 0 && ioctl (file->fd, FS_IOC_GETVERSION, generation) == 0 &&
         generation[0] != recorded;
}

/* On these, stat() may give another number than the one that the kernel records. */
static gboolean
has_stable_inodes (const PsElfFile *file)
{
  struct statfs system;

  return fstatfs (file->fd, &system) == 0 && system.f_type != OVERLAYFS_SUPER_MAGIC &&
         system.f_type != FUSE_SUPER_MAGIC && system.f_type != V9FS_MAGIC;
}

/* Every machine and container has its own files under these names. */
static gboolean
is_system_file (const char *path)
{
  return g_str_has_prefix (path, "/usr/") || g_str_has_prefix (path, "/lib") ||
         g_str_has_prefix (path, "/bin/") || g_str_has_prefix (path, "/sbin/");
}

/* `perf inject --jit` writes these after the recording, and makes up their generations. */
static gboolean
is_injected (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL && g_str_has_prefix (slash, "/jitted-");
}

static gboolean
accept_at_recorded_path (PsSearch *search, const PsElfFile *file, const char *name)
{
  Wanted *wanted = search->data;
  gint64 recorded = ps_finder_get_end (search->finder);
  gboolean elsewhere = ps_finder_is_from_elsewhere (search->finder);
  gboolean same_inode = wanted->mapped.inode == file->status.st_ino;
  gboolean other_inode = wanted->mapped.inode != 0 && !same_inode && has_stable_inodes (file);

  /* Inode numbers are reused at once, so an equal one does not outweigh a later time. A package
   * manager sets old modification times, but cannot set the time of the last change. */
  if (wanted->deleted || is_after (file->status.st_mtim, recorded) ||
      (other_inode && is_after (file->status.st_ctim, recorded)) ||
      (same_inode && !elsewhere && is_of_another_generation (file, wanted->mapped.generation)))
    {
      search->status->cause = PS_CAUSE_REPLACED;
      ps_binary_status_add_problem (
          search->status, _ ("“%s” has been replaced since it was recorded, and is not used."),
          name);
      return FALSE;
    }

  if (is_system_file (wanted->path) && !same_inode && (other_inode || elsewhere))
    {
      search->status->cause = PS_CAUSE_ELSEWHERE;
      ps_binary_status_add_problem (
          search->status,
          _ ("“%s” was recorded on another machine or in a container, with no build id, so this "
             "machine’s file is not used."),
          name);
      return FALSE;
    }

  if (other_inode)
    ps_binary_status_add_problem (
        search->status, _ ("“%s” is not the very file that was recorded, though it may be a copy."),
        name);

  /* Nothing has touched this inode since before it was mapped. */
  wanted->proved = same_inode && !elsewhere && search->finder->began != 0 &&
                   !is_after (file->status.st_ctim, search->finder->began);
  return TRUE;
}

static gboolean
accept_without_id (PsSearch *search, const PsElfFile *file, const char *name)
{
  Wanted *wanted = search->data;
  const PsFileInfo *info = search->finder->info;

  if (info != NULL && !runs_on (info->arch, file->header.e_machine))
    {
      search->status->cause = PS_CAUSE_ELSEWHERE;
      ps_binary_status_add_problem (search->status, _ ("“%s” is for another kind of processor."),
                                    name);
      return FALSE;
    }

  if (wanted->at_recorded_path && !is_injected (wanted->path) &&
      !accept_at_recorded_path (search, file, name))
    {
      wanted->refused = file->status;
      return FALSE;
    }

  return wanted->chosen_by_user || file->status.st_ino != wanted->refused.st_ino ||
         file->status.st_dev != wanted->refused.st_dev;
}

static gboolean
accept_code (PsSearch *search, PsElfFile *file)
{
  Wanted *wanted = search->data;
  g_autofree char *name = ps_text_sanitize (file->path, -1);

  if (!ps_elf_file_has_code (file))
    return FALSE;

  if (wanted->id->size > 0 ? ps_build_id_equal (wanted->id, &file->build_id)
                           : accept_without_id (search, file, name))
    return TRUE;

  if (wanted->id->size > 0)
    ps_binary_status_add_problem (
        search->status, _ ("“%s” is another build than the recorded one, and is not used."), name);
  if (wanted->id->size > 0 && wanted->at_recorded_path)
    search->status->cause =
        ps_finder_is_from_elsewhere (search->finder) ? PS_CAUSE_ELSEWHERE : PS_CAUSE_REPLACED;
  wanted->saw_other_build = TRUE;
  return FALSE;
}

/* The kernel maps one image into every process of a kind, ours included. */
static void
try_own_vdso (PsSearch *search)
{
  const Wanted *wanted = search->data;
  const PsFileInfo *info = search->finder->info;
  const ElfW (Ehdr) *header = (const void *) getauxval (AT_SYSINFO_EHDR);
  g_autoptr (PsElfFile) file = NULL;
  struct utsname system;

  if (search->found != NULL || header == NULL || uname (&system) != 0)
    return;

  file = ps_elf_file_new (
      ps_file_bytes_to_fd (header, header->e_shoff + (gsize) header->e_shnum * header->e_shentsize),
      "[vdso]", NULL);
  if (file != NULL &&
      (wanted->id->size > 0 ? ps_build_id_equal (wanted->id, &file->build_id)
                            : g_str_equal (wanted->path, "[vdso]") && info != NULL &&
                                  g_strcmp0 (info->os_release, system.release) == 0 &&
                                  runs_on (info->arch, file->header.e_machine)))
    search->found = g_steal_pointer (&file);
}

static void
try_recorded_path (PsSearch *search)
{
  Wanted *wanted = search->data;

  wanted->at_recorded_path = TRUE;
  ps_search_try_in_container (search, wanted->mapped.pid, wanted->path);
  ps_search_try (search, wanted->path, NULL);
  wanted->at_recorded_path = FALSE;
}

static void
try_folders (PsSearch *search, gboolean has_path)
{
  Wanted *wanted = search->data;
  g_autofree const char **folders = ps_search_get_folders (search->finder);

  for (guint i = 0; folders[i] != NULL && search->found == NULL; i++)
    {
      g_autofree char *cache = g_build_filename (folders[i], ".debug", NULL);
      g_autofree char *own_name = g_path_get_basename (folders[i]);
      g_autofree char *name = g_path_get_basename (wanted->path);
      const char *member = g_str_has_prefix (wanted->path, "[vdso") ? "vdso" : "elf";

      wanted->chosen_by_user = folders[i] != search->finder->recording_dir;
      if (has_path)
        ps_search_try_tails (search, folders[i], wanted->path);

      /* The user may have named the file and not its folder. */
      if (wanted->chosen_by_user && g_str_equal (own_name, name))
        ps_search_try (search, folders[i], NULL);

      ps_search_try_cache (search, folders[i], wanted->id, member);
      ps_search_try_cache (search, cache, wanted->id, member);
      ps_search_try_listing (search, folders[i], wanted->id);
    }
}

PsElfFile *
ps_search_code (PsFinder *finder,
                const char *path,
                const PsBuildId *id,
                const PsMappedFile *mapped,
                gboolean deleted,
                PsBinaryStatus *status)
{
  Wanted wanted = { .path = path, .id = id, .mapped = *mapped, .deleted = deleted };
  PsSearch search = { finder, status, accept_code, &wanted };
  gboolean is_vdso = g_str_has_prefix (path, "[vdso");
  gboolean has_path = path[0] != '[' && path[0] != '\0';

  /* With nothing to check a file by, a sysroot says that this machine's files are not meant. */
  gboolean sysroot_first = id->size == 0 && finder->options.sysroot != NULL;

  if (is_vdso)
    try_own_vdso (&search);
  if (has_path && !sysroot_first)
    try_recorded_path (&search);
  ps_search_try_cache (&search, NULL, id, is_vdso ? "vdso" : "elf");

  wanted.chosen_by_user = TRUE;
  if (has_path)
    ps_search_try_in_sysroot (&search, path, NULL);
  try_folders (&search, has_path);

  wanted.chosen_by_user = FALSE;
  if (has_path && sysroot_first && !is_system_file (path))
    try_recorded_path (&search);
  ps_search_try_cache (&search, "/usr/lib", id, "elf");
  ps_search_try_cache (&search, "/usr/lib/debug", id, "elf");
  ps_search_try_servers (&search, PS_DOWNLOAD_CODE, id, path);

  if (search.found == NULL)
    {
      status->state = wanted.saw_other_build ? PS_BINARY_MISMATCHED : PS_BINARY_MISSING;
      if (status->cause == PS_CAUSE_NONE && ps_finder_is_from_elsewhere (finder))
        status->cause = PS_CAUSE_ELSEWHERE;
      return NULL;
    }

  status->path = g_strdup (search.found->path);
  if (id->size > 0 || wanted.proved)
    {
      /* What was wrong with other candidates no longer matters. */
      g_clear_pointer (&status->problems, g_ptr_array_unref);
      status->state = PS_BINARY_VERIFIED;
      status->cause = PS_CAUSE_NONE;
    }
  else
    {
      status->state = PS_BINARY_UNVERIFIED;
      status->cause = search.found->build_id.size > 0 ? PS_CAUSE_ID_NOT_RECORDED : PS_CAUSE_NO_ID;
      status->newer = !is_vdso && !is_injected (path) &&
                      is_after (search.found->status.st_mtim, ps_finder_get_end (finder));
    }
  return search.found;
}
