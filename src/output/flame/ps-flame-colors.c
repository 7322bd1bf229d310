#include "config.h"

#include "ps-flame-colors.h"

#include <glib/gi18n.h>
#include <math.h>

/* Each kind is a range between two shades. The two commonest kinds are orange and blue, which stay
 * apart in every common form of colour blindness. */
static const struct
{
  const char *label;
  guint32 light[2], dark[2];
} kinds[PS_N_FLAME_KINDS] = {
  [PS_FLAME_OWN] = { N_ ("My code"), { 0xffa95e, 0xfbcf66 }, { 0xe88d43, 0xdfae4a } },
  [PS_FLAME_LIBRARY] = { N_ ("Libraries"), { 0x8dbbf2, 0xa5d3f0 }, { 0x6a9fe0, 0x74b3d6 } },
  [PS_FLAME_KERNEL] = { N_ ("Kernel"), { 0xcfa3e6, 0xd3bdf2 }, { 0xb783d4, 0xab92de } },
  [PS_FLAME_JIT] = { N_ ("JIT"), { 0x7fd9a0, 0xb0e394 }, { 0x55b87c, 0x86bf68 } },
  [PS_FLAME_PREEMPTED] = { N_ ("Waiting for a CPU"),
                           { 0xf8968c, 0xf8968c },
                           { 0xe8776c, 0xe8776c } },
  [PS_FLAME_BLOCKED] = { N_ ("Blocked"), { 0x9fb4bd, 0x9fb4bd }, { 0x7f98a3, 0x7f98a3 } },
  [PS_FLAME_UNKNOWN] = { N_ ("Unknown"), { 0xcfcdc9, 0xdad8d4 }, { 0x96949a, 0xa3a1a6 } },
  [PS_FLAME_NARROW] = { N_ ("Too narrow"), { 0xaaa8a4, 0xaaa8a4 }, { 0x67656c, 0x67656c } },
  [PS_FLAME_GROUP] = { N_ ("Group"), { 0xe6e5e3, 0xe6e5e3 }, { 0x414046, 0x414046 } },
  [PS_FLAME_MATCH] = { N_ ("Match"), { 0xc2267d, 0xc2267d }, { 0xff8ac6, 0xff8ac6 } },
};

static PsColor
from_hex (guint32 rgb)
{
  return (PsColor){ (float) (rgb >> 16) / 255, (float) (rgb >> 8 & 0xff) / 255,
                    (float) (rgb & 0xff) / 255 };
}

PsFlameKind
ps_flame_kind_of_function (const PsProfile *profile, guint32 function)
{
  if (function == PS_NONE)
    return PS_FLAME_GROUP;
  if (function == PS_FUNCTION_PREEMPTED)
    return PS_FLAME_PREEMPTED;
  if (function == PS_FUNCTION_BLOCKED)
    return PS_FLAME_BLOCKED;

  switch (profile->functions[function].origin)
    {
    case PS_ORIGIN_OWN:
      return PS_FLAME_OWN;
    case PS_ORIGIN_SYSTEM:
      return PS_FLAME_LIBRARY;
    case PS_ORIGIN_KERNEL:
      return PS_FLAME_KERNEL;
    case PS_ORIGIN_JIT:
      return PS_FLAME_JIT;
    default:
      return PS_FLAME_UNKNOWN;
    }
}

const char *
ps_flame_kind_get_label (PsFlameKind kind)
{
  return _ (kinds[kind].label);
}

PsColor
ps_color_mix (PsColor from, PsColor to, float share)
{
  return (PsColor){
    from.red + (to.red - from.red) * share,
    from.green + (to.green - from.green) * share,
    from.blue + (to.blue - from.blue) * share,
  };
}

PsColor
ps_flame_color (PsFlameKind kind, const char *name, gboolean inlined, gboolean dark)
{
  const guint32 *shades = dark ? kinds[kind].dark : kinds[kind].light;
  float shade = name != NULL ? (float) (ps_hash64 (g_str_hash (name)) & 0xff) / 255 : 0.4f;
  PsColor color = ps_color_mix (from_hex (shades[0]), from_hex (shades[1]), shade);

  return inlined ? ps_color_mix (color, from_hex (dark ? 0xdedad6 : 0xffffff), 0.45f) : color;
}

PsColor
ps_flame_background (gboolean dark)
{
  return from_hex (dark ? 0x1f1f1f : 0xffffff);
}

/* Cost is a quiet blue, so that the red of what is unusual stands out from any of it. */
PsColor
ps_heat_color (float share, gboolean dark)
{
  if (share <= 0)
    return from_hex (dark ? 0x2a2a2e : 0xf4f4f5);
  return ps_color_mix (from_hex (dark ? 0x26344a : 0xdfebfa), from_hex (dark ? 0x5f9be6 : 0x4a8cdf),
                       share);
}

PsColor
ps_unusual_color (gboolean preempted, gboolean dark)
{
  if (preempted)
    return from_hex (dark ? 0x80574a : 0xf7c9b4);
  return from_hex (dark ? 0xff4f42 : 0xd4380d);
}

PsColor
ps_diff_color (PsVerdict verdict, float strength, gboolean dark)
{
  static const guint32 shades[PS_N_VERDICTS][2][2] = {
    [PS_VERDICT_NOISE] = { { 0xe3e3e0, 0xe3e3e0 }, { 0x45454a, 0x45454a } },
    [PS_VERDICT_UNCONFIRMED] = { { 0xfaebb3, 0xf7d461 }, { 0x66592e, 0x806614 } },
    [PS_VERDICT_MORE] = { { 0xfcb8a8, 0xf56b59 }, { 0x8c3330, 0xcc2429 } },
    [PS_VERDICT_LESS] = { { 0xadcff7, 0x5c9ceb }, { 0x294f87, 0x1a69d1 } },
  };
  const guint32 *range = shades[verdict][!!dark];

  return ps_color_mix (from_hex (range[0]), from_hex (range[1]), strength);
}

static double
to_linear (double value)
{
  return value <= 0.04045 ? value / 12.92 : pow ((value + 0.055) / 1.055, 2.4);
}

static double
get_luminance (PsColor color)
{
  return 0.2126 * to_linear (color.red) + 0.7152 * to_linear (color.green) +
         0.0722 * to_linear (color.blue);
}

double
ps_color_contrast (PsColor a, PsColor b)
{
  double x = get_luminance (a) + 0.05, y = get_luminance (b) + 0.05;

  return MAX (x, y) / MIN (x, y);
}

PsColor
ps_flame_text_color (PsColor fill)
{
  PsColor black = from_hex (0x1a1a1a), white = from_hex (0xffffff);

  return ps_color_contrast (fill, black) >= ps_color_contrast (fill, white) ? black : white;
}
