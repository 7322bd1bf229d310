#include "ps-trace-child-private.h"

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
#include <unistd.h>

#define MAX_LINE 65536
#define MAX_SECONDS 1 /* of CPU time, for 64 lines */
#define MAX_GROWTH (256 << 20)

const char ps_trace_child_name[] = "perfscope-trace-printer";

typedef struct
{
  GVariant *tracepoints;
  const char *kallsyms_path;
  guint64 anchor, anchor_start;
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
load_symbols (Child *self)
{
  FILE *file = fopen (self->kallsyms_path, "re");
  char *text = NULL;
  size_t capacity = 0;

  self->tried_symbols = TRUE;
  if (file == NULL)
    return;

  if (getdelim (&text, &capacity, '\0', file) > 0)
    tep_parse_kallsyms (self->tep, text);
  if (tep_find_function_address (self->tep, self->anchor) != self->anchor_start)
    tep_set_function_resolver (self->tep, name_nothing, NULL);

  free (text);
  fclose (file);
}

static void
allow_seconds (guint seconds)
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

static struct tep_event *
find_event (Child *self, guint index)
{
  g_autoptr (GVariant) format = NULL;
  const char *system;
  guint64 id;

  g_variant_get_child (self->tracepoints, index, "(t^&ay@ay)", &id, &system, &format);
  if (!self->parsed[index])
    tep_parse_event (self->tep, g_variant_get_data (format), g_variant_get_size (format), system);
  self->parsed[index] = TRUE;
  return tep_find_event (self->tep, (int) id);
}

static gboolean
print_one (Child *self, guint index, guint32 size)
{
  struct tep_record record = { .data = self->payload, .size = size };
  struct tep_event *event = find_event (self, index);

  if (event == NULL || (event->flags & TEP_EVENT_FL_FAILED) != 0 ||
      tep_find_event_by_record (self->tep, &record) != event)
    return FALSE;

  if (!self->tried_symbols && names_functions (event->print_fmt.format))
    {
      allow_seconds (10 * MAX_SECONDS);
      load_symbols (self);
      allow_seconds (MAX_SECONDS);
    }

  trace_seq_reset (&self->text);
  tep_print_event (self->tep, &self->text, &record, "%s", TEP_PRINT_INFO);
  if (self->text.state != TRACE_SEQ__GOOD)
    _exit (1);
  return (event->flags & TEP_EVENT_FL_FAILED) == 0 && self->text.len <= MAX_LINE;
}

static void
answer (Child *self, Exchange *exchange)
{
  guint32 used = 0;

  for (; exchange->n_done < exchange->n_slots && used + MAX_LINE <= AREA_SIZE; exchange->n_done++)
    {
      Slot *slot = &exchange->slots[exchange->n_done];

      if (exchange->n_done % 64 == 0)
        allow_seconds (MAX_SECONDS);

      memcpy (self->payload, exchange->payloads + slot->payload_start, slot->payload_size);
      slot->printed = print_one (self, slot->tracepoint, slot->payload_size);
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

/* Makes a crash quiet and final. */
static void
reset_signals (void)
{
  static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF, SIGINT, SIGTERM };
  sigset_t none;

  prctl (PR_SET_DUMPABLE, 0);
  for (guint i = 0; i < G_N_ELEMENTS (fatal); i++)
    signal (fatal[i], SIG_DFL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
}

/* A width in a format, as in "%2000000000d", is memory that libtraceevent asks for. */
static void
limit_memory (void)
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

gboolean
ps_trace_pass_turn (int socket)
{
  char byte = 0;

  return TEMP_FAILURE_RETRY (send (socket, &byte, 1, MSG_NOSIGNAL)) == 1;
}

gboolean
ps_trace_await_turn (int socket, int timeout_ms)
{
  struct pollfd readable = { socket, POLLIN };
  char byte;

  return TEMP_FAILURE_RETRY (poll (&readable, 1, timeout_ms)) == 1 &&
         TEMP_FAILURE_RETRY (read (socket, &byte, 1)) == 1;
}

G_GNUC_NORETURN static void
serve (void)
{
  off_t size = lseek (CHILD_MEMORY, 0, SEEK_END);
  Exchange *exchange = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, CHILD_MEMORY, 0);
  Child self = { 0 };
  GVariant *setup;
  const char *strings;
  guint32 long_size;
  gboolean big_endian;

  if (exchange == MAP_FAILED || size <= (off_t) sizeof *exchange)
    _exit (1);

  setup = g_variant_new_from_data (G_VARIANT_TYPE (SETUP_TYPE), exchange + 1,
                                   size - sizeof *exchange, TRUE, NULL, NULL);
  g_variant_get (setup, "(@a(tayay)^&ay^&ayubtt)", &self.tracepoints, &strings, &self.kallsyms_path,
                 &long_size, &big_endian, &self.anchor, &self.anchor_start);

  reset_signals ();
  limit_memory ();
  self.tep = tep_alloc ();
  self.parsed = g_malloc0 (g_variant_n_children (self.tracepoints));
  self.payload = g_malloc0_n (3, MAX_PAYLOAD);
  trace_seq_init (&self.text);

  tep_set_loglevel (TEP_LOG_NONE);
  tep_set_long_size (self.tep, (int) long_size);
  tep_set_file_bigendian (self.tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  tep_parse_printk_formats (self.tep, strings);

  while (ps_trace_await_turn (CHILD_SOCKET, -1))
    {
      answer (&self, exchange);
      ps_trace_pass_turn (CHILD_SOCKET);
    }

  _exit (0);
}

/* Runs before main(), in every program that links the printer. */
__attribute__ ((constructor)) static void
serve_if_child (void)
{
  if (g_str_equal (program_invocation_name, ps_trace_child_name))
    serve ();
}
