#include "ps-cpu-id.h"

#include <string.h>

#include "ps-terms.h"

#define MAX_PATTERN 256
#define MIDR_VARIANT 0xf00000u
#define MIDR_REVISION 0xfu

static const struct
{
  const char *name;
  PsCpuKind kind;
} vendors[] = {
  { "GenuineIntel", PS_CPU_INTEL },
  { "AuthenticAMD", PS_CPU_AMD },
  { "HygonGenuine", PS_CPU_AMD },
};

static int
find_vendor (const char *id)
{
  for (guint i = 0; i < G_N_ELEMENTS (vendors); i++)
    if (g_ascii_strncasecmp (id, vendors[i].name, strlen (vendors[i].name)) == 0)
      return i;
  return -1;
}

/* A MIDR starts with its implementer, and a PVR with a zero byte. */
static gboolean
parse_midr (const char *text, guint64 *midr)
{
  return g_ascii_strncasecmp (text, "0x", 2) == 0 && ps_parse_number (text, midr) &&
         (*midr >> 24) != 0;
}

/* Older mapfiles write a PVR with no "0x". */
static gboolean
is_bare_pvr (const char *text)
{
  return g_str_has_prefix (text, "00");
}

static char *
normalize_x86 (const char *id, const char *vendor)
{
  gboolean decimal = strchr (id, ',') != NULL;
  g_auto (GStrv) parts = g_strsplit (id, decimal ? "," : "-", 5);
  guint n = g_strv_length (parts);
  g_autoptr (GString) out = g_string_new (vendor);

  if (n < 3 || n > 4)
    return g_strdup (id);

  for (guint i = 1; i < n; i++)
    {
      guint64 value;

      if (!g_ascii_string_to_unsigned (g_strstrip (parts[i]), decimal || i == 1 ? 10 : 16, 0,
                                       G_MAXUINT16, &value, NULL))
        return g_strdup (id);
      g_string_append_printf (out, i == 1 ? "-%u" : "-%X", (guint) value);
    }

  return g_strdup (out->str);
}

char *
ps_cpu_id_normalize (const char *id)
{
  g_autofree char *text = g_strstrip (g_strdup (id));
  g_auto (GStrv) halves = g_strsplit (text, ",", 2);
  int vendor = find_vendor (text);
  guint64 high, low;

  if (vendor >= 0)
    return normalize_x86 (text, vendors[vendor].name);
  if (parse_midr (text, &low))
    return g_strdup_printf ("0x%016" G_GINT64_MODIFIER "x", low);
  if (g_ascii_strncasecmp (text, "0x", 2) == 0 && ps_parse_number (text, &low))
    return g_strdup_printf ("0x%08x", (guint) low);
  if (g_strv_length (halves) == 2 && ps_parse_number (halves[0], &high) &&
      ps_parse_number (halves[1], &low) && high <= G_MAXUINT16 && low <= G_MAXUINT16)
    return g_strdup_printf ("0x%04x%04x", (guint) high, (guint) low);

  return g_steal_pointer (&text);
}

/* The value of the first line of /proc/cpuinfo that has @key. */
static char *
cpuinfo_value (const char *cpuinfo, const char *key)
{
  g_autofree char *pattern = g_strdup_printf ("^%s[ \t]*: *(\\S+)", key);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, cpuinfo, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

static char *
join_cpuinfo (const char *cpuinfo, const char *separator, const char *const *keys)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) values = NULL;

  for (; *keys != NULL; keys++)
    {
      g_autofree char *value = cpuinfo_value (cpuinfo, *keys);

      if (value == NULL)
        return NULL;
      g_strv_builder_add (builder, value);
    }

  values = g_strv_builder_end (builder);
  return g_strjoinv (separator, values);
}

/* The kernel prints the PVR's halves on the "revision" line: "2.2 (pvr 004e 1202)". */
static char *
power_id (const char *cpuinfo)
{
  const char *pvr = strstr (cpuinfo, "(pvr ");

  return pvr != NULL && strlen (pvr) > 14 ? g_strdup_printf ("0x%.4s%.4s", pvr + 5, pvr + 10)
                                          : NULL;
}

char *
ps_cpu_id_of_host (void)
{
  static const char *const x86[] = { "vendor_id", "cpu family", "model", "stepping", NULL };
  static const char *const riscv[] = { "mvendorid", "marchid", "mimpid", NULL };
  g_autofree char *cpuinfo = NULL;
  g_autofree char *id = NULL;

  if (!g_file_get_contents ("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", &id, NULL,
                            NULL) &&
      g_file_get_contents ("/proc/cpuinfo", &cpuinfo, NULL, NULL))
    {
      id = join_cpuinfo (cpuinfo, ",", x86);
      if (id == NULL)
        id = join_cpuinfo (cpuinfo, "-", riscv);
      if (id == NULL)
        id = power_id (cpuinfo);
    }

  return id != NULL ? ps_cpu_id_normalize (id) : NULL;
}

PsCpuKind
ps_cpu_id_get_kind (const char *id)
{
  guint64 midr;
  int vendor;

  if (id == NULL)
    return PS_CPU_UNKNOWN;
  if (*id == '^')
    id++;

  vendor = find_vendor (id);
  if (vendor >= 0)
    return vendors[vendor].kind;
  if (g_ascii_strncasecmp (id, "IBM", 3) == 0)
    return PS_CPU_S390;
  if (parse_midr (id, &midr))
    return PS_CPU_ARM64;
  if (g_str_has_prefix (id, "0x"))
    return strstr (id, "-0x") != NULL ? PS_CPU_RISCV : PS_CPU_POWER;
  return is_bare_pvr (id) ? PS_CPU_POWER : PS_CPU_UNKNOWN;
}

/* Those inside brackets make ranges, and part no fields. */
static guint
count_hyphens (const char *text)
{
  guint n = 0;
  int depth = 0;

  for (; *text != '\0'; text++)
    {
      depth += (*text == '[') - (*text == ']');
      n += *text == '-' && depth <= 0;
    }

  return n;
}

GRegex *
ps_cpu_id_compile (const char *pattern)
{
  g_autofree char *whole = NULL;

  /* PCRE reads what mapfiles use of POSIX's syntax, and unlike regcomp() it can be given a limit.
   * Its own extensions start with "(?" or "(*", which mean nothing in POSIX. */
  if (strlen (pattern) > MAX_PATTERN || strstr (pattern, "(?") != NULL ||
      strstr (pattern, "(*") != NULL)
    return NULL;

  whole = g_strdup_printf ("(*LIMIT_MATCH=5000)\\A(?:%s)\\z", pattern);
  return g_regex_new (whole, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

gboolean
ps_cpu_id_matches (const char *pattern, const char *id)
{
  const guint64 version = MIDR_VARIANT | MIDR_REVISION;
  g_autoptr (GRegex) regex = NULL;
  g_autofree char *subject = NULL;
  guint64 wanted, midr;

  if (parse_midr (id, &midr) && parse_midr (pattern, &wanted))
    return (midr & ~version) == (wanted & ~version) && (midr & version) >= (wanted & version);

  subject = g_strdup (is_bare_pvr (pattern) && g_str_has_prefix (id, "0x") ? id + 2 : id);
  if (find_vendor (id) >= 0 && count_hyphens (id) == 3 && count_hyphens (pattern) < 3)
    *strrchr (subject, '-') = '\0';

  regex = ps_cpu_id_compile (pattern);
  return regex != NULL && g_regex_match (regex, subject, 0, NULL);
}
