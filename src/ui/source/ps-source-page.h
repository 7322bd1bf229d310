#pragma once

#include "ps-page.h"
#include "ps-source-model.h"

G_BEGIN_DECLS

#define PS_TYPE_SOURCE_PAGE (ps_source_page_get_type ())

G_DECLARE_FINAL_TYPE (PsSourcePage, ps_source_page, PS, SOURCE_PAGE, PsPage)

/* Selects the function of @frame and goes to its line, or with no file to its hottest. */
void ps_source_page_choose_frame (PsSourcePage *self, PsFrame frame);

G_END_DECLS
