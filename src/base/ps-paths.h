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

/* The table @symbol of the private module @name, which is built in src/@layer. The module stays
 * loaded, since its libraries register types. */
gconstpointer
ps_paths_load_module (const char *layer, const char *name, const char *symbol, GError **error);

/* Adopts the user's locale and binds the translations. Call it first in main(). */
void ps_paths_init_i18n (void);

G_END_DECLS
