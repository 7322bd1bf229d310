#pragma once

#include "ps-code-rows.h"

G_BEGIN_DECLS

/* The words and figures of an annotation, for the window and the text report alike. */

/* The columns of figures beside code. */
typedef enum
{
  PS_MEASURE_TOTAL,
  PS_MEASURE_SELF,
  PS_MEASURE_RUNS,
  PS_MEASURE_TAKEN,
  PS_MEASURE_MISSED,
  PS_MEASURE_CYCLES,
  PS_N_MEASURES,
} PsMeasure;

const char *ps_measure_get_title (PsMeasure self);
gboolean ps_measure_applies (PsMeasure self, const PsAnnotation *annotation, gboolean to_lines);

/* NULL for an empty cell. @file is that of a line's row. */
char *ps_format_measure (PsMeasure measure,
                         PsCodeRow row,
                         const PsAnnotation *annotation,
                         const PsAnnotatedFile *file);

/* All of a row's figures in words, or NULL when it has none. */
char *
ps_format_figures (PsCodeRow row, const PsAnnotation *annotation, const PsAnnotatedFile *file);

/* The text of a row that is neither a line nor an instruction: "main at 0x1130", "Loop 2". */
char *ps_format_row_label (PsCodeRow row, const PsAnnotation *annotation);

/* "p.c:12"; empty when the line is unknown. */
char *ps_format_source_line (PsSourceLine line);

G_END_DECLS
