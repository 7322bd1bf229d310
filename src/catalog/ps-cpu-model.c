#include "ps-cpu-model.h"

#include <string.h>

#define INTEL "GenuineIntel-6-"
#define MIDR "0x00000000"

/* Each maker's newest come first, but for AMD's, where the first that fits an id wins. */
static const PsCpuModel models[] = {
  { "amdzen1", "AMD Zen / Zen+", "AuthenticAMD-23-", "1 [12]?[0-9A-F]" },
  { "amdzen2", "AMD Zen 2", "AuthenticAMD-23-", "31 [0-9A-F]+" },
  { "amdzen3", "AMD Zen 3", "AuthenticAMD-25-", "1 [245]?[0-9A-F]" },
  { "amdzen4", "AMD Zen 4", "AuthenticAMD-25-", "11 [0-9A-F]+" },
  { "amdzen5", "AMD Zen 5", "AuthenticAMD-26-", "2 [12467]?[0-9A-F]" },
  { "amdzen6", "AMD Zen 6", "AuthenticAMD-26-", "50 [0-9A-F]+" },

  { "novalake", "Intel Nova Lake", "GenuineIntel-18-", "1 3" },
  { "pantherlake", "Intel Panther Lake", INTEL, "CC D5 E5" },
  { "arrowlake", "Intel Arrow Lake", INTEL, "C6 C5" },
  { "lunarlake", "Intel Lunar Lake", INTEL, "BD" },
  { "meteorlake", "Intel Meteor Lake", INTEL, "AA AC B5" },
  { "alderlake", "Intel Alder Lake / Raptor Lake", INTEL, "97 9A B7 BA BF" },
  { "alderlaken", "Intel Alder Lake-N", INTEL, "BE" },
  { "rocketlake", "Intel Rocket Lake", INTEL, "A7" },
  { "tigerlake", "Intel Tiger Lake", INTEL, "8C 8D" },
  { "icelake", "Intel Ice Lake", INTEL, "7E 7D" },
  { "skylake", "Intel Skylake / Kaby Lake / Coffee Lake / Comet Lake", INTEL, "5E 4E 8E 9E A5 A6" },
  { "broadwell", "Intel Broadwell", INTEL, "3D 47" },
  { "haswell", "Intel Haswell", INTEL, "3C 45 46" },
  { "ivybridge", "Intel Ivy Bridge", INTEL, "3A" },
  { "sandybridge", "Intel Sandy Bridge", INTEL, "2A" },
  { "westmereep-sp", "Intel Westmere", INTEL, "25" },
  { "nehalemep", "Intel Nehalem", INTEL, "1A 1E 1F" },

  { "clearwaterforest", "Intel Xeon Clearwater Forest", INTEL, "DD" },
  { "graniterapids", "Intel Xeon Granite Rapids", INTEL, "AD AE" },
  { "sierraforest", "Intel Xeon Sierra Forest", INTEL, "AF" },
  { "emeraldrapids", "Intel Xeon Emerald Rapids", INTEL, "CF" },
  { "sapphirerapids", "Intel Xeon Sapphire Rapids", INTEL, "8F" },
  { "icelakex", "Intel Xeon Ice Lake-SP", INTEL, "6A 6C" },
  { "cascadelakex", "Intel Xeon Cascade Lake", INTEL, "55-7 55-[5-9A-F]" },
  { "skylakex", "Intel Xeon Skylake-SP", INTEL, "55-4 55-[0-3]" },
  { "broadwellx", "Intel Xeon Broadwell-EP", INTEL, "4F" },
  { "broadwellde", "Intel Xeon Broadwell-DE", INTEL, "56" },
  { "haswellx", "Intel Xeon Haswell-EP", INTEL, "3F" },
  { "ivytown", "Intel Xeon Ivy Bridge-EP", INTEL, "3E" },
  { "jaketown", "Intel Xeon Sandy Bridge-EP", INTEL, "2D" },
  { "westmereep-dp", "Intel Xeon Westmere-EP", INTEL, "2C" },
  { "westmereex", "Intel Xeon Westmere-EX", INTEL, "2F" },
  { "nehalemex", "Intel Xeon Nehalem-EX", INTEL, "2E" },
  { "knightslanding", "Intel Xeon Phi", INTEL, "57 85" },

  { "grandridge", "Intel Atom Grand Ridge", INTEL, "B6" },
  { "elkhartlake", "Intel Atom Elkhart Lake / Jasper Lake", INTEL, "96 9C" },
  { "snowridgex", "Intel Atom Snow Ridge", INTEL, "86" },
  { "goldmontplus", "Intel Atom Goldmont Plus", INTEL, "7A" },
  { "goldmont", "Intel Atom Goldmont", INTEL, "5C 5F" },
  { "silvermont", "Intel Atom Silvermont", INTEL, "37 4A 4C 4D 5A" },
  { "bonnell", "Intel Atom Bonnell", INTEL, "1C 26 27 35 36" },

  { "arm/neoverse-v3", "Arm Neoverse V3", MIDR, "410fd840" },
  { "arm/neoverse-n3", "Arm Neoverse N3", MIDR, "410fd8e0" },
  { "arm/neoverse-n2-v2", "Arm Neoverse N2 / Neoverse V2", MIDR, "410fd490 410fd4f0" },
  { "arm/neoverse-v1", "Arm Neoverse V1", MIDR, "410fd400" },
  { "arm/neoverse-n1", "Arm Neoverse N1", MIDR, "410fd0c0" },
  { "arm/cortex-x2", "Arm Cortex-X2", MIDR, "410fd480" },
  { "arm/cortex-x1", "Arm Cortex-X1", MIDR, "410fd440 410fd4c0" },
  { "arm/cortex-a710", "Arm Cortex-A710", MIDR, "410fd470" },
  { "arm/cortex-a510", "Arm Cortex-A510", MIDR, "410fd460" },
  { "arm/cortex-a78", "Arm Cortex-A78", MIDR, "410fd410 410fd4b0" },
  { "arm/cortex-a77", "Arm Cortex-A77", MIDR, "410fd0d0" },
  { "arm/cortex-a76", "Arm Cortex-A76", MIDR, "410fd0b0" },
  { "arm/cortex-a75", "Arm Cortex-A75", MIDR, "410fd0a0" },
  { "arm/cortex-a73", "Arm Cortex-A73", MIDR, "410fd090" },
  { "arm/cortex-a65-e1", "Arm Cortex-A65 / Neoverse E1", MIDR, "410fd060 410fd4a0" },
  { "arm/cortex-a57-a72", "Arm Cortex-A57 / Cortex-A72", MIDR, "410fd080 410fd070" },
  { "arm/cortex-a55", "Arm Cortex-A55", MIDR, "410fd050" },
  { "arm/cortex-a53", "Arm Cortex-A53", MIDR, "410fd030 420f1000" },
  { "arm/cortex-a35", "Arm Cortex-A35", MIDR, "410fd040" },
  { "arm/cortex-a34", "Arm Cortex-A34", MIDR, "410fd020" },
  { "ampere/ampereonex", "Ampere AmpereOneX", MIDR, "c00fac40" },
  { "ampere/ampereone", "Ampere AmpereOne", MIDR, "c00fac30" },
  { "ampere/emag", "Ampere eMAG", MIDR, "500f0000" },
  { "cavium/thunderx2", "Cavium ThunderX2", MIDR, "430f0af0 420f5160" },
  { "fujitsu/monaka", "Fujitsu Monaka", MIDR, "460f0030" },
  { "fujitsu/a64fx", "Fujitsu A64FX", MIDR, "460f0010" },
  { "hisilicon/hip08", "HiSilicon Kunpeng 920", MIDR, "480fd010" },

  { "power10", "IBM Power10 / Power11", "0x00", "800200 8[02]...." },
  { "power9", "IBM POWER9", "0x00", "4e1202 4e...." },
  { "power8", "IBM POWER8", "0x00", "4d0200 (4[bcd]|66)...." },
  { "cf_z16", "IBM z16", "IBM,", "3931,704,A01,3.7,002f 393[12],.*" },
  { "cf_z15", "IBM z15", "IBM,", "8561,703,T01,3.6,002f 856[12],.*" },
  { "cf_z14", "IBM z14", "IBM,", "3906,704,M03,3.5,002f 390[67],.*" },
  { "cf_z13", "IBM z13", "IBM,", "2964,704,N96,1.4,002f 296[45],.*" },
  { "cf_zec12", "IBM zEC12", "IBM,", "2827,704,H43,1.3,002f 282[78],.*" },
  { "cf_z196", "IBM z196", "IBM,", "2817,704,M32,1.2,002f 281[78],.*" },
  { "cf_z10", "IBM z10", "IBM,", "2097,704,E26,1.1,002f 209[78],.*" },

  { "andes/ax45", "Andes AX45", "0x31e-0x8000000000008a45-", "0x0 .*" },
  { "sifive/bullet", "SiFive U74", "0x489-0x8000000000000007-", "0x0 .*" },
  { "starfive/dubhe-80", "StarFive Dubhe-80", "0x67e-0x80000000db0000", "80-0x0 [89]0-.*" },
  { "thead/c900-legacy", "T-Head C900", "0x5b7-0x0-", "0x0" },
};

const PsCpuModel *
ps_cpu_model_list (guint *n_models)
{
  *n_models = G_N_ELEMENTS (models);
  return models;
}

/* Whether the @length bytes at @a have the letters and digits of @b. */
static gboolean
spells (const char *a, gsize length, const char *b)
{
  for (const char *end = a + length;; a++, b++)
    {
      while (a < end && !g_ascii_isalnum (*a))
        a++;
      while (*b != '\0' && !g_ascii_isalnum (*b))
        b++;
      if (a == end || *b == '\0')
        return a == end && *b == '\0';
      if (g_ascii_tolower (*a) != g_ascii_tolower (*b))
        return FALSE;
    }
}

/* Whether @text is the title or one of its parts, with or without the maker and the brand. */
static gboolean
has_title (const PsCpuModel *self, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (self->title, " / ", -1);
  const char *rest = parts[0] + strcspn (parts[0], " ");

  if (spells (self->title, strlen (self->title), text) || spells (rest, strlen (rest), text))
    return TRUE;
  if (g_str_has_prefix (rest, " Xeon ") || g_str_has_prefix (rest, " Atom "))
    rest += strlen (" Xeon ");
  for (char **part = parts; *part != NULL; part++)
    if (spells (*part, strlen (*part), text))
      return TRUE;
  return spells (rest, strlen (rest), text);
}

const PsCpuModel *
ps_cpu_model_find (const char *text)
{
  for (guint i = 0; i < G_N_ELEMENTS (models); i++)
    if (spells (models[i].name, strlen (models[i].name), text))
      return &models[i];
  for (guint i = 0; i < G_N_ELEMENTS (models); i++)
    if (has_title (&models[i], text))
      return &models[i];
  return NULL;
}

const PsCpuModel *
ps_cpu_model_of_id (const char *id)
{
  for (guint i = 0; id != NULL && i < G_N_ELEMENTS (models); i++)
    {
      g_auto (GStrv) ends = NULL;

      if (!g_str_has_prefix (id, models[i].prefix))
        continue;

      ends = g_strsplit (models[i].ends, " ", -1);
      for (char **end = ends; *end != NULL; end++)
        {
          g_autofree char *pattern = g_strconcat (models[i].prefix, *end, NULL);

          if (ps_cpu_id_matches (pattern, id))
            return &models[i];
        }
    }

  return NULL;
}

char *
ps_cpu_model_dup_id (const PsCpuModel *self)
{
  return g_strdup_printf ("%s%.*s", self->prefix, (int) strcspn (self->ends, " "), self->ends);
}

const PsCpuModel *
ps_cpu_model_get_stand_in (const PsCpuModel *self)
{
  return self != NULL && self != models && g_str_has_prefix (self->prefix, "AuthenticAMD") &&
                 g_str_equal (self->prefix, self[-1].prefix)
             ? &self[-1]
             : NULL;
}

const char *
ps_cpu_title (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (models); i++)
    if (g_str_equal (models[i].name, name))
      return models[i].title;
  return name;
}

char *
ps_cpu_resolve (const char *cpu)
{
  const PsCpuModel *model = cpu != NULL ? ps_cpu_model_find (cpu) : NULL;

  if (cpu == NULL)
    return ps_cpu_id_of_host ();
  return model != NULL ? ps_cpu_model_dup_id (model) : ps_cpu_id_normalize (cpu);
}

const char *
ps_cpu_kind_get_arch (PsCpuKind kind)
{
  static const char *const folders[] = {
    [PS_CPU_INTEL] = "x86",     [PS_CPU_AMD] = "x86",   [PS_CPU_ARM64] = "arm64",
    [PS_CPU_POWER] = "powerpc", [PS_CPU_S390] = "s390", [PS_CPU_RISCV] = "riscv",
  };

  return folders[kind];
}
