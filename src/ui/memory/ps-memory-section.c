/* Memory accesses by the level of the hierarchy that served them. */

#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-format.h"
#include "ps-memory-output.h"
#include "ps-split-section.h"

#define PS_TYPE_MEMORY_SECTION (ps_memory_section_get_type ())
G_DECLARE_FINAL_TYPE (PsMemorySection, ps_memory_section, PS, MEMORY_SECTION, PsSplitSection)

struct _PsMemorySection
{
  PsSplitSection parent_instance;
};

G_DEFINE_FINAL_TYPE (PsMemorySection, ps_memory_section, PS_TYPE_SPLIT_SECTION)

static void
add_row (PsSplitTable *table, const PsMemorySplit *split, const PsMemoryRow *row)
{
  g_autofree char *samples = ps_format_value (row->samples, PS_UNIT_SAMPLES);
  g_autofree char *latency = ps_format_value (row->latency, PS_UNIT_CYCLES);
  g_autofree char *mean = ps_memory_format_mean (row->latency, row->samples);
  char *label = ps_memory_row_dup_label (row);
  double share = ps_memory_split_get_share (split, row);

  if (split->latency > 0)
    ps_split_table_add (
        table, label, share, g_strdup (mean), ps_format_count (row->samples),
        /* Translators: a level such as “L2 cache”, “12 samples”, “3.2 k cycles” and a number. */
        g_strdup_printf (_ ("%s\n%s, which waited %s\nMean latency in cycles: %s"), label, samples,
                         latency, mean));
  else
    ps_split_table_add (table, label, share, ps_format_count (row->samples), NULL, NULL);
}

static void
fill (PsSplitTable *table, const PsSelection *selection, PsScope scope, GCancellable *cancellable)
{
  PsMemorySplit split = ps_split_by_memory (selection, scope);
  g_autofree char *notes = ps_memory_split_dup_notes (&split);
  gboolean timed = split.latency > 0;

  table->n_columns = timed ? 4 : 3;
  table->titles[0] = _ ("Level");
  table->titles[1] = timed ? _ ("Latency") : _ ("Share");
  table->titles[2] = timed ? _ ("Mean") : _ ("Samples");
  table->titles[3] = _ ("Samples");
  table->has_callees = split.in_callees > 0;
  table->note = g_strjoin ("\n",
                           split.n_rows == 0 ? _ ("No memory accesses were sampled here.")
                           : timed           ? _ ("Mean is the cycles that one access took.")
                                             : _ ("These samples have no latency."),
                           notes, NULL);

  for (guint i = 0; i < split.n_rows; i++)
    add_row (table, &split, &split.rows[i]);
}

static void
ps_memory_section_class_init (PsMemorySectionClass *klass)
{
  PS_PAGE_CLASS (klass)->applies = ps_profile_has_memory_samples;
  PS_SPLIT_SECTION_CLASS (klass)->fill = fill;
}

static void
ps_memory_section_init (PsMemorySection *self)
{
  ps_split_section_setup (PS_SPLIT_SECTION (self), _ ("Memory Accesses"),
                          g_object_new (GTK_TYPE_CHECK_BUTTON, "label", _ ("Cost by latency"),
                                        "action-name", "win.by-weight", "tooltip-text",
                                        _ ("Weigh Samples by Their Latency on Every Page"), NULL));
}

static void
window_added (PsWindow *window)
{
  ps_window_add_overview_section (window, PS_TYPE_MEMORY_SECTION);
  ps_window_add_details_section (window, PS_TYPE_MEMORY_SECTION);
}

const PsFeature ps_feature_memory = { .window_added = window_added };
