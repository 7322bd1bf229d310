#include "config.h"

#include "ps-split.h"

#include <glib/gi18n.h>

#include "ps-format.h"
#include "ps-memory-output.h"
#include "ps-properties.h"

struct _PsSplit
{
  GObject parent_instance;

  PsTable *table;
  char *note;
  gboolean has_callees;
};

G_DEFINE_FINAL_TYPE (PsSplit, ps_split, G_TYPE_OBJECT)

enum
{
  COLUMN_NAME,
  COLUMN_SHARE,
  COLUMN_TIME,
  COLUMN_MEAN,
  COLUMN_SAMPLES,
};

static PsTable *
get_table (PsSplit *self)
{
  return self->table;
}

static gboolean
has_rows (PsSplit *self)
{
  return self->table->n_rows > 0;
}

static const char *
get_note (PsSplit *self)
{
  return self->note != NULL ? self->note : "";
}

static gboolean
has_note (PsSplit *self)
{
  return self->note != NULL;
}

static gboolean
has_callees (PsSplit *self)
{
  return self->has_callees;
}

static void
ps_split_finalize (GObject *object)
{
  ps_table_unref (PS_SPLIT (object)->table);
  g_free (PS_SPLIT (object)->note);

  G_OBJECT_CLASS (ps_split_parent_class)->finalize (object);
}

static void
ps_split_class_init (PsSplitClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_split_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "table", PS_TYPE_TABLE, get_table }, { "has-rows", G_TYPE_BOOLEAN, has_rows },
      { "note", G_TYPE_STRING, get_note }, { "has-note", G_TYPE_BOOLEAN, has_note },
      { "has-callees", G_TYPE_BOOLEAN, has_callees });
}

static void
ps_split_init (PsSplit *self)
{
}

/* Takes @table, and gives it the two columns that every split starts with. */
static PsSplit *
new_split (PsTable *table, const char *name_key, const char *name_title, const char *share_title)
{
  PsSplit *self = g_object_new (PS_TYPE_SPLIT, NULL);

  self->table = table;
  ps_table_add_column (table, &(PsColumn){ COLUMN_NAME, name_key, name_title, PS_VALUE_TEXT, 14,
                                           PS_COLUMN_EXPANDS });
  ps_table_add_column (table, &(PsColumn){ COLUMN_SHARE, "percent", share_title, PS_VALUE_PERCENT,
                                           7, PS_COLUMN_BAR | PS_COLUMN_EXPANDS });
  return self;
}

static void
get_state_value (gpointer data, guint row, guint column, PsValue *value)
{
  static const struct
  {
    const char *name, *meaning;
  } words[PS_N_STATES] = {
    { N_ ("Running"), N_ ("On a CPU") },
    { N_ ("Waiting for a CPU"), N_ ("Ready to run, with no CPU") },
    { N_ ("Blocked"), N_ ("Sleeping, or waiting for a lock or I/O") },
  };
  const PsStateSplit *split = data;

  if (column == COLUMN_NAME)
    value->text = g_strdup (_ (words[row].name));
  else if (column == COLUMN_SHARE)
    ps_value_set_real (value, (double) split->states[row].period / (double) split->total);
  else
    ps_value_set_count (value, split->states[row].period);

  if (value->purpose == PS_PURPOSE_TOOLTIP)
    value->tooltip = g_strdup (_ (words[row].meaning));
}

PsSplit *
ps_split_new_by_state (const PsSelection *selection, PsScope scope, GCancellable *cancellable)
{
  PsStateSplit split = ps_split_by_state (selection, scope.function, cancellable);
  g_autofree char *untimed = ps_format_duration (split.untimed);
  PsSplit *self = new_split (ps_table_new (split.total > 0 ? PS_N_STATES : 0, get_state_value,
                                           g_memdup2 (&split, sizeof split), g_free),
                             "state", N_ ("State"), N_ ("Share"));

  ps_table_add_column (self->table, &(PsColumn){ COLUMN_TIME, "time_ns", N_ ("Time"),
                                                 PS_VALUE_AMOUNT, 7, .unit = PS_UNIT_NANOSECONDS });

  if (split.total == 0)
    self->note = g_strdup (_ ("No time was measured here."));
  else if (split.untimed > 0)
    /* Translators: %s is a duration. */
    self->note = g_strdup_printf (_ ("For %s of the blocked time, perf recorded only sums. That "
                                     "part is neither on the timeline nor in a time range."),
                                  untimed);
  return self;
}

static char *
describe_latency (const PsMemoryRow *row)
{
  g_autofree char *label = ps_memory_row_dup_label (row);
  g_autofree char *samples = ps_format_value (row->samples, PS_UNIT_SAMPLES);
  g_autofree char *latency = ps_format_value (row->latency, PS_UNIT_CYCLES);
  g_autofree char *mean = ps_memory_format_mean (row);

  /* Translators: a level such as “L2 cache”, “12 samples”, “3.2 k cycles” and a number. */
  return g_strdup_printf (_ ("%s\n%s, which waited %s\nMean latency in cycles: %s"), label, samples,
                          latency, mean);
}

static void
get_memory_value (gpointer data, guint index, guint column, PsValue *value)
{
  const PsMemorySplit *split = data;
  const PsMemoryRow *row = &split->rows[index];

  if (column == COLUMN_NAME)
    value->text = ps_memory_row_dup_label (row);
  else if (column == COLUMN_SHARE)
    ps_value_set_real (value, ps_memory_split_get_share (split, row));
  else if (column == COLUMN_SAMPLES)
    ps_value_set_count (value, row->samples);
  else if (row->timed > 0)
    {
      ps_value_set_real (value, (double) row->latency / (double) row->timed);
      value->text = ps_memory_format_mean (row);
    }

  if (value->purpose == PS_PURPOSE_TOOLTIP && split->latency > 0)
    value->tooltip = describe_latency (row);
}

PsSplit *
ps_split_new_by_memory (const PsSelection *selection, PsScope scope, GCancellable *cancellable)
{
  PsMemorySplit split = ps_split_by_memory (selection, scope);
  g_autofree char *notes = ps_memory_split_dup_notes (&split);
  gboolean timed = split.latency > 0;
  PsSplit *self = new_split (
      ps_table_new (split.n_rows, get_memory_value, g_memdup2 (&split, sizeof split), g_free),
      "level", N_ ("Level"), timed ? N_ ("Latency") : N_ ("Share"));

  if (timed)
    ps_table_add_column (self->table,
                         &(PsColumn){ COLUMN_MEAN, "mean_latency", N_ ("Mean"), PS_VALUE_REAL, 6 });
  ps_table_add_column (self->table,
                       &(PsColumn){ COLUMN_SAMPLES, "samples", N_ ("Samples"), PS_VALUE_COUNT, 10,
                                    timed ? PS_COLUMN_OPTIONAL : 0 });

  self->has_callees = split.in_callees > 0;
  self->note = g_strjoin ("\n",
                          split.n_rows == 0 ? _ ("No memory accesses were sampled here.")
                          : timed           ? _ ("Mean is the cycles that one access took.")
                                            : _ ("These samples have no latency."),
                          notes, NULL);
  return self;
}
