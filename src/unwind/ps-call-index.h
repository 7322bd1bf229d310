#pragma once

#include "ps-binary-code.h"

G_BEGIN_DECLS

/* Who calls a function, in x86-64 code. The first question about a binary reads all of its code.
 * Any thread may ask. */
typedef struct _PsCallIndex PsCallIndex;

/* Both are file offsets. */
typedef struct
{
  guint64 next; /* after the call */
  guint64 function;
} PsIndexedCall;

typedef struct
{
  GArray *calls;       /* PsIndexedCall */
  gboolean has_others; /* the function is also jumped to, or has its address taken */
} PsCallers;

/* @tables is borrowed. */
PsCallIndex *ps_call_index_new (PsUnwindTables *tables);
void ps_call_index_free (PsCallIndex *self);

/* The calls in @binary to the function at @offset of @callee. They last as long as @self. */
const PsCallers *
ps_call_index_find (PsCallIndex *self, PsBinary *binary, PsBinary *callee, guint64 offset);

G_END_DECLS
