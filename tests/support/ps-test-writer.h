#pragma once

#include "ps-perf-abi.h"
#include "ps-record.h"

G_BEGIN_DECLS

/* Writes recordings for tests. Add the events first, then records in the order they should have in
 * the file; header sections can be set at any time.
 *
 *   g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
 *
 *   ps_test_writer_add_event (writer, &(PsAttr){ .name = "cycles", .sample_type = PS_TEST_USUAL });
 *   ps_test_writer_add_comm (writer, 1, 7, 7, "demo");
 *   ps_test_writer_add_mmap (writer, 2, 7, 0x1000, 0x4000, 0, "/bin/demo");
 *   ps_test_writer_add_sample (writer, &(PsTestSample){ .time = 3, .pid = 7, .ip = 0x1234 });
 *   file = ps_file_open (ps_test_writer_save (writer), NULL, NULL, NULL, &error);
 *
 * Misuse and failures to write abort the test. */
typedef struct _PsTestWriter PsTestWriter;

typedef enum
{
  PS_TEST_PLAIN = 0, /* file mode, little-endian */
  PS_TEST_BIG_ENDIAN = 1 << 0,
  PS_TEST_32_BIT = 1 << 1,
  PS_TEST_VERSION_1 = 1 << 2,
  PS_TEST_PIPE = 1 << 3,
  PS_TEST_DIRECTORY = 1 << 4, /* as --threads: the records are cut in three, in order */
  PS_TEST_COMPRESSED = 1 << 5,
  PS_TEST_COMPRESSED2 = 1 << 6,
  PS_TEST_GZIP_WRAPPER = 1 << 7,
  PS_TEST_ZSTD_WRAPPER = 1 << 8,
  PS_TEST_UNFINISHED = 1 << 9,    /* as a killed recorder leaves it */
  PS_TEST_NO_SAMPLE_ID = 1 << 10, /* otherwise every event gets sample_id_all */
  PS_TEST_LONG = 1 << 11,         /* attrs and samples end in fields of some future kernel */
} PsTestForm;

#define PS_TEST_USUAL                                                                              \
  (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* The id that the samples and counters of an event carry. */
#define PS_TEST_ID(event) (1000 + (guint64) (event))

typedef struct
{
  const guint64 *words;
  guint n;
} PsTestWords;

#define PS_TEST_WORDS(...)                                                                         \
  ((PsTestWords){ (const guint64[]){ __VA_ARGS__ },                                                \
                  G_N_ELEMENTS (((const guint64[]){ __VA_ARGS__ })) })

/* The fields that the event's sample_type asks for are written, and the rest ignored. */
typedef struct
{
  guint event;
  guint16 misc; /* zero is PERF_RECORD_MISC_USER */
  gint32 pid;
  gint32 tid;     /* zero is the pid */
  guint64 period; /* zero is 1, unless `zero_period` is set */
  gboolean zero_period;
  gint32 cpu;
  guint64 ip, time, addr, stream_id;

  PsTestWords counters; /* values; counter N of a group belongs to event `event` + N */
  guint64 time_enabled, time_running, counter_lost;

  PsTestWords callchain; /* with its PERF_CONTEXT_* markers */

  const void *raw; /* padded with zeros, as the kernel does */
  guint32 raw_size;

  const PsRawBranch *branches;
  guint n_branches;
  guint64 branch_hw_index;

  PsTestWords user_regs, intr_regs; /* one for each bit of the event's mask, or none */

  const void *stack; /* padded to the event's sample_stack_user */
  guint32 stack_size;

  guint64 weight;
  guint16 weight2, weight3;
  guint64 data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;

  const void *aux;
  guint32 aux_size; /* a multiple of 8 */
} PsTestSample;

PsTestWriter *ps_test_writer_new (PsTestForm form);

/* Also removes what ps_test_writer_save() wrote. */
void ps_test_writer_free (PsTestWriter *self);

/* Returns the event's index. `name` may be NULL, `pmu` goes to the PMU mappings, and `index` and
 * `leader` are ignored. With several events and no PERF_SAMPLE_ID, PERF_SAMPLE_IDENTIFIER is added.
 */
guint ps_test_writer_add_event (PsTestWriter *self, const PsAttr *attr);
void ps_test_writer_add_group (PsTestWriter *self, guint leader, guint n_members);

void ps_test_writer_add_sample (PsTestWriter *self, const PsTestSample *sample);

/* Any kind, with the fields as ps_file_open() reports them. Of `attr` only `index` is used, and
 * NULL is the first event. A mapping is an MMAP2, or an MMAP in the kernel, and a switch is
 * CPU-wide when it has an `other_tid`. A `misc` with no cpumode gets PERF_RECORD_MISC_USER. */
void ps_test_writer_add_side_band (PsTestWriter *self, const PsSideBand *band);

/* Shorthands. The mapping is executable, and the kernel's when @pid is -1. */
void ps_test_writer_add_comm (
    PsTestWriter *self, guint64 time, gint32 pid, gint32 tid, const char *name);
void ps_test_writer_add_mmap (PsTestWriter *self,
                              guint64 time,
                              gint32 pid,
                              guint64 start,
                              guint64 length,
                              guint64 page_offset,
                              const char *path);
void ps_test_writer_add_fork (
    PsTestWriter *self, guint64 time, gint32 pid, gint32 tid, gint32 parent_pid, gint32 parent_tid);

/* Any record, with no trailer added. @fields has a letter for each argument after it:
 *   b, h, w  a guint, as 1, 2 or 4 bytes      q  a guint64
 *   s        a string, padded to 8 bytes      S  the same with its length first, as in sections
 *   d        a pointer and a guint: so many bytes as they are */
void
ps_test_writer_add_record (PsTestWriter *self, guint32 type, guint16 misc, const char *fields, ...);

/* Bytes that are no record: the payload of an AUXTRACE, or damage. */
void ps_test_writer_add_bytes (PsTestWriter *self, const void *bytes, gsize size);

/* Appends to a header section, with @fields as above:
 *   ps_test_writer_add_section (writer, PS_HEADER_ARCH, "S", "aarch64");
 * Unless the test says otherwise, the host is "testhost" and the machine "x86_64". */
void ps_test_writer_add_section (PsTestWriter *self, guint section, const char *fields, ...);
void ps_test_writer_add_build_id (PsTestWriter *self,
                                  guint16 cpumode,
                                  const char *path,
                                  const PsBuildId *id);

/* Adds to the tracing data the text of a `format` file, which holds the "name:" and "ID:" lines. */
void ps_test_writer_add_tracepoint (PsTestWriter *self, const char *system, const char *format);

/* The file, or the header file of a folder. */
GBytes *ps_test_writer_to_bytes (PsTestWriter *self);

/* Writes "perf.data" in a temporary folder of its own. The path lasts as long as @self. */
const char *ps_test_writer_save (PsTestWriter *self);
void ps_test_writer_save_as (PsTestWriter *self, const char *path);

/* A file descriptor with @size bytes to read and no name, for ps_file_open_fd(). */
int ps_test_open_bytes (const void *bytes, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTestWriter, ps_test_writer_free)

G_END_DECLS
