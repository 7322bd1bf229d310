#pragma once

#include "ps-record-files.h"
#include "ps-record-host.h"
#include "ps-record-line.h"

G_BEGIN_DECLS

typedef enum
{
  PS_STACKS_DWARF,
  PS_STACKS_DWARF_DEEP,
  PS_STACKS_FRAME_POINTERS,
  PS_STACKS_LBR,
  PS_STACKS_NONE,
} PsStackMethod;

typedef enum
{
  PS_TARGET_COMMAND,
  PS_TARGET_PROCESSES,
  PS_TARGET_SYSTEM, /* every process, for as long as the command runs if there is one */
} PsRecordTarget;

/* In the order of PsStackMethod, as the command line spells them. */
#define PS_STACK_METHODS "dwarf|deep|fp|lbr|none"

/* What the user asks to record. The strings are borrowed, and as typed; NULL is empty. */
typedef struct
{
  PsRecordTarget target;
  const char *command;
  const char *const *words; /* in place of `command`, when a shell has split it already */
  const char *pids;         /* with commas or spaces between them */
  const char *folder;       /* to run in; empty for the current one */
  const char *output;       /* relative to `folder` */
  const char *events;       /* for perf's -e; empty for perf's default */
  const char *function;     /* NAME or NAME@BINARY, whose calls are timed */
  const char *extra;        /* further options for perf, quoted as in a shell */
  guint frequency;
  guint runs;      /* zero is one */
  double duration; /* of each run, in seconds; zero for no limit */
  PsStackMethod stacks;
  gboolean waits;
} PsRecordOptions;

/* How perf is to be run. The Record dialog, the command line and Health all get their commands from
 * a plan, so what a user or a kernel needs is worked out in one place. */
typedef struct
{
  GStrv argv;    /* of the first run */
  char *folder;  /* absolute, in a plan from options, as are the outputs */
  GStrv outputs; /* one for each run */
  char *program; /* the user's that perf is to launch, or NULL */
  GArray *pids;  /* of int: what the options attach to */
  char *function;
  double time_limit; /* after which the program is to be stopped; zero for none */
  GStrv own_argv;    /* the same for perfscope-cli, where perf alone cannot do it; or NULL */
  gboolean uses_lbr, system_wide;
  gboolean needs_root; /* by the host's settings, the user may not record this */
  PsRecordHost host;
} PsRecordPlan;

/* Looks at no file. Fails with a G_OPTION_ERROR that says what to enter. */
PsRecordPlan *
ps_record_plan_new (const PsRecordOptions *options, const PsRecordHost *host, GError **error);

/* Changes @line as @host needs. The plan has no folder: it is for spelling, not for a recorder. */
PsRecordPlan *ps_record_plan_new_for_line (PsRecordLine *line, const PsRecordHost *host);
void ps_record_plan_free (PsRecordPlan *self);

/* Makes @line record waits as far as @host allows, with room for their bursts. */
void ps_record_line_add_waits (PsRecordLine *line, const PsRecordHost *host);

/* The first of the outputs that is a file already, or NULL. */
const char *ps_record_plan_find_existing (const PsRecordPlan *self);

/* The command for a shell, with the change of folder. */
char *ps_record_plan_spell (const PsRecordPlan *self, gboolean as_root);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsRecordPlan, ps_record_plan_free)

G_END_DECLS
