#include "config.h"

#include "ps-loop-table.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-format.h"
#include "ps-site-text.h"
#include "ps-table-writer.h"

#define MAX_NAME_CHARS 48
#define MOST_HISTOGRAMS 5
#define BAR_CHARS 24

/* The columns before these are PsLoopKeys. */
enum
{
  PLACE = PS_LOOP_KEY_TRIPS + 1,
  NAME_AND_PLACE,
  DEPTH,
  SYMBOL,
  DSO,
  FILE_NAME,
  LINE,
  HEAD,
  LATCH,
  SELF_SAMPLES,
  SELF_PERIOD,
  TOTAL_SAMPLES,
  TOTAL_PERIOD,
  CYCLES_AT_LEAST,
  LOW_TRIPS,
  HIGH_TRIPS,
  HIGH_AT_LEAST,
  MEAN_TRIPS,
};

enum
{
  BIN_TRIPS,
  BIN_AT_LEAST,
  BIN_SHARE,
  BIN_SEEN,
  BIN_BAR,
};

#define SORTS PS_COLUMN_SORTS
#define OPTIONAL PS_COLUMN_OPTIONAL

static const PsHotLoop *
get_row (const PsHotLoops *loops, guint row)
{
  return &g_array_index (loops->rows, PsHotLoop, row);
}

static gboolean
has_line (const PsHotLoop *row)
{
  return row->frame->file != PS_NONE && row->frame->line > 0;
}

static const char *
get_name (const PsProfile *profile, const PsHotLoop *row)
{
  return row->inlined ? profile->functions[row->frame->function].name
                      : ps_site_get_name (profile, row->latch, FALSE);
}

static char *
format_place (const PsProfile *profile, const PsHotLoop *row)
{
  g_autofree char *file = NULL;

  if (!has_line (row))
    return ps_site_format_offset (profile, row->latch);

  file = g_path_get_basename (profile->files[row->frame->file]);
  return g_strdup_printf ("%s:%u", file, row->frame->line);
}

static char *
format_trips (const PsTripBin *bin)
{
  return g_strdup_printf (bin->at_least ? "≥ %u" : "%u", bin->trips);
}

static void
get_trips (const PsTrips *trips, PsValue *value)
{
  if (trips->high != NULL)
    {
      g_autofree char *high = format_trips (trips->high);

      ps_value_set_count (value, trips->high->trips);
      value->text = trips->low == trips->high ? g_steal_pointer (&high)
                    : trips->high->at_least
                        /* Translators: a range of trip counts, such as “4 to ≥ 32” */
                        ? g_strdup_printf (_ ("%u to %s"), trips->low->trips, high)
                        : g_strdup_printf ("%u–%s", trips->low->trips, high);
    }

  if (value->purpose == PS_PURPOSE_TOOLTIP)
    value->tooltip =
        g_strdup (trips->high != NULL
                      ? _ ("How often the loop goes round once it is entered, in most of its runs")
                      : _ ("An iteration has more branches than the processor keeps"));
}

static void
get_cycles (const PsHotLoop *row, PsValue *value)
{
  ps_value_set_real (value, row->cycles);
  if (row->cycles_at_least && value->purpose != PS_PURPOSE_DATA)
    value->text = g_strdup_printf ("≥ %.1f", row->cycles);

  if (value->purpose == PS_PURPOSE_TOOLTIP)
    value->tooltip =
        g_strdup (!value->known ? _ ("No iteration was seen from its start to the next one’s")
                  : row->cycles_at_least
                      ? _ ("Some iterations have more branches than the processor keeps, and are "
                           "left out")
                      : _ ("With inner loops and calls"));
}

static void
get_place (const PsProfile *profile, const PsHotLoop *row, guint column, PsValue *value)
{
  if (column == NAME_AND_PLACE)
    {
      g_autofree char *name = ps_format_short_name (get_name (profile, row), MAX_NAME_CHARS);
      g_autofree char *place = format_place (profile, row);

      value->text = g_strconcat (name, " ", place, NULL);
    }
  else
    value->text =
        column == PLACE ? format_place (profile, row) : g_strdup (get_name (profile, row));

  value->dim = column == PLACE;
  value->inlined = column == PS_LOOP_KEY_FUNCTION && row->inlined;
  if (value->purpose == PS_PURPOSE_TOOLTIP)
    value->tooltip = ps_site_describe (profile, row->latch, row->frame);
}

static void
get_value (gpointer data, guint index, guint column, PsValue *value)
{
  const PsSelection *selection = ((PsHotLoops *) data)->selection;
  const PsProfile *profile = selection->profile;
  const PsHotLoop *row = get_row (data, index);
  const PsTrips *trips = &row->trips;

  if (column == PS_LOOP_KEY_SELF || column == PS_LOOP_KEY_TOTAL)
    ps_value_set_share (value, selection, column == PS_LOOP_KEY_SELF ? row->self : row->total);
  else if (column == SELF_SAMPLES || column == SELF_PERIOD)
    ps_value_set_count (value, column == SELF_SAMPLES ? row->self.samples : row->self.period);
  else if ((column == TOTAL_SAMPLES || column == TOTAL_PERIOD) && ((PsHotLoops *) data)->has_totals)
    ps_value_set_count (value, column == TOTAL_SAMPLES ? row->total.samples : row->total.period);
  else if (column == PS_LOOP_KEY_ITERATIONS)
    ps_value_set_count (value, row->iterations);
  else if (column == PS_LOOP_KEY_FUNCTION || column == PLACE || column == NAME_AND_PLACE)
    get_place (profile, row, column, value);
  else if (column == PS_LOOP_KEY_CYCLES)
    get_cycles (row, value);
  else if (column == CYCLES_AT_LEAST && !isnan (row->cycles))
    ps_value_set_count (value, row->cycles_at_least);
  else if (column == PS_LOOP_KEY_TRIPS)
    get_trips (trips, value);
  else if ((column == LOW_TRIPS || column == HIGH_TRIPS) && trips->high != NULL)
    ps_value_set_count (value, (column == LOW_TRIPS ? trips->low : trips->high)->trips);
  else if (column == HIGH_AT_LEAST && trips->high != NULL)
    ps_value_set_count (value, trips->high->at_least);
  else if (column == MEAN_TRIPS)
    ps_value_set_real (value, trips->mean);
  else if (column == DEPTH)
    ps_value_set_count (value, row->depth + 1);
  else if (column == SYMBOL)
    value->text = g_strdup (profile->functions[row->frame->function].name);
  else if (column == DSO)
    value->text = g_strdup (profile->dsos[ps_profile_site_location (profile, row->head)->dso].name);
  else if (column == FILE_NAME && has_line (row))
    value->text = g_strdup (profile->files[row->frame->file]);
  else if (column == LINE && has_line (row))
    ps_value_set_id (value, row->frame->line);
  else if (column == HEAD || column == LATCH)
    ps_value_set_count (value, profile->sites[column == HEAD ? row->head : row->latch].address);
}

/* People are spared a column that would hold only dashes. */
static PsTable *
new_table (PsHotLoops *loops, guint limit, const PsColumn *columns, guint n_columns)
{
  PsTable *table = ps_table_new (MIN (limit, loops->rows->len), get_value, ps_hot_loops_ref (loops),
                                 (GDestroyNotify) ps_hot_loops_unref);

  for (guint i = 0; i < n_columns; i++)
    if ((columns[i].id != PS_LOOP_KEY_TOTAL || loops->has_totals) &&
        (columns[i].id != PS_LOOP_KEY_CYCLES || columns[i].key != NULL || loops->has_cycles))
      ps_table_add_column (table, &columns[i]);
  return table;
}

PsTable *
ps_loop_table_new_for_window (PsHotLoops *loops)
{
  static const PsColumn columns[] = {
    { PS_LOOP_KEY_SELF, NULL, N_ ("Self"), PS_VALUE_PERCENT, 7, SORTS | PS_COLUMN_BAR },
    { PS_LOOP_KEY_TOTAL, NULL, N_ ("Total"), PS_VALUE_PERCENT, 7,
      SORTS | PS_COLUMN_BAR | OPTIONAL },
    { PS_LOOP_KEY_FUNCTION, NULL, N_ ("Function"), PS_VALUE_FUNCTION, 12,
      SORTS | PS_COLUMN_EXPANDS },
    { PLACE, NULL, N_ ("Line"), PS_VALUE_TEXT, 7,
      OPTIONAL | PS_COLUMN_GOES_LAST | PS_COLUMN_EXPANDS },
    { DEPTH, NULL, N_ ("Depth"), PS_VALUE_COUNT, 4, OPTIONAL },
    { PS_LOOP_KEY_ITERATIONS, NULL, N_ ("Iterations"), PS_VALUE_COUNT, 8, SORTS | OPTIONAL },
    { PS_LOOP_KEY_CYCLES, NULL, N_ ("Cycles Each"), PS_VALUE_REAL, 7,
      SORTS | OPTIONAL | PS_COLUMN_GOES_LAST },
    { PS_LOOP_KEY_TRIPS, NULL, N_ ("Trips"), PS_VALUE_COUNT, 8, SORTS },
  };

  return new_table (loops, G_MAXUINT, columns, G_N_ELEMENTS (columns));
}

static PsTable *
new_data_table (PsHotLoops *loops, guint limit)
{
  static const PsColumn columns[] = {
    { SYMBOL, "symbol" },
    { DSO, "dso" },
    { FILE_NAME, "file", .flags = PS_COLUMN_SPARSE },
    { LINE, "line", NULL, PS_VALUE_ID, .flags = PS_COLUMN_SPARSE },
    { HEAD, "head", NULL, PS_VALUE_ADDRESS },
    { LATCH, "back_edge", NULL, PS_VALUE_ADDRESS },
    { DEPTH, "depth", NULL, PS_VALUE_COUNT },
    { SELF_SAMPLES, "self_samples", NULL, PS_VALUE_COUNT },
    { SELF_PERIOD, "self_period", NULL, PS_VALUE_COUNT },
    { TOTAL_SAMPLES, "total_samples", NULL, PS_VALUE_COUNT },
    { TOTAL_PERIOD, "total_period", NULL, PS_VALUE_COUNT },
    { PS_LOOP_KEY_ITERATIONS, "iterations", NULL, PS_VALUE_COUNT },
    { PS_LOOP_KEY_CYCLES, "cycles_per_iteration", NULL, PS_VALUE_REAL },
    { CYCLES_AT_LEAST, "cycles_at_least", NULL, PS_VALUE_BOOL },
    { LOW_TRIPS, "low_trips", NULL, PS_VALUE_COUNT },
    { HIGH_TRIPS, "high_trips", NULL, PS_VALUE_COUNT },
    { HIGH_AT_LEAST, "high_trips_at_least", NULL, PS_VALUE_BOOL },
    { MEAN_TRIPS, "mean_trips", NULL, PS_VALUE_REAL },
  };

  return new_table (loops, limit, columns, G_N_ELEMENTS (columns));
}

PsTable *
ps_loop_table_new_for_csv (PsHotLoops *loops)
{
  return new_data_table (loops, G_MAXUINT);
}

static void
get_bin_value (gpointer bins, guint index, guint column, PsValue *value)
{
  const PsTripBin *bin = &g_array_index ((GArray *) bins, PsTripBin, index);

  if (column == BIN_TRIPS)
    {
      ps_value_set_count (value, bin->trips);
      if (value->purpose != PS_PURPOSE_DATA)
        value->text = format_trips (bin);
    }
  else if (column == BIN_AT_LEAST)
    ps_value_set_count (value, bin->at_least);
  else if (column == BIN_SEEN)
    ps_value_set_count (value, bin->seen);
  else if (column == BIN_SHARE)
    ps_value_set_real (value, bin->share);
  else
    {
      GString *bar = g_string_new (NULL);

      for (long i = lround (bin->share * BAR_CHARS); i > 0; i--)
        g_string_append (bar, "█");
      value->text = g_string_free (bar, FALSE);
    }

  if (value->purpose == PS_PURPOSE_TOOLTIP)
    value->tooltip =
        g_strdup (bin->at_least ? _ ("Runs too long to be seen whole")
                  : column == BIN_SHARE
                      ? _ ("Of all runs, allowing for long ones being seen whole less often")
                      : _ ("Runs that were seen from start to end"));
}

PsTable *
ps_loop_table_new_for_trips (PsHotLoops *loops, guint row)
{
  static const PsColumn columns[] = {
    { BIN_TRIPS, "trips", N_ ("Trips"), PS_VALUE_COUNT, 5 },
    { BIN_SEEN, "seen", N_ ("Seen"), PS_VALUE_COUNT, 7 },
    { BIN_SHARE, "share", N_ ("Share of Runs"), PS_VALUE_FRACTION, 10,
      PS_COLUMN_BAR | PS_COLUMN_EXPANDS },
  };
  GArray *bins = get_row (loops, row)->trips.bins;
  PsTable *table =
      ps_table_new (bins->len, get_bin_value, g_array_ref (bins), (GDestroyNotify) g_array_unref);

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    ps_table_add_column (table, &columns[i]);
  return table;
}

char *
ps_loop_format_heading (const PsHotLoops *loops, guint row)
{
  const PsProfile *profile = loops->selection->profile;
  g_autofree char *name =
      ps_format_short_name (get_name (profile, get_row (loops, row)), MAX_NAME_CHARS);
  g_autofree char *place = format_place (profile, get_row (loops, row));

  /* Translators: a function, and a place such as “parse.c:120” */
  return g_strdup_printf (_ ("Trips of the loop in %s at %s"), name, place);
}

void
ps_loop_write_text (PsHotLoops *loops, guint limit, FILE *out)
{
  static const PsColumn columns[] = {
    { PS_LOOP_KEY_SELF, NULL, N_ ("Self"), PS_VALUE_PERCENT },
    { PS_LOOP_KEY_TOTAL, NULL, N_ ("Total"), PS_VALUE_PERCENT },
    { PS_LOOP_KEY_ITERATIONS, NULL, N_ ("Iterations"), PS_VALUE_COUNT },
    { PS_LOOP_KEY_CYCLES, NULL, N_ ("Cycles Each"), PS_VALUE_REAL },
    { PS_LOOP_KEY_TRIPS, NULL, N_ ("Trips"), PS_VALUE_COUNT },
    { DEPTH, NULL, N_ ("Depth"), PS_VALUE_COUNT },
    { NAME_AND_PLACE, NULL, N_ ("Loop") },
  };
  g_autoptr (PsTable) table = new_table (loops, limit, columns, G_N_ELEMENTS (columns));
  g_autofree char *absent = ps_loop_describe_absent (loops);

  if (absent != NULL)
    fprintf (out, "%s\n\n", absent);
  ps_table_write_text (table, out, 0);

  for (guint row = 0; row < MIN (table->n_rows, MOST_HISTOGRAMS); row++)
    if (get_row (loops, row)->trips.bins->len > 1)
      {
        g_autoptr (PsTable) trips = ps_loop_table_new_for_trips (loops, row);
        g_autofree char *heading = ps_loop_format_heading (loops, row);

        ps_table_add_column (trips, &(PsColumn){ BIN_BAR });
        fprintf (out, "\n%s\n", heading);
        ps_table_write_text (trips, out, 2);
      }
}

void
ps_loop_write_json (PsHotLoops *loops, guint limit, FILE *out)
{
  g_autoptr (PsTable) table = new_data_table (loops, limit);
  PsJson json = { .out = out };

  ps_json_begin_object (&json, NULL);
  ps_json_begin_array (&json, "rows");
  for (guint row = 0; row < table->n_rows; row++)
    {
      g_autoptr (PsTable) trips = ps_loop_table_new_for_trips (loops, row);

      ps_table_add_column (trips, &(PsColumn){ BIN_AT_LEAST, "at_least", NULL, PS_VALUE_BOOL });
      ps_json_begin_object (&json, NULL);
      ps_table_write_json_row (table, row, &json);
      ps_table_write_json (trips, "trips", &json);
      ps_json_end_object (&json);
    }
  ps_json_end_array (&json);
  ps_json_end_object (&json);
}

char *
ps_loop_describe_absent (const PsHotLoops *loops)
{
  const char *cycles = _ ("The hardware gave no cycle counts.");
  const char *symbols = _ ("Where code has no symbols, calls are told from jumps by a guess.");

  if (!loops->guessed)
    return g_strdup (loops->has_cycles ? NULL : cycles);
  return loops->has_cycles ? g_strdup (symbols) : g_strjoin (" ", cycles, symbols, NULL);
}
