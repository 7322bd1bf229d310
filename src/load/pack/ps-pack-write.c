#include "config.h"

#include "ps-pack-private.h"

#include <glib/gi18n.h>
#include <zstd.h>

#include "ps-file-codec.h"
#include "ps-parallel.h"

#define TABLES_LEVEL 9
#define RECORDS_LEVEL 3
#define BLOCKS_AT_ONCE 64

typedef struct
{
  PsProfile *profile;
  GCancellable *cancellable;
  guint first_block;
  ZSTD_CCtx *contexts[PS_MAX_WORKERS];
  GBytes *frames[BLOCKS_AT_ONCE];
  GError *errors[BLOCKS_AT_ONCE];
} Batch;

static GBytes *
compress (ZSTD_CCtx *context, const GByteArray *bytes, int level, GError **error)
{
  gsize capacity = ZSTD_compressBound (bytes->len), size;
  g_autofree guint8 *frame = g_malloc (capacity);

  ZSTD_CCtx_setParameter (context, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter (context, ZSTD_c_checksumFlag, 1);
  size = ZSTD_compress2 (context, frame, capacity, bytes->data, bytes->len);

  if (ZSTD_isError (size))
    {
      g_set_error (error, PS_ERROR, PS_ERROR_FAILED, _ ("Compression failed: %s"),
                   ZSTD_getErrorName (size));
      return NULL;
    }

  return g_bytes_new_take (g_steal_pointer (&frame), size);
}

static void
write_u32 (FILE *out, guint32 value)
{
  value = GUINT32_TO_LE (value);
  fwrite (&value, sizeof value, 1, out);
}

/* @padding is a run of zeros after the frame. */
static void
write_frame (FILE *out, GBytes *frame, gsize padding)
{
  write_u32 (out, g_bytes_get_size (frame) + padding);
  fwrite (g_bytes_get_data (frame, NULL), 1, g_bytes_get_size (frame), out);
  for (; padding > 0; padding--)
    putc (0, out);
}

static gboolean
write_tables (FILE *out, PsProfile *profile, ZSTD_CCtx *context, GError **error)
{
  g_autoptr (GByteArray) tables = g_byte_array_new ();
  g_autoptr (GBytes) frame = NULL;
  PsCodec codec = { tables };
  gsize least;

  ps_pack_transfer_tables (&codec, profile);
  if (codec.failed || ZSTD_compressBound (tables->len) > G_MAXUINT32)
    {
      g_set_error_literal (
          error, PS_ERROR, PS_ERROR_LIMIT,
          _ ("The recording is too large to pack: its tables are over the limit of 4 GB"));
      return FALSE;
    }

  if ((frame = compress (context, tables, TABLES_LEVEL, error)) == NULL)
    return FALSE;

  /* Very regular tables are padded, or the reader would take them for a decompression bomb. */
  least = tables->len > PS_PACK_INFLATION_ALLOWANCE ? tables->len / PS_PACK_MAX_INFLATION : 0;
  write_frame (out, frame, least - MIN (least, g_bytes_get_size (frame)));
  return TRUE;
}

static void
pack_block (guint index, guint worker, gpointer data)
{
  Batch *batch = data;
  guint32 first = (batch->first_block + index) * PS_PACK_ROWS_PER_BLOCK;
  guint32 end = MIN (first + PS_PACK_ROWS_PER_BLOCK, batch->profile->samples.n);
  g_autoptr (GByteArray) records = g_byte_array_new ();

  for (guint32 row = first; row < end; row++)
    {
      PsRawSample sample;
      PsRecord record;
      g_autoptr (GBytes) bytes = ps_profile_read_sample (batch->profile, row, &record, &sample,
                                                         batch->cancellable, &batch->errors[index]);

      if (bytes == NULL)
        return;
      ps_sample_append_without_stack (&sample, &record, records);
    }

  if (batch->contexts[worker] == NULL)
    batch->contexts[worker] = ZSTD_createCCtx ();
  batch->frames[index] =
      compress (batch->contexts[worker], records, RECORDS_LEVEL, &batch->errors[index]);
}

static gboolean
write_blocks (FILE *out, Batch *batch, guint n, GError **error)
{
  gboolean written = TRUE;

  ps_parallel_for (n, pack_block, batch);

  for (guint i = 0; i < n; i++)
    {
      if (written && batch->errors[i] != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&batch->errors[i]));
          written = FALSE;
        }

      if (written)
        write_frame (out, batch->frames[i], 0);
      g_clear_pointer (&batch->frames[i], g_bytes_unref);
      g_clear_error (&batch->errors[i]);
    }

  return written;
}

gboolean
ps_pack_write (FILE *out, PsProfile *profile, const PsProgress *progress, GError **error)
{
  guint n_blocks = (profile->samples.n + PS_PACK_ROWS_PER_BLOCK - 1) / PS_PACK_ROWS_PER_BLOCK;
  Batch batch = {
    profile, progress != NULL ? progress->cancellable : NULL, 0, { ZSTD_createCCtx () }
  };
  gboolean written;

  fputs (PS_PACK_MAGIC, out);
  write_u32 (out, PS_PACK_VERSION);
  written = write_tables (out, profile, batch.contexts[0], error);

  /* The caller reports a stream that has failed. */
  for (; written && batch.first_block < n_blocks && !ferror (out);
       batch.first_block += BLOCKS_AT_ONCE)
    {
      ps_progress_report (progress, NULL, (double) batch.first_block / n_blocks);
      written =
          !ps_progress_cancelled (progress, error) &&
          write_blocks (out, &batch, MIN (BLOCKS_AT_ONCE, n_blocks - batch.first_block), error);
    }

  for (guint i = 0; i < PS_MAX_WORKERS; i++)
    ZSTD_freeCCtx (batch.contexts[i]);
  return written;
}

gboolean
ps_pack_drops_stack_copies (const PsProfile *profile)
{
  for (guint32 i = 0; i < profile->n_events; i++)
    if ((profile->events[i].attr->sample_type & PERF_SAMPLE_STACK_USER) &&
        profile->events[i].total.samples > 0)
      return TRUE;
  return FALSE;
}
