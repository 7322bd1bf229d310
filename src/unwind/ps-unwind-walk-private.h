#pragma once

#include "ps-unwind-code.h"
#include "ps-unwind-tables-private.h"

G_BEGIN_DECLS

/* What a thread remembers about one address of one address space. */
typedef struct
{
  guint64 address;
  const PsUnwindRule *rule; /* for PS_SITE_RULE */
  guint32 space, token;
  guint8 word_size; /* of the process; zero while the slot is empty */
  guint8 kind;      /* PsSiteKind */
  guint8 call;      /* PsSiteCall */
  guint8 shape;     /* PsCodeShape of the next address, plus one; zero until it is asked for */
  guint8 size, instruction; /* of the instruction here; zero until it is asked for */
} PsUnwindSite;

/* Whether the next address can be a return address. */
typedef enum
{
  PS_SITE_CALL_UNASKED,
  PS_SITE_CALL_YES,
  PS_SITE_CALL_NO,
} PsSiteCall;

/* One sample's walk. */
typedef struct
{
  PsUnwindTables *tables;
  PsUnwinder *unwinder;
  guint32 space;
  PsUnwindLookup lookup;
  gpointer data;

  PsUnwindState state;
  gboolean interrupted; /* the current frame stopped at an arbitrary instruction */
  gboolean on_chain;    /* it was reached through a frame pointer */
  gboolean by_rules;    /* so far */
  gboolean is_late;     /* the registers are from after the sampled instruction */
} PsWalk;

/* NULL outside all executable mappings. The result is valid until the next call. */
PsUnwindSite *ps_walk_find_site (PsWalk *self, guint64 address);

/* The same for the call that returns to @address, from which it strips what is not address. */
PsUnwindSite *ps_walk_find_call_site (PsWalk *self, guint64 *address);

/* A cursor over the file that holds @address, placed there. */
gboolean ps_walk_get_code (PsWalk *self, guint64 address, PsCursor *code);
PsCodeShape ps_walk_get_shape (PsWalk *self, guint64 address);

/* Whether the return address @address was put there by hand, to begin a fiber's stack: a function
 * starts at it, and no call ends at it. */
gboolean ps_walk_is_stack_start (PsWalk *self, guint64 address);

/* For late registers: makes them and @rule agree. FALSE when the instruction was a return, whose
 * address is no longer on the stack. */
gboolean ps_walk_undo_instruction (PsWalk *self, const PsUnwindRule **rule);

/* After such a return: moves to the only caller that the code and the stack allow. */
gboolean ps_walk_find_returned_to (PsWalk *self, PsUnwoundFrame *frame);

/* For an interrupted frame with no rule that has not touched the stack: gives the return address.
 */
gboolean ps_walk_find_frameless_caller (PsWalk *self, PsSiteKind kind, guint64 *return_address);

/* Steps out of a signal trampoline that has no rule, or returns FALSE when the frame is none. */
gboolean ps_walk_leave_trampoline (PsWalk *self, PsSiteKind kind, PsUnwindResult *result);

/* Steps out of any other frame that has no rule. */
PsUnwindResult ps_walk_leave_without_rule (PsWalk *self, PsSiteKind kind);

G_END_DECLS
