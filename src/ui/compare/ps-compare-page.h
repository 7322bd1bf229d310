#pragma once

#include "ps-comparison.h"
#include "ps-page.h"

G_BEGIN_DECLS

#define PS_TYPE_COMPARE_PAGE (ps_compare_page_get_type ())

G_DECLARE_FINAL_TYPE (PsComparePage, ps_compare_page, PS, COMPARE_PAGE, PsPage)

PsComparison *ps_compare_page_get_comparison (PsComparePage *self);

G_END_DECLS
