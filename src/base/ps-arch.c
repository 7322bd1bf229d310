#include "ps-arch.h"

#include <sys/utsname.h>

/* Each list follows the perf_regs.h of its architecture. */
static const char *const x86_registers[] = {
  "ax", "bx", "cx", "dx", "si", "di", "bp",  "sp",  "ip",  "flags", "cs",  "ss",
  "ds", "es", "fs", "gs", "r8", "r9", "r10", "r11", "r12", "r13",   "r14", "r15",
};

static const char *const xmm_registers[] = {
  "xmm0", "xmm1", "xmm2",  "xmm3",  "xmm4",  "xmm5",  "xmm6",  "xmm7",
  "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
};

static const char *const aarch64_registers[] = {
  "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",        "x10", "x11",
  "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",       "x22", "x23",
  "x24", "x25", "x26", "x27", "x28", "x29", "lr",  "sp",  "pc",  [46] = "vg",
};

static const char *const arm_registers[] = {
  "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp", "ip", "sp", "lr", "pc",
};

static const char *const powerpc_registers[] = {
  "r0",   "r1",  "r2",  "r3",    "r4",   "r5",  "r6",    "r7",   "r8",    "r9",  "r10",     "r11",
  "r12",  "r13", "r14", "r15",   "r16",  "r17", "r18",   "r19",  "r20",   "r21", "r22",     "r23",
  "r24",  "r25", "r26", "r27",   "r28",  "r29", "r30",   "r31",  "nip",   "msr", "orig_r3", "ctr",
  "link", "xer", "ccr", "softe", "trap", "dar", "dsisr", "sier", "mmcra",
};

static const char *const s390_registers[] = {
  "r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",   "r9", "r10", "r11",
  "r12", "r13", "r14", "r15", "f0",  "f1",  "f2",  "f3",  "f4",   "f5", "f6",  "f7",
  "f8",  "f9",  "f10", "f11", "f12", "f13", "f14", "f15", "mask", "pc",
};

static const char *const riscv_registers[] = {
  "pc", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
  "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
};

/* MIPS and LoongArch put the program counter where the zero register would be. */
static const char *const numbered_registers[] = {
  "pc",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10",
  "r11", "r12", "r13", "r14", "r15", "r16", "r17", "r18", "r19", "r20", "r21",
  "r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31",
};

PsArch
ps_arch_from_name (const char *machine)
{
  static const struct
  {
    const char *prefix;
    PsArch arch;
  } names[] = {
    { "x86_64", PS_ARCH_X86_64 }, { "amd64", PS_ARCH_X86_64 },
    { "x86", PS_ARCH_I386 },      { "i386", PS_ARCH_I386 },
    { "i486", PS_ARCH_I386 },     { "i586", PS_ARCH_I386 },
    { "i686", PS_ARCH_I386 },     { "aarch64", PS_ARCH_AARCH64 },
    { "arm64", PS_ARCH_AARCH64 }, { "arm", PS_ARCH_ARM },
    { "ppc", PS_ARCH_POWERPC },   { "powerpc", PS_ARCH_POWERPC },
    { "s390", PS_ARCH_S390 },     { "riscv", PS_ARCH_RISCV },
    { "mips", PS_ARCH_MIPS },     { "loongarch", PS_ARCH_LOONGARCH },
  };

  for (guint i = 0; machine != NULL && i < G_N_ELEMENTS (names); i++)
    if (g_str_has_prefix (machine, names[i].prefix))
      return names[i].arch;

  return PS_ARCH_UNKNOWN;
}

PsArch
ps_arch_of_host (void)
{
  struct utsname host;

  return uname (&host) == 0 ? ps_arch_from_name (host.machine) : PS_ARCH_UNKNOWN;
}

PsArch
ps_arch_from_register_mask (guint64 mask)
{
  switch (mask)
    {
    case 0xff0fff:
      return PS_ARCH_X86_64;
    case 0xfff:
      return PS_ARCH_I386;
    case 0xffff:
      return PS_ARCH_ARM;
    case G_GUINT64_CONSTANT (0x1ffffffff):
    case G_GUINT64_CONSTANT (0x4001ffffffff):
      return PS_ARCH_AARCH64;
    case G_GUINT64_CONSTANT (0x3ffffffff):
      return PS_ARCH_S390;
    case G_GUINT64_CONSTANT (0x1fffffffffff):
      return PS_ARCH_POWERPC;
    default:
      return PS_ARCH_UNKNOWN;
    }
}

#define LOOK_UP(table, index) ((index) < G_N_ELEMENTS (table) ? (table)[index] : NULL)

const char *
ps_arch_register_name (PsArch arch, guint index)
{
  switch (arch)
    {
    case PS_ARCH_X86_64:
    case PS_ARCH_I386:
      /* A vector register takes two bits. */
      return index < 32 ? LOOK_UP (x86_registers, index) : LOOK_UP (xmm_registers, index / 2 - 16);
    case PS_ARCH_AARCH64:
      return LOOK_UP (aarch64_registers, index);
    case PS_ARCH_ARM:
      return LOOK_UP (arm_registers, index);
    case PS_ARCH_POWERPC:
      return LOOK_UP (powerpc_registers, index);
    case PS_ARCH_S390:
      return LOOK_UP (s390_registers, index);
    case PS_ARCH_RISCV:
      return LOOK_UP (riscv_registers, index);
    case PS_ARCH_MIPS:
      /* r26 and r27 belong to the kernel and have no bit. */
      return LOOK_UP (numbered_registers, index < 26 ? index : (guint64) index + 2);
    case PS_ARCH_LOONGARCH:
      return LOOK_UP (numbered_registers, index);
    case PS_ARCH_UNKNOWN:
    default:
      return NULL;
    }
}
