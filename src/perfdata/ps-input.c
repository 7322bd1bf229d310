/* From a path to seekable files of perf data: folders, pipes, and gzip and zstd wrappers. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-file-private.h"
#include "ps-shell.h"
#include "ps-text.h"
#include "ps-zstd.h"

#define COPY_SIZE (256 * 1024)

typedef enum
{
  WRAPPER_NONE,
  WRAPPER_GZIP,
  WRAPPER_ZSTD,
} Wrapper;

/* Copies a pipe or a wrapped file into a temporary one. */
typedef struct
{
  PsFile *file;
  GConverter *gzip;
  ZSTD_DCtx *zstd;
  gboolean at_boundary; /* between two gzip members or zstd frames */
  gboolean broken;
  guint8 *output;
  guint8 *head;
  int fd;
  guint64 n_read, n_written;
} Copy;

static Wrapper
find_wrapper (const guint8 *head, gsize size)
{
  PsCursor cursor = ps_cursor (head, size, G_BYTE_ORDER == G_BIG_ENDIAN);
  guint32 magic = ps_cursor_u32 (&cursor);

  if ((magic & 0xffffff) == 0x088b1f)
    return WRAPPER_GZIP;
  if (magic == ZSTD_MAGICNUMBER ||
      (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
    return WRAPPER_ZSTD;
  return WRAPPER_NONE;
}

gboolean
ps_file_check_inflation (const PsFile *self, guint64 packed, guint64 unpacked, GError **error)
{
  if (unpacked <= PS_INFLATION_ALLOWANCE + packed * PS_MAX_INFLATION)
    return TRUE;

  g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
               _ ("“%s” decompresses to more than %u times its size, which is over the limit"),
               self->display_name, PS_MAX_INFLATION);
  return FALSE;
}

static gboolean
is_foreign (const Copy *self, gsize size)
{
  return !ps_has_perf_magic (self->head, size) &&
         (self->file->wants == NULL || !self->file->wants (self->head, size));
}

static gboolean
copy_emit (Copy *self, const guint8 *bytes, gsize size, GError **error)
{
  /* A foreign stream may be endless, so it is refused as soon as it can be named. */
  if (self->n_written < PS_HEAD_SIZE)
    {
      gsize end = MIN (self->n_written + size, PS_HEAD_SIZE);

      memcpy (self->head + self->n_written, bytes, end - self->n_written);
      if ((end == PS_HEAD_SIZE || (self->n_written < PS_SNIFF_SIZE && end >= PS_SNIFF_SIZE)) &&
          is_foreign (self, end))
        return ps_file_fail_foreign (self->file, self->head, PS_SNIFF_SIZE, error);
    }

  self->n_written += size;
  return ps_file_check_inflation (self->file, self->n_read, self->n_written, error) &&
         ps_write_at (self->fd, bytes, size, self->n_written - size, error);
}

static gboolean
copy_gzip (Copy *self, const guint8 *bytes, gsize size, GError **error)
{
  gsize n_out = 0;

  while (size > 0 || (n_out == COPY_SIZE && !self->at_boundary))
    {
      gsize n_in = 0;
      GConverterResult result =
          g_converter_convert (self->gzip, bytes, size, self->output, COPY_SIZE,
                               G_CONVERTER_NO_FLAGS, &n_in, &n_out, NULL);

      if (result == G_CONVERTER_ERROR)
        {
          /* With no input left, the error only asks for more. */
          self->broken = size > 0;
          break;
        }

      bytes += n_in;
      size -= n_in;
      self->at_boundary = result == G_CONVERTER_FINISHED;
      if (self->at_boundary)
        g_converter_reset (self->gzip);
      if (!copy_emit (self, self->output, n_out, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
copy_zstd (Copy *self, const guint8 *bytes, gsize size, GError **error)
{
  ZSTD_inBuffer in = { bytes, size, 0 };
  ZSTD_outBuffer out = { self->output, COPY_SIZE, 0 };

  while (in.pos < in.size || (out.pos == out.size && !self->at_boundary))
    {
      gsize result;

      out.pos = 0;
      result = ps_zstd_decompress (self->zstd, &out, &in);
      self->broken = ZSTD_isError (result);
      if (self->broken)
        break;

      self->at_boundary = result == 0;
      if (!copy_emit (self, self->output, out.pos, error))
        return FALSE;
    }

  return TRUE;
}

/* Fills @buffer unless the input ends first. A pipe may stay silent, so the wait can be cancelled.
 */
static gssize
read_stream (
    PsFile *self, int fd, guint8 *buffer, gsize size, const PsProgress *progress, GError **error)
{
  GCancellable *cancellable = progress != NULL ? progress->cancellable : NULL;
  gsize done = 0;

  while (done < size)
    {
      GPollFD waits[2] = { { .fd = fd, .events = G_IO_IN } };
      gboolean has_second = g_cancellable_make_pollfd (cancellable, &waits[1]);
      int ready = g_poll (waits, has_second ? 2 : 1, -1);
      gssize got;

      if (has_second)
        g_cancellable_release_fd (cancellable);
      if (ps_progress_cancelled (progress, error))
        return -1;

      got = ready < 0 && errno == EINTR ? -1 : read (fd, buffer + done, size - done);
      if (got == 0)
        break;
      if (got > 0)
        done += got;
      else if (errno != EINTR && errno != EAGAIN)
        {
          int code = errno;

          g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
                       _ ("Could not read “%s”: %s"), self->display_name, g_strerror (code));
          return -1;
        }
    }

  return done;
}

static gboolean
copy_all (Copy *self, int fd, const PsProgress *progress, GError **error)
{
  g_autofree guint8 *input = g_malloc (COPY_SIZE);
  PsFile *file = self->file;
  Wrapper wrapper = WRAPPER_NONE;

  while (!self->broken)
    {
      gssize size = read_stream (file, fd, input, self->n_read == 0 ? PS_SNIFF_SIZE : COPY_SIZE,
                                 progress, error);

      if (size < 0)
        return FALSE;
      if (size == 0)
        break;

      if (self->n_read == 0)
        {
          wrapper = find_wrapper (input, size);
          if (wrapper == WRAPPER_GZIP)
            self->gzip = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
          else if (wrapper == WRAPPER_ZSTD)
            self->zstd = ps_zstd_new ();
        }

      self->n_read += size;
      ps_progress_report (
          progress, wrapper != WRAPPER_NONE ? _ ("Decompressing") : _ ("Receiving data"),
          file->info.size > 0 ? MIN (1.0, (double) self->n_read / file->info.size) : -1);
      if (!(wrapper == WRAPPER_GZIP   ? copy_gzip (self, input, size, error)
            : wrapper == WRAPPER_ZSTD ? copy_zstd (self, input, size, error)
                                      : copy_emit (self, input, size, error)))
        return FALSE;
    }

  file->info.size = MAX (file->info.size, self->n_read);
  file->info.compressed = wrapper != WRAPPER_NONE;
  if (wrapper != WRAPPER_NONE && (self->broken || !self->at_boundary))
    {
      const char *format = wrapper == WRAPPER_GZIP ? "gzip" : "zstd";

      if (self->n_written == 0)
        {
          g_set_error (error, PS_ERROR, PS_ERROR_CORRUPT,
                       _ ("“%s” is a %s file that is damaged or cut short, and nothing could be "
                          "decompressed"),
                       file->display_name, format);
          return FALSE;
        }

      ps_file_warn (file, TRUE,
                    _ ("The %s wrapper is damaged or cut short. The recording in it was read up to "
                       "offset %s."),
                    format, ps_offset_text (self->n_written).text);
    }

  return TRUE;
}

/* Takes @fd and returns another. */
static int
copy_to_temporary (PsFile *self, int fd, const PsProgress *progress, GError **error)
{
  Copy copy = { .file = self,
                .fd = ps_open_temporary (error),
                .output = g_malloc (COPY_SIZE),
                .head = g_malloc (PS_HEAD_SIZE) };

  if (copy.fd >= 0 && !copy_all (&copy, fd, progress, error))
    {
      close (copy.fd);
      copy.fd = -1;
    }

  g_clear_object (&copy.gzip);
  ZSTD_freeDCtx (copy.zstd);
  g_free (copy.output);
  g_free (copy.head);
  close (fd);
  return copy.fd;
}

static gboolean
add_part (PsFile *self, int fd, const char *name, GError **error)
{
  PsPart part;

  if (fd < 0 || !ps_part_init (&part, fd, name, error))
    return FALSE;

  g_array_append_val (self->parts, part);
  return TRUE;
}

/* Takes @fd. */
gboolean
ps_file_add_input (PsFile *self, int fd, const PsProgress *progress, GError **error)
{
  struct stat status;
  guint8 head[4];

  if (fstat (fd, &status) == 0 && S_ISREG (status.st_mode))
    {
      self->info.modified = status.st_mtime;
      self->info.size = status.st_size;
      if (pread (fd, head, sizeof head, 0) != sizeof head ||
          find_wrapper (head, sizeof head) == WRAPPER_NONE)
        return add_part (self, fd, NULL, error);
      lseek (fd, 0, SEEK_SET);
    }

  return add_part (self, copy_to_temporary (self, fd, progress, error), NULL, error);
}

static gboolean
fail_open (PsFile *self, const char *path, int code, GError **error)
{
  g_autofree char *name = ps_text_sanitize (path, -1);
  struct stat status;

  if (code == ENOENT && g_file_test ("/.flatpak-info", G_FILE_TEST_EXISTS))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("“%s” does not exist, or is in a folder that the sandbox hides, such as /tmp. "
                    "Recordings in your home folder can be opened."),
                 name);
  else if (code == ENOENT)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("“%s” does not exist"), name);
  else if (code == EACCES && stat (path, &status) == 0 && status.st_uid == 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                 _ ("“%s” belongs to root and you do not have permission to read it, as is usual "
                    "after “sudo perf record”. Make it yours with: sudo chown %s$USER %s"),
                 name, self->info.directory ? "-R " : "", self->command_path);
  else
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Could not open “%s”: %s"),
                 name, g_strerror (code));
  return FALSE;
}

/* A FIFO with no writer yet must not block here, where nothing can be cancelled. */
static int
open_for_reading (const char *path)
{
  const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  int fd = open (path, flags);
  struct rlimit limit;

  /* A --threads folder has a file for each CPU, which can be more than the soft limit. */
  if (fd < 0 && errno == EMFILE && getrlimit (RLIMIT_NOFILE, &limit) == 0)
    {
      limit.rlim_cur = limit.rlim_max;
      setrlimit (RLIMIT_NOFILE, &limit);
      fd = open (path, flags);
    }

  return fd;
}

static gboolean
open_standard_input (PsFile *self, const PsProgress *progress, GError **error)
{
  int fd;

  if (isatty (STDIN_FILENO))
    {
      g_set_error_literal (
          error, PS_ERROR, PS_ERROR_EMPTY,
          _ ("Standard input is a terminal. Pipe a recording into it, or name a file."));
      return FALSE;
    }

  fd = fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  if (fd < 0)
    return fail_open (self, self->display_name, errno, error);
  if (!ps_file_add_input (self, fd, progress, error))
    return FALSE;

  self->info.modified = 0;
  return TRUE;
}

gboolean
ps_file_open_path (PsFile *self, const char *path, const PsProgress *progress, GError **error)
{
  g_autofree char *inner = NULL;
  int fd;

  if (g_str_equal (path, "-"))
    return open_standard_input (self, progress, error);

  self->command_path = ps_shell_quote (path);
  self->info.directory = g_file_test (path, G_FILE_TEST_IS_DIR);
  if (self->info.directory)
    {
      if (access (path, R_OK | X_OK) != 0)
        return fail_open (self, path, errno, error);

      inner = g_build_filename (path, "data", NULL);
      if (!g_file_test (inner, G_FILE_TEST_IS_REGULAR))
        {
          g_set_error (error, PS_ERROR, PS_ERROR_FOREIGN,
                       _ ("“%s” is a folder, but not one from “perf record --threads”: it has no "
                          "file named “data”"),
                       self->display_name);
          return FALSE;
        }
      path = inner;
    }

  fd = open_for_reading (path);
  return fd >= 0 ? ps_file_add_input (self, fd, progress, error)
                 : fail_open (self, path, errno, error);
}

static int
compare_numbers (gconstpointer a, gconstpointer b)
{
  guint first = *(const guint *) a, second = *(const guint *) b;

  return (first > second) - (first < second);
}

/* The N of each data.N in @folder, rising. */
static GArray *
list_siblings (const char *folder)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GDir) dir = folder != NULL ? g_dir_open (folder, 0, NULL) : NULL;
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      guint64 number;

      if (g_str_has_prefix (name, "data.") && (name[5] != '0' || name[6] == '\0') &&
          g_ascii_string_to_unsigned (name + 5, 10, 0, G_MAXINT, &number, NULL))
        g_array_append_vals (numbers, &(guint){ number }, 1);
    }

  g_array_sort (numbers, compare_numbers);
  return numbers;
}

/* Adds the data.N files of a --threads folder. @path is the folder, its header file, or NULL. */
gboolean
ps_file_add_siblings (PsFile *self, const char *path, GError **error)
{
  g_autofree char *folder = NULL;
  g_autoptr (GArray) numbers = NULL;
  guint expected = 0;

  if (self->info.directory)
    folder = g_strdup (path);
  else if (!self->wants_siblings)
    return TRUE;
  else if (path != NULL && !g_str_equal (path, "-"))
    folder = g_path_get_dirname (path);

  numbers = list_siblings (folder);
  if (numbers->len == 0)
    {
      if (self->wants_siblings)
        ps_file_warn (
            self, TRUE,
            _ ("This recording was made with “perf record --threads”, but the files that hold its "
               "samples (data.0, data.1 and so on) are missing. Open the whole folder."));
      return TRUE;
    }

  self->info.directory = TRUE;
  ps_file_part (self, 0)->name = g_strdup ("data");
  for (guint i = 0; i < numbers->len; i++)
    {
      guint number = g_array_index (numbers, guint, i);
      g_autofree char *name = g_strdup_printf ("data.%u", number);
      g_autofree char *sibling = g_build_filename (folder, name, NULL);
      int fd = open_for_reading (sibling);

      if (fd < 0)
        return fail_open (self, sibling, errno, error);
      if (!add_part (self, fd, name, error))
        return FALSE;

      if (number != expected)
        ps_file_warn (self, TRUE,
                      _ ("The file data.%u is missing from the folder, and its samples with it."),
                      expected);
      expected = number + 1;
      self->info.size += ps_file_part (self, self->parts->len - 1)->size;
    }

  return TRUE;
}
