#pragma once

#include <stdio.h>

#include "ps-profile.h"

G_BEGIN_DECLS

/* The header, the events, the binaries and Health. */
void ps_summary_write_text (FILE *out, const PsProfile *profile);
void ps_summary_write_json (FILE *out, const PsProfile *profile);

G_END_DECLS
