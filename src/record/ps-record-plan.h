#pragma once

#include "ps-record-host.h"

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

/* One run of perf, worked out from the options. */
typedef struct
{
  GStrv argv;
  char *folder, *output; /* absolute */
  char *program;         /* what perf is to launch, or NULL */
  GArray *pids;          /* of int: what it is to attach to */
  PsStackMethod stacks;
  PsRecordHost host;
} PsRecordPlan;

/* Looks at no file. Fails with a G_OPTION_ERROR that says what to enter. */
PsRecordPlan *
ps_record_plan_new (const PsRecordOptions *options, const PsRecordHost *host, GError **error);
void ps_record_plan_free (PsRecordPlan *self);

/* The command for a POSIX shell, with the change of folder, and with @prefix before "perf". */
char *ps_record_plan_spell (const PsRecordPlan *self, const char *prefix);

/* The absolute path that the text @typed means in the folder @base, or in the current one if that
 * is NULL. */
char *ps_record_resolve_path (const char *typed, const char *base);

/* The first of perf.data, perf-2.data and so on that the typed @folder lacks. */
char *ps_record_suggest_output (const char *folder);

/* @word as a POSIX shell needs it, in quotes only if it must be. */
char *ps_record_quote (const char *word);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsRecordPlan, ps_record_plan_free)

G_END_DECLS
