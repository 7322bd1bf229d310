#include "config.h"

#include "ps-dwarf-image.h"

#include <dwarf.h>
#include <errno.h>
#include <glib/gi18n.h>

#include "ps-alloc.h"
#include "ps-dwarf-cursor.h"
#include "ps-elf-inflater.h"
#include "ps-parallel.h"
#include "ps-text.h"

/* Below this many stored bytes, starting threads costs more than it saves. */
#define PARALLEL_FROM (256 << 10)

/* Roughly by falling size, which is the best order in which to hand them to threads. */
static const char *const section_names[PS_N_DWARF_SECTIONS] = {
  [PS_DWARF_INFO] = ".debug_info",       [PS_DWARF_LINE] = ".debug_line",
  [PS_DWARF_STR] = ".debug_str",         [PS_DWARF_RNGLISTS] = ".debug_rnglists",
  [PS_DWARF_RANGES] = ".debug_ranges",   [PS_DWARF_ABBREV] = ".debug_abbrev",
  [PS_DWARF_ARANGES] = ".debug_aranges", [PS_DWARF_STR_OFFSETS] = ".debug_str_offsets",
  [PS_DWARF_ADDR] = ".debug_addr",       [PS_DWARF_LINE_STR] = ".debug_line_str",
  [PS_DWARF_TYPES] = ".debug_types",
};

typedef struct
{
  PsDwarfImage *image;
  PsDwarfSection which;
  const PsElfSection *section;
  GError *error;
} Job;

static void
run_job (guint index, guint worker, gpointer data)
{
  Job *job = (Job *) data + index;

  job->image->sections[job->which] =
      ps_elf_file_read_relocated (job->image->file, job->section, &job->error);
}

guint64
ps_dwarf_image_get_packed_size (const PsElfFile *file)
{
  const PsElfSection *info = ps_elf_file_find (file, ".debug_info");

  return info != NULL && ps_elf_section_is_compressed (info) ? info->header.sh_size : 0;
}

static PsDwarfImage *
plan (PsElfFile *file, gboolean is_split, PsDwarfSection first, GArray *jobs)
{
  PsDwarfImage *self = g_new0 (PsDwarfImage, 1);

  self->file = ps_elf_file_ref (file);
  self->is_split = is_split;
  self->code_start = G_MAXUINT64;
  for (guint i = 1; i < file->n_sections; i++)
    if (ps_elf_file_is_code (file, i))
      {
        const GElf_Shdr *code = &file->sections[i].header;

        self->code_start = MIN (self->code_start, code->sh_addr);
        self->code_end = MAX (self->code_end, code->sh_addr + code->sh_size);
      }

  for (guint i = first; i < PS_N_DWARF_SECTIONS; i++)
    {
      g_autofree char *name = g_strconcat (section_names[i], is_split ? ".dwo" : "", NULL);
      Job job = { self, i, ps_elf_file_find (file, name) };

      if (job.section == NULL)
        continue;

      /* With -fdebug-types-section a .dwo file has one .debug_info.dwo for each type as well. */
      for (guint k = 1; is_split && i == PS_DWARF_INFO && k < file->n_sections; k++)
        if (g_str_equal (file->sections[k].name, name))
          job.section = &file->sections[k];

      g_array_append_val (jobs, job);
    }
  return self;
}

static PsDwarfImage *
read_from (PsElfFile *file, gboolean is_split, PsDwarfSection first, GError **error)
{
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (Job));
  g_autoptr (PsDwarfImage) self = plan (file, is_split, first, jobs);
  gboolean failed = FALSE;

  if (ps_dwarf_image_get_packed_size (file) >= PARALLEL_FROM)
    ps_parallel_for (jobs->len, run_job, jobs->data);
  else
    for (guint i = 0; i < jobs->len; i++)
      run_job (i, 0, jobs->data);

  for (guint i = 0; i < jobs->len; i++)
    {
      GError *failure = g_array_index (jobs, Job, i).error;

      if (failure != NULL)
        g_propagate_error (failed ? NULL : error, failure);
      failed |= failure != NULL;
    }
  return failed ? NULL : g_steal_pointer (&self);
}

PsDwarfImage *
ps_dwarf_image_new (PsElfFile *file, gboolean is_split, GError **error)
{
  return read_from (file, is_split, PS_DWARF_INFO, error);
}

PsDwarfImage *
ps_dwarf_image_new_without_units (PsElfFile *file, GError **error)
{
  return read_from (file, FALSE, PS_DWARF_INFO + 1, error);
}

static void
free_one (PsDwarfImage *self)
{
  for (guint i = 0; i < PS_N_DWARF_SECTIONS; i++)
    g_bytes_unref (self->sections[i]);
  ps_elf_file_unref (self->file);
  g_free (self);
}

void
ps_dwarf_image_free (PsDwarfImage *self)
{
  g_clear_pointer (&self->supplement, free_one);
  free_one (self);
}

/* Whether @address is in .debug_info, and where. */
static gboolean
locate (const PsDwarfImage *self, const void *address, PsCursor *cursor)
{
  *cursor = ps_dwarf_image_cursor (self, PS_DWARF_INFO);
  ps_cursor_seek (cursor, (guintptr) address - (guintptr) cursor->data);
  return !cursor->overrun;
}

gboolean
ps_dwarf_image_follow (const PsDwarfImage *self, Dwarf_Attribute *attribute, Dwarf_Die *die)
{
  guint form = self->stream != NULL && attribute != NULL ? attribute->form : 0;
  guint8 address_size, offset_size;
  Dwarf_Half version;
  PsCursor at;

  /* On its way to an entry libdw reads the headers of all units before it, and remembers a failure.
   * For a signature it may read them all. */
  if (form == DW_FORM_ref_sig8)
    return ps_unit_stream_wait (self->stream, NULL) && dwarf_formref_die (attribute, die) != NULL &&
           (!locate (self, die->addr, &at) || ps_unit_stream_fetch (self->stream, at.at));

  if (form == DW_FORM_ref_addr && locate (self, attribute->valp, &at) &&
      (dwarf_cu_info (attribute->cu, &version, NULL, NULL, NULL, NULL, &address_size,
                      &offset_size) != 0 ||
       !ps_unit_stream_fetch (self->stream,
                              ps_cursor_sized (&at, version == 2 ? address_size : offset_size))))
    return FALSE;

  return dwarf_formref_die (attribute, die) != NULL;
}

__attribute__ ((noreturn)) static void
on_no_memory (void)
{
  ps_exit_for_memory ();
}

static Dwarf *
begin_one (const PsDwarfImage *image, PsElfView *view)
{
  char names[PS_N_DWARF_SECTIONS][32];
  PsElfViewSection sections[PS_N_DWARF_SECTIONS];
  Dwarf *dwarf = NULL;
  guint n = 0;

  for (guint i = 0; i < PS_N_DWARF_SECTIONS; i++)
    {
      PsCursor bytes = ps_dwarf_image_cursor (image, i);

      /* Older libdw hands out strings without checking that they end. */
      if (i == PS_DWARF_STR || i == PS_DWARF_LINE_STR)
        while (bytes.size > 0 && bytes.data[bytes.size - 1] != '\0')
          bytes.size--;

      g_snprintf (names[i], sizeof names[i], "%s%s", section_names[i],
                  image->is_split ? ".dwo" : "");
      if (bytes.size > 0)
        sections[n++] = (PsElfViewSection){ names[i], bytes.data, bytes.size };
    }

  errno = 0;
  if (ps_elf_view_init (view, &image->file->header, sections, n))
    dwarf = dwarf_begin_elf (view->elf, DWARF_C_READ, NULL);
  if (dwarf != NULL)
    dwarf_new_oom_handler (dwarf, on_no_memory);
  else if (errno == ENOMEM)
    on_no_memory ();
  return dwarf;
}

gboolean
ps_dwarf_begin (PsDwarf *self, const PsDwarfImage *image, GError **error)
{
  *self = (PsDwarf){ 0 };
  self->dwarf = begin_one (image, &self->view);
  if (self->dwarf == NULL)
    {
      g_autofree char *name = ps_text_sanitize (image->file->path, -1);

      g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT,
                   _ ("The debug information in “%s” cannot be read: %s."), name,
                   dwarf_errmsg (-1));
      ps_dwarf_end (self);
      return FALSE;
    }

  if (image->supplement != NULL)
    self->supplement = begin_one (image->supplement, &self->supplement_view);
  if (self->supplement != NULL)
    dwarf_setalt (self->dwarf, self->supplement);
  return TRUE;
}

void
ps_dwarf_end (PsDwarf *self)
{
  dwarf_end (self->dwarf);
  dwarf_end (self->supplement);
  ps_elf_view_clear (&self->view);
  ps_elf_view_clear (&self->supplement_view);
  *self = (PsDwarf){ 0 };
}
