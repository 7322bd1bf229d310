#pragma once

#include "ps-unusual.h"

G_BEGIN_DECLS

/* Cost over time, cut into columns of one period each, so that what recurs with that period lies in
 * one row. Cells are numbered in time order: down the first column, then down the next. It is
 * immutable. */

#define PS_HEAT_MAX_COLUMNS 40000
#define PS_HEAT_LEAST_PERIOD 100000

typedef struct
{
  PsSelection *selection;
  guint32 function;       /* only stacks that have it count; or PS_NONE */
  guint64 origin, length; /* of the recording */
  guint64 period;
  guint32 n_columns, n_rows;
  guint32 n_cells; /* that start within the recording */
  guint64 *values; /* in the selection's unit */
  guint64 peak;
} PsHeatMap;

/* A @period of zero is one that suits the recording. One that would make too many columns is
 * raised. It is one pass over the rows. */
PsHeatMap *ps_heat_map_new (PsSelection *selection, guint32 function, guint64 period);
PsHeatMap *ps_heat_map_ref (PsHeatMap *self);
void ps_heat_map_unref (PsHeatMap *self);

guint64 ps_heat_map_get_least_period (guint64 length);

/* Where @cell starts, which is where the one before it ends. These times count from `origin`. */
guint64 ps_heat_map_get_start (const PsHeatMap *self, guint32 cell);

/* The cell of the time stamp @time, or the nearest. */
guint32 ps_heat_map_find (const PsHeatMap *self, guint64 time);

typedef enum
{
  PS_MARK_NONE,
  PS_MARK_PREEMPTED,
  PS_MARK_UNUSUAL,
} PsHeatMark;

/* A PsHeatMark for each cell, by the stretches that are in it. Free with g_free(). */
guint8 *ps_heat_map_mark (const PsHeatMap *self, const PsUnusual *unusual);

/* The function that most samples of @cell were taken in, or PS_NONE. It looks at no more than some
 * thousand. */
guint32 ps_heat_map_find_hottest (const PsHeatMap *self, guint32 cell);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsHeatMap, ps_heat_map_unref)

G_END_DECLS
