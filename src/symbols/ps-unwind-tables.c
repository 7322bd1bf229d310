#include <gelf.h>

#include "ps-unwind-tables-private.h"

/* Start-up code often has no unwind table, and makes its calls within this many bytes. */
#define ENTRY_CODE_SIZE 96
#define MAX_STUB_SECTIONS 4

/* An answer is the kind of a site without a rule, or this plus the index of the rule. */
#define FIRST_RULE (PS_SITE_GENERATED + 1)

typedef struct
{
  guint64 start, size;
} Range;

/* One source of rows. It is opened when the sources before it first lack an address. */
typedef struct
{
  gboolean opened;
  Dwarf *dwarf;
  Dwarf_CFI *cfi;
} DebugFrame;

typedef struct
{
  GMutex lock; /* libdw's handles are not for several threads */
  PsBinary *binary;
  gboolean opened;
  const PsUnwindAbi *abi; /* NULL when the binary cannot be used */
  Elf *elf, *debug_elf;
  Dwarf_CFI *eh_frame;
  DebugFrame own, separate;
  guint64 entry;
  Range stubs[MAX_STUB_SECTIONS];
  guint n_stubs;

  PsIdMap answers;        /* by file offset */
  GPtrArray *rules;       /* PsUnwindRule, each different */
  GHashTable *rule_index; /* from those to their answers */
} Table;

struct _PsUnwindTables
{
  PsArch arch;
  GMutex lock;
  GHashTable *tables; /* from PsBinary to Table */
};

static void
table_free (gpointer data)
{
  Table *self = data;

  g_clear_pointer (&self->eh_frame, dwarf_cfi_end);
  g_clear_pointer (&self->own.dwarf, dwarf_end);
  g_clear_pointer (&self->separate.dwarf, dwarf_end);
  g_clear_pointer (&self->elf, elf_end);
  g_clear_pointer (&self->debug_elf, elf_end);
  ps_id_map_clear (&self->answers);
  g_hash_table_unref (self->rule_index);
  g_ptr_array_unref (self->rules);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gboolean
find_section (Elf *elf, const char *name, GElf_Shdr *header)
{
  size_t names;

  if (elf == NULL || elf_getshdrstrndx (elf, &names) != 0)
    return FALSE;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    if (gelf_getshdr (section, header) != NULL && header->sh_type != SHT_NOBITS &&
        g_strcmp0 (elf_strptr (elf, names, header->sh_name), name) == 0)
      return TRUE;
  return FALSE;
}

static void
table_open (Table *self)
{
  static const char *const stub_names[MAX_STUB_SECTIONS] = { ".plt", ".plt.sec", ".plt.got",
                                                             ".iplt" };
  GElf_Ehdr header;
  GElf_Shdr section;

  self->opened = TRUE;
  self->elf = ps_binary_open_elf (self->binary, PS_ELF_CODE);
  if (self->elf == NULL || gelf_getehdr (self->elf, &header) == NULL)
    return;

  self->abi = ps_unwind_abi_for_elf (header.e_machine);
  self->eh_frame = dwarf_getcfi_elf (self->elf);

  /* Old linkers gave a library with no entry point the start of its code as one. Programs are told
   * from those by their dynamic linker or their type, and the dynamic linker by its lack of needs.
   */
  if (header.e_type == ET_EXEC || find_section (self->elf, ".interp", &section) ||
      !find_section (self->elf, ".gnu.version_r", &section))
    self->entry = header.e_entry;

  for (guint i = 0; i < MAX_STUB_SECTIONS; i++)
    if (find_section (self->elf, stub_names[i], &section))
      self->stubs[self->n_stubs++] = (Range){ section.sh_addr, section.sh_size };
}

/* Opening DWARF inflates all of it, so look first whether that would be of any use. */
static void
debug_frame_open (DebugFrame *self, Elf *elf)
{
  GElf_Shdr section;

  self->opened = TRUE;
  if (find_section (elf, ".debug_frame", &section) || find_section (elf, ".zdebug_frame", &section))
    self->dwarf = dwarf_begin_elf (elf, DWARF_C_READ, NULL);
  if (self->dwarf != NULL)
    self->cfi = dwarf_getcfi (self->dwarf);
}

static PsUnwindRule *
read_rule (Dwarf_CFI *cfi, const PsUnwindAbi *abi, guint64 address)
{
  Dwarf_Frame *frame;
  PsUnwindRule *rule;

  if (cfi == NULL || dwarf_cfi_addrframe (cfi, address, &frame) != 0)
    return NULL;

  rule = ps_unwind_rule_new (frame, abi);
  free (frame);
  return rule;
}

static PsUnwindRule *
table_read_debug_rule (Table *self, guint64 address)
{
  PsUnwindRule *rule;

  if (!self->own.opened)
    debug_frame_open (&self->own, self->elf);
  rule = read_rule (self->own.cfi, self->abi, address);
  if (rule != NULL || self->own.cfi != NULL)
    return rule;

  if (!self->separate.opened)
    {
      self->debug_elf = ps_binary_open_elf (self->binary, PS_ELF_DEBUG);
      debug_frame_open (&self->separate, self->debug_elf);
    }
  return read_rule (self->separate.cfi, self->abi, address);
}

/* Takes @rule. */
static guint32
table_intern_rule (Table *self, PsUnwindRule *rule)
{
  guint32 answer = GPOINTER_TO_UINT (g_hash_table_lookup (self->rule_index, rule));

  if (answer != 0)
    {
      g_free (rule);
      return answer;
    }

  answer = FIRST_RULE + self->rules->len;
  g_ptr_array_add (self->rules, rule);
  g_hash_table_insert (self->rule_index, rule, GUINT_TO_POINTER (answer));
  return answer;
}

/* libdw also gives the range of addresses that a row holds for, but its start is wrong after
 * DW_CFA_restore_state. So each address is asked for once, and only the rules are shared. */
static guint32
table_make_answer (Table *self, guint64 offset)
{
  PsUnwindRule *rule;
  guint64 address;

  if (!ps_binary_offset_to_address (self->binary, offset, &address))
    return PS_SITE_NO_RULE;

  rule = read_rule (self->eh_frame, self->abi, address);
  if (rule != NULL)
    return table_intern_rule (self, rule);

  for (guint i = 0; i < self->n_stubs; i++)
    if (address - self->stubs[i].start < self->stubs[i].size)
      return PS_SITE_STUB;

  rule = table_read_debug_rule (self, address);
  if (rule != NULL)
    return table_intern_rule (self, rule);
  return self->entry != 0 && address - self->entry < ENTRY_CODE_SIZE ? PS_SITE_ENTRY
                                                                     : PS_SITE_NO_RULE;
}

/* The table of @binary, opened and locked. */
static Table *
lock_table (PsUnwindTables *self, PsBinary *binary)
{
  Table *table;

  g_mutex_lock (&self->lock);
  table = g_hash_table_lookup (self->tables, binary);
  if (table == NULL)
    {
      table = g_new0 (Table, 1);
      g_mutex_init (&table->lock);
      table->binary = binary;
      table->rules = g_ptr_array_new_with_free_func (g_free);
      table->rule_index = g_hash_table_new (ps_unwind_rule_hash, ps_unwind_rule_equal);
      g_hash_table_insert (self->tables, binary, table);
    }
  g_mutex_unlock (&self->lock);

  g_mutex_lock (&table->lock);
  if (!table->opened)
    table_open (table);
  return table;
}

PsUnwindTables *
ps_unwind_tables_new (PsArch arch)
{
  PsUnwindTables *self = g_new0 (PsUnwindTables, 1);

  self->arch = arch;
  g_mutex_init (&self->lock);
  self->tables = g_hash_table_new_full (NULL, NULL, NULL, table_free);
  return self;
}

void
ps_unwind_tables_free (PsUnwindTables *self)
{
  g_hash_table_unref (self->tables);
  g_mutex_clear (&self->lock);
  g_free (self);
}

PsArch
ps_unwind_tables_get_arch (const PsUnwindTables *self)
{
  return self->arch;
}

PsSiteKind
ps_unwind_tables_find (PsUnwindTables *self,
                       PsBinary *binary,
                       const PsUnwindAbi *abi,
                       guint64 offset,
                       const PsUnwindRule **rule)
{
  Table *table = lock_table (self, binary);
  guint32 answer = table->abi == abi ? ps_id_map_get (&table->answers, offset) : PS_SITE_NO_BINARY;

  if (answer == PS_NONE)
    answer = ps_id_map_intern (&table->answers, offset, table_make_answer (table, offset));
  *rule = answer >= FIRST_RULE ? table->rules->pdata[answer - FIRST_RULE] : NULL;
  g_mutex_unlock (&table->lock);

  return *rule != NULL ? PS_SITE_RULE : answer;
}

gboolean
ps_unwind_tables_get_code (PsUnwindTables *self, PsBinary *binary, guint64 offset, PsCursor *code)
{
  Table *table = lock_table (self, binary);
  size_t size = 0;
  const char *bytes = table->abi != NULL ? elf_rawfile (table->elf, &size) : NULL;

  g_mutex_unlock (&table->lock);
  *code = ps_cursor (bytes, bytes != NULL ? size : 0, FALSE);
  ps_cursor_seek (code, offset);
  return bytes != NULL && !code->overrun;
}
