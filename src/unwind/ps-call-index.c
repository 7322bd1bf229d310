/* Decoding all of a large program would take longer than the rest of a load. So any bytes that look
 * like a reference to code are listed, and only those that are asked about are decoded. */

#include "ps-call-index.h"

#include "ps-call-route.h"
#include "ps-key-table.h"
#include "ps-sort.h"
#include "ps-unwind-tables-private.h"

typedef struct
{
  PsBinaryCode *code; /* NULL when it cannot be read */
  GArray *references; /* PsKeyed { target, offset after the call or else PS_NONE }, sorted */
  GArray *links;      /* PsKeyed, the first of those references for each stub and slot */
} Binary;

struct _PsCallIndex
{
  GMutex lock;
  PsUnwindTables *tables;
  GHashTable *binaries;
  PsKeyTable questions;
  GPtrArray *answers;
};

static void
binary_free (gpointer data)
{
  Binary *self = data;

  g_clear_pointer (&self->code, ps_binary_code_free);
  g_clear_pointer (&self->references, g_array_unref);
  g_clear_pointer (&self->links, g_array_unref);
  g_free (self);
}

static void
callers_free (gpointer data)
{
  g_array_unref (((PsCallers *) data)->calls);
  g_free (data);
}

PsCallIndex *
ps_call_index_new (PsUnwindTables *tables)
{
  PsCallIndex *self = g_new0 (PsCallIndex, 1);

  g_mutex_init (&self->lock);
  self->tables = tables;
  self->binaries = g_hash_table_new_full (NULL, NULL, NULL, binary_free);
  self->answers = g_ptr_array_new_with_free_func (callers_free);
  return self;
}

void
ps_call_index_free (PsCallIndex *self)
{
  g_hash_table_unref (self->binaries);
  ps_key_table_clear (&self->questions);
  g_ptr_array_unref (self->answers);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
add_reference (Binary *self, guint64 target, guint32 next)
{
  PsCodeRange function;
  guint64 offset;

  if (ps_binary_code_get_offset (self->code, target, &offset) &&
      (next != PS_NONE ||
       (ps_binary_code_find_function (self->code, target, &function) && function.start == target)))
    g_array_append_vals (self->references, &(PsKeyed){ target, next }, 1);
}

/* Takes the bytes at each place for an operand, by the two before it. Code that is linked at a
 * fixed address may have an address in any instruction. */
static void
scan_code (Binary *self, PsCursor bytes, const GElf_Shdr *section, gboolean is_fixed)
{
  for (gsize at = 2; at + 4 <= bytes.size && section->sh_offset + at + 4 < PS_NONE; at++)
    {
      guint last = bytes.data[at - 1], before = bytes.data[at - 2];
      guint64 address = section->sh_addr + at, value;
      guint32 next = section->sh_offset + at + 4;

      bytes.at = at;
      value = (guint64) (gint32) ps_cursor_u32 (&bytes);

      if (last == 0xe8) /* call */
        add_reference (self, address + 4 + value, next);
      else if (before == 0xff && last == 0x15) /* call through a slot */
        g_array_append_vals (self->references, &(PsKeyed){ address + 4 + value, next }, 1);
      else if (last == 0xe9 || (before == 0x0f && last >> 4 == 8) || /* jumps */
               (before == 0x8d && (last & 0xc7) == 0x05))            /* lea */
        add_reference (self, address + 4 + value, PS_NONE);
      else if (last == 0xeb) /* a short jump */
        add_reference (self, address + 1 + (guint64) (gint8) value, PS_NONE);

      if (is_fixed)
        add_reference (self, value, PS_NONE);
    }
}

static void
list_links (Binary *self)
{
  for (guint i = 0; i < self->references->len; i++)
    {
      const PsKeyed *it = &g_array_index (self->references, PsKeyed, i);
      guint64 offset;

      if ((i == 0 || it->key != it[-1].key) &&
          (ps_binary_code_is_stub (self->code, it->key) ||
           !ps_binary_code_get_offset (self->code, it->key, &offset)))
        g_array_append_val (self->links, *it);
    }
}

static void
scan_binary (Binary *self, PsUnwindTables *tables, PsBinary *binary)
{
  g_autoptr (PsElfFile) file = ps_binary_ref_file (binary, PS_ELF_CODE);
  PsCursor contents;

  self->references = g_array_new (FALSE, FALSE, sizeof (PsKeyed));
  self->links = g_array_new (FALSE, FALSE, sizeof (PsKeyed));
  if (!ps_unwind_tables_get_code (tables, binary, 0, &contents))
    return;

  /* Sections of a damaged file may overlap. */
  for (gsize i = 0, budget = contents.size; i < file->n_sections; i++)
    {
      const GElf_Shdr *section = &file->sections[i].header;
      PsCursor bytes = ps_section_cursor (contents, &file->sections[i]);

      if (!(section->sh_flags & SHF_ALLOC) || section->sh_type == SHT_NOBITS ||
          section->sh_type == SHT_DYNSYM || bytes.size > budget)
        continue;

      budget -= bytes.size;
      if (section->sh_flags & SHF_EXECINSTR)
        scan_code (self, bytes, section, file->header.e_type == ET_EXEC);
      else
        while (ps_cursor_left (&bytes) >= sizeof (guint64))
          add_reference (self, ps_cursor_u64 (&bytes), PS_NONE);
    }

  ps_sort_keyed ((PsKeyed *) (gpointer) self->references->data, self->references->len);
  list_links (self);
}

static Binary *
get_binary (PsCallIndex *self, PsBinary *binary)
{
  Binary *it = g_hash_table_lookup (self->binaries, binary);

  if (it == NULL)
    {
      it = g_new0 (Binary, 1);
      it->code = ps_binary_code_new (self->tables, binary);
      g_hash_table_insert (self->binaries, binary, it);
    }
  return it;
}

static void
add_calls (Binary *self, guint64 target, PsCallers *callers)
{
  const PsKeyed *references = (const PsKeyed *) (gpointer) self->references->data;
  guint low = 0, high = self->references->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (references[middle].key < target)
        low = middle + 1;
      else
        high = middle;
    }

  for (; low < self->references->len && references[low].key == target; low++)
    {
      PsIndexedCall call = { references[low].id };
      PsCodeRange function;
      guint64 address;

      if (call.next != PS_NONE &&
          ps_binary_code_get_address (self->code, call.next - 1, &address) &&
          ps_binary_code_find_function (self->code, address, &function) &&
          ps_binary_code_get_offset (self->code, function.start, &call.function))
        g_array_append_val (callers->calls, call);
      else
        callers->has_others = TRUE;
    }
}

static PsCallers *
find_callers (PsCallIndex *self, PsBinary *binary, PsBinary *callee, guint64 offset)
{
  Binary *from = get_binary (self, binary);
  PsRouteEnd end = { get_binary (self, callee)->code };
  PsCallers *callers = g_new0 (PsCallers, 1);
  guint64 address;

  callers->calls = g_array_new (FALSE, FALSE, sizeof (PsIndexedCall));
  if (from->code == NULL || end.code == NULL ||
      !ps_binary_code_get_address (end.code, offset, &address) ||
      !ps_binary_code_find_function (end.code, address, &end.function))
    return callers;

  if (from->references == NULL)
    scan_binary (from, self->tables, binary);
  if (binary == callee)
    add_calls (from, end.function.start, callers);

  for (guint i = 0; i < from->links->len; i++)
    {
      const PsKeyed *link = &g_array_index (from->links, PsKeyed, i);
      PsExit call = { .is_call = TRUE };

      if (link->id != PS_NONE && ps_binary_code_get_address (from->code, link->id - 1, &address) &&
          ps_binary_code_get_callee (from->code, address + 1, &call.callee) &&
          ps_exit_arrives (&call, from->code, &end))
        add_calls (from, link->key, callers);
    }
  return callers;
}

const PsCallers *
ps_call_index_find (PsCallIndex *self, PsBinary *binary, PsBinary *callee, guint64 offset)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint32 id = ps_key_table_intern (
      &self->questions, (PsKey){ (guintptr) binary, (guintptr) callee, offset, offset >> 32 });

  if (id == self->answers->len)
    g_ptr_array_add (self->answers, find_callers (self, binary, callee, offset));
  return self->answers->pdata[id];
}
