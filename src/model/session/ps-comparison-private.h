#pragma once

#include "ps-comparison.h"
#include "ps-worker.h"

G_BEGIN_DECLS

struct _PsComparison
{
  GObject parent_instance;

  PsSession *session;
  PsSymbolOptions symbols; /* that the recordings were read with */
  GArray *recordings;
  guint last_id;
  PsCompareChoices choices;

  PsWorker *worker;
  PsDiff *diff;
  char *refusal; /* why there is none */
};

void ps_comparison_install_properties (PsComparisonClass *klass);

/* The first recording that is not read yet, or NULL. */
const PsCompared *ps_comparison_find_loading (PsComparison *self);
void ps_comparison_outdate (PsComparison *self);

G_END_DECLS
