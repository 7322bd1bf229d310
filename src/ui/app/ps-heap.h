#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A window lives long, and should give the memory of a recording that has gone back to the system.
 */
void ps_heap_init (void);
void ps_heap_trim_soon (void);

G_END_DECLS
