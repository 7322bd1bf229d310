#pragma once

#include <elfutils/libdw.h>

#include "ps-unwind-state.h"

G_BEGIN_DECLS

/* How to get a value of the caller's. The canonical frame address, CFA, is the stack pointer as it
 * was before the call. */
typedef enum
{
  PS_RECIPE_UNDEFINED,
  PS_RECIPE_AT_CFA,   /* saved at CFA + offset */
  PS_RECIPE_CFA,      /* is CFA + offset */
  PS_RECIPE_REGISTER, /* is register `source` + offset */
  PS_RECIPE_AT_EXPRESSION,
  PS_RECIPE_EXPRESSION,
} PsRecipeKind;

typedef struct
{
  guint8 kind;
  guint8 target; /* the register that it restores */
  guint8 source;
  guint8 n_ops;
  gint32 offset; /* for an expression, the index of its first operation */
} PsRecipe;

/* One row of an unwind table, reduced to what a walk needs. It is one block with no pointers into
 * libdw, so equal rows are equal bytes and are shared: a large library has a few hundred. */
typedef struct
{
  guint32 size;
  guint8 n_saved;
  guint8 is_signal_frame; /* the caller was interrupted and made no call */
  guint8 is_plain;        /* all of `saved` is PS_RECIPE_AT_CFA */
  guint8 is_simple;       /* the caller's pc, sp and fp need only sp, fp and the stack */
  gint32 fp_offset;  /* where a simple rule has saved fp, from the CFA; zero when it is unchanged */
  guint64 unchanged; /* the registers that need no recipe */
  PsRecipe cfa, return_address;
  PsRecipe saved[]; /* followed by the Dwarf_Op of all expressions */
} PsUnwindRule;

/* NULL when the row has no usable CFA. Free it with g_free(). */
PsUnwindRule *ps_unwind_rule_new (Dwarf_Frame *frame, const PsUnwindAbi *abi);

/* For Go code that has moved the stack pointer by @frame_size. */
PsUnwindRule *
ps_unwind_rule_new_for_go (const PsUnwindAbi *abi, guint32 frame_size, gboolean is_outermost);

/* Whether the stack pointer is where a call leaves it. */
static inline gboolean
ps_unwind_rule_is_at_entry (const PsUnwindRule *self, const PsUnwindAbi *abi)
{
  return self->cfa.kind == PS_RECIPE_REGISTER && self->cfa.source == abi->sp &&
         self->cfa.offset == (abi->link != PS_UNWIND_NO_REGISTER ? 0 : abi->word_size);
}

guint ps_unwind_rule_hash (gconstpointer self);
gboolean ps_unwind_rule_equal (gconstpointer a, gconstpointer b);

/* Turns @state into the caller's, and leaves it alone on failure. @interrupted says that the frame
 * stopped at an arbitrary instruction, not at a call. */
PsUnwindResult
ps_unwind_rule_apply (const PsUnwindRule *self, PsUnwindState *state, gboolean interrupted);

G_END_DECLS
