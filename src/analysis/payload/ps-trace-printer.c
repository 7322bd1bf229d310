#include "ps-trace-printer.h"

#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ps-text.h"

#define MAX_BATCH 1024
#define MAX_PAYLOAD 65536
#define MAX_LINE 65536
#define AREA_SIZE (1 << 20)
#define MAX_SECONDS 1     /* of CPU time, for 64 lines */
#define MAX_WAIT_MS 60000 /* for a child that is stuck without using any */
#define MAX_GROWTH (256 << 20)
#define MAX_DEATHS_EACH 2
#define MAX_DEATHS 8
#define CHILD_SOCKET 3

typedef struct
{
  guint32 tracepoint, payload_start, payload_size;
  guint32 line_start, line_size;
  gboolean printed;
} Slot;

/* Memory that both processes see. A byte on the socket hands it over. */
typedef struct
{
  guint32 n_slots, n_done;
  Slot slots[MAX_BATCH];
  guint8 payloads[AREA_SIZE];
  char lines[AREA_SIZE];
} Exchange;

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

/* The child. Other threads may have held GLib's locks at the fork, so it keeps to libc. */

typedef struct
{
  const PsTraceSetup *setup;
  struct tep_handle *tep;
  struct trace_seq text;
  guint8 *parsed;  /* by tracepoint */
  guint8 *payload; /* with zeros after it as far as a 16-bit offset and length reach */
  gboolean tried_symbols;
} Child;

static char *
name_nothing (void *data, unsigned long long *address, char **module)
{
  return NULL;
}

static void
child_load_symbols (Child *self)
{
  FILE *file = self->setup->kallsyms_path != NULL ? fopen (self->setup->kallsyms_path, "re") : NULL;
  char *text = NULL;
  size_t capacity = 0;

  self->tried_symbols = TRUE;
  if (file == NULL)
    return;

  if (getdelim (&text, &capacity, '\0', file) > 0)
    tep_parse_kallsyms (self->tep, text);
  if (tep_find_function_address (self->tep, self->setup->anchor) != self->setup->anchor_start)
    tep_set_function_resolver (self->tep, name_nothing, NULL);

  free (text);
  fclose (file);
}

static void
child_allow_seconds (guint seconds)
{
  setitimer (ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = seconds }, NULL);
}

static gboolean
names_functions (const char *format)
{
  for (const char *at = format; at != NULL && (at = strstr (at, "%p")) != NULL; at += 2)
    if (at[2] != '\0' && strchr ("sSfF", at[2]) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
child_print (Child *self, guint index, guint32 size)
{
  const PsTracepoint *tracepoint = &g_array_index (self->setup->tracepoints, PsTracepoint, index);
  struct tep_record record = { .data = self->payload, .size = size };
  struct tep_event *event;

  if (!self->parsed[index])
    tep_parse_event (self->tep, tracepoint->format, tracepoint->format_size, tracepoint->system);
  self->parsed[index] = TRUE;

  event = tep_find_event (self->tep, (int) tracepoint->id);
  if (event == NULL || (event->flags & TEP_EVENT_FL_FAILED) != 0 ||
      tep_find_event_by_record (self->tep, &record) != event)
    return FALSE;

  if (!self->tried_symbols && names_functions (event->print_fmt.format))
    {
      child_allow_seconds (10 * MAX_SECONDS);
      child_load_symbols (self);
      child_allow_seconds (MAX_SECONDS);
    }

  trace_seq_reset (&self->text);
  tep_print_event (self->tep, &self->text, &record, "%s", TEP_PRINT_INFO);
  if (self->text.state != TRACE_SEQ__GOOD)
    _exit (1);
  return (event->flags & TEP_EVENT_FL_FAILED) == 0 && self->text.len <= MAX_LINE;
}

static void
child_answer (Child *self, Exchange *exchange)
{
  guint32 used = 0;

  for (; exchange->n_done < exchange->n_slots && used + MAX_LINE <= AREA_SIZE; exchange->n_done++)
    {
      Slot *slot = &exchange->slots[exchange->n_done];

      if (exchange->n_done % 64 == 0)
        child_allow_seconds (MAX_SECONDS);

      memcpy (self->payload, exchange->payloads + slot->payload_start, slot->payload_size);
      slot->printed = child_print (self, slot->tracepoint, slot->payload_size);
      memset (self->payload, 0, slot->payload_size);

      if (slot->printed)
        {
          slot->line_start = used;
          slot->line_size = self->text.len;
          memcpy (exchange->lines + used, self->text.buffer, self->text.len);
          used += self->text.len;
        }
    }
}

/* Lets go of the parent's files, and makes a crash quiet and final. */
static void
child_detach (int socket)
{
  static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF, SIGINT, SIGTERM };
  sigset_t none;
  int null;

  dup2 (socket, CHILD_SOCKET);
  null = open ("/dev/null", O_RDWR);
  for (int fd = 0; fd < CHILD_SOCKET; fd++)
    dup2 (null, fd);
  closefrom (CHILD_SOCKET + 1);

  prctl (PR_SET_DUMPABLE, 0);
  for (guint i = 0; i < G_N_ELEMENTS (fatal); i++)
    signal (fatal[i], SIG_DFL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
}

/* A width in a format, as in "%2000000000d", is memory that libtraceevent asks for. */
static void
child_limit_memory (void)
{
  int fd = open ("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  char pages[32] = "";

  if (fd < 0)
    return;

  if (read (fd, pages, sizeof pages - 1) > 0)
    {
      rlim_t most = strtoull (pages, NULL, 10) * getpagesize () + MAX_GROWTH;

      setrlimit (RLIMIT_AS, &(struct rlimit){ most, most });
    }
  close (fd);
}

static gboolean
pass_turn (int socket)
{
  char byte = 0;

  return TEMP_FAILURE_RETRY (send (socket, &byte, 1, MSG_NOSIGNAL)) == 1;
}

static gboolean
await_turn (int socket, int timeout_ms)
{
  struct pollfd readable = { socket, POLLIN };
  char byte;

  return TEMP_FAILURE_RETRY (poll (&readable, 1, timeout_ms)) == 1 &&
         TEMP_FAILURE_RETRY (read (socket, &byte, 1)) == 1;
}

G_GNUC_NORETURN static void
child_run (const PsTraceSetup *setup, Exchange *exchange, int socket)
{
  Child self = { setup };

  child_detach (socket);
  child_limit_memory ();
  self.tep = tep_alloc ();
  self.parsed = calloc (setup->tracepoints->len, 1);
  self.payload = calloc (3, MAX_PAYLOAD);
  trace_seq_init (&self.text);

  tep_set_loglevel (TEP_LOG_NONE);
  tep_set_long_size (self.tep, setup->long_size);
  tep_set_file_bigendian (self.tep, setup->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  if (setup->strings != NULL)
    tep_parse_printk_formats (self.tep, setup->strings);

  while (await_turn (CHILD_SOCKET, -1))
    {
      child_answer (&self, exchange);
      pass_turn (CHILD_SOCKET);
    }

  _exit (0);
}

/* The parent. */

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

static gboolean
start_child (PsTracePrinter *self)
{
  Exchange *exchange =
      mmap (NULL, sizeof (Exchange), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int sockets[2];

  if (exchange == MAP_FAILED)
    return FALSE;

  self->exchange = exchange;
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    return FALSE;

  self->child = fork ();
  if (self->child == 0)
    child_run (&self->setup, exchange, sockets[1]);

  close (sockets[1]);
  if (self->child < 0)
    close (sockets[0]);
  else
    self->socket = sockets[0];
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
  alive = pass_turn (self->socket) && await_turn (self->socket, MAX_WAIT_MS);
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
