/* The commands that views offer for what a recording lacks. They depend on the user's rights. */

#include "ps-needs.h"
#include "ps-test-isolated.h"

static void
assert_offers (const char *recorded, PsNeed need, const char *pattern)
{
  PsFileInfo info = { 0 };
  g_autofree char *command = NULL;

  if (recorded != NULL)
    g_assert_true (g_shell_parse_argv (recorded, NULL, &info.command_line, NULL));
  command = ps_need_spell_command (&(PsProfile){ .info = &info }, need);
  if (!g_regex_match_simple (pattern, command, 0, 0))
    g_test_fail_printf ("%s gave: %s", recorded, command);
  g_strfreev (info.command_line);
}

static void
test_commands (void)
{
  assert_offers ("perf record -F 99 -g ./a 'b c'", PS_NEED_WAKEUPS,
                 "perf record --call-graph fp -e cpu-clock/freq=99/ -e sched:sched_switch -e "
                 "sched:sched_waking .*--switch-events .*-- ./a 'b c'");
  assert_offers ("perf sched record ./a", PS_NEED_WAKEUPS, "perf record --call-graph dwarf -e cpu");
  assert_offers (NULL, PS_NEED_SWITCHES, "-e cpu-clock .*--switch-events .*-- PROGRAM");
  assert_offers ("perf record ./a", PS_NEED_COMMAND_LINES, "^perfscope-cli record --waits -- ./a$");
  assert_offers ("perf record -p 7 sleep 1", PS_NEED_SPANS,
                 "perfscope-cli record --waits '?--time-calls=FUNCTION'? -p 7$");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/needs/commands", test_commands);
  return g_test_run ();
}
