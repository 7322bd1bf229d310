#include "config.h"

#include "ps-cost-summary.h"

#include <glib/gi18n.h>

#include "ps-breakdown.h"
#include "ps-format.h"
#include "ps-properties.h"
#include "ps-sums.h"

#define MOST_OTHERS 5
#define MAX_NAME_LENGTH 48

struct _PsCostSummary
{
  GObject parent_instance;

  char *total, *title;
  GListStore *functions, *binaries, *threads, *cgroups;
};

G_DEFINE_FINAL_TYPE (PsCostSummary, ps_cost_summary, G_TYPE_OBJECT)

/* The tooltip of @line gets the cost under it. */
static void
add_row (GListStore *store, const PsSelection *selection, PsCost cost, PsSummaryLine line)
{
  double share = ps_selection_share (selection, cost);
  g_autofree char *value = ps_format_share (share);
  g_autofree char *amount = ps_format_cost (selection, cost);
  g_autofree char *tooltip =
      g_strjoin ("\n", line.tooltip != NULL ? line.tooltip : line.name, amount, NULL);

  line.share = share;
  line.value = value;
  line.tooltip = tooltip;
  if (cost.samples > 0)
    ps_summary_row_append (store, &line);
}

static void
list_functions (PsCostSummary *self, const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (GArray) sums = ps_sum_functions (selection);

  for (guint i = 0; i < MIN (sums->len, PS_SUMMARY_FUNCTIONS); i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);
      const PsFunction *function = &profile->functions[sum->id];
      const char *binary =
          sum->id >= PS_N_FIXED_FUNCTIONS ? profile->dsos[function->dso].name : NULL;
      g_autofree char *name = ps_format_short_name (function->name, MAX_NAME_LENGTH);
      /* Translators: %s is a program or library */
      g_autofree char *inlined =
          sum->inlined && binary != NULL ? g_strdup_printf (_ ("inlined in %s"), binary) : NULL;

      add_row (self->functions, selection, sum->self,
               (PsSummaryLine){ PS_SUBJECT_FUNCTION, sum->id, .name = name,
                                .detail = inlined != NULL ? inlined : binary,
                                .tooltip = function->signature });
    }
}

static void
list_binaries (PsCostSummary *self, const PsSelection *selection)
{
  g_autoptr (GArray) sums = ps_sum_dsos (selection);

  for (guint i = 0; i < MIN (sums->len, MOST_OTHERS); i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);
      const PsDso *dso = &selection->profile->dsos[sum->id];

      add_row (self->binaries, selection, sum->self,
               (PsSummaryLine){ PS_SUBJECT_BINARY, .key = dso->name, .name = dso->name,
                                .tooltip = dso->path });
    }
}

static void
list_threads (PsCostSummary *self, const PsSelection *selection)
{
  g_autoptr (GArray) sums = ps_sum_threads (selection);

  for (guint i = 0; i < MIN (sums->len, MOST_OTHERS); i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);
      const PsThread *thread = &selection->profile->threads[sum->id];
      g_autofree char *tid = g_strdup_printf ("%d", thread->tid);

      add_row (
          self->threads, selection, sum->self,
          (PsSummaryLine){ PS_SUBJECT_THREAD, thread->tid, .name = thread->comm, .detail = tid });
    }
}

static gboolean
has_several_cgroups (const PsProfile *profile)
{
  const char *first = NULL;

  for (guint32 i = 0; i < profile->n_threads; i++)
    if (first == NULL)
      first = profile->threads[i].cgroup;
    else if (profile->threads[i].cgroup != NULL && !g_str_equal (first, profile->threads[i].cgroup))
      return TRUE;
  return FALSE;
}

static void
list_cgroups (PsCostSummary *self, const PsSelection *selection)
{
  g_autoptr (GArray) rows = ps_breakdown (selection, PS_KEY_CGROUP);

  for (guint i = 0; i < MIN (rows->len, MOST_OTHERS); i++)
    {
      const PsBreakdownRow *row = &g_array_index (rows, PsBreakdownRow, i);
      const char *cgroup = selection->profile->threads[row->thread].cgroup;

      if (cgroup != NULL)
        add_row (self->cgroups, selection, row->self,
                 (PsSummaryLine){ PS_SUBJECT_CGROUP, .key = cgroup, .name = cgroup });
    }
}

PsCostSummary *
ps_cost_summary_new (const PsSelection *selection)
{
  PsCostSummary *self = g_object_new (PS_TYPE_COST_SUMMARY, NULL);

  self->total = ps_format_cost (selection, selection->total);
  self->title =
      g_strdup (selection->event_name != NULL                           ? selection->event_name
                : selection->samples == &selection->profile->wall_clock ? _ ("Wall-Clock Time")
                                                                        : _ ("All Events"));
  list_functions (self, selection);
  list_binaries (self, selection);
  list_threads (self, selection);
  if (has_several_cgroups (selection->profile))
    list_cgroups (self, selection);
  return self;
}

static const char *
get_total (PsCostSummary *self)
{
  return self->total;
}

static const char *
get_title (PsCostSummary *self)
{
  return self->title;
}

static GListStore *
get_functions (PsCostSummary *self)
{
  return self->functions;
}

static GListStore *
get_binaries (PsCostSummary *self)
{
  return self->binaries;
}

static GListStore *
get_threads (PsCostSummary *self)
{
  return self->threads;
}

static GListStore *
get_cgroups (PsCostSummary *self)
{
  return self->cgroups;
}

static void
ps_cost_summary_finalize (GObject *object)
{
  PsCostSummary *self = PS_COST_SUMMARY (object);

  g_free (self->total);
  g_free (self->title);
  g_object_unref (self->functions);
  g_object_unref (self->binaries);
  g_object_unref (self->threads);
  g_object_unref (self->cgroups);

  G_OBJECT_CLASS (ps_cost_summary_parent_class)->finalize (object);
}

static void
ps_cost_summary_class_init (PsCostSummaryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_cost_summary_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "total", G_TYPE_STRING, get_total }, { "title", G_TYPE_STRING, get_title },
      { "functions", G_TYPE_LIST_MODEL, get_functions },
      { "binaries", G_TYPE_LIST_MODEL, get_binaries },
      { "threads", G_TYPE_LIST_MODEL, get_threads }, { "cgroups", G_TYPE_LIST_MODEL, get_cgroups });
}

static void
ps_cost_summary_init (PsCostSummary *self)
{
  self->functions = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->binaries = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->threads = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->cgroups = g_list_store_new (PS_TYPE_SUMMARY_ROW);
}
