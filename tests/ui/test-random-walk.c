/* Quick actions in a random order, most of them before the last has been answered. Any warning is
 * fatal. PERFSCOPE_WALK_SEED gives another walk. */

#include "ps-feature.h"

#define N_STEPS 1200

static const struct
{
  const char *action, *target;
} steps[] = {
  { "page", "overview" },
  { "page", "call-graph" },
  { "page", "flame-graph" },
  { "page", "functions" },
  { "page", "source" },
  { "page", "samples" },
  { "page", "branches" },
  { "page", "compare" },
  { "filter", "" },
  { "filter", "intersect" },
  { "filter", "e" },
  { "filter", "no such function" },
  { "event", "all" },
  { "event", "0" },
  { "event", "wall-clock" },
  { "percentage", "relative" },
  { "sample-at", "+0.5" },
  { "reload" },
  { "cancel" },
  { "undo" },
  { "redo" },
  { "clear-filters" },
  { "inlines" },
  { "my-code" },
  { "show-details" },
  { "show-timeline" },
  { "show-search" },
  { "focus-function" },
  { "merge-function" },
  { "collapse-binary" },
  { "exclude-function" },
  { "copy-command" },
  { "copy-table" },
};

static void
settle (void)
{
  while (!ps_workers_are_idle ())
    g_main_context_iteration (NULL, TRUE);
}

static void
wait_for_frame (GtkWidget *window)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (window);
  gint64 frame = gdk_frame_clock_get_frame_counter (clock);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  while (gdk_frame_clock_get_frame_counter (clock) == frame)
    g_main_context_iteration (NULL, TRUE);
}

static void
test_walk (void)
{
  const char *seed = g_getenv ("PERFSCOPE_WALK_SEED");
  g_autoptr (GRand) random = g_rand_new_with_seed (seed != NULL ? strtoul (seed, NULL, 10) : 1);
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "../data/example/example.data", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  GtkWindow *window = ps_application_open (PS_APPLICATION_DEFAULT, file, NULL);
  PsSession *session = ps_window_get_session (PS_WINDOW (window));
  const PsSelection *selection;

  g_object_add_weak_pointer (G_OBJECT (session), (gpointer *) &session);
  settle ();
  for (guint i = 0; i < N_STEPS; i++)
    {
      guint step = g_rand_int_range (random, 0, G_N_ELEMENTS (steps));
      guint pause = g_rand_int_range (random, 0, 16);

      g_action_group_activate_action (
          G_ACTION_GROUP (window), steps[step].action,
          steps[step].target != NULL ? g_variant_new_string (steps[step].target) : NULL);
      if (pause < 3)
        settle ();
      if (pause == 0 || pause == 3)
        wait_for_frame (GTK_WIDGET (window));
    }

  /* The window has caught up with the last query. */
  g_action_group_activate_action (G_ACTION_GROUP (window), "event", g_variant_new_string ("all"));
  ps_query_clear (ps_session_get_query (session));
  settle ();
  selection = ps_session_get_selection (session);
  g_assert_true (
      ps_query_spec_equal (selection->spec, ps_query_get_spec (ps_session_get_query (session))));
  g_assert_cmpuint (selection->matched.samples, ==, selection->profile->samples.n);

  /* Every page holds the session, so it goes only when they all have. */
  gtk_window_close (window);
  while (g_list_model_get_n_items (gtk_window_get_toplevels ()) > 0)
    g_main_context_iteration (NULL, TRUE);
  settle ();
  while (session != NULL && g_main_context_iteration (NULL, FALSE))
    continue;
  g_assert_null (session);
}

int
main (int argc, char **argv)
{
  g_autoptr (PsApplication) application = NULL;

  gtk_test_init (&argc, &argv, NULL);
  application = ps_application_new ();
  g_assert_true (g_application_register (G_APPLICATION (application), NULL, NULL));

  g_test_add_func ("/window/random-walk", test_walk);
  return g_test_run ();
}
