/* Why walks end, on stacks laid out by hand in generated code and in a binary that is missing. */

#include "ps-unwinder.h"
#include "ps-test-isolated.h"

#define GENERATED 0x10000
#define MISSING 0x20000
#define STACK 0x7f0000000000
#define X86_BP_SP_IP 0x1c0
#define A64_FP_LR_SP_PC (G_GUINT64_CONSTANT (0xf) << 29)

typedef struct
{
  PsArch arch;
  guint64 pc, fp;
  guint64 stack[6];
  guint filled; /* words of the copy */
  PsStackEnd end;
  guint64 callers[3];
} Case;

static gboolean
lookup (gpointer data, guint64 address, PsUnwindCode *code)
{
  code->binary = address >= MISSING ? data : NULL;
  code->offset = address & 0xffff;
  return address >= GENERATED && address < MISSING + 0x10000;
}

static void
check (const Case *wanted, gboolean swap, guint max_frames)
{
  g_autoptr (PsFinder) finder =
      ps_finder_new (&(PsSymbolOptions){ .debuginfod_urls = "" }, NULL, NULL, NULL);
  g_autoptr (PsBinary) missing = ps_binary_new (finder, "/nowhere/missing", &(PsBuildId){ 0 }, 0);
  PsUnwindTables *tables = ps_unwind_tables_new (wanted->arch);
  PsUnwinder *unwinder = ps_unwinder_new (tables);
  gboolean is_a64 = wanted->arch == PS_ARCH_AARCH64;
  guint64 registers[] = { wanted->fp, is_a64 ? 0 : STACK, is_a64 ? STACK : wanted->pc, wanted->pc };
  guint64 stack[G_N_ELEMENTS (wanted->stack)];
  PsRawSample sample = {
    .cpumode = PERF_RECORD_MISC_USER,
    .ip = wanted->pc,
    .user_regs = { PERF_SAMPLE_REGS_ABI_64,
                   is_a64 ? A64_FP_LR_SP_PC : X86_BP_SP_IP,
                   { (const guint8 *) registers, is_a64 ? 4 : 3, swap } },
    .stack = (const guint8 *) stack,
    .stack_size = wanted->filled * 8,
    .stack_capacity = sizeof stack,
  };
  PsUnwoundFrame frames[8];
  guint n;

  for (guint i = 0; i < G_N_ELEMENTS (stack); i++)
    stack[i] = swap ? GUINT64_SWAP_LE_BE (wanted->stack[i]) : wanted->stack[i];
  for (guint i = 0; swap && i < G_N_ELEMENTS (registers); i++)
    registers[i] = GUINT64_SWAP_LE_BE (registers[i]);

  g_assert_cmpint (ps_unwinder_walk (unwinder, &sample, 1, lookup, missing, frames, max_frames, &n),
                   ==, wanted->end);
  g_assert_cmphex (frames[0].address, ==, wanted->pc);
  g_assert_true (frames[0].exact);
  for (guint i = 1; i <= G_N_ELEMENTS (wanted->callers); i++)
    {
      g_assert_cmphex (i < n ? frames[i].address : 0, ==, wanted->callers[i - 1]);
      g_assert_false (i < n && frames[i].exact);
    }

  ps_unwinder_free (unwinder);
  ps_unwind_tables_free (tables);
}

static void
test_case (gconstpointer data)
{
  const Case *wanted = data;
  guint max_frames = wanted->end == PS_STACK_END_CHAIN_FULL ? 2 : 8;

  check (wanted, FALSE, max_frames);
  check (wanted, TRUE, max_frames);
}

static void
test_no_user_side (void)
{
  PsUnwindTables *tables = ps_unwind_tables_new (PS_ARCH_X86_64);
  PsUnwinder *unwinder = ps_unwinder_new (tables);
  PsRawSample sample = { .cpumode = PERF_RECORD_MISC_KERNEL };
  const guint64 stale[] = { STACK, STACK, 0x999 };
  PsUnwoundFrame frame;
  guint n;

  g_assert_cmpint (ps_unwinder_walk (unwinder, &sample, 1, lookup, NULL, &frame, 1, &n), ==,
                   PS_STACK_END_COMPLETE);
  g_assert_cmpuint (n, ==, 0);

  /* Inside execve(), with registers that point at nothing. */
  sample.user_regs =
      (PsRegisters){ PERF_SAMPLE_REGS_ABI_64, X86_BP_SP_IP, { (const guint8 *) stale, 3 } };
  g_assert_cmpint (ps_unwinder_walk (unwinder, &sample, 1, lookup, NULL, &frame, 1, &n), ==,
                   PS_STACK_END_COMPLETE);
  g_assert_cmpuint (n, ==, 0);
  ps_unwinder_free (unwinder);
  ps_unwind_tables_free (tables);
}

#define X PS_ARCH_X86_64
#define G GENERATED
#define SIGNED(address, bit)                                                                       \
  (G_GUINT64_CONSTANT (0x55) << 48 | G_GUINT64_CONSTANT (1) << (bit) | (address))

static const struct
{
  const char *name;
  Case wanted;
} cases[] = {
  { "complete",
    { X, G, STACK, { STACK + 16, G + 1, 0, G + 2 }, 6, PS_STACK_END_COMPLETE, { G + 1, G + 2 } } },
  { "our-limit",
    { X, G, STACK, { STACK + 16, G + 1, 0, G + 2 }, 6, PS_STACK_END_CHAIN_FULL, { G + 1 } } },
  { "copy-full", { X, G, STACK, { STACK + 48, G + 1 }, 6, PS_STACK_END_COPY_FULL, { G + 1 } } },
  { "copy-stopped-early",
    { X, G, STACK, { STACK + 48, G + 1 }, 4, PS_STACK_END_NO_COPY, { G + 1 } } },
  { "no-copy", { X, G, STACK, { 0 }, 0, PS_STACK_END_NO_COPY } },
  { "heap-pointer-is-no-evidence", { X, G, STACK + (8 << 20), { 0 }, 6, PS_STACK_END_NO_RULE } },
  { "loop", { X, G, STACK, { STACK, G + 1 }, 6, PS_STACK_END_NO_RULE, { G + 1 } } },
  { "unmapped-caller", { X, G, STACK, { STACK + 16, 0x999 }, 6, PS_STACK_END_NO_RULE } },
  { "unmapped-leaf", { X, 0x999, STACK, { STACK + 16, G + 1 }, 6, PS_STACK_END_BAD_FRAME } },
  { "missing-with-zero", { X, MISSING, 0, { 0 }, 6, PS_STACK_END_NO_BINARY } },
  { "missing-is-no-evidence", { X, MISSING, STACK + 48, { 0 }, 6, PS_STACK_END_NO_BINARY } },
  { "missing-with-chain",
    { X,
      MISSING,
      STACK,
      { STACK + 16, MISSING + 9, 0, G + 1 },
      6,
      PS_STACK_END_COMPLETE,
      { MISSING + 9, G + 1 } } },
  { "missing-with-code-pointer",
    { X, MISSING, STACK, { 17, MISSING + 9 }, 6, PS_STACK_END_NO_BINARY } },
  { "signed-with-39-bits",
    { PS_ARCH_AARCH64,
      G,
      STACK,
      { STACK + 16, SIGNED (G + 4, 48), 0, SIGNED (G + 8, 39) },
      6,
      PS_STACK_END_COMPLETE,
      { G + 4, G + 8 } } },
  { "unsupported", { PS_ARCH_S390, G, STACK, { 0 }, 6, PS_STACK_END_UNSUPPORTED } },
};

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/unwind/ends/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i].wanted, test_case);
    }
  g_test_add_func ("/unwind/ends/no-user-side", test_no_user_side);
  return g_test_run ();
}
