#pragma once

#include "ps-annotation-format.h"
#include "ps-jumps.h"

G_BEGIN_DECLS

/* The source or the assembly of an annotation, as rows of text. It is made in a worker, and is
 * immutable. */
typedef struct
{
  PsAnnotation *annotation;
  GArray *rows;     /* PsCodeRow */
  GBytes *text;     /* with a line for each of them */
  char *note;       /* what a reader should know, or NULL */
  guint64 heaviest; /* the highest total of a line or an instruction */

  PsJumps *jumps;              /* NULL for source */
  PsSourceFile *source;        /* NULL for assembly, and when no line is known */
  const PsAnnotatedFile *file; /* that file's costs, or NULL */
  gboolean is_partial;         /* the file is too long to show whole */
} PsCodeText;

#define PS_TYPE_CODE_TEXT (ps_code_text_get_type ())

GType ps_code_text_get_type (void);

PsCodeText *ps_code_text_new_source (PsAnnotation *annotation, PsSourceFile *source);
PsCodeText *ps_code_text_new_assembly (PsAnnotation *annotation);
PsCodeText *ps_code_text_ref (PsCodeText *self);
void ps_code_text_unref (PsCodeText *self);

/* A blank one past the end. @self may be NULL, here and below. */
PsCodeRow ps_code_text_get_row (const PsCodeText *self, guint32 row);

/* The row of the line or instruction @index, or PS_NONE. */
guint32 ps_code_text_find_row (const PsCodeText *self, guint32 index);

/* The instruction that @row is or tells about, or NULL. */
const PsInstruction *ps_code_text_get_instruction (const PsCodeText *self, guint32 row);

/* The row that follows @row in order of falling cost, or precedes it; PS_NONE when none has cost.
 */
guint32 ps_code_text_find_by_cost (const PsCodeText *self, guint32 row, gboolean colder);

/* Where @row is and what it cost, in one line; or NULL. */
char *ps_code_text_describe (const PsCodeText *self, guint32 row);

G_END_DECLS
