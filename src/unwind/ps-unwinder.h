#pragma once

#include "ps-binary.h"
#include "ps-jit.h"
#include "ps-stack-end.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 address;
  gboolean exact;    /* the leaf or an interrupted address, and so not a return address */
  guint32 token;     /* of its code */
  gboolean inferred; /* the stack no longer has it */
} PsUnwoundFrame;

typedef struct
{
  PsBinary *binary; /* NULL for code that has no file */
  PsJit *jit;       /* may be set for such code */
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
