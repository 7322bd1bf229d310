#include "config.h"

#include "ps-wait-list.h"

#include <glib/gi18n.h>

#include "ps-busy.h"
#include "ps-critical-path.h"
#include "ps-format.h"
#include "ps-needs.h"
#include "ps-properties.h"
#include "ps-sort.h"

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

enum
{
  COLUMN_THREADS = PS_WAITS_KEY_LONGEST + 1,
  COLUMN_TIME,
  COLUMN_SHARE,
};

typedef struct
{
  guint64 *times, whole;
} Histogram;

static void
histogram_free (gpointer histogram)
{
  g_free (((Histogram *) histogram)->times);
  g_free (histogram);
}

static void
get_busy_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Histogram *histogram = data;

  if (column == COLUMN_SHARE)
    ps_value_set_real (value, (double) histogram->times[row] / (double) histogram->whole);
  else
    ps_value_set_count (value, column == COLUMN_TIME ? histogram->times[row] : row);
}

static void
list_busy_threads (PsWaitList *self, const PsSelection *selection)
{
  g_autoptr (PsBusy) busy = ps_busy_new (self->profile);
  Histogram *histogram = g_new0 (Histogram, 1);
  double weighted = 0;

  if (busy->n_steps > 0)
    histogram->times =
        ps_busy_histogram (busy, MAX (selection->time_start, busy->steps[0].time),
                           MIN (selection->time_end, busy->steps[busy->n_steps - 1].time));
  for (guint32 i = 0; busy->n_steps > 0 && i <= busy->most; i++)
    {
      histogram->whole += histogram->times[i];
      weighted += (double) histogram->times[i] * i;
    }

  self->table = ps_table_new (histogram->whole > 0 ? busy->most + 1 : 0, get_busy_value, histogram,
                              histogram_free);
  ps_table_add_column (self->table,
                       &(PsColumn){ COLUMN_THREADS, "threads", N_ ("Threads"), PS_VALUE_COUNT, 8 });
  ps_table_add_column (self->table, &(PsColumn){ COLUMN_TIME, "time_ns", N_ ("Time"),
                                                 PS_VALUE_AMOUNT, 9, .unit = PS_UNIT_NANOSECONDS });
  ps_table_add_column (self->table,
                       &(PsColumn){ COLUMN_SHARE, "percent", N_ ("Share"), PS_VALUE_PERCENT, 9,
                                    PS_COLUMN_BAR | PS_COLUMN_EXPANDS });
  self->summary = g_strdup_printf (_ ("Threads on a CPU, on average: %.2f"),
                                   histogram->whole > 0 ? weighted / (double) histogram->whole : 0);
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
    list_busy_threads (self, selection);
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
