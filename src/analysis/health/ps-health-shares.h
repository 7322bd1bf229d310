#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* The measurements that Health rests on. Each is a share, from 0 to 1, of one event's cost. */

typedef struct
{
  double self;    /* sampled in it */
  double unnamed; /* the part of that which has no function name */
  double total;   /* has it anywhere on the stack */
  double breaks;  /* has a frame-pointer chain that breaks off in it */
  double stops;   /* was unwound as far as it, and no further */
} PsDsoShares;

typedef struct
{
  const PsProfile *profile;
  guint64 n_samples;
  double *paths;
  PsDsoShares *dsos;
  double ends[PS_N_STACK_ENDS];
  double broken_chains;
  double lost_callers; /* the sampled function's caller is missing, and could not be inferred */
} PsHealthShares;

/* For the events whose `whole` is @event. */
void ps_health_shares_init (PsHealthShares *self, const PsProfile *profile, guint32 event);
void ps_health_shares_clear (PsHealthShares *self);

typedef enum
{
  PS_COUNT_ANYWHERE = 1 << 0, /* a stack that has the function counts */
  PS_COUNT_AS_LEAF = 1 << 1,  /* one that was sampled in it does */
  PS_COUNT_NEVER = 1 << 2,    /* one that has it does not, whatever else it has */
} PsCountRule;

/* The share of the stacks that count, each once. @rules has a PsCountRule, or zero, for each
 * function. */
double ps_health_shares_sum (const PsHealthShares *self, const guint8 *rules);

/* Whether unwinding stopped for a reason other than a full copy or chain. */
gboolean ps_stack_end_is_failure (PsStackEnd end);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsHealthShares, ps_health_shares_clear)

G_END_DECLS
