#pragma once

#include "ps-binary-code.h"

G_BEGIN_DECLS

/* What a 64-bit binary asks of the dynamic linker, and offers to it. Each table is read when it is
 * first needed. */
typedef struct _PsDynamicLinks PsDynamicLinks;

/* @contents is over the whole of @file. Both are borrowed, and names point into @contents. */
PsDynamicLinks *ps_dynamic_links_new (const PsElfFile *file, PsCursor contents);
void ps_dynamic_links_free (PsDynamicLinks *self);

/* What the pointer at @slot leads to. Only those in the global offset table are known, since the
 * program may change any other. */
PsCallee ps_dynamic_links_read_slot (PsDynamicLinks *self, guint64 slot);

/* As ps_binary_code_get_exports() and ps_binary_code_needs(). */
const GArray *ps_dynamic_links_get_exports (PsDynamicLinks *self, const char *name);
gboolean ps_dynamic_links_needs (PsDynamicLinks *self, const char *name);

G_END_DECLS
