#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Times for people. They are nanoseconds since the recording started. */

/* "1.20 s", with the digits that tell times @step apart. */
char *ps_format_time (double time, double step);

/* A time within a period, as "+200 ms". */
char *ps_format_offset (double offset, double step);

/* "1.20 s – 3.40 s (2.20 s)" */
char *ps_format_time_range (double start, double end);

/* The least of 1, 2 or 5 times a power of ten nanoseconds that is @least or more. */
double ps_round_time_step (double least);

G_END_DECLS
