#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define PS_RECORD_MAX_RUNS 100

/* The absolute path that the text @typed means in the folder @base, or in the current one if that
 * is NULL. */
char *ps_record_resolve_path (const char *typed, const char *base);

/* The first of perf.data, perf-2.data and so on that the typed @folder lacks, for one run and for
 * several. */
char *ps_record_suggest_output (const char *folder);

/* The paths of what was recorded under the suggested name before that of the path @output. It is
 * empty when there is none, or @output is not such a name. */
GStrv ps_record_find_earlier (const char *output);

/* For @run 0, perf.data gives perf.run1.data. */
char *ps_record_name_run (const char *output, guint run);

G_END_DECLS
