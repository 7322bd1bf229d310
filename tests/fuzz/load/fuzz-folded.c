/* Folded stacks. */

#include "ps-folded-loader.h"
#include "ps-fuzz-profile.h"

void
ps_fuzz_run (const guint8 *data, gsize size)
{
  g_autoptr (PsProfileBuilder) builder = ps_profile_builder_new ("input", PS_DETAIL_LINES, NULL);
  int fd = ps_test_open_bytes (data, size);
  g_auto (PsLines) lines = ps_lines_of_file (fd, NULL);
  PsLines head = ps_lines_of_head (data, size, size % 2);

  ps_folded_recognise (head);
  if (ps_folded_read (builder, head, &lines, NULL))
    check_profile (builder);
  close (fd);
}

void
ps_fuzz_add_seeds (GPtrArray *seeds)
{
  static const char *const texts[] = {
    "# comment\r\napp;main;read_[k] 12\r\napp;run_[j];get_[i];f<int> 0.25\n\n 3\nno count",
    "\xef\xbb\xbf"
    "a;b 1 2\na;[truncated];c 0 18446744073709551615\n",
  };

  add_text_seeds (seeds, texts, G_N_ELEMENTS (texts));
}
