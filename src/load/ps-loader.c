#include "config.h"

#include "ps-loader.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "ps-folded-loader.h"
#include "ps-merge.h"
#include "ps-pack.h"
#include "ps-perf-loader.h"
#include "ps-pprof-loader.h"
#include "ps-script-loader.h"

/* Text has no NUL, unless it is damaged further on. */
#define PLAIN_START 512

static gboolean
is_text (const guint8 *head, gsize size)
{
  return memchr (head, '\0', MIN (size, PLAIN_START)) == NULL;
}

/* What is none of the others is left to the reader of recordings, which says what it is. */
static PsFileFormat
recognise (const guint8 *head, gsize size, gboolean is_whole)
{
  PsLines lines = ps_lines_of_head (head, size, is_whole);

  if (ps_pprof_recognise (head, size))
    return PS_FILE_PPROF;
  if (!is_text (head, size))
    return PS_FILE_PERF_DATA;
  if (ps_script_recognise (lines))
    return PS_FILE_PERF_SCRIPT;
  return ps_folded_recognise (lines) ? PS_FILE_FOLDED : PS_FILE_PERF_DATA;
}

/* The first few lines of text may be no more than comments. */
static gboolean
wants (const guint8 *head, gsize size)
{
  return (size < PS_HEAD_SIZE && is_text (head, size)) ||
         recognise (head, size, FALSE) != PS_FILE_PERF_DATA;
}

static gboolean
read_file (PsProfileBuilder *builder, const PsSymbolOptions *symbols, GError **error)
{
  PsProfile *profile = builder->profile;
  g_autofree guint8 *head = g_malloc (PS_HEAD_SIZE);
  g_autoptr (PsFile) file = NULL;
  g_auto (PsLines) lines = { 0 };
  PsFileFormat format;
  gboolean read;
  gssize size;
  int fd;

  if ((file = ps_file_open_input (profile->path, wants, &fd, &builder->progress, error)) == NULL)
    return FALSE;

  size = pread (fd, head, PS_HEAD_SIZE, 0);
  format = size > 0 ? recognise (head, size, size < PS_HEAD_SIZE) : PS_FILE_PERF_DATA;
  if (format == PS_FILE_PERF_DATA)
    return ps_perf_read (builder, g_steal_pointer (&file), symbols, error);

  ps_file_info_assign (profile->info, ps_file_get_info (file));
  profile->info->format = format;
  ps_progress_report (&builder->progress, _ ("Building stacks"), 0);

  lines = ps_lines_of_file (fd, &builder->progress);
  if (format == PS_FILE_PPROF)
    read = ps_pprof_read (builder, fd, symbols, error);
  else if (format == PS_FILE_PERF_SCRIPT)
    read = ps_script_read (builder, &lines, error);
  else
    read =
        ps_folded_read (builder, ps_lines_of_head (head, size, size < PS_HEAD_SIZE), &lines, error);

  for (guint i = 0; i < profile->info->warnings->len; i++)
    g_ptr_array_add (profile->warnings, g_strdup (profile->info->warnings->pdata[i]));
  return read;
}

PsProfile *
ps_profile_load (const char *path,
                 const PsSymbolOptions *symbols,
                 PsDetail detail,
                 const PsProgress *progress,
                 GError **error)
{
  g_autoptr (PsProfileBuilder) builder = ps_profile_builder_new (path, detail, progress);
  int pack = ps_pack_open (path);

  return (pack >= 0 ? ps_pack_read (builder, pack, error) : read_file (builder, symbols, error))
             ? ps_profile_builder_finish (builder, error)
             : NULL;
}

PsProfile *
ps_profile_load_several (const char *const *paths,
                         const PsSymbolOptions *symbols,
                         PsDetail detail,
                         const PsProgress *progress,
                         GError **error)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_profile_unref);
  g_autoptr (PsProfileBuilder) builder = NULL;

  if (paths[1] == NULL)
    return ps_profile_load (paths[0], symbols, detail, progress, error);

  for (guint i = 0; paths[i] != NULL; i++)
    {
      PsProfile *part = ps_profile_load (paths[i], symbols, detail, progress, error);

      if (part == NULL)
        return NULL;

      /* A thousand pieces would otherwise keep as many files open. */
      g_clear_pointer (&part->records, part->free_records);
      g_ptr_array_add (parts, part);
    }

  builder = ps_profile_builder_new (paths[0], detail, progress);
  return ps_merge_profiles (builder, (PsProfile *const *) parts->pdata, parts->len, error)
             ? ps_profile_builder_finish (builder, error)
             : NULL;
}
