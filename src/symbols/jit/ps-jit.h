#pragma once

#include "ps-finder.h"
#include "ps-jit-cfi.h"
#include "ps-names.h"

G_BEGIN_DECLS

/* The generated code of one process, named by its jitdump file or its perf-PID.map. The files are
 * read when something is first asked. Every function may be called from any thread. */
typedef struct _PsJit PsJit;

/* @dump_path is the jit-PID.dump that the process mapped, or NULL. @clock_is_monotonic says that
 * sample times can be compared with the dump's. */
PsJit *
ps_jit_new (PsFinder *finder, gint32 pid, const char *dump_path, gboolean clock_is_monotonic);
void ps_jit_free (PsJit *self);

/* Says that the process may be Python, whose map tells how to unwind. Call it before any other. */
void ps_jit_expect_python (PsJit *self);

/* Addresses are reused, so code is known by a key that stands for what was at @address at @time. */
guint64 ps_jit_get_key (PsJit *self, guint64 address, guint64 time);

/* FALSE when an address has the same key at every time. */
gboolean ps_jit_keys_change (PsJit *self);

/* Whether any of the code may have an unwind table. */
gboolean ps_jit_has_cfi (PsJit *self);

/* The table for @address, if all the code that ever lay there has the same one; else NULL. */
PsJitCfi *ps_jit_open_cfi (PsJit *self, guint64 address);

/* Names @n distinct, rising keys and fills @status. Never NULL. */
PsNames *
ps_jit_resolve (PsJit *self, const guint64 *keys, guint n, PsDetail detail, PsBinaryStatus *status);

G_END_DECLS
