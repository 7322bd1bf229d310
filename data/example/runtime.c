/* System calls, threads and start-up for x86-64 Linux. */
#include "runtime.h"

#include <asm/unistd.h>
#include <linux/futex.h>
#include <linux/mman.h>
#include <linux/prctl.h>
#include <linux/sched.h>

#define STACK_SIZE (256 << 10)

INLINED long
system_call (long number, long a, long b, long c, long d, long e)
{
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = 0;

  /* GCC would give the smallest callers no frame, and frame pointers would then skip theirs. */
  __asm__ volatile("" : : "r"(__builtin_frame_address (0)));
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

void
counter_advance (Counter *counter)
{
  atomic_fetch_add (counter, 1);
  system_call (__NR_futex, (long) counter, FUTEX_WAKE_PRIVATE, INT32_MAX, 0, 0);
}

/* Named as in C11, as the mutex's functions are. */
CALLED static void
cnd_wait (Counter *counter, int seen)
{
  system_call (__NR_futex, (long) counter, FUTEX_WAIT_PRIVATE, seen, 0, 0);
}

void
counter_await (Counter *counter, int value)
{
  for (int seen; (seen = atomic_load (counter)) < value;)
    cnd_wait (counter, seen);
}

void
mtx_lock (Mutex *mutex)
{
  int ticket = atomic_fetch_add (&mutex->next_ticket, 1);

  for (int seen; (seen = atomic_load (&mutex->serving)) != ticket;)
    system_call (__NR_futex, (long) &mutex->serving, FUTEX_WAIT_PRIVATE, seen, 0, 0);
}

void
mtx_unlock (Mutex *mutex)
{
  atomic_fetch_add (&mutex->serving, 1);
  system_call (__NR_futex, (long) &mutex->serving, FUTEX_WAKE_PRIVATE, INT32_MAX, 0, 0);
}

void *
pages_allocate (size_t size)
{
  long address =
      system_call (__NR_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

  if (address < 0)
    system_call (__NR_exit_group, 1, 0, 0, 0, 0);
  return (void *) address;
}

void
pages_release (void *pages, size_t size)
{
  system_call (__NR_munmap, (long) pages, size, 0, 0, 0);
}

void
thread_set_name (const char *name)
{
  system_call (__NR_prctl, PR_SET_NAME, (long) name, 0, 0, 0);
}

void
thread_start (void (*func) (const char *name), const char *name)
{
  long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
  char *stack = (char *) pages_allocate (STACK_SIZE) + STACK_SIZE;
  long result = __NR_clone;

  /* The child ends its chain of frames with a null frame pointer, and never leaves this block. */
  __asm__ volatile("syscall\n"
                   "test %%rax, %%rax\n"
                   "jnz 1f\n"
                   "xor %%ebp, %%ebp\n"
                   "mov %%rdx, %%rdi\n"
                   "call *%%rbx\n"
                   "1:"
                   : "+a"(result)
                   : "D"(flags), "S"(stack), "d"(name), "b"(func)
                   : "rcx", "r11", "memory");
  if (result < 0)
    system_call (__NR_exit_group, 1, 0, 0, 0, 0);
}

__asm__(".text\n"
        ".globl _start\n"
        ".type _start, @function\n"
        "_start:\n"
        "xor %ebp, %ebp\n"
        "call main\n"
        "mov %eax, %edi\n"
        "mov $231, %eax\n" /* exit_group */
        "syscall\n"
        ".size _start, . - _start");
