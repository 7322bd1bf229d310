#pragma once

#include "ps-code-rows.h"

G_BEGIN_DECLS

#define PS_JUMP_LANES 8

/* One line beside the instructions, which all the jumps to @target share. */
typedef struct
{
  guint32 first, last, target; /* instructions */
  gboolean repeats;            /* it is a loop's way back to its head */
} PsJumpLine;

/* The jumps within an annotation's symbols, in lanes. Lane 0 is next to the text. Short lines lie
 * inside long ones, and those that find no lane are left out. */
typedef struct
{
  GArray *lines; /* PsJumpLine */
  guint n_lanes;

  /*< private >*/
  guint32 *lanes;   /* for each instruction and lane, one more than its line; or zero */
  guint32 *line_of; /* for each instruction, the same for the line of its jump */
} PsJumps;

/* What to draw in one lane beside one row. */
typedef struct
{
  const PsJumpLine *line; /* NULL when the lane is free */
  gboolean up, down;
  gboolean joins; /* the line comes from the instruction, or leads to it */
} PsJumpCell;

PsJumps *ps_jumps_new (const PsAnnotation *annotation);
void ps_jumps_free (PsJumps *self);

PsJumpCell ps_jumps_get_cell (const PsJumps *self, PsCodeRow row, guint lane);

/* The line of the jump at @instruction, or NULL. */
const PsJumpLine *ps_jumps_get_line (const PsJumps *self, guint32 instruction);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsJumps, ps_jumps_free)

G_END_DECLS
