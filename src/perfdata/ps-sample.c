/* PERF_RECORD_SAMPLE. Fields come in the order of perf_event_open(2), not that of their bits. */

#include "ps-file-private.h"
#include "ps-sample-layout.h"

#define KNOWN_FIELDS ((PERF_SAMPLE_WEIGHT_STRUCT << 1) - 1)
#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define BEFORE_READ                                                                                \
  (PERF_SAMPLE_IDENTIFIER | BEFORE_ID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | \
   PERF_SAMPLE_PERIOD)
#define HEAD_FIELDS (BEFORE_READ | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN)
#define READ_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define WORDS_PER_BRANCH 3

static inline guint
count_bits (guint64 mask)
{
  return __builtin_popcountll (mask);
}

static inline guint64
word_if (PsCursor *cursor, guint64 present)
{
  return present ? ps_cursor_u64 (cursor) : 0;
}

/* perf sees to it that the id is at the same place in the samples of every event. */
static inline const PsAttr *
find_attr (const PsAttrTable *self, const PsRecord *record)
{
  const PsAttr *first = self->attrs->len > 0 ? self->attrs->pdata[0] : NULL;
  PsCursor cursor = ps_record_body (record);
  guint64 id;

  if (self->attrs->len <= 1 || !(first->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
    return first;

  if (!(first->sample_type & PERF_SAMPLE_IDENTIFIER))
    ps_cursor_take_array (&cursor, count_bits (first->sample_type & BEFORE_ID), 8);
  id = ps_cursor_u64 (&cursor);
  return cursor.overrun ? NULL : ps_attr_table_find (self, id);
}

static inline guint
words_per_counter (guint64 format)
{
  return 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);
}

guint32
ps_file_count_slots (const PsFile *self, const PsRecord *record)
{
  const PsAttr *attr = self->any_reads ? find_attr (&self->table, record) : NULL;
  PsCursor cursor = ps_record_body (record);
  guint64 n;

  if (attr == NULL || !(attr->sample_type & PERF_SAMPLE_READ) ||
      !(attr->read_format & PERF_FORMAT_GROUP))
    return 1;

  ps_cursor_take_array (&cursor, count_bits (attr->sample_type & BEFORE_READ), 8);
  n = ps_cursor_u64 (&cursor);
  return n > 0 && n <= ps_cursor_left (&cursor) / 8 ? n : 1;
}

guint64
ps_file_peek_time (const PsFile *self, const PsRecord *record)
{
  const PsAttr *attr = find_attr (&self->table, record);
  PsCursor cursor = ps_record_body (record);
  guint64 before = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;

  if (attr == NULL)
    return 0;

  ps_cursor_take_array (&cursor, count_bits (attr->sample_type & before), 8);
  return word_if (&cursor, attr->sample_type & PERF_SAMPLE_TIME);
}

/* Inlined, so that the cursor can stay in registers. */
G_ALWAYS_INLINE static inline void
decode_counters (PsCursor *cursor, guint64 format, PsRawSample *sample)
{
  PsCursor start = *cursor;
  guint64 n = ps_cursor_u64 (cursor);

  sample->time_enabled = word_if (cursor, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
  sample->time_running = word_if (cursor, format & PERF_FORMAT_TOTAL_TIME_RUNNING);

  if (format & PERF_FORMAT_GROUP)
    {
      sample->n_counters = MIN (n, G_MAXUINT16);
      sample->counters = ps_cursor_words (cursor, sample->n_counters * words_per_counter (format));
    }
  else
    {
      /* A lone counter has the times between its value and its id. */
      *cursor = start;
      sample->n_counters = 1;
      sample->counters =
          ps_cursor_words (cursor, words_per_counter (format) + count_bits (format & READ_TIMES));
    }
}

PsCounter
ps_raw_sample_get_counter (const PsRawSample *self, guint32 index)
{
  guint64 format = self->attr->read_format;
  guint32 at = index * words_per_counter (format);
  PsCounter counter = { .value = ps_words_get (&self->counters, at++), .id = self->id };

  if (!(format & PERF_FORMAT_GROUP))
    at += count_bits (format & READ_TIMES);
  if (format & PERF_FORMAT_ID)
    counter.id = ps_words_get (&self->counters, at++);
  if (format & PERF_FORMAT_LOST)
    counter.lost = ps_words_get (&self->counters, at);
  return counter;
}

static void
decode_branches (PsCursor *cursor, guint64 type, PsRawSample *sample)
{
  guint64 n = ps_cursor_u64 (cursor);

  sample->n_branches = MIN (n, G_MAXUINT16);
  sample->branch_hw_index = word_if (cursor, type & PERF_SAMPLE_BRANCH_HW_INDEX);
  sample->branches = ps_cursor_words (cursor, sample->n_branches * WORDS_PER_BRANCH);
  if (type & PS_BRANCH_COUNTERS)
    sample->branch_counters = ps_cursor_words (cursor, sample->n_branches);
}

PsRawBranch
ps_raw_sample_get_branch (const PsRawSample *self, guint32 index)
{
  guint64 flags = ps_words_get (&self->branches, index * WORDS_PER_BRANCH + 2);
  gboolean swap = self->branches.swap;

  return (PsRawBranch){
    .from = ps_words_get (&self->branches, index * WORDS_PER_BRANCH),
    .to = ps_words_get (&self->branches, index * WORDS_PER_BRANCH + 1),
    .mispredicted = ps_bit_field (flags, swap, 0, 1),
    .predicted = ps_bit_field (flags, swap, 1, 1),
    .in_transaction = ps_bit_field (flags, swap, 2, 1),
    .abort = ps_bit_field (flags, swap, 3, 1),
    .cycles = ps_bit_field (flags, swap, 4, 16),
    .type = ps_bit_field (flags, swap, 20, 4),
    .speculation = ps_bit_field (flags, swap, 24, 2),
    .new_type = ps_bit_field (flags, swap, 26, 4),
    .privilege = ps_bit_field (flags, swap, 30, 3),
    .reserved = ps_bit_field (flags, swap, 33, 31),
  };
}

static void
decode_registers (PsCursor *cursor, guint64 mask, PsRegisters *registers)
{
  registers->abi = ps_cursor_u64 (cursor);
  if (registers->abi != PERF_SAMPLE_REGS_ABI_NONE)
    {
      registers->mask = mask;
      registers->values = ps_cursor_words (cursor, count_bits (mask));
    }
}

static void
decode_stack (PsCursor *cursor, PsRawSample *sample)
{
  guint64 capacity = ps_cursor_u64 (cursor);
  guint64 filled;

  if (capacity == 0)
    return;

  sample->stack = ps_cursor_take (cursor, capacity);
  filled = ps_cursor_u64 (cursor);
  sample->stack_capacity = capacity;
  sample->stack_size = MIN (filled, capacity);
}

/* Notes in @layout, unless that is NULL, that the field of @bit comes next. */
static inline gboolean
has_field (const PsCursor *cursor, guint64 bit, PsSampleLayout *layout)
{
  if (layout != NULL && bit != 0)
    {
      layout->fields[layout->n_fields].bit = bit;
      layout->fields[layout->n_fields++].offset =
          PS_RECORD_HEADER_SIZE + cursor->size - ps_cursor_left (cursor);
    }
  return bit != 0;
}

static inline guint64
field_word (PsCursor *cursor, guint64 bit, PsSampleLayout *layout)
{
  return word_if (cursor, has_field (cursor, bit, layout));
}

/* It writes the same members for every sample of an event. */
G_ALWAYS_INLINE static inline void
decode_head (PsCursor *cursor,
             const PsRecord *record,
             const PsAttr *attr,
             PsRawSample *sample,
             PsSampleLayout *layout)
{
  guint64 type = attr->sample_type;

  sample->cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
  sample->exact_ip = (record->misc & PERF_RECORD_MISC_EXACT_IP) != 0;
  sample->id = field_word (cursor, type & PERF_SAMPLE_IDENTIFIER, layout);
  sample->ip = field_word (cursor, type & PERF_SAMPLE_IP, layout);
  if (has_field (cursor, type & PERF_SAMPLE_TID, layout))
    {
      sample->pid = (gint32) ps_cursor_u32 (cursor);
      sample->tid = (gint32) ps_cursor_u32 (cursor);
    }
  sample->time = field_word (cursor, type & PERF_SAMPLE_TIME, layout);
  sample->addr = field_word (cursor, type & PERF_SAMPLE_ADDR, layout);
  if (has_field (cursor, type & PERF_SAMPLE_ID, layout))
    sample->id = ps_cursor_u64 (cursor);
  sample->stream_id = field_word (cursor, type & PERF_SAMPLE_STREAM_ID, layout);
  if (has_field (cursor, type & PERF_SAMPLE_CPU, layout))
    {
      sample->cpu = (gint32) ps_cursor_u32 (cursor);
      ps_cursor_take (cursor, 4);
    }
  sample->period = has_field (cursor, type & PERF_SAMPLE_PERIOD, layout) ? ps_cursor_u64 (cursor)
                                                                         : attr->sample_period;
  if (has_field (cursor, type & PERF_SAMPLE_READ, layout))
    decode_counters (cursor, attr->read_format, sample);
  if (has_field (cursor, type & PERF_SAMPLE_CALLCHAIN, layout))
    sample->callchain = ps_cursor_words (cursor, ps_cursor_u64 (cursor));
}

/* What follows the call chain, which most recordings do not have. */
static void
decode_rest (PsCursor *cursor, const PsAttr *attr, PsRawSample *sample, PsSampleLayout *layout)
{
  guint64 type = attr->sample_type;

  if (has_field (cursor, type & PERF_SAMPLE_RAW, layout))
    {
      sample->raw_size = ps_cursor_u32 (cursor);
      sample->raw = ps_cursor_take (cursor, sample->raw_size);
    }
  if (has_field (cursor, type & PERF_SAMPLE_BRANCH_STACK, layout))
    decode_branches (cursor, attr->branch_sample_type, sample);
  if (has_field (cursor, type & PERF_SAMPLE_REGS_USER, layout))
    decode_registers (cursor, attr->sample_regs_user, &sample->user_regs);
  if (has_field (cursor, type & PERF_SAMPLE_STACK_USER, layout))
    decode_stack (cursor, sample);

  sample->weight =
      field_word (cursor, type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT), layout);
  if (type & PERF_SAMPLE_WEIGHT_STRUCT)
    {
      sample->weight2 = sample->weight >> 32;
      sample->weight3 = sample->weight >> 48;
      sample->weight &= G_MAXUINT32;
    }

  sample->data_src = field_word (cursor, type & PERF_SAMPLE_DATA_SRC, layout);
  sample->transaction = field_word (cursor, type & PERF_SAMPLE_TRANSACTION, layout);
  if (has_field (cursor, type & PERF_SAMPLE_REGS_INTR, layout))
    decode_registers (cursor, attr->sample_regs_intr, &sample->intr_regs);
  sample->phys_addr = field_word (cursor, type & PERF_SAMPLE_PHYS_ADDR, layout);
  sample->cgroup = field_word (cursor, type & PERF_SAMPLE_CGROUP, layout);
  sample->data_page_size = field_word (cursor, type & PERF_SAMPLE_DATA_PAGE_SIZE, layout);
  sample->code_page_size = field_word (cursor, type & PERF_SAMPLE_CODE_PAGE_SIZE, layout);

  if (has_field (cursor, type & PERF_SAMPLE_AUX, layout))
    {
      guint64 size = ps_cursor_u64 (cursor);

      sample->aux = ps_cursor_take (cursor, size);
      sample->aux_size = size;
    }
}

/* In pieces, since for the whole GCC picks an instruction that takes as long to start as the rest
 * of the decoding. */
static inline void
clear_sample (PsRawSample *sample)
{
#pragma GCC unroll 16
  for (gsize at = 0; at < sizeof *sample; at += 32)
    memset ((char *) sample + at, 0, MIN (sizeof *sample - at, 32));
}

/* The number of bytes after the last field, or -1. */
G_ALWAYS_INLINE static inline gssize
decode (const PsAttrTable *self,
        const PsRecord *record,
        PsRawSample *sample,
        PsSampleLayout *layout)
{
  const PsAttr *attr = record->type == PERF_RECORD_SAMPLE ? find_attr (self, record) : NULL;
  PsCursor cursor = ps_record_body (record);

  if (attr == NULL)
    return -1;

  clear_sample (sample);
  sample->attr = attr;
  sample->pid = sample->tid = sample->cpu = -1;

  decode_head (&cursor, record, attr, sample, layout);
  if (attr->sample_type & ~(guint64) HEAD_FIELDS)
    decode_rest (&cursor, attr, sample, layout);

  return cursor.overrun ? -1 : (gssize) ps_cursor_left (&cursor);
}

PsSampleLayout
ps_attr_table_get_sample_layout (const PsAttrTable *self, const PsRecord *record)
{
  PsSampleLayout layout = { 0 };
  PsRawSample sample;
  gssize left = decode (self, record, &sample, &layout);

  layout.fields[layout.n_fields].offset = record->size - MAX (left, 0);
  return layout;
}

/* Newer versions of perf write an off-CPU sample from BPF, while some other thread is the current
 * one. The thread that waited, its time and its chain are then in the payload. */
static gboolean
unwrap_off_cpu (const PsRecord *record, PsRawSample *sample)
{
  PsCursor cursor = ps_cursor (sample->raw, sample->raw_size, ps_record_body (record).swap);

  sample->pid = (gint32) ps_cursor_u32 (&cursor);
  sample->tid = (gint32) ps_cursor_u32 (&cursor);
  sample->period = ps_cursor_u64 (&cursor);
  sample->callchain = ps_cursor_words (&cursor, ps_cursor_u64 (&cursor));
  sample->cgroup = ps_cursor_u64 (&cursor);
  sample->cpumode = PERF_RECORD_MISC_USER;
  sample->ip = sample->callchain.n > 1 ? ps_words_get (&sample->callchain, 1) : 0;
  return !cursor.overrun;
}

gboolean
ps_attr_table_decode_sample (const PsAttrTable *self, const PsRecord *record, PsRawSample *sample)
{
  return decode (self, record, sample, NULL) >= 0 &&
         (sample->raw == NULL || !ps_attr_is_off_cpu (sample->attr) ||
          unwrap_off_cpu (record, sample));
}

gboolean
ps_file_decode_sample (const PsFile *self, const PsRecord *record, PsRawSample *sample)
{
  return ps_attr_table_decode_sample (&self->table, record, sample);
}

gboolean
ps_file_decode_next_sample (const PsFile *self, const PsRecord *record, PsRawSample *sample)
{
  const PsAttr *attr = find_attr (&self->table, record);
  PsCursor cursor = ps_record_body (record);

  if (attr == NULL || attr != sample->attr || (attr->sample_type & ~(guint64) HEAD_FIELDS) != 0)
    return ps_attr_table_decode_sample (&self->table, record, sample);

  decode_head (&cursor, record, attr, sample, NULL);
  return !cursor.overrun;
}

gsize
ps_record_copy_without_stack (const PsRecord *record,
                              const PsRawSample *sample,
                              gboolean keep_registers,
                              guint8 *to)
{
  /* Registers follow a word for their ABI, and the copy lies between two sizes. A zero in either
   * first word says that the rest is missing. */
  gboolean drops_registers = !keep_registers && sample->user_regs.values.data != NULL;
  gsize n_before =
      (drops_registers ? sample->user_regs.values.data : sample->stack) - 8 - record->data;
  gsize n_zeros = drops_registers ? 16 : 8;
  const guint8 *after = sample->stack + sample->stack_capacity + 8;
  gsize n_after = record->data + record->size - after;
  guint16 size = n_before + n_zeros + n_after;
  guint16 stored = record->swap ? GUINT16_SWAP_LE_BE (size) : size;

  memcpy (to, record->data, n_before);
  memcpy (to + PS_RECORD_HEADER_SIZE - sizeof stored, &stored, sizeof stored);
  memset (to + n_before, 0, n_zeros);
  memcpy (to + n_before + n_zeros, after, n_after);
  return size;
}

/* Whether the fields fill the record, which bytes that only look like a sample rarely do. */
gboolean
ps_file_sample_is_exact (const PsFile *self, const PsRecord *record)
{
  PsRawSample sample;
  gssize left = decode (&self->table, record, &sample, NULL);

  return left >= 0 && (left < 8 || (sample.attr->sample_type & ~(guint64) KNOWN_FIELDS) != 0);
}
