#pragma once

#include "ps-machine.h"
#include "ps-variables.h"

G_BEGIN_DECLS

/* Finds the binary that a data address of a process belongs to. A recording need not have the
 * mappings of data, and .bss is mapped as anonymous memory, but a binary's data lies at a fixed
 * distance from its code. It belongs to one thread. */
typedef struct _PsDataImages PsDataImages;

typedef struct
{
  guint32 object;
  PsVariables *variables;
  guint64 address; /* at link time */
} PsDataPlace;

/* Both are borrowed. */
PsDataImages *ps_data_images_new (const PsMachine *machine, const PsObjects *objects);
void ps_data_images_free (PsDataImages *self);

/* @mapping is what the recording has at @address, or NULL. */
gboolean ps_data_images_find (PsDataImages *self,
                              guint32 code_space,
                              const PsMapping *mapping,
                              guint64 address,
                              PsDataPlace *place);

/* Since Linux 6.6 the record of a heap's first piece calls it anonymous. It is known by its size,
 * and by lying a little above the program, far from where other mappings are put. */
gboolean
ps_data_images_is_first_heap (PsDataImages *self, guint32 code_space, const PsMapping *anonymous);

/* ps_variables_describe() for every binary. */
void ps_data_images_describe (PsDataImages *self, PsVariableFunc func, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsDataImages, ps_data_images_free)

G_END_DECLS
