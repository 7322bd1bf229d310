#pragma once

#include "ps-payload.h"
#include "ps-script.h"

G_BEGIN_DECLS

/* Calls @func for each kept row. Wall-clock rows have no record, and get an empty one. */
gboolean ps_script_foreach (const PsSelection *selection,
                            PsTypeLayout *payload_type,
                            PsReadFlags flags,
                            PsSampleRecordFunc func,
                            gpointer data,
                            GError **error);

const char *ps_script_event_name (const PsSelection *selection, guint32 row);

/* The frames of each site as finished text, since stacks are mostly made of the same few. */
typedef struct
{
  GBytes **texts;
  guint32 n;
} PsSiteTexts;

PsSiteTexts ps_site_texts (const PsProfile *profile);
void ps_site_texts_clear (PsSiteTexts *self);

G_END_DECLS
