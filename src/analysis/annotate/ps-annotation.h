#pragma once

#include "ps-code-reader.h"
#include "ps-disassembler.h"
#include "ps-enclosures.h"
#include "ps-selection.h"

G_BEGIN_DECLS

/* The cost of one function by line and by instruction. Sums are quick and objdump is not, so the
 * instructions are a value of their own that serves many queries:
 *
 *   annotation = ps_annotation_new (selection, function, NULL);     lines, and sampled addresses
 *   listing = ps_listing_new (annotation, ...);                     runs objdump
 *   annotation = ps_annotation_new_listed (annotation, listing);    every instruction
 *
 * Both are immutable, and both belong in a worker. */
typedef struct _PsListing PsListing;

/* Where an indirect call or jump went. */
typedef struct
{
  guint32 function;
  guint64 address; /* at link time, in that function's binary */
  guint64 count;
} PsBranchTarget;

/* From branch records. They cover only the moments before each sample, so the ratios mean more
 * than the counts. */
typedef struct
{
  guint64 taken, not_taken, mispredicted;
  guint64 judged;        /* of `taken`, those whose prediction is known */
  guint64 runs;          /* how often the code ran, within the recorded stretches */
  guint64 cycles, timed; /* of the straight runs that end by taking this branch, and their number */
  GArray *targets;       /* PsBranchTarget, most frequent first; may be NULL */
} PsBranchCounts;

/* `self` is the samples that were taken here. `total` adds those in code that is called or inlined
 * from here, each of them once. */
typedef struct
{
  guint32 line;
  gboolean inlined; /* not the function's own line, but one of code that is inlined into it */
  PsCost self, total;
  PsBranchCounts branches;
} PsAnnotatedLine;

typedef struct
{
  const char *name;
  GArray *lines; /* PsAnnotatedLine, rising; only those with cost or branches */
  PsCost total;
  gboolean inlined;     /* all its lines are */
  guint32 hottest_line; /* by total cost, and of the function's own lines if it has any */
} PsAnnotatedFile;

typedef struct
{
  const char *file; /* NULL when unknown */
  guint32 line;
} PsSourceLine;

typedef struct
{
  guint64 address; /* at link time */
  const char
      *text;      /* NULL when it is not disassembled; a caller's address is then inside its call */
  guint64 target; /* of a direct jump or call, or zero */
  guint64 piece;  /* the start of the symbol that holds it, or zero */
  const char *host; /* that symbol's function */
  PsSourceLine own; /* in the annotated function */
  PsSourceLine innermost;
  const char *inlined; /* the function that `innermost` is in, when that is another one */
  gboolean after_gap;  /* instructions of the host that are not this function's come before it */
  PsFlow flow;
  gboolean starts_block;
  guint32 loop; /* the number of its innermost one, or zero */
  PsCost self, total;
  PsBranchCounts branches;
} PsInstruction;

/* The one of @instructions that starts at @address, or PS_NONE. */
guint32 ps_instructions_find (const GArray *instructions, guint64 address);

#define PS_LOOP_MAX_DEPTH 64

/* Loops are numbered from 1, each after the one around it. */
typedef struct
{
  guint64 head;  /* the address at which each iteration starts */
  guint32 outer; /* or zero */
  guint32 depth; /* from 1 */
  PsCost self, total;
} PsLoop;

static inline PsLoop *
ps_loops_get (const GArray *loops, guint32 number)
{
  return &g_array_index (loops, PsLoop, number - 1);
}

typedef struct
{
  PsSelection *selection;
  PsListing *listing; /* may be NULL */
  guint32 function;
  GArray *functions;  /* guint32: it, and the instances that the query merges into it */
  PsCost self, total; /* as in the list of functions, when no transform applies */
  PsCost unplaced;    /* the part of `total` that is on no known line */
  gboolean only_inlined;
  gboolean has_branches;
  gboolean has_runs; /* every taken branch was recorded, so `runs` and `not_taken` are known */
  gboolean has_cycles;
  GArray *files;        /* PsAnnotatedFile: the function's own first, then by cost */
  GArray *instructions; /* PsInstruction, by address */
  GArray *loops;        /* PsLoop */
  GArray *pieces;       /* PsCodeRange: the symbols that hold its cost, heaviest first */

  /*< private >*/
  GArray *calls; /* PsCall */
} PsAnnotation;

PsAnnotation *ps_annotation_new (PsSelection *selection, guint32 function, PsListing *listing);
/* The same as @before with @listing, and with no second pass over the samples. */
PsAnnotation *ps_annotation_new_listed (const PsAnnotation *before, PsListing *listing);
PsAnnotation *ps_annotation_ref (PsAnnotation *self);
void ps_annotation_unref (PsAnnotation *self);

/* NULL, or PS_NONE, when there is none. */
const PsAnnotatedFile *ps_annotation_find_file (const PsAnnotation *self, const char *name);
const PsAnnotatedLine *ps_annotated_file_find_line (const PsAnnotatedFile *self, guint32 line);

/* The instruction that @jump leads to, when it is a direct jump within the annotation. */
guint32 ps_annotation_find_jump_target (const PsAnnotation *self, const PsInstruction *jump);

/* What a reader should know about the lines, about the instructions, and about where samples land.
 * They are translated sentences, one to a line, or NULL. @source may be NULL. */
char *ps_annotation_explain_lines (const PsAnnotation *self, const PsSourceFile *source);
char *ps_annotation_explain_instructions (const PsAnnotation *self);
const char *ps_annotation_explain_skid (const PsAnnotation *self);

/* Whether any of those notes is about @source itself, so that another copy of it could help. */
gboolean ps_annotation_doubts_source (const PsAnnotation *self, const PsSourceFile *source);

/* Inlined code can be in thousands of symbols. Beyond these, addresses show with no text. */
#define PS_LISTING_MAX_PIECES 24
#define PS_LISTING_MAX_BYTES (1 << 20)

struct _PsListing
{
  GArray *instructions; /* PsInstruction, by address, with no cost */
  GArray *ends;         /* guint64: where each of them ends */
  GArray *loops;        /* PsLoop, with no cost */
  GArray *pieces;       /* PsCodeRange: those that were asked for */
  PsSyntax syntax;      /* that was asked for */
  gboolean has_two_syntaxes;
  char *problem; /* why objdump gave nothing, as a translated sentence; or NULL */

  /*< private >*/
  GStringChunk *strings;
  PsEnclosedCode *enclosed; /* has the strings of instructions from a pack */
};

/* Disassembles the heaviest pieces of @annotation, unless its pack has them. NULL only when it is
 * cancelled. */
PsListing *ps_listing_new (const PsAnnotation *annotation,
                           PsCodeReader *reader,
                           PsSyntax syntax,
                           GCancellable *cancellable);
PsListing *ps_listing_ref (PsListing *self);
void ps_listing_unref (PsListing *self);

/* Whether a new listing for @annotation, of the same function, would add nothing. */
gboolean ps_listing_covers (const PsListing *self, const PsAnnotation *annotation);

/* The instruction that holds @address, or PS_NONE. */
guint32 ps_listing_find (const PsListing *self, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsAnnotation, ps_annotation_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsListing, ps_listing_unref)

G_END_DECLS
