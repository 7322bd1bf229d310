#pragma once

#include <adwaita.h>

#include "ps-sample-model.h"

G_BEGIN_DECLS

#define PS_TYPE_PART_VIEW (ps_part_view_get_type ())

/* One part of a sample: its lines above its bytes. Choosing in either selects in the other. */
G_DECLARE_FINAL_TYPE (PsPartView, ps_part_view, PS, PART_VIEW, AdwBin)

/* @bytes_title is NULL for a part that never has bytes. */
GtkWidget *ps_part_view_new (PsPartKind kind, const char *title, const char *bytes_title);

/* @sample may be NULL. The view follows only while it is in sight. */
void ps_part_view_set_sample (PsPartView *self, PsSample *sample);

/* Puts @widget in the heading of the bytes. */
void ps_part_view_add_tools (PsPartView *self, GtkWidget *widget);

G_END_DECLS
