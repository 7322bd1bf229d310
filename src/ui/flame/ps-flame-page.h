#pragma once

#include "ps-comparison.h"
#include "ps-frame-page.h"

G_BEGIN_DECLS

#define PS_TYPE_FLAME_PAGE (ps_flame_page_get_type ())

/* The flame graph of the session's selection, or of a comparison. */
G_DECLARE_FINAL_TYPE (PsFlamePage, ps_flame_page, PS, FLAME_PAGE, PsFramePage)

/* It has no toolbar: the page that it is put in has the choices. */
PsPage *ps_flame_page_new_comparing (PsSession *session, PsComparison *comparison);

G_END_DECLS
