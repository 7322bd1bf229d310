/* A compressed recording with stack copies must give the stacks of a plain one, in one pass where
 * its mappings come in time. The recorded program is this one, stopped at the first instruction of
 * its functions, where the return address is on top of the stack. */

#include "ps-loader.h"
#include "ps-spaces.h"
#include "ps-test-writer.h"

#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PID 7
#define STACK 0x7f0000000000
#define GENERATED 0x10000
#define X86_BP_SP_IP 0x1c0
#define COPY_SIZE 1024
#define N_SAMPLES 3000 /* a dozen chunks */
#define START_TIME 100

typedef void (*Story) (PsTestWriter *writer);

static PsMapping own_code;
static gboolean big_endian; /* the recording being written */

static int
find_own_code (struct dl_phdr_info *info, size_t size, void *data)
{
  for (const ElfW (Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
       segment++)
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
      own_code =
          (PsMapping){ info->dlpi_addr + segment->p_vaddr,
                       info->dlpi_addr + segment->p_vaddr + segment->p_memsz, segment->p_offset };
  return 1;
}

static void
map_code (PsTestWriter *writer, guint64 time, const char *path)
{
  g_autofree char *own_path = g_file_read_link ("/proc/self/exe", NULL);

  ps_test_writer_add_mmap (writer, time, PID, own_code.start, own_code.end - own_code.start,
                           own_code.page_offset, path != NULL ? path : own_path);
}

static void
add_sample (PsTestWriter *writer, guint64 time, guint64 pc, const guint64 *callers, guint n)
{
  guint64 stack[4];

  for (guint i = 0; i < n; i++)
    stack[i] = big_endian ? GUINT64_SWAP_LE_BE (callers[i] + 1) : callers[i] + 1;
  ps_test_writer_add_sample (writer, &(PsTestSample){ .time = time,
                                                      .pid = PID,
                                                      .ip = pc,
                                                      .user_regs = PS_TEST_WORDS (0, STACK, pc),
                                                      .stack = stack,
                                                      .stack_size = n * 8 });
}

static void
add_samples (PsTestWriter *writer, guint first, guint end)
{
  const guint64 functions[] = { (guintptr) find_own_code, (guintptr) ps_profile_load,
                                (guintptr) ps_profile_unref };

  for (guint i = first; i < end; i++)
    add_sample (writer, START_TIME + i, functions[i % 3],
                (guint64[]){ functions[i / 3 % 3], functions[i / 9 % 3], getauxval (AT_ENTRY) }, 3);
}

static void
tell_in_order (PsTestWriter *writer)
{
  map_code (writer, 1, NULL);
  add_samples (writer, 0, N_SAMPLES);
}

static void
tell_mapping_last (PsTestWriter *writer)
{
  add_samples (writer, 0, N_SAMPLES);
  map_code (writer, 1, NULL);
}

static void
tell_replacement_last (PsTestWriter *writer)
{
  tell_in_order (writer);
  map_code (writer, START_TIME + N_SAMPLES / 3, "/none/other");
  map_code (writer, START_TIME + N_SAMPLES / 2, NULL);
}

static void
tell_data_over_code_last (PsTestWriter *writer)
{
  tell_in_order (writer);
  ps_test_writer_add_side_band (
      writer, &(PsSideBand){ PS_SIDE_BAND_MMAP, .time = START_TIME + N_SAMPLES / 2, .pid = PID,
                             .tid = PID, .start = own_code.start,
                             .length = own_code.end - own_code.start, .name = "/none/data" });
}

static void
tell_exec_last (PsTestWriter *writer)
{
  tell_in_order (writer);
  ps_test_writer_add_side_band (writer,
                                &(PsSideBand){ PS_SIDE_BAND_COMM, PERF_RECORD_MISC_COMM_EXEC,
                                               .time = START_TIME + N_SAMPLES / 2, .pid = PID,
                                               .tid = PID, .name = "next" });
}

static void
tell_other_build_id_last (PsTestWriter *writer)
{
  g_autofree char *own_path = g_file_read_link ("/proc/self/exe", NULL);

  tell_in_order (writer);
  ps_test_writer_add_record (writer, PS_RECORD_BUILD_ID, PERF_RECORD_MISC_USER, "wds", (guint) -1,
                             "not the recorded one\0\0\0", 24, own_path);
}

/* Code with no unwind tables keeps its copies, here more than there is room for. */
static void
tell_much_generated_code (PsTestWriter *writer)
{
  tell_in_order (writer);
  ps_test_writer_add_mmap (writer, 1, PID, GENERATED, 0x1000, 0, "//anon");
  for (guint i = 0; i < (48 << 20) / COPY_SIZE; i++)
    add_sample (writer, START_TIME + N_SAMPLES + i, GENERATED + i % 64, (guint64[]){ GENERATED },
                1);
}

static PsTestWriter *
write_story (Story story, PsTestForm form)
{
  PsTestWriter *writer = ps_test_writer_new (form);

  big_endian = (form & PS_TEST_BIG_ENDIAN) != 0;
  ps_test_writer_add_event (
      writer,
      &(PsAttr){ .name = "cycles",
                 .sample_type = PS_TEST_USUAL | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                 .sample_regs_user = X86_BP_SP_IP,
                 .sample_stack_user = COPY_SIZE });
  story (writer);
  return writer;
}

static PsProfile *
load (const char *path, const PsProgress *progress, GError **error)
{
  return ps_profile_load (path, &(PsSymbolOptions){ .debuginfod_urls = "" }, PS_DETAIL_NONE,
                          progress, error);
}

/* A line for each sample. */
static GStrv
list_stacks (const PsProfile *profile)
{
  GStrv lines = g_new0 (char *, profile->samples.n + 1);

  for (guint32 row = 0; row < profile->samples.n; row++)
    {
      GString *line = g_string_new (NULL);

      g_string_printf (line, "end %u:", profile->samples.stack_end[row]);
      for (guint32 stack = profile->samples.stack[row]; stack != PS_STACK_ROOT;
           stack = profile->stacks.nodes[stack].parent)
        {
          const PsLocation *location =
              ps_profile_site_location (profile, profile->stacks.nodes[stack].item);

          g_string_append_printf (line, " %s+%" G_GINT64_MODIFIER "x",
                                  profile->dsos[location->dso].name, location->offset);
        }
      lines[row] = g_string_free (line, FALSE);
    }
  return lines;
}

static void
empty_after_first_pass (const char *message, double fraction, gpointer path)
{
  if (g_strcmp0 (message, "Building stacks") == 0)
    g_assert_no_errno (truncate (path, 0));
}

typedef struct
{
  const char *name;
  Story story;
  PsTestForm form;
  guint n_complete;
  gboolean one_pass;
} Case;

static void
test_case (gconstpointer data)
{
  static const char *const threads[] = { "1", "4" };
  const Case *wanted = data;
  g_autoptr (PsTestWriter) plain = write_story (wanted->story, wanted->form);
  g_autoptr (PsTestWriter) compressed =
      write_story (wanted->story, wanted->form | PS_TEST_COMPRESSED);
  g_autoptr (PsProfile) reference = load (ps_test_writer_save (plain), NULL, NULL);
  g_auto (GStrv) expected = list_stacks (reference);
  const char *path = ps_test_writer_save (compressed);
  g_autoptr (PsProfile) read_once = NULL;
  g_autofree char *part = NULL;
  guint n_complete = 0;

  for (guint32 row = 0; row < N_SAMPLES; row++)
    n_complete += reference->samples.stack_end[row] == PS_STACK_END_COMPLETE &&
                  strchr (expected[row], '+') != strrchr (expected[row], '+');
  g_assert_cmpuint (n_complete, ==, wanted->n_complete);

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    {
      g_autoptr (PsProfile) profile = NULL;
      g_auto (GStrv) found = NULL;

      g_setenv ("PERFSCOPE_THREADS", threads[i], TRUE);
      profile = load (path, NULL, NULL);
      found = list_stacks (profile);
      g_assert_cmpuint (profile->samples.n, ==, reference->samples.n);
      for (guint32 row = 0; row < profile->samples.n; row++)
        g_assert_cmpstr (found[row], ==, expected[row]);
    }

  part = g_build_filename (path, wanted->form & PS_TEST_DIRECTORY ? "data.0" : NULL, NULL);
  read_once = load (path, &(PsProgress){ NULL, empty_after_first_pass, part }, NULL);
  g_assert_cmpint (read_once != NULL, ==, wanted->one_pass);
}

static const Case cases[] = {
  { "in-order", tell_in_order, PS_TEST_PLAIN, N_SAMPLES, TRUE },
  { "pipe", tell_in_order, PS_TEST_PIPE, N_SAMPLES, TRUE },
  { "folder", tell_in_order, PS_TEST_DIRECTORY, N_SAMPLES, TRUE },
  { "big-endian", tell_in_order, PS_TEST_BIG_ENDIAN, N_SAMPLES, TRUE },
  { "future-fields", tell_in_order, PS_TEST_LONG, N_SAMPLES, TRUE },
  { "late-mapping", tell_mapping_last, PS_TEST_PLAIN, N_SAMPLES, TRUE },
  { "late-replacement", tell_replacement_last, PS_TEST_PLAIN, N_SAMPLES * 5 / 6, FALSE },
  { "late-data-over-code", tell_data_over_code_last, PS_TEST_PLAIN, N_SAMPLES / 2 + 1, FALSE },
  { "late-exec", tell_exec_last, PS_TEST_PLAIN, N_SAMPLES / 2 + 1, FALSE },
  { "late-build-id", tell_other_build_id_last, PS_TEST_PIPE, 0, FALSE },
  { "no-room", tell_much_generated_code, PS_TEST_PLAIN, N_SAMPLES, FALSE },
};

static void
skip (gconstpointer data)
{
  g_test_skip ("The stacks are laid out for x86-64");
}

int
main (int argc, char **argv)
{
  gboolean is_x86_64 = FALSE;

#ifdef __x86_64__
  is_x86_64 = TRUE;
#endif

  g_test_init (&argc, &argv, NULL);
  dl_iterate_phdr (find_own_code, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/lookahead/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], is_x86_64 ? test_case : skip);
    }
  return g_test_run ();
}
