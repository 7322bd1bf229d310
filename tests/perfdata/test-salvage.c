/* Cut, corrupt and changing files. */

#include <fcntl.h>
#include <unistd.h>

#include "ps-test-random.h"
#include "ps-test-reader.h"

#define SAMPLE_SIZE 48
#define DATA_OFFSET (PS_FILE_HEADER_SIZE + 8 + 128 + 16) /* with one event */

static PsTestWriter *
new_writer (PsTestForm form)
{
  PsTestWriter *writer = ps_test_writer_new (form);

  ps_test_writer_add_event (writer, &(PsAttr){ .name = "cycles", .sample_type = PS_TEST_USUAL });
  return writer;
}

static void
add_samples (PsTestWriter *writer, guint n)
{
  for (guint i = 0; i < n; i++)
    ps_test_writer_add_sample (
        writer, &(PsTestSample){ .pid = 7, .time = 1000 + i * 7919, .ip = i * 0x10001 });
}

static GByteArray *
plain_recording (PsTestForm form, guint n_samples)
{
  g_autoptr (PsTestWriter) writer = new_writer (form);

  add_samples (writer, n_samples);
  return g_bytes_unref_to_array (ps_test_writer_to_bytes (writer));
}

/* Returns the samples that were kept. */
static guint
salvage (const GByteArray *bytes, const char *warning)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PsFile) file = ps_test_read_bytes (bytes->data, bytes->len, &error);
  g_autoptr (GPtrArray) samples = NULL;

  g_assert_no_error (error);
  if (!ps_test_has_warning (file, warning))
    g_error ("No warning says “%s”", warning);
  samples = ps_test_read_samples (file);
  return samples->len;
}

static guint
salvage_written (PsTestWriter *writer, const char *warning)
{
  g_autoptr (GByteArray) bytes = g_bytes_unref_to_array (ps_test_writer_to_bytes (writer));

  return salvage (bytes, warning);
}

static void
test_prefixes (gconstpointer data)
{
  PsTestForm form = GPOINTER_TO_UINT (data);
  g_autoptr (PsTestRecording) recording = ps_test_recording_new (form + 2, form, 24);
  g_autoptr (GByteArray) bytes =
      g_bytes_unref_to_array (ps_test_writer_to_bytes (recording->writer));
  g_autoptr (PsFile) whole = ps_test_read_bytes (bytes->data, bytes->len, NULL);
  g_autoptr (GPtrArray) all = ps_test_read_samples (whole);
  guint step = bytes->len / 3000 + 1, n_before = 0;

  for (guint size = 0; size < bytes->len; size += step)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (PsFile) file = ps_test_read_bytes (bytes->data, size, &error);
      g_autoptr (GPtrArray) samples = NULL;

      if (file == NULL)
        {
          g_assert_true (error->domain == PS_ERROR);
          g_assert_cmpuint (n_before, ==, 0);
          continue;
        }

      samples = ps_test_read_samples (file);
      g_assert_cmpuint (samples->len, >=, n_before);
      g_assert_cmpuint (samples->len, <=, all->len);
      for (guint i = 0; i < samples->len; i++)
        g_assert_true (g_bytes_equal (samples->pdata[i], all->pdata[i]));

      /* Only a bare pipe can end between two records and leave no trace of it. */
      if (!(form & PS_TEST_PIPE))
        g_assert_true (ps_file_get_info (file)->damaged);
      n_before = samples->len;
    }
}

static void
test_cut_keeps_every_whole_record (void)
{
  g_autoptr (GByteArray) bytes = plain_recording (PS_TEST_PLAIN, 6);

  for (guint kept = 6 * SAMPLE_SIZE - 1; kept > 0; kept--)
    {
      g_autofree char *offset =
          g_strdup_printf ("offset 0x%x", DATA_OFFSET + kept / SAMPLE_SIZE * SAMPLE_SIZE);

      g_byte_array_set_size (bytes, DATA_OFFSET + kept);
      g_assert_cmpuint (salvage (bytes, offset), ==, kept / SAMPLE_SIZE);
    }
}

static void
test_bad_header (void)
{
  static const struct
  {
    guint at;
    guint8 low, high;
    guint n_kept;
  } changes[] = {
    { 6, 0, 0, 99 },       /* no size */
    { 6, 0xff, 0xff, 99 }, /* a size beyond the end */
    { 6, 200, 0, 100 },    /* a size that hides the next records */
    { 6, 20, 0, 100 },     /* too short: the loader counts it as malformed */
    { 0, 0, 0, 99 },       /* no type */
    { 2, 0xff, 0xff, 99 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      g_autoptr (GByteArray) bytes = plain_recording (PS_TEST_PLAIN, 100);
      g_autofree char *resumed =
          g_strdup_printf ("went on at offset 0x%x", DATA_OFFSET + 51 * SAMPLE_SIZE);
      guint8 *field = bytes->data + DATA_OFFSET + 50 * SAMPLE_SIZE + changes[i].at;

      field[0] = changes[i].low;
      field[1] = changes[i].high;
      g_assert_cmpuint (salvage (bytes, resumed), ==, changes[i].n_kept);
    }
}

static void
test_junk_between_records (void)
{
  static const guint sizes[] = { 1, 7, 13, 4096, 1500001 };
  static const PsTestForm forms[] = { PS_TEST_PLAIN, PS_TEST_PIPE | PS_TEST_BIG_ENDIAN,
                                      PS_TEST_COMPRESSED };

  for (guint i = 0; i < G_N_ELEMENTS (sizes) * G_N_ELEMENTS (forms); i++)
    {
      g_autoptr (PsTestWriter) writer = new_writer (forms[i % G_N_ELEMENTS (forms)]);
      guint size = sizes[i / G_N_ELEMENTS (forms)];
      g_autofree guint8 *junk = memset (g_malloc (size), 0xa5, size);

      add_samples (writer, 20);
      ps_test_writer_add_bytes (writer, junk, size);
      add_samples (writer, 30);
      g_assert_cmpuint (salvage_written (writer, "damaged"), ==, 50);
    }
}

static void
test_much_damage (void)
{
  g_autoptr (PsTestWriter) writer = new_writer (PS_TEST_PLAIN);

  for (guint i = 0; i < 5000; i++)
    {
      ps_test_writer_add_bytes (writer, "\0\0\0\0\0\0\0", 8);
      add_samples (writer, 4);
    }

  g_assert_cmpuint (salvage_written (writer, "in 4990 more places"), ==, 20000);
}

/* Big enough to be prescanned, and its stack copies are full of what looks like samples. */
static void
test_decoys (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_autoptr (PsTestWriter) decoy = ps_test_writer_new (PS_TEST_UNFINISHED);
  PsAttr attr = { .sample_type = PERF_SAMPLE_STACK_USER };
  g_autoptr (GByteArray) stack = NULL;

  ps_test_writer_add_event (writer, &attr);
  ps_test_writer_add_event (decoy, &attr);
  add_samples (decoy, 3500);
  stack = g_bytes_unref_to_array (ps_test_writer_to_bytes (decoy));

  for (guint i = 0; i < 700; i++)
    {
      ps_test_writer_add_sample (writer,
                                 &(PsTestSample){ .stack = stack->data, .stack_size = stack->len });
      if (i == 100)
        ps_test_writer_add_record (writer, 50, 0, "");
    }

  g_assert_cmpuint (salvage_written (writer, "1 record of an unknown type"), ==, 700);
}

static void
test_damage_in_big_file (void)
{
  g_autoptr (GByteArray) bytes = plain_recording (PS_TEST_PLAIN, 400000);
  g_autoptr (PsFile) file = NULL;

  bytes->data[DATA_OFFSET + 20000 * SAMPLE_SIZE + 6] = 0;
  bytes->data[DATA_OFFSET + 380000 * SAMPLE_SIZE + 6] = 200;
  file = ps_test_read_bytes (bytes->data, bytes->len, NULL);
  g_assert_cmpuint (ps_file_get_n_slots (file), ==, 399999);
  g_assert_cmpuint (ps_file_get_info (file)->warnings->len, ==, 2);
}

static void
test_unknown_and_malformed (void)
{
  g_autoptr (PsTestWriter) writer = new_writer (PS_TEST_PLAIN);

  ps_test_writer_add_record (writer, 50, 0, "q", (guint64) 1);
  add_samples (writer, 1);
  ps_test_writer_add_record (writer, 40000, 0, "w", 1);
  ps_test_writer_add_record (writer, PERF_RECORD_MMAP2, 0, "ww", 1, 1);
  add_samples (writer, 1);

  g_assert_cmpuint (
      salvage_written (
          writer, "2 records of unknown types were skipped, the first of type 50 at offset 0x100"),
      ==, 2);
  g_assert_cmpuint (salvage_written (writer, "1 malformed record was skipped, of type MMAP2"), ==,
                    2);
}

static void
test_text_after_pipe (void)
{
  static const char text[] = "[ perf record: Woken up 1 times to write data ]\n";
  g_autoptr (GByteArray) bytes = plain_recording (PS_TEST_PIPE, 3);
  g_autoptr (PsFile) file = NULL;

  g_byte_array_append (bytes, (const guint8 *) text, strlen (text));
  g_assert_cmpuint (salvage (bytes, "followed by text"), ==, 3);
  file = ps_test_read_bytes (bytes->data, bytes->len, NULL);
  g_assert_false (ps_file_get_info (file)->damaged);
}

static void
test_broken_compression (void)
{
  g_autoptr (GByteArray) bytes = plain_recording (PS_TEST_COMPRESSED, 1000);
  static const guint8 round[] = { PS_RECORD_FINISHED_ROUND, 0, 0, 0, 0, 0, 8, 0 };
  guint8 *second = (guint8 *) memmem (bytes->data, bytes->len, round, sizeof round) + sizeof round;

  /* The header of the first block after the first 3001 bytes. */
  memset (second + PS_RECORD_HEADER_SIZE, 0xff, 3);

  /* With one core, nothing is decompressed ahead of the reader. */
  for (const char *const *threads = (const char *[]){ "1", "2", NULL }; *threads != NULL; threads++)
    {
      g_setenv ("PERFSCOPE_THREADS", *threads, TRUE);
      g_assert_cmpuint (salvage (bytes, "cannot be decompressed"), ==, 3001 / SAMPLE_SIZE);
    }
  g_unsetenv ("PERFSCOPE_THREADS");
}

static void
test_foreign_record_in_compression (void)
{
  g_autoptr (PsTestWriter) writer = new_writer (PS_TEST_COMPRESSED);

  add_samples (writer, 5);
  ps_test_writer_add_record (writer, PS_RECORD_SIMPLEPERF_SPLIT_END, 0, "");
  add_samples (writer, 5);
  g_assert_cmpuint (salvage_written (writer, "are damaged"), ==, 10);
}

static void
test_damaged_section (void)
{
  g_autoptr (PsTestWriter) writer = new_writer (PS_TEST_PLAIN);

  add_samples (writer, 2);
  ps_test_writer_add_section (writer, PS_HEADER_COMMAND_LINE, "ww", G_MAXUINT32, G_MAXUINT32);
  g_assert_cmpuint (salvage_written (writer, "The CMDLINE section"), ==, 2);
}

static void
test_damaged_data_offset (void)
{
  g_autoptr (GByteArray) bytes = plain_recording (PS_TEST_PLAIN, 10);

  memset (bytes->data + 42, 0xff, 2);
  g_assert_cmpuint (salvage (bytes, "where its records"), ==, 10);
}

static void
test_missing_part (void)
{
  g_autoptr (PsTestWriter) writer = new_writer (PS_TEST_DIRECTORY);
  g_autoptr (PsFile) by_header = NULL;
  g_autoptr (PsFile) file = NULL;
  g_autofree char *header = NULL;
  g_autofree char *part = NULL;

  add_samples (writer, 9);
  header = g_build_filename (ps_test_writer_save (writer), "data", NULL);
  by_header = ps_file_open (header, NULL, NULL, NULL, NULL);
  g_assert_cmpuint (ps_file_get_n_slots (by_header), ==, 9);

  part = g_strconcat (header, ".0", NULL);
  g_assert_no_errno (unlink (part));
  file = ps_file_open (header, NULL, NULL, NULL, NULL);
  g_assert_cmpuint (ps_file_get_n_slots (file), ==, 6);
  g_assert_true (ps_test_has_warning (file, "data.0 is missing"));

  g_assert_cmpuint (salvage_written (writer, "Open the whole folder"), ==, 3);
}

static void
assert_changed (PsFile *file)
{
  g_autoptr (PsChunkReader) reader = ps_chunk_reader_new (file);
  g_autoptr (GError) error = NULL;
  g_auto (PsChunk) chunk = { 0 };

  g_assert_false (ps_chunk_reader_next (reader, &chunk, &error));
  g_assert_error (error, PS_ERROR, PS_ERROR_CHANGED);
}

static void
test_shrinks (gconstpointer form)
{
  g_autoptr (GByteArray) bytes = plain_recording (GPOINTER_TO_UINT (form), 100);
  int fd = ps_test_open_bytes (bytes->data, bytes->len);
  g_autoptr (PsFile) file = ps_file_open_fd (fd, "test.data", NULL, NULL, NULL, NULL);
  g_autoptr (GError) error = NULL;
  PsRecord record;

  g_assert_no_errno (ftruncate (fd, DATA_OFFSET + 100));
  assert_changed (file);
  g_assert_null (ps_file_read_record (file, DATA_OFFSET, &record, NULL, &error));
  g_assert_error (error, PS_ERROR, PS_ERROR_CHANGED);
}

static void
test_overwritten (void)
{
  static const guint8 tiny[] = { PERF_RECORD_SAMPLE, 0, 0, 0, 0, 0, 8, 0 };
  g_autoptr (GByteArray) bytes = plain_recording (PS_TEST_PLAIN, 100);
  int fd = ps_test_open_bytes (bytes->data, bytes->len);
  g_autoptr (PsFile) file = ps_file_open_fd (fd, "test.data", NULL, NULL, NULL, NULL);

  /* A recorder that goes on writing changes nothing that was read. */
  g_assert_cmpint (pwrite (fd, tiny, sizeof tiny, bytes->len), ==, sizeof tiny);
  g_ptr_array_unref (ps_test_read_samples (file));

  /* Six samples where there was one would overflow the chunk's slots. */
  for (guint at = 0; at < SAMPLE_SIZE; at += sizeof tiny)
    g_assert_cmpint (pwrite (fd, tiny, sizeof tiny, DATA_OFFSET + at), ==, sizeof tiny);
  assert_changed (file);

  /* The same shape with other contents. */
  bytes->data[DATA_OFFSET + 99 * SAMPLE_SIZE + 24]++;
  g_assert_cmpint (pwrite (fd, bytes->data, bytes->len, 0), ==, bytes->len);
  assert_changed (file);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  for (guint i = 0; i < ps_test_n_forms; i++)
    {
      PsTestForm form = ps_test_forms[i] | (i % 2 ? PS_TEST_BIG_ENDIAN : 0);
      g_autofree char *name = g_strdup_printf ("/salvage/prefixes/form-%03x", form);

      if (!(form & PS_TEST_DIRECTORY))
        g_test_add_data_func (name, GUINT_TO_POINTER (form), test_prefixes);
    }

  g_test_add_func ("/salvage/cut", test_cut_keeps_every_whole_record);
  g_test_add_func ("/salvage/bad-header", test_bad_header);
  g_test_add_func ("/salvage/junk", test_junk_between_records);
  g_test_add_func ("/salvage/much-damage", test_much_damage);
  g_test_add_func ("/salvage/decoys", test_decoys);
  g_test_add_func ("/salvage/big-file", test_damage_in_big_file);
  g_test_add_func ("/salvage/unknown-and-malformed", test_unknown_and_malformed);
  g_test_add_func ("/salvage/text-after-pipe", test_text_after_pipe);
  g_test_add_func ("/salvage/broken-compression", test_broken_compression);
  g_test_add_func ("/salvage/foreign-record-in-compression", test_foreign_record_in_compression);
  g_test_add_func ("/salvage/damaged-section", test_damaged_section);
  g_test_add_func ("/salvage/damaged-data-offset", test_damaged_data_offset);
  g_test_add_func ("/salvage/missing-part", test_missing_part);
  g_test_add_data_func ("/salvage/shrinks/plain", GUINT_TO_POINTER (PS_TEST_PLAIN), test_shrinks);
  g_test_add_data_func ("/salvage/shrinks/compressed", GUINT_TO_POINTER (PS_TEST_COMPRESSED),
                        test_shrinks);
  g_test_add_func ("/salvage/overwritten", test_overwritten);
  return g_test_run ();
}
