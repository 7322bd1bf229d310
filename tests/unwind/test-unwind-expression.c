#include <dwarf.h>

#include "ps-unwind-expression.h"

#define STACK_START 0x7000
#define RSP 7
#define RIP 16

#define OPS(...)                                                                                   \
  (const Dwarf_Op[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const Dwarf_Op[]){ __VA_ARGS__ }))

static const guint64 stack[] = { 0x1122334455667788, STACK_START + 16, 42 };

static PsUnwindState
make_state (gboolean is_32_bit)
{
  PsUnwindState state = {
    .abi = ps_unwind_abi_for_process (PS_ARCH_X86_64, is_32_bit),
    .stack = ps_cursor (stack, sizeof stack, FALSE),
    .stack_start = STACK_START,
  };

  ps_unwind_state_set (&state, RSP, STACK_START);
  return state;
}

static guint64
value_of (const PsUnwindState *state, const Dwarf_Op *ops, gsize n_ops)
{
  guint64 value;

  g_assert_cmpint (ps_unwind_expression_run (ops, n_ops, state, NULL, &value), ==, PS_UNWIND_OK);
  return value;
}

static PsUnwindResult
result_of (const Dwarf_Op *ops, gsize n_ops)
{
  PsUnwindState state = make_state (FALSE);
  guint64 value;

  return ps_unwind_expression_run (ops, n_ops, &state, NULL, &value);
}

/* A lazy stub pushes a word with the instruction that ends at its eleventh byte. */
static void
test_plt (void)
{
  PsUnwindState state = make_state (FALSE);

  for (guint offset = 0; offset < 16; offset++)
    {
      guint64 cfa;

      ps_unwind_state_set (&state, RIP, 0x401020 + offset);
      cfa = value_of (&state, OPS ({ DW_OP_breg7, 8 }, { DW_OP_breg16 }, { DW_OP_lit15 },
                                   { DW_OP_and }, { DW_OP_lit11 }, { DW_OP_ge }, { DW_OP_lit3 },
                                   { DW_OP_shl }, { DW_OP_plus }));
      g_assert_cmphex (cfa, ==, STACK_START + (offset < 11 ? 8 : 16));
    }
}

static void
test_arithmetic (void)
{
  static const struct
  {
    guint8 atom;
    gint64 a, b, result;
  } cases[] = {
    { DW_OP_minus, 5, 7, -2 },    { DW_OP_mul, -3, 7, -21 },
    { DW_OP_div, -7, 2, -3 },     { DW_OP_div, G_MININT64, -1, G_MININT64 },
    { DW_OP_mod, 7, 4, 3 },       { DW_OP_or, 5, 3, 7 },
    { DW_OP_xor, 5, 3, 6 },       { DW_OP_shl, 1, 64, 0 },
    { DW_OP_shr, -1, 60, 15 },    { DW_OP_shra, -16, 2, -4 },
    { DW_OP_shra, -16, 200, -1 }, { DW_OP_lt, -1, 0, 1 },
    { DW_OP_le, 1, 1, 1 },        { DW_OP_gt, -1, 0, 0 },
    { DW_OP_eq, 2, 2, 1 },        { DW_OP_ne, 2, 2, 0 },
    { DW_OP_swap, 1, 2, 1 },      { DW_OP_over, 1, 2, 1 },
    { DW_OP_drop, 1, 2, 1 },      { DW_OP_dup, 1, 2, 2 },
    { DW_OP_abs, 0, -2, 2 },      { DW_OP_neg, 0, 2, -2 },
    { DW_OP_not, 0, 0, -1 },
  };
  PsUnwindState state = make_state (FALSE);
  guint64 value;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      value = value_of (&state, OPS ({ DW_OP_consts, cases[i].a }, { DW_OP_consts, cases[i].b },
                                     { cases[i].atom }));
      g_assert_cmpint (value, ==, cases[i].result);
    }

  /* 1 2 3 becomes 3 1 2 */
  value = value_of (&state, OPS ({ DW_OP_lit1 }, { DW_OP_lit2 }, { DW_OP_lit3 }, { DW_OP_rot },
                                 { DW_OP_pick, 2 }));
  g_assert_cmpint (value, ==, 3);

  state = make_state (TRUE);
  value = value_of (&state, OPS ({ DW_OP_consts, -16 }, { DW_OP_lit2 }, { DW_OP_shra }));
  g_assert_cmphex (value, ==, 0xfffffffc);
}

static void
test_memory (void)
{
  PsUnwindState state = make_state (FALSE);
  guint64 value = value_of (&state, OPS ({ DW_OP_breg7, 8 }, { DW_OP_deref }, { DW_OP_deref }));
  PsUnwindResult beyond = result_of (OPS ({ DW_OP_breg7, 17 }, { DW_OP_deref }));
  PsUnwindResult below = result_of (OPS ({ DW_OP_breg7, -8 }, { DW_OP_deref }));

  g_assert_cmpuint (value, ==, 42);
  g_assert_cmpint (beyond, ==, PS_UNWIND_UNCOPIED);
  g_assert_cmpint (below, ==, PS_UNWIND_UNKNOWN);

  state.stack.swap = TRUE;
  value = value_of (&state, OPS ({ DW_OP_breg7 }, { DW_OP_deref }));
  g_assert_cmphex (value, ==, 0x8877665544332211);
}

static void
test_branches (void)
{
  PsUnwindState state = make_state (FALSE);

  for (guint taken = 0; taken < 2; taken++)
    {
      guint64 value =
          value_of (&state, OPS ({ DW_OP_lit5, .offset = 0 }, { DW_OP_lit0 + taken, .offset = 1 },
                                 { DW_OP_bra, 1, .offset = 2 }, { DW_OP_lit9, .offset = 5 }));

      g_assert_cmpuint (value, ==, taken ? 5 : 9);
    }
}

static void
test_malformed (void)
{
  const PsUnwindResult results[] = {
    result_of (NULL, 0),
    result_of (OPS ({ DW_OP_lit1 }, { DW_OP_plus })),
    result_of (OPS ({ DW_OP_lit1 }, { DW_OP_lit0 }, { DW_OP_div })),
    result_of (OPS ({ DW_OP_breg3 })),
    result_of (OPS ({ DW_OP_bregx, 1000 })),
    result_of (OPS ({ DW_OP_call_frame_cfa })),
    result_of (OPS ({ DW_OP_breg7 }, { DW_OP_deref_size, 3 })),
    result_of (OPS ({ DW_OP_skip, -3 })),
    result_of (OPS ({ DW_OP_lit1 }, { DW_OP_skip, -4, .offset = 1 })),
    result_of (OPS ({ DW_OP_lit1 }, { DW_OP_lit1 }, { DW_OP_fbreg })),
  };

  for (guint i = 0; i < G_N_ELEMENTS (results); i++)
    g_assert_cmpint (results[i], ==, PS_UNWIND_UNKNOWN);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/unwind/expression/plt", test_plt);
  g_test_add_func ("/unwind/expression/arithmetic", test_arithmetic);
  g_test_add_func ("/unwind/expression/memory", test_memory);
  g_test_add_func ("/unwind/expression/branches", test_branches);
  g_test_add_func ("/unwind/expression/malformed", test_malformed);
  return g_test_run ();
}
