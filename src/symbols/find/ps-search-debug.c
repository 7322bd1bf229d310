/* Where separate debug files are looked for. docs/symbols.md gives the same order. */

#include "config.h"

#include <glib/gi18n.h>
#include <isa-l/crc.h>

#include "ps-dwarf-cursor.h"
#include "ps-read.h"
#include "ps-host-path.h"
#include "ps-search.h"
#include "ps-text.h"

#define SYSTEM_FOLDER "/usr/lib/debug"
#define CRC_BLOCK (1 << 18)

typedef struct
{
  const PsBuildId *id;
  const PsElfFile *code;
  gboolean has_crc;
  guint32 crc;
  PsElfFile *symbols_only;
} Wanted;

static gboolean
has_crc (PsSearch *search, const PsElfFile *file, guint32 wanted)
{
  g_autofree guint8 *block = g_malloc (CRC_BLOCK);
  guint32 crc = 0;

  for (off_t at = 0; at < file->status.st_size; at += CRC_BLOCK)
    {
      gsize size = MIN (file->status.st_size - at, CRC_BLOCK);

      if (ps_progress_cancelled (&search->finder->progress, NULL) ||
          !ps_read_at (file->fd, block, size, at))
        return FALSE;
      crc = crc32_gzip_refl (crc, block, size);
    }
  return crc == wanted;
}

static gboolean
accept_debug (PsSearch *search, PsElfFile *file)
{
  Wanted *wanted = search->data;

  if (wanted->code != NULL && wanted->code->status.st_ino == file->status.st_ino &&
      wanted->code->status.st_dev == file->status.st_dev)
    return FALSE;

  if (wanted->id->size > 0 && file->build_id.size > 0
          ? !ps_build_id_equal (wanted->id, &file->build_id)
          : !wanted->has_crc || !has_crc (search, file, wanted->crc))
    {
      g_autofree char *name = ps_text_sanitize (file->path, -1);

      if (!ps_elf_file_has_code (file))
        ps_binary_status_add_problem (
            search->status, _ ("The debug file “%s” is of another build, and is not used."), name);
      return FALSE;
    }

  if (wanted->symbols_only == NULL && ps_elf_file_find_type (file, SHT_SYMTAB) != NULL)
    wanted->symbols_only = ps_elf_file_ref (file);
  return ps_elf_file_has_dwarf (file);
}

static char *
read_debug_link (const PsElfFile *code, Wanted *wanted)
{
  g_autoptr (GBytes) bytes = ps_elf_file_read_named (code, ".gnu_debuglink");
  PsCursor cursor = ps_elf_file_cursor (code, bytes);
  const char *name = ps_cursor_string (&cursor);

  ps_cursor_take (&cursor, -cursor.at & 3);
  wanted->crc = ps_cursor_u32 (&cursor);
  wanted->has_crc = !cursor.overrun;
  return wanted->has_crc ? g_strdup (name) : NULL;
}

static void
try_beside (PsSearch *search, const char *path, const char *link)
{
  g_autofree char *folder = g_path_get_dirname (path);

  ps_search_try (search, folder, link, NULL);
  ps_search_try (search, folder, ".debug", link, NULL);
}

/* With /lib a link to /usr/lib, a package may know its files by either name. */
static void
try_system_folder (PsSearch *search,
                   __typeof__ (ps_search_try) *try,
                   const char *by_id,
                   const char *path,
                   const char *link)
{
  g_autofree char *folder = g_path_get_dirname (path);

  if (by_id != NULL)
    try (search, SYSTEM_FOLDER, by_id, NULL);
  if (path[0] != '/')
    return;

  try (search, SYSTEM_FOLDER, folder, link, NULL);
  if (g_str_has_prefix (folder, "/usr/"))
    try (search, SYSTEM_FOLDER, folder + strlen ("/usr"), link, NULL);
}

static PsElfFile *
finish (PsSearch *search, guint n_problems)
{
  Wanted *wanted = search->data;

  if (search->found == NULL)
    return wanted->symbols_only;

  g_clear_pointer (&wanted->symbols_only, ps_elf_file_unref);
  if (search->status->problems != NULL)
    g_ptr_array_set_size (search->status->problems, n_problems);
  return search->found;
}

static guint
count_problems (const PsBinaryStatus *status)
{
  return status->problems != NULL ? status->problems->len : 0;
}

PsElfFile *
ps_search_debug (PsFinder *finder,
                 const char *path,
                 const PsBuildId *id,
                 const PsElfFile *code,
                 PsBinaryStatus *status)
{
  Wanted wanted = { .id = id, .code = code };
  PsSearch search = { finder, status, accept_debug, &wanted };
  g_autofree const char **folders = ps_search_get_folders (finder);
  g_autofree char *link = code != NULL ? read_debug_link (code, &wanted) : NULL;
  g_autofree char *by_id = ps_search_id_path (id, ".debug");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  guint n_problems = count_problems (status);

  if (link == NULL && by_id == NULL)
    return NULL;
  if (link == NULL)
    link = g_strconcat (name, ".debug", NULL);

  if (code != NULL && code->path[0] != '[')
    try_beside (&search, code->path, link);
  if (path[0] == '/')
    try_beside (&search, path, link);

  /* The cache may hold the program as it was before it was stripped. */
  ps_search_try_cache (&search, NULL, id, "debug");
  ps_search_try_cache (&search, NULL, id, "elf");

  ps_search_try_in_sysroot (&search, folder, link, NULL);
  ps_search_try_in_sysroot (&search, folder, ".debug", link, NULL);
  try_system_folder (&search, ps_search_try_in_sysroot, by_id, path, link);

  for (guint i = 0; folders[i] != NULL; i++)
    {
      ps_search_try (&search, folders[i], link, NULL);
      if (by_id != NULL)
        ps_search_try (&search, folders[i], by_id, NULL);
      ps_search_try_cache (&search, folders[i], id, "debug");
      if (folders[i] != finder->recording_dir)
        {
          g_autofree char *linked = g_build_filename (folder, link, NULL);
          g_autofree char *own_name = g_path_get_basename (folders[i]);

          if (g_str_equal (own_name, link))
            ps_search_try (&search, folders[i], NULL);
          ps_search_try_tails (&search, folders[i], linked);
          ps_search_try_tails (&search, folders[i], path);
          ps_search_try_listing (&search, folders[i], id);
        }
    }

  try_system_folder (&search, ps_search_try, by_id, path, link);
  return finish (&search, n_problems);
}

PsElfFile *
ps_search_debug_on_servers (PsFinder *finder,
                            const char *path,
                            const PsBuildId *id,
                            PsBinaryStatus *status)
{
  Wanted wanted = { .id = id };
  PsSearch search = { finder, status, accept_debug, &wanted };
  guint n_problems = count_problems (status);

  ps_search_try_servers (&search, PS_DOWNLOAD_DEBUG, id, path);
  return finish (&search, n_problems);
}

static gboolean
accept_supplement (PsSearch *search, PsElfFile *file)
{
  return ps_build_id_equal (search->data, &file->build_id);
}

/* The link is GNU's .gnu_debugaltlink or DWARF 5's .debug_sup. */
static char *
read_supplement_link (const PsElfFile *debug, PsBuildId *id)
{
  g_autoptr (GBytes) gnu = ps_elf_file_read_named (debug, ".gnu_debugaltlink");
  g_autoptr (GBytes) standard = ps_elf_file_read_named (debug, ".debug_sup");
  PsCursor cursor = ps_elf_file_cursor (debug, gnu != NULL ? gnu : standard);
  PsCursor checksum;
  const char *path;

  if (gnu == NULL)
    ps_cursor_take (&cursor, 3);
  path = ps_cursor_string (&cursor);
  checksum =
      ps_cursor_sub (&cursor, gnu != NULL ? ps_cursor_left (&cursor) : ps_cursor_uleb (&cursor));
  *id = ps_build_id (checksum.data, checksum.size);
  return cursor.overrun || path[0] == '\0' ? NULL : g_strdup (path);
}

PsElfFile *
ps_search_supplement (PsFinder *finder, const PsElfFile *debug, PsBinaryStatus *status)
{
  PsBuildId id;
  PsSearch search = { finder, status, accept_supplement, &id };
  g_autofree char *path = read_supplement_link (debug, &id);
  g_autofree const char **folders = ps_search_get_folders (finder);
  g_autofree char *by_id = ps_search_id_path (&id, ".debug");
  g_autofree char *real = NULL;
  g_autofree char *home = NULL;

  if (path == NULL)
    return NULL;

  /* A relative link starts from where the file really is, not from its .build-id link. */
  real = ps_host_resolve (NULL, NULL, debug->path);
  home = g_path_get_dirname (real != NULL ? real : debug->path);
  ps_search_try (&search, path[0] == '/' ? "/" : home, path, NULL);
  ps_search_try_tails (&search, home, path);
  ps_search_try_in_sysroot (&search, path, NULL);
  if (by_id != NULL)
    ps_search_try_in_sysroot (&search, SYSTEM_FOLDER, by_id, NULL);

  for (guint i = 0; folders[i] != NULL; i++)
    {
      ps_search_try_tails (&search, folders[i], path);
      if (by_id != NULL)
        ps_search_try (&search, folders[i], by_id, NULL);
      ps_search_try_listing (&search, folders[i], &id);
    }
  if (by_id != NULL)
    ps_search_try (&search, SYSTEM_FOLDER, by_id, NULL);
  ps_search_try_servers (&search, PS_DOWNLOAD_DEBUG, &id, path);

  if (search.found == NULL)
    {
      g_autofree char *name = ps_text_sanitize (path, -1);

      ps_binary_status_add_problem (
          status,
          _ ("Part of the debug information is in “%s”, which is missing or of another build, so "
             "some inlined functions are not shown."),
          name);
    }
  return search.found;
}
