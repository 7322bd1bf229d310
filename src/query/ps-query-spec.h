#pragma once

#include "ps-span-query.h"

G_BEGIN_DECLS

#define PS_EVENT_ALL "all"
#define PS_EVENT_WALL_CLOCK "wall-clock"
#define PS_EVENT_CRITICAL_PATH "critical-path"

/* Which samples count. Every KEEP, EXCLUDE and LABEL must hold; of each other kind, one must. */
typedef enum
{
  PS_FILTER_KEEP,    /* some frame's name contains `text` */
  PS_FILTER_EXCLUDE, /* none does */
  PS_FILTER_COMM,
  PS_FILTER_DSO,    /* of the sampled address */
  PS_FILTER_SYMBOL, /* the whole name of the sampled function */
  PS_FILTER_CGROUP, /* that one, or one below it */
  PS_FILTER_PROCESS,
  PS_FILTER_FILE,  /* by its name as given, or the last part of that */
  PS_FILTER_LABEL, /* "KEY=VALUE" */
  PS_FILTER_PID,
  PS_FILTER_TID,
  PS_FILTER_CPU,
} PsFilterKind;

typedef struct
{
  PsFilterKind kind;
  char *text;     /* the kinds before PID */
  gboolean regex; /* KEEP, EXCLUDE */
  gint32 number;  /* PID, TID, CPU */
} PsFilter;

/* How the kept stacks are rewritten, in order. Only FOCUS drops samples. */
typedef enum
{
  PS_TRANSFORM_FOCUS,              /* stacks start at the outermost call of a function */
  PS_TRANSFORM_MERGE,              /* a function's cost goes to its callers */
  PS_TRANSFORM_COLLAPSE,           /* a function takes the cost of all that it calls */
  PS_TRANSFORM_COLLAPSE_DSO,       /* each run of frames in a binary becomes one */
  PS_TRANSFORM_COLLAPSE_RECURSION, /* of one function, or of all when `target` is NULL */
  PS_TRANSFORM_MERGE_TEMPLATES,
} PsTransformKind;

typedef struct
{
  PsTransformKind kind;
  char *target; /* a function's name or signature, or a binary's short name */
} PsTransform;

/* Both ends are included. */
typedef struct
{
  guint64 start, end;
} PsTimeRange;

/* The whole of a recording, where ranges are shares of it. */
#define PS_TIME_WHOLE G_GUINT64_CONSTANT (100000000000)

/* The question that every page and command answers. It names things by text, so that it can be put
 * to any recording. */
typedef struct
{
  char *event;        /* a name, an index or PS_EVENT_*; NULL for the first event with samples */
  GArray *filters;    /* PsFilter */
  GArray *transforms; /* PsTransform */
  guint64 time_start, time_end; /* nanoseconds, both included; 0 and G_MAXUINT64 for all */
  GArray *time_ranges;  /* PsTimeRange, rising. If there are any, the time must be in one too. */
  gboolean time_shares; /* those are in parts of PS_TIME_WHOLE, and not in nanoseconds */
  guint max_stack;      /* how many of the innermost physical frames stay; zero for all */
  gboolean hide_unresolved; /* samples and callers with no name are left out */
  gboolean inlines;
  gboolean my_code;
  gboolean relative;  /* shares are of what the filters keep */
  gboolean by_weight; /* cost is the samples' weight (latency), in place of their period */
  gboolean elapsed;   /* each period is divided by the number of threads that were on a CPU */
  gboolean idle;      /* wall-clock time has the waits of idle threads in it */
  gint32 path_of;     /* the tid whose critical path is meant; zero for the recorded command */
  PsSpanQuery spans;
} PsQuerySpec;

PsQuerySpec *ps_query_spec_new (void);
PsQuerySpec *ps_query_spec_copy (const PsQuerySpec *self);
void ps_query_spec_free (PsQuerySpec *self);
gboolean ps_query_spec_equal (const PsQuerySpec *a, const PsQuerySpec *b);

/* For a recording that starts at @to, where the query was meant for one that starts at @from. */
void ps_query_spec_shift_time (PsQuerySpec *self, guint64 from, guint64 to);

/* These copy their text. Remove entries with g_array_remove_index(). */
void ps_query_spec_set_event (PsQuerySpec *self, const char *event);
void
ps_query_spec_add_text (PsQuerySpec *self, PsFilterKind kind, const char *text, gboolean regex);
void ps_query_spec_add_number (PsQuerySpec *self, PsFilterKind kind, gint32 number);
void ps_query_spec_remove_filters (PsQuerySpec *self, PsFilterKind kind);
void ps_query_spec_add_transform (PsQuerySpec *self, PsTransformKind kind, const char *target);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsQuerySpec, ps_query_spec_free)

G_END_DECLS
