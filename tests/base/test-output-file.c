#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

#include "ps-output-file.h"

static gboolean
write_and_die (FILE *out, gpointer data, GError **error)
{
  fputs ("half", out);
  fflush (out);
  raise (SIGKILL);
  return TRUE;
}

static void
test_killed_writer (void)
{
  g_autofree char *folder = NULL;
  g_autofree char *path = NULL;
  g_autofree char *content = NULL;
  int nameless;

  if (g_test_subprocess ())
    {
      ps_output_file_create (g_getenv ("OUTPUT"), (const char *const[]){ NULL }, write_and_die,
                             NULL, NULL);
      return;
    }

  folder = g_dir_make_tmp ("perfscope-test-XXXXXX", NULL);
  nameless = open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  if (nameless < 0)
    {
      g_rmdir (folder);
      g_test_skip ("The temporary folder's file system has no O_TMPFILE");
      return;
    }
  close (nameless);

  path = g_build_filename (folder, "out", NULL);
  g_assert_true (g_file_set_contents (path, "precious", -1, NULL));
  g_setenv ("OUTPUT", path, TRUE);
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_failed ();

  g_assert_true (g_file_get_contents (path, &content, NULL, NULL));
  g_assert_cmpstr (content, ==, "precious");
  g_assert_cmpint (g_unlink (path), ==, 0);
  /* Only an empty folder can be removed. */
  g_assert_cmpint (g_rmdir (folder), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/output-file/killed-writer", test_killed_writer);
  return g_test_run ();
}
