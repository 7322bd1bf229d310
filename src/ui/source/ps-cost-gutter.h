#pragma once

#include <gtksourceview/gtksource.h>

#include "ps-annotation.h"

G_BEGIN_DECLS

/* The cost of one row of text, counted from zero. */
typedef struct
{
  guint32 row;
  PsCost self, total;
  PsBranchCounts branches;
} PsRowCost;

#define PS_TYPE_COST_GUTTER (ps_cost_gutter_get_type ())

/* Columns of shares over bars, beside the text. It emits "resized" when their width changes. */
G_DECLARE_FINAL_TYPE (PsCostGutter, ps_cost_gutter, PS, COST_GUTTER, GtkSourceGutterRenderer)

/* Takes @costs, an array of PsRowCost by rising row. Both may be NULL. */
void ps_cost_gutter_set_costs (PsCostGutter *self, PsAnnotation *annotation, GArray *costs);
const GArray *ps_cost_gutter_get_costs (PsCostGutter *self);
void ps_cost_gutter_show_branches (PsCostGutter *self, gboolean show);
int ps_cost_gutter_get_column_width (PsCostGutter *self);

/* One line of plain text, or NULL for a row with no cost. */
char *ps_cost_gutter_describe (PsCostGutter *self, guint32 row);

G_END_DECLS
