#pragma once

#include "ps-objects.h"
#include "ps-schedule.h"
#include "ps-spaces.h"

G_BEGIN_DECLS

#define PS_MAX_MAPPINGS 10000000
#define PS_MAX_THREAD_RECORDS 20000000

/* The recorded machine through time: the name of each thread and the mappings of each process.
 * It collects the side band in file order, and then replays it in time order. After that any thread
 * can ask about any moment. */
typedef struct _PsMachine PsMachine;

/* A point in the order of records. Equal times keep their file order. */
typedef struct
{
  guint64 time, position;
} PsMoment;

static inline gboolean
ps_moment_before (PsMoment a, PsMoment b)
{
  return a.time != b.time ? a.time < b.time : a.position < b.position;
}

/* What a thread's sample sees, at all moments from `from` and before `until`. */
typedef struct
{
  PsMoment from, until;
  guint32 comm; /* for ps_machine_get_comm() */
  guint32 user_space, kernel_space, guest_space;
  guint32 code_space; /* right only about what is executable, and so changes less often */
} PsContext;

static inline gboolean
ps_context_holds_at (const PsContext *self, PsMoment moment)
{
  return !ps_moment_before (moment, self->from) && ps_moment_before (moment, self->until);
}

PsMachine *ps_machine_new (void);
void ps_machine_free (PsMachine *self);

/* A PsSideBandFunc. */
void ps_machine_collect (const PsSideBand *record, gpointer data);

/* Adds what is mapped to @objects, and gives @profile its losses and switches. */
gboolean ps_machine_replay (PsMachine *self,
                            const PsFile *file,
                            PsProfile *profile,
                            PsObjects *objects,
                            const PsProgress *progress,
                            GError **error);

/* For a machine that is never replayed: applies what @collector has got since the last call, in
 * file order, and returns the code space that process @pid then has. */
guint32 ps_machine_guess_code_space (PsMachine *self,
                                     const PsMachine *collector,
                                     const PsFile *file,
                                     PsObjects *objects,
                                     gint32 pid);

PsMoment ps_machine_moment (const PsMachine *self, guint64 time, guint64 position);
PsContext ps_machine_get_context (const PsMachine *self, gint32 pid, gint32 tid, PsMoment moment);

/* In a guest's space. */
const PsMapping *ps_machine_find (const PsMachine *self, guint32 space, guint64 address);
const PsMapping *ps_machine_find_user (const PsMachine *self,
                                       guint32 code_space,
                                       guint32 user_space,
                                       guint64 address);

/* The kernel's image lies under the modules. */
const PsMapping *ps_machine_find_kernel (const PsMachine *self, guint32 space, guint64 address);

/* The object that is mapped as code at @address of a code @space, and the @offset in it; or
 * PS_NONE. */
guint32
ps_machine_find_code (const PsMachine *self, guint32 space, guint64 address, guint64 *offset);

/* The first executable mapping of a code @space that ends after @address, or NULL. */
const PsMapping *ps_machine_next_code (const PsMachine *self, guint32 space, guint64 address);

/* The PsMoment of each time that a process of this number lost all its mappings, rising. */
GArray *ps_machine_list_execs (const PsMachine *self, gint32 pid);

/* Whether a process of this number ever had mappings. */
gboolean ps_machine_has_process (const PsMachine *self, gint32 pid);

/* After the replay, sets the lives of @schedule, which are borrowed, and its main thread. */
void ps_machine_describe_lives (const PsMachine *self, PsSchedule *schedule);

/* Raw bytes. NULL for a thread that had no name. */
const char *ps_machine_get_comm (const PsMachine *self, guint32 comm);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsMachine, ps_machine_free)

G_END_DECLS
