#pragma once

#include "ps-id-map.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 start, end;
  guint64 page_offset;
  guint32 object;
  guint8 executable, shared;
} PsMapping;

/* Every state of every address space of a recording. A space is an immutable search tree, known by
 * its root; mapping something makes a new space that shares all but O(log n) nodes with the old.
 * So a fork copies nothing, and a sample of any time can be looked up from any thread. */
typedef struct _PsSpaces PsSpaces;

#define PS_SPACE_EMPTY 0

PsSpaces *ps_spaces_new (void);
void ps_spaces_free (PsSpaces *self);

/* @space with @mapping over whatever was in its range. Spaces made since the last
 * ps_spaces_seal() may be changed in place, and are not to be used after they were given here. */
guint32 ps_spaces_map (PsSpaces *self, guint32 space, const PsMapping *mapping);
void ps_spaces_seal (PsSpaces *self);

const PsMapping *ps_spaces_find (const PsSpaces *self, guint32 space, guint64 address);

/* The first executable mapping that holds @address or an address after it; or NULL. */
const PsMapping *ps_spaces_next_code (const PsSpaces *self, guint32 space, guint64 address);

/* FALSE only when nothing executable is mapped from @start up to @end. */
gboolean ps_spaces_may_have_code (const PsSpaces *self, guint32 space, guint64 start, guint64 end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSpaces, ps_spaces_free)

G_END_DECLS
