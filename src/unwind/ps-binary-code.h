#pragma once

#include "ps-frame-index.h"
#include "ps-instruction.h"
#include "ps-unwinder.h"

G_BEGIN_DECLS

/* The machine code of one x86-64 or aarch64 binary: where its functions are, and where their calls
 * and jumps lead. All addresses are those at link time. It reads only what is asked about, and
 * belongs to one thread at a time. */
typedef struct _PsBinaryCode PsBinaryCode;

/* The least that linkers give a stub which is bound lazily. */
#define PS_STUB_SIZE 16

typedef enum
{
  PS_CALLEE_UNKNOWN, /* it is chosen at run time */
  PS_CALLEE_LOCAL,
  PS_CALLEE_IMPORT,   /* whichever binary has `name` */
  PS_CALLEE_INDIRECT, /* whatever the resolver at `address` picks */
} PsCalleeKind;

/* Where a call or jump ends up, behind any stub of the linker's. */
typedef struct
{
  PsCalleeKind kind;
  gboolean is_assumed; /* as for PsInstruction */
  guint64 address;
  const char *name;
  guint64 stub; /* zero when there is none */
} PsCallee;

/* A call, or a jump that may leave its function. */
typedef struct
{
  guint64 next; /* the address after it */
  gboolean is_call;
  PsCallee callee;
} PsExit;

/* NULL when @binary is missing or for another machine. Both arguments are borrowed. */
PsBinaryCode *ps_binary_code_new (PsUnwindTables *tables, PsBinary *binary);
void ps_binary_code_free (PsBinaryCode *self);

gboolean ps_binary_code_get_address (PsBinaryCode *self, guint64 offset, guint64 *address);
gboolean ps_binary_code_get_offset (PsBinaryCode *self, guint64 address, guint64 *offset);

/* The function, or the part of one, that holds @address. FALSE where no table tells. */
gboolean ps_binary_code_find_function (PsBinaryCode *self, guint64 address, PsCodeRange *function);

gboolean ps_binary_code_is_stub (PsBinaryCode *self, guint64 address);

/* Whether the unwind table shows that the function at @address has no frame record there. */
gboolean ps_binary_code_is_frameless (PsBinaryCode *self, guint64 address);

/* Whether it shows that code at @address runs in a frame that was made before, as a cold part does.
 */
gboolean ps_binary_code_is_inside_frame (PsBinaryCode *self, guint64 address);

/* Whether @address is where a signal handler, or the first function of a fiber, returns to. No call
 * put it on the stack, so the byte before it is in other code. */
gboolean ps_binary_code_is_trampoline (PsBinaryCode *self, guint64 address);

/* FALSE when no call ends at @return_address. */
gboolean ps_binary_code_get_callee (PsBinaryCode *self, guint64 return_address, PsCallee *callee);

/* The PsExit of @function, for as long as @self lives. Code that cannot be read is an unknown one.
 */
const GArray *ps_binary_code_get_exits (PsBinaryCode *self, PsCodeRange function);

/* Whether @callee, which is local or indirect, can be the function that starts at @address. */
gboolean ps_binary_code_leads_to (PsBinaryCode *self, const PsCallee *callee, guint64 address);

/* The PsCallee of each version of @name that other binaries can call. */
const GArray *ps_binary_code_get_exports (PsBinaryCode *self, const char *name);

/* Whether the binary is linked against the library whose file is called @name. */
gboolean ps_binary_code_needs (PsBinaryCode *self, const char *name);

G_END_DECLS
