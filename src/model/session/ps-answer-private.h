#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* A query's selection, with what the selected function needs to follow it. Any thread. */
typedef struct
{
  PsSelection *selection;
  guint8 *present; /* for each function, whether a kept stack has it */
  guint32 hottest; /* PS_NONE when there are no samples */
} PsAnswer;

/* Takes @selection. NULL gives NULL. */
PsAnswer *ps_answer_new (PsSelection *selection);
void ps_answer_free (gpointer data);

/* The function of @profile that is @function of @before. PS_NONE gives PS_NONE. */
guint32 ps_find_same_function (const PsProfile *profile, const PsProfile *before, guint32 function);

/* What was recorded, and for how long. */
char *ps_dup_subtitle (const PsProfile *profile);

G_END_DECLS
