/* Finding records again after damage. The format has no sync marks, so the evidence is several
 * well-formed records in a row, each starting where the last one ends. */

#include "ps-walk-private.h"

#define RECORDS_IN_A_ROW 3

static gboolean
is_convincing (const PsFile *file, const PsRecord *record)
{
  PsSideBand band;

  if (record->type == PERF_RECORD_SAMPLE)
    return ps_file_sample_is_exact (file, record);
  if (record->type == PS_RECORD_FINISHED_ROUND || record->type == PS_RECORD_FINISHED_INIT)
    return record->size == PS_RECORD_HEADER_SIZE && record->misc == 0;
  if (ps_record_is_side_band (record))
    return record->size % 4 == 0 && ps_file_decode_side_band (file, record, &band);
  return ps_record_type_name (record->type) != NULL;
}

static gboolean
starts_run (const PsFile *file, const guint8 *bytes, gsize size, gboolean ends)
{
  for (guint n = 0; n < RECORDS_IN_A_ROW; n++)
    {
      PsRecord record;

      if (size < PS_RECORD_HEADER_SIZE)
        return ends && n > 0 && size == 0;

      record = ps_record_at (bytes, file->swap);
      if (record.size < PS_RECORD_HEADER_SIZE || record.size > size ||
          !is_convincing (file, &record))
        return FALSE;

      /* The next record lies beyond a payload of any length. */
      if (n > 0 && record.type == PS_RECORD_AUXTRACE)
        break;

      bytes += record.size;
      size -= record.size;
    }

  return TRUE;
}

gssize
ps_find_records (const PsFile *file, const guint8 *bytes, gsize size, gsize limit, gboolean ends)
{
  /* Every byte is tried: records need not be aligned, and bytes may have been added or lost. */
  for (gsize at = 0; at < limit && at + PS_RECORD_HEADER_SIZE <= size; at++)
    {
      guint32 type = ps_record_at (bytes + at, file->swap).type;

      if (type != 0 && type <= G_MAXUINT16 && starts_run (file, bytes + at, size - at, ends))
        return at;
    }

  return -1;
}
