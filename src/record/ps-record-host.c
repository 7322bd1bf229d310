#include "ps-record-host.h"

#include <linux/capability.h>
#include <string.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "ps-host-path.h"
#include "ps-text.h"

#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

#define KERNEL_DEFAULT_PARANOID 2
#define KERNEL_DEFAULT_MLOCK_KB 516
#define MAX_COMMAND_LENGTH 1024

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum
{
  STAT_STATE = 0,
  STAT_PARENT = 1,
  STAT_GROUP = 2,
  STAT_START_TIME = 19,
};

static char *
read_text (const char *path)
{
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? g_steal_pointer (&text) : NULL;
}

static gint64
read_setting (const char *name, gint64 fallback)
{
  g_autofree char *path = g_build_filename ("/proc/sys/kernel", name, NULL);
  g_autofree char *text = read_text (path);

  return text != NULL ? g_ascii_strtoll (text, NULL, 10) : fallback;
}

static gboolean
has_capability (guint number)
{
  g_autofree char *status = read_text ("/proc/self/status");
  const char *line = status != NULL ? strstr (status, "\nCapEff:") : NULL;

  return line != NULL && (g_ascii_strtoull (line + strlen ("\nCapEff:"), NULL, 16) >> number & 1);
}

static gboolean
is_privileged (const char *perf)
{
  /* Administrators grant the right to record with setcap. */
  return has_capability (CAP_PERFMON) || has_capability (CAP_SYS_ADMIN) ||
         (perf != NULL && getxattr (perf, "security.capability", NULL, 0) > 0);
}

/* A buffer is a power of two and one more page. The kernel charges it to an allowance for each CPU,
 * and what exceeds that to RLIMIT_MEMLOCK. They are not added up here, since the user's other
 * recordings share the allowance. */
static guint64
find_largest_buffer (int paranoid)
{
  guint64 allowance = MAX (read_setting ("perf_event_mlock_kb", KERNEL_DEFAULT_MLOCK_KB), 0) * 1024;
  guint64 page = getpagesize (), size = page, room;
  struct rlimit limit;

  if (paranoid < 0 || has_capability (CAP_IPC_LOCK) || getrlimit (RLIMIT_MEMLOCK, &limit) != 0 ||
      limit.rlim_cur == RLIM_INFINITY)
    return 0;

  room = MAX (allowance, limit.rlim_cur / MAX (sysconf (_SC_NPROCESSORS_ONLN), 1));
  while (size + page / 2 <= room / 2)
    size *= 2;
  return size;
}

static const char *
find_install_command (void)
{
  static const char *const commands[][2] = {
    { "ubuntu", "sudo apt install linux-tools-common linux-tools-$(uname -r)" },
    { "debian", "sudo apt install linux-perf" },
    { "fedora", "sudo dnf install perf" },
    { "arch", "sudo pacman -S perf" },
    { "suse", "sudo zypper install perf" },
  };
  g_autofree char *id = g_get_os_info (G_OS_INFO_KEY_ID);
  g_autofree char *like = g_get_os_info ("ID_LIKE");
  g_autofree char *ids = g_strjoin (" ", id != NULL ? id : "", like, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (strstr (ids, commands[i][0]) != NULL)
      return commands[i][1];
  return NULL;
}

gboolean
ps_record_host_is_sandboxed (void)
{
  return ps_host_get_root () != NULL || g_getenv ("FLATPAK_ID") != NULL;
}

PsRecordHost
ps_record_host_probe (void)
{
  g_autofree char *perf = g_find_program_in_path ("perf");
  int paranoid = (int) read_setting ("perf_event_paranoid", KERNEL_DEFAULT_PARANOID);
  gboolean reads_tracefs = access (PS_TRACEFS "/events/sched/sched_switch/id", R_OK) == 0;

  return (PsRecordHost){
    .sandboxed = ps_record_host_is_sandboxed (),
    .has_perf = perf != NULL,
    .privileged = is_privileged (perf),
    .paranoid = paranoid,
    .reads_tracefs = reads_tracefs,
    .makes_probes = access (PS_TRACEFS "/uprobe_events", W_OK) == 0,
    .lacks_syscall_events =
        reads_tracefs && access (PS_TRACEFS "/events/syscalls/sys_enter_futex", F_OK) != 0,
    .n_cpus = MAX (sysconf (_SC_NPROCESSORS_ONLN), 1),
    .longest_chain = (guint) read_setting ("perf_event_max_stack", PERF_MAX_STACK_DEPTH),
    .largest_buffer = find_largest_buffer (paranoid),
    .install = find_install_command (),
  };
}

gboolean
ps_record_host_sees_kernel (const PsRecordHost *self)
{
  return self->privileged || self->paranoid <= 1;
}

/* Their fields can hold the kernel's addresses, so it guards them more closely than its code. */
gboolean
ps_record_host_sees_tracepoints (const PsRecordHost *self)
{
  return self->reads_tracefs && (self->privileged || self->paranoid < 0);
}

void
ps_process_free (PsProcess *self)
{
  g_free (self->name);
  g_free (self->command);
  g_free (self);
}

static char *
read_command (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "cmdline", NULL);
  g_autofree char *words = NULL;
  gsize size = 0;

  if (!g_file_get_contents (path, &words, &size, NULL))
    return g_strdup ("");

  size = MIN (size, MAX_COMMAND_LENGTH);
  for (gsize i = 0; i < size; i++)
    if (words[i] == '\0' || words[i] == '\n')
      words[i] = ' ';
  return g_strchomp (ps_text_sanitize (words, size));
}

PsProcess *
ps_process_new (int pid)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d", pid);
  g_autofree char *path = g_build_filename (folder, "stat", NULL);
  g_autofree char *text = read_text (path);
  /* The name may itself hold parentheses. */
  const char *before = text != NULL ? strchr (text, '(') : NULL;
  const char *after = before != NULL ? strrchr (before, ')') : NULL;
  g_auto (GStrv) fields = NULL;
  struct stat status;
  PsProcess *self;

  if (after == NULL || after[1] != ' ' || stat (folder, &status) != 0)
    return NULL;

  fields = g_strsplit (after + 2, " ", 0);
  if (g_strv_length (fields) <= STAT_START_TIME || *fields[STAT_STATE] == 'Z')
    return NULL;

  self = g_new0 (PsProcess, 1);
  self->pid = pid;
  self->uid = status.st_uid;
  self->parent = (int) g_ascii_strtoll (fields[STAT_PARENT], NULL, 10);
  self->group = (int) g_ascii_strtoll (fields[STAT_GROUP], NULL, 10);
  self->start_time = g_ascii_strtoull (fields[STAT_START_TIME], NULL, 10);
  self->name = ps_text_sanitize (before + 1, after - before - 1);
  self->command = read_command (folder);
  return self;
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  const PsProcess *one = *(PsProcess *const *) a;
  const PsProcess *other = *(PsProcess *const *) b;

  if (one->start_time != other->start_time)
    return one->start_time > other->start_time ? -1 : 1;
  return other->pid - one->pid;
}

GPtrArray *
ps_process_list (void)
{
  GPtrArray *processes = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_process_free);
  g_autoptr (GDir) dir = g_dir_open ("/proc", 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autoptr (PsProcess) process = NULL;
      gint64 pid;

      if (g_ascii_string_to_signed (name, 10, 1, G_MAXINT, &pid, NULL) && pid != getpid ())
        process = ps_process_new ((int) pid);
      if (process != NULL && *process->command != '\0')
        g_ptr_array_add (processes, g_steal_pointer (&process));
    }

  g_ptr_array_sort (processes, compare_newest_first);
  return processes;
}
