#pragma once

#include "ps-tree.h"

G_BEGIN_DECLS

/* A frame in words for people, for a tree of either kind. */

/* "61.2 % (1.75 s)" */
char *ps_flame_format_amount (const PsSelection *selection, PsCost cost);

/* One line. */
char *ps_flame_format_summary (const PsTree *tree, const PsTreeNode *node);

/* Several, of which the first is a title. */
char *ps_flame_format_details (const PsTree *tree, const PsTreeNode *node);

/* Lines that say where a function is, each after a line break. */
void ps_flame_append_place (GString *text, const PsProfile *profile, guint32 id, gboolean inlined);

G_END_DECLS
