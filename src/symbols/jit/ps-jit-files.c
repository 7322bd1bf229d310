#include "config.h"

#include "ps-jit-files.h"

#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-jitdump.h"
#include "ps-list-file.h"
#include "ps-perf-map.h"

/* A map in the temporary folder that was written this far from the recording is in doubt. */
#define MAX_SECONDS_APART (24 * 60 * 60)

/* With fewer addresses than this, it is no sign that a map has none of them. */
#define MIN_ADDRESSES_TO_JUDGE 8

/* Adds the places where someone may have put a copy of the file that the runtime wrote to @path.
 * They come before the original, which any later process with the same pid overwrites. */
static void
add_copies (GPtrArray *places, const PsFinder *finder, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  if (finder->options.sysroot != NULL)
    g_ptr_array_add (places, g_build_filename (finder->options.sysroot, path, NULL));
  for (char **dir = finder->options.search_dirs; dir != NULL && *dir != NULL; dir++)
    {
      g_autofree char *own_name = g_path_get_basename (*dir);

      /* The user may have named the file and not its folder. */
      g_ptr_array_add (places, g_str_equal (own_name, name) ? g_strdup (*dir)
                                                            : g_build_filename (*dir, name, NULL));
    }
  if (finder->recording_dir != NULL)
    g_ptr_array_add (places, g_build_filename (finder->recording_dir, name, NULL));
}

static PsCodeMap *
read_dump (const char *path, PsJitdumpInfo *info, PsBinaryStatus *status)
{
  int fd = ps_list_file_open (path, status);
  FILE *file = fd >= 0 ? fdopen (fd, "rb") : NULL;
  PsCodeMap *dump;

  if (file == NULL)
    {
      if (fd >= 0)
        close (fd);
      return NULL;
    }

  dump = ps_jitdump_read (file, info);
  fclose (file);
  if (dump == NULL)
    ps_binary_status_add_problem (status, _ ("“%s” is not a jitdump file of a known version."),
                                  path);
  return dump;
}

/* In a container the process has another pid than the recorded one, and names its file by that. */
static gboolean
is_own_dump (const PsJitdumpInfo *info, gint32 pid, const char *recorded_path)
{
  g_autofree char *ending = g_strdup_printf ("-%u.dump", info->pid);

  return info->pid == (guint32) pid || g_str_has_suffix (recorded_path, ending);
}

PsCodeMap *
ps_jit_find_dump (const PsFinder *finder,
                  gint32 pid,
                  const char *path,
                  gboolean *cpu_clock,
                  PsBinaryStatus *status)
{
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *root = ps_finder_find_container (finder, pid, NULL);

  add_copies (places, finder, path);
  if (root != NULL)
    g_ptr_array_add (places, g_build_filename (root, path, NULL));
  g_ptr_array_add (places, g_strdup (path));

  for (guint i = 0; i < places->len; i++)
    {
      const char *place = places->pdata[i];
      PsJitdumpInfo info;
      g_autoptr (PsCodeMap) dump = read_dump (place, &info, status);

      if (dump == NULL)
        continue;

      if (!is_own_dump (&info, pid, path))
        {
          status->state = PS_BINARY_MISMATCHED;
          ps_binary_status_add_problem (status, _ ("“%s” was written by another process."), place);
          continue;
        }

      if (info.damaged_at != 0)
        {
          g_autofree char *offset = g_strdup_printf ("%" G_GUINT64_FORMAT, info.damaged_at);

          ps_binary_status_add_problem (
              status, _ ("“%s” is damaged at byte %s, and the code after that has no names."),
              place, offset);
        }

      *cpu_clock = info.cpu_clock;
      status->state = PS_BINARY_VERIFIED;
      status->cause = PS_CAUSE_NONE;
      status->debug_path = g_strdup (place);
      status->has_symbols = dump->pieces->len > 0;
      status->has_debug_info = dump->lines->len > 0;
      return g_steal_pointer (&dump);
    }

  if (status->cause == PS_CAUSE_NONE)
    status->cause = PS_CAUSE_NO_DUMP;
  return NULL;
}

static PsCodeMap *
read_map (const char *path, gint64 *modified, PsBinaryStatus *status)
{
  int fd = ps_list_file_open (path, status);
  g_autofree char *text = NULL;
  PsPerfMapDamage damage;
  struct stat info;
  PsCodeMap *map;
  gsize size;

  if (fd < 0)
    return NULL;

  *modified = fstat (fd, &info) == 0 ? info.st_mtime : 0;
  text = ps_list_file_read (fd, path, &size, status);
  close (fd);
  if (text == NULL)
    return NULL;

  map = ps_perf_map_parse (text, size, &damage);
  if (damage.n_bad_lines > 0)
    ps_binary_status_add_problem (
        status,
        ngettext (
            "%1$u line of “%2$s” is not an address, a size and a name: line %3$u.",
            "%1$u lines of “%2$s” are not an address, a size and a name; the first is line %3$u.",
            damage.n_bad_lines),
        damage.n_bad_lines, path, damage.first_bad_line);
  return map;
}

static gboolean
covers_any (const PsCodeMap *map, const guint64 *addresses, guint n)
{
  for (guint i = 0; i < n; i++)
    if (ps_code_map_find (map, addresses[i], 0) != NULL)
      return TRUE;
  return FALSE;
}

/* The places from *@first_shared on are temporary folders. */
static GPtrArray *
list_map_places (const PsFinder *finder, gint32 pid, guint *first_shared)
{
  GPtrArray *places = g_ptr_array_new_with_free_func (g_free);
  gint32 inner_pid = pid;
  g_autofree char *root = ps_finder_find_container (finder, pid, &inner_pid);
  g_autofree char *usual = g_strdup_printf ("/tmp/perf-%d.map", pid);
  g_autofree char *inner = g_strdup_printf ("/tmp/perf-%d.map", inner_pid);

  add_copies (places, finder, usual);
  if (root != NULL)
    g_ptr_array_add (places, g_build_filename (root, inner, NULL));
  add_copies (places, finder, inner);

  *first_shared = places->len;
  g_ptr_array_add (places, g_strdup (usual));
  g_ptr_array_add (places, g_build_filename (g_get_tmp_dir (), usual + strlen ("/tmp/"), NULL));
  return places;
}

/* Nothing in a map says whose it is. But processes get their code at random addresses, so one that
 * was left by another process with this pid seldom covers any of ours. */
PsCodeMap *
ps_jit_find_map (
    const PsFinder *finder, gint32 pid, const guint64 *addresses, guint n, PsBinaryStatus *status)
{
  const PsFileInfo *info = finder->info;
  gboolean has_dump = status->debug_path != NULL;
  guint first_shared, n_dump_problems = status->problems->len;
  g_autoptr (GPtrArray) places = list_map_places (finder, pid, &first_shared);

  for (guint i = 0; i < places->len; i++)
    {
      const char *path = places->pdata[i];
      guint n_refusals = status->problems->len - n_dump_problems;
      gint64 modified = 0;
      g_autoptr (PsCodeMap) map = read_map (path, &modified, status);

      if (map == NULL || map->pieces->len == 0)
        continue;

      if (n > 0 && !covers_any (map, addresses, n))
        {
          if (!has_dump && n >= MIN_ADDRESSES_TO_JUDGE)
            {
              status->state = PS_BINARY_MISMATCHED;
              status->cause = PS_CAUSE_STALE_MAP;
              ps_binary_status_add_problem (
                  status,
                  _ ("“%s” covers none of the sampled code. It may have been "
                     "left by another process with the same pid."),
                  path);
            }
          continue;
        }

      /* What was wrong with the maps before this one no longer matters. */
      g_ptr_array_remove_range (status->problems, n_dump_problems, n_refusals);
      status->has_symbols = TRUE;
      if (!has_dump)
        {
          status->state = PS_BINARY_VERIFIED;
          if (status->cause != PS_CAUSE_NO_DUMP)
            status->cause = PS_CAUSE_NONE;
          status->debug_path = g_strdup (path);
        }

      if (i >= first_shared && info != NULL && info->modified != 0 &&
          ABS (modified - info->modified) > MAX_SECONDS_APART)
        {
          status->state = PS_BINARY_UNVERIFIED;
          status->cause = PS_CAUSE_STALE_MAP;
          status->newer = modified > info->modified;
          ps_binary_status_add_problem (
              status,
              _ ("“%s” was written more than a day apart from the recording. It "
                 "may belong to another process with the same pid."),
              path);
        }
      return g_steal_pointer (&map);
    }
  return NULL;
}
