#include "config.h"

#include "ps-wait-list.h"

#include <glib/gi18n.h>

#include "ps-critical-path.h"
#include "ps-format.h"
#include "ps-needs.h"
#include "ps-properties.h"
#include "ps-sort.h"
#include "ps-time-focus.h"

struct _PsWaitList
{
  GObject parent_instance;

  PsProfile *profile;
  GArray *places;
  PsTable *table;
  char *summary, *command;
};

G_DEFINE_FINAL_TYPE (PsWaitList, ps_wait_list, G_TYPE_OBJECT)

static guint64
get_key (const PsWaitPlace *place, PsWaitsKey key)
{
  return key == PS_WAITS_KEY_COUNT     ? place->count
         : key == PS_WAITS_KEY_LONGEST ? place->longest
                                       : place->total;
}

/* Idle threads come last in any order. */
static int
compare_places (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsWaitPlace *a = first, *b = second;
  const PsWaitsOrder *order = data;
  int rising = PS_COMPARE (get_key (a, order->key), get_key (b, order->key));

  return !a->idle != !b->idle ? PS_COMPARE (!b->idle, !a->idle)
         : order->descending  ? -rising
                              : rising;
}

static void
list_places (PsWaitList *self, const PsWaits *waits, PsWaitsOrder order)
{
  g_autofree char *blocked = ps_format_duration (waits->blocked);
  g_autofree char *idle = ps_format_duration (waits->idle);
  g_autofree char *ready = ps_format_duration (waits->ready);

  for (guint32 i = 0; i < waits->n_places; i++)
    if ((waits->places[i].reason == PS_WAIT_CPU) == (order.view == PS_WAITS_FOR_CPU))
      g_array_append_val (self->places, waits->places[i]);
  ps_sort (self->places->data, self->places->len, sizeof (PsWaitPlace), compare_places, &order);
  self->table = ps_waits_table_new (self->profile, (PsWaitPlace *) (gpointer) self->places->data,
                                    self->places->len);

  if (order.view == PS_WAITS_FOR_CPU)
    /* Translators: %s is a duration. */
    self->summary = g_strdup_printf (_ ("%s without a CPU, wake-ups included"), ready);
  else if (waits->idle > 0)
    /* Translators: two durations */
    self->summary = g_strdup_printf (_ ("%s blocked, and %s idle"), blocked, idle);
  else
    /* Translators: %s is a duration. */
    self->summary = g_strdup_printf (_ ("%s blocked"), blocked);

  if (order.view == PS_WAITS_BLOCKED && !ps_critical_path_is_known (self->profile))
    self->command = ps_need_spell_command (self->profile, PS_NEED_WAKEUPS);
}

PsWaitList *
ps_wait_list_new (PsSelection *selection,
                  const PsWaitsOrder *order,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (PsWaitList) self = g_object_new (PS_TYPE_WAIT_LIST, NULL);
  g_autoptr (PsWaits) waits = NULL;

  self->profile = ps_profile_ref (selection->profile);
  if (order->view == PS_WAITS_BUSY_THREADS)
    {
      double mean;

      self->table = ps_busy_table_new (selection, &mean);
      self->summary = g_strdup_printf (_ ("Threads on a CPU, on average: %.2f"), mean);
    }
  else if ((waits = ps_waits_new (selection, cancellable, error)) != NULL)
    list_places (self, waits, *order);
  else
    return NULL;
  return g_steal_pointer (&self);
}

const PsWaitPlace *
ps_wait_list_get_place (PsWaitList *self, guint row)
{
  return row < self->places->len ? &g_array_index (self->places, PsWaitPlace, row) : NULL;
}

guint
ps_wait_list_find (PsWaitList *self, guint32 id)
{
  const PsProfile *profile = self->profile;
  const PsWait *wait = &profile->waits[id];
  guint32 row = ps_wait_get_row (wait), found = PS_NONE;
  guint32 path =
      row != PS_NONE ? profile->paths.nodes[profile->wall_clock.path[row]].parent : PS_NONE;

  for (guint i = self->places->len; i-- > 0;)
    {
      const PsWaitPlace *place = ps_wait_list_get_place (self, i);

      if (place->longest_wait == id)
        return i;
      if (place->path == path && place->reason == wait->reason &&
          (place->lock == PS_NONE || place->lock == wait->lock) &&
          g_str_equal (profile->threads[place->thread].comm,
                       profile->threads[profile->wall_clock.thread[row]].comm))
        found = i;
    }
  return found;
}

PsWaitsView
ps_waits_view_for_wait (const PsProfile *profile, guint32 wait)
{
  return profile->waits[wait].reason == PS_WAIT_CPU ? PS_WAITS_FOR_CPU : PS_WAITS_BLOCKED;
}

guint32
ps_session_get_wait (PsSession *session)
{
  const PsProfile *profile = ps_session_get_profile (session);
  const PsSamples *rows = profile != NULL ? &profile->wall_clock : NULL;
  guint32 row = rows != NULL ? ps_time_focus_find_selected (ps_time_focus_get (session), rows)
                             : PS_NONE,
          task, wait;

  if (row == PS_NONE)
    return PS_NONE;

  task = ps_profile_find_task (profile, profile->threads[rows->thread[row]].tid, rows->time[row]);
  wait = task != PS_NONE ? ps_profile_find_wait (profile, task, rows->time[row]) : PS_NONE;
  return wait != PS_NONE &&
                 (profile->waits[wait].blocked_row == row || profile->waits[wait].ready_row == row)
             ? wait
             : PS_NONE;
}

void
ps_session_select_wait (PsSession *session, guint32 wait)
{
  const PsProfile *profile = ps_session_get_profile (session);

  ps_time_focus_select (ps_time_focus_get (session), &profile->wall_clock,
                        wait != PS_NONE ? ps_wait_get_row (&profile->waits[wait]) : PS_NONE);
}

static PsTable *
get_table (PsWaitList *self)
{
  return self->table;
}

static gboolean
has_rows (PsWaitList *self)
{
  return self->table->n_rows > 0;
}

static gboolean
is_empty (PsWaitList *self)
{
  return !has_rows (self);
}

static const char *
get_summary (PsWaitList *self)
{
  return self->summary;
}

static const char *
get_command (PsWaitList *self)
{
  return self->command;
}

static gboolean
has_command (PsWaitList *self)
{
  return self->command != NULL;
}

static void
ps_wait_list_finalize (GObject *object)
{
  PsWaitList *self = PS_WAIT_LIST (object);

  g_clear_pointer (&self->table, ps_table_unref);
  g_array_unref (self->places);
  ps_profile_unref (self->profile);
  g_free (self->summary);
  g_free (self->command);

  G_OBJECT_CLASS (ps_wait_list_parent_class)->finalize (object);
}

static void
ps_wait_list_class_init (PsWaitListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_wait_list_finalize;

  PS_INSTALL_PROPERTIES (
      klass, { "table", PS_TYPE_TABLE, get_table }, { "has-rows", G_TYPE_BOOLEAN, has_rows },
      { "empty", G_TYPE_BOOLEAN, is_empty }, { "summary", G_TYPE_STRING, get_summary },
      { "command", G_TYPE_STRING, get_command }, { "has-command", G_TYPE_BOOLEAN, has_command });
}

static void
ps_wait_list_init (PsWaitList *self)
{
  self->places = g_array_new (FALSE, FALSE, sizeof (PsWaitPlace));
}
