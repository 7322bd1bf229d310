#pragma once

#include "ps-lines.h"

G_BEGIN_DECLS

/* Folded stacks: "outermost;…;leaf COUNT" on each line, or with two counts, before and after. */

/* Whether most of @head is such lines. */
gboolean ps_folded_recognise (PsLines head);

gboolean ps_folded_read (PsProfileBuilder *builder, PsLines head, PsLines *lines, GError **error);

G_END_DECLS
