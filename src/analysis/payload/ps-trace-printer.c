#include "ps-trace-printer.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ps-text.h"
#include "ps-trace-child-private.h"

#define MAX_WAIT_MS 60000 /* for a child that is stuck without using any CPU time */
#define MAX_DEATHS_EACH 2
#define MAX_DEATHS 8

struct _PsTracePrinter
{
  PsTraceSetup setup;
  GMutex mutex;
  Exchange *exchange;
  pid_t child;
  int socket;     /* -1 when there is no child */
  guint8 *deaths; /* by tracepoint */
  guint n_deaths;
};

PsTracePrinter *
ps_trace_printer_new (const PsTraceSetup *setup)
{
  PsTracePrinter *self = g_new0 (PsTracePrinter, 1);

  self->setup = *setup;
  self->socket = -1;
  self->deaths = g_new0 (guint8, setup->tracepoints->len);
  g_mutex_init (&self->mutex);
  return self;
}

static void
stop_child (PsTracePrinter *self)
{
  if (self->socket >= 0)
    {
      kill (self->child, SIGKILL);
      close (self->socket);
      TEMP_FAILURE_RETRY (waitpid (self->child, NULL, 0));
    }
  if (self->exchange != NULL)
    munmap (self->exchange, sizeof (Exchange));

  self->socket = -1;
  self->exchange = NULL;
}

void
ps_trace_printer_free (PsTracePrinter *self)
{
  stop_child (self);
  g_mutex_clear (&self->mutex);
  g_free (self->deaths);
  g_free (self);
}

static GVariant *
pack_setup (const PsTraceSetup *setup)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(tayay)"));

  for (guint i = 0; i < setup->tracepoints->len; i++)
    {
      const PsTracepoint *point = &g_array_index (setup->tracepoints, PsTracepoint, i);

      g_variant_builder_add (
          &list, "(t^ay@ay)", point->id, point->system,
          g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, point->format, point->format_size, 1));
    }

  return g_variant_ref_sink (
      g_variant_new ("(a(tayay)^ay^ayubtt)", &list, setup->strings != NULL ? setup->strings : "",
                     setup->kallsyms_path != NULL ? setup->kallsyms_path : "", setup->long_size,
                     setup->big_endian, setup->anchor, setup->anchor_start));
}

static gboolean
share_memory (PsTracePrinter *self, int memory)
{
  g_autoptr (GVariant) setup = pack_setup (&self->setup);
  gssize size = (gssize) g_variant_get_size (setup);
  Exchange *exchange;

  if (pwrite (memory, g_variant_get_data (setup), size, sizeof *exchange) != size)
    return FALSE;

  exchange = mmap (NULL, sizeof *exchange, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  self->exchange = exchange != MAP_FAILED ? exchange : NULL;
  return self->exchange != NULL;
}

static gboolean
start_child (PsTracePrinter *self)
{
  const char *const argv[] = { "/proc/self/exe", ps_trace_child_name, NULL };
  int memory = memfd_create (ps_trace_child_name, MFD_CLOEXEC);
  int sockets[2];

  if (memory < 0)
    return FALSE;

  if (share_memory (self, memory) &&
      socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0)
    {
      if (g_spawn_async_with_pipes_and_fds (
              NULL, argv, NULL,
              G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                  G_SPAWN_STDERR_TO_DEV_NULL,
              NULL, NULL, -1, -1, -1, (int[]){ sockets[1], memory },
              (int[]){ CHILD_SOCKET, CHILD_MEMORY }, 2, &self->child, NULL, NULL, NULL, NULL))
        self->socket = sockets[0];
      else
        close (sockets[0]);
      close (sockets[1]);
    }

  close (memory);
  return self->socket >= 0;
}

static gboolean
is_worth_trying (const PsTracePrinter *self, const PsTraceRequest *request)
{
  return self->deaths[request->tracepoint] < MAX_DEATHS_EACH && request->size <= MAX_PAYLOAD;
}

/* Returns how many of @requests it has dealt with. */
static guint
print_batch (PsTracePrinter *self, const PsTraceRequest *requests, guint n)
{
  Exchange *exchange = self->exchange;
  guint sent[MAX_BATCH];
  guint n_sent = 0, n_seen, n_done;
  guint32 used = 0;
  gboolean alive;

  for (n_seen = 0; n_seen < n && n_sent < MAX_BATCH && used + MAX_PAYLOAD <= AREA_SIZE; n_seen++)
    {
      const PsTraceRequest *request = &requests[n_seen];

      if (!is_worth_trying (self, request))
        continue;

      exchange->slots[n_sent] = (Slot){ request->tracepoint, used, request->size };
      memcpy (exchange->payloads + used, request->data, request->size);
      used += request->size;
      sent[n_sent++] = n_seen;
    }

  exchange->n_slots = n_sent;
  exchange->n_done = 0;
  alive = ps_trace_pass_turn (self->socket) && ps_trace_await_turn (self->socket, MAX_WAIT_MS);
  n_done = MIN (exchange->n_done, n_sent);

  for (guint i = 0; i < n_done; i++)
    {
      Slot slot = exchange->slots[i];

      if (!slot.printed || (guint64) slot.line_start + slot.line_size > AREA_SIZE)
        continue;

      while (slot.line_size > 0 && exchange->lines[slot.line_start + slot.line_size - 1] == '\n')
        slot.line_size--;
      if (slot.line_size > 0)
        *requests[sent[i]].line =
            ps_text_sanitize (exchange->lines + slot.line_start, slot.line_size);
    }

  if (!alive || (n_done == 0 && n_sent > 0))
    {
      stop_child (self);
      self->n_deaths++;
      if (n_done < n_sent)
        self->deaths[requests[sent[n_done++]].tracepoint]++;
    }

  return n_done < n_sent ? sent[n_done] : n_seen;
}

void
ps_trace_printer_print (PsTracePrinter *self, const PsTraceRequest *requests, guint n)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  for (guint done = 0; done < n && self->n_deaths < MAX_DEATHS;)
    if (self->socket >= 0 || start_child (self))
      done += print_batch (self, requests + done, n - done);
    else
      {
        stop_child (self);
        self->n_deaths++;
      }
}
