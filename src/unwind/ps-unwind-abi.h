#pragma once

#include "ps-arch.h"

G_BEGIN_DECLS

/* Registers go by their DWARF numbers. The highest that we follow is aarch64's program counter. */
#define PS_UNWIND_N_REGISTERS 33
#define PS_UNWIND_BIT(reg) (G_GUINT64_CONSTANT (1) << (reg))
#define PS_UNWIND_NO_REGISTER 0xff

/* What a calling convention says about frames. */
typedef struct
{
  PsArch arch;
  guint16 elf_machine;
  guint8 word_size;
  guint8 n_registers;
  guint8 pc, sp;
  guint8 fp;         /* NO_REGISTER where compilers do not agree on a frame record */
  guint8 link;       /* NO_REGISTER where a call pushes the return address */
  guint64 preserved; /* the registers that a callee must give back unchanged */

  /* For each bit of a sample's register mask, the DWARF number or NO_REGISTER. */
  const guint8 *from_sample;
  guint8 n_from_sample;
} PsUnwindAbi;

/* The convention of a process on @arch, or NULL when we have none. */
const PsUnwindAbi *ps_unwind_abi_for_process (PsArch arch, gboolean is_32_bit);
const PsUnwindAbi *ps_unwind_abi_for_elf (guint elf_machine);

G_END_DECLS
