/* Reading and writing at offsets, and noticing that a file is no longer what it was. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-file-private.h"
#include "ps-read.h"

#define FINGERPRINT_SIZE 1024

/* Takes @fd, whatever happens. */
gboolean
ps_part_init (PsPart *self, int fd, const char *name, GError **error)
{
  struct stat status;

  if (fstat (fd, &status) != 0)
    {
      int code = errno;

      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
      close (fd);
      return FALSE;
    }

  *self = (PsPart){
    .fd = fd,
    .name = g_strdup (name),
    .size = status.st_size,
    .end = status.st_size,
    .open_ended = TRUE,
    .modified = status.st_mtim,
  };
  return TRUE;
}

void
ps_part_clear (PsPart *self)
{
  close (self->fd);
  g_free (self->name);
}

/* The last records hold times, so another recording differs there. The header would not do: a
 * recorder that is still running rewrites it when it ends, and leaves our records as they are. */
static guint32
fingerprint (const PsPart *self)
{
  guint8 bytes[FINGERPRINT_SIZE];
  gsize size = MIN (sizeof bytes, self->end - self->start);
  gssize got = pread (self->fd, bytes, size, self->end - size);
  guint64 hash = got;

  for (gssize i = 0; i < got; i++)
    hash = ps_hash64 (hash + bytes[i]);
  return hash;
}

void
ps_part_take_fingerprint (PsPart *self)
{
  self->fingerprint = fingerprint (self);
}

gboolean
ps_file_fail_changed (const PsFile *self, GError **error)
{
  g_set_error (error, PS_ERROR, PS_ERROR_CHANGED,
               _ ("“%s” was shortened or overwritten while it was open. Open it again."),
               self->display_name);
  return FALSE;
}

gboolean
ps_file_check_part (const PsFile *self, const PsPart *part, GError **error)
{
  struct stat status;

  if (fstat (part->fd, &status) == 0 && (guint64) status.st_size == part->size &&
      status.st_mtim.tv_sec == part->modified.tv_sec &&
      status.st_mtim.tv_nsec == part->modified.tv_nsec)
    return TRUE;

  return fingerprint (part) == part->fingerprint || ps_file_fail_changed (self, error);
}

/* Callers have checked the range against the size that the file had, so a short read is a change.
 */
gboolean
ps_file_read_at (
    const PsFile *self, int fd, void *buffer, gsize size, guint64 offset, GError **error)
{
  int code;

  if (ps_read_at (fd, buffer, size, offset))
    return TRUE;
  if ((code = errno) == 0)
    return ps_file_fail_changed (self, error);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Could not read “%s”: %s"),
               self->display_name, g_strerror (code));
  return FALSE;
}

/* /tmp is often memory, which is what a temporary file is meant to spare. */
static const char *
temporary_folder (void)
{
  return g_getenv ("TMPDIR") == NULL && access ("/var/tmp", W_OK) == 0 ? "/var/tmp"
                                                                       : g_get_tmp_dir ();
}

static void
fail_temporary (int code, GError **error)
{
  g_autofree char *folder = g_filename_display_name (temporary_folder ());

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
               _ ("Could not write a temporary file in “%s”: %s. Set TMPDIR to another folder."),
               folder, g_strerror (code));
}

int
ps_open_temporary (GError **error)
{
  g_autofree char *path = g_build_filename (temporary_folder (), "perfscope-XXXXXX", NULL);
  int fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);

  if (fd < 0)
    fail_temporary (errno, error);
  else
    unlink (path);
  return fd;
}

/* For files from ps_open_temporary(): nothing else is ever written to. */
gboolean
ps_write_at (int fd, const void *buffer, gsize size, guint64 offset, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize put = pwrite (fd, (const guint8 *) buffer + done, size - done, offset + done);

      if (put > 0)
        done += put;
      else if (put == 0 || errno != EINTR)
        {
          fail_temporary (put == 0 ? ENOSPC : errno, error);
          return FALSE;
        }
    }

  return TRUE;
}
