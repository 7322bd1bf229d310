#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* Whose code something is, judged by its name and place. */
PsOrigin ps_origin_of_dso (PsDsoKind kind, const char *path);

/* @file is where the function is declared, and may be NULL. */
PsOrigin ps_origin_of_function (PsOrigin dso_origin, const char *name, const char *file);

/* Whether @name is where the C library, the loader or a runtime starts a process or a thread. */
gboolean ps_is_start_up_function (const char *name);

typedef enum
{
  PS_RUNTIME_NONE,
  PS_RUNTIME_PYTHON,
  PS_RUNTIME_NODE,
  PS_RUNTIME_JAVA,
  PS_RUNTIME_DOTNET,
} PsRuntime;

/* The language runtime that the binary at @path is a part of. */
PsRuntime ps_runtime_of_dso (const char *path);

/* Gives PS_ORIGIN_SYSTEM to the binaries, stubs and standard library of each runtime that has named
 * its generated code. One that has not is all there is to see, and stays the subject. Call it once
 * the dsos and functions are complete. */
void ps_origin_mark_runtimes (PsProfile *profile);

/* The short name that perf gives the binary which it prints as @path, and what that looks like. */
char *ps_dso_name_from_path (const char *path, PsDsoKind *kind);

/* The name by which a binary is known in other recordings. Those of generated code hold a process's
 * number, whether from a map or `perf inject --jit`. */
const char *ps_dso_get_lasting_name (const PsDso *dso);
gboolean ps_dso_is_same_build (const PsDso *a, const PsDso *b);

G_END_DECLS
