#include <glib/gstdio.h>

#include "ps-annotation.h"
#include "ps-loader.h"
#include "ps-sums.h"
#include "ps-test-writer.h"

#define BASE 0x550000000000

static PsProfile *example;

static PsAnnotation *
annotate (PsSelection *selection, guint32 function)
{
  g_autoptr (PsAnnotation) first = ps_annotation_new (selection, function, NULL);
  g_autoptr (PsCodeReader) reader = ps_code_reader_new (selection->profile, NULL, NULL, NULL);
  g_autoptr (PsListing) listing = ps_listing_new (first, reader, PS_SYNTAX_ATT, NULL);

  g_assert_true (ps_listing_covers (listing, first));
  return ps_annotation_new (selection, function, listing);
}

/* The slow and plain way: every sample, every frame. */
static guint64
count_on_line (const PsSelection *selection, guint32 function, const char *file, guint32 line)
{
  guint64 count = 0;

  for (guint32 row = 0; row < example->samples.n; row++)
    {
      gboolean found = FALSE, on_line = FALSE;

      if (!ps_selection_keeps (selection, row))
        continue;

      for (PsFrameIter it =
               ps_frame_iter (example, example->samples.stack[row], selection->spec->inlines);
           ps_frame_iter_next (&it);)
        {
          on_line |= it.frame->line == line && example->files[it.frame->file] == file;
          found |= on_line && it.frame->function == function;
          on_line &= it.inlined;
        }
      count += found;
    }

  return count;
}

static void
test_agrees_with_samples (void)
{
  guint n_lines = 0;

  for (guint variant = 0; variant < 4; variant++)
    {
      g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
      g_autoptr (PsSelection) selection = NULL;
      g_autoptr (GArray) sums = NULL;

      spec->inlines = (variant & 1) == 0;
      if (variant & 2)
        spec->time_start = (example->totals.first_time + example->totals.last_time) / 2;
      selection = ps_selection_new (example, spec, NULL, NULL);
      sums = ps_sum_functions (selection);

      for (guint i = 0; i < sums->len; i++)
        {
          const PsSum *sum = &g_array_index (sums, PsSum, i);
          g_autoptr (PsAnnotation) annotation = ps_annotation_new (selection, sum->id, NULL);

          g_assert_cmpuint (annotation->total.period, ==, sum->total.period);
          g_assert_cmpuint (annotation->self.period, ==, sum->self.period);
          g_assert_cmpint (annotation->only_inlined, ==, sum->inlined);

          for (guint f = 0; f < annotation->files->len; f++)
            {
              const PsAnnotatedFile *file = &g_array_index (annotation->files, PsAnnotatedFile, f);

              for (guint k = 0; k < file->lines->len; k++, n_lines++)
                {
                  const PsAnnotatedLine *line = &g_array_index (file->lines, PsAnnotatedLine, k);

                  g_assert_cmpuint (line->total.samples, ==,
                                    count_on_line (selection, sum->id, file->name, line->line));
                }
            }
        }
    }

  g_assert_cmpuint (n_lines, >, 100);
}

/* A jump backwards within the function, or NULL. */
static const PsInstruction *
find_loop (const PsAnnotation *annotation)
{
  for (guint i = 0; i + 1 < annotation->instructions->len; i++)
    {
      const PsInstruction *instruction =
          &g_array_index (annotation->instructions, PsInstruction, i);

      if (instruction->target > instruction->piece && instruction->target < instruction->address &&
          instruction[1].piece == instruction->piece)
        return instruction;
    }

  return NULL;
}

static PsBranchCounts
count_loop_branches (const PsAnnotation *model,
                     const PsInstruction *loop,
                     guint64 mode,
                     PsBranchCounts *of_line)
{
  const PsFunction *function = &example->functions[model->function];
  const PsDso *dso = &example->dsos[function->dso];
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsAnnotation) annotation = NULL;
  const PsLocation *location = example->locations;
  const PsAnnotatedLine *line;
  guint32 id = 0;
  /* Newest first: three times round, and then on past the jump. */
  const PsRawBranch branches[] = {
    { .from = BASE + loop[1].address, .to = BASE, .predicted = 1 },
    { .from = BASE + loop->address, .to = BASE + loop->target, .predicted = 1 },
    { .from = BASE + loop->address, .to = BASE + loop->target, .predicted = 1 },
    { .from = BASE + loop->address, .to = BASE + loop->target, .mispredicted = 1 },
  };

  ps_test_writer_add_event (writer,
                            &(PsAttr){ .name = "cycles",
                                       .sample_type = PS_TEST_USUAL | PERF_SAMPLE_BRANCH_STACK,
                                       .branch_sample_type = mode,
                                       .precise_ip = 2 });
  while (&example->dsos[location->dso] != dso)
    location++;
  ps_test_writer_add_mmap (writer, 1, 7, BASE + location->address - location->offset, 1 << 20, 0,
                           dso->status.path);
  for (guint i = 0; i < 5; i++)
    ps_test_writer_add_sample (writer, &(PsTestSample){ .time = 2 + i,
                                                        .pid = 7,
                                                        .ip = BASE + loop->address,
                                                        .branches = branches,
                                                        .n_branches = G_N_ELEMENTS (branches) });

  profile = ps_profile_load (ps_test_writer_save (writer), NULL, PS_DETAIL_LINES, NULL, NULL);
  selection = ps_selection_new (profile, spec, NULL, NULL);
  while (!g_str_equal (profile->functions[id].name, function->name))
    g_assert_cmpuint (++id, <, profile->n_functions);

  annotation = annotate (selection, id);
  g_assert_null (ps_annotation_explain_skid (annotation));
  line = ps_annotated_file_find_line (ps_annotation_find_file (annotation, loop->innermost.file),
                                      loop->innermost.line);
  *of_line = line->branches;
  return g_array_index (annotation->instructions, PsInstruction,
                        ps_instructions_find (annotation->instructions, loop->address))
      .branches;
}

static void
test_branches (void)
{
  g_autofree char *objdump = g_find_program_in_path ("x86_64-linux-gnu-objdump");
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsAnnotation) annotation = NULL;
  g_autoptr (GArray) sums = NULL;
  const PsInstruction *loop = NULL;
  PsBranchCounts counts, of_line;

  if (objdump == NULL && g_getenv ("CI") == NULL)
    {
      g_test_skip ("no objdump for the example's architecture");
      return;
    }

  spec->inlines = FALSE;
  selection = ps_selection_new (example, spec, NULL, NULL);
  sums = ps_sum_functions (selection);
  for (guint i = 0; loop == NULL; i++)
    {
      g_assert_cmpuint (i, <, sums->len);
      g_clear_pointer (&annotation, ps_annotation_unref);
      annotation = annotate (selection, g_array_index (sums, PsSum, i).id);
      loop = find_loop (annotation);
    }

  counts = count_loop_branches (annotation, loop, PERF_SAMPLE_BRANCH_ANY, &of_line);
  g_assert_cmpuint (counts.taken, ==, 15);
  g_assert_cmpuint (counts.not_taken, ==, 5);
  g_assert_cmpuint (counts.mispredicted, ==, 5);
  g_assert_cmpuint (of_line.mispredicted, ==, 5);

  /* With only some kinds of branch recorded, what ran between two entries is unknown. */
  counts = count_loop_branches (annotation, loop, PERF_SAMPLE_BRANCH_COND, &of_line);
  g_assert_cmpuint (counts.taken, ==, 15);
  g_assert_cmpuint (counts.not_taken, ==, 0);

  counts = count_loop_branches (annotation, loop, PERF_SAMPLE_BRANCH_CALL_STACK, &of_line);
  g_assert_cmpuint (counts.taken, ==, 0);
}

static void
test_other_architecture (void)
{
  g_autofree char *compiler = g_find_program_in_path ("aarch64-linux-gnu-gcc");
  g_autofree char *folder = NULL, *source = NULL, *program = NULL;
  g_autoptr (PsTestWriter) writer = ps_test_writer_new (PS_TEST_PLAIN);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsAnnotation) annotation = NULL;
  const PsInstruction *last;
  int status;

  if (compiler == NULL && g_getenv ("CI") == NULL)
    {
      g_test_skip ("no compiler for aarch64");
      return;
    }

  folder = g_dir_make_tmp ("perfscope-test-XXXXXX", NULL);
  source = g_build_filename (folder, "twice.c", NULL);
  program = g_build_filename (folder, "twice", NULL);
  g_assert_true (g_file_set_contents (source, "int twice (int x) { return 2 * x; }\n", -1, NULL));
  g_assert_true (g_spawn_sync (NULL,
                               (char *[]){ compiler, "-O2", "-g", "-nostdlib", "-shared",
                                           "-Wl,-Ttext=0x1000", source, "-o", program, NULL },
                               NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);

  ps_test_writer_add_section (writer, PS_HEADER_ARCH, "S", "aarch64");
  ps_test_writer_add_event (writer, &(PsAttr){ .name = "cycles", .sample_type = PS_TEST_USUAL });
  ps_test_writer_add_mmap (writer, 1, 7, BASE, 1 << 20, 0, program);
  ps_test_writer_add_sample (writer, &(PsTestSample){ .time = 2, .pid = 7, .ip = BASE + 0x1004 });
  profile = ps_profile_load (ps_test_writer_save (writer), NULL, PS_DETAIL_LINES, NULL, NULL);
  selection = ps_selection_new (profile, spec, NULL, NULL);
  annotation =
      annotate (selection, PS_PATH_FUNCTION (profile->paths.nodes[profile->samples.path[0]].item));

  g_assert_cmpuint (annotation->instructions->len, ==, 2);
  last = &g_array_index (annotation->instructions, PsInstruction, 1);
  g_assert_cmpstr (last->text, ==, "ret");
  g_assert_cmpuint (last->self.samples, ==, 1);
  g_assert_nonnull (strstr (ps_annotation_explain_skid (annotation), "not precise"));

  g_remove (source);
  g_remove (program);
  g_rmdir (folder);
}

static void
test_source_map_between (void)
{
  static const char *const cases[][3] = {
    { "/build/app/src/a.c", "/home/me/app/src/a.c", "/build=/home/me" },
    { "/build/a.c", "/home/me/build/a.c", "/build=/home/me/build" },
    { "/build/a.c", "/home/me/data.c", "/build/a.c=/home/me/data.c" },
    { "./nptl/x.c", "/src/glibc/nptl/x.c", ".=/src/glibc" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *map = ps_source_map_between (cases[i][0], cases[i][1]);

      g_assert_cmpstr (map, ==, cases[i][2]);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  int status;

  g_test_init (&argc, &argv, NULL);
  path = g_test_build_filename (G_TEST_DIST, "../data/example/example.data", NULL);
  example = ps_profile_load (path, NULL, PS_DETAIL_LINES, NULL, &error);
  g_assert_no_error (error);

  g_test_add_func ("/annotation/agrees-with-samples", test_agrees_with_samples);
  g_test_add_func ("/annotation/branches", test_branches);
  g_test_add_func ("/annotation/other-architecture", test_other_architecture);
  g_test_add_func ("/annotation/source-map-between", test_source_map_between);

  status = g_test_run ();
  ps_profile_unref (example);
  return status;
}
