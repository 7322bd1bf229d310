#include <math.h>
#include <stdlib.h>

#include "ps-format.h"
#include "ps-json.h"
#include "ps-symbol-name.h"
#include "ps-text.h"

static void
assert_taken (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static void
test_numbers (void)
{
  assert_taken (ps_format_duration (999), "999 ns");
  assert_taken (ps_format_duration (999600), "1.00 ms");
  assert_taken (ps_format_duration (1750000000), "1.75 s");
  assert_taken (ps_format_value (3200000, PS_UNIT_CYCLES), "3.20 M cycles");
  assert_taken (ps_format_value (1, PS_UNIT_SAMPLES), "1 sample");
  assert_taken (ps_format_value (G_MAXUINT64, PS_UNIT_EVENTS), "18.4 E events");
  assert_taken (ps_format_count (1234567), "1,234,567");
  assert_taken (ps_format_share (0.612), "61.2 %");
  assert_taken (ps_format_share (0.00001), "<0.1 %");
  assert_taken (ps_format_share (0), "0.0 %");
}

static void
test_short_names (void)
{
  const char *name = "shop::Cart<std::pair<int, long> >::operator<<";

  assert_taken (ps_format_short_name (name, 99), name);
  assert_taken (ps_format_short_name ("outer::first | outer::second", 12), "…first | …");
  assert_taken (ps_format_short_name (name, 30), "shop::Cart<…>::operator<<");
  assert_taken (ps_format_short_name (name, 21), "…Cart<…>::operator<<");
  assert_taken (ps_format_short_name (name, 12), "…operator<<");
  assert_taken (ps_format_short_name (name, 5), "oper…");
  assert_taken (ps_symbol_name_replace_arguments ("<a::B<T> as c::D>::run", ""),
                "<a::B as c::D>::run");
  assert_taken (ps_symbol_name_replace_arguments ("f<(1>2)>::operator->", ""), "f::operator->");
  assert_taken (ps_symbol_name_replace_arguments ("a::operator<", ""), NULL);
  assert_taken (ps_symbol_name_replace_arguments ("Main.<init>", ""), NULL);
}

static void
test_safe_text (void)
{
  assert_taken (ps_text_sanitize ("café <b> \\", -1), "café <b> \\");
  assert_taken (ps_text_sanitize ("a\0\033\x7f\xc3", 5), "a\\x00\\x1b\\x7f\\xc3");
  assert_taken (ps_text_sanitize ("\xc2\x9b\xe2\x80\xa8", -1), "\\xc2\\x9b\\xe2\\x80\\xa8");
  g_assert_cmpuint (ps_text_width ("a日e\xcc\x81"), ==, 4);
}

static void
test_json (void)
{
  char *text = NULL;
  size_t size;
  PsJson json = { open_memstream (&text, &size) };

  ps_json_begin_object (&json, NULL);
  ps_json_string (&json, "k\"", "é\\\n\xff");
  ps_json_begin_array (&json, "a");
  ps_json_int (&json, NULL, G_MININT64);
  ps_json_uint (&json, NULL, G_MAXUINT64);
  ps_json_address (&json, NULL, G_MAXUINT64);
  ps_json_double (&json, NULL, NAN);
  ps_json_double (&json, NULL, 0.5);
  ps_json_end_array (&json);
  ps_json_end_object (&json);
  fclose (json.out);

  assert_taken (
      text, "{\"k\\\"\":\"é\\\\\\u000a\\ufffd\",\"a\":[-9223372036854775808,18446744073709551615,"
            "\"0xffffffffffffffff\",null,0.5]}\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/format/numbers", test_numbers);
  g_test_add_func ("/format/short-names", test_short_names);
  g_test_add_func ("/format/safe-text", test_safe_text);
  g_test_add_func ("/format/json", test_json);
  return g_test_run ();
}
