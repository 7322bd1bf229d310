#pragma once

#include "ps-symbol-options.h"

#include <gio/gio.h>

G_BEGIN_DECLS

/* The application's settings, borrowed. The schema is found in the build folder, under the
 * program's own prefix or on the system, in that order. */
GSettings *ps_settings_get (void);

/* For keys that are lists of strings. Adding puts @item first, and keeps at most @limit. */
void ps_settings_add_item (const char *key, const char *item, guint limit);
void ps_settings_remove_item (const char *key, const char *item);

/* Fills @options from the settings, over which @overrides take precedence. */
void ps_settings_get_symbol_options (PsSymbolOptions *options, const PsSymbolOptions *overrides);

G_END_DECLS
