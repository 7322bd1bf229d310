#include "config.h"

#include "ps-span-output.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-cost-output.h"
#include "ps-diff-output.h"
#include "ps-format.h"
#include "ps-span-stats.h"
#include "ps-table-writer.h"

#define BAR_CHARS 40
#define ALIKE 0.05
#define NS .unit = PS_UNIT_NANOSECONDS

/* A column with no title is for programs, and one with no key for people. */
static PsTable *
add_columns (PsTable *table, const PsColumn *columns, guint n, gboolean json)
{
  for (guint i = 0; i < n; i++)
    if ((json ? columns[i].key : columns[i].title) != NULL)
      ps_table_add_column (table, &columns[i]);
  return table;
}

/* The longest spans */

enum
{
  SPAN_DURATION,
  SPAN_WAITING,
  SPAN_START,
  SPAN_TID,
  SPAN_COMM,
};

typedef struct
{
  PsProfile *profile;
  PsSpans *spans;
  guint64 origin;
} Longest;

static void
longest_free (gpointer data)
{
  Longest *self = data;

  ps_spans_unref (self->spans);
  ps_profile_unref (self->profile);
  g_free (self);
}

static void
get_span_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Longest *self = data;
  const PsSpan *span = ps_span_table_get_span (self->spans, row);
  const PsThread *thread = &self->profile->threads[span->thread];
  guint64 longest = ps_span_get_duration (ps_span_table_get_span (self->spans, 0)), waiting;

  if (column == SPAN_DURATION)
    {
      ps_value_set_count (value, ps_span_get_duration (span));
      value->bar = (double) value->count / (double) MAX (longest, 1);
    }
  else if (column == SPAN_WAITING && ps_span_get_waiting (span, self->profile, &waiting))
    ps_value_set_count (value, waiting);
  else if (column == SPAN_START)
    ps_value_set_count (value, span->start - MIN (self->origin, span->start));
  else if (column == SPAN_TID)
    ps_value_set_id (value, thread->tid);
  else if (column == SPAN_COMM)
    value->text = g_strdup (thread->comm);
}

PsTable *
ps_span_table_new (PsProfile *profile, PsSpans *spans, guint limit, guint64 origin)
{
  static const PsColumn columns[] = {
    { SPAN_DURATION, "duration_ns", N_ ("Duration"), PS_VALUE_AMOUNT, 12,
      PS_COLUMN_BAR | PS_COLUMN_EXPANDS, NS },
    { SPAN_WAITING, "waiting_ns", N_ ("Waiting"), PS_VALUE_AMOUNT, 9,
      PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST, NS },
    { SPAN_START, "start_ns", N_ ("Start"), PS_VALUE_TIME, 14,
      PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST },
    { SPAN_TID, "tid", N_ ("TID"), PS_VALUE_ID, 8, PS_COLUMN_OPTIONAL },
    { SPAN_COMM, "comm", N_ ("Thread"), PS_VALUE_TEXT, 10, PS_COLUMN_EXPANDS },
  };
  Longest data = { ps_profile_ref (profile), ps_spans_ref (spans), origin };
  PsTable *table = ps_table_new (MIN (spans->n_kept, limit), get_span_value,
                                 g_memdup2 (&data, sizeof data), longest_free);

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    if (i != SPAN_WAITING || (profile->has & PS_HAS_WAITS))
      ps_table_add_column (table, &columns[i]);
  return table;
}

/* The kinds */

enum
{
  KIND_COUNT,
  KIND_UNFINISHED,
  KIND_UNSTARTED,
  KIND_CUT,
  KIND_TOTAL,
  KIND_MIN,
  KIND_P50,
  KIND_P90,
  KIND_P99,
  KIND_MAX,
  KIND_NAME,
};

static const PsColumn kind_columns[] = {
  { KIND_COUNT, "count", N_ ("Count"), PS_VALUE_COUNT },
  { KIND_UNFINISHED, "unfinished", N_ ("Unfinished"), PS_VALUE_COUNT },
  { KIND_UNSTARTED, "unstarted", NULL, PS_VALUE_COUNT },
  { KIND_CUT, "cut_by_loss", NULL, PS_VALUE_COUNT },
  { KIND_TOTAL, "total_ns", N_ ("Total"), PS_VALUE_AMOUNT, NS },
  { KIND_MIN, "min_ns", NULL, PS_VALUE_AMOUNT, NS },
  { KIND_P50, "p50_ns", N_ ("Median"), PS_VALUE_AMOUNT, NS },
  { KIND_P90, "p90_ns", N_ ("p90"), PS_VALUE_AMOUNT, NS },
  { KIND_P99, "p99_ns", N_ ("p99"), PS_VALUE_AMOUNT, NS },
  { KIND_MAX, "max_ns", N_ ("Longest"), PS_VALUE_AMOUNT, NS },
  { KIND_NAME, "name", N_ ("Spans") },
};

typedef struct
{
  const PsProfile *profile;
  const PsSpans *spans;
  PsSpanStats stats;
} Kind;

static void
get_kind_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Kind *kind = (const Kind *) data + row;
  const PsSpanStats *stats = &kind->stats;
  const guint64 numbers[] = {
    stats->count,
    kind->spans->unfinished,
    kind->spans->unstarted,
    kind->spans->cut,
    stats->total,
    stats->min,
    stats->p50,
    stats->p90,
    stats->p99,
    stats->max,
  };

  if (column == KIND_NAME)
    value->text = ps_span_kind_dup_name (kind->profile, kind->spans->kind);
  else if (column < KIND_MIN || stats->count > 0)
    ps_value_set_count (value, numbers[column]);
}

static PsTable *
new_kinds_table (const PsProfile *profile, const GPtrArray *kinds, gboolean json)
{
  Kind *rows = g_new (Kind, kinds->len + 1);

  for (guint i = 0; i < kinds->len; i++)
    rows[i] = (Kind){ profile, kinds->pdata[i], ps_spans_get_stats (kinds->pdata[i]) };
  return add_columns (ps_table_new (kinds->len, get_kind_value, rows, g_free), kind_columns,
                      G_N_ELEMENTS (kind_columns), json);
}

/* The histogram */

enum
{
  BIN_FROM,
  BIN_BELOW,
  BIN_COUNT,
  BIN_KEPT,
  BIN_BAR,
};

static char *
draw_bar (const PsSpanHistogram *histogram, guint bin)
{
  guint64 tallest = histogram->tallest;
  guint64 length = ((guint64) histogram->counts[bin] * BAR_CHARS + tallest - 1) / tallest;
  guint64 kept = ((guint64) histogram->kept[bin] * BAR_CHARS + tallest - 1) / tallest;
  GString *bar = g_string_new (NULL);

  for (guint i = 0; i < length; i++)
    g_string_append (bar, i < kept ? "█" : "░");
  return g_string_free (bar, FALSE);
}

static void
get_bin_value (gpointer data, guint row, guint column, PsValue *value)
{
  const PsSpanHistogram *self = data;
  const guint64 numbers[] = { self->edges[row], self->edges[row + 1], self->counts[row],
                              self->kept[row] };

  if (column == BIN_BAR)
    value->text = draw_bar (self, row);
  else
    ps_value_set_count (value, numbers[column]);
}

static PsTable *
new_histogram_table (const PsSpans *spans, gboolean json)
{
  static const PsColumn columns[] = {
    { BIN_FROM, "from_ns", N_ ("At Least"), PS_VALUE_AMOUNT, NS },
    { BIN_BELOW, "below_ns", N_ ("Below"), PS_VALUE_AMOUNT, NS },
    { BIN_COUNT, "count", N_ ("Count"), PS_VALUE_COUNT },
    { BIN_KEPT, "kept", NULL, PS_VALUE_COUNT },
    { BIN_BAR, NULL, "" },
  };
  PsSpanHistogram *histogram = g_new (PsSpanHistogram, 1);

  ps_spans_get_histogram (spans, histogram);
  return add_columns (ps_table_new (histogram->n_bins, get_bin_value, histogram, g_free), columns,
                      G_N_ELEMENTS (columns), json);
}

/* Words */

char *
ps_spans_dup_caveat (const PsSpans *spans)
{
  const guint32 counts[] = { spans->unfinished - spans->cut, spans->unstarted, spans->cut };
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    if (counts[i] > 0)
      {
        g_autofree char *number = ps_format_count (counts[i]);

        g_string_append (text, text->len > 0 ? " " : "");
        g_string_append_printf (
            text,
            i == 0   ? ngettext ("%s span has no end, and is left out.",
                                 "%s spans have no end, and are left out.", counts[i])
            : i == 1 ? ngettext ("%s end has no begin.", "%s ends have no begin.", counts[i])
                     : ngettext ("%s span was open when records were lost, and is left out.",
                                 "%s spans were open when records were lost, and are left out.",
                                 counts[i]),
            number);
      }

  return g_string_free (text, text->len == 0);
}

static char *
describe_side (const PsDiff *diff, PsSide side)
{
  PsSpanStats stats = ps_spans_get_stats (ps_diff_get_selection (diff, side, 0)->spans);
  double mean = (double) stats.total / stats.outermost;
  g_autofree char *count = ps_format_count (stats.outermost);
  g_autofree char *length = ps_format_duration (stats.total / stats.outermost);
  g_autofree char *cost = ps_format_value ((guint64) (diff->overall.cost[side] + 0.5), diff->unit);

  /* A span that ran throughout costs its length, as any does in wall-clock time. */
  if (diff->unit == PS_UNIT_NANOSECONDS && fabs (diff->overall.cost[side] - mean) <= ALIKE * mean)
    return g_strdup_printf (
        side == PS_AFTER
            ? ngettext ("%s slow span takes %s.", "%s slow spans take %s on average.",
                        stats.outermost)
            : ngettext ("%s typical span takes %s.", "%s typical spans take %s.", stats.outermost),
        count, length);

  return g_strdup_printf (side == PS_AFTER
                              /* Translators: a number, a duration and a cost. */
                              ? ngettext ("%s slow span takes %s and costs %s.",
                                          "%s slow spans take %s and cost %s on average.",
                                          stats.outermost)
                              /* Translators: a number, a duration and a cost. */
                              : ngettext ("%s typical span takes %s and costs %s.",
                                          "%s typical spans take %s and cost %s.", stats.outermost),
                          count, length, cost);
}

char *
ps_span_comparison_describe (const PsDiff *diff)
{
  g_autofree char *slow = describe_side (diff, PS_AFTER);
  g_autofree char *typical = describe_side (diff, PS_BEFORE);

  return g_strconcat (slow, " ", typical, NULL);
}

/* Whole answers */

static PsDiffOutputOptions
get_diff_options (const PsSpanOutputOptions *options)
{
  return (PsDiffOutputOptions){
    .is_tree = TRUE, .total = TRUE, .with_noise = options->with_noise, .width = options->width
  };
}

static void
write_comparison (FILE *out, PsDiff *diff, const PsSpanOutputOptions *options)
{
  PsDiffOutputOptions diff_options = get_diff_options (options);
  g_autoptr (PsTree) tree = ps_diff_tree_new (diff, PS_TREE_TOP_DOWN);
  g_autoptr (PsTable) table = ps_diff_output_new_table (tree, &diff_options);
  g_autofree char *description = ps_span_comparison_describe (diff);

  putc ('\n', out);
  /* Translators: %s is the name of an event. */
  fprintf (out, _ ("Slow against typical spans, in %s for each span"),
           ps_cost_output_event_name (ps_diff_get_selection (diff, PS_AFTER, 0)));
  fprintf (out, "\n%s\n\n", description);
  if (table->n_rows > 0)
    ps_table_write_text (table, out, 0);
  else
    fprintf (out, "%s\n", _ ("No function differs beyond the noise of sampling."));
}

static void
write_details (FILE *out, PsProfile *profile, PsSpans *spans, const PsSpanOutputOptions *options)
{
  g_autoptr (PsTable) histogram = new_histogram_table (spans, FALSE);
  g_autoptr (PsTable) longest = ps_span_table_new (profile, spans, options->limit, 0);
  g_autofree char *caveat = ps_spans_dup_caveat (spans);

  if (caveat != NULL)
    fprintf (out, "\n%s\n", caveat);
  for (guint i = 0; options->comparisons != NULL && i < options->comparisons->len; i++)
    write_comparison (out, options->comparisons->pdata[i], options);

  for (guint i = 0; options->comparisons == NULL && i < 2; i++)
    if ((i == 0 ? histogram : longest)->n_rows > 0)
      {
        putc ('\n', out);
        ps_table_write_text (i == 0 ? histogram : longest, out, 0);
      }
}

void
ps_spans_write_text (FILE *out,
                     PsProfile *profile,
                     const GPtrArray *kinds,
                     const PsSpanOutputOptions *options)
{
  g_autoptr (PsTable) table = new_kinds_table (profile, kinds, FALSE);

  if (kinds->len == 0)
    {
      fprintf (out, "%s\n", _ ("There are no spans in the chosen threads and times."));
      return;
    }

  ps_table_write_text (table, out, 0);
  if (kinds->len == 1)
    write_details (out, profile, kinds->pdata[0], options);
  else
    fprintf (out, "\n%s\n", _ ("Give one of these to --span for its histogram and longest spans."));
}

static void
write_comparison_json (PsJson *json, PsDiff *diff, const PsSpanOutputOptions *options)
{
  PsDiffOutputOptions diff_options = get_diff_options (options);
  g_autoptr (PsTree) tree = ps_diff_tree_new (diff, PS_TREE_TOP_DOWN);

  ps_json_begin_object (json, NULL);
  for (PsSide side = 0; side < PS_N_SIDES; side++)
    {
      PsSpanStats stats = ps_spans_get_stats (ps_diff_get_selection (diff, side, 0)->spans);

      ps_json_begin_object (json, side == PS_AFTER ? "slow" : "typical");
      ps_json_uint (json, "count", stats.outermost);
      ps_json_uint (json, "total_ns", stats.total);
      ps_json_end_object (json);
    }
  ps_diff_output_json_members (json, tree, &diff_options);
  ps_json_end_object (json);
}

void
ps_spans_write_json (FILE *out,
                     PsProfile *profile,
                     const GPtrArray *kinds,
                     const PsSpanOutputOptions *options)
{
  g_autoptr (PsTable) table = new_kinds_table (profile, kinds, TRUE);
  PsJson json = { out };

  ps_json_begin_object (&json, NULL);
  ps_json_begin_array (&json, "kinds");
  for (guint i = 0; i < kinds->len; i++)
    {
      g_autoptr (PsTable) histogram = new_histogram_table (kinds->pdata[i], TRUE);
      g_autoptr (PsTable) longest = ps_span_table_new (profile, kinds->pdata[i], options->limit, 0);

      ps_json_begin_object (&json, NULL);
      ps_table_write_json_row (table, i, &json);
      ps_table_write_json (histogram, "histogram", &json);
      ps_table_write_json (longest, "longest", &json);
      ps_json_end_object (&json);
    }
  ps_json_end_array (&json);

  if (options->comparisons != NULL)
    {
      ps_json_begin_array (&json, "comparisons");
      for (guint i = 0; i < options->comparisons->len; i++)
        write_comparison_json (&json, options->comparisons->pdata[i], options);
      ps_json_end_array (&json);
    }
  ps_json_end_object (&json);
}
