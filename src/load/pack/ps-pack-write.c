#include "config.h"

#include "ps-pack-private.h"

#include <glib/gi18n.h>
#include <zstd.h>

#include "ps-error.h"
#include "ps-parallel.h"
#include "ps-record-line.h"
#include "ps-text.h"

#define TABLES_LEVEL 9
#define RECORDS_LEVEL 3
#define BLOCKS_AT_ONCE 64

typedef struct
{
  PsProfile *profile;
  PsPackExtras extras;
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

/* How many words of the command line come before the recorded program's arguments. */
static guint
count_harmless_words (const PsFileInfo *info)
{
  return MIN (ps_record_line_find_program ((const char *const *) info->command_line) + 1,
              g_strv_length (info->command_line));
}

PsPackExtras
ps_pack_find_extras (const PsProfile *profile)
{
  const PsFileInfo *info = profile->info;
  gboolean registers = (profile->has & PS_HAS_REGISTERS) && !info->registers_left_out;
  gboolean arguments =
      info->command_line != NULL && info->command_line[count_harmless_words (info)] != NULL;

  for (guint32 i = 0; i < profile->n_tasks; i++)
    arguments |= profile->tasks[i].command_line != NULL;

  return (registers ? PS_PACK_REGISTERS : 0) | (arguments ? PS_PACK_ARGUMENTS : 0);
}

void
ps_pack_encode (PsCodec *codec,
                PsProfile *profile,
                const PsEnclosures *enclosures,
                PsPackExtras extras)
{
  PsPackExtras left_out = ps_pack_find_extras (profile) & ~extras;
  PsFileInfo info = *profile->info;
  PsProfile shown = *profile;
  g_autofree char **words = NULL;
  PsAttrTable none,
      *table = profile->records != NULL ? (PsAttrTable *) profile->records->table : &none;

  if ((left_out & PS_PACK_ARGUMENTS) && info.command_line != NULL)
    {
      guint n = count_harmless_words (&info);

      words = g_memdup2 (info.command_line, (n + 1) * sizeof *words);
      words[n] = NULL;
      info.command_line = words;
    }
  info.arguments_left_out |= (left_out & PS_PACK_ARGUMENTS) != 0;
  shown.info = &info;
  info.registers_left_out |= (left_out & PS_PACK_REGISTERS) != 0;

  ps_attr_table_init (&none);
  codec->version = PS_PACK_VERSION;
  ps_pack_transfer_header (codec, &info, table);
  ps_pack_transfer_tables (codec, &shown, table);
  if (enclosures != NULL)
    ps_pack_transfer_enclosures (codec, (PsEnclosures *) enclosures, profile);
  ps_attr_table_clear (&none);
}

static gboolean
write_tables (FILE *out,
              PsProfile *profile,
              const PsEnclosures *enclosures,
              PsPackExtras extras,
              ZSTD_CCtx *context,
              GError **error)
{
  g_autoptr (GByteArray) tables = g_byte_array_new ();
  g_autoptr (GBytes) frame = NULL;
  PsCodec codec = { tables };
  gsize allowance = enclosures != NULL ? PS_PACK_INFLATION_ALLOWANCE : 0, least;

  ps_pack_encode (&codec, profile, enclosures, extras);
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
  least = tables->len > allowance ? tables->len / PS_PACK_MAX_INFLATION + 1 : 0;
  write_frame (out, frame, least - MIN (least, g_bytes_get_size (frame)));
  return TRUE;
}

/* Registers follow a word for their ABI, and a stack copy lies between two sizes. A zero in either
 * first word says that the rest is missing. */
static void
append_record (GByteArray *out,
               const PsRecord *record,
               const PsRawSample *sample,
               PsPackExtras extras)
{
  static const guint8 missing[8];
  const gboolean registers = (extras & PS_PACK_REGISTERS) != 0;
  const struct
  {
    const guint8 *data;
    gsize size;
  } secrets[] = {
    { sample->user_regs.values.data, registers ? 0 : (gsize) sample->user_regs.values.n * 8 },
    { sample->stack, sample->stack_capacity > 0 ? sample->stack_capacity + 8 : 0 },
    { sample->intr_regs.values.data, registers ? 0 : (gsize) sample->intr_regs.values.n * 8 },
  };
  const guint8 *from = record->data;
  guint start = out->len;
  guint16 size;

  for (guint i = 0; i < G_N_ELEMENTS (secrets); i++)
    if (secrets[i].size > 0)
      {
        g_byte_array_append (out, from, secrets[i].data - sizeof missing - from);
        g_byte_array_append (out, missing, sizeof missing);
        from = secrets[i].data + secrets[i].size;
      }
  g_byte_array_append (out, from, record->data + record->size - from);

  size = out->len - start;
  size = record->swap ? GUINT16_SWAP_LE_BE (size) : size;
  memcpy (out->data + start + G_STRUCT_OFFSET (struct perf_event_header, size), &size, sizeof size);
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
      append_record (records, &record, &sample, batch->extras);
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

static gboolean
write_records (
    FILE *out, Batch *batch, guint run, guint n_runs, const PsProgress *progress, GError **error)
{
  guint32 n_records = batch->profile->records != NULL ? batch->profile->samples.n : 0;
  guint n_blocks = (n_records + PS_PACK_ROWS_PER_BLOCK - 1) / PS_PACK_ROWS_PER_BLOCK;

  /* The caller reports a stream that has failed. */
  for (batch->first_block = 0; batch->first_block < n_blocks && !ferror (out);
       batch->first_block += BLOCKS_AT_ONCE)
    {
      ps_progress_report (progress, NULL, (run + (double) batch->first_block / n_blocks) / n_runs);
      if (ps_progress_cancelled (progress, error) ||
          !write_blocks (out, batch, MIN (BLOCKS_AT_ONCE, n_blocks - batch->first_block), error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
check_limits (const PsEnclosures *enclosures, GError **error)
{
  gsize size = 0;

  for (char **word = enclosures->query; *word != NULL; word++)
    {
      g_autofree char *read = ps_text_sanitize (*word, -1);

      size += strlen (read) + 1;
    }

  if (enclosures->runs->len > PS_ENCLOSED_MAX_RUNS)
    g_set_error (error, PS_ERROR, PS_ERROR_LIMIT, _ ("A pack holds %d recordings at most"),
                 PS_ENCLOSED_MAX_RUNS + 1);
  else if (size > PS_ENCLOSED_MAX_WORD_BYTES)
    g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                 _ ("The filters are over a pack’s limit of %d KiB. Remove some of them."),
                 PS_ENCLOSED_MAX_WORD_BYTES >> 10);
  else
    return TRUE;
  return FALSE;
}

gboolean
ps_pack_write (FILE *out,
               PsProfile *profile,
               const PsEnclosures *enclosures,
               PsPackExtras extras,
               const PsProgress *progress,
               GError **error)
{
  g_autoptr (PsEnclosures) none = ps_enclosures_new ();
  g_autoptr (GPtrArray) runs = g_ptr_array_new ();
  Batch batch = { .extras = extras,
                  .cancellable = progress != NULL ? progress->cancellable : NULL };
  gboolean written = TRUE;

  if (enclosures == NULL)
    enclosures = none;
  if (!check_limits (enclosures, error))
    return FALSE;

  g_ptr_array_add (runs, profile);
  for (guint i = 0; i < enclosures->runs->len; i++)
    g_ptr_array_add (runs, g_array_index (enclosures->runs, PsEnclosedRun, i).profile);

  fputs (PS_PACK_MAGIC, out);
  write_u32 (out, PS_PACK_VERSION);
  batch.contexts[0] = ZSTD_createCCtx ();

  /* All tables come first, so that a pack that is cut short among its records has every cost. */
  for (guint i = 0; written && i < runs->len; i++)
    written = !ps_progress_cancelled (progress, error) &&
              write_tables (out, runs->pdata[i], i == 0 ? enclosures : NULL, extras,
                            batch.contexts[0], error);

  for (guint i = 0; written && i < runs->len; i++)
    {
      batch.profile = runs->pdata[i];
      written = write_records (out, &batch, i, runs->len, progress, error);
    }

  for (guint i = 0; i < PS_MAX_WORKERS; i++)
    ZSTD_freeCCtx (batch.contexts[i]);
  return written;
}
