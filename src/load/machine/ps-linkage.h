#pragma once

#include "ps-binary-code.h"
#include "ps-machine.h"

G_BEGIN_DECLS

/* The code of a recording's objects, and which of them a call by name can reach. One thread. */
typedef struct _PsLinkage PsLinkage;

/* A function in one process. */
typedef struct
{
  guint32 object;
  guint64 bias; /* from its addresses at link time to those at run time */
  PsCallee callee;
} PsDefinition;

/* Everything is borrowed. @hit has a flag for each object that is on some stack. */
PsLinkage *ps_linkage_new (const PsMachine *machine,
                           const PsObjects *objects,
                           PsUnwindTables *tables,
                           const guint8 *hit);
void ps_linkage_free (PsLinkage *self);

/* NULL when it cannot be read. */
PsBinaryCode *ps_linkage_get_code (PsLinkage *self, guint32 object);

/* Appends a PsDefinition for each function called @name in the code space @space, as object @caller
 * sees it. The recording does not tell which of several the dynamic linker chose, so those are
 * marked as assumed. @name must be that of a PsCallee of @caller. */
void ps_linkage_find_definitions (
    PsLinkage *self, guint32 space, guint32 caller, const char *name, GArray *definitions);

G_END_DECLS
