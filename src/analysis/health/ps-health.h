#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

typedef enum
{
  PS_HEALTH_DAMAGED,
  PS_HEALTH_NOTICE, /* something in the file that is not decoded */
  PS_HEALTH_NO_SAMPLES,
  PS_HEALTH_FEW_SAMPLES,
  PS_HEALTH_NO_CHAINS,
  PS_HEALTH_MULTIPLEXED,
  PS_HEALTH_SWITCHES_SAMPLED,
  PS_HEALTH_BINARY_MISSING,
  PS_HEALTH_BINARY_MISMATCHED,
  PS_HEALTH_BINARY_UNVERIFIED,
  PS_HEALTH_BINARY_UNREADABLE, /* its debug information is in a form that cannot be read */
  PS_HEALTH_NO_DEBUG_INFO,
  PS_HEALTH_NO_JIT_SYMBOLS,
  PS_HEALTH_AMBIGUOUS_NAMES,
  PS_HEALTH_INTERPRETED, /* an interpreter stands where the program's functions should */
  PS_HEALTH_KERNEL_HIDDEN,
  PS_HEALTH_UNMAPPED,
  PS_HEALTH_STACKS_CUT,
  PS_HEALTH_STACKS_BROKEN,
  PS_HEALTH_NO_FRAME_POINTERS,
  PS_HEALTH_CALLERS_LOST,
  PS_HEALTH_LOST,
  PS_HEALTH_THROTTLED,
  PS_HEALTH_SANDBOX,
} PsHealthKind;

/* One reason to doubt a profile. The texts are translated plain text. */
typedef struct
{
  PsHealthKind kind;
  gboolean serious;  /* numbers or names may mislead, rather than merely lack detail */
  double share;      /* of one event's cost, or of the records, from 0 to 1 */
  const char *event; /* the profile's name for that event; NULL when it has no unlike events */
  char *title;
  char *detail;
  char *remedy;  /* may be NULL */
  char *command; /* to copy and run as part of the remedy; may be NULL */
  guint32 dso;   /* the binary to locate, whose status has the places tried; or PS_NONE */
} PsHealthItem;

/* An array of PsHealthItem, the serious ones first and then by falling share. It is empty for a
 * healthy recording. This goes through every sample, so keep it off the main loop. */
GArray *ps_health_check (const PsProfile *profile);

/* FALSE for a finding about the whole recording, whose share only ranks it. */
gboolean ps_health_kind_has_share (PsHealthKind kind);

/* A word for machine output. */
const char *ps_health_kind_to_string (PsHealthKind kind);

/* The id of the help page that explains it. */
const char *ps_health_kind_get_help_page (PsHealthKind kind);

G_END_DECLS
