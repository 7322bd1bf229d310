/* A program with no C library, so that it can be built for any machine and is short enough to be
 * unwound at every instruction. Each function has another kind of frame. */

#define CALLED __attribute__ ((noinline, used))

static volatile long sink;

CALLED static void
leaf (void)
{
  sink++;
}

CALLED static void
use (volatile char *bytes)
{
  bytes[0] = 1;
  leaf ();
  sink++;
}

/* Saves registers, and on x86-64 keeps its own data below the stack pointer. */
CALLED static void
crowded_leaf (void)
{
  volatile long spilled[4];
  long a = sink, b = sink, c = sink, d = sink, e = sink, f = sink, g = sink, h = sink;
  long i = sink, j = sink, k = sink, l = sink, m = sink, n = sink;

  spilled[sink & 3] = 1;
  sink = a, sink = b, sink = c, sink = d, sink = e, sink = f, sink = g, sink = h;
  sink = i, sink = j, sink = k, sink = l, sink = m, sink = n;
}

CALLED static void
realigned (long size)
{
  volatile char aligned[64] __attribute__ ((aligned (64)));

  use (aligned);
  use (__builtin_alloca (size));
  crowded_leaf ();
  sink++;
}

static void (*volatile indirect) (long) = realigned;

CALLED static void
growing (long size)
{
  use (__builtin_alloca (size));
  indirect (size);
  crowded_leaf ();
  sink++;
}

CALLED static void
two_exits (long choice)
{
  volatile char bytes[300];

  if (choice == 0)
    return;
  use (bytes);
  if (choice == 1)
    return;
  growing (choice * 8);
  sink++;
}

static long
system_call (long on_x86_64, long on_i386, long on_aarch64, long a, long b, long c, long d)
{
#if defined __x86_64__
  register long r10 __asm__("r10") = d;
  __asm__ volatile("syscall"
                   : "+a"(on_x86_64)
                   : "D"(a), "S"(b), "d"(c), "r"(r10)
                   : "rcx", "r11", "memory");
#elif defined __i386__
  __asm__ volatile("int $0x80" : "+a"(on_i386) : "b"(a), "c"(b), "d"(c), "S"(d) : "memory");
#elif defined __aarch64__
  register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d, x8 __asm__("x8") = on_aarch64;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x3), "r"(x8) : "memory");
#else
  /* Thumb code keeps its frame pointer in r7, but the only call made here does not return. */
  __asm__ volatile("mov r7, %0; svc 0" : : "r"(on_i386) : "memory");
#endif
  return 0;
}

#define EXIT() system_call (60, 1, 93, 0, 0, 0, 0)

#ifdef WITH_SIGNAL
#define SIGILL 4
#define SA_RESTORER 0x04000000

/* As in musl, the trampoline has no unwind table. */
void trampoline (void);
#ifdef __x86_64__
__asm__(".text; nop; trampoline: mov $15, %rax; syscall");
#define ILLEGAL "ud2"
#else
__asm__(".text; nop; trampoline: mov x8, #139; svc 0");
#define ILLEGAL ".inst 0"
#endif

CALLED static void
handler (void)
{
  two_exits (1);
  EXIT ();
}

CALLED static void
faulting_leaf (void)
{
  __asm__ volatile(ILLEGAL);
}
#endif

CALLED static void
run (void)
{
  two_exits (sink & 0x100);
  two_exits (1 + (sink & 0x100));
  two_exits (2 + (sink & 0x100));
#ifdef WITH_SIGNAL
  long action[] = { (long) handler, SA_RESTORER, (long) trampoline, 0 };

  system_call (13, 174, 134, SIGILL, (long) action, 0, 8);
  faulting_leaf ();
#endif
  EXIT ();
}

#if defined __x86_64__ || defined __i386__
__asm__(".text; .globl _start; _start: xor %ebp, %ebp; call run; hlt");
#else
__asm__(".text; .globl _start; .type _start, %function; _start: bl run; nop; nop");
#endif
