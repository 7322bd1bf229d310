/* What is refused and why, and inputs that are not plain files. */

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "ps-test-random.h"
#include "ps-test-reader.h"

#define BYTES(text) text, sizeof text - 1
#define NOBODY 65534

static void
assert_refused (const void *bytes, gsize size, PsError code, const char *says)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (ps_test_read_bytes (bytes, size, &error));
  g_assert_error (error, PS_ERROR, (int) code);
  if (strstr (error->message, says) == NULL)
    g_error ("“%s” is not in: %s", says, error->message);
}

static void
test_foreign (void)
{
  static const struct
  {
    const char *bytes;
    gsize size;
    const char *says;
  } files[] = {
    { BYTES ("\177ELF\2\1\1"), "ELF" },
    { BYTES ("\x5e\x97\xca\xfd\1\0\0\0"), "Sysprof" },
    { BYTES ("PK\3\4\0\0"), "zip" },
    { BYTES ("\3757zXZ\0"), "unxz" },
    { BYTES ("PSCOPE\r\n"), "Perfscope pack" },
    { BYTES ("version https://git-lfs.github.com/spec/v1\n"), "Git LFS" },
    { BYTES ("awk 1234 [001] 5678.123456:  250000 cpu-clock: \n"), "perf script" },
    { BYTES ("awk 1234  5678.123456: 1 cycles:\n\t    55d0 main+0x1 (/bin/awk)\n"), "perf script" },
    { BYTES ("# To display the perf.data header info, please use\n#\n# Samples: 4K\n"),
      "perf report" },
    { BYTES ("awk;main;run 12\n"), "folded stacks" },
    { BYTES ("{\"meta\": {}}"), "JSON" },
    { BYTES ("<!DOCTYPE html>"), "HTML" },
    { BYTES ("hello \xff\n"), "text file" },
    { BYTES ("\0\0\0\0\0\0\0\0\0"), "zeros" },
    { BYTES ("hello\nPERFILE2\x10\0\0\0\0\0\0\0"), "other bytes before" },
    { BYTES ("\1\2\3"), "not a perf recording" },
  };
  static const char tar[1024] = { 'a', [257] = 'u', 's', 't', 'a', 'r' };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    assert_refused (files[i].bytes, files[i].size, PS_ERROR_FOREIGN, files[i].says);

  assert_refused (tar, sizeof tar, PS_ERROR_FOREIGN, "tar archive");
  assert_refused (BYTES (""), PS_ERROR_EMPTY, "empty");
  assert_refused (BYTES ("PERFILE2\x68\0\0"), PS_ERROR_TRUNCATED, "after 11 bytes");
  assert_refused (BYTES ("PERFILE2\x10\0\0\0\0\0\0\0"), PS_ERROR_TRUNCATED, "no events");
  assert_refused (BYTES ("\x1f\x8b\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff"), PS_ERROR_CORRUPT,
                  "gzip");
}

static void
test_missing_and_folder (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *missing = g_build_filename (folder, "a\033[2J", NULL);
  g_autoptr (GError) error = NULL;

  g_assert_null (ps_file_open (missing, NULL, NULL, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_assert_nonnull (strstr (error->message, "a\\x1b[2J"));
  g_clear_error (&error);

  g_assert_null (ps_file_open (folder, NULL, NULL, NULL, &error));
  g_assert_error (error, PS_ERROR, PS_ERROR_FOREIGN);
  g_rmdir (folder);
}

static void
test_owned_by_root (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;

  if (geteuid () != 0)
    {
      g_test_skip ("Only root can make a file that belongs to root");
      return;
    }

  path = g_strdup ("/tmp/perfscope-test-XXXXXX");
  close (g_mkstemp (path));
  g_assert_no_errno (seteuid (NOBODY));
  g_assert_null (ps_file_open (path, NULL, NULL, NULL, &error));
  g_assert_no_errno (seteuid (0));
  g_unlink (path);

  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED);
  g_assert_nonnull (strstr (error->message, "belongs to root"));
  g_assert_nonnull (strstr (error->message, "sudo chown $USER /tmp/"));
}

typedef struct
{
  char *path;
  GBytes *bytes;
} Feed;

static gpointer
feed_fifo (gpointer data)
{
  Feed *feed = data;
  int fd = open (feed->path, O_WRONLY | O_CLOEXEC);
  gsize size;
  const void *bytes = g_bytes_get_data (feed->bytes, &size);

  g_assert_cmpint (write (fd, bytes, size), ==, size);
  close (fd);
  return NULL;
}

static gpointer
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_fifo (gconstpointer form)
{
  g_autoptr (PsTestRecording) recording = ps_test_recording_new (1, GPOINTER_TO_UINT (form), 3000);
  g_autoptr (GBytes) bytes = ps_test_writer_to_bytes (recording->writer);
  g_autofree char *path = g_strconcat (ps_test_writer_save (recording->writer), ".fifo", NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GPtrArray) samples = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (PsFile) file = NULL;
  Feed feed = { path, bytes };
  GThread *thread;

  g_assert_no_errno (mkfifo (path, 0600));
  thread = g_thread_new ("feed", feed_fifo, &feed);
  file = ps_file_open (path, NULL, NULL, NULL, &error);
  g_thread_join (thread);
  g_assert_no_error (error);
  samples = ps_test_read_samples (file);
  g_assert_cmpuint (samples->len, ==, recording->samples->len);

  /* With no writer it waits, until it is cancelled. */
  thread = g_thread_new ("cancel", cancel, cancellable);
  g_assert_null (ps_file_open (path, NULL, NULL, &(PsProgress){ cancellable }, &error));
  g_thread_join (thread);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_endless_device (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (ps_file_open ("/dev/zero", NULL, NULL, NULL, &error));
  g_assert_error (error, PS_ERROR, PS_ERROR_FOREIGN);
}

static void
test_too_many_events (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PIPE);
  g_autoptr (GBytes) most = NULL;
  g_autoptr (GBytes) more = NULL;
  g_autoptr (PsFile) file = NULL;

  for (guint i = 0; i < 65535; i++)
    ps_test_writer_add_event (writer, &(PsAttr){ 0 });
  most = ps_test_writer_to_bytes (writer);
  file = ps_test_read_bytes (g_bytes_get_data (most, NULL), g_bytes_get_size (most), NULL);
  g_assert_cmpuint (ps_file_find_attr (file, PS_TEST_ID (65534))->index, ==, 65534);

  ps_test_writer_add_event (writer, &(PsAttr){ 0 });
  more = ps_test_writer_to_bytes (writer);
  assert_refused (g_bytes_get_data (more, NULL), g_bytes_get_size (more), PS_ERROR_LIMIT,
                  "65535 events");
}

/* A zstd frame in which every 15 bytes stand for a record of 64 KiB. */
static void
test_decompression_bomb (void)
{
  static const guint8 frame[] = { 0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38 };
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PIPE);
  g_autoptr (GByteArray) packed = g_byte_array_new ();
  g_autoptr (GBytes) bytes = NULL;

  ps_test_writer_add_event (writer, &(PsAttr){ 0 });
  g_byte_array_append (packed, frame, sizeof frame);
  for (guint i = 0; i < 4000; i++)
    {
      /* A raw block with the header of a 65535-byte record, then a run for its body. */
      static const guint8 blocks[] = { 8 << 3, 0,    0,    50,   0,    0,    0, 0,
                                       0,      0xff, 0xff, 0xba, 0xff, 0x07, 0 };

      g_byte_array_append (packed, blocks, sizeof blocks);
    }

  ps_test_writer_add_record (writer, PS_RECORD_COMPRESSED, 0, "d", packed->data, packed->len);
  for (guint i = 0; i < 200; i++)
    ps_test_writer_add_record (writer, PS_RECORD_COMPRESSED, 0, "d", packed->data + sizeof frame,
                               packed->len - (guint) sizeof frame);

  bytes = ps_test_writer_to_bytes (writer);
  assert_refused (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), PS_ERROR_LIMIT,
                  "times its size");
}

static void
test_record_bomb (void)
{
  static const guint8 tiny[] = { PERF_RECORD_SAMPLE, 0, 0, 0, 0, 0, 8, 0 };
  g_autoptr (PsTestWriter) writer =
      ps_test_writer_new (PS_TEST_PIPE | PS_TEST_COMPRESSED | PS_TEST_ZSTD_WRAPPER);
  g_autoptr (GBytes) bytes = NULL;

  ps_test_writer_add_event (writer, &(PsAttr){ 0 });
  for (guint i = 0; i < 5000000; i++)
    ps_test_writer_add_bytes (writer, tiny, sizeof tiny);

  bytes = ps_test_writer_to_bytes (writer);
  assert_refused (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), PS_ERROR_LIMIT,
                  "records for each byte");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/input/foreign", test_foreign);
  g_test_add_func ("/input/missing-and-folder", test_missing_and_folder);
  g_test_add_func ("/input/owned-by-root", test_owned_by_root);
  g_test_add_data_func ("/input/fifo/pipe", GUINT_TO_POINTER (PS_TEST_PIPE), test_fifo);
  g_test_add_data_func ("/input/fifo/gzipped-file", GUINT_TO_POINTER (PS_TEST_GZIP_WRAPPER),
                        test_fifo);
  g_test_add_func ("/input/endless-device", test_endless_device);
  g_test_add_func ("/input/limits/events", test_too_many_events);
  g_test_add_func ("/input/limits/bytes", test_decompression_bomb);
  g_test_add_func ("/input/limits/records", test_record_bomb);
  return g_test_run ();
}
