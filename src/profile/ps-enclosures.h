#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* What a pack holds beside its profile: where the sender was looking, the other recordings of a
 * comparison, and the code of the hot functions. Every string is safe to show. */

#define PS_ENCLOSED_MAX_RUNS 256
#define PS_ENCLOSED_MAX_WORD_BYTES (64 << 10) /* of the query, and of the choices */
#define PS_ENCLOSED_MAX_FUNCTIONS 40
#define PS_ENCLOSED_MAX_INSTRUCTIONS 500000 /* of all functions together */
#define PS_ENCLOSED_MAX_SOURCES 1000
#define PS_ENCLOSED_MAX_LINES 2000000 /* of all sources, each up to its last enclosed line */
#define PS_ENCLOSED_MAX_TEXT 4096     /* bytes of a line, an instruction or a name */

typedef struct
{
  char *name; /* of the file that it was, with no folder */
  PsProfile *profile;
  gboolean same_side; /* as the pack's own profile */
} PsEnclosedRun;

/* Addresses are at link time. Any string but `text` may be NULL. */
typedef struct
{
  guint64 address, end;
  guint64 target, piece;
  const char *text, *host, *inlined;
  const char *own_file, *innermost_file;
  guint32 own_line, innermost_line;
  gboolean after_gap, starts_block;
  guint32 flow, loop; /* not checked: a PsFlow, and a loop's number from 1 or else zero */
  const char *intel;  /* `text` in Intel's syntax */
} PsEnclosedInstruction;

typedef struct
{
  guint64 head;
  guint32 outer; /* as an instruction's `loop` */
} PsEnclosedLoop;

typedef struct
{
  guint32 function;
  GArray *instructions; /* PsEnclosedInstruction, rising and apart; may be empty */
  GArray *loops;        /* PsEnclosedLoop */
} PsEnclosedFunction;

typedef struct
{
  guint32 number;   /* from 1 */
  const char *text; /* it may have tabs */
} PsEnclosedLine;

/* The lines of a file that belong to the enclosed functions. */
typedef struct
{
  const char *name; /* as the debug information has it */
  gboolean newer;   /* than the binary, when it was packed */
  GArray *lines;    /* PsEnclosedLine, rising */
} PsEnclosedSource;

typedef struct
{
  GArray *functions; /* PsEnclosedFunction, hottest first */
  GArray *sources;   /* PsEnclosedSource */
  GStringChunk *strings;
} PsEnclosedCode;

struct _PsEnclosures
{
  char *page;       /* of the window; may be NULL */
  guint32 function; /* the chosen one, or PS_NONE */
  GStrv query;      /* as command-line words; never NULL */
  GStrv choices;    /* of the comparison, as "NAME=VALUE"; never NULL */

  GArray *runs;       /* PsEnclosedRun. Unless it is empty, one at least is of the other side. */
  gboolean is_before; /* the side of the pack's own profile */

  PsEnclosedCode *code; /* may be NULL */
};

PsEnclosures *ps_enclosures_new (void);
void ps_enclosures_free (PsEnclosures *self);

/* References @profile. */
void ps_enclosures_add_run (PsEnclosures *self, PsProfile *profile, gboolean same_side);

PsEnclosedCode *ps_enclosed_code_new (void);
PsEnclosedCode *ps_enclosed_code_ref (PsEnclosedCode *self);
void ps_enclosed_code_unref (PsEnclosedCode *self);

/* Each entry is empty, and valid until the next is added. */
PsEnclosedFunction *ps_enclosed_code_add_function (PsEnclosedCode *self, guint32 function);
PsEnclosedSource *ps_enclosed_code_add_source (PsEnclosedCode *self, const char *name);

/* @self may be NULL. NULL when there is none. */
const PsEnclosedFunction *ps_enclosed_code_find_function (const PsEnclosedCode *self,
                                                          guint32 function);
const PsEnclosedSource *ps_enclosed_code_find_source (const PsEnclosedCode *self, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsEnclosures, ps_enclosures_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsEnclosedCode, ps_enclosed_code_unref)

G_END_DECLS
