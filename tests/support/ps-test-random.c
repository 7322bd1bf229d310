#include "ps-test-random.h"

const PsTestForm ps_test_forms[] = {
  PS_TEST_PLAIN,
  PS_TEST_32_BIT,
  PS_TEST_VERSION_1,
  PS_TEST_LONG,
  PS_TEST_UNFINISHED,
  PS_TEST_PIPE,
  PS_TEST_PIPE | PS_TEST_LONG | PS_TEST_COMPRESSED2,
  PS_TEST_PIPE | PS_TEST_GZIP_WRAPPER,
  PS_TEST_COMPRESSED,
  PS_TEST_COMPRESSED2,
  PS_TEST_COMPRESSED | PS_TEST_UNFINISHED,
  PS_TEST_COMPRESSED | PS_TEST_GZIP_WRAPPER,
  PS_TEST_ZSTD_WRAPPER,
  PS_TEST_DIRECTORY,
  PS_TEST_DIRECTORY | PS_TEST_COMPRESSED,
  PS_TEST_DIRECTORY | PS_TEST_UNFINISHED,
};
const guint ps_test_n_forms = G_N_ELEMENTS (ps_test_forms);

static guint64
random_word (GRand *dice)
{
  guint64 high = g_rand_int (dice);

  return high << 32 | g_rand_int (dice);
}

static guint
below (GRand *dice, guint limit)
{
  return g_rand_int_range (dice, 0, limit);
}

static gpointer
keep (PsTestRecording *self, gpointer memory)
{
  g_ptr_array_add (self->storage, memory);
  return memory;
}

static gpointer
random_bytes (PsTestRecording *self, GRand *dice, gsize size)
{
  guint8 *bytes = keep (self, g_malloc (size + 1));

  for (gsize i = 0; i < size; i++)
    bytes[i] = g_rand_int (dice);
  return bytes;
}

static PsTestWords
random_words (PsTestRecording *self, GRand *dice, guint n)
{
  return (PsTestWords){ random_bytes (self, dice, n * sizeof (guint64)), n };
}

static void
add_event (PsTestRecording *self, GRand *dice)
{
  guint flags = g_rand_int (dice);
  PsAttr attr = { .index = self->attrs->len, .type = PERF_TYPE_RAW };

  attr.name = keep (self, g_strdup_printf ("event-%u", attr.index));
  attr.config = random_word (dice);
  attr.config1 = random_word (dice);
  attr.config2 = random_word (dice);
  attr.sample_period = random_word (dice);
  attr.sample_type = g_rand_int (dice) & ((PERF_SAMPLE_WEIGHT_STRUCT << 1) - 1);
  attr.read_format = below (dice, PERF_FORMAT_LOST << 1);
  attr.branch_sample_type = below (dice, PS_BRANCH_COUNTERS << 1);
  attr.sample_regs_user = below (dice, 0x1000) | G_GUINT64_CONSTANT (1) << 40;
  attr.sample_regs_intr = below (dice, 0x100) | 1;
  attr.sample_stack_user = below (dice, 8) == 0 ? 8192 : 64;
  attr.sample_max_stack = below (dice, 1000);
  attr.clockid = below (dice, 12);
  attr.freq = flags;
  attr.inherit = flags >> 1;
  attr.exclude_user = flags >> 2;
  attr.exclude_kernel = flags >> 3;
  attr.exclude_hv = flags >> 4;
  attr.exclude_host = flags >> 5;
  attr.exclude_guest = flags >> 6;
  attr.exclude_callchain_kernel = flags >> 7;
  attr.exclude_callchain_user = flags >> 8;
  attr.precise_ip = flags >> 9;
  attr.use_clockid = flags >> 11;
  attr.context_switch = flags >> 12;

  if (attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
    attr.sample_type &= ~(guint64) PERF_SAMPLE_WEIGHT;

  /* Events either all have an identifier, or agree on the fields around their id. */
  if (attr.index > 0)
    {
      guint64 first = g_array_index (self->attrs, PsAttr, 0).sample_type;
      guint64 shared = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID;

      if ((first & shared) == PERF_SAMPLE_ID)
        shared |= PS_TEST_USUAL | PERF_SAMPLE_ADDR | PERF_SAMPLE_STREAM_ID;
      attr.sample_type = (attr.sample_type & ~shared) | (first & shared);
    }

  g_array_append_val (self->attrs, attr);
  ps_test_writer_add_event (self->writer, &attr);
}

static void
add_sample (PsTestRecording *self, GRand *dice, guint64 time)
{
  PsTestSample sample = { .event = below (dice, self->attrs->len), .time = time };
  const PsAttr *attr = &g_array_index (self->attrs, PsAttr, sample.event);
  guint64 *const words[] = {
    &sample.ip,
    &sample.addr,
    &sample.stream_id,
    &sample.time_enabled,
    &sample.time_running,
    &sample.counter_lost,
    &sample.branch_hw_index,
    &sample.data_src,
    &sample.transaction,
    &sample.phys_addr,
    &sample.cgroup,
    &sample.data_page_size,
    &sample.code_page_size,
  };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    *words[i] = random_word (dice);

  sample.misc = 1 + below (dice, 5);
  sample.pid = 1 + below (dice, 4);
  sample.tid = 1 + below (dice, 8);
  sample.cpu = below (dice, 64);
  sample.period = 1 + below (dice, 100000);
  sample.weight = g_rand_int (dice);
  sample.weight2 = g_rand_int (dice);
  sample.weight3 = g_rand_int (dice);
  sample.counters =
      random_words (self, dice, attr->read_format & PERF_FORMAT_GROUP ? below (dice, 4) : 1);
  sample.callchain = random_words (self, dice, below (dice, 6));
  sample.raw_size = 4 + 8 * below (dice, 4);
  sample.raw = random_bytes (self, dice, sample.raw_size);
  sample.n_branches = below (dice, 4);
  sample.branches = random_bytes (self, dice, sample.n_branches * sizeof (PsRawBranch));
  sample.aux_size = 8 * below (dice, 3);
  sample.aux = random_bytes (self, dice, sample.aux_size);
  sample.intr_regs = random_words (self, dice, __builtin_popcountll (attr->sample_regs_intr));

  /* A kernel thread has neither. */
  if (below (dice, 4) != 0)
    {
      sample.user_regs = random_words (self, dice, __builtin_popcountll (attr->sample_regs_user));
      sample.stack_size = below (dice, 65);
      sample.stack = random_bytes (self, dice, sample.stack_size);
    }

  g_array_append_val (self->samples, sample);
  ps_test_writer_add_sample (self->writer, &sample);
}

static void
add_side_band (PsTestRecording *self, GRand *dice, guint64 time)
{
  PsSideBand band = { .kind = below (dice, PS_SIDE_BAND_CGROUP + 1), .time = time };
  guint length = below (dice, 20);
  char *name = keep (self, g_malloc0 (length + 1));

  for (guint i = 0; i < length; i++)
    name[i] = 1 + below (dice, 255);

  band.name = name;
  band.attr = &g_array_index (self->attrs, PsAttr, below (dice, self->attrs->len));
  band.misc = 1 + below (dice, 2);
  band.pid = 1 + below (dice, 4);
  band.tid = 1 + below (dice, 8);
  band.cpu = below (dice, 64);
  band.other_pid = 1 + below (dice, 4);
  band.other_tid = below (dice, 8);
  band.start = random_word (dice);
  band.length = g_rand_int (dice);
  band.page_offset = random_word (dice);
  band.inode = random_word (dice);
  band.count = g_rand_int (dice);
  band.cgroup = random_word (dice);
  band.executable = g_rand_boolean (dice);
  band.unregister = g_rand_boolean (dice);
  band.ksymbol_type = below (dice, 3);
  if (g_rand_boolean (dice))
    {
      const guint8 *bytes = random_bytes (self, dice, PS_BUILD_ID_MAX);

      band.build_id = ps_build_id (bytes, 1 + below (dice, PS_BUILD_ID_MAX));
    }

  g_array_append_val (self->side_band, band);
  ps_test_writer_add_side_band (self->writer, &band);
}

PsTestRecording *
ps_test_recording_new (guint32 seed, PsTestForm form, guint n_records)
{
  PsTestRecording *self = g_new0 (PsTestRecording, 1);
  g_autoptr (GRand) dice = g_rand_new_with_seed (seed);

  self->writer = ps_test_writer_new (form);
  self->attrs = g_array_new (FALSE, FALSE, sizeof (PsAttr));
  self->samples = g_array_new (FALSE, FALSE, sizeof (PsTestSample));
  self->side_band = g_array_new (FALSE, FALSE, sizeof (PsSideBand));
  self->storage = g_ptr_array_new_with_free_func (g_free);

  for (guint n = 1 + below (dice, 3); n > 0; n--)
    add_event (self, dice);

  for (guint i = 1; i <= n_records; i++)
    if (below (dice, 3) == 0)
      add_side_band (self, dice, i);
    else
      add_sample (self, dice, i);

  return self;
}

void
ps_test_recording_free (PsTestRecording *self)
{
  ps_test_writer_free (self->writer);
  g_array_unref (self->attrs);
  g_array_unref (self->samples);
  g_array_unref (self->side_band);
  g_ptr_array_unref (self->storage);
  g_free (self);
}

static void
add_extra_sections (PsTestWriter *writer)
{
  static const char meta_info[] = "simpleperf_version\0001.0\0event_type_info\0raw-x,4,1\0";

  ps_test_writer_add_section (writer, PS_HEADER_OS_RELEASE, "S", "6.1.0");
  ps_test_writer_add_section (writer, PS_HEADER_VERSION, "S", "6.1.7");
  ps_test_writer_add_section (writer, PS_HEADER_N_CPUS, "ww", 8, 4);
  ps_test_writer_add_section (writer, PS_HEADER_CPU_DESCRIPTION, "S", "Test CPU");
  ps_test_writer_add_section (writer, PS_HEADER_CPUID, "S", "GenuineIntel,6,85,4");
  ps_test_writer_add_section (writer, PS_HEADER_TOTAL_MEMORY, "q", (guint64) 1024);
  ps_test_writer_add_section (writer, PS_HEADER_COMMAND_LINE, "wSSS", 3, "perf", "", "record");
  ps_test_writer_add_section (writer, PS_HEADER_CPU_TOPOLOGY, "wSwSS", 1, "0-3", 2, "0-1", "2-3");
  ps_test_writer_add_section (writer, PS_HEADER_PMU_MAPPINGS, "wwS", 1, PERF_TYPE_RAW, "cpu");
  ps_test_writer_add_section (writer, PS_HEADER_CPU_PMU_CAPS, "wSS", 1, "branches", "16");
  ps_test_writer_add_section (writer, PS_HEADER_PMU_CAPS, "wwSSS", 1, 1, "branches", "32",
                              "cpu_core");
  ps_test_writer_add_section (writer, PS_HEADER_SIMPLEPERF_META_INFO, "d", meta_info,
                              (guint) sizeof meta_info - 1);
  ps_test_writer_add_group (writer, 0, 1);
  ps_test_writer_add_build_id (writer, PERF_RECORD_MISC_USER, "/bin/demo",
                               &(PsBuildId){ 3, { 1, 2, 3 } });
  ps_test_writer_add_tracepoint (writer, "sched", "name: sched_switch\nID: 42\nformat:\n");
}

void
ps_test_writer_add_extras (PsTestWriter *writer)
{
  static const guint8 zeros[64];
  const guint64 id = PS_TEST_ID (0), one = 1, eight = 8;

  add_extra_sections (writer);

  ps_test_writer_add_record (writer, PS_RECORD_EVENT_UPDATE, 0, "qqs",
                             (guint64) PS_EVENT_UPDATE_NAME, id, "renamed");
  ps_test_writer_add_record (writer, PS_RECORD_EVENT_TYPE, 0, "qs", one, "old:name");
  ps_test_writer_add_record (writer, PS_RECORD_ID_INDEX, 0, "qqqqq", one, id, one, one, eight);
  ps_test_writer_add_record (writer, PS_RECORD_THREAD_MAP, 0, "qqd", one, eight,
                             "thread name\0\0\0\0", 16);
  ps_test_writer_add_record (writer, PS_RECORD_CPU_MAP, 0, "hhhh", 0, 2, 0, 3);
  ps_test_writer_add_record (writer, PS_RECORD_STAT_CONFIG, 0, "qqq", one, one, eight);
  ps_test_writer_add_record (writer, PS_RECORD_AUXTRACE_INFO, 0, "wwq", 1, 0, eight);
  ps_test_writer_add_record (writer, PS_RECORD_AUXTRACE, 0, "qqqwwww", eight, one, one, 0, 7, 1, 0);
  ps_test_writer_add_bytes (writer, "a trace.", 8);
  ps_test_writer_add_record (writer, PS_RECORD_SIMPLEPERF_EVENT_ID, 0, "qqq", one, (guint64) 0,
                             eight);
  ps_test_writer_add_record (writer, PS_RECORD_SIMPLEPERF_SPLIT, 0, "whhw",
                             PS_RECORD_SIMPLEPERF_TRACING_DATA, 0, 12, 0);
  ps_test_writer_add_record (writer, PS_RECORD_SIMPLEPERF_SPLIT_END, 0, "");

  for (guint32 type = 1; type <= PS_RECORD_SIMPLEPERF_DEBUG; type++)
    if (ps_record_type_name (type) != NULL && type != PERF_RECORD_SAMPLE &&
        type != PS_RECORD_ATTR && type != PS_RECORD_COMPRESSED && type != PS_RECORD_COMPRESSED2)
      ps_test_writer_add_record (writer, type, 0, "dq", zeros, (guint) sizeof zeros, (guint64) 0);
}

void
ps_test_add_recording_seeds (GPtrArray *seeds)
{
  for (guint i = 0; i < 2 * ps_test_n_forms; i++)
    {
      PsTestForm form = ps_test_forms[i / 2] | (i % 2 ? PS_TEST_BIG_ENDIAN : 0);
      g_autoptr (PsTestRecording) recording = ps_test_recording_new (i, form, 8);

      if (form == PS_TEST_PLAIN || (form & ~PS_TEST_BIG_ENDIAN) == PS_TEST_PIPE)
        ps_test_writer_add_extras (recording->writer);
      g_ptr_array_add (seeds, ps_test_writer_to_bytes (recording->writer));
    }
}
