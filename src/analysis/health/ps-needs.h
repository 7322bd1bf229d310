#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* What a view needs of a recording. */
typedef enum
{
  PS_NEED_SWITCHES,      /* for elapsed cost and waits; any user may record them */
  PS_NEED_WAKEUPS,       /* for the critical path, wakers and the names of locks */
  PS_NEED_COMMAND_LINES, /* of the processes */
  PS_NEED_SPANS,         /* the calls of a function, whose name is left to fill in */
} PsNeed;

/* A shell command that records the program of @profile again, with @need. It has sudo only where
 * this user needs it. */
char *ps_need_spell_command (const PsProfile *profile, PsNeed need);

G_END_DECLS
