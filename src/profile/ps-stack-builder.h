#pragma once

#include "ps-stack-interner.h"

G_BEGIN_DECLS

/* Chooses a sample's frames from its chain, its LBR calls and its stack copy, on one thread. */
typedef struct _PsStackBuilder PsStackBuilder;

/* Everything is borrowed. */
PsStackBuilder *ps_stack_builder_new (const PsMachine *machine,
                                      const PsObjects *objects,
                                      PsUnwindTables *tables,
                                      const PsFileInfo *info);
void ps_stack_builder_free (PsStackBuilder *self);

/* The best stack that @sample allows, valid until the next call. The leaf is always the sampled
 * address. */
const PsRawFrames *ps_stack_builder_build (PsStackBuilder *self,
                                           const PsRawSample *sample,
                                           const PsContext *context,
                                           PsStackEnd *end);

G_END_DECLS
