/* The little that marbles needs of a C library. It links no other, so that every frame of its
 * own lies in the one binary that ships with it. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* The first marks a frame that only debug information can show, the second a real call. */
#define INLINED static inline __attribute__ ((always_inline))
#define CALLED __attribute__ ((noinline))

/* A number that threads can wait for. */
typedef atomic_int Counter;

void counter_advance (Counter *counter);
void counter_await (Counter *counter, int value);

/* A mutex that threads get in the order in which they asked. These have the names of C11's, by
 * which a profiler knows that a wait is for a lock. */
typedef struct
{
  atomic_int serving, next_ticket;
} Mutex;

void mtx_lock (Mutex *mutex);
void mtx_unlock (Mutex *mutex);

/* Zeroed memory. */
void *pages_allocate (size_t size);
void pages_release (void *pages, size_t size);

/* @func must not return. */
void thread_start (void (*func) (const char *name), const char *name);
void thread_set_name (const char *name);

int main (void);
