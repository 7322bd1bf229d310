#include "config.h"

#include "ps-health.h"

#include <glib/gi18n.h>

#include "ps-health-survey.h"
#include "ps-sort.h"
#include "ps-text.h"

/* The least share of the cost that is worth a line: for what makes the profile wrong, and for what
 * only takes detail from it. */
#define WRONG_SHARE 0.01
#define DETAIL_SHARE 0.05
#define BROKEN_CHAIN_SHARE 0.1

/* Below this many samples, a share of one half is uncertain by more than ten points. */
#define FEW_SAMPLES 100
#define LARGEST_STACK_COPY 65528

typedef struct
{
  const PsProfile *profile;
  PsHealthSurvey survey;
  GArray *items;
} Check;

static const struct
{
  const char *word, *help_page;
} kinds[] = {
  [PS_HEALTH_DAMAGED] = { "damaged", "damaged-recordings" },
  [PS_HEALTH_NOTICE] = { "notice", "damaged-recordings" },
  [PS_HEALTH_NO_SAMPLES] = { "no-samples", "record" },
  [PS_HEALTH_FEW_SAMPLES] = { "few-samples", "record" },
  [PS_HEALTH_NO_CHAINS] = { "no-chains", "record-stacks" },
  [PS_HEALTH_BINARY_MISSING] = { "binary-missing", "missing-symbols" },
  [PS_HEALTH_BINARY_MISMATCHED] = { "binary-mismatched", "missing-symbols" },
  [PS_HEALTH_BINARY_UNVERIFIED] = { "binary-unverified", "missing-symbols" },
  [PS_HEALTH_BINARY_UNREADABLE] = { "binary-unreadable", "missing-symbols" },
  [PS_HEALTH_NO_DEBUG_INFO] = { "no-debug-info", "missing-symbols" },
  [PS_HEALTH_NO_JIT_SYMBOLS] = { "no-jit-symbols", "missing-symbols" },
  [PS_HEALTH_KERNEL_HIDDEN] = { "kernel-hidden", "missing-symbols" },
  [PS_HEALTH_UNMAPPED] = { "unmapped", "missing-symbols" },
  [PS_HEALTH_STACKS_CUT] = { "stacks-cut", "record-stacks" },
  [PS_HEALTH_STACKS_BROKEN] = { "stacks-broken", "record-stacks" },
  [PS_HEALTH_NO_FRAME_POINTERS] = { "no-frame-pointers", "record-stacks" },
  [PS_HEALTH_LOST] = { "lost", "record" },
  [PS_HEALTH_THROTTLED] = { "throttled", "record" },
  [PS_HEALTH_SANDBOX] = { "sandbox", "missing-symbols" },
};

static void
item_clear (gpointer data)
{
  PsHealthItem *item = data;

  g_free (item->title);
  g_free (item->detail);
  g_free (item->remedy);
  g_free (item->command);
}

/* The item is valid until the next one is added. */
static PsHealthItem *
add (Check *self,
     PsHealthKind kind,
     double share,
     const char *title,
     const char *detail,
     const char *remedy)
{
  PsHealthItem item = {
    kind,          TRUE, MIN (share, 1), g_strdup (title), g_strdup (detail), g_strdup (remedy),
    .dso = PS_NONE
  };

  g_array_append_val (self->items, item);
  return &g_array_index (self->items, PsHealthItem, self->items->len - 1);
}

/* Takes @title. The detail goes on with what the search for the binary had to say. */
static PsHealthItem *
add_for_dso (Check *self,
             PsHealthKind kind,
             guint32 dso,
             double share,
             char *title,
             const char *detail,
             const char *remedy)
{
  const GPtrArray *problems = self->profile->dsos[dso].status.problems;
  g_autoptr (GString) text = g_string_new (detail);
  PsHealthItem *item;

  for (guint i = 0; problems != NULL && i < problems->len; i++)
    g_string_append_printf (text, " %s", (const char *) problems->pdata[i]);

  item = add (self, kind, share, title, text->str, remedy);
  item->dso = dso;
  g_free (title);
  return item;
}

static void
check_file (Check *self)
{
  const PsProfile *profile = self->profile;

  for (guint i = 0; i < profile->warnings->len; i++)
    if (profile->info->damaged || i >= profile->info->warnings->len)
      add (self, PS_HEALTH_DAMAGED, 1, _ ("Part of the recording is missing or unreadable"),
           profile->warnings->pdata[i], NULL);
    else
      add (self, PS_HEALTH_NOTICE, 0, _ ("Part of the recording is not shown"),
           profile->warnings->pdata[i], NULL)
          ->serious = FALSE;
}

static void
check_samples (Check *self)
{
  const PsProfile *profile = self->profile;
  gboolean counts_each = TRUE, has_branches = profile->n_branches > 0;
  PsHealthItem *item;

  for (guint32 i = 0; i < profile->n_events; i++)
    counts_each &= profile->events[i].total.period <= profile->events[i].total.samples;

  if (profile->samples.n == 0)
    {
      add (self, PS_HEALTH_NO_SAMPLES, 1, _ ("The recording has no samples"),
           _ ("The program may have ended at once or stayed idle, or the event may never have "
              "occurred."),
           _ ("Record a longer run, or an event that this machine counts."))
          ->command = g_strdup ("perf record -e cpu-clock -g -- PROGRAM");
      return;
    }

  /* Where every occurrence is recorded, few samples are still an exact count. */
  if (profile->samples.n < FEW_SAMPLES && !counts_each)
    {
      g_autofree char *detail =
          g_strdup_printf (ngettext ("With %u sample, shares can be off by ten points or more.",
                                     "With %u samples, shares can be off by ten points or more.",
                                     profile->samples.n),
                           profile->samples.n);

      add (self, PS_HEALTH_FEW_SAMPLES, 1, _ ("Too few samples to judge"), detail,
           _ ("Record for longer, or at a higher frequency."))
          ->command = g_strdup ("perf record -F 10000 -g -- PROGRAM");
    }

  if (self->survey.ends[PS_STACK_END_NO_CHAIN] > 0.999 && !has_branches)
    {
      item = add (self, PS_HEALTH_NO_CHAINS, 1, _ ("The recording has no call chains"),
                  _ ("It shows where the cost was, but not who called that code."),
                  _ ("Record with call chains to get a call graph."));
      item->command = g_strdup ("perf record --call-graph dwarf -- PROGRAM");
      item->serious = FALSE;
    }
}

static gboolean
chose_buffer_size (const PsFileInfo *info)
{
  for (char **word = info->command_line; word != NULL && *word != NULL; word++)
    if (g_str_has_prefix (*word, "-m") || g_str_has_prefix (*word, "--mmap-pages"))
      return TRUE;
  return FALSE;
}

static void
check_losses (Check *self)
{
  const PsTotals *totals = &self->profile->totals;
  /* Newer kernels report one loss in both ways. */
  guint64 lost = MAX (totals->lost_samples, totals->lost_events);
  double share = (double) lost / ((double) lost + self->profile->samples.n + (lost == 0));

  if (share >= WRONG_SHARE / 10)
    {
      g_autofree char *number = ps_text_from_count (lost);
      g_autofree char *title = g_strdup_printf (
          ngettext ("%s record was lost", "%s records were lost", MIN (lost, 1000000)), number);
      PsHealthItem *item =
          add (self, PS_HEALTH_LOST, share, title,
               _ ("The kernel made records faster than perf could save them, so busy periods count "
                  "for too little."),
               _ ("Record with a larger buffer or a lower frequency."));

      item->command = g_strdup (chose_buffer_size (self->profile->info)
                                    ? "perf record -F 999 -g -- PROGRAM"
                                    : "perf record -m 16M -F 999 -g -- PROGRAM");
      item->serious = share >= WRONG_SHARE;
    }

  /* Each time, at least the rest of a timer tick goes unsampled. */
  share = (double) totals->throttles / MAX (self->profile->samples.n, 1);
  if (share >= WRONG_SHARE / 10)
    add (self, PS_HEALTH_THROTTLED, share, _ ("Sampling was throttled"),
         _ ("The kernel paused sampling because it took too much time, so totals are too low."),
         _ ("Record at a lower frequency, or raise kernel.perf_event_max_sample_rate."))
        ->serious = share >= WRONG_SHARE;
}

static void
check_binary (Check *self, guint32 id)
{
  const PsDso *dso = &self->profile->dsos[id];
  const PsDsoShares *shares = &self->survey.dsos[id];
  const PsBinaryStatus *status = &dso->status;
  gboolean is_system = dso->origin == PS_ORIGIN_SYSTEM;
  /* The C library is at the root of every stack, where its names hardly matter. */
  double share = is_system ? shares->self : shares->total;

  if (share < WRONG_SHARE)
    return;

  if (status->state == PS_BINARY_MISSING)
    add_for_dso (self, PS_HEALTH_BINARY_MISSING, id, share,
                 g_strdup_printf (_ ("%s was not found"), dso->name),
                 _ ("Its functions have no names."),
                 _ ("Add the folder that holds it, or a copy of the recorded machine’s root."));
  else if (status->state == PS_BINARY_MISMATCHED)
    add_for_dso (self, PS_HEALTH_BINARY_MISMATCHED, id, share,
                 g_strdup_printf (_ ("%s is not the build that was recorded"), dso->name),
                 _ ("Its names would be wrong, so they are not used."),
                 _ ("Add the folder that holds the recorded build, or record again."));
  else if (status->state == PS_BINARY_UNVERIFIED &&
           (status->newer || (!is_system && share >= DETAIL_SHARE)))
    add_for_dso (self, PS_HEALTH_BINARY_UNVERIFIED, id, share,
                 g_strdup_printf (_ ("%s cannot be verified"), dso->name),
                 status->newer
                     ? _ ("There is no build ID to check it by, and the file is newer than "
                          "the recording. If it was rebuilt, its names are wrong.")
                     : _ ("There is no build ID to check it by. If it was rebuilt, its "
                          "names are wrong."),
                 _ ("Link with -Wl,--build-id, and record with --buildid-mmap."))
        ->serious = status->newer;

  if (status->state < PS_BINARY_UNVERIFIED || share < DETAIL_SHARE ||
      self->profile->detail < PS_DETAIL_INLINES || dso->origin == PS_ORIGIN_JIT)
    return;

  if (status->state == PS_BINARY_VERIFIED && status->problems != NULL && status->problems->len > 0)
    add_for_dso (self, PS_HEALTH_BINARY_UNREADABLE, id, share,
                 g_strdup_printf (_ ("Not all debug information of %s can be used"), dso->name),
                 _ ("Some inlined functions and source lines may be missing."), NULL)
        ->serious = FALSE;
  else if (!status->has_debug_info && (!is_system || shares->unnamed >= DETAIL_SHARE))
    add_for_dso (
        self, PS_HEALTH_NO_DEBUG_INFO, id, share,
        g_strdup_printf (_ ("%s has no debug information"), dso->name),
        shares->unnamed >= WRONG_SHARE
            ? _ ("Some of its functions have no names, and none has lines or inlined frames.")
            : _ ("Its inlined functions count as their callers, and it has no source lines."),
        _ ("Build it with -g, install its debug package, or set a debuginfod server."))
        ->serious = FALSE;
}

static void
check_kernel (Check *self)
{
  const PsProfile *profile = self->profile;
  guint32 worst = PS_NONE;
  double share = 0;

  for (guint32 id = 0; id < profile->n_dsos; id++)
    if (profile->dsos[id].origin == PS_ORIGIN_KERNEL)
      {
        share += self->survey.dsos[id].unnamed;
        if (worst == PS_NONE || self->survey.dsos[id].unnamed > self->survey.dsos[worst].unnamed)
          worst = id;
      }

  if (share >= WRONG_SHARE)
    add_for_dso (self, PS_HEALTH_KERNEL_HIDDEN, worst, share,
                 g_strdup (_ ("Kernel functions have no names")),
                 _ ("The recorded kernel’s symbols could not be had."),
                 _ ("Save the symbols on the recorded machine before it restarts, and choose that "
                    "file as kallsyms; or choose the kernel’s vmlinux."))
        ->command = g_strdup ("sudo cat /proc/kallsyms > kallsyms");
}

static void
check_names (Check *self)
{
  const PsProfile *profile = self->profile;
  double unnamed = 0;

  for (guint32 id = 1; id < profile->n_dsos; id++)
    {
      const PsDso *dso = &profile->dsos[id];

      if (dso->status.state == PS_BINARY_MISSING)
        unnamed += self->survey.dsos[id].unnamed;

      if (dso->kind == PS_DSO_FILE)
        check_binary (self, id);
      else if (dso->kind == PS_DSO_JIT && self->survey.dsos[id].unnamed >= WRONG_SHARE)
        add_for_dso (self, PS_HEALTH_NO_JIT_SYMBOLS, id, self->survey.dsos[id].unnamed,
                     g_strdup_printf (_ ("Generated code in %s has no names"), dso->name),
                     _ ("No perf map or jitdump file covers it."),
                     _ ("Have the runtime write one: node --perf-basic-prof, python -X perf, "
                        "java -XX:+DumpPerfMapAtExit, or DOTNET_PerfMapEnabled=1."));
      else if (dso->status.has_symbols && dso->status.problems != NULL &&
               dso->status.problems->len > 0 && self->survey.dsos[id].total >= WRONG_SHARE)
        add_for_dso (self, PS_HEALTH_BINARY_UNVERIFIED, id, self->survey.dsos[id].total,
                     g_strdup_printf (_ ("The names in %s may be wrong"), dso->name),
                     _ ("Their source could not be fully checked."), NULL);
    }

  check_kernel (self);

  if (self->survey.dsos[0].self >= WRONG_SHARE)
    add (self, PS_HEALTH_UNMAPPED, self->survey.dsos[0].self,
         _ ("Some samples are in no known mapping"),
         _ ("The recording does not say what code was at their addresses. They may be a guest’s or "
            "a "
            "hidden kernel’s, or the records of their mappings were lost."),
         _ ("Record as root, with a larger buffer, and with --proc-map-timeout for large "
            "processes."));

  if (unnamed >= WRONG_SHARE && g_file_test ("/.flatpak-info", G_FILE_TEST_EXISTS))
    add (self, PS_HEALTH_SANDBOX, unnamed, _ ("The sandbox hides some files"),
         _ ("A Flatpak cannot see the host’s /tmp, /boot or kernel symbols."),
         _ ("Copy perf maps, binaries and kallsyms to the folder that holds the recording."))
        ->serious = FALSE;
}

static void
check_cut_stacks (Check *self)
{
  const double *ends = self->survey.ends;
  const char *title = _ ("Some stacks are cut short");
  guint32 size = 0;

  for (guint32 i = 0; i < self->profile->n_events; i++)
    size = MAX (size, self->profile->events[i].attr->sample_stack_user);

  if (ends[PS_STACK_END_COPY_FULL] >= WRONG_SHARE)
    {
      g_autofree char *detail = g_strdup_printf (_ ("Their copies of %u bytes ran out. They start "
                                                    "at [truncated], and their outer functions "
                                                    "count for too little."),
                                                 size);
      gboolean can_grow = size < LARGEST_STACK_COPY;

      add (self, PS_HEALTH_STACKS_CUT, ends[PS_STACK_END_COPY_FULL], title, detail,
           can_grow ? _ ("Record with larger copies.")
                    : _ ("Copies cannot be larger. Build with -fno-omit-frame-pointer, and record "
                         "frame pointers."))
          ->command = can_grow ? g_strdup_printf ("perf record --call-graph dwarf,%u -- PROGRAM",
                                                  MIN (MAX (size, 2048) * 4, LARGEST_STACK_COPY))
                               : g_strdup ("perf record --call-graph fp -- PROGRAM");
    }

  if (ends[PS_STACK_END_CHAIN_FULL] >= WRONG_SHARE)
    add (self, PS_HEALTH_STACKS_CUT, ends[PS_STACK_END_CHAIN_FULL], title,
         _ ("They reached the limit on the length of a chain. They start at [truncated], and their "
            "outer functions count for too little."),
         _ ("Raise the limit, and record again."))
        ->command = g_strdup ("sudo sysctl kernel.perf_event_max_stack=1024");

  if (ends[PS_STACK_END_LBR_FULL] >= WRONG_SHARE)
    add (self, PS_HEALTH_STACKS_CUT, ends[PS_STACK_END_LBR_FULL], title,
         _ ("They are deeper than the processor’s branch record. They start at [truncated], and "
            "their outer functions count for too little."),
         _ ("Record stack copies or frame pointers."))
        ->command = g_strdup ("perf record --call-graph dwarf -- PROGRAM");
}

static void
check_broken_stacks (Check *self)
{
  const PsHealthSurvey *survey = &self->survey;
  double failed = 0;
  PsStackEnd commonest = PS_STACK_END_NO_COPY;

  for (PsStackEnd end = PS_STACK_END_NO_COPY; end <= PS_STACK_END_UNSUPPORTED; end++)
    {
      failed += survey->ends[end];
      if (survey->ends[end] > survey->ends[commonest])
        commonest = end;
    }

  if (failed >= DETAIL_SHARE)
    add (self, PS_HEALTH_STACKS_BROKEN, failed,
         _ ("Some stacks could not be unwound to their start"), ps_stack_end_describe (commonest),
         commonest == PS_STACK_END_NO_BINARY ? _ ("Add the folders that hold the missing binaries.")
         : commonest == PS_STACK_END_NO_RULE
             ? _ ("Build with -fasynchronous-unwind-tables or -fno-omit-frame-pointer.")
             : _ ("Build with -fno-omit-frame-pointer, and record frame pointers."));

  if (survey->broken_chains >= BROKEN_CHAIN_SHARE)
    {
      g_autofree char *detail = NULL;
      guint32 worst = 0;

      for (guint32 id = 0; id < self->profile->n_dsos; id++)
        if (survey->dsos[id].breaks > survey->dsos[worst].breaks)
          worst = id;

      detail = g_strdup_printf (_ ("Many end too early, most often in %s, which seems to have no "
                                   "frame pointers. Callers are missing or wrong."),
                                self->profile->dsos[worst].name);
      add (self, PS_HEALTH_NO_FRAME_POINTERS, survey->broken_chains, _ ("Call chains look broken"),
           detail, _ ("Build with -fno-omit-frame-pointer, or record stack copies."))
          ->command = g_strdup ("perf record --call-graph dwarf -- PROGRAM");
    }
}

static int
compare_items (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const PsHealthItem *) b)->share, ((const PsHealthItem *) a)->share);
}

GArray *
ps_health_check (const PsProfile *profile)
{
  Check self = { profile, .items = g_array_new (FALSE, FALSE, sizeof (PsHealthItem)) };

  g_array_set_clear_func (self.items, item_clear);
  ps_health_survey_init (&self.survey, profile);

  check_file (&self);
  check_samples (&self);
  check_losses (&self);
  check_names (&self);
  check_cut_stacks (&self);
  check_broken_stacks (&self);

  ps_health_survey_clear (&self.survey);
  ps_sort (self.items->data, self.items->len, sizeof (PsHealthItem), compare_items, NULL);
  return self.items;
}

const char *
ps_health_kind_to_string (PsHealthKind kind)
{
  return kinds[kind].word;
}

const char *
ps_health_kind_get_help_page (PsHealthKind kind)
{
  return kinds[kind].help_page;
}
