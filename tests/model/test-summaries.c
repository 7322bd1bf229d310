#include "ps-cost-summary.h"
#include "ps-profile-summary.h"
#include "ps-sketch.h"

#include <glib/gstdio.h>

/* The property @name of each row of the list @list_name, with "|" after each. */
static void
assert_column (gpointer summary, const char *list_name, const char *name, const char *expected)
{
  g_autoptr (GString) column = g_string_new (NULL);
  g_autoptr (GListModel) list = NULL;

  g_object_get (summary, list_name, &list, NULL);
  for (guint i = 0; i < g_list_model_get_n_items (list); i++)
    {
      g_autoptr (GObject) row = g_list_model_get_item (list, i);
      g_autofree char *text = NULL;

      g_object_get (row, name, &text, NULL);
      g_string_append_printf (column, "%s|", text != NULL ? text : "");
    }

  g_assert_cmpstr (column->str, ==, expected);
}

/* Of 40 samples, 10 are in a binary that is missing. */
static PsProfile *
load (void)
{
  g_auto (Sketch) sketch = sketch_new ();

  sketch_start (&sketch);
  ps_test_writer_add_mmap (sketch.writer, 0, SKETCH_PID, 0x7000000, 0x1000, 0, "/none/gone.so");
  for (guint i = 0; i < 30; i++)
    sketch_add (&sketch, "main;work", (PsTestSample){ .time = i + 1, .period = 1000 });
  for (guint i = 0; i < 10; i++)
    ps_test_writer_add_sample (
        sketch.writer,
        &(PsTestSample){ .pid = SKETCH_PID,
                         .ip = 0x7000010,
                         .period = 1000,
                         .callchain = PS_TEST_WORDS (PERF_CONTEXT_USER, 0x7000010,
                                                     sketch_address (&sketch, "main")) });
  return sketch_load (&sketch);
}

static void
test_health_rows (void)
{
  g_autoptr (PsProfile) profile = load ();
  g_autoptr (GArray) health = ps_health_check (profile);
  g_autoptr (PsProfileSummary) summary = ps_profile_summary_new (profile, health);

  assert_column (summary, "health", "kind", "few-samples|binary-missing|");
  assert_column (summary, "health", "binary", "|gone.so|");
  assert_column (summary, "health", "share-text", "|affects 25.0 % of the cost|");
  assert_column (summary, "events", "value", "40 samples|");
}

static void
test_a_row_narrows_the_query (void)
{
  g_autoptr (PsProfile) profile = load ();
  g_autoptr (PsSelection) all = select_with (profile, "");
  g_autoptr (PsCostSummary) summary = ps_cost_summary_new (all);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_autoptr (PsSelection) narrowed = NULL;
  g_autoptr (GListModel) binaries = NULL;
  g_autoptr (PsSummaryRow) second = NULL;

  assert_column (summary, "binaries", "value", "75.0 %|25.0 %|");
  assert_column (summary, "cgroups", "name", "");

  g_object_get (summary, "binaries", &binaries, NULL);
  second = g_list_model_get_item (binaries, 1);
  ps_summary_row_narrow (second, spec);
  narrowed = ps_selection_new (profile, spec, NULL, NULL);
  g_assert_cmpuint (narrowed->matched.samples, ==, 10);
}

static void
test_serious_health_comes_first (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (GArray) health = NULL;

  /* Having no call chains is a note on the whole recording. The missing binary is serious. */
  sketch_start (&sketch);
  ps_test_writer_add_mmap (sketch.writer, 0, SKETCH_PID, 0x7000000, 0x1000, 0, "/none/gone.so");
  for (guint i = 0; i < 200; i++)
    ps_test_writer_add_sample (
        sketch.writer,
        &(PsTestSample){ .pid = SKETCH_PID,
                         .period = 1000,
                         .ip = i < 20 ? 0x7000010 : sketch_address (&sketch, "main") });
  profile = sketch_load (&sketch);
  health = ps_health_check (profile);

  g_assert_cmpuint (health->len, ==, 2);
  g_assert_cmpint (g_array_index (health, PsHealthItem, 0).kind, ==, PS_HEALTH_BINARY_MISSING);
  g_assert_false (g_array_index (health, PsHealthItem, 1).serious);
  g_assert_cmpfloat (g_array_index (health, PsHealthItem, 1).share, >, 0.1);
}

static char *
dup_samples_card (PsProfile *profile)
{
  g_autoptr (PsSelection) selection = select_with (profile, "");
  g_autoptr (PsCostSummary) summary = ps_cost_summary_new (selection);
  char *text;

  g_object_get (summary, "samples", &text, NULL);
  return text;
}

static void
test_samples_are_counted_once (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL, *of_time = NULL, *of_count = NULL;
  g_autoptr (PsProfile) timed = load (), counted = NULL;

  /* With no periods, the cost is the number of samples. */
  g_close (g_file_open_tmp (NULL, &path, &error), NULL);
  g_file_set_contents (path, "app 7 1.000000: cpu-clock:\n\t 2 nap (/a)\n\n", -1, &error);
  counted = ps_profile_load (path, NULL, PS_DETAIL_LINES, NULL, &error);
  g_unlink (path);
  g_assert_no_error (error);

  of_time = dup_samples_card (timed);
  of_count = dup_samples_card (counted);
  g_assert_cmpstr (of_time, ==, "40");
  g_assert_null (of_count);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/summaries/health-rows", test_health_rows);
  g_test_add_func ("/summaries/a-row-narrows-the-query", test_a_row_narrows_the_query);
  g_test_add_func ("/summaries/serious-health-comes-first", test_serious_health_comes_first);
  g_test_add_func ("/summaries/samples-are-counted-once", test_samples_are_counted_once);
  return g_test_run ();
}
