#include "ps-binary-code.h"

#include "ps-dynamic-links.h"
#include "ps-unwind-code.h"
#include "ps-unwind-tables-private.h"

/* A stub may mark itself as a branch target and set a register before it jumps. */
#define MAX_STUB_INSTRUCTIONS 6

/* A linker's veneer may lead to a PLT stub. */
#define MAX_STUBS 2

/* No compiler makes a longer function, and the tables of a damaged file can claim any length. */
#define MAX_FUNCTION_SIZE (4 << 20)

struct _PsBinaryCode
{
  PsUnwindTables *tables;
  PsBinary *binary;
  const PsUnwindAbi *abi;
  PsElfFile *file;
  PsCursor contents;
  PsFrameIndex *functions;
  const PsGoTable *go; /* or NULL */
  PsDynamicLinks *links;
  GArray *stubs; /* PsCodeRange */

  GArray *callees;
  PsIdMap callees_by_return;
  GPtrArray *exits;
  PsIdMap exits_by_start;
  gsize n_decoded; /* bytes */
};

PsBinaryCode *
ps_binary_code_new (PsUnwindTables *tables, PsBinary *binary)
{
  g_autoptr (PsElfFile) file = ps_binary_ref_file (binary, PS_ELF_CODE);
  const PsUnwindAbi *abi = file != NULL ? ps_unwind_abi_for_elf (file->header.e_machine) : NULL;
  PsBinaryCode *self;
  PsCursor contents;

  if (!ps_instruction_can_decode (abi) || file->header.e_ident[EI_CLASS] != ELFCLASS64 ||
      !ps_unwind_tables_get_code (tables, binary, 0, &contents))
    return NULL;

  self = g_new (PsBinaryCode, 1);
  *self = (PsBinaryCode){ tables, binary, abi, ps_elf_file_ref (file), contents };
  self->functions = ps_frame_index_new (file, contents);
  self->go = ps_unwind_tables_get_go (tables, binary);
  self->links = ps_dynamic_links_new (file, contents);
  self->exits = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->callees = g_array_new (FALSE, FALSE, sizeof (PsCallee));
  self->stubs = g_array_new (FALSE, FALSE, sizeof (PsCodeRange));

  for (const PsElfSection *it = file->sections; it < file->sections + file->n_sections; it++)
    if (ps_unwind_is_stub_section (it))
      g_array_append_vals (
          self->stubs,
          &(PsCodeRange){ it->header.sh_addr, it->header.sh_addr + it->header.sh_size }, 1);
  return self;
}

void
ps_binary_code_free (PsBinaryCode *self)
{
  ps_frame_index_free (self->functions);
  ps_dynamic_links_free (self->links);
  g_array_unref (self->stubs);
  g_array_unref (self->callees);
  ps_id_map_clear (&self->callees_by_return);
  g_ptr_array_unref (self->exits);
  ps_id_map_clear (&self->exits_by_start);
  ps_elf_file_unref (self->file);
  g_free (self);
}

gboolean
ps_binary_code_get_address (PsBinaryCode *self, guint64 offset, guint64 *address)
{
  return ps_elf_file_offset_to_address (self->file, offset, address);
}

gboolean
ps_binary_code_get_offset (PsBinaryCode *self, guint64 address, guint64 *offset)
{
  for (guint i = 0; i < self->file->loads->len; i++)
    {
      const GElf_Phdr *load = &g_array_index (self->file->loads, GElf_Phdr, i);

      if ((load->p_flags & PF_X) && address - load->p_vaddr < load->p_filesz)
        {
          *offset = load->p_offset + (address - load->p_vaddr);
          return TRUE;
        }
    }
  return FALSE;
}

static gboolean
seek (PsBinaryCode *self, guint64 address, PsCursor *code)
{
  guint64 offset;

  if (!ps_binary_code_get_offset (self, address, &offset))
    return FALSE;

  *code = self->contents;
  ps_cursor_seek (code, offset);
  return !code->overrun;
}

static gboolean
decode (PsBinaryCode *self, guint64 address, PsInstruction *instruction)
{
  PsCursor code;

  return seek (self, address, &code) &&
         ps_instruction_decode (instruction, code, self->abi, address);
}

gboolean
ps_binary_code_is_stub (PsBinaryCode *self, guint64 address)
{
  for (guint i = 0; i < self->stubs->len; i++)
    if (ps_code_range_holds (g_array_index (self->stubs, PsCodeRange, i), address))
      return TRUE;
  return FALSE;
}

gboolean
ps_binary_code_find_function (PsBinaryCode *self, guint64 address, PsCodeRange *function)
{
  PsGoFrame frame;

  if (ps_frame_index_find (self->functions, address, function))
    return !ps_binary_code_is_stub (self, address);
  if (self->go == NULL || !ps_go_table_get_frame (self->go, address, &frame))
    return FALSE;

  *function = (PsCodeRange){ frame.entry, frame.end };
  return TRUE;
}

static const PsUnwindRule *
find_rule (PsBinaryCode *self, guint64 address)
{
  const PsUnwindRule *rule = NULL;
  PsCodeRange function;
  guint64 offset;

  /* Only .eh_frame counts: Go's .debug_frame says nothing of the frame pointer. */
  if (ps_frame_index_find (self->functions, address, &function) &&
      ps_binary_code_get_offset (self, address, &offset))
    ps_unwind_tables_find (self->tables, self->binary, self->abi, offset, &rule);
  return rule;
}

gboolean
ps_binary_code_is_frameless (PsBinaryCode *self, guint64 address)
{
  const PsUnwindRule *rule = find_rule (self, address);
  PsGoFrame frame;

  /* Go saves the frame pointer in every function that moves the stack pointer. */
  if (rule == NULL && self->go != NULL && ps_go_table_get_frame (self->go, address, &frame))
    return frame.size == 0 && !frame.is_outermost && !frame.switches_stack;
  if (rule == NULL || rule->cfa.kind != PS_RECIPE_REGISTER || rule->cfa.source != self->abi->sp)
    return FALSE;
  return rule->return_address.kind ==
         (self->abi->link != PS_UNWIND_NO_REGISTER ? PS_RECIPE_REGISTER : PS_RECIPE_AT_CFA);
}

gboolean
ps_binary_code_is_inside_frame (PsBinaryCode *self, guint64 address)
{
  const PsUnwindRule *rule = find_rule (self, address);

  return rule != NULL && !ps_unwind_rule_is_at_entry (rule, self->abi);
}

/* Gives the jump that ends the stub at @address. Besides those of the PLT there are aarch64's
 * veneers, which lie between functions and do nothing but jump through x16. */
static gboolean
read_stub (PsBinaryCode *self, guint64 address, PsInstruction *jump)
{
  gboolean in_plt = ps_binary_code_is_stub (self, address);
  PsCodeRange function;

  if (!in_plt)
    return self->abi->arch == PS_ARCH_AARCH64 && decode (self, address + 8, jump) &&
           jump->kind == PS_INSTRUCTION_JUMP && jump->is_assumed &&
           !ps_binary_code_find_function (self, address, &function);

  for (guint i = 0; i < MAX_STUB_INSTRUCTIONS && decode (self, address, jump); i++)
    {
      if (jump->kind == PS_INSTRUCTION_JUMP)
        return TRUE;
      address += jump->size;
    }

  jump->operand = PS_OPERAND_COMPUTED;
  return TRUE;
}

static PsCallee
follow (PsBinaryCode *self, PsInstruction branch)
{
  PsCallee callee = { PS_CALLEE_UNKNOWN };
  gboolean is_assumed = branch.is_assumed;
  guint64 stub = 0;

  for (guint i = 0; i <= MAX_STUBS; i++)
    {
      callee = branch.operand == PS_OPERAND_DIRECT
                   ? (PsCallee){ PS_CALLEE_LOCAL, .address = branch.target }
               : branch.operand == PS_OPERAND_SLOT
                   ? ps_dynamic_links_read_slot (self->links, branch.target)
                   : (PsCallee){ PS_CALLEE_UNKNOWN };
      if (callee.kind != PS_CALLEE_LOCAL || !read_stub (self, callee.address, &branch))
        break;
      stub = callee.address;
      callee.kind = PS_CALLEE_UNKNOWN;
    }

  callee.is_assumed = is_assumed;
  callee.stub = stub;
  return callee;
}

gboolean
ps_binary_code_get_callee (PsBinaryCode *self, guint64 return_address, PsCallee *callee)
{
  guint32 id = ps_id_map_get (&self->callees_by_return, return_address);
  PsInstruction call;
  PsCursor code;

  if (id != PS_NONE)
    {
      *callee = g_array_index (self->callees, PsCallee, id);
      return TRUE;
    }

  /* A call may be the last thing in its segment. */
  if (!seek (self, return_address - 1, &code) || ps_cursor_take (&code, 1) == NULL ||
      !ps_instruction_decode_call_before (&call, code, self->abi, return_address))
    return FALSE;

  *callee = follow (self, call);
  ps_id_map_set (&self->callees_by_return, return_address, self->callees->len);
  g_array_append_val (self->callees, *callee);
  return TRUE;
}

gboolean
ps_binary_code_is_trampoline (PsBinaryCode *self, guint64 address)
{
  PsCodeRange function;
  PsCursor code;

  return seek (self, address, &code) && !ps_unwind_code_follows_call (code, self->abi) &&
         (ps_unwind_code_get_shape (code, self->abi) == PS_CODE_SIGNAL_RETURN ||
          (ps_frame_index_find (self->functions, address, &function) && function.start == address));
}

static GArray *
read_exits (PsBinaryCode *self, PsCodeRange function)
{
  GArray *exits = g_array_new (FALSE, FALSE, sizeof (PsExit));
  guint64 address = function.start;
  PsInstruction it;
  PsCursor code;

  /* Functions do not overlap, so only a damaged table has more bytes in them than in the file. */
  if (function.end - address <= MAX_FUNCTION_SIZE && self->n_decoded <= self->contents.size &&
      seek (self, address, &code))
    while (address < function.end && ps_instruction_decode (&it, code, self->abi, address))
      {
        ps_cursor_take (&code, it.size);
        address += it.size;
        if (it.kind == PS_INSTRUCTION_CALL ||
            (it.kind == PS_INSTRUCTION_JUMP &&
             (it.operand != PS_OPERAND_DIRECT || !ps_code_range_holds (function, it.target))))
          g_array_append_vals (
              exits, &(PsExit){ address, it.kind == PS_INSTRUCTION_CALL, follow (self, it) }, 1);
      }

  self->n_decoded += address - function.start;
  if (address != function.end)
    g_array_append_vals (exits, &(PsExit){ function.end }, 1);
  return exits;
}

const GArray *
ps_binary_code_get_exits (PsBinaryCode *self, PsCodeRange function)
{
  guint32 id = ps_id_map_intern (&self->exits_by_start, function.start, self->exits->len);

  if (id == self->exits->len)
    g_ptr_array_add (self->exits, read_exits (self, function));
  return self->exits->pdata[id];
}

gboolean
ps_binary_code_leads_to (PsBinaryCode *self, const PsCallee *callee, guint64 address)
{
  PsCodeRange resolver;
  PsInstruction it;

  if (callee->kind != PS_CALLEE_INDIRECT)
    return callee->kind == PS_CALLEE_LOCAL && callee->address == address;
  if (!ps_binary_code_find_function (self, callee->address, &resolver))
    return FALSE;

  /* A resolver is short, and takes the address of each function that it may pick. */
  for (guint64 at = resolver.start; at < MIN (resolver.end, resolver.start + 1024); at += it.size)
    {
      if (!decode (self, at, &it))
        break;
      if (it.kind == PS_INSTRUCTION_ADDRESS && it.target == address)
        return TRUE;
    }
  return FALSE;
}

const GArray *
ps_binary_code_get_exports (PsBinaryCode *self, const char *name)
{
  return ps_dynamic_links_get_exports (self->links, name);
}

gboolean
ps_binary_code_needs (PsBinaryCode *self, const char *name)
{
  return ps_dynamic_links_needs (self->links, name);
}
