#include "config.h"

#include "ps-ratios.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#include "ps-event-names.h"
#include "ps-key-table.h"
#include "ps-metric.h"

static const struct
{
  const char *name, *title, *description, *formula, *unit;
} built_in[] = {
  /* Translators: instructions per cycle; a column title */
  { "ipc", N_ ("IPC"), N_ ("Instructions per cycle"), "instructions / cycles", "" },
  { "cache_miss_rate", N_ ("Cache Misses"), N_ ("Share of cache references that missed"),
    "cache\\-misses / cache\\-references", "%" },
  { "branch_miss_rate", N_ ("Branch Misses"), N_ ("Share of branches that were mispredicted"),
    "branch\\-misses / branches", "%" },
  { "l1d_miss_rate", N_ ("L1D Misses"), N_ ("Share of level 1 data cache reads that missed"),
    "L1\\-dcache\\-load\\-misses / L1\\-dcache\\-loads", "%" },
  { "l1i_miss_rate", N_ ("L1I Misses"), N_ ("Share of level 1 instruction cache reads that missed"),
    "L1\\-icache\\-load\\-misses / L1\\-icache\\-loads", "%" },
  { "llc_miss_rate", N_ ("LLC Misses"), N_ ("Share of last-level cache reads that missed"),
    "LLC\\-load\\-misses / LLC\\-loads", "%" },
  { "dtlb_miss_rate", N_ ("dTLB Misses"), N_ ("Share of data TLB reads that missed"),
    "dTLB\\-load\\-misses / dTLB\\-loads", "%" },
  { "itlb_miss_rate", N_ ("iTLB Misses"), N_ ("Share of instruction TLB reads that missed"),
    "iTLB\\-load\\-misses / iTLB\\-loads", "%" },
  { "frontend_stall_rate", N_ ("Front-End Stalls"),
    N_ ("Share of cycles spent waiting for instructions"), "stalled\\-cycles\\-frontend / cycles",
    "%" },
  { "backend_stall_rate", N_ ("Back-End Stalls"),
    N_ ("Share of cycles spent waiting for data or execution units"),
    "stalled\\-cycles\\-backend / cycles", "%" },
  { "cache_mpki", N_ ("Cache MPKI"), N_ ("Cache misses per thousand instructions"),
    "1000 * cache\\-misses / instructions", "" },
  { "branch_mpki", N_ ("Branch MPKI"), N_ ("Mispredicted branches per thousand instructions"),
    "1000 * branch\\-misses / instructions", "" },
};

/* Finds the events of formulas among those that were counted where and as `scope` was. */
typedef struct
{
  const PsProfile *profile;
  const PsCatalog *catalog;
  const PsEvent *scope;
  gboolean sums_cores;  /* the scope is all the kinds of core that it was counted on */
  const guint64 *cores; /* see list_cores() */
  gboolean hybrid;      /* the events are on more than one kind of core */
  const char *pmu;      /* of the metric at hand */
  GHashTable *found;    /* for this scope: from a PMU and a name to the event */
  GPtrArray *ratios;
  GPtrArray *scopes;    /* the PsEvent that each of those was found for */
  const guint64 *files; /* see hash_files() */
} Binder;

static void
clear_ratio (gpointer data)
{
  PsRatio *self = data;

  g_free (self->name);
  g_free (self->title);
  g_free (self->description);
  g_free (self->formula);
  g_free (self->unit);
  g_array_unref (self->events);
  ps_expr_free (self->expr);
}

PsRatio *
ps_ratio_ref (PsRatio *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ps_ratio_unref (PsRatio *self)
{
  g_atomic_rc_box_release_full (self, clear_ratio);
}

#define LEVELS (PS_HAS_USER_CODE | PS_HAS_KERNEL_CODE)

/* For each event that starts a sum, a bit for each kind of core in it. */
static guint64 *
list_cores (const PsProfile *profile)
{
  g_autoptr (GPtrArray) kinds = g_ptr_array_new ();
  guint64 *cores = g_new0 (guint64, profile->n_events);

  for (const PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    {
      guint bit = kinds->len;

      if (event->core == NULL)
        continue;
      if (!g_ptr_array_find_with_equal_func (kinds, event->core, g_str_equal, &bit) && bit < 63)
        g_ptr_array_add (kinds, (gpointer) event->core);
      cores[event->whole] |= G_GUINT64_CONSTANT (1) << bit;
    }

  return cores;
}

static gboolean
has_cores_of_scope (const Binder *self, const PsEvent *event)
{
  if (self->sums_cores)
    return self->cores[event->whole] == self->cores[self->scope->whole];
  return !self->hybrid || g_strcmp0 (event->core, self->scope->core) == 0;
}

static gboolean
has_levels_of_scope (const Binder *self, const PsEvent *event, const char *modifiers)
{
  PsContents levels = (strchr (modifiers, 'u') != NULL ? PS_HAS_USER_CODE : 0) |
                      (strchr (modifiers, 'k') != NULL ? PS_HAS_KERNEL_CODE : 0);

  /* ":R" asks for a latency, which is no count. */
  return strchr (modifiers, 'R') == NULL &&
         (event->has & LEVELS) == (levels != 0 ? levels : self->scope->has & LEVELS);
}

static guint32
find_event (Binder *self, const char *name)
{
  g_autofree char *key = g_strconcat (self->pmu, "\n", name, NULL);
  g_autoptr (PsEventUse) use = NULL;
  guint32 found = PS_NONE;
  gpointer known;

  if (g_hash_table_lookup_extended (self->found, key, NULL, &known))
    return GPOINTER_TO_UINT (known);

  use = ps_event_use_parse (self->catalog, self->pmu, name);
  for (guint32 i = 0; i < self->profile->n_events && found == PS_NONE; i++)
    {
      const PsEvent *event = &self->profile->events[i];

      if (event->total.period == 0 || !has_levels_of_scope (self, event, use->modifiers) ||
          !ps_event_counts (event, use, self->catalog->kind))
        continue;

      if (self->sums_cores)
        event = &self->profile->events[event->whole];
      if (has_cores_of_scope (self, event))
        found = event - self->profile->events;
    }

  g_hash_table_insert (self->found, g_steal_pointer (&key), GUINT_TO_POINTER (found));
  return found;
}

static double
get_literal (const PsFileInfo *info, const char *name)
{
  double n_cores = info->n_cores > 0 ? (double) info->n_cores : NAN;
  double n_cpus = info->n_cpus > 0 ? (double) info->n_cpus : NAN;
  double threads_per_core = n_cpus / n_cores;

  if (g_str_equal (name, "num_cpus") || g_str_equal (name, "num_cpus_online"))
    return n_cpus;
  if (g_str_equal (name, "num_cores"))
    return n_cores;
  if (g_str_equal (name, "num_packages") && info->n_packages > 0)
    return info->n_packages;
  if (g_str_equal (name, "threads_per_core") || isnan (threads_per_core))
    return ceil (threads_per_core);
  if (g_str_equal (name, "smt_on"))
    return threads_per_core > 1;

  /* A function's samples are those of one hardware thread. */
  return g_str_equal (name, "core_wide") ? (double) (threads_per_core <= 1) : NAN;
}

/* What is the same for every function. */
static double
get_constant (const PsExprNode *leaf, gpointer data)
{
  Binder *self = data;

  if (leaf->op == PS_EXPR_LITERAL)
    return get_literal (self->profile->info, leaf->name);
  if (leaf->op == PS_EXPR_HAS_EVENT)
    return find_event (self, leaf->name) != PS_NONE;
  if (leaf->op == PS_EXPR_IS_CPU && self->catalog->kind != PS_CPU_UNKNOWN)
    return ps_cpu_id_matches (leaf->name, self->catalog->cpu);
  return NAN;
}

static guint
find_slot (const GArray *events, guint32 event)
{
  guint slot = 0;

  while (slot < events->len && g_array_index (events, guint32, slot) != event)
    slot++;
  return slot;
}

/* The events that @expr needs, or NULL when some value is missing. Its leaves become numbers, but
 * for the events, whose `number` is their place in the result. */
static GArray *
bind (Binder *self, PsExpr *expr)
{
  g_autoptr (GPtrArray) needed = ps_expr_list_needed (expr, get_constant, self);
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < needed->len; i++)
    {
      const PsExprNode *leaf = needed->pdata[i];
      guint32 event = leaf->op == PS_EXPR_NAME ? find_event (self, leaf->name) : PS_NONE;

      if (event == PS_NONE && isnan (get_constant (leaf, self)))
        return NULL;
      if (event != PS_NONE && find_slot (events, event) == events->len)
        g_array_append_val (events, event);
    }

  for (guint i = 0; i < expr->nodes->len; i++)
    {
      PsExprNode *node = ps_expr_node (expr, i);
      guint slot = node->op == PS_EXPR_NAME ? find_slot (events, find_event (self, node->name))
                                            : events->len;

      if (slot < events->len)
        *node = (PsExprNode){ .op = PS_EXPR_NAME, .number = slot };
      else if (node->name != NULL)
        *node = (PsExprNode){ .op = PS_EXPR_NUMBER, .number = get_constant (node, self) };
    }

  /* A formula over one event only restates its count. */
  return events->len > 1 ? g_steal_pointer (&events) : NULL;
}

/* The members of a group are on the counters together, so their ratios hold. */
static gboolean
is_multiplexed (const Binder *self, const GArray *slots)
{
  const PsEvent *events = self->profile->events;
  gboolean apart = FALSE, crowded = FALSE;

  for (guint slot = 0; slot < slots->len; slot++)
    {
      guint32 first = g_array_index (slots, guint32, slot);

      apart |= events[first].leader != events[g_array_index (slots, guint32, 0)].leader;
      for (guint32 i = first; i < (self->sums_cores ? self->profile->n_events : first + 1); i++)
        if (i == first || events[i].whole == first)
          crowded |= ps_profile_may_be_multiplexed (self->profile, i);
    }

  return apart && crowded;
}

/* For each event, a hash of the set of files that have samples of it on any kind of core. */
static guint64 *
hash_files (const PsProfile *profile)
{
  guint64 *hashes = g_new0 (guint64, profile->n_events + 1);
  g_auto (PsKeyTable) seen = { 0 };

  for (guint32 row = 0; (profile->has & PS_HAS_FILES) && row < profile->samples.n; row++)
    {
      guintptr file = (guintptr) profile->threads[profile->samples.thread[row]].file;
      guint32 whole = profile->events[profile->samples.event[row]].whole, n = seen.n;

      if (ps_key_table_intern (&seen, (PsKey){ file, whole }) == n)
        hashes[whole] += ps_hash64 (file);
    }
  return hashes;
}

/* One file's instructions over two files' cycles would be no ratio. */
static gboolean
are_of_the_same_files (const Binder *self, const GArray *slots)
{
  const PsEvent *events = self->profile->events;
  guint64 first = self->files[events[g_array_index (slots, guint32, 0)].whole];

  for (guint slot = 1; slot < slots->len; slot++)
    if (self->files[events[g_array_index (slots, guint32, slot)].whole] != first)
      return FALSE;
  return TRUE;
}

/* Takes @expr. */
static PsRatio *
add_ratio (Binder *self, const char *name, PsExpr *expr)
{
  g_autoptr (PsExpr) owned = expr;
  g_autoptr (GArray) events = bind (self, expr);
  PsRatio *ratio;

  if (events == NULL || !are_of_the_same_files (self, events))
    return NULL;

  for (guint i = 0; i < self->ratios->len; i++)
    {
      const PsRatio *other = self->ratios->pdata[i];

      if (g_ascii_strcasecmp (other->name, name) == 0 && other->sums_cores == self->sums_cores &&
          (self->scopes->pdata[i] == self->scope ||
           (other->events->len == events->len &&
            memcmp (other->events->data, events->data, events->len * sizeof (guint32)) == 0)))
        return NULL;
    }

  ratio = g_atomic_rc_box_new0 (PsRatio);
  ratio->name = g_strdup (name);
  ratio->core = self->hybrid && !self->sums_cores ? self->scope->core : NULL;
  ratio->sums_cores = self->sums_cores;
  ratio->multiplexed = is_multiplexed (self, events);
  ratio->events = g_steal_pointer (&events);
  ratio->expr = g_steal_pointer (&owned);
  g_ptr_array_add (self->ratios, ratio);
  g_ptr_array_add (self->scopes, (gpointer) self->scope);
  return ratio;
}

static void
bind_scope (Binder *self)
{
  g_hash_table_remove_all (self->found);

  self->pmu = PS_CORE_PMU;
  for (guint i = 0; i < G_N_ELEMENTS (built_in); i++)
    {
      PsRatio *ratio =
          add_ratio (self, built_in[i].name, ps_expr_parse (built_in[i].formula, NULL));

      if (ratio == NULL)
        continue;
      ratio->title = g_strdup (_ (built_in[i].title));
      ratio->description = g_strdup (_ (built_in[i].description));
      ratio->formula = g_strdup (built_in[i].formula);
      ratio->unit = g_strdup (built_in[i].unit);
      ratio->scale = *ratio->unit == '%' ? 100 : 1;
      ratio->built_in = TRUE;
    }

  /* A catalog has other formulas for each kind of core. */
  for (guint i = 0; !self->sums_cores && i < self->catalog->metrics->len; i++)
    {
      const PsMetric *metric = self->catalog->metrics->pdata[i];
      PsRatio *ratio;

      self->pmu = metric->entry.pmu;
      ratio = add_ratio (self, metric->entry.name, ps_metric_expand (metric));
      if (ratio == NULL)
        continue;
      ratio->title = g_strdup (metric->entry.name);
      ratio->description = g_strdup (metric->entry.brief);
      ratio->formula = g_strdup (metric->formula);
      ratio->unit = g_strdup (metric->unit);
      ratio->scale = metric->scale;
    }
}

/* Where one metric was found in several scopes, each says which is its own. */
static void
qualify_names (Binder *self)
{
  g_autofree gboolean *repeated = g_new0 (gboolean, self->ratios->len);

  for (guint i = 0; i < self->ratios->len; i++)
    for (guint j = 0; j < i; j++)
      {
        PsRatio *a = self->ratios->pdata[i], *b = self->ratios->pdata[j];

        if (g_ascii_strcasecmp (a->name, b->name) != 0)
          continue;
        if (a->sums_cores == b->sums_cores)
          repeated[i] = repeated[j] = TRUE;
        else
          a->has_sum = TRUE;
      }

  for (guint i = 0; i < self->ratios->len; i++)
    {
      PsRatio *ratio = self->ratios->pdata[i];
      const PsEvent *scope = self->scopes->pdata[i];
      const char *core = ratio->core;
      const char *levels = !(scope->has & PS_HAS_KERNEL_CODE) ? "u"
                           : !(scope->has & PS_HAS_USER_CODE) ? "k"
                                                              : "";
      char **texts[] = { &ratio->name, &ratio->title };

      for (guint j = 0; j < G_N_ELEMENTS (texts) && (repeated[i] || core != NULL); j++)
        {
          g_autofree char *plain = *texts[j];

          *texts[j] = core != NULL ? g_strdup_printf ("%s/%s/%s", core, plain, levels)
                                   : g_strconcat (plain, *levels != '\0' ? ":" : "", levels, NULL);
        }
    }
}

GPtrArray *
ps_profile_list_ratios (const PsProfile *self)
{
  g_autoptr (GPtrArray) sampled = g_ptr_array_new ();
  g_autoptr (GPtrArray) scopes = g_ptr_array_new ();
  g_autoptr (GHashTable) found = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) done = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (PsCatalog) generic = NULL;
  g_autofree guint64 *cores = list_cores (self);
  g_autofree guint64 *files = NULL;
  Binder binder = {
    .profile = self, .catalog = self->catalog, .found = found, .scopes = scopes, .cores = cores
  };
  gboolean has_hardware = FALSE;
  const char *core = NULL;

  binder.ratios = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_ratio_unref);

  for (guint32 i = 0; i < self->n_events; i++)
    {
      const PsEvent *event = &self->events[i];

      if (event->total.period == 0)
        continue;

      g_ptr_array_add (sampled, (gpointer) event);
      has_hardware |= ps_event_needs_counter (event);
      binder.hybrid |= core != NULL && event->core != NULL && !g_str_equal (core, event->core);
      core = core != NULL ? core : event->core;
    }

  if (sampled->len < 2 || (self->catalog == NULL && !has_hardware))
    return binder.ratios;

  binder.files = files = hash_files (self);
  if (self->catalog == NULL)
    {
      PsCatalogOptions options = { .cpu = self->info->cpuid != NULL ? self->info->cpuid : "",
                                   .flags = PS_CATALOG_GENERIC };

      binder.catalog = generic = ps_catalog_load (&options, NULL, NULL);
    }

  /* The sums come first, since they are the default. */
  for (int sums = binder.hybrid; sums >= 0; sums--)
    for (guint i = 0; i < sampled->len; i++)
      {
        const PsEvent *event = sampled->pdata[i];
        guint64 kinds = sums ? cores[event->whole] : 0;

        if (sums && __builtin_popcountll (kinds) < 2)
          continue;

        binder.sums_cores = sums;
        binder.scope = sums ? &self->events[event->whole] : event;
        core = !sums && binder.hybrid && event->core != NULL ? event->core : "";
        if (g_hash_table_add (done, g_strdup_printf ("%u %" G_GUINT64_FORMAT " %s",
                                                     event->has & LEVELS, kinds, core)))
          bind_scope (&binder);
      }

  qualify_names (&binder);
  return binder.ratios;
}

gboolean
ps_ratio_suits (const PsRatio *self, const PsSelection *selection)
{
  const char *core = selection->event != PS_NONE && !selection->sums_cores
                         ? selection->profile->events[selection->event].core
                         : NULL;

  if (self->sums_cores)
    return core == NULL;
  return self->core == NULL || (core != NULL ? g_str_equal (core, self->core) : !self->has_sum);
}

static double
get_count (const PsExprNode *leaf, gpointer data)
{
  return ((const PsCost *) data)[(guint) leaf->number].period;
}

PsRatioValue
ps_ratio_evaluate (const PsRatio *self, const PsCost *costs)
{
  PsRatioValue result = { .samples = G_MAXUINT64, .multiplexed = self->multiplexed };
  gboolean any = FALSE;

  for (guint i = 0; i < self->events->len; i++)
    {
      result.samples = MIN (result.samples, costs[i].samples);
      any |= costs[i].samples > 0;
    }

  result.value = self->scale * ps_expr_evaluate (self->expr, get_count, (gpointer) costs);
  if (!any || !isfinite (result.value))
    result.value = NAN;
  return result;
}

const char *
ps_ratio_get_caveat (const PsRatio *self)
{
  if (!self->multiplexed)
    return NULL;
  return _ ("More events were recorded than the processor has counters, so they took turns, and "
            "this metric is unreliable. Record fewer, or record its events as a group, as in "
            "“-e '{cycles,instructions}:S'”.");
}

char *
ps_ratio_format (const PsRatio *self, PsRatioValue value)
{
  double size = fabs (value.value);
  int decimals = size >= 100 ? 0 : size >= 10 ? 1 : 2;
  g_autofree char *number = NULL;

  if (isnan (value.value))
    return g_strdup ("");

  if (size > 0 && size < 0.01)
    number = g_strdup_printf ("%.2g", value.value);
  else
    number = g_strdup_printf ("%.*f", decimals, value.value);

  return g_strconcat (ps_ratio_value_is_reliable (value) ? "" : "~", number,
                      *self->unit == '%' || g_str_has_prefix (self->unit, "percent") ? " %" : "",
                      NULL);
}
