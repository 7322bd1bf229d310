/* Names and metrics for the events of a recording. */

#include <math.h>

#include "ps-event-names.h"
#include "ps-loader.h"
#include "ps-ratios.h"
#include "ps-report.h"
#include "ps-test-writer.h"
#include "ps-test-isolated.h"

#define CYCLES(...)                                                                                \
  {                                                                                                \
    .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES, __VA_ARGS__                    \
  }
#define INSTRUCTIONS(...)                                                                          \
  {                                                                                                \
    .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS, __VA_ARGS__                  \
  }
#define RAW(code, ...)                                                                             \
  {                                                                                                \
    .type = PERF_TYPE_RAW, .config = (code), __VA_ARGS__                                           \
  }

/* Event N has the period 100 (N + 1): 40 samples in thread 7, and 2 + N in thread 8. */
static PsProfile *
load (const PsAttr *attrs, guint n, gboolean with_catalog)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  const char *paths[] = { g_test_get_filename (G_TEST_DIST, "catalog", "demo.json", NULL), NULL };
  g_autoptr (GError) error = NULL;
  PsProfile *profile;

  for (guint i = 0; i < n; i++)
    {
      PsAttr attr = attrs[i];

      attr.sample_type = PS_TEST_USUAL;
      ps_test_writer_add_event (writer, &attr);
    }

  ps_test_writer_add_section (writer, PS_HEADER_CPUID, "S", "GenuineIntel,6,94,3");
  for (guint i = 0; i < n; i++)
    for (guint j = 0; j < 42 + i; j++)
      ps_test_writer_add_sample (
          writer, &(PsTestSample){
                      .event = i, .pid = j < 40 ? 7 : 8, .time = j + 1, .period = 100 * (i + 1) });

  profile = ps_profile_load (ps_test_writer_save (writer), NULL, PS_DETAIL_SYMBOLS, NULL, &error);
  g_assert_no_error (error);
  ps_profile_apply_catalog (profile, &(PsCatalogOptions){ .paths = with_catalog ? paths : NULL },
                            NULL, &error);
  g_assert_no_error (error);
  return profile;
}

static void
assert_ratios (const PsProfile *profile, const char *wanted)
{
  g_autoptr (GPtrArray) ratios = ps_profile_list_ratios (profile);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < ratios->len; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? " " : "", ((PsRatio *) ratios->pdata[i])->name);
  g_assert_cmpstr (names->str, ==, wanted);
}

static void
test_names (void)
{
  const PsAttr attrs[] = {
    RAW (0x1a2, .name = "r01a2:upp"),
    RAW (0x5301a2, .name = "r5301a2"),
    RAW (0x3c, .name = "cpu/event=0x3c/k"),
    RAW (0x3c, .name = "mine"),
    RAW (0x99, .name = "r99"),
    RAW (0x1a2, .name = "r1a2", .config1 = 5),
  };
  const char *wanted[] = {
    "demo.stalls:upp", "demo.stalls", "demo.cycles:k", "mine", "r99", "r1a2"
  };
  g_autoptr (PsProfile) profile = load (attrs, G_N_ELEMENTS (attrs), TRUE);
  g_autofree char *note = ps_profile_explain_event_name (profile, 0);

  for (guint i = 0; i < G_N_ELEMENTS (attrs); i++)
    g_assert_cmpstr (profile->events[i].name, ==, wanted[i]);
  g_assert_cmpstr (note, ==,
                   "Recorded as r01a2:upp. 1 other name has the same encoding: old.stalls.");
}

static void
test_offers (void)
{
  const PsAttr plain[] = { CYCLES (.name = "cycles"), INSTRUCTIONS (.name = "instructions") };
  const PsAttr mixed[] = { CYCLES (.exclude_kernel = 1), INSTRUCTIONS (.exclude_user = 1) };
  const PsAttr both[] = { mixed[0], mixed[1], INSTRUCTIONS (.exclude_kernel = 1),
                          CYCLES (.exclude_user = 1) };
  const PsAttr raw[] = { CYCLES (.name = "cycles"), RAW (0xc0, .name = "rc0"),
                         RAW (0x1a2, .name = "r1a2") };
  const PsAttr hybrid[] = {
    RAW (0x3c, .pmu = "cpu_core"),
    { .type = 8, .config = 0xc0, .pmu = "cpu_atom" },
    { .type = PERF_TYPE_HARDWARE, .config = G_GUINT64_CONSTANT (8) << 32 },
  };
  g_autoptr (PsProfile) of_plain = load (plain, 2, FALSE);
  g_autoptr (PsProfile) of_mixed = load (mixed, 2, FALSE);
  g_autoptr (PsProfile) of_both = load (both, 4, FALSE);
  g_autoptr (PsProfile) of_raw = load (raw, 3, TRUE);
  g_autoptr (PsProfile) of_hybrid = load (hybrid, 3, FALSE);

  g_assert_null (of_plain->catalog);
  assert_ratios (of_plain, "ipc");
  assert_ratios (of_mixed, "");
  assert_ratios (of_both, "ipc:u ipc:k");
  assert_ratios (of_raw, "ipc stall_share");
  assert_ratios (of_hybrid, "cpu_atom/ipc/");
}

static void
test_values (void)
{
  const PsAttr attrs[] = { CYCLES (.name = "cycles"), INSTRUCTIONS (.name = "instructions") };
  g_autoptr (PsProfile) profile = load (attrs, 2, FALSE);
  g_autoptr (GPtrArray) ratios = ps_profile_list_ratios (profile);

  for (gint32 tid = 7; tid <= 8; tid++)
    {
      g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
      g_autoptr (PsSelection) selection = NULL;
      g_autoptr (GPtrArray) selections = NULL;
      g_autoptr (PsRatioSums) flat = NULL;
      g_autoptr (PsRatioSums) nested = NULL;
      g_autoptr (PsTree) tree = NULL;
      PsRatioValue value;
      PsTreeNode *node;
      guint32 n;

      ps_query_spec_add_number (spec, PS_FILTER_TID, tid);
      selection = ps_selection_new (profile, spec, NULL, NULL);
      selections = ps_ratio_select (ratios->pdata[0], selection, NULL, NULL);
      flat = ps_ratio_sums_new_for_functions (ratios->pdata[0], selections);
      nested = ps_ratio_sums_new_for_tree (ratios->pdata[0], selections, PS_TREE_TOP_DOWN,
                                           PS_TREE_UNGROUPED);
      tree = ps_tree_new (selection, PS_TREE_TOP_DOWN, PS_TREE_UNGROUPED);
      node = ps_tree_get_children (tree, ps_tree_get_root (tree), &n);

      value = ps_ratio_sums_of_function (flat, node->function, FALSE);
      g_assert_cmpfloat (value.value, ==, tid == 7 ? 2 : 3);
      g_assert_cmpint (ps_ratio_value_is_reliable (value), ==, tid == 7);
      g_assert_cmpfloat (ps_ratio_sums_of_node (nested, node, TRUE).value, ==, value.value);
      g_assert_true (isnan (ps_ratio_sums_of_function (flat, PS_FUNCTION_BLOCKED, TRUE).value));
    }
}

static void
test_report (void)
{
  const PsAttr attrs[] = { RAW (0x1a2, .name = "r1a2"), CYCLES (.name = "cycles") };
  g_autoptr (PsProfile) profile = load (attrs, 2, TRUE);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_autoptr (PsSelection) selection = ps_selection_new (profile, spec, NULL, NULL);
  g_autoptr (PsReportRatios) ratios = ps_report_ratios_new (selection, PS_KEY_TID, NULL, NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  gsize size;
  FILE *out = open_memstream (&text, &size);

  ps_report_write_text (out, selection,
                        &(PsReportOptions){ .keys = PS_KEY_TID, .limit = 9, .ratios = ratios });
  fclose (out);
  g_assert_true (
      g_regex_match_simple ("stall_share.*\n.* 50\\.0 % +7 .*\n.* ~33\\.3 % +8 ", text, 0, 0));

  g_assert_null (
      ps_report_ratios_new (selection, PS_KEY_TID, (const char *[]){ "ipc", NULL }, &error));
  g_assert_true (g_str_has_suffix (error->message, ": stall_share"));
}

int
main (int argc, char **argv)
{
  /* This machine's perf and Linux sources have no part in it. */
  g_setenv ("PATH", "/nonexistent", TRUE);
  g_setenv ("PERFSCOPE_USR_SRC", "/nonexistent", TRUE);
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/recorded-events/names", test_names);
  g_test_add_func ("/recorded-events/offers", test_offers);
  g_test_add_func ("/recorded-events/values", test_values);
  g_test_add_func ("/recorded-events/report", test_report);
  return g_test_run ();
}
