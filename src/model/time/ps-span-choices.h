#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* The kinds of spans that a profile can be asked for. Their names are as in PsSpanQuery. */
typedef struct
{
  GPtrArray *kinds; /* the names of the evident ones, those with the most events first */
  GStrv marks;      /* the events that can begin or end a span */

  /*< private >*/
  const PsProfile *profile;
  GArray *events; /* the guint32 of each of `marks` */
} PsSpanChoices;

/* @profile is not referenced. */
PsSpanChoices *ps_span_choices_new (const PsProfile *profile);
void ps_span_choices_free (PsSpanChoices *self);

/* Between the name of a kind and its places in `marks`, which stay as they are when it has none. */
char *ps_span_choices_dup_kind (const PsSpanChoices *self, guint begin, guint end);
void
ps_span_choices_find_marks (const PsSpanChoices *self, const char *kind, guint *begin, guint *end);

G_END_DECLS
