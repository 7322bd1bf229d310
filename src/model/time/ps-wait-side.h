#pragma once

#include "ps-waits.h"

G_BEGIN_DECLS

typedef enum
{
  PS_WAIT_SIDE_WAITER,
  PS_WAIT_SIDE_WAKER,
  PS_WAIT_SIDE_MEANWHILE,
  PS_N_WAIT_SIDES,
} PsWaitSideKind;

#define PS_WAIT_SIDE_FRAMES 3

typedef struct
{
  PsFrame frame; /* it has no file when only the function is known */
  char *name, *place;
  const char *signature;
} PsWaitFrame;

/* One side of a place where threads waited, in plain text. */
typedef struct
{
  char *text;                              /* NULL when the place has no such side */
  char *event;                             /* one in which the frames have cost */
  PsWaitFrame frames[PS_WAIT_SIDE_FRAMES]; /* from the user's own function outwards */
  guint n_frames;
} PsWaitSide;

void ps_wait_side_init (PsWaitSide *self,
                        const PsProfile *profile,
                        const PsWaitPlace *place,
                        PsWaitSideKind kind);
void ps_wait_side_clear (PsWaitSide *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsWaitSide, ps_wait_side_clear)

G_END_DECLS
