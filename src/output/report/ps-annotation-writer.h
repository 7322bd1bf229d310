#pragma once

#include <stdio.h>

#include "ps-annotation.h"

G_BEGIN_DECLS

/* @sources has a PsSourceFile for each of the annotation's files, in their order, or is NULL to
 * leave the lines out. */
void ps_annotation_write_text (const PsAnnotation *annotation,
                               GPtrArray *sources,
                               gboolean instructions,
                               guint context,
                               FILE *out);
void ps_annotation_write_json (const PsAnnotation *annotation,
                               GPtrArray *sources,
                               gboolean instructions,
                               FILE *out);

/* "taken 120 of 200, 7 mispredicted"; empty when no branch was taken. */
char *ps_format_branch_counts (PsBranchCounts counts);

/* What to say above @instruction when it starts a piece: "main at 0x1130", "Inlined into …". */
char *ps_format_piece (const PsAnnotation *annotation, const PsInstruction *instruction);

/* "p.c:12"; empty when the line is unknown. */
char *ps_format_source_line (PsSourceLine line);

G_END_DECLS
