#pragma once

#include "ps-sample-model.h"
#include "ps-selection.h"

G_BEGIN_DECLS

typedef enum
{
  PS_SAMPLE_KEY_TIME,
  PS_SAMPLE_KEY_THREAD,
  PS_SAMPLE_KEY_CPU,
  PS_SAMPLE_KEY_EVENT,
  PS_SAMPLE_KEY_PERIOD,
  PS_SAMPLE_KEY_WEIGHT,
  PS_SAMPLE_KEY_FUNCTION,
  PS_SAMPLE_KEY_DSO,
  PS_SAMPLE_KEY_PAYLOAD,
} PsSampleKey;

typedef struct
{
  PsSampleKey key; /* equal samples stay in time order */
  gboolean descending;
  /* Keeps the samples whose payload has this text, in any ASCII letter case, in its one-line form
   * or in its bytes. May be NULL. */
  const char *search;
  PsPayloadDecoder *decoder; /* needed to search, and to sort by payload */
} PsSampleOrder;

#define PS_TYPE_SAMPLE_LIST (ps_sample_list_get_type ())

/* An immutable GListModel of PsSample. Items are made on demand, so compare them by row, not by
 * pointer. To filter or sort, build another list. */
G_DECLARE_FINAL_TYPE (PsSampleList, ps_sample_list, PS, SAMPLE_LIST, GObject)

/* Call it in a worker. Rows of wall-clock time have no payloads to search or to sort by. */
PsSampleList *ps_sample_list_new (PsSelection *selection,
                                  const PsSampleOrder *order,
                                  GCancellable *cancellable,
                                  GError **error);

PsSelection *ps_sample_list_get_selection (PsSampleList *self);
guint32 ps_sample_list_get_row (PsSampleList *self, guint position);

/* The position of @row, or else of the first listed sample after it in time, or else of the last
 * one before it. PS_NONE in an empty list. */
guint ps_sample_list_find_row (PsSampleList *self, guint32 row);

/* The site that was sampled; for a wait, the one in the function that waited. */
guint32 ps_selection_get_site (const PsSelection *selection, guint32 row);

G_END_DECLS
