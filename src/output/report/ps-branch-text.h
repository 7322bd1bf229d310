#pragma once

#include "ps-branch-sums.h"

G_BEGIN_DECLS

/* What both front ends show for a row of branches. A value that the hardware did not give is a
 * dash, and never a zero. */
#define PS_ABSENT "—"

/* What --sort calls each PsBranchKey. It ends in NULL. */
extern const char *const ps_branch_key_names[];

char *ps_branch_format_value (const PsBranchSums *sums, const PsBranchRow *row, PsBranchKey key);

/* Where in its function @site is: "parse.c:120", or else as ps_site_format_offset(). */
char *ps_site_format_place (const PsProfile *profile, guint32 site, gboolean inlines);

/* What ps_site_format_offset() counts from: the function, or the binary when none is known. */
const char *ps_site_get_name (const PsProfile *profile, guint32 site, gboolean inlines);

/* "+0x1c" into the function or else the file. With neither, the run-time address. */
char *ps_site_format_offset (const PsProfile *profile, guint32 site);

/* Its signature, source line, address and binary, on lines of their own. */
char *ps_site_describe (const PsProfile *profile, guint32 site, const PsFrame *frame);

/* A translated sentence on what no entry of @sums has, or NULL. */
const char *ps_branch_describe_absent (const PsBranchSums *sums);

G_END_DECLS
