#pragma once

#include "ps-key-table.h"
#include "ps-machine.h"

G_BEGIN_DECLS

/* Physical frames in one stack. A record cannot hold a longer chain, nor a copy with more. */
#define PS_MAX_STACK_DEPTH 16384

/* Turns samples into stacks of sites, on one thread. Its ids are its own until they are merged. */
typedef struct _PsStackBuilder PsStackBuilder;

/* A site is the key { address, offset in its object, object, is_return }. The first
 * PS_N_FIXED_FUNCTIONS are the fixed functions', in the object PS_NONE. */
typedef struct
{
  PsKeyTable sites;
  PsStackTable stacks;
} PsLocalStacks;

/* Everything is borrowed. The builder adds to @out. */
PsStackBuilder *ps_stack_builder_new (const PsMachine *machine,
                                      const PsObjects *objects,
                                      PsUnwindTables *tables,
                                      const PsFileInfo *info,
                                      PsLocalStacks *out);
void ps_stack_builder_free (PsStackBuilder *self);

/* The best stack that @sample allows, as its callers and a leaf that is left for the caller to
 * push. The leaf is always the sampled address. */
PsStackNode ps_stack_builder_add (PsStackBuilder *self,
                                  const PsRawSample *sample,
                                  const PsContext *context,
                                  PsStackEnd *end);

/* The site of one end of a branch of the sample that was added last. */
guint32 ps_stack_builder_add_branch_end (PsStackBuilder *self, guint64 address);

G_END_DECLS
