#pragma once

#include "ps-tree.h"

G_BEGIN_DECLS

/* The item of a group's root is this bit and the entry of PsProfile.threads that names the group.
 */
#define PS_GROUP_BIT (1u << 31)

/* Sets @paths to the kept paths of @selection, each under every group that has it. Returns their
 * costs; free them with g_free(). With @charge_waits, a wait ends at the function that waited. */
PsCost *ps_group_paths (const PsSelection *selection,
                        PsTreeGrouping grouping,
                        gboolean charge_waits,
                        PsStackTable *paths);

G_END_DECLS
