#include "config.h"

#include "ps-catalog-fields.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#include "ps-catalog-text.h"

#define FIELD_NAME(name) #name,
#define GET(name) (self->values[PS_FIELD_##name])
#define MAX_NAME 512

static const char *const field_names[PS_N_FIELDS] = { PS_FIELDS (FIELD_NAME) };

typedef struct
{
  PsField field;
  const char *term;
} TermField;

/* In the order in which perf writes them. */
static const TermField term_fields[] = {
  { PS_FIELD_AnyThread, "any" },
  { PS_FIELD_PortMask, "ch_mask" },
  { PS_FIELD_CounterMask, "cmask" },
  { PS_FIELD_EdgeDetect, "edge" },
  { PS_FIELD_Equal, "eq" },
  { PS_FIELD_FCMask, "fc_mask" },
  { PS_FIELD_Invert, "inv" },
  { PS_FIELD_SampleAfterValue, "period" },
  { PS_FIELD_UMask, "umask" },
  { PS_FIELD_NodeType, "type" },
  { PS_FIELD_RdWrMask, "rdwrmask" },
  { PS_FIELD_EnAllCores, "enallcores" },
  { PS_FIELD_EnAllSlices, "enallslices" },
  { PS_FIELD_SliceId, "sliceid" },
  { PS_FIELD_ThreadMask, "threadmask" },
};

/* The first of these that an entry has gives its first term; with none it is the last. */
static const TermField code_fields[] = {
  { PS_FIELD_ConfigCode, "config" },
  { PS_FIELD_EventidCode, "eventid" },
  { PS_FIELD_LegacyConfigCode, "legacy-hardware-config" },
  { PS_FIELD_LegacyCacheCode, "legacy-cache-config" },
  { PS_FIELD_EventCode, "event" },
};

static const PsField other_numeric_fields[] = {
  PS_FIELD_LegacyConfigCode, PS_FIELD_LegacyCacheCode, PS_FIELD_ConfigCode,   PS_FIELD_EventidCode,
  PS_FIELD_EventCode,        PS_FIELD_ExtSel,          PS_FIELD_MSRIndex,     PS_FIELD_MSRValue,
  PS_FIELD_UMaskExt,         PS_FIELD_UMask2,          PS_FIELD_FILTER_VALUE,
};

typedef struct
{
  const char *from, *to;
} Pair;

/* Intel gives the events of fixed counters codes that the kernel does not take. */
static const Pair fixed_terms[] = {
  { "inst_retired.any", "event=0xc0,period=2000003" },
  { "inst_retired.any_p", "event=0xc0,period=2000003" },
  { "cpu_clk_unhalted.thread", "event=0x3c,period=2000003" },
  { "cpu_clk_unhalted.core", "event=0x3c,period=2000003" },
  { "cpu_clk_unhalted.thread_any", "event=0x3c,any=1,period=2000003" },
  { "cpu_clk_unhalted.ref", "event=0x0,umask=0x03,period=2000003" },
  { NULL },
};

static const Pair unit_pmus[] = {
  { "CBO", "uncore_cbox" },        { "SBO", "uncore_sbox" },
  { "QPI LL", "uncore_qpi" },      { "UPI LL", "uncore_upi" },
  { "iMPH-U", "uncore_arb" },      { "L3PMC", "amd_l3" },
  { "DFPMC", "amd_df" },           { "UMCPMC", "amd_umc" },
  { "CPU-M-CF", "cpum_cf" },       { "CPU-M-SF", "cpum_sf" },
  { "PAI-CRYPTO", "pai_crypto" },  { "PAI-EXT", "pai_ext" },
  { "default_core", PS_CORE_PMU }, { NULL },
};

static const char *const units_that_are_pmus[] = {
  "cpu",           "cpu_core",      "cpu_atom", "cpu_lowpower",  "arm_cmn",
  "ali_drw",       "imx8_ddr",      "imx9_ddr", "hisi_sicl,cpa", "hisi_sccl,ddrc",
  "hisi_sccl,hha", "hisi_sccl,l3c", "software", "tool",          NULL,
};

static const char *
look_up (const Pair *pairs, const char *from)
{
  for (; pairs->from != NULL; pairs++)
    if (g_ascii_strcasecmp (pairs->from, from) == 0)
      return pairs->to;
  return NULL;
}

/* NULL for a blank, and for the words that intel/perfmon has for "none". */
static const char *
node_text (JsonNode *node)
{
  const char *text;

  if (node == NULL || !JSON_NODE_HOLDS_VALUE (node))
    return NULL;
  if (json_node_get_value_type (node) == G_TYPE_BOOLEAN)
    return json_node_get_boolean (node) ? "1" : "0";

  text = json_node_get_string (node);
  text += strspn (text, " \t");
  if (*text == '\0' || g_ascii_strcasecmp (text, "null") == 0 ||
      g_ascii_strcasecmp (text, "na") == 0)
    return NULL;
  return text;
}

JsonNode *
ps_json_object_find (JsonObject *object, const char *name)
{
  JsonObjectIter iter;
  const char *member;
  JsonNode *node;

  json_object_iter_init (&iter, object);
  while (json_object_iter_next (&iter, &member, &node))
    if (g_ascii_strcasecmp (member, name) == 0)
      return node;
  return NULL;
}

const char *
ps_json_object_find_string (JsonObject *object, const char *name)
{
  return node_text (ps_json_object_find (object, name));
}

void
ps_fields_init (PsFields *self, JsonObject *object)
{
  const char *line = node_text (json_object_get_member (object, PS_CATALOG_LINE_MEMBER));
  JsonObjectIter iter;
  const char *member;
  JsonNode *node;

  *self = (PsFields){ .object = object };
  self->line = line != NULL ? g_ascii_strtoull (line, NULL, 10) : 0;

  json_object_iter_init (&iter, object);
  while (json_object_iter_next (&iter, &member, &node))
    for (guint i = 0; i < PS_N_FIELDS; i++)
      if ((*member | 0x20) == (*field_names[i] | 0x20) &&
          g_ascii_strcasecmp (member, field_names[i]) == 0)
        {
          self->values[i] = node_text (node);
          if (JSON_NODE_HOLDS_ARRAY (node) || JSON_NODE_HOLDS_OBJECT (node))
            self->malformed = field_names[i];
          break;
        }
}

void
ps_fields_inherit (PsFields *self, const PsFields *standard)
{
  for (guint i = 0; i < PS_N_FIELDS; i++)
    if (self->values[i] == NULL)
      self->values[i] = standard->values[i];

  for (guint i = 0; i < G_N_ELEMENTS (term_fields); i++)
    self->values[term_fields[i].field] = standard->values[term_fields[i].field];
  for (guint i = 0; i < G_N_ELEMENTS (other_numeric_fields); i++)
    self->values[other_numeric_fields[i]] = standard->values[other_numeric_fields[i]];
}

/* The first of a list of numbers; zero for a field that is absent. */
static gboolean
read_number (const PsFields *self, PsField field, guint64 *numbers, GError **error)
{
  const char *text = self->values[field] != NULL ? self->values[field] : "0";
  g_autofree char *first = g_strndup (text, strcspn (text, ","));

  if (ps_parse_number (first, &numbers[field]))
    return TRUE;

  g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT, _ ("%s is “%.40s”, which is not a 64-bit number"),
               field_names[field], text);
  return FALSE;
}

static guint64
number_or_zero (const char *text)
{
  guint64 value;

  return text != NULL && ps_parse_number (text, &value) ? value : 0;
}

static gboolean
is (const char *text, const char *word)
{
  return text != NULL && g_ascii_strcasecmp (text, word) == 0;
}

static void
append_term (GString *terms, const char *name, guint64 value, gboolean hex)
{
  g_string_append_printf (
      terms, hex && value > 9 ? "%s%s=0x%" G_GINT64_MODIFIER "x" : "%s%s=%" G_GUINT64_FORMAT,
      terms->len > 0 ? "," : "", name, value);
}

static const char *
msr_term (guint64 index)
{
  if (index == 0x1a6 || index == 0x1a7 || (index >= 0x3e0 && index <= 0x3e3))
    return "offcore_rsp";
  return index == 0x3f6 ? "ldlat" : index == 0x3f7 ? "frontend" : NULL;
}

static void
apply_perfmon_rules (const PsFields *self, guint64 *numbers)
{
  if (numbers[PS_FIELD_PortMask] == 0 && numbers[PS_FIELD_FCMask] == 0)
    numbers[PS_FIELD_UMask] |= (numbers[PS_FIELD_UMaskExt] | numbers[PS_FIELD_UMask2]) << 8;

  if (GET (Unit) != NULL && (is (GET (Counter), "FIXED") || is (GET (CounterType), "FREERUN")))
    {
      numbers[PS_FIELD_EventCode] = 0xff;
      numbers[PS_FIELD_UMask] = 0;
    }
}

static gboolean
write_terms (
    const PsFields *self, gboolean perfmon, GString *terms, gboolean *incomplete, GError **error)
{
  guint64 numbers[PS_N_FIELDS] = { 0 };
  const TermField *code = code_fields;

  while (code->field != PS_FIELD_EventCode && self->values[code->field] == NULL)
    code++;

  for (guint i = 0; i < G_N_ELEMENTS (term_fields); i++)
    if (!read_number (self, term_fields[i].field, numbers, error))
      return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (other_numeric_fields); i++)
    if (!read_number (self, other_numeric_fields[i], numbers, error))
      return FALSE;

  numbers[PS_FIELD_EventCode] |= numbers[PS_FIELD_ExtSel] << 8;
  if (perfmon)
    apply_perfmon_rules (self, numbers);

  append_term (terms, code->term, numbers[code->field], TRUE);

  for (guint i = 0; i < G_N_ELEMENTS (term_fields); i++)
    {
      const char *text = self->values[term_fields[i].field];

      if (numbers[term_fields[i].field] != 0)
        append_term (terms, term_fields[i].term, numbers[term_fields[i].field],
                     text == NULL || strpbrk (text, "xX") != NULL);
    }

  /* A filter with no terms only names a register. */
  if (GET (Filter) != NULL && strchr (GET (Filter), '=') != NULL)
    g_string_append_printf (terms, ",%s", GET (Filter));
  else if (is (GET (Filter), "Filter1") && numbers[PS_FIELD_FILTER_VALUE] != 0)
    append_term (terms, "config1", numbers[PS_FIELD_FILTER_VALUE], TRUE);

  if (msr_term (numbers[PS_FIELD_MSRIndex]) != NULL && GET (MSRValue) != NULL)
    {
      g_autofree char *value = g_strndup (GET (MSRValue), strcspn (GET (MSRValue), ", ."));

      g_string_append_printf (terms, ",%s=%s", msr_term (numbers[PS_FIELD_MSRIndex]), value);
    }
  else if (numbers[PS_FIELD_MSRIndex] != 0)
    *incomplete = TRUE;

  if (ps_terms_are_plain (terms->str))
    return TRUE;

  g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT, _ ("“%.60s” is not a list of terms"), terms->str);
  return FALSE;
}

static char *
dup_pmu (const PsFields *self, const PsFieldsContext *context)
{
  g_autofree char *unit = NULL;
  gboolean free_running = context->perfmon && is (GET (CounterType), "FREERUN");

  if (GET (Unit) == NULL)
    return g_strdup (context->pmu != NULL ? context->pmu : PS_CORE_PMU);

  unit = g_strchomp (g_ascii_strdown (GET (Unit), -1));
  if (look_up (unit_pmus, unit) != NULL)
    return g_strdup (look_up (unit_pmus, unit));
  if (g_strv_contains (units_that_are_pmus, unit) || g_str_has_prefix (unit, "uncore_"))
    return g_steal_pointer (&unit);
  return g_strconcat ("uncore_", unit, free_running ? "_free_running" : NULL, NULL);
}

static const char *
add_description (PsCatalogBuilder *builder, const char *text)
{
  g_autofree char *copy = g_strchomp (g_strdup (text != NULL ? text : ""));

  if (g_str_has_suffix (copy, "."))
    copy[strlen (copy) - 1] = '\0';
  return ps_catalog_builder_string (builder, copy);
}

static void
describe (const PsFields *self,
          const PsFieldsContext *context,
          PsCatalogBuilder *builder,
          PsCatalogEntry *entry)
{
  const char *brief = GET (BriefDescription);

  entry->brief = add_description (builder, brief != NULL ? brief : GET (PublicDescription));
  entry->details = add_description (builder, GET (PublicDescription));
  entry->source = context->source;

  /* Older files have no field for it. */
  entry->deprecated = number_or_zero (GET (Deprecated)) != 0 ||
                      g_str_has_prefix (entry->brief, "This event is deprecated");
}

static PsPrecise
get_precise (const PsFields *self)
{
  if (GET (PEBS) != NULL)
    return MIN (number_or_zero (GET (PEBS)), PS_PRECISE_MUST);
  if (number_or_zero (GET (Precise)) == 0)
    return PS_PRECISE_NO;
  return number_or_zero (GET (CollectPEBSRecord)) == 3 ? PS_PRECISE_MUST : PS_PRECISE_CAN;
}

static gboolean
check_entry (const PsFields *self, const char *name, GError **error)
{
  if (self->malformed != NULL)
    g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT, _ ("%s is neither text nor a number"),
                 self->malformed);
  else if (strlen (name) > MAX_NAME)
    g_set_error_literal (error, PS_ERROR, PS_ERROR_CORRUPT, _ ("The name is too long"));
  else
    return TRUE;
  return FALSE;
}

static PsPmuEvent *
add_converted (const PsFields *self,
               const PsFieldsContext *context,
               PsCatalogBuilder *builder,
               GError **error)
{
  g_autoptr (GString) terms = g_string_new (NULL);
  g_autofree char *pmu = dup_pmu (self, context);
  gboolean incomplete = FALSE;
  const char *fixed;
  PsPmuEvent *event;

  if (!write_terms (self, context->perfmon, terms, &incomplete, error))
    return NULL;

  event = ps_catalog_builder_add_event (builder, pmu, GET (EventName));
  fixed = look_up (fixed_terms, event->entry.name);
  event->terms = ps_catalog_builder_string (builder, fixed != NULL ? fixed : terms->str);

  /* The kernel numbers free-running counters in a way that these files do not give. */
  event->incomplete = incomplete || (context->perfmon && is (GET (CounterType), "FREERUN"));
  event->entry.topic =
      context->perfmon ? ps_perfmon_guess_topic (pmu, event->entry.name) : context->topic;
  return event;
}

gboolean
ps_fields_add_event (const PsFields *self,
                     const PsFieldsContext *context,
                     PsCatalogBuilder *builder,
                     GError **error)
{
  gboolean listed = GET (Encoding) != NULL || (GET (EventType) != NULL && GET (EventCode) == NULL);
  PsPmuEvent *event;

  if (!check_entry (self, GET (EventName), error))
    return FALSE;

  event = listed ? ps_catalog_add_listed (builder, GET (EventName), GET (Unit), GET (EventType),
                                          GET (Encoding))
                 : add_converted (self, context, builder, error);
  if (event == NULL)
    return FALSE;

  describe (self, context, builder, &event->entry);
  if (GET (Topic) != NULL)
    event->entry.topic = ps_catalog_builder_string (builder, GET (Topic));
  event->alias = ps_catalog_builder_string (builder, GET (EventAlias));
  event->counters = ps_catalog_builder_string (builder, GET (Counter));
  event->errata = ps_catalog_builder_string (builder, is (GET (Errata), "0") ? NULL : GET (Errata));
  event->data_address = number_or_zero (GET (Data_LA)) != 0;
  event->precise = get_precise (self);

  if (listed)
    ps_catalog_take_notes (builder, event);
  return TRUE;
}

gboolean
ps_fields_add_metric (const PsFields *self,
                      const PsFieldsContext *context,
                      PsCatalogBuilder *builder,
                      GError **error)
{
  g_autofree char *pmu = dup_pmu (self, context);
  g_autofree char *formula = g_strdup (GET (MetricExpr));
  JsonNode *threshold = ps_json_object_find (self->object, "Threshold");
  const char *unit = GET (UnitOfMeasure);
  PsMetric *metric;

  if (!check_entry (self, GET (MetricName), error))
    return FALSE;

  if (formula == NULL && GET (Formula) != NULL)
    formula = ps_perfmon_translate_formula (self->object, GET (Formula), pmu);
  if (formula == NULL)
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_CORRUPT, _ ("The metric has no formula"));
      return FALSE;
    }

  metric = ps_catalog_builder_add_metric (builder, pmu, GET (MetricName), formula, error);
  if (metric == NULL)
    return FALSE;

  if (GET (ScaleUnit) != NULL)
    {
      char *end;
      double scale = g_ascii_strtod (GET (ScaleUnit), &end);

      metric->scale = end != GET (ScaleUnit) && isfinite (scale) ? scale : 1;
      unit = end;
    }

  describe (self, context, builder, &metric->entry);
  ps_catalog_take_metric_notes (builder, metric);
  metric->unit = ps_catalog_builder_string (builder, is (unit, "percent") ? "%" : unit);
  metric->groups = ps_catalog_builder_string (builder, GET (MetricGroup));
  metric->threshold = ps_catalog_builder_string (
      builder, threshold != NULL && JSON_NODE_HOLDS_OBJECT (threshold)
                   ? ps_json_object_find_string (json_node_get_object (threshold), "BaseFormula")
                   : GET (MetricThreshold));
  return TRUE;
}
