#pragma once

#include "ps-data-field.h"
#include "ps-sharing.h"
#include "ps-splits.h"

G_BEGIN_DECLS

/* The cost of a selection by the data that its samples touched.
 *
 * Loads and stores are different events, as are any two watchpoints, and one alone cannot show
 * sharing. So the query's event decides only what counts as cost: threads and sharing are judged
 * from the samples of all events that pass the rest of the query. */

#define PS_DATA_KEYS "line|variable|field|mapping"

/* Data with no symbol is summed by its mapping under VARIABLE and FIELD too. */
typedef enum
{
  PS_DATA_BY_LINE,
  PS_DATA_BY_VARIABLE,
  PS_DATA_BY_FIELD,
  PS_DATA_BY_MAPPING,
} PsDataKey;

typedef struct
{
  PsCost cost;
  guint64 latency;  /* of the same samples */
  guint32 modified; /* those of them that found the line modified in another cache */
  guint32 kinds[PS_N_ACCESS_KINDS]; /* samples of all events */
} PsDataTally;

/* An access that passes the query, or would but for its event. */
typedef struct
{
  const PsAccess *access;
  guint32 field;  /* in `fields`; PS_NONE with no variable */
  guint8 counts;  /* as cost */
  guint8 sharing; /* of its line; by field, of its field in that line */
} PsDataUse;

#define PS_N_EXAMPLES 4

typedef struct
{
  PsDataTally tally;
  guint32 first, n; /* of `uses`, in time order */
  guint32 n_threads, n_processes;
  /* Of more than a line, the sharing that most of its shared accesses are in, with no counts. */
  PsVerdict verdict;
  /* Uses that name it. A line has one for each of its busiest places, and then PS_NONE. */
  guint32 examples[PS_N_EXAMPLES];
} PsDataGroup;

/* It is immutable, so any thread may read it. */
typedef struct
{
  PsSelection *selection;
  const PsDataMap *map;
  PsDataKey key;
  PsDataTally total;
  gboolean has_sharing; /* some group's is proven */

  GArray *groups; /* PsDataGroup: those with a cost, the heaviest first */
  PsDataUse *uses;
  GArray *fields; /* PsDataField */

  /*< private >*/
  GStringChunk *strings;
} PsDataCosts;

/* The profile must have PS_HAS_ACCESSES. It fails only when cancelled. */
PsDataCosts *ps_data_costs_new (PsSelection *selection,
                                PsDataKey key,
                                PsScope scope,
                                GCancellable *cancellable,
                                GError **error);
PsDataCosts *ps_data_costs_ref (PsDataCosts *self);
void ps_data_costs_unref (PsDataCosts *self);

static inline const PsDataGroup *
ps_data_costs_get_group (const PsDataCosts *self, guint index)
{
  return &g_array_index (self->groups, PsDataGroup, index);
}

/* NULL for data with no symbol. */
static inline const PsDataField *
ps_data_costs_get_field (const PsDataCosts *self, const PsDataUse *use)
{
  return use->field != PS_NONE ? &g_array_index (self->fields, PsDataField, use->field) : NULL;
}

/* The bytes of its line that @use stands for. */
PsLineUse ps_data_costs_locate (const PsDataCosts *self, const PsDataUse *use);

/* The name of the field of @use, or else of its mapping. */
const char *ps_data_costs_get_name (const PsDataCosts *self, const PsDataUse *use);

/* Of the start of its line, in the process that has its first example. */
guint64 ps_data_group_get_address (const PsDataGroup *self, const PsDataCosts *costs);
const PsRegion *ps_data_group_get_region (const PsDataGroup *self, const PsDataCosts *costs);

/* These two are NULL unless it is a variable or a field, and the second without debug information.
 */
const PsVariable *ps_data_group_get_variable (const PsDataGroup *self, const PsDataCosts *costs);
const char *ps_data_group_get_type_name (const PsDataGroup *self, const PsDataCosts *costs);

/* The names of its examples: "totals.hits, totals.misses". An ellipsis stands for the
 * last that there is room for, and any others. */
char *ps_data_group_list_places (const PsDataGroup *self, const PsDataCosts *costs);

/* A sentence on what the verdict of a line could not take into account, or NULL. */
const char *ps_data_group_get_caveat (const PsDataGroup *self);

/* Equal for the entries of `threads` that are one thread under several names. */
static inline guint64
ps_access_get_task (const PsAccess *self, const PsProfile *profile)
{
  const PsThread *thread = &profile->threads[profile->samples.thread[self->row]];

  return ps_pair (thread->pid, thread->tid);
}

void ps_data_tally_add (PsDataTally *self, const PsDataCosts *costs, const PsDataUse *use);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsDataCosts, ps_data_costs_unref)

G_END_DECLS
