#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_RECORD_HINT (ps_record_hint_get_type ())

/* A line under a page's toolbar with the "text" of what the recording lacks. It opens to show the
 * "command" that records that, and is hidden while the command is NULL. */
G_DECLARE_FINAL_TYPE (PsRecordHint, ps_record_hint, PS, RECORD_HINT, GtkBox)

G_END_DECLS
