/* The layouts are those of pcHeader, moduledata, _func and inlinedCall in Go's runtime package. */

#include "ps-go-table.h"

#include <string.h>

#include "ps-dwarf-cursor.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* Words of the module's description. */
#define MODULE_HEADER 0
#define MODULE_NAMES 1
#define MODULE_MAX_PC 21
#define MODULE_TEXT 22
#define MODULE_FUNCTION_DATA(self) ((self)->is_1_20 ? 40 : 38)

#define FLAG_TOP_FRAME 1
#define FLAG_SP_WRITE 2
#define PC_DATA_INLINE_INDEX 2
#define FUNCTION_DATA_INLINE_TREE 3

struct _PsGoTable
{
  GBytes *bytes, *data_bytes;
  gboolean is_1_20;
  guint word, quantum;
  guint64 n_functions, text;
  PsCursor names, unit_files, files, values, functions;
  PsCursor function_data; /* empty when it cannot be had */
};

typedef struct
{
  guint64 entry, end;
  const char *name;
  guint32 sizes, files, lines, inline_indexes; /* in `values`; zero for none */
  guint32 first_file, start_line, inline_tree;
  guint8 flags;
} Function;

static PsCursor
from (PsCursor cursor, guint64 offset)
{
  ps_cursor_seek (&cursor, offset);
  return ps_cursor_sub (&cursor, ps_cursor_left (&cursor));
}

static guint64
item_at (PsCursor cursor, guint64 index, guint size)
{
  ps_cursor_seek (&cursor, index * size);
  return ps_cursor_sized (&cursor, size);
}

static const char *
string_at (PsCursor cursor, guint32 offset)
{
  const char *start;

  cursor = from (cursor, offset);
  start = (const char *) cursor.data;
  return cursor.size > 0 && start[0] != '\0' && memchr (start, 0, cursor.size) ? start : NULL;
}

gboolean
ps_go_table_is_expected (const PsElfFile *file)
{
  return ps_elf_file_find (file, ".go.buildinfo") != NULL ||
         ps_elf_file_find (file, ".gopclntab") != NULL;
}

/* The bytes from @address to the end of their section, which is returned for them to live in. */
static GBytes *
read_from (const PsElfFile *file, guint64 address, PsCursor *cursor)
{
  for (const PsElfSection *it = file->sections; it < file->sections + file->n_sections; it++)
    if ((it->header.sh_flags & SHF_ALLOC) && it->header.sh_type == SHT_PROGBITS &&
        address - it->header.sh_addr < it->header.sh_size)
      {
        GBytes *bytes = ps_elf_file_read (file, it, NULL);

        *cursor = from (ps_elf_file_cursor (file, bytes), address - it->header.sh_addr);
        return bytes;
      }
  return NULL;
}

/* Some linkers leave the pointers of a position-independent file to the dynamic loader. */
static void
relocate (const PsElfFile *file, const GElf_Shdr *home, guint word, guint64 *words)
{
  g_autoptr (Elf) elf = file->header.e_type == ET_DYN ? ps_elf_file_begin (file) : NULL;

  for (guint i = 1; elf != NULL && i < file->n_sections; i++)
    {
      const GElf_Shdr *header = &file->sections[i].header;
      Elf_Data *data, *symbols;
      GElf_Rela entry;

      if (header->sh_type != SHT_RELA || !(header->sh_flags & SHF_ALLOC))
        continue;

      data = ps_elf_get_data (elf, i);
      symbols = ps_elf_get_data (elf, header->sh_link);
      for (int k = 0; ps_elf_get_relocation (data, SHT_RELA, k, &entry); k++)
        if (entry.r_offset - home->sh_addr < home->sh_size)
          {
            GElf_Sym symbol = { 0 };

            gelf_getsym (symbols, GELF_R_SYM (entry.r_info), &symbol);
            words[(entry.r_offset - home->sh_addr) / word] = symbol.st_value + entry.r_addend;
          }
    }
}

static gboolean
read_module (PsGoTable *self, const PsElfFile *file, const guint64 *module)
{
  PsCursor table = { 0 }, header;
  g_autoptr (GBytes) bytes = read_from (file, module[MODULE_HEADER], &table);
  PsCursor *parts[] = { &self->names, &self->unit_files, &self->files, &self->values,
                        &self->functions };
  guint32 magic;

  header = table;
  magic = ps_cursor_u32 (&header);
  ps_cursor_u16 (&header);
  self->quantum = ps_cursor_u8 (&header);
  if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || ps_cursor_u8 (&header) != self->word)
    return FALSE;

  self->is_1_20 = magic == MAGIC_1_20;
  self->text = module[MODULE_TEXT];
  self->n_functions = ps_cursor_sized (&header, self->word);
  ps_cursor_take (&header, 2 * self->word);
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    *parts[i] = from (table, ps_cursor_sized (&header, self->word));

  /* The ends disagree if another linker has put code between parts of Go's. */
  if (self->n_functions >= self->functions.size / 8 ||
      self->text + item_at (self->functions, 2 * self->n_functions, 4) != module[MODULE_MAX_PC])
    return FALSE;

  self->bytes = g_steal_pointer (&bytes);
  if (module[MODULE_FUNCTION_DATA (self)] - module[MODULE_HEADER] < table.size)
    self->function_data = from (table, module[MODULE_FUNCTION_DATA (self)] - module[MODULE_HEADER]);
  else
    self->data_bytes = read_from (file, module[MODULE_FUNCTION_DATA (self)], &self->function_data);
  return TRUE;
}

/* The table has no section of its own after some links, and since Go 1.26 it does not say where
 * the code starts. The module's description tells both. Before Go 1.26 that is among other data,
 * and known by its first words: the header's address, and that of the names just after it. */
static gboolean
find_module (PsGoTable *self, const PsElfFile *file, const PsElfSection *section)
{
  g_autoptr (GBytes) bytes = ps_elf_file_read (file, section, NULL);
  PsCursor cursor = ps_elf_file_cursor (file, bytes);
  gsize n = cursor.size / self->word;
  g_autofree guint64 *words = g_new (guint64, n + 1);
  guint n_tries = 0;

  if (cursor.size != section->header.sh_size)
    return FALSE;

  for (gsize i = 0; i < n; i++)
    words[i] = ps_cursor_sized (&cursor, self->word);
  relocate (file, &section->header, self->word, words);

  for (const guint64 *at = words; at + 41 <= words + n && n_tries < 16; at++)
    if (at[MODULE_NAMES] - at[MODULE_HEADER] - (8 + 8 * self->word) < 64 &&
        at[MODULE_NAMES + 1] == at[MODULE_NAMES + 2] &&
        at[MODULE_NAMES + 3] - at[MODULE_NAMES] - at[MODULE_NAMES + 1] < 64 &&
        at[MODULE_TEXT] < at[MODULE_MAX_PC])
      {
        if (read_module (self, file, at))
          return TRUE;
        n_tries++;
      }
  return FALSE;
}

PsGoTable *
ps_go_table_new (const PsElfFile *file)
{
  static const char *const homes[] = { ".go.module", ".noptrdata", ".data" };
  PsGoTable table = { .word = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4 };

  for (guint i = 0; i < G_N_ELEMENTS (homes) && ps_go_table_is_expected (file); i++)
    {
      const PsElfSection *section = ps_elf_file_find (file, homes[i]);

      if (section != NULL && find_module (&table, file, section))
        return g_memdup2 (&table, sizeof table);
    }
  return NULL;
}

void
ps_go_table_free (PsGoTable *self)
{
  g_bytes_unref (self->bytes);
  g_clear_pointer (&self->data_bytes, g_bytes_unref);
  g_free (self);
}

static gboolean
find_function (const PsGoTable *self, guint64 address, Function *function)
{
  guint64 low = 0, high = self->n_functions + 1;
  guint32 n_pc_data, n_function_data;
  PsCursor cursor;

  while (address >= self->text && low < high)
    {
      guint64 middle = low + (high - low) / 2;

      if (item_at (self->functions, 2 * middle, 4) <= address - self->text)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0 || low > self->n_functions)
    return FALSE;

  cursor = from (self->functions, item_at (self->functions, 2 * low - 1, 4));
  function->entry = self->text + ps_cursor_u32 (&cursor);
  function->end = self->text + item_at (self->functions, 2 * low, 4);
  function->name = string_at (self->names, ps_cursor_u32 (&cursor));
  ps_cursor_take (&cursor, 8);
  function->sizes = ps_cursor_u32 (&cursor);
  function->files = ps_cursor_u32 (&cursor);
  function->lines = ps_cursor_u32 (&cursor);
  n_pc_data = ps_cursor_u32 (&cursor);
  function->first_file = ps_cursor_u32 (&cursor);
  function->start_line = self->is_1_20 ? ps_cursor_u32 (&cursor) : 0;
  ps_cursor_u8 (&cursor);
  function->flags = ps_cursor_u8 (&cursor);
  ps_cursor_u8 (&cursor);
  n_function_data = ps_cursor_u8 (&cursor);
  if (cursor.overrun || function->name == NULL || function->entry > address)
    return FALSE;

  cursor = from (cursor, cursor.at);
  function->inline_indexes = function->inline_tree = 0;
  if (n_pc_data > PC_DATA_INLINE_INDEX && n_function_data > FUNCTION_DATA_INLINE_TREE)
    {
      function->inline_indexes = item_at (cursor, PC_DATA_INLINE_INDEX, 4);
      function->inline_tree = item_at (cursor, (guint64) n_pc_data + FUNCTION_DATA_INLINE_TREE, 4);
    }
  return TRUE;
}

/* A run of steps, each a change of the value and how far that holds. Negative for no value. */
static gint32
get_value (const PsGoTable *self, const Function *function, guint32 steps, guint64 address)
{
  PsCursor cursor = from (self->values, steps);
  guint64 end = function->entry;
  guint32 value = -1;

  while (steps != 0 && !cursor.overrun)
    {
      guint32 change = ps_cursor_uleb (&cursor);

      if (change == 0 && end > function->entry)
        break;
      value += (change >> 1) ^ -(change & 1);
      end += ps_cursor_uleb (&cursor) * self->quantum;
      if (address < end)
        return value;
    }
  return -1;
}

gboolean
ps_go_table_get_frame (const PsGoTable *self, guint64 address, PsGoFrame *frame)
{
  Function function;
  gint32 size;

  /* Padding has no size, nor has C code that Go's linker took in. */
  if (!find_function (self, address, &function) ||
      (size = get_value (self, &function, function.sizes, address)) < 0)
    return FALSE;

  *frame = (PsGoFrame){
    .name = function.name,
    .entry = function.entry,
    .end = function.end,
    .size = size,
    .is_outermost = (function.flags & FLAG_TOP_FRAME) != 0,
    .switches_stack = (function.flags & FLAG_SP_WRITE) != 0,
  };
  return TRUE;
}

static PsGoLine
get_line (const PsGoTable *self, const Function *function, guint64 address)
{
  gint32 file = get_value (self, function, function->files, address);
  gint32 line = get_value (self, function, function->lines, address);
  PsGoLine result = { function->name, NULL, 0, function->start_line };

  if (file >= 0 && line > 0)
    result.file = string_at (self->files,
                             item_at (self->unit_files, (guint64) function->first_file + file, 4));
  result.line = result.file != NULL ? line : 0;
  return result;
}

void
ps_go_table_get_lines (const PsGoTable *self, guint64 address, GArray *lines)
{
  gint32 inner = G_MAXINT32, index;
  Function function;
  PsGoLine line;

  if (!find_function (self, address, &function))
    return;

  /* An inlined call gives an address that has the line of the call. Callers come first in the
   * tree, which also ends a damaged one. */
  for (; (index = get_value (self, &function, function.inline_indexes, address)) >= 0 &&
         index < inner;
       inner = index)
    {
      PsCursor call = from (self->function_data,
                            function.inline_tree + (guint64) index * (self->is_1_20 ? 16 : 20));

      line = get_line (self, &function, address);
      ps_cursor_take (&call, self->is_1_20 ? 4 : 12);
      line.function = string_at (self->names, ps_cursor_u32 (&call));
      address = function.entry + ps_cursor_u32 (&call);
      line.start_line = self->is_1_20 ? ps_cursor_u32 (&call) : 0;
      if (call.overrun || line.function == NULL || address >= function.end)
        break;
      g_array_append_val (lines, line);
    }

  line = index < 0 ? get_line (self, &function, address) : (PsGoLine){ function.name };
  g_array_append_val (lines, line);
}
