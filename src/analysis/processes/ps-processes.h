#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* One life of a pid. Times are in nanoseconds. */
typedef struct
{
  const PsTask *task; /* its main thread, or the first that the recording shows */
  guint32 parent;     /* PS_NONE when not known */
  guint32 n_threads;

  /* As far as the recording goes. */
  guint64 start, end;
  gboolean start_known, end_known;

  /* Of what the query keeps. */
  guint64 cpu, family_cpu; /* the second has that of its descendants too */
  guint64 on_path;         /* how much of the critical path is its own */
  gboolean kept;
} PsProcess;

/* The processes of a recording. It is immutable. */
typedef struct
{
  PsProfile *profile;
  PsProcess *items; /* by start, so a parent comes before its children */
  guint32 n;
  guint64 start, end; /* around all of them */
  guint64 cpu, on_path;
  gboolean knows_cpu, knows_path, knows_commands;
} PsProcesses;

/* Fails with G_OPTION_ERROR when the profile does not tell of processes. */
PsProcesses *
ps_processes_new (const PsSelection *selection, GCancellable *cancellable, GError **error);
PsProcesses *ps_processes_ref (PsProcesses *self);
void ps_processes_unref (PsProcesses *self);

/* Whether the profile has more than one. */
gboolean ps_profile_has_processes (const PsProfile *profile);

/* The command line of @task without the program's folder, which would crowd out the arguments, in
 * at most @max_chars. NULL when it is not known. */
char *ps_task_dup_brief_command (const PsTask *task, guint max_chars);

#define PS_PROCESS_KEYS "tree|start|duration|cpu|path"

typedef enum
{
  PS_PROCESS_KEY_TREE,
  PS_PROCESS_KEY_START,
  PS_PROCESS_KEY_DURATION,
  PS_PROCESS_KEY_CPU,
  PS_PROCESS_KEY_PATH,
} PsProcessKey;

typedef struct
{
  PsProcessKey key; /* any but the tree gives a flat list */
  gboolean descending;
  const char *text;        /* that a name or command line must contain, in any case; may be NULL */
  const guint8 *collapsed; /* for each process, whether its children are left out; may be NULL */
} PsProcessOrder;

typedef struct
{
  guint32 process, depth;
  gboolean matches; /* else it is there for a descendant */
  gboolean has_children, expanded;
} PsProcessRow;

/* An array of PsProcessRow. */
GArray *ps_processes_list (const PsProcesses *self, const PsProcessOrder *order);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsProcesses, ps_processes_unref)

G_END_DECLS
