#include "ps-sketch.h"

#include "ps-session.h"
#include "ps-worker.h"

#define wait_until(condition)                                                                      \
  while (!(condition))                                                                             \
  g_main_context_iteration (NULL, TRUE)

typedef struct
{
  char *folder, *path;
  PsSession *session;
} Fixture;

/* @stacks has one sample for each word. Kernel frames are named by the recording itself. */
static void
write_recording (Fixture *self, const char *stacks)
{
  g_auto (Sketch) sketch = sketch_new ();
  g_auto (GStrv) words = g_strsplit (stacks, " ", -1);

  sketch_start (&sketch);
  for (guint i = 0; words[i] != NULL; i++)
    sketch_add (&sketch, words[i], (PsTestSample){ .time = 10 + i });
  ps_test_writer_save_as (sketch.writer, self->path);
}

static void
settle (void)
{
  wait_until (ps_workers_are_idle ());
}

static void
set_up (Fixture *self, gconstpointer data)
{
  self->folder = g_dir_make_tmp ("perfscope-test-XXXXXX", NULL);
  self->path = g_build_filename (self->folder, "perf.data", NULL);
  self->session = ps_session_new ();
  write_recording (self, "k_main;k_parse k_main;k_parse k_main;k_emit");
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  g_clear_object (&self->session);
  settle ();
  g_unlink (self->path);
  g_rmdir (self->folder);
  g_free (self->path);
  g_free (self->folder);
}

static void
load (Fixture *self)
{
  ps_session_load (self->session, self->path);
  g_assert_cmpint (ps_session_get_state (self->session), ==, PS_SESSION_LOADING);
  settle ();
}

static const char *
selected_name (Fixture *self)
{
  return ps_session_get_profile (self->session)
      ->functions[ps_session_get_function (self->session)]
      .name;
}

static void
choose (Fixture *self, const char *name)
{
  const PsProfile *profile = ps_session_get_profile (self->session);

  for (guint32 i = 0; i < profile->n_functions; i++)
    if (g_str_equal (profile->functions[i].name, name))
      ps_session_select_function (self->session, i);
  g_assert_cmpstr (selected_name (self), ==, name);
}

static guint64
n_kept (Fixture *self)
{
  return ps_session_get_selection (self->session)->matched.samples;
}

static void
test_load (Fixture *self, gconstpointer data)
{
  g_assert_cmpint (ps_session_get_state (self->session), ==, PS_SESSION_EMPTY);
  load (self);
  g_assert_cmpint (ps_session_get_state (self->session), ==, PS_SESSION_READY);
  g_assert_null (ps_session_get_error (self->session));
  g_assert_cmpuint (n_kept (self), ==, 3);
  g_assert_cmpstr (selected_name (self), ==, "k_parse");
  g_assert_false (ps_session_is_function_chosen (self->session));
  g_assert_false (ps_session_is_outdated (self->session));
}

static void
test_failure (Fixture *self, gconstpointer data)
{
  g_unlink (self->path);
  load (self);
  g_assert_cmpint (ps_session_get_state (self->session), ==, PS_SESSION_FAILED);
  g_assert_nonnull (strstr (ps_session_get_error (self->session), "perf.data"));
  g_assert_null (ps_session_get_selection (self->session));

  write_recording (self, "k_main");
  ps_session_reload (self->session);
  settle ();
  g_assert_null (ps_session_get_error (self->session));
  g_assert_cmpuint (n_kept (self), ==, 1);
}

static void
test_cancel (Fixture *self, gconstpointer data)
{
  ps_session_load (self->session, self->path);
  ps_session_cancel (self->session);
  settle ();
  g_assert_cmpint (ps_session_get_state (self->session), ==, PS_SESSION_EMPTY);
  g_assert_null (ps_session_get_profile (self->session));
  g_assert_false (ps_session_can_reload (self->session));

  load (self);
  write_recording (self, "k_main");
  ps_session_reload (self->session);
  ps_session_cancel (self->session);
  settle ();
  g_assert_cmpint (ps_session_get_state (self->session), ==, PS_SESSION_READY);
  g_assert_cmpuint (n_kept (self), ==, 3);
}

static void
test_drop_while_loading (Fixture *self, gconstpointer data)
{
  gpointer weak = NULL;

  g_set_weak_pointer (&weak, self->session);
  ps_session_load (self->session, self->path);
  g_clear_object (&self->session);
  g_assert_null (weak);
}

static void
test_newest_query_wins (Fixture *self, gconstpointer data)
{
  PsQuery *query = ps_session_get_query (self->session);

  load (self);
  for (guint64 end = 100; end >= 10; end--)
    ps_query_set_time_range (query, 0, end, "drag");
  g_assert_true (ps_session_is_selecting (self->session));
  settle ();
  g_assert_cmpuint (n_kept (self), ==, 1);

  /* Going back to what is shown drops the answer that is on its way. */
  ps_query_clear (query);
  ps_query_undo (query);
  settle ();
  g_assert_cmpuint (n_kept (self), ==, 1);
}

static void
test_query_while_loading (Fixture *self, gconstpointer data)
{
  ps_session_load (self->session, self->path);
  ps_query_add_filter (ps_session_get_query (self->session), PS_FILTER_KEEP, "emit", FALSE);
  settle ();
  g_assert_cmpuint (n_kept (self), ==, 1);
}

static void
test_bad_query (Fixture *self, gconstpointer data)
{
  load (self);
  ps_query_add_filter (ps_session_get_query (self->session), PS_FILTER_KEEP, "(", TRUE);
  settle ();
  g_assert_nonnull (ps_session_get_query_error (self->session));
  g_assert_cmpuint (n_kept (self), ==, 3);

  ps_query_undo (ps_session_get_query (self->session));
  g_assert_null (ps_session_get_query_error (self->session));
}

static void
test_chosen_function (Fixture *self, gconstpointer data)
{
  load (self);
  choose (self, "k_emit");
  ps_query_add_filter (ps_session_get_query (self->session), PS_FILTER_EXCLUDE, "emit", FALSE);
  settle ();
  g_assert_cmpstr (selected_name (self), ==, "k_parse");

  ps_query_undo (ps_session_get_query (self->session));
  settle ();
  g_assert_cmpstr (selected_name (self), ==, "k_emit");
}

static void
test_replaced_file (Fixture *self, gconstpointer data)
{
  load (self);
  choose (self, "k_emit");
  ps_query_add_filter (ps_session_get_query (self->session), PS_FILTER_EXCLUDE, "parse", FALSE);

  write_recording (self, "k_new k_new k_new k_main;k_emit k_main;k_parse");
  wait_until (ps_session_is_outdated (self->session));
  ps_session_reload (self->session);
  settle ();
  g_assert_false (ps_session_is_outdated (self->session));
  g_assert_cmpuint (n_kept (self), ==, 4);
  g_assert_cmpstr (selected_name (self), ==, "k_emit");

  /* What was read stays when the file has gone. */
  g_unlink (self->path);
  wait_until (ps_session_is_outdated (self->session));
  ps_session_reload (self->session);
  settle ();
  g_assert_nonnull (ps_session_get_error (self->session));
  g_assert_cmpint (ps_session_get_state (self->session), ==, PS_SESSION_READY);
  g_assert_cmpuint (n_kept (self), ==, 4);
}

static void
test_symbol_options (Fixture *self, gconstpointer data)
{
  load (self);
  ps_session_set_symbol_options (self->session,
                                 &(PsSymbolOptions){ .source_maps = (char *[]){ "a=b", NULL } });
  g_assert_cmpint (ps_session_get_state (self->session), ==, PS_SESSION_READY);
  ps_session_set_symbol_options (self->session, &(PsSymbolOptions){ .sysroot = self->folder });
  g_assert_cmpint (ps_session_get_state (self->session), ==, PS_SESSION_LOADING);
  g_assert_cmpuint (n_kept (self), ==, 3);
}

/* A load from a pipe waits until feed() writes the recording to it. */
static char *
load_from_pipe (Fixture *self)
{
  char *path = g_build_filename (self->folder, "pipe", NULL);

  g_assert_no_errno (mkfifo (path, 0600));
  ps_session_load (self->session, path);
  return path;
}

static void
feed (Fixture *self, const char *pipe)
{
  g_autofree char *bytes = NULL;
  FILE *stream = fopen (pipe, "we");
  gsize size;

  g_assert_true (g_file_get_contents (self->path, &bytes, &size, NULL));
  fwrite (bytes, 1, size, stream);
  fclose (stream);
  settle ();
  g_unlink (pipe);
}

static void
test_load_after_stuck (Fixture *self, gconstpointer data)
{
  g_autofree char *pipe = load_from_pipe (self);
  FILE *silent = fopen (pipe, "we");

  ps_session_load (self->session, self->path);
  wait_until (ps_session_get_state (self->session) == PS_SESSION_READY);
  fclose (silent);
  settle ();
  g_assert_cmpuint (n_kept (self), ==, 3);
  g_unlink (pipe);
}

static void
test_catalog_while_loading (Fixture *self, gconstpointer data)
{
  g_autofree char *pipe = load_from_pipe (self);

  ps_session_set_catalog_options (
      self->session, &(PsCatalogOptions){ .paths = (const char *[]){ self->folder, NULL } });
  feed (self, pipe);
  g_assert_nonnull (ps_session_get_profile (self->session)->catalog);
}

static void
add (const char *path, void (*test) (Fixture *, gconstpointer))
{
  g_test_add (path, Fixture, NULL, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  g_test_init (&argc, &argv, NULL);
  add ("/session/load", test_load);
  add ("/session/failure", test_failure);
  add ("/session/cancel", test_cancel);
  add ("/session/drop-while-loading", test_drop_while_loading);
  add ("/session/newest-query-wins", test_newest_query_wins);
  add ("/session/query-while-loading", test_query_while_loading);
  add ("/session/bad-query", test_bad_query);
  add ("/session/chosen-function", test_chosen_function);
  add ("/session/replaced-file", test_replaced_file);
  add ("/session/symbol-options", test_symbol_options);
  add ("/session/catalog-while-loading", test_catalog_while_loading);
  add ("/session/load-after-stuck", test_load_after_stuck);
  return g_test_run ();
}
