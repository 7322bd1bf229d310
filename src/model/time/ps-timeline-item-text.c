#include "config.h"

#include "ps-timeline-item-text.h"

#include <glib/gi18n.h>

#include "ps-event-choice.h"
#include "ps-format.h"
#include "ps-waiter.h"
#include "ps-waits.h"

#define TOOLTIP_FRAMES 7
#define SUMMARY_FRAMES 4
#define NAME_CHARS 40

const PsWait *
ps_timeline_find_item_wait (const PsTimeline *timeline, PsTimelineItem item)
{
  const PsProfile *profile = timeline->profile;
  guint32 task, wait;

  if (item.samples == NULL || !ps_timeline_is_wait (profile, item.samples, item.row))
    return NULL;

  task = ps_profile_find_task (profile, profile->threads[item.samples->thread[item.row]].tid,
                               item.samples->time[item.row]);
  wait = task != PS_NONE ? ps_profile_find_wait (profile, task, item.samples->time[item.row])
                         : PS_NONE;
  return wait != PS_NONE && (profile->waits[wait].blocked_row == item.row ||
                             profile->waits[wait].ready_row == item.row)
             ? &profile->waits[wait]
             : NULL;
}

guint32
ps_timeline_find_waker_track (const PsTimeline *timeline, PsTimelineItem item)
{
  const PsWait *wait = ps_timeline_find_item_wait (timeline, item);

  return wait != NULL ? ps_timeline_get_task_track (timeline, wait->waker) : PS_NONE;
}

static gboolean
is_in_kernel (const PsProfile *profile, guint32 function)
{
  return profile->functions[function].origin == PS_ORIGIN_KERNEL;
}

/* The functions of @item as the query shows them, from the inside out. The way through the kernel
 * would fill the list, so a sample keeps only the innermost part of it, and a wait starts at the
 * function that waited. PS_NONE stands for what is left out. */
static GArray *
list_functions (const PsSelection *selection, PsTimelineItem item, guint limit)
{
  const PsProfile *profile = selection->profile;
  guint32 path = item.samples->path[item.row];
  gboolean kept = selection->path_map[path] != PS_NONE;
  const PsStackTable *paths = kept ? selection->paths : &profile->paths;
  const PsStackNode *nodes = paths->nodes;
  GArray *functions = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 user, none = PS_NONE;

  path = kept ? selection->path_map[path] : path;
  if (ps_timeline_is_wait (profile, item.samples, item.row))
    path = ps_path_find_call (profile, paths, path);

  user = path;
  while (user != PS_STACK_ROOT && is_in_kernel (profile, PS_PATH_FUNCTION (nodes[user].item)))
    user = nodes[user].parent;

  if (user != PS_STACK_ROOT && user != path)
    {
      g_array_append_vals (functions, &(guint32){ PS_PATH_FUNCTION (nodes[path].item) }, 1);
      if (nodes[path].parent != user)
        g_array_append_val (functions, none);
      path = user;
    }

  for (; path != PS_STACK_ROOT && functions->len < limit; path = nodes[path].parent)
    g_array_append_vals (functions, &(guint32){ PS_PATH_FUNCTION (nodes[path].item) }, 1);
  if (path != PS_STACK_ROOT)
    g_array_append_val (functions, none);
  return functions;
}

static char *
name_function (const PsProfile *profile, guint32 function)
{
  return function != PS_NONE ? ps_format_short_name (profile->functions[function].name, NAME_CHARS)
                             : g_strdup ("…");
}

static char *
link_function (const PsProfile *profile, guint32 function)
{
  g_autofree char *name = name_function (profile, function);

  if (function == PS_NONE || function < PS_N_FIXED_FUNCTIONS)
    return g_markup_escape_text (name, -1);
  return g_markup_printf_escaped ("<a href=\"%u\">%s</a>", function, name);
}

static char *
name_reason (const PsProfile *profile, const PsWait *wait)
{
  const PsLock *lock = wait->lock != PS_NONE ? &profile->locks[wait->lock] : NULL;
  const char *reason = ps_wait_reason_get_label (wait->reason);

  if (lock == NULL)
    return wait->reason != PS_WAIT_OTHER ? g_strdup (reason) : NULL;
  return lock->name != NULL
             ? g_strdup_printf ("%s %s", reason, lock->name)
             : g_strdup_printf ("%s 0x%" G_GINT64_MODIFIER "x", reason, lock->address);
}

static char *
name_item (const PsTimeline *timeline, PsTimelineItem item)
{
  const PsProfile *profile = timeline->profile;
  const PsWait *wait = ps_timeline_find_item_wait (timeline, item);
  g_autofree char *length = ps_format_duration (item.samples->period[item.row]);
  g_autofree char *reason = wait != NULL ? name_reason (profile, wait) : NULL;

  if (ps_timeline_is_gap (profile, item.samples, item.row))
    return g_strdup_printf (_ ("Not recorded for %s"), length);
  if (item.samples != &profile->samples && !timeline->has_clock &&
      !ps_timeline_is_wait (profile, item.samples, item.row))
    return g_strdup_printf (_ ("Ran for %s"), length);
  if (!ps_timeline_is_wait (profile, item.samples, item.row))
    {
      g_autofree char *event =
          ps_event_name_shorten (profile->events[item.samples->event[item.row]].name);

      return g_strdup_printf (_ ("Sample of %s"), event);
    }
  if (PS_PATH_FUNCTION (profile->paths.nodes[item.samples->path[item.row]].item) ==
      PS_FUNCTION_PREEMPTED)
    return g_strdup_printf (_ ("Waited %s for a CPU"), length);

  /* Translators: a duration, and a reason such as "Lock cache_lock". */
  return reason != NULL ? g_strdup_printf (_ ("Blocked for %s: %s"), length, reason)
                        : g_strdup_printf (_ ("Blocked for %s"), length);
}

char *
ps_timeline_describe_item (const PsTimeline *timeline,
                           const PsSelection *selection,
                           PsTimelineItem item)
{
  g_autoptr (GArray) functions = list_functions (selection, item, TOOLTIP_FRAMES);
  g_autofree char *title = name_item (timeline, item);
  GString *text = g_string_new (title);

  for (guint i = 0; i < functions->len; i++)
    {
      g_autofree char *name =
          name_function (timeline->profile, g_array_index (functions, guint32, i));

      g_string_append_printf (text, "\n%s%s", i > 0 ? "← " : "", name);
    }

  return g_string_free (text, FALSE);
}

static char *
name_thread (const char *comm, gint32 tid)
{
  return tid >= 0 ? g_markup_printf_escaped ("%s (%d)", comm, tid)
                  : g_markup_escape_text (comm, -1);
}

char *
ps_timeline_summarize_item (const PsTimeline *timeline,
                            const PsSelection *selection,
                            PsTimelineItem item)
{
  const PsThread *thread = &timeline->profile->threads[item.samples->thread[item.row]];
  guint64 time = item.samples->time[item.row];
  g_autoptr (GArray) functions = list_functions (selection, item, SUMMARY_FRAMES);
  g_autofree char *title = name_item (timeline, item);
  g_autofree char *seconds = ps_format_timestamp (time - MIN (time, timeline->start));
  g_autofree char *who = name_thread (thread->comm, thread->tid);
  g_autofree char *heading = g_markup_printf_escaped ("<b>%s</b> · ", title);
  GString *text = g_string_new (heading);

  /* Translators: a thread, and seconds since the recording started. */
  g_string_append_printf (text, _ ("%s at %s s"), who, seconds);
  for (guint i = 0; i < functions->len; i++)
    {
      g_autofree char *link =
          link_function (timeline->profile, g_array_index (functions, guint32, i));

      g_string_append_printf (text, "%s%s", i > 0 ? " ← " : " · ", link);
    }

  return g_string_free (text, FALSE);
}

static void
append_waker (GString *text, const PsProfile *profile, const PsWait *wait)
{
  PsWaitPlace place = ps_wait_describe (profile, wait - profile->waits);
  const PsTask *waker = &profile->tasks[wait->waker];
  g_autofree char *who = name_thread (waker->comm, waker->tid);

  if (wait->ended == PS_ENDED_EXIT)
    g_string_append_printf (text, _ ("Ended when %s exited"), who);
  else if (place.waker_path == PS_STACK_ROOT)
    g_string_append_printf (text, _ ("Woken by %s"), who);
  else
    {
      g_autofree char *where = link_function (profile, place.waker_function);

      /* Translators: a thread and a function. */
      g_string_append_printf (text, _ ("Woken by %s in %s"), who, where);
    }

  if (place.meanwhile_total > 0 && place.meanwhile_path != PS_STACK_ROOT)
    {
      g_autofree char *what = link_function (profile, place.meanwhile_function);
      g_autofree char *length = ps_format_duration (place.meanwhile_total);

      g_string_append (text, " · ");
      /* Translators: what the waking thread did during the wait: a duration and a function. */
      g_string_append_printf (text, _ ("Meanwhile: %s in %s"), length, what);
    }
}

char *
ps_timeline_summarize_end (const PsTimeline *timeline, PsTimelineItem item)
{
  const PsWait *wait = ps_timeline_find_item_wait (timeline, item);
  GString *text;

  if (wait == NULL || wait->reason == PS_WAIT_CPU)
    return NULL;

  text = g_string_new (NULL);
  if (wait->ended == PS_ENDED_LOST)
    g_string_append (text, _ ("Records were lost here, so even its length is in doubt"));
  else if (wait->waker != PS_NONE)
    append_waker (text, timeline->profile, wait);
  else if (wait->ended == PS_ENDED_INTERRUPT)
    g_string_append (text, _ ("Woken by a timer or a device"));
  else if (wait->ended == PS_ENDED_NEVER)
    g_string_append (text, _ ("It lasted until the thread or the recording ended"));
  else
    g_string_append (text, _ ("The recording does not show who ended it"));

  if (wait->ready_row != PS_NONE && wait->ready_row != item.row)
    {
      g_autofree char *length = ps_format_duration (wait->end - wait->woken);

      g_string_append (text, " · ");
      g_string_append_printf (text, _ ("Then waited %s for a CPU"), length);
    }

  return g_string_free (text, FALSE);
}
