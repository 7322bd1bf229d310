#pragma once

#include "ps-dwarf-image.h"

G_BEGIN_DECLS

/* The DWARF of one binary, read once for any number of questions, by one thread at a time. */
typedef struct _PsDebugInfo PsDebugInfo;

/* What takes longest starts to be inflated at once, in the background. @finder is borrowed. */
PsDebugInfo *ps_debug_info_new (PsFinder *finder, PsElfFile *file);
void ps_debug_info_free (PsDebugInfo *self);

/* Where answers are worth caching, gives the @id and a stamp of the files; else NULL. It does so
 * only once, so that a run adds one entry for a binary. */
char *ps_debug_info_take_stamp (PsDebugInfo *self, PsBinaryStatus *status, PsBuildId *id);

/* It lasts as @self. The first call of either function tells of dwz's shared file in @status. */
const PsDwarfImage *
ps_debug_info_get_image (PsDebugInfo *self, PsBinaryStatus *status, GError **error);

/* Whether all the files that were found could be read, and have not been written to since. */
gboolean ps_debug_info_is_sound (PsDebugInfo *self);

/* @unit, and all that it refers to, can be read with libdw until this returns. FALSE stops. */
typedef gboolean (*PsUnitFunc) (Dwarf_Die *unit, gpointer data);

/* Calls @func for each compilation unit that can be read, or for its split unit if it has one.
 * @binary_path says where to look for those. */
void ps_debug_info_foreach_unit (PsDebugInfo *self,
                                 const char *binary_path,
                                 PsUnitFunc func,
                                 gpointer data);

G_END_DECLS
