#pragma once

#include "ps-id-map.h"

G_BEGIN_DECLS

/* How much to find out about an address. */
typedef enum
{
  PS_DETAIL_NONE,    /* only whether the binary can be had */
  PS_DETAIL_SYMBOLS, /* the physical frame, from symbol tables */
  PS_DETAIL_INLINES, /* and inlined frames, with no files or lines on frames */
  PS_DETAIL_LINES,   /* everything */
} PsDetail;

/* One function of one binary. Its inlined copies, its out-of-line body and that body's .cold, .part
 * and .constprop pieces are one entry; overloads are not. Strings are raw bytes. */
typedef struct
{
  const char *name;      /* demangled and qualified, with no return type or parameters */
  const char *signature; /* with parameters; NULL when it would equal `name` */
  guint32 file;          /* where it is declared, or PS_NONE */
  guint32 line;
  const char *aliases; /* the other names of its code, one to a line; or NULL */
  gboolean ambiguous;  /* the data cannot tell which function it was, and `name` lists them */
} PsNamedFunction;

typedef struct
{
  guint32 function; /* PS_NONE when the code has no name */
  guint32 file;     /* or PS_NONE */
  guint32 line;     /* zero when unknown */
} PsNamedFrame;

/* The frames of one address, innermost first. There is at least one, and the last one is the
 * physical frame; those before it are inlined. */
typedef struct
{
  guint32 first_frame, n_frames;
  guint64 address;                   /* at link time */
  guint64 symbol_start, symbol_size; /* of the piece that holds it; both zero when unknown */
  const char
      *callee; /* the symbol that a call which ends here names, where that matters; or NULL */
} PsNamedAddress;

/* The answer for a batch of addresses in one binary, kernel or JIT. */
typedef struct
{
  GArray *addresses;   /* PsNamedAddress, one for each that was asked, in that order */
  GArray *frames;      /* PsNamedFrame */
  GArray *functions;   /* PsNamedFunction */
  GPtrArray *files;    /* const char *: absolute where the compilation folder is known */
  GHashTable *choices; /* see ps-choices.h; may be NULL */
  GStringChunk *strings;
} PsNames;

PsNames *ps_names_new (void);
void ps_names_free (PsNames *self);

/* The same answer for an address with no name. */
void ps_names_add_unknown (PsNames *self, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsNames, ps_names_free)

typedef enum
{
  PS_BINARY_MISSING,
  PS_BINARY_MISMATCHED, /* a file is there, but it is another build, and is not used */
  PS_BINARY_UNVERIFIED, /* used, but nothing proves that it is the recorded one */
  PS_BINARY_VERIFIED,
} PsBinaryState;

/* Why a binary is missing, refused or in doubt. Packs hold these numbers. */
typedef enum
{
  PS_CAUSE_NONE,
  PS_CAUSE_DENIED,          /* it is there, but this user may not read it */
  PS_CAUSE_REPLACED,        /* it was rebuilt or deleted after it was mapped */
  PS_CAUSE_ELSEWHERE,       /* it ran on another machine or in a container */
  PS_CAUSE_ID_NOT_RECORDED, /* the file has a build id, and the recording lacks it */
  PS_CAUSE_NO_ID,           /* the file has none */
  PS_CAUSE_SERVER,          /* debuginfod stalled, failed or sent a wrong file */
  PS_CAUSE_STALE_MAP,       /* the perf map seems to be another process's */
  PS_CAUSE_NO_DUMP,         /* the process wrote a jitdump, which was not found */
  PS_CAUSE_NO_CLOCK,        /* the jitdump's times cannot tell apart what reused an address */
  PS_N_BINARY_CAUSES,
} PsBinaryCause;

/* What became of the search for a binary's names. Everything is owned; paths are raw bytes. */
typedef struct
{
  PsBinaryState state;
  char *path;       /* the file that holds the code, or NULL */
  char *debug_path; /* the file that holds the DWARF or the symbol list, or NULL */
  gboolean has_symbols, has_debug_info;
  gboolean newer;      /* unverified, and modified after the recording was made */
  GPtrArray *tried;    /* paths and servers, in order; may be NULL */
  GPtrArray *problems; /* translated sentences, safe to show; may be NULL */
  PsBinaryCause cause;
} PsBinaryStatus;

void ps_binary_status_copy (PsBinaryStatus *to, const PsBinaryStatus *from);
void ps_binary_status_clear (PsBinaryStatus *self);

G_END_DECLS
