#pragma once

#include "ps-cursor.h"
#include "ps-unwind-abi.h"

G_BEGIN_DECLS

/* How long an instruction of x86-64 or aarch64 is, and where it leads. Each function takes a cursor
 * that is placed at @address. */

typedef enum
{
  PS_INSTRUCTION_PLAIN,
  PS_INSTRUCTION_CALL,
  PS_INSTRUCTION_JUMP, /* conditional or not */
  PS_INSTRUCTION_RETURN,
  PS_INSTRUCTION_ADDRESS, /* puts `target` in a register */
} PsInstructionKind;

typedef enum
{
  PS_OPERAND_COMPUTED,
  PS_OPERAND_DIRECT,
  PS_OPERAND_SLOT, /* `target` is where the address is loaded from */
} PsOperand;

typedef struct
{
  guint64 target;
  guint8 size;
  guint8 kind;    /* PsInstructionKind */
  guint8 operand; /* PsOperand */
  /* The instructions just before it give the target, unless something jumps in between. */
  guint8 is_assumed;
} PsInstruction;

static inline gboolean
ps_instruction_can_decode (const PsUnwindAbi *abi)
{
  return abi != NULL && abi->word_size == 8;
}

/* FALSE for bytes that are no instruction that we know. */
gboolean
ps_instruction_decode (PsInstruction *self, PsCursor code, const PsUnwindAbi *abi, guint64 address);

/* The call that ends at @address, or FALSE. One that can be read in two ways is computed. It also
 * reads the calls of i386, but for their slots. */
gboolean ps_instruction_decode_call_before (PsInstruction *self,
                                            PsCursor code,
                                            const PsUnwindAbi *abi,
                                            guint64 address);

G_END_DECLS
