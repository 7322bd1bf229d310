#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* Every wait ends in the scheduler, by way of a library. The function that waited is the innermost
 * of the user's own; else the one that called that library; else the library's; and for a thread
 * of the kernel the one that called the scheduler. The same goes for the function that woke. */

/* The part of @path that ends in that function, or PS_STACK_ROOT. @paths are the profile's, or a
 * selection's. */
guint32 ps_path_find_call (const PsProfile *profile, const PsStackTable *paths, guint32 path);

/* That function, for one of the profile's paths; PS_FUNCTION_UNKNOWN when there is none. */
guint32 ps_path_find_caller (const PsProfile *profile, guint32 path);

/* The same for a stack of `wall_clock`, but PS_NONE unless it is that of a wait and has one. */
guint32 ps_stack_find_charged (const PsProfile *profile, guint32 stack, gboolean inlines);

static inline gboolean
ps_function_is_wait (guint32 function)
{
  return function == PS_FUNCTION_PREEMPTED || function == PS_FUNCTION_BLOCKED;
}

G_END_DECLS
