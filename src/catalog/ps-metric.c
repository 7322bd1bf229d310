#include "config.h"

#include "ps-metric.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#include "ps-catalog-private.h"

#define UNRANKED G_MAXUINT
#define ON_STACK (G_MAXUINT - 1)

static char *
dup_metric_key (const char *pmu, const char *name)
{
  g_autofree char *key = ps_catalog_fold (name);

  return g_strconcat (pmu, "\n", key, NULL);
}

/* Names ignore case, so a metric "Instructions" and the event "instructions" look alike. The name
 * is the metric's only when no event is known by it, or when it is spelled just as the metric. */
static const PsMetric *
find_target (GHashTable *metrics, GHashTable *events, const PsMetric *user, const char *name)
{
  g_autofree char *folded = ps_catalog_fold (name);
  g_autofree char *key = dup_metric_key (user->entry.pmu, name);
  g_autofree char *core_key = dup_metric_key (PS_CORE_PMU, name);
  const PsMetric *target = g_hash_table_lookup (metrics, key);
  gboolean is_event = g_hash_table_contains (events, folded);

  if (target == NULL)
    target = g_hash_table_lookup (metrics, core_key);
  if (target == NULL)
    return NULL;

  if (g_str_equal (target->entry.name, name))
    return target == user && is_event ? NULL : target;
  return target == user || is_event ? NULL : target;
}

static void
resolve_names (PsCatalog *catalog, guint first)
{
  static const char *const kernel_events[] = { "cycles", "instructions", "branches", "slots" };
  g_autoptr (GHashTable) metrics = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) events = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < G_N_ELEMENTS (kernel_events); i++)
    g_hash_table_add (events, (gpointer) kernel_events[i]);
  for (guint i = 0; i < catalog->events->len; i++)
    g_hash_table_add (events, (gpointer) ((PsCatalogEntry *) catalog->events->pdata[i])->key);

  for (guint i = catalog->metrics->len; i-- > 0;)
    {
      PsMetric *metric = catalog->metrics->pdata[i];

      g_hash_table_insert (metrics, dup_metric_key (metric->entry.pmu, metric->entry.name), metric);
    }

  for (guint i = first; i < catalog->metrics->len; i++)
    {
      PsMetric *metric = catalog->metrics->pdata[i];

      metric->rank = UNRANKED;
      for (guint j = 0; j < metric->expr->nodes->len; j++)
        {
          PsExprNode *node = ps_expr_node (metric->expr, j);

          if (node->op == PS_EXPR_NAME)
            node->target = find_target (metrics, events, metric, node->name);
        }
    }
}

typedef struct
{
  PsMetric *metric;
  guint next_node;
} Visit;

static gboolean
refuse_circle (const Visit *stack, guint depth, const PsMetric *again, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < depth; i++)
    if (names->len > 0 || stack[i].metric == again)
      g_string_append_printf (names, "%s → ", stack[i].metric->entry.name);

  g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT,
               _ ("%s: Metrics refer to each other in a circle: %s%s"), again->entry.source,
               names->str, again->entry.name);
  return FALSE;
}

/* Ranks @top and all that it uses, depth first. */
static gboolean
rank_metric (PsCatalog *catalog, PsMetric *top, GError **error)
{
  Visit stack[PS_METRIC_MAX_DEPTH] = { { top } };
  guint depth = 1;

  top->rank = ON_STACK;

  while (depth > 0)
    {
      Visit *visit = &stack[depth - 1];
      PsMetric *used;

      if (visit->next_node == visit->metric->expr->nodes->len)
        {
          visit->metric->rank = catalog->metrics_by_rank->len;
          g_ptr_array_add (catalog->metrics_by_rank, visit->metric);
          depth--;
          continue;
        }

      used = (PsMetric *) ps_expr_node (visit->metric->expr, visit->next_node)->target;
      if (used != NULL && used->rank == ON_STACK)
        return refuse_circle (stack, depth, used, error);

      if (used != NULL && (used->rank == UNRANKED ? depth : used->depth + 1) >= PS_METRIC_MAX_DEPTH)
        {
          g_set_error (
              error, PS_ERROR, PS_ERROR_LIMIT,
              _ ("%s: The metric “%s” rests on a circle or a chain of more than %d others"),
              top->entry.source, top->entry.name, PS_METRIC_MAX_DEPTH);
          return FALSE;
        }

      if (used != NULL && used->rank == UNRANKED)
        {
          used->rank = ON_STACK;
          stack[depth++] = (Visit){ used };
          continue;
        }

      if (used != NULL)
        visit->metric->depth = MAX (visit->metric->depth, used->depth + 1);
      visit->next_node++;
    }

  return TRUE;
}

/* Drops the metrics from @first on whose name and PMU an earlier one has. perf list prints a metric
 * once for each of its groups. */
static void
drop_repeats (PsCatalogBuilder *builder, guint first)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *metrics = builder->catalog->metrics;

  for (guint i = 0; i < metrics->len;)
    {
      PsMetric *metric = metrics->pdata[i];
      g_autofree char *key = dup_metric_key (metric->entry.pmu, metric->entry.name);
      PsMetric *earlier = g_hash_table_lookup (seen, key);

      if (earlier == NULL)
        g_hash_table_insert (seen, g_steal_pointer (&key), metric);

      if (earlier == NULL || i < first ||
          (earlier->entry.root == metric->entry.root && earlier->formula != metric->formula))
        {
          i++;
          continue;
        }

      if (earlier->entry.root == metric->entry.root && strlen (earlier->groups) < 256 &&
          strstr (earlier->groups, metric->groups) == NULL)
        {
          g_autofree char *groups = g_strconcat (earlier->groups, ";", metric->groups, NULL);

          earlier->groups = ps_catalog_builder_string (builder, groups + (*groups == ';'));
        }
      g_ptr_array_remove_index (metrics, i);
    }
}

gboolean
ps_catalog_link_metrics (PsCatalogBuilder *self, guint first, GError **error)
{
  PsCatalog *catalog = self->catalog;

  if (first == catalog->metrics->len)
    return TRUE;

  drop_repeats (self, first);
  resolve_names (catalog, first);

  for (guint i = first; i < catalog->metrics->len; i++)
    {
      PsMetric *metric = catalog->metrics->pdata[i];

      if (metric->rank == UNRANKED && !rank_metric (catalog, metric, error))
        return FALSE;
    }

  return TRUE;
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  return (int) (*(PsMetric *const *) a)->rank - (int) (*(PsMetric *const *) b)->rank;
}

/* Appends the nodes of @expr to @out, and returns where its result is. @results has that for each
 * metric that it names. */
static guint32
splice (PsExpr *out, const PsExpr *expr, GHashTable *results)
{
  g_autofree guint32 *moved = g_new (guint32, expr->nodes->len);

  for (guint i = 0; i < expr->nodes->len; i++)
    {
      PsExprNode node = *ps_expr_node (expr, i);

      if (node.target != NULL)
        {
          moved[i] = GPOINTER_TO_UINT (g_hash_table_lookup (results, node.target));
          continue;
        }

      for (guint j = 0; j < ps_expr_op_get_arity (node.op); j++)
        node.operands[j] = moved[node.operands[j]];
      moved[i] = out->nodes->len;
      g_array_append_val (out->nodes, node);
    }

  return moved[expr->nodes->len - 1];
}

PsExpr *
ps_metric_expand (const PsMetric *self)
{
  g_autoptr (GHashTable) results = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) used = g_ptr_array_new ();
  PsExpr *out = g_new0 (PsExpr, 1);
  guint32 result = 0;

  g_ptr_array_add (used, (gpointer) self);
  for (guint i = 0; i < used->len; i++)
    {
      const PsExpr *expr = ((PsMetric *) used->pdata[i])->expr;

      for (guint j = 0; j < expr->nodes->len; j++)
        {
          gpointer target = (gpointer) ps_expr_node (expr, j)->target;

          if (target != NULL && g_hash_table_insert (results, target, NULL))
            g_ptr_array_add (used, target);
        }
    }

  /* Each metric is put in once, however often it is named, so the size cannot explode. */
  out->nodes = g_array_new (FALSE, FALSE, sizeof (PsExprNode));
  g_ptr_array_sort (used, compare_ranks);
  for (guint i = 0; i < used->len; i++)
    {
      result = splice (out, ((PsMetric *) used->pdata[i])->expr, results);
      g_hash_table_insert (results, used->pdata[i], GUINT_TO_POINTER (result));
    }

  g_array_set_size (out->nodes, result + 1);
  return out;
}

static double
value_of_cpu_test (const PsExprNode *leaf, gpointer data)
{
  const PsCatalog *catalog = data;

  if (leaf->op == PS_EXPR_IS_CPU && ps_cpu_id_get_kind (catalog->cpu) != PS_CPU_UNKNOWN)
    return ps_cpu_id_matches (leaf->name, catalog->cpu);
  return NAN;
}

GPtrArray *
ps_metric_list_events (const PsMetric *self, const PsCatalog *catalog)
{
  g_autoptr (PsExpr) expr = ps_metric_expand (self);
  g_autoptr (GPtrArray) leaves = ps_expr_list_needed (expr, value_of_cpu_test, (gpointer) catalog);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) specs = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *uses = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_event_use_free);

  for (guint i = 0; i < leaves->len; i++)
    {
      const PsExprNode *leaf = leaves->pdata[i];
      g_autoptr (PsEventUse) use = NULL;

      if (leaf->op != PS_EXPR_NAME || !g_hash_table_add (names, (gpointer) leaf->name))
        continue;

      use = ps_event_use_parse (catalog, self->entry.pmu, leaf->name);
      if (!g_hash_table_contains (specs, use->spec))
        {
          g_hash_table_add (specs, use->spec);
          g_ptr_array_add (uses, g_steal_pointer (&use));
        }
    }

  return uses;
}

void
ps_catalog_entry_add_uses (const PsCatalogEntry *self, const PsCatalog *catalog, GPtrArray *uses)
{
  g_autoptr (GPtrArray) own = self->is_metric
                                  ? ps_metric_list_events ((const PsMetric *) self, catalog)
                                  : g_ptr_array_new ();

  if (!self->is_metric)
    g_ptr_array_add (own, ps_event_use_new (catalog, (const PsPmuEvent *) self));

  while (own->len > 0)
    {
      g_autoptr (PsEventUse) use = g_ptr_array_steal_index (own, 0);

      if (!g_ptr_array_find_with_equal_func (uses, use, ps_event_use_equal, NULL))
        g_ptr_array_add (uses, g_steal_pointer (&use));
    }
}

static gboolean
names_event (const PsCatalog *catalog,
             const PsMetric *metric,
             const char *name,
             const PsPmuEvent *event)
{
  g_autofree char *folded = ps_catalog_fold (name);
  g_autoptr (PsEventUse) use = NULL;

  if (strstr (folded, event->entry.key) == NULL &&
      (*event->alias == '\0' || strstr (folded, event->alias) == NULL))
    return FALSE;

  use = ps_event_use_parse (catalog, metric->entry.pmu, name);
  return use->event == event;
}

GPtrArray *
ps_catalog_list_metrics_using (const PsCatalog *self, const PsPmuEvent *event)
{
  g_autofree guint8 *uses = g_new0 (guint8, self->metrics->len + 1);
  GPtrArray *found = g_ptr_array_new ();

  for (guint rank = 0; rank < self->metrics_by_rank->len; rank++)
    {
      const PsMetric *metric = self->metrics_by_rank->pdata[rank];

      for (guint i = 0; i < metric->expr->nodes->len && !uses[rank]; i++)
        {
          const PsExprNode *node = ps_expr_node (metric->expr, i);

          if (node->target != NULL)
            uses[rank] = uses[((const PsMetric *) node->target)->rank];
          else if (node->op == PS_EXPR_NAME)
            uses[rank] = names_event (self, metric, node->name, event);
        }
    }

  for (guint i = 0; i < self->metrics->len; i++)
    if (uses[((PsMetric *) self->metrics->pdata[i])->rank])
      g_ptr_array_add (found, self->metrics->pdata[i]);
  return found;
}
