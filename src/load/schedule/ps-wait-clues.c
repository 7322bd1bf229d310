#include "ps-wait-clues.h"

/* A library's way into the kernel is no deeper than this. */
#define USER_FRAMES 12

/* These follow the values of PsWaitReason. */
typedef enum
{
  CLUE_FUTEX = PS_N_WAIT_REASONS,
  CLUE_OUTER_LOCK, /* a lock that is built on a condition, a semaphore or poll() */
  CLUE_INTERRUPT,
  CLUE_SENDS,
  CLUE_WRITES,
  CLUE_KERNEL_THREAD,
  CLUE_EXITS,
} Clue;

/* Patterns are separated by spaces, and have "*" at either end or both. */
typedef struct
{
  guint8 clue;
  const char *patterns;
} Rule;

static const Rule kernel_rules[] = {
  { PS_WAIT_LOCK, "mutex_lock* rwsem_down_* rt_mutex_* futex_lock_pi percpu_rwsem_wait "
                  "fcntl_setlk locks_lock_* *sys_flock" },
  { CLUE_FUTEX, "futex_wait* futex_do_wait futex_wake do_futex *sys_futex *semtimedop" },
  { PS_WAIT_DISK, "io_schedule* folio_wait_* wait_on_page_* wait_on_buffer jbd2_* xlog_* "
                  "submit_bio_wait wait_for_completion_io* balance_dirty_pages* vfs_fsync* "
                  "do_fsync *sys_fsync *sys_fdatasync *sys_sync" },
  { PS_WAIT_PIPE, "*pipe_read *pipe_write pipe_wait* fifo_open" },
  { PS_WAIT_SOCKET, "sk_wait_* sk_stream_wait_* skb_wait_* unix_stream_* unix_dgram_* unix_wait_* "
                    "unix_accept inet_csk_accept inet_stream_connect sock_alloc_send_* "
                    "sock_recvmsg sock_read_iter" },
  { PS_WAIT_POLL, "ep_poll do_epoll_* do_select core_sys_select do_poll do_sys_poll "
                  "io_cqring_wait*" },
  { PS_WAIT_SLEEP, "do_nanosleep hrtimer_nanosleep" },
  { PS_WAIT_CHILD, "do_wait kernel_wait* wait_for_vfork_done kernel_clone" },
  { CLUE_INTERRUPT, "irq_exit* *sysvec_* *common_interrupt do_IRQ *apic_timer_interrupt "
                    "hrtimer_interrupt handle_irq_event* gic_handle_irq el1_interrupt "
                    "el0_interrupt run_timer_softirq" },
  { CLUE_SENDS, "process_backlog" },
  { CLUE_KERNEL_THREAD, "kthread" },
  { CLUE_EXITS, "do_exit" },
};

static const Rule user_rules[] = {
  { PS_WAIT_LOCK, "lll_lock_* lll_clocklock_* lll_timedlock_* lll_unlock_* pthread_mutex_* "
                  "pthread_rwlock_* mtx_* gomp_mutex_* g_mutex_* g_rw_lock_* *::lock_contended "
                  "*::read_contended *::write_contended runtime.lock2 runtime.unlock2" },
  { CLUE_OUTER_LOCK, "LWLockAcquire* LWLockWaitForVar ProcSleep take_gil *Mutex::LockSlow* "
                     "*RawMutex::lock_slow *RawRwLock::lock_* ObjectMonitor::enter "
                     "PyMutex_Lock*" },
  { PS_WAIT_CONDITION, "pthread_cond_* pthread_barrier_* cnd_* sem_wait sem_timedwait sem_post "
                       "sem_clockwait new_sem_* do_futex_wait g_cond_* gomp_barrier_* "
                       "gomp_team_barrier_* gomp_sem_* *Condvar::* *condition_variable* "
                       "*Parker::* std::thread::park* *::_M_futex_wait_until* *__atomic_wait* "
                       "runtime.notesleep runtime.notetsleep* semop semtimedop" },
  { PS_WAIT_JOIN,
    "pthread_join pthread_clockjoin* pthread_timedjoin* thrd_join std::thread::join" },
  { PS_WAIT_CHILD, "wait wait3 wait4 waitpid waitid vfork" },
  { PS_WAIT_POLL, "poll ppoll select pselect epoll_wait epoll_pwait* runtime.netpoll" },
  { PS_WAIT_SLEEP, "nanosleep clock_nanosleep usleep sleep runtime.usleep" },
  { PS_WAIT_DISK, "fsync fdatasync sync syncfs msync sync_file_range" },
  { PS_WAIT_SOCKET, "recv recvfrom recvmsg recvmmsg accept accept4" },
  { CLUE_WRITES, "send sendto sendmsg sendmmsg sendfile write writev connect" },
};

static gboolean
matches (const char *name, const char *patterns)
{
  gsize n_name = strlen (name);

  for (const char *next = patterns; *next != '\0'; next += *next == ' ')
    {
      gboolean any_start = *next == '*';
      const char *text = next + any_start;
      gsize n = strcspn (text, "* ");
      gboolean any_end = text[n] == '*';

      next = text + n + any_end;
      for (gsize at = 0; at + n <= n_name && (at == 0 || any_start); at++)
        if ((any_end || at + n == n_name) && memcmp (name + at, text, n) == 0)
          return TRUE;
    }

  return FALSE;
}

/* The kernel and glibc give one function several names, as in "__GI___libc_write". */
static const char *
skip_decoration (const char *name)
{
  name += strspn (name, "_");
  if (g_str_has_prefix (name, "GI_"))
    name += 2 + strspn (name + 2, "_");
  return g_str_has_prefix (name, "libc_") ? name + 5 : name;
}

static guint8
read_function (PsClueReader *self, guint32 index)
{
  const PsFunction *function = &self->profile->functions[index];
  gboolean kernel = function->origin == PS_ORIGIN_KERNEL;
  const Rule *rules = kernel ? kernel_rules : user_rules;
  guint n = kernel ? G_N_ELEMENTS (kernel_rules) : G_N_ELEMENTS (user_rules);

  for (guint i = 0; self->of_functions[index] == 0; i++)
    if (i == n || matches (skip_decoration (function->name), rules[i].patterns))
      self->of_functions[index] = 1 + (i < n ? rules[i].clue : PS_WAIT_OTHER);
  return self->of_functions[index] - 1;
}

static void
add_kernel_clue (PsClues *clues, guint8 clue)
{
  clues->kernel = TRUE;
  clues->interrupt |= clue == CLUE_INTERRUPT;
  clues->sends |= clue == CLUE_SENDS;
  clues->kernel_thread |= clue == CLUE_KERNEL_THREAD;

  if (clues->reason == PS_WAIT_OTHER && clue < PS_N_WAIT_REASONS && !clues->futex)
    clues->reason = clue;
  clues->futex |= clue == CLUE_FUTEX;

  /* The kernel clears an exiting thread's id, and wakes whoever waits on that. */
  if (clue == CLUE_EXITS && clues->futex)
    clues->reason = PS_WAIT_JOIN;
}

static void
add_user_clue (PsClues *clues, guint8 clue)
{
  gboolean on_futex = clue == PS_WAIT_LOCK || clue == PS_WAIT_CONDITION || clue == PS_WAIT_JOIN;

  if (clue == CLUE_WRITES)
    clues->sends |= !clues->kernel;
  else if (clue == CLUE_OUTER_LOCK && clues->reason != PS_WAIT_DISK)
    clues->reason = PS_WAIT_LOCK;
  else if (clues->reason == PS_WAIT_OTHER && clue != PS_WAIT_OTHER && clue < PS_N_WAIT_REASONS &&
           (on_futex ? clues->futex || !clues->kernel : !clues->futex))
    {
      clues->reason = clue;
      clues->futex = on_futex;
    }
}

/* The innermost function that says anything decides. */
PsClues
ps_clue_reader_read (PsClueReader *self, guint32 stack)
{
  PsClues *clues = &self->of_stacks[stack];
  guint n_user = 0;

  if (clues->known)
    return *clues;

  for (PsFrameIter it = ps_frame_iter (self->profile, stack, TRUE);
       n_user < USER_FRAMES && ps_frame_iter_next (&it);)
    {
      const PsFunction *function = &self->profile->functions[it.frame->function];

      if (function->origin != PS_ORIGIN_KERNEL)
        n_user += !it.inlined && it.location->dso != 0;

      if (function->named && function->origin == PS_ORIGIN_KERNEL)
        add_kernel_clue (clues, read_function (self, it.frame->function));
      else if (function->named)
        add_user_clue (clues, read_function (self, it.frame->function));
    }

  clues->known = TRUE;
  return *clues;
}

void
ps_clue_reader_init (PsClueReader *self, const PsProfile *profile)
{
  *self = (PsClueReader){ profile, g_new0 (guint8, profile->n_functions),
                          ps_new_zeroed (profile->stacks.n, sizeof (PsClues)) };
}

void
ps_clue_reader_clear (PsClueReader *self)
{
  g_free (self->of_functions);
  g_free (self->of_stacks);
}
