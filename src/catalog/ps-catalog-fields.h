#pragma once

#include <json-glib/json-glib.h>

#include "ps-catalog-private.h"

G_BEGIN_DECLS

/* One object of a catalog file, and the rules that make an event or a metric of it. */

/* clang-format off */
#define PS_FIELDS(X) \
  X (AnyThread) X (ArchStdEvent) X (BriefDescription) X (CollectPEBSRecord) X (Compat) \
  X (ConfigCode) X (Counter) X (CounterMask) X (CounterType) X (CountersNumGeneric) X (Data_LA) \
  X (Deprecated) X (EdgeDetect) X (EnAllCores) X (EnAllSlices) X (Encoding) X (Equal) X (Errata) \
  X (EventAlias) X (EventCode) X (EventName) X (EventType) X (EventidCode) X (ExtSel) X (FCMask) \
  X (FILTER_VALUE) X (Filter) X (Formula) X (Invert) X (LegacyCacheCode) \
  X (LegacyConfigCode) X (MSRIndex) X (MSRValue) X (MetricExpr) \
  X (MetricGroup) X (MetricName) X (MetricThreshold) X (NodeType) X (PEBS) X (PortMask) \
  X (Precise) X (PublicDescription) X (RdWrMask) X (SampleAfterValue) X (ScaleUnit) X (SliceId) \
  X (ThreadMask) X (Topic) X (UMask) X (UMask2) X (UMaskExt) X (Unit) X (UnitOfMeasure)
/* clang-format on */

#define PS_FIELD_ENUMERATOR(name) PS_FIELD_##name,

typedef enum
{
  PS_FIELDS (PS_FIELD_ENUMERATOR) PS_N_FIELDS
} PsField;

typedef struct
{
  JsonObject *object;              /* owns the values */
  const char *values[PS_N_FIELDS]; /* NULL when absent or blank */
  const char *malformed;           /* the name of a field that holds a list or an object */
  guint line;
} PsFields;

/* What the file as a whole says of its entries. */
typedef struct
{
  const char *source, *topic; /* the catalog's own strings */
  const char *pmu;            /* may be NULL */
  gboolean perfmon;
} PsFieldsContext;

/* The names of members may be in any letter case. */
void ps_fields_init (PsFields *self, JsonObject *object);
JsonNode *ps_json_object_find (JsonObject *object, const char *name);
const char *ps_json_object_find_string (JsonObject *object, const char *name);

/* Fills in what an ArchStdEvent takes from its definition. */
void ps_fields_inherit (PsFields *self, const PsFields *standard);

/* Fails with PS_ERROR_CORRUPT for an entry that should be skipped. */
gboolean ps_fields_add_event (const PsFields *self,
                              const PsFieldsContext *context,
                              PsCatalogBuilder *builder,
                              GError **error);
gboolean ps_fields_add_metric (const PsFields *self,
                               const PsFieldsContext *context,
                               PsCatalogBuilder *builder,
                               GError **error);

/* ps-perfmon.c: what intel/perfmon leaves out, or spells in its own way. */
const char *ps_perfmon_guess_topic (const char *pmu, const char *name);
char *ps_perfmon_translate_formula (JsonObject *metric, const char *formula, const char *pmu);

G_END_DECLS
