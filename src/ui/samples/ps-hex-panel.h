#pragma once

#include <adwaita.h>

#include "ps-hex-view.h"

G_BEGIN_DECLS

#define PS_TYPE_HEX_PANEL (ps_hex_panel_get_type ())

/* A hex view with its commands, which are the "hex." actions, and with the selected bytes read as
 * numbers and text. */
G_DECLARE_FINAL_TYPE (PsHexPanel, ps_hex_panel, PS, HEX_PANEL, AdwBin)

PsHexView *ps_hex_panel_get_view (PsHexPanel *self);
void ps_hex_panel_set_title (PsHexPanel *self, const char *title);
void ps_hex_panel_set_bytes (PsHexPanel *self, GBytes *bytes, gboolean big_endian);

/* Puts @widget in the heading, before the panel's own buttons. */
void ps_hex_panel_add_tools (PsHexPanel *self, GtkWidget *widget);

G_END_DECLS
