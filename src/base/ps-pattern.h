#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A user's PCRE pattern, for one pass over many names. GRegex limits the work at each place in each
 * name, which still allows hours; this limits the work of the whole pass, in proportion to the text
 * that it has seen. Errors are in G_OPTION_ERROR. One thread at a time. */
typedef struct _PsPattern PsPattern;

PsPattern *ps_pattern_new (const char *text, gboolean ignore_case, GError **error);
void ps_pattern_free (PsPattern *self);

/* FALSE with @error set means that there is no answer, for this and for any later name. */
gboolean ps_pattern_match (PsPattern *self, const char *name, gsize length, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsPattern, ps_pattern_free)

G_END_DECLS
