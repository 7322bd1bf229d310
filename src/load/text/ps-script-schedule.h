#pragma once

#include "ps-script-line.h"

G_BEGIN_DECLS

/* Collects what `perf script` text says of the scheduler. */
typedef struct _PsScriptSchedule PsScriptSchedule;

PsScriptSchedule *ps_script_schedule_new (void);
void ps_script_schedule_free (PsScriptSchedule *self);

/* @heading is a record's, or that of the sample that is the @index-th to be added. */
void
ps_script_schedule_read (PsScriptSchedule *self, const PsScriptHeading *heading, guint32 index);

/* After ps_interner_finish(). The last @n_untimed rows are sums of off-CPU time. */
void
ps_script_schedule_build (PsScriptSchedule *self, PsProfileBuilder *builder, guint32 n_untimed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsScriptSchedule, ps_script_schedule_free)

G_END_DECLS
