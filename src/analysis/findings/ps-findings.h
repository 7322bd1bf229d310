#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* A reason why the run took as long as it did. The texts are translated plain text. */
typedef struct
{
  const char *kind; /* a word for programs, such as "contention" */
  char *title;      /* one sentence */
  char *detail;     /* the numbers behind it, and what to try */

  /* Of the elapsed time, what is at stake. A profile with no times has its cost stand for that. */
  double share;
  guint64 stake; /* the same in nanoseconds; zero when not known */

  GArray *stack;    /* guint32 functions, outermost first: the code to look at. It may be empty. */
  guint32 function; /* the one of those that the title names, or PS_NONE */
  guint32 wait;     /* one of the profile's that is an example of it, or PS_NONE */

  /* The view that proves it. */
  const char *page;    /* of the window */
  const char *command; /* of perfscope-cli */
  const char *option;  /* of that command; may be NULL */
  PsQuerySpec *spec;
} PsFinding;

/* An array of PsFinding, the largest share first. They are about what the query of @selection
 * keeps, whichever event it shows. This goes through every sample, so keep it off the main loop. */
GArray *ps_findings_search (const PsSelection *selection, GCancellable *cancellable);

/* The command line that shows the proof, for a shell. @operands name the files and their symbols.
 */
char *ps_finding_spell_command (const PsFinding *self, const char *const *operands);

/* "At stake: 1.20 s, 62.0 % of the run." */
char *ps_finding_describe_stake (const PsFinding *self);

/* When the threads of a recording mostly waited and it does not say for what: the command that
 * makes one that does. Else NULL. */
char *ps_findings_spell_recording (const PsProfile *profile);

G_END_DECLS
