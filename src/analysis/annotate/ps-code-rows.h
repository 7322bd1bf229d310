#pragma once

#include "ps-annotation.h"

G_BEGIN_DECLS

/* The rows in which the window and the text report show an annotation. */

#define PS_MAX_TARGET_ROWS 5

typedef enum
{
  PS_CODE_ROW_LINE,        /* `index` is its number */
  PS_CODE_ROW_SKIPPED,     /* lines that are left out */
  PS_CODE_ROW_INSTRUCTION, /* `index` is an instruction, here and below */
  PS_CODE_ROW_TARGET,      /* after an indirect call or jump; `detail` is which of its targets */
  PS_CODE_ROW_BLANK,       /* these come before their instruction */
  PS_CODE_ROW_PIECE,
  PS_CODE_ROW_GAP,  /* for instructions that are the host's */
  PS_CODE_ROW_LOOP, /* `detail` is its number */
} PsCodeRowKind;

typedef struct
{
  guint32 index;
  guint32 kind : 4, detail : 28;
} PsCodeRow;

/* The lines with cost, and around them @context more of the file's @n_lines. Those stretches are
 * widened to whole multiples of @step. @file may be NULL. */
GArray *
ps_code_rows_of_lines (const PsAnnotatedFile *file, guint32 n_lines, guint32 context, guint32 step);
GArray *ps_code_rows_of_instructions (const PsAnnotation *annotation);

/* What the branch records say of a row. A rate or a mean is NAN when it is unknown. */
typedef struct
{
  PsCost self, total;
  gboolean has_runs;
  guint64 runs;
  guint64 taken;
  double taken_share;  /* of a conditional's runs, or for a target of its instruction's */
  double mispredicted; /* of those taken */
  double cycles;       /* from the last taken branch to this one */
} PsRowFigures;

/* @file is that of a line's row. */
PsRowFigures ps_code_row_get_figures (PsCodeRow row,
                                      const PsAnnotation *annotation,
                                      const PsAnnotatedFile *file);

/* Where an indirect call or jump went, or NULL. */
const GArray *ps_instruction_get_targets (const PsInstruction *self);

G_END_DECLS
