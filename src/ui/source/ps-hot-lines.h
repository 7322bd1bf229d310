#pragma once

#include "ps-page.h"

G_BEGIN_DECLS

#define PS_TYPE_HOT_LINES (ps_hot_lines_get_type ())

/* The source lines with the most self cost, in any function. For the user's doings it emits:
 *
 *   line-chosen (guint function, const char *file, guint line)
 *   done ()
 */
G_DECLARE_FINAL_TYPE (PsHotLines, ps_hot_lines, PS, HOT_LINES, PsPage)

G_END_DECLS
