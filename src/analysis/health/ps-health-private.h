#pragma once

#include "ps-health-shares.h"
#include "ps-health.h"
#include "ps-origin.h"
#include "ps-record-line.h"

G_BEGIN_DECLS

/* The least share of the cost that is worth a line: for what makes the profile wrong, for what
 * only takes detail from it, and for what is known only from a pattern. */
#define WRONG_SHARE 0.01
#define DETAIL_SHARE 0.05
#define GUESSED_SHARE 0.1

/* Below this many samples, a share of one half is uncertain by more than ten points. */
#define FEW_SAMPLES 100

/* Stands in a command for the arguments that a pack has left out. */
#define PS_HEALTH_ARGUMENTS "ARGUMENTS"

/* The search for findings in one event's samples. */
typedef struct
{
  const PsProfile *profile;
  const PsEvent *event; /* NULL when the recording has none */
  PsHealthShares shares;
  GArray *items;

  /* Causes that have been named, so that their effects are not blamed on something else. */
  gboolean mappings_overwritten, runtime_breaks_stacks;
} PsHealthCheck;

/* Adds a serious finding, which is valid until the next is added. @remedy may be NULL. */
PsHealthItem *ps_health_add (PsHealthCheck *self,
                             PsHealthKind kind,
                             double share,
                             const char *title,
                             const char *detail,
                             const char *remedy);

/* Makes @item one about @dso, and adds what the search for that had to say. */
void ps_health_blame_dso (PsHealthCheck *self, PsHealthItem *item, guint32 dso);

/* The command line that made the recording, for a remedy to change. Capitals stand for what is not
 * known of it. */
PsRecordLine *ps_health_start_line (const PsHealthCheck *self);

/* The command that this user can run here. Takes @line. */
char *ps_health_spell_line (PsRecordLine *line);

/* The recording's command with one option set, as ps_record_line_set() does. */
char *ps_health_spell_with (const PsHealthCheck *self, const char *option, const char *value);

/* The same with @method for its stacks. */
char *ps_health_spell_stacks (const PsHealthCheck *self, const char *method);

/* The first is for the recording as a whole. The others run for each event, in this order. */
void ps_health_check_recording (PsHealthCheck *self);
void ps_health_check_binaries (PsHealthCheck *self);
void ps_health_check_runtimes (PsHealthCheck *self);
void ps_health_check_stacks (PsHealthCheck *self);

G_END_DECLS
