#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Where the programs' own files are: in the build folder when they run from it, else under the
 * prefix. Any thread may ask. */

/* The build folder that the running program is in, or NULL when it is installed. */
const char *ps_paths_get_build_dir (void);

/* The file or folder @name of share/perfscope, or NULL when there is none. */
char *ps_paths_find_data (const char *name);

/* The bundled example recording, or NULL when it was not installed. */
char *ps_paths_find_example (void);

/* Adopts the user's locale and binds the translations. Call it first in main(). */
void ps_paths_init_i18n (void);

G_END_DECLS
