#include "ps-split-unit.h"

#include <dwarf.h>
#include <pthread.h>

#include "ps-dwarf-cursor.h"

#define MAX_PACKAGE_COLUMNS 16

struct _PsSplitFiles
{
  PsFinder *finder;
  const PsDwarfImage *image;
  const char *binary_path;

  pthread_mutex_t lock;
  gboolean searched;
  GPtrArray *packages; /* Package */
};

typedef struct
{
  PsDwarfImage *image;
  GBytes *index;
} Package;

typedef struct
{
  PsSplitFiles *files;
  PsSplitUnit *unit;
  Dwarf_Die *skeleton;
  guint64 id;
} Wanted;

static void
free_package (gpointer data)
{
  Package *package = data;

  ps_dwarf_image_free (package->image);
  g_bytes_unref (package->index);
  g_free (package);
}

PsSplitFiles *
ps_split_files_new (PsFinder *finder, const PsDwarfImage *image, const char *binary_path)
{
  PsSplitFiles *self = g_new (PsSplitFiles, 1);

  *self = (PsSplitFiles){ finder, image, binary_path,
                          .packages = g_ptr_array_new_with_free_func (free_package) };
  pthread_mutex_init (&self->lock, NULL);
  return self;
}

void
ps_split_files_free (PsSplitFiles *self)
{
  g_ptr_array_unref (self->packages);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

/* Before DWARF 5 the same attributes had GNU's names. */
static Dwarf_Attribute *
get_either (Dwarf_Die *die, guint standard, guint gnu, Dwarf_Attribute *attribute)
{
  return dwarf_attr (die, standard, attribute) != NULL ? attribute
                                                       : dwarf_attr (die, gnu, attribute);
}

const char *
ps_split_unit_get_name (Dwarf_Die *unit)
{
  Dwarf_Attribute attribute;

  return dwarf_formstring (get_either (unit, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &attribute));
}

static guint64
get_unit_id (Dwarf_Die *die)
{
  Dwarf_Attribute attribute;
  guint64 id = 0;

  if (dwarf_formudata (dwarf_attr (die, DW_AT_GNU_dwo_id, &attribute), &id) != 0)
    dwarf_cu_info (die->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
  return id;
}

static GBytes *
slice (GBytes *bytes, guint64 offset, guint64 size)
{
  gsize whole = bytes != NULL ? g_bytes_get_size (bytes) : 0;

  return offset < whole ? g_bytes_new_from_bytes (bytes, offset, MIN (size, whole - offset)) : NULL;
}

/* Gives the split unit its part of a section that stayed in the binary, as if it were its own. */
static void
lend (const Wanted *wanted, PsDwarfSection section, guint standard, guint gnu)
{
  GBytes **own = &wanted->unit->image->sections[section];
  Dwarf_Attribute attribute;
  Dwarf_Word base = 0;

  dwarf_formudata (get_either (wanted->skeleton, standard, gnu, &attribute), &base);
  g_bytes_unref (*own);
  *own = slice (wanted->files->image->sections[section], base, G_MAXUINT64);
}

/* Takes @image, which may be NULL. */
static gboolean
begin_unit (const Wanted *wanted, PsDwarfImage *image)
{
  PsSplitUnit *self = wanted->unit;
  Dwarf_CU *unit = NULL;

  if (image == NULL)
    return FALSE;

  self->image = image;
  lend (wanted, PS_DWARF_ADDR, DW_AT_addr_base, DW_AT_GNU_addr_base);
  lend (wanted, PS_DWARF_RANGES, DW_AT_GNU_ranges_base, DW_AT_GNU_ranges_base);
  if (dwarf_lowpc (wanted->skeleton, &self->base) != 0)
    self->base = 0;

  if (ps_dwarf_begin (&self->dwarf, image, NULL))
    while (dwarf_get_units (self->dwarf.dwarf, unit, &unit, NULL, NULL, &self->die, NULL) == 0)
      if (self->die.addr != NULL && dwarf_tag (&self->die) == DW_TAG_compile_unit &&
          get_unit_id (&self->die) == wanted->id)
        return TRUE;

  ps_split_unit_close (self);
  return FALSE;
}

static gboolean
accept_object (PsSearch *search, PsElfFile *file)
{
  return begin_unit (search->data, ps_dwarf_image_new (file, TRUE, NULL));
}

/* Only a unit's id can tell whether a package is the right one, so all that are found are kept. */
static gboolean
collect_package (PsSearch *search, PsElfFile *file)
{
  GPtrArray *packages = search->data;
  Package package;

  for (guint i = 0; i < packages->len; i++)
    {
      const struct stat *known = &((Package *) packages->pdata[i])->image->file->status;

      if (known->st_ino == file->status.st_ino && known->st_dev == file->status.st_dev)
        return FALSE;
    }

  package.index = ps_elf_file_read_named (file, ".debug_cu_index");
  package.image = package.index != NULL ? ps_dwarf_image_new (file, TRUE, NULL) : NULL;
  if (package.image != NULL)
    g_ptr_array_add (packages, g_memdup2 (&package, sizeof package));
  else
    g_bytes_unref (package.index);
  return FALSE;
}

static void
try_everywhere (PsSearch *search, const PsSplitFiles *files, const char *path)
{
  g_autofree const char **folders = ps_search_get_folders (files->finder);
  g_autofree char *beside_binary = g_path_get_dirname (files->binary_path);
  g_autofree char *beside_debug = g_path_get_dirname (files->image->file->path);

  if (path[0] == '/')
    ps_search_try (search, path, NULL);
  ps_search_try_tails (search, beside_binary, path);
  ps_search_try_tails (search, beside_debug, path);
  ps_search_try_in_sysroot (search, path, NULL);
  for (guint i = 0; folders[i] != NULL; i++)
    ps_search_try_tails (search, folders[i], path);
}

static void
find_packages (PsSplitFiles *self)
{
  PsBinaryStatus ignored = { 0 };
  PsSearch search = { self->finder, &ignored, collect_package, self->packages };
  g_autofree char *path = g_strconcat (self->binary_path, ".dwp", NULL);

  pthread_mutex_lock (&self->lock);
  if (!self->searched)
    try_everywhere (&search, self, path);
  self->searched = TRUE;
  pthread_mutex_unlock (&self->lock);
  ps_binary_status_clear (&ignored);
}

static int
section_of_column (guint32 column, gboolean is_standard)
{
  switch (column)
    {
    case DW_SECT_INFO:
      return PS_DWARF_INFO;
    case DW_SECT_ABBREV:
      return PS_DWARF_ABBREV;
    case DW_SECT_STR_OFFSETS:
      return PS_DWARF_STR_OFFSETS;
    case DW_SECT_RNGLISTS:
      return is_standard ? PS_DWARF_RNGLISTS : -1;
    default:
      return -1;
    }
}

/* The row of a package's index for @id, counting from one; zero when there is none. */
static guint32
find_row (PsCursor ids, PsCursor rows, guint32 n_slots, guint64 id)
{
  guint32 mask = n_slots - 1;
  guint32 slot = id & mask;

  for (guint32 i = 0; i < n_slots; i++, slot = (slot + ((id >> 32 & mask) | 1)) & mask)
    {
      guint32 row;

      ps_cursor_seek (&ids, (guint64) slot * 8);
      ps_cursor_seek (&rows, (guint64) slot * 4);
      row = ps_cursor_u32 (&rows);
      if (row == 0 || ps_cursor_u64 (&ids) == id)
        return row;
    }
  return 0;
}

/* One unit's share of each section of a package, which is what its .dwo file held. */
static PsDwarfImage *
cut_from_package (const Package *package, guint64 id)
{
  PsCursor index = ps_elf_file_cursor (package->image->file, package->index);
  gboolean is_standard = ps_cursor_u32 (&index) != 2;
  guint32 n_columns = ps_cursor_u32 (&index);
  guint32 n_rows = ps_cursor_u32 (&index);
  guint32 n_slots = ps_cursor_u32 (&index);
  guint64 row_size = (guint64) MIN (n_columns, MAX_PACKAGE_COLUMNS) * 4;
  PsCursor ids = ps_cursor_sub (&index, (guint64) n_slots * 8);
  PsCursor rows = ps_cursor_sub (&index, (guint64) n_slots * 4);
  PsCursor columns = ps_cursor_sub (&index, row_size);
  PsCursor offsets = ps_cursor_sub (&index, row_size * n_rows);
  PsCursor sizes = ps_cursor_sub (&index, row_size * n_rows);
  guint32 row = index.overrun ? 0 : find_row (ids, rows, n_slots, id);
  PsDwarfImage *image;

  if (row == 0 || row > n_rows || n_columns > MAX_PACKAGE_COLUMNS)
    return NULL;

  image = g_new0 (PsDwarfImage, 1);
  image->file = ps_elf_file_ref (package->image->file);
  image->is_split = TRUE;
  image->sections[PS_DWARF_STR] = slice (package->image->sections[PS_DWARF_STR], 0, G_MAXUINT64);

  ps_cursor_seek (&offsets, (row - 1) * row_size);
  ps_cursor_seek (&sizes, (row - 1) * row_size);
  for (guint i = 0; i < n_columns; i++)
    {
      int section = section_of_column (ps_cursor_u32 (&columns), is_standard);
      guint32 offset = ps_cursor_u32 (&offsets);
      guint32 size = ps_cursor_u32 (&sizes);

      if (section >= 0 && image->sections[section] == NULL)
        image->sections[section] = slice (package->image->sections[section], offset, size);
    }
  return image;
}

gboolean
ps_split_unit_open (PsSplitUnit *self, PsSplitFiles *files, Dwarf_Die *skeleton)
{
  Wanted wanted = { files, self, skeleton, get_unit_id (skeleton) };
  PsBinaryStatus ignored = { 0 };
  PsSearch search = { files->finder, &ignored, accept_object, &wanted };
  const char *name = ps_split_unit_get_name (skeleton);
  Dwarf_Attribute attribute;
  const char *folder = dwarf_formstring (dwarf_attr (skeleton, DW_AT_comp_dir, &attribute));
  g_autofree char *path =
      g_build_filename (name[0] != '/' && folder != NULL ? folder : "", name, NULL);

  *self = (PsSplitUnit){ 0 };
  find_packages (files);
  for (guint i = 0; i < files->packages->len; i++)
    if (begin_unit (&wanted, cut_from_package (files->packages->pdata[i], wanted.id)))
      return TRUE;

  try_everywhere (&search, files, path);
  ps_binary_status_clear (&ignored);
  g_clear_pointer (&search.found, ps_elf_file_unref);
  return self->image != NULL;
}

void
ps_split_unit_close (PsSplitUnit *self)
{
  ps_dwarf_end (&self->dwarf);
  g_clear_pointer (&self->image, ps_dwarf_image_free);
}

/* Where in .debug_rnglists.dwo the list of @attribute starts, or -1. */
static ptrdiff_t
find_range_list (const PsSplitUnit *self, Dwarf_Attribute *attribute)
{
  PsCursor section = ps_dwarf_image_cursor (self->image, PS_DWARF_RNGLISTS);
  guint offset_size;
  PsCursor lists = ps_cursor_unit (&section, &offset_size);
  Dwarf_Word value;
  gsize table;

  if (dwarf_formudata (attribute, &value) != 0)
    return -1;
  if (attribute->form != DW_FORM_rnglistx)
    return value;

  ps_cursor_take (&lists, 8); /* version, sizes and count */
  table = section.at - lists.size + lists.at;
  ps_cursor_take_array (&lists, value, offset_size);
  value = table + ps_cursor_sized (&lists, offset_size);
  return lists.overrun || value >= section.size ? -1 : (ptrdiff_t) value;
}

/* libdw does not know the skeleton, and would count from zero. It takes the base from its caller
 * once it is inside a list, so in DWARF 5 it is put there. Older lists are corrected afterwards. */
ptrdiff_t
ps_split_unit_ranges (const PsSplitUnit *self,
                      Dwarf_Die *die,
                      ptrdiff_t offset,
                      Dwarf_Addr *base,
                      Dwarf_Addr *start,
                      Dwarf_Addr *end)
{
  Dwarf_Attribute attribute;

  if (offset == 0 && self->image->sections[PS_DWARF_RNGLISTS] != NULL &&
      dwarf_attr (die, DW_AT_ranges, &attribute) != NULL)
    {
      *base = self->base;
      offset = find_range_list (self, &attribute);
      if (offset <= 0)
        return -1;
    }

  offset = dwarf_ranges (die, offset, base, start, end);
  if (offset > 1 && self->image->sections[PS_DWARF_RNGLISTS] == NULL && *base == 0)
    {
      *start += self->base;
      *end += self->base;
    }
  return offset;
}
