#include "ps-cpu-model.h"

static void
test_round_trip (void)
{
  guint n;
  const PsCpuModel *models = ps_cpu_model_list (&n);

  for (guint i = 0; i < n; i++)
    {
      g_autofree char *id = ps_cpu_model_dup_id (&models[i]);
      g_autofree char *normal = ps_cpu_id_normalize (id);

      g_assert_cmpstr (normal, ==, id);
      g_assert_nonnull (ps_cpu_kind_get_arch (ps_cpu_id_get_kind (id)));
      g_assert_cmpstr (ps_cpu_model_of_id (id)->name, ==, models[i].name);
      g_assert_cmpstr (ps_cpu_model_find (models[i].name)->name, ==, models[i].name);
      g_assert_cmpstr (ps_cpu_model_find (models[i].title)->name, ==, models[i].name);
    }
}

static void
test_spellings (void)
{
  static const char *const cases[][2] = {
    { "zen4", "amdzen4" },
    { "Zen", "amdzen1" },
    { "raptor lake", "alderlake" },
    { "Sapphire Rapids", "sapphirerapids" },
    { "neoverse-v2", "arm/neoverse-n2-v2" },
    { "AuthenticAMD,23,113,0", "amdzen2" },
    { "AuthenticAMD,25,80,0", "amdzen3" },
    { "AuthenticAMD,25,97,2", "amdzen4" },
    { "GenuineIntel,6,85,4", "skylakex" },
    { "GenuineIntel-6-55-B", "cascadelakex" },
    { "0x413fd0c1", "arm/neoverse-n1" },
    { "78,4610", "power9" },
    { "IBM,8562,703,T02,3.6,002f", "cf_z15" },
    { "lake", NULL },
    { "", NULL },
    { "GenuineIntel-6-1-0", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *id = ps_cpu_resolve (cases[i][0]);
      const PsCpuModel *model = ps_cpu_model_of_id (id);

      g_assert_cmpstr (model != NULL ? model->name : NULL, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cpu-models/round-trip", test_round_trip);
  g_test_add_func ("/cpu-models/spellings", test_spellings);
  return g_test_run ();
}
