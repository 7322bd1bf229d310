#include "ps-file-bytes.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ps-alloc.h"
#include "ps-read.h"

#define MAP_FROM (256 << 10)
#define OWN_MAPPING_FROM (16 << 20)
#define MAX_GUARDS 16384

typedef struct
{
  void *start;
  gsize size;
} Block;

/* A mapping that the signal handler may repair. It can take no lock, hence the fixed table. */
typedef struct
{
  atomic_uintptr_t start;
  atomic_size_t size;
} Guard;

static Guard guards[MAX_GUARDS];
static struct sigaction previous_action;
static gsize page_size;

static void
on_bus_error (int number, siginfo_t *info, void *context)
{
  guintptr address = (guintptr) info->si_addr;

  for (guint i = 0; info->si_code > 0 && i < MAX_GUARDS; i++)
    {
      guintptr start = atomic_load (&guards[i].start);
      gsize size = atomic_load (&guards[i].size);
      guintptr page = address & ~(guintptr) (page_size - 1);

      if (start != 0 && address - start < size &&
          mmap ((void *) page, start + size - page, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
        return;
    }

  /* Not ours. A fault happens again on return, for whoever had the signal before. */
  sigaction (SIGBUS, &previous_action, NULL);
  if (info->si_code <= 0)
    raise (SIGBUS);
}

static void
install_handler (void)
{
  struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

  page_size = sysconf (_SC_PAGESIZE);
  sigaction (SIGBUS, &action, &previous_action);
}

static void
release_guard (gpointer data)
{
  Guard *guard = data;
  gsize size = atomic_exchange (&guard->size, 0);

  munmap ((void *) atomic_exchange (&guard->start, 0), size);
}

static GBytes *
map_guarded (int fd, guint64 offset, gsize size)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  guint8 *start;
  gsize lead;

  pthread_once (&once, install_handler);
  lead = offset % page_size;
  start = mmap (NULL, lead + size, PROT_READ, MAP_PRIVATE, fd, offset - lead);
  if (start == MAP_FAILED && errno == ENOMEM)
    ps_exit_for_memory ();
  if (start == MAP_FAILED)
    return NULL;

  for (guint i = 0; i < MAX_GUARDS; i++)
    {
      guintptr unused = 0;

      if (atomic_compare_exchange_strong (&guards[i].start, &unused, (guintptr) start))
        {
          atomic_store (&guards[i].size, lead + size);
          return g_bytes_new_with_free_func (start + lead, size, release_guard, &guards[i]);
        }
    }

  munmap (start, lead + size);
  return NULL;
}

GBytes *
ps_file_bytes_new (int fd, guint64 offset, gsize size)
{
  GBytes *bytes = size >= MAP_FROM ? map_guarded (fd, offset, size) : NULL;
  guint8 *data;

  if (bytes != NULL)
    return bytes;

  bytes = ps_file_bytes_allocate (size, &data);
  if (bytes != NULL && !ps_read_at (fd, data, size, offset))
    g_clear_pointer (&bytes, g_bytes_unref);
  return bytes;
}

GBytes *
ps_file_bytes_map (int fd, gsize size)
{
  GBytes *bytes = map_guarded (fd, 0, size);

  return bytes != NULL ? bytes : ps_file_bytes_new (fd, 0, size);
}

static void
release_block (gpointer data)
{
  Block *block = data;

  munmap (block->start, block->size);
  g_free (block);
}

static GBytes *
map_zeros (gsize size, int flags, int advice, guint8 **data)
{
  Block *block;

  *data = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (*data == MAP_FAILED && size / sysconf (_SC_PAGESIZE) < (gsize) sysconf (_SC_PHYS_PAGES))
    ps_exit_for_memory ();
  if (*data == MAP_FAILED)
    return NULL;

  madvise (*data, size, advice);
  block = g_new (Block, 1);
  *block = (Block){ *data, size };
  return g_bytes_new_with_free_func (*data, size, release_block, block);
}

GBytes *
ps_file_bytes_allocate (gsize size, guint8 **data)
{
  /* Faulting in small pages costs a good part of what inflating into them does. */
  if (size >= OWN_MAPPING_FROM)
    return map_zeros (size, 0, MADV_HUGEPAGE, data);

  *data = ps_new_large (MAX (size, 1), 1);
  return g_bytes_new_take (*data, size);
}

GBytes *
ps_file_bytes_reserve (gsize size, guint8 **data)
{
  return map_zeros (size, MAP_NORESERVE, MADV_NOHUGEPAGE, data);
}

int
ps_file_bytes_to_fd (const void *data, gsize size)
{
  int fd = memfd_create ("perfscope", MFD_CLOEXEC);

  if (fd >= 0 && write (fd, data, size) != (gssize) size)
    {
      close (fd);
      return -1;
    }
  return fd;
}
