#include "ps-answer-private.h"

#include "ps-format.h"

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

char *
ps_dup_subtitle (const PsProfile *profile)
{
  g_autofree char *duration =
      ps_format_duration (profile->totals.last_time - profile->totals.first_time);
  char **words = profile->info->command_line;
  const char *program = NULL;

  for (guint i = 0; words != NULL && words[i] != NULL && program == NULL; i++)
    if (g_str_equal (words[i], "--"))
      program = words[i + 1];
  if (program == NULL && profile->samples.n > 0 && profile->threads[0].pid >= 0)
    {
      const PsThread *last = &profile->threads[profile->samples.thread[profile->samples.n - 1]];

      program = last->process;
      for (guint32 i = 0; i < profile->n_threads; i++)
        if (profile->threads[i].pid != last->pid)
          program = NULL;
    }

  if (program != NULL && program[0] == '/')
    program = strrchr (program, '/') + 1;

  if (profile->totals.last_time == profile->totals.first_time)
    return g_strdup (program != NULL ? program : "");
  return program != NULL ? g_strdup_printf ("%s · %s", program, duration)
                         : g_steal_pointer (&duration);
}
