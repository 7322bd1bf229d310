#include "ps-sort.h"

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsKeyed *) a)->key, ((const PsKeyed *) b)->key);
}

/* The masks leave keys that differ in no bit, in a few that lie far apart, and in all. */
static void
test_keyed_agrees_with_comparing (void)
{
  static const guint64 masks[] = { 0, 1, 0x8000000100000401, 0xffffff000, G_MAXUINT64 };
  static const guint32 sizes[] = { 1, 2, 17, 300, 70000 };
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);

  for (guint m = 0; m < G_N_ELEMENTS (masks); m++)
    for (guint s = 0; s < G_N_ELEMENTS (sizes); s++)
      {
        guint32 n = sizes[s];
        g_autofree PsKeyed *items = g_new (PsKeyed, n);
        g_autofree PsKeyed *expected = g_new (PsKeyed, n);

        for (guint32 i = 0; i < n; i++)
          {
            guint64 bits = (guint64) g_rand_int (dice) << 32 | g_rand_int (dice);

            items[i] = expected[i] = (PsKeyed){ (bits & masks[m]) | 0x30, i };
          }

        ps_sort (expected, n, sizeof *expected, compare_keys, NULL);
        ps_sort_keyed (items, n);
        g_assert_cmpmem (items, n * sizeof *items, expected, n * sizeof *expected);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sort/keyed", test_keyed_agrees_with_comparing);
  return g_test_run ();
}
