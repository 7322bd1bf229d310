#include "config.h"

#include "ps-probe.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ps-probe-places.h"
#include "ps-record-files.h"
#include "ps-record-host.h"

#define DEFINITIONS PS_TRACEFS "/uprobe_events"
/* The kernel takes 63 characters, with PS_PROBE_RETURN. */
#define MAX_NAME_LENGTH 55
/* How long freeing waits for the removal, which goes on regardless. */
#define PATIENCE_MS 3000
#define RETRY_MS 200

struct _PsProbe
{
  char *group;
  int keeper; /* a socket, whose closing tells the keeper to remove the probes; or -1 */
};

char *
ps_probe_name_event (const char *function)
{
  GString *name = g_string_new (g_ascii_isdigit (*function) ? "_" : "");

  for (const char *at = function; *at != '\0' && *at != '@' && name->len < MAX_NAME_LENGTH; at++)
    if (g_ascii_isalnum (*at) || *at == '_')
      g_string_append_c (name, *at);
    else if (!g_str_has_suffix (name->str, "_"))
      g_string_append_c (name, '_');

  /* perf would take "u" or "pp" for modifiers of an event that is called as the group is. */
  if (name->str[strspn (name->str, "ukhIGHpPSDWebR")] == '\0')
    g_string_append_c (name, '_');
  return g_string_free (name, FALSE);
}

/* Runs in a child of a program with threads, so it may use only plain system calls. */
G_GNUC_NORETURN static void
keep (int link, char *const *removals, long n_files)
{
  char byte;
  int fd;

  setsid ();
  prctl (PR_SET_NAME, "probe-keeper");
  for (int number = 1; number < NSIG; number++)
    signal (number, SIG_IGN);

  dup2 (link, 0);
  if (close_range (1, ~0U, 0) != 0)
    for (fd = 1; fd < n_files; fd++)
      close (fd);

  while (read (0, &byte, 1) < 0 && errno == EINTR)
    continue;

  /* The kernel refuses while perf is still finishing its file. */
  fd = open (DEFINITIONS, O_WRONLY | O_APPEND);
  for (; *removals != NULL; removals++)
    while (write (fd, *removals, strlen (*removals)) < 0 && errno == EBUSY)
      poll (NULL, 0, RETRY_MS);
  _exit (0);
}

static gboolean
start_keeper (PsProbe *self, const char *name)
{
  g_autofree char *call = g_strdup_printf ("-:%s/%s\n", self->group, name);
  g_autofree char *back = g_strdup_printf ("-:%s/%s" PS_PROBE_RETURN "\n", self->group, name);
  long n_files = sysconf (_SC_OPEN_MAX);
  int ends[2], status = 1;
  pid_t child;

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return FALSE;

  /* A grandchild, so that nobody here has to wait for it. */
  child = fork ();
  if (child == 0)
    {
      child = fork ();
      if (child == 0)
        keep (ends[1], (char *[]){ call, back, NULL }, n_files);
      _exit (child < 0);
    }

  while (child > 0 && waitpid (child, &status, 0) < 0 && errno == EINTR)
    continue;
  close (ends[1]);
  self->keeper = ends[0];
  return status == 0;
}

static char *
choose_group (const char *name)
{
  for (guint number = 1;; number++)
    {
      g_autofree char *group =
          number == 1 ? g_strdup (PS_PROBE_GROUP) : g_strdup_printf (PS_PROBE_GROUP "%u", number);
      g_autofree char *call = g_build_filename (PS_TRACEFS, "events", group, name, NULL);
      g_autofree char *back = g_strconcat (call, PS_PROBE_RETURN, NULL);

      if (access (call, F_OK) != 0 && access (back, F_OK) != 0)
        return g_steal_pointer (&group);
    }
}

/* A definition cannot quote a path with a space, so it names the file by a descriptor. */
static gboolean
define (PsProbe *self, int definitions, const char *name, int binary, const GArray *places)
{
  for (guint i = 0; i < 2 * places->len; i++)
    {
      g_autofree char *line = g_strdup_printf (
          "%c:%s/%s%s /proc/self/fd/%d:0x%" G_GINT64_MODIFIER "x\n", i % 2 ? 'r' : 'p', self->group,
          name, i % 2 ? PS_PROBE_RETURN : "", binary, g_array_index (places, guint64, i / 2));

      if (write (definitions, line, strlen (line)) < 0)
        return FALSE;
    }
  return TRUE;
}

static gboolean
install (PsProbe *self, const char *name, const char *path, const GArray *places, GError **error)
{
  int binary = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  /* Never O_TRUNC, which removes everybody's probes. */
  int definitions = binary >= 0 ? open (DEFINITIONS, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  gboolean installed = FALSE;

  /* The kernel would add to an event of the same name, so two recorders must not choose at once. */
  if (definitions >= 0 && flock (definitions, LOCK_EX) == 0)
    {
      self->group = choose_group (name);
      installed = start_keeper (self, name) && define (self, definitions, name, binary, places);
    }

  if (!installed)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("The kernel refused the probe: %s."),
                 g_strerror (errno));
  if (definitions >= 0)
    close (definitions);
  if (binary >= 0)
    close (binary);
  return installed;
}

PsProbe *
ps_probe_new (const char *function, const char *program, const char *folder, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (function, "@", 2);
  g_autofree char *name = ps_probe_name_event (function);
  g_autofree char *path =
      parts[1] != NULL ? ps_record_resolve_path (parts[1], folder) : g_strdup (program);
  g_autoptr (GArray) places = ps_probe_find_places (path, parts[0], error);
  PsProbe *self;

  if (places == NULL)
    return NULL;

  self = g_new0 (PsProbe, 1);
  self->keeper = -1;
  if (!install (self, name, path, places, error))
    g_clear_pointer (&self, ps_probe_free);
  return self;
}

void
ps_probe_free (PsProbe *self)
{
  if (self->keeper >= 0)
    {
      shutdown (self->keeper, SHUT_WR);
      while (poll (&(struct pollfd){ self->keeper, POLLIN }, 1, PATIENCE_MS) < 0 && errno == EINTR)
        continue;
      close (self->keeper);
    }

  g_free (self->group);
  g_free (self);
}

const char *
ps_probe_get_group (const PsProbe *self)
{
  return self->group;
}
