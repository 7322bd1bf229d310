#include "ps-code-rows.h"

#include <math.h>

static void
add_row (GArray *rows, PsCodeRowKind kind, guint32 index, guint32 detail)
{
  g_array_append_vals (rows, &(PsCodeRow){ index, kind, detail }, 1);
}

GArray *
ps_code_rows_of_lines (const PsAnnotatedFile *file, guint32 n_lines, guint32 context, guint32 step)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PsCodeRow));
  guint64 next = 1;

  for (guint i = 0; file != NULL && i < file->lines->len; i++)
    {
      guint64 number = g_array_index (file->lines, PsAnnotatedLine, i).line;
      guint64 first = number, last = number;

      if (number <= n_lines)
        {
          first = (number - 1 - MIN (number - 1, context)) / step * step + 1;
          last = MIN ((number + context + step - 1) / step * step, n_lines);
          if (first > next && i > 0)
            add_row (rows, PS_CODE_ROW_SKIPPED, next, 0);
        }

      for (next = MAX (next, first); next <= last; next++)
        add_row (rows, PS_CODE_ROW_LINE, next, 0);
    }

  return rows;
}

const GArray *
ps_instruction_get_targets (const PsInstruction *self)
{
  return self->target == 0 && (self->flow == PS_FLOW_CALL || ps_flow_is_jump (self->flow))
             ? self->branches.targets
             : NULL;
}

/* Each loop is announced above the first of its instructions in the piece that has its head, after
 * the loops around it. */
static void
add_loop_rows (GArray *rows, const PsAnnotation *annotation, guint32 index, guint8 *announced)
{
  const PsInstruction *all = (const PsInstruction *) annotation->instructions->data;
  guint32 fresh[PS_LOOP_MAX_DEPTH];
  guint n = 0;

  for (guint32 loop = all[index].loop; loop != 0 && !announced[loop];
       loop = ps_loops_get (annotation->loops, loop)->outer)
    {
      guint32 head = ps_instructions_find (annotation->instructions,
                                           ps_loops_get (annotation->loops, loop)->head);

      announced[loop] = head == PS_NONE || all[head].piece == all[index].piece;
      if (announced[loop])
        fresh[n++] = loop;
    }

  while (n > 0)
    add_row (rows, PS_CODE_ROW_LOOP, index, fresh[--n]);
}

GArray *
ps_code_rows_of_instructions (const PsAnnotation *annotation)
{
  const PsInstruction *all = (const PsInstruction *) annotation->instructions->data;
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PsCodeRow));
  g_autofree guint8 *announced = g_new0 (guint8, annotation->loops->len + 1);

  for (guint32 i = 0; i < annotation->instructions->len; i++)
    {
      const GArray *targets = ps_instruction_get_targets (&all[i]);

      if (i > 0 && all[i - 1].piece != all[i].piece)
        add_row (rows, PS_CODE_ROW_BLANK, i, 0);
      if (i == 0 || all[i - 1].piece != all[i].piece)
        add_row (rows, PS_CODE_ROW_PIECE, i, 0);
      if (all[i].after_gap)
        add_row (rows, PS_CODE_ROW_GAP, i, 0);
      add_loop_rows (rows, annotation, i, announced);
      add_row (rows, PS_CODE_ROW_INSTRUCTION, i, 0);
      for (guint k = 0; targets != NULL && k < MIN (targets->len, PS_MAX_TARGET_ROWS); k++)
        add_row (rows, PS_CODE_ROW_TARGET, i, k);
    }

  return rows;
}

static double
divide (guint64 part, guint64 whole)
{
  return whole > 0 ? (double) part / (double) whole : NAN;
}

static void
set_counts (PsRowFigures *self, PsCost own, PsCost total, const PsBranchCounts *counts)
{
  self->self = own;
  self->total = total;
  self->runs = counts->runs;
  self->taken = counts->taken;
  self->mispredicted = divide (counts->mispredicted, counts->judged);
}

PsRowFigures
ps_code_row_get_figures (PsCodeRow row, const PsAnnotation *annotation, const PsAnnotatedFile *file)
{
  PsRowFigures self = { .taken_share = NAN, .mispredicted = NAN, .cycles = NAN };
  const PsAnnotatedLine *line;
  const PsInstruction *it;

  switch (row.kind)
    {
    case PS_CODE_ROW_LINE:
      if (file != NULL && (line = ps_annotated_file_find_line (file, row.index)) != NULL)
        set_counts (&self, line->self, line->total, &line->branches);
      self.has_runs = self.runs > 0;
      break;

    case PS_CODE_ROW_INSTRUCTION:
      it = &g_array_index (annotation->instructions, PsInstruction, row.index);
      set_counts (&self, it->self, it->total, &it->branches);
      self.has_runs = annotation->has_runs && it->text != NULL;
      self.cycles = divide (it->branches.cycles, it->branches.timed);
      if (self.has_runs && it->flow == PS_FLOW_CONDITIONAL)
        self.taken_share = divide (self.runs - MIN (it->branches.not_taken, self.runs), self.runs);
      break;

    case PS_CODE_ROW_TARGET:
      it = &g_array_index (annotation->instructions, PsInstruction, row.index);
      self.taken = g_array_index (it->branches.targets, PsBranchTarget, row.detail).count;
      self.taken_share = divide (self.taken, it->branches.taken);
      break;

    case PS_CODE_ROW_LOOP:
      self.self = ps_loops_get (annotation->loops, row.detail)->self;
      self.total = ps_loops_get (annotation->loops, row.detail)->total;
      break;

    default:
      break;
    }

  return self;
}
