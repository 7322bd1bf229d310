/* Records. This shares no code with the reader, so that a mistake in one shows against the other.
 */

#include <glib/gstdio.h>

#include "ps-test-writer-private.h"

#define FUTURE_FIELD (G_GUINT64_CONSTANT (1) << 50)

void
ps_test_put_zeros (GByteArray *out, gsize size)
{
  g_byte_array_set_size (out, out->len + size);
  if (size > 0)
    memset (out->data + out->len - size, 0, size);
}

static void
put_integer (const PsTestWriter *self, GByteArray *out, guint64 value, guint size)
{
  guint8 bytes[8];

  for (guint i = 0; i < size; i++)
    bytes[self->form & PS_TEST_BIG_ENDIAN ? size - 1 - i : i] = value >> (8 * i);
  g_byte_array_append (out, bytes, size);
}

static void
put_string (const PsTestWriter *self, GByteArray *out, const char *text, gboolean counted)
{
  gsize length = strlen (text), padding = 8 - length % 8;

  if (counted)
    put_integer (self, out, length + padding, 4);
  g_byte_array_append (out, (const guint8 *) text, length);
  ps_test_put_zeros (out, padding);
}

static void
put_fields (const PsTestWriter *self, GByteArray *out, const char *fields, va_list arguments)
{
  for (const char *field = fields; *field != '\0'; field++)
    {
      if (*field == 'q')
        put_integer (self, out, va_arg (arguments, guint64), 8);
      else if (*field == 's' || *field == 'S')
        put_string (self, out, va_arg (arguments, const char *), *field == 'S');
      else if (*field == 'd')
        {
          const guint8 *bytes = va_arg (arguments, const guint8 *);
          guint size = va_arg (arguments, guint);

          if (size > 0)
            g_byte_array_append (out, bytes, size);
        }
      else
        {
          g_assert_nonnull (strchr ("bhw", *field));
          put_integer (self, out, va_arg (arguments, guint),
                       *field == 'b'   ? 1
                       : *field == 'h' ? 2
                                       : 4);
        }
    }
}

void
ps_test_put (const PsTestWriter *self, GByteArray *out, const char *fields, ...)
{
  va_list arguments;

  va_start (arguments, fields);
  put_fields (self, out, fields, arguments);
  va_end (arguments);
}

void
ps_test_put_record (
    const PsTestWriter *self, GByteArray *out, guint32 type, guint16 misc, GByteArray *body)
{
  g_assert_cmpuint (body->len + 8, <=, G_MAXUINT16);
  ps_test_put (self, out, "whhd", type, misc, body->len + 8, body->data, body->len);
  g_byte_array_unref (body);
}

guint64
ps_test_bit_field (const PsTestWriter *self, guint64 value, guint first, guint width)
{
  return value << (self->form & PS_TEST_BIG_ENDIAN ? 64 - first - width : first);
}

static void
clear_attr (gpointer data)
{
  g_free (((PsAttr *) data)->name);
  g_free (((PsAttr *) data)->pmu);
}

PsTestWriter *
ps_test_writer_new (PsTestForm form)
{
  PsTestWriter *self = g_new0 (PsTestWriter, 1);

  self->form = form;
  self->attrs = g_array_new (FALSE, FALSE, sizeof (PsAttr));
  g_array_set_clear_func (self->attrs, clear_attr);
  self->groups = g_array_new (FALSE, FALSE, sizeof (guint));
  self->records = g_byte_array_new ();
  self->starts = g_array_new (FALSE, FALSE, sizeof (guint));
  self->systems = g_byte_array_new ();
  return self;
}

static void
remove_flat_folder (const char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      g_unlink (child);
    }
  g_rmdir (path);
}

void
ps_test_writer_free (PsTestWriter *self)
{
  if (self->folder != NULL)
    {
      remove_flat_folder (self->path);
      remove_flat_folder (self->folder);
    }

  for (guint i = 0; i < PS_HEADER_N_SECTIONS; i++)
    g_clear_pointer (&self->sections[i], g_byte_array_unref);
  g_byte_array_unref (self->systems);
  g_array_unref (self->starts);
  g_byte_array_unref (self->records);
  g_array_unref (self->groups);
  g_array_unref (self->attrs);
  g_free (self->folder);
  g_free (self->path);
  g_free (self);
}

guint
ps_test_writer_add_event (PsTestWriter *self, const PsAttr *attr)
{
  PsAttr copy = *attr;

  g_assert_cmpuint (self->records->len, ==, 0);
  copy.name = g_strdup (attr->name);
  copy.pmu = g_strdup (attr->pmu);
  g_array_append_val (self->attrs, copy);
  return self->attrs->len - 1;
}

void
ps_test_writer_add_group (PsTestWriter *self, guint leader, guint n_members)
{
  g_array_append_val (self->groups, leader);
  g_array_append_val (self->groups, n_members);
}

PsAttr
ps_test_writer_get_attr (const PsTestWriter *self, guint index)
{
  PsAttr attr;

  g_assert_cmpuint (index, <, self->attrs->len);
  attr = g_array_index (self->attrs, PsAttr, index);
  attr.sample_id_all = !(self->form & PS_TEST_NO_SAMPLE_ID);
  if (self->attrs->len > 1 && !(attr.sample_type & PERF_SAMPLE_ID))
    attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
  if (self->form & PS_TEST_LONG)
    attr.sample_type |= FUTURE_FIELD;
  return attr;
}

static void
add (PsTestWriter *self, guint32 type, guint16 misc, GByteArray *body)
{
  g_array_append_val (self->starts, self->records->len);
  ps_test_put_record (self, self->records, type, misc, body);
}

static void
put_if (const PsTestWriter *self, GByteArray *out, guint64 wanted, guint64 word)
{
  if (wanted)
    put_integer (self, out, word, 8);
}

static void
put_words (const PsTestWriter *self, GByteArray *out, PsTestWords words)
{
  for (guint i = 0; i < words.n; i++)
    put_integer (self, out, words.words[i], 8);
}

static void
put_counters (const PsTestWriter *self, GByteArray *out, guint64 format, const PsTestSample *sample)
{
  gboolean group = (format & PERF_FORMAT_GROUP) != 0;

  g_assert_true (group || sample->counters.n == 1);
  put_integer (self, out, group ? sample->counters.n : sample->counters.words[0], 8);
  put_if (self, out, format & PERF_FORMAT_TOTAL_TIME_ENABLED, sample->time_enabled);
  put_if (self, out, format & PERF_FORMAT_TOTAL_TIME_RUNNING, sample->time_running);
  for (guint i = 0; i < sample->counters.n; i++)
    {
      put_if (self, out, group, sample->counters.words[i]);
      put_if (self, out, format & PERF_FORMAT_ID, PS_TEST_ID (sample->event + i));
      put_if (self, out, format & PERF_FORMAT_LOST, sample->counter_lost);
    }
}

static void
put_branches (const PsTestWriter *self, GByteArray *out, guint64 type, const PsTestSample *sample)
{
  put_integer (self, out, sample->n_branches, 8);
  put_if (self, out, type & PERF_SAMPLE_BRANCH_HW_INDEX, sample->branch_hw_index);
  for (guint i = 0; i < sample->n_branches; i++)
    {
      const PsRawBranch *branch = &sample->branches[i];

      ps_test_put (self, out, "qqq", branch->from, branch->to,
                   ps_test_bit_field (self, branch->mispredicted, 0, 1) |
                       ps_test_bit_field (self, branch->predicted, 1, 1) |
                       ps_test_bit_field (self, branch->in_transaction, 2, 1) |
                       ps_test_bit_field (self, branch->abort, 3, 1) |
                       ps_test_bit_field (self, branch->cycles, 4, 16) |
                       ps_test_bit_field (self, branch->type, 20, 4) |
                       ps_test_bit_field (self, branch->speculation, 24, 2) |
                       ps_test_bit_field (self, branch->new_type, 26, 4) |
                       ps_test_bit_field (self, branch->privilege, 30, 3));
    }

  for (guint i = 0; i < sample->n_branches; i++)
    put_if (self, out, type & PS_BRANCH_COUNTERS, i);
}

static void
put_registers (const PsTestWriter *self, GByteArray *out, guint64 mask, PsTestWords values)
{
  guint abi = self->form & PS_TEST_32_BIT ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64;

  g_assert_true (values.n == 0 || values.n == (guint) __builtin_popcountll (mask));
  put_integer (self, out, values.n > 0 ? abi : PERF_SAMPLE_REGS_ABI_NONE, 8);
  put_words (self, out, values);
}

static void
put_stack (const PsTestWriter *self,
           GByteArray *out,
           const PsAttr *attr,
           const PsTestSample *sample)
{
  guint64 capacity =
      sample->stack != NULL ? MAX (attr->sample_stack_user, (sample->stack_size + 7) & ~7u) : 0;

  put_integer (self, out, capacity, 8);
  if (capacity > 0)
    {
      g_byte_array_append (out, sample->stack, sample->stack_size);
      ps_test_put_zeros (out, capacity - sample->stack_size);
      put_integer (self, out, sample->stack_size, 8);
    }
}

static void
put_weight (const PsTestWriter *self, GByteArray *out, guint64 type, const PsTestSample *sample)
{
  if (!(type & PERF_SAMPLE_WEIGHT_STRUCT))
    put_if (self, out, type & PERF_SAMPLE_WEIGHT, sample->weight);
  else if (self->form & PS_TEST_BIG_ENDIAN)
    ps_test_put (self, out, "hhw", sample->weight3, sample->weight2, (guint) sample->weight);
  else
    ps_test_put (self, out, "whh", (guint) sample->weight, sample->weight2, sample->weight3);
}

void
ps_test_writer_add_sample (PsTestWriter *self, const PsTestSample *sample)
{
  PsAttr attr = ps_test_writer_get_attr (self, sample->event);
  guint64 type = attr.sample_type;
  GByteArray *out = g_byte_array_new ();

  put_if (self, out, type & PERF_SAMPLE_IDENTIFIER, PS_TEST_ID (sample->event));
  put_if (self, out, type & PERF_SAMPLE_IP, sample->ip);
  if (type & PERF_SAMPLE_TID)
    ps_test_put (self, out, "ww", sample->pid, sample->tid != 0 ? sample->tid : sample->pid);
  put_if (self, out, type & PERF_SAMPLE_TIME, sample->time);
  put_if (self, out, type & PERF_SAMPLE_ADDR, sample->addr);
  put_if (self, out, type & PERF_SAMPLE_ID, PS_TEST_ID (sample->event));
  put_if (self, out, type & PERF_SAMPLE_STREAM_ID, sample->stream_id);
  if (type & PERF_SAMPLE_CPU)
    ps_test_put (self, out, "ww", sample->cpu, 0);
  put_if (self, out, type & PERF_SAMPLE_PERIOD, sample->zero_period ? 0 : MAX (sample->period, 1));
  if (type & PERF_SAMPLE_READ)
    put_counters (self, out, attr.read_format, sample);
  if (type & PERF_SAMPLE_CALLCHAIN)
    {
      put_integer (self, out, sample->callchain.n, 8);
      put_words (self, out, sample->callchain);
    }
  if (type & PERF_SAMPLE_RAW)
    {
      guint padding = (8 - (sample->raw_size + 4) % 8) % 8;

      ps_test_put (self, out, "wd", sample->raw_size + padding, sample->raw, sample->raw_size);
      ps_test_put_zeros (out, padding);
    }
  if (type & PERF_SAMPLE_BRANCH_STACK)
    put_branches (self, out, attr.branch_sample_type, sample);
  if (type & PERF_SAMPLE_REGS_USER)
    put_registers (self, out, attr.sample_regs_user, sample->user_regs);
  if (type & PERF_SAMPLE_STACK_USER)
    put_stack (self, out, &attr, sample);
  put_weight (self, out, type, sample);
  put_if (self, out, type & PERF_SAMPLE_DATA_SRC, sample->data_src);
  put_if (self, out, type & PERF_SAMPLE_TRANSACTION, sample->transaction);
  if (type & PERF_SAMPLE_REGS_INTR)
    put_registers (self, out, attr.sample_regs_intr, sample->intr_regs);
  put_if (self, out, type & PERF_SAMPLE_PHYS_ADDR, sample->phys_addr);
  put_if (self, out, type & PERF_SAMPLE_CGROUP, sample->cgroup);
  put_if (self, out, type & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
  put_if (self, out, type & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
  if (type & PERF_SAMPLE_AUX)
    ps_test_put (self, out, "qd", (guint64) sample->aux_size, sample->aux, sample->aux_size);
  put_if (self, out, type & FUTURE_FIELD, G_MAXUINT64);

  add (self, PERF_RECORD_SAMPLE, sample->misc != 0 ? sample->misc : PERF_RECORD_MISC_USER, out);
}

static void
put_trailer (const PsTestWriter *self, GByteArray *out, guint event, const PsSideBand *band)
{
  PsAttr attr = ps_test_writer_get_attr (self, event);
  guint64 type = attr.sample_id_all ? attr.sample_type : 0;

  if (type & PERF_SAMPLE_TID)
    ps_test_put (self, out, "ww", band->pid, band->tid);
  put_if (self, out, type & PERF_SAMPLE_TIME, band->time);
  put_if (self, out, type & PERF_SAMPLE_ID, PS_TEST_ID (event));
  put_if (self, out, type & PERF_SAMPLE_STREAM_ID, 0);
  if (type & PERF_SAMPLE_CPU)
    ps_test_put (self, out, "ww", band->cpu, 0);
  put_if (self, out, type & PERF_SAMPLE_IDENTIFIER, PS_TEST_ID (event));
}

static guint32
put_mapping (const PsTestWriter *self, GByteArray *out, const PsSideBand *band, guint16 *misc)
{
  gboolean old = (*misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
                 band->build_id.size == 0;

  *misc |= band->executable ? 0 : PERF_RECORD_MISC_MMAP_DATA;
  ps_test_put (self, out, "wwqqq", band->pid, band->tid, band->start, band->length,
               band->page_offset);
  if (band->build_id.size > 0)
    {
      *misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
      ps_test_put (self, out, "bbhd", band->build_id.size, 0, 0, band->build_id.bytes,
                   PS_BUILD_ID_MAX);
    }
  else if (!old)
    ps_test_put (self, out, "wwqq", 8, 1, band->inode, (guint64) 0);

  if (!old)
    ps_test_put (self, out, "ww", band->executable ? 5 : 3, 2);
  ps_test_put (self, out, "s", band->name);
  return old ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2;
}

/* Returns the type of the record. */
static guint32
put_side_band (
    const PsTestWriter *self, GByteArray *out, guint64 id, const PsSideBand *band, guint16 *misc)
{
  switch (band->kind)
    {
    case PS_SIDE_BAND_MMAP:
      return put_mapping (self, out, band, misc);
    case PS_SIDE_BAND_COMM:
      ps_test_put (self, out, "wws", band->pid, band->tid, band->name);
      return PERF_RECORD_COMM;
    case PS_SIDE_BAND_FORK:
    case PS_SIDE_BAND_EXIT:
      ps_test_put (self, out, "wwwwq", band->pid, band->other_pid, band->tid, band->other_tid,
                   band->time);
      return band->kind == PS_SIDE_BAND_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT;
    case PS_SIDE_BAND_LOST:
      ps_test_put (self, out, "qq", id, band->count);
      return PERF_RECORD_LOST;
    case PS_SIDE_BAND_LOST_SAMPLES:
      ps_test_put (self, out, "q", band->count);
      return PERF_RECORD_LOST_SAMPLES;
    case PS_SIDE_BAND_THROTTLE:
    case PS_SIDE_BAND_UNTHROTTLE:
      ps_test_put (self, out, "qqq", band->time, id, id);
      return band->kind == PS_SIDE_BAND_THROTTLE ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE;
    case PS_SIDE_BAND_SWITCH:
      if (band->other_tid == 0)
        return PERF_RECORD_SWITCH;
      ps_test_put (self, out, "ww", band->other_pid, band->other_tid);
      return PERF_RECORD_SWITCH_CPU_WIDE;
    case PS_SIDE_BAND_KSYMBOL:
      ps_test_put (self, out, "qwhhs", band->start, (guint) band->length, band->ksymbol_type,
                   !!band->unregister, band->name);
      return PERF_RECORD_KSYMBOL;
    case PS_SIDE_BAND_CGROUP:
      ps_test_put (self, out, "qs", band->cgroup, band->name);
      return PERF_RECORD_CGROUP;
    default:
      g_assert_not_reached ();
    }
}

void
ps_test_writer_add_side_band (PsTestWriter *self, const PsSideBand *band)
{
  GByteArray *out = g_byte_array_new ();
  guint event = band->attr != NULL ? band->attr->index : 0;
  guint16 misc =
      band->misc | (band->misc & PERF_RECORD_MISC_CPUMODE_MASK ? 0 : PERF_RECORD_MISC_USER);
  guint32 type = put_side_band (self, out, PS_TEST_ID (event), band, &misc);

  put_trailer (self, out, event, band);
  add (self, type, misc, out);
}

void
ps_test_writer_add_comm (PsTestWriter *self, guint64 time, gint32 pid, gint32 tid, const char *name)
{
  PsSideBand band = { PS_SIDE_BAND_COMM, .time = time, .pid = pid, .tid = tid, .name = name };

  ps_test_writer_add_side_band (self, &band);
}

void
ps_test_writer_add_mmap (PsTestWriter *self,
                         guint64 time,
                         gint32 pid,
                         guint64 start,
                         guint64 length,
                         guint64 page_offset,
                         const char *path)
{
  PsSideBand band = {
    .kind = PS_SIDE_BAND_MMAP,
    .misc = pid == -1 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
    .time = time,
    .pid = pid,
    .tid = MAX (pid, 0),
    .name = path,
    .start = start,
    .length = length,
    .page_offset = page_offset,
    .executable = TRUE,
  };

  ps_test_writer_add_side_band (self, &band);
}

void
ps_test_writer_add_fork (
    PsTestWriter *self, guint64 time, gint32 pid, gint32 tid, gint32 parent_pid, gint32 parent_tid)
{
  PsSideBand band = { PS_SIDE_BAND_FORK,       .time = time,           .pid = pid, .tid = tid,
                      .other_pid = parent_pid, .other_tid = parent_tid };

  ps_test_writer_add_side_band (self, &band);
}

void
ps_test_writer_add_record (PsTestWriter *self, guint32 type, guint16 misc, const char *fields, ...)
{
  GByteArray *out = g_byte_array_new ();
  va_list arguments;

  va_start (arguments, fields);
  put_fields (self, out, fields, arguments);
  va_end (arguments);
  add (self, type, misc, out);
}

void
ps_test_writer_add_bytes (PsTestWriter *self, const void *bytes, gsize size)
{
  g_byte_array_append (self->records, bytes, size);
}

static GByteArray *
get_section (PsTestWriter *self, guint section)
{
  g_assert_cmpuint (section, <, PS_HEADER_N_SECTIONS);
  if (self->sections[section] == NULL)
    self->sections[section] = g_byte_array_new ();
  return self->sections[section];
}

void
ps_test_writer_add_section (PsTestWriter *self, guint section, const char *fields, ...)
{
  va_list arguments;

  va_start (arguments, fields);
  put_fields (self, get_section (self, section), fields, arguments);
  va_end (arguments);
}

void
ps_test_writer_add_build_id (PsTestWriter *self,
                             guint16 cpumode,
                             const char *path,
                             const PsBuildId *id)
{
  GByteArray *out = g_byte_array_new ();

  ps_test_put (self, out, "wdbbhs", -1, id->bytes, PS_BUILD_ID_MAX, id->size, 0, 0, path);
  ps_test_put_record (self, get_section (self, PS_HEADER_BUILD_ID), PS_RECORD_BUILD_ID,
                      cpumode | PS_MISC_BUILD_ID_SIZE, out);
}

void
ps_test_writer_add_tracepoint (PsTestWriter *self, const char *system, const char *format)
{
  guint size = strlen (format);

  ps_test_put (self, self->systems, "dwqd", system, (guint) strlen (system) + 1, 1, (guint64) size,
               format, size);
  self->n_systems++;
}
