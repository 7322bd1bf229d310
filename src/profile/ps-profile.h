#pragma once

#include "ps-catalog.h"
#include "ps-data-map.h"
#include "ps-event.h"
#include "ps-error.h"
#include "ps-file-info.h"
#include "ps-names.h"
#include "ps-progress.h"
#include "ps-stack-end.h"
#include "ps-stack-table.h"

G_BEGIN_DECLS

/* A loaded recording: plain tables that refer to each other by index. It is immutable, so any
 * thread may read it. Every string in it is safe to show as plain text, unless noted.
 *
 *   sample -> stack -> site -> location -> frames -> function -> dso
 *          -> path ------------------------------------^
 *
 * A stack is the physical frames with their addresses. A path is the same stack as functions,
 * inlined ones included; there are far fewer paths, and sums run over them. */

/* A thread under one name: a thread that is renamed has several entries. */
typedef struct
{
  gint32 pid, tid;
  const char *comm;
  const char *process; /* the last name of the process's main thread */
  const char
      *cgroup;      /* its path; NULL when not recorded. A thread that moves has several entries */
  const char *file; /* which of several files it is from; NULL in a profile of one */
  const char *labels; /* "KEY=VALUE", one to a line, by rising key; or NULL */
} PsThread;

typedef enum
{
  PS_DSO_UNKNOWN,
  PS_DSO_FILE, /* the vdso too */
  PS_DSO_KERNEL,
  PS_DSO_MODULE,
  PS_DSO_BPF,
  PS_DSO_JIT,
  PS_DSO_OTHER, /* a mapping that no file backs, or a guest's */
  PS_DSO_NAMED, /* the file names its functions, so the binary was not looked for */
} PsDsoKind;

typedef enum
{
  PS_ORIGIN_UNKNOWN,
  PS_ORIGIN_OWN,
  PS_ORIGIN_SYSTEM, /* a system library, or a system header's code */
  PS_ORIGIN_KERNEL,
  PS_ORIGIN_JIT,
} PsOrigin;

/* Entry 0 is "[unknown]". */
typedef struct
{
  const char *name;          /* perf's short name */
  const char *path;          /* as recorded */
  const char *recorded_path; /* the same in raw bytes, for ps_binary_new() */
  PsBuildId build_id;
  PsDsoKind kind;
  PsOrigin origin;
  PsBinaryStatus status;
  guint32 function; /* stands for the whole binary when it is collapsed */
} PsDso;

/* Functions that every profile has, in dso 0. */
enum
{
  PS_FUNCTION_UNKNOWN,
  PS_FUNCTION_TRUNCATED,
  PS_FUNCTION_PREEMPTED, /* leaves of wall-clock stacks */
  PS_FUNCTION_BLOCKED,
  PS_N_FIXED_FUNCTIONS,
};

typedef struct
{
  const char *name;
  const char *signature; /* with parameters; equals `name` when there are none */
  guint32 dso;
  guint32 file, line; /* where it is declared; PS_NONE and 0 when unknown */
  guint32 family;     /* the function that stands for all instances of its template, or itself */
  PsOrigin origin;
  gboolean named;      /* FALSE for "[unknown]" and "BINARY+0xSTART" */
  gboolean ambiguous;  /* the data cannot tell which function it was, and `name` lists them */
  const char *aliases; /* the other names of its code, one to a line; NULL when it has none */
} PsFunction;

typedef struct
{
  guint32 function;
  guint32 file, line;
} PsFrame;

/* A place in a binary. Its frames are innermost first, and all but the last are inlined. */
typedef struct
{
  guint32 dso;
  guint32 first_frame, n_frames;
  guint64 offset;                    /* that was looked up: in the file, for PS_DSO_FILE */
  guint64 address;                   /* the same at link time */
  guint64 symbol_start, symbol_size; /* at link time; both zero when unknown */
} PsLocation;

/* A run-time address. The first PS_N_FIXED_FUNCTIONS sites stand for those functions. */
typedef struct
{
  guint64 address;
  guint32 location;
  guint8 is_return;    /* its location is one byte earlier */
  guint8 inferred;     /* the recording lacks this frame, and the code proves it */
  guint8 hides_caller; /* it is in a function with no frame record, whose caller is not known */
} PsSite;

typedef struct
{
  guint32 from, to; /* sites */
  guint mispredicted : 1;
  guint predicted : 1;
  guint in_transaction : 1;
  guint abort : 1;
  guint cycles : 16;
  guint type : 4;
  guint speculation : 2;
  guint new_type : 4;
} PsBranch;

/* Sample columns, in time order. An index into them is called a row. */
typedef struct
{
  guint32 n;
  guint64 *time;
  guint64 *period;
  guint64 *position; /* of its record */
  guint32 *thread;
  guint32 *stack;
  guint32 *path;
  gint16 *cpu; /* -1 when not recorded */
  guint16 *event;
  guint8 *stack_end; /* PsStackEnd */

  /* NULL unless some event has them */
  guint64 *weight;
  guint64 *data_src;
  guint32 *first_branch; /* into PsProfile.branches; the newest entry comes first */
  guint16 *n_branches;
} PsSamples;

/* A time when the kernel dropped records, or held an event back. */
typedef struct
{
  guint64 time;
  guint64 count; /* zero for throttling */
  gint32 tid, cpu;
} PsLoss;

typedef struct
{
  guint64 time;
  gint32 pid, tid, cpu;
  guint8 out, preempted;
} PsSwitch;

/* A thread from its start to its end, whatever it was called meanwhile. A number that is used again
 * makes another task. A process is the task whose `tid` is its `pid`. */
typedef struct
{
  gint32 pid, tid;
  const char *comm;         /* its last name */
  const char *command_line; /* of a process, quoted as for a shell; NULL when not known */
  guint64 start;            /* zero when it was there before the recording */
  guint64 end;              /* G_MAXUINT64 when it outlived the recording */
  guint64 known;    /* from then on it is on a CPU except in its waits; G_MAXUINT64 when never */
  guint32 parent;   /* the task that created it; PS_NONE when not known */
  guint32 creation; /* the row of `samples` with the parent's stack then, or PS_NONE */
  guint32 thread;   /* its last entry in `threads`; PS_NONE when no row has it */
  guint32 first_wait, n_waits;
} PsTask;

typedef enum
{
  PS_WAIT_OTHER,
  PS_WAIT_LOCK,
  PS_WAIT_CONDITION, /* semaphores, barriers and channels too */
  PS_WAIT_JOIN,
  PS_WAIT_CHILD,
  PS_WAIT_PIPE,
  PS_WAIT_SOCKET,
  PS_WAIT_POLL,
  PS_WAIT_DISK,
  PS_WAIT_SLEEP,
  PS_WAIT_CPU, /* it was preempted, and never blocked */
  PS_N_WAIT_REASONS,
} PsWaitReason;

typedef enum
{
  PS_ENDED_UNKNOWN,   /* by an idle CPU's interrupt or an unrecorded process; or not recorded */
  PS_ENDED_WAKING,    /* `waker` woke it */
  PS_ENDED_EXIT,      /* `waker` exited */
  PS_ENDED_INTERRUPT, /* by a timer or a device */
  PS_ENDED_NEVER,     /* the recording or the thread ended first */
  PS_ENDED_LOST,      /* records are missing, so that even its length is in doubt */
  PS_N_WAIT_ENDS,
} PsWaitEnd;

/* A time that a task was off the CPU: blocked from `start` to `woken`, and then waiting for a CPU
 * until `end`. With no wake-up in the recording, all of it counts as blocked. */
typedef struct
{
  guint64 start, woken, end;
  guint32 task;
  guint32 blocked_row, ready_row; /* of `wall_clock`, for the two parts; PS_NONE for an empty one */
  guint32 waker;                  /* a task, or PS_NONE */
  guint32 waker_row;              /* of `samples`, with the waker's stack; or PS_NONE */
  guint32 lock;                   /* or PS_NONE */
  guint8 reason;                  /* PsWaitReason */
  guint8 ended;                   /* PsWaitEnd */
} PsWait;

/* A futex or a lock of the kernel that a task waited on. */
typedef struct
{
  gint32 pid; /* -1 for the kernel's */
  guint64 address;
  const char *name; /* such as "cache_lock" or "pool+0x28"; NULL when no symbol covers it */
} PsLock;

typedef struct
{
  guint64 callchain_entries, branch_entries, branch_mispredicted;
  guint64 lost_samples, lost_events, throttles;
  guint64 first_time, last_time;
  guint32 n_tids;
} PsTotals;

/* A path's item is a function, whether it was inlined there, and whether the frame was inferred. */
#define PS_PATH_ITEM(function, inlined) ((guint32) (function) << 2 | ((inlined) ? 1 : 0))
#define PS_PATH_INFERRED_BIT 2
#define PS_PATH_FUNCTION(item) ((item) >> 2)
#define PS_PATH_INFERRED(item) (((item) &PS_PATH_INFERRED_BIT) != 0)
#define PS_PATH_INLINED(item) (((item) &1) != 0)

/* The records behind the samples, where a format has them. See ps-records.h. */
typedef struct _PsRecords PsRecords;

/* What a pack holds beside the profile. See ps-enclosures.h. */
typedef struct _PsEnclosures PsEnclosures;

typedef struct
{
  char *path; /* raw bytes; "-" for standard input */
  PsFileInfo *info;
  PsRecords *records; /* may be NULL */
  GDestroyNotify free_records;
  PsEnclosures *enclosures; /* NULL unless it was read from a pack */
  GDestroyNotify free_enclosures;
  PsContents has;
  PsDetail detail;
  GPtrArray *warnings; /* the file's, then the loader's */
  PsTotals totals;
  PsCatalog *catalog; /* NULL unless ps_profile_apply_catalog() read one */

  PsSamples samples;
  /* Wall-clock time, when the recording shows threads leaving the CPU; else empty. It has the CPU
   * samples, and a row for each part of a wait, whose leaf is PS_FUNCTION_BLOCKED or, while it
   * waits for a CPU, _PREEMPTED. A row starts at `time` and lasts `period` nanoseconds. A `time` of
   * zero is not known. */
  PsSamples wall_clock;

  PsStackTable stacks; /* of sites */
  PsStackTable paths;  /* of PS_PATH_ITEM() */

  guint32 n_events, n_threads, n_dsos, n_functions, n_files, n_frames, n_locations, n_sites;
  guint32 n_branches, n_losses, n_switches, n_tasks, n_waits, n_locks;
  PsEvent *events;
  PsThread *threads;
  PsDso *dsos;
  PsFunction *functions;
  const char **files;
  PsFrame *frames;
  PsLocation *locations;
  PsSite *sites;
  PsBranch *branches;
  PsLoss *losses;     /* in time order */
  PsSwitch *switches; /* in time order */
  PsTask *tasks;      /* by rising tid, and then start. Formats that know no times have none. */
  PsWait *waits;      /* by task, and then in time order. Those of one task do not overlap. */
  PsLock *locks;
  PsDataMap *data; /* NULL unless samples have data addresses, and `detail` is PS_DETAIL_LINES */

  /* Only where there are tasks: the recorded command's first thread, or PS_NONE. */
  guint32 main_task;
  /* Only where there are waits: stacks of one frame, for time on a CPU of which there is no sample
   * and for time whose records were lost. */
  guint32 unsampled_stack, lost_stack;
  gboolean has_wake_ups; /* they were asked for, with the switches, though there may be none */

  GStringChunk *strings;
} PsProfile;

PsProfile *ps_profile_ref (PsProfile *self);
void ps_profile_unref (PsProfile *self);

static inline const PsLocation *
ps_profile_site_location (const PsProfile *self, guint32 site)
{
  return &self->locations[self->sites[site].location];
}

/* The innermost frame at @site, or the physical one. */
static inline const PsFrame *
ps_profile_site_frame (const PsProfile *self, guint32 site, gboolean inlines)
{
  const PsLocation *location = ps_profile_site_location (self, site);

  return &self->frames[location->first_frame + (inlines ? 0 : location->n_frames - 1)];
}

/* Goes through a stack's frames, leaf first:
 *
 *   for (PsFrameIter it = ps_frame_iter (profile, stack, TRUE); ps_frame_iter_next (&it);)
 */
typedef struct
{
  const PsSite *site;
  const PsLocation *location;
  const PsFrame *frame;
  gboolean inlined;

  /*< private >*/
  const PsProfile *profile;
  guint32 next_stack;
  gboolean inlines;
} PsFrameIter;

PsFrameIter ps_frame_iter (const PsProfile *profile, guint32 stack, gboolean inlines);
gboolean ps_frame_iter_next (PsFrameIter *self);

/* Makes the columns that every table has. `event` is zero, and the others are uninitialised. */
void ps_samples_allocate (PsSamples *self, guint32 n);
void ps_samples_clear (PsSamples *self);

/* The first row at or after @time; `n` when there is none. */
guint32 ps_samples_find_time (const PsSamples *self, guint64 time);

/* From the first sample or switch to the last; the recorded command's life is included. */
void ps_profile_get_span (const PsProfile *self, guint64 *start, guint64 *end);

/* For a loader: takes its parent from a task that would be its own ancestor. */
void ps_profile_cut_task_cycles (PsProfile *self);

/* The task that had @tid at @time, or else the first that had it later; or PS_NONE. */
guint32 ps_profile_find_task (const PsProfile *self, gint32 tid, guint64 time);

gboolean ps_task_is_kernel_thread (const PsProfile *profile, const PsTask *task);

/* The last wait of @task that starts at or before @time, or PS_NONE. It may have ended by then. */
guint32 ps_profile_find_wait (const PsProfile *self, guint32 task, guint64 time);

/* The row of `wall_clock` that has the thread and the stack of @self. */
static inline guint32
ps_wait_get_row (const PsWait *self)
{
  return self->blocked_row != PS_NONE ? self->blocked_row : self->ready_row;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsProfile, ps_profile_unref)

G_END_DECLS
