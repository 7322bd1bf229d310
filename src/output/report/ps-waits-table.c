#include "config.h"

#include "ps-waits-table.h"

#include <glib/gi18n.h>

#include "ps-busy.h"

enum
{
  COLUMN_REASON = PS_WAITS_KEY_LONGEST + 1,
  COLUMN_FUNCTION,
  COLUMN_THREAD,
  COLUMN_LOCK,
  COLUMN_WAKER,
  COLUMN_MEANWHILE,

  COLUMN_BUSY,
  COLUMN_TIME,
  COLUMN_SHARE,
};

typedef struct
{
  PsProfile *profile;
  PsWaitPlace *places;
  guint64 whole; /* of those that are not idle */
} Data;

static void
data_free (gpointer data)
{
  ps_profile_unref (((Data *) data)->profile);
  g_free (((Data *) data)->places);
  g_free (data);
}

char *
ps_wait_place_describe_end (const PsProfile *profile, const PsWaitPlace *place)
{
  const char *comm = place->waker != PS_NONE ? profile->tasks[place->waker].comm : NULL;

  if (comm != NULL)
    /* Translators: %s is a thread or a process. */
    return place->ended == PS_ENDED_EXIT ? g_strdup_printf (_ ("the exit of %s"), comm)
                                         : g_strdup (comm);

  switch (place->ended)
    {
    case PS_ENDED_INTERRUPT:
      return g_strdup (_ ("a timer or device"));
    case PS_ENDED_NEVER:
      return g_strdup (_ ("still waiting"));
    case PS_ENDED_LOST:
      return g_strdup (_ ("records lost"));
    default:
      return g_strdup (_ ("not recorded"));
    }
}

char *
ps_wait_place_describe_lock (const PsProfile *profile, const PsWaitPlace *place)
{
  const PsLock *lock = place->lock != PS_NONE ? &profile->locks[place->lock] : NULL;

  if (lock == NULL)
    return NULL;
  return lock->name != NULL ? g_strdup (lock->name)
                            : g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", lock->address);
}

static gboolean
is_known (guint32 function)
{
  return function != PS_NONE && function != PS_FUNCTION_UNKNOWN;
}

static void
get_value (gpointer user_data, guint row, guint column, PsValue *value)
{
  const Data *data = user_data;
  const PsProfile *profile = data->profile;
  const PsWaitPlace *place = &data->places[row];

  switch (column)
    {
    case PS_WAITS_KEY_TOTAL:
      ps_value_set_count (value, place->total);
      value->bar =
          place->idle || data->whole == 0 ? 0 : (double) place->total / (double) data->whole;
      break;
    case PS_WAITS_KEY_COUNT:
      ps_value_set_count (value, place->count);
      break;
    case PS_WAITS_KEY_LONGEST:
      ps_value_set_count (value, place->longest);
      break;
    case COLUMN_REASON:
      /* Translators: a reason for waiting, of a thread that had nothing to do */
      value->text =
          place->idle ? g_strdup_printf (_ ("%s (idle)"), ps_wait_reason_get_label (place->reason))
                      : g_strdup (ps_wait_reason_get_label (place->reason));
      break;
    case COLUMN_FUNCTION:
      ps_value_set_function (value, profile,
                             is_known (place->function) ? place->function : PS_FUNCTION_UNKNOWN,
                             FALSE);
      break;
    case COLUMN_THREAD:
      value->text = place->n_tasks > 1 ? g_strdup_printf ("%u × %s", place->n_tasks,
                                                          profile->threads[place->thread].comm)
                                       : g_strdup (profile->threads[place->thread].comm);
      break;
    case COLUMN_LOCK:
      value->text = ps_wait_place_describe_lock (profile, place);
      break;
    case COLUMN_WAKER:
      if (is_known (place->waker_function))
        ps_value_set_function (value, profile, place->waker_function, FALSE);
      else
        value->text = ps_wait_place_describe_end (profile, place);
      value->dim = place->waker == PS_NONE;
      break;
    default:
      /* The most of many small things would read as the cause. */
      if (is_known (place->meanwhile_function) && place->meanwhile_total >= place->total / 4)
        ps_value_set_function (value, profile, place->meanwhile_function, FALSE);
      break;
    }
  value->dim |= place->idle;
}

PsTable *
ps_waits_table_new (PsProfile *profile, const PsWaitPlace *places, guint n_places)
{
  const PsColumnFlags optional = PS_COLUMN_OPTIONAL,
                      last = PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST;
  const PsColumn columns[] = {
    { PS_WAITS_KEY_TOTAL, "total_ns", N_ ("Total"), PS_VALUE_AMOUNT, 8,
      PS_COLUMN_SORTS | PS_COLUMN_BAR, PS_UNIT_NANOSECONDS },
    { PS_WAITS_KEY_COUNT, "count", N_ ("Count"), PS_VALUE_COUNT, 7, PS_COLUMN_SORTS | optional },
    { PS_WAITS_KEY_LONGEST, "max_ns", N_ ("Longest"), PS_VALUE_AMOUNT, 8,
      PS_COLUMN_SORTS | optional, PS_UNIT_NANOSECONDS },
    { COLUMN_REASON, "reason", N_ ("Reason"), PS_VALUE_TEXT, 11, PS_COLUMN_EXPANDS },
    { COLUMN_FUNCTION, "symbol", N_ ("Waited In"), PS_VALUE_FUNCTION, 13, PS_COLUMN_EXPANDS },
    { COLUMN_THREAD, "comm", N_ ("Thread"), PS_VALUE_TEXT, 12, last },
    { COLUMN_LOCK, "lock", N_ ("Lock"), PS_VALUE_TEXT, 15, last },
    { COLUMN_WAKER, "waker", N_ ("Ended By"), PS_VALUE_FUNCTION, 13, PS_COLUMN_EXPANDS | last },
    { COLUMN_MEANWHILE, "meanwhile", N_ ("Meanwhile"), PS_VALUE_FUNCTION, 13,
      PS_COLUMN_EXPANDS | optional },
  };
  Data data = { ps_profile_ref (profile), g_memdup2 (places, n_places * sizeof *places) };
  gboolean blocks = FALSE, locks = FALSE, wakers = FALSE;
  PsTable *table;

  for (guint i = 0; i < n_places; i++)
    {
      data.whole += places[i].idle ? 0 : places[i].total;
      blocks |= places[i].reason != PS_WAIT_CPU;
      locks |= places[i].lock != PS_NONE;
      wakers |= places[i].waker != PS_NONE;
    }

  table = ps_table_new (n_places, get_value, g_memdup2 (&data, sizeof data), data_free);
  for (const PsColumn *column = columns; column < columns + G_N_ELEMENTS (columns); column++)
    if (column->id == COLUMN_REASON ? blocks
        : column->id == COLUMN_LOCK ? locks
                                    : column->id < COLUMN_WAKER || wakers)
      ps_table_add_column (table, column);
  return table;
}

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

PsTable *
ps_busy_table_new (const PsSelection *selection, double *mean)
{
  g_autoptr (PsBusy) busy = ps_busy_new (selection->profile);
  Histogram *histogram = g_new0 (Histogram, 1);
  double weighted = 0;
  PsTable *table;

  if (busy->n_steps > 0)
    histogram->times =
        ps_busy_histogram (busy, MAX (selection->time_start, busy->steps[0].time),
                           MIN (selection->time_end, busy->steps[busy->n_steps - 1].time));
  for (guint32 i = 0; busy->n_steps > 0 && i <= busy->most; i++)
    {
      histogram->whole += histogram->times[i];
      weighted += (double) histogram->times[i] * i;
    }

  table = ps_table_new (histogram->whole > 0 ? busy->most + 1 : 0, get_busy_value, histogram,
                        histogram_free);
  ps_table_add_column (table,
                       &(PsColumn){ COLUMN_BUSY, "threads", N_ ("Threads"), PS_VALUE_COUNT, 8 });
  ps_table_add_column (table, &(PsColumn){ COLUMN_TIME, "time_ns", N_ ("Time"), PS_VALUE_AMOUNT, 9,
                                           .unit = PS_UNIT_NANOSECONDS });
  ps_table_add_column (table, &(PsColumn){ COLUMN_SHARE, "percent", N_ ("Share"), PS_VALUE_PERCENT,
                                           9, PS_COLUMN_BAR | PS_COLUMN_EXPANDS });
  *mean = histogram->whole > 0 ? weighted / (double) histogram->whole : 0;
  return table;
}
