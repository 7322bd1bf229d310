#include "config.h"

#include "ps-wait-side.h"

#include <glib/gi18n.h>

#include "ps-format.h"
#include "ps-origin.h"
#include "ps-waits-table.h"

#define MAX_NAME_LENGTH 48
#define NEARLY_ALL 0.9995 /* which reads as 100.0 % */

/* "worker, 80.0 % of the time" */
static char *
describe_part (const char *text, guint64 part, guint64 whole)
{
  g_autofree char *percent = ps_format_share (whole > 0 ? (double) part / (double) whole : 0);

  /* Translators: a thread or its work, and a percentage of a waiting time */
  return (double) part < NEARLY_ALL * (double) whole
             ? g_strdup_printf (_ ("%s, %s of the time"), text, percent)
             : g_strdup (text);
}

static char *
describe_waiter (const PsProfile *profile, const PsWaitPlace *place)
{
  g_autofree char *lock = ps_wait_place_describe_lock (profile, place);
  const char *comm = profile->threads[place->thread].comm;

  if (lock == NULL)
    return g_strdup (comm);
  if (place->reason == PS_WAIT_LOCK)
    /* Translators: a thread, and the name of a lock */
    return g_strdup_printf (_ ("%s, on the lock %s"), comm, lock);
  /* Translators: a thread, and the name or address of the variable that it waits on */
  return g_strdup_printf (_ ("%s, on %s"), comm, lock);
}

/* The samples of a wake-up are where its line has cost, even when no CPU sample fell there. */
static char *
find_waking_event (const PsProfile *profile)
{
  for (guint32 i = 0; i < profile->n_waits; i++)
    if (profile->waits[i].waker_row != PS_NONE)
      return g_strdup (profile->events[profile->samples.event[profile->waits[i].waker_row]].name);
  return NULL;
}

static void
add_frame (PsWaitSide *self, const PsProfile *profile, PsFrame frame, guint32 first)
{
  const PsFunction *function = &profile->functions[frame.function];
  g_autofree char *file = NULL;

  if (self->n_frames == PS_WAIT_SIDE_FRAMES || frame.function < PS_N_FIXED_FUNCTIONS ||
      (self->n_frames == 0 ? frame.function != first : ps_is_start_up_function (function->name)))
    return;

  file = frame.file != PS_NONE ? g_path_get_basename (profile->files[frame.file]) : NULL;
  self->frames[self->n_frames++] = (PsWaitFrame){
    frame,
    ps_format_short_name (function->name, MAX_NAME_LENGTH),
    file != NULL ? g_strdup_printf ("%s:%u", file, frame.line)
                 : g_strdup (profile->dsos[function->dso].name),
    function->signature,
  };
}

static void
add_stack (PsWaitSide *self, const PsProfile *profile, guint32 stack, guint32 first)
{
  for (PsFrameIter it = ps_frame_iter (profile, stack, TRUE); ps_frame_iter_next (&it);)
    add_frame (self, profile, *it.frame, first);
}

void
ps_wait_side_init (PsWaitSide *self,
                   const PsProfile *profile,
                   const PsWaitPlace *place,
                   PsWaitSideKind kind)
{
  const PsStackNode *nodes = profile->paths.nodes;

  *self = (PsWaitSide){ .event = kind == PS_WAIT_SIDE_WAKER ? find_waking_event (profile)
                                                            : g_strdup (PS_EVENT_WALL_CLOCK) };

  if (kind == PS_WAIT_SIDE_WAITER)
    {
      self->text = describe_waiter (profile, place);
      add_stack (self, profile, place->stack, place->function);
    }
  else if (kind == PS_WAIT_SIDE_WAKER && place->reason != PS_WAIT_CPU)
    {
      g_autofree char *end = ps_wait_place_describe_end (profile, place);

      self->text = describe_part (end, place->waker_total, place->total);
      add_stack (self, profile, place->waker_stack, place->waker_function);
    }
  else if (kind == PS_WAIT_SIDE_MEANWHILE && place->meanwhile_path != PS_STACK_ROOT)
    {
      self->text = describe_part (place->reason == PS_WAIT_LOCK ? _ ("The holder’s work")
                                                                : _ ("The waker’s work"),
                                  place->meanwhile_total, place->total);
      for (guint32 path = place->meanwhile_path; path != PS_STACK_ROOT; path = nodes[path].parent)
        add_frame (self, profile, (PsFrame){ PS_PATH_FUNCTION (nodes[path].item), PS_NONE },
                   place->meanwhile_function);
    }
}

void
ps_wait_side_clear (PsWaitSide *self)
{
  for (guint i = 0; i < self->n_frames; i++)
    {
      g_free (self->frames[i].name);
      g_free (self->frames[i].place);
    }
  g_free (self->text);
  g_free (self->event);
  *self = (PsWaitSide){ 0 };
}
