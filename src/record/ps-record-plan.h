#pragma once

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

/* What the user asks to record. The strings are borrowed, and as typed; NULL is empty. */
typedef struct
{
  gboolean attach;
  const char *command; /* unless `attach` */
  const char *pids;    /* if `attach`; with commas or spaces between them */
  const char *folder;  /* to run in; empty for the current one */
  const char *output;  /* relative to `folder` */
  const char *events;  /* for perf's -e; empty for perf's default */
  guint frequency;
  PsStackMethod stacks;
  gboolean waits;
} PsRecordOptions;

/* One run of perf. The Record dialog and Health both get their commands from a plan, so what a
 * user or a kernel needs is worked out in one place. */
typedef struct
{
  GStrv argv;
  char *folder, *output; /* absolute, in a plan from options */
  char *program;         /* what perf is to launch, or NULL */
  GArray *pids;          /* of int: what the options attach to */
  gboolean uses_lbr;
  gboolean needs_root; /* by the host's settings, the user may not record this */
  PsRecordHost host;
} PsRecordPlan;

/* Looks at no file. Fails with a G_OPTION_ERROR that says what to enter. */
PsRecordPlan *
ps_record_plan_new (const PsRecordOptions *options, const PsRecordHost *host, GError **error);

/* Changes @line as @host needs. The plan has no folder: it is for spelling, not for a recorder. */
PsRecordPlan *ps_record_plan_new_for_line (PsRecordLine *line, const PsRecordHost *host);
void ps_record_plan_free (PsRecordPlan *self);

/* The command for a shell, with the change of folder. */
char *ps_record_plan_spell (const PsRecordPlan *self, gboolean as_root);

/* The absolute path that the text @typed means in the folder @base, or in the current one if that
 * is NULL. */
char *ps_record_resolve_path (const char *typed, const char *base);

/* The first of perf.data, perf-2.data and so on that the typed @folder lacks. */
char *ps_record_suggest_output (const char *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsRecordPlan, ps_record_plan_free)

G_END_DECLS
