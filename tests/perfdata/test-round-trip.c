/* Whatever the test writer produces reads back equal, in either byte order and every container. */

#include "ps-test-random.h"
#include "ps-test-reader.h"

#define N_SEEDS 12

/* @got is @want when the sample has @bit, and @otherwise when not. */
#define ASSERT_FIELD(bit, got, want, otherwise)                                                    \
  g_assert_cmpint ((got), ==, type & (bit) ? (gint64) (want) : (gint64) (otherwise))
#define ASSERT_WORD(bit, name) ASSERT_FIELD (bit, got->name, want->name, 0)
#define ASSERT_SAME(name) g_assert_cmpint (got->name, ==, want->name)

typedef struct
{
  const PsTestRecording *recording;
  guint n_seen;
} SideBandCheck;

static void
assert_attr (const PsAttr *got, const PsAttr *want)
{
  ASSERT_SAME (index);
  ASSERT_SAME (type);
  ASSERT_SAME (config);
  ASSERT_SAME (config1);
  ASSERT_SAME (config2);
  ASSERT_SAME (sample_period);
  ASSERT_SAME (read_format);
  ASSERT_SAME (branch_sample_type);
  ASSERT_SAME (sample_regs_user);
  ASSERT_SAME (sample_regs_intr);
  ASSERT_SAME (sample_stack_user);
  ASSERT_SAME (sample_max_stack);
  ASSERT_SAME (clockid);
  ASSERT_SAME (freq);
  ASSERT_SAME (inherit);
  ASSERT_SAME (exclude_user);
  ASSERT_SAME (exclude_kernel);
  ASSERT_SAME (exclude_hv);
  ASSERT_SAME (exclude_host);
  ASSERT_SAME (exclude_guest);
  ASSERT_SAME (exclude_callchain_kernel);
  ASSERT_SAME (exclude_callchain_user);
  ASSERT_SAME (precise_ip);
  ASSERT_SAME (use_clockid);
  ASSERT_SAME (context_switch);
  g_assert_cmphex (got->sample_type & want->sample_type, ==, want->sample_type);
}

static void
assert_words (gboolean present, const PsWords *got, PsTestWords want)
{
  g_assert_cmpuint (got->n, ==, present ? want.n : 0);
  for (guint i = 0; i < got->n; i++)
    g_assert_cmphex (ps_words_get (got, i), ==, want.words[i]);
}

static void
assert_branch (const PsRawBranch *got, const PsRawBranch *want)
{
  ASSERT_SAME (from);
  ASSERT_SAME (to);
  ASSERT_SAME (mispredicted);
  ASSERT_SAME (predicted);
  ASSERT_SAME (in_transaction);
  ASSERT_SAME (abort);
  ASSERT_SAME (cycles);
  ASSERT_SAME (type);
  ASSERT_SAME (speculation);
  ASSERT_SAME (new_type);
  ASSERT_SAME (privilege);
}

static void
assert_counters (const PsRawSample *got, const PsTestSample *want)
{
  guint64 type = got->attr->sample_type & PERF_SAMPLE_READ ? got->attr->read_format : 0;

  ASSERT_WORD (PERF_FORMAT_TOTAL_TIME_ENABLED, time_enabled);
  ASSERT_WORD (PERF_FORMAT_TOTAL_TIME_RUNNING, time_running);
  for (guint i = 0; i < got->n_counters; i++)
    {
      PsCounter counter = ps_raw_sample_get_counter (got, i);

      g_assert_cmphex (counter.value, ==, want->counters.words[i]);
      ASSERT_FIELD (PERF_FORMAT_ID, counter.id, PS_TEST_ID (want->event + i), got->id);
      ASSERT_FIELD (PERF_FORMAT_LOST, counter.lost, want->counter_lost, 0);
    }
}

static void
assert_sample (const PsRawSample *got, const PsTestSample *want)
{
  guint64 type = got->attr->sample_type;

  g_assert_cmpuint (got->attr->index, ==, want->event);
  g_assert_cmpuint (got->cpumode, ==, want->misc);
  ASSERT_FIELD (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER, got->id, PS_TEST_ID (want->event), 0);
  ASSERT_FIELD (PERF_SAMPLE_TID, got->pid, want->pid, -1);
  ASSERT_FIELD (PERF_SAMPLE_TID, got->tid, want->tid, -1);
  ASSERT_FIELD (PERF_SAMPLE_CPU, got->cpu, want->cpu, -1);
  ASSERT_FIELD (PERF_SAMPLE_PERIOD, got->period, want->period, got->attr->sample_period);
  ASSERT_FIELD (PERF_SAMPLE_READ, got->n_counters, want->counters.n, 0);
  ASSERT_WORD (PERF_SAMPLE_IP, ip);
  ASSERT_WORD (PERF_SAMPLE_TIME, time);
  ASSERT_WORD (PERF_SAMPLE_ADDR, addr);
  ASSERT_WORD (PERF_SAMPLE_STREAM_ID, stream_id);
  ASSERT_WORD (PERF_SAMPLE_RAW, raw_size);
  ASSERT_WORD (PERF_SAMPLE_BRANCH_STACK, n_branches);
  ASSERT_WORD (PERF_SAMPLE_STACK_USER, stack_size);
  ASSERT_WORD (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, weight);
  ASSERT_WORD (PERF_SAMPLE_WEIGHT_STRUCT, weight2);
  ASSERT_WORD (PERF_SAMPLE_WEIGHT_STRUCT, weight3);
  ASSERT_WORD (PERF_SAMPLE_DATA_SRC, data_src);
  ASSERT_WORD (PERF_SAMPLE_TRANSACTION, transaction);
  ASSERT_WORD (PERF_SAMPLE_PHYS_ADDR, phys_addr);
  ASSERT_WORD (PERF_SAMPLE_CGROUP, cgroup);
  ASSERT_WORD (PERF_SAMPLE_DATA_PAGE_SIZE, data_page_size);
  ASSERT_WORD (PERF_SAMPLE_CODE_PAGE_SIZE, code_page_size);
  ASSERT_WORD (PERF_SAMPLE_AUX, aux_size);
  if (got->attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
    ASSERT_WORD (PERF_SAMPLE_BRANCH_STACK, branch_hw_index);

  assert_counters (got, want);
  assert_words (type & PERF_SAMPLE_CALLCHAIN, &got->callchain, want->callchain);
  assert_words (type & PERF_SAMPLE_REGS_USER, &got->user_regs.values, want->user_regs);
  assert_words (type & PERF_SAMPLE_REGS_INTR, &got->intr_regs.values, want->intr_regs);
  g_assert_cmpmem (got->raw, got->raw_size, want->raw, got->raw_size);
  g_assert_cmpmem (got->stack, got->stack_size, want->stack, got->stack_size);
  g_assert_cmpmem (got->aux, got->aux_size, want->aux, got->aux_size);

  for (guint i = 0; i < got->n_branches; i++)
    {
      PsRawBranch branch = ps_raw_sample_get_branch (got, i);

      assert_branch (&branch, &want->branches[i]);
    }
}

static void
check_side_band (const PsSideBand *got, gpointer data)
{
  SideBandCheck *check = data;
  const PsSideBand *want;
  guint64 type;

  g_assert_cmpuint (check->n_seen, <, check->recording->side_band->len);
  want = &g_array_index (check->recording->side_band, PsSideBand, check->n_seen++);
  type = want->attr->sample_type;

  ASSERT_SAME (kind);
  ASSERT_SAME (attr->index);
  ASSERT_WORD (PERF_SAMPLE_TIME, time);
  ASSERT_FIELD (PERF_SAMPLE_CPU, got->cpu, want->cpu, -1);
  ASSERT_FIELD (PERF_SAMPLE_TID, got->pid, want->pid,
                got->kind <= PS_SIDE_BAND_EXIT ? want->pid : -1);
  ASSERT_FIELD (PERF_SAMPLE_TID, got->tid, want->tid,
                got->kind <= PS_SIDE_BAND_EXIT ? want->tid : -1);

  if (got->kind == PS_SIDE_BAND_MMAP || got->kind == PS_SIDE_BAND_KSYMBOL)
    {
      ASSERT_SAME (start);
      ASSERT_SAME (length);
    }
  if (got->kind <= PS_SIDE_BAND_COMM || got->kind >= PS_SIDE_BAND_KSYMBOL)
    g_assert_cmpstr (got->name, ==, want->name);

  if (got->kind == PS_SIDE_BAND_MMAP)
    {
      ASSERT_SAME (page_offset);
      ASSERT_SAME (executable);
      g_assert_cmpmem (got->build_id.bytes, got->build_id.size, want->build_id.bytes,
                       want->build_id.size);
    }
  else if (got->kind == PS_SIDE_BAND_KSYMBOL)
    {
      ASSERT_SAME (unregister);
      ASSERT_SAME (ksymbol_type);
    }
  else if (got->kind == PS_SIDE_BAND_CGROUP)
    ASSERT_SAME (cgroup);
  else if (got->kind == PS_SIDE_BAND_LOST || got->kind == PS_SIDE_BAND_LOST_SAMPLES)
    ASSERT_SAME (count);
  else if (got->kind == PS_SIDE_BAND_FORK || got->kind == PS_SIDE_BAND_EXIT ||
           (got->kind == PS_SIDE_BAND_SWITCH && want->other_tid != 0))
    {
      ASSERT_SAME (other_pid);
      ASSERT_SAME (other_tid);
    }
}

static void
assert_samples (PsFile *file, const PsTestRecording *recording)
{
  g_autoptr (GPtrArray) records = ps_test_read_samples (file);
  gboolean swap = ps_file_get_info (file)->big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
  guint64 n_slots = 0;

  g_assert_cmpuint (records->len, ==, recording->samples->len);
  for (guint i = 0; i < records->len; i++)
    {
      PsCursor cursor = ps_cursor (g_bytes_get_data (records->pdata[i], NULL),
                                   g_bytes_get_size (records->pdata[i]), swap);
      PsRecord record = { .data = cursor.data, .size = cursor.size, .swap = swap };
      PsRawSample sample;

      record.type = ps_cursor_u32 (&cursor);
      record.misc = ps_cursor_u16 (&cursor);
      g_assert_true (ps_file_decode_sample (file, &record, &sample));
      assert_sample (&sample, &g_array_index (recording->samples, PsTestSample, i));
      n_slots += MAX (sample.n_counters, 1);
    }

  g_assert_cmpuint (ps_file_get_n_slots (file), ==, n_slots);
}

static void
round_trip (guint32 seed, PsTestForm form, guint n_records)
{
  g_autoptr (PsTestRecording) recording = ps_test_recording_new (seed, form, n_records);
  g_autoptr (GError) error = NULL;
  SideBandCheck check = { recording };
  g_autoptr (PsFile) file =
      ps_file_open (ps_test_writer_save (recording->writer), check_side_band, &check, NULL, &error);
  gboolean finished = !(form & PS_TEST_UNFINISHED);
  const PsFileInfo *info;

  g_assert_no_error (error);
  info = ps_file_get_info (file);
  g_assert_cmpuint (info->warnings->len - ps_test_has_warning (file, "hardware trace"), ==,
                    finished ? 0 : 1);
  g_assert_cmpstr (info->hostname, ==, finished ? "testhost" : NULL);
  g_assert_cmpint (info->big_endian, ==, (form & PS_TEST_BIG_ENDIAN) != 0);
  g_assert_cmpint (info->pipe_mode, ==, (form & PS_TEST_PIPE) != 0);
  g_assert_cmpint (info->directory, ==, (form & PS_TEST_DIRECTORY) != 0);

  g_assert_cmpuint (ps_file_get_n_attrs (file), ==, recording->attrs->len);
  for (guint i = 0; i < recording->attrs->len; i++)
    {
      const PsAttr *want = &g_array_index (recording->attrs, PsAttr, i);

      assert_attr (ps_file_get_attr (file, i), want);
      if (finished)
        g_assert_cmpstr (ps_file_get_attr (file, i)->name, ==, want->name);
    }

  g_assert_cmpuint (check.n_seen, ==, recording->side_band->len);
  assert_samples (file, recording);
}

static void
test_form (gconstpointer data)
{
  PsTestForm form = GPOINTER_TO_UINT (data);

  round_trip (form, form, 0);
  for (guint seed = 0; seed < N_SEEDS; seed++)
    round_trip (form * N_SEEDS + seed, form, 60);

  /* Enough for several chunks. */
  round_trip (1, form, 5000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  for (guint i = 0; i < 2 * ps_test_n_forms; i++)
    {
      PsTestForm form = ps_test_forms[i / 2] | (i % 2 ? PS_TEST_BIG_ENDIAN : 0);
      g_autofree char *name = g_strdup_printf ("/round-trip/form-%03x", form);

      g_test_add_data_func (name, GUINT_TO_POINTER (form), test_form);
    }

  return g_test_run ();
}
