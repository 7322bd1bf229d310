#pragma once

#include "ps-inlines.h"
#include "ps-names.h"

G_BEGIN_DECLS

/* Code with several names is first given one function: its best alias or, if different functions
 * were folded into it, the list of them. Only a caller can tell which was meant:
 *
 *   choice = ps_choices_find (names, function, callee);      for each call, then
 *   ps_choices_settle (names);                               once, and then
 *   entry = ps_choices_apply (names, choice, entry);         for the addresses that it reached
 */

/* A name that the code can be shown by. Its strings belong to the PsNames. */
typedef struct
{
  const char *symbol; /* mangled, with no version or clone suffix */
  PsNamedFunction named;
  guint32 function;      /* PS_NONE while there is none */
  gboolean shares_lines; /* the code's lines and inlined frames hold for it */
  GArray *rows;          /* else its own PsLineRow, or NULL */
  gboolean is_called;
} PsChoice;

/* Gives @function the @choices, an array of PsChoice, which it takes. */
void ps_choices_add (PsNames *names, guint32 function, GArray *choices);

gboolean ps_choices_exist (const PsNames *names, guint32 function);

/* The name of @function that a call to the symbol @callee means, or NULL. */
PsChoice *ps_choices_find (PsNames *names, guint32 function, const char *callee);

/* Makes functions of the choices that were found. */
void ps_choices_settle (PsNames *names);

/* @entry as it is under @choice. Its frames are added to @names if they differ. */
PsNamedAddress ps_choices_apply (PsNames *names, const PsChoice *choice, PsNamedAddress entry);

G_END_DECLS
