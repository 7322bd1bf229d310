#pragma once

#include "ps-page.h"

G_BEGIN_DECLS

#define PS_TYPE_FUNCTION_DETAILS (ps_function_details_get_type ())

/* The selected function with its callers and callees. */
G_DECLARE_FINAL_TYPE (PsFunctionDetails, ps_function_details, PS, FUNCTION_DETAILS, PsPage)

G_END_DECLS
