#pragma once

#include "ps-query.h"
#include "ps-profile.h"

G_BEGIN_DECLS

#define PS_TYPE_FUNCTION_INFO (ps_function_info_get_type ())

/* One function of a profile, which it keeps alive. Immutable. Properties: name, signature, binary,
 * file (NULL when unknown) and place (the binary, the file's own name and the line). */
G_DECLARE_FINAL_TYPE (PsFunctionInfo, ps_function_info, PS, FUNCTION_INFO, GObject)

PsFunctionInfo *ps_function_info_new (PsProfile *profile, guint32 id);

const char *ps_function_info_get_name (PsFunctionInfo *self);
const char *ps_function_info_get_signature (PsFunctionInfo *self);
const char *ps_function_info_get_binary (PsFunctionInfo *self);

/* The same without an object, for any thread. The binary is empty for a frame that is no function.
 */
const char *ps_function_name (const PsProfile *profile, guint32 id);
const char *ps_function_binary (const PsProfile *profile, guint32 id);

/* Why there is no source or assembly to show for it, or NULL. */
const char *ps_function_info_explain_no_code (PsFunctionInfo *self);

/* The sampled function of the same binary that starts at @address, or PS_NONE. */
guint32 ps_function_info_find_neighbor (PsFunctionInfo *self, guint64 address);

/* Add a step to @query that is about this function and no other. */
void ps_function_info_transform (PsFunctionInfo *self, PsQuery *query, PsTransformKind kind);
void ps_function_info_filter (PsFunctionInfo *self, PsQuery *query, PsFilterKind kind);

G_END_DECLS
