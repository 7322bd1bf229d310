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
#include "ps-zstd.h"

/* Enough for zstd's largest block. */
#define HEAD_SIZE (256 << 10)
#define MAGIC_SIZE 8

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
stat_input (const char *input, struct stat *status)
{
  return (g_str_equal (input, "-") ? fstat (STDIN_FILENO, status) : stat (input, status)) == 0;
}

static const char *const perf_magics[] = { "PERFILE2", "2ELIFREP", "PERFFILE", "ELIFFREP", NULL };
static const char *const pack_magics[] = { "PSCOPE\r\n", NULL };

static gboolean
holds_magic (const char *head, gsize size, const char *const *magics)
{
  g_autoptr (GZlibDecompressor) gzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  ZSTD_DCtx *zstd = ps_zstd_new ();
  char starts[3][MAGIC_SIZE + 1] = { "" }; /* as it is, from gzip, and from zstd */
  ZSTD_outBuffer out = { starts[2], MAGIC_SIZE, 0 };
  ZSTD_inBuffer in = { head, size, 0 };
  gsize n_in, n_out;

  memcpy (starts[0], head, MIN (size, MAGIC_SIZE));
  g_converter_convert (G_CONVERTER (gzip), head, size, starts[1], MAGIC_SIZE, G_CONVERTER_NO_FLAGS,
                       &n_in, &n_out, NULL);
  while (in.pos < in.size && out.pos < out.size &&
         !ZSTD_isError (ps_zstd_decompress (zstd, &out, &in)))
    continue;
  ZSTD_freeDCtx (zstd);

  return g_strv_contains (magics, starts[0]) || g_strv_contains (magics, starts[1]) ||
         g_strv_contains (magics, starts[2]);
}

/* A file that can be replaced but not read may start with anything. */
static gboolean
starts_with (const char *path, const char *const *magics)
{
  g_autofree char *head = NULL;
  ssize_t size;
  int fd;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return FALSE;
  if ((fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
    return access (path, W_OK) == 0;

  size = read (fd, head = g_malloc (HEAD_SIZE), HEAD_SIZE);
  close (fd);
  return size > 0 && holds_magic (head, size, magics);
}

static gboolean
refuse (const char *path, GError **error)
{
  g_autofree char *name = ps_text_sanitize (path, -1);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
               _ ("“%s” holds a recording, which is never replaced. Choose another name, or delete "
                  "it first."),
               name);
  return FALSE;
}

static gboolean
spares_recordings (const char *path, const char *target, const char *const *inputs, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *base = g_path_get_basename (target);
  g_autofree char *header = g_build_filename (folder, "data", NULL);
  g_autofree char *name = ps_text_sanitize (path, -1);
  struct stat status;

  for (; inputs != NULL && *inputs != NULL; inputs++)
    if (stat_input (*inputs, &status) && S_ISREG (status.st_mode) && is_same_file (target, &status))
      {
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                     _ ("“%s” is the recording itself, which is never written to"), name);
        return FALSE;
      }

  /* The command lines that were noted beside a recording cannot be had again. */
  if (g_str_has_suffix (base, ".commands") &&
      starts_with (target, (const char *const[]){ "perfscop", NULL }))
    return refuse (path, error);

  /* The files of a --threads folder are "data", which has the header, "data.0" and so on. */
  if (starts_with (target, perf_magics) ||
      (g_regex_match_simple ("^data\\.[0-9]+$", base, G_REGEX_RAW, 0) &&
       starts_with (header, perf_magics)))
    return refuse (path, error);
  return TRUE;
}

/* What of @mode a file of @group may have beside @other. In another group, a user may be a member
 * of either, so only what @other gives to both its group and everyone is safe. */
static mode_t
narrow (mode_t mode, gid_t group, const struct stat *other)
{
  mode_t both = other->st_mode & (other->st_mode >> 3) & S_IRWXO;

  return mode & (S_IRWXU | (group == other->st_gid ? other->st_mode : both << 3 | both));
}

void
ps_output_file_restrict (int fd, const char *const *inputs)
{
  struct stat own, input;
  mode_t mode;

  if (fstat (fd, &own) != 0 || !S_ISREG (own.st_mode) || own.st_uid != geteuid ())
    return;

  mode = own.st_mode & 07777;
  for (; inputs != NULL && *inputs != NULL; inputs++)
    {
      g_autofree char *header = g_build_filename (*inputs, "data", NULL);

      /* What came through a pipe, or has gone since, is taken to be private. */
      if (!stat_input (*inputs, &input))
        input = (struct stat){ 0 };
      mode = narrow (mode, own.st_gid, &input);
      if (S_ISDIR (input.st_mode) && stat (header, &input) == 0)
        mode = narrow (mode, own.st_gid, &input);
    }

  if (mode != (own.st_mode & 07777))
    fchmod (fd, mode);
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
ps_output_file_create (
    const char *path, const char *const *inputs, PsWriteFunc func, gpointer data, GError **error)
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

  if (!spares_recordings (path, target, inputs, error))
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
                     : open (draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode & 0600);
  ps_output_file_restrict (fd, inputs);

  written =
      fd >= 0 ? write_and_close (fd, TRUE, path, func, data, error) : fail (path, errno, error);

  /* Writing may have taken long enough for perf to start a recording there. */
  written = written && spares_recordings (path, target, inputs, error);
  if (written && nameless >= 0 && !give_name (nameless, draft))
    written = fail (path, errno, error);
  if (written && starts_with (target, pack_magics) && !starts_with (draft, pack_magics))
    written = refuse (path, error);
  if (written && g_rename (draft, target) != 0)
    written = fail (path, errno, error);

  if (nameless >= 0)
    close (nameless);
  if (!written)
    g_unlink (draft);
  return written;
}
