/* A program with no C library whose stacks lack frames in every way that we know. It is stepped
 * through, so each function does as little as it can. */

#ifdef __clang__
#define CALLED __attribute__ ((noinline, used))
#else
#define CALLED __attribute__ ((noipa, used))
#endif

static volatile long sink;

CALLED void
leaf (void)
{
  sink += 1;
}

CALLED void
other_leaf (void)
{
  sink += 2;
}

static void (*volatile pointer) (void) = other_leaf;

CALLED void
framed (void)
{
  leaf ();
  sink += 3;
}

static inline __attribute__ ((always_inline)) void
inlined (void)
{
  leaf (); /* the only call */
  sink += 4;
}

CALLED void
inlines (void)
{
  inlined ();
  sink += 5;
}

CALLED void
twice (void)
{
  inlined ();
  inlined ();
}

CALLED void
last_hop (void)
{
  sink += 6;
  framed ();
}

CALLED void
first_hop (void)
{
  sink += 7;
  last_hop ();
}

CALLED void
left (void)
{
  sink += 8;
  framed ();
}

CALLED void
right (void)
{
  sink += 9;
  framed ();
}

CALLED void
forks (long way)
{
  if (way)
    left ();
  else
    right ();
}

CALLED void
named_way (void)
{
  sink += 10;
  other_leaf ();
}

/* The way that can be read is not the one that is taken. */
CALLED void
misleads (long way)
{
  if (way)
    named_way ();
  else
    pointer ();
}

CALLED void
calls_pointer (void)
{
  pointer ();
  sink += 11;
}

static void (*volatile hidden) (void) = framed;

CALLED __attribute__ ((cold)) void
rare (void)
{
  sink += 12;
}

CALLED void
has_cold_part (long way)
{
  leaf ();
  if (way)
    {
      rare ();
      sink += 13;
    }
  sink += 14;
}

CALLED void
recurses (long depth) /* NOLINT(misc-no-recursion): it is what is tested */
{
  if (depth > 0)
    {
      recurses (depth - 1);
      sink ^= depth;
    }
  else
    {
      leaf ();
      sink += 15;
    }
}

CALLED void
run (void)
{
  framed ();
  inlines ();
  twice ();
  first_hop ();
  forks (0);
  forks (1);
  misleads (0);
  calls_pointer ();
  hidden ();
  has_cold_part (1);
  recurses (2);
  sink += 16;
}

#ifdef __x86_64__
__asm__(".text; .globl _start; .type _start, @function; _start: xor %ebp, %ebp; call run;"
        "mov $60, %eax; xor %edi, %edi; syscall; .size _start, . - _start");
#else
__asm__(".text; .globl _start; .type _start, %function; _start: bl run;"
        "mov x8, #93; mov x0, #0; svc 0; .size _start, . - _start");
#endif
