#include "ps-ratios.h"
#include "ps-sums.h"

struct _PsRatioSums
{
  PsRatio *ratio;
  PsCost *costs;     /* scratch: one for each event */
  GPtrArray *trees;  /* for each event; or NULL */
  PsCost *functions; /* for each function its self costs, then its total costs; or NULL */
};

GPtrArray *
ps_ratio_select (const PsRatio *self,
                 const PsSelection *selection,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (GPtrArray) selections =
      g_ptr_array_new_with_free_func ((GDestroyNotify) ps_selection_unref);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);

  spec->by_weight = FALSE;

  for (guint i = 0; i < self->events->len; i++)
    {
      g_autofree char *index = g_strdup_printf ("%u%s", g_array_index (self->events, guint32, i),
                                                self->sums_cores ? "+" : "");
      PsSelection *own;

      ps_query_spec_set_event (spec, index);
      own = ps_selection_new_after (selection, spec, cancellable, error);
      if (own == NULL)
        return NULL;
      g_ptr_array_add (selections, own);
    }

  return g_steal_pointer (&selections);
}

static PsRatioSums *
new_sums (PsRatio *ratio)
{
  PsRatioSums *self = g_new0 (PsRatioSums, 1);

  self->ratio = ps_ratio_ref (ratio);
  self->costs = g_new (PsCost, ratio->events->len);
  return self;
}

static PsCost *
get_function_costs (const PsRatioSums *self, guint32 function, gboolean total)
{
  return &self->functions[((gsize) function * 2 + (total ? 1 : 0)) * self->ratio->events->len];
}

PsRatioSums *
ps_ratio_sums_new_for_functions (PsRatio *ratio, GPtrArray *selections)
{
  const PsProfile *profile = ((PsSelection *) selections->pdata[0])->profile;
  PsRatioSums *self = new_sums (ratio);

  self->functions = g_new0 (PsCost, (gsize) profile->n_functions * 2 * selections->len);

  for (guint i = 0; i < selections->len; i++)
    {
      g_autoptr (GArray) sums = ps_sum_functions (selections->pdata[i]);

      for (guint j = 0; j < sums->len; j++)
        {
          const PsSum *sum = &g_array_index (sums, PsSum, j);

          get_function_costs (self, sum->id, FALSE)[i] = sum->self;
          get_function_costs (self, sum->id, TRUE)[i] = sum->total;
        }
    }

  return self;
}

PsRatioSums *
ps_ratio_sums_new_for_tree (PsRatio *ratio,
                            GPtrArray *selections,
                            PsTreeDirection direction,
                            PsTreeGrouping grouping)
{
  PsRatioSums *self = new_sums (ratio);

  self->trees = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_tree_unref);
  for (guint i = 0; i < selections->len; i++)
    g_ptr_array_add (self->trees, ps_tree_new (selections->pdata[i], direction, grouping));
  return self;
}

void
ps_ratio_sums_free (PsRatioSums *self)
{
  g_clear_pointer (&self->trees, g_ptr_array_unref);
  ps_ratio_unref (self->ratio);
  g_free (self->functions);
  g_free (self->costs);
  g_free (self);
}

PsRatioValue
ps_ratio_sums_of_function (PsRatioSums *self, guint32 function, gboolean total)
{
  return ps_ratio_evaluate (self->ratio, get_function_costs (self, function, total));
}

PsRatioValue
ps_ratio_sums_of_node (PsRatioSums *self, const PsTreeNode *node, gboolean total)
{
  for (guint i = 0; i < self->trees->len; i++)
    {
      const PsTreeNode *like = ps_tree_find_like (self->trees->pdata[i], node);

      self->costs[i] = like == NULL ? (PsCost){ 0 } : total ? like->total : like->self;
    }

  return ps_ratio_evaluate (self->ratio, self->costs);
}
