#pragma once

#include "ps-comparison.h"
#include "ps-diff.h"
#include "ps-page.h"
#include "ps-tree.h"

G_BEGIN_DECLS

typedef enum
{
  PS_COMPARE_FUNCTIONS,
  PS_COMPARE_CALL_GRAPH,
  PS_COMPARE_FLAME_GRAPH,
  PS_N_COMPARE_VIEWS,
} PsCompareView;

typedef struct
{
  PsDiffOptions options;
  PsCompareView view;
  gboolean total;            /* of the functions */
  PsTreeDirection direction; /* of the call graph */
  PsSide widths;             /* of the flame graph */
} PsCompareChoices;

#define PS_TYPE_COMPARE_PAGE (ps_compare_page_get_type ())

G_DECLARE_FINAL_TYPE (PsComparePage, ps_compare_page, PS, COMPARE_PAGE, PsPage)

PsComparison *ps_compare_page_get_comparison (PsComparePage *self);

const PsCompareChoices *ps_compare_page_get_choices (PsComparePage *self);
void ps_compare_page_set_choices (PsComparePage *self, const PsCompareChoices *choices);

G_END_DECLS
