#include "ps-unwind-abi.h"

#include <elf.h>

#define NONE PS_UNWIND_NO_REGISTER
#define BIT PS_UNWIND_BIT
#define BITS(first, last) (BIT ((last) + 1) - BIT (first))

/* Samples have ax, bx, cx, dx, si, di, bp, sp, ip, the flags, six segments, then r8 to r15. */
static const guint8 x86_64_from_sample[] = {
  0,    3,    2,    1,    4, 5, 6,  7,  16, NONE, NONE, NONE,
  NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,   14,   15,
};
static const guint8 i386_from_sample[] = { 0, 3, 1, 2, 6, 7, 5, 4, 8 };
static const guint8 aarch64_from_sample[] = {
  0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32,
};

/* An aarch64 kernel keeps a 32-bit process's r0 to r14 in x0 to x14, and has its own pc slot. */
static const guint8 arm_from_sample[] = {
  0,    1,    2,    3,    4,    5,    6,    7,    8,    9,    10,
  11,   12,   13,   14,   15,   NONE, NONE, NONE, NONE, NONE, NONE,
  NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, 15,
};

#define FROM_SAMPLE(table) .from_sample = (table), .n_from_sample = G_N_ELEMENTS (table)

static const PsUnwindAbi abis[] = {
  {
      .arch = PS_ARCH_X86_64,
      .elf_machine = EM_X86_64,
      .word_size = 8,
      .n_registers = 17,
      .pc = 16,
      .sp = 7,
      .fp = 6,
      .link = NONE,
      .preserved = BIT (3) | BIT (6) | BITS (12, 15),
      FROM_SAMPLE (x86_64_from_sample),
  },
  {
      .arch = PS_ARCH_I386,
      .elf_machine = EM_386,
      .word_size = 4,
      .n_registers = 9,
      .pc = 8,
      .sp = 4,
      .fp = 5,
      .link = NONE,
      .preserved = BIT (3) | BITS (5, 7),
      FROM_SAMPLE (i386_from_sample),
  },
  {
      .arch = PS_ARCH_AARCH64,
      .elf_machine = EM_AARCH64,
      .word_size = 8,
      .n_registers = 33,
      .pc = 32,
      .sp = 31,
      .fp = 29,
      .link = 30,
      .preserved = BITS (19, 29),
      FROM_SAMPLE (aarch64_from_sample),
  },
  {
      .arch = PS_ARCH_ARM,
      .elf_machine = EM_ARM,
      .word_size = 4,
      .n_registers = 16,
      .pc = 15,
      .sp = 13,
      .fp = NONE,
      .link = 14,
      .preserved = BITS (4, 11),
      FROM_SAMPLE (arm_from_sample),
  },
};

const PsUnwindAbi *
ps_unwind_abi_for_elf (guint elf_machine)
{
  for (guint i = 0; i < G_N_ELEMENTS (abis); i++)
    if (abis[i].elf_machine == elf_machine)
      return &abis[i];
  return NULL;
}

const PsUnwindAbi *
ps_unwind_abi_for_process (PsArch arch, gboolean is_32_bit)
{
  if (arch == PS_ARCH_X86_64 || arch == PS_ARCH_I386)
    return ps_unwind_abi_for_elf (is_32_bit ? EM_386 : EM_X86_64);
  if (arch == PS_ARCH_AARCH64 || arch == PS_ARCH_ARM)
    return ps_unwind_abi_for_elf (is_32_bit ? EM_ARM : EM_AARCH64);
  return NULL;
}
