#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* What the names of a stack's functions say about a wait or a wake-up. */
typedef struct
{
  guint8 reason;    /* PsWaitReason: of a wait, or of the wait that a waker with this stack ends */
  guint futex : 1;  /* it is in futex() */
  guint kernel : 1; /* it has kernel frames with names */
  guint interrupt : 1;
  guint sends : 1; /* a soft interrupt under it delivers what the thread itself sent */
  guint kernel_thread : 1;
  guint known : 1;
} PsClues;

/* It reads each function and each stack once. Stacks that are added later cannot be asked for. */
typedef struct
{
  const PsProfile *profile;
  guint8 *of_functions;
  PsClues *of_stacks;
} PsClueReader;

void ps_clue_reader_init (PsClueReader *self, const PsProfile *profile);
void ps_clue_reader_clear (PsClueReader *self);
PsClues ps_clue_reader_read (PsClueReader *self, guint32 stack);

G_END_DECLS
