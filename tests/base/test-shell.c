#include <gio/gio.h>

#include "ps-shell.h"
#include "ps-text.h"

static void
test_plain_words_stay_bare (void)
{
  g_autofree char *line =
      ps_shell_join ((const char *[]){ "perf", "-e", "cpu/event=0x3c,umask=1/u", "a b", "", NULL });

  g_assert_cmpstr (line, ==, "perf -e cpu/event=0x3c,umask=1/u 'a b' ''");
}

static void
test_a_shell_reads_every_word_back (void)
{
  static const char *const words[] = { "it's",          "$(echo x)", "*",         "~",
                                       "=ls",           "a\nb\n",    "\033[2Jab", "caf\351ab",
                                       "\342\200\256a", "größe" };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    {
      g_autofree char *quoted = ps_shell_quote (words[i]);
      g_autofree char *shown = ps_text_sanitize (quoted, -1);
      g_autofree char *script = g_strconcat ("printf %s ", quoted, NULL);
      g_autofree char *printed = NULL;
      const char *argv[] = { "bash", "-c", script, NULL };

      g_assert_cmpstr (shown, ==, quoted);
      g_assert_true (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                                   &printed, NULL, NULL, NULL));
      g_assert_cmpstr (printed, ==, words[i]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/shell/plain-words-stay-bare", test_plain_words_stay_bare);
  g_test_add_func ("/shell/a-shell-reads-every-word-back", test_a_shell_reads_every_word_back);
  return g_test_run ();
}
