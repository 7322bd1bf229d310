#include "config.h"

#include "ps-output-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "ps-text.h"

/* A stream's buffer hides which write failed, and why, so the writes are ours. */
typedef struct
{
  int fd;
  int failure; /* the first errno */
} Sink;

static ssize_t
sink_write (void *data, const char *bytes, size_t size)
{
  Sink *sink = data;

  for (size_t done = 0; done < size && sink->failure == 0;)
    {
      ssize_t n = write (sink->fd, bytes + done, size - done);

      if (n >= 0)
        done += n;
      else if (errno != EINTR)
        sink->failure = errno;
    }

  return sink->failure == 0 ? (ssize_t) size : 0;
}

static gboolean
fail (const char *path, int code, GError **error)
{
  g_autofree char *name = ps_text_sanitize (path, -1);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("“%s” could not be written: %s"),
               name, g_strerror (code));
  return FALSE;
}

static gboolean
is_same_file (const char *path, const struct stat *other)
{
  struct stat status;

  return stat (path, &status) == 0 && status.st_dev == other->st_dev &&
         status.st_ino == other->st_ino;
}

static gboolean
is_input (const char *path, const char *input)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  struct stat status;

  if (input == NULL ||
      (g_str_equal (input, "-") ? fstat (STDIN_FILENO, &status) : stat (input, &status)) != 0)
    return FALSE;

  /* The files of a --threads folder are "data", "data.0" and so on. */
  if (S_ISDIR (status.st_mode))
    return is_same_file (folder, &status) && g_str_has_prefix (name, "data");
  return S_ISREG (status.st_mode) && is_same_file (path, &status);
}

gboolean
ps_output_file_check (const char *path, const char *input, GError **error)
{
  g_autofree char *real = realpath (path, NULL);
  g_autofree char *name = NULL;

  if (!is_input (real != NULL ? real : path, input))
    return TRUE;

  name = ps_text_sanitize (path, -1);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
               _ ("“%s” is the recording itself, which is never written to"), name);
  return FALSE;
}

/* Closes @fd. */
static gboolean
write_and_close (
    int fd, gboolean sync, const char *path, PsWriteFunc func, gpointer data, GError **error)
{
  Sink sink = { fd };
  FILE *out = fopencookie (&sink, "w", (cookie_io_functions_t){ .write = sink_write });
  g_autoptr (GError) problem = NULL;
  gboolean written = out != NULL && func (out, data, &problem);

  if (out == NULL || fclose (out) != 0 || (written && sync && fsync (fd) != 0 && errno != EINVAL))
    sink.failure = sink.failure != 0 ? sink.failure : errno;
  if (close (fd) != 0 && sink.failure == 0)
    sink.failure = errno;

  if (sink.failure != 0)
    return fail (path, sink.failure, error);
  if (!written)
    g_propagate_error (error, g_steal_pointer (&problem));
  return written;
}

/* A file with no name vanishes if the program is killed. -1 where there can be none. */
static int
open_nameless (const char *folder, mode_t mode)
{
  return access ("/proc/self/fd", X_OK) == 0 ? open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                                             : -1;
}

static gboolean
give_name (int fd, const char *name)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd);

  return linkat (AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

gboolean
ps_output_file_write (
    const char *path, const char *input, PsWriteFunc func, gpointer data, GError **error)
{
  g_autofree char *real = realpath (path, NULL);
  const char *target = real != NULL ? real : path; /* a link stays a link */
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *draft = g_strconcat (folder, "/.perfscope-", unique, NULL);
  struct stat old;
  gboolean exists = stat (path, &old) == 0;
  mode_t mode = exists ? old.st_mode & 0777 : 0666;
  gboolean written;
  int fd, nameless;

  if (!ps_output_file_check (path, input, error))
    return FALSE;

  /* A limit on the size of files is then an error like a full disk, and does not end the program.
   */
  signal (SIGXFSZ, SIG_IGN);

  if (exists && !S_ISREG (old.st_mode))
    {
      fd = open (path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
      return fd >= 0 ? write_and_close (fd, FALSE, path, func, data, error)
                     : fail (path, errno, error);
    }

  if (exists && access (target, W_OK) != 0)
    return fail (path, errno, error);

  nameless = open_nameless (folder, mode);
  fd = nameless >= 0 ? fcntl (nameless, F_DUPFD_CLOEXEC, 0)
                     : open (draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);

  written =
      fd >= 0 ? write_and_close (fd, TRUE, path, func, data, error) : fail (path, errno, error);
  if (written && ((nameless >= 0 && !give_name (nameless, draft)) || g_rename (draft, target) != 0))
    written = fail (path, errno, error);

  if (nameless >= 0)
    close (nameless);
  if (!written)
    g_unlink (draft);
  return written;
}
