#pragma once

#include "ps-cost-gutter.h"

G_BEGIN_DECLS

/* An annotation's instructions as rows of text, with headings between them. */
typedef struct
{
  GPtrArray *lines;
  GArray *instructions; /* guint32: for each row its instruction, or PS_NONE */
  GArray *rows;         /* guint32: for each instruction its row */
  GArray *costs;        /* PsRowCost */
} PsAssemblyText;

/* In a worker. When the text equals @before, which may be NULL, `lines` is that very array, and a
 * view can keep its place. */
PsAssemblyText *ps_assembly_text_new (const PsAnnotation *annotation, GPtrArray *before);
void ps_assembly_text_free (PsAssemblyText *self);

G_END_DECLS
