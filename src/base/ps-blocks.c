#include "ps-blocks.h"

#include "ps-alloc.h"

gpointer
ps_blocks_add (PsBlocks *self)
{
  guint32 block = self->n / PS_BLOCK_LENGTH;

  if (self->n % PS_BLOCK_LENGTH == 0)
    {
      /* The list of blocks is full whenever its length is a power of two. */
      if ((block & (block - 1)) == 0)
        self->blocks = g_renew (guint8 *, self->blocks, MAX (2 * block, 1));

      /* Most lists use little of their first block. */
      self->blocks[block] =
          (block == 0 ? g_malloc_n : ps_new_large) (PS_BLOCK_LENGTH, self->item_size);
    }

  return ps_blocks_get (self, self->n++);
}

void
ps_blocks_clear (PsBlocks *self)
{
  for (gsize first = 0; first < self->n; first += PS_BLOCK_LENGTH)
    g_free (self->blocks[first / PS_BLOCK_LENGTH]);
  g_clear_pointer (&self->blocks, g_free);
  self->n = 0;
}
