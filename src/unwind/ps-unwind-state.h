#pragma once

#include "ps-cursor.h"
#include "ps-unwind-abi.h"

G_BEGIN_DECLS

/* What is known of a thread in one frame: some registers, and the copy of the top of its stack. */
typedef struct
{
  const PsUnwindAbi *abi;
  guint64 registers[PS_UNWIND_N_REGISTERS];
  guint64 known;    /* a bit for each register */
  guint64 uncopied; /* unknown registers that were saved beyond the end of the copy */

  PsCursor stack;
  guint64 stack_start;
} PsUnwindState;

typedef enum
{
  PS_UNWIND_OK,
  PS_UNWIND_UNCOPIED, /* it takes a part of the stack that lies beyond the end of the copy */
  PS_UNWIND_UNKNOWN,  /* it takes a register that was lost, or memory that is not the stack */
} PsUnwindResult;

/* An address further above the copy than this is not taken for a part of the same stack. */
#define PS_UNWIND_MAX_FRAME_SIZE (G_GUINT64_CONSTANT (64) << 20)

static inline guint64
ps_unwind_state_wrap (const PsUnwindState *self, guint64 value)
{
  return self->abi->word_size == 4 ? (guint32) value : value;
}

static inline PsUnwindResult
ps_unwind_state_get (const PsUnwindState *self, guint64 reg, guint64 *value)
{
  if (G_UNLIKELY (reg >= PS_UNWIND_N_REGISTERS))
    return PS_UNWIND_UNKNOWN;
  if (G_UNLIKELY (!(self->known & PS_UNWIND_BIT (reg))))
    return self->uncopied & PS_UNWIND_BIT (reg) ? PS_UNWIND_UNCOPIED : PS_UNWIND_UNKNOWN;

  *value = self->registers[reg];
  return PS_UNWIND_OK;
}

static inline void
ps_unwind_state_set (PsUnwindState *self, guint reg, guint64 value)
{
  self->registers[reg] = value;
  self->known |= PS_UNWIND_BIT (reg);
}

/* @size is 1, 2, 4 or 8. */
G_ALWAYS_INLINE static inline PsUnwindResult
ps_unwind_state_read (const PsUnwindState *self, guint64 address, guint size, guint64 *value)
{
  guint64 offset = address - self->stack_start;
  PsCursor cursor = self->stack;

  if (G_UNLIKELY (offset >= cursor.size || cursor.size - offset < size))
    return offset < PS_UNWIND_MAX_FRAME_SIZE ? PS_UNWIND_UNCOPIED : PS_UNWIND_UNKNOWN;

  cursor.at = offset;
  *value = size == 8   ? ps_cursor_u64 (&cursor)
           : size == 4 ? ps_cursor_u32 (&cursor)
           : size == 2 ? ps_cursor_u16 (&cursor)
                       : ps_cursor_u8 (&cursor);
  return PS_UNWIND_OK;
}

G_ALWAYS_INLINE static inline PsUnwindResult
ps_unwind_state_read_word (const PsUnwindState *self, guint64 address, guint64 *value)
{
  /* With the size as a constant, each of these is a comparison and a load. */
  return self->abi->word_size == 8 ? ps_unwind_state_read (self, address, 8, value)
                                   : ps_unwind_state_read (self, address, 4, value);
}

G_END_DECLS
