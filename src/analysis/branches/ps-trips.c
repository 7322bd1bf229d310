#include "ps-trips.h"

#include <math.h>

#define TAIL 0.1

/* For one number of trips, by how many of the run's ends were seen. */
typedef struct
{
  guint64 by_ends[3];
} Count;

void
ps_trips_add (PsTrips *self, guint32 trips, guint n_ends)
{
  if (self->counts == NULL)
    self->counts = g_array_new (FALSE, TRUE, sizeof (Count));
  if (trips >= self->counts->len)
    g_array_set_size (self->counts, trips + 1);
  g_array_index (self->counts, Count, trips).by_ends[n_ends]++;
}

static guint64
count_cut (const Count *count)
{
  return count->by_ends[0] + count->by_ends[1];
}

/* The Kaplan-Meier estimate. A history shows a run's start whatever the run's length, so each start
 * is a fair trial of "does it end after N trips?", for every N that the history has room for. So is
 * each end, read backwards, which makes a whole run two trials. A run with neither end in sight is
 * no trial: the longer it is, the more histories show it. Returns the share that is left. */
static double
estimate (PsTrips *self, const Count *counts, guint n)
{
  guint64 going = 0;
  double left = 1;

  for (guint i = 1; i < n; i++)
    going += 2 * counts[i].by_ends[2] + counts[i].by_ends[1];

  for (guint i = 1; i < n; i++)
    {
      PsTripBin bin = { i, .seen = counts[i].by_ends[2] };

      /* Those cut off in this trip do not tell whether it was their last. */
      going -= counts[i].by_ends[1];
      if (bin.seen == 0)
        continue;

      bin.share = left * (double) (2 * bin.seen) / (double) going;
      left *= (double) (going - 2 * bin.seen) / (double) going;
      going -= 2 * bin.seen;
      g_array_append_val (self->bins, bin);
    }
  return left;
}

/* Its bound is one that a tenth of the longer runs were seen to reach, since the very longest may
 * owe that to a path with few branches. Returns their part of the iterations that were seen. */
static double
add_longer (PsTrips *self, const Count *counts, guint n, double share)
{
  GArray *bins = self->bins;
  guint longest = bins->len > 0 ? g_array_index (bins, PsTripBin, bins->len - 1).trips : 0;
  PsTripBin bin = { n, .at_least = TRUE, .share = share };
  guint64 iterations = 0, longer = 0, reached = 0;

  for (guint i = 1; i < n; i++)
    {
      iterations += i * (count_cut (&counts[i]) + counts[i].by_ends[2]);
      longer += i > longest ? i * count_cut (&counts[i]) : 0;
      bin.seen += i > longest ? count_cut (&counts[i]) : 0;
    }
  if (bin.seen == 0)
    return 0;

  while ((double) reached < TAIL * (double) bin.seen)
    reached += count_cut (&counts[--bin.trips]);

  /* Every run has at least one trip. */
  if (bin.trips > 1)
    g_array_append_val (bins, bin);
  return (double) longer / (double) iterations;
}

void
ps_trips_finish (PsTrips *self)
{
  g_autoptr (GArray) array = g_steal_pointer (&self->counts);
  const PsTripBin *bins, *last;
  double left, longer, below = 0;

  self->bins = g_array_new (FALSE, FALSE, sizeof (PsTripBin));
  self->mean = NAN;
  if (array == NULL)
    return;

  left = estimate (self, (Count *) array->data, array->len);
  longer = add_longer (self, (Count *) array->data, array->len, left);
  if (self->bins->len == 0)
    return;

  bins = (PsTripBin *) self->bins->data;
  last = bins + self->bins->len - 1;
  self->mean = last->at_least ? NAN : 0;
  for (const PsTripBin *bin = bins; bin <= last; bin++)
    {
      if (below <= TAIL)
        self->low = bin;
      if (below < 1 - TAIL || (bin->at_least && longer >= TAIL))
        self->high = bin;
      below += bin->share;
      self->mean += bin->share * bin->trips;
    }
}

void
ps_trips_clear (PsTrips *self)
{
  g_clear_pointer (&self->bins, g_array_unref);
  g_clear_pointer (&self->counts, g_array_unref);
}
