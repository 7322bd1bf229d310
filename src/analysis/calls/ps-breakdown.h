#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* A flat profile by any set of keys. */
typedef enum
{
  PS_KEY_SYMBOL = 1 << 0,
  PS_KEY_DSO = 1 << 1,
  PS_KEY_SRCLINE = 1 << 2, /* of the stacks as recorded: My Code applies, transforms do not */
  PS_KEY_COMM = 1 << 3,
  PS_KEY_PID = 1 << 4,
  PS_KEY_TID = 1 << 5,
  PS_KEY_CPU = 1 << 6,
  PS_KEY_MEMORY = 1 << 7, /* the level of the memory hierarchy that answered */
  PS_KEY_CGROUP = 1 << 8,
  PS_KEY_SRCFILE = 1 << 9, /* as SRCLINE */
  PS_KEY_FILE = 1 << 10,   /* of a profile that is made of several */
  PS_KEY_LABELS = 1 << 11,
} PsBreakdownKeys;

#define PS_KEYS_OF_LINES (PS_KEY_SRCLINE | PS_KEY_SRCFILE)

/* Only the members that the keys name mean anything. */
typedef struct
{
  guint32 function;   /* SYMBOL */
  guint32 dso;        /* DSO, SYMBOL */
  guint32 file, line; /* SRCLINE, SRCFILE; PS_NONE and 0 when unknown */
  guint32 thread;     /* the keys of a PsThread: the last entry that the row covers */
  gint32 cpu;
  guint32 memory;   /* a PsMemoryLevel */
  gboolean missed;  /* the access is only known to have got past that level */
  gboolean inlined; /* SYMBOL: wherever it was sampled */
  PsCost self, total;
} PsBreakdownRow;

/* Fails with G_OPTION_ERROR when @profile does not tell one of @keys. */
gboolean ps_breakdown_check_keys (const PsProfile *profile, PsBreakdownKeys keys, GError **error);

/* An array of PsBreakdownRow, heaviest first. A sample counts once in a row's total. */
GArray *ps_breakdown (const PsSelection *selection, PsBreakdownKeys keys);

/* For each of the selection's paths, the cost of the samples that agree with @row in those of @keys
 * that are not about frames. Free with g_free(). */
PsCost *ps_breakdown_sum_paths (const PsSelection *selection,
                                PsBreakdownKeys keys,
                                const PsBreakdownRow *row);

G_END_DECLS
