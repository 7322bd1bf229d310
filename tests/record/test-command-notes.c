/* The command lines that are kept beside a recording. */

#include "ps-command-notes.h"
#include "ps-test-isolated.h"

static char *
put (const char *name, const char *text)
{
  char *path = g_build_filename (g_get_home_dir (), name, NULL);

  g_mkdir_with_parents (g_get_home_dir (), 0700);
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

static void
test_round_trip (void)
{
  g_autofree char *recording = put ("a.data", "one recording");
  g_autoptr (PsCommandNotes) notes = ps_command_notes_new ();
  g_autoptr (PsCommandNotes) again = NULL;

  ps_command_notes_add (notes, 7, "gcc", "gcc -c a.c");
  ps_command_notes_add (notes, 7, "cc1", "cc1 a.c");
  ps_command_notes_add (notes, 8, "cc1", "cc1 b.c");
  ps_command_notes_add (notes, 8, "cc1", "cc1 c.c");
  g_assert_null (ps_command_notes_read (recording));
  g_assert_true (ps_command_notes_write (notes, recording, NULL));

  again = ps_command_notes_read (recording);
  g_assert_cmpstr (ps_command_notes_find (again, 7, "cc1"), ==, "cc1 a.c");
  g_assert_null (ps_command_notes_find (again, 7, "as"));
  g_assert_null (ps_command_notes_find (again, 8, "cc1"));

  /* As when perf itself has recorded over it. */
  g_free (put ("a.data", "the next one!"));
  g_assert_null (ps_command_notes_read (recording));
  g_assert_true (ps_command_notes_write (notes, recording, NULL));
}

static void
test_other_file_stays (void)
{
  g_autofree char *recording = put ("a.data", "one recording");
  g_autofree char *other = put ("a.data.commands", "my own list");
  g_autoptr (PsCommandNotes) notes = ps_command_notes_new ();
  g_autofree char *text = NULL;

  g_assert_false (ps_command_notes_write (notes, recording, NULL));
  g_assert_null (ps_command_notes_read (recording));
  g_assert_true (g_file_get_contents (other, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, "my own list");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/command-notes/round-trip", test_round_trip);
  g_test_add_func ("/command-notes/other-file-stays", test_other_file_stays);
  return g_test_run ();
}
