#pragma once

#include <stdio.h>

#include "ps-data-table.h"

G_BEGIN_DECLS

/* The first @n_rows of @groups, with the layout and the code of the first @n_details. */
void ps_data_write_text (
    FILE *out, PsDataCosts *costs, const GArray *groups, guint n_rows, guint n_details);
void ps_data_write_json (
    FILE *out, PsDataCosts *costs, const GArray *groups, guint n_rows, guint n_details);

G_END_DECLS
