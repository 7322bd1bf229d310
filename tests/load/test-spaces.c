#include "ps-layers.h"

#define N_ADDRESSES 64
#define N_VERSIONS 400

#define IS_CODE(object) ((object) % 8 == 1)

/* Spaces that derive from each other, and for each a plain array of who owns each address. */
typedef struct
{
  PsSpaces *spaces;
  PsLayers *layers;
  guint32 space[N_VERSIONS], layer[N_VERSIONS];
  guint32 owners[N_VERSIONS][N_ADDRESSES];
} Versions;

static void
make_versions (Versions *self, gconstpointer unused)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);
  guint32 object = 0;

  *self = (Versions){ ps_spaces_new (), ps_layers_new (), { PS_SPACE_EMPTY }, { PS_SPACE_EMPTY } };
  for (int version = 1; version < N_VERSIONS; version++)
    {
      int base = g_rand_int_range (dice, MAX (version - 5, 0), version);

      memcpy (self->owners[version], self->owners[base], sizeof self->owners[0]);
      self->space[version] = self->space[base];
      self->layer[version] = self->layer[base];

      for (int n = g_rand_int_range (dice, 1, 4); n > 0; n--)
        {
          PsMapping mapping = { g_rand_int_range (dice, 0, N_ADDRESSES), .object = ++object };

          mapping.end = mapping.start + g_rand_int_range (dice, 0, 12);
          mapping.end = MIN (mapping.end, N_ADDRESSES);
          mapping.executable = IS_CODE (object);
          for (guint64 address = mapping.start; address < mapping.end; address++)
            self->owners[version][address] = object;
          self->space[version] = ps_spaces_map (self->spaces, self->space[version], &mapping);
          self->layer[version] = ps_layers_map (self->layers, self->layer[version], &mapping);
        }

      ps_spaces_seal (self->spaces);
    }
}

static void
clear_versions (Versions *self, gconstpointer unused)
{
  ps_spaces_free (self->spaces);
  ps_layers_free (self->layers);
}

static guint32
object_of (const PsMapping *mapping)
{
  return mapping != NULL ? mapping->object : 0;
}

static void
test_owners (Versions *self, gconstpointer unused)
{
  for (int version = 0; version < N_VERSIONS; version++)
    for (guint64 address = 0; address < N_ADDRESSES; address++)
      {
        guint32 owner = self->owners[version][address];

        g_assert_cmpuint (object_of (ps_spaces_find (self->spaces, self->space[version], address)),
                          ==, owner);
        g_assert_cmpuint (object_of (ps_layers_find (self->layers, self->layer[version], address)),
                          ==, owner);
      }
}

static void
test_no_code_is_missed (Versions *self, gconstpointer unused)
{
  guint n_denied = 0;

  for (int version = 0; version < N_VERSIONS; version++)
    for (guint64 start = 0; start < N_ADDRESSES; start++)
      {
        gboolean has_code = FALSE;

        for (guint64 end = start + 1; end <= N_ADDRESSES; end++)
          {
            gboolean may = ps_spaces_may_have_code (self->spaces, self->space[version], start, end);

            has_code |= IS_CODE (self->owners[version][end - 1]);
            g_assert_true (may || !has_code);
            n_denied += !may;
          }
      }
  g_assert_cmpuint (n_denied, >, N_VERSIONS * N_ADDRESSES / 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/spaces/owners", Versions, NULL, make_versions, test_owners, clear_versions);
  g_test_add ("/spaces/no-code-is-missed", Versions, NULL, make_versions, test_no_code_is_missed,
              clear_versions);
  return g_test_run ();
}
