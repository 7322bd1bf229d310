/* Linkers order stubs and relocations as they please, so a stub is known by the slot in the global
 * offset table that its instructions jump through. */

#include "ps-plt.h"

#include "ps-id-map.h"

typedef struct
{
  const char *name;
  guint64 resolver;
} Target;

typedef struct
{
  const PsElfFile *file;
  Elf *elf;
  GArray *targets;
  PsIdMap by_slot;
  guint first_lazy, n_lazy; /* the targets that come from .rela.plt */
  gboolean has_all;
} Slots;

typedef struct
{
  guint64 at, size; /* in the section */
  guint32 target;
} Stub;

static gboolean
is_indirect (const PsElfFile *file, guint type)
{
  return (file->header.e_machine == EM_X86_64 && type == R_X86_64_IRELATIVE) ||
         (file->header.e_machine == EM_AARCH64 && type == R_AARCH64_IRELATIVE);
}

static void
read_relocations (Slots *self, guint index, gboolean lazy)
{
  const PsElfFile *file = self->file;
  const GElf_Shdr *header = &file->sections[index].header;
  Elf_Data *data = ps_elf_get_data (self->elf, index);
  Elf_Data *symbols = ps_elf_get_data (self->elf, header->sh_link);
  guint names =
      header->sh_link < file->n_sections ? file->sections[header->sh_link].header.sh_link : 0;
  guint first = self->targets->len;
  GElf_Rela relocation;

  for (int i = 0; ps_elf_get_relocation (data, header->sh_type, i, &relocation); i++)
    {
      Target target = { 0 };
      GElf_Sym symbol;

      if (is_indirect (file, GELF_R_TYPE (relocation.r_info)))
        target.resolver = relocation.r_addend;
      else if (GELF_R_SYM (relocation.r_info) != 0 &&
               gelf_getsym (symbols, GELF_R_SYM (relocation.r_info), &symbol) != NULL)
        target.name = elf_strptr (self->elf, names, symbol.st_name);
      else if (!lazy)
        continue;

      ps_id_map_set (&self->by_slot, relocation.r_offset, self->targets->len);
      g_array_append_val (self->targets, target);
    }

  if (lazy)
    {
      self->first_lazy = first;
      self->n_lazy = self->targets->len - first;
    }
}

static void
read_slots (Slots *self, gboolean lazy)
{
  for (guint i = 1; self->elf != NULL && i < self->file->n_sections; i++)
    {
      const PsElfSection *section = &self->file->sections[i];

      if ((section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL) &&
          (section->header.sh_flags & SHF_ALLOC) &&
          g_str_has_suffix (section->name, ".plt") == lazy)
        read_relocations (self, i, lazy);
    }
}

static void
read_lazy_slots (Slots *self)
{
  if (self->targets != NULL)
    return;

  self->targets = g_array_new (FALSE, FALSE, sizeof (Target));
  self->elf = ps_elf_file_begin (self->file);
  read_slots (self, TRUE);
}

/* The other relocations are far more, and few stubs need them. */
static guint32
find_target (Slots *self, guint64 slot)
{
  read_lazy_slots (self);
  if (ps_id_map_get (&self->by_slot, slot) == PS_NONE && !self->has_all)
    {
      read_slots (self, FALSE);
      self->has_all = TRUE;
    }
  return ps_id_map_get (&self->by_slot, slot);
}

/* Instructions are little-endian on these machines, whatever the data is. */
static guint32
word_at (const PsCursor *code, guint64 at)
{
  PsCursor cursor = ps_cursor (code->data, code->size, G_BYTE_ORDER == G_BIG_ENDIAN);

  ps_cursor_seek (&cursor, at);
  return ps_cursor_u32 (&cursor);
}

/* Under -z retpolineplt, lld starts a stub with mov slot(%rip), %r11. */
static gboolean
is_retpoline (const PsCursor *code, guint64 at)
{
  return (word_at (code, at) & 0xffffff) == 0x1d8b4c;
}

static Stub
decode_x86 (Slots *self, const PsElfSection *section, const PsCursor *code, guint64 offset)
{
  gboolean is_64 = self->file->header.e_machine == EM_X86_64;
  /* A stub that needs no lazy binding is a jump and two bytes of padding. */
  guint32 padding = word_at (code, 4) >> 16;
  gboolean is_short =
      (word_at (code, 0) & 0xff) == 0xff && (padding == 0x9066 || padding == 0xcccc);
  Stub stub = { .size = is_short ? 8 : 16, .target = PS_NONE };
  guint64 at = stub.at = offset - offset % stub.size;
  guint32 opcode;

  if ((word_at (code, at) & 0xfeffffff) == 0xfa1e0ff3)
    at += 4;
  if ((word_at (code, at) & 0xffff) == 0xbb41) /* mold's mov $relocation, %r11d */
    at += 6;
  else if (!is_64 && (word_at (code, at) & 0xff) == 0xb9) /* and to %ecx */
    at += 5;
  if ((word_at (code, at) & 0xff) == 0xf2) /* bnd */
    at++;

  opcode = word_at (code, at) & 0xffff;
  if (opcode == 0x25ff) /* jmp *slot(%rip), or jmp *slot */
    stub.target = find_target (self, is_64 ? section->header.sh_addr + at + 6 +
                                                 (gint32) word_at (code, at + 2)
                                           : word_at (code, at + 2));
  else if (is_64 && (is_retpoline (code, at) || (at >= 16 && is_retpoline (code, at - 16))))
    {
      stub.at = at -= is_retpoline (code, at) ? 0 : 16;
      stub.size = is_retpoline (code, at + 16) || at + 32 > code->size ? 16 : 32;
      stub.target =
          find_target (self, section->header.sh_addr + at + 7 + (gint32) word_at (code, at + 3));
    }
  else if (opcode == 0xa3ff) /* jmp *slot(%ebx) */
    {
      /* mold, which pads its stubs with int3, counts from the other table. */
      gboolean is_mold = word_at (code, stub.at + stub.size - 4) >> 24 == 0xcc;
      const PsElfSection *table = is_mold ? NULL : ps_elf_file_find (self->file, ".got.plt");

      if (table != NULL || (table = ps_elf_file_find (self->file, ".got")) != NULL)
        stub.target =
            find_target (self, (guint32) (table->header.sh_addr + word_at (code, at + 2)));
    }
  else if ((opcode & 0xff) == 0x68) /* push relocation: the lazy half of a stub in .plt.sec */
    {
      guint32 index = word_at (code, at + 1) / (is_64 ? 1 : sizeof (Elf32_Rel));

      if (index < self->n_lazy)
        stub.target = self->first_lazy + index;
    }
  return stub;
}

static gboolean
is_adrp_x16 (guint32 instruction)
{
  return (instruction & 0x9f00001f) == 0x90000010;
}

/* A stub is `adrp x16; ldr x17; add x16; br x17`, with more around it under BTI and PAC. */
static Stub
decode_aarch64 (Slots *self, const PsElfSection *section, const PsCursor *code, guint64 offset)
{
  const guint32 bti_c = 0xd503245f;
  guint64 at = offset & ~(guint64) 3;
  Stub stub = { .target = PS_NONE };
  guint32 adrp, load;
  gint64 pages;

  if (word_at (code, at) == bti_c)
    at += 4;
  for (guint i = 0; i < 5 && at >= 4 && !is_adrp_x16 (word_at (code, at)); i++)
    at -= 4;

  adrp = word_at (code, at);
  load = word_at (code, at + 4);
  if (!is_adrp_x16 (adrp) || (load & 0xffc003ff) != 0xf9400211)
    return stub;

  pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
  pages -= (pages & 0x100000) * 2;
  stub.at = at >= 4 && word_at (code, at - 4) == bti_c ? at - 4 : at;
  stub.size = stub.at == at && word_at (code, at + 12) == 0xd61f0220 ? 16 : 24;
  stub.target = find_target (self, ((section->header.sh_addr + at) & ~(guint64) 0xfff) +
                                       pages * 4096 + (load >> 10 & 0xfff) * 8);
  return stub;
}

/* Elsewhere stubs follow a header in the order of their relocations. The sizes must add up. */
static Stub
decode_by_position (const Slots *self, const PsElfSection *section, guint64 offset)
{
  static const struct
  {
    guint machine, header, stub;
  } layouts[] = {
    { EM_ARM, 20, 12 }, { EM_ARM, 32, 16 }, { EM_RISCV, 32, 16 }, { EM_S390, 32, 32 }
  };

  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
    if (layouts[i].machine == self->file->header.e_machine && offset >= layouts[i].header &&
        section->header.sh_size == layouts[i].header + (guint64) layouts[i].stub * self->n_lazy)
      {
        guint index = (offset - layouts[i].header) / layouts[i].stub;

        return (Stub){ layouts[i].header + index * layouts[i].stub, layouts[i].stub,
                       self->first_lazy + index };
      }
  return (Stub){ .target = PS_NONE };
}

static Stub
decode (Slots *self, const PsElfSection *section, const PsCursor *code, guint64 offset)
{
  switch (self->file->header.e_machine)
    {
    case EM_X86_64:
    case EM_386:
      return decode_x86 (self, section, code, offset);
    case EM_AARCH64:
      return decode_aarch64 (self, section, code, offset);
    default:
      return decode_by_position (self, section, offset);
    }
}

static void
name_target (
    const Slots *self, guint32 id, PsPiece *piece, guint64 *resolver, GStringChunk *strings)
{
  const Target *target = id != PS_NONE ? &g_array_index (self->targets, Target, id) : NULL;

  piece->kind = PS_PIECE_STUB;
  if (target != NULL && target->name != NULL)
    piece->name = g_string_chunk_insert_const (strings, target->name);
  *resolver = target != NULL ? target->resolver : 0;
}

static void
look_up (Slots *self,
         const PsAddresses *addresses,
         PsPiece *pieces,
         guint64 *resolvers,
         GStringChunk *strings)
{
  static const char *const names[] = { ".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt" };

  for (guint k = 0; k < G_N_ELEMENTS (names); k++)
    {
      const PsElfSection *section = ps_elf_file_find (self->file, names[k]);
      guint64 start = section != NULL ? section->header.sh_addr : 0;
      g_autoptr (GBytes) bytes = NULL;

      for (guint i = ps_addresses_from (addresses, start);
           section != NULL && i < addresses->n &&
           addresses->values[i] - start < section->header.sh_size;
           i++)
        {
          PsCursor code;
          Stub stub;

          if (bytes == NULL && (bytes = ps_elf_file_read (self->file, section, NULL)) == NULL)
            break;

          read_lazy_slots (self);
          code = ps_elf_file_cursor (self->file, bytes);
          stub = decode (self, section, &code, addresses->values[i] - start);
          if (stub.size > 0)
            pieces[i] = (PsPiece){ .start = start + stub.at, .size = stub.size };
          name_target (self, stub.target, &pieces[i], &resolvers[i], strings);
        }
    }
}

static void
slots_clear (Slots *self)
{
  g_clear_pointer (&self->targets, g_array_unref);
  ps_id_map_clear (&self->by_slot);
  elf_end (self->elf);
}

void
ps_plt_look_up (const PsElfFile *file,
                const PsAddresses *addresses,
                PsPiece *pieces,
                guint64 *resolvers,
                GStringChunk *strings)
{
  Slots slots = { .file = file };

  look_up (&slots, addresses, pieces, resolvers, strings);
  slots_clear (&slots);
}

/* Where the call or jump that ends at @end goes, or zero. @is_slot is set if that holds the target.
 */
static guint64
decode_call (
    const PsElfFile *file, const PsCursor *code, guint64 start, guint64 end, gboolean *is_slot)
{
  guint machine = file->header.e_machine;
  guint32 last = word_at (code, end - 4), before = word_at (code, end - 6);

  *is_slot = machine == EM_X86_64 && ((before & 0xffff) == 0x15ff || (before & 0xffff) == 0x25ff);
  if (*is_slot || ((machine == EM_X86_64 || machine == EM_386) && (before >> 8 & 0xfe) == 0xe8))
    return start + end + (gint32) last;
  if (machine == EM_AARCH64 && (last >> 26 & 0x1f) == 0x05)
    return start + end - 4 + (gint32) (last << 6) / 16;
  return 0;
}

void
ps_plt_look_up_calls (const PsElfFile *file,
                      const PsAddresses *calls,
                      PsPiece *pieces,
                      guint64 *resolvers,
                      GStringChunk *strings)
{
  Slots slots = { .file = file };

  for (guint k = 1; k < file->n_sections; k++)
    {
      const GElf_Shdr *header = &file->sections[k].header;
      g_autoptr (GBytes) bytes = NULL;

      for (guint i = ps_addresses_from (calls, header->sh_addr);
           ps_elf_file_is_code (file, k) && i < calls->n &&
           calls->values[i] - header->sh_addr < header->sh_size;
           i++)
        {
          gboolean is_slot;
          guint64 target;
          PsCursor code;

          if (bytes == NULL && (bytes = ps_elf_file_read (file, &file->sections[k], NULL)) == NULL)
            break;

          code = ps_elf_file_cursor (file, bytes);
          target = decode_call (file, &code, header->sh_addr,
                                calls->values[i] + 1 - header->sh_addr, &is_slot);
          if (is_slot)
            {
              name_target (&slots, find_target (&slots, target), &pieces[i], &resolvers[i],
                           strings);
            }
          else if (target != 0)
            look_up (&slots, &(PsAddresses){ &target, 1 }, &pieces[i], &resolvers[i], strings);
        }
    }
  slots_clear (&slots);
}
