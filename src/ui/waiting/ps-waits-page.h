#pragma once

#include "ps-page.h"

G_BEGIN_DECLS

#define PS_TYPE_WAITS_PAGE (ps_waits_page_get_type ())

/* Where threads waited, and for whom. It follows the session's selected wait. */
G_DECLARE_FINAL_TYPE (PsWaitsPage, ps_waits_page, PS, WAITS_PAGE, PsPage)

G_END_DECLS
