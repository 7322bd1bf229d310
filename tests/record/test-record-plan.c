/* The perf command for a set of options, and the advice for what perf answers. */

#include "ps-record-problem.h"
#include "ps-transcript.h"
#include "ps-test-isolated.h"
#include "ps-shell.h"

static const PsRecordHost root = { .has_perf = TRUE, .privileged = TRUE, .paranoid = 2 };
static const PsRecordHost user = { .has_perf = TRUE, .paranoid = 2, .install = "get perf" };
static const PsRecordHost barred = { .has_perf = TRUE, .paranoid = 4 };

static PsRecordPlan *
new_plan (PsRecordOptions options, const PsRecordHost *host, GError **error)
{
  options.folder = options.folder != NULL ? options.folder : "/w";
  options.output = options.output != NULL ? options.output : "p.data";
  options.frequency = 99;
  return ps_record_plan_new (&options, host, error);
}

static void
assert_command (PsRecordOptions options, const PsRecordHost *host, const char *wanted)
{
  g_autoptr (PsRecordPlan) plan = new_plan (options, host, NULL);
  g_autofree char *line = ps_record_plan_spell (plan, FALSE);
  g_auto (GStrv) words = NULL;

  g_assert_cmpstr (strstr (line, "-F 99 ") + strlen ("-F 99 "), ==, wanted);

  /* What is shown is what is run. */
  g_assert_true (g_shell_parse_argv (line, NULL, &words, NULL));
  g_assert_cmpstrv (words + 3, plan->argv);
}

static void
test_commands (void)
{
  static const char *const cases[][2] = {
    { " ./a  -n 3 ", "-- ./a -n 3" },
    { "'my app' \"it's\" '' a\\ b", "-- 'my app' 'it'\\''s' '' 'a b'" },
    { "grep '$x|*' \"a;b\" \\$y", "-- grep '$x|*' 'a;b' '$y'" },
    { "a --size=3", "-- a --size=3" },
    { "-x", "-- -x" },
    { "a | b > c", "-- sh -c 'a | b > c'" },
    { "N=2 a", "-- sh -c 'N=2 a'" },
    { "a \"$HOME\"", "-- sh -c 'a \"$HOME\"'" },
    { "~/a *.txt", "-- sh -c '~/a *.txt'" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_command ((PsRecordOptions){ .command = cases[i][0], .stacks = PS_STACKS_NONE }, &root,
                    cases[i][1]);
}

static void
test_options (void)
{
  PsRecordOptions options = { .command = "a" };

  assert_command (options, &root, "--call-graph dwarf -- a");
  assert_command (options, &user, "--call-graph dwarf --user-callchains -- a");

  options = (PsRecordOptions){
    .target = PS_TARGET_PROCESSES, .pids = "7, 8", .events = "{a,b}:S", .stacks = PS_STACKS_LBR
  };
  assert_command (options, &root, "-e '{a,b}:S' --call-graph lbr -p 7,8");

  options = (PsRecordOptions){ .command = "a", .waits = TRUE, .stacks = PS_STACKS_NONE };
  assert_command (options, &root,
                  "-e cpu-clock -e context-switches/period=1/ --switch-events -m 32M -- a");
  options.events = "page-faults,cycles:u";
  assert_command (options, &user, "-e page-faults,cycles:u --switch-events -- a");
  options.events = "bus-cycles";
  assert_command (options, &user, "-e bus-cycles -e cpu-clock --switch-events -- a");
}

static void
test_no_switch_is_skipped (void)
{
  static const char *const cases[][2] = {
    { "sched:sched_switch", "-e sched:sched_switch --call-graph dwarf -e cpu-clock/freq=99/" },
    { "cycles:u,sched:sched_*", "-e 'cycles/freq=99/u,sched:sched_*' --call-graph dwarf" },
    { "{cycles,cpu/event=1,umask=2/p}:S,sched:sched_switch,r1/period=5/",
      "-e '{cycles/freq=99/,cpu/event=1,umask=2,freq=99/p}:S,sched:sched_switch,r1/period=5/' "
      "--call-graph dwarf" },
    { "cpu-clock,context-switches",
      "-F 99 -e cpu-clock,context-switches/period=1/ --call-graph dwarf" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PsRecordPlan) plan = new_plan (
          (PsRecordOptions){ .command = "a", .events = cases[i][0], .waits = TRUE }, &root, NULL);
      g_autofree char *line = ps_shell_join ((const char *const *) plan->argv);
      g_autofree char *wanted =
          g_strdup_printf ("perf record -o p.data %s --switch-events -m 32M -- a", cases[i][1]);

      g_assert_cmpstr (line, ==, wanted);
    }
}

static void
assert_spelled (PsRecordOptions options, const PsRecordHost *host, const char *wanted)
{
  g_autoptr (PsRecordPlan) plan = NULL;
  g_autofree char *line = NULL;

  options.stacks = PS_STACKS_NONE;
  plan = new_plan (options, host, NULL);
  line = ps_record_plan_spell (plan, plan->needs_root);
  g_assert_cmpstr (line + strlen ("cd /w && "), ==, wanted);
}

static void
test_waits_take_the_most (void)
{
  const PsRecordOptions options = { .command = "a", .waits = TRUE };

  assert_spelled (options,
                  &(PsRecordHost){ .privileged = TRUE, .reads_tracefs = TRUE, .n_cpus = 64 },
                  "perf record -o p.data -e cpu-clock/freq=99/ -e sched:sched_switch -e "
                  "sched:sched_waking -e sched:sched_wakeup_new -e "
                  "syscalls:sys_enter_futex/call-graph=no/ --switch-events -m 8M -- a");
  assert_spelled (
      options, &(PsRecordHost){ .paranoid = 1, .reads_tracefs = TRUE, .largest_buffer = 1 << 20 },
      "perf record -o p.data -F 99 -e cpu-clock -e context-switches/period=1/ "
      "--switch-events -m 1M -- a");
  assert_spelled (options, &user, "perf record -o p.data -F 99 -e cpu-clock --switch-events -- a");
}

static void
test_further_options (void)
{
  assert_spelled ((PsRecordOptions){ .command = "a", .duration = 2.5, .extra = "-c7 --new=1" },
                  &user, "timeout --foreground 2.5 perf record -o p.data -c 7 --new=1 -- a");
  assert_spelled (
      (PsRecordOptions){ .target = PS_TARGET_SYSTEM, .duration = 3 }, &user,
      "sudo perfscope-cli record -o p.data -F 99 --call-graph=none --duration=3 --all-cpus");
  assert_spelled ((PsRecordOptions){ .target = PS_TARGET_SYSTEM, .duration = 3 },
                  &(PsRecordHost){ .sandboxed = TRUE, .paranoid = 2 },
                  "sudo perf record -o p.data -F 99 -a -- sleep 3; sudo chown \"$USER\" /w/p.data");
  assert_spelled ((PsRecordOptions){ .command = "a", .runs = 3, .extra = "-z -d" }, &user,
                  "perfscope-cli record -o p.data -F 99 --call-graph=none --runs=3 "
                  "'--perf-options=-z -d' -- a");
}

static void
test_recorded_lines (void)
{
  static const PsRecordHost limited = { .paranoid = 2, .largest_buffer = 2 << 20 };
  static const char *const cases[][2] = {
    { "/usr/bin/perf_6.1 record -qNg -F99 -z3 ./a -g 'b c'",
      "perf record -q -N -F 99 --compression-level=3 --call-graph fp --user-callchains -- ./a -g "
      "'b c'" },
    { "perf record -g --call=dwarf,64 --event a:u --filter x --new=1 -o - -m 16M -- a",
      "perf record --call-graph dwarf,64 -e a:u --filter x --new=1 --user-callchains -m 2M -- a" },
    { "perf record -e cpu-clock -e perfscope2:f -p 7", "perf record -e cpu-clock -p 7" },
    { "perf record -m 64 -p 7", "perf record -m 64 -p 7" },
    { "perf record -ag -o x sleep 1",
      "sudo perf record -a -o x --call-graph fp -- sleep 1; sudo chown \"$USER\" x" },
    { "perf record -e cycles:k a",
      "sudo perf record -e cycles:k -- a; sudo chown \"$USER\" perf.data" },
    { "perf sched record a", "sudo perf sched record -- a; sudo chown \"$USER\" perf.data" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (GStrv) words = NULL;
      g_autoptr (PsRecordLine) line = NULL;
      g_autoptr (PsRecordPlan) plan = NULL;
      g_autofree char *command = NULL;

      g_assert_true (g_shell_parse_argv (cases[i][0], NULL, &words, NULL));
      line = ps_record_line_parse ((const char *const *) words);
      plan = ps_record_plan_new_for_line (line, &limited);
      command = ps_record_plan_spell (plan, plan->needs_root);
      g_assert_cmpstr (command, ==, cases[i][1]);
    }

  g_assert_null (ps_record_line_parse ((const char *[]){ "simpleperf", "record", "a", NULL }));
}

static void
test_paths (void)
{
  g_autoptr (PsRecordPlan) dash =
      new_plan ((PsRecordOptions){ .command = "a", .output = "-" }, &root, NULL);
  g_autoptr (PsRecordPlan) home = new_plan (
      (PsRecordOptions){ .command = "a", .folder = "~/x y", .output = "../o" }, &root, NULL);
  g_autofree char *line = ps_record_plan_spell (home, FALSE);
  g_autofree char *output = g_build_filename (g_get_home_dir (), "o", NULL);

  g_assert_cmpstr (dash->argv[3], ==, "/w/-");
  g_assert_cmpstr (home->outputs[0], ==, output);
  g_assert_true (g_str_has_prefix (line, "cd ~/'x y' && perf record -o "));
}

static void
test_refusals (void)
{
  const PsRecordOptions cases[] = {
    { .command = " " },
    { .command = "a 'b" },
    { .command = "a", .output = "" },
    { .command = "a", .output = "folder/" },
    { .command = "a", .waits = TRUE, .stacks = PS_STACKS_LBR },
    { .target = PS_TARGET_PROCESSES, .command = "a" },
    { .target = PS_TARGET_PROCESSES, .pids = "-1" },
    { .target = PS_TARGET_PROCESSES, .pids = "1,firefox" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (new_plan (cases[i], &root, &error));
      g_assert_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE);
    }
}

static void
test_host (void)
{
  g_autoptr (PsRecordProblem) sandbox =
      ps_record_problem_for_host (&(PsRecordHost){ .sandboxed = TRUE });
  g_autoptr (PsRecordProblem) missing =
      ps_record_problem_for_host (&(PsRecordHost){ .install = "get perf" });

  g_assert_null (ps_record_problem_for_host (&user));
  g_assert_cmpint (sandbox->kind, ==, PS_RECORD_PROBLEM_SANDBOX);
  g_assert_cmpint (missing->kind, ==, PS_RECORD_PROBLEM_NO_PERF);
  g_assert_cmpstr (missing->command, ==, "get perf");
}

static void
test_failures (void)
{
  static const char limited[] =
      "Error:\nAccess to performance monitoring and observability operations is limited.";
  const struct
  {
    const PsRecordHost *host;
    const char *output;
    PsRecordProblemKind kind;
    const char *said; /* in the advice or the command */
  } cases[] = {
    { &barred, limited, PS_RECORD_PROBLEM_PERMISSION, "perf_event_paranoid=2" },
    { &user, limited, PS_RECORD_PROBLEM_PERMISSION, "perf_event_paranoid=1" },
    { &root, limited, PS_RECORD_PROBLEM_PERMISSION, "CAP_PERFMON" },
    { &user, "event syntax error: 'a:b'\nError:  No permissions to read /sys",
      PS_RECORD_PROBLEM_PERMISSION, "&& sudo perf record" },
    { &user, "WARNING: perf not found for kernel 6.8", PS_RECORD_PROBLEM_NO_PERF, "get perf" },
    { &user, "Error:\nThe cache-misses event is not supported.", PS_RECORD_PROBLEM_EVENT,
      "sample “cache-misses”" },
    { &user, "Error:\nr1:pp: PMU Hardware doesn't support sampling", PS_RECORD_PROBLEM_EVENT,
      "sample “r1:pp”" },
    { &user, "returned with 22 (Invalid argument) for event (r2).", PS_RECORD_PROBLEM_EVENT,
      "sample “r2”" },
    { &user, "event syntax error: 'cpu/x/'\n \\___ Cannot find PMU `cpu'.", PS_RECORD_PROBLEM_EVENT,
      "sample “cpu/x/”" },
    { &user, "event syntax error: '%s'\n \\___ parser error", PS_RECORD_PROBLEM_EVENT,
      "understand “%s”" },
    { &user, "Permission error mapping pages.", PS_RECORD_PROBLEM_RESOURCES,
      "perf_event_mlock_kb" },
    { &user, "failed to write perf data, error: File too large", PS_RECORD_PROBLEM_OUTPUT, "disk" },
    { &user, "Couldn't create thread/CPU maps: No such process", PS_RECORD_PROBLEM_TARGET,
      "ended" },
    { &user, "", PS_RECORD_PROBLEM_OTHER, "output" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PsRecordPlan) plan =
          new_plan ((PsRecordOptions){ .command = "a" }, cases[i].host, NULL);
      g_autoptr (PsRecordProblem) problem = ps_record_problem_for_failure (plan, cases[i].output);
      g_autofree char *text = g_strjoin (" ", problem->advice, problem->command, NULL);

      if (problem->kind != cases[i].kind || strstr (text, cases[i].said) == NULL)
        g_test_fail_printf ("%s gave: %s", cases[i].output, text);
    }
}

static void
test_partial_success (void)
{
  g_autoptr (PsRecordPlan) plan =
      new_plan ((PsRecordOptions){ .command = "a", .stacks = PS_STACKS_LBR }, &user, NULL);
  g_autoptr (PsRecordProblem) lbr =
      ps_record_problem_for_failure (plan, "cycles: PMU Hardware doesn't support");
  g_autoptr (PsRecordProblem) dropped = ps_record_problem_for_success (
      "Failure to open event 'r1' on PMU 'cpu' which will be removed.", 0);

  g_assert_cmpint (lbr->kind, ==, PS_RECORD_PROBLEM_STACKS);
  g_assert_nonnull (strstr (dropped->advice, "“r1”"));
  g_assert_null (
      ps_record_problem_for_success ("The x event is not supported, says the program", 0));
}

static void
test_transcript (void)
{
  static const char bytes[] = "\033[1;31mred\033(B\033[m\r\n10%\r99%\n\033]0;title\aé\tb\xff\001";
  g_autoptr (PsTranscript) transcript = ps_transcript_new ();
  g_autofree char *text = NULL;

  for (gsize i = 0; i < strlen (bytes); i++)
    ps_transcript_append (transcript, bytes + i, 1);

  text = ps_transcript_dup_text (transcript);
  g_assert_true (g_regex_match_simple ("^red\n99%\né +b\\\\xff\\\\x01$", text, 0, 0));
}

static void
test_transcript_flood (void)
{
  g_autoptr (PsTranscript) transcript = ps_transcript_new ();
  g_autofree char *text = NULL;

  for (guint i = 0; i < 1000000; i++)
    ps_transcript_append (transcript, "€", strlen ("€"));
  ps_transcript_append (transcript, "\nend", 4);

  text = ps_transcript_dup_text (transcript);
  g_assert_cmpuint (strlen (text), <,
                    PS_TRANSCRIPT_MAX_LINES * (PS_TRANSCRIPT_MAX_LINE_LENGTH + 5));
  g_assert_true (g_str_has_prefix (text, "…\n€") && g_str_has_suffix (text, "€\nend"));
  g_assert_null (strchr (text, '\\'));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/record-plan/commands", test_commands);
  g_test_add_func ("/record-plan/options", test_options);
  g_test_add_func ("/record-plan/no-switch-is-skipped", test_no_switch_is_skipped);
  g_test_add_func ("/record-plan/waits-take-the-most", test_waits_take_the_most);
  g_test_add_func ("/record-plan/further-options", test_further_options);
  g_test_add_func ("/record-plan/recorded-lines", test_recorded_lines);
  g_test_add_func ("/record-plan/paths", test_paths);
  g_test_add_func ("/record-plan/refusals", test_refusals);
  g_test_add_func ("/record-problem/host", test_host);
  g_test_add_func ("/record-problem/failures", test_failures);
  g_test_add_func ("/record-problem/partial-success", test_partial_success);
  g_test_add_func ("/transcript/terminal", test_transcript);
  g_test_add_func ("/transcript/flood", test_transcript_flood);
  return g_test_run ();
}
