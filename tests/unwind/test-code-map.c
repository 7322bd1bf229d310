#include "ps-code-map.h"

/* The documented choice, made the slow way over the pieces in the order of their file. */
static guint32
choose (const PsCodePiece *pieces, guint n, guint64 address, guint64 time)
{
  guint32 before = G_MAXUINT32, after = G_MAXUINT32;

  for (guint i = 0; i < n; i++)
    {
      if (address - pieces[i].start >= pieces[i].size)
        continue;
      if (pieces[i].time <= time &&
          (before == G_MAXUINT32 || pieces[i].time >= pieces[before].time))
        before = i;
      if (pieces[i].time > time && (after == G_MAXUINT32 || pieces[i].time < pieces[after].time))
        after = i;
    }
  return before != G_MAXUINT32 ? before : after;
}

static void
test_against_a_linear_search (void)
{
  PsCodePiece pieces[70];

  for (guint n = 0; n <= G_N_ELEMENTS (pieces); n++)
    {
      g_autoptr (PsCodeMap) map = ps_code_map_new ();

      for (guint i = 0; i < n; i++)
        {
          pieces[i] = (PsCodePiece){ g_test_rand_int_range (0, 200), g_test_rand_int_range (0, 8),
                                     g_test_rand_int_range (1, i % 8 == 7 ? 200 : 10) };
          g_assert_true (ps_code_map_add (map, pieces[i].start, pieces[i].size, "name", pieces[i]));
        }
      ps_code_map_seal (map);

      for (guint64 address = 0; address < 410; address++)
        for (guint64 time = 0; time < 9; time++)
          {
            const PsCodePiece *found = ps_code_map_find (map, address, time);

            g_assert_cmpuint (found != NULL ? found->order : G_MAXUINT32, ==,
                              choose (pieces, n, address, time));
          }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/jit/code-map/linear-search", test_against_a_linear_search);
  return g_test_run ();
}
