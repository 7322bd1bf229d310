#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Makes arbitrary bytes safe to show: valid UTF-8 on one line, in which every byte of a control
 * character, a direction override or an invalid sequence is spelled \xNN. Safe text is unchanged.
 * The result is still plain text, so escape it before it goes into markup. @length may be -1. */
char *ps_text_sanitize (const char *bytes, gssize length);
void ps_text_append_sanitized (GString *out, const char *bytes, gssize length);

/* Terminal columns that valid UTF-8 takes. */
guint ps_text_width (const char *text);

/* In the locale's groups of digits, or with commas where it has none. */
char *ps_text_from_count (guint64 count);

G_END_DECLS
