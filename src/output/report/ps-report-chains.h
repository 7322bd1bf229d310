#pragma once

#include <stdio.h>

#include "ps-breakdown.h"

G_BEGIN_DECLS

typedef enum
{
  PS_CHAINS_NONE,
  PS_CHAINS_GRAPH,   /* a tree, with shares of all cost */
  PS_CHAINS_FRACTAL, /* a tree, with shares of each node's parent */
  PS_CHAINS_FLAT,    /* each chain by itself */
  PS_CHAINS_FOLDED,  /* the same, on one line */
} PsChainStyle;

typedef enum
{
  PS_CHAINS_USUAL_ORDER, /* callers first in a report by total cost, else callees */
  PS_CHAINS_CALLER_FIRST,
  PS_CHAINS_CALLEE_FIRST,
} PsChainOrder;

typedef enum
{
  PS_CHAINS_PERCENT,
  PS_CHAINS_PERIOD,
  PS_CHAINS_COUNT,
} PsChainValue;

/* The stacks under each row of a report, as perf's --call-graph asks for them. */
typedef struct
{
  PsChainStyle style;
  PsChainOrder order;
  PsChainValue value;
  double least_share; /* of all cost */
  guint limit;        /* chains, or branches of a node; zero for all */
} PsChainOptions;

/* From words such as "fractal,0.5,caller". @words may be NULL. Fails with G_OPTION_ERROR. */
gboolean ps_chain_options_parse (PsChainOptions *self, const char *words, GError **error);

/* The stacks that make up the self cost of @row, or with @total its total cost. @keys name no
 * lines. */
void ps_report_write_chains (FILE *out,
                             const PsSelection *selection,
                             PsBreakdownKeys keys,
                             const PsBreakdownRow *row,
                             gboolean total,
                             const PsChainOptions *options);

G_END_DECLS
