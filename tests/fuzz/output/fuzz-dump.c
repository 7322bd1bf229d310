/* The decoders of the record types that only `dump` looks into. */

#include "ps-dump.h"
#include "ps-fuzz.h"
#include "ps-test-random.h"
#include "ps-test-reader.h"

/* Whatever the file holds, no control character reaches the terminal. */
static ssize_t
check_output (void *cookie, const char *bytes, size_t size)
{
  g_assert_null (memchr (bytes, '\033', size));
  g_assert_null (memchr (bytes, '\0', size));
  return size;
}

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  g_autoptr (PsFile) file = ps_test_read_bytes (data, size, NULL);
  g_autoptr (GError) error = NULL;
  FILE *out;

  if (file == NULL)
    return;

  out = fopencookie (NULL, "w", (cookie_io_functions_t){ .write = check_output });
  ps_dump_write (file, &(PsDumpOptions){ .no_hex = size % 8 != 1 }, out, &error);
  g_assert_no_error (error);
  fclose (out);
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  ps_test_add_recording_seeds (seeds);
}
