#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  PS_ARCH_UNKNOWN,
  PS_ARCH_X86_64,
  PS_ARCH_I386,
  PS_ARCH_AARCH64,
  PS_ARCH_ARM,
  PS_ARCH_POWERPC,
  PS_ARCH_S390,
  PS_ARCH_RISCV,
  PS_ARCH_MIPS,
  PS_ARCH_LOONGARCH,
} PsArch;

/* From a machine name as `uname -m` gives it. */
PsArch ps_arch_from_name (const char *machine);
PsArch ps_arch_of_host (void);

/* From the registers that `perf record --call-graph dwarf` asks for, where they are distinctive. */
PsArch ps_arch_from_register_mask (guint64 mask);

/* The name of bit @index of a sample's register mask, or NULL. */
const char *ps_arch_register_name (PsArch arch, guint index);

G_END_DECLS
