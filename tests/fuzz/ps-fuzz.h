#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A target, tests/fuzz/LAYER/fuzz-NAME.c, defines these two. */

/* Parses one input and frees everything. A refusal is fine; a crash, a leak, a hang, a GLib warning
 * or a failed assertion is a finding. */
void ps_fuzz_run (const guint8 *data, gsize size);

/* Adds valid inputs, each a GBytes that @seeds takes. */
void ps_fuzz_add_seeds (GPtrArray *seeds);

G_END_DECLS
