#include "config.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdlib.h>

#include "ps-cli.h"
#include "ps-diff-format.h"
#include "ps-diff-output.h"
#include "ps-enclosures.h"
#include "ps-health.h"
#include "ps-output-file.h"
#include "ps-rewrite.h"

#define STATUS_REGRESSED 3
#define STATUS_UNDECIDED 4
#define SEPARATOR "vs"
#define TREE_LEAST_WEIGHT 0.005
#define GATE_LEAST_WEIGHT 0.01
#define MOST_CULPRITS 10

static gboolean shares, by_total, with_noise, as_tree, bottom_up, ignore_binaries, reverse;
static double fail_above = -1, least_weight = -1, noise = PS_DIFF_DEFAULT_NOISE;
static int limit = -1, max_depth;

static gboolean
parse_percent (const char *option, const char *value, gpointer data, GError **error)
{
  return ps_cli_parse_percent (option, value,
                               g_str_equal (option, "--fail-above") ? &fail_above
                               : g_str_equal (option, "--noise")    ? &noise
                                                                    : &least_weight,
                               error);
}

static const GOptionEntry entries[] = {
  { "share", 0, 0, G_OPTION_ARG_NONE, &shares,
    N_ ("Compare shares of the cost, in place of costs") },
  { "children", 0, 0, G_OPTION_ARG_NONE, &by_total,
    N_ ("List total costs, in place of self costs") },
  { "all", 0, 0, G_OPTION_ARG_NONE, &with_noise, N_ ("Also print the changes that are noise") },
  { "tree", 0, 0, G_OPTION_ARG_NONE, &as_tree, N_ ("Compare the call graphs") },
  { "bottom-up", 0, 0, G_OPTION_ARG_NONE, &bottom_up,
    N_ ("Compare the call graphs, from the sampled functions to their callers") },
  { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("Print the first N functions only"), "N" },
  { "max-depth", 0, 0, G_OPTION_ARG_INT, &max_depth, N_ ("Print N levels only"), "N" },
  { "percent-limit", 0, 0, G_OPTION_ARG_CALLBACK, parse_percent,
    N_ ("Leave out what has a smaller share of the kept cost on both sides"), N_ ("PERCENT") },
  { "noise", 0, 0, G_OPTION_ARG_CALLBACK, parse_percent,
    N_ ("Take a difference of up to this much between two runs for noise (10)"), N_ ("PERCENT") },
  { "ignore-binaries", 0, 0, G_OPTION_ARG_NONE, &ignore_binaries,
    N_ ("Match functions by name alone, for a binary that was renamed") },
  { "reverse", 'R', 0, G_OPTION_ARG_NONE, &reverse, N_ ("Swap before and after") },
  { "fail-above", 0, 0, G_OPTION_ARG_CALLBACK, parse_percent,
    N_ ("Exit with status 3 if a cost grew by more than this, or 4 if the runs cannot tell"),
    N_ ("PERCENT") },
  { NULL },
};

static gboolean
refuse_sides (GError **error)
{
  return ps_cli_refuse (error,
                        _ ("Give two recordings, before and after. For several a side, put the "
                           "word “vs” between the sides."));
}

static gboolean
split_arguments (char **arguments, GPtrArray *before, GPtrArray *after, GError **error)
{
  guint n_separators = 0, n_piped = 0;

  for (char **at = arguments; *at != NULL; at++)
    {
      n_piped += g_str_equal (*at, "-");
      if (g_str_equal (*at, SEPARATOR))
        n_separators++;
      else
        g_ptr_array_add (n_separators == 0 ? before : after, *at);
    }

  if (n_separators == 0 && before->len == 2)
    g_ptr_array_add (after, g_ptr_array_remove_index (before, 1));

  /* One file may hold both sides. */
  if (n_separators == 0 ? before->len != 1
                        : n_separators > 1 || before->len == 0 || after->len == 0)
    return refuse_sides (error);
  if (n_piped > 1)
    return ps_cli_refuse (error, _ ("Only one recording can come from standard input"));
  return TRUE;
}

/* Recordings of one program mostly share their troubles, so each is told once. */
static void
warn_of_doubts (const PsProfile *profile, GHashTable *told)
{
  g_autoptr (GArray) items = ps_health_check (profile);

  for (guint i = 0; i < items->len; i++)
    {
      const PsHealthItem *item = &g_array_index (items, PsHealthItem, i);

      if (item->serious && item->kind != PS_HEALTH_DAMAGED && item->kind != PS_HEALTH_NO_SAMPLES &&
          g_hash_table_add (told, GUINT_TO_POINTER (item->kind)))
        ps_cli_warn ("%s: %s", profile->path, item->title);
    }
}

static GPtrArray *
load_side (PsCli *cli, const GPtrArray *paths, GError **error)
{
  g_autoptr (GPtrArray) profiles =
      g_ptr_array_new_with_free_func ((GDestroyNotify) ps_profile_unref);
  g_autoptr (GHashTable) told = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < paths->len; i++)
    {
      PsProfile *profile = ps_cli_load (cli, paths->pdata[i], PS_DETAIL_INLINES, error);

      if (profile == NULL)
        return NULL;
      g_ptr_array_add (profiles, profile);
      warn_of_doubts (profile, told);
      ps_output_file_restrict (fileno (cli->out), (const char *[]){ paths->pdata[i], NULL });
    }

  return g_steal_pointer (&profiles);
}

/* Those of the sender's choices that change the numbers. */
static void
mention_choices (char **choices, const PsDiffOptions *options)
{
  g_autoptr (GString) missing = g_string_new (NULL);
  guint64 percent;

  for (; *choices != NULL; choices++)
    if (g_str_equal (*choices, "basis=share") && !options->shares)
      g_string_append (missing, " --share");
    else if (g_str_equal (*choices, "ignore-binaries=true") && !options->ignore_binaries)
      g_string_append (missing, " --ignore-binaries");
    else if (g_str_has_prefix (*choices, "noise=") &&
             g_ascii_string_to_unsigned (*choices + strlen ("noise="), 10, 0, G_MAXINT32, &percent,
                                         NULL) &&
             (double) percent != round (options->noise * 100))
      g_string_append_printf (missing, " --%s", *choices);

  if (missing->len > 0)
    ps_cli_warn (_ ("For what the pack’s sender saw, give the options %s"), missing->str + 1);
}

/* From the only file, which is in @before: a pack of a comparison, or a profile with two sides. */
static gboolean
take_both_sides (
    PsCli *cli, GPtrArray *before, GPtrArray *after, PsDiffOptions *options, GError **error)
{
  g_autoptr (PsProfile) both = ps_profile_ref (before->pdata[0]);
  const PsEnclosures *packed = both->enclosures;
  guint n_runs = packed != NULL ? packed->runs->len : 0;
  g_autoptr (GHashTable) told = g_hash_table_new (NULL, NULL);

  if (n_runs == 0 && !(both->has & PS_HAS_SIDES))
    return refuse_sides (error);

  if (n_runs > 0)
    g_ptr_array_set_size (before, 0);
  for (guint i = 0; i < n_runs; i++)
    {
      const PsEnclosedRun *run = &g_array_index (packed->runs, PsEnclosedRun, i);

      g_ptr_array_add (run->same_side ? after : before, ps_profile_ref (run->profile));
      for (guint k = 0; k < run->profile->warnings->len; k++)
        ps_cli_warn ("%s: %s", run->name, (const char *) run->profile->warnings->pdata[k]);
      warn_of_doubts (run->profile, told);
    }
  g_ptr_array_add (after, ps_profile_ref (both));

  if (packed != NULL)
    {
      options->reverse ^= packed->is_before;
      ps_cli_mention_saved_query (cli, both);
      mention_choices (packed->choices, options);
    }
  return TRUE;
}

static void
warn_of_notes (const PsDiff *diff, const PsQuerySpec *spec)
{
  for (guint i = 0; i < spec->transforms->len; i++)
    {
      const PsTransform *transform = &g_array_index (spec->transforms, PsTransform, i);

      if (!ps_rewrite_has_target (ps_diff_get_selection (diff, PS_BEFORE, 0)->profile, transform) &&
          !ps_rewrite_has_target (ps_diff_get_selection (diff, PS_AFTER, 0)->profile, transform))
        ps_cli_warn (_ ("Nothing in the recordings is named “%s”."), transform->target);
    }

  for (guint i = 0; i < diff->notes->len; i++)
    ps_cli_warn ("%s", g_array_index (diff->notes, PsDiffNote, i).text);
}

static void
report_cost (const PsDiff *diff, const PsGateCost *cost, gboolean regressed)
{
  const PsDiffFunction *function = cost->function;
  g_autofree char *text = ps_diff_format_delta (diff, cost->delta);

  if (function == NULL)
    ps_cli_warn (regressed ? _ ("The overall cost is above the limit: %s")
                           : _ ("The overall cost may be above the limit: %s"),
                 text);
  else if (cost->delta == &function->total)
    ps_cli_warn (regressed ? _ ("The total cost of %s is above the limit: %s")
                           : _ ("The total cost of %s may be above the limit: %s"),
                 function->name, text);
  else
    ps_cli_warn (regressed ? _ ("The self cost of %s is above the limit: %s")
                           : _ ("The self cost of %s may be above the limit: %s"),
                 function->name, text);
}

/* Returns the exit status. */
static int
report_gate (const PsDiff *diff, const PsGate *gate)
{
  gboolean regressed = gate->result == PS_GATE_REGRESSED;
  gboolean measured = isfinite (diff->overall.high);

  if (gate->result == PS_GATE_PASSED)
    return EXIT_SUCCESS;

  for (guint i = 0; (regressed || measured) && i < MIN (gate->costs->len, MOST_CULPRITS); i++)
    report_cost (diff, &g_array_index (gate->costs, PsGateCost, i), regressed);

  if (regressed)
    ps_cli_warn (_ ("Regressed: a cost grew by more than the limit."));
  else if (diff->model.unsound)
    ps_cli_warn (_ ("Cannot judge: the recordings are incomplete, or from different processors. "
                    "Record them again."));
  else if (!measured)
    ps_cli_warn (_ ("Cannot judge: too few recordings to measure how much runs vary. Make five a "
                    "side, in turns, and put “vs” between the sides."));
  else if (gate->runs_needed > 0)
    /* Translators: the number is at least 5. */
    ps_cli_warn (_ ("Cannot judge: the runs vary too much for this limit. About %u runs a side "
                    "would settle the first of these."),
                 gate->runs_needed);
  else
    ps_cli_warn (_ ("Cannot judge: a change is too near the limit for more runs to settle it. "
                    "Choose another limit, or a steadier event such as instructions."));
  return regressed ? STATUS_REGRESSED : STATUS_UNDECIDED;
}

static void
write_answer (PsCli *cli, PsDiff *diff, const PsGate *gate)
{
  gboolean is_tree = as_tree || bottom_up;
  g_autoptr (PsTree) tree =
      is_tree ? ps_diff_tree_new (diff, bottom_up ? PS_TREE_BOTTOM_UP : PS_TREE_TOP_DOWN)
              : ps_diff_tree_new_list (diff, by_total, cli->json);
  PsDiffOutputOptions options = {
    .is_tree = is_tree,
    .total = by_total || is_tree,
    .with_noise = with_noise,
    .least_weight = MAX (least_weight, 0),
    .limit = limit >= 0 ? (guint) limit : G_MAXUINT,
    .max_depth = MAX (max_depth, 0),
    .width = ps_cli_get_width (cli),
    .gate = gate,
  };

  if (is_tree && with_noise && !cli->json && least_weight < 0)
    options.least_weight = TREE_LEAST_WEIGHT;
  (cli->json ? ps_diff_output_json : ps_diff_output_text) (cli->out, tree, &options);
}

static gboolean
run (PsCli *cli, GError **error)
{
  static char *defaults[] = { "perf.data.old", "perf.data", NULL };
  char **arguments = *cli->arguments != NULL ? cli->arguments : defaults;
  g_autoptr (GPtrArray) before_paths = g_ptr_array_new ();
  g_autoptr (GPtrArray) after_paths = g_ptr_array_new ();
  g_autoptr (GPtrArray) before = NULL;
  g_autoptr (GPtrArray) after = NULL;
  g_autoptr (PsDiff) diff = NULL;
  g_auto (PsGate) gate = { 0 };
  PsDiffOptions options = { shares, ignore_binaries, noise, reverse };

  if (limit < -1)
    return ps_cli_refuse (error, _ ("--limit cannot be negative"));

  if (!split_arguments (arguments, before_paths, after_paths, error) ||
      (before = load_side (cli, before_paths, error)) == NULL ||
      (after = load_side (cli, after_paths, error)) == NULL ||
      (after->len == 0 && !take_both_sides (cli, before, after, &options, error)) ||
      (diff = ps_diff_new (before, after, cli->spec, &options, NULL, error)) == NULL)
    return FALSE;

  warn_of_notes (diff, cli->spec);
  if (fail_above < 0)
    {
      write_answer (cli, diff, NULL);
      return TRUE;
    }

  /* A mistyped filter would otherwise pass every build. */
  if (diff->n_functions == 0)
    return ps_cli_refuse (error,
                          _ ("The filters keep no samples, so --fail-above has nothing to check"));

  gate = ps_gate_check (diff, fail_above, least_weight >= 0 ? least_weight : GATE_LEAST_WEIGHT);
  write_answer (cli, diff, &gate);
  fflush (cli->out);
  cli->status = report_gate (diff, &gate);
  return TRUE;
}

const PsCommand ps_command_diff = {
  .name = "diff",
  .parameters = N_ ("[BEFORE AFTER | BEFORE… vs AFTER…]"),
  .summary = N_ ("Compare recordings, and tell changes from noise"),
  .description =
      N_ ("With no files, perf.data.old is compared with perf.data. Several recordings a side "
          "measure\nhow much runs vary: perfscope-cli diff old*.data vs new*.data\n"
          "A pack that holds a comparison is given alone.\n\n"
          "--fail-above checks the overall cost, and each function with 1 percent of it or more."),
  .flags = PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY | PS_CLI_CATALOG,
  .max_arguments = G_MAXUINT,
  .entries = entries,
  .run = run,
};
