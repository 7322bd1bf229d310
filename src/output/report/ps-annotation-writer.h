#pragma once

#include <stdio.h>

#include "ps-annotation-format.h"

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

G_END_DECLS
