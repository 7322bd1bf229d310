#include "ps-query.h"

static void
count (guint *n)
{
  (*n)++;
}

static guint
count_undos (PsQuery *query)
{
  guint n;

  for (n = 0; ps_query_can_undo (query); n++)
    ps_query_undo (query);
  return n;
}

static void
test_history (void)
{
  g_autoptr (PsQuery) query = ps_query_new ();
  guint n_changes = 0;

  g_signal_connect_swapped (query, "changed", G_CALLBACK (count), &n_changes);
  ps_query_add_filter (query, PS_FILTER_KEEP, "parse", FALSE);
  ps_query_add_filter (query, PS_FILTER_KEEP, "parse", FALSE);
  ps_query_add_transform (query, PS_TRANSFORM_MERGE, "lex");
  ps_query_add_transform (query, PS_TRANSFORM_MERGE, "lex");
  g_assert_cmpuint (n_changes, ==, 2);

  ps_query_undo (query);
  g_assert_cmpuint (ps_query_get_spec (query)->filters->len, ==, 1);
  g_assert_cmpuint (ps_query_get_spec (query)->transforms->len, ==, 0);
  ps_query_redo (query);
  g_assert_cmpuint (ps_query_get_spec (query)->transforms->len, ==, 1);
  g_assert_false (ps_query_can_redo (query));

  ps_query_undo (query);
  ps_query_clear (query);
  g_assert_false (ps_query_can_redo (query));
  g_assert_cmpuint (count_undos (query), ==, 2);
}

static void
test_gesture (void)
{
  g_autoptr (PsQuery) query = ps_query_new ();

  ps_query_set_time_range (query, 10, 20, "drag");
  ps_query_set_time_range (query, 30, 10, "drag");
  g_assert_cmpuint (ps_query_get_spec (query)->time_start, ==, 10);
  g_assert_cmpuint (ps_query_get_spec (query)->time_end, ==, 30);
  ps_query_end_gesture (query);
  ps_query_set_time_range (query, 10, 40, "drag");
  g_assert_cmpuint (count_undos (query), ==, 2);

  /* One that comes back to where it began leaves no step. */
  ps_query_set_time_range (query, 1, 2, "drag");
  ps_query_set_time_range (query, 0, G_MAXUINT64, "drag");
  g_assert_false (ps_query_can_undo (query));
}

static void
test_long_history (void)
{
  g_autoptr (PsQuery) query = ps_query_new ();
  guint n;

  for (guint i = 1; i <= 1000; i++)
    ps_query_set_time_range (query, 0, i, NULL);
  n = count_undos (query);
  g_assert_cmpuint (n, ==, 199);
  g_assert_cmpuint (ps_query_get_spec (query)->time_end, ==, 1000 - n);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/query/history", test_history);
  g_test_add_func ("/query/gesture", test_gesture);
  g_test_add_func ("/query/long-history", test_long_history);
  return g_test_run ();
}
