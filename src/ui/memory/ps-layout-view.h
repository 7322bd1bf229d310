#pragma once

#include <adwaita.h>

#include "ps-data-info.h"

G_BEGIN_DECLS

#define PS_TYPE_LAYOUT_VIEW (ps_layout_view_get_type ())

/* The bytes of a cache line or a variable in rows, with each field as a button that is coloured by
 * its cost. Pressing one chooses that slot of the property "info", a PsDataInfo or NULL. With
 * "narrow" the rows are half as long. */
G_DECLARE_FINAL_TYPE (PsLayoutView, ps_layout_view, PS, LAYOUT_VIEW, AdwBin)

G_END_DECLS
