#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* @word, which may be any bytes, as a shell needs it: in quotes only if it must be. The result is
 * safe to show and to paste. What ps_text_sanitize() would change is spelled in $'…', which bash,
 * zsh and POSIX.1-2024 read. */
char *ps_shell_quote (const char *word);

/* The NULL-terminated @words as one line, each quoted in that way. */
char *ps_shell_join (const char *const *words);

G_END_DECLS
