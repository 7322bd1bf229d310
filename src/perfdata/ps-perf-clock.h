#pragma once

#include "ps-attr.h"

G_BEGIN_DECLS

/* The date, in nanoseconds since 1970, by which this machine's clock for @attr had passed @time.
 * That is too late, never too early, if the machine has slept or restarted since. Zero when the
 * clock cannot be read. It takes some 20 ms. */
gint64 ps_perf_clock_find_date (const PsAttr *attr, guint64 time);

G_END_DECLS
