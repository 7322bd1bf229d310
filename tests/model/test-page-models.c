#include "ps-sketch.h"

#include "ps-chip-list.h"
#include "ps-function-list.h"
#include "ps-sample-browser.h"
#include "ps-worker.h"

#define assert_text(object, property, expected)                                                    \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *text = NULL;                                                                  \
    g_object_get (object, property, &text, NULL);                                                  \
    g_assert_cmpstr (text, ==, expected);                                                          \
  }                                                                                                \
  G_STMT_END

static PsProfile *
load (void)
{
  static const char *const stacks[] = { "main;parse;lex", "main;emit", "main;parse;lex",
                                        "main;lex" };
  g_auto (Sketch) sketch = sketch_new ();

  sketch_start (&sketch);
  for (guint i = 0; i < G_N_ELEMENTS (stacks); i++)
    sketch_add (&sketch, stacks[i],
                (PsTestSample){ .time = (guint64) 1000000000 * (i + 1), .period = 10 + i });
  return sketch_load (&sketch);
}

static void
settle (void)
{
  while (!ps_workers_are_idle ())
    g_main_context_iteration (NULL, TRUE);
}

static void
note_name (GString *names, GParamSpec *pspec)
{
  g_string_append_printf (names, "%s ", pspec->name);
}

static void
test_only_changes_are_notified (void)
{
  g_autoptr (PsQuery) query = ps_query_new ();
  g_autoptr (GString) names = g_string_new (NULL);

  g_object_set (query, "my-code", TRUE, NULL);
  g_signal_connect_swapped (query, "notify", G_CALLBACK (note_name), names);
  g_object_set (query, "merge-templates", TRUE, NULL);
  g_object_set (query, "my-code", TRUE, NULL);
  g_assert_cmpstr (names->str, ==, "merge-templates ");
  g_assert_cmpuint (ps_query_get_spec (query)->transforms->len, ==, 1);
}

static void
test_chips (void)
{
  g_autoptr (PsSession) session = ps_session_new ();
  g_autoptr (PsChipList) chips = ps_chip_list_new (session);
  PsQuery *query = ps_session_get_query (session);
  g_autoptr (PsChip) first = NULL;

  ps_query_add_filter (query, PS_FILTER_CGROUP, "/web.slice", FALSE);
  ps_query_set_numbers (query, PS_FILTER_CPU, (gint32[]){ 1, 2, 3 }, 3);
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (chips)), ==, 2);
  first = g_list_model_get_item (G_LIST_MODEL (chips), 0);
  assert_text (first, "label", "Cgroup /web.slice");

  ps_chip_list_remove (chips, first);
  assert_text (first, "label", "3 CPUs");
  ps_chip_list_remove (chips, first);
  g_assert_cmpuint (ps_query_get_spec (query)->filters->len, ==, 0);
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (chips)), ==, 0);
}

static void
test_callers (void)
{
  g_autoptr (PsProfile) profile = load ();
  g_autoptr (PsSelection) selection = select_with (profile, "");
  guint32 lex = PS_PATH_FUNCTION (profile->paths.nodes[profile->samples.path[0]].item);
  g_autoptr (PsFunctionCalls) calls = ps_function_calls_new (selection, lex);
  g_autoptr (PsTable) table =
      ps_table_ref (ps_function_list_get_table (ps_function_calls_get_callers (calls)));
  g_auto (PsValue) name = { 0 };
  g_auto (PsValue) share = { 0 };

  assert_text (calls, "title", "lex");
  g_assert_cmpuint (ps_function_list_get_table (ps_function_calls_get_callees (calls))->n_rows, ==,
                    0);

  /* An export may still be reading the table. */
  g_clear_object (&calls);
  ps_table_get (table, 0, &table->columns[0], PS_PURPOSE_DATA, &name);
  ps_table_get (table, 0, &table->columns[1], PS_PURPOSE_DATA, &share);
  g_assert_cmpuint (table->n_rows, ==, 2);
  g_assert_cmpstr (name.text, ==, "parse");
  g_assert_cmpfloat_with_epsilon (share.real, 22.0 / 46, 1e-9);
}

static guint32
selected_row (PsSampleBrowser *browser)
{
  g_autoptr (PsSample) sample = NULL;

  settle ();
  g_object_get (browser, "sample", &sample, NULL);
  return sample != NULL ? ps_sample_get_row (sample) : PS_NONE;
}

static void
test_browser_keeps_its_place (void)
{
  g_autoptr (PsProfile) profile = load ();
  g_autoptr (PsSelection) all = select_with (profile, "");
  g_autoptr (PsSelection) some = select_with (profile, "--filter lex");
  g_autoptr (PsSelection) none = select_with (profile, "--filter absent");
  g_autoptr (PsSampleBrowser) browser = ps_sample_browser_new (all, NULL);

  g_assert_cmpuint (selected_row (browser), ==, 0);
  assert_text (browser, "count", "4 samples");
  g_assert_false (ps_sample_browser_go_to_time (browser, "soon"));
  g_assert_true (ps_sample_browser_go_to_time (browser, "+0.5"));
  g_assert_cmpuint (selected_row (browser), ==, 1);

  ps_sample_browser_set_selection (browser, some);
  g_assert_cmpuint (selected_row (browser), ==, 2);
  ps_sample_browser_sort (browser, PS_SAMPLE_KEY_PERIOD, TRUE);
  g_assert_cmpuint (selected_row (browser), ==, 3);
  ps_sample_browser_set_selection (browser, none);
  g_assert_cmpuint (selected_row (browser), ==, PS_NONE);
}

static void
show_sample (PsSamplePart *part, PsSelection *selection, guint32 row)
{
  g_autoptr (PsSample) sample = ps_sample_new (row);
  PsPayloadDecoder *decoder = ps_payload_decoder_new (selection->profile, NULL);

  ps_sample_read (sample, selection, decoder, NULL);
  ps_sample_part_set_sample (part, sample);
  ps_payload_decoder_unref (decoder);
}

static void
test_frames_exist_while_held (void)
{
  g_autoptr (PsProfile) profile = load ();
  g_autoptr (PsSelection) selection = select_with (profile, "");
  g_autoptr (PsSamplePart) stack = ps_sample_part_new (PS_PART_STACK);
  PsSampleLine *leaf;

  show_sample (stack, selection, 0);
  leaf = g_list_model_get_item (G_LIST_MODEL (stack), 0);
  assert_text (leaf, "name", "lex");
  show_sample (stack, selection, 1);
  assert_text (leaf, "name", "emit");

  g_object_add_weak_pointer (G_OBJECT (leaf), (gpointer *) &leaf);
  g_object_unref (leaf);
  g_assert_null (leaf);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/page-models/only-changes-are-notified", test_only_changes_are_notified);
  g_test_add_func ("/page-models/chips", test_chips);
  g_test_add_func ("/page-models/callers", test_callers);
  g_test_add_func ("/page-models/browser-keeps-its-place", test_browser_keeps_its_place);
  g_test_add_func ("/page-models/frames-exist-while-held", test_frames_exist_while_held);
  return g_test_run ();
}
