/* The kernel's records other than samples, and the sample_id trailer that ends each of them. */

#include "ps-file-private.h"

#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define TRAILER_FIELDS                                                                             \
  (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)
#define MAPPING_SHARED 1
#define PROTECTION_EXECUTE 4

/* The size of the fields that come before any string; zero also for what is not side band. */
static gsize
fixed_size (guint32 type)
{
  switch (type)
    {
    case PERF_RECORD_MMAP:
      return 32;
    case PERF_RECORD_MMAP2:
      return 64;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
      return 24;
    case PERF_RECORD_LOST:
    case PERF_RECORD_KSYMBOL:
    case PS_RECORD_CALLCHAIN_DEFERRED:
      return 16;
    case PERF_RECORD_COMM:
    case PERF_RECORD_LOST_SAMPLES:
    case PERF_RECORD_SWITCH_CPU_WIDE:
    case PERF_RECORD_CGROUP:
      return 8;
    default:
      return 0;
    }
}

gboolean
ps_record_is_side_band (const PsRecord *record)
{
  return record->type == PERF_RECORD_SWITCH || fixed_size (record->type) > 0;
}

static const PsAttr *
find_attr (const PsFile *self, const PsAttr *first, PsCursor body)
{
  guint64 type = first->sample_type;
  gsize from_end =
      type & PERF_SAMPLE_IDENTIFIER ? 8 : 8 + 8 * __builtin_popcountll (type & AFTER_ID);

  if (self->table.attrs->len == 1 || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
    return first;
  if (from_end > body.size)
    return NULL;

  ps_cursor_seek (&body, body.size - from_end);
  return ps_file_find_attr (self, ps_cursor_u64 (&body));
}

PsCursor
ps_file_decode_trailer (const PsFile *self, const PsRecord *record, PsSideBand *band)
{
  const PsAttr *first = self->table.attrs->len > 0 ? self->table.attrs->pdata[0] : NULL;
  PsCursor body = ps_record_body (record);
  PsCursor fields;
  guint64 type;
  gsize size;

  *band = (PsSideBand){ .misc = record->misc,
                        .position = record->position,
                        .pid = -1,
                        .tid = -1,
                        .cpu = -1,
                        .other_pid = -1,
                        .other_tid = -1 };
  if (first == NULL || !first->sample_id_all || record->type >= PS_RECORD_ATTR)
    return body;

  band->attr = find_attr (self, first, body);
  type = (band->attr != NULL ? band->attr : first)->sample_type;
  size = 8 * __builtin_popcountll (type & TRAILER_FIELDS);

  /* Some tools leave the trailer off the records that they make up. */
  if (body.size < fixed_size (record->type) + size)
    return body;

  fields = ps_cursor_sub (&body, body.size - size);
  if (type & PERF_SAMPLE_TID)
    {
      band->pid = (gint32) ps_cursor_u32 (&body);
      band->tid = (gint32) ps_cursor_u32 (&body);
    }
  if (type & PERF_SAMPLE_TIME)
    band->time = ps_cursor_u64 (&body);
  ps_cursor_take_array (&body,
                        __builtin_popcountll (type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)), 8);
  if (type & PERF_SAMPLE_CPU)
    band->cpu = (gint32) ps_cursor_u32 (&body);

  if (band->time == G_MAXUINT64)
    band->time = 0;
  return fields;
}

static void
decode_mapping (PsCursor *cursor, const PsRecord *record, PsSideBand *band)
{
  band->pid = (gint32) ps_cursor_u32 (cursor);
  band->tid = (gint32) ps_cursor_u32 (cursor);
  band->start = ps_cursor_u64 (cursor);
  band->length = ps_cursor_u64 (cursor);
  band->page_offset = ps_cursor_u64 (cursor);
  band->executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);

  if (record->type == PERF_RECORD_MMAP2)
    {
      PsCursor identity = ps_cursor_sub (cursor, 24);
      guint32 protection = ps_cursor_u32 (cursor);

      if (!(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
        {
          ps_cursor_take (&identity, 8); /* device */
          band->inode = ps_cursor_u64 (&identity);
          band->inode_generation = ps_cursor_u64 (&identity);
        }
      else if (!identity.overrun)
        band->build_id = ps_build_id (identity.data + 4, identity.data[0]);

      /* The kernel's own mappings, and all those of some tools, come with no protection. */
      if (protection != 0)
        band->executable = (protection & PROTECTION_EXECUTE) != 0;
      band->shared = (ps_cursor_u32 (cursor) & MAPPING_SHARED) != 0;
    }

  band->name = ps_cursor_string (cursor);
}

static void
decode_task (PsCursor *cursor, PsSideBand *band)
{
  band->pid = (gint32) ps_cursor_u32 (cursor);
  band->other_pid = (gint32) ps_cursor_u32 (cursor);
  band->tid = (gint32) ps_cursor_u32 (cursor);
  band->other_tid = (gint32) ps_cursor_u32 (cursor);
  ps_cursor_take (cursor, 8); /* time, which only the trailer has on the clock of the samples */
}

static void
take_id (const PsFile *self, PsCursor *cursor, PsSideBand *band)
{
  const PsAttr *attr = ps_file_find_attr (self, ps_cursor_u64 (cursor));

  if (attr != NULL)
    band->attr = attr;
}

gboolean
ps_file_decode_side_band (const PsFile *self, const PsRecord *record, PsSideBand *band)
{
  /* A name ends at its NUL, even if that is where a trailer should have been. */
  gsize n_fields = ps_file_decode_trailer (self, record, band).size;
  PsCursor cursor = ps_record_body (record);

  switch (record->type)
    {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      band->kind = PS_SIDE_BAND_MMAP;
      decode_mapping (&cursor, record, band);
      break;

    case PERF_RECORD_COMM:
      band->kind = PS_SIDE_BAND_COMM;
      band->pid = (gint32) ps_cursor_u32 (&cursor);
      band->tid = (gint32) ps_cursor_u32 (&cursor);
      band->name = ps_cursor_string (&cursor);
      break;

    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      band->kind = record->type == PERF_RECORD_FORK ? PS_SIDE_BAND_FORK : PS_SIDE_BAND_EXIT;
      decode_task (&cursor, band);
      break;

    case PERF_RECORD_LOST:
      band->kind = PS_SIDE_BAND_LOST;
      take_id (self, &cursor, band);
      band->count = ps_cursor_u64 (&cursor);
      break;

    case PERF_RECORD_LOST_SAMPLES:
      band->kind = record->misc & PS_MISC_LOST_SAMPLES_BPF ? PS_SIDE_BAND_FILTERED_SAMPLES
                                                           : PS_SIDE_BAND_LOST_SAMPLES;
      band->count = ps_cursor_u64 (&cursor);
      break;

    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
      band->kind =
          record->type == PERF_RECORD_THROTTLE ? PS_SIDE_BAND_THROTTLE : PS_SIDE_BAND_UNTHROTTLE;
      ps_cursor_take (&cursor, 8); /* time */
      take_id (self, &cursor, band);
      break;

    case PERF_RECORD_SWITCH_CPU_WIDE:
      band->other_pid = (gint32) ps_cursor_u32 (&cursor);
      band->other_tid = (gint32) ps_cursor_u32 (&cursor);
      G_GNUC_FALLTHROUGH;
    case PERF_RECORD_SWITCH:
      band->kind = PS_SIDE_BAND_SWITCH;
      break;

    case PERF_RECORD_KSYMBOL:
      band->kind = PS_SIDE_BAND_KSYMBOL;
      band->start = ps_cursor_u64 (&cursor);
      band->length = ps_cursor_u32 (&cursor);
      band->ksymbol_type = ps_cursor_u16 (&cursor);
      band->unregister = (ps_cursor_u16 (&cursor) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0;
      band->name = ps_cursor_string (&cursor);
      break;

    case PERF_RECORD_CGROUP:
      band->kind = PS_SIDE_BAND_CGROUP;
      band->cgroup = ps_cursor_u64 (&cursor);
      band->name = ps_cursor_string (&cursor);
      break;

    case PS_RECORD_CALLCHAIN_DEFERRED:
      band->kind = PS_SIDE_BAND_CALLCHAIN;
      band->cookie = ps_cursor_u64 (&cursor);
      band->chain = ps_cursor_words (&cursor, ps_cursor_u64 (&cursor));
      break;

    default:
      return FALSE;
    }

  if (cursor.at > n_fields)
    {
      band->time = 0;
      band->cpu = -1;
    }
  return !cursor.overrun;
}
