/* Packs, and every kind of question about what they hold. An input that does not start as a pack is
 * taken as the tables of one, since a fuzzer cannot get past their checksum. */

#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "ps-folded.h"
#include "ps-fuzz.h"
#include "ps-loader.h"
#include "ps-pack-private.h"
#include "ps-report.h"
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

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  for (guint32 seed = 0; seed < 8; seed++)
    {
      g_autoptr (PsTestRecording) recording =
          ps_test_recording_new (seed, seed % 2 ? PS_TEST_BIG_ENDIAN : PS_TEST_PLAIN, 25);
      g_autoptr (PsProfile) profile = ps_profile_load (ps_test_writer_save (recording->writer),
                                                       NULL, PS_DETAIL_LINES, NULL, NULL);
      PsCodec codec = { g_byte_array_new () };
      char *bytes = NULL;
      size_t size;
      FILE *out = open_memstream (&bytes, &size);

      ps_pack_encode (&codec, profile, 0);
      g_ptr_array_add (seeds, g_byte_array_free_to_bytes (codec.out));

      g_assert_true (ps_pack_write (out, profile, seed % 4, NULL, NULL));
      fclose (out);
      g_ptr_array_add (seeds, g_bytes_new_take (bytes, size));
    }
}
