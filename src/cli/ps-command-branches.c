#include "config.h"

#include "ps-cli.h"

#include <glib/gi18n.h>

#include "ps-branch-text.h"
#include "ps-format.h"
#include "ps-json.h"
#include "ps-text-table.h"

#define MAX_NAME_CHARS 48

static char *group;
static char *sort;
static gboolean blocks;
static int limit;

static const GOptionEntry entries[] = {
  { "group-by", 0, 0, G_OPTION_ARG_STRING, &group,
    N_ ("Give a row to each pair of addresses (the default), or of functions"),
    "address|function" },
  { "blocks", 0, 0, G_OPTION_ARG_NONE, &blocks,
    N_ ("List the straight-line blocks between consecutive branches") },
  { "sort", 's', 0, G_OPTION_ARG_STRING, &sort, N_ ("Order the rows by this column"),
    "count|from|to|mispredicted|rate|cycles|mean-cycles|type|size" },
  { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("Print only the first N rows"), "N" },
  { NULL },
};

static void
write_json_end (PsJson *json, const PsBranchSums *sums, const char *const *keys, guint32 site)
{
  const PsProfile *profile = sums->selection->profile;
  const PsFrame *frame = ps_branch_sums_get_frame (sums, site);
  gboolean exact = sums->grouping != PS_BRANCHES_BY_FUNCTION;

  if (exact)
    ps_json_address (json, keys[0], profile->sites[site].address);
  ps_json_string (json, keys[1], profile->functions[frame->function].name);
  ps_json_string (json, keys[2], profile->dsos[ps_profile_site_location (profile, site)->dso].name);

  if (exact && frame->file != PS_NONE && frame->line > 0)
    {
      ps_json_string (json, keys[3], profile->files[frame->file]);
      ps_json_uint (json, keys[4], frame->line);
    }
}

static void
write_json_sums (PsJson *json, const PsBranchRow *row)
{
  ps_json_uint (json, "count", row->count);

  if (row->n_judged > 0)
    ps_json_uint (json, "mispredicted", row->mispredicted);
  else
    ps_json_string (json, "mispredicted", NULL);
  ps_json_double (json, "mispredicted_rate", ps_branch_row_get_rate (row));

  if (row->n_timed > 0)
    ps_json_uint (json, "cycles", row->cycles);
  else
    ps_json_string (json, "cycles", NULL);
  ps_json_double (json, "mean_cycles", ps_branch_row_get_mean_cycles (row));
}

static void
write_json (const PsBranchSums *sums, guint n_rows, FILE *out)
{
  static const char *const from[] = { "from", "from_symbol", "from_dso", "from_file", "from_line" };
  static const char *const to[] = { "to", "to_symbol", "to_dso", "to_file", "to_line" };
  PsJson json = { .out = out };

  ps_json_begin_object (&json, NULL);
  ps_json_begin_object (&json, "total");
  write_json_sums (&json, &sums->total);
  ps_json_end_object (&json);

  ps_json_begin_array (&json, "rows");
  for (guint i = 0; i < n_rows; i++)
    {
      const PsBranchRow *row = &g_array_index (sums->rows, PsBranchRow, i);

      ps_json_begin_object (&json, NULL);
      write_json_end (&json, sums, from, row->from);
      write_json_end (&json, sums, to, row->to);
      write_json_sums (&json, row);
      ps_json_string (&json, "type",
                      row->mixed_types ? "mixed" : ps_branch_row_get_type_name (row));
      if (sums->grouping == PS_BRANCHES_BLOCKS)
        ps_json_uint (&json, "size", ps_branch_row_get_span (row, sums->selection->profile));
      ps_json_end_object (&json);
    }
  ps_json_end_array (&json);
  ps_json_end_object (&json);
}

static char *
format_end (const PsBranchSums *sums, guint32 site)
{
  const PsProfile *profile = sums->selection->profile;
  guint32 function = ps_branch_sums_get_frame (sums, site)->function;
  gboolean exact = sums->grouping != PS_BRANCHES_BY_FUNCTION;
  g_autofree char *name =
      ps_format_short_name (exact ? ps_site_get_name (profile, site, sums->selection->spec->inlines)
                                  : profile->functions[function].name,
                            MAX_NAME_CHARS);
  g_autofree char *place = ps_site_format_place (profile, site, sums->selection->spec->inlines);
  const char *dso = profile->dsos[ps_profile_site_location (profile, site)->dso].name;

  return exact ? g_strdup_printf ("%s %s", name, place) : g_strdup_printf ("%s (%s)", name, dso);
}

static void
write_text (const PsBranchSums *sums, guint n_rows, FILE *out)
{
  gboolean is_blocks = sums->grouping == PS_BRANCHES_BLOCKS;
  const struct
  {
    PsBranchKey key;
    const char *title;
    gboolean shown;
  } columns[] = {
    { PS_BRANCH_KEY_COUNT, _ ("Count"), TRUE },
    { PS_BRANCH_KEY_MISPREDICTED, _ ("Mispredicted"), !is_blocks },
    { PS_BRANCH_KEY_RATE, _ ("Rate"), !is_blocks },
    { PS_BRANCH_KEY_CYCLES, _ ("Cycles"), is_blocks },
    { PS_BRANCH_KEY_MEAN_CYCLES, _ ("Mean Cycles"), TRUE },
    { PS_BRANCH_KEY_SIZE, _ ("Bytes"), is_blocks },
    { PS_BRANCH_KEY_TYPE, _ ("Type"), sums->has_types && !is_blocks },
  };
  g_autoptr (PsTextTable) table = ps_text_table_new ();
  const char *absent = ps_branch_describe_absent (sums);

  ps_text_table_add_column (table, _ ("Share"), TRUE);
  for (guint c = 0; c < G_N_ELEMENTS (columns); c++)
    if (columns[c].shown)
      ps_text_table_add_column (table, columns[c].title, columns[c].key != PS_BRANCH_KEY_TYPE);
  ps_text_table_add_column (table, _ ("From"), FALSE);
  ps_text_table_add_column (table, _ ("To"), FALSE);

  for (guint i = 0; i < n_rows; i++)
    {
      const PsBranchRow *row = &g_array_index (sums->rows, PsBranchRow, i);

      ps_text_table_take (table, ps_format_share ((double) row->count / sums->total.count));
      for (guint c = 0; c < G_N_ELEMENTS (columns); c++)
        if (columns[c].shown)
          ps_text_table_take (table, ps_branch_format_value (sums, row, columns[c].key));
      ps_text_table_take (table, format_end (sums, row->from));
      ps_text_table_take (table, format_end (sums, row->to));
    }

  if (absent != NULL)
    fprintf (out, "%s\n\n", absent);
  ps_text_table_print (table, out, 0);
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
  return FALSE;
}

static gboolean
run (PsCli *cli, GError **error)
{
  gboolean by_function = g_strcmp0 (group, "function") == 0;
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsBranchSums) sums = NULL;
  PsBranchKey key = 0;
  guint n_rows;

  while (sort != NULL && ps_branch_key_names[key] != NULL &&
         strcmp (ps_branch_key_names[key], sort) != 0)
    key++;

  if (ps_branch_key_names[key] == NULL)
    return refuse (error,
                   _ ("--sort takes count, from, to, mispredicted, rate, cycles, mean-cycles, "
                      "type or size"));
  if (group != NULL && !by_function && strcmp (group, "address") != 0)
    return refuse (error, _ ("--group-by takes address or function"));
  if (blocks && by_function)
    return refuse (error, _ ("Blocks cannot be grouped by function"));
  if (!blocks && key == PS_BRANCH_KEY_SIZE)
    return refuse (error, _ ("Only blocks have a size: add --blocks"));
  if (limit < 0)
    return refuse (error, _ ("--limit takes a number of rows"));

  if ((selection = ps_cli_select (cli, PS_DETAIL_LINES, error)) == NULL)
    return FALSE;

  sums = ps_branch_sums_new (selection,
                             blocks        ? PS_BRANCHES_BLOCKS
                             : by_function ? PS_BRANCHES_BY_FUNCTION
                                           : PS_BRANCHES_BY_ADDRESS,
                             NULL, error);
  if (sums == NULL)
    return FALSE;

  if (sums->rows->len == 0)
    ps_cli_warn ("%s", ps_branch_sums_explain_empty (sums));

  ps_branch_sums_sort (
      sums, key, key != PS_BRANCH_KEY_FROM && key != PS_BRANCH_KEY_TO && key != PS_BRANCH_KEY_TYPE);
  n_rows = limit > 0 ? MIN ((guint) limit, sums->rows->len) : sums->rows->len;

  if (cli->json)
    write_json (sums, n_rows, cli->out);
  else if (n_rows > 0)
    write_text (sums, n_rows, cli->out);
  return TRUE;
}

const PsCommand ps_command_branches = {
  .name = "branches",
  .parameters = N_ ("[FILE]"),
  .summary = N_ ("List the taken branches of a perf record -b recording"),
  .description =
      N_ ("Cycles are those since the branch before. What the hardware did not report is\n"
          "a dash, or null in JSON."),
  .flags = PS_CLI_INPUT | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY | PS_CLI_ALL_EVENTS,
  .entries = entries,
  .run = run,
};
