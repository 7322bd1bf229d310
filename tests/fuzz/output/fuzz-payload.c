/* A tracepoint's format, a NUL, and a payload. Some also go into a recording, and from there
 * through all that shows a sample. libtraceevent may crash on them, but only in its own process. */

#include <dlfcn.h>
#include <pthread.h>

#include "ps-fuzz.h"
#include "ps-loader.h"
#include "ps-sample-details.h"
#include "ps-script.h"
#include "ps-test-writer.h"
#include "ps-trace-format.h"

#define MAX_PAYLOAD 60000

#define HEAD                                                                                       \
  "name: probe\nID: 7\nformat:\n"                                                                  \
  "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"                           \
  "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"                                     \
  "\tfield:long n;\toffset:8;\tsize:8;\tsigned:1;\n"                                               \
  "\tfield:char comm[8];\toffset:16;\tsize:8;\tsigned:0;\n"                                        \
  "\tfield:__data_loc char[] path;\toffset:24;\tsize:4;\tsigned:0;\n"                              \
  "\tfield:__rel_loc u16[] ports;\toffset:28;\tsize:4;\tsigned:0;\n"                               \
  "\tfield:u8 address[16];\toffset:32;\tsize:16;\tsigned:0;\n"                                     \
  "\tfield:void * p;\toffset:48;\tsize:8;\tsigned:0;\n\nprint fmt: "

/* The child inherits the hook by which libFuzzer would save its input as a finding. */
static void
forget_death_callback (void)
{
  void (*set) (void (*) (void)) = dlsym (RTLD_DEFAULT, "__sanitizer_set_death_callback");

  if (set != NULL)
    set (NULL);
}

static void
watch_forks (void)
{
  pthread_atfork (NULL, NULL, forget_death_callback);
}

static void
check_text (const char *text)
{
  g_assert_true (text == NULL || (g_utf8_validate (text, -1, NULL) && !strchr (text, '\033')));
}

static void
check_details (PsProfile *profile, PsPayloadDecoder *decoder, guint32 row)
{
  g_autoptr (PsSampleDetails) details = ps_sample_details_new (profile, decoder, row, TRUE, NULL);

  for (const PsPart *part = details->parts; part < details->parts + PS_N_PARTS; part++)
    for (guint i = 0; i < part->lines->len; i++)
      {
        const PsLine *line = &g_array_index (part->lines, PsLine, i);

        check_text (line->name);
        check_text (line->tag);
        check_text (line->value);
        if (line->size > 0)
          g_assert_cmpuint ((gsize) line->offset + line->size, <=, g_bytes_get_size (part->bytes));
      }
}

static void
check_script (PsProfile *profile, gboolean json)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_new ();
  g_autoptr (PsSelection) selection = ps_selection_new (profile, spec, NULL, NULL);
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream (&text, &size);

  g_assert_true (json ? ps_script_write_json (selection, NULL, out, NULL)
                      : ps_script_write_text (selection, &(PsScriptOptions){ 0 }, out, NULL));
  fclose (out);
  g_assert_cmpuint (strlen (text), ==, size);
  check_text (text);
  free (text);
}

static void
check_fields (const char *format, const guint8 *payload, guint32 size, gboolean big_endian)
{
  g_autoptr (PsTypeLayout) layout = ps_trace_format_parse (format, strlen (format), 8);
  g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (PsField));
  g_autoptr (GString) line = g_string_new (NULL);

  if (layout == NULL)
    return;

  ps_fields_decode (fields, layout, payload, size, big_endian);
  for (guint i = 0; i < fields->len; i++)
    {
      const PsField *field = &g_array_index (fields, PsField, i);

      g_assert_cmpuint ((gsize) field->offset + field->size, <=, size);
    }

  ps_fields_append_line ((const PsField *) fields->data, fields->len, line);
  check_text (line->str);
}

static PsProfile *
load (const char *format, const guint8 *payload, guint32 size, gboolean big_endian)
{
  g_autoptr (PsTestWriter) writer =
      ps_test_writer_new (big_endian ? PS_TEST_BIG_ENDIAN : PS_TEST_PLAIN);

  ps_test_writer_add_event (writer, &(PsAttr){ .type = PERF_TYPE_TRACEPOINT,
                                               .config = 7,
                                               .sample_type = PS_TEST_USUAL | PERF_SAMPLE_RAW });
  ps_test_writer_add_tracepoint (writer, "demo", format);
  ps_test_writer_add_sample (writer, &(PsTestSample){ .pid = 1, .raw = payload, .raw_size = size });
  return ps_profile_load (ps_test_writer_save (writer), NULL, PS_DETAIL_SYMBOLS, NULL, NULL);
}

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  g_autoptr (GBytes) input = g_bytes_new_static (data, size);
  g_autofree char *format = g_strndup (size > 0 ? (const char *) data : "", size);
  gsize start = MIN (strlen (format) + 1, size);
  const guint8 *payload = start < size ? data + start : NULL;
  guint32 payload_size = MIN (size - start, MAX_PAYLOAD);
  gboolean big_endian = payload != NULL && payload[0] == 0;
  guint way = g_bytes_hash (input) % 31;
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsPayloadDecoder) decoder = NULL;

  check_fields (format, payload, payload_size, big_endian);

  /* A file and a process cost far more than the fields, so only some inputs get them. */
  if (way > 2)
    return;

  pthread_once (&once, watch_forks);
  profile = load (format, payload, payload_size, big_endian);
  g_assert_nonnull (profile);

  if (way < 2)
    check_script (profile, way == 1);
  else
    check_details (profile, decoder = ps_payload_decoder_new (profile, NULL), 0);
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const char *const formats[] = {
    HEAD "\"n=%ld comm=%s path=%s\", REC->n, REC->comm, __get_str(path)\n",
    HEAD "\"%s %s\", __print_flags(REC->n, \"|\", { 1, \"A\" }, { 1 << 2, \"B\" }), "
         "__print_symbolic(REC->n & 7, { 5, \"five\" })\n",
    HEAD "\"%d %s\", 100 / REC->n, REC->n > 2 ? \"many\" : \"few\"\n",
    HEAD "\"%pI6c %pM %pU %ps\", REC->address, REC->address, REC->address, REC->p\n",
    HEAD "\"%s %s\", __print_hex(REC->address, REC->n), "
         "__print_array(__get_rel_dynamic_array(ports), 2, 2)\n",
    HEAD "\"%*d %.*s %s %u\", REC->n, 1, 3, REC->comm, __get_bitmask(path), REC->address[REC->n]\n",
  };
  static const char payload[68] = "\7\0\0\0\1\0\0\0\5\0\0\0\0\0\0\0demo\0\0\0\0"
                                  "\70\0\4\0\34\0\4\0"
                                  "0123456789abcdefPOINTER./ab\0\120\0\273\1";

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      GByteArray *seed = g_byte_array_new ();

      g_byte_array_append (seed, (const guint8 *) formats[i], strlen (formats[i]) + 1);
      g_byte_array_append (seed, (const guint8 *) payload, sizeof payload);
      g_ptr_array_add (seeds, g_byte_array_free_to_bytes (seed));
    }
}
