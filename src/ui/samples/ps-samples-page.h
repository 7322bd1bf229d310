#pragma once

#include "ps-page.h"
#include "ps-type-layout.h"

G_BEGIN_DECLS

#define PS_TYPE_SAMPLES_PAGE (ps_samples_page_get_type ())

G_DECLARE_FINAL_TYPE (PsSamplesPage, ps_samples_page, PS, SAMPLES_PAGE, PsPage)

/* As ps_sample_browser_go_to_time(). */
gboolean ps_samples_page_go_to_time (PsSamplesPage *self, const char *text);

void ps_samples_page_ask_time (PsSamplesPage *self);
void ps_samples_page_start_search (PsSamplesPage *self);
void ps_samples_page_choose_type (PsSamplesPage *self);

/* Reads "FILE:TYPE" in the background. With an empty text payloads are bytes again. */
void ps_samples_page_load_type (PsSamplesPage *self, const char *file_and_type);

G_END_DECLS
