/* Packs, and every kind of question about what they hold. An input that does not start as a pack is
 * taken as the tables of one, since a fuzzer cannot get past their checksum. */

#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "ps-annotation-writer.h"
#include "ps-diff.h"
#include "ps-folded.h"
#include "ps-fuzz.h"
#include "ps-hot-code.h"
#include "ps-loader.h"
#include "ps-pack-private.h"
#include "ps-report.h"
#include "ps-saved-query.h"
#include "ps-summary.h"
#include "ps-sums.h"
#include "ps-test-random.h"
#include "ps-test-reader.h"
#include "ps-tree-output.h"

static int
open_as_tables (const guint8 *data, gsize size)
{
  gsize capacity = ZSTD_compressBound (size);
  g_autofree guint8 *file = g_malloc (16 + capacity);
  gsize packed = ZSTD_compress (file + 16, capacity, data, size, 1);
  const char magic[PS_PACK_MAGIC_SIZE] = PS_PACK_MAGIC;
  guint32 words[] = { GUINT32_TO_LE (PS_PACK_VERSION), GUINT32_TO_LE (packed) };

  memcpy (file, magic, sizeof magic);
  memcpy (file + PS_PACK_MAGIC_SIZE, words, sizeof words);
  return ps_test_open_bytes (file, 16 + packed);
}

static void
ask (PsProfile *profile, const PsQuerySpec *spec, FILE *out)
{
  g_autoptr (PsSelection) selection = ps_selection_new (profile, spec, NULL, NULL);
  g_autoptr (PsTree) tree = NULL;

  if (selection == NULL)
    return;

  tree = ps_tree_new (selection, PS_TREE_BOTTOM_UP, PS_TREE_BY_THREAD);
  ps_tree_output_text (out, tree, &(PsTreeOutputOptions){ .max_depth = 4, .width = 80 });
  ps_report_write_json (out, selection, &(PsReportOptions){ .keys = 0xff, .limit = 20 });
  ps_folded_write (out, selection, TRUE);
  g_array_unref (ps_sum_functions (selection));
  g_array_unref (ps_sum_threads (selection));
}

static void
annotate (PsSelection *selection, guint32 function, FILE *out)
{
  g_autoptr (PsAnnotation) sums = ps_annotation_new (selection, function, NULL);
  g_autoptr (PsCodeReader) reader =
      ps_code_reader_new (selection->profile, NULL, "/bin/false", NULL);
  g_autoptr (PsListing) listing = ps_listing_new (sums, reader, PS_SYNTAX_INTEL, NULL);
  g_autoptr (PsAnnotation) annotation = ps_annotation_new (selection, function, listing);
  g_autoptr (GPtrArray) sources =
      g_ptr_array_new_with_free_func ((GDestroyNotify) ps_source_file_unref);

  for (guint i = 0; i < annotation->files->len; i++)
    g_ptr_array_add (
        sources,
        ps_code_reader_load_source (
            reader, function, g_array_index (annotation->files, PsAnnotatedFile, i).name, NULL));
  ps_annotation_write_text (annotation, sources, TRUE, 3, out);
  ps_annotation_write_json (annotation, sources, TRUE, out);
}

static void
open_enclosures (PsProfile *profile, const PsEnclosures *enclosures, FILE *out)
{
  g_autoptr (PsQuerySpec) saved = ps_saved_query_parse ((const char *const *) enclosures->query);
  g_autoptr (PsQuerySpec) plain = ps_query_spec_new ();
  g_autoptr (PsSelection) selection = ps_selection_new (profile, plain, NULL, NULL);
  g_autoptr (GPtrArray) others = g_ptr_array_new ();
  g_autoptr (GPtrArray) own = g_ptr_array_new ();
  g_autoptr (PsDiff) diff = NULL;

  if (saved != NULL)
    ask (profile, saved, out);

  for (guint i = 0; i < enclosures->runs->len; i++)
    {
      const PsEnclosedRun *run = &g_array_index (enclosures->runs, PsEnclosedRun, i);

      g_ptr_array_add (run->same_side ? own : others, run->profile);
    }
  g_ptr_array_add (own, profile);
  if (others->len > 0)
    diff = ps_diff_new (others, own, plain, &(PsDiffOptions){ 0 }, NULL, NULL);

  if (selection == NULL || enclosures->code == NULL)
    return;

  g_strfreev (ps_hot_code_describe (enclosures->code, profile));
  if (enclosures->code->functions->len > 0)
    annotate (selection,
              g_array_index (enclosures->code->functions, PsEnclosedFunction, 0).function, out);
}

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  gboolean whole =
      size >= PS_PACK_MAGIC_SIZE && memcmp (data, PS_PACK_MAGIC, PS_PACK_MAGIC_SIZE) == 0;
  g_autoptr (PsProfileBuilder) builder = ps_profile_builder_new ("input", PS_DETAIL_LINES, NULL);
  int fd = whole ? ps_test_open_bytes (data, size) : open_as_tables (data, size);
  g_autoptr (PsProfile) profile =
      ps_pack_read (builder, fd, NULL) ? ps_profile_builder_finish (builder, NULL) : NULL;
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  FILE *out;

  if (profile == NULL)
    return;

  out = fopen ("/dev/null", "w");
  ps_summary_write_text (out, profile);
  ask (profile, spec, out);
  if (profile->enclosures != NULL)
    open_enclosures (profile, profile->enclosures, out);

  spec->my_code = TRUE;
  ps_query_spec_add_transform (spec, PS_TRANSFORM_MERGE_TEMPLATES, NULL);
  ps_query_spec_set_event (spec, profile->wall_clock.n > 0 ? PS_EVENT_WALL_CLOCK : PS_EVENT_ALL);
  ask (profile, spec, out);

  for (guint32 row = 0; profile->records != NULL && row < MIN (profile->samples.n, 50); row++)
    {
      PsRawSample sample;
      PsRecord record;

      g_bytes_unref (ps_profile_read_sample (profile, row, &record, &sample, NULL, NULL));
    }

  fclose (out);
}

static PsEnclosures *
make_enclosures (const PsProfile *profile)
{
  PsEnclosures *self = ps_enclosures_new ();
  const PsFrame *frame =
      ps_profile_site_frame (profile, profile->stacks.nodes[profile->stacks.n - 1].item, TRUE);
  const char *file = frame->file != PS_NONE ? profile->files[frame->file] : "a.c";
  const PsEnclosedInstruction instructions[] = {
    { 0x10, 0x14, 0, 0x10, "nop", "f", NULL, file, file, 1, 1 },
    { 0x18, 0x1a, 0x10, 0x10, "jmp 10", "f", "g", file, "b.h", 3, 9, TRUE, TRUE, PS_FLOW_JUMP, 1,
      "jmp 10" },
  };
  const PsEnclosedLine lines[] = { { 1, "void f (void)" }, { 3, "\tg ();" } };

  self->page = g_strdup ("source");
  self->function = frame->function;
  g_strfreev (self->query);
  self->query = g_strsplit ("--filter=a --cpu=0 --time=0%-50% --merge=b --no-inline", " ", -1);
  self->code = ps_enclosed_code_new ();
  g_array_append_vals (ps_enclosed_code_add_function (self->code, frame->function)->instructions,
                       instructions, G_N_ELEMENTS (instructions));
  g_array_append_vals (g_array_index (self->code->functions, PsEnclosedFunction, 0).loops,
                       &(PsEnclosedLoop){ 0x10 }, 1);
  g_array_append_vals (ps_enclosed_code_add_source (self->code, file)->lines, lines,
                       G_N_ELEMENTS (lines));
  return self;
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  for (guint32 seed = 0; seed < 8; seed++)
    {
      g_autoptr (PsTestRecording) recording =
          ps_test_recording_new (seed, seed % 2 ? PS_TEST_BIG_ENDIAN : PS_TEST_PLAIN, 25);
      g_autoptr (PsProfile) profile = ps_profile_load (ps_test_writer_save (recording->writer),
                                                       NULL, PS_DETAIL_LINES, NULL, NULL);
      g_autoptr (PsEnclosures) enclosures = make_enclosures (profile);
      PsCodec codec = { g_byte_array_new () };
      char *bytes = NULL;
      size_t size;
      FILE *out = open_memstream (&bytes, &size);

      ps_pack_encode (&codec, profile, enclosures, 0);
      g_ptr_array_add (seeds, g_byte_array_free_to_bytes (codec.out));

      for (guint i = 0; i < seed % 3; i++)
        ps_enclosures_add_run (enclosures, profile, i > 0);
      g_assert_true (ps_pack_write (out, profile, enclosures, seed % 4, NULL, NULL));
      fclose (out);
      g_ptr_array_add (seeds, g_bytes_new_take (bytes, size));
    }
}
