#include "ps-blocks.h"

typedef struct
{
  guint32 number;
  char padding[20];
} Item;

/* The list is used again after each clearing. */
static void
test_items_stay (void)
{
  static const guint32 sizes[] = { 0, 1, PS_BLOCK_LENGTH, PS_BLOCK_LENGTH + 1,
                                   9 * PS_BLOCK_LENGTH + 7 };
  PsBlocks blocks = PS_BLOCKS_OF (Item);

  for (guint s = 0; s < G_N_ELEMENTS (sizes); s++)
    {
      g_autofree Item **items = g_new (Item *, sizes[s]);

      for (guint32 i = 0; i < sizes[s]; i++)
        {
          items[i] = ps_blocks_add (&blocks);
          *items[i] = (Item){ i };
        }

      g_assert_cmpuint (blocks.n, ==, sizes[s]);
      for (guint32 i = 0; i < sizes[s]; i++)
        {
          g_assert_true (ps_blocks_get (&blocks, i) == items[i]);
          g_assert_cmpuint (items[i]->number, ==, i);
        }
      ps_blocks_clear (&blocks);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/blocks/items-stay", test_items_stay);
  return g_test_run ();
}
