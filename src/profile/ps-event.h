#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What a profile's samples measure, in terms that hold for any file format. */

typedef enum
{
  PS_UNIT_SAMPLES,
  PS_UNIT_NANOSECONDS,
  PS_UNIT_CYCLES,
  PS_UNIT_INSTRUCTIONS,
  PS_UNIT_EVENTS,
  PS_UNIT_BYTES,
  PS_UNIT_OBJECTS,
  PS_UNIT_COUNTS,     /* a bare number: the file does not say of what, or the event's name does */
  PS_UNIT_MILLIONTHS, /* of such a count, where the file has fractions */
  PS_N_UNITS,
} PsUnit;

typedef struct
{
  guint64 samples, period;
} PsCost;

typedef enum
{
  PS_EVENT_KIND_OTHER,
  PS_EVENT_KIND_CPU_TIME, /* a timer that runs while the thread does */
  PS_EVENT_KIND_CYCLES,
  PS_EVENT_KIND_INSTRUCTIONS,
  PS_EVENT_KIND_HARDWARE,   /* any other counter of a PMU */
  PS_EVENT_KIND_SOFTWARE,   /* counted by the kernel: faults, switches, migrations */
  PS_EVENT_KIND_TRACEPOINT, /* probes too */
  PS_EVENT_KIND_BREAKPOINT,
  PS_EVENT_KIND_BPF_OUTPUT,
  PS_EVENT_KIND_OFF_CPU, /* time spent blocked, summed by the recorder */
  PS_N_EVENT_KINDS,
} PsEventKind;

/* What the samples of an event hold. A profile has the flags of all of its events that have
 * samples, and those at the end. */
typedef enum
{
  PS_HAS_TIMES = 1 << 0,
  PS_HAS_THREADS = 1 << 1,
  PS_HAS_CPUS = 1 << 2,
  PS_HAS_STACKS = 1 << 3,
  PS_HAS_USER_CODE = 1 << 4,    /* the event was counted there */
  PS_HAS_KERNEL_CODE = 1 << 5,  /* likewise */
  PS_HAS_BRANCHES = 1 << 6,     /* the last that were taken, which an LBR call stack is not */
  PS_HAS_EVERY_BRANCH = 1 << 7, /* and no kind was left out, so the code between them ran */
  PS_HAS_PAYLOADS = 1 << 8,
  PS_HAS_REGISTERS = 1 << 9,
  PS_HAS_DATA_ADDRESSES = 1 << 10,
  PS_HAS_DATA_SOURCES = 1 << 11,
  PS_HAS_WEIGHTS = 1 << 12,

  /* How user stacks were recorded. One sample can have both an LBR and a copy. */
  PS_HAS_FRAME_POINTER_STACKS = 1 << 13,
  PS_HAS_LBR_STACKS = 1 << 14,
  PS_HAS_STACK_COPIES = 1 << 15,

  PS_HAS_CGROUPS = 1 << 16,
  PS_HAS_ACCESSES = 1 << 17, /* some of its samples are in PsProfile.data */

  /* A row is the sum of an unknown number of samples, as a line of folded stacks is. PsCost.samples
   * then only tells whether there is any cost. It is never shown, and no noise is judged by it. */
  PS_HAS_SUMS = 1 << 20,
  PS_HAS_LABELS = 1 << 21,
  PS_HAS_FILES = 1 << 22, /* the profile is made of several */
  PS_HAS_SIDES = 1 << 23, /* events 0 and 1 are one cost, before and after a change */

  PS_HAS_SAMPLES = 1 << 24,
  PS_HAS_LINES = 1 << 25,   /* some frame has one */
  PS_HAS_WAITS = 1 << 26,   /* there are `wall_clock` rows */
  PS_HAS_RECORDS = 1 << 27, /* each sample's own can be read again */

  /* All events together are no cost: pprof's measure the same samples, and unlike sums cannot be
   * counted in place of being added. */
  PS_HAS_SEPARATE_EVENTS = 1 << 30,
} PsContents;

/* How far a sample can lie from the instruction that caused it. */
typedef enum
{
  PS_SKID_UNKNOWN,
  PS_SKID_NONE,
  PS_SKID_CONSTANT, /* one instruction, as with a timer */
  PS_SKID_VARIABLE,
  PS_N_SKIDS,
} PsSkid;

/* How an event is asked of the kernel. It is there for a catalog to look up, and for people. */
typedef struct
{
  const char *pmu; /* NULL when not recorded */
  guint32 type;
  guint64 config, config1, config2;
} PsEventEncoding;

typedef struct
{
  const char *name;          /* not always unique */
  const char *recorded_name; /* before a catalog gave a better one */
  PsEventKind kind;
  PsUnit unit; /* PS_UNIT_SAMPLES when its periods mean nothing */
  PsContents has;
  PsSkid skid;
  PsEventEncoding encoding;

  /* Equal for events that count the same thing, in any recording and on any kind of core. It says
   * nothing of user and kernel code. */
  const char *identity;
  /* On a hybrid CPU an event is recorded once for each kind of core. This is that kind, such as
   * "cpu_atom", or NULL. */
  const char *core;
  /* The first event that is this one on another kind of core, or else its own index. */
  guint32 whole;
  guint32 leader; /* of the group that it was counted in; its own index when it was alone */

  /* What the recorder asked for; zero where that does not apply or is not known. */
  guint64 period;
  guint32 frequency;       /* samples a second */
  guint32 stack_copy_size; /* bytes */
  guint32 chain_limit;     /* frames */
  gboolean overwritten;    /* the newest samples took the place of the oldest */

  /* The share of its time in which it had a counter; zero when the samples do not say. Below 1 it
   * was multiplexed, and its periods have been scaled up. */
  float counted;
  gboolean is_default;     /* the file says that this one is to be shown first */
  gboolean skips_switches; /* it stands for thread switches, but samples only some */

  /* These follow from the samples. */
  PsCost total;
  guint64 least_period, most_period;
  gboolean has_chains;
} PsEvent;

/* Whether it takes one of the few counters that the hardware has. */
static inline gboolean
ps_event_needs_counter (const PsEvent *self)
{
  return self->kind == PS_EVENT_KIND_CYCLES || self->kind == PS_EVENT_KIND_INSTRUCTIONS ||
         self->kind == PS_EVENT_KIND_HARDWARE;
}

/* Whether each sample stands for a known time on a CPU. */
static inline gboolean
ps_event_measures_running (const PsEvent *self)
{
  return self->kind == PS_EVENT_KIND_CPU_TIME ||
         (self->kind == PS_EVENT_KIND_CYCLES && self->frequency > 0);
}

G_END_DECLS
