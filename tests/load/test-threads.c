/* A profile does not depend on the number of threads that loaded it. */

#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#include "ps-loader.h"
#include "ps-pack.h"
#include "ps-test-writer.h"

#define N_CPUS 3
#define BUFFER_LENGTH 3001
#define N_SAMPLES (N_CPUS * BUFFER_LENGTH * 30)

static PsTestWriter *
start (void)
{
  PsTestWriter *writer = ps_test_writer_new (PS_TEST_PLAIN);

  ps_test_writer_add_event (
      writer, &(PsAttr){ .name = "cycles", .sample_type = PS_TEST_USUAL | PERF_SAMPLE_CALLCHAIN });
  return writer;
}

static PsProfile *
load (const char *path, const char *threads)
{
  g_autoptr (GError) error = NULL;
  PsProfile *profile;

  g_setenv ("PERFSCOPE_THREADS", threads, TRUE);
  profile = ps_profile_load (path, NULL, PS_DETAIL_INLINES, NULL, &error);
  g_assert_no_error (error);
  return profile;
}

/* A pack holds every table, so equal packs are equal profiles, down to their ids. */
static GBytes *
pack (PsProfile *profile)
{
  char *bytes = NULL;
  size_t size;
  FILE *out = open_memstream (&bytes, &size);

  g_assert_true (ps_pack_write (out, profile, NULL, 0, NULL, NULL));
  fclose (out);
  return g_bytes_new_with_free_func (bytes, size, free, bytes);
}

/* Some stacks are in every part of the file, and others in only one. */
static guint64
get_address (guint32 row, guint depth)
{
  return 0x1000 + (depth == 0 ? row / 100 : ps_hash64 (ps_pair (row, depth)) % 5);
}

/* As perf writes them: the buffer of one CPU after that of the other. */
static PsTestWriter *
write_buffers (void)
{
  PsTestWriter *writer = start ();

  ps_test_writer_add_mmap (writer, 1, 7, 0x1000, 0x10000, 0, "/none/a.so");
  for (guint32 i = 0; i < N_SAMPLES; i++)
    {
      guint32 buffer = i / BUFFER_LENGTH, cpu = buffer % N_CPUS;
      guint32 row = (buffer - cpu) * BUFFER_LENGTH + i % BUFFER_LENGTH * N_CPUS + cpu;
      guint64 chain[] = { PERF_CONTEXT_USER, get_address (row, 0), get_address (row, 1),
                          get_address (row, 2) };

      ps_test_writer_add_sample (writer,
                                 &(PsTestSample){ .time = 10 + row,
                                                  .period = 1 + row,
                                                  .cpu = (gint32) cpu,
                                                  .pid = 7,
                                                  .tid = 7 + (gint32) (row % 50),
                                                  .ip = chain[1],
                                                  .callchain = { chain, 2 + row / 7 % 3 } });
    }
  return writer;
}

static void
assert_rows (const PsProfile *profile)
{
  const PsSamples *samples = &profile->samples;

  g_assert_cmpuint (samples->n, ==, N_SAMPLES);
  for (guint32 row = 0; row < samples->n; row++)
    {
      guint depth = 0;

      g_assert_cmpuint (samples->time[row], ==, 10 + row);
      g_assert_cmpuint (samples->period[row], ==, 1 + row);
      g_assert_cmpint (samples->cpu[row], ==, row % N_CPUS);
      g_assert_cmpuint (samples->thread[row], ==, row % 50);
      g_assert_cmpint (profile->threads[samples->thread[row]].tid, ==, 7 + row % 50);
      for (PsFrameIter it = ps_frame_iter (profile, samples->stack[row], FALSE);
           ps_frame_iter_next (&it); depth++)
        g_assert_cmpuint (it.site->address, ==, get_address (row, depth));
      g_assert_cmpuint (depth, ==, 1 + row / 7 % 3);
    }
}

static void
test_many_buffers (void)
{
  static const char *const counts[] = { "3", "64" };
  g_autoptr (PsTestWriter) writer = write_buffers ();
  const char *path = ps_test_writer_save (writer);
  g_autoptr (PsProfile) one = load (path, "1");
  g_autoptr (GBytes) expected = pack (one);

  assert_rows (one);
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      g_autoptr (PsProfile) many = load (path, counts[i]);
      g_autoptr (GBytes) found = pack (many);

      g_assert_true (g_bytes_equal (expected, found));
    }
}

#if defined(__x86_64__) || defined(__aarch64__)

/* A function that follows no call. */
__asm__(".pushsection .text\n.balign 16\n.fill 16, 1, 0\n"
        "sample_trampoline:\n.cfi_startproc\nnop\n.cfi_endproc\n.popsection");
extern const char sample_trampoline[] __attribute__ ((visibility ("hidden")));

/* The first object is this program. */
static int
map_program (struct dl_phdr_info *info, size_t size, void *writer)
{
  g_autofree char *path = g_file_read_link ("/proc/self/exe", NULL);

  for (const ElfW (Phdr) *it = info->dlpi_phdr; it < info->dlpi_phdr + info->dlpi_phnum; it++)
    if (it->p_type == PT_LOAD && (it->p_flags & PF_X))
      ps_test_writer_add_mmap (writer, 1, 7, info->dlpi_addr + it->p_vaddr, it->p_filesz,
                               it->p_offset, path);
  return 1;
}

/* A chain gives the start of a trampoline as a return address. Once that is corrected, it is the
 * same frame as a sample taken there. */
static void
test_sampled_trampoline (void)
{
  g_autoptr (PsTestWriter) writer = start ();
  g_autoptr (PsProfile) profile = NULL;
  guint64 trampoline = (guintptr) sample_trampoline;

  dl_iterate_phdr (map_program, writer);
  ps_test_writer_add_sample (
      writer, &(PsTestSample){ .time = 2,
                               .pid = 7,
                               .ip = trampoline,
                               .callchain = PS_TEST_WORDS (PERF_CONTEXT_USER, trampoline) });
  ps_test_writer_add_sample (
      writer, &(PsTestSample){ .time = 3,
                               .pid = 7,
                               .ip = 0x10,
                               .callchain = PS_TEST_WORDS (PERF_CONTEXT_USER, 0x10, trampoline) });

  profile = load (ps_test_writer_save (writer), "1");
  g_assert_cmpuint (profile->stacks.nodes[profile->samples.stack[1]].parent, ==,
                    profile->samples.stack[0]);
}

#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/threads/many-buffers", test_many_buffers);
#if defined(__x86_64__) || defined(__aarch64__)
  g_test_add_func ("/threads/sampled-trampoline", test_sampled_trampoline);
#endif
  return g_test_run ();
}
