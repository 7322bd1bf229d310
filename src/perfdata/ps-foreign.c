/* Says what a file is when it is not a recording. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-file-private.h"

#define MAGIC(bytes) bytes, sizeof bytes - 1

static const struct
{
  gsize offset;
  const char *magic;
  gsize size;
  const char *message;
} signatures[] = {
  { 0, MAGIC ("\177ELF"),
    N_ ("“%s” is an ELF program or library, not a perf recording. To profile a program, run it "
        "under “perf record -g”.") },
  { 0, MAGIC ("\x5e\x97\xca\xfd"),
    N_ ("“%s” is a Sysprof capture, not a perf recording. Open it in Sysprof.") },
  { 0, MAGIC ("\xfd\xca\x97\x5e"),
    N_ ("“%s” is a Sysprof capture, not a perf recording. Open it in Sysprof.") },
  { 257, MAGIC ("ustar"),
    N_ ("“%s” is a tar archive, not a perf recording. Unpack it and open the perf.data inside.") },
  { 0, MAGIC ("PK\3\4"),
    N_ ("“%s” is a zip archive, not a perf recording. Unpack it and open the perf.data inside.") },
  { 0, MAGIC ("7z\xbc\xaf\x27\x1c"),
    N_ ("“%s” is a 7-Zip archive, not a perf recording. Unpack it and open the perf.data "
        "inside.") },
  { 0, MAGIC ("\3757zXZ"), N_ ("“%s” is compressed with xz. Decompress it with “unxz” first.") },
  { 0, MAGIC ("BZh"), N_ ("“%s” is compressed with bzip2. Decompress it with “bunzip2” first.") },
  { 0, MAGIC ("\x04\x22\x4d\x18"),
    N_ ("“%s” is compressed with LZ4. Decompress it with “unlz4” first.") },
  { 0, MAGIC ("\x1f\x8b\x08"), N_ ("“%s” is compressed twice. Decompress it first.") },
  { 0, MAGIC ("\x28\xb5\x2f\xfd"), N_ ("“%s” is compressed twice. Decompress it first.") },
  { 0, MAGIC ("PSCOPE\r\n"),
    N_ ("“%s” is a Perfscope pack, and a bare perf recording is needed here. To open a pack, give "
        "the path of the uncompressed file to “perfscope” or to “perfscope-cli report”.") },
  { 0, MAGIC ("\x17\x08\x44tracing"),
    N_ ("“%s” is a trace-cmd trace, not a perf recording. Open it in KernelShark.") },
  { 0, MAGIC ("DTiJ"),
    N_ ("“%s” is a jitdump file, not a perf recording. Open the perf.data that was recorded with "
        "it.") },
  { 0, MAGIC ("JiTD"),
    N_ ("“%s” is a jitdump file, not a perf recording. Open the perf.data that was recorded with "
        "it.") },
  { 0, MAGIC ("SIMPLEPERF"),
    N_ ("“%s” is a report from “simpleperf report-sample”, not a recording. Open the perf.data "
        "that it was made from.") },
  { 0, MAGIC ("QPERFSTREAM"),
    N_ ("“%s” is a Hotspot export, not a perf recording. Open the perf.data that it was made "
        "from.") },
  { 0, MAGIC ("\xff\xfe"), N_ ("“%s” is UTF-16 text. Save it as UTF-8 first.") },
  { 0, MAGIC ("\xfe\xff"), N_ ("“%s” is UTF-16 text. Save it as UTF-8 first.") },
  { 0, MAGIC ("FLR\0"), N_ ("“%s” is a Java Flight Recorder file, not a perf recording") },
  { 0, MAGIC ("version https://git-lfs"),
    N_ ("“%s” is a Git LFS pointer, not the recording itself. Fetch it with “git lfs pull”.") },
  { 0, MAGIC ("# callgrind format"),
    N_ ("“%s” is a Callgrind profile, not a perf recording. Open it in KCachegrind.") },
};

/* Tried in order, on text. */
static const struct
{
  const char *pattern;
  const char *message;
} text_forms[] = {
  { "\\A\\s*(\\{\\s*\"|\\[\\s*[{\"\\[])", N_ ("“%s” is JSON text, not a perf recording") },
  { "\\A\\s*<[?!a-zA-Z]", N_ ("“%s” is HTML, SVG or XML text, not a perf recording") },
  { "^# (Samples:|Overhead|Total Lost Samples|To display the perf.data header)",
    N_ ("“%s” is text from “perf report”, not a recording. Open the perf.data that it was made "
        "from.") },
  { "^# tracer:|\\Acpus=", N_ ("“%s” is text from ftrace, not a perf recording") },
  { "(\\d +(\\[\\d+\\] +)?\\d+\\.\\d{6,9}: |^\\t +[0-9a-f]+ .* \\(.*\\)$|^# captured on)",
    N_ ("“%s” looks like text from “perf script”. Either too few of its lines are samples, or this "
        "command needs the perf.data itself.") },
  { "\\A[^\\n]+;[^\\n]+ \\d+$",
    N_ ("“%s” looks like folded stacks. Either too few of its lines end in a count, or this "
        "command needs the perf.data itself.") },
  { "Performance counter stats",
    N_ ("“%s” is text from “perf stat”, not a recording. Make one with “perf record -g”.") },
};

gboolean
ps_has_perf_magic (const guint8 *head, gsize size)
{
  PsCursor cursor = ps_cursor (head, size, FALSE);
  guint64 magic = ps_cursor_u64 (&cursor);
  guint64 swapped = GUINT64_SWAP_LE_BE (magic);

  return magic == PS_MAGIC || swapped == PS_MAGIC || magic == PS_MAGIC_V1 || swapped == PS_MAGIC_V1;
}

static const char *
describe (const guint8 *head, gsize size)
{
  g_autofree char *text = NULL;
  gsize n_zero = 0, n_control = 0;

  for (guint i = 0; i < G_N_ELEMENTS (signatures); i++)
    if (size >= signatures[i].offset + signatures[i].size &&
        memcmp (head + signatures[i].offset, signatures[i].magic, signatures[i].size) == 0)
      return signatures[i].message;

  for (gsize i = 0; i < size; i++)
    {
      n_zero += head[i] == 0;
      n_control += head[i] < ' ' && !g_ascii_isspace (head[i]) && head[i] != '\033';
    }

  if (n_zero == size)
    return N_ ("“%s” starts with zeros where the header of a perf recording should be. It may not "
               "have been written out completely.");
  if (n_control > 0 && memmem (head, size, "PERFILE2", 8) != NULL)
    return N_ ("“%s” has other bytes before the header of a perf recording. Output of the recorded "
               "program may have been mixed into it.");
  if (n_control > 0)
    return N_ ("“%s” is not a perf recording: it does not start with “PERFILE2”");

  text = g_utf8_make_valid ((const char *) head, size);
  for (guint i = 0; i < G_N_ELEMENTS (text_forms); i++)
    if (g_regex_match_simple (text_forms[i].pattern, text, G_REGEX_MULTILINE, 0))
      return text_forms[i].message;

  return N_ ("“%s” is a text file, not a perf recording. Its lines are neither those of “perf "
             "script” nor folded stacks.");
}

gboolean
ps_file_fail_foreign (const PsFile *self, const guint8 *head, gsize size, GError **error)
{
  /* Each message has one %s, which msgfmt checks in the translations. */
  g_autoptr (GString) message = g_string_new (_ (describe (head, size)));

  g_string_replace (message, "%s", self->display_name, 1);
  g_set_error_literal (error, PS_ERROR, PS_ERROR_FOREIGN, message->str);
  return FALSE;
}
