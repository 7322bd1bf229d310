#include "ps-waiter.h"

#include "ps-rewrite.h"

typedef enum
{
  RANK_NONE,
  RANK_KERNEL,
  RANK_LIBRARY,
  RANK_MACHINERY,
  RANK_CALLER,
  RANK_OWN_MACHINERY, /* of a program with no source to look at */
  RANK_OWN,
} Rank;

/* Goes through functions from the leaf up. */
typedef struct
{
  Rank best;
  guint32 library;
} Search;

/* By its name, it does the waiting or the waking for its caller. */
static gboolean
is_machinery (const PsFunction *function)
{
  static const char *const words[] = { "sched", "wait",  "Wait",  "wake", "Wake",
                                       "Latch", "Sleep", "_lock", "Lock" };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (strstr (function->name, words[i]) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
is_better (Search *self, const PsProfile *profile, guint32 index)
{
  const PsFunction *function = &profile->functions[index];
  Rank rank;

  if (function->dso == 0)
    rank = RANK_NONE;
  else if (function->origin == PS_ORIGIN_KERNEL)
    rank = is_machinery (function) ? RANK_NONE : RANK_KERNEL;
  else if (ps_function_is_own (function))
    rank = function->origin == PS_ORIGIN_OWN &&
                   !profile->dsos[function->dso].status.has_debug_info &&
                   (function->named ? is_machinery (function) : self->best == RANK_OWN_MACHINERY)
               ? RANK_OWN_MACHINERY
               : RANK_OWN;
  else if (self->best < RANK_LIBRARY || function->dso == self->library)
    rank = RANK_LIBRARY;
  else if (function->named ? is_machinery (function) : self->best == RANK_MACHINERY)
    rank = RANK_MACHINERY;
  else
    rank = RANK_CALLER;

  if (rank <= self->best)
    return FALSE;
  if (rank == RANK_LIBRARY)
    self->library = function->dso;
  self->best = rank;
  return TRUE;
}

guint32
ps_path_find_call (const PsProfile *profile, const PsStackTable *paths, guint32 path)
{
  Search search = { 0 };
  guint32 call = PS_STACK_ROOT;

  for (; path != PS_STACK_ROOT && search.best < RANK_OWN; path = paths->nodes[path].parent)
    if (is_better (&search, profile, PS_PATH_FUNCTION (paths->nodes[path].item)))
      call = path;
  return call;
}

guint32
ps_path_find_caller (const PsProfile *profile, guint32 path)
{
  guint32 call = ps_path_find_call (profile, &profile->paths, path);

  return call != PS_STACK_ROOT ? PS_PATH_FUNCTION (profile->paths.nodes[call].item)
                               : PS_FUNCTION_UNKNOWN;
}

guint32
ps_stack_find_charged (const PsProfile *profile, guint32 stack, gboolean inlines)
{
  Search search = { 0 };
  guint32 function = PS_NONE;

  if (stack == PS_STACK_ROOT || !ps_function_is_wait (profile->stacks.nodes[stack].item))
    return PS_NONE;

  for (PsFrameIter it = ps_frame_iter (profile, stack, inlines);
       search.best < RANK_OWN && ps_frame_iter_next (&it);)
    if (is_better (&search, profile, it.frame->function))
      function = it.frame->function;
  return function;
}
