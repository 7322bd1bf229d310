#include "config.h"

#include "ps-cost-summary.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-breakdown.h"
#include "ps-event-choice.h"
#include "ps-format.h"
#include "ps-processes.h"
#include "ps-properties.h"
#include "ps-sums.h"

#define MOST_OTHERS 5
#define MAX_NAME_LENGTH 48
#define MAX_COMMAND_LENGTH 1000

struct _PsCostSummary
{
  GObject parent_instance;

  char *total, *title, *samples;
  gboolean keeps_nothing;
  GListStore *functions, *binaries, *processes, *threads, *cgroups, *files, *labels;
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

/* By what a PsThread has at @offset. */
static void
list_groups (GListStore *store,
             const PsSelection *selection,
             PsBreakdownKeys key,
             PsSubject subject,
             gsize offset)
{
  g_autoptr (GArray) rows = ps_breakdown (selection, key);

  for (guint i = 0; i < MIN (rows->len, MOST_OTHERS); i++)
    {
      const PsBreakdownRow *row = &g_array_index (rows, PsBreakdownRow, i);
      const char *text =
          G_STRUCT_MEMBER (const char *, &selection->profile->threads[row->thread], offset);
      g_autofree char *name = text != NULL ? g_strdelimit (g_strdup (text), "\n", ' ') : NULL;

      if (text != NULL)
        add_row (store, selection, row->self,
                 (PsSummaryLine){ subject, .key = text, .name = name });
    }
}

static void
list_processes (PsCostSummary *self, const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (GArray) rows = ps_breakdown (selection, PS_KEY_PID);

  for (guint i = 0; i < MIN (rows->len, MOST_OTHERS); i++)
    {
      const PsBreakdownRow *row = &g_array_index (rows, PsBreakdownRow, i);
      const PsThread *thread = &profile->threads[row->thread];
      guint32 task = ps_profile_find_task (profile, thread->pid, 0);
      g_autofree char *brief =
          task != PS_NONE ? ps_task_dup_brief_command (&profile->tasks[task], MAX_COMMAND_LENGTH)
                          : NULL;
      const char *arguments = brief != NULL ? strchr (brief, ' ') : NULL;
      g_autofree char *detail = arguments != NULL
                                    ? g_strdup_printf ("%d ·%s", thread->pid, arguments)
                                    : g_strdup_printf ("%d", thread->pid);

      add_row (self->processes, selection, row->self,
               (PsSummaryLine){ PS_SUBJECT_PROCESS, thread->pid,
                                .name = thread->process != NULL ? thread->process : thread->comm,
                                .detail = detail, .tooltip = brief });
    }
}

/* Else the list of threads would only repeat that of processes. */
static gboolean
has_threaded_process (const PsProfile *profile)
{
  for (guint32 i = 0; i < profile->n_threads; i++)
    if (profile->threads[i].pid != profile->threads[i].tid)
      return TRUE;
  return FALSE;
}

static char *
name_cost (const PsSelection *selection)
{
  if (g_strcmp0 (selection->spec->event, PS_EVENT_CRITICAL_PATH) == 0)
    return g_strdup (_ ("Critical Path"));
  if (selection->samples != &selection->profile->samples)
    return g_strdup (_ ("Wall-Clock Time"));
  if (selection->spec->by_weight)
    return g_strdup (_ ("Latency in Cycles"));
  return selection->event_name != NULL        ? ps_event_name_shorten (selection->event_name)
         : selection->unit == PS_UNIT_SAMPLES ? g_strdup (_ ("Samples"))
                                              : g_strdup (_ ("All Events"));
}

/* A count leaves it to its title to say of what. */
static char *
format_total (const PsSelection *selection)
{
  guint64 value = ps_selection_value (selection, selection->total);

  switch (selection->unit)
    {
    case PS_UNIT_SAMPLES:
      return ps_format_count (value);
    case PS_UNIT_CYCLES:
    case PS_UNIT_INSTRUCTIONS:
    case PS_UNIT_EVENTS:
    case PS_UNIT_OBJECTS:
      return ps_format_amount (value);
    default:
      return ps_format_value (value, selection->unit);
    }
}

/* NULL when it is unknown, or would only repeat the cost. A row of pprof can be many samples. */
static char *
format_samples (const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  guint64 n =
      profile->info->format == PS_FILE_PPROF ? selection->total.samples : profile->samples.n;

  if ((profile->has & PS_HAS_SUMS) ||
      (selection->unit == PS_UNIT_SAMPLES && n == selection->total.samples))
    return NULL;
  return ps_format_count (n);
}

PsCostSummary *
ps_cost_summary_new (const PsSelection *selection)
{
  PsCostSummary *self = g_object_new (PS_TYPE_COST_SUMMARY, NULL);
  const PsProfile *profile = selection->profile;
  gboolean has_processes = ps_profile_has_processes (profile);

  self->total = format_total (selection);
  self->keeps_nothing = selection->matched.samples == 0 && selection->total.samples > 0;
  self->title = name_cost (selection);
  self->samples = format_samples (selection);
  list_functions (self, selection);
  list_binaries (self, selection);
  if (has_processes)
    list_processes (self, selection);
  if ((profile->has & PS_HAS_THREADS) && (!has_processes || has_threaded_process (profile)))
    list_threads (self, selection);
  if (has_several_cgroups (profile))
    list_groups (self->cgroups, selection, PS_KEY_CGROUP, PS_SUBJECT_CGROUP,
                 offsetof (PsThread, cgroup));
  if (profile->has & PS_HAS_FILES)
    list_groups (self->files, selection, PS_KEY_FILE, PS_SUBJECT_FILE, offsetof (PsThread, file));
  if (profile->has & PS_HAS_LABELS)
    list_groups (self->labels, selection, PS_KEY_LABELS, PS_SUBJECT_LABELS,
                 offsetof (PsThread, labels));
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

static const char *
get_samples (PsCostSummary *self)
{
  return self->samples;
}

static gboolean
keeps_nothing (PsCostSummary *self)
{
  return self->keeps_nothing;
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

static GListStore *
get_processes (PsCostSummary *self)
{
  return self->processes;
}

static GListStore *
get_files (PsCostSummary *self)
{
  return self->files;
}

static GListStore *
get_labels (PsCostSummary *self)
{
  return self->labels;
}

static void
ps_cost_summary_finalize (GObject *object)
{
  PsCostSummary *self = PS_COST_SUMMARY (object);

  g_free (self->total);
  g_free (self->title);
  g_free (self->samples);
  g_object_unref (self->functions);
  g_object_unref (self->binaries);
  g_object_unref (self->threads);
  g_object_unref (self->cgroups);
  g_object_unref (self->labels);
  g_object_unref (self->files);
  g_object_unref (self->processes);

  G_OBJECT_CLASS (ps_cost_summary_parent_class)->finalize (object);
}

static void
ps_cost_summary_class_init (PsCostSummaryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_cost_summary_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "total", G_TYPE_STRING, get_total }, { "title", G_TYPE_STRING, get_title },
      { "samples", G_TYPE_STRING, get_samples }, { "keeps-nothing", G_TYPE_BOOLEAN, keeps_nothing },
      { "functions", G_TYPE_LIST_MODEL, get_functions },
      { "binaries", G_TYPE_LIST_MODEL, get_binaries },
      { "threads", G_TYPE_LIST_MODEL, get_threads }, { "cgroups", G_TYPE_LIST_MODEL, get_cgroups },
      { "labels", G_TYPE_LIST_MODEL, get_labels }, { "files", G_TYPE_LIST_MODEL, get_files },
      { "processes", G_TYPE_LIST_MODEL, get_processes });
}

static void
ps_cost_summary_init (PsCostSummary *self)
{
  self->functions = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->binaries = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->threads = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->processes = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->files = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->labels = g_list_store_new (PS_TYPE_SUMMARY_ROW);
  self->cgroups = g_list_store_new (PS_TYPE_SUMMARY_ROW);
}
