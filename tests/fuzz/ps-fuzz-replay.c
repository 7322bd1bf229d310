/* Runs a target as an ordinary test: on the files that are named, or else on its seeds and a fixed
 * series of cut and altered copies. */

#include "ps-fuzz.h"

#define N_COPIES 500

static void
run_altered (GBytes *seed, GRand *dice)
{
  gsize size = g_bytes_get_size (seed);
  g_autofree guint8 *copy = NULL;

  if (size == 0)
    return;
  if (g_rand_int_range (dice, 0, 4) == 0)
    size = 1 + g_rand_int (dice) % size;

  copy = g_memdup2 (g_bytes_get_data (seed, NULL), size);
  for (guint n = g_rand_int_range (dice, 0, 5); n > 0; n--)
    {
      const guint8 values[] = { 0, 0xff, g_rand_int (dice) };
      gsize at = g_rand_int (dice) % size;

      copy[at] = values[g_rand_int_range (dice, 0, G_N_ELEMENTS (values))];
    }

  ps_fuzz_run (copy, size);
}

static void
test_seeds (void)
{
  g_autoptr (GPtrArray) seeds = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);

  ps_fuzz_add_seeds (seeds);
  g_assert_cmpuint (seeds->len, >, 0);

  for (guint i = 0; i < seeds->len; i++)
    ps_fuzz_run (g_bytes_get_data (seeds->pdata[i], NULL), g_bytes_get_size (seeds->pdata[i]));
  for (guint i = 0; i < N_COPIES; i++)
    run_altered (seeds->pdata[i % seeds->len], dice);
}

static void
test_file (gconstpointer path)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *bytes = NULL;
  gsize size;

  g_file_get_contents (path, &bytes, &size, &error);
  g_assert_no_error (error);
  ps_fuzz_run ((const guint8 *) bytes, size);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  if (argc == 1)
    g_test_add_func ("/fuzz/seeds", test_seeds);
  for (int i = 1; i < argc; i++)
    {
      g_autofree char *name = g_strdup_printf ("/fuzz/file-%d", i);

      g_test_add_data_func (name, argv[i], test_file);
    }

  return g_test_run ();
}
