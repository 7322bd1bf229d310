#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define PS_BLOCK_LENGTH 32768

/* A list that grows a block at a time. A GArray of large items spends longer on copying them into
 * fresh pages than its user does on making them. Items never move. */
typedef struct
{
  guint32 n;

  /*< private >*/
  guint32 item_size;
  guint8 **blocks;
} PsBlocks;

#define PS_BLOCKS_OF(Type) ((PsBlocks){ .item_size = sizeof (Type) })

/* Returns the new last item, for the caller to fill. */
gpointer ps_blocks_add (PsBlocks *self);

/* Leaves an empty list of the same type. */
void ps_blocks_clear (PsBlocks *self);

static inline gpointer
ps_blocks_get (const PsBlocks *self, guint32 index)
{
  return self->blocks[index / PS_BLOCK_LENGTH] +
         (gsize) (index % PS_BLOCK_LENGTH) * self->item_size;
}

G_END_DECLS
