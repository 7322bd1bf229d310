#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* Shares of all cost, from 0 to 1. Each event counts in proportion to its samples. */
typedef struct
{
  double self;    /* sampled in it */
  double unnamed; /* the part of that which has no function name */
  double total;   /* has it anywhere on the stack */
  double breaks;  /* has a frame-pointer chain that breaks off in it */
} PsDsoShares;

/* The measurements that Health rests on. */
typedef struct
{
  PsDsoShares *dsos;
  double ends[PS_N_STACK_ENDS];
  double broken_chains;
} PsHealthSurvey;

void ps_health_survey_init (PsHealthSurvey *self, const PsProfile *profile);
void ps_health_survey_clear (PsHealthSurvey *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsHealthSurvey, ps_health_survey_clear)

G_END_DECLS
