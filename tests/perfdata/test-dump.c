#include <stdlib.h>

#include "ps-dump.h"
#include "ps-test-random.h"

static const PsRawBranch branches[] = {
  { 0x11a3, 0x1188, .mispredicted = 1, .cycles = 30 },
  { 0x11d4, 0x1170, .predicted = 1, .cycles = 5, .type = PERF_BR_CALL },
};

static char *
dump (PsTestWriter *writer, const PsDumpOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PsFile) file = ps_file_open (ps_test_writer_save (writer), NULL, NULL, NULL, &error);
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream (&text, &size);

  g_assert_no_error (error);
  g_assert_true (ps_dump_write (file, options, out, NULL));
  fclose (out);
  return text;
}

static void
assert_holds (const char *text, const char *part)
{
  if (strstr (text, part) == NULL)
    g_error ("“%s” is not in:\n%s", part, text);
}

static void
test_layout (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_autofree char *text = NULL;

  ps_test_writer_add_event (writer, &(PsAttr){ .sample_type = PERF_SAMPLE_TIME });
  ps_test_writer_add_comm (writer, 5, 7, 8, "a\033b");
  text = dump (writer, &(PsDumpOptions){ 0 });
  g_assert_cmpstr (text, ==,
                   "0x100 [0x20]: event: 3\n"
                   ".\n"
                   ". ... raw event: size 32 bytes\n"
                   ".  0000: 03 00 00 00 02 00 20 00 07 00 00 00 08 00 00 00  ...... .........\n"
                   ".  0010: 61 1b 62 00 00 00 00 00 05 00 00 00 00 00 00 00  a.b.............\n"
                   "\n"
                   "5 0x100 [0x20]: PERF_RECORD_COMM: a\\x1bb:7/8\n"
                   "\n"
                   "Aggregated stats:\n"
                   "           TOTAL events:          1\n"
                   "            COMM events:          1\n");
}

static void
test_branches (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_BIG_ENDIAN | PS_TEST_COMPRESSED);
  g_autofree char *text = NULL;

  ps_test_writer_add_event (writer, &(PsAttr){ .sample_type = PERF_SAMPLE_BRANCH_STACK });
  ps_test_writer_add_event (writer,
                            &(PsAttr){ .sample_type = PERF_SAMPLE_BRANCH_STACK,
                                       .branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK });
  for (guint event = 0; event < 2; event++)
    ps_test_writer_add_sample (writer,
                               &(PsTestSample){ event, .branches = branches, .n_branches = 2 });
  ps_test_writer_add_sample (writer, &(PsTestSample){ .event = 1 });

  text = dump (writer, &(PsDumpOptions){ .types = &(guint32){ PERF_RECORD_SAMPLE }, .n_types = 1 });
  assert_holds (text, "... branch stack: nr:2\n"
                      ".....  0: 00000000000011a3 -> 0000000000001188 30 cycles M    0\n"
                      ".....  1: 00000000000011d4 -> 0000000000001170 5 cycles  P   0 CALL\n");
  assert_holds (text, "... branch callstack: nr:3\n"
                      ".....  0: 0000000000001188\n"
                      ".....  1: 00000000000011a3\n"
                      ".....  2: 00000000000011d4\n");
  assert_holds (text, "... branch callstack: nr:0\n ... event");
  assert_holds (text, "0x0 [0x48]: event: 9 (decompressed)\n");
  g_assert_null (strstr (text, "PERF_RECORD_COMPRESSED"));
}

static void
test_every_type (void)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PIPE | PS_TEST_BIG_ENDIAN);
  g_autofree char *text = NULL;

  ps_test_writer_add_event (writer, &(PsAttr){ .sample_type = PERF_SAMPLE_IP });
  ps_test_writer_add_mmap (writer, 0, 7, 0x1000, 0x2000, 0x3000, "/bin/demo");
  ps_test_writer_add_fork (writer, 0, 1, 2, 3, 4);
  ps_test_writer_add_record (writer, PERF_RECORD_NAMESPACES, 0, "wwq", 1, 1, G_MAXUINT64 - 1);
  ps_test_writer_add_record (writer, 99, 0, "");
  ps_test_writer_add_extras (writer);
  text = dump (writer, &(PsDumpOptions){ .no_hex = TRUE });

  assert_holds (text, "MMAP2 7/7: [0x1000(0x2000) @ 0x3000 08:01 0 0]: r-xp /bin/demo\n");
  assert_holds (text, "FORK(1:2):(3:4)\n");
  assert_holds (text, "dev: : malformed\n");
  assert_holds (text, "PERF_RECORD_UNKNOWN\n");
  assert_holds (text, "BUILD_ID pid: -1 <010203> /bin/demo\n");
  assert_holds (text, "EVENT_UPDATE id: 1000 name: renamed\n");
  assert_holds (text, "ID_INDEX nr: 1\n ... id: 1000  idx: 1  cpu: 1  tid: 8\n");
  assert_holds (text, "THREAD_MAP nr: 1\n ... thread: 8 thread name\n");
  assert_holds (text, "CPU_MAP nr: 2 cpus: 0 3\n");
  assert_holds (text, "tid: 7  cpu: 1\n... payload: size 8 bytes at 0x");
  assert_holds (text, "PERF_RECORD_SIMPLEPERF_DEBUG time: 0");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/dump/layout", test_layout);
  g_test_add_func ("/dump/branches", test_branches);
  g_test_add_func ("/dump/every-type", test_every_type);
  return g_test_run ();
}
