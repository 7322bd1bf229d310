/* The options that are taken over from perf. */

#include "ps-shell.h"
#include "ps-sketch.h"

#define SECOND G_GUINT64_CONSTANT (1000000000)

/* A sample in each second from 1 to 11, whose period is a bit of its own. */
static PsProfile *
load (Sketch *sketch)
{
  static const char *const stacks[] = { "main;a;b", "main;a", "main;pair<int, int>", "main;b;c" };

  sketch_start (sketch);
  ps_test_writer_add_comm (sketch->writer, 0, SKETCH_PID, 8, "x,y");
  for (guint i = 0; i < 11; i++)
    sketch_add (
        sketch, stacks[MIN (i, 3)],
        (PsTestSample){ .time = (i + 1) * SECOND, .period = 1 << i, .tid = i == 1 ? 8 : 0 });
  return sketch_load (sketch);
}

static guint64
sum (PsProfile *profile, const char *options)
{
  g_autoptr (PsSelection) selection = select_with (profile, options);
  g_autoptr (GArray) rows = ps_selection_list_rows (selection);
  guint64 listed = 0;

  for (guint i = 0; i < rows->len; i++)
    listed += selection->periods[g_array_index (rows, guint32, i)];
  g_assert_cmpuint (listed, ==, selection->matched.period);
  return listed;
}

static void
test_lists (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsProfile) profile = load (&sketch);

  g_assert_cmpuint (sum (profile, "--comm other,app"), ==, 0x7fd);
  g_assert_cmpuint (sum (profile, "--comm 'x\\,y'"), ==, 0x002);
  g_assert_cmpuint (sum (profile, "-S b"), ==, 0x001);
  g_assert_cmpuint (sum (profile, "-S 'a,pair<int, int>,b'"), ==, 0x007);
  g_assert_cmpuint (sum (profile, "-S main,pair"), ==, 0);
}

static void
test_times (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsProfile) profile = load (&sketch);

  g_assert_cmpuint (sum (profile, "--time '9, 1,2 4,4.5'"), ==, 0x70b);
  g_assert_cmpuint (sum (profile, "--time '1,3 2,4'"), ==, 0x00f);
  g_assert_cmpuint (sum (profile, "--time 50%/1"), ==, 0x01f);
  g_assert_cmpuint (sum (profile, "--time 50%/2"), ==, 0x7e0);
  g_assert_cmpuint (sum (profile, "--time 20%"), ==, 0x003);
  g_assert_cmpuint (sum (profile, "--time 0%-10%,30%-45.5%,10%/10"), ==, 0x619);
}

static void
test_bad_values (void)
{
  static const char *const values[] = { "--time=50%/3", "--time=0%/1",   "--time=20%-10%",
                                        "--time=101%",  "--time=%",      "--time=1,2 5%",
                                        "--time=5%-",   "--time=5%/",    "--time= ",
                                        "--time=-5%",   "--max-stack=0", "--max-stack=x" };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    {
      g_autoptr (GOptionContext) context = g_option_context_new (NULL);
      g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
      g_auto (GStrv) arguments = g_strdupv ((char *[]){ "test", (char *) values[i], NULL });
      g_autoptr (GError) error = NULL;

      g_option_context_add_group (context, ps_query_options_group_new (spec));
      g_option_context_parse_strv (context, &arguments, &error);
      g_assert_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE);
    }
}

static void
test_max_stack (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_autoptr (PsProfile) profile = load (&sketch);

  assert_folded (profile, "--max-stack 2 --comm app --exclude pair", "app;a;b 1|app;b;c 2040");
  assert_folded (profile, "--max-stack 1 --filter a --time ,1", "app;b 1");
}

static void
test_hide_unresolved (void)
{
  g_auto (Sketch) sketch = sketch_new ();
  guint64 nowhere = 0x50, main_at = sketch_address (&sketch, "main"),
          leaf = sketch_address (&sketch, "leaf");
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsSelection) selection = NULL;

  sketch_start (&sketch);
  ps_test_writer_add_sample (
      sketch.writer,
      &(PsTestSample){ .pid = SKETCH_PID,
                       .ip = nowhere,
                       .period = 5,
                       .callchain = PS_TEST_WORDS (PERF_CONTEXT_USER, nowhere, main_at) });
  ps_test_writer_add_sample (
      sketch.writer,
      &(PsTestSample){ .pid = SKETCH_PID,
                       .ip = leaf,
                       .period = 3,
                       .callchain = PS_TEST_WORDS (PERF_CONTEXT_USER, leaf, nowhere, main_at) });
  profile = sketch_load (&sketch);
  selection = select_with (profile, "-U");

  assert_folded (profile, "-U", "app;main;leaf 3");
  g_assert_cmpfloat (ps_selection_share (selection, selection->matched), ==, 1);
}

static void
test_what_was_not_recorded (void)
{
  static const char *const lines[] = { "-C 0", "--cgroup /" };
  g_auto (Sketch) sketch = { ps_test_writer_new (PS_TEST_PLAIN),
                             g_ptr_array_new_with_free_func (g_free) };
  g_autoptr (PsProfile) profile = NULL;

  ps_test_writer_add_event (sketch.writer,
                            &(PsAttr){ .sample_type = PS_TEST_USUAL & ~PERF_SAMPLE_CPU });
  profile = load (&sketch);

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++)
    {
      g_autoptr (PsQuerySpec) spec = parse_query (lines[i]);
      g_autoptr (GError) error = NULL;

      g_assert_null (ps_selection_new (profile, spec, NULL, &error));
      g_assert_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE);
    }
}

static void
test_written_back (void)
{
  static const char *const lines[] = {
    "--comm 'a\\,b,c\\\\' --cgroup /x -S 'f<a, b>,operator<,g' -U",
    "--time '1,2 3.5,' --max-stack 7", "--time 12.5%/2,50%-60%"
  };

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++)
    {
      g_autoptr (PsQuerySpec) spec = parse_query (lines[i]);
      g_auto (GStrv) arguments = ps_query_options_from_spec (spec);
      g_autofree char *line = ps_shell_join ((const char *const *) arguments);
      g_autoptr (PsQuerySpec) again = parse_query (line);
      g_autoptr (PsQuerySpec) copy = ps_query_spec_copy (again);

      g_assert_true (ps_query_spec_equal (spec, copy));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/perf-options/lists", test_lists);
  g_test_add_func ("/perf-options/times", test_times);
  g_test_add_func ("/perf-options/bad-values", test_bad_values);
  g_test_add_func ("/perf-options/max-stack", test_max_stack);
  g_test_add_func ("/perf-options/hide-unresolved", test_hide_unresolved);
  g_test_add_func ("/perf-options/not-recorded", test_what_was_not_recorded);
  g_test_add_func ("/perf-options/written-back", test_written_back);
  return g_test_run ();
}
