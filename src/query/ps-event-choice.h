#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* What a query can take its cost from: one event, or on a hybrid CPU the sum of one over the kinds
 * of core. */
typedef struct
{
  char *key;      /* the text that chooses it and no other */
  char *name;     /* the event's; for a sum, that without the kind of core */
  char *label;    /* `name`, with `key` where the name is not unique */
  guint32 event;  /* the first, of a sum */
  gboolean whole; /* it is a sum */
  PsCost total;
} PsEventChoice;

/* Those that have samples, each sum followed by its kinds of core. */
GArray *ps_event_choices_list (const PsProfile *profile);

/* The one that @text names: a key, a name with or without modifiers, an index, or "INDEX+" for the
 * sum that starts with that event. NULL is the first with samples. */
gboolean ps_event_choice_find (const PsProfile *profile, const char *text, PsEventChoice *choice);
void ps_event_choice_clear (PsEventChoice *self);

/* @name without the terms that say how it was sampled: "cpu-clock/freq=999/u" is "cpu-clock:u". */
char *ps_event_name_shorten (const char *name);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsEventChoice, ps_event_choice_clear)

G_END_DECLS
