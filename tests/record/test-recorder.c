/* Runs the real perf. */

#include <glib/gstdio.h>

#include "ps-loader.h"
#include "ps-recorder.h"
#include "ps-test-isolated.h"

static PsRecorder *
start (PsRecordOptions options, gboolean replace)
{
  PsRecordHost host = ps_record_host_probe ();

  g_mkdir_with_parents (g_get_home_dir (), 0700);
  options.folder = options.folder != NULL ? options.folder : "~";
  options.output = options.output != NULL ? options.output : "perf.data";
  options.frequency = 999;
  options.stacks = PS_STACKS_FRAME_POINTERS;
  return ps_recorder_start (ps_record_plan_new (&options, &host, NULL),
                            replace ? PS_RECORDER_REPLACE : 0);
}

static PsRecorder *
finish (PsRecorder *recorder)
{
  while (ps_recorder_get_state (recorder) != PS_RECORDER_DONE)
    g_main_context_iteration (NULL, TRUE);
  return recorder;
}

static gboolean
has_printed (PsRecorder *recorder, const char *text)
{
  g_autofree char *output = ps_recorder_dup_output (recorder);

  return strstr (output, text) != NULL;
}

static void
wait_for_output (PsRecorder *recorder, const char *text)
{
  while (!has_printed (recorder, text))
    {
      g_assert_cmpint (ps_recorder_get_state (recorder), !=, PS_RECORDER_DONE);
      g_main_context_iteration (NULL, TRUE);
    }
}

static gboolean
can_record (void)
{
  g_autoptr (PsRecorder) recorder =
      finish (start ((PsRecordOptions){ .command = "true", .output = "probe" }, FALSE));
  const PsRecordProblem *problem = ps_recorder_get_problem (recorder);

  g_unlink (ps_recorder_get_plan (recorder)->outputs[0]);
  if (problem == NULL)
    return TRUE;

  if (g_getenv ("CI") == NULL && problem->kind <= PS_RECORD_PROBLEM_PERMISSION)
    g_test_skip (problem->title);
  else
    g_test_fail_printf ("%s: %s", problem->title, problem->advice);
  return FALSE;
}

static PsProfile *
load (PsRecorder *recorder)
{
  g_autoptr (GError) error = NULL;
  PsProfile *profile;

  g_assert_true (ps_recorder_has_recording (recorder));
  profile = ps_profile_load (ps_recorder_get_plan (recorder)->outputs[0], NULL, PS_DETAIL_SYMBOLS,
                             NULL, &error);
  g_assert_no_error (error);
  return profile;
}

static void
put (const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (g_get_home_dir (), name, NULL);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

static void
assert_starts (const char *name, const char *wanted)
{
  g_autofree char *path = g_build_filename (g_get_home_dir (), name, NULL);
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_true (g_str_has_prefix (text, wanted));
}

static guint
count_files (void)
{
  g_autoptr (GDir) dir = g_dir_open (g_get_home_dir (), 0, NULL);
  const char *name;
  guint n = 0;

  while ((name = g_dir_read_name (dir)) != NULL)
    n += *name != '.' && !g_str_has_suffix (name, ".commands");
  return n;
}

static void
test_launch (void)
{
  g_autoptr (PsRecorder) recorder = NULL;
  g_autoptr (PsProfile) profile = NULL;

  if (!can_record ())
    return;

  recorder = finish (
      start ((PsRecordOptions){ .command = "pwd; echo oops >&2; sleep 0.1; exit 3", .waits = TRUE },
             FALSE));
  profile = load (recorder);
  g_assert_cmpuint (profile->wall_clock.n, >, 0);
  g_assert_true (has_printed (recorder, "/home\noops\n"));
  g_assert_cmpint (ps_recorder_get_problem (recorder)->kind, ==, PS_RECORD_PROBLEM_PROGRAM);
  g_assert_nonnull (strstr (ps_recorder_get_problem (recorder)->advice, "status 3"));
}

static void
test_stop (void)
{
  g_autoptr (PsRecorder) recorder = NULL;

  if (!can_record ())
    return;

  /* sed would keep its line to itself if it wrote to a pipe. */
  recorder =
      start ((PsRecordOptions){ .command = "(echo steady; exec sleep 900) | sed s/st/r/" }, FALSE);
  wait_for_output (recorder, "ready");
  ps_recorder_stop (recorder);
  g_assert_null (ps_recorder_get_problem (finish (recorder)));
  ps_profile_unref (load (recorder));
}

static void
test_kill (void)
{
  g_autoptr (PsRecorder) recorder = NULL;

  if (!can_record ())
    return;

  recorder = start (
      (PsRecordOptions){ .command =
                             "trap '' INT TERM; yes | head -n 200000; echo ready; sleep 900" },
      FALSE);
  wait_for_output (recorder, "ready");
  ps_recorder_stop (recorder);
  g_assert_cmpint (ps_recorder_get_state (recorder), ==, PS_RECORDER_STOPPING);
  ps_recorder_kill_program (recorder);
  g_assert_null (ps_recorder_get_problem (finish (recorder)));
  ps_profile_unref (load (recorder));
}

static void
test_attach (void)
{
  g_autoptr (GSubprocess) target = NULL;
  g_autoptr (PsRecorder) recorder = NULL;
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsProcess) process = NULL;

  if (!can_record ())
    return;

  target = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE, NULL, "yes", "attached", NULL);
  recorder = start ((PsRecordOptions){ .target = PS_TARGET_PROCESSES,
                                       .pids = g_subprocess_get_identifier (target) },
                    FALSE);

  /* So much is there only once perf has emptied a buffer of samples. */
  while (ps_recorder_get_size (recorder) < 100000 &&
         ps_recorder_get_state (recorder) != PS_RECORDER_DONE)
    {
      g_main_context_iteration (NULL, FALSE);
      g_usleep (10000);
    }

  ps_recorder_kill_program (recorder);
  finish (recorder);
  process = ps_process_new (g_array_index (ps_recorder_get_plan (recorder)->pids, int, 0));
  g_subprocess_force_exit (target);
  g_subprocess_wait (target, NULL, NULL);

  g_assert_nonnull (process);
  g_assert_cmpstr (process->command, ==, "yes attached");
  profile = load (recorder);
  g_assert_cmpuint (profile->samples.n, >, 0);
}

static void
test_perf_dies (void)
{
  const PsRecordOptions options = {
    .command = "while [ $(stat -c %s perf.data) -lt 100000 ]; do :; done; kill -KILL $PPID",
  };
  g_autoptr (PsRecorder) recorder = NULL;
  g_autoptr (PsRecorder) replacing = NULL;

  if (!can_record ())
    return;

  recorder = finish (start (options, FALSE));
  g_assert_cmpint (ps_recorder_get_problem (recorder)->kind, ==, PS_RECORD_PROBLEM_OTHER);
  ps_profile_unref (load (recorder));

  put ("perf.data", "older");
  replacing = finish (start (options, TRUE));
  g_assert_false (ps_recorder_has_recording (replacing));
  assert_starts ("perf.data", "older");
}

static void
test_existing_files (void)
{
  g_autoptr (PsRecorder) unasked = NULL;
  g_autoptr (PsRecorder) failed = NULL;
  g_autoptr (PsRecorder) replaced = NULL;
  g_autofree char *suggested = NULL;

  if (!can_record ())
    return;

  put ("perf.data", "first");
  put ("perf.data.old", "second");
  suggested = ps_record_suggest_output ("~");
  g_assert_cmpstr (suggested, ==, "perf-2.data");

  unasked = finish (start ((PsRecordOptions){ .command = "true" }, FALSE));
  g_assert_cmpint (ps_recorder_get_problem (unasked)->kind, ==, PS_RECORD_PROBLEM_OUTPUT);
  assert_starts ("perf.data", "first");

  failed = finish (start ((PsRecordOptions){ .command = "true", .events = "no-such-event" }, TRUE));
  g_assert_cmpint (ps_recorder_get_problem (failed)->kind, ==, PS_RECORD_PROBLEM_EVENT);
  assert_starts ("perf.data", "first");

  replaced = finish (start ((PsRecordOptions){ .command = "true" }, TRUE));
  g_assert_null (ps_recorder_get_problem (replaced));
  assert_starts ("perf.data", "PERFILE2");
  assert_starts ("perf.data.old", "second");
  g_assert_cmpuint (count_files (), ==, 2);
}

static void
test_failures (void)
{
  const struct
  {
    PsRecordOptions options;
    const char *said;
  } cases[] = {
    { { .command = "./absent" }, "There is no program “./absent”" },
    { { .command = "my-job" }, "write “./my-job”" },
    { { .command = "./my-job" }, "not executable" },
    { { .command = "./orphan" }, "its interpreter is installed" },
    { { .command = "true", .folder = "~/absent" }, "There is no folder" },
    { { .command = "true", .output = "absent/x" }, "Cannot create" },
    { { .command = "true", .output = "." }, "Cannot create" },
    { { .command = "true", .events = "no-such-event" }, "such-event”" },
    { { .target = PS_TARGET_PROCESSES, .pids = "2147483647" }, "is not running" },
  };
  g_autofree char *orphan = g_build_filename (g_get_home_dir (), "orphan", NULL);

  if (!can_record ())
    return;

  put ("my-job", "");
  put ("orphan", "#!/absent\n");
  g_chmod (orphan, 0700);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PsRecorder) recorder = finish (start (cases[i].options, TRUE));
      const PsRecordProblem *problem = ps_recorder_get_problem (recorder);

      if (problem == NULL || strstr (problem->advice, cases[i].said) == NULL)
        g_test_fail_printf ("Not “%s”, but: %s", cases[i].said,
                            problem != NULL ? problem->advice : "");
      g_assert_false (ps_recorder_has_recording (recorder));
      g_assert_cmpuint (count_files (), ==, 2);
    }
}

int
main (int argc, char **argv)
{
  /* perf would copy each binary into the user's build-id cache. */
  g_setenv ("HOME", "/dev/null", TRUE);
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/recorder/launch", test_launch);
  g_test_add_func ("/recorder/stop", test_stop);
  g_test_add_func ("/recorder/kill", test_kill);
  g_test_add_func ("/recorder/attach", test_attach);
  g_test_add_func ("/recorder/perf-dies", test_perf_dies);
  g_test_add_func ("/recorder/existing-files", test_existing_files);
  g_test_add_func ("/recorder/failures", test_failures);
  return g_test_run ();
}
