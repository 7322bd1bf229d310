/* How long the real window takes to answer, and the longest that its main loop is away.
 *
 *   bench-window [RECORDING [PAGE]...]
 *
 * The default is fp-10x.data in the folder PERFSCOPE_BENCH_DIR, or without that the example. */

#include "ps-feature.h"
#include "ps-paths.h"
#include "ps-sums.h"
#include "ps-time-focus.h"

#include <stdio.h>
#include <time.h>

#define N_OTHER_FUNCTIONS 8
#define N_SCROLLS 60
#define WHEEL_STEP 80

/* In milliseconds. CPU time says what a busy machine would take when idle. */
typedef struct
{
  double wall, cpu;
} Time;

static Time started, woke, stall;

static double
now (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return (double) time.tv_sec * 1e3 + (double) time.tv_nsec / 1e6;
}

static Time
since (Time start, clockid_t cpu_clock)
{
  return (Time){ now (CLOCK_MONOTONIC) - start.wall, now (cpu_clock) - start.cpu };
}

static int
timed_poll (GPollFD *fds, guint n, int timeout)
{
  Time away = since (woke, CLOCK_THREAD_CPUTIME_ID);
  int result = g_poll (fds, n, timeout);

  stall = (Time){ MAX (stall.wall, away.wall), MAX (stall.cpu, away.cpu) };
  woke = since ((Time){ 0 }, CLOCK_THREAD_CPUTIME_ID);
  return result;
}

static void
begin (void)
{
  started = since ((Time){ 0 }, CLOCK_PROCESS_CPUTIME_ID);
  woke = since ((Time){ 0 }, CLOCK_THREAD_CPUTIME_ID);
  stall = (Time){ 0 };
}

static void
raise_flag (gboolean *flag)
{
  *flag = TRUE;
}

static gboolean
on_timeout (gpointer flag)
{
  raise_flag (flag);
  return G_SOURCE_REMOVE;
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

  g_timeout_add (milliseconds, on_timeout, &over);
  while (!over)
    g_main_context_iteration (NULL, TRUE);
}

static guint
megabytes (const char *field)
{
  g_autofree char *status = NULL;

  g_file_get_contents ("/proc/self/status", &status, NULL, NULL);
  return g_ascii_strtoull (strstr (status, field) + strlen (field), NULL, 10) * 1024 / 1000000;
}

/* Stalls count for a while after the answer, since tables go on making rows. */
static void
report (const char *page, const char *step, Time answer)
{
  rest (400);
  printf ("%-12s %-20s %7.0f %7.0f %7.0f %7.0f %7u\n", page, step, answer.wall, answer.cpu,
          stall.wall, stall.cpu, megabytes ("VmRSS:"));
  fflush (stdout);
  begin ();
}

/* The answer is there with the first frame after all workers, the timeline's too, are done. */
static void
end (GtkWidget *window, const char *page, const char *step)
{
  do
    {
      while (!ps_workers_are_idle ())
        g_main_context_iteration (NULL, TRUE);
      if (window != NULL)
        wait_for_frame (window);
    }
  while (!ps_workers_are_idle ());

  report (page, step, since (started, CLOCK_PROCESS_CPUTIME_ID));
}

/* The vertical adjustment of the first thing in @page that has more than it shows, or NULL. */
static GtkAdjustment *
find_scroll (GtkWidget *page)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  g_ptr_array_add (queue, page);
  for (guint i = 0; i < queue->len; i++)
    {
      GtkAdjustment *scroll = GTK_IS_SCROLLED_WINDOW (queue->pdata[i])
                                  ? gtk_scrolled_window_get_vadjustment (queue->pdata[i])
                                  : NULL;

      if (scroll != NULL &&
          gtk_adjustment_get_upper (scroll) > gtk_adjustment_get_page_size (scroll))
        return scroll;

      for (GtkWidget *child = gtk_widget_get_first_child (queue->pdata[i]); child != NULL;
           child = gtk_widget_get_next_sibling (child))
        if (gtk_widget_get_mapped (child))
          g_ptr_array_add (queue, child);
    }
  return NULL;
}

/* The figures are for one frame. No step is shorter than a notch of the wheel, and at the end they
 * turn back. */
static void
measure_scrolling (PsWindow *window, const char *name, gboolean jumps)
{
  GtkAdjustment *scroll = find_scroll (GTK_WIDGET (ps_window_get_visible_page (window)));
  double room, step;
  Time all;

  if (scroll == NULL)
    return;

  room = gtk_adjustment_get_upper (scroll) - gtk_adjustment_get_page_size (scroll);
  step = jumps ? MAX (room / N_SCROLLS, gtk_adjustment_get_page_size (scroll)) : WHEEL_STEP;
  for (guint i = 0; i < N_SCROLLS; i++)
    {
      double value = gtk_adjustment_get_value (scroll);

      if (step > 0 ? value >= room - 1 : value < 1)
        step = -step;
      gtk_adjustment_set_value (scroll, value + step);
      wait_for_frame (GTK_WIDGET (window));
    }

  all = since (started, CLOCK_PROCESS_CPUTIME_ID);
  report (name, jumps ? "frame of a drag" : "frame of the wheel",
          (Time){ all.wall / N_SCROLLS, all.cpu / N_SCROLLS });
}

/* The figures are for one frame. It zooms in 300 times and out again, or pans by a screen. */
static void
measure_moving (PsWindow *window, const char *name, gboolean zooms)
{
  PsTimeFocus *focus = ps_time_focus_get (ps_window_get_session (window));
  double length = ps_time_focus_get_length (focus);
  Time all;

  for (guint i = 0; i < N_SCROLLS; i++)
    {
      if (zooms)
        ps_time_focus_zoom (focus, i < N_SCROLLS / 2 ? 1.21 : 1 / 1.21, length / 2);
      else
        ps_time_focus_show (focus, length / 2 * i / N_SCROLLS, length / 2);
      wait_for_frame (GTK_WIDGET (window));
    }

  all = since (started, CLOCK_PROCESS_CPUTIME_ID);
  report (name, zooms ? "frame of a zoom" : "frame of a pan",
          (Time){ all.wall / N_SCROLLS, all.cpu / N_SCROLLS });
  ps_time_focus_show (focus, 0, length);
  end (GTK_WIDGET (window), name, "all of the time");
}

static void
measure_action (PsWindow *window, const char *step, const char *action, const char *word)
{
  g_action_group_activate_action (G_ACTION_GROUP (window), action,
                                  word != NULL ? g_variant_new_string (word) : NULL);
  end (GTK_WIDGET (window), ps_window_get_visible_page_name (window), step);
}

static void
measure_sorting (PsWindow *window, const char *name)
{
  PsTableView *table = ps_page_get_table (ps_window_get_visible_page (window));
  guint first = table != NULL ? ps_table_view_get_sort (table, NULL) : PS_NONE, column;

  if (first == PS_NONE)
    return;

  do
    {
      g_autofree char *step = NULL;

      gtk_widget_activate_action (GTK_WIDGET (table), "table.sort-next", NULL);
      column = ps_table_view_get_sort (table, NULL);
      for (guint i = 0; i < ps_table_view_get_table (table)->n_columns; i++)
        if (ps_table_view_get_table (table)->columns[i].id == column)
          step = g_strconcat ("sort by ", ps_table_view_get_table (table)->columns[i].title, NULL);
      end (GTK_WIDGET (window), name, step);
    }
  while (column != first);
}

static void
measure_other_functions (PsWindow *window, const char *name)
{
  PsSession *session = ps_window_get_session (window);
  const PsProfile *profile = ps_session_get_profile (session);
  g_autoptr (GArray) sums = ps_sum_functions (ps_session_get_selection (session));

  for (guint i = 1, n = 0; i < sums->len && n < N_OTHER_FUNCTIONS; i++)
    if (profile->functions[g_array_index (sums, PsSum, i).id].dso != 0)
      {
        ps_session_select_function (session, g_array_index (sums, PsSum, i).id);
        end (GTK_WIDGET (window), name, "another function");
        n++;
      }
  ps_session_select_function (session, PS_NONE);
  end (GTK_WIDGET (window), name, "hottest function");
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

  ps_window_show_page (window, name);
  end (widget, name, "show");
  if (g_str_equal (name, "source"))
    measure_other_functions (window, name);

  ps_query_add_filter (query, PS_FILTER_EXCLUDE, hottest->name, FALSE);
  end (widget, name, "filter");
  measure_action (window, "undo", "undo", NULL);
  ps_query_set_time_range (query, totals->first_time,
                           totals->last_time - (totals->last_time - totals->first_time) / 4, NULL);
  end (widget, name, "time range");
  ps_query_set_numbers (query, PS_FILTER_TID, &profile->threads[profile->n_threads - 1].tid, 1);
  end (widget, name, "thread");
  measure_action (window, "clear", "clear-filters", NULL);
  measure_action (window, "merge", "merge-function", NULL);
  measure_action (window, "collapse recursion", "collapse-all-recursion", NULL);
  measure_action (window, "my code", "my-code", NULL);
  measure_action (window, "all code", "my-code", NULL);
  measure_action (window, "clear", "clear-filters", NULL);

  measure_moving (window, name, TRUE);
  measure_moving (window, name, FALSE);
  measure_sorting (window, name);
  measure_scrolling (window, name, FALSE);
  measure_scrolling (window, name, TRUE);

  if (g_str_equal (name, "heat-map"))
    {
      gtk_widget_activate_action (GTK_WIDGET (ps_window_get_visible_page (window)), "heat.line-up",
                                  "t", (guint64) 16670000);
      end (widget, name, "period");
    }

  if (g_str_equal (name, "flame-graph"))
    for (const char *const *way = (const char *[]){ "bottom-up", "top-down", NULL }; *way != NULL;
         way++)
      {
        gtk_widget_activate_action (GTK_WIDGET (ps_window_get_visible_page (window)),
                                    "flame.direction", "s", *way);
        end (widget, name, *way);
      }

  if (g_str_equal (name, "call-graph"))
    {
      measure_action (window, "bottom-up", "call-graph-direction", "bottom-up");
      measure_action (window, "top-down", "call-graph-direction", "top-down");
      measure_action (window, "by thread", "call-graph-grouping", "thread");
      measure_action (window, "not grouped", "call-graph-grouping", "none");
    }
}

/* Until the loading thread has ended; the window itself goes back at once. */
static void
measure_cancel (GtkWidget *window, const char *path)
{
  PsSession *session = ps_window_get_session (PS_WINDOW (window));

  for (guint percent = 10; percent < 100; percent += 20)
    {
      g_autofree char *step = g_strdup_printf ("cancel at %u %%", percent);

      ps_session_load (session, path);
      while (ps_session_get_state (session) == PS_SESSION_LOADING &&
             ps_load_task_get_fraction (ps_session_get_load (session)) * 100 < percent)
        g_main_context_iteration (NULL, TRUE);
      if (ps_session_get_state (session) != PS_SESSION_LOADING)
        return;
      begin ();
      ps_session_cancel (session);
      end (window, "window", step);
    }
}

static char *
choose_recording (const char *given)
{
  const char *folder = g_getenv ("PERFSCOPE_BENCH_DIR");

  if (given != NULL)
    return g_strdup (given);
  return folder != NULL ? g_build_filename (folder, "fp-10x.data", NULL) : ps_paths_find_example ();
}

int
main (int argc, char **argv)
{
  static char *usual[] = { "call-graph", "functions",   "flame-graph", "source", "samples",
                           "overview",   "stack-chart", "heat-map",    NULL };
  g_autofree char *path = choose_recording (argv[1]);
  g_autoptr (PsApplication) application = NULL;
  PsSession *session;
  GtkWidget *window;
  guint n_samples;

  printf ("%s\n%-33s %7s %7s %7s %7s %7s\n", path, "milliseconds", "answer", "its CPU", "stall",
          "its CPU", "RSS MB");
  g_main_context_set_poll_func (NULL, timed_poll);

  /* What came before main(), the dynamic linker's work, counts as the CPU time that it took. */
  begin ();
  started = (Time){ started.wall - started.cpu, 0 };
  application = ps_application_new ();
  g_application_register (G_APPLICATION (application), NULL, NULL);
  g_application_activate (G_APPLICATION (application));
  window = gtk_application_get_windows (GTK_APPLICATION (application))->data;
  session = ps_window_get_session (PS_WINDOW (window));
  end (window, "window", "empty");

  ps_session_load (session, path);
  end (window, "window", "load");
  if (ps_session_get_function (session) == PS_NONE)
    {
      fprintf (stderr, "%s has no samples, or cannot be read\n", path);
      return 1;
    }
  n_samples = ps_session_get_profile (session)->samples.n;
  printf ("%u samples, peak RSS %u MB\n", n_samples, megabytes ("VmHWM:"));

  for (char **page = argc > 2 ? argv + 2 : usual; *page != NULL; page++)
    measure_page (PS_WINDOW (window), *page);
  printf ("%u samples, peak RSS %u MB\n", n_samples, megabytes ("VmHWM:"));

  /* Another window stays open, or there would be no process to give memory back. */
  g_action_group_activate_action (G_ACTION_GROUP (application), "new-window", NULL);
  rest (500);
  begin ();
  gtk_window_close (GTK_WINDOW (window));
  window = gtk_application_get_windows (GTK_APPLICATION (application))->data;
  end (window, "window", "close");
  rest (1000);
  report ("window", "a second later", (Time){ 0 });

  measure_cancel (window, path);
  return 0;
}
