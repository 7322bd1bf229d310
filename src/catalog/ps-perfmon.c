#include "ps-catalog-fields.h"

#include <string.h>

#define WORD_CHARS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_."

typedef struct
{
  const char *from, *to;
} Pair;

/* The first whose text is in the event's name. */
static const Pair topics[] = {
  { "tlb", "virtual memory" },  { "page_walk", "virtual memory" },
  { "ept.", "virtual memory" }, { "frontend_", "frontend" },
  { "icache", "frontend" },     { "idq", "frontend" },
  { "dsb", "frontend" },        { "baclears", "frontend" },
  { "decode", "frontend" },     { "fp_", "floating point" },
  { "simd", "floating point" }, { "x87", "floating point" },
  { "l3_miss", "memory" },      { "llc_miss", "memory" },
  { "dram", "memory" },         { "mem_trans", "memory" },
  { "misalign", "memory" },     { "hle_", "memory" },
  { "rtm_", "memory" },         { "tx_", "memory" },
  { "offcore", "cache" },       { "ocr.", "cache" },
  { "l1d", "cache" },           { "l2_", "cache" },
  { "mem_", "cache" },          { "cache", "cache" },
  { "prefetch", "cache" },      { "uops", "pipeline" },
  { "br_", "pipeline" },        { "inst_", "pipeline" },
  { "cpu_clk", "pipeline" },    { "topdown", "pipeline" },
  { "stall", "pipeline" },      { "_activity", "pipeline" },
  { "arith", "pipeline" },      { "machine_clears", "pipeline" },
  { "ld_blocks", "pipeline" },  { "lsd.", "pipeline" },
  { "int_", "pipeline" },
};

/* The kernel offers the fields of the PERF_METRICS register as events. */
static const Pair kernel_events[] = {
  { "PERF_METRICS.RETIRING", "topdown-retiring" },
  { "PERF_METRICS.BAD_SPECULATION", "topdown-bad-spec" },
  { "PERF_METRICS.FRONTEND_BOUND", "topdown-fe-bound" },
  { "PERF_METRICS.BACKEND_BOUND", "topdown-be-bound" },
  { "PERF_METRICS.HEAVY_OPERATIONS", "topdown-heavy-ops" },
  { "PERF_METRICS.BRANCH_MISPREDICTS", "topdown-br-mispredict" },
  { "PERF_METRICS.FETCH_LATENCY", "topdown-fetch-lat" },
  { "PERF_METRICS.MEMORY_BOUND", "topdown-mem-bound" },
};

/* What may follow an event's name after a colon, before a number. */
static const Pair suffix_terms[] = {
  { "c", "cmask" }, { "eq", "eq" },   { "e", "edge" },
  { "i", "inv" },   { "u", "umask" }, { "ocr_msr_val=", "offcore_rsp" },
};

static const Pair constants[] = {
  { "HYPERTHREADING_ON", "#smt_on" },
  { "SOCKET_COUNT", "#num_packages" },
  { "DURATIONTIMEINSECONDS", "duration_time" },
  { "DURATIONTIMEINMILLISECONDS", "( duration_time * 1000 )" },
  { "system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online" },
};

const char *
ps_perfmon_guess_topic (const char *pmu, const char *name)
{
  if (!ps_pmu_is_core (pmu))
    return "uncore";

  for (guint i = 0; i < G_N_ELEMENTS (topics); i++)
    if (strstr (name, topics[i].from) != NULL)
      return topics[i].to;
  return "other";
}

static void
append_escaped (GString *out, const char *text)
{
  for (; *text != '\0'; text++)
    {
      if (strchr (WORD_CHARS, *text) == NULL)
        g_string_append_c (out, '\\');
      g_string_append_c (out, *text);
    }
}

static void
read_suffix (const char *suffix, GString *terms, const char **modifier)
{
  guint64 value;

  for (guint i = 0; i < G_N_ELEMENTS (suffix_terms); i++)
    if (g_str_has_prefix (suffix, suffix_terms[i].from) &&
        ps_parse_number (suffix + strlen (suffix_terms[i].from), &value))
      {
        g_string_append_printf (terms, ",%s=%s", suffix_terms[i].to,
                                suffix + strlen (suffix_terms[i].from));
        return;
      }

  if (g_ascii_strcasecmp (suffix, "SUP") == 0)
    *modifier = "k";
  else if (g_ascii_strcasecmp (suffix, "USER") == 0)
    *modifier = "u";
  else if (g_str_equal (suffix, "retire_latency"))
    *modifier = "R";
  else if (!g_str_equal (suffix, "perf_metrics"))
    g_string_append_printf (terms, ",%s", suffix);
}

/* "UOPS_EXECUTED.CORE:c1:SUP" is "cpu@UOPS_EXECUTED.CORE\,cmask\=1@k". */
static char *
translate_event (const char *text, const char *pmu)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", 16);
  g_autoptr (GString) terms = g_string_new (NULL);
  GString *out = g_string_new (NULL);
  const char *name = parts[0], *modifier = "";

  for (guint i = 0; i < G_N_ELEMENTS (kernel_events); i++)
    if (g_str_equal (parts[0], kernel_events[i].from))
      name = kernel_events[i].to;
  for (char **suffix = parts + 1; *suffix != NULL; suffix++)
    read_suffix (*suffix, terms, &modifier);

  if (terms->len > 0)
    {
      append_escaped (out, pmu);
      g_string_append_c (out, '@');
    }
  append_escaped (out, name);
  append_escaped (out, terms->str);
  if (terms->len > 0 || *modifier != '\0')
    g_string_append_printf (out, "%c%s", terms->len > 0 ? '@' : ':', modifier);

  return g_string_free (out, FALSE);
}

static char *
translate_constant (const char *text, const char *pmu)
{
  char *literal, *end;

  g_ascii_strtod (text, &end);
  if (*end == '\0')
    return g_strdup (text);

  for (guint i = 0; i < G_N_ELEMENTS (constants); i++)
    if (g_str_equal (text, constants[i].from))
      return g_strdup (constants[i].to);

  literal = g_strconcat ("#", text, NULL);
  g_strcanon (literal + 1, WORD_CHARS, '_');
  return literal;
}

static void
add_aliases (GHashTable *aliases,
             JsonNode *list,
             char *(*translate) (const char *, const char *),
             const char *pmu)
{
  JsonArray *array =
      list != NULL && JSON_NODE_HOLDS_ARRAY (list) ? json_node_get_array (list) : NULL;

  for (guint i = 0; array != NULL && i < json_array_get_length (array); i++)
    {
      JsonNode *node = json_array_get_element (array, i);
      const char *name, *alias;

      if (!JSON_NODE_HOLDS_OBJECT (node))
        continue;

      name = ps_json_object_find_string (json_node_get_object (node), "Name");
      alias = ps_json_object_find_string (json_node_get_object (node), "Alias");
      if (name != NULL && alias != NULL)
        g_hash_table_insert (aliases, (gpointer) alias, translate (name, pmu));
    }
}

char *
ps_perfmon_translate_formula (JsonObject *metric, const char *formula, const char *pmu)
{
  g_autoptr (GHashTable) aliases = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  GString *out = g_string_new (NULL);

  g_hash_table_insert (aliases, "and", g_strdup ("&"));
  g_hash_table_insert (aliases, "or", g_strdup ("|"));
  for (guint i = 0; i < G_N_ELEMENTS (constants); i++)
    g_hash_table_insert (aliases, (gpointer) constants[i].from, g_strdup (constants[i].to));
  add_aliases (aliases, ps_json_object_find (metric, "Events"), translate_event, pmu);
  add_aliases (aliases, ps_json_object_find (metric, "Constants"), translate_constant, pmu);

  /* The parser refuses what is too long, so there is no need to write it all. */
  while (*formula != '\0' && out->len <= PS_EXPR_MAX_LENGTH)
    {
      gsize length = MAX (strspn (formula, WORD_CHARS), 1);
      g_autofree char *word = g_strndup (formula, length);
      const char *meaning = g_hash_table_lookup (aliases, word);

      g_string_append (out, meaning != NULL ? meaning : word);
      formula += length;
    }

  return g_string_free (out, FALSE);
}
