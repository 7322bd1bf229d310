#include "ps-child.h"

#include <signal.h>

static GSubprocess *
start (const char *script)
{
  return g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, NULL,
                           "sh", "-c", script, NULL);
}

static void
test_output (void)
{
  g_autoptr (GSubprocess) child = start ("head -c 300000 /dev/zero; printf no >&2; exit 3");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GBytes) output = NULL;
  g_autoptr (GBytes) errors = NULL;

  g_assert_true (ps_child_wait (child, 0, cancellable, &output, &errors, NULL));
  g_assert_cmpuint (g_bytes_get_size (output), ==, 300000);
  g_assert_cmpmem (g_bytes_get_data (errors, NULL), g_bytes_get_size (errors), "no", 2);
  g_assert_cmpint (g_subprocess_get_exit_status (child), ==, 3);
}

static void
assert_killed (guint seconds, GCancellable *cancellable)
{
  g_autoptr (GSubprocess) child = start ("exec sleep 1000");
  g_autoptr (GError) error = NULL;

  g_assert_false (ps_child_wait (child, seconds, cancellable, NULL, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_true (g_subprocess_wait (child, NULL, NULL));
  g_assert_cmpint (g_subprocess_get_term_sig (child), ==, SIGKILL);
}

static void
test_stopped (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  assert_killed (1, NULL);
  g_cancellable_cancel (cancellable);
  assert_killed (0, cancellable);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/child/output", test_output);
  g_test_add_func ("/child/stopped", test_stopped);
  return g_test_run ();
}
