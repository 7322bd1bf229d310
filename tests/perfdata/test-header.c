/* Header sections, event names, and the notices that are not about damage. */

#include "ps-data-source.h"
#include "ps-test-random.h"
#include "ps-test-reader.h"

static PsFile *
open_written (PsTestWriter *writer)
{
  g_autoptr (GError) error = NULL;
  PsFile *file = ps_file_open (ps_test_writer_save (writer), NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  return file;
}

static void
test_sections (gconstpointer form)
{
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (GPOINTER_TO_UINT (form));
  g_autoptr (PsFile) file = NULL;
  const PsBuildIdEntry *entry;
  const PsFileInfo *info;

  ps_test_writer_add_event (writer, &(PsAttr){ .name = "first", .type = PERF_TYPE_RAW });
  ps_test_writer_add_event (writer, &(PsAttr){ .type = PERF_TYPE_TRACEPOINT, .config = 42 });
  ps_test_writer_add_event (writer, &(PsAttr){ .type = PERF_TYPE_TRACEPOINT, .config = 1 });
  ps_test_writer_add_section (writer, PS_HEADER_HOSTNAME, "S", "host\033]0;\xff");
  ps_test_writer_add_section (writer, PS_HEADER_ARCH, "S", "s390x");
  ps_test_writer_add_extras (writer);
  ps_test_writer_add_group (writer, 1, 2);
  file = open_written (writer);
  info = ps_file_get_info (file);

  g_assert_cmpstr (info->hostname, ==, "host\\x1b]0;\\xff");
  g_assert_cmpstr (info->os_release, ==, "6.1.0");
  g_assert_cmpstr (info->perf_version, ==, "6.1.7");
  g_assert_cmpstr (info->cpu_description, ==, "Test CPU");
  g_assert_cmpstr (info->cpuid, ==, "GenuineIntel,6,85,4");
  g_assert_cmpstrv (info->command_line, ((const char *[]){ "perf", "", "record", NULL }));
  g_assert_cmpint (info->arch, ==, PS_ARCH_S390);
  g_assert_cmpuint (info->n_cpus, ==, 4);
  g_assert_cmpuint (info->n_cores, ==, 2);
  g_assert_cmpuint (info->n_packages, ==, 1);
  g_assert_cmpuint (info->total_memory, ==, 1 << 20);
  g_assert_cmpuint (info->lbr_depth, ==, 32);

  g_assert_cmpuint (info->build_ids->len, ==, 1);
  entry = &g_array_index (info->build_ids, PsBuildIdEntry, 0);
  g_assert_cmpstr (entry->path, ==, "/bin/demo");
  g_assert_cmpmem (entry->build_id.bytes, entry->build_id.size, "\1\2\3", 3);
  g_assert_cmpuint (entry->cpumode, ==, PERF_RECORD_MISC_USER);

  g_assert_cmpstr (ps_file_get_attr (file, 0)->name, ==, "renamed");
  g_assert_cmpstr (ps_file_get_attr (file, 0)->pmu, ==, "cpu");
  g_assert_cmpstr (ps_file_get_attr (file, 1)->name, ==, "sched:sched_switch");
  g_assert_cmpstr (ps_file_get_attr (file, 2)->name, ==, "old:name");
  g_assert_cmpuint (ps_file_get_attr (file, 2)->leader, ==, 1);
  g_assert_true (ps_file_find_attr (file, 8) == ps_file_get_attr (file, 0));
  g_assert_null (ps_file_find_attr (file, 9));

  g_assert_true (ps_test_has_warning (file, "(Intel PT)"));
  g_assert_true (ps_test_has_warning (file, "perf inject --itrace"));
}

static void
test_made_up_names (void)
{
  static const struct
  {
    PsAttr attr;
    const char *name;
  } events[] = {
    { { .type = PERF_TYPE_HARDWARE }, "cycles" },
    { { .type = PERF_TYPE_HARDWARE,
        .config = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .precise_ip = 2 },
      "instructions:upp" },
    { { .type = PERF_TYPE_SOFTWARE, .config = 10 }, "bpf-output" },
    { { .type = PERF_TYPE_HW_CACHE, .config = 0x10000 }, "L1-dcache-load-misses" },
    { { .type = PERF_TYPE_HW_CACHE, .config = 0x102 }, "LLC-stores" },
    { { .type = PERF_TYPE_RAW, .config = 0xc4, .exclude_host = 1 }, "rc4:G" },
    { { .type = PERF_TYPE_BREAKPOINT, .config1 = 0x1000, .bp_type = 3 }, "mem:0x1000:rw" },
    { { .type = PERF_TYPE_TRACEPOINT, .config = 7 }, "tracepoint 7" },
    { { .type = 11, .config = 16, .pmu = "ibs_op" }, "ibs_op/config=0x10/" },
    { { .type = 12, .config = 16 }, "type 12 config 0x10" },
    { { .type = PERF_TYPE_HARDWARE, .config = G_GUINT64_CONSTANT (11) << 32, .precise_ip = 1 },
      "ibs_op/cycles/p" },
  };
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_autoptr (PsFile) file = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (events); i++)
    ps_test_writer_add_event (writer, &events[i].attr);

  file = open_written (writer);
  for (guint i = 0; i < G_N_ELEMENTS (events); i++)
    g_assert_cmpstr (ps_file_get_attr (file, i)->name, ==, events[i].name);
}

static void
test_simpleperf (void)
{
  static const char info[] =
      "event_type_info\0cpu-cycles,0,0\ncs-etm,8,0\0simpleperf_version\0001.2\0";
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_autoptr (PsFile) file = NULL;

  ps_test_writer_add_event (writer, &(PsAttr){ .type = PERF_TYPE_HARDWARE });
  ps_test_writer_add_event (writer, &(PsAttr){ .type = 8 });
  ps_test_writer_add_section (writer, PS_HEADER_SIMPLEPERF_META_INFO, "d", info,
                              (guint) sizeof info - 1);
  ps_test_writer_add_record (writer, PS_RECORD_SIMPLEPERF_SPLIT, 0, "whhwd", PS_RECORD_TRACING_DATA,
                             0, 0, 6, "abc", 3);
  ps_test_writer_add_record (writer, PS_RECORD_SIMPLEPERF_SPLIT, 0, "d", "def", 3);
  ps_test_writer_add_record (writer, PS_RECORD_SIMPLEPERF_SPLIT_END, 0, "");
  file = open_written (writer);

  g_assert_cmpstr (ps_file_get_attr (file, 0)->name, ==, "cycles");
  g_assert_cmpstr (ps_file_get_attr (file, 1)->name, ==, "cs-etm");
  g_assert_cmpstr (ps_file_get_info (file)->perf_version, ==, "simpleperf 1.2");
  g_assert_cmpmem (g_bytes_get_data (ps_file_get_info (file)->tracing_data, NULL),
                   g_bytes_get_size (ps_file_get_info (file)->tracing_data), "abcdef", 6);
  g_assert_cmpuint (ps_file_get_info (file)->warnings->len, ==, 0);
}

static void
test_guessed_arch (void)
{
  for (guint with_registers = 0; with_registers < 2; with_registers++)
    {
      g_autoptr (PsTestWriter) writer = ps_test_writer_new (
          PS_TEST_UNFINISHED | (G_BYTE_ORDER == G_BIG_ENDIAN ? PS_TEST_BIG_ENDIAN : 0));
      g_autoptr (PsFile) file = NULL;

      ps_test_writer_add_event (writer,
                                &(PsAttr){ .sample_regs_user = with_registers ? 0xffff : 0 });
      file = open_written (writer);
      g_assert_null (ps_file_get_info (file)->machine);
      g_assert_cmpint (ps_file_get_info (file)->arch, ==,
                       with_registers ? PS_ARCH_ARM : ps_arch_of_host ());
    }
}

static void
test_late_event (void)
{
  static const guint8 zeros[24];
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PIPE);
  g_autoptr (PsFile) file = NULL;

  /* A sample with three counters, then the event that says so. */
  ps_test_writer_add_record (writer, PERF_RECORD_SAMPLE, 0, "qd", (guint64) 3, zeros, 24);
  ps_test_writer_add_record (writer, PS_RECORD_ATTR, 0, "wwqqqqd", 0, 64, (guint64) 0, (guint64) 1,
                             (guint64) PERF_SAMPLE_READ, (guint64) PERF_FORMAT_GROUP, zeros, 24);
  file = open_written (writer);
  g_assert_cmpuint (ps_file_get_n_slots (file), ==, 3);
  g_ptr_array_unref (ps_test_read_samples (file));
}

static void
test_data_source (void)
{
  static const struct
  {
    guint64 data_src;
    PsMemoryLevel level;
    const char *text;
  } sources[] = {
    { 0, PS_MEMORY_LEVEL_UNKNOWN, "" },
    { 0x1e05080021, PS_MEMORY_LEVEL_UNKNOWN, "" },
    { 0x68100142, PS_MEMORY_LEVEL_L1, "op load, level L1 hit, snoop none, tlb L1 or L2 hit" },
    { PERF_MEM_S (OP, STORE) | PERF_MEM_S (LVL, L1) | PERF_MEM_S (LVL, MISS) |
          PERF_MEM_S (LOCK, LOCKED),
      PS_MEMORY_LEVEL_L1, "op store, level L1 miss, lock locked" },
    { PERF_MEM_S (LVL, REM_RAM2), PS_MEMORY_LEVEL_REMOTE_RAM, "level remote RAM" },
    { PERF_MEM_S (LVLNUM, RAM) | PERF_MEM_S (REMOTE, REMOTE), PS_MEMORY_LEVEL_REMOTE_RAM,
      "level remote RAM" },
    { PERF_MEM_S (LVLNUM, L3) | PERF_MEM_S (REMOTE, REMOTE) | PERF_MEM_S (SNOOP, HITM),
      PS_MEMORY_LEVEL_REMOTE_CACHE, "level remote cache, snoop hit modified" },
    { PERF_MEM_S (TLB, WK) | PERF_MEM_S (TLB, MISS) | PERF_MEM_S (BLK, ADDR),
      PS_MEMORY_LEVEL_UNKNOWN, "tlb walker miss, blocked address" },
    { G_GUINT64_CONSTANT (7) << PERF_MEM_LVLNUM_SHIFT, PS_MEMORY_LEVEL_L0, "level L0" },
    { PERF_MEM_S (LVLNUM, RAM) | PERF_MEM_S (HOPS, 2) | G_GUINT64_CONSTANT (9) << 46,
      PS_MEMORY_LEVEL_RAM, "level RAM, region memory 1, hops another socket" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    {
      g_autofree char *text = ps_data_source_to_string (sources[i].data_src);

      g_assert_cmpstr (text, ==, sources[i].text);
      g_assert_cmpint (ps_data_source_get_level (sources[i].data_src), ==, sources[i].level);
    }

  g_assert_null (ps_branch_get_type_name (&(PsRawBranch){ .type = PERF_BR_UNKNOWN }));
  g_assert_cmpstr (ps_branch_get_type_name (&(PsRawBranch){ .type = PERF_BR_NO_TX }), ==, "NO_TX");
  g_assert_cmpstr (ps_branch_get_type_name (&(PsRawBranch){ .type = PERF_BR_EXTEND_ABI,
                                                            .new_type = PERF_BR_NEW_FAULT_DATA }),
                   ==, "FAULT_DATA");
  g_assert_null (
      ps_branch_get_type_name (&(PsRawBranch){ .type = PERF_BR_EXTEND_ABI, .new_type = 15 }));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/header/sections/file", GUINT_TO_POINTER (PS_TEST_PLAIN), test_sections);
  g_test_add_data_func ("/header/sections/big-endian-32",
                        GUINT_TO_POINTER (PS_TEST_BIG_ENDIAN | PS_TEST_32_BIT), test_sections);
  g_test_add_data_func ("/header/sections/pipe",
                        GUINT_TO_POINTER (PS_TEST_PIPE | PS_TEST_BIG_ENDIAN), test_sections);
  g_test_add_func ("/header/made-up-names", test_made_up_names);
  g_test_add_func ("/header/simpleperf", test_simpleperf);
  g_test_add_func ("/header/guessed-arch", test_guessed_arch);
  g_test_add_func ("/header/late-event", test_late_event);
  g_test_add_func ("/header/data-source", test_data_source);
  return g_test_run ();
}
