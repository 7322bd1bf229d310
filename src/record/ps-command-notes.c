#include "config.h"

#include "ps-command-notes.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-text.h"

/* The first line is this and the recording's fingerprint. The others are PID, NAME and COMMAND,
 * with tabs between them. */
#define MAGIC "perfscope-commands-1 "
#define FINGERPRINT_BYTES 4096
#define MAX_FILE_SIZE (1 << 30)

struct _PsCommandNotes
{
  GHashTable *commands; /* by "PID\tNAME"; empty where there are several */
};

PsCommandNotes *
ps_command_notes_new (void)
{
  PsCommandNotes *self = g_new (PsCommandNotes, 1);

  self->commands = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
ps_command_notes_free (PsCommandNotes *self)
{
  g_hash_table_unref (self->commands);
  g_free (self);
}

static char *
make_key (int pid, const char *name)
{
  return g_strdup_printf ("%d\t%s", pid, name);
}

void
ps_command_notes_add (PsCommandNotes *self, int pid, const char *name, const char *command)
{
  char *key = make_key (pid, name);
  const char *earlier = g_hash_table_lookup (self->commands, key);

  g_hash_table_insert (self->commands, key,
                       g_strdup (earlier == NULL || g_str_equal (earlier, command) ? command : ""));
}

const char *
ps_command_notes_find (const PsCommandNotes *self, int pid, const char *name)
{
  g_autofree char *key = make_key (pid, name != NULL ? name : "");
  const char *command = g_hash_table_lookup (self->commands, key);

  return command != NULL && *command != '\0' ? command : NULL;
}

/* NULL for anything but a regular file: opening a pipe would wait, or disturb its writer. */
static FILE *
open_regular (const char *path, struct stat *status)
{
  return stat (path, status) == 0 && S_ISREG (status->st_mode) ? fopen (path, "re") : NULL;
}

/* The two ends of a recording hold its size, its events' ids and the times of its samples. */
static char *
make_first_line (const char *recording)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  struct stat status;
  FILE *file = open_regular (recording, &status);
  guchar bytes[FINGERPRINT_BYTES];

  if (file == NULL)
    return NULL;

  g_checksum_update (sum, bytes, (gssize) fread (bytes, 1, sizeof bytes, file));
  if (fseeko (file, -FINGERPRINT_BYTES, SEEK_END) == 0)
    g_checksum_update (sum, bytes, (gssize) fread (bytes, 1, sizeof bytes, file));
  fclose (file);
  return g_strconcat (MAGIC, g_checksum_get_string (sum), NULL);
}

static gboolean
holds_notes (const char *path)
{
  struct stat status;
  FILE *file = open_regular (path, &status);
  char start[sizeof MAGIC];
  gboolean matches;

  if (file == NULL)
    return FALSE;

  matches = status.st_size <= MAX_FILE_SIZE && fgets (start, sizeof start, file) != NULL &&
            g_str_equal (start, MAGIC);
  fclose (file);
  return matches;
}

static gboolean
write_new (const PsCommandNotes *self, const char *path, const char *first_line)
{
  int fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  FILE *file = fd >= 0 ? fdopen (fd, "w") : NULL;
  GHashTableIter iter;
  gpointer key, command;
  gboolean failed;
  int code;

  if (file == NULL)
    return FALSE;

  fprintf (file, "%s\n", first_line);
  g_hash_table_iter_init (&iter, self->commands);
  while (g_hash_table_iter_next (&iter, &key, &command))
    fprintf (file, "%s\t%s\n", (char *) key, (char *) command);

  failed = ferror (file);
  if (fclose (file) == 0 && !failed)
    return TRUE;

  code = errno;
  unlink (path);
  errno = code;
  return FALSE;
}

gboolean
ps_command_notes_write (const PsCommandNotes *self, const char *recording, GError **error)
{
  g_autofree char *path = g_strconcat (recording, PS_COMMAND_NOTES_SUFFIX, NULL);
  g_autofree char *name = ps_text_sanitize (path, -1);
  g_autofree char *first_line = NULL;
  int code;

  if (holds_notes (path))
    unlink (path);

  first_line = make_first_line (recording);
  if (first_line != NULL && write_new (self, path, first_line))
    return TRUE;

  code = errno;
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
               _ ("The recording is whole, but “%s” could not be written: %s."), name,
               g_strerror (code));
  return FALSE;
}

static void
read_line (PsCommandNotes *self, const char *line)
{
  g_auto (GStrv) fields = g_strsplit (line, "\t", 3);
  g_autofree char *command = NULL;
  gint64 pid;

  if (g_strv_length (fields) < 3 ||
      !g_ascii_string_to_signed (fields[0], 10, 1, G_MAXINT, &pid, NULL))
    return;

  command = ps_text_sanitize (fields[2], -1);
  ps_command_notes_add (self, (int) pid, fields[1], command);
}

PsCommandNotes *
ps_command_notes_read (const char *recording)
{
  g_autofree char *path = g_strconcat (recording, PS_COMMAND_NOTES_SUFFIX, NULL);
  g_autofree char *first_line = NULL;
  g_autofree char *text = NULL;
  PsCommandNotes *self;

  if (g_str_equal (recording, "-") || !holds_notes (path))
    return NULL;

  first_line = make_first_line (recording);
  if (first_line == NULL || !g_file_get_contents (path, &text, NULL, NULL) ||
      !g_str_has_prefix (text, first_line))
    return NULL;

  /* A line with no end has been cut. */
  self = ps_command_notes_new ();
  for (char *line = text, *end; (end = strchr (line, '\n')) != NULL; line = end + 1)
    {
      *end = '\0';
      read_line (self, line);
    }
  return self;
}
