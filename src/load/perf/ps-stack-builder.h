#pragma once

#include "ps-deferred-chains.h"
#include "ps-stack-interner.h"

G_BEGIN_DECLS

/* Chooses a sample's frames from its chain, its LBR calls and its stack copy, on one thread. */
typedef struct _PsStackBuilder PsStackBuilder;

#define PS_MAX_UNWOUND (PS_MAX_STACK_DEPTH / 2)

/* What ps_unwinder_walk() made of a sample. */
typedef struct
{
  const PsUnwoundFrame *frames;
  guint n;
  PsStackEnd end;
} PsUnwound;

static inline gboolean
ps_attr_has_stack_copies (const PsAttr *attr)
{
  return (attr->sample_type & PERF_SAMPLE_REGS_USER) &&
         (attr->sample_type & PERF_SAMPLE_STACK_USER);
}

/* Everything is borrowed. */
PsStackBuilder *ps_stack_builder_new (const PsMachine *machine,
                                      const PsObjects *objects,
                                      PsUnwindTables *tables,
                                      const PsFileInfo *info);
void ps_stack_builder_free (PsStackBuilder *self);

/* Call it before the first build. */
void ps_stack_builder_set_deferred_chains (PsStackBuilder *self, const PsDeferredChains *deferred);

/* The best stack that @sample allows, valid until the next call. The leaf is always the sampled
 * address. @unwound is NULL unless the sample has been unwound already. */
const PsRawFrames *ps_stack_builder_build (PsStackBuilder *self,
                                           const PsRawSample *sample,
                                           const PsUnwound *unwound,
                                           const PsContext *context,
                                           PsStackEnd *end);

G_END_DECLS
