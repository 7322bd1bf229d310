/* Cache lines that threads take from each other. */

#include "config.h"

#include "ps-findings-private.h"

#include <glib/gi18n.h>

#include "ps-data-detail.h"

#define LEAST_SAMPLES 20
/* Of a line's samples, in threads other than its busiest. A rare look at a counter costs nothing.
 */
#define LEAST_FROM_OTHERS 0.05

/* The lines of one variable, or of one mapping's data with no symbol. */
typedef struct
{
  guint32 busiest, n_lines;
  PsDataTally tally;
} Suspect;

static gboolean
is_contended (const PsDataCosts *costs, const PsDataGroup *line)
{
  const PsProfile *profile = costs->selection->profile;
  const PsDataUse *uses = costs->uses + line->first;
  gint16 cpu = profile->samples.cpu[uses->access->row];
  gboolean moves = cpu < 0;
  g_auto (PsIdMap) counts = { 0 };
  guint32 most = 0;

  for (const PsDataUse *use = uses; use < uses + line->n; use++)
    {
      guint64 task = ps_access_get_task (use->access, profile);
      guint32 count = ps_id_map_intern (&counts, task, 0) + 1;

      ps_id_map_set (&counts, task, count);
      most = MAX (most, count);
      moves |= profile->samples.cpu[use->access->row] != cpu;
    }

  /* Threads on one CPU have one cache. */
  return line->tally.modified > 0 || (moves && line->n - most >= LEAST_FROM_OTHERS * line->n);
}

static double
measure (const PsDataCosts *costs, const PsDataTally *tally)
{
  return costs->total.latency > 0 && tally->latency > 0
             ? (double) tally->latency / (double) costs->total.latency
             : (double) tally->cost.samples / (double) costs->total.cost.samples;
}

static Suspect
find_worst (const PsDataCosts *costs, PsSharing sharing)
{
  g_autoptr (GArray) suspects = g_array_new (FALSE, FALSE, sizeof (Suspect));
  g_auto (PsIdMap) ids = { 0 };
  Suspect worst = { PS_NONE };

  for (guint32 i = 0; i < costs->groups->len; i++)
    {
      const PsDataGroup *line = ps_data_costs_get_group (costs, i);
      const PsAccess *access = costs->uses[line->examples[0]].access;
      Suspect *suspect;
      guint32 id;

      if (line->verdict.sharing != sharing || !line->verdict.took_turns ||
          !is_contended (costs, line))
        continue;

      id = ps_id_map_intern (&ids, ps_pair (access->region, access->variable), suspects->len);
      if (id == suspects->len)
        g_array_append_val (suspects, ((Suspect){ i }));

      suspect = &g_array_index (suspects, Suspect, id);
      suspect->n_lines++;
      ps_cost_add (&suspect->tally.cost, line->tally.cost);
      suspect->tally.latency += line->tally.latency;
      suspect->tally.modified += line->tally.modified;
      if (suspect->tally.cost.samples >= LEAST_SAMPLES &&
          measure (costs, &suspect->tally) > measure (costs, &worst.tally))
        worst = *suspect;
    }

  return worst;
}

static char *
describe (const Suspect *suspect, PsSharing sharing, const char *caveat)
{
  g_autofree char *samples = ps_format_count (suspect->tally.cost.samples);
  g_autofree char *modified = ps_format_count (suspect->tally.modified);
  GString *text = g_string_new (NULL);

  g_string_append_printf (text,
                          ngettext ("%s samples are in %u cache line.",
                                    "%s samples are in %u cache lines.", suspect->n_lines),
                          samples, suspect->n_lines);
  g_string_append_c (text, ' ');
  if (suspect->tally.modified > 0)
    {
      g_string_append_printf (text,
                              ngettext ("%s of them found that another core had modified it.",
                                        "%s of them found that another core had modified it.",
                                        suspect->tally.modified),
                              modified);
      g_string_append_c (text, ' ');
    }

  g_string_append (
      text, sharing == PS_SHARING_FALSE
                ? _ ("Align or pad each thread’s data so that it has a line of its own.")
                : _ ("Write less often, or keep a copy for each thread and add them up later."));
  if (caveat != NULL)
    g_string_append_printf (text, " %s", caveat);
  return g_string_free (text, FALSE);
}

static void
report (PsSearch *self, PsDataCosts *costs, PsSharing sharing)
{
  Suspect worst = find_worst (costs, sharing);
  g_autoptr (PsDataDetail) detail = NULL;
  g_autofree char *names = NULL;
  PsFinding *finding;
  guint n_threads;

  if (worst.busiest == PS_NONE || measure (costs, &worst.tally) < LEAST_SHARE)
    return;

  detail = ps_data_detail_new (costs, worst.busiest);
  names = ps_data_group_list_places (detail->group, costs);
  n_threads = detail->group->verdict.n_rivals;

  finding = ps_search_add (self, sharing == PS_SHARING_FALSE ? "false-sharing" : "true-sharing",
                           measure (costs, &worst.tally), costs->selection);
  ps_search_blame (self, finding, &self->profile->paths,
                   self->profile->samples.path[ps_data_detail_get_touch (detail, 0)->row]);
  finding->title = g_strdup_printf (
      sharing == PS_SHARING_FALSE
          /* Translators: %s is a list of variables */
          ? ngettext ("False sharing: %u thread competes for the cache line of %s",
                      "False sharing: %u threads compete for the cache line of %s", n_threads)
          : ngettext ("True sharing: %u thread competes for %s",
                      "True sharing: %u threads compete for %s", n_threads),
      n_threads, names);
  finding->detail = describe (&worst, sharing, ps_data_group_get_caveat (detail->group));

  /* The share is of the sampled accesses, which say nothing of the elapsed time. */
  finding->stake = 0;
  finding->page = finding->command = "memory";
  finding->option = "--by=line";
}

void
ps_find_sharing (PsSearch *self)
{
  g_autoptr (PsQuerySpec) spec = NULL;
  g_autoptr (PsSelection) all = NULL;
  g_autoptr (PsDataCosts) costs = NULL;

  if (!ps_profile_may_show_sharing (self->profile))
    return;

  spec = ps_query_spec_copy (self->spec);
  ps_query_spec_set_event (spec, PS_EVENT_ALL);
  spec->by_weight = spec->elapsed = FALSE;
  if ((all = ps_selection_new ((PsProfile *) self->profile, spec, self->cancellable, NULL)) ==
          NULL ||
      (costs = ps_data_costs_new (all, PS_DATA_BY_LINE, (PsScope){ PS_NONE }, self->cancellable,
                                  NULL)) == NULL ||
      !costs->has_sharing)
    return;

  report (self, costs, PS_SHARING_FALSE);
  report (self, costs, PS_SHARING_TRUE);
}
