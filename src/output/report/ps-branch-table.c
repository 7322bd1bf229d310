#include "config.h"

#include "ps-branch-table.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-site-text.h"
#include "ps-format.h"
#include "ps-table-writer.h"

#define MAX_NAME_CHARS 48

/* What there is to say of either end of a branch. */
typedef enum
{
  END_ADDRESS,
  END_SYMBOL,
  END_DSO,
  END_FILE,
  END_LINE,
  END_PLACE,
  END_NAME_AND_PLACE,
  END_NAME,
  N_END_PARTS,
} EndPart;

/* The columns before these are PsBranchKeys. */
enum
{
  SHARE = PS_BRANCH_KEY_SIZE + 1,
  FROM,
  TO = FROM + N_END_PARTS,
};

#define SORTS PS_COLUMN_SORTS
#define WIDE PS_COLUMN_EXPANDS
#define OPTIONAL PS_COLUMN_OPTIONAL

static const PsColumn columns[] = {
  { SHARE, NULL, N_ ("Share"), PS_VALUE_PERCENT, 7, OPTIONAL | PS_COLUMN_BAR },
  { PS_BRANCH_KEY_COUNT, "count", N_ ("Count"), PS_VALUE_COUNT, 6, SORTS },
  { PS_BRANCH_KEY_MISPREDICTED, "mispredicted", N_ ("Mispredicted"), PS_VALUE_COUNT, 7,
    SORTS | OPTIONAL },
  { PS_BRANCH_KEY_RATE, "mispredicted_rate", N_ ("Miss Rate"), PS_VALUE_FRACTION, 7, SORTS },
  { PS_BRANCH_KEY_CYCLES, "cycles", N_ ("Cycles"), PS_VALUE_COUNT, 9, SORTS },
  { PS_BRANCH_KEY_MEAN_CYCLES, "mean_cycles", N_ ("Mean Cycles"), PS_VALUE_REAL, 7, SORTS },
  { PS_BRANCH_KEY_SIZE, "size", N_ ("Bytes"), PS_VALUE_COUNT, 6, SORTS | OPTIONAL },
  { PS_BRANCH_KEY_TYPE, "type", N_ ("Type"), PS_VALUE_TEXT, 6, SORTS | OPTIONAL },
};

typedef struct
{
  PsBranchSums *sums;
  const PsBranchRow *rows;
} Rows;

static void
rows_free (gpointer data)
{
  ps_branch_sums_unref (((Rows *) data)->sums);
  g_free (data);
}

static void
get_end (const PsBranchSums *sums, guint32 site, EndPart part, PsValue *value)
{
  const PsProfile *profile = sums->selection->profile;
  const PsLocation *location = ps_profile_site_location (profile, site);
  const PsFrame *frame = ps_branch_sums_get_frame (sums, site);
  gboolean exact = sums->grouping != PS_BRANCHES_BY_FUNCTION;
  gboolean inlines = sums->selection->spec->inlines;
  const char *symbol = profile->functions[frame->function].name;
  const char *name = exact ? ps_site_get_name (profile, site, inlines) : symbol;
  const char *dso = profile->dsos[location->dso].name;
  gboolean has_line = frame->file != PS_NONE && frame->line > 0;

  if (part == END_ADDRESS)
    ps_value_set_count (value, profile->sites[site].address);
  else if (part == END_SYMBOL || part == END_DSO)
    value->text = g_strdup (part == END_DSO ? dso : symbol);
  else if (part == END_FILE && has_line)
    value->text = g_strdup (profile->files[frame->file]);
  else if (part == END_LINE && has_line)
    ps_value_set_id (value, frame->line);
  else if (part == END_PLACE)
    value->text = exact ? ps_site_format_place (profile, site, inlines) : g_strdup (dso);
  else if (part == END_NAME)
    value->text = g_strdup (name);
  else if (part == END_NAME_AND_PLACE)
    {
      g_autofree char *brief = ps_format_short_name (name, MAX_NAME_CHARS);
      g_autofree char *place = exact ? ps_site_format_place (profile, site, inlines) : NULL;

      value->text =
          exact ? g_strconcat (brief, " ", place, NULL) : g_strconcat (brief, " (", dso, ")", NULL);
    }

  value->dim = part == END_PLACE;
  value->inlined = part == END_NAME && exact && inlines && location->n_frames > 1;
  if (value->purpose == PS_PURPOSE_TOOLTIP && exact)
    value->tooltip = ps_site_describe (profile, site, frame);
}

static void
get_type (const PsBranchRow *row, PsValue *value)
{
  const char *name = ps_branch_row_get_type_name (row);

  if (value->purpose == PS_PURPOSE_DATA)
    value->text = g_strdup (row->mixed_types ? "mixed" : name);
  else
    /* Translators: the branches of a row are of more than one type. */
    value->text = g_strdup (row->mixed_types ? _ ("mixed") : name != NULL ? name : "—");
  value->dim = name == NULL && !row->mixed_types;
}

static void
get_value (gpointer data, guint index, guint column, PsValue *value)
{
  const PsBranchSums *sums = ((Rows *) data)->sums;
  const PsBranchRow *row = &((Rows *) data)->rows[index];

  if (column == PS_BRANCH_KEY_FROM || column == PS_BRANCH_KEY_TO)
    get_end (sums, column == PS_BRANCH_KEY_TO ? row->to : row->from, END_NAME, value);
  else if (column >= FROM)
    get_end (sums, column >= TO ? row->to : row->from, (column - FROM) % N_END_PARTS, value);
  else if (column == SHARE && ps_branch_sums_get_rank (sums) == PS_BRANCH_KEY_CYCLES)
    ps_value_set_real (value,
                       row->n_timed > 0 ? (double) row->cycles / (double) sums->total.cycles : NAN);
  else if (column == SHARE)
    ps_value_set_real (value, (double) row->count / (double) sums->total.count);
  else if (column == PS_BRANCH_KEY_COUNT)
    ps_value_set_count (value, row->count);
  else if (column == PS_BRANCH_KEY_SIZE)
    ps_value_set_count (value, ps_branch_row_get_span (row, sums->selection->profile));
  else if (column == PS_BRANCH_KEY_TYPE)
    get_type (row, value);
  else if (column == PS_BRANCH_KEY_MISPREDICTED && row->n_judged > 0)
    ps_value_set_count (value, row->mispredicted);
  else if (column == PS_BRANCH_KEY_RATE && row->n_judged > 0)
    ps_value_set_real (value, ps_branch_row_get_rate (row));
  else if (column == PS_BRANCH_KEY_CYCLES && row->n_timed > 0)
    ps_value_set_count (value, row->cycles);
  else if (column == PS_BRANCH_KEY_MEAN_CYCLES && row->n_timed > 0)
    ps_value_set_real (value, ps_branch_row_get_mean_cycles (row));
  else if (value->purpose == PS_PURPOSE_TOOLTIP)
    value->tooltip = g_strdup (_ ("The hardware did not report this"));
}

static PsTable *
new_table (PsBranchSums *sums, gconstpointer rows, guint n_rows)
{
  Rows data = { ps_branch_sums_ref (sums), rows };

  return ps_table_new (n_rows, get_value, g_memdup2 (&data, sizeof data), rows_free);
}

static void
add_if (PsTable *table, guint id, gboolean wanted)
{
  for (guint i = 0; wanted && i < G_N_ELEMENTS (columns); i++)
    if (columns[i].id == id)
      ps_table_add_column (table, &columns[i]);
}

static void
add_measures (PsTable *table, const PsBranchSums *sums, gboolean judged, gboolean timed)
{
  gboolean blocks = sums->grouping == PS_BRANCHES_BLOCKS;

  add_if (table, PS_BRANCH_KEY_MISPREDICTED, judged && !blocks);
  add_if (table, PS_BRANCH_KEY_RATE, judged && !blocks);
  add_if (table, PS_BRANCH_KEY_CYCLES, timed && blocks);
  add_if (table, PS_BRANCH_KEY_MEAN_CYCLES, timed);
  add_if (table, PS_BRANCH_KEY_SIZE, blocks);
  add_if (table, PS_BRANCH_KEY_TYPE, sums->has_types && !blocks);
}

/* A column that would hold only dashes gives way to the sentence that says why. */
PsTable *
ps_branch_table_new_for_window (PsBranchSums *sums)
{
  PsTable *table = new_table (sums, sums->rows->data, sums->rows->len);
  static const char *const all_titles[][4] = {
    [PS_BRANCHES_BY_ADDRESS] = { N_ ("From"), N_ ("From Line"), N_ ("To"), N_ ("To Line") },
    [PS_BRANCHES_BY_FUNCTION] = { N_ ("From"), N_ ("From Binary"), N_ ("To"), N_ ("To Binary") },
    [PS_BRANCHES_BLOCKS] = { N_ ("Start"), N_ ("Start Line"), N_ ("End"), N_ ("End Line") },
  };
  const char *const *titles = all_titles[sums->grouping];
  /* In a narrow window, a row keeps the two that tell it from the others. */
  gboolean exact = sums->grouping != PS_BRANCHES_BY_FUNCTION;
  const PsColumn ends[] = {
    { PS_BRANCH_KEY_FROM, NULL, titles[0], PS_VALUE_FUNCTION, 16, SORTS | WIDE },
    { FROM + END_PLACE, NULL, titles[1], PS_VALUE_TEXT, 7, WIDE | (exact ? 0 : OPTIONAL) },
    { PS_BRANCH_KEY_TO, NULL, titles[2], PS_VALUE_FUNCTION, 16,
      SORTS | WIDE | (exact ? OPTIONAL | PS_COLUMN_GOES_LAST : 0) },
    { TO + END_PLACE, NULL, titles[3], PS_VALUE_TEXT, 7,
      WIDE | OPTIONAL | (exact ? PS_COLUMN_GOES_LAST : 0) },
  };

  add_if (table, SHARE, TRUE);
  add_if (table, PS_BRANCH_KEY_COUNT, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (ends); i++)
    ps_table_add_column (table, &ends[i]);
  add_measures (table, sums, sums->total.n_judged > 0, sums->total.n_timed > 0);
  return table;
}

void
ps_branch_write_text (PsBranchSums *sums, guint limit, FILE *out)
{
  g_autoptr (PsTable) table = new_table (sums, sums->rows->data, MIN (limit, sums->rows->len));
  const char *absent = ps_branch_describe_absent (sums);

  add_if (table, SHARE, TRUE);
  add_if (table, PS_BRANCH_KEY_COUNT, TRUE);
  add_measures (table, sums, TRUE, TRUE);
  ps_table_add_column (table, &(PsColumn){ FROM + END_NAME_AND_PLACE, NULL, N_ ("From") });
  ps_table_add_column (table, &(PsColumn){ TO + END_NAME_AND_PLACE, NULL, N_ ("To") });

  if (absent != NULL)
    fprintf (out, "%s\n\n", absent);
  ps_table_write_text (table, out, 0);
}

static void
add_sums (PsTable *table)
{
  add_if (table, PS_BRANCH_KEY_COUNT, TRUE);
  for (PsBranchKey key = PS_BRANCH_KEY_MISPREDICTED; key <= PS_BRANCH_KEY_MEAN_CYCLES; key++)
    add_if (table, key, TRUE);
}

static PsTable *
new_data_table (PsBranchSums *sums, guint limit)
{
  static const PsColumn parts[] = {
    { END_ADDRESS, "", NULL, PS_VALUE_ADDRESS },
    { END_SYMBOL, "_symbol" },
    { END_DSO, "_dso" },
    { END_FILE, "_file", .flags = PS_COLUMN_SPARSE },
    { END_LINE, "_line", NULL, PS_VALUE_ID, .flags = PS_COLUMN_SPARSE },
  };
  PsTable *table = new_table (sums, sums->rows->data, MIN (limit, sums->rows->len));

  for (guint end = FROM; end <= TO; end += N_END_PARTS)
    for (const PsColumn *part = parts; part < parts + G_N_ELEMENTS (parts); part++)
      if (sums->grouping != PS_BRANCHES_BY_FUNCTION || part->id == END_SYMBOL ||
          part->id == END_DSO)
        {
          g_autofree char *key = g_strconcat (end == TO ? "to" : "from", part->key, NULL);

          ps_table_add_column (
              table, &(PsColumn){ end + part->id, key, NULL, part->type, .flags = part->flags });
        }

  add_sums (table);
  add_if (table, PS_BRANCH_KEY_TYPE, TRUE);
  add_if (table, PS_BRANCH_KEY_SIZE, sums->grouping == PS_BRANCHES_BLOCKS);
  return table;
}

PsTable *
ps_branch_table_new_for_csv (PsBranchSums *sums)
{
  return new_data_table (sums, G_MAXUINT);
}

void
ps_branch_write_json (PsBranchSums *sums, guint limit, FILE *out)
{
  g_autoptr (PsTable) total = new_table (sums, &sums->total, 1);
  g_autoptr (PsTable) rows = new_data_table (sums, limit);
  PsJson json = { .out = out };

  add_sums (total);
  ps_json_begin_object (&json, NULL);
  ps_json_begin_object (&json, "total");
  ps_table_write_json_row (total, 0, &json);
  ps_json_end_object (&json);
  ps_table_write_json (rows, "rows", &json);
  ps_json_end_object (&json);
}

const char *
ps_branch_describe_absent (const PsBranchSums *sums)
{
  gboolean judged = sums->total.n_judged > 0, timed = sums->total.n_timed > 0;

  if (!judged && !timed)
    return _ ("The hardware gave neither predictions nor cycle counts.");
  if (!judged)
    return _ ("The hardware gave no predictions.");
  return timed ? NULL : _ ("The hardware gave no cycle counts.");
}
