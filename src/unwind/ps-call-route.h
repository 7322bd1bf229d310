#pragma once

#include "ps-binary-code.h"

G_BEGIN_DECLS

/* While a return address is on the stack, the function that its call names has not returned. When
 * the next frame is in another one, the named function either left by a tail call or was skipped by
 * a frame-pointer chain. This finds how it got to that next frame. */

#define PS_MAX_ROUTE 8

/* The frame below a gap. */
typedef struct
{
  PsBinaryCode *code;   /* NULL when its code cannot be read */
  PsCodeRange function; /* or the address alone, in a stub or where no table tells */
} PsRouteEnd;

typedef struct
{
  guint64 function; /* its start */
  guint64 next;     /* the address after its call or jump; zero unless only one leads on */
} PsRouteStep;

typedef struct
{
  guint n_steps;
  PsRouteStep steps[PS_MAX_ROUTE]; /* outermost first */
  gboolean arrives;                /* calls and jumps were found that lead to the end */
  gboolean has_unknown_exit;       /* the first function has one */
} PsCallRoute;

typedef enum
{
  PS_ROUTE_SKIPS_CALLS = 1,   /* the stack may lack a function that made a call, not only a jump */
  PS_ROUTE_NEEDS_ARRIVAL = 2, /* look on for `arrives` when the steps are known already */
} PsRouteFlags;

/* The functions that must lie between a call of @start and @end. The first is @start itself; others
 * follow only when there is no second way. There are none when @start cannot lead anywhere. */
void ps_call_route_find (PsCallRoute *self,
                         PsBinaryCode *code,
                         PsCodeRange start,
                         const PsRouteEnd *end,
                         PsRouteFlags flags);

/* Whether @exit, which is in @code, can lead straight to @end. */
gboolean ps_exit_arrives (const PsExit *exit, PsBinaryCode *code, const PsRouteEnd *end);

G_END_DECLS
