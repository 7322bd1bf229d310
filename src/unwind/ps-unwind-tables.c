#include "ps-frame-table.h"
#include "ps-unwind-tables-private.h"

/* Start-up code often has no unwind table, and makes its calls within this many bytes. */
#define ENTRY_CODE_SIZE 96

#define SPIN_MICROSECONDS 5

/* An answer is the kind of a site without a rule, or this plus the index of the rule. */
#define FIRST_RULE (PS_SITE_GENERATED + 1)

typedef struct
{
  GMutex lock;            /* libdw's handles are not for several threads */
  PsBinary *binary;       /* NULL for generated code */
  const PsUnwindAbi *abi; /* NULL when the binary cannot be used */
  PsElfFile *file;
  PsFrameTable eh_frame;
  PsGoTable *go;

  gboolean opened_eh_frame, opened_debug_frame, opened_contents;
  PsFrameTable debug_frame;
  GBytes *contents;
  PsFrameIndex *functions;

  PsIdMap answers;        /* by file offset, or the address of generated code */
  GPtrArray *rules;       /* PsUnwindRule, each different */
  GHashTable *rule_index; /* from those to their answers */
} Table;

struct _PsUnwindTables
{
  PsArch arch;
  GMutex lock;
  GHashTable *tables; /* from PsBinary or PsJit to Table */
  PsCallIndex *calls;
};

static void
table_free (gpointer data)
{
  Table *self = data;

  ps_frame_table_clear (&self->eh_frame);
  g_clear_pointer (&self->go, ps_go_table_free);
  ps_frame_table_clear (&self->debug_frame);
  g_clear_pointer (&self->functions, ps_frame_index_free);
  g_clear_pointer (&self->contents, g_bytes_unref);
  g_clear_pointer (&self->file, ps_elf_file_unref);
  ps_id_map_clear (&self->answers);
  g_hash_table_unref (self->rule_index);
  g_ptr_array_unref (self->rules);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
table_open (Table *self, PsBinary *binary)
{
  self->binary = binary;
  self->file = ps_binary_ref_file (self->binary, PS_ELF_CODE);
  if (self->file == NULL)
    return;

  self->abi = ps_unwind_abi_for_elf (self->file->header.e_machine);
  self->go = ps_go_table_is_expected (self->file) ? ps_go_table_new (self->file) : NULL;
}

/* .init and .fini are each one function with no table, and often the first to touch their page. */
static gboolean
starts_section (const PsElfFile *file, const char *name, guint64 address)
{
  const PsElfSection *section = ps_elf_file_find (file, name);

  return section != NULL && address == section->header.sh_addr;
}

gboolean
ps_unwind_is_stub_section (const PsElfSection *section)
{
  return (section->header.sh_flags & SHF_EXECINSTR) &&
         (g_str_has_prefix (section->name, ".plt") || g_str_equal (section->name, ".iplt"));
}

static gboolean
is_stub (const PsElfFile *file, guint64 address)
{
  for (const PsElfSection *it = file->sections; it < file->sections + file->n_sections; it++)
    if (address - it->header.sh_addr < it->header.sh_size && ps_unwind_is_stub_section (it))
      return TRUE;
  return starts_section (file, ".init", address) || starts_section (file, ".fini", address);
}

/* Old linkers gave every library the start of its code as an entry point. A program has a fixed
 * address or names a dynamic linker, and the dynamic linker needs no other file. */
static gboolean
is_entry_code (const PsElfFile *file, guint64 address)
{
  return file->header.e_entry != 0 && address - file->header.e_entry < ENTRY_CODE_SIZE &&
         (file->header.e_type == ET_EXEC || ps_elf_file_find (file, ".interp") != NULL ||
          ps_elf_file_find_type (file, SHT_GNU_verneed) == NULL);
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

static Dwarf_CFI *
table_get_debug_frame (Table *self)
{
  if (!self->opened_debug_frame)
    {
      g_autoptr (PsElfFile) file = ps_elf_file_find (self->file, ".debug_frame") != NULL
                                       ? ps_elf_file_ref (self->file)
                                       : ps_binary_ref_file (self->binary, PS_ELF_DEBUG);

      ps_frame_table_open_debug (&self->debug_frame, file);
      self->opened_debug_frame = TRUE;
    }
  return self->debug_frame.cfi;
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

/* Go runs its scheduler, its collector, C code and signal handlers on stacks of their own. */
static gboolean
is_go_stack_switch (const PsGoFrame *frame)
{
  return frame->is_outermost ? g_str_has_prefix (frame->name, "runtime.sigtramp")
                             : frame->switches_stack;
}

/* libdw also gives the range of addresses that a row holds for, but its start is wrong after
 * DW_CFA_restore_state. So each address is asked for once, and only the rules are shared. */
static guint32
table_make_answer (Table *self, guint64 offset)
{
  PsUnwindRule *rule;
  PsGoFrame frame;
  guint64 address;

  if (!ps_binary_offset_to_address (self->binary, offset, &address))
    return PS_SITE_NO_RULE;

  if (self->go != NULL && ps_instruction_can_decode (self->abi) &&
      ps_go_table_get_frame (self->go, address, &frame))
    return is_go_stack_switch (&frame)
               ? PS_SITE_STACK_SWITCH
               : table_intern_rule (
                     self, ps_unwind_rule_new_for_go (self->abi, frame.size, frame.is_outermost));

  if (!self->opened_eh_frame)
    ps_frame_table_open_eh (&self->eh_frame, self->file);
  self->opened_eh_frame = TRUE;

  rule = read_rule (self->eh_frame.cfi, self->abi, address);
  if (rule != NULL)
    return table_intern_rule (self, rule);

  if (is_stub (self->file, address))
    return PS_SITE_STUB;

  rule = read_rule (table_get_debug_frame (self), self->abi, address);
  if (rule != NULL)
    return table_intern_rule (self, rule);
  return is_entry_code (self->file, address) ? PS_SITE_ENTRY : PS_SITE_NO_RULE;
}

/* The locks are held for about a microsecond, and going to sleep takes several. */
static void
lock_briefly (GMutex *lock)
{
  gint64 deadline;

  if (g_mutex_trylock (lock))
    return;

  for (deadline = g_get_monotonic_time () + SPIN_MICROSECONDS; g_get_monotonic_time () < deadline;)
    if (g_mutex_trylock (lock))
      return;
  g_mutex_lock (lock);
}

static Table *
lock_unopened_table (PsUnwindTables *self, gpointer owner)
{
  Table *table;

  lock_briefly (&self->lock);
  table = g_hash_table_lookup (self->tables, owner);
  if (table == NULL)
    {
      table = g_new0 (Table, 1);
      g_mutex_init (&table->lock);
      table->rules = g_ptr_array_new_with_free_func (g_free);
      table->rule_index = g_hash_table_new (ps_unwind_rule_hash, ps_unwind_rule_equal);
      g_hash_table_insert (self->tables, owner, table);
    }
  g_mutex_unlock (&self->lock);

  lock_briefly (&table->lock);
  return table;
}

/* The table of @binary, opened and locked. */
static Table *
lock_table (PsUnwindTables *self, PsBinary *binary)
{
  Table *table = lock_unopened_table (self, binary);

  if (table->binary == NULL)
    table_open (table, binary);
  return table;
}

static PsSiteKind
unlock_with_answer (Table *table, guint32 answer, const PsUnwindRule **rule)
{
  *rule = answer >= FIRST_RULE ? table->rules->pdata[answer - FIRST_RULE] : NULL;
  g_mutex_unlock (&table->lock);
  return *rule != NULL ? PS_SITE_RULE : answer;
}

PsUnwindTables *
ps_unwind_tables_new (PsArch arch)
{
  PsUnwindTables *self = g_new0 (PsUnwindTables, 1);

  self->arch = arch;
  g_mutex_init (&self->lock);
  self->tables = g_hash_table_new_full (NULL, NULL, NULL, table_free);
  self->calls = ps_call_index_new (self);
  return self;
}

void
ps_unwind_tables_free (PsUnwindTables *self)
{
  ps_call_index_free (self->calls);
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
  return unlock_with_answer (table, answer, rule);
}

PsSiteKind
ps_unwind_tables_find_generated (PsUnwindTables *self,
                                 PsJit *jit,
                                 const PsUnwindAbi *abi,
                                 guint64 address,
                                 const PsUnwindRule **rule)
{
  Table *table = lock_unopened_table (self, jit);
  guint32 answer = ps_id_map_get (&table->answers, address);

  if (answer == PS_NONE)
    {
      g_autoptr (PsJitCfi) cfi = ps_jit_open_cfi (jit, address);
      PsUnwindRule *found = cfi != NULL && cfi->machine == abi->elf_machine
                                ? read_rule (cfi->cfi, abi, address)
                                : NULL;

      answer = found != NULL ? table_intern_rule (table, found) : PS_SITE_GENERATED;
      ps_id_map_set (&table->answers, address, answer);
    }
  return unlock_with_answer (table, answer, rule);
}

gboolean
ps_unwind_tables_get_code (PsUnwindTables *self, PsBinary *binary, guint64 offset, PsCursor *code)
{
  Table *table = lock_table (self, binary);

  if (table->abi != NULL && !table->opened_contents)
    table->contents = ps_elf_file_read_range (table->file, 0, table->file->status.st_size);
  table->opened_contents = TRUE;
  g_mutex_unlock (&table->lock);

  if (table->contents == NULL)
    return FALSE;

  *code = ps_elf_file_cursor (table->file, table->contents);
  ps_cursor_seek (code, offset);
  return !code->overrun;
}

const PsGoTable *
ps_unwind_tables_get_go (PsUnwindTables *self, PsBinary *binary)
{
  Table *table = lock_table (self, binary);

  g_mutex_unlock (&table->lock);
  return table->go;
}

gboolean
ps_unwind_tables_starts_function (PsUnwindTables *self, PsBinary *binary, guint64 offset)
{
  PsCodeRange function;
  PsCursor contents;
  guint64 address;
  Table *table;

  if (!ps_unwind_tables_get_code (self, binary, 0, &contents) ||
      !ps_binary_offset_to_address (binary, offset, &address))
    return FALSE;

  table = lock_table (self, binary);
  if (table->functions == NULL)
    table->functions = ps_frame_index_new (table->file, contents);
  g_mutex_unlock (&table->lock);
  return ps_frame_index_find (table->functions, address, &function) && function.start == address;
}

PsCallIndex *
ps_unwind_tables_get_call_index (PsUnwindTables *self)
{
  return self->calls;
}
