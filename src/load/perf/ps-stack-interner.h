#pragma once

#include "ps-key-table.h"
#include "ps-machine.h"

G_BEGIN_DECLS

/* Turns lists of addresses into stacks of sites, on one thread. Its ids are its own until they are
 * merged. Stacks are queued and answered together, so that their cache misses overlap. */
typedef struct _PsStackInterner PsStackInterner;

/* A site is the key { address, offset in its object, object, PsSiteFlags }. The first
 * PS_N_FIXED_FUNCTIONS are the fixed functions', in the object PS_NONE. */
typedef struct
{
  PsKeyTable sites;
  GArray *spaces; /* for each site that was recorded, a code space that has it */
  PsStackTable stacks;
  guint32 n_stacks; /* that `stacks` had, once it is merged */
} PsLocalStacks;

typedef enum
{
  PS_SITE_RETURN = 1,
  PS_SITE_INFERRED = 2,
} PsSiteFlags;

void ps_local_stacks_clear (PsLocalStacks *self);

/* Whose address a frame holds. */
typedef enum
{
  PS_MODE_NONE = 1,
  PS_MODE_USER,
  PS_MODE_KERNEL,
  PS_MODE_GUEST_KERNEL,
  PS_MODE_FIXED,    /* the address is one of the fixed functions */
  PS_MODE_INFERRED, /* a user's, which the unwinder took from the code */
} PsMode;

/* Added to the mode of a return address. */
#define PS_MODE_RETURN 8

/* Physical frames in one stack. A record cannot hold a longer chain, nor a copy with more. */
#define PS_MAX_STACK_DEPTH 16384

/* A sample's frames, leaf first, with room for one that marks the end. */
typedef struct
{
  guint n;
  guint n_recorded; /* addresses in the sample's own chain */
  guint8 modes[PS_MAX_STACK_DEPTH + 1];
  guint64 addresses[PS_MAX_STACK_DEPTH + 1];
} PsRawFrames;

/* Everything is borrowed. The interner adds to @out. */
PsStackInterner *
ps_stack_interner_new (const PsMachine *machine, const PsObjects *objects, PsLocalStacks *out);
void ps_stack_interner_free (PsStackInterner *self);

/* Sets the address spaces and the time for the calls that follow. */
void ps_stack_interner_enter (PsStackInterner *self, const PsContext *context, guint64 time);

/* Queues @frames, which has at least one. Returns their place in the next answer. */
guint32 ps_stack_interner_queue (PsStackInterner *self, const PsRawFrames *frames);

/* The stacks of all that was queued since the last call, valid until the next. */
const guint32 *ps_stack_interner_answer (PsStackInterner *self);

/* The site of one end of a branch. */
guint32 ps_stack_interner_add_branch_end (PsStackInterner *self, guint64 address);

G_END_DECLS
