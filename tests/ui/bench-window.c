/* How long the real window takes to answer, and the longest that its main loop is away.
 *
 *   bench-window [RECORDING]
 *
 * The recording may also be named by PERFSCOPE_BENCH_RECORDING; the default is the example. */

#include "ps-feature.h"
#include "ps-paths.h"

#include <stdio.h>
#include <time.h>

static double woke_wall, woke_cpu, worst_wall, worst_cpu, started_wall, started_cpu;

static double
now (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return (double) time.tv_sec * 1e3 + (double) time.tv_nsec / 1e6;
}

static int
timed_poll (GPollFD *fds, guint n, int timeout)
{
  int result;

  worst_wall = MAX (worst_wall, now (CLOCK_MONOTONIC) - woke_wall);
  worst_cpu = MAX (worst_cpu, now (CLOCK_THREAD_CPUTIME_ID) - woke_cpu);
  result = g_poll (fds, n, timeout);
  woke_wall = now (CLOCK_MONOTONIC);
  woke_cpu = now (CLOCK_THREAD_CPUTIME_ID);
  return result;
}

static void
begin (void)
{
  started_wall = woke_wall = now (CLOCK_MONOTONIC);
  started_cpu = now (CLOCK_PROCESS_CPUTIME_ID);
  woke_cpu = now (CLOCK_THREAD_CPUTIME_ID);
  worst_wall = worst_cpu = 0;
}

static void
raise_flag (gboolean *flag)
{
  *flag = TRUE;
}

static void
wait_for_frame (GtkWidget *window)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (window);
  gboolean painted = FALSE;
  gulong handler =
      g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (raise_flag), &painted);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  while (!painted)
    g_main_context_iteration (NULL, TRUE);
  g_signal_handler_disconnect (clock, handler);
}

static void
rest (guint milliseconds)
{
  gboolean over = FALSE;

  g_timeout_add_once (milliseconds, (GSourceOnceFunc) raise_flag, &over);
  while (!over)
    g_main_context_iteration (NULL, TRUE);
}

static guint64
resident_megabytes (void)
{
  g_autofree char *status = NULL;

  g_file_get_contents ("/proc/self/status", &status, NULL, NULL);
  return g_ascii_strtoull (strstr (status, "VmRSS:") + strlen ("VmRSS:"), NULL, 10) / 1024;
}

/* The answer is there with the first frame after the workers are done. Stalls count for a while
 * longer, since tables go on making rows. */
static void
end (GtkWidget *window, const char *page, const char *step)
{
  double wall, cpu;

  do
    {
      while (!ps_workers_are_idle ())
        g_main_context_iteration (NULL, TRUE);
      if (window != NULL)
        wait_for_frame (window);
    }
  while (!ps_workers_are_idle ());

  wall = now (CLOCK_MONOTONIC) - started_wall;
  cpu = now (CLOCK_PROCESS_CPUTIME_ID) - started_cpu;
  rest (500);
  printf ("%-12s %-14s %9.0f %9.0f %9.0f %9.0f %7u\n", page, step, wall, cpu, worst_wall, worst_cpu,
          (guint) resident_megabytes ());
  fflush (stdout);
  begin ();
}

static void
measure_page (PsWindow *window, const char *name)
{
  GtkWidget *widget = GTK_WIDGET (window);
  PsSession *session = ps_window_get_session (window);
  const PsProfile *profile = ps_session_get_profile (session);
  const PsTotals *totals = &profile->totals;
  const PsFunction *hottest = &profile->functions[ps_session_get_function (session)];
  PsQuery *query = ps_session_get_query (session);
  PsTableView *table;

  ps_window_show_page (window, name);
  end (widget, name, "show");
  ps_query_add_filter (query, PS_FILTER_EXCLUDE, hottest->name, FALSE);
  end (widget, name, "filter");
  ps_query_set_time_range (query, totals->first_time,
                           totals->first_time / 2 + totals->last_time / 2, NULL);
  end (widget, name, "time range");
  ps_query_add_transform (query, PS_TRANSFORM_COLLAPSE_RECURSION, NULL);
  end (widget, name, "transform");
  ps_query_clear (query);
  end (widget, name, "clear");

  table = ps_page_get_table (ps_window_get_visible_page (window));
  if (table == NULL)
    return;

  gtk_widget_activate_action (GTK_WIDGET (table), "table.sort-next", NULL);
  end (widget, name, "sort");
  for (guint i = 1; i <= 10; i++)
    {
      ps_table_view_scroll_to (table, (guint64) (ps_table_view_get_n_rows (table) - 1) * i / 10);
      wait_for_frame (widget);
    }
  end (widget, name, "10 jumps");
}

int
main (int argc, char **argv)
{
  static const char *const pages[] = { "call-graph", "functions", "flame-graph", "samples",
                                       "overview" };
  const char *given = argc > 1 ? argv[1] : g_getenv ("PERFSCOPE_BENCH_RECORDING");
  g_autofree char *path = given != NULL ? g_strdup (given) : ps_paths_find_example ();
  g_autoptr (PsApplication) application = ps_application_new ();
  PsSession *session;
  GtkWidget *window;

  printf ("%-27s %9s %9s %9s %9s %7s\n", "milliseconds", "answer", "its CPU", "stall", "its CPU",
          "RSS MB");
  g_main_context_set_poll_func (NULL, timed_poll);
  begin ();
  started_cpu = 0;
  g_application_register (G_APPLICATION (application), NULL, NULL);
  g_application_activate (G_APPLICATION (application));
  window = gtk_application_get_windows (GTK_APPLICATION (application))->data;
  session = ps_window_get_session (PS_WINDOW (window));
  end (window, "window", "empty");

  ps_session_load (session, path);
  rest (300);
  begin ();
  ps_session_cancel (session);
  end (window, "window", "cancel");

  ps_session_load (session, path);
  end (window, "window", "load");
  if (ps_session_get_function (session) == PS_NONE)
    {
      fprintf (stderr, "%s has no samples, or cannot be read\n", path);
      return 1;
    }

  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    measure_page (PS_WINDOW (window), pages[i]);

  gtk_window_destroy (GTK_WINDOW (window));
  end (NULL, "window", "close");
  rest (1000);
  begin ();
  end (NULL, "window", "1 s later");
  return 0;
}
