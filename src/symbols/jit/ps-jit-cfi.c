#include "ps-jit-cfi.h"

#include <dwarf.h>
#include <string.h>

#include "ps-elf-file.h"

#define X86_RSP 7
#define X86_RIP 16

#define SECTION_NAMES "\0.eh_frame"

/* A table gives the code's address relative to its own, and is written as if it lay at the next
 * multiple of this after the code. */
#define TABLE_ALIGNMENT 8

/* libdw reads call frame information only from ELF files. */
typedef struct
{
  Elf64_Ehdr header;
  Elf64_Shdr sections[3];
  char names[16];
  guint8 eh_frame[];
} Image;

static Image *
make_image (const PsCodePiece *piece, guint16 machine)
{
  gsize size = g_bytes_get_size (piece->eh_frame);
  guint64 code_size =
      ((guint64) piece->size + TABLE_ALIGNMENT - 1) / TABLE_ALIGNMENT * TABLE_ALIGNMENT;
  Image *image = g_malloc0 (sizeof (Image) + size);

  image->header = (Elf64_Ehdr){
    .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                 G_BYTE_ORDER == G_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
    .e_type = ET_DYN,
    .e_machine = machine,
    .e_version = EV_CURRENT,
    .e_ehsize = sizeof (Elf64_Ehdr),
    .e_shoff = offsetof (Image, sections),
    .e_shentsize = sizeof (Elf64_Shdr),
    .e_shnum = G_N_ELEMENTS (image->sections),
    .e_shstrndx = 1,
  };
  image->sections[1] = (Elf64_Shdr){
    .sh_type = SHT_STRTAB,
    .sh_offset = offsetof (Image, names),
    .sh_size = sizeof SECTION_NAMES,
  };
  image->sections[2] = (Elf64_Shdr){
    .sh_name = 1,
    .sh_type = SHT_PROGBITS,
    .sh_addr = piece->start + code_size,
    .sh_offset = offsetof (Image, eh_frame),
    .sh_size = size,
  };
  memcpy (image->names, SECTION_NAMES, sizeof SECTION_NAMES);
  memcpy (image->eh_frame, g_bytes_get_data (piece->eh_frame, NULL), size);
  return image;
}

PsJitCfi *
ps_jit_cfi_new (const PsCodePiece *piece, PsArch arch)
{
  g_autoptr (PsJitCfi) self = NULL;

  /* The dump's header has a machine too, but Python leaves it zero. */
  if (piece->eh_frame == NULL || (arch != PS_ARCH_X86_64 && arch != PS_ARCH_AARCH64))
    return NULL;

  self = g_new0 (PsJitCfi, 1);
  self->machine = arch == PS_ARCH_X86_64 ? EM_X86_64 : EM_AARCH64;
  self->image = make_image (piece, self->machine);
  self->elf =
      ps_elf_begin_memory (self->image, sizeof (Image) + g_bytes_get_size (piece->eh_frame));
  self->cfi = self->elf != NULL ? dwarf_getcfi_elf (self->elf) : NULL;
  return self->cfi != NULL ? g_steal_pointer (&self) : NULL;
}

/* On x86-64 the trampoline is "sub $8,%rsp; call *%rcx; add $8,%rsp; ret", after an endbr64 in some
 * builds. Those that keep a frame pointer have other lengths. */
PsJitCfi *
ps_jit_cfi_new_for_python (const PsCodePiece *piece, PsArch arch)
{
  const guint8 size = piece->size;
  /* clang-format off */
  const guint8 table[] = {
    /* The CIE: the return address is on top of the stack. */
    20, 0, 0, 0,  0, 0, 0, 0,  1, 'z', 'R', 0,  1, 0x78, X86_RIP, 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
    DW_CFA_def_cfa, X86_RSP, 8,  DW_CFA_offset | X86_RIP, 1,  0, 0,
    /* The FDE. The code starts 48 bytes before its address field. */
    20, 0, 0, 0,  28, 0, 0, 0,  0xd0, 0xff, 0xff, 0xff,  size, 0, 0, 0,  0,
    DW_CFA_advance_loc | (size - 7), DW_CFA_def_cfa_offset, 16,
    DW_CFA_advance_loc | 6, DW_CFA_def_cfa_offset, 8,  0,
  };
  /* clang-format on */
  g_autoptr (GBytes) eh_frame = NULL;
  PsCodePiece described = *piece;

  if (arch != PS_ARCH_X86_64 || !g_str_has_prefix (piece->name, "py::") ||
      (piece->size != 11 && piece->size != 15))
    return NULL;

  described.eh_frame = eh_frame = g_bytes_new (table, sizeof table);
  return ps_jit_cfi_new (&described, arch);
}

void
ps_jit_cfi_free (PsJitCfi *self)
{
  g_clear_pointer (&self->cfi, dwarf_cfi_end);
  g_clear_pointer (&self->elf, elf_end);
  g_free (self->image);
  g_free (self);
}
