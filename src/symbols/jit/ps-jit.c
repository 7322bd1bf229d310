#include "config.h"

#include "ps-jit.h"

#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-jitdump.h"
#include "ps-list-file.h"
#include "ps-list-names.h"
#include "ps-perf-map.h"

/* A key with this bit is a piece of the jitdump and an offset in it. Any other is an address. */
#define DUMP_KEY (G_GUINT64_CONSTANT (1) << 63)

/* A map in the temporary folder that was written this far from the recording is in doubt. */
#define MAX_SECONDS_APART (24 * 60 * 60)

/* With fewer addresses than this, it is no sign that a map has none of them. */
#define MIN_ADDRESSES_TO_JUDGE 8

struct _PsJit
{
  PsFinder *finder;
  gint32 pid;
  char *recorded_dump_path;
  gboolean same_clock;

  gsize dump_once;
  PsCodeMap *dump;
  PsBinaryStatus dump_status;
  gint contested; /* atomic: without times, some address had to be guessed */
};

PsJit *
ps_jit_new (PsFinder *finder, gint32 pid, const char *dump_path, gboolean clock_is_monotonic)
{
  PsJit *self = g_new0 (PsJit, 1);

  self->finder = finder;
  self->pid = pid;
  self->recorded_dump_path = g_strdup (dump_path);
  self->same_clock = clock_is_monotonic;
  return self;
}

void
ps_jit_free (PsJit *self)
{
  g_clear_pointer (&self->dump, ps_code_map_free);
  ps_binary_status_clear (&self->dump_status);
  g_free (self->recorded_dump_path);
  g_free (self);
}

/* The places for a file that the runtime wrote to @path. That one comes last: any later process
 * with the same pid writes there too, while a copy was put in its place for this recording. */
static GPtrArray *
list_places (const PsFinder *finder, const char *path)
{
  GPtrArray *places = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *name = g_path_get_basename (path);

  if (finder->options.sysroot != NULL)
    g_ptr_array_add (places, g_build_filename (finder->options.sysroot, path, NULL));
  for (char **dir = finder->options.search_dirs; dir != NULL && *dir != NULL; dir++)
    g_ptr_array_add (places, g_build_filename (*dir, name, NULL));
  if (finder->recording_dir != NULL)
    g_ptr_array_add (places, g_build_filename (finder->recording_dir, name, NULL));
  g_ptr_array_add (places, g_strdup (path));
  return places;
}

/* In a container the process has another pid than the recorded one, and names its file by that. */
static gboolean
is_own_dump (const PsJit *self, guint32 pid)
{
  g_autofree char *ending = g_strdup_printf ("-%u.dump", pid);

  return pid == (guint32) self->pid || g_str_has_suffix (self->recorded_dump_path, ending);
}

static void
try_dump (PsJit *self, const char *path)
{
  PsBinaryStatus *status = &self->dump_status;
  int fd = ps_list_file_open (path, status);
  FILE *file = fd >= 0 ? fdopen (fd, "rb") : NULL;
  g_autoptr (PsCodeMap) dump = NULL;
  PsJitdumpInfo info;

  if (file == NULL)
    {
      if (fd >= 0)
        close (fd);
      return;
    }

  dump = ps_jitdump_read (file, &info);
  fclose (file);
  if (dump == NULL)
    {
      ps_list_file_add_problem (status, _ ("“%s” is not a jitdump file of a known version."), path);
      return;
    }
  if (!is_own_dump (self, info.pid))
    {
      status->state = PS_BINARY_MISMATCHED;
      ps_list_file_add_problem (status, _ ("“%s” was written by another process."), path);
      return;
    }

  if (info.damaged_at != 0)
    {
      g_autofree char *offset = g_strdup_printf ("%" G_GUINT64_FORMAT, info.damaged_at);

      ps_list_file_add_problem (
          status, _ ("“%s” is damaged at byte %s, and the code after that has no names."), path,
          offset);
    }

  self->same_clock &= !info.cpu_clock;
  self->dump = g_steal_pointer (&dump);
  status->state = PS_BINARY_VERIFIED;
  status->debug_path = g_strdup (path);
  status->has_symbols = self->dump->pieces->len > 0;
  status->has_debug_info = self->dump->lines->len > 0;
}

static const PsCodeMap *
get_dump (PsJit *self)
{
  if (self->recorded_dump_path != NULL && g_once_init_enter (&self->dump_once))
    {
      g_autoptr (GPtrArray) places = list_places (self->finder, self->recorded_dump_path);

      for (guint i = 0; i < places->len && self->dump == NULL; i++)
        try_dump (self, places->pdata[i]);
      g_once_init_leave (&self->dump_once, 1);
    }
  return self->dump;
}

guint64
ps_jit_get_key (PsJit *self, guint64 address, guint64 time)
{
  const PsCodeMap *dump = get_dump (self);
  const PsCodePiece *piece = NULL;
  gboolean contested = FALSE;

  if (dump != NULL && self->same_clock && time != 0)
    piece = ps_code_map_find (dump, address, time, NULL);
  else if (dump != NULL)
    piece = ps_code_map_find (dump, address, G_MAXUINT64, &contested);

  if (contested)
    g_atomic_int_set (&self->contested, TRUE);
  if (piece == NULL)
    return address & ~DUMP_KEY;
  return DUMP_KEY |
         ps_pair (piece - (const PsCodePiece *) dump->pieces->data, address - piece->start);
}

gboolean
ps_jit_keys_change (PsJit *self)
{
  return self->same_clock && get_dump (self) != NULL;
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
    ps_list_file_add_problem (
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
    if (ps_code_map_find (map, addresses[i], 0, NULL) != NULL)
      return TRUE;
  return FALSE;
}

/* Nothing in a map says whose it is. But processes get their code at random addresses, so one that
 * was left by another process with this pid seldom covers any of ours. */
static PsCodeMap *
find_map (PsJit *self, const guint64 *addresses, guint n, PsBinaryStatus *status)
{
  const PsFileInfo *info = self->finder->info;
  g_autofree char *name = g_strdup_printf ("perf-%d.map", self->pid);
  g_autofree char *usual = g_build_filename ("/tmp", name, NULL);
  g_autoptr (GPtrArray) places = list_places (self->finder, usual);
  guint first_shared = places->len - 1;
  guint n_dump_problems = status->problems->len;

  g_ptr_array_add (places, g_build_filename (g_get_tmp_dir (), name, NULL));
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
          if (self->dump == NULL && n >= MIN_ADDRESSES_TO_JUDGE)
            {
              status->state = PS_BINARY_MISMATCHED;
              ps_list_file_add_problem (status,
                                        _ ("“%s” covers none of the sampled code. It may have been "
                                           "left by another process with the same pid."),
                                        path);
            }
          continue;
        }

      /* What was wrong with the maps before this one no longer matters. */
      g_ptr_array_remove_range (status->problems, n_dump_problems, n_refusals);
      status->has_symbols = TRUE;
      if (self->dump == NULL)
        {
          status->state = PS_BINARY_VERIFIED;
          status->debug_path = g_strdup (path);
        }

      if (i >= first_shared && info != NULL && info->modified != 0 &&
          ABS (modified - info->modified) > MAX_SECONDS_APART)
        {
          status->state = PS_BINARY_UNVERIFIED;
          status->newer = modified > info->modified;
          ps_list_file_add_problem (
              status,
              _ ("“%s” was written more than a day apart from the recording. It "
                 "may belong to another process with the same pid."),
              path);
        }
      return g_steal_pointer (&map);
    }
  return NULL;
}

static void
add_piece (PsListNames *names,
           const PsCodeMap *map,
           const PsCodePiece *piece,
           guint32 offset,
           PsDetail detail)
{
  PsNamedFrame frame = { PS_NONE, PS_NONE, 0 };
  const PsCodeLine *line = ps_code_map_find_line (map, piece, offset);

  if (*piece->name != '\0')
    frame.function = ps_list_names_intern_function (names, piece->name);

  if (line != NULL && frame.function != PS_NONE && detail >= PS_DETAIL_INLINES)
    {
      PsNamedFunction *function =
          &g_array_index (names->names->functions, PsNamedFunction, frame.function);
      const PsCodeLine *first = &g_array_index (map->lines, PsCodeLine, piece->first_line);

      if (function->file == PS_NONE)
        {
          function->file = ps_list_names_intern_file (names, first->file);
          function->line = first->line;
        }
    }

  if (line != NULL && detail == PS_DETAIL_LINES)
    {
      frame.file = ps_list_names_intern_file (names, line->file);
      frame.line = line->line;
    }
  ps_list_names_add_address (names, piece->start + offset, piece->start, piece->size, frame);
}

PsNames *
ps_jit_resolve (PsJit *self, const guint64 *keys, guint n, PsDetail detail, PsBinaryStatus *status)
{
  const PsCodeMap *dump = get_dump (self);
  g_autoptr (PsCodeMap) map = NULL;
  guint n_addresses = 0;
  PsListNames names;

  ps_binary_status_copy (status, &self->dump_status);
  if (g_atomic_int_get (&self->contested))
    ps_list_file_add_problem (
        status, "%s",
        _ ("The runtime reused addresses, and its clock is not the recording’s, "
           "so some names may be wrong. Record with “perf record -k mono”."));

  while (n_addresses < n && !(keys[n_addresses] & DUMP_KEY))
    n_addresses++;
  if (dump == NULL || n_addresses > 0)
    map = find_map (self, keys, n_addresses, status);

  ps_list_names_init (&names);
  for (guint i = 0; i < n; i++)
    {
      guint32 index = (keys[i] & ~DUMP_KEY) >> 32;
      const PsCodePiece *piece;

      if (i >= n_addresses && dump != NULL && index < dump->pieces->len)
        add_piece (&names, dump, &g_array_index (dump->pieces, PsCodePiece, index),
                   (guint32) keys[i], detail);
      else if (map != NULL && (piece = ps_code_map_find (map, keys[i], 0, NULL)) != NULL)
        add_piece (&names, map, piece, keys[i] - piece->start, detail);
      else
        ps_names_add_unknown (names.names, keys[i]);
    }
  return ps_list_names_finish (&names);
}
