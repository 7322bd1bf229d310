#include "config.h"

#include "ps-health-private.h"

#include <glib/gi18n.h>
#include <linux/perf_event.h>
#include <string.h>

#include "ps-probe.h"
#include "ps-record-host.h"

#define LARGEST_STACK_COPY 65528
#define LONGEST_CHAIN 8000 /* that a record has room for */

static char *
spell_longer_chains (const PsHealthCheck *self)
{
  const char *version = self->profile->info->perf_version;
  guint had = self->event->chain_limit > 0 ? self->event->chain_limit : PERF_MAX_STACK_DEPTH;
  guint allowed = ps_record_host_probe ().longest_chain;
  guint wanted =
      allowed > had + 1 ? allowed : CLAMP (MIN (had, LONGEST_CHAIN) * 8, 1024, LONGEST_CHAIN);
  g_autofree char *method = NULL;
  g_autofree char *command = NULL;

  if (had + 1 >= wanted)
    return NULL;

  /* A recording notes only a limit that is below the kernel's, and older perfs take none. */
  method =
      wanted > PERF_MAX_STACK_DEPTH && version != NULL && g_ascii_strtoll (version, NULL, 10) >= 6
          ? g_strdup_printf ("fp,%u", wanted - 1)
          : g_strdup ("fp");
  command = ps_health_spell_stacks (self, method);
  return wanted == allowed ? g_steal_pointer (&command)
                           : g_strdup_printf ("sudo sysctl kernel.perf_event_max_stack=%u && %s",
                                              wanted, command);
}

static void
check_cut_stacks (PsHealthCheck *self)
{
  const double *ends = self->shares.ends;
  const char *title = _ ("Some stacks are cut short");
  guint32 size = self->event->stack_copy_size;

  if (ends[PS_STACK_END_COPY_FULL] >= WRONG_SHARE)
    {
      g_autofree char *detail = g_strdup_printf (_ ("Their copies of %u bytes ran out. They start "
                                                    "at [truncated], and their outer functions "
                                                    "count for too little."),
                                                 size);
      gboolean can_grow = size < LARGEST_STACK_COPY;
      g_autofree char *method =
          can_grow ? g_strdup_printf ("dwarf,%u", MIN (MAX (size, 2048) * 4, LARGEST_STACK_COPY))
                   : g_strdup ("fp");

      ps_health_add (
          self, PS_HEALTH_STACKS_CUT, ends[PS_STACK_END_COPY_FULL], title, detail,
          can_grow ? _ ("Record with larger copies.")
                   : _ ("Copies cannot be larger. Build with -fno-omit-frame-pointer, and record "
                        "frame pointers."))
          ->command = ps_health_spell_stacks (self, method);
    }

  if (ends[PS_STACK_END_CHAIN_FULL] >= WRONG_SHARE)
    ps_health_add (self, PS_HEALTH_STACKS_CUT, ends[PS_STACK_END_CHAIN_FULL], title,
                   _ ("They reached the limit on the length of a chain. They start at [truncated], "
                      "and their outer functions count for too little."),
                   _ ("Raise the limit, and record again."))
        ->command = spell_longer_chains (self);

  if (ends[PS_STACK_END_LBR_FULL] >= WRONG_SHARE)
    ps_health_add (
        self, PS_HEALTH_STACKS_CUT, ends[PS_STACK_END_LBR_FULL], title,
        _ ("They are deeper than the processor’s branch record. They start at [truncated], and "
           "their outer functions count for too little."),
        _ ("Record stack copies or frame pointers."))
        ->command = ps_health_spell_stacks (self, "dwarf");

  if (ends[PS_STACK_END_OTHER_STACK] >= WRONG_SHARE)
    ps_health_add (self, PS_HEALTH_STACKS_CUT, ends[PS_STACK_END_OTHER_STACK], title,
                   _ ("Their callers are on another stack, which perf does not copy. Go’s runtime "
                      "does part of its work in this way."),
                   _ ("Record frame pointers, which Go keeps."))
        ->command = ps_health_spell_stacks (self, "fp");
}

static const char *
find_unwinding_remedy (PsStackEnd end)
{
  switch (end)
    {
    case PS_STACK_END_NO_BINARY:
      return _ ("Add the folders that hold the missing binaries.");
    case PS_STACK_END_NO_RULE:
      return _ ("Build with -fasynchronous-unwind-tables or -fno-omit-frame-pointer.");
    case PS_STACK_END_NO_USER_CHAIN:
      return _ ("Record with a larger buffer, or without deferred call chains.");
    case PS_STACK_END_RETURNED:
      return _ (
          "Record an event that is not precise, with no :p or :P, or record LBR call stacks.");
    default:
      return _ ("Build with -fno-omit-frame-pointer, and record frame pointers.");
    }
}

static gboolean
has_return_probe (const PsProfile *profile)
{
  for (const PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    if (event->total.samples > 0 && strstr (event->name, PS_PROBE_RETURN) != NULL)
      return TRUE;
  return FALSE;
}

static void
check_unwinding (PsHealthCheck *self)
{
  const PsHealthShares *shares = &self->shares;
  PsStackEnd commonest = PS_STACK_END_NO_COPY;
  g_autoptr (GString) detail = NULL;
  guint32 worst = 0;
  double failed = 0;
  PsHealthItem *item;

  for (PsStackEnd end = 0; end < PS_N_STACK_ENDS; end++)
    if (ps_stack_end_is_failure (end))
      {
        failed += shares->ends[end];
        if (shares->ends[end] > shares->ends[commonest])
          commonest = end;
      }

  if (failed < DETAIL_SHARE)
    return;

  for (guint32 id = 0; id < self->profile->n_dsos; id++)
    if (shares->dsos[id].stops > shares->dsos[worst].stops)
      worst = id;
  if (self->runtime_breaks_stacks && self->profile->dsos[worst].origin == PS_ORIGIN_JIT)
    return;

  /* What a return probe puts on the stack leads to no mapped code. */
  if (commonest == PS_STACK_END_BAD_FRAME && has_return_probe (self->profile))
    {
      ps_health_add (
          self, PS_HEALTH_STACKS_BROKEN, failed, _ ("Stacks end at the timed function"),
          _ ("The probe on its return hides its callers while it runs. The stacks of the "
             "probe on its calls have them."),
          _ ("For whole stacks, record again without timing its calls."));
      return;
    }

  if (commonest == PS_STACK_END_BAD_FRAME && self->profile->totals.lost_events > 0)
    {
      ps_health_add (self, PS_HEALTH_STACKS_BROKEN, failed,
                     _ ("Some stacks could not be unwound to their start"),
                     _ ("They lead to no known code. The records that say what code was there may "
                        "be among those that were lost."),
                     _ ("Record with a larger buffer or a lower frequency."));
      return;
    }

  detail = g_string_new (ps_stack_end_describe (commonest));
  if (worst != 0)
    {
      g_string_append_c (detail, ' ');
      g_string_append_printf (detail, _ ("Most end in %s."), self->profile->dsos[worst].name);
    }

  item = ps_health_add (self, PS_HEALTH_STACKS_BROKEN, failed,
                        _ ("Some stacks could not be unwound to their start"), detail->str,
                        find_unwinding_remedy (commonest));
  if (commonest == PS_STACK_END_NO_COPY || commonest == PS_STACK_END_BAD_FRAME ||
      commonest == PS_STACK_END_UNSUPPORTED)
    item->command = ps_health_spell_stacks (self, "fp");
}

static void
check_frame_pointers (PsHealthCheck *self)
{
  const PsHealthShares *shares = &self->shares;
  g_autofree char *detail = NULL;
  guint32 worst = 0;

  if (shares->broken_chains < GUESSED_SHARE)
    {
      if (shares->lost_callers >= DETAIL_SHARE)
        ps_health_add (self, PS_HEALTH_CALLERS_LOST, shares->lost_callers,
                       _ ("Some functions have lost their caller"),
                       _ ("They set up no frame, so frame pointers skip the function that called "
                          "them, and the code does not show which it was. Its caller gets the "
                          "cost."),
                       _ ("Record stack copies."))
            ->command = ps_health_spell_stacks (self, "dwarf");
      return;
    }

  for (guint32 id = 0; id < self->profile->n_dsos; id++)
    if (shares->dsos[id].breaks > shares->dsos[worst].breaks)
      worst = id;
  if (self->runtime_breaks_stacks && self->profile->dsos[worst].origin == PS_ORIGIN_JIT)
    return;

  detail = g_strdup_printf (_ ("Many end too early, most often in %s, which seems to have no "
                               "frame pointers. Callers are missing or wrong."),
                            self->profile->dsos[worst].name);
  ps_health_add (self, PS_HEALTH_NO_FRAME_POINTERS, shares->broken_chains,
                 _ ("Call chains look broken"), detail,
                 _ ("Build with -fno-omit-frame-pointer, or record stack copies."))
      ->command = ps_health_spell_stacks (self, "dwarf");
}

void
ps_health_check_stacks (PsHealthCheck *self)
{
  check_cut_stacks (self);
  if (self->mappings_overwritten)
    return;

  check_unwinding (self);
  check_frame_pointers (self);
}
