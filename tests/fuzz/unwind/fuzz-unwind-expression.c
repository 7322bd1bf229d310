/* The expressions of unwind tables. The input is both the operations and the stack copy. */

#include <dwarf.h>

#include "ps-fuzz.h"
#include "ps-unwind-expression.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  PsCursor input = ps_cursor (data, size, FALSE);
  guint8 flags = ps_cursor_u8 (&input);
  PsUnwindState state = {
    .abi = ps_unwind_abi_for_process (PS_ARCH_X86_64, flags & 1),
    .known = 0xffff,
    .uncopied = 0x10000,
    .stack = ps_cursor (data, size, flags & 2),
  };
  const guint64 cfa = 16;
  Dwarf_Op ops[128];
  gsize n_ops = 0;
  guint64 value;

  /* Operands are mostly one byte, so that branches find their targets. */
  for (; n_ops < G_N_ELEMENTS (ops) && ps_cursor_left (&input) > 0; n_ops++)
    {
      Dwarf_Op *op = &ops[n_ops];

      op->offset = input.at;
      op->atom = ps_cursor_u8 (&input);
      op->number = op->atom == DW_OP_const8u ? ps_cursor_u64 (&input)
                                             : (guint64) (gint8) ps_cursor_u8 (&input);
      op->number2 = op->number;
    }

  if (ps_unwind_expression_run (ops, n_ops, &state, flags & 4 ? &cfa : NULL, &value) ==
      PS_UNWIND_OK)
    g_assert_cmphex (value, ==, ps_unwind_state_wrap (&state, value));
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const guint8 input[] = { 4, DW_OP_breg7, 2, DW_OP_deref, 0, DW_OP_dup, 0, DW_OP_bra,
                                  1, DW_OP_neg,   0, DW_OP_lit3,  0, DW_OP_shl, 0 };

  g_ptr_array_add (seeds, g_bytes_new_static (input, sizeof input));
}
