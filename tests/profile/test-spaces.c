#include "ps-spaces.h"

#define N_ADDRESSES 64
#define N_VERSIONS 400

/* Every version, old ones included, must agree with a plain array of who owns each address. */
static void
test_versions_match_a_model (void)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);
  g_autoptr (PsSpaces) spaces = ps_spaces_new ();
  static guint32 owners[N_VERSIONS][N_ADDRESSES];
  guint32 versions[N_VERSIONS] = { PS_SPACE_EMPTY }, object = 0;

  for (int version = 1; version < N_VERSIONS; version++)
    {
      int base = g_rand_int_range (dice, MAX (version - 5, 0), version);

      memcpy (owners[version], owners[base], sizeof owners[0]);
      versions[version] = versions[base];

      for (int n = g_rand_int_range (dice, 1, 4); n > 0; n--)
        {
          PsMapping mapping = { g_rand_int_range (dice, 0, N_ADDRESSES), .object = ++object };

          mapping.end = mapping.start + g_rand_int_range (dice, 0, 12);
          mapping.end = MIN (mapping.end, N_ADDRESSES);
          for (guint64 address = mapping.start; address < mapping.end; address++)
            owners[version][address] = object;
          versions[version] = ps_spaces_map (spaces, versions[version], &mapping);
        }

      ps_spaces_seal (spaces);
    }

  for (int version = 0; version < N_VERSIONS; version++)
    for (guint64 address = 0; address < N_ADDRESSES; address++)
      {
        const PsMapping *found = ps_spaces_find (spaces, versions[version], address);

        g_assert_cmpuint (found != NULL ? found->object : 0, ==, owners[version][address]);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/spaces/versions-match-a-model", test_versions_match_a_model);
  return g_test_run ();
}
