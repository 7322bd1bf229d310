#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* Where in its function @site is: "parse.c:120", or else as ps_site_format_offset(). */
char *ps_site_format_place (const PsProfile *profile, guint32 site, gboolean inlines);

/* What ps_site_format_offset() counts from: the function, or the binary when none is known. */
const char *ps_site_get_name (const PsProfile *profile, guint32 site, gboolean inlines);

/* "+0x1c" into the function or else the file. With neither, the run-time address. */
char *ps_site_format_offset (const PsProfile *profile, guint32 site);

/* Its signature, source line, address and binary, on lines of their own. */
char *ps_site_describe (const PsProfile *profile, guint32 site, const PsFrame *frame);

G_END_DECLS
