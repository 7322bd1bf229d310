#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define PS_TRACEFS "/sys/kernel/tracing"

/* What this machine lets the user record. */
typedef struct
{
  gboolean sandboxed; /* inside a Flatpak, where the host's perf cannot be run */
  gboolean has_perf;
  gboolean privileged; /* perf will have CAP_PERFMON or CAP_SYS_ADMIN */
  int paranoid;        /* kernel.perf_event_paranoid */
  gboolean reads_tracefs, makes_probes;
  gboolean lacks_syscall_events; /* known only to those who read tracefs */
  guint n_cpus;
  guint longest_chain;    /* kernel.perf_event_max_stack */
  guint64 largest_buffer; /* in bytes, that perf may lock for each CPU; zero for no limit */
  const char *install;    /* the distribution's command that installs perf, or NULL */
} PsRecordHost;

PsRecordHost ps_record_host_probe (void);
gboolean ps_record_host_is_sandboxed (void);
gboolean ps_record_host_sees_kernel (const PsRecordHost *self);
gboolean ps_record_host_sees_tracepoints (const PsRecordHost *self);

/* The strings are safe to show as plain text. */
typedef struct
{
  int pid;
  guint uid;
  guint64 start_time; /* in ticks since boot */
  int parent, group;
  char *name, *command;
} PsProcess;

/* NULL when there is no such process, or it has ended. */
PsProcess *ps_process_new (int pid);
void ps_process_free (PsProcess *self);

/* Every process but the kernel's and this one, newest first. */
GPtrArray *ps_process_list (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsProcess, ps_process_free)

G_END_DECLS
