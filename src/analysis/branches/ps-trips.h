#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* How many times a loop goes round once it is entered. A history holds a few dozen branches, so it
 * shows a short run whole more often than a long one, and a longer one never. */

typedef struct
{
  guint32 trips;
  gboolean at_least; /* the last bin may stand for all runs longer than any that was seen whole */
  guint64 seen;      /* whole runs, or for `at_least` the parts of longer ones */
  double share;      /* of all runs, seen or not */
} PsTripBin;

/* Zeroed memory is empty. */
typedef struct
{
  GArray *bins; /* PsTripBin, rising; after ps_trips_finish() */

  /* The range that holds eight runs in ten. Longer runs end it if they have a tenth of the
   * iterations, however few they are. Both are NULL when nothing is known. */
  const PsTripBin *low, *high;
  double mean; /* NAN unless every run is short enough to be seen whole */

  /*< private >*/
  GArray *counts;
} PsTrips;

/* A run that was seen to go round @trips times, and of whose start and end @n_ends were seen. */
void ps_trips_add (PsTrips *self, guint32 trips, guint n_ends);
void ps_trips_finish (PsTrips *self);
void ps_trips_clear (PsTrips *self);

G_END_DECLS
