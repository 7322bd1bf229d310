#include "ps-line-table.h"

#include <dwarf.h>

#include "ps-dwarf-cursor.h"

typedef struct
{
  const char *name;
  guint64 folder;
  const char *path; /* made when first asked for */
} Entry;

struct _PsLineTable
{
  const PsDwarfImage *image;
  GStringChunk *strings;
  GArray *folders, *files; /* Entry; folder zero is the one of the compilation */

  guint version, offset_size;
  guint8 instruction_size, line_range, first_special;
  gint8 line_base;
  const guint8 *n_operands; /* of each standard opcode from 1 up */
  PsCursor program;
};

static const char *
string_at (const PsDwarfImage *image, PsDwarfSection section, guint64 offset)
{
  PsCursor cursor = image != NULL ? ps_dwarf_image_cursor (image, section) : (PsCursor){ 0 };

  ps_cursor_seek (&cursor, offset);
  return ps_cursor_string (&cursor);
}

static void
read_field (PsLineTable *self, PsCursor *header, guint64 form, const char **text, guint64 *number)
{
  switch (form)
    {
    case DW_FORM_string:
      *text = ps_cursor_string (header);
      break;
    case DW_FORM_line_strp:
    case DW_FORM_strp:
      *text = string_at (self->image, form == DW_FORM_strp ? PS_DWARF_STR : PS_DWARF_LINE_STR,
                         ps_cursor_sized (header, self->offset_size));
      break;
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
      *text = string_at (self->image->supplement, PS_DWARF_STR,
                         ps_cursor_sized (header, self->offset_size));
      break;
    case DW_FORM_udata:
      *number = ps_cursor_uleb (header);
      break;
    case DW_FORM_data1:
      *number = ps_cursor_u8 (header);
      break;
    case DW_FORM_data2:
      *number = ps_cursor_u16 (header);
      break;
    case DW_FORM_data4:
    case DW_FORM_data8:
      *number = ps_cursor_sized (header, form == DW_FORM_data8 ? 8 : 4);
      break;
    case DW_FORM_data16:
      ps_cursor_take (header, 16);
      break;
    case DW_FORM_block:
      ps_cursor_take (header, ps_cursor_uleb (header));
      break;
    default:
      header->overrun = TRUE;
    }
}

/* In DWARF 5 a list starts by saying which fields its entries have. */
static void
read_described_list (PsLineTable *self, PsCursor *header, GArray *entries)
{
  guint n_fields = ps_cursor_u8 (header);
  guint64 contents[G_MAXUINT8], forms[G_MAXUINT8], n;

  for (guint i = 0; i < n_fields; i++)
    {
      contents[i] = ps_cursor_uleb (header);
      forms[i] = ps_cursor_uleb (header);
    }

  n = ps_cursor_uleb (header);
  for (guint64 k = 0; k < n && n_fields > 0 && !header->overrun; k++)
    {
      Entry entry = { 0 }, ignored;

      for (guint i = 0; i < n_fields; i++)
        read_field (self, header, forms[i],
                    contents[i] == DW_LNCT_path ? &entry.name : &ignored.name,
                    contents[i] == DW_LNCT_directory_index ? &entry.folder : &ignored.folder);
      g_array_append_val (entries, entry);
    }
}

/* Before that, entries count from one, and an empty name ends a list. */
static void
read_plain_lists (PsLineTable *self, PsCursor *header, const char *compilation_folder)
{
  Entry entry = { compilation_folder };

  g_array_append_val (self->folders, entry);
  while ((entry.name = ps_cursor_string (header)) != NULL && entry.name[0] != '\0')
    g_array_append_val (self->folders, entry);

  g_array_set_size (self->files, 1);
  while ((entry.name = ps_cursor_string (header)) != NULL && entry.name[0] != '\0')
    {
      entry.folder = ps_cursor_uleb (header);
      ps_cursor_uleb (header); /* time */
      ps_cursor_uleb (header); /* size */
      g_array_append_val (self->files, entry);
    }
}

static gboolean
read_header (PsLineTable *self, guint64 offset, const char *compilation_folder)
{
  PsCursor section = ps_dwarf_image_cursor (self->image, PS_DWARF_LINE);
  PsCursor header;

  ps_cursor_seek (&section, offset);
  self->program = ps_cursor_unit (&section, &self->offset_size);
  self->version = ps_cursor_u16 (&self->program);
  if (self->version < 2 || self->version > 5)
    return FALSE;
  if (self->version == 5)
    ps_cursor_take (&self->program, 2); /* sizes of addresses and segments */

  header = ps_cursor_sub (&self->program, ps_cursor_sized (&self->program, self->offset_size));
  self->instruction_size = ps_cursor_u8 (&header);
  ps_cursor_take (&header, self->version >= 4 ? 2 : 1); /* operations in one; is_stmt */
  self->line_base = (gint8) ps_cursor_u8 (&header);
  self->line_range = ps_cursor_u8 (&header);
  self->first_special = ps_cursor_u8 (&header);
  if (self->line_range == 0 || self->first_special == 0)
    return FALSE;
  self->n_operands = ps_cursor_take (&header, self->first_special - 1);

  if (self->version == 5)
    {
      read_described_list (self, &header, self->folders);
      read_described_list (self, &header, self->files);
    }
  else
    read_plain_lists (self, &header, compilation_folder);
  return !header.overrun;
}

PsLineTable *
ps_line_table_new (const PsDwarfImage *image, Dwarf_Die *unit, GStringChunk *strings)
{
  PsLineTable *self;
  Dwarf_Attribute attribute;
  Dwarf_Word offset;

  if (dwarf_formudata (dwarf_attr (unit, DW_AT_stmt_list, &attribute), &offset) != 0)
    return NULL;

  self = g_new0 (PsLineTable, 1);
  self->image = image;
  self->strings = strings;
  self->folders = g_array_new (FALSE, TRUE, sizeof (Entry));
  self->files = g_array_new (FALSE, TRUE, sizeof (Entry));
  if (!read_header (self, offset, dwarf_formstring (dwarf_attr (unit, DW_AT_comp_dir, &attribute))))
    g_clear_pointer (&self, ps_line_table_free);
  return self;
}

void
ps_line_table_free (PsLineTable *self)
{
  g_array_unref (self->folders);
  g_array_unref (self->files);
  g_free (self);
}

/* ".." stays, since what it means depends on links. */
static void
append_path (GString *path, const char *part)
{
  if (part != NULL && part[0] == '/')
    g_string_assign (path, "/");

  while (part != NULL && *part != '\0')
    {
      gsize length = strcspn (part, "/");

      if (length > 1 || (length == 1 && part[0] != '.'))
        {
          if (path->len > 0 && path->str[path->len - 1] != '/')
            g_string_append_c (path, '/');
          g_string_append_len (path, part, length);
        }
      part += length + (part[length] == '/');
    }
}

const char *
ps_line_table_get_file (PsLineTable *self, guint64 index)
{
  Entry *file = index < self->files->len ? &g_array_index (self->files, Entry, index) : NULL;
  g_autoptr (GString) path = NULL;

  if (file == NULL || file->name == NULL || file->path != NULL)
    return file != NULL ? file->path : NULL;

  path = g_string_sized_new (256);
  if (self->folders->len > 0)
    append_path (path, g_array_index (self->folders, Entry, 0).name);
  if (file->folder > 0 && file->folder < self->folders->len)
    append_path (path, g_array_index (self->folders, Entry, file->folder).name);
  append_path (path, file->name);
  return file->path = g_string_chunk_insert_const (self->strings, path->str);
}

typedef struct
{
  guint64 address, file;
  guint32 line;
} Row;

typedef enum
{
  STEP_NOTHING,
  STEP_ROW,
  STEP_END_OF_SEQUENCE,
} Step;

static Step
step_extended (PsCursor *program, Row *row)
{
  PsCursor operands = ps_cursor_sub (program, ps_cursor_uleb (program));
  guint8 opcode = ps_cursor_u8 (&operands);

  if (opcode == DW_LNE_set_address)
    row->address = ps_cursor_sized (&operands, ps_cursor_left (&operands));
  return opcode == DW_LNE_end_sequence ? STEP_END_OF_SEQUENCE : STEP_NOTHING;
}

static Step
step (const PsLineTable *self, PsCursor *program, Row *row)
{
  guint8 opcode = ps_cursor_u8 (program);

  if (opcode >= self->first_special)
    {
      guint8 special = opcode - self->first_special;

      row->address += special / self->line_range * self->instruction_size;
      row->line += self->line_base + special % self->line_range;
      return STEP_ROW;
    }

  switch (opcode)
    {
    case 0:
      return step_extended (program, row);
    case DW_LNS_copy:
      return STEP_ROW;
    case DW_LNS_advance_pc:
      row->address += ps_cursor_uleb (program) * self->instruction_size;
      break;
    case DW_LNS_advance_line:
      row->line += ps_cursor_leb (program, TRUE);
      break;
    case DW_LNS_set_file:
      row->file = ps_cursor_uleb (program);
      break;
    case DW_LNS_const_add_pc:
      row->address += (255 - self->first_special) / self->line_range * self->instruction_size;
      break;
    case DW_LNS_fixed_advance_pc:
      row->address += ps_cursor_u16 (program);
      break;
    default:
      for (guint i = 0; i < self->n_operands[opcode - 1]; i++)
        ps_cursor_uleb (program);
    }
  return STEP_NOTHING;
}

void
ps_line_table_for_each_row (PsLineTable *self, PsLineFunc func, gpointer data)
{
  const Row initial = { .file = 1, .line = 1 };
  PsCursor program = self->program;
  Row row = initial, previous = initial;
  gboolean started = FALSE, live = FALSE;

  while (ps_cursor_left (&program) > 0)
    {
      Step result = step (self, &program, &row);

      if (result == STEP_NOTHING)
        continue;

      if (!started)
        live = ps_dwarf_image_is_live (self->image, row.address);
      else if (live && row.address > previous.address)
        func (previous.address, row.address, previous.file, previous.line, data);

      previous = row;
      started = result == STEP_ROW;
      if (!started)
        row = initial;
    }
}
