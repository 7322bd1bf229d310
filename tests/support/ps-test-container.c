/* Puts the records of a PsTestWriter into a file, a pipe stream or a folder. */

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "ps-test-writer-private.h"

#define N_FOLDER_PARTS 3
#define ROUND_SIZE 3001  /* bytes compressed at a time; odd, so that records span the borders */
#define SEGMENT_SIZE 701 /* bytes in a COMPRESSED record */

typedef struct
{
  GByteArray *bytes[PS_HEADER_N_SECTIONS];
} Sections;

static guint
attr_size (const PsTestWriter *self)
{
  return self->form & PS_TEST_LONG ? 200 : 128;
}

static void
put_attr (const PsTestWriter *self, GByteArray *out, guint index)
{
  PsAttr attr = ps_test_writer_get_attr (self, index);
  const guint single_bits[] = {
    [1] = attr.inherit,
    [4] = attr.exclude_user,
    [5] = attr.exclude_kernel,
    [6] = attr.exclude_hv,
    [10] = attr.freq,
    [18] = attr.sample_id_all,
    [19] = attr.exclude_host,
    [20] = attr.exclude_guest,
    [21] = attr.exclude_callchain_kernel,
    [22] = attr.exclude_callchain_user,
    [25] = attr.use_clockid,
    [26] = attr.context_switch,
  };
  guint64 flags = ps_test_bit_field (self, attr.precise_ip, 15, 2);
  guint start = out->len;

  for (guint i = 0; i < G_N_ELEMENTS (single_bits); i++)
    flags |= ps_test_bit_field (self, single_bits[i], i, 1);

  ps_test_put (self, out, "wwqqqqq", attr.type, attr_size (self), attr.config, attr.sample_period,
               attr.sample_type, attr.read_format, flags);
  ps_test_put (self, out, "wwqqqq", 0, attr.bp_type, attr.config1, attr.config2,
               attr.branch_sample_type, attr.sample_regs_user);
  ps_test_put (self, out, "wwqwh", attr.sample_stack_user, attr.clockid, attr.sample_regs_intr, 0,
               attr.sample_max_stack);
  ps_test_put_zeros (out, start + attr_size (self) - out->len);
}

static void
put_tracing_data (const PsTestWriter *self, GByteArray *out)
{
  static const char page[] = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                             "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                             "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                             "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n";

  ps_test_put (self, out, "dbbw", "\x17\x08\x44tracing0.6", 14, !!(self->form & PS_TEST_BIG_ENDIAN),
               self->form & PS_TEST_32_BIT ? 4 : 8, 4096);
  ps_test_put (self, out, "dqd", "header_page", 12, (guint64) strlen (page), page,
               (guint) strlen (page));
  ps_test_put (self, out, "dq", "header_event", 13, (guint64) 0);
  ps_test_put (self, out, "wwd", 0, self->n_systems, self->systems->data, self->systems->len);
  ps_test_put (self, out, "wwq", 0, 0, (guint64) 0); /* no kallsyms, printk formats or commands */
}

/* The section to fill in, or NULL when the test wrote its own or @wanted is not set. */
static GByteArray *
begin_section (Sections *sections, guint section, gboolean wanted)
{
  if (!wanted || sections->bytes[section] != NULL)
    return NULL;
  return sections->bytes[section] = g_byte_array_new ();
}

static void
describe_events (const PsTestWriter *self, Sections *sections)
{
  const PsAttr *attrs = (const PsAttr *) (void *) self->attrs->data;
  guint n_named = 0, n_pmus = 0;
  GByteArray *out;

  for (guint i = 0; i < self->attrs->len; i++)
    {
      n_named += attrs[i].name != NULL;
      n_pmus += attrs[i].pmu != NULL;
    }

  if ((out = begin_section (sections, PS_HEADER_EVENT_DESC, n_named > 0)) != NULL)
    {
      ps_test_put (self, out, "ww", self->attrs->len, attr_size (self));
      for (guint i = 0; i < self->attrs->len; i++)
        {
          put_attr (self, out, i);
          ps_test_put (self, out, "wSq", 1, attrs[i].name != NULL ? attrs[i].name : "",
                       PS_TEST_ID (i));
        }
    }

  if ((out = begin_section (sections, PS_HEADER_PMU_MAPPINGS, n_pmus > 0)) != NULL)
    {
      ps_test_put (self, out, "w", n_pmus);
      for (guint i = 0; i < self->attrs->len; i++)
        if (attrs[i].pmu != NULL)
          ps_test_put (self, out, "wS", attrs[i].type, attrs[i].pmu);
    }

  if ((out = begin_section (sections, PS_HEADER_GROUP_DESC, self->groups->len > 0)) != NULL)
    {
      ps_test_put (self, out, "w", self->groups->len / 2);
      for (guint i = 0; i < self->groups->len; i += 2)
        ps_test_put (self, out, "Sww", "{anon_group}", g_array_index (self->groups, guint, i),
                     g_array_index (self->groups, guint, i + 1));
    }
}

static void
collect_sections (const PsTestWriter *self, Sections *sections)
{
  gboolean compressed = (self->form & (PS_TEST_COMPRESSED | PS_TEST_COMPRESSED2)) != 0;
  GByteArray *out;

  for (guint i = 0; i < PS_HEADER_N_SECTIONS; i++)
    sections->bytes[i] = self->sections[i] != NULL ? g_byte_array_ref (self->sections[i]) : NULL;

  if ((out = begin_section (sections, PS_HEADER_HOSTNAME, TRUE)) != NULL)
    ps_test_put (self, out, "S", "testhost");
  if ((out = begin_section (sections, PS_HEADER_ARCH, TRUE)) != NULL)
    ps_test_put (self, out, "S", "x86_64");
  if ((out = begin_section (sections, PS_HEADER_TRACING_DATA, self->n_systems > 0)) != NULL)
    put_tracing_data (self, out);
  if ((out = begin_section (sections, PS_HEADER_DIR_FORMAT, self->form & PS_TEST_DIRECTORY)) !=
      NULL)
    ps_test_put (self, out, "q", (guint64) 1);
  if ((out = begin_section (sections, PS_HEADER_COMPRESSED, compressed)) != NULL)
    ps_test_put (self, out, "wwwww", 0, 1, 1, 1, 528384); /* version, zstd, level, ratio, buffer */
  describe_events (self, sections);
}

static void
put_segment (const PsTestWriter *self, GByteArray *out, const guint8 *bytes, guint size)
{
  GByteArray *body = g_byte_array_new ();

  if (self->form & PS_TEST_COMPRESSED2)
    {
      ps_test_put (self, body, "qd", (guint64) size, bytes, size);
      ps_test_put_zeros (body, -size % 8);
      ps_test_put_record (self, out, PS_RECORD_COMPRESSED2, 0, body);
    }
  else
    ps_test_put_record (self, out, PS_RECORD_COMPRESSED, 0,
                        g_byte_array_append (body, bytes, size));
}

/* As perf does, this flushes one zstd frame again and again and never ends it. */
static void
put_records (const PsTestWriter *self, GByteArray *out, gsize start, gsize end)
{
  ZSTD_CCtx *zstd;

  if (start == end)
    return;
  if (!(self->form & (PS_TEST_COMPRESSED | PS_TEST_COMPRESSED2)))
    {
      g_byte_array_append (out, self->records->data + start, end - start);
      return;
    }

  zstd = ZSTD_createCCtx ();
  ZSTD_CCtx_setParameter (zstd, ZSTD_c_compressionLevel, 1);
  for (; start < end; start += ROUND_SIZE)
    {
      ZSTD_inBuffer in = { self->records->data + start, MIN (end - start, ROUND_SIZE), 0 };
      gsize left;

      do
        {
          guint8 segment[SEGMENT_SIZE];
          ZSTD_outBuffer packed = { segment, sizeof segment, 0 };

          left = ZSTD_compressStream2 (zstd, &packed, &in, ZSTD_e_flush);
          g_assert_false (ZSTD_isError (left));
          put_segment (self, out, segment, packed.pos);
        }
      while (left > 0);
      ps_test_put_record (self, out, PS_RECORD_FINISHED_ROUND, 0, g_byte_array_new ());
    }
  ZSTD_freeCCtx (zstd);
}

static void
put_magic (const PsTestWriter *self, GByteArray *out, guint64 header_size)
{
  if (self->form & PS_TEST_VERSION_1)
    ps_test_put (self, out, "dq", "PERFFILE", 8, header_size);
  else
    ps_test_put (self, out, "dq", self->form & PS_TEST_BIG_ENDIAN ? "2ELIFREP" : "PERFILE2", 8,
                 header_size);
}

static void
put_pipe (const PsTestWriter *self, GByteArray *out, const Sections *sections)
{
  const GByteArray *tracing = sections->bytes[PS_HEADER_TRACING_DATA];
  const GByteArray *build_ids = sections->bytes[PS_HEADER_BUILD_ID];

  put_magic (self, out, PS_PIPE_HEADER_SIZE);

  /* Before the events that they name, as some versions of perf send them. */
  for (guint i = PS_HEADER_HOSTNAME; i < PS_HEADER_N_SECTIONS; i++)
    if (sections->bytes[i] != NULL)
      {
        GByteArray *body = g_byte_array_new ();

        ps_test_put (self, body, "qd", (guint64) i, sections->bytes[i]->data,
                     sections->bytes[i]->len);
        ps_test_put_record (self, out, PS_RECORD_FEATURE, 0, body);
      }

  for (guint i = 0; i < self->attrs->len; i++)
    {
      GByteArray *body = g_byte_array_new ();

      put_attr (self, body, i);
      ps_test_put (self, body, "q", PS_TEST_ID (i));
      ps_test_put_record (self, out, PS_RECORD_ATTR, 0, body);
    }

  if (tracing != NULL)
    {
      guint padding = -tracing->len % 8;

      ps_test_put (self, out, "whhwwd", PS_RECORD_TRACING_DATA, 0, 16, tracing->len + padding, 0,
                   tracing->data, tracing->len);
      ps_test_put_zeros (out, padding);
    }
  if (build_ids != NULL)
    g_byte_array_append (out, build_ids->data, build_ids->len);

  put_records (self, out, 0, self->records->len);
}

static void
put_section_bits (const PsTestWriter *self, GByteArray *out, const Sections *sections)
{
  guint width = self->form & PS_TEST_32_BIT ? 32 : 64;

  for (guint first = 0; first < PS_HEADER_N_SECTIONS; first += width)
    {
      guint64 word = 0;

      for (guint i = 0; i < width; i++)
        word |= (guint64) (sections->bytes[first + i] != NULL) << i;
      if (width == 32)
        ps_test_put (self, out, "w", (guint) word);
      else
        ps_test_put (self, out, "q", word);
    }
}

static void
put_sections (const PsTestWriter *self, GByteArray *out, const Sections *sections)
{
  guint64 at = out->len;

  for (guint i = 0; i < PS_HEADER_N_SECTIONS; i++)
    at += sections->bytes[i] != NULL ? 16 : 0;

  for (guint i = 0; i < PS_HEADER_N_SECTIONS; i++)
    if (sections->bytes[i] != NULL)
      {
        ps_test_put (self, out, "qq", at, (guint64) sections->bytes[i]->len);
        at += sections->bytes[i]->len;
      }

  for (guint i = 0; i < PS_HEADER_N_SECTIONS; i++)
    if (sections->bytes[i] != NULL)
      ps_test_put (self, out, "d", sections->bytes[i]->data, sections->bytes[i]->len);
}

/* Where part @index of a folder starts in the records. Part 0 is the header file. */
static gsize
part_start (const PsTestWriter *self, guint index)
{
  guint record = (guint64) self->starts->len * index / N_FOLDER_PARTS;

  if (index == 0)
    return 0;
  if (!(self->form & PS_TEST_DIRECTORY) || record >= self->starts->len)
    return self->records->len;
  return g_array_index (self->starts, guint, record);
}

static void
put_file (const PsTestWriter *self, GByteArray *out, const Sections *sections)
{
  g_autoptr (GByteArray) data = g_byte_array_new ();
  gboolean finished = !(self->form & PS_TEST_UNFINISHED);
  guint64 n = self->attrs->len, entry_size = attr_size (self) + 16;
  guint64 table = PS_FILE_HEADER_SIZE + 8 * n;

  put_records (self, data, 0, part_start (self, 1));

  put_magic (self, out, PS_FILE_HEADER_SIZE);
  ps_test_put (self, out, "qqq", entry_size, table, n * entry_size);
  ps_test_put (self, out, "qq", table + n * entry_size, (guint64) (finished ? data->len : 0));
  ps_test_put_zeros (out, 16); /* event types */
  put_section_bits (self, out, sections);

  for (guint i = 0; i < n; i++)
    ps_test_put (self, out, "q", PS_TEST_ID (i));
  for (guint i = 0; i < n; i++)
    {
      put_attr (self, out, i);
      ps_test_put (self, out, "qq", PS_FILE_HEADER_SIZE + 8 * (guint64) i, (guint64) 8);
    }

  ps_test_put (self, out, "d", data->data, data->len);
  if (finished)
    put_sections (self, out, sections);
}

static GBytes *
wrap (const PsTestWriter *self, const GByteArray *file)
{
  gsize capacity = ZSTD_compressBound (file->len) + 1024, size, n_read;
  guint8 *packed = g_malloc (capacity);

  if (self->form & PS_TEST_ZSTD_WRAPPER)
    {
      size = ZSTD_compress (packed, capacity, file->data, file->len, 1);
      g_assert_false (ZSTD_isError (size));
    }
  else
    {
      g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
      GConverterResult result =
          g_converter_convert (G_CONVERTER (gzip), file->data, file->len, packed, capacity,
                               G_CONVERTER_INPUT_AT_END, &n_read, &size, NULL);

      g_assert_cmpint (result, ==, G_CONVERTER_FINISHED);
    }

  return g_bytes_new_take (packed, size);
}

GBytes *
ps_test_writer_to_bytes (PsTestWriter *self)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();
  Sections sections;

  collect_sections (self, &sections);
  if (self->form & PS_TEST_PIPE)
    put_pipe (self, out, &sections);
  else
    put_file (self, out, &sections);

  for (guint i = 0; i < PS_HEADER_N_SECTIONS; i++)
    g_clear_pointer (&sections.bytes[i], g_byte_array_unref);

  if (self->form & (PS_TEST_GZIP_WRAPPER | PS_TEST_ZSTD_WRAPPER))
    return wrap (self, out);
  return g_byte_array_free_to_bytes (g_steal_pointer (&out));
}

static void
write_file (const char *path, const void *bytes, gsize size)
{
  g_autoptr (GError) error = NULL;

  g_file_set_contents_full (path, size > 0 ? bytes : "", size, G_FILE_SET_CONTENTS_NONE, 0644,
                            &error);
  g_assert_no_error (error);
}

void
ps_test_writer_save_as (PsTestWriter *self, const char *path)
{
  g_autoptr (GBytes) bytes = ps_test_writer_to_bytes (self);
  g_autofree char *header =
      g_build_filename (path, self->form & PS_TEST_DIRECTORY ? "data" : NULL, NULL);

  if (self->form & PS_TEST_DIRECTORY)
    {
      g_assert_false (self->form & PS_TEST_PIPE);
      g_assert_no_errno (g_mkdir_with_parents (path, 0755));
      for (guint i = 1; i < N_FOLDER_PARTS; i++)
        {
          g_autofree char *name = g_strdup_printf ("%s.%u", header, i - 1);
          g_autoptr (GByteArray) part = g_byte_array_new ();

          put_records (self, part, part_start (self, i), part_start (self, i + 1));
          write_file (name, part->data, part->len);
        }
    }

  write_file (header, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

const char *
ps_test_writer_save (PsTestWriter *self)
{
  if (self->folder == NULL)
    {
      self->folder = g_dir_make_tmp ("perfscope-test-XXXXXX", NULL);
      g_assert_nonnull (self->folder);
      self->path = g_build_filename (self->folder, "perf.data", NULL);
    }

  ps_test_writer_save_as (self, self->path);
  return self->path;
}

int
ps_test_open_bytes (const void *bytes, gsize size)
{
  int fd = memfd_create ("perf.data", MFD_CLOEXEC);

  g_assert_no_errno (fd);
  g_assert_cmpint (pwrite (fd, bytes, size, 0), ==, size);
  return fd;
}
