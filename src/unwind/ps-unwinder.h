#pragma once

#include "ps-binary.h"

G_BEGIN_DECLS

/* Why a stack has no more frames. */
typedef enum
{
  PS_STACK_END_NO_CHAIN,   /* only the sampled address was recorded */
  PS_STACK_END_COMPLETE,   /* unwound to the thread's first frame, or a kernel thread's chain */
  PS_STACK_END_CHAIN,      /* the recorded chain ends here, and there was room for more */
  PS_STACK_END_CHAIN_FULL, /* the kernel's limit on chains, or ours */
  PS_STACK_END_LBR_FULL,
  PS_STACK_END_COPY_FULL, /* the stack copy ran out */
  PS_STACK_END_NO_COPY,   /* the kernel could not copy the stack, or the part that comes next */
  PS_STACK_END_NO_BINARY, /* the last frame's binary is missing, and so are its unwind tables */
  PS_STACK_END_NO_RULE,   /* no unwind table covers the last frame, nor does a frame pointer */
  PS_STACK_END_BAD_FRAME, /* the next return address is in no mapping, or the stack goes nowhere */
  PS_STACK_END_UNSUPPORTED, /* we cannot unwind this architecture */
  PS_N_STACK_ENDS,
} PsStackEnd;

typedef struct
{
  guint64 address;
  gboolean exact; /* the leaf or an interrupted address, and so not a return address */
  guint32 token;  /* of its code */
} PsUnwoundFrame;

typedef struct
{
  PsBinary *binary; /* NULL for code that has no file */
  guint64 offset;
  guint32 token; /* any number, for the frames at this address */
} PsUnwindCode;

/* Finds the executable mapping that holds @address, or returns FALSE. @code comes zeroed. */
typedef gboolean (*PsUnwindLookup) (gpointer data, guint64 address, PsUnwindCode *code);

/* The unwind tables of a recording's binaries, shared by all threads. Free it before them. */
typedef struct _PsUnwindTables PsUnwindTables;

PsUnwindTables *ps_unwind_tables_new (PsArch arch);
void ps_unwind_tables_free (PsUnwindTables *self);

/* One thread's unwinder, with its own cache of rules. */
typedef struct _PsUnwinder PsUnwinder;

PsUnwinder *ps_unwinder_new (PsUnwindTables *tables);
void ps_unwinder_free (PsUnwinder *self);

/* Unwinds @sample's user registers and stack copy into @frames, leaf first. Calls with the same
 * @space promise the same answers from @lookup. Allocates nothing once the rules are cached. */
PsStackEnd ps_unwinder_walk (PsUnwinder *self,
                             const PsRawSample *sample,
                             guint32 space,
                             PsUnwindLookup lookup,
                             gpointer data,
                             PsUnwoundFrame *frames,
                             guint max_frames,
                             guint *n_frames);

/* Whether the last walk asked only about its own frames, each of which had a rule: the leaf at its
 * address, and the others one byte before theirs. */
gboolean ps_unwinder_went_by_rules (const PsUnwinder *self);

/* Mends the user part of a frame-pointer chain, which is in @frames leaf first, and returns its new
 * length. On aarch64 this strips signatures from return addresses and, when @sample has the link
 * register, puts back the caller of a leaf that has stored no frame record. Elsewhere it does
 * nothing. */
guint ps_unwinder_mend_chain (PsUnwinder *self,
                              const PsRawSample *sample,
                              guint32 space,
                              PsUnwindLookup lookup,
                              gpointer data,
                              PsUnwoundFrame *frames,
                              guint n_frames,
                              guint max_frames);

G_END_DECLS
