#include "config.h"

#include "ps-health-private.h"

#include <glib/gi18n.h>

#include "ps-sort.h"

/* Of one kind, so many binaries get a finding each. The others share one. */
#define MOST_NAMED 4

typedef struct
{
  guint32 dso;
  double share;
} Suspect;

/* What can be wrong with a binary. */
typedef enum
{
  FAULT_MISSING,
  FAULT_MISMATCHED,
  FAULT_NEWER, /* unverified, and changed since the recording */
  FAULT_UNVERIFIED,
  FAULT_UNREADABLE,
  FAULT_NO_DEBUG_INFO,
  N_FAULTS,
} Fault;

static const struct
{
  PsHealthKind kind;
  gboolean serious;
} faults[N_FAULTS] = {
  [FAULT_MISSING] = { PS_HEALTH_BINARY_MISSING, TRUE },
  [FAULT_MISMATCHED] = { PS_HEALTH_BINARY_MISMATCHED, TRUE },
  [FAULT_NEWER] = { PS_HEALTH_BINARY_UNVERIFIED, TRUE },
  [FAULT_UNVERIFIED] = { PS_HEALTH_BINARY_UNVERIFIED, FALSE },
  [FAULT_UNREADABLE] = { PS_HEALTH_BINARY_UNREADABLE, FALSE },
  [FAULT_NO_DEBUG_INFO] = { PS_HEALTH_NO_DEBUG_INFO, FALSE },
};

/* The C library or a language's runtime is at the root of every stack, where its names hardly
 * matter. So it counts by its self cost, and any other binary by its total. */
static gboolean
is_foundation (const PsDso *dso)
{
  return dso->origin == PS_ORIGIN_SYSTEM || ps_runtime_of_dso (dso->path) != PS_RUNTIME_NONE;
}

static gboolean
has_problems (const PsDso *dso)
{
  return dso->status.problems != NULL && dso->status.problems->len > 0;
}

static gboolean
has_fault (const PsHealthCheck *self, guint32 id, Fault fault)
{
  const PsDso *dso = &self->profile->dsos[id];
  const PsBinaryStatus *status = &dso->status;
  gboolean wants_detail = status->state >= PS_BINARY_UNVERIFIED &&
                          self->profile->detail >= PS_DETAIL_INLINES &&
                          dso->origin != PS_ORIGIN_JIT;
  gboolean is_unreadable =
      status->state == PS_BINARY_VERIFIED && has_problems (dso) && status->cause != PS_CAUSE_SERVER;

  switch (fault)
    {
    case FAULT_MISSING:
      return status->state == PS_BINARY_MISSING;
    case FAULT_MISMATCHED:
      return status->state == PS_BINARY_MISMATCHED;
    case FAULT_NEWER:
      return status->state == PS_BINARY_UNVERIFIED && status->newer;
    case FAULT_UNVERIFIED:
      return status->state == PS_BINARY_UNVERIFIED && !status->newer && !is_foundation (dso);
    case FAULT_UNREADABLE:
      return wants_detail && is_unreadable;
    default:
      return wants_detail && !is_unreadable && !status->has_debug_info &&
             (!is_foundation (dso) || self->shares.dsos[id].unnamed >= DETAIL_SHARE);
    }
}

static char *
make_title (Fault fault, const char *name)
{
  switch (fault)
    {
    case FAULT_MISSING:
      return g_strdup_printf (_ ("%s was not found"), name);
    case FAULT_MISMATCHED:
      return g_strdup_printf (_ ("%s is not the build that was recorded"), name);
    case FAULT_NEWER:
    case FAULT_UNVERIFIED:
      return g_strdup_printf (_ ("%s cannot be verified"), name);
    case FAULT_UNREADABLE:
      return g_strdup_printf (_ ("Not all debug information of %s can be used"), name);
    default:
      return g_strdup_printf (_ ("%s has no debug information"), name);
    }
}

static char *
make_group_title (Fault fault, guint n)
{
  switch (fault)
    {
    case FAULT_MISSING:
      return g_strdup_printf (ngettext ("%u binary was not found", "%u binaries were not found", n),
                              n);
    case FAULT_MISMATCHED:
      return g_strdup_printf (ngettext ("%u binary is not the build that was recorded",
                                        "%u binaries are not the builds that were recorded", n),
                              n);
    case FAULT_NEWER:
    case FAULT_UNVERIFIED:
      return g_strdup_printf (
          ngettext ("%u binary cannot be verified", "%u binaries cannot be verified", n), n);
    case FAULT_UNREADABLE:
      return g_strdup_printf (ngettext ("Not all debug information of %u binary can be used",
                                        "Not all debug information of %u binaries can be used", n),
                              n);
    default:
      return g_strdup_printf (ngettext ("%u binary has no debug information",
                                        "%u binaries have no debug information", n),
                              n);
    }
}

static const char *
find_detail (const PsHealthCheck *self, Fault fault, guint32 dso)
{
  switch (fault)
    {
    case FAULT_MISSING:
      return _ ("Its functions have no names.");
    case FAULT_MISMATCHED:
      return _ ("Its names would be wrong, so they are not used.");
    case FAULT_NEWER:
      return _ ("The recording has no build ID to check it by, and the file is newer than the "
                "recording. If it was rebuilt, its names are wrong.");
    case FAULT_UNVERIFIED:
      return _ ("The recording has no build ID to check it by. If it was rebuilt, its names are "
                "wrong.");
    case FAULT_UNREADABLE:
      return _ ("Some inlined functions and source lines may be missing.");
    default:
      return self->shares.dsos[dso].unnamed >= WRONG_SHARE
                 ? _ ("Some of its functions have no names, and none has lines or inlined frames.")
                 : _ ("Its inlined functions count as their callers, and it has no source lines.");
    }
}

static const char *
find_remedy (Fault fault, PsBinaryCause cause)
{
  if (cause == PS_CAUSE_DENIED)
    return _ ("Get permission to read it, or add a folder that holds a copy.");
  if (cause == PS_CAUSE_SERVER)
    return _ ("Check the debuginfod server and open the recording again, or add the folder that "
              "holds the file.");

  switch (fault)
    {
    case FAULT_MISSING:
    case FAULT_MISMATCHED:
      return (fault == FAULT_MISSING && cause != PS_CAUSE_REPLACED) || cause == PS_CAUSE_ELSEWHERE
                 ? _ ("Add the folder that holds it, or a copy of the recorded machine’s root.")
                 : _ ("Add the folder that holds the recorded build, or record again.");
    case FAULT_NEWER:
    case FAULT_UNVERIFIED:
      return cause == PS_CAUSE_NO_ID
                 ? _ ("Link with -Wl,--build-id, and record with --buildid-mmap.")
                 : _ ("Record with --buildid-mmap, so that perf notes every build ID.");
    case FAULT_UNREADABLE:
      return NULL;
    default:
      return _ ("Build it with -g, install its debug package, or set a debuginfod server.");
    }
}

/* One finding for the @n binaries at @suspects, which speaks of the first. */
static void
report (PsHealthCheck *self, Fault fault, const Suspect *suspects, guint n, double share)
{
  const PsDso *dsos = self->profile->dsos, *first = &dsos[suspects->dso];
  g_autofree char *title = n > 1 ? make_group_title (fault, n) : make_title (fault, first->name);
  g_autoptr (GString) detail = g_string_new (NULL);
  PsHealthItem *item;

  if (n > 1)
    /* Translators: %s is a program or library. Sentences about it follow. */
    g_string_printf (detail, _ ("Each has little of the cost, and %s the most."), first->name);
  g_string_append_printf (detail, "%s%s", n > 1 ? " " : "",
                          find_detail (self, fault, suspects->dso));

  item = ps_health_add (self, faults[fault].kind, share, title, detail->str,
                        find_remedy (fault, first->status.cause));
  item->serious = faults[fault].serious;
  if (item->kind == PS_HEALTH_BINARY_UNVERIFIED)
    item->command = ps_health_spell_with (self, "buildid-mmap", NULL);
  ps_health_blame_dso (self, item, suspects->dso);
}

/* A stack that has several of them counts once. */
static double
sum_suspects (const PsHealthCheck *self, const Suspect *suspects, guint n)
{
  const PsProfile *profile = self->profile;
  g_autofree guint8 *by_dso = g_new0 (guint8, profile->n_dsos);
  g_autofree guint8 *rules = g_new (guint8, profile->n_functions);

  for (guint i = 0; i < n; i++)
    by_dso[suspects[i].dso] =
        is_foundation (&profile->dsos[suspects[i].dso]) ? PS_COUNT_AS_LEAF : PS_COUNT_ANYWHERE;
  for (guint32 i = 0; i < profile->n_functions; i++)
    rules[i] = by_dso[profile->functions[i].dso];
  return ps_health_shares_sum (&self->shares, rules);
}

static int
compare_suspects (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const Suspect *) b)->share, ((const Suspect *) a)->share);
}

static void
check_fault (PsHealthCheck *self, Fault fault)
{
  const PsProfile *profile = self->profile;
  g_autofree Suspect *suspects = g_new (Suspect, profile->n_dsos);
  double least = faults[fault].serious ? WRONG_SHARE : DETAIL_SHARE, rest = 0;
  guint n = 0, named = 0;

  for (guint32 id = 1; id < profile->n_dsos; id++)
    if (profile->dsos[id].kind == PS_DSO_FILE && self->shares.dsos[id].total > 0 &&
        has_fault (self, id, fault))
      {
        const PsDsoShares *shares = &self->shares.dsos[id];

        suspects[n] =
            (Suspect){ id, is_foundation (&profile->dsos[id]) ? shares->self : shares->total };
        n += suspects[n].share > 0;
      }

  ps_sort (suspects, n, sizeof *suspects, compare_suspects, NULL);
  for (; named < MIN (n, MOST_NAMED) && suspects[named].share >= least; named++)
    report (self, fault, &suspects[named], 1, suspects[named].share);

  /* The plain sum is quick, and never too low. */
  for (guint i = named; i < n; i++)
    rest += suspects[i].share;
  if (rest >= least)
    rest = sum_suspects (self, suspects + named, n - named);
  if (rest >= least)
    report (self, fault, suspects + named, n - named, rest);
}

static void
check_kernel (PsHealthCheck *self)
{
  const PsProfile *profile = self->profile;
  const PsDsoShares *shares = self->shares.dsos;
  guint32 worst = PS_NONE;
  PsHealthItem *item;
  double share = 0;

  for (guint32 id = 0; id < profile->n_dsos; id++)
    if (profile->dsos[id].origin == PS_ORIGIN_KERNEL)
      {
        share += shares[id].unnamed;
        if (worst == PS_NONE || shares[id].unnamed > shares[worst].unnamed)
          worst = id;
      }

  if (share < WRONG_SHARE)
    return;

  item = ps_health_add (
      self, PS_HEALTH_KERNEL_HIDDEN, share, _ ("Kernel functions have no names"),
      _ ("The recorded kernel’s symbols could not be had."),
      _ ("Save the symbols on the recorded machine before it restarts, and choose that "
         "file as kallsyms; or choose the kernel’s vmlinux."));
  item->command = g_strdup ("sudo cat /proc/kallsyms > kallsyms");
  ps_health_blame_dso (self, item, worst);
}

/* The kernel's and generated code's lists of symbols have no build ID. */
static void
check_symbol_lists (PsHealthCheck *self)
{
  const PsProfile *profile = self->profile;
  const PsDsoShares *shares = self->shares.dsos;
  g_autofree Suspect *suspects = g_new (Suspect, profile->n_dsos);
  g_autofree char *title = NULL;
  double share;
  guint n = 0;

  for (guint32 id = 1; id < profile->n_dsos; id++)
    {
      const PsDso *dso = &profile->dsos[id];
      gboolean is_told_elsewhere =
          dso->kind == PS_DSO_JIT &&
          (shares[id].unnamed >= WRONG_SHARE || dso->status.cause == PS_CAUSE_NO_CLOCK);

      if (dso->kind != PS_DSO_FILE && dso->status.has_symbols && has_problems (dso) &&
          !is_told_elsewhere)
        suspects[n++] = (Suspect){ id, shares[id].total };
    }

  share = n > 0 ? sum_suspects (self, suspects, n) : 0;
  if (share < WRONG_SHARE)
    return;

  ps_sort (suspects, n, sizeof *suspects, compare_suspects, NULL);
  title = g_strdup_printf (_ ("The names in %s may be wrong"), profile->dsos[suspects->dso].name);
  ps_health_blame_dso (self,
                       ps_health_add (self, PS_HEALTH_BINARY_UNVERIFIED, share, title,
                                      _ ("Their source could not be fully checked."), NULL),
                       suspects->dso);
}

static void
check_mappings (PsHealthCheck *self)
{
  const PsTotals *totals = &self->profile->totals;
  const char *title = _ ("Some samples are in no known mapping");
  double share = self->shares.dsos[0].self;
  PsRecordLine *line;

  if (share < WRONG_SHARE)
    return;

  self->mappings_overwritten = self->event->overwritten;
  if (self->mappings_overwritten)
    {
      line = ps_health_start_line (self);
      ps_record_line_remove (line, "overwrite");
      ps_record_line_remove (line, "tail-synthesize");
      ps_health_add (
          self, PS_HEALTH_UNMAPPED, share, title,
          _ ("With --overwrite, newer samples took the place of the records that say "
             "what code the program had loaded."),
          _ ("Record without --overwrite, or attach with -p once the program is running."))
          ->command = ps_health_spell_line (line);
    }
  else if (totals->lost_events > 0)
    ps_health_add (self, PS_HEALTH_UNMAPPED, share, title,
                   _ ("The records that say what code was at their addresses may be among those "
                      "that were lost."),
                   _ ("Record with a larger buffer or a lower frequency."));
  else
    ps_health_add (
        self, PS_HEALTH_UNMAPPED, share, title,
        _ ("The recording does not say what code was at their addresses. They may be a "
           "guest’s or a hidden kernel’s, or perf gave up on a large process’s mappings."),
        _ ("Record as root, and with --proc-map-timeout for large processes."));
}

/* Only the file's maker could have named these. */
static void
check_unnamed (PsHealthCheck *self)
{
  const PsProfile *profile = self->profile;
  g_autofree guint8 *rules = g_new0 (guint8, profile->n_functions);
  double share;

  if (profile->info->format == PS_FILE_PERF_DATA)
    return;

  for (guint32 i = 0; i < profile->n_functions; i++)
    if (profile->dsos[profile->functions[i].dso].kind != PS_DSO_FILE &&
        g_str_equal (profile->functions[i].name, profile->functions[PS_FUNCTION_UNKNOWN].name))
      rules[i] = PS_COUNT_AS_LEAF;

  if ((share = ps_health_shares_sum (&self->shares, rules)) >= WRONG_SHARE)
    ps_health_add (self, PS_HEALTH_UNMAPPED, share, _ ("Some code has no names"),
                   _ ("The file gives neither names for it, nor build IDs to find them by."),
                   _ ("Make the file again where the binaries and their symbols are, or open the "
                      "recording that it was made from."));
}

static void
check_sandbox (PsHealthCheck *self)
{
  double unnamed = 0;

  for (guint32 id = 1; id < self->profile->n_dsos; id++)
    if (self->profile->dsos[id].status.state == PS_BINARY_MISSING)
      unnamed += self->shares.dsos[id].unnamed;

  if (unnamed >= WRONG_SHARE && g_file_test ("/.flatpak-info", G_FILE_TEST_EXISTS))
    ps_health_add (
        self, PS_HEALTH_SANDBOX, unnamed, _ ("The sandbox hides some files"),
        _ ("A Flatpak cannot see the host’s /tmp, /boot or kernel symbols."),
        _ ("Copy perf maps, binaries and kallsyms to the folder that holds the recording."))
        ->serious = FALSE;
}

void
ps_health_check_binaries (PsHealthCheck *self)
{
  for (Fault fault = 0; fault < N_FAULTS; fault++)
    check_fault (self, fault);
  check_unnamed (self);
  if (self->profile->info->format != PS_FILE_PERF_DATA)
    return;

  check_kernel (self);
  check_symbol_lists (self);
  check_mappings (self);
  check_sandbox (self);
}
