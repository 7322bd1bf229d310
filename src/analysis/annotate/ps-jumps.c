#include "ps-jumps.h"

#include "ps-sort.h"

#define LINE(self, number) (&g_array_index ((self)->lines, PsJumpLine, (number) -1))

static gboolean
repeats (const PsAnnotation *annotation, const PsInstruction *jump)
{
  for (guint32 loop = jump->loop; loop != 0; loop = ps_loops_get (annotation->loops, loop)->outer)
    if (ps_loops_get (annotation->loops, loop)->head == jump->target)
      return TRUE;
  return FALSE;
}

static void
find_lines (PsJumps *self, const PsAnnotation *annotation)
{
  const PsInstruction *all = (const PsInstruction *) annotation->instructions->data;
  g_auto (PsIdMap) numbers = { 0 };

  for (guint32 i = 0; i < annotation->instructions->len; i++)
    {
      guint32 target = ps_annotation_find_jump_target (annotation, &all[i]);
      PsJumpLine fresh = { target, target, target, repeats (annotation, &all[i]) }, *line;

      if (target == PS_NONE || all[target].piece != all[i].piece)
        continue;

      self->line_of[i] =
          ps_id_map_intern (&numbers, ps_pair (target, fresh.repeats), self->lines->len + 1);
      if (self->line_of[i] > self->lines->len)
        g_array_append_val (self->lines, fresh);

      line = LINE (self, self->line_of[i]);
      line->first = MIN (line->first, i);
      line->last = MAX (line->last, i);
    }
}

/* @taken has a bit for each lane, for each instruction. */
static void
place_line (PsJumps *self, guint32 number, guint8 *taken)
{
  const PsJumpLine *line = LINE (self, number);
  guint8 busy = 0;
  int lane;

  for (guint32 i = line->first; i <= line->last && busy != G_MAXUINT8; i++)
    busy |= taken[i];
  if ((lane = g_bit_nth_lsf ((guint8) ~busy, -1)) < 0)
    return;

  self->n_lanes = MAX (self->n_lanes, (guint) lane + 1);
  for (gsize i = line->first; i <= line->last; i++)
    {
      taken[i] |= 1 << lane;
      self->lanes[i * PS_JUMP_LANES + lane] = number;
    }
}

PsJumps *
ps_jumps_new (const PsAnnotation *annotation)
{
  PsJumps *self = g_new0 (PsJumps, 1);
  gsize n = annotation->instructions->len;
  g_autofree guint8 *taken = g_new0 (guint8, n + 1);
  g_autofree PsKeyed *order = g_new (PsKeyed, n + 1);

  G_STATIC_ASSERT (PS_JUMP_LANES == 8);
  self->lines = g_array_new (FALSE, FALSE, sizeof (PsJumpLine));
  self->lanes = g_new0 (guint32, n * PS_JUMP_LANES + 1);
  self->line_of = g_new0 (guint32, n + 1);
  find_lines (self, annotation);

  for (guint32 i = 0; i < self->lines->len; i++)
    order[i] = (PsKeyed){ LINE (self, i + 1)->last - LINE (self, i + 1)->first, i + 1 };
  ps_sort_keyed (order, self->lines->len);
  for (guint32 i = 0; i < self->lines->len; i++)
    place_line (self, order[i].id, taken);
  return self;
}

void
ps_jumps_free (PsJumps *self)
{
  g_array_unref (self->lines);
  g_free (self->lanes);
  g_free (self->line_of);
  g_free (self);
}

PsJumpCell
ps_jumps_get_cell (const PsJumps *self, PsCodeRow row, guint lane)
{
  guint32 instruction = row.index;
  guint32 number = self->lanes[(gsize) instruction * PS_JUMP_LANES + lane];
  const PsJumpLine *line = number != 0 ? LINE (self, number) : NULL;

  if (line == NULL)
    return (PsJumpCell){ 0 };

  /* Lines only pass the rows between instructions. */
  if (row.kind != PS_CODE_ROW_INSTRUCTION)
    return instruction == (row.kind == PS_CODE_ROW_TARGET ? line->last : line->first)
               ? (PsJumpCell){ 0 }
               : (PsJumpCell){ line, TRUE, TRUE };

  return (PsJumpCell){ line, instruction > line->first, instruction < line->last,
                       instruction == line->target || self->line_of[instruction] == number };
}

const PsJumpLine *
ps_jumps_get_line (const PsJumps *self, guint32 instruction)
{
  return self->line_of[instruction] != 0 ? LINE (self, self->line_of[instruction]) : NULL;
}
