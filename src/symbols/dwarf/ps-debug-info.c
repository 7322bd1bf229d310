#include "ps-debug-info.h"

#include <dwarf.h>

#include "ps-background.h"
#include "ps-cache.h"
#include "ps-elf-inflater.h"
#include "ps-split-unit.h"

/* Below this many compressed bytes, a thread costs more than it saves. */
#define BACKGROUND_FROM (256 << 10)

/* The sections that are inflated whole. That cannot be interrupted, so it borrows nothing. */
typedef struct
{
  PsElfFile *file;
  gboolean with_units;
  PsDwarfImage *image;
  GError *error;
} Reading;

struct _PsDebugInfo
{
  PsFinder *finder;
  PsUnitStream *stream;     /* or NULL */
  PsBackground *background; /* or NULL; else it owns `reading` */
  Reading *reading;
  PsElfFile *supplement;
  gboolean searched_supplement, gave_stamp, is_complete;
};

static void
read_sections (gpointer data)
{
  Reading *reading = data;

  reading->image = reading->with_units
                       ? ps_dwarf_image_new (reading->file, FALSE, &reading->error)
                       : ps_dwarf_image_new_without_units (reading->file, &reading->error);
}

static void
free_reading (gpointer data)
{
  Reading *reading = data;

  g_clear_pointer (&reading->image, ps_dwarf_image_free);
  g_clear_error (&reading->error);
  ps_elf_file_unref (reading->file);
  g_free (reading);
}

static void
start_reading (PsDebugInfo *self)
{
  if (self->background == NULL &&
      ps_dwarf_image_get_packed_size (self->reading->file) >= BACKGROUND_FROM)
    self->background = ps_background_start (read_sections, self->reading, free_reading);
}

PsDebugInfo *
ps_debug_info_new (PsFinder *finder, PsElfFile *file)
{
  PsDebugInfo *self = g_new0 (PsDebugInfo, 1);

  self->finder = finder;
  self->stream =
      ps_unit_stream_start (file, !finder->options.no_cache, finder->progress.cancellable);
  self->reading = g_new0 (Reading, 1);
  *self->reading = (Reading){ ps_elf_file_ref (file), self->stream == NULL };

  /* The other sections would only take cores from a stream, and cached answers need none of them.
   */
  if (self->stream == NULL)
    start_reading (self);
  return self;
}

void
ps_debug_info_free (PsDebugInfo *self)
{
  if (self->background != NULL)
    ps_background_release (self->background);
  else
    free_reading (self->reading);
  g_clear_pointer (&self->stream, ps_unit_stream_free);
  g_clear_pointer (&self->supplement, ps_elf_file_unref);
  g_free (self);
}

static PsElfFile *
find_supplement (PsDebugInfo *self, PsBinaryStatus *status)
{
  if (!self->searched_supplement)
    self->supplement = ps_search_supplement (self->finder, self->reading->file, status);
  self->searched_supplement = TRUE;
  return self->supplement;
}

static gboolean
is_slow_to_inflate (const PsElfFile *file)
{
  const PsElfSection *units = ps_elf_file_find (file, ".debug_info");
  PsCompression compression;

  return ps_elf_section_is_compressed (units) &&
         ps_elf_file_get_compression (file, units, &compression, NULL) &&
         compression.size > PS_UNIT_STREAM_FROM;
}

char *
ps_debug_info_take_stamp (PsDebugInfo *self, PsBinaryStatus *status, PsBuildId *id)
{
  const PsElfFile *file = self->reading->file, *supplement;
  g_autofree char *own = NULL;
  g_autofree char *shared = NULL;

  if (self->gave_stamp || self->finder->options.no_cache || file->build_id.size == 0 ||
      !is_slow_to_inflate (file))
    return NULL;

  self->gave_stamp = TRUE;
  *id = file->build_id;
  supplement = find_supplement (self, status);
  own = ps_cache_stamp_file (&file->status);
  shared = supplement != NULL ? ps_cache_stamp_file (&supplement->status) : NULL;
  return g_strjoin (" ", own, shared, NULL);
}

static PsDwarfImage *
read_supplement (PsDebugInfo *self, PsBinaryStatus *status)
{
  PsElfFile *file = find_supplement (self, status);
  g_autoptr (GError) error = NULL;
  PsDwarfImage *image = file != NULL ? ps_dwarf_image_new (file, FALSE, &error) : NULL;

  if (error != NULL)
    ps_binary_status_add_problem (status, "%s", error->message);
  return image;
}

static gboolean
complete (PsDebugInfo *self, PsBinaryStatus *status, GError **error)
{
  g_autoptr (PsDwarfImage) supplement = read_supplement (self, status);
  PsDwarfImage *image;

  start_reading (self);
  if (self->background == NULL)
    read_sections (self->reading);
  else
    while (ps_background_poll (self->background) == NULL)
      if (ps_progress_cancelled (&self->finder->progress, error))
        return FALSE;

  image = self->reading->image;
  if (image != NULL)
    {
      image->supplement = g_steal_pointer (&supplement);
      image->stream = self->stream;
      if (self->stream != NULL)
        image->sections[PS_DWARF_INFO] = g_bytes_ref (ps_unit_stream_get_bytes (self->stream));
    }
  self->is_complete = TRUE;
  return TRUE;
}

const PsDwarfImage *
ps_debug_info_get_image (PsDebugInfo *self, PsBinaryStatus *status, GError **error)
{
  if (!self->is_complete && !complete (self, status, error))
    return NULL;

  if (self->reading->error != NULL)
    g_propagate_error (error, g_error_copy (self->reading->error));
  return self->reading->image;
}

gboolean
ps_debug_info_is_sound (PsDebugInfo *self)
{
  const PsDwarfImage *image = self->is_complete ? self->reading->image : NULL;

  return image != NULL && !ps_elf_file_has_changed (image->file) &&
         (self->supplement == NULL ||
          (image->supplement != NULL && !ps_elf_file_has_changed (self->supplement)));
}

static gboolean
visit_unit (Dwarf_Die *unit, PsSplitFiles *split_files, PsUnitFunc func, gpointer data)
{
  g_auto (PsSplitUnit) split = { 0 };

  if (ps_split_unit_get_name (unit) != NULL)
    return !ps_split_unit_open (&split, split_files, unit) || func (&split.die, data);
  return dwarf_tag (unit) != DW_TAG_compile_unit || func (unit, data);
}

void
ps_debug_info_foreach_unit (PsDebugInfo *self,
                            const char *binary_path,
                            PsUnitFunc func,
                            gpointer data)
{
  PsBinaryStatus ignored = { 0 };
  const PsDwarfImage *image = ps_debug_info_get_image (self, &ignored, NULL);
  g_autoptr (PsSplitFiles) split_files = ps_split_files_new (self->finder, image, binary_path);
  g_auto (PsDwarf) handle = { 0 };
  Dwarf_CU *unit = NULL;
  Dwarf_Die die;

  ps_binary_status_clear (&ignored);
  if (image == NULL || (self->stream != NULL && !ps_unit_stream_fetch_all (self->stream, NULL)) ||
      !ps_dwarf_begin (&handle, image, NULL))
    return;

  while (!ps_progress_cancelled (&self->finder->progress, NULL) &&
         dwarf_get_units (handle.dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
    if (die.addr != NULL && !visit_unit (&die, split_files, func, data))
      return;
}
