#include "config.h"

#include "ps-answer-private.h"

#include "ps-format.h"
#include "ps-record-line.h"

#include <glib/gi18n.h>

static void
find_hottest (PsAnswer *answer)
{
  const PsSelection *selection = answer->selection;
  const PsStackTable *paths = selection->paths;
  guint32 n_functions = selection->profile->n_functions;
  g_autofree guint64 *costs = g_new0 (guint64, n_functions);

  answer->present = g_new0 (guint8, n_functions);
  answer->hottest = PS_NONE;

  for (guint32 path = paths->n; path-- > 1;)
    {
      guint32 function = PS_PATH_FUNCTION (paths->nodes[path].item);

      answer->present[function] |= selection->totals[path].samples > 0;
      costs[function] += ps_selection_value (selection, selection->self[path]);
    }

  /* There is nothing to see in "[unknown]", "[blocked]" or a collapsed binary, so a real function
   * goes first. */
  for (guint32 i = 0, best_rank = 0; i < n_functions; i++)
    {
      guint32 rank = 1 + (costs[i] > 0 && i >= PS_N_FIXED_FUNCTIONS &&
                          !ps_function_is_binary (selection->profile, i));

      if (answer->present[i] &&
          (rank > best_rank || (rank == best_rank && costs[i] > costs[answer->hottest])))
        {
          answer->hottest = i;
          best_rank = rank;
        }
    }
}

PsAnswer *
ps_answer_new (PsSelection *selection)
{
  PsAnswer *answer;

  if (selection == NULL)
    return NULL;

  answer = g_new0 (PsAnswer, 1);
  answer->selection = selection;
  find_hottest (answer);
  return answer;
}

void
ps_answer_free (gpointer data)
{
  PsAnswer *answer = data;

  ps_selection_unref (answer->selection);
  g_free (answer->present);
  g_free (answer);
}

static gboolean
stands_for_binary (const PsProfile *profile, guint32 function)
{
  return profile->dsos[profile->functions[function].dso].function == function;
}

guint32
ps_find_same_function (const PsProfile *profile, const PsProfile *before, guint32 function)
{
  const PsFunction *wanted = function != PS_NONE ? &before->functions[function] : NULL;

  for (guint32 i = 0; wanted != NULL && i < profile->n_functions; i++)
    if (g_str_equal (profile->functions[i].signature, wanted->signature) &&
        stands_for_binary (profile, i) == stands_for_binary (before, function) &&
        g_str_equal (profile->dsos[profile->functions[i].dso].name, before->dsos[wanted->dso].name))
      return i;
  return PS_NONE;
}

static const char *
find_only_process (const PsProfile *profile)
{
  const PsThread *last;

  if (profile->samples.n == 0 || profile->threads[0].pid < 0)
    return NULL;

  last = &profile->threads[profile->samples.thread[profile->samples.n - 1]];
  for (guint32 i = 0; i < profile->n_threads; i++)
    if (profile->threads[i].pid != last->pid)
      return NULL;
  return last->process;
}

static gboolean
has_option (const PsRecordLine *line, const char *name)
{
  return line != NULL && ps_record_line_get (line, name) != NULL;
}

/* Beside another target, the program that perf launched only sets the time, as "sleep" does. */
static char *
dup_target (const PsProfile *profile)
{
  g_autoptr (PsRecordLine) line =
      ps_record_line_parse ((const char *const *) profile->info->command_line);

  if (has_option (line, "pid") || has_option (line, "tid") || has_option (line, "uid") ||
      has_option (line, "cgroup"))
    return g_strdup (find_only_process (profile));
  if (has_option (line, "cpu"))
    /* Translators: what was recorded; %s is a list such as 0-3,7 */
    return g_strdup_printf (_ ("CPU %s"), ps_record_line_get (line, "cpu"));
  if (has_option (line, "all-cpus"))
    return g_strdup (_ ("Whole system"));
  if (line != NULL && line->program->len > 0)
    return g_path_get_basename (line->program->pdata[0]);
  return g_strdup (find_only_process (profile));
}

char *
ps_dup_subtitle (const PsProfile *profile)
{
  g_autofree char *duration =
      ps_format_duration (profile->totals.last_time - profile->totals.first_time);
  g_autofree char *program = dup_target (profile);

  if (profile->totals.last_time == profile->totals.first_time)
    return g_strdup (program != NULL ? program : "");
  return program != NULL ? g_strdup_printf ("%s · %s", program, duration)
                         : g_steal_pointer (&duration);
}
